package document

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// YAML returns n in block style with its keys in order, and no final newline.
// The text is ASCII, because hdmf opens files in the encoding of the locale, and
// it means the same in YAML 1.1 and 1.2.
func (n *Node) YAML() string { return strings.Join(n.lines(), "\n") }

func (n *Node) lines() (lines []string) {
	if !n.nested() {
		return []string{n.flow()}
	}
	for _, item := range n.Items {
		lines = append(lines, indented("- ", item.lines())...)
	}
	for _, p := range n.Pairs {
		key := Str(p.Key).flow() + ":"
		switch value := p.Value.lines(); {
		case !p.Value.nested():
			lines = append(lines, key+" "+value[0])
		case p.Value.Kind == List:
			lines = append(append(lines, key), value...)
		default:
			lines = append(append(lines, key), indented("  ", value)...)
		}
	}
	return lines
}

// nested reports whether n takes lines of its own: whether it holds any key.
func (n *Node) nested() bool {
	return len(n.Pairs) > 0 || slices.ContainsFunc(n.Items, (*Node).nested)
}

func indented(first string, lines []string) []string {
	for i := range lines {
		lines[i], first = first+lines[i], "  "
	}
	return lines
}

var (
	// plainText matches what no YAML reader takes for anything but text, unless
	// it is a keyword.
	plainText = regexp.MustCompile(`^([A-Za-z_/]|\.\.?/)([\w./@()+;'-]|:?[\w/]| +[\w(])*$`)
	keyword   = regexp.MustCompile(`(?i)^(y|n|yes|no|on|off|true|false|null|_[\d_.eE+-]*)$`)
)

// flow returns a node that is not nested, on one line.
func (n *Node) flow() string {
	switch n.Kind {
	case Null:
		return "null"
	case Map:
		return "{}"
	case List:
		items := make([]string, len(n.Items))
		for i, item := range n.Items {
			items[i] = item.flow()
		}
		return "[" + strings.Join(items, ", ") + "]"
	}
	switch v := n.Value.(type) {
	case string:
		if plainText.MatchString(v) && !keyword.MatchString(v) {
			return v
		}
		return strconv.QuoteToASCII(v) // Go's escapes are all YAML's too
	case float64:
		return floatText(v)
	}
	return fmt.Sprint(n.Value)
}

// floatText always writes a point, without which a reader would see an integer or text.
func floatText(f float64) string {
	switch {
	case math.IsNaN(f):
		return ".nan"
	case math.IsInf(f, 1):
		return ".inf"
	case math.IsInf(f, -1):
		return "-.inf"
	}
	digits, exponent, _ := strings.Cut(strconv.FormatFloat(f, 'g', -1, 64), "e")
	if !strings.Contains(digits, ".") {
		digits += ".0"
	}
	return strings.TrimSuffix(digits+"e"+exponent, "e")
}
