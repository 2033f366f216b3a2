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

// Get returns the member of that name. A missing one matches [io/fs.ErrNotExist].
func (s *Set[T]) Get(ctx context.Context, name string) (value T, err error) {
	err = getEntry(ctx, &s.setHandle, name, &value)
	return value, err
}

// Names returns the names of the members, sorted. A stored link that leads
// nowhere is left out, and listed in [File.Problems].
func (s *Set[T]) Names(ctx context.Context) ([]string, error) { return namesOf(ctx, &s.setHandle) }

// All yields the members in the order of their names. An error concerns the
// entry that it comes with, or the whole set if that has no Name.
func (s *Set[T]) All(ctx context.Context) iter.Seq2[Entry[T], error] {
	return func(yield func(Entry[T], error) bool) {
		var e Entry[T]
		for r := (entryReader{set: &s.setHandle}); r.next(ctx, &e.Name, &e.Value); {
			if !yield(e, r.err) {
				return
			}
		}
	}
}

// Put adds a member, or replaces the one of that name. A nil value deletes it.
// A name that no file can hold is reported when the set is written.
func (s *Set[T]) Put(name string, value T) { change(&s.setHandle, name, value, false) }

// Link adds a link to an object that is placed elsewhere. If that is nowhere in
// this file but in the one it was read from, the link is an external one.
func (s *Set[T]) Link(name string, target T) { change(&s.setHandle, name, target, true) }

// Delete removes the member of that name, if there is one.
func (s *Set[T]) Delete(name string) { change(&s.setHandle, name, nil, false) }

// The rest has no type parameter, since every package of bindings compiles the
// methods again for each kind of set that it has.

func change(h *setHandle, name string, value Object, link bool) {
	var c graph.Change
	if !graph.IsNil(value) {
		c = graph.Change{State: graph.StateOf(value), Link: link}
	}
	graph.SetOf(h).Change(name, c)
}

func namesOf(ctx context.Context, h *setHandle) ([]string, error) { return graph.SetOf(h).Names(ctx) }

// getEntry sets what dst points to, to the member of that name or else to nil.
func getEntry(ctx context.Context, h *setHandle, name string, dst any) error {
	value := reflect.ValueOf(dst).Elem()
	value.SetZero()
	x, err := graph.SetOf(h).Get(ctx, name)
	if err == nil && !cast(x, value) {
		err = fmt.Errorf("%q is a %s, which is not a %s", name, qualified(x), value.Type())
	}
	return err
}

// entryReader steps through a set.
type entryReader struct {
	set     *setHandle
	names   []string
	started bool
	err     error
}

// next reads a member, and reports whether there was one, or an error, to tell of.
func (r *entryReader) next(ctx context.Context, name *string, value any) bool {
	if !r.started {
		r.started = true
		if r.names, r.err = namesOf(ctx, r.set); r.err != nil {
			return true
		}
	}
	if len(r.names) == 0 || r.err != nil && ctx.Err() != nil {
		return false
	}
	*name, r.names = r.names[0], r.names[1:]
	r.err = getEntry(ctx, r.set, *name, value)
	return true
}
