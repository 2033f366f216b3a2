package graph

import (
	"github.com/hdmfgen/hdmfgen/internal/array"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// Editor brings a file's entries into line with what a save has stored.
type Editor struct {
	f *File
	// left are the entries of other files whose object or array moved here.
	left []*Entry
}

// Edit calls store and then, unless that fails, change. Meanwhile nothing is
// read from the file by way of an entry, so store may move things. From then on
// the file is read with schema, and its types are named by typeKey.
func (f *File) Edit(schema schema.Catalog, typeKey string, store func() error, change func(*Editor)) error {
	ed := &Editor{f: f}
	f.loading.Lock()
	f.moving.Lock()
	err := store()
	if err == nil {
		f.tree.Lock()
		f.schema.Store(&schema)
		f.typeKey, f.grown = typeKey, nil
		change(ed)
		f.tree.Unlock()
	}
	f.moving.Unlock()
	f.loading.Unlock()
	for _, e := range ed.left {
		e.File.loading.Lock()
		e.state, e.store = nil, nil
		e.File.loading.Unlock()
	}
	return err
}

// ForgetSchema makes the file read its cached schema again when it needs it.
func (ed *Editor) ForgetSchema() { ed.f.parents = nil }

// Drop takes a name out of its group, with all that is below it.
func (ed *Editor) Drop(group *Entry, name string) {
	if e := group.children[name]; e != nil {
		delete(group.children, name)
		ed.forget(e)
	}
}

func (ed *Editor) forget(e *Entry) {
	e.gone = true
	if ed.f.byID[e.node.ID] == e {
		delete(ed.f.byID, e.node.ID)
	}
	for _, child := range e.children {
		ed.forget(child)
	}
}

// Place puts an entry under a name: kept, or a new one if that is nil. A nil
// parent stands for the root. names are those in a group, sorted.
func (ed *Editor) Place(parent *Entry, name string, kept *Entry, n *driver.Node, names []string) *Entry {
	e := kept
	if e == nil {
		e = &Entry{File: ed.f}
	} else if e.gone {
		e.children, e.class, e.touched = nil, nil, false
	}
	if e.node != n {
		e.value = nil
	}
	e.attach(parent, name, n)
	e.names, e.listed = names, true
	if ed.f.root == nil {
		ed.f.root = e
	}
	return e
}

// SetObject makes s the object of e, in a slot that may be nil.
func (ed *Editor) SetObject(e *Entry, s *State, slot *schema.Member, blank map[*Node]bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if old := s.origin.Entry; old != nil && !s.origin.Copy && old.File != ed.f {
		ed.left = append(ed.left, old)
	}
	s.origin = Origin{Entry: e, Blank: blank}
	if e.state != s || e.class == nil {
		e.state, e.class = s, &class{typ: s.typ, slot: slot, member: schema.InSlot(s.typ, slot)}
	}
	e.touch()
}

// SetStore makes s, which was read from old unless that is nil, the array of e.
func (ed *Editor) SetStore(e *Entry, s *array.Store, old *Entry) {
	if old != nil && old.File != ed.f {
		ed.left = append(ed.left, old)
	}
	e.store = s
	e.touch()
}
