package array

import (
	"context"
	"errors"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/internal/elem"
)

// patch is elements for the part box of an array.
type patch struct {
	box  driver.Box
	data driver.Data
	typ  dtype.Type
}

// Write stores src, of type t, in the part box.
func (s *Store) Write(ctx context.Context, box driver.Box, src driver.Data, t dtype.Type) error {
	p, before := patch{box, src, t}, s.Snapshot()
	if w, ok := before.Source.(*Window); ok && before.Stored == before.Rows() {
		return w.Of.Write(ctx, w.outer(box), src, t)
	}
	// Writes that go only to a file take no lock, so that they run side by side.
	_, tail := before.split(box)
	sink, direct := before.Source.(Sink)
	direct = direct && tail.Len() == 0 && before.SourceType == nil && t.Equal(before.Type) && len(box.Count) == len(before.Shape)
	if direct {
		if err := sink.Write(ctx, box, src); err != nil {
			return err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.loans.count > 0 && t.Contains(dtype.Reference) {
		return errors.New("references cannot be changed while they are being stored")
	}
	if !direct || s.c.Source != before.Source {
		if err := s.apply(ctx, p); err != nil {
			return err
		}
	}
	s.c.Edits++
	s.c.Overwritten = true
	if s.loans.count > 0 {
		s.loans.missed = append(s.loans.missed, patch{box, copyOf(src), t})
	}
	return nil
}

func firstRow(box driver.Box) int {
	if len(box.Start) == 0 {
		return 0
	}
	return box.Start[0]
}

func copyOf(d driver.Data) (copied driver.Data) {
	elem.Append(&copied, d)
	return copied
}

// apply writes p to the stored rows, to Tail or to both. It needs s.mu.
func (s *Store) apply(ctx context.Context, p patch) error {
	c := &s.c
	if sink, ok := c.Source.(Sink); ok && firstRow(p.box) < c.Stored {
		if err := sink.Writable(); err != nil {
			return err
		}
	}
	src, err := s.coerce(p.data, p.typ)
	if err == nil && c.SourceType != nil {
		err = s.detach(ctx)
	}
	if err != nil {
		return err
	}
	box := p.box
	if len(box.Count) < len(c.Shape) { // a scalar has been stored as one row since
		box = c.RowBox(0, 1)
	}
	head, tail := c.split(box)
	if head.Len() > 0 {
		sink, ok := c.Source.(Sink)
		if !ok {
			return c.Wrap(errors.New("elements can be written only in memory or in a file that is open for writing"))
		}
		if err := sink.Write(ctx, head, src.Slice(c.Type, 0, head.Len())); err != nil {
			return err
		}
	}
	if tail.Len() > 0 {
		if s.loans.shared {
			c.Tail, s.loans.shared = copyOf(c.Tail), false
		}
		driver.CopyBox(c.Type, c.Tail, c.tailShape(), tail.Start, src.Slice(c.Type, head.Len(), box.Len()), tail.Count, nil, tail.Count)
	}
	return nil
}
