package save

import (
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/elem"
	"github.com/hdmfgen/hdmfgen/runtime/internal/graph"
)

// difference is how a draft differs from the file that is saved in place.
type difference struct {
	// kept is the stored thing that need not be written again, or nil.
	kept *graph.Entry
	// stays is set if kept is in the right place already.
	stays bool
	// overwrite is set if kept is a dataset whose elements are all replaced.
	overwrite bool
	// stale names the attributes, and "" the contents, that refer to an object
	// that is written anew.
	stale []string
	// displaced are the stored members of a group that must make way, and joined
	// is set if it gets members that it did not have.
	displaced []*graph.Entry
	joined    bool
	// changed is set if there is anything to write.
	changed bool
	// staged is where the contents were written ahead of the rest, or "".
	staged string
}

// match finds for each draft the stored thing that it can keep. If anything
// stored must be moved or removed, a link or reference anywhere may lead to it,
// so that needs a plan of everything.
func (p *plan) match() {
	if p.file == nil {
		return
	}
	taken := map[*graph.Entry]bool{}
	// What is in the right place goes first, should two drafts want one dataset.
	for _, inPlace := range []bool{true, false} {
		for _, d := range p.drafts {
			e := p.candidate(d)
			if d.kept == nil && e != nil && e.File == p.file && !taken[e] && (!inPlace || e.Path() == d.path) {
				d.kept, taken[e] = e, true
			}
		}
	}
	for _, d := range p.drafts {
		if d.kept == nil && !taken[d.from] && p.canOverwrite(d) {
			d.kept, d.overwrite, taken[d.from] = d.from, true, true
		}
		p.position(d)
	}
	for _, d := range p.drafts {
		if d.kept != nil {
			p.findDisplaced(d)
		}
	}
}

// candidate returns the stored thing that d is a continuation of, or nil.
func (p *plan) candidate(d *draft) *graph.Entry {
	switch {
	case d.node.Kind == driver.HardLink:
		return d.entry
	case d.isLink() && d.entry == nil && d.parent.from != nil:
		// A link that an earlier save made is as good as a new one.
		if e := d.parent.from.Peek(d.name); e != nil && e.IsLink() {
			return e
		}
	case d.node.Kind == driver.Dataset:
		e := d.source()
		if e == nil || e.Gone() != nil {
			return nil
		}
		n, c := e.Node(), d.lent
		if c == nil || c.Style == nil && n.Type.Equal(d.node.Type) && (c.Rows() == c.Stored || graph.CanGrow(n, c.Rows())) {
			return e
		}
		return nil
	}
	return d.entry
}

// canOverwrite reports whether d is a new value that fits the dataset of the
// old one, and nothing holds that dataset as an array.
func (p *plan) canOverwrite(d *draft) bool {
	if d.node.Kind != driver.Dataset || fileOf(d.from) != p.file || d.store != nil || d.contents == nil {
		return false
	}
	n := d.from.Node()
	return d.from.Loaded().Store == nil && d.from.Path() == d.path && !n.Null && n.Type.Equal(d.node.Type) && slices.Equal(n.Shape, d.node.Shape)
}

// position works out whether what d keeps is in the right place. Its parent has
// had its turn.
func (p *plan) position(d *draft) {
	d.stays = d.parent == nil
	if d.kept != nil && d.parent != nil {
		parent, name := d.kept.Place()
		d.stays = parent == d.parent.kept && name == d.name
	}
	if d.node.Kind == driver.HardLink && d.kept != nil {
		first, err := d.kept.Target(p.ctx)
		d.stays = d.stays && p.ok(err) && first == d.target.kept
	}
	if d.isLink() && !d.stays {
		d.kept = nil
	}
}

func (p *plan) findDisplaced(group *draft) {
	for _, e := range group.edges {
		if e.draft != nil && e.draft.stays {
			continue
		}
		group.joined = group.joined || e.draft != nil
		if stored, err := group.kept.Child(p.ctx, e.name); p.ok(err) && stored != nil {
			group.displaced = append(group.displaced, stored)
			p.needFull()
		}
	}
}

// compare marks the resolved drafts that differ from the file, and reports what
// they would drop from it unasked.
func (p *plan) compare() {
	for _, d := range p.drafts {
		d.changed = !d.stays || d.overwrite || d.joined || d.displaced != nil || d.addedRows() > 0 || d.retargeted() || d.attrsDiffer()
	}
	for _, group := range p.drafts {
		for _, e := range group.edges {
			differs := e.draft == nil || !e.draft.stays || e.draft.retargeted()
			if e.mayNotDrop && group.kept != nil && differs && p.drops(p.look(group.kept, e.name)) {
				p.fault(group, e.name, "", ruleReplace, "Put would drop the object that is stored here; "+
					"to mean that call Replace, or Delete first, and to undo it Put the object that hdmf.Get gives")
			}
		}
	}
	p.checkLinkedFiles()
}

// drops reports whether something would be lost with a stored name.
func (p *plan) drops(at lookup) bool {
	switch {
	case at.via == nil:
		return false
	case at.via.IsLink():
		return at.via.Node().Kind == driver.ExternalLink
	}
	return p.byEntry[at.target] == nil
}

// addedRows returns how many rows a kept dataset lacks.
func (d *draft) addedRows() int {
	if d.lent == nil || len(d.node.Shape) == 0 {
		return 0
	}
	return d.lent.Rows() - d.lent.Stored
}

// retargeted reports whether a kept link leads elsewhere than it should.
func (d *draft) retargeted() bool {
	n := d.kept.Node()
	return d.isLink() && d.node.Kind != driver.HardLink &&
		(n.Kind != d.node.Kind || n.Target != d.node.Target || n.TargetFile != d.node.TargetFile)
}

func (d *draft) attrsDiffer() bool {
	set, removed := d.attrChanges()
	return len(set)+len(removed) > 0
}

// attrChanges returns what turns the attributes of kept into those of d.
func (d *draft) attrChanges() (set []driver.Attr, removed []string) {
	if d.isLink() {
		return nil, nil
	}
	stored := d.kept.Node()
	for _, a := range d.node.Attrs {
		if old := stored.Attr(a.Name); old == nil || !sameAttr(old, &a) || slices.Contains(d.stale, a.Name) {
			set = append(set, a)
		}
	}
	for _, a := range stored.Attrs {
		if d.node.Attr(a.Name) == nil {
			removed = append(removed, a.Name)
		}
	}
	return set, removed
}

func sameAttr(a, b *driver.Attr) bool {
	return a.Type.Equal(b.Type) && slices.Equal(a.Shape, b.Shape) && a.Null == b.Null && elem.Equal(a.Data, b.Data)
}
