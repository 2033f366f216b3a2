package save

import (
	"context"
	"fmt"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/array"
	"github.com/hdmfgen/hdmfgen/runtime/internal/graph"
)

// adopt makes the objects and arrays of a plan those of f, as if they had been
// read from it. The plan has been carried out, unless apply is given to do that.
func (p *plan) adopt(f *File, apply func() error) error {
	ctx := context.WithoutCancel(p.ctx)
	names := make(map[*draft][]string, len(p.drafts))
	for _, d := range p.drafts {
		if d.node.Kind == driver.Group && (!d.partial || d.joined) {
			var err error
			if names[d], err = d.names(ctx); err != nil {
				return err
			}
		}
	}
	var nodes map[*draft]*driver.Node
	store := func() (err error) {
		if apply != nil {
			if err := apply(); err != nil {
				return err
			}
		}
		if nodes, err = p.storedNodes(ctx, f.Driver); err != nil {
			f.End(fmt.Errorf("an earlier save failed: %w", err))
		}
		return err
	}
	// Readers need to wait only while things move.
	if p.partial() {
		if err := store(); err != nil {
			return err
		}
		store = func() error { return nil }
	}
	entries := make(map[*draft]*graph.Entry, len(p.drafts))
	err := f.Adopt(p.catalog, p.typeKey, store, func(ed *graph.Editor) {
		p.showLabels()
		if p.recached {
			ed.ForgetSchema()
		}
		for _, e := range f.stash.streams {
			ed.Drop(e)
		}
		for _, d := range p.drafts {
			for _, e := range d.displaced {
				ed.Drop(e)
			}
		}
		for _, d := range p.drafts {
			if d.node.Kind != driver.HardLink {
				entries[d] = d.adopt(ed, entries[d.parent], nodes[d], names[d])
			}
		}
	})
	if err != nil {
		return err
	}
	f.stash = stash{}
	attached := map[*array.Store]bool{}
	for _, d := range p.drafts {
		if d.store != nil && !attached[d.store] && d.changed {
			d.store.AllowWidening(d.widest)
			d.store.Attach(ctx, d.lent, graph.Dataset{Entry: entries[d]}, nodes[d])
		}
		attached[d.store] = true
		if d.object != nil {
			graph.StateOf(d.object).MembersSaved(d.object.members)
		}
	}
	for _, use := range p.sets {
		use.home.Group = entries[use.group]
		use.set.Saved(use.home, use.changes)
	}
	return nil
}

// adopt gives d its entry, in the group parent.
func (d *draft) adopt(ed *graph.Editor, parent *graph.Entry, n *driver.Node, names []string) *graph.Entry {
	e := ed.Place(parent, d.name, d.kept, n, names)
	if o := d.object; o != nil {
		ed.SetObject(e, o.Object, o.slot, o.values, o.writes)
	}
	if d.store != nil {
		ed.SetStore(e, d.store, d.source(), d.lent.Appended)
	}
	return e
}

// storedNodes returns what dst now holds for each draft.
func (p *plan) storedNodes(ctx context.Context, dst driver.File) (map[*draft]*driver.Node, error) {
	nodes := make(map[*draft]*driver.Node, len(p.drafts))
	for _, d := range p.drafts {
		n := d.node
		switch {
		case !d.changed:
			n = *d.kept.Node()
		case d.kept != nil && !d.isLink():
			n.ID, n.Storage = d.kept.Node().ID, d.kept.Node().Storage
		case d.store != nil || d.aliased:
			// The backend has the last word on storage and on some types.
			made, err := dst.Node(ctx, d.path)
			if err != nil {
				return nil, err
			}
			n.ID, n.Type, n.Storage = made.ID, made.Type, made.Storage
		}
		nodes[d] = &n
	}
	return nodes, nil
}

// markSaved records that the plan has been flushed. The arrays of owner, which
// may be nil, are then safe. So are those of a file that is only read, since a
// copy is all that can become of their changes.
func (p *plan) markSaved(owner *graph.File) {
	for _, d := range p.drafts {
		if d.store != nil && (owner != nil || ownerOf(d.store) != nil && !ownerOf(d.store).Writable) {
			d.store.Saved(d.lent)
		}
		if d.object != nil {
			graph.StateOf(d.object).Written.Store(true)
		}
	}
}

// ownerOf returns the file that an array was last read from or saved to, or nil.
func ownerOf(s *array.Store) *graph.File {
	dataset, _ := s.Owner().(graph.Dataset)
	return fileOf(dataset.Entry)
}
