package save

import (
	"slices"

	"github.com/hdmfgen/hdmfgen/internal/graph"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
)

// match finds for each item the stored thing that it can keep, and reports
// whether anything stored must be moved or removed.
func (p *plan) match() (structural bool) {
	taken := map[*graph.Entry]bool{}
	// What is in the right place goes first, should two items want one dataset.
	for _, inPlace := range []bool{true, false} {
		for _, it := range p.items {
			e := p.candidate(it)
			if it.kept == nil && e != nil && e.File == p.file && !taken[e] && (!inPlace || e.Path() == it.path) {
				it.kept, taken[e] = e, true
			}
		}
	}
	for _, it := range p.items {
		if it.kept == nil && !taken[it.from] && p.canOverwrite(it) {
			it.kept, it.overwrite, taken[it.from] = it.from, true, true
		}
	}
	for _, it := range p.items {
		p.position(it)
	}
	for _, it := range p.items {
		if it.kept == nil || it.node.Kind != driver.Group {
			continue
		}
		names, err := it.kept.Names(p.ctx)
		p.ok(err)
		for _, name := range names {
			if child := it.child(name); child == nil || !child.stays {
				it.displaced, structural = append(it.displaced, name), true
			}
		}
	}
	return structural
}

// candidate returns the stored thing that it is a continuation of, or nil.
func (p *plan) candidate(it *item) *graph.Entry {
	switch {
	case it.stub:
		return nil
	case it.node.Kind == driver.HardLink:
		return it.entry
	case it.isLink() && it.entry == nil && it.parent.from != nil:
		// A link that an earlier save made is as good as a new one.
		if e := it.parent.from.Peek(it.name); e != nil && e.IsLink() {
			return e
		}
	case it.node.Kind == driver.Dataset:
		e := it.source()
		if e != nil && e.Gone() != nil {
			return nil
		}
		if e == nil || it.was == nil {
			return e
		}
		if n := e.Node(); !it.was.Restyled() && n.Type.Equal(it.node.Type) && (it.was.Rows() == it.was.Stored || graph.CanGrow(n, it.was.Rows())) {
			return e
		}
		return nil
	}
	return it.entry
}

// canOverwrite reports whether it is a new value that fits the dataset of the
// old one, and nothing holds that dataset as an array.
func (p *plan) canOverwrite(it *item) bool {
	if it.node.Kind != driver.Dataset || it.from == nil || it.from.File != p.file || it.store != nil || it.contents == nil {
		return false
	}
	n := it.from.Node()
	_, store := it.from.Loaded()
	return store == nil && it.from.Path() == it.path && !n.Null && n.Type.Equal(it.node.Type) && slices.Equal(n.Shape, it.node.Shape)
}

// position works out whether what it keeps is in the right place. Its parent's
// turn has been.
func (p *plan) position(it *item) {
	switch {
	case it.parent == nil, it.stub:
		it.stays = true
	case it.kept != nil:
		parent, name := it.kept.Place()
		it.stays = parent == it.parent.kept && name == it.name
	}
	if it.node.Kind == driver.HardLink && it.kept != nil {
		first, err := it.kept.Target(p.ctx)
		it.stays = it.stays && p.ok(err) && first == it.target.kept
	}
	if it.isLink() && !it.stays {
		it.kept = nil
	}
}

// markDirty marks the resolved items that differ from the file, and the groups
// around them.
func (p *plan) markDirty() {
	for _, it := range p.items {
		if it.stub || it.stays && !it.overwrite && len(it.displaced) == 0 && it.addedRows() == 0 && !it.retargeted() && !it.attrsDiffer() {
			continue
		}
		for ; it != nil && !it.dirty; it = it.parent {
			it.dirty = true
		}
	}
}

// addedRows returns how many rows a kept dataset lacks.
func (it *item) addedRows() int {
	if it.was == nil || len(it.node.Shape) == 0 {
		return 0
	}
	return it.was.Rows() - it.was.Stored
}

// retargeted reports whether a kept link leads elsewhere than it should.
func (it *item) retargeted() bool {
	n := it.kept.Node()
	return it.isLink() && it.node.Kind != driver.HardLink &&
		(n.Kind != it.node.Kind || n.Target != it.node.Target || n.TargetFile != it.node.TargetFile)
}

func (it *item) attrsDiffer() bool {
	set, removed := it.attrChanges()
	return len(set)+len(removed) > 0
}

// attrChanges returns what turns the attributes of kept into those of it.
func (it *item) attrChanges() (set []driver.Attr, removed []string) {
	if it.isLink() {
		return nil, nil
	}
	old := it.kept.Node()
	for _, a := range it.node.Attrs {
		if was := old.Attr(a.Name); was == nil || !sameAttr(was, &a) || slices.Contains(it.stale, a.Name) {
			set = append(set, a)
		}
	}
	for _, a := range old.Attrs {
		if it.node.Attr(a.Name) == nil {
			removed = append(removed, a.Name)
		}
	}
	return set, removed
}
