package breaking

import (
	"slices"

	"github.com/hdmfgen/hdmfgen/gen/internal/mapping"
	"github.com/hdmfgen/hdmfgen/internal/flatten"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/spec"
)

// compareData compares the dtype, shapes and values of a dataset or attribute.
// full is p with what it takes from included types.
func (c *fileComparison) compareData(p, full pair) {
	old, now := full.old, full.new
	// For an include, compare only what it states in either schema. The rest comes
	// from the included type, which is compared on its own.
	own := p.new.Type == nil
	if (own || !p.new.DType.IsZero() || !p.old.DType.IsZero()) && !c.dtypeTakes(p, now.DType, old.DType) {
		c.report(p, ruleDType, "now has dtype %s, and had %s", mapping.DescribeDType(now.DType), mapping.DescribeDType(old.DType))
	}
	if (own || p.new.ShapeStated || p.old.ShapeStated) && !shapesTake(shapesOf(now), shapesOf(old)) {
		c.report(p, ruleShape, "now has shape %s, and had %s", describeShapes(now), describeShapes(old))
	}
	switch {
	case !own && p.new.Value == nil && p.new.Default == nil && p.old.Default == nil:
	case now.Value != nil && old.Value == nil:
		c.report(p, ruleValue, "is now fixed to %s", mapping.DescribeValue(now.Value))
	case now.Value != nil && !sameValue(now.Value, old.Value):
		c.report(p, ruleValue, "is now fixed to %s, and was fixed to %s", mapping.DescribeValue(now.Value), mapping.DescribeValue(old.Value))
	case old.Default != nil && now.Quantity.Min == 0 && !sameValue(now.Default, old.Default):
		c.report(p, ruleDefault, "now has the default %s, and had %s", mapping.DescribeValue(now.Default), mapping.DescribeValue(old.Default))
	}
}

// sameValue also counts 1 and 1.0 as the same, for a dtype that was widened.
func sameValue(a, b any) bool {
	return flatten.SameValue(a, b) || mapping.DescribeValue(a) == mapping.DescribeValue(b)
}

// shapesOf returns the shapes that m's data has in a file, or nil for any.
func shapesOf(m *spec.Member) []spec.Shape {
	if d := m.DType; d.Name == "binary" && (d.Numpy == "" || d.Numpy == "|V1") && m.Scalar() {
		return []spec.Shape{{Lengths: []int{spec.Any}}}
	}
	return flatten.Shapes(m)
}

// describeShapes leaves out the names of dimensions, which make no difference.
func describeShapes(m *spec.Member) string {
	if shapes := shapesOf(m); shapes == nil || m.Scalar() && m.DType.Name != "binary" {
		return mapping.DescribeShapes(shapes)
	}
	return flatten.JoinShapes(shapesOf(m))
}

// shapesTake reports whether all data of the old shapes has one of the new.
func shapesTake(now, old []spec.Shape) bool {
	if now == nil || old == nil {
		return now == nil
	}
	for _, was := range old {
		takes := func(is spec.Shape) bool {
			return slices.EqualFunc(is.Lengths, was.Lengths, func(n, m int) bool { return n == spec.Any || n == m })
		}
		if !slices.ContainsFunc(now, takes) {
			return false
		}
	}
	return true
}

// dtypeTakes reports whether all data of the old dtype is valid under the new.
func (c *fileComparison) dtypeTakes(p pair, now, old spec.DType) bool {
	switch {
	case now.IsZero():
		return true
	case now.Numpy != "" && now.Numpy != old.Numpy:
		return false
	case now.Name == "":
		return true
	case now.Name == "reference":
		if old.Name != "reference" || now.Region != old.Region || !c.takes(now.Target, old.Target) {
			return false
		}
		c.checkSubtypes(p, old.Target, now.Target)
		return true
	case now.Name == "compound":
		// hdmf matches fields by position, and lets a file have more at the end.
		return len(now.Fields) <= len(old.Fields) && slices.EqualFunc(now.Fields, old.Fields[:len(now.Fields)],
			func(now, old spec.Field) bool { return now.Name == old.Name && c.dtypeTakes(p, now.DType, old.DType) })
	case now.Name == old.Name:
		return true
	case now.Name == "isodatetime" || now.Name == "binary" || now.Name == "ascii" && old.Name == "text":
		return false
	}
	// A dtype's width is a minimum, so it is enough to try the narrowest type that
	// the old one allowed.
	narrowest, ok := dtype.FromName(old.Name)
	if pinned, err := dtype.Parse(old.Numpy); err == nil {
		narrowest, ok = pinned, true
	}
	return ok && narrowest.Satisfies(now.Name)
}
