package cowtree

import (
	"context"
	"math"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/btree"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/index"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/message"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/store"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

// Chunk is a stored chunk, at its position in the grid.
type Chunk struct {
	Position []int
	index.Chunk
}

// Chunks is the index of a dataset's chunks. It owns their space.
type Chunks struct {
	tree[Chunk]
	shape       []int
	elementSize int
}

// OpenChunks returns the index that a layout leads to, which may be undefined.
func OpenChunks(s *store.Store, file func() *wire.File, l message.Layout) *Chunks {
	c := &Chunks{shape: l.Chunks, elementSize: l.ElementSize}
	c.tree = tree[Chunk]{
		store: s, file: file, format: chunkFormat{c}, stored: l.Addr,
		kind: btree.OfChunks, keySize: 8 + 8*(len(l.Chunks)+1), fanOut: s.Super.ChunkFanOut,
	}
	return c
}

// Find returns the chunk at a position, whose address is undefined if there is none.
func (c *Chunks) Find(ctx context.Context, position []int) (index.Chunk, error) {
	found, err := c.get(ctx, Chunk{Position: position})
	if found == nil {
		return index.Chunk{Addr: wire.Undefined}, err
	}
	return found.Chunk, nil
}

// Put adds a chunk, and frees any that it replaces.
func (c *Chunks) Put(ctx context.Context, position []int, stored index.Chunk) error {
	old, err := c.Find(ctx, position)
	if err == nil {
		err = c.put(ctx, Chunk{slices.Clone(position), stored})
	}
	if err == nil {
		c.store.Free(old.Addr, old.Size)
	}
	return err
}

// Remove frees a chunk that All has returned.
func (c *Chunks) Remove(ctx context.Context, chunk Chunk) error {
	err := c.remove(ctx, chunk)
	if err == nil {
		c.store.Free(chunk.Addr, chunk.Size)
	}
	return err
}

// Write stores what has changed, and returns the address for the layout.
func (c *Chunks) Write(ctx context.Context) (wire.Addr, error) {
	if c.root != nil && len(c.root.entries) == 0 {
		c.free(c.root)
		c.root, c.stored = nil, wire.Undefined
	}
	return c.write(ctx)
}

// Discard frees the index and its chunks, unless it is damaged.
func (c *Chunks) Discard(ctx context.Context) {
	all, err := c.All(ctx)
	if err != nil {
		return
	}
	for _, chunk := range all {
		c.store.Free(chunk.Addr, chunk.Size)
	}
	c.discard(ctx)
}

type chunkFormat struct{ *Chunks }

func (c chunkFormat) Compare(a, b Chunk) int { return slices.Compare(a.Position, b.Position) }

func (c chunkFormat) Child(k *Chunk) wire.Addr { return k.Addr }

func (c chunkFormat) DecodeKey(_ context.Context, key []byte, child wire.Addr) (Chunk, error) {
	k := Chunk{make([]int, len(c.shape)), index.Chunk{Addr: child, Size: uint64(le.Uint32(key)), Skipped: le.Uint32(key[4:])}}
	for axis, length := range c.shape {
		first := le.Uint64(key[8+8*axis:])
		if first%uint64(length) != 0 || first > math.MaxInt {
			return k, c.file().Damaged("chunk", child, "it is off the grid")
		}
		k.Position[axis] = int(first) / length
	}
	return k, nil
}

func (c chunkFormat) AppendKey(b []byte, k *Chunk) []byte {
	b = le.AppendUint32(le.AppendUint32(b, uint32(k.Size)), k.Skipped)
	for axis, length := range c.shape {
		b = wire.AppendLengths(b, k.Position[axis]*length)
	}
	// An element's bytes count as one more axis, which only the closing key is past.
	if k.Addr == wire.Undefined {
		return wire.AppendLengths(b, c.elementSize)
	}
	return wire.AppendLengths(b, 0)
}

func (c chunkFormat) Outer(last *Chunk) Chunk {
	k := Chunk{slices.Clone(last.Position), index.Chunk{Addr: wire.Undefined}}
	for axis := range k.Position {
		k.Position[axis]++
	}
	return k
}
