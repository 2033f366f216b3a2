package writer

import (
	"cmp"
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

// clearLeftovers cuts the chunks that hold the last row.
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
	c.array.Cut(whole)
	for position := range chunk.Positions(last) {
		c.cutTo(position, whole)
	}
	return nil
}

// shrink drops all that is outside kept. It writes nothing, because it is how an
// append is taken back when the disk is full.
func (c *chunked) shrink(ctx context.Context, kept driver.Box) error {
	all, err := c.tree.All(ctx)
	if err != nil {
		return err
	}
	var dropped, cutInTwo []cowtree.Chunk
	for _, stored := range all {
		bounds := chunk.Bounds(c.shape, stored.Position)
		if inside := chunk.Intersect(bounds, kept).Len(); inside == 0 {
			dropped = append(dropped, stored)
		} else if inside < bounds.Len() && !c.predates(stored, kept) {
			cutInTwo = append(cutInTwo, stored)
		}
	}
	// A chunk that does not decode would stop every Save.
	values := driver.Data{Bytes: chunk.Buffer(driver.Box{Count: c.shape}.Len() * c.Size)}
	defer chunk.Release(values.Bytes)
	for _, stored := range cutInTwo {
		if _, err := c.Load(ctx, stored.Position, values); err != nil || ctx.Err() != nil {
			return cmp.Or(err, ctx.Err())
		}
	}
	// All has read every node, so none of this can fail.
	c.touch()
	c.array.Cut(kept)
	for _, stored := range cutInTwo {
		c.cutTo(stored.Position, kept)
	}
	for _, stored := range dropped {
		err = errors.Join(err, c.tree.Remove(ctx, stored))
	}
	return err
}

// predates reports whether a chunk was stored when all the rows were within kept.
// One with no filters may have been appended to since.
func (c *chunked) predates(stored cowtree.Chunk, kept driver.Box) bool {
	return len(c.Filters) > 0 && !c.file.store.IsFresh(stored.Addr) &&
		slices.Equal(kept.Count[1:], c.Shape[1:]) && kept.Count[0] >= c.shownRows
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
		values := driver.NewData(c.StoredType(), box.Len())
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
