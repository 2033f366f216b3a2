// Package pyjson reads and writes JSON as Python does, which encoding/json
// cannot: with bare NaN and Infinity, with integers and floats kept apart, and
// with bytes that are not UTF-8 carried as lone surrogates.
//
// A value is nil, a bool, int64, uint64, float64, string, [Raw], []any or
// map[string]any.
package pyjson

import (
	"bytes"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"sync"
	"unicode/utf16"
	"unicode/utf8"
)

// MaxDepth is how deep lists and objects may lie within each other.
const MaxDepth = 200

// Raw is JSON text that is written as it is. [Parse] gives one for an integer
// beyond 64 bits.
type Raw []byte

// Parse decodes one value.
func Parse(data []byte) (any, error) {
	p := newParser(data)
	v, err := p.value(0)
	if err == nil {
		err = p.end()
	}
	return v, err
}

// Members splits an object into the texts of its members, looking into them no
// further than to find their ends. With an error it returns those before it.
func Members(data []byte) (map[string]Raw, error) {
	p, members := newParser(data), map[string]Raw{}
	if p.peek() != '{' {
		return members, p.fail("an object")
	}
	err := p.object(func(key string) error {
		raw, err := p.skip()
		if err == nil {
			members[key] = raw
		}
		return err
	})
	if err == nil {
		err = p.end()
	}
	return members, err
}

type parser struct {
	data []byte
	at   int
}

func newParser(data []byte) *parser {
	return &parser{data: bytes.TrimPrefix(data, []byte("\ufeff"))}
}

func (p *parser) fail(want string) error {
	if p.at >= len(p.data) {
		return fmt.Errorf("the JSON ends where %s should be", want)
	}
	return fmt.Errorf("the JSON has %q at byte %d, where %s should be", p.data[p.at:p.at+1], p.at, want)
}

// peek returns the next byte that is not white space, or 0 at the end.
func (p *parser) peek() byte {
	for ; p.at < len(p.data); p.at++ {
		if c := p.data[p.at]; c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			return c
		}
	}
	return 0
}

func (p *parser) take(c byte) bool {
	if p.peek() != c {
		return false
	}
	p.at++
	return true
}

func (p *parser) end() error {
	if p.peek(); p.at < len(p.data) {
		return p.fail("the end")
	}
	return nil
}

func (p *parser) value(depth int) (any, error) {
	if depth > MaxDepth {
		return nil, fmt.Errorf("the JSON is nested deeper than the limit of %d", MaxDepth)
	}
	switch p.peek() {
	case '{':
		object := map[string]any{}
		return object, p.object(func(key string) (err error) {
			object[key], err = p.value(depth + 1)
			return err
		})
	case '[':
		list := []any{}
		err := p.sequence(']', func() error {
			v, err := p.value(depth + 1)
			list = append(list, v)
			return err
		})
		return list, err
	case '"':
		return p.text()
	}
	return p.literal()
}

// sequence calls item for each entry between the next byte and closer.
func (p *parser) sequence(closer byte, item func() error) error {
	if p.at++; p.take(closer) {
		return nil
	}
	for {
		if err := item(); err != nil || p.take(closer) {
			return err
		}
		if !p.take(',') {
			return p.fail("a comma or " + string(closer))
		}
	}
}

func (p *parser) object(member func(key string) error) error {
	return p.sequence('}', func() error {
		if p.peek() != '"' {
			return p.fail("a key")
		}
		key, err := p.text()
		if err != nil {
			return err
		}
		if !p.take(':') {
			return p.fail("a colon")
		}
		return member(key)
	})
}

// skip passes over one value and returns its text.
func (p *parser) skip() (Raw, error) {
	p.peek()
	start, depth, quoted := p.at, 0, false
	for ; p.at < len(p.data); p.at++ {
		switch c := p.data[p.at]; {
		case c == '"':
			quoted = !quoted
		case quoted:
			if c == '\\' {
				p.at++
			}
		case c == '{' || c == '[':
			depth++
		case depth == 0 && (c == ',' || c == '}' || c == ']'):
			return p.data[start:p.at], nil
		case c == '}' || c == ']':
			depth--
		}
	}
	return nil, p.fail("the end of a value")
}

// NaN is the one that Python and NumPy make, where Go's has another bit set.
var NaN = math.Float64frombits(0x7ff8 << 48)

var words = map[string]any{
	"null": nil, "true": true, "false": false, "NaN": NaN, "Infinity": math.Inf(1), "-Infinity": math.Inf(-1),
}

var floatPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^-?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?$`)
})

func (p *parser) literal() (any, error) {
	word := p.data[p.at:]
	if n := bytes.IndexAny(word, ",]} \n\t\r"); n >= 0 {
		word = word[:n]
	}
	v, ok := words[string(word)]
	if !ok {
		if v, ok = number(word); !ok {
			return nil, p.fail("a value")
		}
	}
	p.at += len(word)
	return v, nil
}

func number(word []byte) (any, bool) {
	digits := bytes.TrimPrefix(word, []byte("-"))
	if len(digits) == 0 || len(bytes.TrimLeft(digits, "0123456789")) > 0 {
		// Like Python, this takes a number that is too large for infinity.
		f, _ := strconv.ParseFloat(string(word), 64)
		return f, floatPattern().Match(word)
	}
	if i, err := strconv.ParseInt(string(word), 10, 64); err == nil {
		return i, true
	}
	if u, err := strconv.ParseUint(string(word), 10, 64); err == nil {
		return u, true
	}
	return Raw(word), true
}

var unescaped = map[byte]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

func (p *parser) text() (string, error) {
	var out []byte
	p.at++
	for start := p.at; p.at < len(p.data); {
		c := p.data[p.at]
		if c != '"' && c != '\\' {
			p.at++
			continue
		}
		plain := p.data[start:p.at]
		if c == '"' {
			if p.at++; out == nil {
				return string(plain), nil
			}
			return string(append(out, plain...)), nil
		}
		out = append(out, plain...)
		if r, ok := p.codePoint(); ok {
			out = AppendRune(out, r)
		} else if p.at++; p.at < len(p.data) && unescaped[p.data[p.at]] != 0 {
			out = append(out, unescaped[p.data[p.at]])
			p.at++
		} else {
			return "", p.fail("an escape")
		}
		start = p.at
	}
	return "", p.fail("a closing quote")
}

// codePoint reads a \u escape, or the two that make a surrogate pair.
func (p *parser) codePoint() (rune, bool) {
	r, ok := hexEscape(p.data[p.at:])
	if !ok {
		return 0, false
	}
	p.at += 6
	low, _ := hexEscape(p.data[p.at:])
	if pair := utf16.DecodeRune(r, low); pair != utf8.RuneError {
		p.at += 6
		return pair, true
	}
	return r, true
}

func hexEscape(b []byte) (rune, bool) {
	if len(b) < 6 || b[0] != '\\' || b[1] != 'u' {
		return 0, false
	}
	n, err := strconv.ParseUint(string(b[2:6]), 16, 16)
	return rune(n), err == nil
}
