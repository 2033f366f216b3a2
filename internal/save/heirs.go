package save

import (
	"github.com/hdmfgen/hdmfgen/internal/graph"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// An object or array that is placed twice is stored as itself and a link. If its
// first place is given up, the link must inherit it, and not lead to whatever is
// there next. That shows only in a settled plan, which is then made again.

// build returns the settled plan of the tree that root gives. fresh makes an
// empty plan.
func build(fresh func() *plan, root func(*plan) *item) (*plan, error) {
	heirs := map[*graph.Entry]bool{}
	for {
		p, known := fresh(), len(heirs)
		p.heirs = heirs
		if err := p.build(root); err != nil {
			return nil, err
		}
		for _, it := range p.items {
			if !p.lazy && it.node.Kind == driver.SoftLink && it.from != nil && it.target == nil && it.linked == nil && p.inherits(it) {
				heirs[it.from] = true
			}
		}
		if len(heirs) == known || p.err != nil {
			return p, p.err
		}
	}
}

// inherits reports whether a stored link has lost what it leads to, and stands
// where the schema allows that thing itself.
func (p *plan) inherits(link *item) bool {
	group, name := link.from.Place()
	at := p.locate(group, name)
	if at.target == nil || p.byEntry[at.target] != nil {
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
	return graph.SlotFor(m, t) != nil
}
