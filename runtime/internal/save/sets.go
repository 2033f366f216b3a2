package save

import (
	"maps"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/check"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/internal/graph"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// setUse is a set whose changes are in the plan.
type setUse struct {
	set     *graph.Set
	group   *draft
	home    graph.Home
	changes map[string]graph.Change
}

// set applies the changes to the set of a field, which is stored at own. taken
// has the names that other sets of the group have given.
func (f fields) set(group *draft, own graph.Home, m *schema.Member, taken *[]string) (set bool) {
	s, last := f.value(own.Field).Set(), f.last[own.Field.Index].Set()
	home, changes := s.Snapshot()
	if s != nil {
		f.sets = append(f.sets, setUse{s, group, own, changes})
	}
	if assigned := !f.fresh && last != nil && last != s; assigned || home.Group != nil && home != own {
		changes = f.moveSet(own, home, changes, assigned)
	}
	others := *taken
	for _, name := range slices.Sorted(maps.Keys(changes)) {
		c, at := changes[name], f.look(own.Group, name)
		stored, _ := own.Entry(f.ctx, name)
		// A link that leads nowhere is in no set, and any may remove it.
		foreign := own.Part.Child(name) != nil || at.target != nil && stored == nil || slices.Contains(others, name)
		switch {
		case f.salvage != nil && group.entry != nil && (at.via != nil || !f.salvage.additions):
			f.salvage.noteTakenBack(group.entry)
		case c.Object == nil && !foreign:
			group.put(edge{name: name, mayNotDrop: !c.Replace})
		case c.Object != nil:
			set, *taken = true, append(*taken, name)
			f.entry(group, name, c, at, m, foreign)
		}
	}
	return set
}

// entry puts one object of a set in its group.
func (f fields) entry(group *draft, name string, c graph.Change, at lookup, m *schema.Member, foreign bool) {
	t := graph.TypeToWrite(c.Object)
	slot := m.SlotFor(t)
	switch err := filetree.CheckName(name); {
	case c.ByDefault && name == "":
		f.fault(group, "", "", ruleName, "the type %s has no default name; call Put with one, in place of Add", t.Name)
		return
	case c.Displaces:
		f.fault(group, name, "", ruleName, "Add gave this name to a second object; call Put with a name for each")
		return
	case err != nil:
		f.fault(group, "", "", ruleName, "%v", err)
		return
	case foreign:
		f.fault(group, name, "", ruleName, "a set has this name, which belongs to another member of the group")
		return
	case c.Link:
		group.add(name, newLink(c.Object)).outside = true
	case slot == nil && !f.inner && allowsLink(m, t):
		group.add(name, newLink(c.Object))
	case slot == nil && !f.inner:
		f.fault(group, name, "", check.Type, "the schema allows no %s in this group", t.Name)
		fallthrough
	default:
		group.claim(name, f.object(c.Object, slot), at)
	}
	group.edges[group.find(name)].mayNotDrop = !c.Replace
}

// allowsLink reports whether group has unnamed links to objects of type t.
func allowsLink(group *schema.Member, t *schema.Type) bool {
	return slices.ContainsFunc(group.Children, func(m *schema.Member) bool {
		return m.Label == "" && m.Kind == schema.Link && schema.Is(t, m.Type)
	})
}

// moveSet returns the changes that turn the stored set own into another: what is
// stored at home, with the changes made. assigned says that the user gave the
// field that set, and so means to drop the old one.
func (p *plan) moveSet(own, home graph.Home, changes map[string]graph.Change, assigned bool) map[string]graph.Change {
	all := map[string]graph.Change{}
	names, err := own.Names(p.ctx)
	p.ok(err)
	for _, name := range names {
		all[name] = graph.Change{Replace: true}
	}
	names, err = home.Names(p.ctx)
	p.ok(err)
	for _, name := range names {
		if e, err := home.Entry(p.ctx, name); p.ok(err) {
			// An object that comes with an error is still written as it was stored.
			if o, err := e.Object(p.ctx, nil); o != nil || p.ok(err) {
				all[name] = graph.Change{Object: o, Replace: true}
			}
		}
	}
	for name, c := range changes {
		c.Replace = c.Replace || assigned
		all[name] = c
	}
	return all
}
