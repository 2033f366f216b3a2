package save

import (
	"context"
	"fmt"
	"slices"

	"github.com/hdmfgen/hdmfgen/internal/array"
	"github.com/hdmfgen/hdmfgen/internal/elem"
	"github.com/hdmfgen/hdmfgen/internal/graph"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
)

// writer carries out a plan.
type writer struct {
	*plan
	dst driver.File
	// open is set if the file stays open, so that its arrays are likely to grow.
	open        bool
	done, total int64
	// streamed is set once a stream has told its length.
	streamed bool
}

func (p *plan) writer(dst driver.File, open bool) *writer {
	w := &writer{plan: p, dst: dst, open: open}
	for _, it := range p.items {
		if it.node.Kind == driver.Dataset && it.kept == nil && p.Progress != nil {
			w.total += filetree.Size(&it.node)
		}
	}
	return w
}

func (w *writer) advance(bytes int64) {
	if w.done += bytes; w.Progress != nil {
		w.Progress(w.done, max(w.done, w.total))
	}
}

// make creates it at path, apart from its references, whose targets may not
// exist yet.
func (w *writer) make(ctx context.Context, it *item, path string) error {
	n := it.node
	n.Attrs, _ = filetree.SplitAttrs(n.Attrs)
	if n.Kind != driver.Dataset {
		return w.dst.Make(ctx, path, &n)
	}
	if it.contents != nil && it.contents.Stream != nil {
		return w.stream(ctx, it, path, &n)
	}
	source := it.source()
	if source != nil && it.verbatim() {
		if err := filetree.Make(ctx, w.dst, path, &n); err != nil || n.Type.Contains(dtype.Reference) {
			return err
		}
		return filetree.CopyContents(ctx, w.dst, path, source.File.Driver, source.Path(), source.Node(), w.advance)
	}
	if err := w.makeDataset(ctx, it, path, &n); err != nil || n.Type.Contains(dtype.Reference) {
		return err
	}
	return w.fill(ctx, it, path)
}

// verbatim reports whether a dataset is its source, with nothing changed.
func (it *item) verbatim() bool {
	n := it.source().Node()
	return (it.was == nil || !it.was.Restyled()) && n.Type.Equal(it.node.Type) && slices.Equal(n.Shape, it.node.Shape)
}

func (w *writer) makeDataset(ctx context.Context, it *item, path string, n *driver.Node) error {
	s, source := &n.Storage, it.source()
	if source != nil && !source.Node().Type.Equal(n.Type) {
		s.Fill, s.Native = nil, nil
	}
	// An array that has outgrown its dataset is likely to grow again.
	if source != nil && len(n.Shape) > 0 && it.was.Rows() > it.was.Stored && !graph.CanGrow(n, n.Shape[0]) {
		s.MaxShape = unlimited(n.Shape)
	}
	if len(n.Shape) == 0 {
		*s = driver.Storage{}
	}
	w.chooseChunks(it, n)
	it.node.Storage = n.Storage
	if source != nil && !it.was.Restyled() {
		return filetree.Make(ctx, w.dst, path, n)
	}
	return w.dst.Make(ctx, path, n)
}

func unlimited(shape []int) []int { return append([]int{driver.Unlimited}, shape[1:]...) }

// Chunk sizes in bytes. HDF5 stores whole chunks, so a small column gets small
// ones unless it may yet grow.
const (
	smallChunk  = 4 << 10
	columnChunk = 32 << 10
	largeChunk  = 1 << 20
)

// chooseChunks gives an array that can grow its chunks, and fits those that
// the user chose to a fixed shape.
func (w *writer) chooseChunks(it *item, n *driver.Node) {
	s := &n.Storage
	if s.Chunks != nil {
		s.Chunks = slices.Clone(s.Chunks)
		for i, length := range n.Shape {
			if i < len(s.Chunks) && (s.MaxShape == nil || s.MaxShape[i] != driver.Unlimited) {
				s.Chunks[i] = min(s.Chunks[i], max(length, 1))
			}
		}
		return
	}
	row := max(driver.Box{Count: n.Shape[min(1, len(n.Shape)):]}.Len()*array.Weight(n.Type), 1)
	if s.MaxShape == nil || row > largeChunk {
		return
	}
	least := smallChunk
	if it.contents.Stream != nil || w.open && (len(n.Shape) > 1 || it.contents.Blob) {
		least = largeChunk
	} else if w.open {
		least = columnChunk
	}
	s.Chunks = []int{min(max(n.Shape[0], least/row, 1), largeChunk/row)}
	for _, length := range n.Shape[1:] {
		s.Chunks = append(s.Chunks, max(length, 1))
	}
}

// blockBytes is how much of a dataset is in memory at once when it is copied.
const blockBytes = 8 << 20

// fill writes all the elements of the dataset it.
func (w *writer) fill(ctx context.Context, it *item, path string) error {
	c, n := it.contents, &it.node
	if _, zeros := c.Source.(array.Zeros); n.Null || zeros && c.Stored == c.Rows() {
		return nil
	}
	var buffer driver.Data
	limit := blockBytes
	if c.Source == nil {
		// What is in memory goes in large pieces, with a look at the context between them.
		limit *= 8
	}
	for box := range filetree.Blocks(n.Shape, n.Storage.Chunks, n.Type.ItemSize(), limit) {
		var d driver.Data
		if c.Source == nil && box.Len() == rowsIn(box)*c.RowLen() {
			first := firstRow(box) * c.RowLen()
			d = c.Tail.Slice(n.Type, first, first+box.Len())
		} else {
			if buffer.Len(n.Type) < box.Len() {
				buffer = driver.NewData(n.Type, box.Len())
			}
			d = buffer.Slice(n.Type, 0, box.Len())
			if err := it.read(ctx, box, d); err != nil {
				return fmt.Errorf("writing %s: %w", it.path, err)
			}
		}
		if err := w.dst.Write(ctx, path, box, d); err != nil {
			return err
		}
		w.advance(int64(box.Len()) * int64(max(n.Type.ItemSize(), 1)))
	}
	return nil
}

func rowsIn(box driver.Box) int {
	if len(box.Count) == 0 {
		return 1
	}
	return box.Count[0]
}

func firstRow(box driver.Box) int {
	if len(box.Start) == 0 {
		return 0
	}
	return box.Start[0]
}

// stream writes a dataset whose length shows only at its end. One that turns
// out to be small is stored like an array that was given whole.
func (w *writer) stream(ctx context.Context, it *item, path string, n *driver.Node) error {
	w.streamed = true
	c := *it.contents
	c.Type, c.Shape, c.Stream, c.Tail = n.Type, slices.Clone(n.Shape), nil, driver.NewData(n.Type, 0)
	c.Shape[0] = 0
	rows, width := array.New(c), max(c.RowLen(), 1)
	sink := &streamSink{w: w, path: path}
	err := it.contents.Stream(ctx, func(d driver.Data) (err error) {
		if d, err = it.recode(d); err != nil {
			return err
		}
		count := d.Len(n.Type) / width
		if sink.shape == nil && (rows.Rows()+count)*width*array.Weight(n.Type) > largeChunk {
			n.Shape, n.Storage.MaxShape = slices.Clone(c.Shape), unlimited(c.Shape)
			if err := w.makeDataset(ctx, it, path, n); err != nil {
				return err
			}
			sink.shape = n.Shape
			rows.Edit(func(c *array.Contents) { c.Source, c.Storage = sink, n.Storage })
		}
		if err := rows.Append(ctx, d, &n.Type, count); err != nil {
			return err
		}
		return ctx.Err()
	})
	if err != nil {
		return fmt.Errorf("writing %s: %w", it.path, err)
	}
	end := rows.Snapshot()
	it.node.Shape, it.contents = end.Shape, end
	if sink.shape == nil {
		n.Shape = end.Shape
		if err := w.makeDataset(ctx, it, path, n); err != nil {
			return err
		}
		return w.fill(ctx, it, path)
	}
	if rest := end.Rows() - end.Stored; rest > 0 {
		_, err = sink.Grow(ctx, end.RowBox(end.Stored, rest), end.Tail)
	}
	end.Stored, end.Tail = end.Rows(), driver.Data{}
	return err
}

// streamSink is the dataset that a stream is being written to.
type streamSink struct {
	array.Zeros
	w     *writer
	path  string
	shape []int
}

func (s *streamSink) Read(ctx context.Context, box driver.Box, dst driver.Data) error {
	return s.w.dst.Read(ctx, s.path, box, dst)
}

func (s *streamSink) Halted() error { return nil }

func (s *streamSink) Grow(ctx context.Context, box driver.Box, rows driver.Data) (bool, error) {
	s.shape = append([]int{box.Start[0] + box.Count[0]}, s.shape[1:]...)
	if err := s.w.dst.Resize(ctx, s.path, s.shape); err != nil {
		return false, err
	}
	if err := s.w.dst.Write(ctx, s.path, box, rows); err != nil {
		return false, err
	}
	s.w.advance(int64(max(len(rows.Bytes), box.Len())))
	return true, nil
}

// refer writes the references of an item that make has created.
func (w *writer) refer(ctx context.Context, it *item) error {
	if it.isLink() {
		return nil
	}
	if _, attrs := filetree.SplitAttrs(it.node.Attrs); attrs != nil {
		if err := w.dst.SetAttrs(ctx, it.path, attrs); err != nil {
			return err
		}
	}
	if it.contents == nil || !it.node.Type.Contains(dtype.Reference) {
		return nil
	}
	if !it.contents.Type.Equal(it.node.Type) {
		d, err := elem.Recode(it.contents.Tail, it.contents.Type, it.node.Type, false)
		if err != nil {
			return fmt.Errorf("%s: %w", it.path, err)
		}
		it.contents.Tail, it.contents.Type = d, it.node.Type
	}
	return w.fill(ctx, it, it.path)
}

// create writes the whole plan to an empty file.
func (w *writer) create() error {
	ctx := w.ctx
	attrs, _ := filetree.SplitAttrs(w.root.node.Attrs)
	if err := w.dst.SetAttrs(ctx, "/", attrs); err != nil {
		return err
	}
	for _, hardLinks := range []bool{false, true} {
		for _, it := range w.items[1:] {
			if hardLinks != (it.node.Kind == driver.HardLink) {
				continue
			}
			if err := w.make(ctx, it, it.path); err != nil {
				return err
			}
		}
	}
	for _, it := range w.items {
		if err := w.refer(ctx, it); err != nil {
			return err
		}
	}
	return w.recheck()
}

// recheck checks what could not be while the length of a stream was unknown.
func (w *writer) recheck() error {
	if !w.streamed {
		return nil
	}
	enter := map[*item]bool{}
	for _, it := range w.items {
		for at := it; it.was != nil && it.was.Stream != nil && at != nil; at = at.parent {
			enter[at] = true
		}
	}
	found, err := w.check(func(it *item) bool { return enter[it] })
	if err != nil {
		return err
	}
	return violations(found)
}
