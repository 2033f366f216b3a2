package array

import (
	"context"
	"errors"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
)

// A save works on snapshots, while other goroutines go on changing the arrays.
// It borrows each with Lend, tells the store where the rows went with Attach and
// that they are safe with Saved, and ends with Return.

// loans is what a store keeps while snapshots of it are being written to a file.
type loans struct {
	count int
	// shared is set while Tail's memory is that of a snapshot.
	shared bool
	// missed are the writes that those snapshots may lack, in order.
	missed []patch
}

// Lend is Snapshot for a writer of files, who calls Return when done. Elements
// that are written meanwhile do not show in the snapshot, and survive Attach.
func (s *Store) Lend() *Contents {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.loans.count++
	s.loans.shared = true
	return new(s.c.clone())
}

// Return ends one Lend.
func (s *Store) Return() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.loans.count--
	if s.loans.count == 0 {
		s.loans = loans{}
	}
}

// Attach records that the rows of lent are now in source, which n describes.
// Rows appended since Lend stay in memory, and other changes since then are
// made again.
func (s *Store) Attach(ctx context.Context, lent *Contents, source Source, n *driver.Node) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := &s.c
	if c.restarts != lent.restarts {
		return
	}
	later := 0
	if c.Stream == nil && lent.Stream == nil && len(c.Shape) > 0 {
		later = c.Rows() - lent.Rows()
	}
	held := c.Tail.Len(c.Type)
	rest := copyOf(c.Tail.Slice(c.Type, held-later*c.RowLen(), held))
	// The stored type may be too narrow for what has come since Lend.
	c.SourceType = &n.Type
	if recoded, err := fit(rest, c.Type, n.Type); err == nil && c.Type.Equal(lent.Type) {
		c.Type, c.SourceType, rest = n.Type, nil, recoded
	}
	c.Shape = slices.Clone(n.Shape)
	if n.Null {
		c.Shape = []int{0}
	}
	c.Source, c.Stored, c.Tail, c.Stream, c.Storage = source, c.Rows(), driver.NewData(c.Type, 0), nil, n.Storage
	if later > 0 {
		s.addToTail(rest, later)
	}
	if c.Style == lent.Style {
		c.Style = nil
	}
	for _, p := range s.loans.missed {
		c.Err = errors.Join(c.Err, s.apply(ctx, p))
	}
	s.routeAppends()
}

// AllowWidening sets the array's Widest type, which may be nil.
func (s *Store) AllowWidening(widest *dtype.Type) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.c.Widest = widest
}

// Saved records that all that is in lent will outlive the process.
func (s *Store) Saved(lent *Contents) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.savedEdits < lent.Edits {
		s.savedEdits, s.c.Appended = lent.Edits, max(s.c.Appended-lent.Appended, 0)
		s.c.Overwritten = s.c.Overwritten && s.c.Edits != lent.Edits
	}
}
