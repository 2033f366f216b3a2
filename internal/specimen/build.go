package specimen

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/internal/graph"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// Optional members end at optionalDepth. Required ones that reach maxDepth are
// taken to have no end.
const optionalDepth, maxDepth = 4, 16

// builder makes valid objects of any type, with a different value in each field.
type builder struct {
	schema *hdmf.Namespace
	// sparse leaves out what is optional, and takes the last shape on offer.
	sparse bool
	// targets are the objects that links and references lead to, by type.
	targets       map[string]hdmf.Object
	serial, depth int
	// counting is set while the values must be row numbers that do not fall.
	counting, endless bool
}

func (b *builder) object(qualified string, slot *schema.Member) hdmf.Object {
	o := schema.Find(b.schema, qualified).New().(hdmf.Object)
	b.fill(o, slot)
	return o
}

func (b *builder) target(qualified string) hdmf.Object {
	if b.targets[qualified] == nil {
		b.targets[qualified] = schema.Find(b.schema, qualified).New().(hdmf.Object)
		b.fill(b.targets[qualified], nil)
	}
	return b.targets[qualified]
}

func (b *builder) fill(o hdmf.Object, slot *schema.Member) {
	if b.endless = b.endless || b.depth == maxDepth; b.endless {
		return
	}
	b.depth++
	defer func() { b.depth-- }()
	v, binding := graph.StateOf(o).Struct()
	m := schema.InSlot(o.HDMFType(), slot)
	if f := binding.Root.Field; f != nil {
		b.counting = is(o, "VectorIndex") || is(o, "DynamicTableRegion")
		b.value(f, v, m)
		b.counting = false
	}
	b.members(v, binding.Root, m)
	if is(o, "DynamicTable") && !b.endless {
		b.addColumns(graph.StateOf(o), m)
		align(graph.StateOf(o))
	}
}

// is reports whether o's type has that name, or extends one that has.
func is(o hdmf.Object, name string) bool {
	return o != nil && slices.ContainsFunc(schema.Lineage(o.HDMFType()), func(q string) bool { return strings.HasSuffix(q, ":"+name) })
}

// addColumns gives a table the columns that only its slot names.
func (b *builder) addColumns(table *graph.State, m *schema.Member) {
	_, binding := table.Struct()
	for _, rule := range m.Children {
		if rule.Label == "" || rule.Type == "" || binding.Root.Child(rule.Label) != nil || !b.wants(rule) {
			continue
		}
		if column := b.object(rule.Type, rule); table.CanHold(rule.Label, column) {
			table.SetChild(rule.Label, column)
		}
	}
}

// align makes a table's attributes agree with its columns.
func align(table *graph.State) {
	ctx := context.Background() // Nothing is stored yet, so nothing is read and nothing fails.
	v, binding := table.Struct()
	var names []string
	for _, n := range binding.Root.Children {
		names = append(names, n.Name)
	}
	for _, set := range binding.Root.Sets {
		more, _ := set.Set(v).Names(ctx)
		names = append(names, more...)
	}
	columns, categories := []string{}, []string{}
	for _, name := range names {
		switch child, _ := table.Child(ctx, name); {
		case is(child, "VectorIndex"):
			if target, _ := table.Child(ctx, strings.TrimSuffix(name, "_index")); target != nil && target != child {
				setAttr(graph.StateOf(child), "target", target)
			}
		case is(child, "VectorData"):
			columns = append(columns, name)
		case is(child, "DynamicTable"):
			categories = append(categories, name)
		}
	}
	setAttr(table, "colnames", columns)
	setAttr(table, "categories", categories)
}

func setAttr(s *graph.State, name string, value any) {
	v, binding := s.Struct()
	if n := binding.Root.Attr(name); n != nil && reflect.TypeOf(value).AssignableTo(n.Field.Type) {
		n.Field.In(v).Set(reflect.ValueOf(value))
	}
}

func (b *builder) wants(m *schema.Member) bool {
	return m != nil && (m.Min > 0 || !b.sparse && b.depth <= optionalDepth)
}

// members fills the fields for what is in or on m.
func (b *builder) members(v reflect.Value, n *graph.Node, m *schema.Member) {
	for _, a := range n.Attrs {
		if b.wants(m.Attr(a.Name)) {
			b.value(a.Field, v, m.Attr(a.Name))
		}
	}
	for _, c := range n.Children {
		rule := m.Child(c.Name)
		switch {
		case !b.wants(rule):
			continue
		case c.Field == nil:
		case rule.Kind == schema.Link:
			c.Field.In(v).Set(reflect.ValueOf(b.target(rule.Type)))
		case rule.Type != "":
			c.Field.In(v).Set(reflect.ValueOf(b.object(rule.Type, rule)))
		default:
			b.value(c.Field, v, rule)
		}
		b.members(v, c, rule)
	}
	for _, rule := range m.Children {
		if rule.Label == "" && b.wants(rule) {
			b.entries(v, n, rule)
		}
	}
}

// entries puts the objects of the unnamed member m in their set.
func (b *builder) entries(v reflect.Value, n *graph.Node, m *schema.Member) {
	t := schema.Find(b.schema, m.Type)
	set := n.SetFor(t)
	for j := 0; set != nil && j < max(m.Min, 1); j++ {
		change := graph.Change{Link: m.Kind == schema.Link}
		if change.Link {
			change.State = graph.StateOf(b.target(m.Type))
		} else {
			change.State = graph.StateOf(b.object(m.Type, m))
		}
		b.serial++
		set.Set(v).Change(cmp.Or(schema.Of(t).Name, fmt.Sprint("item", b.serial)), change)
	}
}
