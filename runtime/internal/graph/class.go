package graph

import (
	"context"
	"fmt"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// class is what the bindings make of an entry.
type class struct {
	// typ is the type that the entry is read as, or nil.
	typ *schema.Type
	// slot is the member of its parent that it fills, or nil, and member is
	// the slot together with the type.
	slot, member *schema.Member
}

// Type returns the type that e is read as, or nil.
func (e *Entry) Type(ctx context.Context) (*schema.Type, error) {
	c, err := e.classify(ctx)
	return c.typ, err
}

// Member returns the slot that e fills and all the rules for e. Either may be nil.
func (e *Entry) Member(ctx context.Context) (slot, whole *schema.Member, err error) {
	c, err := e.classify(ctx)
	return c.slot, c.member, err
}

// StoredType returns the type that the file gives the object, or "" for none.
func (e *Entry) StoredType() (namespace, name string) {
	namespace, name, _ = schema.StoredType(e.Node(), e.File.TypeKey(), nil)
	return namespace, name
}

// Describe says what is at e, to follow "is".
func (e *Entry) Describe() string {
	kind := "group"
	if e.Node().Kind != driver.Group {
		kind = "dataset"
	}
	space, name := e.StoredType()
	switch {
	case name == "":
		return "a " + kind + " that has no type"
	case e.File.schema.Load().Lookup(space, name) == nil:
		return fmt.Sprintf("a %s of the type %q in %q, whose bindings were not given; pass their Namespace() to Open", kind, name, space)
	}
	return fmt.Sprintf("a %s of the type %s", kind, name)
}

func (e *Entry) classify(ctx context.Context) (class, error) {
	f := e.File
	f.tree.Lock()
	known, parent, name, n := e.class, e.parent, e.name, e.node
	f.tree.Unlock()
	if known != nil {
		return *known, nil
	}
	var c, outer class
	var err error
	if parent != nil {
		if outer, err = parent.classify(ctx); err != nil {
			return c, err
		}
	}
	c.slot = outer.member.Child(name)
	space, stored, _ := schema.StoredType(n, f.TypeKey(), c.slot)
	if stored != "" {
		if c.typ, err = f.Lookup(ctx, space, stored); err != nil {
			return c, err
		}
	}
	if c.slot != nil {
		// A slot of a later release may ask for a subtype of what older files hold.
		if asked := f.typeNamed(c.slot.Type); suits(asked, n) && (c.typ == nil || schema.Is(asked, schema.Lineage(c.typ)[0])) {
			c.typ = asked
		}
	} else if stored != "" {
		if c.typ == nil {
			c.typ = f.guess(outer.member, n)
		}
		c.slot = outer.member.SlotFor(c.typ)
	}
	if !suits(c.typ, n) {
		c.typ = nil
	}
	return e.setClass(c), nil
}

func (e *Entry) setClass(c class) class {
	c.member = c.slot
	if c.typ != nil {
		c.member = schema.InSlot(c.typ, c.slot)
	}
	e.File.tree.Lock()
	defer e.File.tree.Unlock()
	e.class = &c
	return c
}

// reclassify forgets the types of the entries at and below e that have no object.
func (e *Entry) reclassify() {
	if e.loaded.Object == nil {
		e.class = nil
	}
	for _, child := range e.children {
		child.reclassify()
	}
}

// suits reports whether n is the kind of object that t describes.
func suits(t *schema.Type, n *driver.Node) bool { return t != nil && schema.Of(t).Kind.Describes(n) }

// guess picks, for an object of an unknown type, the unnamed member of group
// whose attributes it has most of.
func (f *File) guess(group *schema.Member, n *driver.Node) (best *schema.Type) {
	if group == nil {
		return nil
	}
	bestScore := 0
	for _, m := range group.Children {
		t := f.typeNamed(m.Type)
		if m.Label != "" || !suits(t, n) {
			continue
		}
		score := 0
		for _, a := range schema.Of(t).Attrs {
			if n.Attr(a.Label) != nil {
				score++
			} else if a.Min > 0 {
				score--
			}
		}
		if best == nil || score > bestScore {
			best, bestScore = t, score
		}
	}
	return best
}

func (f *File) typeNamed(qualified string) *schema.Type {
	if space, name, ok := strings.Cut(qualified, ":"); ok {
		return f.schema.Load().Lookup(space, name)
	}
	return nil
}

// Lookup returns the binding of a stored type or else that of its nearest
// ancestor, going by the cached schema. It is nil if there is neither.
func (f *File) Lookup(ctx context.Context, namespace, name string) (*schema.Type, error) {
	if t := f.schema.Load().Lookup(namespace, name); t != nil {
		return t, nil
	}
	parents, err := f.Parents(ctx)
	if err != nil {
		return nil, err
	}
	qualified := namespace + ":" + name
	if _, cached := parents[qualified]; !cached {
		// Some writers name a namespace that merely imports the type.
		return f.schema.Load().Lookup("", name), nil
	}
	for range len(parents) {
		if qualified = parents[qualified]; qualified == "" {
			break
		}
		if t := f.typeNamed(qualified); t != nil {
			return t, nil
		}
	}
	return nil, nil
}
