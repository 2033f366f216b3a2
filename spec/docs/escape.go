package docs

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// oneLine joins the lines of s, and replaces what has no glyph, such as a
// terminal escape or a change of writing direction.
func oneLine(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return unicode.ReplacementChar
	}, strings.Join(strings.Fields(s), " "))
}

func isWordChar(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// text escapes s so that it renders as itself in a paragraph, heading, table
// cell or link.
func text(s string) string {
	runes := []rune(oneLine(s))
	at := func(i int) rune {
		if i < 0 || i >= len(runes) {
			return ' '
		}
		return runes[i]
	}
	digits := slices.IndexFunc(runes, func(r rune) bool { return !unicode.IsDigit(r) })
	var b strings.Builder
	for i, r := range runes {
		switch {
		case r == '<':
			b.WriteString("&lt;")
		case r == '>':
			b.WriteString("&gt;")
		case r == '&':
			b.WriteString("&amp;")
		case strings.ContainsRune("\\`*[]|~$#", r),
			r == '_' && (!isWordChar(at(i-1)) || !isWordChar(at(i+1))),
			r == ':' && at(i+1) == '/', // a URL would become a link
			r == '.' && unicode.ToLower(at(i-1)) == 'w' && unicode.ToLower(at(i-2)) == 'w',
			i == 0 && strings.ContainsRune("+-=:", r),
			i > 0 && i == digits && (r == '.' || r == ')') && at(i+1) == ' ':
			b.WriteString(`\` + string(r))
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

// paragraphs is text that keeps the blank lines of s.
func paragraphs(s string) string {
	var parts []string
	for part := range strings.SplitSeq(s, "\n\n") {
		part = text(part)
		if part != "" {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, "\n\n")
}

// code sets s as code, or as plain text if it holds what could end the span or
// its table cell.
func code(s string) string {
	s = oneLine(s)
	if s == "" || strings.ContainsAny(s, "`|") {
		return text(s)
	}
	return "`" + s + "`"
}

// label quotes lines for Mermaid, with all but plain words as entity codes.
func label(lines ...string) string {
	const longest = 80
	return `"` + joined(lines, "<br>", func(line string) string {
		runes := []rune(oneLine(line))
		if len(runes) > longest {
			runes = append(runes[:longest], '…')
		}
		var b strings.Builder
		for i, r := range runes {
			inWord := i > 0 && i < len(runes)-1 && isWordChar(runes[i-1]) && isWordChar(runes[i+1])
			if isWordChar(r) || r == ' ' || r == '/' || r == '_' && inWord {
				b.WriteRune(r)
			} else {
				fmt.Fprintf(&b, "#%d;", r)
			}
		}
		if b.Len() == 0 {
			return "#160;"
		}
		return b.String()
	}) + `"`
}

// fileNames hands out names that are safe, and differ on any file system.
type fileNames map[string]int

func (used fileNames) take(name string) string {
	const longest = 100
	safe := strings.Map(func(r rune) rune {
		if r < unicode.MaxASCII && isWordChar(r) || r == '-' {
			return r
		}
		return '_'
	}, name)
	safe = safe[:min(len(safe), longest)]
	key := strings.ToLower(safe)
	if used[key] == 0 && reserved(key) {
		used[key]++
	}
	// No safe name has a dot, so a numbered one is new.
	used[key]++
	if used[key] > 1 {
		return fmt.Sprintf("%s_.%d", safe, used[key])
	}
	return safe
}

// reserved reports whether a name is that of the index page, or one that Windows keeps.
func reserved(name string) bool {
	if len(name) == 4 && unicode.IsDigit(rune(name[3])) {
		return name[:3] == "com" || name[:3] == "lpt"
	}
	return slices.Contains([]string{"readme", "con", "prn", "aux", "nul"}, name)
}
