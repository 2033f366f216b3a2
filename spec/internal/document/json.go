package document

import (
	"bytes"
	"encoding/json"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"
)

// jsonReader reads JSON as Python writes it, with bare NaN and Infinity, which
// encoding/json refuses and YAML takes for strings.
type jsonReader struct {
	doc    *Document
	rest   string
	at     Place
	values int
	limit  *Problem
}

// readJSON reports false if the text is not JSON. It may then still be YAML in
// flow style, and if not, the YAML parser has the better message.
func (d *Document) readJSON() bool {
	r := jsonReader{doc: d, rest: d.Text, at: Place{1, 1}}
	if r.peek() != '{' {
		return false
	}
	root := r.value(1)
	switch {
	case r.limit != nil:
		d.Problems = []Problem{*r.limit}
	case root != nil && r.peek() == 0:
		d.Root = root
	default:
		d.Problems = nil
		return false
	}
	return true
}

// peek skips white space and returns the next byte, or 0 at the end.
func (r *jsonReader) peek() byte {
	for ; r.rest != ""; r.rest = r.rest[1:] {
		switch r.rest[0] {
		case '\n':
			r.at = Place{r.at.Line + 1, 1}
		case ' ', '\t':
			r.at.Column++
		default:
			return r.rest[0]
		}
	}
	return 0
}

func (r *jsonReader) take(n int) string {
	taken := r.rest[:n]
	r.rest = r.rest[n:]
	r.at.Column += utf8.RuneCountInString(taken)
	return taken
}

func (r *jsonReader) skip(c byte) bool { return r.peek() == c && r.take(1) != "" }

// value returns nil where the text is not JSON or is past a limit.
func (r *jsonReader) value(depth int) *Node {
	first := r.peek()
	n := &Node{Place: r.at}
	r.values++
	switch {
	case depth > MaxDepth:
		r.limit = limit(r.at, tooDeep, MaxDepth)
		return nil
	case r.values > MaxValues:
		r.limit = limit(r.at, tooManyValues, MaxValues)
		return nil
	case first == '"':
		return r.quoted(n)
	case r.skip('['):
		n.Kind = List
		return r.entries(n, ']', depth)
	case r.skip('{'):
		n.Kind = Map
		return r.entries(n, '}', depth)
	}
	word := r.take(max(0, strings.IndexAny(r.rest, ",]} \t\n")))
	if word == "NaN" || word == "Infinity" || word == "-Infinity" {
		n.Kind, n.Text = Number, word
		n.Value, _ = strconv.ParseFloat(word, 64)
		return n
	}
	if !json.Valid([]byte(word)) {
		return nil
	}
	return unquoted(n.Place, word)
}

func (r *jsonReader) entries(n *Node, end byte, depth int) *Node {
	for first := true; !r.skip(end); first = false {
		if !first && !r.skip(',') {
			return nil
		}
		item := r.value(depth + 1)
		if item == nil {
			return nil
		}
		if n.Kind == List {
			n.Items = append(n.Items, item)
			continue
		}
		if len(n.Pairs) == MaxKeys {
			r.limit = limit(item.Place, tooWide, MaxKeys)
			return nil
		}
		if item.Kind != String || !r.skip(':') {
			return nil
		}
		value := r.value(depth + 1)
		if value == nil {
			return nil
		}
		r.doc.add(n, Pair{item.Place, item.Text, value})
	}
	return n
}

func (r *jsonReader) quoted(n *Node) *Node {
	escaped := false
	for i := 1; i < len(r.rest) && r.rest[i] != '\n'; i++ {
		switch r.rest[i] {
		case '\\':
			escaped = true
			i++
		case '"':
			literal := r.take(i + 1)
			n.Text = literal[1:i]
			if escaped && json.Unmarshal([]byte(literal), &n.Text) != nil {
				return nil
			}
			n.Kind, n.Value = String, n.Text
			return n
		}
	}
	return nil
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
			out.WriteString(floatText(f))
		} else if enc.Encode(n.Value) == nil {
			out.Truncate(out.Len() - len("\n"))
		}
	}
}

// floatText keeps a whole float from being read back as an integer.
func floatText(f float64) string {
	switch {
	case math.IsInf(f, 1):
		return "Infinity"
	case math.IsInf(f, -1):
		return "-Infinity"
	}
	text := strconv.FormatFloat(f, 'g', -1, 64)
	if !strings.ContainsAny(text, ".eN") {
		text += ".0"
	}
	return text
}
