package graph

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/hdmfgen/hdmfgen/runtime/check"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/internal/array"
)

// Entry is one name in a file. A file has one Entry for each name that has
// been asked for, and that Entry follows its object when a save moves it.
type Entry struct {
	File *File
	gone atomic.Bool
	// fetched is set once fetchMembers has run.
	fetched atomic.Bool

	// These are under File.tree.
	parent     *Entry
	name, path string
	node       *driver.Node
	children   map[string]*Entry
	names      []string
	listed     bool
	first      *Entry // the first seen of several hard links
	class      *class

	// loaded is under File.loading.
	loaded Loaded
}

// Loaded is what the program holds of an entry.
type Loaded struct {
	Entry *Entry
	// Store is the array of a dataset, or nil.
	Store *array.Store
	// Object is nil until the entry is read as one. Record has what its fields
	// held when it was read or last saved.
	Object Object
	State  *State
	Record Record
	// Unread has the reason for each field that does not hold what is stored.
	Unread map[*Field]check.Finding
}

// attach puts e in its group. It needs File.tree.
func (e *Entry) attach(parent *Entry, name string, n *driver.Node) *Entry {
	f := e.File
	e.parent, e.name, e.path, e.node, e.first = parent, name, "/", n, e
	e.gone.Store(false)
	if parent != nil {
		e.path = filetree.Join(parent.path, name)
		if parent.children == nil {
			parent.children = map[string]*Entry{}
		}
		parent.children[name] = e
	}
	if first := f.byID[n.ID]; first != nil {
		e.first = first
	} else if n.ID != "" {
		f.byID[n.ID] = e
	}
	return e
}

// Path returns the entry's absolute path.
func (e *Entry) Path() string {
	e.File.tree.Lock()
	defer e.File.tree.Unlock()
	return e.path
}

// Place returns the group that holds the entry, or nil, and its name there.
func (e *Entry) Place() (parent *Entry, name string) {
	e.File.tree.Lock()
	defer e.File.tree.Unlock()
	return e.parent, e.name
}

// Node returns the description of what is stored.
func (e *Entry) Node() *driver.Node {
	e.File.tree.Lock()
	defer e.File.tree.Unlock()
	return e.node
}

// IsLink reports whether e is a soft or external link.
func (e *Entry) IsLink() bool {
	kind := e.Node().Kind
	return kind == driver.SoftLink || kind == driver.ExternalLink
}

// Gone returns an error if a save has removed the entry from its file.
func (e *Entry) Gone() error {
	if e.gone.Load() {
		return NotFound("%s was removed or replaced in %s by a Save, and cannot be used again", e.Path(), e.File.Location)
	}
	return nil
}

// Loaded returns what has been read from e.
func (e *Entry) Loaded() Loaded {
	e.File.loading.Lock()
	defer e.File.loading.Unlock()
	return e.loaded
}

// use returns e.loaded for changing, and lists e among the entries that a save
// must compare with the file. It needs File.loading.
func (e *Entry) use() *Loaded {
	if e.loaded.Entry == nil {
		e.loaded.Entry, e.File.used = e, append(e.File.used, e)
	}
	return &e.loaded
}

// Names returns the sorted names in a group. The caller does not change them.
func (e *Entry) Names(ctx context.Context) ([]string, error) {
	f := e.File
	f.tree.Lock()
	names, known := e.names, e.listed || e.node.Kind != driver.Group
	f.tree.Unlock()
	if known {
		return names, nil
	}
	f.moving.RLock()
	defer f.moving.RUnlock()
	names, err := f.Driver.List(ctx, e.Path())
	if err != nil {
		return nil, err
	}
	f.tree.Lock()
	defer f.tree.Unlock()
	if !e.listed {
		e.names, e.listed = names, true
	}
	return e.names, nil
}

// Peek returns the child of that name if it has been asked for before.
func (e *Entry) Peek(name string) *Entry {
	e.File.tree.Lock()
	defer e.File.tree.Unlock()
	return e.children[name]
}

// Child returns the entry of that name in the group e, or nil. e may be nil.
func (e *Entry) Child(ctx context.Context, name string) (*Entry, error) {
	return e.child(ctx, name, false)
}

// child is Child. If it is only fetching ahead it leaves out an object with several
// hard links, since the first of those to be seen stands for them all.
func (e *Entry) child(ctx context.Context, name string, ahead bool) (*Entry, error) {
	if e == nil {
		return nil, nil
	}
	f := e.File
	f.tree.Lock()
	child, possible := e.children[name], e.node.Kind == driver.Group
	if child == nil && e.listed {
		_, possible = slices.BinarySearch(e.names, name)
	}
	f.tree.Unlock()
	if child != nil || !possible || name == "" || name == "." || strings.ContainsAny(name, "/\x00") {
		return child, nil
	}
	f.moving.RLock()
	defer f.moving.RUnlock()
	n, err := f.Driver.Node(ctx, filetree.Join(e.Path(), name))
	if errors.Is(err, fs.ErrNotExist) || err == nil && ahead && n.ID != "" {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	f.tree.Lock()
	defer f.tree.Unlock()
	if child = e.children[name]; child == nil {
		child = (&Entry{File: f}).attach(e, name, n)
	}
	return child, nil
}
