package save

import (
	"errors"
	"maps"
	"reflect"
	"slices"

	"github.com/hdmfgen/hdmfgen/internal/array"
	"github.com/hdmfgen/hdmfgen/internal/graph"
	"github.com/hdmfgen/hdmfgen/runtime/check"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// object returns the one item of an object. slot may be nil.
func (p *plan) object(s *graph.State, slot *schema.Member) *item {
	if it := p.objects[s]; it != nil {
		return it
	}
	v, b := s.Struct()
	t, origin := s.Type(), s.Origin()
	if _, table := v.Addr().Interface().(interface{ HDMFTable() }); table {
		p.hold(s)
	}
	p.ok(errors.Join(b.Err, p.schema.Add(t.Namespace)))
	m := schema.InSlot(t, slot)
	if origin.Entry != nil && origin.Entry.Gone() != nil {
		return p.gone(s, origin.Entry.Gone())
	}
	f := fields{plan: p, now: v, origin: origin}
	if origin.Entry == nil {
		f.owner = &item{node: driver.Node{Kind: nodeKind(m.Kind), Attrs: make([]driver.Attr, 0, len(m.Attrs)+3)}}
	} else {
		f.owner = p.start(origin.Entry)
		var err error
		f.before, err = origin.Entry.Reread(p.ctx, b)
		p.ok(err)
	}
	it := f.owner
	it.state, it.slot, p.objects[s] = s, slot, it
	if !origin.Copy {
		it.entry = origin.Entry
	}
	if p.err != nil {
		return it
	}
	for _, hidden := range b.Hidden {
		if !hidden.In(v).IsZero() {
			p.fault(it, "", "", ruleValue, "the inherited field %s is set, but %s has a field of its own for that member", hidden.Name, t.Name)
		}
	}
	members := p.unheld(it, s.Members(), v, b)
	if values := members["."]; it.node.Kind == driver.Dataset && values != nil {
		p.setStore(it, values, m)
		delete(members, ".")
	} else if it.node.Kind == driver.Dataset {
		f.values(it, b.Root.Field, m)
	}
	f.members(it, b.Root, m, origin.Entry)
	if origin.Entry == nil {
		p.imply(it, b.Root, m)
	}
	p.setMembers(it, members, m)
	return it
}

// unheld returns the members that were set by path, less those that a field of
// the struct v holds too, which are faults.
func (p *plan) unheld(it *item, members map[string]*array.Store, v reflect.Value, b *graph.Binding) map[string]*array.Store {
	for path := range members {
		if field := b.Root.FieldAt(path); field != nil && !field.In(v).IsZero() {
			p.fault(it, "", "", ruleName, "SetMember was called for %q, which the field %s holds; change that instead", path, field.Name)
			delete(members, path)
		}
	}
	return members
}

// gone returns a stand-in for an object that a save has removed from its file.
func (p *plan) gone(s *graph.State, why error) *item {
	it := &item{node: driver.Node{Kind: driver.Group}}
	p.objects[s] = it
	p.fault(it, "", "", ruleValue, "%v", why)
	return it
}

func nodeKind(kind schema.Kind) driver.Kind {
	if kind == schema.Dataset {
		return driver.Dataset
	}
	return driver.Group
}

// fields applies the fields of one struct to the items of its object.
type fields struct {
	*plan
	owner *item
	// now is the struct, and before, if valid, what reading it again gives.
	now, before reflect.Value
	origin      graph.Origin
	// inner is set below an include, where the included object has a say too.
	inner bool
}

// members applies the fields for what is in or on it, whose stored form for
// this struct is at src or nil. It reports whether any of them set something.
func (f fields) members(it *item, n *graph.Node, m *schema.Member, src *graph.Entry) (set bool) {
	for _, a := range n.Attrs {
		if rule := m.Attr(a.Name); rule != nil && !f.silent(a) {
			set = f.attribute(it, a, rule) || set
		}
	}
	for _, c := range n.Children {
		if rule := m.Child(c.Name); rule != nil && !f.silent(c) {
			set = f.child(it, c, rule, src) || set
		}
	}
	taken := map[string]bool{}
	for _, field := range n.Sets {
		set = f.set(it, n, field, m, src, taken) || set
	}
	return set
}

// silent reports whether n is an empty field below an include that has never
// held the member. It must not remove what the included object put there.
func (f fields) silent(n *graph.Node) bool {
	if !f.inner || n.Field == nil || !n.Field.In(f.now).IsZero() || f.before.IsValid() && !f.origin.Blank[n] {
		return false
	}
	if f.owner.blank == nil {
		f.owner.blank = map[*graph.Node]bool{}
	}
	f.owner.blank[n] = true
	return n.Attrs == nil && n.Children == nil
}

func (f fields) attribute(it *item, n *graph.Node, m *schema.Member) bool {
	a, present, changed, err := f.value(n.Field, m)
	switch {
	case err != nil:
		f.fault(it, "", n.Name, ruleValue, "field %s: %v", n.Field.Name, err)
	case !changed:
	case present:
		a.Name = n.Name
		it.setAttr(a)
	case f.before.IsValid():
		it.removeAttr(n.Name)
		f.implyAttr(it, n.Field, m)
	}
	return changed && present
}

func (f fields) child(group *item, n *graph.Node, m *schema.Member, src *graph.Entry) bool {
	at := f.locate(src, n.Name)
	switch {
	case m.Kind == schema.Link && n.Field != nil:
		return f.link(group, n, at)
	case m.Type != "" && n.Field != nil:
		return f.include(group, n, m, at)
	case m.Kind == schema.Dataset && n.Field != nil:
		return f.dataset(group, n, m, at)
	}
	return f.group(group, n, m, at)
}

// stored is a name in the source, and the object in the same file that it
// leads to. Either may be nil.
type stored struct{ via, target *graph.Entry }

func (p *plan) locate(group *graph.Entry, name string) (at stored) {
	var err error
	if at.via, err = group.Child(p.ctx, name); !p.ok(err) || at.via == nil {
		return at
	}
	target, err := at.via.Target(p.ctx)
	if _, dead := errors.AsType[*graph.DeadEnd](err); !dead && p.ok(err) && target.File == group.File {
		at.target = target
	}
	return at
}

func (at stored) is(kind driver.Kind) bool { return at.target != nil && at.target.Node().Kind == kind }

// reuse returns the item that continues a stored member of the struct's own.
func (f fields) reuse(group *item, name string, at stored) *item {
	if it := group.child(name); f.inner && it != nil {
		return it
	}
	var it *item
	if f.origin.Copy {
		it = f.start(at.target)
	} else {
		it = f.stored(at.target)
	}
	f.claim(group, name, it, at.via, at.target)
	return it
}

// group handles a member that has no field of its own: a group without a type,
// or something inside an included object.
func (f fields) group(parent *item, n *graph.Node, m *schema.Member, at stored) bool {
	if it := parent.child(n.Name); f.inner && it != nil {
		return f.members(it, n, m, at.target)
	}
	if at.is(nodeKind(m.Kind)) && parent.edge(n.Name) != nil {
		return f.members(f.reuse(parent, n.Name, at), n, m, at.target)
	}
	if m.Kind != schema.Group || m.Type != "" {
		return f.absent(parent, n, m)
	}
	it := &item{node: driver.Node{Kind: driver.Group}, parent: parent, name: n.Name}
	set := f.members(it, n, m, nil)
	if set && at.via != nil {
		f.fault(parent, n.Name, "", ruleValue, "fields inside this group are set, but the file holds something else under its name")
	} else if set || m.Min > 0 && parent.from == nil {
		f.imply(it, n, m)
		parent.put(edge{name: n.Name, item: it, rank: isNew})
	}
	return set
}

// absent reports fields that were set below a member that is not there.
func (f fields) absent(parent *item, n *graph.Node, m *schema.Member) bool {
	for _, a := range n.Attrs {
		rule := m.Attr(a.Name)
		if rule == nil || a.Field.In(f.now).IsZero() {
			continue
		}
		if value, _, changed, _ := f.value(a.Field, rule); changed && !f.isImplied(value, a.Field, rule) {
			f.fault(parent, n.Name, a.Name, ruleValue, "the field %s is set, but it is an attribute of %q, which is absent or in another file", a.Field.Name, n.Name)
		}
	}
	for _, c := range n.Children {
		scratch := &item{parent: parent, name: n.Name}
		if rule := m.Child(c.Name); rule != nil && !f.before.IsValid() && (c.Field == nil || !c.Field.In(f.now).IsZero()) && f.child(scratch, c, rule, nil) {
			f.fault(scratch, c.Name, "", ruleValue, "the member is set, but the object that it belongs in is absent")
		}
	}
	return false
}

// objects returns what an object's field holds, and whether reading gave the same.
func (f fields) objects(field *graph.Field) (now *graph.State, same bool) {
	var before *graph.State
	if o := field.Object(f.now); o != nil {
		now = graph.StateOf(o)
	}
	if f.before.IsValid() {
		if o := field.Object(f.before); o != nil {
			before = graph.StateOf(o)
		}
	}
	return now, now == before
}

func (f fields) include(group *item, n *graph.Node, m *schema.Member, at stored) bool {
	s, same := f.objects(n.Field)
	switch {
	case same && f.inner || s == nil && f.owner.blank[n]:
		return f.group(group, n, m, at)
	case s == nil && !same:
		group.remove(n.Name)
		fallthrough
	case s == nil, same && at.target == nil:
		return f.absent(group, n, m)
	}
	it := f.object(s, m)
	f.claim(group, n.Name, it, at.via, at.target)
	f.inner = true
	f.members(it, n, m, at.target)
	return !same
}

func (f fields) link(group *item, n *graph.Node, at stored) bool {
	s, same := f.objects(n.Field)
	switch {
	case same && (s == nil || at.target == nil || !at.via.IsLink() || f.inner):
	case s == nil:
		group.remove(n.Name)
	default:
		e := edge{name: n.Name, item: &item{node: driver.Node{Kind: driver.SoftLink}, linked: s}, rank: isNew}
		if same {
			e.item.from, e.item.entry = at.via, at.via
		}
		group.put(e)
	}
	return !same && s != nil
}

// set applies the changes to a set. taken has the names that others gave.
func (f fields) set(group *item, n *graph.Node, field *graph.Field, m *schema.Member, src *graph.Entry, taken map[string]bool) (set bool) {
	s := field.Set(f.now)
	home, changes := s.Snapshot()
	group.sets = append(group.sets, setUse{s, n, field, changes})
	own := graph.Home{Group: src, Node: n, Field: field}
	if home != own && (home.Group != nil || src != nil) {
		changes = f.moveSet(own, home, changes)
	}
	for _, name := range slices.Sorted(maps.Keys(changes)) {
		c, at := changes[name], f.locate(src, name)
		was, _ := own.Entry(f.ctx, name)
		// A link that leads nowhere is in no set, and any may remove it.
		foreign := n.Child(name) != nil || at.target != nil && was == nil
		if c.State == nil {
			if !foreign && !taken[name] {
				group.remove(name)
			}
			continue
		}
		set = true
		if err := filetree.CheckName(name); err != nil {
			f.fault(group, "", "", ruleName, "field %s: %v", field.Name, err)
			continue
		}
		if foreign || taken[name] {
			f.fault(group, name, "", ruleName, "the set %s has this name, which belongs to another member of the group", field.Name)
			continue
		}
		taken[name] = true
		if c.Link {
			group.put(edge{name: name, item: &item{node: driver.Node{Kind: driver.SoftLink}, linked: c.State, outside: true}, rank: isNew})
			continue
		}
		slot := graph.SlotFor(m, c.State.Type())
		if slot == nil && !f.inner && !f.allowsLink(m, c.State.Type()) {
			f.fault(group, name, "", check.Type, "the schema allows no %s in this group", c.State.Type().Name)
		} else if slot == nil && !f.inner {
			group.put(edge{name: name, item: &item{node: driver.Node{Kind: driver.SoftLink}, linked: c.State}, rank: isNew})
			continue
		}
		f.claim(group, name, f.object(c.State, slot), at.via, at.target)
	}
	return set
}

// allowsLink reports whether group has unnamed links to objects of type t.
func (p *plan) allowsLink(group *schema.Member, t *schema.Type) bool {
	return slices.ContainsFunc(group.Children, func(m *schema.Member) bool {
		return m.Label == "" && m.Kind == schema.Link && schema.Is(t, m.Type)
	})
}

// moveSet returns the changes that turn the stored set own into one that was
// assigned over it: what is stored at home, with the changes made.
func (p *plan) moveSet(own, home graph.Home, changes map[string]graph.Change) map[string]graph.Change {
	all := map[string]graph.Change{}
	names, err := own.Names(p.ctx)
	p.ok(err)
	for _, name := range names {
		all[name] = graph.Change{}
	}
	names, err = home.Names(p.ctx)
	p.ok(err)
	for _, name := range names {
		if e, err := home.Entry(p.ctx, name); p.ok(err) {
			if o, err := e.Object(p.ctx, nil); p.ok(err) {
				all[name] = graph.Change{State: graph.StateOf(o)}
			}
		}
	}
	maps.Copy(all, changes)
	return all
}
