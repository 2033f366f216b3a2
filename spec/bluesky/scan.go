package bluesky

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// scanner reads JSON as people save Bluesky's documents. Package json gives no
// positions, and refuses the NaN that Python writes. Comments, trailing commas
// and what Python prints for a dict are read too, since none is ambiguous.
type scanner struct {
	text string
	at   int
	// rule and problem describe the first mistake, at which scanning stops.
	rule, problem string
}

// value is a well-formed value. Its parts are scanned again when asked for, so
// that the events of a run take no memory.
type value struct {
	at   int
	text string // "" for a value that is absent
}

func (s *scanner) fail(at int, rule, format string, args ...any) {
	if s.problem == "" {
		s.at, s.rule, s.problem = at, rule, fmt.Sprintf(format, args...)
	}
}

func (s *scanner) expected(what string) {
	if s.at == len(s.text) {
		s.fail(s.at, ruleSyntax, "the file ends where %s is expected", what)
		return
	}
	found, _ := utf8.DecodeRuneInString(s.text[s.at:])
	s.fail(s.at, ruleSyntax, "found %q where JSON has %s", found, what)
}

// peek skips white space and comments, and returns the next byte, or 0 at the end.
func (s *scanner) peek() byte {
	for s.problem == "" && s.at < len(s.text) {
		switch rest := s.text[s.at:]; {
		case rest[0] == ' ' || rest[0] == '\n' || rest[0] == '\r' || rest[0] == '\t':
			s.at++
		case rest[0] == '#' || strings.HasPrefix(rest, "//"):
			end := strings.IndexAny(rest, "\r\n")
			if end < 0 {
				end = len(rest)
			}
			s.at += end
		case strings.HasPrefix(rest, "/*"):
			inside, _, closed := strings.Cut(rest[2:], "*/")
			if !closed {
				s.fail(s.at, ruleSyntax, "the comment has no end")
				return 0
			}
			s.at += len(inside) + len("/**/")
		default:
			return rest[0]
		}
	}
	return 0
}

// documents calls visit for each value at the top of the text.
func (s *scanner) documents(visit func(value)) {
	for s.peek(); s.problem == "" && s.at < len(s.text); s.peek() {
		if skip := separator(s.text[s.at:]); skip > 0 {
			s.at += skip
		} else if v := s.value(0, nil); s.problem == "" {
			visit(v)
		}
	}
}

// separator returns the length of what may stand between documents, if text
// starts with that. A byte-order mark is left there by joining files.
func separator(text string) int {
	for _, mark := range []string{",", "---", "\x1e", "\ufeff", "```jsonl", "```json", "```"} {
		if strings.HasPrefix(text, mark) {
			return len(mark)
		}
	}
	return 0
}

// value scans one value, and calls visit, unless nil, for each of its items.
func (s *scanner) value(depth int, visit func(key, item value)) value {
	first := s.peek()
	start := s.at
	switch first {
	case '{':
		s.items('}', depth, visit)
	case '[':
		s.items(']', depth, visit)
	case '(':
		s.items(')', depth, visit)
	case '"', '\'':
		s.quoted(first)
	default:
		s.word()
	}
	if s.problem != "" {
		return value{}
	}
	return value{start, s.text[start:s.at]}
}

func (s *scanner) items(closer byte, depth int, visit func(key, item value)) {
	if depth >= maxNesting {
		s.fail(s.at, ruleLimit, "values are nested deeper than the limit of %d", maxNesting)
		return
	}
	s.at++
	for count := 0; s.peek() != closer; count++ {
		var key value
		if closer == '}' {
			key = s.key(count)
		}
		item := s.value(depth+1, nil)
		if s.peek() == ',' {
			s.at++
		} else if s.peek() != closer {
			s.expected(fmt.Sprintf("a comma or %q", closer))
		}
		if s.problem != "" {
			return
		}
		if visit != nil {
			visit(key, item)
		}
	}
	s.at++
}

// key scans the name of an object's member and the colon after it.
func (s *scanner) key(count int) value {
	if count >= maxKeys {
		s.fail(s.at, ruleLimit, "an object has more than the limit of %d keys", maxKeys)
	}
	if next := s.peek(); next != '"' && next != '\'' {
		s.expected("a name in quotes")
	}
	key := s.value(0, nil)
	if s.peek() == ':' {
		s.at++
	} else {
		s.expected("a colon")
	}
	return key
}

func (s *scanner) quoted(mark byte) {
	for i := s.at + 1; i < len(s.text) && s.text[i] != '\n'; {
		switch s.text[i] {
		case mark:
			s.at = i + 1
			return
		case '\\':
			_, rest, ok := unescape(s.text[i:])
			if !ok {
				s.fail(i, ruleSyntax, `this is no escape for a character; write a backslash as \\`)
				return
			}
			i = len(s.text) - len(rest)
		default:
			i++
		}
	}
	s.fail(s.at, ruleSyntax, "the string has no closing quote")
}

// unescape reads the escape that text starts with, as JSON or Python writes it.
func unescape(text string) (r rune, rest string, ok bool) {
	if len(text) < 2 {
		return 0, "", false
	}
	if i := strings.IndexByte(`"'\/bfnrt`, text[1]); i >= 0 {
		return rune("\"'\\/\b\f\n\r\t"[i]), text[2:], true
	}
	if r, rest, ok = hexEscape(text); ok && utf16.IsSurrogate(r) {
		var low rune
		low, rest, _ = hexEscape(rest)
		r = utf16.DecodeRune(r, low)
		ok = r != utf8.RuneError
	}
	return r, rest, ok && utf8.ValidRune(r)
}

func hexEscape(text string) (r rune, rest string, ok bool) {
	for i, prefix := range []string{`\x`, `\u`, `\U`} {
		if end := 2 + 2<<i; strings.HasPrefix(text, prefix) && len(text) >= end {
			n, err := strconv.ParseUint(text[2:end], 16, 31)
			return rune(n), text[end:], err == nil
		}
	}
	return 0, "", false
}

// word scans a number or a constant.
func (s *scanner) word() {
	if s.problem != "" {
		return
	}
	end := s.at
	for end < len(s.text) && inWord(s.text[end]) {
		end++
	}
	switch word := s.text[s.at:end]; word {
	case "":
		s.expected("a value")
		return
	case "null", "true", "false", "None", "True", "False":
	default:
		if _, err := strconv.ParseFloat(word, 64); errors.Is(err, strconv.ErrSyntax) {
			s.fail(s.at, ruleSyntax, "%s is not a JSON value", quote(word))
			return
		}
	}
	s.at = end
}

func inWord(c byte) bool {
	return '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z' || c == '.' || c == '-' || c == '+'
}

func (v value) startsWith(marks string) bool {
	return v.text != "" && strings.Contains(marks, v.text[:1])
}

func (v value) isObject() bool { return v.startsWith("{") }
func (v value) isList() bool   { return v.startsWith("[(") }
func (v value) isString() bool { return v.startsWith(`"'`) }

// isNull reports whether the value is null or absent.
func (v value) isNull() bool { return v.text == "" || v.text == "null" || v.text == "None" }

// each visits the items of a list or an object. Those of a list have no key.
func (v value) each(visit func(key, item value)) {
	if v.isObject() || v.isList() {
		s := scanner{text: v.text}
		s.value(0, func(key, item value) {
			visit(value{v.at + key.at, key.text}, value{v.at + item.at, item.text})
		})
	}
}

// list returns the items of a list, or false if there are more than most.
func (v value) list(most int) (items []value, ok bool) {
	v.each(func(_, item value) {
		if len(items) <= most {
			items = append(items, item)
		}
	})
	return items, v.isList() && len(items) <= most
}

// string returns the text of a string, or else "".
func (v value) string() string {
	if !v.isString() {
		return ""
	}
	var b strings.Builder
	for rest := v.text[1 : len(v.text)-1]; ; {
		i := strings.IndexByte(rest, '\\')
		if i < 0 {
			return b.String() + rest
		}
		b.WriteString(rest[:i])
		var r rune
		r, rest, _ = unescape(rest[i:])
		b.WriteRune(r)
	}
}

// integer returns the value of a whole number, such as 3 or 3.0.
func (v value) integer() (int, bool) {
	if n, err := strconv.Atoi(v.text); err == nil {
		return n, true
	}
	f, err := strconv.ParseFloat(v.text, 64)
	return int(f), err == nil && -1<<53 < f && f < 1<<53 && float64(int(f)) == f
}

// descr returns the strings, whole numbers and lists that a NumPy type is made
// of. Anything else becomes nil, which is no part of a type.
func (v value) descr() any {
	if v.isString() {
		return v.string()
	}
	if n, ok := v.integer(); ok {
		return n
	}
	items, ok := v.list(maxKeys)
	if !ok {
		return nil
	}
	parts := make([]any, len(items))
	for i, item := range items {
		parts[i] = item.descr()
	}
	return parts
}
