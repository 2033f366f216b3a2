package writer

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
)

// cut is a stored chunk of which only a part counts. The rest is read as the fill
// value, and is stored as that by the next Save.
type cut struct {
	position []int
	kept     driver.Box
}

// cuts holds those of one dataset, by position.
type cuts map[string]cut

func (all cuts) find(position []int) (cut, bool) {
	if len(all) == 0 {
		return cut{}, false
	}
	found, ok := all[fmt.Sprint(position)]
	return found, ok
}

func (all cuts) remove(position []int) {
	if len(all) > 0 {
		delete(all, fmt.Sprint(position))
	}
}

// cutTo notes that a chunk counts only within kept.
func (c *chunked) cutTo(position []int, kept driver.Box) {
	if earlier, ok := c.cuts.find(position); ok {
		kept = chunk.Intersect(kept, earlier.kept)
	}
	c.cuts[fmt.Sprint(position)] = cut{slices.Clone(position), chunk.Intersect(chunk.Bounds(c.shape, position), kept)}
}

func (c *chunked) cutOf(position []int) (cut, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.cuts.find(position)
}

// applyCut is given a chunk that has been loaded. It forgets a cut that changes nothing.
func (c *chunked) applyCut(position []int, loaded driver.Data) {
	pending, ok := c.cutOf(position)
	if !ok {
		return
	}
	t, bounds := c.StoredType(), chunk.Bounds(c.shape, position)
	after := driver.Data{Bytes: chunk.Buffer(len(loaded.Bytes))}
	defer chunk.Release(after.Bytes)
	chunk.Fill(t, after, bounds, bounds, driver.Data{Bytes: c.Fill})
	chunk.Copy(t, after, bounds, loaded, bounds, pending.kept)
	if !bytes.Equal(loaded.Bytes, after.Bytes) {
		copy(loaded.Bytes, after.Bytes)
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.cuts.remove(position)
}

// storeCuts rewrites the chunks that still have one.
func (c *chunked) storeCuts(ctx context.Context) error {
	if len(c.cuts) == 0 {
		return nil
	}
	values := driver.Data{Bytes: chunk.Buffer(driver.Box{Count: c.shape}.Len() * c.Size)}
	defer chunk.Release(values.Bytes)
	for _, key := range slices.Sorted(maps.Keys(c.cuts)) {
		position := c.cuts[key].position
		found, err := c.Load(ctx, position, values)
		if _, isCut := c.cuts[key]; found && isCut {
			err = c.Save(ctx, position, values)
		}
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		delete(c.cuts, key)
	}
	return nil
}
