package zarr

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
	"github.com/hdmfgen/hdmfgen/runtime/zarr/internal/element"
	"github.com/hdmfgen/hdmfgen/runtime/zarr/internal/meta"
)

// dataset returns the contents of the array at path, and its present shape.
func (f *file) dataset(ctx context.Context, path string, need access) (*contents, []int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	var e *entry
	err := f.asOpened(func() (err error) {
		e, err = f.findObject(ctx, path)
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	a := e.object.Array
	switch {
	case a == nil:
		return nil, nil, errNotDataset
	case a.Unreadable != nil:
		return nil, nil, a.Unreadable
	case a.Shard != nil && need != reading:
		return nil, nil, fmt.Errorf("a sharded array can only be read: %w", errors.ErrUnsupported)
	case e.contents == nil:
		e.contents, err = f.newContents(e)
	}
	return e.contents, a.Shape, err
}

// checkPart returns an error unless data holds box, and box lies within shape.
func checkPart(a *meta.Array, shape []int, box driver.Box, data driver.Data) error {
	if err := chunk.CheckBox(shape, box); err != nil {
		return err
	}
	if !element.Holds(a.Type, data, box.Len()) {
		return fmt.Errorf("the data is not %d elements of type %s", box.Len(), a.Type)
	}
	return nil
}

func (f *file) Read(ctx context.Context, path string, box driver.Box, dst driver.Data) error {
	return f.do(ctx, reading, path, func() error {
		c, shape, err := f.dataset(ctx, path, reading)
		if err != nil || c.layout.Null {
			return err
		}
		if err := checkPart(c.layout, shape, box, dst); err != nil {
			return err
		}
		err = c.Read(ctx, shape, box, dst)
		// That the array has changed also explains a chunk that does not decode.
		if changed := c.checkLoads(ctx); err == nil || errors.Is(changed, errChanged) || errors.Is(changed, errVanished) {
			return changed
		}
		return err
	})
}

func (f *file) Write(ctx context.Context, path string, box driver.Box, src driver.Data) error {
	// Most writes can run beside others. One that cannot is started again alone.
	for need := writing; ; need = alone {
		done := true
		err := f.do(ctx, need, path, func() error {
			c, shape, err := f.dataset(ctx, path, need)
			if err == nil {
				err = checkPart(c.layout, shape, box, src)
			}
			if err == nil && !c.layout.Fits(src) {
				done = need == alone
				if !done {
					return nil
				}
				c, err = f.widen(ctx, c, src)
			}
			if err != nil {
				return err
			}
			f.willWrite(c, box)
			return c.Write(ctx, shape, box, src)
		})
		if done {
			return err
		}
	}
}

// willWrite notes that Flush has to store chunks of c.
func (f *file) willWrite(c *contents, box driver.Box) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.touched[c.entry] = true
	if !c.entry.isNew() && box.Len() > 0 && isInside(c.flushed.Shape, box.Start) {
		c.overwritten = true
	}
}

// widen rewrites a compound array whose strings have too little room for src.
// The caller is alone in the file.
func (f *file) widen(ctx context.Context, old *contents, src driver.Data) (*contents, error) {
	e := old.entry
	object, err := e.object.Widened(src)
	if err != nil {
		return nil, err
	}
	if e == f.root {
		return nil, fmt.Errorf("a string is too long for its field: %w", errors.ErrUnsupported)
	}
	if err := f.own(ctx); err != nil {
		return nil, err
	}
	twin := &entry{object: object, listed: true}
	c, err := f.newContents(twin)
	if err != nil {
		return nil, err
	}
	whole := driver.Whole(c.layout.Shape)
	for index := range chunk.Positions(chunk.Covering(c.Chunks, whole)) {
		box := chunk.Intersect(chunk.Bounds(c.Chunks, index), whole)
		rows := driver.NewData(c.Type, box.Len())
		if err = old.Read(ctx, whole.Count, box, rows); err == nil {
			err = c.Write(ctx, whole.Count, box, rows)
		}
		if err != nil {
			c.Forget()
			return nil, err
		}
	}
	old.Forget()
	at := place{group: e.parent, name: e.name}
	twin.contents, c.copiedFrom = c, cmp.Or(old.copiedFrom, e.home)
	f.detach(e)
	f.add(at, twin)
	return c, nil
}

func (f *file) Resize(ctx context.Context, path string, shape []int) error {
	for need := writing; ; need = alone {
		done := true
		err := f.do(ctx, need, path, func() error {
			c, _, err := f.dataset(ctx, path, need)
			if err != nil {
				return err
			}
			f.mu.Lock()
			defer f.mu.Unlock()
			old := c.layout.Shape
			if err := c.layout.CheckShape(shape); err != nil || slices.Equal(shape, old) {
				return err
			}
			if err := f.own(ctx); err != nil {
				return err
			}
			kept := chunk.Intersect(driver.Whole(old), driver.Whole(shape)).Count
			if !c.trimmed || !slices.Equal(kept, old) {
				done = need == alone
				if !done {
					return nil
				}
				if err := c.trim(ctx, kept); err != nil {
					return err
				}
			}
			c.entry.object.SetShape(shape)
			if !c.entry.isNew() && !slices.EqualFunc(shape, c.flushed.Shape, func(now, was int) bool { return now >= was }) {
				c.overwritten = true
			}
			f.edited(c.entry)
			return nil
		})
		if done {
			return err
		}
	}
}

// withKeys passes the array at path, and the keys of its stored chunks, to use.
func (f *file) withKeys(ctx context.Context, path string, use func(*contents, []Entry) error) error {
	return f.do(ctx, reading, path, func() error {
		if f.onWeb() {
			return fmt.Errorf("a web server does not list chunks: %w", errors.ErrUnsupported)
		}
		c, _, err := f.dataset(ctx, path, reading)
		if err != nil {
			return err
		}
		keys, err := c.storedChunks(ctx)
		if err != nil {
			return err
		}
		return use(c, keys)
	})
}

func (f *file) StoredSize(ctx context.Context, path string) (size int64, err error) {
	err = f.withKeys(ctx, path, func(_ *contents, keys []Entry) error {
		for _, key := range keys {
			size += key.Size
		}
		return nil
	})
	return size, err
}

// StoredParts implements [filetree.Sparse].
func (f *file) StoredParts(ctx context.Context, path string) (parts []driver.Box, err error) {
	err = f.withKeys(ctx, path, func(c *contents, keys []Entry) error {
		extent := slices.Clone(c.Chunks)
		if shard := c.layout.Shard; shard != nil {
			for axis := range extent {
				extent[axis] *= shard.Grid[axis]
			}
		}
		grid := chunk.Covering(extent, driver.Whole(c.layout.Shape))
		if len(keys) > grid.Len()/2 || !c.Type.Plain() { // whose fill value a copy may not keep
			return errors.ErrUnsupported
		}
		for _, key := range keys {
			index, ok := c.layout.Position(key.Name)
			if ok && isInside(grid.Count, index) {
				parts = append(parts, chunk.Bounds(extent, index))
			}
		}
		return c.checkLoads(ctx)
	})
	return parts, err
}
