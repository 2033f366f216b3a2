package save

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/hdmfgen/hdmfgen/internal/array"
	"github.com/hdmfgen/hdmfgen/internal/elem"
	"github.com/hdmfgen/hdmfgen/internal/graph"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// value returns a small field in its stored form, whether it holds anything,
// and whether that differs from what was read.
func (f fields) value(field *graph.Field, m *schema.Member) (a driver.Attr, present, changed bool, err error) {
	if !f.before.IsValid() {
		a, present, err = f.encode(field, f.now, m)
		return a, present, present, err
	}
	// Comparing what Go holds comes first, since a stored value need not be
	// one that may be written.
	now, present, _ := f.natural(field, f.now)
	before, was, _ := f.natural(field, f.before)
	changed = present != was || !sameAttr(&now, &before)
	// A reference follows its object, even if that has been replaced in its place.
	if changed || present && field.Form != graph.Lazy && now.Type.Kind == dtype.Reference {
		a, present, err = f.encode(field, f.now, m)
		return a, present, true, err
	}
	return now, present, false, nil
}

func sameAttr(a, b *driver.Attr) bool {
	return a.Type.Equal(b.Type) && slices.Equal(a.Shape, b.Shape) && a.Null == b.Null && elem.Equal(a.Data, b.Data)
}

// natural returns a copy of a field in the stored type that its Go type has.
func (p *plan) natural(field *graph.Field, v reflect.Value) (a driver.Attr, present bool, err error) {
	values := field.In(v)
	switch {
	case field.Form == graph.Lazy:
		s := field.Store(v)
		if s == nil {
			return a, false, nil
		}
		a, err = p.wholeOf(s)
		return a, true, err
	case field.Form != graph.Plain && values.IsNil(), field.Form == graph.Plain && isUnset(values):
		return a, false, nil
	case field.Form == graph.List:
		a.Shape = []int{values.Len()}
	case field.Form == graph.Optional:
		values = elem.One(values.Elem())
	default:
		values = elem.One(values)
	}
	if a.Type, err = field.Codec.TypeOf(values); err == nil {
		a.Data, err = field.Codec.Encode(values, a.Type, &p.refs)
	}
	a.Data.Bytes = slices.Clone(a.Data.Bytes)
	return a, true, err
}

// isUnset reports whether v is a nil object or the zero time.
func isUnset(v reflect.Value) bool {
	if v.Kind() == reflect.Struct {
		t, ok := reflect.TypeAssert[time.Time](v)
		return ok && t.IsZero()
	}
	return elem.IsNil(v)
}

// encode returns a field as it is to be stored under the rule m.
func (p *plan) encode(field *graph.Field, v reflect.Value, m *schema.Member) (a driver.Attr, present bool, err error) {
	if field.Form == graph.Lazy {
		if s := field.Store(v); s != nil {
			a, err = p.attrOf(s, m)
			return a, true, err
		}
		return a, false, nil
	}
	if field.Form == graph.Plain && (m.Value != nil || m.Default != nil && field.Type.Kind() == reflect.String) && field.In(v).IsZero() {
		return a, false, nil
	}
	if a, present, err = p.natural(field, v); !present || err != nil {
		return a, present, err
	}
	return a, true, p.convert(&a, &array.Contents{Type: a.Type}, m)
}

// wholeOf returns a copy of an array, with its references as tokens of the plan.
func (p *plan) wholeOf(s *array.Store) (a driver.Attr, err error) {
	if err := s.Settle(p.ctx); err != nil {
		return a, err
	}
	c := s.Snapshot()
	d, err := c.All(p.ctx)
	if err != nil {
		return a, err
	}
	a = driver.Attr{Type: c.Type, Shape: c.Shape, Data: driver.NewData(c.Type, 0)}
	elem.Append(&a.Data, filetree.MapReferences(c.Type, d, func(ref string) string {
		object, failure := c.Object(p.ctx, ref)
		if failure != nil {
			err = failure
			return ref
		}
		return p.refs.Token(object)
	}))
	return a, err
}

// attrOf returns an array as an attribute under the rule m, which may be nil.
func (p *plan) attrOf(s *array.Store, m *schema.Member) (driver.Attr, error) {
	a, err := p.wholeOf(s)
	if err != nil {
		return a, err
	}
	c := s.Snapshot()
	if m != nil && !c.Blob {
		a.Shape = fitShape(a.Shape, m)
	}
	return a, p.convert(&a, c, m)
}

// convert turns a, which has the settings of c, into the type that m asks for.
func (p *plan) convert(a *driver.Attr, c *array.Contents, m *schema.Member) error {
	var rule *schema.Rule
	if m != nil {
		rule = &m.Rule
	}
	t, err := p.settleType(c, rule, false)
	if err != nil {
		return err
	}
	if a.Data, err = elem.Recode(a.Data, a.Type, t, false); err != nil {
		return err
	}
	a.Type = t
	if p.Binary == ScalarOpaque && t.Kind == dtype.Opaque && t.Size == 1 && len(a.Shape) == 1 && a.Shape[0] > 0 {
		a.Type.Size, a.Shape = a.Shape[0], nil
	}
	return elem.CheckText(a.Data, t)
}

// fitShape trades a scalar for one element in a row, or the reverse, where m
// allows only the other. PyNWB cannot read either in the other's place.
func fitShape(shape []int, m *schema.Member) []int {
	has := func(rank int) bool {
		return slices.ContainsFunc(m.Shapes, func(s []int) bool { return len(s) == rank })
	}
	switch {
	case len(shape) == 0 && !has(0) && has(1):
		return []int{1}
	case len(shape) == 1 && shape[0] == 1 && !has(1) && has(0):
		return nil
	}
	return shape
}

// settleType returns the type that c is to be stored in under rule, which may
// be nil. stored says that c is a dataset of some file.
func (p *plan) settleType(c *array.Contents, rule *schema.Rule, stored bool) (dtype.Type, error) {
	t := c.Type
	switch {
	case c.Err != nil:
		return t, c.Err
	case c.StoreAs != nil:
		t = *c.StoreAs
	case c.Blob && stored && (p.Binary == AsStored || !elem.IsByte(t)):
	case c.Blob && elem.IsByte(t) && (rule == nil || rule.Numpy == ""):
		t = p.Binary.elementType()
	case rule != nil:
		t = elem.TypeUnder(t, rule, p.Binary.elementType())
	}
	if lacksUnit(t) {
		return t, errors.New("a datetime64 or timedelta64 needs a unit; pin one with dtype_numpy, or give one with StoredAs")
	}
	return t, nil
}

func lacksUnit(t dtype.Type) bool {
	return (t.Kind == dtype.Datetime || t.Kind == dtype.Timedelta) && t.Unit == "" ||
		t.Elem != nil && lacksUnit(*t.Elem) ||
		slices.ContainsFunc(t.Fields, func(f dtype.Field) bool { return lacksUnit(f.Type) })
}

// implied returns the fixed or default value of m, in the type of field's
// elements unless that is nil.
func (p *plan) implied(field *graph.Field, m *schema.Member) (driver.Attr, bool) {
	value := m.Value
	if value == nil {
		value = m.Default
	}
	if value == nil || m.Type != "" {
		return driver.Attr{}, false
	}
	a, known := p.literals[literal{m, field}]
	if known {
		return a, true
	}
	a = graph.Literal(value)
	t, ok := dtype.FromName(m.DType)
	if field != nil && field.Codec != nil {
		t, ok = field.Codec.Type, true
	}
	if !ok || !elem.Convertible(a.Type, t) {
		t = a.Type
	}
	t = elem.TypeUnder(t, &m.Rule, p.Binary.elementType())
	// The nearest float is what a decimal in a schema means.
	d, err := elem.Recode(a.Data, a.Type, t, t.Kind == dtype.Float)
	if err != nil {
		p.ok(fmt.Errorf("the schema's value for %q: %w", m.Path, err))
	}
	a = driver.Attr{Name: m.Label, Type: t, Shape: fitShape(a.Shape, m), Data: d}
	p.literals[literal{m, field}] = a
	return a, true
}

// literal is the key of an implied value.
type literal struct {
	member *schema.Member
	field  *graph.Field
}

func (p *plan) isImplied(a driver.Attr, field *graph.Field, m *schema.Member) bool {
	implied, ok := p.implied(field, m)
	return ok && agree(&a, &implied)
}

// agree reports whether two attributes have the same value, whatever their types.
func agree(a, b *driver.Attr) bool {
	d, err := elem.Recode(a.Data, a.Type, b.Type, false)
	return err == nil && elem.Equal(d, b.Data)
}

func (p *plan) implyAttr(it *item, field *graph.Field, m *schema.Member) {
	if a, ok := p.implied(field, m); ok && it.node.Attr(m.Label) == nil {
		it.setAttr(a)
	}
}

// imply adds to a new item what the schema alone settles: fixed and default
// values, and required groups. n may be nil.
func (p *plan) imply(it *item, n *graph.Node, m *schema.Member) {
	if n == nil {
		n = &graph.Node{}
	}
	for _, a := range m.Attrs {
		if a.Value == nil && a.Default == nil {
			continue
		}
		var field *graph.Field
		if held := n.Attr(a.Label); held != nil {
			field = held.Field
		}
		p.implyAttr(it, field, a)
	}
	for _, c := range m.Children {
		if c.Label == "" || c.Type != "" || it.edge(c.Label) != nil {
			continue
		}
		child := &item{node: driver.Node{Kind: nodeKind(c.Kind)}}
		if c.Kind == schema.Group && c.Min > 0 || c.Kind == schema.Dataset && p.fill(child, content{}, nil, c) {
			p.imply(child, nil, c)
			it.put(edge{name: c.Label, item: child, rank: isNew})
		}
	}
}
