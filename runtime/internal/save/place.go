package save

import (
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/internal/graph"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// claim is an edge of a group.
type claim struct {
	group *draft
	*edge
}

// place gives each object and array one home and a path, and makes links of its
// other names.
func (p *plan) place() {
	first := map[any]claim{p.root: {edge: &edge{draft: p.root, rank: isRoot}}}
	rivals := map[any][]claim{}
	var contested []any
	var visit func(group *draft)
	visit = func(group *draft) {
		if p.salvage != nil {
			p.salvage.leaveOut(group)
		}
		for i := range group.edges {
			c := claim{group, &group.edges[i]}
			if c.draft == nil {
				continue
			}
			key := c.draft.identity()
			if _, met := first[key]; !met {
				first[key], c.draft.parent, c.draft.name = c, group, c.name
				visit(c.draft)
				continue
			}
			if rivals[key] == nil {
				contested = append(contested, key)
			}
			rivals[key] = append(rivals[key], c)
		}
	}
	visit(p.root)
	for _, key := range contested {
		p.decide(append([]claim{first[key]}, rivals[key]...))
	}
	p.byPath = make(map[string]*draft, len(first))
	p.givePaths(p.root)
	for _, d := range p.drafts {
		p.replanIfNeeded(d)
	}
}

// identity returns what makes two drafts the same stored thing.
func (d *draft) identity() any {
	if d.store != nil && d.object == nil {
		return d.store
	}
	return d
}

// decide gives the draft to the best claim that does not put it inside itself.
func (p *plan) decide(claims []claim) {
	best := claims[0]
	for _, c := range claims[1:] {
		if c.rank > best.rank && !c.group.within(c.draft) {
			best = c
		}
	}
	owner := best.draft
	owner.parent, owner.name = best.group, best.name
	for _, c := range claims {
		if c.edge == best.edge {
			continue
		}
		if c.draft != owner {
			c.draft.parent, c.draft.name, c.draft.target = c.group, c.name, owner
			p.merged = append(p.merged, c.draft)
		}
		c.draft = &draft{node: driver.Node{Kind: driver.SoftLink}, target: owner, parent: c.group, name: c.name}
		switch c.rank {
		case wasAlias:
			c.draft.node.Kind, c.draft.entry, owner.aliased = driver.HardLink, c.via, true
		case wasLink:
			c.draft.from, c.draft.entry = c.via, c.via
		}
	}
}

func (d *draft) within(outer *draft) bool {
	for ; d != nil; d = d.parent {
		if d == outer {
			return true
		}
	}
	return false
}

// givePaths gives paths to d and all that is in it.
func (p *plan) givePaths(d *draft) {
	if d.parent != nil {
		d.path = filetree.Join(d.parent.path, d.name)
	}
	p.drafts, p.byPath[d.path] = append(p.drafts, d), d
	if d.entry != nil && p.byEntry[d.entry] == nil {
		p.byEntry[d.entry] = d
	}
	for _, e := range d.edges {
		if e.draft != nil {
			p.givePaths(e.draft)
		}
	}
}

// replanIfNeeded asks for another plan if the place of d was chosen knowing too little.
func (p *plan) replanIfNeeded(d *draft) {
	// Something stored that turns up in a new place may still be in its old one too.
	for _, e := range []*graph.Entry{d.entry, d.source()} {
		if p.partial() && e != nil && e.Path() != d.path {
			p.want(e)
		}
	}
	if !p.partial() && d.node.Kind == driver.SoftLink && d.from != nil && d.target == nil && d.linked == nil && p.isOrphaned(d) {
		p.orphanedLinks[d.from], p.again = true, true
	}
}

// isOrphaned reports whether a stored link is to take over its target, which is being
// removed from its home. Two series share timestamps, say, and the one that stores
// them gets others: the old ones then move to the series that had the link.
func (p *plan) isOrphaned(link *draft) bool {
	group, name := link.from.Place()
	at := p.look(group, name)
	if at.target == nil || p.byEntry[at.target] != nil || p.orphanedLinks[link.from] {
		return false
	}
	_, m, err := group.Member(p.ctx)
	p.ok(err)
	t, err := at.target.Type(p.ctx)
	p.ok(err)
	if slot := m.Child(name); slot != nil {
		// A single value has no identity: it is changed where it is, for all its links.
		return slot.Kind != schema.Link && (t != nil || len(at.target.Node().Shape) > 0)
	}
	return m.SlotFor(t) != nil
}
