package graph

import (
	"errors"
	"fmt"
	"maps"

	"github.com/hdmfgen/hdmfgen/runtime/check"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/array"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// Editor brings a file's entries into line with what a save has stored.
type Editor struct {
	f *File
	// left are the entries of other files whose object or array moved here.
	left []*Entry
	// lacking says, for some of them, which rows their file will never get.
	lacking map[*Entry]error
}

// Adopt calls store and then, unless that fails, edit. Meanwhile nothing is read
// from the file by way of an entry, so store may move things. From then on the
// file is read with catalog, and its types are named by typeKey.
func (f *File) Adopt(catalog schema.Catalog, typeKey string, store func() error, edit func(*Editor)) error {
	ed := &Editor{f: f, lacking: map[*Entry]error{}}
	f.loading.Lock()
	f.moving.Lock()
	err := store()
	if err == nil {
		f.tree.Lock()
		f.schema.Store(&catalog)
		f.stalled.Store(nil)
		f.typeKey = typeKey
		edit(ed)
		f.tree.Unlock()
	}
	f.moving.Unlock()
	f.loading.Unlock()
	for _, e := range ed.left {
		e.File.loading.Lock()
		e.loaded.Object, e.loaded.Store = nil, nil
		e.File.missingRows = errors.Join(e.File.missingRows, ed.lacking[e])
		e.File.loading.Unlock()
	}
	return err
}

// Staged returns an entry that is in no group, for the dataset n that a save has
// written at path and has yet to put in its place.
func (f *File) Staged(path string, n *driver.Node) *Entry {
	e := &Entry{File: f, path: path, node: n}
	e.first = e
	return e
}

// ForgetSchema makes the file read its cached schema again when it needs it.
func (ed *Editor) ForgetSchema() { ed.f.parents = nil }

// Drop takes an entry out of its group, with all that is below it. e may be nil.
func (ed *Editor) Drop(e *Entry) {
	if e == nil {
		return
	}
	if e.parent != nil && e.parent.children[e.name] == e {
		delete(e.parent.children, e.name)
	}
	e.gone.Store(true)
	if ed.f.byID[e.node.ID] == e {
		delete(ed.f.byID, e.node.ID)
	}
	for _, child := range e.children {
		ed.Drop(child)
	}
}

// Place puts an entry under a name: kept, or a new one if that is nil. A nil
// parent stands for the root. names, unless nil, are those in a group, sorted.
func (ed *Editor) Place(parent *Entry, name string, kept *Entry, n *driver.Node, names []string) *Entry {
	e := kept
	if e == nil {
		e = &Entry{File: ed.f}
	} else if e.gone.Load() {
		e.class = nil
	}
	e.attach(parent, name, n)
	if names != nil {
		e.names, e.listed = names, true
	}
	if ed.f.root == nil {
		ed.f.root = e
	}
	return e
}

// SetObject makes o the object of e, in a slot that may be nil. Its fields were
// stored as values, and written says which of their members were written anew.
func (ed *Editor) SetObject(e *Entry, o Object, slot *schema.Member, values Record, written func(*Field) bool) {
	s, t := StateOf(o), o.HDMFType()
	s.mu.Lock()
	defer s.mu.Unlock()
	if old := s.origin.Entry; old != nil && !s.origin.Copy && old.File != ed.f {
		ed.left = append(ed.left, old)
	}
	s.origin = Origin{Entry: e, Type: t}
	if e.loaded.Object != o || e.class == nil {
		e.class = &class{typ: t, slot: slot, member: schema.InSlot(t, slot)}
	}
	loaded := e.use()
	loaded.Object, loaded.State, loaded.Record = o, s, values
	loaded.Unread = maps.Clone(loaded.Unread)
	maps.DeleteFunc(loaded.Unread, func(f *Field, _ check.Finding) bool { return f.Path != "" && written(f) })
}

// SetStore makes s the array of e. It was read from old, unless that is nil, and
// has had that many rows appended since.
func (ed *Editor) SetStore(e *Entry, s *array.Store, old *Entry, appended int) {
	e.use().Store = s
	if old == nil || old.File == ed.f {
		return
	}
	ed.left = append(ed.left, old)
	if appended > 0 {
		ed.lacking[old] = fmt.Errorf("%s: the array has moved to %s before its last %d appended rows were saved here", old.Path(), ed.f.Location, appended)
	}
}
