// Package memory is a storage backend that keeps a file in memory, for tests.
//
// It holds every type exactly and records chunking and compression without
// applying them. A file shows its location as of the moment it was opened, and
// changes that location only when flushed.
package memory

import (
	"context"
	"fmt"
	"io/fs"
	"sync"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
)

// New returns a place in memory that holds no file yet.
func New() driver.Location { return location{place: new(place)} }

type location struct {
	*place
	keepExisting bool
}

type place struct {
	mu sync.Mutex
	// root is the tree as last flushed. Nothing in it ever changes.
	root *object
}

func (location) String() string { return "memory" }

func (l location) flushed(ctx context.Context) (*object, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.root == nil {
		return nil, fmt.Errorf("open %s: %w", l, fs.ErrNotExist)
	}
	return l.root, nil
}

func (l location) Open(ctx context.Context) (driver.File, error) {
	root, err := l.flushed(ctx)
	if err != nil {
		return nil, err
	}
	return &file{root: root}, nil
}

func (l location) Update(ctx context.Context) (driver.File, error) {
	root, err := l.flushed(ctx)
	if err != nil {
		return nil, err
	}
	return &file{root: root.fork(map[*object]*object{}), home: l.place}, nil
}

func (l location) Create(ctx context.Context) (driver.File, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	f := &file{root: newObject(&driver.Node{Kind: driver.Group}), home: l.place, keepExisting: l.keepExisting}
	if _, err := l.flushed(ctx); err == nil && l.keepExisting {
		return nil, fmt.Errorf("create %s: %w", l, fs.ErrExist)
	}
	return f, nil
}

func (l location) With(o driver.WriteOptions) driver.Location {
	return location{l.place, o.KeepExisting}
}
