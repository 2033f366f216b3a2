package save

import (
	"errors"
	"maps"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/check"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/internal/array"
	"github.com/hdmfgen/hdmfgen/runtime/internal/graph"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// object returns the one draft of an object. slot may be nil.
func (p *plan) object(o graph.Object, slot *schema.Member) *draft {
	s := graph.StateOf(o)
	t := graph.MostDerived(graph.TypeToWrite(o), p.subtypes[s])
	if d := p.objects[s]; d != nil {
		if d.object != nil && graph.MostDerived(d.object.HDMFType(), t) != d.object.HDMFType() {
			p.subtypes[s], p.again = t, true
		}
		return d
	}
	origin, b, m := s.Origin(), graph.BindingOf(t), schema.InSlot(t, slot)
	p.ok(errors.Join(b.Err, p.catalog.Add(t.Namespace)))
	f := fields{plan: p, last: b.Empty, fresh: origin.Type != t}
	var loaded graph.Loaded
	switch {
	case f.fresh:
		f.owner = draftOf(m, 3) // for its type, namespace and id
	case origin.Entry.Gone() != nil:
		p.objects[s] = newDraft(driver.Group)
		p.fault(p.objects[s], "", "", ruleValue, "%v", origin.Entry.Gone())
		return p.objects[s]
	case origin.Copy:
		f.owner, loaded = p.start(origin.Entry), origin.Entry.Loaded()
	default:
		f.owner, loaded = p.continuing(origin.Entry), origin.Entry.Loaded()
	}
	if len(loaded.Record) == len(b.Fields) {
		f.last = loaded.Record
	}
	if origin.Entry == nil {
		fillIn(s.As(t))
	}
	if b.IsTable {
		p.hold(s)
	}
	d, taken := f.owner, &objectDraft{Object: s.As(t), slot: slot, members: s.UnsavedMembers()}
	p.capture(taken, f.last)
	d.object, p.objects[s] = taken, d
	if p.salvage != nil && d.entry != nil {
		p.salvage.keepRowsOnly(taken, b, loaded)
	}
	if p.err == nil {
		f.apply(b, m, f.vet(b, loaded))
	}
	return d
}

// fillIn gives a new object the defaults of the nearest namespace that has any for it.
func fillIn(o graph.Object) {
	for t := o.HDMFType(); t != nil; t = schema.Parent(t) {
		if t.Namespace.FillIn != nil {
			t.Namespace.FillIn(o)
			return
		}
	}
}

// capture notes what the fields of an object hold, and holds the arrays among that.
func (p *plan) capture(o *objectDraft, last graph.Record) {
	o.values, o.changed = new(graph.Writer).Capture(o.Object, last)
	for _, v := range o.values {
		p.holdArray(v.Store())
	}
	// Such a plan skips an array that seems unchanged, and one may have grown until it was held.
	if p.partial() {
		o.values, o.changed = new(graph.Writer).Capture(o.Object, last)
	}
}

// vet reports the fields that may not be set, and returns the members that were
// set by path and that no field speaks for.
func (f fields) vet(b *graph.Binding, loaded graph.Loaded) map[string]graph.Value {
	d, members := f.owner, maps.Clone(f.owner.object.members)
	for _, hidden := range b.Hidden {
		if !f.empty(hidden) {
			f.fault(d, "", "", ruleValue, "the inherited field for %q is set, but %s has a field of its own for that member", hidden.Path, d.object.HDMFType().Name)
		}
	}
	// A field that could not be read looks as if nothing were stored.
	for field, why := range loaded.Unread {
		if field.Path == "" || !f.changed(field) || !f.holdsData(field, why) {
			continue
		}
		if v, set := members[field.Path]; set && v.Held == nil {
			delete(members, field.Path)
		} else if d.entry != nil && d.entry.File == f.file {
			f.fault(d, "", "", ruleReplace, "setting the field for %q would drop what is stored there and could not be read (%s); "+
				"to mean that, first call hdmf.SetMember(x, %[1]q, nil)", field.Path, why.Message)
		}
	}
	for path := range members {
		if field := b.FieldAt(path); field != nil && !f.empty(field) {
			f.fault(d, "", "", ruleName, "the member %q was changed by its path, but a field holds it; change that instead", path)
			graph.StateOf(d.object).MemberRefused(path, members[path])
			delete(members, path)
		}
	}
	return members
}

// holdsData reports whether what could not be read into a field is more than one
// wrong value, which setting the field may correct.
func (f fields) holdsData(field *graph.Field, why check.Finding) bool {
	if why.Rule != graph.RuleMisfit || field.Form != graph.Scalar && field.Form != graph.Optional {
		return why.Rule == graph.RuleExternal || why.Rule == graph.RuleMisfit
	}
	e, _ := f.owner.from.File.Find(f.ctx, why.Path)
	return why.Attr == "" && e != nil && (e.Node().Kind == driver.Group || driver.Whole(e.Node().Shape).Len() > 1)
}

// apply applies all the fields of the object, and then the members set by path.
func (f fields) apply(b *graph.Binding, m *schema.Member, members map[string]graph.Value) {
	d := f.owner
	if values := members["."].Store(); values != nil && d.node.Kind == driver.Dataset {
		f.setStore(d, values, nil, m)
		delete(members, ".")
	} else if d.node.Kind == driver.Dataset {
		f.ownValues(b.Root.Field, m)
	}
	f.members(d, b.Root, m, d.from)
	if f.fresh {
		f.imply(d, b.Root, m)
	}
	f.setMembers(d, members, m)
}

// ownValues applies the field that holds the elements of a typed dataset. It may be nil.
func (f fields) ownValues(field *graph.Field, m *schema.Member) {
	d := f.owner
	if !f.fresh && (field == nil || !f.writes(field) && f.value(field).Store() == nil) {
		return
	}
	if !f.fill(d, field, m) {
		f.fault(d, "", "", check.Required, "the dataset has no Values")
		f.setContents(d, placeholder())
	}
}

// setMembers applies the values that were set by path.
func (p *plan) setMembers(object *draft, members map[string]graph.Value, m *schema.Member) {
	if len(members) == 0 {
		return
	}
	// In this order a dataset comes before its attributes.
	for _, path := range slices.Sorted(maps.Keys(members)) {
		before := len(p.faults)
		p.setPath(object, path, members[path].Store(), m)
		if len(p.faults) > before && p.salvage == nil {
			graph.StateOf(object.object).MemberRefused(path, members[path])
		}
	}
}

// setPath sets the member at a rule's path below object, or removes it if value is nil.
func (p *plan) setPath(object *draft, path string, value *array.Store, m *schema.Member) {
	keys, name, isAttr := schema.Split(path)
	if !isAttr && len(keys) == 0 {
		p.fault(object, "", "", ruleName, "the path %q names no member", path)
		return
	}
	if p.isReserved(object, keys, name) {
		p.fault(object, "", "", ruleName, "the member %q says what the object is, or holds the cached schema, and only a write may set it", path)
		return
	}
	if !isAttr {
		keys, name = keys[:len(keys)-1], keys[len(keys)-1]
	}
	d := object
	for _, key := range keys {
		if d != nil {
			d, m = p.descend(d, schema.Unescape(key), value != nil), m.Child(schema.Unescape(key))
		}
	}
	name = schema.Unescape(name)
	if err := filetree.CheckName(name); err != nil && (!isAttr || name == "") {
		p.fault(object, "", "", ruleName, "the member %q: %v", path, err)
	} else if d != nil {
		p.setMember(d, name, isAttr, value, m)
	}
}

// isReserved reports whether a path below object, in its parts, is one that identify or cache writes.
func (p *plan) isReserved(object *draft, keys []string, attr string) bool {
	var isRoot bool
	var typeKey string
	if p.file != nil {
		isRoot, typeKey = object.entry == p.file.Root(), p.file.TypeKey()
	} else {
		isRoot, typeKey = object == p.objects[graph.StateOf(p.top)], p.top.HDMFType().Namespace.TypeKey
	}
	if len(keys) == 0 {
		return attr == typeKey || attr == schema.NWBTypeKey || attr == schema.NamespaceKey
	}
	return isRoot && "/"+keys[0] == filetree.DefaultSchemaGroup
}

// descend returns the member of that name, as a new group if create is set, or nil.
func (p *plan) descend(group *draft, name string, create bool) *draft {
	var at lookup
	if group.find(name) < 0 {
		at = p.look(group.from, name)
	}
	if at.target != nil {
		group.claim(name, p.stored(at.target), at)
	}
	child := group.child(name)
	switch vacant := child == nil && at.via == nil; {
	case child != nil && !child.isLink():
		return child
	case vacant && !create:
		return nil
	case vacant && group.node.Kind == driver.Group && filetree.CheckName(name) == nil:
		return group.add(name, newDraft(driver.Group))
	}
	p.fault(group, "", "", ruleName, "no member can be set below %q", name)
	return nil
}

func (p *plan) setMember(d *draft, name string, isAttr bool, s *array.Store, m *schema.Member) {
	switch {
	case s == nil && isAttr:
		d.removeAttr(name)
	case s == nil:
		d.remove(name)
	case isAttr:
		a, err := p.arrayAttr(s, m.Attr(name))
		if err != nil {
			p.fault(d, "", name, ruleValue, "%v", err)
			return
		}
		a.Name = name
		d.setAttr(a)
	case d.node.Kind != driver.Group:
		p.fault(d, "", "", ruleName, "a dataset cannot hold the dataset %q", name)
	default:
		dataset, at := newDraft(driver.Dataset), p.look(d.from, name)
		if at.is(schema.Dataset) {
			dataset = p.start(at.target)
		} else if at.via != nil && at.via.Node().Kind != driver.SoftLink && d.from.File == p.file {
			p.fault(d, name, "", ruleReplace, "SetMember would drop the group or external link that is stored here; to mean that, remove it and Save first")
		}
		dataset.parent, dataset.name = d, name
		p.setStore(dataset, s, nil, m.Child(name))
		dataset.entry = dataset.source()
		d.claim(name, dataset, at)
	}
}
