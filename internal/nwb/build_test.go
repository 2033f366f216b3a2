package nwb

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/hdmfgen/hdmfgen/internal/array"
	"github.com/hdmfgen/hdmfgen/internal/elem"
	"github.com/hdmfgen/hdmfgen/internal/graph"
	"github.com/hdmfgen/hdmfgen/internal/layout"
	"github.com/hdmfgen/hdmfgen/internal/nwb/gen/core"
	"github.com/hdmfgen/hdmfgen/internal/nwb/gen/hdmfcommon"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/hdmfimpl"
)

// length is that of every free dimension, and so the rows of every table.
const length = 2

// builder makes valid objects of any type, with a different value in each field.
type builder struct {
	serial int
	// targets are the objects that links and references lead to, by type.
	targets map[string]hdmf.Object
	depth   int
}

func (b *builder) object(qualified string, slot *layout.Member) hdmf.Object {
	t := layout.Find(core.Namespace(), qualified)
	o := t.New().(hdmf.Object)
	b.fill(o, slot)
	return o
}

func (b *builder) target(qualified string) hdmf.Object {
	if b.targets[qualified] == nil {
		b.targets[qualified] = layout.Find(core.Namespace(), qualified).New().(hdmf.Object)
		b.fill(b.targets[qualified], nil)
	}
	return b.targets[qualified]
}

func (b *builder) fill(o hdmf.Object, slot *layout.Member) {
	v, binding := graph.StateOf(o).Struct()
	m := layout.InSlot(o.HDMFType(), slot)
	if f := binding.Root.Field; f != nil {
		b.value(f, v, m)
	}
	b.members(v, binding.Root, m)
	switch x := o.(type) {
	case hdmfcommon.AnyVectorIndex:
		x.AsVectorIndex().Values = hdmf.Of[uint8](1, 2)
		x.AsVectorIndex().Target = b.target("hdmf-common:VectorData").(*hdmfcommon.VectorData)
	case hdmfcommon.AnyDynamicTableRegion:
		x.AsDynamicTableRegion().Values = hdmf.Of[int32](1, 0)
	case hdmfcommon.AnyDynamicTable:
		align(x, v, binding.Root)
	}
}

// align makes a table's attributes agree with its columns.
func align(t hdmfcommon.AnyDynamicTable, v reflect.Value, root *graph.Node) {
	columns, categories := []string{}, []string{}
	for _, n := range root.Children {
		if n.Field == nil {
			continue
		}
		switch child := n.Field.Object(v).(type) {
		case hdmfcommon.AnyVectorIndex:
			child.AsVectorIndex().Target = root.Child(strings.TrimSuffix(n.Name, "_index")).Field.Object(v).(hdmfcommon.AnyVectorData)
		case hdmfcommon.AnyVectorData:
			columns = append(columns, n.Name)
		case hdmfcommon.AnyDynamicTable:
			categories = append(categories, n.Name)
		}
	}
	for _, set := range root.Sets {
		names, _ := set.Set(v).Names(ctx)
		if set.Name == "Items" {
			columns = append(columns, names...)
		} else {
			categories = append(categories, names...)
		}
	}
	t.AsDynamicTable().Colnames = columns
	if aligned, ok := t.(hdmfcommon.AnyAlignedDynamicTable); ok {
		aligned.AsAlignedDynamicTable().Categories = categories
	}
}

func (b *builder) members(v reflect.Value, n *graph.Node, m *layout.Member) {
	for _, a := range n.Attrs {
		b.value(a.Field, v, m.Attr(a.Name))
	}
	for _, c := range n.Children {
		switch rule := m.Child(c.Name); {
		case c.Field == nil:
		case rule.Kind == hdmfimpl.Link:
			c.Field.In(v).Set(reflect.ValueOf(b.target(rule.Type)))
		case rule.Type != "":
			c.Field.In(v).Set(reflect.ValueOf(b.object(rule.Type, rule)))
		default:
			b.value(c.Field, v, rule)
		}
		b.members(v, c, m.Child(c.Name))
	}
	b.depth++
	for i, rule := range m.Children {
		if rule.Label == "" && len(n.Sets) > 0 && (b.depth < 4 || rule.Min > 0) {
			t := layout.Find(core.Namespace(), rule.Type)
			change := graph.Change{Link: rule.Kind == hdmfimpl.Link}
			if change.Link {
				change.State = graph.StateOf(b.target(rule.Type))
			} else {
				change.State = graph.StateOf(b.object(rule.Type, rule))
			}
			n.SetFor(t).Set(v).Change(nameOf(t, fmt.Sprint("item", i)), change)
		}
	}
	b.depth--
}

// nameOf returns the name that t fixes, or else free.
func nameOf(t *hdmfimpl.Type, free string) string {
	if name := layout.Of(t).Name; name != "" {
		return name
	}
	return free
}

func (b *builder) value(f *graph.Field, v reflect.Value, m *layout.Member) {
	field := f.In(v)
	var shape []int
	if m.Shapes != nil {
		shape = slices.Clone(m.Shapes[0])
	}
	n := 1
	for i := range shape {
		if shape[i] == layout.Any {
			shape[i] = length
		}
		n *= shape[i]
	}
	element := elementOf(&m.Rule)
	if f.Codec != nil {
		element = f.Codec.Go
	}
	values := reflect.MakeSlice(reflect.SliceOf(element), n, n)
	for i := range n {
		b.element(values.Index(i), &m.Rule)
	}
	switch f.Form {
	case graph.Plain:
		field.Set(values.Index(0))
	case graph.Optional:
		field.Set(values.Index(0).Addr())
	case graph.List:
		field.Set(values)
	default:
		f.SetStore(v, array.FromValues(values, shape))
	}
}

// elementOf returns a Go type for the elements of a member that has no typed field.
func elementOf(r *hdmfimpl.Rule) reflect.Type {
	switch r.DType {
	case "reference":
		return reflect.TypeFor[hdmf.Object]()
	case "compound":
		var fields []reflect.StructField
		for i, f := range r.Fields {
			fields = append(fields, reflect.StructField{Name: fmt.Sprint("F", i), Type: elementOf(&f), Tag: reflect.StructTag(`hdmf:"` + f.Path + `"`)})
		}
		return reflect.StructOf(fields)
	}
	if t, ok := dtype.FromName(r.DType); ok {
		return t.GoType()
	}
	return reflect.TypeFor[float64]()
}

func (b *builder) element(v reflect.Value, r *hdmfimpl.Rule) {
	b.serial++
	switch {
	case r.Value != nil:
		v.Set(reflect.ValueOf(r.Value).Convert(v.Type()))
	case elem.IsObject(v.Type()):
		v.Set(reflect.ValueOf(b.target(r.Target)))
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(time.Unix(int64(b.serial)*86401, 123456000).UTC()))
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			b.element(v.Field(i), &r.Fields[i])
		}
	case v.Kind() == reflect.String:
		v.SetString(fmt.Sprint("text ", b.serial))
	case v.Kind() == reflect.Bool:
		v.SetBool(b.serial%3 > 0)
	case v.CanFloat():
		v.SetFloat(float64(b.serial) + 0.1)
	default:
		v.Set(reflect.ValueOf(b.serial%100 + 1).Convert(v.Type()))
	}
}
