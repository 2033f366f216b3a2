package save

import (
	"context"

	"github.com/hdmfgen/hdmfgen/internal/graph"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
)

// adopt makes the objects and arrays of a plan those of f, as if they had been
// read from it. The plan has been carried out, unless move is given to do that.
func (p *plan) adopt(f *graph.File, move func() error) error {
	var nodes map[*item]*driver.Node
	store := func() (err error) {
		if move != nil {
			err = move()
		}
		if err == nil {
			nodes, err = p.storedNodes(f)
		}
		return err
	}
	entries := make(map[*item]*graph.Entry, len(p.items))
	err := f.Edit(p.schema, p.typeKey, store, func(ed *graph.Editor) {
		if p.recached {
			ed.ForgetSchema()
		}
		for _, it := range p.items {
			for _, name := range it.displaced {
				ed.Drop(it.kept, name)
			}
		}
		for _, it := range p.items {
			if it.stub || it.node.Kind == driver.HardLink {
				continue
			}
			e := ed.Place(entries[it.parent], it.name, it.kept, nodes[it], it.names())
			if entries[it] = e; it.state != nil {
				ed.SetObject(e, it.state, it.slot, it.blank)
			}
			if it.store != nil {
				ed.SetStore(e, it.store, it.source())
			}
		}
	})
	if err != nil {
		f.Break(err)
		return err
	}
	attached := map[any]bool{}
	for _, it := range p.items {
		e := entries[it]
		if it.store != nil && !attached[it.store] && (it.kept == nil || it.dirty) {
			it.store.Attach(context.WithoutCancel(p.ctx), it.was, graph.Dataset{Entry: e}, nodes[it])
		}
		attached[it.store] = true
		for _, use := range it.sets {
			use.set.Settle(graph.Home{Group: e, Node: use.node, Field: use.field}, use.changes)
		}
	}
	return nil
}

// storedNodes returns what f now holds for each item.
func (p *plan) storedNodes(f *graph.File) (map[*item]*driver.Node, error) {
	nodes := make(map[*item]*driver.Node, len(p.items))
	for _, it := range p.items {
		n := it.node
		switch {
		case it.stub:
			continue
		case it.kept != nil && !it.dirty:
			nodes[it] = it.kept.Node()
			continue
		case it.kept != nil && !it.isLink():
			n.ID, n.Storage = it.kept.Node().ID, it.kept.Node().Storage
		case it.store != nil || it.aliased:
			// The backend has the last word on storage and on some types.
			made, err := f.Driver.Node(context.WithoutCancel(p.ctx), it.path)
			if err != nil {
				return nil, err
			}
			n.ID, n.Type, n.Storage = made.ID, made.Type, made.Storage
		}
		nodes[it] = &n
	}
	return nodes, nil
}
