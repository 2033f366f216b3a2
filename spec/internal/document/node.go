// Package document reads a YAML or JSON file into a plain tree in which every
// node keeps its place, and writes such a tree as JSON.
package document

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// Kind says what a Node holds.
type Kind uint8

// The kinds of Node.
const (
	Null Kind = iota
	Bool
	Number
	String
	List
	Map
)

// Place is a line and a column in characters, both counted from 1.
type Place struct{ Line, Column int }

// Node is a scalar, a list or a mapping. Aliases share the node that they name,
// so a parsed tree must not be changed.
type Node struct {
	Place
	Kind Kind
	// Text is a scalar as written, without quotes or escapes.
	Text string
	// Value is a scalar's meaning: nil, bool, int64, uint64, float64 or string.
	Value any
	Items []*Node
	Pairs []Pair
}

// Pair is one entry of a mapping. Its Place is that of the key.
type Pair struct {
	Place
	Key   string
	Value *Node
}

// Str returns a string that lies in no file.
func Str(s string) *Node { return &Node{Kind: String, Text: s, Value: s} }

// ListOf returns a list that lies in no file.
func ListOf(items ...*Node) *Node { return &Node{Kind: List, Items: items} }

// Get returns the value of key. It is nil if that is absent or null, or if n is
// nil or no mapping.
func (n *Node) Get(key string) *Node {
	if i := n.index(key); i >= 0 && n.Pairs[i].Value.Kind != Null {
		return n.Pairs[i].Value
	}
	return nil
}

// Has reports whether n has key, even with a null value.
func (n *Node) Has(key string) bool { return n.index(key) >= 0 }

// KeyPlace returns the place of key, or of n if it lacks it.
func (n *Node) KeyPlace(key string) Place {
	if i := n.index(key); i >= 0 {
		return n.Pairs[i].Place
	}
	return n.Place
}

func (n *Node) index(key string) int {
	if n == nil {
		return -1
	}
	for i := range n.Pairs {
		if n.Pairs[i].Key == key {
			return i
		}
	}
	return -1
}

// With returns a copy of the mapping n, which may be nil, in which key has
// value. A nil value removes the key.
func (n *Node) With(key string, value *Node) *Node {
	c := &Node{Kind: Map}
	if n != nil {
		c.Place, c.Pairs = n.Place, slices.Clone(n.Pairs)
	}
	switch i := c.index(key); {
	case i >= 0 && value == nil:
		c.Pairs = slices.Delete(c.Pairs, i, i+1)
	case i >= 0:
		c.Pairs[i].Value = value
	case value != nil:
		c.Pairs = append(c.Pairs, Pair{c.Place, key, value})
	}
	return c
}

// Scalar reports whether n is a bool, a number or a string. n may be nil.
func (n *Node) Scalar() bool { return n != nil && n.Kind >= Bool && n.Kind <= String }

// NeedsQuotes reports whether n is a string that without quotes would be a
// number, a boolean or null.
func (n *Node) NeedsQuotes() bool {
	return n.Kind == String && n.Text != "" && unquoted(n.Place, n.Text).Kind != String
}

// Plain returns n as nested []any and map[string]any.
func (n *Node) Plain() any {
	switch n.Kind {
	case List:
		items := make([]any, len(n.Items))
		for i, item := range n.Items {
			items[i] = item.Plain()
		}
		return items
	case Map:
		pairs := make(map[string]any, len(n.Pairs))
		for _, p := range n.Pairs {
			pairs[p.Key] = p.Value.Plain()
		}
		return pairs
	}
	return n.Value
}

// unquoted gives a scalar without quotes its meaning in YAML 1.2, which hdmf
// reads too: `yes` and `no` are strings, and 010 is ten.
func unquoted(at Place, text string) *Node {
	n := &Node{Place: at, Kind: Number, Text: text}
	switch text {
	case "", "~", "null", "Null", "NULL":
		n.Kind = Null
	case "true", "True", "TRUE", "false", "False", "FALSE":
		n.Kind, n.Value = Bool, text[0] == 't' || text[0] == 'T'
	case ".nan", ".NaN", ".NAN":
		n.Value = math.NaN()
	case ".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF":
		n.Value = math.Inf(1)
	case "-.inf", "-.Inf", "-.INF":
		n.Value = math.Inf(-1)
	default:
		n.Value = number(text)
		if n.Value == nil {
			n.Kind, n.Value = String, text
		}
	}
	return n
}

// number returns the int64, uint64 or float64 that text spells, or nil.
func number(text string) any {
	if !strings.ContainsRune("+-.0123456789", rune(text[0])) {
		return nil
	}
	text = strings.ReplaceAll(text, "_", "")
	base := 10
	if digits := strings.TrimLeft(text, "+-"); len(digits) > 2 && digits[0] == '0' && strings.ContainsRune("box", rune(digits[1])) {
		base = 0
	}
	if i, err := strconv.ParseInt(text, base, 64); err == nil {
		return i
	}
	if u, err := strconv.ParseUint(strings.TrimPrefix(text, "+"), base, 64); err == nil {
		return u
	}
	if f, err := strconv.ParseFloat(text, 64); err == nil && strings.Trim(text, "+-.0123456789eE") == "" {
		return f
	}
	return nil
}
