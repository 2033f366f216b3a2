package graph

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/internal/array"
	"github.com/hdmfgen/hdmfgen/runtime/check"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// Child returns the object of that name in the group, or nil, whether a field
// or a set holds it.
func (s *State) Child(ctx context.Context, name string) (Object, error) {
	v, b := s.Struct()
	if n := b.Root.Child(name); n != nil && n.Field != nil {
		return n.Field.Object(v), nil
	}
	for _, f := range b.Root.Sets {
		if o, err := f.Set(v).Get(ctx, name); !errors.Is(err, fs.ErrNotExist) {
			return o, err
		}
	}
	return nil, nil
}

// CanHold reports whether SetChild would find a place for such an object.
func (s *State) CanHold(name string, child Object) bool {
	_, b := s.Struct()
	if n := b.Root.Child(name); n != nil {
		return n.Field != nil && n.Field.Holds(child.HDMFType())
	}
	return b.Root.SetFor(child.HDMFType()) != nil
}

// SetChild puts an object in the field or set where it belongs. See CanHold.
func (s *State) SetChild(name string, child Object) {
	v, b := s.Struct()
	if n := b.Root.Child(name); n != nil {
		n.Field.In(v).Set(reflect.ValueOf(child))
		return
	}
	b.Root.SetFor(child.HDMFType()).Set(v).Change(name, Change{State: StateOf(child)})
}

// Member returns the attribute or dataset at a rule's path below the object.
func (s *State) Member(ctx context.Context, path string) (*array.Store, error) {
	store, set := s.Members()[path]
	origin := s.Origin().Entry
	if store != nil {
		return store, nil
	} else if set || origin == nil {
		return nil, NotFound("the %s has no stored member %q", s.Type().Name, path)
	}
	elems, attr, isAttr := schema.Split(path)
	for i := range elems {
		elems[i] = schema.Unescape(elems[i])
	}
	e, err := origin.Find(ctx, strings.Join(elems, "/"))
	if err != nil {
		return nil, err
	}
	if !isAttr {
		if e.Node().Kind != driver.Dataset {
			return nil, fmt.Errorf("%s is not a dataset", e.Path())
		}
		return e.Store(ctx)
	}
	a := e.Node().Attr(schema.Unescape(attr))
	if a == nil {
		return nil, NotFound("%s has no attribute %q", e.Path(), attr)
	}
	_, m, err := e.Member(ctx)
	load := func(ref string) (any, error) { return Dataset{e}.Object(ctx, ref) }
	return array.New(attrContents(e, a, m.Attr(a.Name), load)), err
}

// Extras returns the paths of the members that no field or set of the object
// holds, and of all that is inside them.
func (s *State) Extras(ctx context.Context) ([]string, error) {
	found := map[string]bool{}
	if e := s.Origin().Entry; e != nil {
		_, b := s.Struct()
		v, err := e.Reread(ctx, b)
		if err == nil {
			err = extras{ctx, v, found}.below(e, b.Root, "")
		}
		if err != nil {
			return nil, err
		}
	}
	for path, store := range s.Members() {
		if found[path] = true; store == nil {
			delete(found, path)
		}
	}
	return slices.Sorted(maps.Keys(found)), nil
}

// extras compares what is stored with the struct v that was read from it.
type extras struct {
	ctx   context.Context
	v     reflect.Value
	found map[string]bool
}

// misfit reports whether reading left the field of a stored member empty.
func (x extras) misfit(e *Entry, attr string, f *Field) bool {
	if !f.In(x.v).IsZero() {
		return false
	}
	e.File.loading.Lock()
	defer e.File.loading.Unlock()
	return slices.ContainsFunc(e.File.problems, func(p check.Finding) bool { return p.Attr == attr && p.Path == e.Path() && p.Rule != ruleMissing })
}

func (x extras) below(e *Entry, n *Node, path string) error {
	parent, _ := e.Place()
	for _, a := range e.Node().Attrs {
		own := path == "" && (a.Name == e.File.TypeKey() || a.Name == NamespaceKey || a.Name == IDKey || a.Name == filetree.SchemaAttr)
		if held := n.Attr(a.Name); !own && (held == nil || x.misfit(e, a.Name, held.Field)) {
			x.found[path+"@"+schema.Escape(a.Name)] = true
		}
	}
	names, err := e.Names(x.ctx)
	for _, name := range names {
		if parent != nil || "/"+name != filetree.DefaultSchemaGroup {
			err = errors.Join(err, x.child(e, n, name, strings.TrimPrefix(path+"/"+schema.Escape(name), "/")))
		}
	}
	return err
}

func (x extras) child(group *Entry, n *Node, name, path string) error {
	for _, f := range n.Sets {
		if e, _ := (Home{group, n, f}).Entry(x.ctx, name); e != nil {
			return nil
		}
	}
	e, err := group.Child(x.ctx, name)
	if e == nil {
		return err
	}
	held := n.Child(name)
	// A group that the schema leaves empty has no field, and needs none.
	if slot, _, _ := e.Member(x.ctx); held == nil && slot != nil && slot.Type == "" && slot.Kind == schema.Group {
		held = &Node{}
	}
	if held == nil || held.Field != nil && x.misfit(e, "", held.Field) {
		x.found[path], held = true, &Node{}
	}
	// Links are not entered, and an object answers for its own extras.
	if target, _ := e.Target(x.ctx); target != e || held.Field != nil && held.Field.Object(x.v) != nil {
		return nil
	}
	return x.below(e, held, path)
}
