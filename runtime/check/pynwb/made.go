package pynwb

// PyNWB makes a class for each type of an extension, unless the extension's own
// Python package is imported. This file works out from a type alone what is
// wrong with that class. Writes and hdmfgen check both go by it.

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// effect says which files a flaw spoils.
type effect uint8

const (
	unmade          effect = iota // there is no class, nor one for a type that names this one
	failsAlways                   // no object of the type opens
	failsIfSet                    // none opens that has the member
	failsIfAbsent                 // none opens that lacks it
	failsIfArray                  // none opens in which it is an array
	failsIfScalar                 // none opens in which it is a scalar
	failsIfBoth                   // none opens that has it and another object of its type
	failsAsOneValue               // as failsIfSet, but a write goes by the stored type
	dropped                       // the class does not show the member
	overshadowed                  // as dropped, for an attribute with the name of another member, which is a mistake in any schema
	mixedUp                       // the class takes it for something else, which does no harm while their values agree
)

// flaw is one thing that is wrong with the class for a type.
type flaw struct {
	effect effect
	// place is that of the member at fault, or the root.
	place
	// why follows "PyNWB cannot open the file, since" or "PyNWB does not show this, since".
	why, cure string
	// origin is the type whose definition is at fault.
	origin *schema.Type
}

// madeClass is the class for one type, with the flaws that it does not inherit.
type madeClass struct {
	*schema.Type
	all    *madeClasses
	flaws  []flaw
	making bool
	// needs has the types whose classes are made before this one.
	needs map[*schema.Type]bool
}

// madeClasses has the classes that have been asked for.
type madeClasses struct {
	byType map[*schema.Type]*madeClass
}

func (all *madeClasses) class(t *schema.Type) *madeClass {
	if c := all.byType[t]; c != nil {
		return c
	}
	if all.byType == nil {
		all.byType = map[*schema.Type]*madeClass{}
	}
	c := &madeClass{Type: t, all: all, making: true, needs: map[*schema.Type]bool{}}
	all.byType[t] = c
	root := place{Member: schema.Of(t)}
	if parent := schema.Parent(t); parent != nil {
		root.old = schema.Of(parent)
	}
	c.need(root, t.Parent)
	c.need(root, root.Target)
	c.oneValue(root)
	c.members(root)
	c.nestedReferences(root)
	c.names(root)
	c.counts(root)
	c.making = false
	return c
}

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
	for _, m := range p.Attrs {
		places = append(places, place{m, p.old.Attr(m.Label), p.path + "@" + m.Label, &p})
	}
	for _, m := range p.Children {
		inner := place{m, nil, strings.TrimPrefix(p.path+"/"+m.Label, "/"), &p}
		if p.old != nil {
			if i := slices.IndexFunc(p.old.Children, func(old *schema.Member) bool { return old.Key == m.Key }); i >= 0 {
				inner.old = p.old.Children[i]
			}
		}
		places = append(places, inner)
	}
	return places
}

func (p place) isTop() bool { return p.outer != nil && p.outer.outer == nil }

func (p place) isBelowUnnamed() bool {
	return p.outer != nil && p.outer.outer != nil && (p.outer.Label == "" || p.outer.isBelowUnnamed())
}

func (c *madeClass) add(e effect, p place, cure, why string, args ...any) {
	c.flaws = append(c.flaws, flaw{e, p, fmt.Sprintf(why, args...), cure, c.Type})
}

// unmade returns the flaw that leaves no class, or nil.
func (c *madeClass) unmade() *flaw {
	if i := slices.IndexFunc(c.flaws, func(f flaw) bool { return f.effect == unmade }); i >= 0 {
		return &c.flaws[i]
	}
	return nil
}

// need makes the class of a type that is named at p, as PyNWB does before c.
func (c *madeClass) need(p place, qualified string) {
	other := schema.Find(c.Namespace, qualified)
	if other == nil || isStandard(other) {
		return
	}
	theirs := c.all.class(other)
	c.needs[other] = true
	maps.Copy(c.needs, theirs.needs)
	if theirs.making {
		c.add(unmade, p, "name one of its ancestors", "the type %s leads back to itself", other.Name)
	} else if f := theirs.unmade(); f != nil {
		c.flaws = append(c.flaws, flaw{unmade, p, f.why, f.cure, f.origin})
	}
}

// members goes through what the type adds to outer or changes in it.
func (c *madeClass) members(outer place) {
	for _, p := range outer.inside() {
		if p.Member == p.old {
			continue
		}
		c.need(p, p.Type)
		c.oneValue(p)
		switch {
		case p.old != nil:
		case p.isInInclude():
			if !c.isKnownToInclude(p) && c.isKnownToInclude(outer) {
				c.add(dropped, p, "define a subtype that has it, and include that", "it is added to an included type")
			}
		case p.Kind == schema.Attribute && !p.isTop() && outer.old != nil:
			c.add(dropped, p, "declare it on the type itself, or on a new member", "it is added to an inherited member")
		case p.Type == "" && p.Kind != schema.Group:
			c.data(p)
		}
		c.members(p)
	}
}

func (p place) isInInclude() bool {
	return p.outer != nil && (p.outer.Type != "" || p.outer.isInInclude())
}

// isKnownToInclude reports whether the class of an included type has a place for
// the member at p, if that is inside one.
func (c *madeClass) isKnownToInclude(p place) bool { return !p.isInInclude() || c.ofInclude(p) != nil }

// ofInclude returns what the included type around p has for it, or nil.
func (c *madeClass) ofInclude(p place) *schema.Member {
	var outer *schema.Member
	if p.outer.Type != "" {
		outer = schema.Of(schema.Find(c.Namespace, p.outer.Type))
	} else {
		outer = c.ofInclude(*p.outer)
	}
	if p.Kind == schema.Attribute {
		return outer.Attr(p.Label)
	}
	return cmp.Or(outer.Child(p.Label), outer.SlotFor(schema.Find(c.Namespace, p.Type)))
}

// oneValue checks a dataset type, or an include of one, that is a scalar.
func (c *madeClass) oneValue(p place) {
	t := c.Type
	if p.outer != nil {
		t = schema.Find(c.Namespace, p.Type)
	}
	if t == nil || p.Kind != schema.Dataset || p.old != nil && p.DType == p.old.DType && p.Numpy == p.old.Numpy && p.Shape == p.old.Shape {
		return
	}
	m := schema.InSlot(t, p.Member)
	stored := storedType(m)
	if (p.DType != "" || p.Numpy != "" || p.Shapes != nil) && m.Shape == "()" && m.DType != "binary" && isPlainData(t) && isRefusedAlone(&stored) {
		c.add(failsAsOneValue, p, "give it a shape, or another dtype", "its class takes no single %s", cmp.Or(m.Numpy, m.DType))
	}
}

// data sorts out an attribute or untyped dataset that the type adds.
func (c *madeClass) data(p place) {
	// hdmf has no Python type for a scalar unless the language names its dtype.
	isScalar := p.Shapes == nil || p.Shape == "()" && p.DType != "binary"
	pin, _ := dtype.Parse(p.Numpy)
	switch {
	case p.Kind == schema.Attribute && p.DType == "reference":
		if p.isTop() {
			c.need(p, p.Target)
		}
		if !isScalar {
			c.add(failsIfSet, p, "declare it as a dataset", "it does not resolve an attribute that is an array of references")
		} else if p.Shapes == nil {
			c.add(failsIfArray, p, "write `shape: scalar`", whyNoShape)
		}
	case !isScalar:
		if hasScalarAmongShapes(p.Member) && p.Value == nil {
			c.add(failsIfScalar, p, cureScalarAmongShapes, "it takes a member with a shape for an array")
		}
	case p.DType == "isodatetime" && p.Value == nil:
		c.add(failsIfSet, p, "declare it as text, or as an array", "it does not parse a scalar date in an extension")
	case p.Kind != schema.Attribute && !hasPlainDType(p.Member, &pin): // an attribute is always cached with one
		c.add(unmade, p, "give it either", "%q of %s has neither a shape nor a plain dtype", p.path, c.Name)
	case p.Shapes == nil && p.DType != "binary" && p.Value == nil:
		c.add(failsIfArray, p, "state its shape, or `shape: scalar`", whyNoShape)
	}
}

const (
	whyNoShape            = "it takes a member with no shape for a scalar"
	cureScalarAmongShapes = "allow a scalar or arrays, and not both"
)

// nestedReferences checks the attributes of members. PyNWB needs the class of
// their target, and yet makes that only if something else in the type names it.
func (c *madeClass) nestedReferences(root place) {
	for _, p := range fields(root) {
		if p.isTop() || p.Kind != schema.Attribute || p.old != nil || p.outer.old != nil {
			continue
		}
		if target := schema.Find(c.Namespace, p.Target); target != nil && !isStandard(target) && !c.needs[target] {
			c.add(unmade, p, "make it an attribute of the type itself, or a link", "it has no class for %s when it comes to %q", target.Name, p.path)
		}
	}
}

func hasScalarAmongShapes(m *schema.Member) bool {
	return len(m.Shapes) > 1 && m.DType != "binary" && slices.ContainsFunc(m.Shapes, func(shape []int) bool { return len(shape) == 0 })
}

// counts checks the unnamed members for which the class takes one object. hdmf
// gives it all those of their group that have the type, named ones too.
func (c *madeClass) counts(root place) {
	for _, p := range fields(root) {
		if p.Label != "" || p.Max == schema.Any || c.isColumn(p) {
			continue
		}
		rival := slices.IndexFunc(p.outer.inside(), func(other place) bool {
			isFound := schema.Is(schema.Find(c.Namespace, other.Type), p.Type)
			if p.Kind == schema.Link {
				isFound = other.Kind == schema.Link && other.Type == p.Type
			}
			return isFound && other.Member != p.Member && (p.old == nil || other.old == nil)
		})
		switch {
		case p.Max > 1 && p.old == nil:
			c.add(failsIfSet, p, "write `quantity: '+'`", "its class takes one object for a quantity that is a number")
		case rival >= 0:
			c.add(failsIfBoth, p, "give it a name", "its class takes one object, and finds all of that type in the group")
		}
	}
}

// hasPlainDType reports whether the cached schema gives m, whose dtype_numpy is
// pin, a dtype that is neither a reference nor a compound.
func hasPlainDType(m *schema.Member, pin *dtype.Type) bool {
	if m.DType == "" {
		return m.Numpy != "" && !isNumPyOnly(pin.Kind) && !isHalf(pin) && pin.Kind != dtype.Opaque && pin.Kind != dtype.Struct
	}
	return m.DType != "reference" && m.DType != "compound" && !isHalf(pin)
}
