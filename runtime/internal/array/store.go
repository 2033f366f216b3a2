package array

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/internal/elem"
)

// Store is the identity of an array, shared by all its views. It is safe for
// concurrent use.
type Store struct {
	// Gate is for the arrays that grow along with this one.
	Gate Gate

	mu sync.Mutex
	c  Contents
	// savedEdits is c.Edits as of the last save.
	savedEdits uint64
	loans      loans

	// batch is the number of appended rows that is worth writing before the next
	// save, or 0 if rows must wait for that. grower is where they would go.
	batch  int
	grower Grower
	// version is explained at Version. It is written under mu.
	version atomic.Uint64
}

// New returns a store that starts as c.
func New(c Contents) *Store {
	c.Shape = slices.Clone(c.Shape)
	if c.Refs == nil && c.Type.Contains(dtype.Reference) {
		c.Refs = new(elem.Refs)
	}
	s := &Store{c: c}
	s.routeAppends()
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
	s.c.Storage.MaxShape = Unlimited(rowShape)
	return s
}

// Unlimited returns the maximum shape of any number of rows of that shape.
func Unlimited(rowShape []int) []int { return append([]int{driver.Unlimited}, rowShape...) }

// Snapshot returns the array as it is now. It is short enough to be inlined, which
// keeps the result off the heap.
func (s *Store) Snapshot() *Contents { return new(s.lockedCopy()) }

func (s *Store) lockedCopy() Contents {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.c.clone()
}

func (c *Contents) clone() Contents {
	out := *c
	out.Shape = slices.Clone(c.Shape)
	return out
}

// Shape returns the length of each dimension.
func (s *Store) Shape() []int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.c.Shape)
}

// Rows returns the length of the first dimension.
func (s *Store) Rows() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.c.Rows()
}

// Appended returns how many rows were added since the array was last saved.
func (s *Store) Appended() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.c.Appended
}

// Owner returns the dataset that the array was last read from or saved to, or nil.
func (s *Store) Owner() Grower {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.grower
}

// Edits returns how often the array has been changed, and whether any of that
// was since the last save.
func (s *Store) Edits() (count uint64, unsaved bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.c.Edits, s.c.Edits != s.savedEdits
}

// Edit changes the array's settings.
func (s *Store) Edit(change func(*Contents)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.c)
	s.c.Edits++
	s.routeAppends()
}

// routeAppends works out anew where appended rows go, after any change but an append.
func (s *Store) routeAppends() {
	c := &s.c
	s.version.Add(1)
	// An array that was taken into memory still belongs to its file.
	if c.Source != nil {
		s.grower, _ = c.Source.(Grower)
	}
	s.batch = 0
	// References wait for a save, by when their targets have a path.
	asStored := c.Source != nil && c.Style == nil && c.SourceType == nil && !c.Type.Contains(dtype.Reference)
	if s.grower != nil && asStored && len(c.Shape) > 0 && c.Storage.MaxShape != nil {
		s.batch = c.BatchRows()
	}
}

// Load reads a stream into memory, so that the array can be read and grown.
func (s *Store) Load(ctx context.Context) error {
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
	c.Stream, c.Tail, c.Shape[0] = nil, tail, tail.Len(c.Type)/max(c.RowLen(), 1)
	s.routeAppends()
	return nil
}
