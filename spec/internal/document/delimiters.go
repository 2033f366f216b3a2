package document

import (
	"slices"
	"strings"
)

// closers maps what opens a quoted text or a flow collection to what closes it.
var closers = map[byte]byte{'"': '"', '\'': '\'', '[': ']', '{': '}'}

// afterClose returns what follows the quoted text or collection that starts
// value, and false if it is not closed there.
func afterClose(value string) (rest string, closed bool) {
	open, depth := value[0], 1
	for i := 1; i < len(value); i++ {
		switch c := value[i]; {
		case open == '"' && c == '\\', open == '\'' && strings.HasPrefix(value[i:], "''"):
			i++
		case c == closers[open]:
			depth--
			if depth == 0 {
				return strings.TrimSpace(value[i+1:]), true
			}
		case c == open:
			depth++
		}
	}
	return "", false
}

// runsOn reports whether text goes on after the quote or bracket that, to YAML,
// ends it.
func runsOn(value string) bool {
	if closers[value[0]] == 0 {
		return false
	}
	rest, _ := afterClose(value)
	return rest != "" && !strings.ContainsAny(rest[:1], "#,]}")
}

// unclosed finds the first of the lines up to last whose value opens a quote or
// a list, which is still open at the next key. The parser notices that only at
// some later quote or bracket.
func unclosed(lines []string, last int) (i int, slip *Problem, mended string) {
	for i, line := range lines[:min(last+1, len(lines))] {
		if !strings.ContainsAny(line, `"'[`) {
			continue
		}
		m := keyed().FindStringSubmatch(line)
		if m == nil || !strings.ContainsAny(m[2][:1], `"'[`) {
			continue
		}
		if _, closed := afterClose(m[2]); closed || !endsEntry(lines, i) {
			continue
		}
		closer := string(closers[m[2][0]])
		return i, &Problem{Place{i + 1, len(m[1]) + 1}, Syntax, "this `" + m[2][:1] + "` is not closed", "end the value with `" + closer + "`"},
			m[1] + m[2] + closer
	}
	return 0, nil, ""
}

// endsEntry reports whether lines[i] is followed by nothing, or by a key that is
// indented no further.
func endsEntry(lines []string, i int) bool {
	below := lines[i+1:]
	j := slices.IndexFunc(below, func(line string) bool { return strings.TrimSpace(line) != "" })
	return j < 0 || keyColumn(below[j]) <= keyColumn(lines[i]) && startsWithKey(below[j])
}
