package reader

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync/atomic"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
	"github.com/hdmfgen/hdmfgen/runtime/internal/codec"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/index"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
	"github.com/hdmfgen/hdmfgen/runtime/internal/remote"
)

// chunked reads the stored elements of a chunked dataset. It is a chunk.Store.
type chunked struct {
	*dataset
	index    index.Index
	pipeline chunk.Pipeline
	// array is nil if the chunks are tooLarge to decode.
	array    *chunk.Array
	tooLarge error
	// size is the bytes of a decoded chunk, and proven says that one has had as many.
	size   uint64
	proven atomic.Bool
}

func (d *dataset) openChunked(ctx context.Context) (c *chunked, err error) {
	c = &chunked{dataset: d}
	c.pipeline, _ = codec.Filters(d.Filters) // a filter that is missing fails only the chunks that need it
	layout := chunk.Layout{Type: d.StoredType(), Chunks: d.Layout.Chunks, Fill: driver.Data{Bytes: d.Fill}, Workers: d.file.workers()}
	c.array, c.tooLarge = chunk.NewArray(layout, c, d.file.chunks)
	c.size = uint64(d.Size)
	for _, length := range d.Layout.Chunks {
		c.size = max(c.size*uint64(length), c.size)
	}
	c.index, err = index.Open(ctx, &index.Dataset{File: d.file.stored.File, Layout: d.Layout, MaxShape: d.MaxShape, ChunkSize: c.size})
	return c, err
}

func (c *chunked) read(ctx context.Context, box driver.Box, dst []byte) error {
	if c.tooLarge != nil {
		return c.tooLarge
	}
	if c.size > slabSize && !c.proven.Load() {
		if err := c.prove(ctx, box); err != nil {
			return err
		}
	}
	if c.file.remote != nil {
		if err := c.prefetch(ctx, box); err != nil {
			return err
		}
	}
	return c.array.Read(ctx, c.Shape, box, driver.Data{Bytes: dst})
}

// prove checks a large chunk shape against the first chunk that box needs, before
// memory is set aside for it: one damaged byte can make that a gigabyte.
func (c *chunked) prove(ctx context.Context, box driver.Box) error {
	for position := range chunk.Positions(chunk.Covering(c.Layout.Chunks, box)) {
		at, err := c.index.Find(ctx, position)
		if err != nil {
			return c.named(position, err)
		} else if at.Addr != wire.Undefined {
			return c.proveBy(ctx, position, at)
		}
	}
	return nil
}

func (c *chunked) proveBy(ctx context.Context, position []int, at index.Chunk) (err error) {
	const likelyRatio = 16
	if at.Size < c.size/likelyRatio || at.Size > c.file.stored.Size() {
		err = c.withStored(ctx, at, func(b []byte) (err error) {
			// With no buffer to fill, a codec takes only what the bytes come to.
			for i := len(c.pipeline) - 1; i >= 0 && err == nil; i-- {
				if c.skipped(position, at)>>i&1 == 0 {
					b, err = c.pipeline[i].Decode(nil, b, int(min(2*c.size, math.MaxInt)))
				}
			}
			if err == nil && uint64(len(b)) != c.size {
				err = fmt.Errorf("it decodes to %d bytes, not %d", len(b), c.size)
			}
			return c.blame(at, err)
		})
	}
	c.proven.Store(err == nil)
	return c.named(position, err)
}

// named adds the place of a chunk in the dataset to err, unless that is nil.
func (c *chunked) named(position []int, err error) error {
	if err != nil {
		return fmt.Errorf("chunk at %v: %w", chunk.Bounds(c.Layout.Chunks, position).Start, err)
	}
	return nil
}

// blame turns the error of a filter that is there into damage.
func (c *chunked) blame(at index.Chunk, err error) error {
	if err != nil && !errors.Is(err, errors.ErrUnsupported) {
		return c.file.stored.Damaged("chunk", at.Addr, "%v", err)
	}
	return err
}

// prefetch asks a server at once for the small chunks that a read starts with.
// Later ones are merged by the reading ahead that these set going.
func (c *chunked) prefetch(ctx context.Context, box driver.Box) error {
	const small, most = 256 << 10, 4096
	grid := chunk.Covering(c.Layout.Chunks, box)
	var ranges []remote.Range
	for i := range min(grid.Len(), most) {
		at, err := c.index.Find(ctx, chunk.Position(grid, i))
		if err != nil {
			return err
		} else if at.Addr == wire.Undefined || c.file.stored.Holds("chunk", at.Addr, at.Size) != nil {
			continue
		} else if at.Size >= small {
			break
		}
		ranges = append(ranges, remote.Range{Off: c.file.stored.Offset(at.Addr), Len: int64(at.Size)})
	}
	return c.file.remote.Prefetch(ctx, ranges)
}

// skipped returns the mask of the filters that a chunk has left out.
func (c *chunked) skipped(position []int, at index.Chunk) uint32 {
	all := uint32(1<<len(c.Filters) - 1)
	for axis, length := range c.Layout.Chunks {
		if c.Layout.PlainEdges && length > c.Shape[axis]-position[axis]*length {
			return all
		}
	}
	return at.Skipped & all
}

func (c *chunked) Load(ctx context.Context, position []int, dst driver.Data) (bool, error) {
	at, err := c.index.Find(ctx, position)
	if err == nil && at.Addr != wire.Undefined {
		err = c.decode(ctx, at, c.skipped(position, at), dst.Bytes)
	}
	return at.Addr != wire.Undefined, c.named(position, err)
}

func (c *chunked) decode(ctx context.Context, at index.Chunk, skipped uint32, dst []byte) error {
	f := c.file.stored
	if len(c.pipeline) == 0 {
		if at.Size < uint64(len(dst)) {
			return f.Damaged("chunk", at.Addr, "it has %d bytes, not %d", at.Size, len(dst))
		}
		return f.ReadInto(ctx, "chunk", dst, at.Addr)
	}
	// No filter makes a chunk much larger.
	if at.Size > 4*uint64(len(dst))+1<<20 {
		return f.Damaged("chunk", at.Addr, "it takes %d bytes to store %d", at.Size, len(dst))
	}
	return c.withStored(ctx, at, func(stored []byte) error { return c.blame(at, c.pipeline.Decode(dst, stored, skipped)) })
}

// withStored passes a chunk as it is stored to use, which must not keep it.
func (c *chunked) withStored(ctx context.Context, at index.Chunk, use func([]byte) error) error {
	if err := c.file.stored.Holds("chunk", at.Addr, at.Size); err != nil {
		return err
	}
	stored := chunk.Buffer(int(at.Size))
	defer chunk.Release(stored)
	if err := c.file.stored.ReadInto(ctx, "chunk", stored, at.Addr); err != nil {
		return err
	}
	return use(stored)
}

func (c *chunked) Save(context.Context, []int, driver.Data) error { return errors.ErrUnsupported }

// each calls visit for the stored chunks that are inside the shape.
func (c *chunked) each(ctx context.Context, visit func(position []int, at index.Chunk) error) error {
	grid := chunk.Covering(c.Layout.Chunks, driver.Whole(c.Shape))
	return c.index.Each(ctx, func(position []int, at index.Chunk) error {
		for axis, i := range position {
			if i < 0 || i >= grid.Count[axis] {
				return ctx.Err()
			}
		}
		if err := c.file.stored.Holds("chunk", at.Addr, at.Size); err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		return visit(position, at)
	})
}
