package document

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/hdmfgen/hdmfgen/internal/pyjson"
)

// jsonReader reads JSON as Python writes it, with bare NaN and Infinity, which
// YAML takes for strings.
type jsonReader struct {
	pyjson.Scanner
	doc    *Document
	values int
	// place is that of the byte at offset placed.
	place  Place
	placed int
}

// readJSON reports false if the text is not JSON. It may then still be YAML in
// flow style, and if not, the YAML parser has the better message.
func (d *Document) readJSON() bool {
	r := jsonReader{Scanner: pyjson.Scanner{Text: d.Text, MaxDepth: MaxDepth}, doc: d, place: Place{1, 1}}
	if r.Peek() != '{' {
		return false
	}
	root := r.node(1)
	switch {
	case r.End() == nil:
		d.Root = root
	case r.Err.Limit:
		d.Problems = []Problem{{Place: r.placeOf(r.Err.At), Cause: Limit, Message: r.Err.Message}}
	default:
		d.Problems = nil
		return false
	}
	return true
}

// placeOf returns the place of a byte that is not before the last one asked for.
func (r *jsonReader) placeOf(offset int) Place {
	for _, c := range r.Text[r.placed:offset] {
		r.place.Column++
		if c == '\n' {
			r.place = Place{r.place.Line + 1, 1}
		}
	}
	r.placed = offset
	return r.place
}

// count counts a key or a value against the limits, and returns its place.
func (r *jsonReader) count(offset, depth int) Place {
	r.values++
	switch {
	case depth > MaxDepth:
		r.Exceed(offset, tooDeep, MaxDepth)
	case r.values > MaxValues:
		r.Exceed(offset, tooManyValues, MaxValues)
	}
	return r.placeOf(offset)
}

func (r *jsonReader) node(depth int) *Node {
	first := r.Peek()
	n := &Node{Place: r.count(r.At, depth)}
	switch first {
	case '[':
		n.Kind = List
		r.Value(func(pyjson.Span) { n.Items = append(n.Items, r.node(depth+1)) })
	case '{':
		n.Kind = Map
		r.Value(func(key pyjson.Span) { r.pair(n, key, depth+1) })
	default:
		return scalarOf(n.Place, r.Value(nil))
	}
	return n
}

func (r *jsonReader) pair(m *Node, key pyjson.Span, depth int) {
	at := r.count(key.At, depth)
	if len(m.Pairs) == MaxKeys {
		r.Exceed(key.At, tooWide, MaxKeys)
	}
	if r.Err == nil {
		r.doc.add(m, Pair{at, scalarOf(at, key).Text, r.node(depth)})
	}
}

func scalarOf(at Place, v pyjson.Span) *Node {
	switch value := v.Scalar().(type) {
	case string:
		value = strings.ToValidUTF8(value, "\ufffd")
		return &Node{Place: at, Kind: String, Text: value, Value: value}
	case float64:
		return &Node{Place: at, Kind: Number, Text: v.Text, Value: value}
	}
	return unquoted(at, v.Text)
}

// JSON returns n as compact JSON with its keys in order. Numbers that are not
// finite are written as Python writes them.
func (n *Node) JSON() string {
	var out bytes.Buffer
	enc := json.NewEncoder(&out)
	enc.SetEscapeHTML(false)
	n.write(&out, enc)
	return out.String()
}

func (n *Node) write(out *bytes.Buffer, enc *json.Encoder) {
	switch n.Kind {
	case List:
		out.WriteByte('[')
		for i, item := range n.Items {
			if i > 0 {
				out.WriteByte(',')
			}
			item.write(out, enc)
		}
		out.WriteByte(']')
	case Map:
		out.WriteByte('{')
		for i, p := range n.Pairs {
			if i > 0 {
				out.WriteByte(',')
			}
			Str(p.Key).write(out, enc)
			out.WriteByte(':')
			p.Value.write(out, enc)
		}
		out.WriteByte('}')
	default:
		if n.Kind == Number && json.Valid([]byte(n.Text)) {
			out.WriteString(n.Text)
		} else if f, ok := n.Value.(float64); ok {
			out.Write(pyjson.Append(nil, f))
		} else if enc.Encode(n.Value) == nil {
			out.Truncate(out.Len() - len("\n"))
		}
	}
}
