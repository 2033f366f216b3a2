package writer

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/cowtree"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/message"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

// prepareFor readies the chunks for a new shape. Whatever of them lies outside the
// shape must be the fill value, because growing brings it back.
func (c *chunked) prepareFor(ctx context.Context, shape []int) error {
	if err := c.usable(ctx); err != nil {
		return err
	}
	if c.mayHaveLeftovers && len(c.Filters) == 0 && !c.InHeap() {
		if err := c.clearLeftovers(ctx); err != nil {
			return err
		}
	}
	c.mayHaveLeftovers = false
	kept := chunk.Intersect(driver.Whole(c.Shape), driver.Whole(shape))
	if !slices.Equal(kept.Count, c.Shape) {
		return c.shrink(ctx, kept)
	} else if rows := chunkRows(shape[0], c.shape[0], c.fullRows); rows > c.shape[0] && shape[0] > outgrown*c.shape[0] {
		return c.rechunk(ctx, rows)
	}
	return nil
}

// clearLeftovers trims the chunks that hold the last row.
func (c *chunked) clearLeftovers(ctx context.Context) error {
	if c.Shape[0]%c.shape[0] == 0 {
		return nil
	}
	whole := driver.Whole(c.Shape)
	last := chunk.Covering(c.shape, whole)
	last.Start[0], last.Count[0] = last.Count[0]-1, 1
	// Few of those may be stored, and the grid may be vast.
	if last.Len() > 1<<12 {
		return c.shrink(ctx, whole)
	}
	if err := c.emptyCache(ctx); err != nil {
		return err
	}
	for position := range chunk.Positions(last) {
		if err := c.trim(ctx, position, whole, c.Save); err != nil {
			return err
		}
	}
	return nil
}

func (c *chunked) emptyCache(ctx context.Context) error {
	err := c.array.Flush(ctx)
	if err == nil {
		c.array.Forget()
	}
	return err
}

// shrink drops all that is outside kept. It writes the chunks that are cut in two
// before it changes the index, so that a failure loses nothing.
func (c *chunked) shrink(ctx context.Context, kept driver.Box) error {
	if err := c.emptyCache(ctx); err != nil {
		return err
	}
	all, err := c.tree.All(ctx)
	if err != nil {
		return err
	}
	var dropped, trimmed []cowtree.Chunk
	for _, stored := range all {
		bounds := chunk.Bounds(c.shape, stored.Position)
		if inside := chunk.Intersect(bounds, kept).Len(); inside == 0 {
			dropped = append(dropped, stored)
		} else if inside < bounds.Len() && err == nil {
			err = c.trim(ctx, stored.Position, kept, func(_ context.Context, _ []int, values driver.Data) error {
				return c.encoders.Encode(values.Bytes, func(b []byte) (err error) {
					stored.Addr, err = c.file.store.Put(b)
					stored.Size, stored.Skipped = uint64(len(b)), c.skipped
					trimmed = append(trimmed, stored)
					return err
				})
			})
		}
	}
	if err != nil {
		for _, stored := range trimmed {
			c.file.store.Free(stored.Addr, 0)
		}
		return err
	}
	// All has read every node, so none of this can fail.
	c.touch()
	for _, stored := range trimmed {
		err = errors.Join(err, c.tree.Put(ctx, stored.Position, stored.Chunk))
	}
	for _, stored := range dropped {
		err = errors.Join(err, c.tree.Remove(ctx, stored))
	}
	return err
}

// trim passes save a chunk with the fill value outside kept, unless it is so already.
func (c *chunked) trim(ctx context.Context, position []int, kept driver.Box, save func(context.Context, []int, driver.Data) error) error {
	t, bounds := c.storedType(), chunk.Bounds(c.shape, position)
	before, after := driver.Data{Bytes: chunk.Buffer(bounds.Len() * c.Size)}, driver.Data{Bytes: chunk.Buffer(bounds.Len() * c.Size)}
	defer chunk.Release(before.Bytes)
	defer chunk.Release(after.Bytes)
	if found, err := c.Load(ctx, position, before); !found {
		return err
	}
	chunk.Fill(t, after, bounds, bounds, driver.Data{Bytes: c.Fill})
	chunk.Copy(t, after, bounds, before, bounds, chunk.Intersect(bounds, kept))
	if bytes.Equal(before.Bytes, after.Bytes) {
		return ctx.Err()
	}
	c.touch()
	return save(ctx, position, after)
}

// A chunk takes its full size however little it holds, so those of an array that
// can grow start small. It gets larger ones each time it has outgrown this many.
const outgrown = 16

// chunkRows returns how many rows a chunk gets in an array of that length.
func chunkRows(length, least, most int) int { return min(max(length, least), most) }

// rechunk copies the contents, which are less than outgrown chunks long, to longer chunks.
func (c *chunked) rechunk(ctx context.Context, rows int) error {
	l := message.Layout{Class: message.Chunked, Addr: wire.Undefined, Chunks: slices.Clone(c.shape), ElementSize: c.Size}
	l.Chunks[0] = rows
	next := c.openChunked(l)
	next.fullRows, next.shownRows, next.overwritten = c.fullRows, c.shownRows, true
	if err := c.array.Flush(ctx); err != nil {
		return err
	}
	all, err := c.tree.All(ctx)
	for i := 0; i < len(all) && err == nil; i++ {
		box := chunk.Intersect(chunk.Bounds(c.shape, all[i].Position), driver.Whole(c.Shape))
		values := driver.NewData(c.storedType(), box.Len())
		if err = c.array.Read(ctx, c.Shape, box, values); err == nil {
			err = next.array.Write(ctx, c.Shape, box, values)
		}
	}
	if err != nil {
		next.discard(context.WithoutCancel(ctx))
		return err
	}
	c.discard(context.WithoutCancel(ctx))
	c.chunked, c.Layout = next, l
	return nil
}
