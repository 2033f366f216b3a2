// Package reader presents an HDF5 file as a driver.File that cannot be changed.
//
// Nothing that has been read ever changes, so goroutines share it without taking
// turns. Two that need the same thing at once may each read it.
package reader

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
	"github.com/hdmfgen/hdmfgen/runtime/internal/contract"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/heap"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/message"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/object"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
	"github.com/hdmfgen/hdmfgen/runtime/internal/remote"
	"github.com/hdmfgen/hdmfgen/runtime/internal/web"
)

// ErrNotHDF5 is the error of Open for a file of some other format.
var ErrNotHDF5 = object.ErrNotHDF5

// Place is where a file is.
type Place interface {
	// Source opens the file's bytes. If they are an [io.Closer] the File closes them.
	Source(ctx context.Context) (wire.Source, error)
	// Beside returns the place that the file means by name, for a virtual dataset.
	Beside(name string) (Place, error)
	String() string
}

// File is an open file.
type File struct {
	place  Place
	source wire.Source
	// remote is source too if each read of it is a request, or else nil.
	remote *remote.Reader
	closed atomic.Bool

	stored *object.File
	heap   *heap.Global
	root   entry
	// types, heads and lists hold what has been decoded before, by its bytes.
	types  wire.Table[knownType]
	heads  wire.Table[attributeHead]
	lists  wire.Table[attributeList]
	chunks *chunk.Cache

	firstLinks firstLinks
	search     search
	neighbours *neighbours
}

// Open opens the file at a place.
func Open(ctx context.Context, place Place) (*File, error) {
	return open(ctx, place, new(chunk.Cache), new(neighbours))
}

func open(ctx context.Context, place Place, chunks *chunk.Cache, others *neighbours) (*File, error) {
	source, err := place.Source(ctx)
	if err != nil {
		return nil, err
	}
	f := &File{
		place: place, source: source, chunks: chunks, neighbours: others, search: search{turn: make(chan struct{}, 1)},
		types: wire.NewTable[knownType](251), heads: wire.NewTable[attributeHead](1021), lists: wire.NewTable[attributeList](61),
	}
	f.remote, _ = source.(*remote.Reader)
	if err := f.readRoot(ctx); err != nil {
		return nil, errors.Join(err, f.closeSource())
	}
	return f, nil
}

func (f *File) readRoot(ctx context.Context) (err error) {
	if f.stored, err = object.Open(ctx, f.source); err != nil {
		return err
	}
	f.heap, f.root.file, f.root.Addr = heap.NewGlobal(f.stored.File), f, f.stored.Root
	if _, err = f.membersOf(ctx, &f.root); errors.Is(err, contract.ErrNotGroup) {
		return f.stored.Damaged("root", f.root.Addr, "it is no group")
	}
	return err
}

// workers returns how many reads of contents should be under way at once.
func (f *File) workers() int {
	if f.remote != nil {
		return web.Connections
	}
	return runtime.GOMAXPROCS(0)
}

// scratch is memory that a call needs only while it runs.
type scratch struct {
	header     object.Header
	attributes []message.Message
	heads      []*attributeHead
	links      []message.Link
	text       [1]string
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// Close implements driver.File.
func (f *File) Close() error {
	if f.closed.Swap(true) {
		return nil
	}
	return contract.PathError("close", f.place.String(), errors.Join(f.neighbours.close(), f.closeSource()))
}

func (f *File) closeSource() error {
	if closer, ok := f.source.(io.Closer); ok {
		return closer.Close()
	}
	return nil
}

// usable is the check that starts every call.
func (f *File) usable(ctx context.Context) error {
	if err := ctx.Err(); err != nil || !f.closed.Load() {
		return err
	}
	return fs.ErrClosed
}

func (f *File) refuse(ctx context.Context, op, path string) error {
	err := f.usable(ctx)
	if err == nil {
		err = fmt.Errorf("%w: %s is open for reading only", fs.ErrPermission, f.place)
	}
	return contract.PathError(op, path, err)
}

// Make fails, as do the methods below.
func (f *File) Make(ctx context.Context, path string, _ *driver.Node) error {
	return f.refuse(ctx, "make", path)
}

// SetAttrs fails.
func (f *File) SetAttrs(ctx context.Context, path string, _ []driver.Attr) error {
	return f.refuse(ctx, "set attributes of", path)
}

// RemoveAttr fails.
func (f *File) RemoveAttr(ctx context.Context, path, _ string) error {
	return f.refuse(ctx, "remove attribute of", path)
}

// Write fails.
func (f *File) Write(ctx context.Context, path string, _ driver.Box, _ driver.Data) error {
	return f.refuse(ctx, "write", path)
}

// Resize fails.
func (f *File) Resize(ctx context.Context, path string, _ []int) error {
	return f.refuse(ctx, "resize", path)
}

// Move fails.
func (f *File) Move(ctx context.Context, from, _ string) error { return f.refuse(ctx, "move", from) }

// Remove fails.
func (f *File) Remove(ctx context.Context, path string) error { return f.refuse(ctx, "remove", path) }

// Flush fails.
func (f *File) Flush(ctx context.Context) error { return f.refuse(ctx, "flush", f.place.String()) }
