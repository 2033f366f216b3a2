package graph

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/internal/array"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// Contents returns the dataset at e as it is stored. It is short enough to be
// inlined, which keeps the result off the heap.
func (e *Entry) Contents() *array.Contents { return new(e.contents()) }

func (e *Entry) contents() array.Contents {
	n := e.Node()
	c := array.Contents{Type: n.Type, Shape: n.Shape, Storage: n.Storage, Source: Dataset{e}}
	if n.Null {
		c.Shape = []int{0}
	}
	c.Stored = c.Rows()
	return c
}

// store returns the one array of the dataset e, whose rules are m or nil. It
// needs File.loading.
func (e *Entry) store(m *schema.Member) *array.Store {
	if e.loaded.Store == nil {
		e.use().Store = array.New(described(e.Contents(), m))
	}
	return e.loaded.Store
}

// described adds to c what only the schema can tell.
func described(c *array.Contents, m *schema.Member) array.Contents {
	_, bytes := c.BlobSize()
	declared := m != nil && m.DType == "binary" && m.Numpy == ""
	opaque := c.Type.Kind == dtype.Opaque && (m == nil || m.Numpy == "") && (len(c.Shape) == 0 || c.Type.Size == 1)
	c.Blob = bytes && len(c.Shape) <= 1 && (declared || opaque)
	c.OneRow = len(c.Shape) == 0 && !c.Blob && m != nil && m.Shapes != nil &&
		!slices.ContainsFunc(m.Shapes, func(s []int) bool { return len(s) == 0 })
	return *c
}

// Dataset is the array.Source of a stored dataset.
type Dataset struct{ Entry *Entry }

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

// Writable implements array.Sink.
func (d Dataset) Writable() error {
	if err := d.Entry.File.CanChange(); err != nil {
		return fmt.Errorf("%s: %w", d, err)
	}
	return d.Entry.Gone()
}

// Write implements array.Sink.
func (d Dataset) Write(ctx context.Context, box driver.Box, src driver.Data) error {
	d.Entry.File.moving.RLock()
	defer d.Entry.File.moving.RUnlock()
	if err := d.Writable(); err != nil {
		return err
	}
	return d.Entry.File.Driver.Write(ctx, d.Entry.Path(), box, src)
}

// Zoneless lists a time that was read without a zone among the file's problems.
func (d Dataset) Zoneless(text string) error {
	p := zoneless(d.String(), "", text)
	p.Message = "a time in it has no zone, and is read as UTC" // one problem for the whole array
	return d.Entry.File.list(p)
}

// Halted implements array.Grower. Rows added to an array of a file that the user
// opened for reading stay in memory, to be written elsewhere while it is open.
func (d Dataset) Halted() error {
	f := d.Entry.File
	switch stalled := f.stalled.Load(); {
	case f.Closing.Load():
		return fmt.Errorf("%s: %s: %w", d, f.Location, fs.ErrClosed)
	case f.ended.Load() != nil:
	case stalled != nil:
		return *stalled
	case !f.head.Writable:
		return nil
	}
	return d.Writable()
}

// Grow implements array.Grower. It declines during a save rather than wait. If
// the file fails, the rows stay with the array and no more are taken until a
// save has stored them.
func (d Dataset) Grow(ctx context.Context, box driver.Box, rows driver.Data) bool {
	e, f := d.Entry, d.Entry.File
	if !f.Writable || !f.Saving.TryRLock() {
		return false
	}
	defer f.Saving.RUnlock()
	grown := *e.Node()
	if d.Halted() != nil || !CanGrow(&grown, box.Start[0]+box.Count[0]) {
		return false
	}
	shape, err := Extend(ctx, f.Driver, e.Path(), box, rows)
	if err != nil {
		err = errors.Join(err, f.Driver.Resize(ctx, e.Path(), grown.Shape))
		f.stalled.Store(new(fmt.Errorf("rows appended earlier could not be written, and wait for a Save: %w", err)))
		return false
	}
	f.tree.Lock()
	defer f.tree.Unlock()
	grown.Shape, e.node = shape, &grown
	return true
}

// CanGrow reports whether the dataset n can be resized to that many rows.
func CanGrow(n *driver.Node, rows int) bool {
	limit := n.Storage.MaxShape
	return !n.Null && len(limit) > 0 && (limit[0] == driver.Unlimited || rows <= limit[0])
}

// Extend writes the whole rows in box at the end of the dataset at path, and
// returns its new shape.
func Extend(ctx context.Context, dst driver.File, path string, box driver.Box, rows driver.Data) ([]int, error) {
	shape := append([]int{box.Start[0] + box.Count[0]}, box.Count[1:]...)
	if err := dst.Resize(ctx, path, shape); err != nil {
		return nil, err
	}
	return shape, dst.Write(ctx, path, box, rows)
}
