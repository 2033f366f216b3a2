package pyjson

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/hdmfgen/hdmfgen/internal/pyjson/token"
)

// Scanner checks the syntax of a text, and leaves it to its caller what to
// build. It stops at the first mistake, and from then on its methods do nothing.
type Scanner struct {
	Text string
	// At is the offset of the next byte.
	At int
	// MaxDepth is how many lists and objects may lie within each other.
	MaxDepth int
	// Handwritten is for text that people saved or edited. It allows comments,
	// trailing commas and what Python prints for a dict, since none is ambiguous.
	// It refuses lone surrogates, which only a program means.
	Handwritten bool
	// Err is the first mistake.
	Err *Error

	depth int
}

// Error is a mistake in a text.
type Error struct {
	At int
	// Limit is set if the text is not wrong, but too large in some way.
	Limit   bool
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("JSON at byte %d: %s", e.At, e.Message) }

// Exceed stops the scan at a limit of the caller's.
func (s *Scanner) Exceed(at int, format string, args ...any) {
	if s.Err == nil {
		s.Err = &Error{at, true, fmt.Sprintf(format, args...)}
	}
}

func (s *Scanner) fail(at int, format string, args ...any) {
	if s.Err == nil {
		s.Err = &Error{at, false, fmt.Sprintf(format, args...)}
	}
}

func (s *Scanner) expected(what string) {
	if s.At == len(s.Text) {
		s.fail(s.At, "the file ends where %s is expected", what)
		return
	}
	found, _ := utf8.DecodeRuneInString(s.Text[s.At:])
	s.fail(s.At, "found %q where JSON has %s", found, what)
}

// Peek skips white space and returns the next byte. It returns 0 at the end and
// after a mistake.
func (s *Scanner) Peek() byte {
	for s.Err == nil && s.At < len(s.Text) {
		switch c := s.Text[s.At]; {
		case c == ' ' || c == '\n' || c == '\r' || c == '\t':
			s.At++
		case !s.Handwritten || !s.skipComment():
			return c
		}
	}
	return 0
}

func (s *Scanner) skipComment() bool {
	switch rest := s.Text[s.At:]; {
	case rest[0] == '#' || strings.HasPrefix(rest, "//"):
		end := strings.IndexAny(rest, "\r\n")
		if end < 0 {
			end = len(rest)
		}
		s.At += end
	case strings.HasPrefix(rest, "/*"):
		inside, _, closed := strings.Cut(rest[2:], "*/")
		if !closed {
			s.fail(s.At, "the comment has no end")
			break
		}
		s.At += len(inside) + len("/**/")
	default:
		return false
	}
	return true
}

// End wants nothing but white space to be left, and returns the first mistake.
func (s *Scanner) End() error {
	s.Peek()
	if s.At < len(s.Text) {
		s.expected("the end")
	}
	if s.Err != nil {
		return s.Err
	}
	return nil
}

func (s *Scanner) take(c byte) bool {
	if s.Peek() != c {
		return false
	}
	s.At++
	return true
}

// Span is a well-formed value in a text. The zero Span stands for none.
type Span struct {
	At   int
	Text string
}

// Value scans the next value. For each item of a list or an object it calls
// item, which must scan the item's value in turn. Those of a list have no key.
// With a nil item, Value scans them itself.
func (s *Scanner) Value(item func(key Span)) Span {
	first := s.Peek()
	start := s.At
	switch {
	case s.Err != nil:
	case first == '{':
		s.items('}', item)
	case first == '[':
		s.items(']', item)
	case first == '(' && s.Handwritten:
		s.items(')', item)
	case s.isQuote(first):
		s.quoted()
	case token.InWord(first):
		s.word()
	default:
		s.expected("a value")
	}
	if s.Err != nil {
		return Span{}
	}
	return Span{start, s.Text[start:s.At]}
}

func (s *Scanner) isQuote(c byte) bool { return c == '"' || c == '\'' && s.Handwritten }

func (s *Scanner) items(closer byte, item func(key Span)) {
	if s.depth >= s.MaxDepth {
		s.Exceed(s.At, "values are nested deeper than the limit of %d", s.MaxDepth)
		return
	}
	s.At++
	s.depth++
	for more := !s.take(closer); more && s.Err == nil; more = s.comma(closer) {
		var key Span
		if closer == '}' {
			key = s.key()
		}
		if item == nil {
			s.Value(nil)
		} else if s.Err == nil {
			item(key)
		}
	}
	s.depth--
}

// comma scans what follows an item, and reports whether another item comes.
func (s *Scanner) comma(closer byte) bool {
	if s.take(',') {
		return !s.Handwritten || !s.take(closer)
	}
	if !s.take(closer) {
		s.expected(fmt.Sprintf("a comma or %q", closer))
	}
	return false
}

// key scans the name of an object's member and the colon after it.
func (s *Scanner) key() Span {
	if !s.isQuote(s.Peek()) {
		s.expected("a name in quotes")
	}
	key := s.Value(nil)
	if !s.take(':') {
		s.expected("a colon")
	}
	return key
}

func (s *Scanner) quoted() {
	start, end := s.At, s.At+token.Length(s.Text[s.At:])
	rest := s.Text[start+1 : end]
	for i := strings.IndexByte(rest, '\\'); i >= 0; i = strings.IndexByte(rest, '\\') {
		r, n := unescape(rest[i:])
		if n == 0 || s.Handwritten && !utf8.ValidRune(r) || !s.Handwritten && strings.Contains("'xU", rest[i+1:i+2]) {
			s.fail(end-len(rest)+i, `this is no escape for a character; write a backslash as \\`)
			return
		}
		rest = rest[i+n:]
	}
	if rest == "" || rest[len(rest)-1] != s.Text[start] {
		s.fail(start, "the string has no closing quote")
		return
	}
	s.At = end
}

// Unquote returns the text of a Span that is a string.
func (v Span) Unquote() string {
	rest := v.Text[1 : len(v.Text)-1]
	var out []byte
	for i := strings.IndexByte(rest, '\\'); i >= 0; i = strings.IndexByte(rest, '\\') {
		r, n := unescape(rest[i:])
		out, rest = AppendRune(append(out, rest[:i]...), r), rest[i+n:]
	}
	if out == nil {
		return strings.Clone(rest) // or it would keep the whole text in memory
	}
	return string(out) + rest
}

// unescape reads the escape that text starts with, as JSON or Python writes it,
// and returns its length, or 0. A pair of surrogates counts as one escape.
func unescape(text string) (r rune, length int) {
	if len(text) < 2 {
		return 0, 0
	}
	if i := strings.IndexByte(`"'\/bfnrt`, text[1]); i >= 0 {
		return rune("\"'\\/\b\f\n\r\t"[i]), 2
	}
	r, length = hexEscape(text)
	if utf16.IsSurrogate(r) && strings.HasPrefix(text[length:], `\u`) {
		low, n := hexEscape(text[length:])
		if pair := utf16.DecodeRune(r, low); pair != utf8.RuneError {
			return pair, length + n
		}
	}
	return r, length
}

func hexEscape(text string) (r rune, length int) {
	for i, prefix := range []string{`\x`, `\u`, `\U`} {
		if end := 2 + 2<<i; strings.HasPrefix(text, prefix) && len(text) >= end {
			if n, err := strconv.ParseUint(text[2:end], 16, 31); err == nil {
				return rune(n), end
			}
		}
	}
	return 0, 0
}

// word scans a number or a constant.
func (s *Scanner) word() {
	word := s.Text[s.At:][:token.Length(s.Text[s.At:])]
	valid := isNumber(word)
	if !valid {
		_, valid = constants[word]
	}
	if !valid && s.Handwritten {
		_, err := strconv.ParseFloat(word, 64) // it takes Python's nan and inf
		valid = word == "None" || word == "True" || word == "False" || !errors.Is(err, strconv.ErrSyntax)
	}
	if !valid {
		s.fail(s.At, "%.60q is not a JSON value", word)
		return
	}
	s.At += len(word)
}

// isNumber reports whether word is a number of JSON, which may have leading zeros.
func isNumber(word string) bool {
	rest, ok := cutDigits(strings.TrimPrefix(word, "-"))
	if ok && strings.HasPrefix(rest, ".") {
		rest, ok = cutDigits(rest[1:])
	}
	if ok && len(rest) > 1 && rest[0]|0x20 == 'e' {
		if rest[1] == '+' || rest[1] == '-' {
			rest = rest[1:]
		}
		rest, ok = cutDigits(rest[1:])
	}
	return ok && rest == ""
}

func cutDigits(text string) (rest string, found bool) {
	n := 0
	for n < len(text) && '0' <= text[n] && text[n] <= '9' {
		n++
	}
	return text[n:], n > 0
}
