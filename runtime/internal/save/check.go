package save

import (
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/check"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// scope returns the drafts that a save must check, or nil for all of them. A rule
// on a member may be that of the object around it, so those count too.
func (p *plan) scope() map[*draft]bool {
	if !p.partial() {
		return nil
	}
	scope := map[*draft]bool{}
	for _, d := range p.drafts {
		if d.changed || d.object != nil && d.object.changed != nil || d.lent != nil && (d.lent.Appended > 0 || d.lent.Overwritten) {
			d.addWithOwners(scope)
		}
	}
	return scope
}

// addWithOwners adds d to scope, and the objects whose rules may be about d.
func (d *draft) addWithOwners(scope map[*draft]bool) {
	scope[d] = true
	isObject := d.node.Kind == driver.Group && d.node.Attr(schema.NamespaceKey) != nil
	if d.parent != nil && (!isObject || !d.stays || isTable(d.parent)) {
		d.parent.addWithOwners(scope)
	}
}

func isTable(d *draft) bool { return d.node.Attr("colnames") != nil }

// approve returns an error if the findings in scope forbid the write.
func (p *plan) approve(scope map[*draft]bool) error {
	found, err := p.check(scope)
	if err != nil {
		return err
	}
	found = slices.DeleteFunc(found, func(f check.Finding) bool {
		if f.Pending && p.recording() && (f.Warning || p.upgrade == nil) {
			p.pending[keyOf(f)] = true
			return true
		}
		return f.Warning && !p.Strict
	})
	if p.salvage != nil {
		return p.salvage.judge(p, found)
	}
	if len(found) > 0 {
		return found
	}
	return nil
}

// approveStreams checks what could not be while the length of a stream was unknown.
func (p *plan) approveStreams() error {
	scope := map[*draft]bool{}
	for _, d := range p.drafts {
		if d.lent != nil && d.lent.Stream != nil {
			d.addWithOwners(scope)
		}
	}
	if len(scope) == 0 {
		return nil
	}
	return p.approve(scope)
}

// check returns the faults of the plan, and what the validator finds in scope.
func (p *plan) check(scope map[*draft]bool) (check.Findings, error) {
	o := check.Options{Lookup: p.lookup, TypeKey: p.typeKey}
	if scope != nil {
		o.Start, o.Enter = []string{}, func(path string) bool { return scope[p.byPath[path]] }
		for _, d := range p.drafts {
			if scope[d] && !scope[d.parent] {
				o.Start = append(o.Start, d.path)
			}
		}
	}
	if p.partial() {
		o.Checked = p.checkedRows
	}
	found, err := check.File(p.ctx, p, o)
	if err != nil {
		return nil, err
	}
	var all check.Findings
	faulty := map[findingKey]bool{}
	for _, f := range p.faults {
		f.Path = f.draft.where()
		if f.member != "" {
			f.Path = filetree.Join(f.Path, f.member)
		}
		all, faulty[findingKey{path: f.Path, attr: f.Attr}] = append(all, f.Finding), true
	}
	// What stands in for a faulty value is not worth a second message.
	found = slices.DeleteFunc(found, func(f check.Finding) bool { return faulty[findingKey{path: f.Path, attr: f.Attr}] || p.allows(f) })
	p.excuse(found)
	all = slices.DeleteFunc(all, func(f check.Finding) bool { return p.allows(f) && f.Rule == ruleSchema })
	return append(all, found...), p.err
}

// checkedRows returns how many rows of a dataset an earlier save has checked.
func (p *plan) checkedRows(path string) int {
	n, err := p.Node(p.ctx, path)
	switch d := p.byPath[path]; {
	case err != nil || len(n.Shape) == 0 || d != nil && (!d.stays || d.overwrite || d.attrsDiffer()):
		return 0
	case d != nil && d.lent != nil && d.lent.Overwritten:
		return 0
	case d != nil && d.lent != nil:
		return max(n.Shape[0]-d.lent.Appended, 0)
	}
	return n.Shape[0]
}

// allows reports whether what f is about was done on purpose.
func (p *plan) allows(f check.Finding) bool {
	d := p.byPath[f.Path]
	return slices.Contains(p.Allowed, f.Rule) || f.Rule == check.Type && d != nil && d.retyped
}

func (p *plan) lookup(namespace, name string) *schema.Type {
	t := p.catalog.Lookup(namespace, name)
	for _, source := range p.sources {
		// The source would give the ancestor of a type that the new version has dropped.
		if t == nil && !p.upgrade.Has(namespace) {
			var err error
			t, err = source.Lookup(p.ctx, namespace, name)
			p.ok(err)
		}
	}
	return t
}
