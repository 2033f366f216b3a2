package hdmf

import (
	"context"
	"fmt"
	"iter"
	"reflect"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/internal/graph"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// Find yields every stored object of f that is a T or extends it, as [As] would give
// it. Each comes once, in the order of their paths, however many links lead to it.
// Find also looks inside objects whose bindings were not given, and behind external
// links if those are followed. It loads only the objects that it yields.
//
// An error concerns one place in the file, and Find goes on after it. As with [Get],
// an object whose stored values do not fit comes with an error.
func Find[T Object](ctx context.Context, f *File) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for x, err := range find(ctx, f, reflect.TypeFor[T](), typeOf[T]()) {
			if t, _ := As[T](x); !yield(t, err) {
				return
			}
		}
	}
}

// find yields the objects that a variable of type to can hold. declared is the schema
// type that to points to, or nil for an interface.
func find(ctx context.Context, f *File, to reflect.Type, declared *schema.Type) iter.Seq2[graph.Object, error] {
	return func(yield func(graph.Object, error) bool) {
		if err := prepareToFind(f, to, declared); err != nil {
			yield(nil, err)
			return
		}
		for e, err := range f.file.Walk(ctx) {
			var x graph.Object
			if err == nil {
				x, err = objectIfOf(ctx, e, to)
			}
			if err != nil {
				err = fmt.Errorf("%s: %w", f.file.Location, err)
			}
			if (x != nil || err != nil) && !yield(x, err) || err != nil && ctx.Err() != nil {
				return
			}
		}
	}
}

// prepareToFind makes sure that f is read with bindings in which there is something to find.
func prepareToFind(f *File, to reflect.Type, declared *schema.Type) error {
	if f.isNil() {
		return errNilFile
	}
	if declared != nil {
		return f.file.Use(declared.Namespace)
	}
	for _, ns := range f.file.Namespaces() {
		if slices.ContainsFunc(ns.Types, func(t *schema.Type) bool { return extends(t, to) }) {
			return nil
		}
	}
	return fmt.Errorf("%s: the bindings of %s were not given; pass their Namespace() to Open", f.file.Location, to)
}

// objectIfOf returns the object of e if a variable of type to can hold it, and else nil.
func objectIfOf(ctx context.Context, e *graph.Entry, to reflect.Type) (graph.Object, error) {
	t, err := e.Type(ctx)
	if err != nil {
		return nil, err
	}
	if extends(t, to) {
		return e.Object(ctx, nil)
	}
	// An object keeps the type that it was first read as, whatever bindings come later.
	if namespace, name := e.StoredType(); e.Loaded().Object != nil && name != "" {
		if stored, err := e.File.Lookup(ctx, namespace, name); err != nil || !extends(stored, to) {
			return nil, err
		}
		return nil, fmt.Errorf("%s was read as %s before the bindings of %s were given; pass their Namespace() to Open", e.Path(), t.Name, to)
	}
	return nil, nil
}

// extends reports whether a variable of type to can hold t, which may be nil, or an ancestor of it.
func extends(t *schema.Type, to reflect.Type) bool {
	return t != nil && (graph.BindingOf(t).Pointer.AssignableTo(to) || extends(schema.Parent(t), to))
}
