package table

import (
	"context"
	"errors"
	"io/fs"

	"github.com/hdmfgen/hdmfgen/runtime/internal/graph"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// childOf returns the object of that name in the group s, or nil, whether a field
// or a set holds it.
func childOf(ctx context.Context, s *graph.State, name string) (graph.Object, error) {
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
func fieldFor(s *graph.State, name string, t *schema.Type) *graph.Field {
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

// canHold reports whether setChild would find a place for such an object.
func canHold(s *graph.State, name string, child graph.Object) bool {
	return fieldFor(s, name, child.HDMFType()) != nil
}

// setChild puts an object in the field or set where it belongs. See canHold.
func setChild(s *graph.State, name string, child graph.Object) {
	f := fieldFor(s, name, child.HDMFType())
	if f.Form != graph.Many {
		s.Assign(f, child)
		return
	}
	s.Assign(f, new(graph.Set)) // which a field that has a set already ignores
	s.Values()[f.Index].Set().Change(name, graph.Change{Object: child})
}
