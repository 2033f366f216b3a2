package pynwb

import (
	"cmp"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// place is a member as reached from the root of a type.
type place struct {
	*schema.Member
	// old is the same member in the type's parent, or nil.
	old *schema.Member
	// path is as subject.at takes it.
	path string
	// outer is nil for the root.
	outer *place
}

// inside returns the places of the attributes and children of p.
func (p place) inside() (places []place) {
	old := cmp.Or(p.old, new(schema.Member))
	for i, m := range p.Attrs {
		places = append(places, place{m, inherited(old.Attrs, i, m), p.path + "@" + m.Label, &p})
	}
	for i, m := range p.Children {
		places = append(places, place{m, inherited(old.Children, i, m), strings.TrimPrefix(p.path+"/"+m.Label, "/"), &p})
	}
	return places
}

// inherited returns what m, at index i, is in the parent's list, or nil. Members keep their indexes.
func inherited(list []*schema.Member, i int, m *schema.Member) *schema.Member {
	if i < len(list) && list[i].Key == m.Key {
		return list[i]
	}
	return nil
}

// mayLackOuter reports whether one of the members around p is optional.
func (p place) mayLackOuter() bool {
	return p.outer != nil && p.outer.outer != nil && (p.outer.Min == 0 || p.outer.mayLackOuter())
}

func (p place) isTop() bool { return p.outer != nil && p.outer.outer == nil }

func (p place) isBelowUnnamed() bool {
	return p.outer != nil && p.outer.outer != nil && (p.outer.Label == "" || p.outer.isBelowUnnamed())
}

func (p place) isInInclude() bool {
	return p.outer != nil && (p.outer.Type != "" || p.outer.isInInclude())
}
