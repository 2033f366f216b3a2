package document

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

// readYAML parses the text. After a slip whose meaning is plain it mends that
// line and tries again, so that the rest of the file is checked in the same run.
func (d *Document) readYAML() {
	text := d.Text
	var mended []Problem
	for {
		d.Comments, d.Problems = nil, nil
		root, p := d.parseYAML(text)
		if p == nil {
			d.Root, d.Problems = root, append(mended, d.Problems...)
			return
		}
		text = explain(text, p)
		if last := len(mended) - 1; last >= 0 && text == "" && mended[last].Line == p.Line {
			d.Problems = mended // the repair failed, and the line has its message already
			return
		}
		mended = append(mended, *p)
		if text == "" || len(mended) > maxRepairs || len(mended)*len(text) > MaxBytes {
			d.Problems = mended
			return
		}
	}
}

func (d *Document) parseYAML(text string) (root *Node, problem *Problem) {
	// The parser is not ours, and no input may bring the caller down.
	defer func() {
		if recover() != nil {
			root, problem = nil, &Problem{Message: "the file is not valid YAML"}
		}
	}()
	if !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	if p := guardText(text); p != nil {
		return nil, p
	}
	tokens := lexer.Tokenize(text)
	if p := guardTokens(tokens); p != nil {
		return nil, p
	}
	for _, tk := range tokens {
		if tk.Type == token.CommentType {
			d.Comments = append(d.Comments, Comment{placeOf(tk), strings.TrimSpace(tk.Value)})
		}
	}
	file, err := parser.Parse(fillEmptyEntries(tokens), 0, parser.AllowDuplicateMapKey())
	if err != nil {
		return nil, syntaxProblem(err)
	}
	c := converter{doc: d, anchors: map[string]anchor{}}
	root = &Node{Place: Place{1, 1}}
	for _, doc := range file.Docs {
		if _, directive := doc.Body.(*ast.DirectiveNode); doc.Body == nil || directive {
			continue
		}
		n := c.node(doc.Body, 1)
		if n.Kind != Null && root.Kind != Null {
			return nil, &Problem{n.Place, Syntax, "a second YAML document starts here", "remove the `---` above, or make two files"}
		} else if n.Kind != Null {
			root = n
		}
	}
	return root, c.problem
}

// fillEmptyEntries drops comments, and writes out the null that a lone dash or
// key stands for. The parser would take the key on the next line for the value
// of a dash, and needs time in proportion to the file for each null that it adds.
func fillEmptyEntries(tokens token.Tokens) token.Tokens {
	filled := make(token.Tokens, 0, len(tokens))
	var last *token.Token
	flow := 0
	for _, tk := range tokens {
		if tk.Type == token.CommentType {
			continue
		}
		if last != nil && lacksValue(last, tk, flow > 0) {
			at := *last.Position
			at.Column += len("- ")
			filled.Add(token.New("null", "null", &at))
		}
		filled.Add(tk)
		last = tk
		switch tk.Type {
		case token.SequenceStartType, token.MappingStartType:
			flow++
		case token.SequenceEndType, token.MappingEndType:
			flow--
		}
	}
	return filled
}

// lacksValue reports whether mark is a dash or a colon, and next is not its value.
func lacksValue(mark, next *token.Token, inFlow bool) bool {
	below := next.Position.Line > mark.Position.Line
	switch {
	case mark.Type == token.SequenceEntryType:
		return below && next.Position.Column <= mark.Position.Column
	case mark.Type != token.MappingValueType || mark.Prev == nil || mark.Prev.Position.Line != mark.Position.Line:
		return false
	case inFlow:
		return next.Type == token.CollectEntryType || next.Type == token.MappingEndType
	}
	// A list may start in the column of its key.
	key := keyColumnOf(mark.Prev)
	return below && (next.Position.Column < key || next.Position.Column == key && next.Type != token.SequenceEntryType)
}

func syntaxProblem(err error) *Problem {
	var placed interface {
		GetToken() *token.Token
		GetMessage() string
	}
	if errors.As(err, &placed) {
		return &Problem{Place: placeOf(placed.GetToken()), Message: placed.GetMessage()}
	}
	return &Problem{Message: err.Error()}
}

func placeOf(tk *token.Token) Place {
	if tk == nil || tk.Position == nil {
		return Place{}
	}
	return Place{tk.Position.Line, tk.Position.Column}
}

// converter turns the parser's tree into Nodes, following aliases and merge keys.
type converter struct {
	doc     *Document
	anchors map[string]anchor
	// size and deepest measure the tree as if aliases were written out.
	size, deepest int
	problem       *Problem
}

type anchor struct {
	node         *Node
	size, height int
}

func (c *converter) fail(p *Problem) *Node {
	if c.problem == nil {
		c.problem = p
	}
	return &Node{Place: p.Place}
}

func (c *converter) node(n ast.Node, depth int) *Node {
	if n == nil || c.problem != nil {
		return new(Node)
	}
	at := placeOf(n.GetToken())
	c.size++
	c.deepest = max(c.deepest, depth)
	switch n := n.(type) {
	case *ast.MappingNode:
		return c.mapping(at, n.Values, depth)
	case *ast.MappingValueNode:
		return c.mapping(at, []*ast.MappingValueNode{n}, depth)
	case *ast.MappingKeyNode:
		return c.node(n.Value, depth)
	case *ast.SequenceNode:
		list := &Node{Place: at, Kind: List, Items: make([]*Node, len(n.Values))}
		for i, item := range n.Values {
			list.Items[i] = c.node(item, depth+1)
		}
		return list
	case *ast.AnchorNode:
		size, deepest := c.size, c.deepest
		c.deepest = depth
		value := c.node(n.Value, depth)
		c.anchors[n.Name.GetToken().Value] = anchor{value, c.size - size, c.deepest - depth}
		c.deepest = max(c.deepest, deepest)
		return value
	case *ast.AliasNode:
		return c.alias(at, n.Value.GetToken().Value, depth)
	case *ast.TagNode:
		return c.tagged(at, n.Start.Value, c.node(n.Value, depth))
	case *ast.LiteralNode:
		return c.quoted(at, n.Value.Value)
	case *ast.NullNode:
		return &Node{Place: at}
	}
	tk := n.GetToken()
	if tk.Type == token.SingleQuoteType || tk.Type == token.DoubleQuoteType {
		return c.quoted(at, tk.Value)
	}
	if tk.Value == "?" {
		// The parser lets this pass, but YAML does not, and so hdmf refuses the file.
		c.doc.Problems = append(c.doc.Problems, *needsQuotes(at, tk.Value))
	}
	c.size += len(tk.Value) / bytesPerValue
	return unquoted(at, tk.Value)
}

// bytesPerValue makes long strings count for more when an alias repeats them.
const bytesPerValue = 64

func (c *converter) quoted(at Place, text string) *Node {
	c.size += len(text) / bytesPerValue
	return &Node{Place: at, Kind: String, Text: text, Value: text}
}

func (c *converter) alias(at Place, name string, depth int) *Node {
	a, ok := c.anchors[name]
	c.size += a.size
	c.deepest = max(c.deepest, depth+a.height)
	switch {
	case !ok:
		return c.fail(&Problem{at, Syntax, fmt.Sprintf("the alias `*%s` names no anchor that ends before it", name),
			"put quotes around text that starts with `*`"})
	case c.size > MaxValues:
		return c.fail(limit(at, "aliases expand the file past the limit of %d values", MaxValues))
	case c.deepest > MaxDepth:
		return c.fail(limit(at, tooDeep, MaxDepth))
	}
	return a.node
}

func (c *converter) tagged(at Place, tag string, value *Node) *Node {
	switch tag {
	case "!!str", "!!timestamp":
		if value.Kind <= String {
			return c.quoted(value.Place, value.Text)
		}
	case "!!int", "!!float", "!!bool", "!!null":
		if value.Kind <= String {
			return unquoted(value.Place, value.Text)
		}
	case "!!map", "!!seq":
		return value
	}
	return c.fail(&Problem{at, Syntax, fmt.Sprintf("the tag `%s` has no meaning here", tag), "remove it, or put the text in quotes"})
}

func (c *converter) mapping(at Place, entries []*ast.MappingValueNode, depth int) *Node {
	m := &Node{Place: at, Kind: Map, Pairs: make([]Pair, 0, len(entries))}
	var merged []*Node
	ranOn := false
	for i, e := range entries {
		key, value := c.node(e.Key, depth+1), c.node(e.Value, depth+1)
		if i == 0 {
			m.Place = key.Place
		}
		if value.Kind == Null {
			value = &Node{Place: key.Place}
		}
		switch {
		case key.Kind > String:
			return c.fail(&Problem{Place: key.Place, Message: "a key must be plain text"})
		case ranOn:
		case !e.Key.IsMergeKey():
			// The first key again is the start of an entry that lacks its dash, so
			// the keys after it are no further mistakes.
			ranOn = len(m.Pairs) > 1 && m.Pairs[0].Key == key.Text && len(entries)-i > 1 && m.Has(entries[i+1].Key.GetToken().Value)
			c.doc.add(m, Pair{key.Place, key.Text, value})
		case value.Kind == List:
			merged = append(merged, value.Items...)
		default:
			merged = append(merged, value)
		}
	}
	if slices.ContainsFunc(merged, func(n *Node) bool { return n.Kind != Map }) {
		return c.fail(&Problem{Place: m.Place, Message: "the merge key `<<` takes a mapping or a list of mappings"})
	}
	for _, from := range merged {
		for _, p := range from.Pairs {
			if !m.Has(p.Key) {
				m.Pairs = append(m.Pairs, p)
			}
		}
		if len(m.Pairs) > MaxKeys {
			return c.fail(limit(m.Place, tooWide, MaxKeys))
		}
	}
	return m
}
