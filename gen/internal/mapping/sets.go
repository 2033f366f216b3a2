package mapping

import (
	"slices"

	"github.com/hdmfgen/hdmfgen/internal/flatten"
	"github.com/hdmfgen/hdmfgen/spec"
)

// mapSets finds sets for the unnamed members that s adds to the group at p.
func (m *Model) mapSets(s *Struct, p place, unnamed []place) {
	if len(unnamed) == 0 {
		return
	}
	existing := s.Parent.sets(p.path)
	for _, in := range p.within {
		existing = append(existing, in.s.sets(in.path)...)
	}
	var homeless []*spec.Member
	for _, u := range unnamed {
		if slices.ContainsFunc(existing, func(set *Field) bool { return set.accepts(u.member.Type) }) {
			s.refine(u)
		} else {
			homeless = append(homeless, u.member)
		}
	}
	if len(homeless) == 0 {
		return
	}
	common := commonAncestor(homeless)
	if !slices.ContainsFunc(existing, func(set *Field) bool { return common == nil || set.element.target.Is(common) }) {
		m.addSet(s, p, common, homeless, len(existing) > 0)
		return
	}
	// One set for them all would take the entries of an existing set as well.
	groups := byWidestType(homeless)
	for _, member := range homeless {
		if group := groups[member.Type]; group != nil {
			m.addSet(s, p, member.Type, group, true)
			delete(groups, member.Type)
		}
	}
}

// addSet adds a set of t's objects. A further set of a group is named after t.
func (m *Model) addSet(s *Struct, p place, t *spec.Type, members []*spec.Member, further bool) {
	words := slices.Clone(p.words)
	if further {
		words = append(words, t.Name)
	}
	if further || p.path == flatten.Self || p.member.Type != nil {
		words = append(words, itemsName)
	}
	h := holder{formSet, m.objectOf(t)}
	s.add(&Field{
		Tag: flatten.Below(p.path, "*"), Type: h.expr(p.member, false), Member: p.member, Holds: members,
		Required: p.required, holder: h, words: words,
	})
}

// accepts reports whether a set takes objects of type t.
func (f *Field) accepts(t *spec.Type) bool { return f.element.target == nil || t.Is(f.element.target) }

// commonAncestor returns the nearest type that all members are of, or nil.
func commonAncestor(members []*spec.Member) *spec.Type {
	common := members[0].Type
	for _, member := range members {
		for common != nil && !member.Type.Is(common) {
			common = common.Parent
		}
	}
	return common
}

// byWidestType groups members under the most general of their types.
func byWidestType(members []*spec.Member) map[*spec.Type][]*spec.Member {
	listed := map[*spec.Type]bool{}
	for _, member := range members {
		listed[member.Type] = true
	}
	groups := map[*spec.Type][]*spec.Member{}
	for _, member := range members {
		widest := member.Type
		for t := widest; t != nil; t = t.Parent {
			if listed[t] {
				widest = t
			}
		}
		groups[widest] = append(groups[widest], member)
	}
	return groups
}
