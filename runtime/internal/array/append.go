package array

import (
	"context"
	"errors"
	"fmt"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/internal/elem"
)

// CanAppend returns an error unless n elements are whole rows that c has room
// for, and else their number.
func (c *Contents) CanAppend(n int) (rows int, err error) {
	switch {
	case c.Err != nil:
		return 0, c.Err
	case len(c.Shape) == 0:
		return 0, c.Wrap(errors.New("a scalar cannot be appended to"))
	case n == 0:
		return 0, nil
	case c.RowLen() == 0 || n%c.RowLen() != 0:
		return 0, c.Wrap(fmt.Errorf("%d values are not whole rows of the shape %v", n, c.Shape[1:]))
	}
	return n / c.RowLen(), nil
}

// Append adds whole rows, given in the stored type t, or else changes nothing.
// It keeps none of d's memory. Rows go on to the file, if there is one, in
// batches of whole chunks.
func (s *Store) Append(ctx context.Context, d driver.Data, t *dtype.Type, rows int) error {
	_, err := s.AppendAt(ctx, 0, &d, t, rows)
	return err
}

// AppendAt is Append for a caller that has called Claim, and so knows the array's
// type. While version is still the array's, it skips the conversion of d and returns
// version. Otherwise it returns 0.
func (s *Store) AppendAt(ctx context.Context, version uint64, d *driver.Data, t *dtype.Type, rows int) (uint64, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := &s.c
	if s.version.Load() != version {
		// One who claimed has asked already, and may be halfway through a table's row.
		if err := s.halted(); err != nil && version == 0 {
			return 0, err
		}
		recoded, err := s.coerce(*d, *t)
		if err != nil {
			return 0, err
		}
		s.version.Add(1)
		d, version = &recoded, 0
	}
	c.Edits++
	c.Appended += rows
	switch {
	case s.batch > 0 && s.loans.count == 0 && c.Shape[0]-c.Stored+rows >= s.room():
		s.appendThrough(ctx, *d, rows)
	case len(d.Bytes) > 0:
		elem.AppendBytes(&c.Tail, d.Bytes)
		c.Shape[0] += rows
	default:
		s.addToTail(*d, rows)
	}
	return version, nil
}

// Version returns a number that differs after any change to the array's rows or
// settings, but for the rows added under the last Claim. It is never 0.
func (s *Store) Version() uint64 { return s.version.Load() }

// Claim returns the number of rows, a version that no other caller has, and the
// reason why the array takes no more rows, if there is one.
func (s *Store) Claim() (rows int, version uint64, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.c.Rows(), s.version.Add(1), s.halted()
}

func (s *Store) halted() error {
	if s.c.Err == nil && s.grower != nil {
		return s.grower.Halted()
	}
	return s.c.Err
}

// room returns the rows from the end of Source to the end of its batch.
func (s *Store) room() int { return s.batch - s.c.Stored%s.batch }

// addToTail adds rows to Tail.
func (s *Store) addToTail(d driver.Data, rows int) {
	elem.Append(&s.c.Tail, d)
	s.c.Shape[0] += rows
}

// appendThrough completes Tail to a batch and writes it, then writes further
// whole batches straight from d. What the file does not take stays in Tail.
func (s *Store) appendThrough(ctx context.Context, d driver.Data, rows int) {
	c := &s.c
	// Half an append cannot be taken back, so cancelling stops before or after it.
	ctx = context.WithoutCancel(ctx)
	width, done := c.RowLen(), 0
	defer func() { s.addToTail(d.Slice(c.Type, done*width, rows*width), rows-done) }()
	if held := c.Shape[0] - c.Stored; held > 0 {
		done = max(s.room()-held, 0)
		s.addToTail(d.Slice(c.Type, 0, done*width), done)
		if !s.grower.Grow(ctx, c.RowBox(c.Stored, held+done), c.Tail) {
			return
		}
		// Snapshots may still be reading the old memory.
		c.Stored, c.Tail = c.Shape[0], driver.Data{Bytes: make([]byte, 0, len(c.Tail.Bytes))}
		elem.Append(&c.Tail, driver.NewData(c.Type, 0))
	}
	n := rows - done - (c.Stored+rows-done)%s.batch
	if rows-done >= s.room() && s.grower.Grow(ctx, c.RowBox(c.Stored, n), d.Slice(c.Type, done*width, (done+n)*width)) {
		c.Stored, c.Shape[0], done = c.Stored+n, c.Shape[0]+n, done+n
	}
}
