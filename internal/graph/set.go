package graph

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
)

// SetHandle is embedded in the public set type. Copies of it share their Set.
type SetHandle struct{ set atomic.Value }

func (h *SetHandle) setHandle() *SetHandle { return h }

// SetOf returns the set behind h.
func SetOf(h *SetHandle) *Set {
	s, ok := h.set.Load().(*Set)
	if !ok {
		h.set.CompareAndSwap(nil, new(Set))
		s = h.set.Load().(*Set)
	}
	return s
}

// Set is the unnamed members of a group: those that are stored, which are read
// on demand, and the changes since. It is safe for concurrent use.
type Set struct {
	mu      sync.Mutex
	home    Home
	changes map[string]Change
	version atomic.Uint64
}

// Home is the stored part of a set. It is zero for a set that has none.
type Home struct {
	Group *Entry
	Node  *Node
	Field *Field
}

// Change is a name given to an object, or taken away if State is nil.
type Change struct {
	State *State
	Link  bool
}

// Change records a change to one name.
func (s *Set) Change(name string, c Change) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.changes == nil {
		s.changes = map[string]Change{}
	}
	s.changes[name] = c
	s.version.Add(1)
}

// Version returns a number that differs after each Change.
func (s *Set) Version() uint64 { return s.version.Load() }

// Snapshot returns the set's stored part and the changes to it.
func (s *Set) Snapshot() (Home, map[string]Change) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.home, maps.Clone(s.changes)
}

// Settle records that the set is stored at home, with the given changes made.
func (s *Set) Settle(home Home, made map[string]Change) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.home = home
	for name, c := range made {
		if s.changes[name] == c {
			delete(s.changes, name)
		}
	}
}

// Get returns the object of that name.
func (s *Set) Get(ctx context.Context, name string) (Object, error) {
	s.mu.Lock()
	c, changed := s.changes[name]
	home := s.home
	s.mu.Unlock()
	if c.State != nil {
		return c.State.Object(), nil
	}
	if !changed {
		e, err := home.Entry(ctx, name)
		if err != nil {
			return nil, err
		} else if e != nil {
			return e.Object(ctx, nil)
		}
	}
	if home.Group == nil {
		return nil, NotFound("the set has no %q", name)
	}
	return nil, NotFound("the set in %s has no %q", home.Group.Path(), name)
}

// Names returns the names in the set, sorted.
func (s *Set) Names(ctx context.Context) ([]string, error) {
	home, changes := s.Snapshot()
	names, err := home.Names(ctx)
	if err != nil {
		return nil, err
	}
	names = slices.DeleteFunc(names, func(name string) bool { _, changed := changes[name]; return changed })
	for name, c := range changes {
		if c.State != nil {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names, nil
}

// Entry returns the stored object of that name if it is in the set, or nil.
func (h Home) Entry(ctx context.Context, name string) (*Entry, error) {
	if h.Group == nil || h.Node.Child(name) != nil {
		return nil, nil
	}
	e, err := h.Group.Child(ctx, name)
	if e == nil {
		return nil, err
	}
	if e, err = e.Target(ctx); err != nil {
		return nil, err
	}
	t, err := e.Type(ctx)
	if t == nil || h.Node.SetFor(t) != h.Field {
		return nil, err
	}
	return e, nil
}

// Names returns the stored names that are in the set. Links that lead nowhere
// are left out, and listed among the file's problems.
func (h Home) Names(ctx context.Context) ([]string, error) {
	if h.Group == nil {
		return nil, nil
	}
	stored, err := h.Group.Names(ctx)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, name := range stored {
		e, err := h.Entry(ctx, name)
		if _, dead := errors.AsType[*DeadEnd](err); dead {
			deadEnd := err
			err = h.Group.File.load(ctx, func(l *loader) error { return l.tolerate(deadEnd, h.Group.Peek(name)) })
		}
		if err != nil {
			return nil, err
		} else if e != nil {
			names = append(names, name)
		}
	}
	return names, nil
}
