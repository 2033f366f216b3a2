package zarr

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync/atomic"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
	"github.com/hdmfgen/hdmfgen/runtime/zarr/internal/meta"
)

// maxStored bounds a stored chunk, which a codec may have made a little larger.
const maxStored = chunk.MaxSize + chunk.MaxSize/8

// contents is the chunks of one array.
type contents struct {
	*chunk.Array
	file   *file
	entry  *entry
	layout *meta.Array
	// trimmed says that whatever is stored beyond the shape is the fill value.
	trimmed bool
	// absent counts the chunks that were looked for in vain.
	absent atomic.Int64
	shards shardIndexes
}

func (f *file) newContents(e *entry) (c *contents, err error) {
	a := e.object.Array
	c = &contents{file: f, entry: e, layout: a, trimmed: e.docs.Main == nil}
	layout := chunk.Layout{Type: a.Type, Chunks: a.Chunks, MaxShape: a.MaxShape, Fill: a.Fill, Workers: f.workers()}
	if c.Array, err = chunk.NewArray(layout, c, &f.cache); err != nil {
		return nil, err
	}
	return c, nil
}

// Load implements [chunk.Store].
func (c *contents) Load(ctx context.Context, index []int, dst driver.Data) (found bool, err error) {
	var key string
	if c.layout.Shard != nil {
		key, found, err = c.loadFromShard(ctx, index, dst)
	} else {
		key = c.entry.home + c.layout.Key(index)
		found, err = c.fetch(ctx, key, 0, -1, dst)
	}
	if err == nil && !found {
		c.absent.Add(1)
	}
	return found, keyError(key, err)
}

// fetch decodes part of a key's value, or all of it, into dst.
func (c *contents) fetch(ctx context.Context, key string, offset, length int64, dst driver.Data) (found bool, _ error) {
	buf, limit := dst.Bytes[:0:len(dst.Bytes)], maxStored
	if !c.layout.Raw() {
		buf = chunk.Buffer(len(dst.Bytes))
		defer chunk.Release(buf)
	}
	if len(dst.Bytes) > 0 {
		limit = min(2*len(dst.Bytes)+1<<16, maxStored)
	}
	stored, err := read(ctx, c.file.store, key, offset, length, buf, limit)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return false, nil
	case errors.Is(err, chunk.ErrOverrun):
		return false, fmt.Errorf("it is larger than the %d bytes that such a chunk can take", limit)
	case err != nil:
		return false, err
	}
	return true, c.layout.Decode(dst, stored)
}

// Save implements [chunk.Store].
func (c *contents) Save(ctx context.Context, index []int, src driver.Data) error {
	key := c.entry.home + c.layout.Key(index)
	return keyError(key, c.layout.Encode(src, func(stored []byte) error { return c.file.store.Put(ctx, key, stored) }))
}

// checkStillThere tells chunks that were never written from those of an array
// or a store that is gone, which must not be read as fill values.
func (c *contents) checkStillThere(ctx context.Context) error {
	f := c.file
	if c.entry.fresh {
		return nil
	}
	keys := []string{c.entry.home + c.entry.docs.Key}
	if f.local && f.draft == nil {
		keys = append(keys, f.root.docs.Key)
	}
	for _, key := range keys {
		if start, err := readDocument(ctx, f.store, key, 1); err != nil {
			return err
		} else if start == nil {
			return keyError(key, errVanished)
		}
	}
	return nil
}

// trim makes all that is stored beyond shape the fill value. That is needed
// after shrinking, and before growing into what another writer may have left.
func (c *contents) trim(ctx context.Context, shape []int) error {
	if err := c.Flush(ctx); err != nil {
		return err
	}
	c.Forget()
	keys, err := keysUnder(ctx, c.file.store, c.entry.home)
	if err != nil {
		return err
	}
	err = chunk.Parallel(ctx, len(keys), c.Workers, func(ctx context.Context, i int) error {
		index, ok := c.layout.Position(keys[i].Name)
		if !ok {
			return nil
		}
		bounds := chunk.Bounds(c.Chunks, index)
		switch inside := chunk.Intersect(bounds, driver.Whole(shape)); inside.Len() {
		case bounds.Len():
			return nil
		case 0:
			key := c.entry.home + keys[i].Name
			return keyError(key, c.file.store.Delete(ctx, key))
		default:
			return c.keepOnly(ctx, index, bounds, inside)
		}
	})
	c.trimmed = err == nil
	return err
}

// keepOnly rewrites a chunk with the fill value in all of bounds but inside.
func (c *contents) keepOnly(ctx context.Context, index []int, bounds, inside driver.Box) error {
	old, kept := driver.NewData(c.Type, bounds.Len()), driver.NewData(c.Type, bounds.Len())
	if found, err := c.Load(ctx, index, old); !found || err != nil {
		return err
	}
	chunk.Fill(c.Type, kept, bounds, bounds, c.Fill)
	chunk.Copy(c.Type, kept, bounds, old, bounds, inside)
	return c.Save(ctx, index, kept)
}
