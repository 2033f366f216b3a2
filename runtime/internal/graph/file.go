package graph

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/hdmfgen/hdmfgen/runtime/check"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// Options are the choices of a reader.
type Options struct {
	Schema schema.Catalog
	// Strict makes every problem an error, and Lenient none.
	Strict, Lenient bool
	// External finds the file that an external link names. Nil follows none.
	External func(name string) (driver.Location, error)
}

// File is an open file and the objects that have been read from it.
//
// Its locks are taken in this order: Saving, loading, moving, tree.
type File struct {
	Driver   driver.File
	Location driver.Location
	Writable bool
	// Saving is held while a save runs, and shared to let an array grow.
	Saving sync.RWMutex

	*family
	root *Entry
	// used are the entries that have something loaded, under loading.
	used []*Entry
	// moving is held while a save moves objects, and shared by whoever takes the
	// path of an entry to the driver.
	moving sync.RWMutex
	// tree guards the entries, and the three fields below.
	tree    sync.Mutex
	typeKey string
	byID    map[string]*Entry
	parents map[string]string
	// stalled is why appended rows could not be written, until a save succeeds.
	stalled atomic.Pointer[error]
	// Closing is set before the last save, after which a row would be lost.
	Closing atomic.Bool
	// missingRows says which appended rows have gone to another file, under loading.
	missingRows error
}

// family is what a file shares with those that its external links lead to.
type family struct {
	Options
	// head is the file that the user opened. Its tree lock guards linked.
	head   *File
	linked map[string]*File
	schema atomic.Pointer[schema.Catalog]
	// ended is why nothing can be changed any more, or nil.
	ended atomic.Pointer[error]

	// loading guards the objects and arrays of entries, and the fields below.
	loading  sync.Mutex
	problems check.Findings
	listed   map[check.Finding]bool
	// misread is set once any field differs from what is stored.
	misread bool
}

// Open opens a file for reading or, if update is set, for writing too.
func Open(ctx context.Context, at driver.Location, update bool, o Options) (*File, error) {
	f := New(nil, at, o)
	f.Writable = update
	return f, f.open(ctx)
}

// New returns the File of a file that has just been created. It has no entries
// until they are placed through [File.Adopt].
func New(d driver.File, at driver.Location, o Options) *File {
	f := &File{Driver: d, Location: at, Writable: true, byID: map[string]*Entry{}}
	f.family = &family{Options: o, head: f, linked: map[string]*File{}, listed: map[check.Finding]bool{}}
	f.schema.Store(&o.Schema)
	return f
}

func (f *File) open(ctx context.Context) (err error) {
	if f.Writable {
		f.Driver, err = f.Location.Update(ctx)
	} else {
		f.Driver, err = f.Location.Open(ctx)
	}
	if err != nil {
		return err
	}
	n, err := f.Driver.Node(ctx, "/")
	if err != nil {
		return errors.Join(err, f.Driver.Close())
	}
	f.typeKey = schema.TypeKeyOf(f.Namespaces())
	for _, key := range []string{schema.HDMFTypeKey, schema.NWBTypeKey} {
		if n.Text(key) != "" {
			f.typeKey = key
		}
	}
	f.root = (&Entry{File: f}).attach(nil, "", n)
	return nil
}

// linkedFile returns the file that an external link names.
func (f *File) linkedFile(ctx context.Context, name string) (*File, error) {
	if f.External == nil {
		return nil, errors.New("such links are followed only with the FollowExternal option")
	}
	at, err := f.External(name)
	if err != nil {
		return nil, err
	} else if at == nil {
		return nil, errors.New("the resolver gave no location")
	}
	f.head.tree.Lock()
	defer f.head.tree.Unlock()
	if f.linked[at.String()] == nil {
		other := &File{Location: at, family: f.family, byID: map[string]*Entry{}}
		if err := other.open(ctx); err != nil {
			return nil, err
		}
		f.linked[at.String()] = other
	}
	return f.linked[at.String()], nil
}

// Linked returns the files that have been opened through external links.
func (f *File) Linked() []*File {
	f.head.tree.Lock()
	defer f.head.tree.Unlock()
	return slices.Collect(maps.Values(f.linked))
}

// Root returns the entry of the root group.
func (f *File) Root() *Entry { return f.root }

// Used returns all that the program holds of the file.
func (f *File) Used() []Loaded {
	f.loading.Lock()
	defer f.loading.Unlock()
	all := make([]Loaded, 0, len(f.used))
	f.used = slices.DeleteFunc(f.used, func(e *Entry) bool {
		if e.gone.Load() {
			e.loaded = Loaded{}
			return true
		}
		if e.loaded.Object != nil {
			e.loaded.State.reclaim()
		}
		all = append(all, e.loaded)
		return false
	})
	return all
}

// MissingRows returns an error if appended rows have been saved to another file instead.
func (f *File) MissingRows() error {
	f.loading.Lock()
	defer f.loading.Unlock()
	return f.missingRows
}

// TypeKey returns the attribute that names types in this file.
func (f *File) TypeKey() string {
	f.tree.Lock()
	defer f.tree.Unlock()
	return f.typeKey
}

// Namespaces returns the bindings that the file is read with.
func (f *File) Namespaces() []*schema.Namespace { return f.schema.Load().Namespaces }

// Use makes sure that the file is read with the bindings ns, from now on.
func (f *File) Use(ns *schema.Namespace) error {
	if f.schema.Load().Namespace(ns.Name) == ns {
		return nil
	}
	f.loading.Lock()
	defer f.loading.Unlock()
	more := schema.Catalog{Namespaces: slices.Clone(f.Namespaces())}
	if err := more.Add(ns); err != nil {
		return err
	}
	f.schema.Store(&more)
	f.tree.Lock()
	defer f.tree.Unlock()
	f.root.reclassify()
	return nil
}

// Parents maps each type of the cached schema to its parent, as qualified names.
func (f *File) Parents(ctx context.Context) (map[string]string, error) {
	f.tree.Lock()
	parents := f.parents
	f.tree.Unlock()
	if parents != nil {
		return parents, nil
	}
	f.moving.RLock()
	defer f.moving.RUnlock()
	cached, err := filetree.Schemas(ctx, f.Driver)
	if err != nil {
		return nil, err
	}
	parents = filetree.Parents(cached)
	f.tree.Lock()
	defer f.tree.Unlock()
	f.parents = parents
	return parents, nil
}

// End makes the file refuse changes, for the reason given.
func (f *File) End(err error) { f.ended.CompareAndSwap(nil, &err) }

// Resume undoes End.
func (f *File) Resume() { f.ended.Store(nil) }

// CanChange returns the reason why the file cannot be changed, or nil.
func (f *File) CanChange() error {
	switch ended := f.ended.Load(); {
	case ended != nil:
		return *ended
	case f != f.head:
		return fmt.Errorf("%s is reached through an external link, and so is only read: %w", f.Location, fs.ErrPermission)
	case !f.Writable:
		return fmt.Errorf("%s is open only for reading, not through Update: %w", f.Location, fs.ErrPermission)
	}
	return nil
}

// Close closes the file, and those it links to, without saving.
func (f *File) Close() error {
	f.Saving.Lock()
	defer f.Saving.Unlock()
	f.ended.Store(new(fmt.Errorf("%s: %w", f.Location, fs.ErrClosed)))
	err := f.Driver.Close()
	for _, other := range f.Linked() {
		err = errors.Join(err, other.Driver.Close())
	}
	return err
}
