package graph

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/hdmfgen/hdmfgen/runtime/check"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// The attributes that say what an object is.
const (
	NWBTypeKey   = "neurodata_type"
	HDMFTypeKey  = "data_type"
	NamespaceKey = "namespace"
	IDKey        = "object_id"
)

// Options are the choices of a reader.
type Options struct {
	Schema schema.Catalog
	// Strict makes every problem an error.
	Strict bool
	// External finds the file that an external link names. Nil follows none.
	External func(name string) (driver.Location, error)
}

// File is an open file and the objects that have been read from it.
type File struct {
	Driver   driver.File
	Location driver.Location
	Writable bool
	// Saving is held while a save runs, and shared to let an array grow.
	Saving sync.RWMutex

	*family
	root *Entry
	// moving is shared by whoever takes the path of an entry to the driver. It
	// comes after loading, and before tree.
	moving sync.RWMutex
	// tree guards the entries, apart from their objects and arrays.
	tree    sync.Mutex
	typeKey string
	byID    map[string]*Entry
	parents map[string]string
	grown   map[*Entry][]int
	broken  atomic.Pointer[error]
}

// family is what a file shares with those that its external links lead to.
type family struct {
	Options
	schema atomic.Pointer[schema.Catalog]
	// loading guards the objects and arrays of entries, and the problems.
	loading  sync.Mutex
	problems []check.Finding
	reported map[check.Finding]bool
	linking  sync.Mutex
	linked   map[string]*File
}

// Open opens a file for reading or, if update is set, for writing too.
func Open(ctx context.Context, at driver.Location, update bool, o Options) (*File, error) {
	return newFamily(o).open(ctx, at, update)
}

// Adopt returns the File of a file that has just been created. It has no
// entries until they are placed through [File.Edit].
func Adopt(d driver.File, at driver.Location, o Options) *File {
	return &File{Driver: d, Location: at, Writable: true, family: newFamily(o)}
}

func newFamily(o Options) *family {
	fam := &family{Options: o}
	fam.schema.Store(&o.Schema)
	return fam
}

func (fam *family) open(ctx context.Context, at driver.Location, update bool) (*File, error) {
	open := at.Open
	if update {
		open = at.Update
	}
	d, err := open(ctx)
	if err != nil {
		return nil, err
	}
	n, err := d.Node(ctx, "/")
	if err != nil {
		return nil, errors.Join(err, d.Close())
	}
	f := &File{Driver: d, Location: at, Writable: update, family: fam}
	f.typeKey = TypeKeyOf(f.Namespaces())
	for _, key := range []string{HDMFTypeKey, NWBTypeKey} {
		if n.Text(key) != "" {
			f.typeKey = key
		}
	}
	f.root = f.newEntry(nil, "", n)
	return f, nil
}

// TypeKeyOf returns the attribute that names types in a file of the namespaces.
func TypeKeyOf(namespaces []*schema.Namespace) string {
	if slices.ContainsFunc(namespaces, func(ns *schema.Namespace) bool { return ns.TypeKey == NWBTypeKey }) {
		return NWBTypeKey
	}
	return HDMFTypeKey
}

// Root returns the entry of the root group.
func (f *File) Root() *Entry { return f.root }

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
	cached, err := filetree.Schemas(ctx, f.Driver)
	if err != nil {
		return nil, err
	}
	if parents = filetree.Parents(cached); parents == nil {
		parents = map[string]string{}
	}
	f.tree.Lock()
	defer f.tree.Unlock()
	f.parents = parents
	return parents, nil
}

// Problems returns what did not fit in the objects read so far.
func (f *File) Problems() []check.Finding {
	f.loading.Lock()
	defer f.loading.Unlock()
	return slices.Clone(f.problems)
}

// Break makes the file refuse all further changes, for the reason given.
func (f *File) Break(err error) { f.broken.CompareAndSwap(nil, &err) }

// CanChange returns the reason why the file cannot be changed, or nil.
func (f *File) CanChange() error {
	if err := f.broken.Load(); err != nil {
		return *err
	}
	if !f.Writable {
		return fmt.Errorf("%s is open only for reading, not through Update: %w", f.Location, fs.ErrPermission)
	}
	return nil
}

// Close closes the file, and those it links to, without saving.
func (f *File) Close() error {
	closed := fmt.Errorf("%s: %w", f.Location, fs.ErrClosed)
	f.Saving.Lock()
	defer f.Saving.Unlock()
	f.broken.Store(&closed)
	err := f.Driver.Close()
	f.linking.Lock()
	defer f.linking.Unlock()
	for _, other := range f.linked {
		err = errors.Join(err, other.Driver.Close())
	}
	return err
}

// external returns the file that an external link names.
func (f *File) external(ctx context.Context, name string) (*File, error) {
	at, err := f.External(name)
	if err != nil {
		return nil, err
	}
	if at == nil {
		return nil, errors.New("the resolver gave no location")
	}
	f.linking.Lock()
	defer f.linking.Unlock()
	if other := f.linked[at.String()]; other != nil {
		return other, nil
	}
	other, err := f.open(ctx, at, false)
	if err != nil {
		return nil, err
	}
	if f.linked == nil {
		f.linked = map[string]*File{}
	}
	f.linked[at.String()] = other
	return other, nil
}
