package hdmf

import (
	"context"
	"fmt"
	"iter"
	"reflect"

	"github.com/hdmfgen/hdmfgen/internal/graph"
)

type setHandle = graph.SetHandle

// Set holds the members of a group that the schema knows only by their type,
// under names that the writer chooses. Stored members are read on demand. The
// zero Set is empty and ready for use; a copy of a used one shares its entries.
type Set[T Object] struct {
	_ [0]*T
	setHandle
}

// Entry is one member of a [Set].
type Entry[T Object] struct {
	Name  string
	Value T
}

func (s *Set[T]) set() *graph.Set { return graph.SetOf(&s.setHandle) }

// Get returns the member of that name. A missing one matches [io/fs.ErrNotExist].
func (s *Set[T]) Get(ctx context.Context, name string) (T, error) {
	x, err := s.set().Get(ctx, name)
	t, ok := x.(T)
	if err == nil && !ok {
		if t, ok = As[T](x); !ok {
			err = fmt.Errorf("%q is a %s, which is no %s", name, qualified(x), reflect.TypeFor[T]())
		}
	}
	return t, err
}

// Names returns the names of the members, sorted. A stored link that leads
// nowhere is left out, and listed in [File.Problems].
func (s *Set[T]) Names(ctx context.Context) ([]string, error) { return s.set().Names(ctx) }

// All yields the members in the order of their names. An error concerns the
// entry that it comes with, or the whole set if that has no Name.
func (s *Set[T]) All(ctx context.Context) iter.Seq2[Entry[T], error] {
	return func(yield func(Entry[T], error) bool) {
		names, err := s.Names(ctx)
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

// Put adds a member, or replaces the one of that name. A nil value deletes it.
// A name that no file can hold is reported when the set is written.
func (s *Set[T]) Put(name string, value T) { s.change(name, value, false) }

// Link adds a link to an object that is placed elsewhere. If that is nowhere in
// this file but in the one it was read from, the link is an external one.
func (s *Set[T]) Link(name string, target T) { s.change(name, target, true) }

// Delete removes the member of that name, if there is one.
func (s *Set[T]) Delete(name string) { s.set().Change(name, graph.Change{}) }

func (s *Set[T]) change(name string, value T, link bool) {
	if graph.IsNil(value) {
		s.Delete(name)
		return
	}
	s.set().Change(name, graph.Change{State: graph.StateOf(value), Link: link})
}
