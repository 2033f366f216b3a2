package save

// This file moves a file to the versions of the schema that the bindings have.

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/check"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/filetree/upgrade"
	"github.com/hdmfgen/hdmfgen/runtime/internal/graph"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// base returns the file whose root the plan continues, or nil.
func (p *plan) base() *graph.File {
	if from := p.root.from; from != nil && from == from.File.Root() {
		return from.File
	}
	return nil
}

// dropOldVersions chooses the namespaces to upgrade, if that is asked for, and takes
// them out of the cached schema. It comes before place, which gives paths to what stays.
func (p *plan) dropOldVersions() {
	base := p.base()
	if !p.Upgrade || p.salvage != nil || base == nil {
		return
	}
	u, err := upgrade.New(p.ctx, base, slices.Concat(p.catalog.Namespaces, base.Namespaces()))
	if !p.okToUpgrade(err) || len(u.Namespaces) == 0 {
		return
	}
	p.needFull()
	cached, err := filetree.Schemas(p.ctx, base.Driver)
	if p.again || !p.ok(err) || !p.okToUpgrade(u.CheckKept(cached)) {
		return
	}
	p.upgrade = u
	path, err := filetree.SchemaGroup(p.ctx, base)
	if !p.ok(err) || path == "" {
		return
	}
	group := p.root.below(path)
	for _, ns := range u.Namespaces {
		if group != nil && group.child(ns.Name) != nil {
			group.remove(ns.Name)
		}
	}
}

func (p *plan) okToUpgrade(err error) bool {
	return err == nil || p.ok(fmt.Errorf("cannot upgrade %s: %w", p.base().Location, err))
}

// leavesValid reports whether a stored file is valid in spite of f, so that an upgrade
// may excuse it. A write is stricter about a member that readers pass over.
func leavesValid(f check.Finding) bool {
	const hiddenByPyNWB = "pynwb-hidden" // from a package that only NWB's bindings import
	return f.Warning || f.Rule == hiddenByPyNWB || f.Rule == check.ColNames && f.Attr == ""
}

// cacheNewVersions labels the objects as the upgrade asks, and caches its namespaces.
func (c *cacher) cacheNewVersions() {
	if !c.okToUpgrade(c.upgrade.Relabel(c.ctx, c.plan, c.lookup)) {
		return
	}
	for path, attrs := range c.upgrade.Labels {
		d, _, err := c.at(path)
		for i := 0; c.ok(err) && i < len(attrs); i++ {
			d.setAttr(attrs[i])
		}
	}
	for _, ns := range c.upgrade.Namespaces {
		delete(c.versions, ns.Name)
		c.add(cachedForm(ns))
		c.bound[ns.Name] = true
	}
}

// showLabels sets the fields that were read before the upgrade changed their attributes.
func (p *plan) showLabels() {
	if p.upgrade == nil {
		return
	}
	for path, attrs := range p.upgrade.Labels {
		// The field is in the nearest object.
		d, member := p.byPath[path], ""
		for ; d != nil && d.object == nil; d = d.parent {
			member = strings.TrimSuffix(schema.Escape(d.name)+"/"+member, "/")
		}
		for i := 0; d != nil && i < len(attrs); i++ {
			d.object.setText(member+"@"+schema.Escape(attrs[i].Name), attrs[i].Data.Strings[0])
		}
	}
}

// setText sets the field for the member at path, if there is one, to what is stored.
func (o *objectDraft) setText(path, text string) {
	s := graph.StateOf(o)
	field := graph.BindingOf(o.HDMFType()).FieldAt(path)
	if field == nil || field.Form != graph.Scalar && field.Form != graph.Optional || field.Codec.Go != reflect.TypeFor[string]() {
		return
	}
	s.Assign(s.Binding().FieldAt(path), text)
	o.values = slices.Clone(o.values) // it may be the last record
	o.values[field.Index].Held = text
}
