package docs

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hdmfgen/hdmfgen/spec"
)

func (s *site) typePage(t *spec.Type) []byte {
	p, root := s.page(s.folders[t.Namespace]), t.Root
	p.block("# " + text(t.Name))
	p.block(capital(root.Kind) + " type of " + p.namespaceLink(t.Namespace) + " " + text(t.Namespace.Version))
	p.block(paragraphs(root.Doc))
	holds := ""
	if root.Kind == spec.Dataset {
		holds = p.contents(root)
	}
	p.facts(
		"Extends", joined(ancestors(t), " → ", p.typeLink),
		"Fixed name", code(root.Name),
		"Default name", code(root.DefaultName),
		"Holds", holds,
		"Fixed value", value(root.Value),
		"Default value", value(root.Default),
		"Subtypes", joined(s.subtypes[t], ", ", p.typeLink),
		"Used by", joined(s.users[t], ", ", p.typeLink),
	)
	p.memberTables(t)
	if t.Parent != nil || len(s.subtypes[t]) > 0 {
		p.block("## Inheritance")
		p.block(lineage(t, s.subtypes[t]).String())
	}
	if diagrams := containment(t); len(diagrams) > 0 {
		p.block("## Containment")
		p.block("A solid arrow leads to a type that is contained, a dotted one to a type that is linked or referred to.")
		p.block(joined(diagrams, "\n\n", (*diagram).String))
	}
	return []byte(p.String())
}

func ancestors(t *spec.Type) []*spec.Type {
	var list []*spec.Type
	for a := t.Parent; a != nil; a = a.Parent {
		list = append(list, a)
	}
	return list
}

// walk visits every member below m with its path, as in "data@unit". A member
// without a name stands in the path as its type in angle brackets.
func walk(m *spec.Member, path string, visit func(m *spec.Member, path string)) {
	for _, a := range m.Attributes {
		visit(a, path+"@"+a.Name)
	}
	for _, c := range m.Children {
		name := c.Name
		if name == "" {
			name = "<" + c.Type.Name + ">"
		}
		if path != "" {
			name = path + "/" + name
		}
		visit(c, name)
		walk(c, name, visit)
	}
}

func (p *page) memberTables(t *spec.Type) {
	var own, inherited [][]string
	add := func(by *spec.Type, cells ...string) {
		if by == t {
			own = append(own, cells)
		} else {
			inherited = append(inherited, slices.Insert(cells, 3, p.typeLink(by)))
		}
	}
	fields := func(m *spec.Member, path string) {
		for _, f := range m.DType.Fields {
			add(m.ChangedBy, memberPath(path+"."+f.Name), "field, "+p.dtype(f.DType), "1", text(f.Doc))
		}
	}
	fields(t.Root, "")
	walk(t.Root, "", func(m *spec.Member, path string) {
		add(m.ChangedBy, memberPath(path), p.holds(m), quantity(m.Quantity), p.description(m, t))
		fields(m, path)
	})
	if len(own) > 0 {
		p.block("## Members")
		p.table([]string{"Member", "Holds", "Quantity", "Description"}, own)
	}
	if len(inherited) > 0 {
		p.block("## Inherited members")
		p.table([]string{"Member", "Holds", "Quantity", "From", "Description"}, inherited)
	}
}

// memberPath sets a path as code, with a space after each "/" of a long one so
// that the cell can wrap.
func memberPath(path string) string {
	const longest = 28
	if len(path) <= longest {
		return code(path)
	}
	return joined(strings.SplitAfter(strings.ReplaceAll(path, "@", "\x00@"), "/"), " ", func(part string) string {
		return joined(strings.Split(part, "\x00"), " ", code)
	})
}

func (p *page) holds(m *spec.Member) string {
	what := m.Kind.String()
	switch {
	case m.Kind == spec.Link:
		return "link to " + p.typeLink(m.Type)
	case m.Type != nil:
		what = p.typeLink(m.Type)
	}
	if contents := p.contents(m); contents != "" {
		return what + ", " + contents
	}
	return what
}

// contents describes dtype and shape, and of an include only what it refines.
func (p *page) contents(m *spec.Member) string {
	var parts []string
	plain := m.Type == nil && m.Kind != spec.Group
	if plain || !m.DType.IsZero() {
		parts = append(parts, p.dtype(m.DType))
	}
	switch {
	case m.ShapeStated:
		parts = append(parts, joined(m.Shapes, " or ", shape))
	case plain && m.Shapes == nil && m.DType.Name != "binary":
		parts = append(parts, "any shape")
	}
	return strings.Join(parts, ", ")
}

func (p *page) dtype(d spec.DType) string {
	switch {
	case d.IsZero():
		return "any dtype"
	case d.Region:
		return "region reference to " + p.typeLink(d.Target)
	case d.Target != nil:
		return "reference to " + p.typeLink(d.Target)
	case d.Name == "" || d.Numpy == "":
		return code(d.Name + d.Numpy)
	}
	return code(d.Name) + " stored as " + code(d.Numpy)
}

func shape(s spec.Shape) string {
	if len(s.Lengths) == 0 {
		return "scalar"
	}
	dims := make([]string, len(s.Lengths))
	for i, n := range s.Lengths {
		switch named := s.Dims != nil && s.Dims[i] != ""; {
		case named && n != spec.Any:
			dims[i] = fmt.Sprintf("%s = %d", s.Dims[i], n)
		case named:
			dims[i] = s.Dims[i]
		case n != spec.Any:
			dims[i] = strconv.Itoa(n)
		default:
			dims[i] = "any"
		}
	}
	return text("(" + strings.Join(dims, ", ") + ")")
}

func quantity(q spec.Quantity) string {
	switch {
	case q.Max == spec.Any:
		return fmt.Sprintf("%d or more", q.Min)
	case q.Min == 0:
		return "optional"
	}
	return strconv.Itoa(q.Min)
}

func (p *page) description(m *spec.Member, t *spec.Type) string {
	parts := []string{text(m.Doc)}
	if m.ChangedBy != t {
		parts[0] = text(firstSentence(m.Doc))
	}
	for _, fact := range [][2]string{{"Fixed value", value(m.Value)}, {"Default", value(m.Default)}, {"Default name", code(m.DefaultName)}} {
		if fact[1] != "" {
			parts = append(parts, "**"+fact[0]+":** "+fact[1])
		}
	}
	if m.ChangedBy == t && m.DeclaredBy != t {
		parts = append(parts, "**Refines** "+p.typeLink(m.DeclaredBy))
	}
	return strings.Join(parts, " ")
}

func value(v any) string {
	if v == nil {
		return ""
	}
	return code(literal(v))
}

func literal(v any) string {
	switch v := v.(type) {
	case string:
		return strconv.Quote(v)
	case []any:
		return "[" + joined(v, ", ", literal) + "]"
	}
	return fmt.Sprint(v)
}

// use is a place where one type holds or points at another.
type use struct {
	path     string
	quantity spec.Quantity
	target   *spec.Type
	// points is set for a link or a reference.
	points bool
	// by is the type that last declared the member.
	by *spec.Type
}

func uses(t *spec.Type) []use {
	var list []use
	visit := func(m *spec.Member, path string) {
		if m.Type != nil {
			list = append(list, use{path, m.Quantity, m.Type, m.Kind == spec.Link, m.ChangedBy})
		}
		for _, f := range append([]spec.Field{{DType: m.DType}}, m.DType.Fields...) {
			if f.DType.Target != nil {
				list = append(list, use{strings.TrimSuffix(path+"."+f.Name, "."), m.Quantity, f.DType.Target, true, m.ChangedBy})
			}
		}
	}
	visit(t.Root, "")
	walk(t.Root, "", visit)
	return list
}
