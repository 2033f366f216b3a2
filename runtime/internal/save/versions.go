package save

// A file keeps the version of a namespace that it caches, and other readers go by
// that one. Where the bindings have another, what is new must suit both.

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// builtIn are the namespaces that hdmf and PyNWB read with their own copies.
// They use the cached ones only to validate.
var builtIn = []string{"core", "hdmf-common", "hdmf-experimental"}

// versions compares drafts with the cached schema.
type versions struct {
	*plan
	// types are those that the file will cache, by their plain names.
	types map[string]*filetree.Declaration
	views map[*draft]view
}

// view is what the schemas say of one draft.
type view struct {
	// cached are its declarations in the cached schema, the overriding ones first.
	cached []*filetree.Declaration
	// bound are its rules in the bindings, and builtIn those that readers have too.
	bound, builtIn *schema.Member
}

// suitCachedVersions adapts what is new to the cached schema, or refuses it.
func (c *cacher) suitCachedVersions() {
	if !slices.ContainsFunc(c.catalog.Namespaces, func(ns *schema.Namespace) bool { return cmp.Or(c.versions[ns.Name], ns.Version) != ns.Version }) {
		return
	}
	cached, err := filetree.Schemas(c.ctx, c.base.Driver)
	c.ok(err)
	v := versions{c.plan, map[string]*filetree.Declaration{}, map[*draft]view{}}
	for _, ns := range c.catalog.Namespaces {
		if !c.have[ns.Name] && c.predecessor(ns.Name) == "" || c.upgrade.Has(ns.Name) {
			maps.Copy(v.types, cachedForm(ns).Outline().Types)
		}
	}
	for _, ns := range cached {
		if !c.upgrade.Has(ns.Name) {
			maps.Copy(v.types, ns.Outline().Types)
		}
	}
	for _, d := range c.drafts {
		v.views[d] = v.view(d)
		v.refuseUnknown(d)
		v.suitTypes(d)
		if d.from == nil && !d.isLink() {
			v.require(d)
		}
	}
}

// view needs that of d's parent.
func (v versions) view(d *draft) view {
	outer := v.views[d.parent]
	w := view{bound: outer.bound.Child(d.name), builtIn: outer.builtIn.Child(d.name)}
	w.cached = slices.DeleteFunc(outer.children(), func(m *filetree.Declaration) bool { return m.Name != d.name })
	if d.object != nil {
		t := d.object.HDMFType()
		w.bound = schema.InSlot(t, w.bound)
		v.storeAsOlderType(d, w.cached)
		for t != nil && !slices.Contains(builtIn, t.Namespace.Name) {
			t = schema.Parent(t)
		}
		if t != nil {
			w.builtIn = schema.InSlot(t, w.builtIn)
		}
	}
	for t := v.types[d.node.Text(v.typeKey)]; t != nil && !slices.Contains(w.cached, t); t = v.types[t.Includes()] {
		w.cached = append(w.cached, t)
	}
	return w
}

func (w view) children() (all []*filetree.Declaration) {
	for _, d := range w.cached {
		all = appendEach(appendEach(appendEach(all, d.Datasets), d.Groups), d.Links)
	}
	return all
}

func (w view) attributes() (all []*filetree.Declaration) {
	for _, d := range w.cached {
		all = appendEach(all, d.Attributes)
	}
	return all
}

func appendEach(all []*filetree.Declaration, more []filetree.Declaration) []*filetree.Declaration {
	for i := range more {
		all = append(all, &more[i])
	}
	return all
}

// storeAsOlderType gives a new object of a built-in type that the cached version
// lacks the type which that has in its place, as a DynamicTable for NWB's
// electrodes. Readers know such objects by their place.
func (v versions) storeAsOlderType(d *draft, slot []*filetree.Declaration) {
	t := d.object.HDMFType()
	if d.from != nil || len(slot) == 0 || v.types[t.Name] != nil || !slices.Contains(builtIn, t.Namespace.Name) {
		return
	}
	for ; t != nil; t = schema.Parent(t) {
		if t.Name == slot[0].Includes() {
			d.setAttr(text(v.typeKey, t.Name))
			d.setAttr(text(schema.NamespaceKey, t.Namespace.Name))
			d.retyped = true
		}
	}
}

// suitTypes holds the new values in and on d to the cached dtypes.
func (v versions) suitTypes(d *draft) {
	w := v.views[d]
	if d.from == nil && d.node.Kind == driver.Dataset && len(w.cached) > 0 {
		// This, and below a fixed length, are what hdmf's validator takes for ASCII.
		if w.cached[0].IsASCII() && d.node.Type.Kind == dtype.Text && len(d.node.Shape) > 0 {
			d.node.Type.UTF8 = false
		}
		v.refuseOtherType(d, "", d.node.Type, w.cached[0])
	}
	for i := range d.node.Attrs {
		a := &d.node.Attrs[i]
		declared := named(w.attributes(), a.Name)
		if declared == nil || d.from != nil && d.from.Node().Attr(a.Name) != nil && agree(a, d.from.Node().Attr(a.Name)) {
			continue
		}
		if declared.IsASCII() && a.Type.Kind == dtype.Text && len(a.Shape) > 0 {
			a.Type = dtype.Type{Kind: dtype.FixedBytes, Size: 1, UTF8: true}
			for _, s := range a.Data.Strings {
				a.Type.Size = max(a.Type.Size, len(s))
			}
		}
		v.refuseOtherType(d, a.Name, a.Type, declared)
	}
}

func (v versions) refuseOtherType(d *draft, attr string, t dtype.Type, declared *filetree.Declaration) {
	// The cached schema spells binary as a number.
	if name, _ := declared.DType.(string); name != "" && t.Kind != dtype.Opaque && !t.Satisfies(name) {
		v.fault(d, "", attr, ruleSchema, "holds %s, but the version of the schema that the file caches wants %s; "+
			"put the object in a new file, or allow %s and leave this one invalid", t.String(), name, ruleSchema)
	}
}

// refuseUnknown reports what is new in or on d, and what only the bindings know.
func (v versions) refuseUnknown(d *draft) {
	const message = "the version of the schema that the file caches lacks this member, so other readers would not show it; " +
		"leave it unset, or put the object in a new file"
	w, outer := v.views[d], v.views[d.parent]
	for _, a := range d.node.Attrs {
		rule, isNew := w.bound.Attr(a.Name), d.from == nil || d.from.Node().Attr(a.Name) == nil
		if isNew && rule != nil && w.builtIn.Attr(a.Name) == nil && len(w.cached) > 0 && named(w.attributes(), a.Name) == nil && !v.isImplied(a, nil, rule) {
			v.fault(d, "", a.Name, ruleSchema, message)
		}
	}
	if d.from != nil || len(outer.cached) == 0 || named(outer.children(), d.name) != nil || outer.builtIn.Child(d.name) != nil {
		return
	}
	switch object := cmp.Or(d.target, d).object; {
	case object != nil:
		if outer.builtIn.SlotFor(object.HDMFType()) != nil || outer.takes(object.HDMFType()) {
			return
		}
	case d.isLink() && d.linked != nil && outer.takes(d.linked.HDMFType()):
		return
	case outer.bound.Child(d.name) == nil, d.node.Kind == driver.Group && len(d.edges)+len(d.node.Attrs) == 0:
		return
	}
	v.fault(d, "", "", ruleSchema, message)
}

// takes reports whether the cached schema has unnamed members that a t can be.
func (w view) takes(t *schema.Type) bool {
	return slices.ContainsFunc(w.children(), func(m *filetree.Declaration) bool {
		suffix := ":" + cmp.Or(m.Defines(), m.Includes(), m.Target)
		return m.Name == "" && slices.ContainsFunc(schema.Lineage(t), func(ancestor string) bool { return strings.HasSuffix(ancestor, suffix) })
	})
}

// require gives the new draft d the fixed text that the cached schema asks for,
// and reports any other member that only that version requires.
func (v versions) require(d *draft) {
	const message = "the version of the schema that the file caches requires this member; set it, with hdmf.SetMember if it has no field"
	w := v.views[d]
	attributes, children := w.attributes(), w.children()
	for _, a := range attributes {
		if a != named(attributes, a.Name) || !a.IsRequired() || d.node.Attr(a.Name) != nil {
			continue
		}
		if fixed, ok := a.Value.(string); ok {
			d.setAttr(text(a.Name, fixed))
		} else {
			v.fault(d, "", a.Name, ruleSchema, message)
		}
	}
	for _, m := range children {
		if m.Name != "" && m == named(children, m.Name) && m.IsRequired() && d.child(m.Name) == nil {
			v.fault(d, m.Name, "", ruleSchema, message)
		}
	}
}

// named returns the first of the declarations with that name, or nil.
func named(declarations []*filetree.Declaration, name string) *filetree.Declaration {
	for _, d := range declarations {
		if d.Name == name {
			return d
		}
	}
	return nil
}
