// Package writer presents an HDF5 file as a driver.File that can be changed.
//
// It keeps each object that it has come across in memory, and changes it there.
// Contents go to unused space as they are written. Flush writes the rest and has
// package store make one Save of it all: flush.go is the place to start reading.
//
// It writes the earliest format, and converts the links or the index of chunks of
// another writer's object when those first change.
package writer

import (
	"context"
	"errors"
	"io/fs"
	"sync"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
	"github.com/hdmfgen/hdmfgen/runtime/internal/contract"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/message"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/reader"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/store"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

// Disk is the system's side of a file that is being written.
type Disk interface {
	store.Device
	// Publish gives a new file its name, and does nothing for any other.
	Publish(ctx context.Context) error
	Close() error
	String() string
}

// File is a file that is open for writing. Calls take turns, and each compresses
// or decompresses on all cores.
type File struct {
	disk Disk
	// place opens the file for reading, which is how virtual datasets are read.
	place reader.Place

	mu     sync.Mutex
	closed bool
	store  *store.Store
	// stored decodes the file's bytes. It is stale when some that it may hold have changed.
	stored *reader.Messages
	stale  bool

	graph
	// changed is the objects that the next Save must write, and removed the headers
	// that it must wipe.
	changed []*node
	removed []wire.Addr

	stubs stubs
	slots *sector
	heaps
	// heapMu guards the heaps while chunks are saved, which is in parallel.
	heapMu sync.Mutex
	types  map[simpleType]*storedType
	chunks *chunk.Cache
	// appending says that the chunks being saved are about to be committed.
	appending bool
}

func newFile(disk Disk, place reader.Place, s *store.Store) *File {
	return &File{
		disk: disk, place: place, store: s, stored: reader.NewMessages(),
		graph: graph{nodes: map[wire.Addr]*node{}}, types: map[simpleType]*storedType{}, chunks: new(chunk.Cache),
	}
}

// Create starts a file on an empty disk, which it closes if it fails.
func Create(ctx context.Context, disk Disk, place reader.Place) (*File, error) {
	f := newFile(disk, place, store.Create(disk))
	if err := f.makeRoot(ctx); err != nil {
		return nil, errors.Join(err, disk.Close())
	}
	return f, nil
}

func (f *File) makeRoot(ctx context.Context) (err error) {
	f.root = &node{kind: driver.Group, contents: contents{version: 1}, group: f.newGroup()}
	if f.root.addr, err = f.newStub(); err != nil {
		return err
	}
	f.adoptNew(f.root)
	if err := f.store.SetRoot(f.root.addr); err != nil {
		return err
	}
	return f.stored.Reload(ctx, f.store)
}

// Update opens the file on a disk, which it closes if it fails.
func Update(ctx context.Context, disk Disk, place reader.Place) (*File, error) {
	s, err := store.Open(ctx, disk)
	if err != nil {
		return nil, errors.Join(err, disk.Close())
	}
	f := newFile(disk, place, s)
	if err := f.readRoot(ctx); err != nil {
		return nil, errors.Join(err, s.Close(), disk.Close())
	}
	return f, nil
}

func (f *File) readRoot(ctx context.Context) error {
	if err := f.stored.Reload(ctx, f.store); err != nil {
		return err
	}
	f.root = &node{addr: f.stored.File().Root}
	f.nodes[f.root.addr], f.unsearched = f.root, []*node{f.root}
	if _, err := f.groupOf(ctx, f.root); errors.Is(err, contract.ErrNotGroup) {
		return f.bytes().Damaged("root", f.root.addr, "it is no group")
	} else if err != nil {
		return err
	}
	return f.readExtension(ctx)
}

// readExtension looks for a promise that the file is laid out in pages, or for a
// list of its free space. Neither would stay true, so the first Save drops them.
func (f *File) readExtension(ctx context.Context) error {
	n := &node{addr: f.store.Super.Extension}
	if n.addr == wire.Undefined {
		return nil
	}
	if _, err := f.readHeader(ctx, n); err != nil || find(n.messages, message.TypeFileSpace) == nil {
		return err
	}
	n.replace(nil, message.TypeFileSpace)
	f.extension = n
	return nil
}

// bytes returns what to read the structures of the file from.
func (f *File) bytes() *wire.File { return f.stored.File().File }

// reload lets f.stored see all that has been written.
func (f *File) reload(ctx context.Context) error {
	if !f.stale {
		return nil
	}
	err := f.stored.Reload(ctx, f.store)
	f.stale = err != nil
	return err
}

// call is the frame of every method.
func (f *File) call(ctx context.Context, op, path string, do func() error) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	err := ctx.Err()
	if err == nil && f.closed {
		err = fs.ErrClosed
	} else if err == nil {
		err = do()
	}
	return contract.PathError(op, path, err)
}

// Close implements driver.File.
func (f *File) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.closed {
		return nil
	}
	err := errors.Join(f.closeLastSave(), f.store.Close(), f.disk.Close())
	f.closed, f.graph, f.changed, f.store, f.stored, f.chunks, f.heaps = true, graph{}, nil, nil, nil, nil, heaps{}
	return contract.PathError("close", f.disk.String(), err)
}
