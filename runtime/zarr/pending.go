package zarr

import (
	"context"
	"reflect"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
	"github.com/hdmfgen/hdmfgen/runtime/zarr/internal/meta"
)

// This file has the chunks of an array that wait for the next Flush.

// markFlushed notes that a Flush has stored the pending chunks.
func (c *contents) markFlushed() {
	c.flushed, c.overwritten, c.copiedFrom, c.pending = c.entry.object.Version(), false, "", nil
}

func (c *contents) pendingKey(name string) (key string, isPending bool) {
	c.pendingMu.Lock()
	defer c.pendingMu.Unlock()
	value, isPending := c.pending[name]
	return value.Name, isPending
}

// setPending records a chunk's new value, and drops the staged one that it replaces.
func (c *contents) setPending(ctx context.Context, name string, value Entry) {
	c.pendingMu.Lock()
	old := c.pending[name].Name
	if c.pending == nil {
		c.pending = map[string]Entry{}
	}
	c.pending[name] = value
	c.pendingMu.Unlock()
	if w := c.file.writer; strings.HasPrefix(old, workPrefix) && w.doubtful.Load() == nil {
		_ = w.store.Delete(ctx, old) // or else it goes with the stage
	}
}

// Save implements [chunk.Store].
func (c *contents) Save(ctx context.Context, index []int, src driver.Data) error {
	name, w := c.layout.Key(index), c.file.writer
	key := c.entry.home + name
	if _, again := c.pendingKey(name); again || !c.entry.isNew() || !c.entry.hasHome {
		key = w.newKey()
	}
	value, err := c.write(ctx, key, src)
	if err == nil {
		c.setPending(ctx, name, value)
	}
	return err
}

// write encodes a chunk and stores it under a key that nobody relies on yet.
func (c *contents) write(ctx context.Context, key string, src driver.Data) (Entry, error) {
	value := Entry{Name: key}
	err := c.layout.Encode(src, func(stored []byte) error {
		value.Size = int64(len(stored))
		err := putNew(ctx, c.file.writer.store, key, stored)
		if err == nil && c.single {
			c.digest = meta.Digest(stored)
			c.blank = c.digest != "" && c.isAllFill(src)
		}
		return err
	})
	return value, err
}

func (c *contents) isAllFill(d driver.Data) bool {
	all := driver.Whole([]int{d.Len(c.Type)})
	fill := driver.NewData(c.Type, all.Len())
	chunk.Fill(c.Type, fill, all, all, c.Fill)
	return reflect.DeepEqual(d, fill)
}

// willBeDense reports whether every chunk is known to be stored after Flush, and would be missed.
func (c *contents) willBeDense() bool {
	if c.blank {
		return false // zarr-python leaves such a chunk out of a copy, as with a starting time of 0
	}
	grid := c.grid(c.layout.Shape)
	var known driver.Box
	stored := 0
	if c.flushed.Dense {
		known = chunk.Intersect(grid, c.grid(c.flushed.Shape))
		stored = known.Len()
	}
	for name, value := range c.pending {
		index, _ := c.position(name)
		switch wasStored := c.flushed.Dense && isInside(known.Count, index); {
		case value.Name == "" && wasStored:
			return false
		case value.Name != "" && !wasStored && isInside(grid.Count, index):
			stored++
		}
	}
	return stored == grid.Len()
}

// endangers reports whether the owner of the tree may have yet to write one of
// the pending chunks, of an array that now is object. Its Flush would then fail.
func (c *contents) endangers(object *meta.Object) bool {
	a := object.Array
	for name := range c.pending {
		index, _ := c.position(name)
		for axis, limit := range a.MaxShape {
			if (index[axis]+1)*c.Chunks[axis] > a.Shape[axis] && limit != a.Shape[axis] {
				return true // appended elements go into it
			}
		}
	}
	return len(c.pending) > 0 && object.Version().Dense
}

// trim makes all that is stored beyond shape the fill value. That is needed
// after shrinking, and before growing into what another tool may have left. If
// it fails it has changed nothing.
func (c *contents) trim(ctx context.Context, shape []int) error {
	keys, err := c.storedChunks(ctx)
	if err != nil {
		return err
	}
	c.Forget()
	staged := make([]*Entry, len(keys))
	err = chunk.Parallel(ctx, len(keys), c.Workers, func(ctx context.Context, i int) (err error) {
		index, ok := c.position(keys[i].Name)
		if !ok {
			return nil
		}
		bounds := chunk.Bounds(c.Chunks, index)
		switch inside := chunk.Intersect(bounds, driver.Whole(shape)); inside.Len() {
		case bounds.Len():
		case 0:
			staged[i] = new(Entry)
		default:
			staged[i] = new(Entry)
			*staged[i], err = c.keepOnly(ctx, index, inside)
		}
		return err
	})
	if err != nil {
		return err
	}
	for i, value := range staged {
		if value != nil {
			c.setPending(ctx, keys[i].Name, *value)
		}
	}
	c.trimmed = true
	return nil
}

// keepOnly stages a chunk with the fill value everywhere but inside.
func (c *contents) keepOnly(ctx context.Context, index []int, inside driver.Box) (Entry, error) {
	bounds := chunk.Bounds(c.Chunks, index)
	old, kept := driver.NewData(c.Type, bounds.Len()), driver.NewData(c.Type, bounds.Len())
	found, err := c.Load(ctx, index, old)
	if err != nil {
		return Entry{}, err
	}
	chunk.Fill(c.Type, kept, bounds, bounds, c.Fill)
	if found {
		chunk.Copy(c.Type, kept, bounds, old, bounds, inside)
	}
	return c.write(ctx, c.file.writer.newKey(), kept)
}
