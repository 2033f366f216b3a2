package specimen

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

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
	// settled says of some optional members whether they are wanted, whatever sparse
	// is. It is nil unless the objects are for PyNWB.
	settled map[*schema.Member]bool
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

func (b *builder) target(qualified string) hdmf.Object { return b.targetAs(qualified, qualified) }

func (b *builder) targetAs(key, qualified string) hdmf.Object {
	if b.targets[key] == nil {
		b.targets[key] = schema.Find(b.schema, qualified).New().(hdmf.Object)
		b.fill(b.targets[key], nil)
	}
	return b.targets[key]
}

// linkTarget returns what the link m leads to. PyNWB cannot tell apart two
// links in one group that lead to one object.
func (b *builder) linkTarget(m *schema.Member) hdmf.Object {
	if b.settled == nil {
		return b.target(m.Type)
	}
	return b.targetAs(m.Type+" "+m.Path, m.Type)
}

func (b *builder) fill(o hdmf.Object, slot *schema.Member) {
	b.endless = b.endless || b.depth == maxDepth
	if b.endless {
		return
	}
	b.depth++
	defer func() { b.depth-- }()
	fields, m := Fields(o), schema.InSlot(o.HDMFType(), slot)
	if f := fieldAt(fields, "."); f.IsValid() {
		b.counting = is(o, "VectorIndex") || is(o, "DynamicTableRegion")
		b.value(f, m)
		b.counting = false
	}
	for _, index := range slices.Backward(m.Children) { // each needs its column
		if column := m.Child(strings.TrimSuffix(index.Label, "_index")); b.settled != nil && column != nil && b.wants(index) && !b.wants(column) {
			b.settled[column] = true
		}
	}
	b.members(fields, "", m)
	switch {
	case b.endless:
	case is(o, "DynamicTable"):
		b.addNamed(fields, m)
		align(fields)
	case slot != nil && slot.Label == "":
		b.addNamed(fields, m)
	}
}

// is reports whether o's type has that name, or extends one that has.
func is(o hdmf.Object, name string) bool {
	return o != nil && slices.ContainsFunc(schema.Lineage(o.HDMFType()), func(q string) bool { return strings.HasSuffix(q, ":"+name) })
}

// addNamed puts in an object's sets the members that only its slot names, such as a table's columns.
func (b *builder) addNamed(fields []Field, m *schema.Member) {
	for _, rule := range m.Children {
		if rule.Label == "" || rule.Type == "" || fieldAt(fields, rule.Key).IsValid() || !b.wants(rule) {
			continue
		}
		method, member := "Link", hdmf.Object(nil)
		if rule.Kind == schema.Link {
			member = b.linkTarget(rule)
		} else {
			method, member = "Put", b.object(rule.Type, rule)
		}
		if set := setFor(fields, "", member); set.IsValid() {
			_, _ = set.call(method, rule.Label, member)
		}
	}
}

// align makes a table's attributes agree with its columns.
func align(table []Field) {
	members := map[string]hdmf.Object{}
	for _, f := range table {
		if f.Path == "*" {
			// Nothing is stored yet, so nothing is read and nothing fails.
			entries, _ := f.Entries(context.Background())
			maps.Copy(members, entries)
		} else if o, ok := f.Interface().(hdmf.Object); ok && !strings.ContainsAny(f.Path, "/@") {
			members[schema.Unescape(f.Path)] = o
		}
	}
	columns, categories := []string{}, []string{}
	var unnamed []hdmf.Object // indexes that are named after no column, as early tables allow
	for _, name := range slices.Sorted(maps.Keys(members)) {
		switch member := members[name]; {
		case is(member, "VectorIndex"):
			if target := members[strings.TrimSuffix(name, "_index")]; target != nil && target != member {
				setField(Fields(member), "@target", target)
			} else {
				unnamed = append(unnamed, member)
			}
		case is(member, "VectorData"):
			columns = append(columns, name)
		case is(member, "DynamicTable"):
			categories = append(categories, name)
		}
	}
	for _, name := range columns {
		if len(unnamed) > 0 && members[name+"_index"] == nil {
			setField(Fields(unnamed[0]), "@target", members[name])
			unnamed = unnamed[1:]
		}
	}
	setField(table, "@colnames", columns)
	setField(table, "@categories", categories)
}

func setField(fields []Field, path string, value any) {
	if f := fieldAt(fields, path); f.IsValid() && reflect.TypeOf(value).AssignableTo(f.Type()) {
		f.Set(reflect.ValueOf(value))
	}
}

func (b *builder) wants(m *schema.Member) bool {
	if wanted, ok := b.settled[m]; ok && m != nil {
		return wanted || m.Min > 0
	}
	// A dataset with a value in the schema is always written, and then needs its attributes.
	if m != nil && m.Kind == schema.Dataset && (m.Default != nil || m.Value != nil) {
		return true
	}
	return m != nil && (m.Min > 0 || !b.sparse && b.depth <= optionalDepth)
}

// members fills the fields for what is in or on m, which is at path or, if that
// is "", the object itself.
func (b *builder) members(fields []Field, path string, m *schema.Member) {
	for _, a := range m.Attrs {
		if f := fieldAt(fields, path+"@"+a.Key); f.IsValid() && b.wants(a) {
			b.value(f, a)
		}
	}
	prefix := strings.TrimPrefix(path+"/", "/")
	for _, c := range m.Children {
		switch f := fieldAt(fields, prefix+c.Key); {
		case !b.wants(c):
			continue
		case c.Label == "":
			b.entries(fields, prefix, c)
			continue
		case !f.IsValid():
		case c.Kind == schema.Link:
			f.Set(reflect.ValueOf(b.linkTarget(c)))
		case c.Type != "":
			f.Set(reflect.ValueOf(b.object(c.Type, c)))
		default:
			b.value(f, c)
		}
		b.members(fields, prefix+c.Key, c)
	}
}

// entries puts the objects of the unnamed member m in their set.
func (b *builder) entries(fields []Field, prefix string, m *schema.Member) {
	t := schema.Find(b.schema, m.Type)
	set := setFor(fields, prefix, t.New().(hdmf.Object))
	for j := 0; set.IsValid() && j < max(m.Min, 1); j++ {
		method, entry := "Link", func(string) hdmf.Object { return b.linkTarget(m) }
		if m.Kind != schema.Link {
			method, entry = "Put", func(qualified string) hdmf.Object { return b.object(qualified, m) }
		}
		o := entry(m.Type)
		b.serial++
		_, _ = set.call(method, cmp.Or(schema.Of(t).Name, fmt.Sprint("item", b.serial)), o)
	}
}
