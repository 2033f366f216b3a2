package array

import (
	"context"
	"errors"

	"github.com/hdmfgen/hdmfgen/internal/elem"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
)

// loans is what a store keeps while snapshots of it are being written to a file.
type loans struct {
	count int
	// shared is set while Tail's memory is that of a snapshot.
	shared bool
	// missed are the writes that those snapshots may lack, in order.
	missed []patch
}

// patch is elements for the part box of an array.
type patch struct {
	box  driver.Box
	data driver.Data
	typ  dtype.Type
}

// Lend is Snapshot for a writer of files, who calls Return when done. Elements
// that are written meanwhile do not show in the snapshot, and survive Attach.
func (s *Store) Lend() *Contents {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.loans.count++
	s.loans.shared = true
	return s.snapshot()
}

// Return ends one Lend.
func (s *Store) Return() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.loans.count--; s.loans.count == 0 {
		s.loans = loans{}
	}
}

// Write stores src, of type t, in the part box.
func (s *Store) Write(ctx context.Context, box driver.Box, src driver.Data, t dtype.Type) error {
	p, was := patch{box, src, t}, s.Snapshot()
	// Writes that go only to a file take no lock, so that they run side by side.
	_, tail := was.split(box)
	_, unlocked := was.Source.(Sink)
	var err error
	if unlocked = unlocked && tail.Len() == 0; unlocked {
		err = was.apply(ctx, p)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.loans.count > 0 && t.Contains(dtype.Reference) {
		return errors.New("references cannot be changed while they are being stored")
	}
	if !unlocked || s.c.Source != was.Source {
		if s.loans.shared {
			s.c.Tail, s.loans.shared = copyOf(s.c.Tail), false
		}
		err = s.c.apply(ctx, p)
	}
	if err == nil && s.loans.count > 0 {
		s.loans.missed = append(s.loans.missed, patch{box, copyOf(src), t})
	}
	return err
}

func copyOf(d driver.Data) (copied driver.Data) {
	elem.Append(&copied, d)
	return copied
}

func (c *Contents) apply(ctx context.Context, p patch) error {
	src, err := elem.Recode(p.data, p.typ, c.Type, false)
	if err != nil {
		return c.Wrap(err)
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
		rest := src.Slice(c.Type, head.Len(), box.Len())
		c.runs(tail, func(inTail, inBox, n int) {
			c.Tail.Slice(c.Type, inTail, inTail+n).CopyFrom(rest.Slice(c.Type, inBox, inBox+n))
		})
	}
	return nil
}
