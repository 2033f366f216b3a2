// Package show describes the types of a schema with all that they inherit,
// beside the Go names and types that their bindings get. It is what
// "hdmfgen show" prints.
//
// Text from the schema is returned as it is, so escape it for where it goes.
package show

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/hdmfgen/hdmfgen/gen"
	"github.com/hdmfgen/hdmfgen/gen/internal/mapping"
	"github.com/hdmfgen/hdmfgen/internal/flatten"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/spec"
)

// View describes the types of one schema.
type View struct{ model *mapping.Model }

// New returns the View of schema's bindings as [gen.Generate] would make them.
// It fails only for options that do not fit the schema.
func New(schema *spec.Schema, o gen.Options) (*View, error) {
	model, err := mapping.Build(schema, mapping.Options(o))
	if err != nil {
		return nil, err
	}
	if err := mapping.CheckRenames(model); err != nil {
		return nil, err
	}
	return &View{model}, nil
}

// List returns a table with a row of headings, then a row for each type.
func (v *View) List(types []*spec.Type) [][]string {
	rows := [][]string{{"TYPE", "KIND", "EXTENDS", "GO TYPE"}}
	for _, t := range types {
		rows = append(rows, []string{t.String(), t.Root.Kind.String(), relativeName(t.Parent, t), v.model.Struct(t).In(nil)})
	}
	return rows
}

// Summary returns a few lines that introduce t.
func (v *View) Summary(t *spec.Type) []string {
	lines := []string{fmt.Sprintf("%s, a %s, is %s in Go", t, t.Root.Kind, v.model.Struct(t).In(nil))}
	if t.Parent != nil {
		var lineage []string
		for a := t.Parent; a != nil; a = a.Parent {
			lineage = append(lineage, relativeName(a, t))
		}
		lines = append(lines, "extends "+strings.Join(lineage, " < "))
	}
	lines = append(lines, "made by "+constructor(v.model.Struct(t)))
	if t.Root.Name != "" {
		lines = append(lines, fmt.Sprintf("always named %q", t.Root.Name))
	}
	if doc := strings.Join(strings.Fields(t.Root.Doc), " "); doc != "" {
		lines = append(lines, doc)
	}
	return lines
}

// constructor returns the name and the parameters of the function that makes s.
func constructor(s *mapping.Struct) string {
	return s.Constructor.Name + s.Constructor.Signature(s.Package)
}

// Members returns a table with a row of headings, then a row for t and for each
// of its members. The first column draws them as a tree. Rows may be short.
func (v *View) Members(t *spec.Type) [][]string {
	s := v.model.Struct(t)
	rows := [][]string{{"MEMBER", "TYPE", "STORED", "SHAPE", "QUANTITY", "FROM", "GO FIELD", "VALUE"}}
	return appendRows(rows, s, v.model.Tree(s), "", "")
}

// appendRows adds the row of n after branch, and what is inside n after indent.
func appendRows(rows [][]string, s *mapping.Struct, n *mapping.Node, branch, indent string) [][]string {
	rows = append(rows, memberRow(s, n, branch))
	fields := n.Member.DType.Fields
	twig := func(i int) (branch, below string) {
		if i < len(fields)+len(n.Members)-1 {
			return indent + "├─ ", indent + "│  "
		}
		return indent + "└─ ", indent + "   "
	}
	for i, f := range fields {
		branch, _ := twig(i)
		row := []string{branch + "." + f.Name, mapping.DescribeDType(f.DType), ""}
		if n.Stored != nil {
			row[2] = n.Stored.Fields[i].Type.String()
		}
		rows = append(rows, row)
	}
	for i, inner := range n.Members {
		branch, below := twig(len(fields) + i)
		rows = appendRows(rows, s, inner, branch, below)
	}
	return rows
}

func memberRow(s *mapping.Struct, n *mapping.Node, branch string) []string {
	m := n.Member
	name, quantity := cmp.Or(m.Name, "*"), m.Quantity.String()
	if n.Path == flatten.Self {
		name, quantity = s.Type.Name, ""
	}
	name = fmt.Sprintf(kindMarks[m.Kind], name)

	var stored, field, value string
	if n.Stored != nil && n.Stored.Kind != dtype.Struct {
		stored = n.Stored.String()
	}
	if n.Field != nil {
		field = n.Field.Name + " " + n.Field.Type.In(s.Package)
		if !s.Type.Is(n.Field.Owner.Type) {
			field = n.Field.Owner.Name + "." + field
		}
	}
	if m.Value != nil {
		value = "always " + mapping.DescribeValue(m.Value)
	} else if m.Default != nil {
		value = "default " + mapping.DescribeValue(m.Default)
	}
	return []string{branch + name, typeCell(m), stored, shapeCell(m), quantity, origin(n, s.Type), field, value}
}

// kindMarks show the kind of a member in its name.
var kindMarks = map[spec.Kind]string{spec.Group: "%s/", spec.Dataset: "%s", spec.Attribute: "@%s", spec.Link: "%s ->"}

func typeCell(m *spec.Member) string {
	var parts []string
	if m.Type != nil {
		parts = append(parts, m.Type.Name)
	}
	switch {
	case m.DType.Fields != nil:
		parts = append(parts, "compound")
	case !m.DType.IsZero() || m.Type == nil && m.Kind != spec.Group:
		parts = append(parts, mapping.DescribeDType(m.DType))
	}
	return strings.Join(parts, " of ")
}

// shapeCell names the dimensions only of a single shape, to keep lines short.
func shapeCell(m *spec.Member) string {
	shapes := flatten.Shapes(m)
	switch {
	case m.Kind == spec.Group || m.Kind == spec.Link:
		return ""
	case len(shapes) < 2:
		return mapping.DescribeShapes(shapes)
	}
	return flatten.JoinShapes(shapes)
}

// origin names the type that declared a member, and the last one to change it.
func origin(n *mapping.Node, t *spec.Type) string {
	first, last := n.Member.DeclaredBy, n.Member.ChangedBy
	switch {
	case n.Path == flatten.Self || first == t && last == t:
		return ""
	case first == last:
		return first.Name
	}
	return first.Name + " > " + last.Name
}

// relativeName names t, with its namespace unless that is also from's.
func relativeName(t, from *spec.Type) string {
	switch {
	case t == nil:
		return ""
	case t.Namespace == from.Namespace:
		return t.Name
	}
	return t.String()
}
