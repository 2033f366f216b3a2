package spec

import (
	"math"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/spec/internal/document"
)

// shapes reads the keys shape and dims of n. It returns nil if they are absent
// or faulty.
func (f *file) shapes(n *node) []Shape {
	if v := n.Get("shape"); v != nil && v.Value == "scalar" {
		if !isV3(f.language) {
			f.report(ruleKeyVersion, v.Place, "`shape: scalar` is new in language 3.0").
				cure("leave the shape out, or start the file with `# hdmf-schema-language 3.0.0`")
		}
		if dims := n.Get("dims"); dims != nil && (dims.Kind != document.List || len(dims.Items) > 0) {
			f.report(ruleShapeRank, n.KeyPlace("dims"), "a scalar has no dimensions to name").cure("remove `dims`")
		}
		return []Shape{{}}
	}
	lengths, okShape := f.alternatives(n, "shape")
	dims, okDims := f.alternatives(n, "dims")
	if !okShape {
		return nil
	}
	if lengths == nil {
		for _, names := range dims {
			lengths = append(lengths, slices.Repeat([]*node{{}}, len(names)))
		}
	}
	var shapes []Shape
	for _, items := range lengths {
		s, ok := f.shape(items)
		if !ok {
			return nil
		}
		shapes = append(shapes, s)
	}
	if okDims && dims != nil {
		f.nameDims(n, shapes, dims)
	}
	return shapes
}

// alternatives reads a list, or a list of lists, as a list of lists.
func (f *file) alternatives(n *node, key string) (lists [][]*node, ok bool) {
	v := n.Get(key)
	if v == nil {
		return nil, true
	}
	if v.Kind != document.List {
		d := f.report(ruleShapeInvalid, n.KeyPlace(key), "`%s` must be a list, not %s", key, describe(v))
		d.cure("write `%s: [...]` with an entry for each dimension", key)
		if v.Scalar() && isIdentifier("_"+v.Text) {
			d.cure("write `%s: [%s]`", key, v.Text)
			d.suggest(v.Text, []string{"scalar"})
		} else if strings.HasPrefix(v.Text, "(") {
			d.cure("write a list in square brackets, with `null` for any length")
		}
		return nil, false
	}
	if !slices.ContainsFunc(v.Items, func(item *node) bool { return item.Kind == document.List }) {
		lists = [][]*node{v.Items}
	} else {
		for _, item := range v.Items {
			if item.Kind != document.List {
				f.report(ruleShapeInvalid, item.Place, "`%s` mixes lists with single entries", key).cure("make each alternative a list")
				return nil, false
			}
			lists = append(lists, item.Items)
		}
	}
	const maxAlternatives = 100
	if len(lists) > maxAlternatives {
		f.report(ruleLimit, n.KeyPlace(key), "`%s` has more alternatives than the limit of %d", key, maxAlternatives)
		return nil, false
	}
	if slices.ContainsFunc(lists, func(l []*node) bool { return len(l) > dtype.MaxRank }) {
		f.report(ruleLimit, n.KeyPlace(key), "the rank is above the limit of %d dimensions", dtype.MaxRank)
		return nil, false
	}
	return lists, true
}

func (f *file) shape(items []*node) (s Shape, ok bool) {
	elements := int64(1)
	for _, item := range items {
		n, isInt := item.Value.(int64)
		switch {
		case item.Kind == document.Null:
			n = Any
		case !isInt || n < 0:
			d := f.report(ruleShapeInvalid, item.Place, "%s is not a length", describe(item))
			d.cure("write a whole number without quotes, or `null` for any length")
			if strings.EqualFold(item.Text, "none") || n < 0 {
				d.cure("did you mean `null`?")
			}
			return s, false
		case n > math.MaxInt/elements:
			f.report(ruleLimit, item.Place, "the shape has more elements than the limit of %d", math.MaxInt)
			return s, false
		case n == 0:
			f.report(ruleShapeEmpty, item.Place, "with a length of 0 there is no room for data").cure("write `null` for any length")
		default:
			elements *= n
		}
		s.Lengths = append(s.Lengths, int(n))
	}
	return s, true
}

// nameDims gives the shapes their dimension names, as far as the two line up.
func (f *file) nameDims(n *node, shapes []Shape, dims [][]*node) {
	nested := func(key string) bool {
		v := n.Get(key)
		return v != nil && len(v.Items) > 0 && v.Items[0].Kind == document.List
	}
	at := n.KeyPlace("shape")
	if n.Get("shape") != nil && len(n.Get("dims").Items) != len(n.Get("shape").Items) {
		// hdmf compares just these two lengths, and refuses the schema.
		what := "dimensions"
		if nested("dims") || nested("shape") {
			what = "entries"
		}
		f.report(ruleShapeRank, at, "`shape` has %d %s and `dims` has %d", len(n.Get("shape").Items), what, len(n.Get("dims").Items)).
			cure("give each dimension of each shape one name and one length")
		return
	}
	if !slices.EqualFunc(shapes, dims, func(s Shape, names []*node) bool { return len(s.Lengths) == len(names) }) {
		f.report(ruleShapeDims, n.KeyPlace("dims"), "`dims` does not line up with the alternatives of `shape`").
			cure("give each alternative a list of its own, with one name for each length")
	}
	for i, names := range dims {
		if j := slices.IndexFunc(names, func(name *node) bool { return name.Kind > document.String }); j >= 0 {
			f.report(ruleShapeInvalid, names[j].Place, "the name of a dimension must be text, not %s", describe(names[j])).cure("put it in quotes")
			return
		}
		if len(dims) == len(shapes) && len(names) == len(shapes[i].Lengths) {
			for _, name := range names {
				if name.Kind == document.Null {
					name = new(node) // however it is spelled
				}
				shapes[i].Dims = append(shapes[i].Dims, name.Text)
			}
		}
	}
}

// within reports whether one of the shapes allows every array that s allows.
func (s Shape) within(shapes []Shape) bool {
	return shapes == nil || slices.ContainsFunc(shapes, func(outer Shape) bool {
		return slices.EqualFunc(s.Lengths, outer.Lengths, func(n, bound int) bool { return bound == Any || n == bound })
	})
}

func shapesLabel(shapes []Shape) string {
	labels := make([]string, len(shapes))
	for i, s := range shapes {
		labels[i] = s.String()
		if len(s.Lengths) == 0 {
			labels[i] = "scalar"
		}
	}
	return strings.Join(labels, " or ")
}
