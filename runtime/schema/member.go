package schema

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// Any is a length or a count without a bound.
const Any = -1

// Member is an object or one of its members. Nothing changes it once built.
type Member struct {
	Rule
	// Key is the last element of the rule's path, and Label the plain name. An
	// unnamed member has no Label.
	Key, Label string
	// Min and Max bound how often the member occurs.
	Min, Max int
	// Shapes are the allowed shapes; nil allows any.
	Shapes [][]int
	// NarrowFloats is that of the namespace which states the member's dtype.
	NarrowFloats bool
	// Attrs and Children are in schema order, inherited ones first.
	Attrs, Children []*Member
}

// Attr returns the attribute of that name, or nil. m may be nil.
func (m *Member) Attr(name string) *Member {
	if m == nil {
		return nil
	}
	return labelled(m.Attrs, name)
}

// Child returns the group, dataset or link of that name, or nil. m may be nil.
func (m *Member) Child(name string) *Member {
	if m == nil {
		return nil
	}
	return labelled(m.Children, name)
}

// SlotFor returns the unnamed member of the group m that is nearest to t, or
// nil. Both may be nil.
func (m *Member) SlotFor(t *Type) *Member {
	if m == nil || t == nil {
		return nil
	}
	for _, ancestor := range Lineage(t) {
		for _, slot := range m.Children {
			if slot.Label == "" && slot.Kind != Link && slot.Type == ancestor {
				return slot
			}
		}
	}
	return nil
}

func labelled(members []*Member, name string) *Member {
	for _, m := range members {
		if m.Label == name && name != "" {
			return m
		}
	}
	return nil
}

// Of returns the members of t, inherited ones included.
func Of(t *Type) *Member { return resolve(t).root }

// Parent returns the type that t extends, or nil.
func Parent(t *Type) *Type { return resolve(t).parent }

// DefaultName returns the name that t fixes or suggests for its objects, or "".
func DefaultName(t *Type) string { return cmp.Or(Of(t).Name, Of(t).DefaultName) }

// Is reports whether t is, or extends, the type named "namespace:Name".
func Is(t *Type, qualified string) bool {
	return t != nil && slices.Contains(resolve(t).lineage, qualified)
}

// Lineage returns the qualified names of t and its ancestors, nearest first.
func Lineage(t *Type) []string { return resolve(t).lineage }

// Find returns the type named "namespace:Name" in ns or its imports, or nil.
func Find(ns *Namespace, qualified string) *Type {
	space, name, _ := strings.Cut(qualified, ":")
	if ns.Name == space {
		return ns.Type(name)
	}
	for _, imported := range ns.Imports {
		if t := Find(imported, qualified); t != nil {
			return t
		}
	}
	return nil
}

type resolved struct {
	root    *Member
	parent  *Type
	lineage []string
}

func resolve(t *Type) *resolved {
	if r := t.resolved.Load(); r != nil {
		return r
	}
	r := &resolved{root: &Member{}, lineage: []string{t.Namespace.Name + ":" + t.Name}}
	if t.Parent != "" {
		r.parent = Find(t.Namespace, t.Parent)
	}
	if r.parent != nil {
		r.root = Of(r.parent)
		r.lineage = append(r.lineage, Lineage(r.parent)...)
	}
	for _, rule := range t.Rules {
		elems, attr, isAttr := Split(rule.Path)
		if isAttr {
			elems = append(elems, attr)
		}
		r.root = with(r.root, elems, rule, t.Namespace.NarrowFloats)
	}
	t.resolved.CompareAndSwap(nil, r)
	return t.resolved.Load()
}

// with returns a copy of m in which the member at elems follows rule. What is
// not on the way there stays shared with m.
func with(m *Member, elems []string, rule Rule, narrow bool) *Member {
	out := *m
	if len(elems) == 0 {
		if out.Kind != rule.Kind {
			out.Attrs, out.Children = nil, nil
		}
		out.Rule, out.NarrowFloats = rule, narrow
		out.Min, out.Max = bounds(rule.Quantity)
		out.Shapes = parseShapes(rule.Shape)
		return &out
	}
	list := &out.Children
	if len(elems) == 1 && rule.Kind == Attribute {
		list = &out.Attrs
	}
	*list = slices.Clone(*list)
	i := slices.IndexFunc(*list, func(c *Member) bool { return c.Key == elems[0] })
	if i < 0 {
		added := &Member{Key: elems[0]}
		if !strings.HasPrefix(added.Key, "*") {
			added.Label = Unescape(added.Key)
		}
		i, *list = len(*list), append(*list, added)
	}
	(*list)[i] = with((*list)[i], elems[1:], rule, narrow)
	return &out
}

func bounds(quantity string) (least, most int) {
	switch quantity {
	case "?":
		return 0, 1
	case "*":
		return 0, Any
	case "+":
		return 1, Any
	}
	if n, err := strconv.Atoi(quantity); err == nil {
		return n, n
	}
	return 1, 1
}

// InSlot returns the members of an object of type t that fills slot: the
// type's own, overlaid with what the slot adds or changes. The slot's dtype,
// shape and value count where it has them. slot may be nil.
func InSlot(t *Type, slot *Member) *Member {
	own := Of(t)
	if slot == nil || slot.Kind != own.Kind {
		return own
	}
	if slot.Kind == Group && len(slot.Attrs)+len(slot.Children) == 0 {
		return own
	}
	out := *own
	if slot.DType != "" || slot.Numpy != "" {
		out.DType, out.Numpy, out.Target, out.Fields = slot.DType, slot.Numpy, slot.Target, slot.Fields
		out.NarrowFloats = slot.NarrowFloats
		if slot.Numpy == "" && own.Numpy != "" {
			out.Numpy = own.Numpy
		}
	}
	if slot.Shapes != nil {
		out.Shape, out.Shapes = slot.Shape, slot.Shapes
	}
	if slot.Value != nil || slot.Default != nil {
		out.Value, out.Default = slot.Value, slot.Default
	}
	out.Attrs, out.Children = overlay(own.Attrs, slot.Attrs), overlay(own.Children, slot.Children)
	return &out
}

func overlay(own, changes []*Member) []*Member {
	if len(changes) == 0 {
		return own
	}
	out := slices.Clone(own)
	for _, change := range changes {
		i := slices.IndexFunc(out, func(m *Member) bool { return m.Key == change.Key })
		if i < 0 {
			out = append(out, change)
			continue
		}
		merged := *change
		if old := out[i]; old.Kind == change.Kind {
			merged.Attrs, merged.Children = overlay(old.Attrs, change.Attrs), overlay(old.Children, change.Children)
		}
		out[i] = &merged
	}
	return out
}
