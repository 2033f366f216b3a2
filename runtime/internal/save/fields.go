package save

import (
	"reflect"
	"slices"
	"time"

	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/internal/array"
	"github.com/hdmfgen/hdmfgen/runtime/internal/graph"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// fields applies the fields of one struct to the drafts of its object. Its
// methods report whether they have set anything.
type fields struct {
	*plan
	owner *draft
	// last has the fields as they were stored, unless fresh says that nothing is
	// stored for those at hand.
	last  graph.Record
	fresh bool
	// inner is set for the fields of members of an included object. That object's own
	// fields have been applied already, and are overridden only where these differ.
	inner bool
}

func (f fields) value(field *graph.Field) graph.Value { return f.owner.object.values[field.Index] }

// empty reports whether a field holds nil or, if it is a plain scalar, zero.
func (f fields) empty(field *graph.Field) bool {
	held := f.value(field).Held
	if t, isTime := held.(time.Time); isTime && field.Form == graph.Scalar {
		return t.IsZero()
	}
	return held == nil || field.Form == graph.Scalar && reflect.ValueOf(held).IsZero()
}

// changed reports whether a field, which may be nil, differs from what is stored.
func (f fields) changed(field *graph.Field) bool {
	switch {
	case field == nil:
		return false
	case f.fresh:
		return !f.empty(field)
	}
	return f.owner.object.changed != nil && f.owner.object.changed[field.Index]
}

// changedInside reports whether the field of anything in or on a member has changed.
func (f fields) changedInside(part *graph.Part) bool {
	touched := func(p *graph.Part) bool { return f.changed(p.Field) || f.changedInside(p) }
	return slices.ContainsFunc(part.Attrs, touched) || slices.ContainsFunc(part.Children, touched) || slices.ContainsFunc(part.Sets, f.changed)
}

// writes reports whether a scalar or list is to be encoded. Besides changes that
// is the zeros of a new object, and references, which follow their objects.
func (f fields) writes(field *graph.Field) bool {
	follows := !f.owner.partial && !field.IsArray() && field.Codec.Type.Kind == dtype.Reference && !f.empty(field)
	return f.changed(field) || f.fresh && !f.inner || follows
}

// members applies the fields for what is in or on d, whose stored form is src or nil.
func (f fields) members(d *draft, part *graph.Part, m *schema.Member, src *graph.Entry) (set bool) {
	for _, a := range part.Attrs {
		if rule := m.Attr(a.Name); rule != nil && f.writes(a.Field) {
			set = f.attribute(d, a, rule) || set
		}
	}
	skipsSame := f.owner.partial && !f.fresh
	for _, c := range part.Children {
		rule := m.Child(c.Name)
		if rule == nil {
			continue
		}
		staysAbsent := src == nil && rule.Min == 0 && rule.Value == nil && rule.Default == nil
		if !skipsSame && !staysAbsent || f.changed(c.Field) || f.changedInside(c) {
			set = f.child(d, c, rule, f.look(src, c.Name)) || set
		}
	}
	var taken []string
	for _, field := range part.Sets {
		if !skipsSame || f.changed(field) {
			set = f.set(d, graph.Home{Group: src, Part: part, Field: field}, m, &taken) || set
		}
	}
	return set
}

func (f fields) attribute(d *draft, part *graph.Part, m *schema.Member) bool {
	a, present, err := f.encode(part.Field, m)
	switch {
	case err != nil:
		f.fault(d, "", part.Name, ruleValue, "%v", err)
	case present:
		a.Name = part.Name
		d.setAttr(a)
	case !f.fresh:
		d.removeAttr(part.Name)
		f.implyAttr(d, part.Field, m)
	}
	return present && (f.fresh || f.changed(part.Field))
}

// child applies the fields for one member of a group, which is stored at at.
func (f fields) child(group *draft, part *graph.Part, m *schema.Member, at lookup) bool {
	switch {
	case at.via != nil && at.target == nil && !f.changed(part.Field):
		if f.changedInside(part) {
			f.fault(group, part.Name, "", ruleExternal, "fields in or on this member have changed, but it is a link that leads out of the file, or nowhere")
		}
		return false
	case part.Field == nil:
		return f.group(group, part, m, at)
	case m.Kind == schema.Link:
		return f.link(group, part, at)
	case m.Type != "":
		return f.include(group, part, m, at)
	}
	return f.dataset(group, part, m, at)
}

// group applies the fields in and on a member that is not itself replaced: a group
// without a type, or something that stays as it is stored.
func (f fields) group(parent *draft, part *graph.Part, m *schema.Member, at lookup) bool {
	switch {
	case f.inner && parent.child(part.Name) != nil:
		return f.members(parent.child(part.Name), part, m, at.target)
	case at.is(m.Kind) && parent.find(part.Name) < 0:
		d := f.stored
		if f.owner.entry == nil && !f.inner {
			d = f.start // A copy of a struct gets a copy of the member.
		}
		parent.claim(part.Name, d(at.target), at)
		return f.members(parent.child(part.Name), part, m, at.target)
	case m.Kind != schema.Group || m.Type != "":
		return f.absent(parent, part, m)
	}
	d := draftOf(m, 0)
	d.parent, d.name = parent, part.Name
	set := f.members(d, part, m, nil)
	if set && at.via != nil {
		f.fault(parent, part.Name, "", ruleValue, "fields inside this group are set, but the file holds something else under its name")
	} else if set || m.Min > 0 && parent.from == nil {
		f.imply(d, part, m)
		parent.add(part.Name, d)
	}
	return set
}

// absent reports fields that were set below a member that is not there.
func (f fields) absent(parent *draft, part *graph.Part, m *schema.Member) bool {
	for _, a := range part.Attrs {
		rule := m.Attr(a.Name)
		if rule == nil || f.empty(a.Field) || !f.changed(a.Field) {
			continue
		}
		if value, _, _ := f.encode(a.Field, rule); !f.isImplied(value, a.Field, rule) {
			f.fault(parent, part.Name, a.Name, ruleValue, "the field is set, but it is an attribute of %q, which is absent", part.Name)
		}
	}
	for _, c := range part.Children {
		nowhere := &draft{parent: parent, name: part.Name}
		if rule := m.Child(c.Name); rule != nil && (c.Field == nil || f.changed(c.Field)) && f.child(nowhere, c, rule, lookup{}) {
			f.fault(nowhere, c.Name, "", ruleValue, "the member is set, but the object that it belongs in is absent")
		}
	}
	return false
}

// objectIn returns the object in a field or nil, and whether that is the stored one.
func (f fields) objectIn(field *graph.Field) (o graph.Object, same bool) {
	o, last := f.value(field).Object(), f.last[field.Index].Object()
	if f.fresh || o == nil || last == nil {
		return o, !f.changed(field)
	}
	return o, graph.StateOf(o) == graph.StateOf(last)
}

func (f fields) include(group *draft, part *graph.Part, m *schema.Member, at lookup) bool {
	o, same := f.objectIn(part.Field)
	switch {
	case same && f.inner:
		return f.group(group, part, m, at)
	case o == nil && !same:
		group.remove(part.Name)
		fallthrough
	case o == nil:
		return f.absent(group, part, m)
	}
	d := f.object(o, m)
	group.claim(part.Name, d, at)
	f.inner, f.fresh = true, f.fresh || !same
	f.members(d, part, m, d.from)
	return !same
}

func (f fields) link(group *draft, part *graph.Part, at lookup) bool {
	o, same := f.objectIn(part.Field)
	switch {
	case same && (o == nil || at.target == nil || !at.via.IsLink() || f.inner):
	case o == nil:
		group.remove(part.Name)
	case same:
		link := group.add(part.Name, newLink(o))
		link.from, link.entry = at.via, at.via
	default:
		group.add(part.Name, newLink(o))
	}
	return !same && o != nil
}

// dataset applies the fields of a dataset that has no type.
func (f fields) dataset(group *draft, part *graph.Part, m *schema.Member, at lookup) bool {
	field, stored := part.Field, at.is(schema.Dataset)
	if !f.writes(field) && (f.inner || !stored || f.value(field).Store() == nil) {
		return f.group(group, part, m, at)
	}
	d, attrs := draftOf(m, 0), f
	if stored {
		d = f.start(at.target)
	} else {
		attrs.fresh = true
	}
	d.parent, d.name = group, part.Name
	if !f.fill(d, field, m) {
		if at.via != nil {
			group.remove(part.Name)
		}
		return f.absent(group, part, m)
	}
	d.entry = d.source()
	group.claim(part.Name, d, at)
	if d.store != nil && d.entry != nil && f.changedInside(part) {
		f.wantOwners(d.store)
	}
	set := attrs.members(d, part, m, nil)
	if !stored {
		f.imply(d, part, m)
	}
	// A zero counts as the user's value unless the schema implies another.
	given := !f.empty(field) || field.Form == graph.Scalar && m.Value == nil && m.Default == nil
	return set || given && (f.fresh || f.changed(field))
}

// wantOwners asks for a plan of everything if several objects hold an array whose
// attributes change, since they must all agree on those.
func (p *plan) wantOwners(s *array.Store) {
	if !p.partial() {
		return
	}
	owners := 0
	for _, l := range p.file.Used() {
		for _, v := range l.Record {
			if v.Store() == s {
				owners++
			}
		}
	}
	if owners > 1 {
		p.needFull()
	}
}
