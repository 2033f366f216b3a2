package graph

import (
	"context"
	"errors"
	"io/fs"

	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// These methods reach a field by the name of its member, for package table, which
// works with the bindings of any schema.

// Binding returns the binding of the object's type.
func (s *State) Binding() *Binding { return BindingOf(s.Type()) }

// Values returns what the object's fields hold now.
func (s *State) Values() Record {
	o := s.Object()
	values, _ := new(Writer).Capture(o, BindingOf(o.HDMFType()).Empty)
	return values
}

// Assign sets the field f to a value of the kind that a Record has for it.
func (s *State) Assign(f *Field, value any) {
	o := s.Object()
	o.(fielded).HDMFRead(&Reader{binding: BindingOf(o.HDMFType()), values: Record{{Held: value}}, only: f})
}

// Child returns the object of that name in the group, or nil, whether a field
// or a set holds it.
func (s *State) Child(ctx context.Context, name string) (Object, error) {
	root, values := s.Binding().Root, s.Values()
	if p := root.Child(name); p != nil && p.Field != nil {
		return values[p.Field.Index].Object(), nil
	}
	for _, f := range root.Sets {
		if o, err := values[f.Index].Set().Get(ctx, name); !errors.Is(err, fs.ErrNotExist) {
			return o, err
		}
	}
	return nil, nil
}

// fieldFor returns the field or set for an object of that name and type, or nil.
func (s *State) fieldFor(name string, t *schema.Type) *Field {
	root := s.Binding().Root
	p := root.Child(name)
	switch {
	case p == nil:
		return root.SetFor(t)
	case p.Field != nil && p.Field.Holds(t):
		return p.Field
	}
	return nil
}

// CanHold reports whether SetChild would find a place for such an object.
func (s *State) CanHold(name string, child Object) bool {
	return s.fieldFor(name, child.HDMFType()) != nil
}

// SetChild puts an object in the field or set where it belongs. See CanHold.
func (s *State) SetChild(name string, child Object) {
	f := s.fieldFor(name, child.HDMFType())
	if f.Form != Many {
		s.Assign(f, child)
		return
	}
	s.Assign(f, new(Set)) // which a field that has a set already ignores
	s.Values()[f.Index].Set().Change(name, Change{Object: child})
}
