package breaking

import (
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/gen/internal/mapping"
	"github.com/hdmfgen/hdmfgen/internal/flatten"
	"github.com/hdmfgen/hdmfgen/spec"
)

// compareMember compares the two sides of p and all that is inside them.
func (c *fileComparison) compareMember(p pair) {
	old, now := p.old, p.new
	// A link may always stand in for the object that it leads to.
	if old.Kind != now.Kind && (old.Kind != spec.Link || old.Type.Root.Kind != now.Kind) {
		c.report(p, ruleKind, "is now a %s, and was a %s", now.Kind, old.Kind)
		return
	}
	switch {
	case now.Type == nil:
	case old.Type == nil:
		c.report(p, ruleMemberType, "must now be of type %s, and had no type", now.Type.Name)
		return
	case !c.takes(now.Type, old.Type):
		c.report(p, ruleMemberType, "must now be of type %s, and was of type %s", now.Type.Name, old.Type.Name)
		return
	case old.Name != "":
		c.checkSubtypes(p, old.Type, now.Type)
	}
	if now.Kind == spec.Link {
		return
	}
	full := pair{p.t, p.path, old.Expand(), now.Expand()}
	if old.Kind == spec.Link {
		full.old = old.Type.Root
	}
	if now.Kind != spec.Group {
		c.compareData(p, full)
	}
	c.compareContents(p, full)
}

// takes reports whether an object of the old type is accepted where the new
// schema asks for now. It is true for a removed type, which has been reported
// already.
func (c *fileComparison) takes(now, old *spec.Type) bool {
	return c.became[old] == nil || c.became[old].Is(now)
}

// compareContents compares the members inside p. full is p with the members of
// included types filled in. Those are compared with their own type, not here.
func (c *fileComparison) compareContents(p, full pair) {
	olds, news := flatten.ByKey(full.old), flatten.ByKey(full.new)
	own := flatten.ByKey(p.new)
	members := flatten.Members(p.new)
	for _, old := range flatten.Members(p.old) {
		key := flatten.Join(flatten.Self, old)
		switch {
		case old.Name == "" || own[key] != nil:
		case news[key] != nil:
			members = append(members, news[key])
		case lostIndex(full, old):
			c.report(pair{p.t, flatten.Join(p.path, old), old, p.new}, ruleRagged,
				"is no longer in the schema, so the cells of %s in old files are nested more deeply than it says", strings.TrimSuffix(old.Name, "_index"))
		case len(c.takers(full.new, old)) == 0:
			c.report(pair{p.t, flatten.Join(p.path, old), old, p.new}, ruleMemberRemoved, "is no longer in the schema")
		}
	}
	for _, now := range members {
		inner := pair{p.t, flatten.Join(p.path, now), olds[flatten.Join(flatten.Self, now)], now}
		switch {
		case now.Name == "":
			c.compareLeast(inner, full)
		case inner.old != nil:
			if now.Quantity.Min > inner.old.Quantity.Min {
				c.report(inner, ruleRequired, "is now required")
			}
			c.compareMember(inner)
		case now.Quantity.Min > 0:
			inner.old = p.old
			c.report(inner, ruleRequired, "is new and required")
		}
	}
	for _, old := range p.old.Children {
		if old.Name == "" {
			c.compareUnnamed(pair{p.t, flatten.Join(p.path, old), old, p.new}, full)
		}
	}
}

// lostIndex reports whether old, which the table in p no longer has, made a
// column ragged that it still has. Any table takes further datasets, so nothing
// else would notice.
func lostIndex(p pair, old *spec.Member) bool {
	column, named := strings.CutSuffix(old.Name, "_index")
	return named && flatten.IsIndex(old.Type) && p.new.Child(column) != nil
}

// takers returns the unnamed members of a group in the new schema that would
// accept an object stored as the member old.
func (c *fileComparison) takers(group, old *spec.Member) (takers []*spec.Member) {
	for _, now := range group.Children {
		if c.fills(old, now) {
			takers = append(takers, now)
		}
	}
	return takers
}

// fills reports whether now, a member in the new schema, is unnamed and would
// accept an object stored as the member old.
func (c *fileComparison) fills(old, now *spec.Member) bool {
	return now.Name == "" && c.became[old.Type].Is(now.Type) && (now.Kind != spec.Link || old.Kind == spec.Link)
}

// compareLeast checks that old files have enough of the unnamed member p.new.
func (c *fileComparison) compareLeast(p, group pair) {
	least := 0
	for _, old := range group.old.Children {
		if c.fills(old, p.new) && group.new.Child(old.Name) == nil {
			least += old.Quantity.Min
			p.old = old
		}
	}
	if p.old == nil {
		p.old = group.old
	}
	if p.new.Quantity.Min > least {
		c.report(p, ruleRequired, "must now number at least %d, and old files may have %d", p.new.Quantity.Min, least)
	}
}

// compareUnnamed checks that the new group has room for the unnamed member p.old.
func (c *fileComparison) compareUnnamed(p, group pair) {
	takers := c.takers(group.new, p.old)
	if len(takers) == 0 {
		if c.became[p.old.Type] != nil {
			c.report(p, ruleMemberRemoved, "is no longer in the schema")
		}
		return
	}
	// If several members accept an object, the one with the most specific type gets
	// it.
	p.new = takers[0]
	for _, now := range takers {
		if now.Type != p.new.Type && now.Type.Is(p.new.Type) {
			p.new = now
		}
	}
	unbounded := slices.ContainsFunc(takers, func(m *spec.Member) bool { return m.Quantity.Max == spec.Any })
	if was, most := p.old.Quantity, p.new.Quantity.Max; !unbounded && (was.Max == spec.Any || was.Max > most) {
		c.report(p, ruleQuantity, "may now number at most %d, and was %s", most, mapping.DescribeQuantity(was))
	}
	var types []*spec.Type
	for _, now := range group.new.Children {
		if now.Name == "" {
			types = append(types, now.Type)
		}
	}
	c.checkSubtypes(p, p.old.Type, types...)
	c.compareMember(p)
}
