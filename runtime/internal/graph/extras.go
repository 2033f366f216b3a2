package graph

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/internal/array"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// extra is an array that the program holds for a member by its path, and not
// through a field. A nil store removes the member.
type extra struct {
	store *array.Store
	// saved is set if the file has the array as it was after that many edits.
	saved bool
	edits uint64
	// refused is set once a save has found fault with it.
	refused bool
}

// SetMember notes a value for the member at a rule's path, or nil to remove it.
// Where a save has refused the last call, nil only takes that back.
func (s *State) SetMember(path string, value *array.Store) {
	s.mu.Lock()
	takesBack := value == nil && s.extras[path].refused
	if takesBack {
		delete(s.extras, path)
	}
	s.mu.Unlock()
	if !takesBack {
		s.setExtra(path, extra{store: value})
	}
}

// MemberRefused records that a save has found fault with what was set at path.
func (s *State) MemberRefused(path string, v Value) {
	s.setExtra(path, extra{store: v.Store(), refused: true})
}

func (s *State) setExtra(path string, x extra) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.extras == nil {
		s.extras = map[string]extra{}
	}
	s.extras[path] = x
}

// UnsavedMembers returns what has been set or changed by path, and not yet saved.
func (s *State) UnsavedMembers() (unsaved map[string]Value) {
	s.mu.Lock()
	extras := maps.Clone(s.extras)
	s.mu.Unlock()
	for path, x := range extras {
		if now := StoreValue(x.store); !x.saved || now.Edits != x.edits {
			if unsaved == nil {
				unsaved = map[string]Value{}
			}
			unsaved[path] = now
		}
	}
	return unsaved
}

// MembersSaved records that what UnsavedMembers returned has been saved.
func (s *State) MembersSaved(saved map[string]Value) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for path, v := range saved {
		switch _, _, isAttr := schema.Split(path); {
		case s.extras[path].store != v.Store():
		case isAttr && v.Held != nil:
			s.extras[path] = extra{store: v.Store(), saved: true, edits: v.Edits}
		default:
			delete(s.extras, path) // A dataset's entry has its array from now on.
		}
	}
}

// Member returns the attribute or dataset at a rule's path below the object.
func (s *State) Member(ctx context.Context, path string) (*array.Store, error) {
	s.mu.Lock()
	x, held := s.extras[path]
	origin := s.origin.Entry
	s.mu.Unlock()
	// The field of an attribute may have changed it since it was last asked for.
	if x.store != nil && (s.UnsavedMembers()[path].Held != nil || s.Binding().FieldAt(path) == nil) {
		return x.store, nil
	} else if held && x.store == nil || origin == nil {
		return nil, NotFound("the %s has no stored member %q", s.Type().Name, path)
	} else if err := origin.Gone(); err != nil {
		return nil, err
	}
	names, attr, isAttr := schema.Split(path)
	for i := range names {
		names[i] = schema.Unescape(names[i])
	}
	e, err := origin.File.Find(ctx, filetree.Join(origin.Path(), strings.Join(names, "/")))
	switch {
	case err != nil:
		return nil, err
	case !isAttr && e.Node().Kind != driver.Dataset:
		return nil, fmt.Errorf("%s is not a dataset", e.Path())
	case !isAttr:
		return e.Store(ctx)
	}
	a := e.Node().Attr(schema.Unescape(attr))
	if a == nil {
		return nil, NotFound("%s has no attribute %q", e.Path(), attr)
	}
	_, m, err := e.Member(ctx)
	store := array.New(attrContents(e, a, m.Attr(a.Name), func(ref string) (any, error) { return Dataset{e}.Object(ctx, ref) }))
	s.setExtra(path, extra{store: store, saved: true})
	return store, err
}

// Extras returns the paths of the members that no field or set of the object
// holds, and of all that is inside them.
func (s *State) Extras(ctx context.Context) ([]string, error) {
	x := extrasFinder{ctx: ctx, found: map[string]bool{}}
	if origin := s.Origin(); origin.Entry != nil {
		x.loaded = origin.Entry.Loaded()
		if err := x.below(origin.Entry, BindingOf(origin.Type).Root, ""); err != nil {
			return nil, err
		}
	}
	for path, v := range s.UnsavedMembers() {
		x.found[path] = true
		if v.Held == nil {
			delete(x.found, path)
		}
	}
	return slices.Sorted(maps.Keys(x.found)), nil
}

// extrasFinder compares what is stored with what an object holds of it.
type extrasFinder struct {
	ctx    context.Context
	loaded Loaded
	found  map[string]bool
}

// holds reports whether the object has the stored member p, which may be nil.
func (x extrasFinder) holds(p *Part) bool {
	if p == nil {
		return false
	}
	_, unread := x.loaded.Unread[p.Field]
	return !unread || x.loaded.Record[p.Field.Index].Held != nil
}

func (x extrasFinder) below(e *Entry, p *Part, path string) error {
	own := []string{e.File.TypeKey(), schema.NamespaceKey, schema.IDKey, filetree.SchemaAttr}
	for _, a := range e.Node().Attrs {
		if !x.holds(p.Attr(a.Name)) && (path != "" || !slices.Contains(own, a.Name)) {
			x.found[path+"@"+schema.Escape(a.Name)] = true
		}
	}
	names, err := e.Names(x.ctx)
	for _, name := range names {
		if filetree.Join(e.Path(), name) != filetree.DefaultSchemaGroup {
			err = errors.Join(err, x.child(e, p, name, strings.TrimPrefix(path+"/"+schema.Escape(name), "/")))
		}
	}
	return err
}

func (x extrasFinder) child(group *Entry, p *Part, name, path string) error {
	for _, f := range p.Sets {
		if e, _ := (Home{group, p, f}).Entry(x.ctx, name); e != nil {
			return nil
		}
	}
	e, err := group.Child(x.ctx, name)
	if e == nil {
		return err
	}
	held := p.Child(name)
	// A group that the schema leaves empty has no field, and needs none.
	if slot, _, _ := e.Member(x.ctx); held == nil && slot != nil && slot.Type == "" && slot.Kind == schema.Group {
		held = &Part{}
	}
	if !x.holds(held) {
		x.found[path], held = true, &Part{}
	}
	// Links are not entered, and an object answers for its own extras.
	if target, _ := e.Target(x.ctx); target != e || held.Field != nil && held.Field.Form == One {
		return nil
	}
	return x.below(e, held, path)
}
