package array

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/hdmfgen/hdmfgen/internal/elem"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
)

// Sink is a Source that can be changed.
type Sink interface {
	// Write stores src in the part box.
	Write(ctx context.Context, box driver.Box, src driver.Data) error
}

// Grower is a Source that can take rows as they come.
type Grower interface {
	// Grow adds the rows in box at the end, or reports that it cannot now.
	Grow(ctx context.Context, box driver.Box, rows driver.Data) (bool, error)
	// Halted returns an error if rows were meant to reach the file and never will.
	Halted() error
}

// Store is the identity of an array, shared by all its views. It is safe for
// concurrent use.
type Store struct {
	mu sync.Mutex
	c  Contents
	// drainAt is the number of rows in Tail that is worth writing, or 0.
	drainAt int
	// grower is Source, if that is a Grower.
	grower Grower
	// version counts the changes. It is written under mu.
	version atomic.Uint64
	loans   loans
}

// New returns a store that starts as c.
func New(c Contents) *Store {
	c.Shape = slices.Clone(c.Shape)
	if c.Refs == nil && c.Type.Contains(dtype.Reference) {
		c.Refs = new(elem.Refs)
	}
	s := &Store{c: c}
	s.setDrain()
	return s
}

// Failed returns a store whose every use gives err.
func Failed(err error) *Store { return New(Contents{Shape: []int{0}, Err: err}) }

// FromValues returns a store of the slice values, whose memory it may share.
func FromValues(values reflect.Value, shape []int) *Store {
	codec, err := elem.For(values.Type().Elem())
	if err != nil {
		return Failed(err)
	}
	c := Contents{Shape: shape, Refs: new(elem.Refs)}
	if c.Type, err = codec.TypeOf(values); err != nil {
		return Failed(err)
	}
	if n, err := dtype.Count(shape, Weight(c.Type)); err != nil {
		return Failed(err)
	} else if n != values.Len() {
		return Failed(fmt.Errorf("the shape %v has %d elements, but %d were given", shape, n, values.Len()))
	}
	if c.Tail, err = codec.Encode(values, c.Type, c.Refs); err != nil {
		return Failed(err)
	}
	return New(c)
}

// Growable returns a store of no rows, for elements of the Go type t.
func Growable(t reflect.Type, rowShape []int) *Store {
	s := FromValues(reflect.MakeSlice(reflect.SliceOf(t), 0, 0), append([]int{0}, rowShape...))
	s.c.Storage.MaxShape = append([]int{driver.Unlimited}, rowShape...)
	return s
}

// Snapshot returns the array as it is now.
func (s *Store) Snapshot() *Contents {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.snapshot()
}

func (s *Store) snapshot() *Contents {
	c := s.c
	c.Shape = slices.Clone(c.Shape)
	return &c
}

// Rows returns the length of the first dimension.
func (s *Store) Rows() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.c.Rows()
}

// Edit changes the array's settings.
func (s *Store) Edit(change func(*Contents)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.c)
	s.setDrain()
}

// Attach records that the rows of was, which is on loan, are now in source,
// which n describes. Rows appended since then stay in memory, and other changes
// since then are made again.
func (s *Store) Attach(ctx context.Context, was *Contents, source Source, n *driver.Node) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := &s.c
	later := 0
	if c.Stream == nil && was.Stream == nil && len(c.Shape) > 0 {
		later = c.Rows() - was.Rows()
	}
	tail := driver.NewData(n.Type, 0)
	if later > 0 {
		held := c.Tail.Len(c.Type)
		rest, err := elem.Recode(c.Tail.Slice(c.Type, held-later*c.RowLen(), held), c.Type, n.Type, false)
		elem.Append(&tail, rest)
		c.Err = err
	}
	c.Type, c.Shape = n.Type, slices.Clone(n.Shape)
	c.Source, c.Stored, c.Tail, c.Stream = source, c.Rows(), tail, nil
	if c.Restylings == was.Restylings {
		c.Storage, c.StoreAs, c.Restylings = n.Storage, nil, 0
	}
	if n.Null {
		c.Shape, c.Stored = []int{0}, 0
	}
	if later > 0 {
		c.Shape[0] += later
	}
	for _, p := range s.loans.missed {
		c.Err = errors.Join(c.Err, c.apply(ctx, p))
	}
	s.setDrain()
}

func (s *Store) setDrain() {
	s.drainAt = 0
	s.version.Add(1)
	c := &s.c
	// References wait for a save, by when their targets have a path.
	if s.grower, _ = c.Source.(Grower); s.grower != nil && !c.Restyled() && len(c.Shape) > 0 && c.Storage.MaxShape != nil &&
		!c.Type.Contains(dtype.Reference) {
		s.drainAt = c.BatchRows()
	}
}

// Unwrap gives a scalar that stands for an array its one row, so that it can grow.
func (s *Store) Unwrap(ctx context.Context) error {
	c := s.Snapshot()
	if !c.OneRow || len(c.Shape) > 0 {
		return nil
	}
	d, err := c.All(ctx)
	if err != nil {
		return err
	}
	s.Edit(func(c *Contents) {
		if len(c.Shape) > 0 {
			return
		}
		if c.Source != nil {
			c.Resolve = c.Source.Object
		}
		c.Shape, c.Source, c.Stored, c.Tail = []int{1}, nil, 0, d
	})
	return nil
}

// Settle reads a stream into memory, so that the array can be read and grown.
func (s *Store) Settle(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := &s.c
	if c.Stream == nil || c.Err != nil {
		return c.Err
	}
	tail := driver.NewData(c.Type, 0)
	if err := c.Stream(ctx, func(d driver.Data) error { elem.Append(&tail, d); return ctx.Err() }); err != nil {
		return err
	}
	s.version.Add(1)
	c.Stream, c.Tail, c.Shape[0] = nil, tail, tail.Len(c.Type)/max(c.RowLen(), 1)
	return nil
}

// Append adds whole rows, given in the stored type t. It keeps none of d's
// memory. Rows go on to the file, if there is one, in batches of whole chunks.
func (s *Store) Append(ctx context.Context, d driver.Data, t *dtype.Type, rows int) error {
	_, err := s.AppendAt(ctx, 0, &d, t, rows)
	return err
}

// AppendAt is Append for a caller that had t from the array at the version that
// Claim gave it. It returns that, or 0 if something else has changed the array.
func (s *Store) AppendAt(ctx context.Context, version uint64, d *driver.Data, t *dtype.Type, rows int) (uint64, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := &s.c
	if err := s.halted(); err != nil {
		return 0, err
	}
	next := s.version.Load()
	if next != version {
		s.version.Add(1)
		recoded, err := elem.Recode(*d, *t, c.Type, false)
		if err != nil {
			return 0, c.Wrap(err)
		}
		d, next = &recoded, 0
	}
	switch {
	case s.drainAt > 0 && c.Shape[0]-c.Stored+rows >= s.room():
		return next, s.appendThrough(ctx, *d, rows)
	case len(d.Bytes) > 0:
		elem.AppendBytes(&c.Tail, d.Bytes)
		c.Shape[0] += rows
	default:
		s.hold(*d, rows)
	}
	return next, nil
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
func (s *Store) room() int { return s.drainAt - s.c.Stored%s.drainAt }

func (s *Store) hold(d driver.Data, rows int) {
	elem.Append(&s.c.Tail, d)
	s.c.Shape[0] += rows
}

// appendThrough completes Tail to a batch and writes it, then writes further
// whole batches straight from d. What the file does not take stays in Tail.
func (s *Store) appendThrough(ctx context.Context, d driver.Data, rows int) error {
	c := &s.c
	// Half an append cannot be taken back, so cancelling stops before or after it.
	ctx = context.WithoutCancel(ctx)
	grower, width, done := s.grower, c.RowLen(), 0
	defer func() { s.hold(d.Slice(c.Type, done*width, rows*width), rows-done) }()
	if held := c.Shape[0] - c.Stored; held > 0 {
		done = max(s.room()-held, 0)
		s.hold(d.Slice(c.Type, 0, done*width), done)
		if ok, err := grower.Grow(ctx, c.RowBox(c.Stored, held+done), c.Tail); !ok || err != nil {
			return err
		}
		// Snapshots may still be reading the old memory.
		c.Stored, c.Tail = c.Shape[0], driver.Data{Bytes: make([]byte, 0, len(c.Tail.Bytes))}
		elem.Append(&c.Tail, driver.NewData(c.Type, 0))
	}
	if rows-done < s.room() {
		return nil
	}
	n := rows - done - (c.Stored+rows-done)%s.drainAt
	if ok, err := grower.Grow(ctx, c.RowBox(c.Stored, n), d.Slice(c.Type, done*width, (done+n)*width)); !ok || err != nil {
		return err
	}
	c.Stored, c.Shape[0], done = c.Stored+n, c.Shape[0]+n, done+n
	return nil
}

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
