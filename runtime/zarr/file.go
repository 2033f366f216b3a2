package zarr

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
	"github.com/hdmfgen/hdmfgen/runtime/zarr/internal/meta"
)

// file is an open store. Changes to the tree of objects wait in memory, and
// finished chunks in the writer's stage, so that the store stays as the last
// Flush left it.
type file struct {
	name   string
	origin meta.Origin
	store  *view
	dir    *dirStore // nil unless the store is a folder
	writer *writer   // nil if the file is only read
	cache  chunk.Cache

	// gate is held for reading by every call, and for writing by those that
	// change the fields below or move chunks about.
	gate     sync.RWMutex
	closed   bool
	creation *creation // nil after the first Flush
	draft    *draft    // nil once the store is in place

	// mu guards the tree and the record of what Flush has to do.
	mu   sync.Mutex
	root *entry
	// fromIndex says that the tree is that of the consolidated metadata.
	fromIndex bool
	// snapshot keeps a reader of a folder at the Flush that it opened.
	snapshot *snapshot
	// consolidated is the consolidated metadata, once it has been needed.
	consolidated *index
	// touched has the entries that were made, moved, edited or written to.
	touched map[*entry]bool
	// vacated has the homes that entries were taken from, and with no entry the
	// prefixes of leftovers that are in the way of a new object.
	vacated map[string]*entry
}

var _ interface {
	driver.File
	driver.Sizer
	driver.Auditor
	filetree.Sparse
} = (*file)(nil)

func newFile(name string, store Store) *file {
	f := &file{
		name: name, origin: meta.Origin{Name: path.Base(filepath.ToSlash(name))},
		store: &view{Store: store}, touched: map[*entry]bool{}, vacated: map[string]*entry{},
	}
	if server, ok := store.(*httpStore); ok {
		f.origin.Name = path.Base(server.base.Path()) // without the escapes of a URL
	}
	if dir, ok := store.(*dirStore); ok {
		f.dir = dir
		if absolute, err := filepath.Abs(name); err == nil {
			f.origin.Name, f.origin.Path = filepath.Base(absolute), filepath.ToSlash(absolute)
		}
	}
	return f
}

// workers returns how many keys to work on at once.
func (f *file) workers() int { return workersFor(f.store.Store) }

func (f *file) onWeb() bool {
	_, ok := f.store.Store.(*httpStore)
	return ok
}

// access is what a call needs of the file.
type access uint8

const (
	reading access = iota
	writing
	alone // writing, while no other call runs
)

// do runs a call on the object at path, and names the place in its error.
func (f *file) do(ctx context.Context, need access, path string, call func() error) (err error) {
	if need == alone {
		f.gate.Lock()
		defer f.gate.Unlock()
	} else {
		f.gate.RLock()
		defer f.gate.RUnlock()
	}
	switch {
	case f.closed:
		err = fs.ErrClosed
	case need != reading && f.writer == nil:
		err = fmt.Errorf("the store is open only for reading: %w", fs.ErrPermission)
	case ctx.Err() != nil:
		err = ctx.Err()
	default:
		err = call()
	}
	if err != nil {
		return fmt.Errorf("%s: %s: %w", f.name, path, err)
	}
	return nil
}

// onTree is do for a call that works on the tree throughout.
func (f *file) onTree(ctx context.Context, need access, path string, call func() error) error {
	return f.do(ctx, need, path, func() error {
		f.mu.Lock()
		defer f.mu.Unlock()
		return f.asOpened(call)
	})
}

func (f *file) Node(ctx context.Context, path string) (n *driver.Node, err error) {
	err = f.onTree(ctx, reading, path, func() error {
		at, err := f.find(ctx, path)
		n = at.link
		if at.entry != nil {
			n = at.entry.object.Node()
		}
		return err
	})
	return n, err
}

func (f *file) List(ctx context.Context, path string) (names []string, err error) {
	err = f.onTree(ctx, reading, path, func() error {
		group, err := f.findObject(ctx, path)
		if err != nil {
			return err
		}
		if group.object.Array != nil {
			return errNotGroup
		}
		if err := f.list(ctx, group); err != nil {
			return err
		}
		names = slices.AppendSeq(group.memberNames(), group.object.Links())
		return nil
	})
	slices.Sort(names)
	return slices.Compact(names), err
}

func (f *file) SetAttrs(ctx context.Context, path string, attrs []driver.Attr) error {
	return f.edit(ctx, path, func(o *meta.Object) error { return o.SetAttrs(attrs) })
}

func (f *file) RemoveAttr(ctx context.Context, path, name string) error {
	return f.edit(ctx, path, func(o *meta.Object) error { return o.RemoveAttr(name) })
}

func (f *file) edit(ctx context.Context, path string, change func(*meta.Object) error) error {
	return f.onTree(ctx, writing, path, func() error {
		e, err := f.findObject(ctx, path)
		if err != nil {
			return err
		}
		if err := f.own(ctx); err != nil {
			return err
		}
		if err = change(e.object); err == nil {
			f.edited(e)
		}
		return err
	})
}

// own comes before every change to the tree.
func (f *file) own(ctx context.Context) error {
	if f.writer.owner {
		return nil
	}
	return f.writer.inTurn(ctx, func() error { return f.writer.own(ctx) })
}

// edited notes that an entry's documents have changed.
func (f *file) edited(e *entry) {
	if !e.edited {
		e.edited, f.touched[e] = true, true
	}
}

func (f *file) Close() error {
	f.gate.Lock()
	defer f.gate.Unlock()
	if f.closed {
		return nil
	}
	ctx := context.Background()
	var err error
	switch {
	case f.writer == nil:
	case f.draft != nil:
		f.writer.presence.end()
	default:
		err = f.writer.leave(ctx, func() error { return f.removeUnfinished(ctx) })
	}
	f.snapshot.close()
	if f.dir != nil {
		err = errors.Join(err, f.dir.root.Close())
	}
	if f.draft != nil {
		f.draft.discard(ctx)
	}
	f.closed, f.root, f.consolidated, f.touched, f.vacated, f.cache = true, nil, nil, nil, nil, chunk.Cache{}
	if err != nil {
		return fmt.Errorf("%s: %w", f.name, err)
	}
	return nil
}
