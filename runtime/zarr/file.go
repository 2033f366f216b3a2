package zarr

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
	"github.com/hdmfgen/hdmfgen/runtime/zarr/internal/meta"
)

// file is an open store. Chunks go to the store as they are finished. Changes
// to the tree of objects wait in memory until Flush, so that the store stays
// as the last Flush left it.
type file struct {
	name     string
	origin   meta.Origin
	writable bool
	local    bool // the store is a folder
	cache    chunk.Cache

	// gate is held for reading by every call, and for writing by those that
	// change the fields below or move chunks about.
	gate   sync.RWMutex
	closed bool
	store  Store
	draft  draft // nil once the file is in place

	// mu guards the tree and the record of what Flush has to do.
	mu      sync.Mutex
	root    *entry
	changed bool
	// doomed holds the prefixes that the tree has left, to be deleted.
	doomed map[string]bool
	// unflushed lists prefixes that hold only what Close throws away.
	unflushed []string
}

var _ interface {
	driver.File
	driver.Sizer
} = (*file)(nil)

func newFile(name string, store Store, writable bool) *file {
	_, local := store.(*dirStore)
	return &file{
		name: name, origin: meta.Origin{Name: path.Base(filepath.ToSlash(name))},
		writable: writable, local: local, store: store, doomed: map[string]bool{},
	}
}

// workers returns how many keys to work on at once.
func (f *file) workers() int {
	if f.local {
		return runtime.GOMAXPROCS(0)
	}
	return max(runtime.GOMAXPROCS(0), remoteWorkers)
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
	case need != reading && !f.writable:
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
		return call()
	})
}

func (f *file) Node(ctx context.Context, path string) (n *driver.Node, err error) {
	err = f.onTree(ctx, reading, path, func() error {
		at, err := f.find(ctx, path)
		if n = at.link; at.entry != nil {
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
		if err = change(e.object); err == nil {
			f.touch(e)
		}
		return err
	})
}

// touch notes that an entry's documents have changed.
func (f *file) touch(e *entry) { e.dirty, f.changed = true, true }

func (f *file) Close() error {
	f.gate.Lock()
	defer f.gate.Unlock()
	if f.closed {
		return nil
	}
	ctx := context.Background()
	var err error
	if f.draft == nil {
		for _, prefix := range f.unflushed {
			err = errors.Join(err, removeAll(ctx, f.store, prefix))
		}
	}
	if dir, ok := f.store.(*dirStore); ok {
		err = errors.Join(err, dir.root.Close())
	}
	if f.draft != nil {
		err = errors.Join(err, f.draft.discard(ctx))
	}
	if f.closed, f.root, f.cache = true, nil, (chunk.Cache{}); err != nil {
		return fmt.Errorf("%s: %w", f.name, err)
	}
	return nil
}
