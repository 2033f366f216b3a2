package graph

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"reflect"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// Refresh moves a file that is open for reading on to the state that its location
// has now. The entries that are still there keep their objects and arrays, which
// are read again.
func (f *File) Refresh(ctx context.Context) error {
	f.Saving.Lock()
	defer f.Saving.Unlock()
	if ended := f.ended.Load(); ended != nil {
		return *ended
	} else if f.Writable {
		return nil // Nobody else can have changed it.
	}
	if changed := Changed(f.Used()); changed != nil {
		return fmt.Errorf("%s: %s has been changed in memory, which a Refresh would undo", f.Location, changed[0].Path())
	}
	// A Zarr folder keeps no old values, so its writer can overtake the reading of one.
	const mostTries = 10
	for try := 1; ; try++ {
		if partly, err := f.reload(ctx); !partly || try == mostTries {
			return err
		}
		ctx = context.WithoutCancel(ctx)
	}
}

// reload opens the location again. partly says that only some objects have followed.
func (f *File) reload(ctx context.Context) (partly bool, _ error) {
	d, err := f.Location.Open(ctx)
	if err != nil {
		return false, err
	}
	f.loading.Lock()
	defer f.loading.Unlock()
	old, err := f.switchTo(ctx, d)
	if err != nil {
		return false, errors.Join(err, d.Close())
	}
	// From here on the objects must follow, whatever becomes of the context.
	l := &loader{ctx: context.WithoutCancel(ctx)}
	for _, e := range f.used {
		if s := e.loaded.Store; s != nil && !e.gone.Load() {
			s.Attach(l.ctx, s.Snapshot(), Dataset{e}, e.Node())
		}
		if o := e.loaded.Object; o != nil && !e.gone.Load() {
			l.made = append(l.made, e)
		}
	}
	for i := 0; err == nil && i < len(l.made); i++ {
		l.made[i].loaded.clear()
		err = l.fill(l.made[i])
	}
	return err != nil, errors.Join(cmp.Or(err, f.listLocked(l.problems), f.root.wrongValues()), old.Close())
}

// switchTo gives the entries the nodes that they have in d, and returns the driver
// that d takes the place of.
func (f *File) switchTo(ctx context.Context, d driver.File) (old driver.File, err error) {
	f.moving.Lock()
	defer f.moving.Unlock()
	f.tree.Lock()
	defer f.tree.Unlock()
	nodes, entries := map[*Entry]*driver.Node{}, []*Entry{f.root}
	for i := 0; i < len(entries); i++ {
		e := entries[i]
		n, err := d.Node(ctx, e.path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		if n != nil && continues(n, e.node) {
			nodes[e], entries = n, slices.AppendSeq(entries, maps.Values(e.children))
		}
	}
	if nodes[f.root] == nil {
		return nil, fmt.Errorf("%s has been replaced by another file; open that", f.Location)
	}
	// Of several hard links, the one that stood for them all still does.
	slices.SortStableFunc(entries, func(a, b *Entry) int { return cmp.Compare(a.aliasRank(), b.aliasRank()) })
	clear(f.byID)
	for _, e := range entries {
		if nodes[e] == nil {
			(&Editor{f: f}).Drop(e)
			continue
		}
		e.attach(e.parent, e.name, nodes[e])
		e.names, e.listed = nil, false
	}
	old, f.Driver, f.parents = f.Driver, d, nil
	f.root.reclassify()
	return old, nil
}

func (e *Entry) aliasRank() int {
	if e.first == e {
		return 0
	}
	return 1
}

// continues reports whether n is what old has become, and not a replacement: an
// array can only have grown.
func continues(n, old *driver.Node) bool {
	grown := len(n.Shape) == len(old.Shape) && (len(n.Shape) == 0 || n.Shape[0] >= old.Shape[0] && slices.Equal(n.Shape[1:], old.Shape[1:]))
	return grown && n.Kind == old.Kind && n.Type.Equal(old.Type) && n.Text(schema.IDKey) == old.Text(schema.IDKey)
}

// clear forgets all that was read into the object, which keeps its identity.
func (l *Loaded) clear() {
	reflect.ValueOf(l.Object).Elem().SetZero()
	l.State.reclaim()
	l.State.mu.Lock()
	defer l.State.mu.Unlock()
	l.State.extras = nil
}
