package save

import (
	"fmt"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/internal/elem"
	"github.com/hdmfgen/hdmfgen/runtime/internal/graph"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// literal is the key of an implied value.
type literal struct {
	member *schema.Member
	field  *graph.Field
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
	a = elem.Literal(value, &m.Rule)
	t, ok := dtype.FromName(m.DType)
	if field != nil && field.Codec != nil {
		t, ok = field.Codec.Type, true
	}
	if !ok || !elem.Convertible(a.Type, t) {
		t = a.Type
	}
	if m.NarrowFloats && t.Kind == dtype.Float && a.Type.Plain() {
		exact, _ := elem.Recode(a.Data, a.Type, t, true)
		t = elem.Narrowed(exact, t, &m.Rule)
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

func (p *plan) isImplied(a driver.Attr, field *graph.Field, m *schema.Member) bool {
	implied, ok := p.implied(field, m)
	return ok && agree(&a, &implied)
}

func (p *plan) implyAttr(d *draft, field *graph.Field, m *schema.Member) {
	if a, ok := p.implied(field, m); ok && d.node.Attr(m.Label) == nil {
		d.setAttr(a)
	}
}

// imply adds to a new draft what the schema alone decides: fixed and default
// values, and required groups. part may be nil.
func (p *plan) imply(d *draft, part *graph.Part, m *schema.Member) {
	for _, a := range m.Attrs {
		if a.Value == nil && a.Default == nil {
			continue
		}
		var field *graph.Field
		if part != nil && part.Attr(a.Label) != nil {
			field = part.Attr(a.Label).Field
		}
		p.implyAttr(d, field, a)
	}
	for _, c := range m.Children {
		if c.Label == "" || c.Type != "" || d.child(c.Label) != nil {
			continue
		}
		a, hasValue := p.implied(nil, c)
		if c.Kind == schema.Group && c.Min > 0 || c.Kind == schema.Dataset && hasValue {
			child := d.add(c.Label, draftOf(c, 0))
			if hasValue {
				p.setValue(child, a)
			}
			p.imply(child, nil, c)
		}
	}
}
