package save

import (
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/internal/array"
	"github.com/hdmfgen/hdmfgen/runtime/internal/elem"
	"github.com/hdmfgen/hdmfgen/runtime/internal/graph"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// fill gives the dataset d what its field holds or, where that is nil or empty,
// what the schema implies. It reports whether there was either.
func (f fields) fill(d *draft, field *graph.Field, m *schema.Member) bool {
	var a driver.Attr
	var present bool
	d.member = m
	switch {
	case field == nil:
	case f.value(field).Store() != nil:
		f.setStore(d, f.value(field).Store(), field, m)
		return true
	default:
		var err error
		if a, present, err = f.encode(field, m); err != nil {
			f.fault(d, "", "", ruleValue, "%v", err)
			f.setContents(d, placeholder())
			return true
		}
	}
	if !present {
		a, present = f.implied(field, m)
	}
	if present {
		f.setValue(d, a)
	}
	return present
}

// placeholder stands in for contents that have a fault.
func placeholder() *array.Contents {
	return &array.Contents{Type: dtype.Type{Kind: dtype.Float, Size: 8}, Shape: []int{0}}
}

func (p *plan) setValue(d *draft, a driver.Attr) {
	p.setContents(d, &array.Contents{Type: a.Type, Shape: a.Shape, Tail: a.Data, Refs: &p.refs})
}

// setStore makes an array the contents of the dataset d. field and m may be nil.
func (p *plan) setStore(d *draft, s *array.Store, field *graph.Field, m *schema.Member) {
	if p.salvage != nil && p.salvage.asStored[s] && d.from != nil {
		return
	}
	d.store, d.lent, p.lenders = s, s.Lend(), append(p.lenders, s)
	// These two must be whole before anything is written.
	if d.lent.Stream != nil && (p.wantsScalar(d.lent) || d.lent.Type.Contains(dtype.Reference)) {
		if err := s.Load(p.ctx); err != nil {
			p.fault(d, "", "", ruleValue, "%v", err)
		}
		d.lent, p.lenders = s.Lend(), append(p.lenders, s)
	}
	c, source := *d.lent, d.source()
	if source != nil && c.Err == nil {
		c.Err = source.Gone()
	}
	rule := m
	if source != nil && source == d.from {
		rule = nil // What stays in its place stays as it is, even if it breaks a rule.
	}
	t, err := p.storedType(&c, rule, source != nil)
	if err == nil && c.Source == nil && c.Stream == nil {
		if rule != nil && !c.Blob {
			c.Shape = fitShape(c.Shape, m)
		}
		c.Tail, err = elem.Recode(c.Tail, c.Type, t, false)
		c.Type = t
	}
	if err == nil {
		err = elem.Storable(c.Tail, c.Type)
	}
	if err != nil {
		p.fault(d, "", "", ruleValue, "%v", err)
		p.setContents(d, placeholder())
		return
	}
	p.setContents(d, &c)
	d.node.Type, d.widest = t, d.lent.Widest
	if field != nil && (c.Style == nil || c.Style.Type == nil) {
		d.widest = field.Widest(t, m)
	}
	if source != nil && c.Style == nil && c.Rows() == 0 && source.Node().Null {
		d.node.Null, d.node.Shape = true, nil
	}
	if p.wantsScalar(&c) {
		p.makeScalar(d)
	}
}

func (p *plan) setContents(d *draft, c *array.Contents) {
	// PyNWB cannot open a file that has an unsigned scalar dataset, and it takes
	// one element in a row for a scalar.
	if len(c.Shape) == 0 && c.Type.Kind == dtype.Uint && c.Source == nil {
		c.Shape = []int{1}
	}
	d.contents = c
	d.node.Type, d.node.Shape, d.node.Storage, d.node.Null = c.Type, c.Shape, c.Storage, false
	if c.Style != nil {
		d.node.Storage = c.Style.Storage
	}
}
