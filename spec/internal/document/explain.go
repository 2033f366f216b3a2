package document

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// keyed matches a "key: value" line. Its groups are all that precedes the value,
// and the value.
var keyed = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([ -]*\w+: +)(\S.*?)\s*$`)
})

// loneStar finds a "*" that is a whole entry of a list.
var loneStar = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[ -]*(?:- |\w+: +\[(?:[^"'#]*[,[])? *)(\*) *(?:[],]|$)`)
})

// explain rewords p where the line shows a common slip. It returns the text
// with that slip mended, or "" if what was meant is not plain.
func explain(text string, p *Problem) string {
	if p.Cause != Syntax || p.Line == 0 {
		return ""
	}
	lines := strings.Split(text, "\n")
	if i, slip, mended := findSlip(lines, p); slip != nil {
		*p = *slip
		lines[i] = mended
		if mended == "" {
			return ""
		}
		return strings.Join(lines, "\n")
	}
	if p.Hint == "" && strings.HasPrefix(strings.TrimSpace(text), "{") {
		p.Message = "this is not valid JSON: " + p.Message
		p.Hint = "check the commas, quotes and brackets here and just above"
	} else if p.Hint == "" {
		p.Message = "this is not valid YAML: " + p.Message
		p.Hint = "check the indentation, quotes and brackets here and just above"
	}
	return ""
}

// findSlip looks for the cause of p. It returns the index of the line that is
// at fault, and that line mended or "".
func findSlip(lines []string, p *Problem) (i int, slip *Problem, mended string) {
	if i := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "<<<<<<< ") }); i >= 0 {
		return i, &Problem{Place{i + 1, 1}, Syntax, "the file holds a merge conflict", "keep one side, and remove the markers"}, ""
	}
	at := min(p.Line, len(lines)) - 1
	if strings.Contains(p.Message, "escape") && strings.Contains(lines[at], `\`) {
		return at, &Problem{p.Place, Syntax, "a backslash in double quotes starts an escape, and this is none", "use single quotes, or double the backslash"},
			strings.ReplaceAll(lines[at], `\`, "")
	}
	// The parser may notice a slip only on the line after it, or the one before.
	// Blank lines and comments can lie between.
	before := at - 1
	for before > 0 && strings.HasPrefix(strings.TrimSpace(lines[before])+"#", "#") {
		before--
	}
	for _, i := range []int{at, at - 1, before, at + 1} {
		if i < 0 || i >= len(lines) {
			continue
		}
		if slip, mended := slipIn(lines, i); slip != nil {
			return i, slip, mended
		}
	}
	if i, slip, mended := unclosed(lines, at); slip != nil {
		return i, slip, mended
	}
	if strings.HasPrefix(p.Message, "mapping value is not allowed") {
		return at, strayColon(lines, at), ""
	}
	if strings.HasPrefix(p.Message, "non-map value") && !strings.Contains(lines[at], ":") {
		slip, mended = lostColon(lines[at], p.Place)
		return at, slip, mended
	}
	slip, mended = misaligned(lines, at)
	return at, slip, mended
}

// slipIn looks for a known slip in lines[i], and mends the line if it can.
func slipIn(lines []string, i int) (slip *Problem, mended string) {
	line := lines[i]
	content := strings.TrimLeft(line, " \t\u00a0")
	indent := line[:len(line)-len(content)]
	if at := strings.IndexAny(indent, "\t\u00a0"); at >= 0 && content != "" {
		what := "a tab"
		if indent[at] != '\t' {
			what = "a no-break space"
		}
		return &Problem{Place{i + 1, at + 1}, Syntax, "the line is indented with " + what, "YAML indents with spaces only"},
			likeNeighbours(lines, i, content)
	}
	if strings.HasPrefix(content, "```") {
		return &Problem{Place{i + 1, len(indent) + 1}, Syntax, "a Markdown code fence is not YAML", "remove this line"}, "#"
	}
	if key, value, ok := strings.Cut(line, "\u00a0"); ok && (strings.HasSuffix(key, ":") || strings.HasSuffix(key, "-")) && !strings.Contains(key, ": ") {
		return &Problem{Place{i + 1, len(key) + 1}, Syntax, "this is a no-break space", "YAML needs a plain space here"}, key + " " + value
	}
	key, rest, _ := strings.Cut(content, ":")
	if rest != "" && rest[0] > ' ' && isKey(key) && likeNeighbours(lines, i, key+": "+rest) == indent+key+": "+rest {
		return &Problem{Place{i + 1, len(indent) + len(key) + 1}, Syntax, "a key's colon needs a space after it", "write `" + key + ": `"}, indent + key + ": " + rest
	}
	if name, dashed := strings.CutPrefix(key, "-"); dashed && isKey(name) && key != content {
		return &Problem{Place{i + 1, len(indent) + 1}, Syntax, "the dash of an entry needs a space after it", "write `- " + name + ":`"}, indent + "- " + content[1:]
	}
	if star := loneStar().FindStringSubmatchIndex(line); star != nil {
		at := Place{i + 1, utf8.RuneCountInString(line[:star[2]]) + 1}
		return &Problem{at, Syntax, "a `*` in a list starts a YAML alias", "write `null` for any length"}, line[:star[2]] + "null" + line[star[3]:]
	}
	m := keyed().FindStringSubmatch(line)
	if m == nil {
		return nil, ""
	}
	value, _, _ := strings.Cut(m[2], " #")
	value = strings.TrimSpace(value)
	at, quoted := Place{i + 1, len(m[1]) + 1}, "'"+strings.ReplaceAll(value, "'", "''")+"'"
	switch {
	case value == "*" || value == "?" || len(value) > 2 && strings.ContainsRune("|>", rune(value[0])) && isLetter(value[1]):
		return needsQuotes(at, value), m[1] + quoted
	case strings.ContainsRune("`@%", rune(value[0])), strings.HasPrefix(value, "- "),
		value[0] == '*' && strings.Contains(value, " ") && !strings.ContainsAny(value, ",]}"):
		return &Problem{at, Syntax, "YAML text cannot start with this character", "put the text in quotes"}, onOneLine(lines, i, m[1]+quoted)
	case runsOn(m[2]):
		return &Problem{at, Syntax, "the value goes on after its closing `" + string(closers[value[0]]) + "`",
			"put the whole text in single quotes, and double each one inside it"}, onOneLine(lines, i, m[1]+quoted)
	case !strings.ContainsRune(`"'[{&*!#`, rune(value[0])) && strings.Contains(value+" ", ": "):
		return &Problem{at, Syntax, "a colon and a space inside this text start a mapping", "put the text in quotes"}, onOneLine(lines, i, m[1]+quoted)
	}
	return nil, ""
}

func needsQuotes(at Place, value string) *Problem {
	return &Problem{at, Syntax, "a value that starts with `" + value[:1] + "` needs quotes in YAML", "write `'" + value + "'`"}
}

// strayColon finds a line that continues the text of lines[i] and has a colon in
// it, which YAML takes for a key.
func strayColon(lines []string, i int) *Problem {
	for j := i + 1; j < len(lines) && keyColumn(lines[j]) > keyColumn(lines[i]); j++ {
		if strings.Contains(lines[j]+" ", ": ") {
			return &Problem{Place{j + 1, keyColumn(lines[j]) + 1}, Syntax, "this line is indented as more of the text above, but has a colon in it",
				"line it up with the keys above, or put the whole text in quotes"}
		}
	}
	return nil
}

// lostColon explains a line among keys that has no colon.
func lostColon(line string, at Place) (slip *Problem, mended string) {
	slip = &Problem{at, Syntax, "the line stands among keys but has no colon", "write `key: value`, or indent it if it goes on with the text above"}
	words := strings.Fields(strings.Replace(line, "=", " ", 1))
	if len(words) > 0 && len(words) <= 2 && isKey(words[0]) {
		mended = line[:keyColumn(line)] + words[0] + ": " + strings.Join(words[1:], "")
	}
	return slip, mended
}

// misaligned reports a key or an entry in lines[i] that starts in a column where
// nothing that it could follow does.
func misaligned(lines []string, i int) (slip *Problem, mended string) {
	column, deeper := indentOf(lines[i]), false
	if !startsWithKey(lines[i]) {
		return nil, ""
	}
	for _, above := range slices.Backward(lines[:i]) {
		if !startsWithKey(above) {
			continue
		}
		if indentOf(above) == column || keyColumn(above) == column {
			return nil, ""
		}
		deeper = deeper || keyColumn(above) > column
		if indentOf(above) < column {
			break
		}
	}
	if !deeper {
		return nil, ""
	}
	if i+1 < len(lines) && keyColumn(lines[i+1]) == keyColumn(lines[i-1]) {
		mended = likeNeighbours(lines, i, strings.TrimLeft(lines[i], " "))
	}
	return &Problem{Place{i + 1, column + 1}, Syntax, "this line lines up with none above it", "indent it like the keys or entries that it belongs with"}, mended
}

func startsWithKey(line string) bool {
	key, _, found := strings.Cut(line[keyColumn(line):], ":")
	return found && isKey(key)
}

func isKey(s string) bool { return s != "" && strings.Trim(s, "abcdefghijklmnopqrstuvwxyz_") == "" }

func isLetter(c byte) bool { return c|' ' >= 'a' && c|' ' <= 'z' }

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

// keyColumn returns the offset of what follows a line's indentation and dashes.
func keyColumn(line string) int { return len(line) - len(strings.TrimLeft(line, " -")) }

// likeNeighbours indents content as one more key of the mapping above it, if
// the line above is a whole entry and so leaves no other choice.
func likeNeighbours(lines []string, i int, content string) string {
	if i == 0 || !keyed().MatchString(lines[i-1]) || !keyed().MatchString(content) || content[0] == '-' {
		return ""
	}
	return strings.Repeat(" ", keyColumn(lines[i-1])) + content
}

// onOneLine returns mended, the corrected lines[i], or "" if its text continues
// on the next line and so cannot be corrected alone.
func onOneLine(lines []string, i int, mended string) string {
	if i+1 < len(lines) && keyColumn(lines[i+1]) > keyColumn(lines[i]) {
		return ""
	}
	return mended
}
