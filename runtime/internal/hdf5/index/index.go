// Package index finds the chunks of a dataset, through any of HDF5's six kinds
// of index. A chunk is named by its position in the grid of chunks.
package index

import (
	"context"

	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/message"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

// Chunk says where a chunk is stored. Addr is undefined if it was never written.
type Chunk struct {
	Addr wire.Addr
	Size uint64
	// Skipped has a bit for each filter that was left out.
	Skipped uint32
}

var unwritten = Chunk{Addr: wire.Undefined}

// Index holds the chunks of one dataset. It is safe for concurrent use.
type Index interface {
	// Find returns the chunk at a position inside the dataset.
	Find(ctx context.Context, position []int) (Chunk, error)
	// Each calls visit for every chunk that is stored, which may include some that
	// lie outside the dataset's shape. visit may keep the position.
	Each(ctx context.Context, visit func(position []int, c Chunk) error) error
}

// Dataset is what an index needs to know of its dataset.
type Dataset struct {
	File   *wire.File
	Layout message.Layout
	// MaxShape has the rank of the chunks.
	MaxShape []int
	// ChunkSize is the bytes of a chunk before any filter.
	ChunkSize uint64
}

// Open returns the index of a chunked dataset.
func Open(ctx context.Context, d *Dataset) (Index, error) {
	switch kind := d.Layout.Index; {
	case d.Layout.Addr == wire.Undefined:
		return empty{}, nil
	case kind == message.BTree1:
		return openTree1(d), nil
	case kind == message.BTree2:
		return openTree2(ctx, d)
	}
	return openLinear(ctx, d)
}

type empty struct{}

func (empty) Find(context.Context, []int) (Chunk, error)           { return unwritten, nil }
func (empty) Each(context.Context, func([]int, Chunk) error) error { return nil }

// decodeEntry decodes what the newer indexes hold for a chunk: its address, and
// if there is more, its size in as many bytes as the mask of filters leaves.
func (d *Dataset) decodeEntry(entry []byte) Chunk {
	c := Chunk{Addr: d.File.Addr(entry), Size: d.ChunkSize}
	if maskAt := len(entry) - 4; maskAt > d.File.OffsetSize {
		c.Size, c.Skipped = wire.Uint(entry[d.File.OffsetSize:maskAt]), uint32(wire.Uint(entry[maskAt:]))
	}
	return c
}
