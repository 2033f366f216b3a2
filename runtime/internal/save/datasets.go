package save

import (
	"context"
	"fmt"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/internal/array"
	"github.com/hdmfgen/hdmfgen/runtime/internal/graph"
)

// writer writes the datasets of a plan.
type writer struct {
	*plan
	dst         driver.File
	done, total int64
}

func (p *plan) writer(dst driver.File) *writer {
	w := &writer{plan: p, dst: dst}
	for _, d := range p.drafts {
		if d.kept == nil && p.Progress != nil {
			w.total += filetree.Size(&d.node)
		}
	}
	return w
}

func (w *writer) advance(bytes int64) {
	w.done += bytes
	if w.Progress != nil {
		w.Progress(w.done, max(w.done, w.total))
	}
}

// dataset makes the dataset d at path, as n, and writes its elements unless they
// hold references.
func (w *writer) dataset(ctx context.Context, d *draft, path string, n *driver.Node) error {
	if d.contents != nil && d.contents.Stream != nil {
		return w.stream(ctx, d, path, n)
	}
	if err := w.makeDataset(ctx, d, path, n); err != nil || n.Type.Contains(dtype.Reference) {
		return err
	}
	if source := d.source(); source != nil && d.verbatim() {
		return filetree.CopyContents(ctx, w.dst, path, source.File.Driver, source.Path(), source.Node(), w.advance)
	}
	return w.fill(ctx, d, path)
}

// fillReferences writes the new datasets of references, once their targets exist.
func (w *writer) fillReferences(ctx context.Context) error {
	for _, d := range w.drafts {
		if d.kept == nil && d.contents != nil && d.node.Type.Contains(dtype.Reference) {
			if err := w.fill(ctx, d, d.path); err != nil {
				w.failed = d
				return err
			}
		}
	}
	return nil
}

// verbatim reports whether a dataset is its source, with nothing changed.
func (d *draft) verbatim() bool {
	n := d.source().Node()
	return (d.lent == nil || d.lent.Style == nil) && n.Type.Equal(d.node.Type) && slices.Equal(n.Shape, d.node.Shape)
}

func (w *writer) makeDataset(ctx context.Context, d *draft, path string, n *driver.Node) error {
	s, source := &n.Storage, d.source()
	s.AsText = d.member.MeansText(n.Type)
	if source != nil && d.verbatim() {
		return filetree.MakeAlike(ctx, w.dst, path, n)
	}
	if len(s.Fill) != n.Type.ItemSize() || source != nil && !source.Node().Type.Equal(n.Type) {
		s.Fill = nil
	}
	// An array that has outgrown its dataset is likely to grow again.
	if source != nil && d.addedRows() > 0 && !graph.CanGrow(n, n.Shape[0]) {
		s.MaxShape = array.Unlimited(n.Shape[1:])
	}
	// The source's own filters, or its fill of text, may not suit other values.
	if source == nil || !source.Node().Type.Equal(n.Type) {
		s.Native, s.FillData = nil, nil
	}
	if len(n.Shape) == 0 {
		*s = driver.Storage{AsText: s.AsText}
	}
	w.chooseChunks(d, n)
	d.node.Storage = *s
	if d.contents.Style == nil {
		return filetree.MakeAlike(ctx, w.dst, path, n)
	}
	return w.dst.Make(ctx, path, n)
}

// Chunk sizes in bytes. HDF5 stores whole chunks, so a small column gets small
// ones unless it may yet grow.
const (
	smallChunk  = 4 << 10
	columnChunk = 32 << 10
	largeChunk  = 1 << 20
)

// chooseChunks gives an array that can grow its chunks, and fits those that
// the user chose to a fixed shape.
func (w *writer) chooseChunks(d *draft, n *driver.Node) {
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
	if d.contents.Stream != nil || w.recording() && (len(n.Shape) > 1 || d.contents.Blob) {
		least = largeChunk
	} else if w.recording() {
		least = columnChunk
	}
	s.Chunks = []int{min(max(n.Shape[0], least/row, 1), largeChunk/row)}
	for _, length := range n.Shape[1:] {
		s.Chunks = append(s.Chunks, max(length, 1))
	}
}

// blockBytes is how much of a dataset is in memory at once when it is copied.
const blockBytes = 8 << 20

// fill writes all the elements of the dataset d.
func (w *writer) fill(ctx context.Context, d *draft, path string) error {
	c, n := d.contents, &d.node
	if _, zeros := c.Source.(array.Zeros); n.Null || zeros && c.Stored == c.Rows() {
		return nil
	}
	inMemory, limit := c.Source == nil && c.Type.Equal(n.Type), blockBytes
	if inMemory {
		limit *= 8 // large pieces, with a look at the context between them
	}
	var buffer driver.Data
	done := 0
	for box := range filetree.Blocks(n.Shape, n.Storage.Chunks, n.Type.ItemSize(), limit) {
		var block driver.Data
		// Blocks of whole rows follow each other in memory.
		if inMemory && (len(n.Shape) == 0 || slices.Equal(box.Count[1:], n.Shape[1:])) {
			block = c.Tail.Slice(n.Type, done, done+box.Len())
		} else {
			if buffer.Len(n.Type) < box.Len() {
				buffer = driver.NewData(n.Type, box.Len())
			}
			block = buffer.Slice(n.Type, 0, box.Len())
			if err := c.ReadAs(ctx, box, block, n.Type); err != nil {
				return fmt.Errorf("writing %s: %w", d.path, err)
			}
		}
		if err := w.dst.Write(ctx, path, box, block); err != nil {
			return err
		}
		done += box.Len()
		w.advance(int64(box.Len()) * int64(max(n.Type.ItemSize(), 1)))
	}
	return nil
}
