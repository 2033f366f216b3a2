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

// SetHolder is a pointer to a type that embeds SetHandle.
type SetHolder interface{ setHandle() *SetHandle }

// SetOf returns the set behind h, which is nil until it is read from a file or changed.
func SetOf(h SetHolder) *Set {
	s, _ := h.setHandle().set.Load().(*Set)
	return s
}

// GiveSet makes s the set behind h, unless that has one.
func GiveSet(h SetHolder, s *Set) { h.setHandle().set.CompareAndSwap(nil, s) }

// SetValue returns the Value of the field h.
func SetValue(h SetHolder) Value {
	if s := SetOf(h); s != nil {
		return Value{s, s.Edits()}
	}
	return Value{}
}

// Set is the unnamed members of a group: those that are stored, which are read
// on demand, and the changes since. It is safe for concurrent use. A nil Set is
// empty.
type Set struct {
	mu      sync.Mutex
	home    Home
	changes map[string]Change
	edits   atomic.Uint64
}

// Home is the stored part of a set. It is zero for a set that has none.
type Home struct {
	Group *Entry
	Part  *Part
	Field *Field
}

// Change is a name given to an object, or taken away if Object is nil.
type Change struct {
	Object Object
	Link   bool
	// Replace allows what is stored under the name to be dropped.
	Replace bool
	// ByDefault marks a name that the object's type chose, and Displaces one that
	// another unsaved object had.
	ByDefault, Displaces bool
}

// Change records a change to one name.
func (s *Set) Change(name string, c Change) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.changes == nil {
		s.changes = map[string]Change{}
	}
	old := s.changes[name]
	c.Replace = c.Replace || old.Replace
	c.Displaces = c.ByDefault && old.Object != nil && (old.Displaces || StateOf(old.Object) != StateOf(c.Object))
	s.changes[name] = c
	s.edits.Add(1)
}

// Edits returns how often the set has been changed.
func (s *Set) Edits() uint64 { return s.edits.Load() }

// Snapshot returns the set's stored part and the changes to it.
func (s *Set) Snapshot() (Home, map[string]Change) {
	if s == nil {
		return Home{}, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.home, maps.Clone(s.changes)
}

// Saved records that the set is stored at home, with the given changes made.
func (s *Set) Saved(home Home, made map[string]Change) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.home = home
	for name, c := range made {
		if s.changes[name] == c {
			delete(s.changes, name)
		}
	}
}

// Get returns the object of that name. See [Entry.Object] for its error.
func (s *Set) Get(ctx context.Context, name string) (Object, error) {
	if s == nil {
		s = new(Set)
	}
	s.mu.Lock()
	c, changed := s.changes[name]
	home := s.home
	s.mu.Unlock()
	if c.Object != nil {
		return StateOf(c.Object).As(TypeToWrite(c.Object)), nil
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
		if c.Object != nil {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names, nil
}

// Entry returns the stored object of that name if it is in the set, or nil.
func (h Home) Entry(ctx context.Context, name string) (*Entry, error) {
	if h.Group == nil || h.Part.Child(name) != nil {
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
	if t == nil || h.Part.SetFor(t) != h.Field {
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
		if dead, ok := errors.AsType[*DeadEnd](err); ok {
			err = h.Group.File.list(problem(h.Group.Peek(name).Path(), "", dead.Rule, "%v", dead))
		}
		if err != nil {
			return nil, err
		} else if e != nil {
			names = append(names, name)
		}
	}
	return names, nil
}
