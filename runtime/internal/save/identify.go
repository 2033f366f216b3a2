package save

import (
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/internal/graph"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// identify writes the attributes that say what each object is.
func (p *plan) identify() {
	for _, source := range p.sources {
		for _, ns := range source.Namespaces() {
			if p.catalog.Namespace(ns.Name) == nil {
				p.ok(p.catalog.Add(ns))
			}
		}
	}
	if p.root.from != nil {
		p.typeKey = p.root.from.File.TypeKey()
	} else {
		p.typeKey = schema.TypeKeyOf(p.usedNamespaces())
	}
	var incomers []*draft
	for _, d := range p.drafts {
		if d.from != nil && d.from.File.TypeKey() != p.typeKey && d.node.Attr(schema.NamespaceKey) != nil {
			if a := d.node.Attr(d.from.File.TypeKey()); a != nil {
				a.Name = p.typeKey
			}
		}
		if d.object != nil && d.from == nil {
			d.setAttr(text(p.typeKey, d.object.HDMFType().Name))
			d.setAttr(text(schema.NamespaceKey, d.object.HDMFType().Namespace.Name))
		}
		if d.object != nil && d.entry == nil {
			d.setAttr(text(schema.IDKey, graph.StateOf(d.object).ID()))
		}
		if p.bringsID(d) {
			incomers = append(incomers, d)
		}
	}
	if incomers != nil {
		p.needFull()
		p.renumber(incomers)
	}
}

// usedNamespaces returns those of the objects in the plan, with their imports.
func (p *plan) usedNamespaces() []*schema.Namespace {
	var used schema.Catalog
	for _, d := range p.drafts {
		if d.object != nil {
			p.ok(used.Add(d.object.HDMFType().Namespace))
		}
	}
	return used.Namespaces
}

// bringsID reports whether d comes with an object id that another file has, and
// so this one may have too.
func (p *plan) bringsID(d *draft) bool {
	if d.entry == nil {
		return d.object != nil && len(p.sources) > 0 && graph.StateOf(d.object).Written.Load()
	}
	return d.entry.File != fileOf(p.root.from) && d.node.Attr(schema.IDKey) != nil
}

// renumber gives a new id to each of the incomers whose own is taken. PyNWB finds
// objects by their ids.
func (p *plan) renumber(incomers []*draft) {
	count := map[string]int{}
	for _, d := range p.drafts {
		count[d.node.Text(schema.IDKey)]++
	}
	for _, d := range slices.Backward(incomers) {
		if id := d.node.Text(schema.IDKey); id != "" && count[id] > 1 {
			count[id]--
			d.setAttr(text(schema.IDKey, graph.NewID()))
		}
	}
}

var textType = dtype.Type{Kind: dtype.Text, UTF8: true}

func text(name, value string) driver.Attr {
	return driver.Attr{Name: name, Type: textType, Data: driver.Data{Strings: []string{value}}}
}

func fileOf(e *graph.Entry) *graph.File {
	if e == nil {
		return nil
	}
	return e.File
}
