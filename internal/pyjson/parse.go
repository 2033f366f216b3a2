// Package pyjson reads and writes JSON as Python does, which encoding/json
// cannot: with bare NaN and Infinity, with integers and floats kept apart, and
// with bytes that are not UTF-8 carried as lone surrogates.
//
// [Parse] and [Append] work on values: nil, a bool, int64, uint64, float64,
// string, [Raw], []any or map[string]any. A [Scanner] is for callers that need
// positions, or a tree of their own.
package pyjson

import (
	"bytes"
	"math"
	"strconv"
	"strings"

	"github.com/hdmfgen/hdmfgen/internal/pyjson/token"
)

// MaxDepth is how deep lists and objects may lie within each other in [Parse].
const MaxDepth = 200

// Raw is JSON text that is written as it is. [Parse] gives one for an integer
// beyond 64 bits.
type Raw []byte

// NaN is the one that Python and NumPy make, where Go's has another bit set.
var NaN = math.Float64frombits(0x7ff8 << 48)

var constants = map[string]any{
	"null": nil, "true": true, "false": false, "NaN": NaN, "Infinity": math.Inf(1), "-Infinity": math.Inf(-1),
}

func newScanner(data []byte) *Scanner {
	s := &Scanner{Text: string(data), MaxDepth: MaxDepth}
	s.At = len(data) - len(bytes.TrimPrefix(data, []byte("\ufeff")))
	return s
}

// Parse decodes one value.
func Parse(data []byte) (any, error) {
	s := newScanner(data)
	v := parse(s)
	return v, s.End()
}

func parse(s *Scanner) any {
	switch s.Peek() {
	case '{':
		object := map[string]any{}
		s.Value(func(key Span) { object[key.Unquote()] = parse(s) })
		return object
	case '[':
		list := []any{}
		s.Value(func(Span) { list = append(list, parse(s)) })
		return list
	}
	return s.Value(nil).Scalar()
}

// Scalar returns the value of a Span that is neither a list nor an object, and
// not of a form that only [Scanner.Handwritten] allows.
func (v Span) Scalar() any {
	switch {
	case strings.HasPrefix(v.Text, `"`):
		return v.Unquote()
	case !isNumber(v.Text):
		return constants[v.Text]
	case strings.ContainsAny(v.Text, ".eE"):
		f, _ := strconv.ParseFloat(v.Text, 64) // as in Python, what is too large is infinity
		return f
	}
	if i, err := strconv.ParseInt(v.Text, 10, 64); err == nil {
		return i
	}
	if u, err := strconv.ParseUint(v.Text, 10, 64); err == nil {
		return u
	}
	return Raw(v.Text)
}

// Members splits an object into the texts of its members, looking into them no
// further than to find their ends. With an error it returns those before it.
func Members(data []byte) (map[string]Raw, error) {
	s, members := newScanner(data), map[string]Raw{}
	if s.Peek() != '{' {
		s.expected("an object")
	}
	s.Value(func(key Span) {
		s.Peek()
		start := s.At
		if s.skipItem() {
			members[key.Unquote()] = data[start:s.At]
		}
	})
	return members, s.End()
}

// skipItem moves to the comma or bracket that ends an item, if there is one.
func (s *Scanner) skipItem() bool {
	for depth := 0; s.Peek() != 0; s.At += token.Length(s.Text[s.At:]) {
		switch c := s.Text[s.At]; {
		case c == '{' || c == '[':
			depth++
		case depth == 0 && (c == ',' || c == '}' || c == ']'):
			return true
		case c == '}' || c == ']':
			depth--
		}
	}
	s.expected("the end of a value")
	return false
}
