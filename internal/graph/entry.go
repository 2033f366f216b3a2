package graph

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/internal/array"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
)

// Entry is one name in a file. A file has one Entry for each name that has
// been asked for.
type Entry struct {
	File *File

	// These are under File.tree.
	parent     *Entry
	name, path string
	node       *driver.Node
	children   map[string]*Entry
	names      []string
	listed     bool
	first      *Entry // the first seen of several hard links
	class      *class
	value      *driver.Data
	touched    bool
	gone       bool

	// These are under family.loading.
	state *State
	store *array.Store
}

// newEntry needs f.tree, unless nothing else has f yet.
func (f *File) newEntry(parent *Entry, name string, n *driver.Node) *Entry {
	e := &Entry{File: f}
	e.attach(parent, name, n)
	return e
}

func (e *Entry) attach(parent *Entry, name string, n *driver.Node) {
	f := e.File
	e.parent, e.name, e.path, e.node, e.first, e.gone = parent, name, "/", n, e, false
	if parent != nil {
		e.path = filetree.Join(parent.path, name)
		if parent.children == nil {
			parent.children = map[string]*Entry{}
		}
		parent.children[name] = e
	}
	switch first := f.byID[n.ID]; {
	case n.ID == "":
	case first != nil:
		e.first = first
	case f.byID == nil:
		f.byID = map[string]*Entry{n.ID: e}
	default:
		f.byID[n.ID] = e
	}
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

// Touched reports whether an object or array has been read at or below e.
func (e *Entry) Touched() bool {
	e.File.tree.Lock()
	defer e.File.tree.Unlock()
	return e.touched
}

func (e *Entry) touch() {
	for ; e != nil && !e.touched; e = e.parent {
		e.touched = true
	}
}

// Gone returns an error if a save has removed the entry from its file.
func (e *Entry) Gone() error {
	e.File.tree.Lock()
	defer e.File.tree.Unlock()
	if e.gone {
		return NotFound("%s was removed or replaced in %s by a Save, and cannot be used again", e.path, e.File.Location)
	}
	return nil
}

// Loaded returns the object and the array that have been read from e, if any.
func (e *Entry) Loaded() (*State, *array.Store) {
	e.File.loading.Lock()
	defer e.File.loading.Unlock()
	return e.state, e.store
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
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	f.tree.Lock()
	defer f.tree.Unlock()
	if child = e.children[name]; child == nil {
		child = f.newEntry(e, name, n)
	}
	return child, nil
}

// IsLink reports whether e is a soft or external link.
func (e *Entry) IsLink() bool {
	kind := e.Node().Kind
	return kind == driver.SoftLink || kind == driver.ExternalLink
}

// DeadEnd is the error for a path that does not lead to an object.
type DeadEnd struct {
	// Rule names the kind of dead end for a list of problems.
	Rule string
	Err  error
}

func (d *DeadEnd) Error() string { return d.Err.Error() }

func (d *DeadEnd) Unwrap() error { return d.Err }

// NotFound returns an error that matches fs.ErrNotExist, without that one's
// words about a file: the file is there, and something in it is not.
func NotFound(format string, args ...any) error { return notFound(fmt.Sprintf(format, args...)) }

type notFound string

func (n notFound) Error() string { return string(n) }

func (notFound) Unwrap() error { return fs.ErrNotExist }

// maxHops bounds a chain of links, as libhdf5 and Linux do.
const maxHops = 40

// Target returns the one entry of the object that e is or leads to.
func (e *Entry) Target(ctx context.Context) (*Entry, error) {
	hops := 0
	return e.follow(ctx, &hops)
}

// Find returns the entry of the object at a path below e.
func (e *Entry) Find(ctx context.Context, path string) (*Entry, error) {
	hops := 0
	return e.find(ctx, path, &hops)
}

func (e *Entry) find(ctx context.Context, path string, hops *int) (*Entry, error) {
	for name := range strings.SplitSeq(path, "/") {
		if name == "" || name == "." {
			continue
		}
		child, err := e.Child(ctx, name)
		if err != nil {
			return nil, err
		}
		if child == nil {
			return nil, &DeadEnd{ruleDangling, NotFound("%s has no %q", e.Path(), name)}
		}
		if e, err = child.follow(ctx, hops); err != nil {
			return nil, err
		}
	}
	return e, nil
}

func (e *Entry) follow(ctx context.Context, hops *int) (*Entry, error) {
	f := e.File
	f.tree.Lock()
	n, first, path := e.node, e.first, e.path
	f.tree.Unlock()
	if n.Kind != driver.SoftLink && n.Kind != driver.ExternalLink {
		return first, nil
	}
	if *hops++; *hops > maxHops {
		return nil, &DeadEnd{ruleDangling, fmt.Errorf("the link %s is part of a cycle of links", path)}
	}
	if n.Kind == driver.SoftLink {
		return f.root.find(ctx, n.Target, hops)
	}
	err := errors.New("such links are followed only with the FollowExternal option")
	if f.External != nil {
		f, err = f.external(ctx, n.TargetFile)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil {
		return nil, &DeadEnd{ruleExternal, fmt.Errorf("%s leads to %q in the file %q: %w", path, n.Target, n.TargetFile, err)}
	}
	return f.root.find(ctx, n.Target, hops)
}

// Value returns all the elements of a small dataset, reading them only once.
func (e *Entry) Value(ctx context.Context) (driver.Data, error) {
	f := e.File
	f.tree.Lock()
	value := e.value
	f.tree.Unlock()
	if value != nil {
		return *value, nil
	}
	d, err := e.Contents().All(ctx)
	if err != nil {
		return d, err
	}
	f.tree.Lock()
	defer f.tree.Unlock()
	e.value = &d
	return d, nil
}

// Reader returns the file as a driver.Reader that reads each node once.
func (f *File) Reader() driver.Reader { return entryReader{f} }

type entryReader struct{ *File }

func (r entryReader) entry(ctx context.Context, path string) (e *Entry, err error) {
	e = r.root
	for name := range strings.FieldsFuncSeq(path, func(c rune) bool { return c == '/' }) {
		if e, err = e.Child(ctx, name); err != nil {
			return nil, err
		} else if e == nil {
			return nil, fmt.Errorf("%s: %w", path, fs.ErrNotExist)
		}
	}
	return e, nil
}

func (r entryReader) Node(ctx context.Context, path string) (*driver.Node, error) {
	e, err := r.entry(ctx, path)
	if err != nil {
		return nil, err
	}
	return e.Node(), nil
}

func (r entryReader) List(ctx context.Context, path string) ([]string, error) {
	e, err := r.entry(ctx, path)
	if err != nil {
		return nil, err
	}
	return e.Names(ctx)
}

func (r entryReader) Read(ctx context.Context, path string, box driver.Box, dst driver.Data) error {
	return r.Driver.Read(ctx, path, box, dst)
}
