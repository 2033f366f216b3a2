package hdmf

import (
	"context"
	"fmt"
	"iter"
	"reflect"

	"github.com/hdmfgen/hdmfgen/runtime/internal/graph"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

type setHandle = graph.SetHandle

// Set holds the members of a group that the schema knows only by their type,
// under names that the writer chooses. Stored members are read on demand. The
// zero Set is empty and ready for use; a copy of a used one shares its entries.
type Set[T Object] struct {
	_ [0]*T // keeps sets of different types from converting to each other
	setHandle
}

// Entry is one member of a [Set].
type Entry[T Object] struct {
	Name  string
	Value T
}

// Get returns the member of that name. A missing one matches [io/fs.ErrNotExist].
// As with [Get], an object whose stored values do not fit comes with an error.
func (s *Set[T]) Get(ctx context.Context, name string) (T, error) {
	x, err := getEntry(ctx, &s.setHandle, name, (*T)(nil))
	value, _ := x.(T)
	return value, err
}

// Names returns the names of the members, sorted. A stored link that leads
// nowhere is left out, and listed in [File.Problems].
func (s *Set[T]) Names(ctx context.Context) ([]string, error) {
	return entryNames(ctx, &s.setHandle)
}

// All yields the members in the order of their names. An error concerns the
// entry that it comes with, or the whole set if that has no Name.
//
//go:noinline
func (s *Set[T]) All(ctx context.Context) iter.Seq2[Entry[T], error] {
	return func(yield func(Entry[T], error) bool) {
		names, err := graph.SetOf(&s.setHandle).NamesToRead(ctx)
		if err != nil {
			yield(Entry[T]{}, err)
		}
		for _, name := range names {
			value, err := s.Get(ctx, name)
			if !yield(Entry[T]{name, value}, err) || err != nil && ctx.Err() != nil {
				return
			}
		}
	}
}

// Put adds a member, and returns it. A name that no file can hold is reported when
// the set is written. So is, by Save, a name whose stored object would be dropped from
// the file, even for a nil value: see [Set.Replace] and [Set.Delete].
func (s *Set[T]) Put(name string, value T) T {
	put(&s.setHandle, name, value)
	return value
}

// Add is Put under the name that the value's type gives by default, such as "LFP". The
// write reports a type that has none, and a name that is already another object's.
func (s *Set[T]) Add(value T) T {
	add(&s.setHandle, value)
	return value
}

// Replace is Put for a name whose stored object, with all that is in it, may be dropped.
func (s *Set[T]) Replace(name string, value T) { replace(&s.setHandle, name, value) }

// Link adds a link to an object that is placed elsewhere. If that is nowhere in
// this file but in the one it was read from, the link is an external one.
func (s *Set[T]) Link(name string, target T) { link(&s.setHandle, name, target) }

// Delete removes the member of that name, if there is one.
func (s *Set[T]) Delete(name string) { replace(&s.setHandle, name, nil) }

// The rest has no type parameter, since every package of bindings compiles the
// methods again for each kind of set that it has. Inlining would undo that.

//go:noinline
func entryNames(ctx context.Context, h *setHandle) ([]string, error) {
	return graph.SetOf(h).Names(ctx)
}

//go:noinline
func put(h *setHandle, name string, value any) { change(h, name, value, graph.Change{}) }

//go:noinline
func link(h *setHandle, name string, value any) { change(h, name, value, graph.Change{Link: true}) }

//go:noinline
func replace(h *setHandle, name string, value any) {
	change(h, name, value, graph.Change{Replace: true})
}

func add(h *setHandle, value any) {
	if x, _ := value.(graph.Object); !graph.IsNil(x) {
		change(h, schema.DefaultName(graph.TypeToWrite(x)), x, graph.Change{ByDefault: true})
	}
}

func change(h *setHandle, name string, value any, c graph.Change) {
	c.Object, _ = value.(graph.Object)
	if graph.IsNil(c.Object) {
		c = graph.Change{Replace: c.Replace}
	}
	if graph.SetOf(h) == nil {
		graph.GiveSet(h, new(graph.Set))
	}
	graph.SetOf(h).Change(name, c)
}

// getEntry returns the member of that name as the type that pointer points to, or nil.
func getEntry(ctx context.Context, h *setHandle, name string, pointer any) (any, error) {
	x, err := graph.SetOf(h).Get(ctx, name)
	if x == nil {
		return nil, err
	}
	t := reflect.TypeOf(pointer).Elem()
	value := cast(x, t)
	if value == nil {
		err = fmt.Errorf("%q is of type %s, which does not fit %s", name, qualified(x), t)
	}
	return value, err
}
