package pynwb

// These find the flaws of the class that PyNWB makes for a type.

import (
	"cmp"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// members goes through what the type adds to outer or changes in it.
func (c *madeClass) members(outer place) {
	for _, p := range outer.inside() {
		if p.Member == p.old {
			continue
		}
		c.need(p, p.Type)
		c.oneValue(p)
		c.handWritten(p)
		c.shapes(p)
		switch {
		case p.old != nil:
			c.restated(p)
		case p.isTop() && p.Type == "" && p.Kind != schema.Attribute && is(c.Type, "SimpleMultiContainer"):
			c.add(failsIfSet, p, "give it a type", "a SimpleMultiContainer takes only typed members")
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

// data sorts out an attribute or untyped dataset that the type adds.
func (c *madeClass) data(p place) {
	// hdmf has no Python type for a scalar unless the language names its dtype.
	isScalar := p.Shapes == nil || p.Shape == "()" && p.DType != "binary"
	stored := storedType(p.Member)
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
	case p.Kind != schema.Attribute && !hasPlainDType(p.Member, &stored): // an attribute is always cached with one
		c.add(unmade, p, "give it either", "%q of %s has neither a shape nor a plain dtype", p.path, c.Name)
	case p.Default != nil && p.mayLackOuter() && (stored.Kind == dtype.Uint || stored.Kind == dtype.Int && stored.Size == 8):
		c.add(failsIfAbsent, p, "make it `int32`, or remove the default", "it refuses its own default for %s", cmp.Or(p.DType, p.Numpy))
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
		target := schema.Find(c.Namespace, p.Target)
		if target != nil && !isStandard(target) && (target == c.Type || c.find(func(other *madeClass) bool { return other.Type == target }) == nil) {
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

// hasPlainDType reports whether the cached schema gives m, which is stored as
// pin, a dtype that is neither a reference nor a compound.
func hasPlainDType(m *schema.Member, pin *dtype.Type) bool {
	if m.DType == "" {
		return m.Numpy != "" && !isNumPyOnly(pin.Kind) && !isHalf(pin) && pin.Kind != dtype.Opaque && pin.Kind != dtype.Struct
	}
	return m.DType != "reference" && m.DType != "compound" && !isHalf(pin)
}
