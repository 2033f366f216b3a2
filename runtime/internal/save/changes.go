package save

import (
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/array"
	"github.com/hdmfgen/hdmfgen/runtime/internal/graph"
)

// findChanges compares all that the program holds of the file with what was last
// saved. It costs some nanoseconds for each field, and reads nothing.
func (p *plan) findChanges() {
	p.changes = map[*graph.Entry][]*graph.Entry{p.file.Root(): nil}
	used := p.file.Used()
	// A table may read more columns until it is held.
	for p.holdTables(used) {
		used = p.file.Used()
	}
	for _, l := range used {
		p.holdArray(l.Store)
	}
	for _, e := range append(graph.Changed(used), p.wanted...) {
		p.include(e)
	}
}

// include adds e and the groups around it to the entries that need a draft.
func (p *plan) include(e *graph.Entry) {
	if _, included := p.changes[e]; included {
		return
	}
	p.changes[e] = nil
	if parent, _ := e.Place(); parent != nil {
		p.include(parent)
		p.changes[parent] = append(p.changes[parent], e)
	}
}

// want asks for a plan that has a draft of e, unless this one is meant to. e may be nil.
func (p *plan) want(e *graph.Entry) {
	if _, included := p.changes[e]; p.partial() && !included && e != nil && e.File == p.file && e.Gone() == nil {
		p.wanted, p.again = append(p.wanted, e), true
	}
}

// holdTables holds the tables among used, and reports whether any was not held yet.
func (p *plan) holdTables(used []graph.Loaded) bool {
	before := len(p.held)
	for _, l := range used {
		if l.Object != nil && graph.BindingOf(l.Object.HDMFType()).IsTable {
			p.hold(l.State)
		}
	}
	return len(p.held) > before
}

// hold keeps rows from being added to a table until the drafts are made, so that
// its columns, and the tables that refer to it, are seen at one moment.
func (p *plan) hold(table *graph.State) {
	if !p.held[table] {
		table.Rows.RLock()
		p.held[table] = true
	}
}

// holdArray does the same for the arrays that grow along with s, which may be nil.
func (p *plan) holdArray(s *array.Store) {
	if s != nil {
		s.Gate.Hold()
		p.heldArrays = append(p.heldArrays, s)
	}
}

func (p *plan) release() {
	for table := range p.held {
		table.Rows.RUnlock()
	}
	for _, s := range p.heldArrays {
		s.Gate.Release()
	}
	clear(p.held)
	p.heldArrays = nil
}

// checkLinkedFiles reports changes to objects in linked files, which would be lost:
// only the link to them is stored.
func (p *plan) checkLinkedFiles() {
	for _, source := range p.sources {
		keepsLink := source == p.file || slices.ContainsFunc(p.drafts, func(d *draft) bool {
			return d.node.Kind == driver.ExternalLink && d.from != nil && d.from.File == source
		})
		if !keepsLink {
			continue
		}
		for _, linked := range source.Linked() {
			for _, e := range graph.Changed(linked.Used()) {
				if p.byEntry[e] == nil {
					p.fault(p.root, "", "", ruleExternal, "%s in %s has been changed, but files behind external links are only read; open that one with Update",
						e.Path(), linked.Location)
				}
			}
		}
	}
}
