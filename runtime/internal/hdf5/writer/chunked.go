package writer

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
	"github.com/hdmfgen/hdmfgen/runtime/internal/codec"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/cowtree"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/index"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/message"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

// chunked moves the stored elements of a chunked dataset. It is a chunk.Store.
type chunked struct {
	*dataset
	// shape is that of a chunk.
	shape []int
	// array is nil if the chunks are tooLarge to decode.
	array    *chunk.Array
	tooLarge error
	// unproven says that shape comes from the file, and may be damage.
	unproven bool
	// encoders leaves out the filters that Go cannot apply, which skipped lists. Each
	// chunk says which it has left out, so all readers get back just what was written.
	decoders, encoders chunk.Pipeline
	skipped            uint32

	// mu guards cuts and tree, which is nil until it is needed.
	mu   sync.Mutex
	tree *cowtree.Chunks
	cuts cuts

	// shownRows is the most rows that any Save has had. overwritten says that one of
	// them has changed since the last.
	shownRows   int
	overwritten bool
	// mayHaveLeftovers says that a Save which was cut short may have appended in place.
	mayHaveLeftovers bool
	// fullRows is how many rows a chunk may grow to, if their number was left to us.
	fullRows int
}

func (d *dataset) openChunked(l message.Layout) *chunked {
	c := &chunked{dataset: d, shape: l.Chunks, cuts: cuts{}}
	c.decoders, _ = codec.Filters(d.Filters) // a filter that is missing fails only the chunks that need it
	for i, f := range d.Filters {
		if d.canApply(f) {
			c.encoders = append(c.encoders, c.decoders[i])
		} else {
			c.skipped |= 1 << i
		}
	}
	c.array, c.tooLarge = chunk.NewArray(chunk.Layout{Type: d.StoredType(), Chunks: l.Chunks, MaxShape: d.MaxShape, Fill: driver.Data{Bytes: d.Fill}}, c, d.file.chunks)
	if l.Index == message.BTree1 {
		c.tree = cowtree.OpenChunks(d.file.store, d.file.bytes, l)
	}
	return c
}

// ready sees that there is a tree. One of the newer indexes is read into a new
// tree, which takes its place if the dataset changes.
func (c *chunked) ready(ctx context.Context) error {
	if c.tree != nil {
		return nil
	}
	size := uint64(driver.Box{Count: c.shape}.Len() * c.Size)
	stored, err := index.Open(ctx, &index.Dataset{File: c.file.bytes(), Layout: c.Layout, MaxShape: c.MaxShape, ChunkSize: size})
	if err != nil {
		return err
	}
	empty := c.Layout
	empty.Addr = wire.Undefined
	tree := cowtree.OpenChunks(c.file.store, c.file.bytes, empty)
	err = stored.Each(ctx, func(position []int, at index.Chunk) error {
		switch inside := chunk.Intersect(chunk.Bounds(c.shape, position), driver.Whole(c.Shape)).Len(); {
		case inside == 0:
			return nil
		case at.Size > math.MaxUint32:
			return chunk.ErrTooLarge
		case c.Layout.PlainEdges && uint64(inside*c.Size) < size:
			at.Skipped = 1<<len(c.Filters) - 1
		}
		return tree.Put(ctx, position, at)
	})
	if err == nil {
		c.tree = tree
	}
	return err
}

func (c *chunked) usable(ctx context.Context) error {
	if c.tooLarge != nil {
		return c.tooLarge
	}
	if c.unproven {
		if err := c.file.stored.CheckChunkShape(ctx, &c.Description); err != nil {
			return err
		}
		c.unproven = false
	}
	return c.ready(ctx)
}

func (c *chunked) read(ctx context.Context, box driver.Box, dst []byte) error {
	if err := c.usable(ctx); err != nil {
		return err
	}
	return c.array.Read(ctx, c.Shape, box, driver.Data{Bytes: dst})
}

func (c *chunked) write(ctx context.Context, box driver.Box, stored []byte) error {
	if err := c.usable(ctx); err != nil {
		return err
	}
	c.touch()
	c.overwritten = c.overwritten || box.Start[0] < c.shownRows
	return c.array.Write(ctx, c.Shape, box, driver.Data{Bytes: stored})
}

func (c *chunked) find(ctx context.Context, position []int) (index.Chunk, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.tree.Find(ctx, position)
}

// withStored passes a chunk as it is stored to use, which must not keep it.
func (c *chunked) withStored(at index.Chunk, use func([]byte) error) error {
	if end := uint64(c.file.store.Size() - c.file.store.Super.Base); uint64(at.Addr) > end || at.Size > end-uint64(at.Addr) {
		return c.file.bytes().Damaged("chunk", at.Addr, "%d bytes there do not fit in the file", at.Size)
	}
	stored := chunk.Buffer(int(at.Size))
	defer chunk.Release(stored)
	if err := c.file.store.Read(at.Addr, stored); err != nil {
		return err
	}
	return use(stored)
}

func (c *chunked) Load(ctx context.Context, position []int, dst driver.Data) (bool, error) {
	at, err := c.find(ctx, position)
	if err == nil && at.Addr != wire.Undefined {
		err = c.withStored(at, func(stored []byte) error {
			if len(c.decoders) == 0 {
				stored = stored[:min(len(stored), len(dst.Bytes))]
			}
			err := c.decoders.Decode(dst.Bytes, stored, at.Skipped)
			if err != nil && !errors.Is(err, errors.ErrUnsupported) {
				return c.file.bytes().Damaged("chunk", at.Addr, "%v", err)
			}
			return err
		})
	}
	if err != nil {
		return false, fmt.Errorf("chunk at %v: %w", chunk.Bounds(c.shape, position).Start, err)
	} else if at.Addr != wire.Undefined {
		c.applyCut(position, dst)
	}
	return at.Addr != wire.Undefined, nil
}

func (c *chunked) Save(ctx context.Context, position []int, src driver.Data) error {
	if err := c.separateFills(ctx, src.Bytes); err != nil {
		return err
	}
	if done, err := c.appendInPlace(ctx, position, src.Bytes); done || err != nil {
		return err
	}
	return c.encoders.Encode(src.Bytes, func(stored []byte) error { return c.put(ctx, position, stored, c.skipped) })
}

// put stores a chunk in unused space.
func (c *chunked) put(ctx context.Context, position []int, stored []byte, skipped uint32) error {
	addr, err := c.file.store.Put(stored)
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.tree.Put(ctx, position, index.Chunk{Addr: addr, Size: uint64(len(stored)), Skipped: skipped}); err != nil {
		c.file.store.Free(addr, 0)
		return err
	}
	c.cuts.remove(position)
	return nil
}

// appendInPlace writes only the new rows of a stored chunk, if no others have
// changed. They lie past the end of every Save, where no reader looks. That is not
// so for elements in the heap: libhdf5 frees what it finds there when it appends.
func (c *chunked) appendInPlace(ctx context.Context, position []int, whole []byte) (done bool, _ error) {
	if !c.file.appending || c.overwritten || len(c.Filters) > 0 || c.InHeap() {
		return false, nil
	}
	at, err := c.find(ctx, position)
	if _, isCut := c.cutOf(position); err != nil || isCut || at.Addr == wire.Undefined || at.Size != uint64(len(whole)) {
		return false, err
	}
	offset := func(row int) int {
		return min(max(row-position[0]*c.shape[0], 0), c.shape[0]) * (len(whole) / c.shape[0])
	}
	from, to := offset(c.shownRows), offset(c.Shape[0])
	return true, c.file.store.Write(at.Addr+wire.Addr(from), whole[from:max(from, to)])
}

func (c *chunked) settle(ctx context.Context) error {
	if err := c.storeCuts(ctx); err != nil {
		return err
	}
	root, err := c.tree.Write(ctx)
	if err != nil {
		return err
	}
	c.Layout = message.Layout{Class: message.Chunked, Addr: root, Chunks: c.shape, ElementSize: c.Size}
	c.shownRows, c.overwritten = max(c.shownRows, c.Shape[0]), false
	return nil
}

func (c *chunked) discard(ctx context.Context) {
	if c.array != nil {
		c.array.Forget()
	}
	if c.ready(ctx) == nil {
		c.tree.Discard(ctx)
	}
}
