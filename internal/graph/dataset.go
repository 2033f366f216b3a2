package graph

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hdmfgen/hdmfgen/internal/array"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
)

// Dataset is the array.Source of a stored dataset.
type Dataset struct{ Entry *Entry }

// Contents returns the dataset at e as it is stored.
func (e *Entry) Contents() *array.Contents {
	n := e.Node()
	c := &array.Contents{Type: n.Type, Shape: n.Shape, Storage: n.Storage, Source: Dataset{e}}
	if n.Null {
		c.Shape = []int{0}
	}
	c.Stored = c.Rows()
	return c
}

// Read implements array.Source.
func (d Dataset) Read(ctx context.Context, box driver.Box, dst driver.Data) error {
	d.Entry.File.moving.RLock()
	defer d.Entry.File.moving.RUnlock()
	if err := d.Entry.Gone(); err != nil {
		return err
	}
	return d.Entry.File.Driver.Read(ctx, d.Entry.Path(), box, dst)
}

// Object implements array.Source.
func (d Dataset) Object(ctx context.Context, path string) (any, error) {
	if path == driver.Dangling {
		return nil, errDangling
	}
	return d.Entry.File.Get(ctx, path, nil)
}

func (d Dataset) String() string { return d.Entry.Path() }

// Halted implements array.Grower. Rows added to an array of a read-only file
// stay in memory, for writing elsewhere while the file is open.
func (d Dataset) Halted() error {
	if d.Entry.File.broken.Load() != nil {
		return d.canChange()
	}
	return nil
}

func (d Dataset) canChange() error {
	if err := d.Entry.File.CanChange(); err != nil {
		return fmt.Errorf("%s: %w", d, err)
	}
	return d.Entry.Gone()
}

// Write implements array.Sink.
func (d Dataset) Write(ctx context.Context, box driver.Box, src driver.Data) error {
	d.Entry.File.moving.RLock()
	defer d.Entry.File.moving.RUnlock()
	if err := d.canChange(); err != nil {
		return err
	}
	return d.Entry.File.Driver.Write(ctx, d.Entry.Path(), box, src)
}

// Grow implements array.Grower. It declines during a save rather than wait.
func (d Dataset) Grow(ctx context.Context, box driver.Box, rows driver.Data) (bool, error) {
	f := d.Entry.File
	if !f.Writable || !f.Saving.TryRLock() {
		return false, nil
	}
	defer f.Saving.RUnlock()
	if !CanGrow(d.Entry.Node(), box.Start[0]+box.Count[0]) {
		return false, nil
	}
	if err := d.canChange(); err != nil {
		return false, err
	}
	f.noteGrowth(d.Entry)
	if err := d.Entry.Extend(ctx, d.Entry.Path(), box, rows); err != nil {
		f.Break(fmt.Errorf("an earlier append failed: %w", err))
		return false, err
	}
	return true, nil
}

func (f *File) noteGrowth(e *Entry) {
	f.tree.Lock()
	defer f.tree.Unlock()
	if f.grown == nil {
		f.grown = map[*Entry][]int{}
	}
	if f.grown[e] == nil {
		f.grown[e] = e.node.Shape
	}
}

// Grown returns the datasets that have taken rows since the last save, with the
// shapes that they had then.
func (f *File) Grown() map[*Entry][]int {
	f.tree.Lock()
	defer f.tree.Unlock()
	return maps.Clone(f.grown)
}

// CanGrow reports whether the dataset n can be resized to that many rows.
func CanGrow(n *driver.Node, rows int) bool {
	limit := n.Storage.MaxShape
	return !n.Null && len(limit) > 0 && (limit[0] == driver.Unlimited || rows <= limit[0])
}

// Extend adds rows at the end of the dataset e, which is now at path.
func (e *Entry) Extend(ctx context.Context, path string, box driver.Box, rows driver.Data) error {
	grown := *e.Node()
	grown.Shape = slices.Clone(grown.Shape)
	grown.Shape[0] = box.Start[0] + box.Count[0]
	if err := e.File.Driver.Resize(ctx, path, grown.Shape); err != nil {
		return err
	}
	if err := e.File.Driver.Write(ctx, path, box, rows); err != nil {
		return err
	}
	e.File.tree.Lock()
	defer e.File.tree.Unlock()
	e.node, e.value = &grown, nil
	return nil
}
