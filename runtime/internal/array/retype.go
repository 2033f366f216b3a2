package array

import (
	"cmp"
	"context"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/internal/elem"
)

// Widen makes the array hold its elements as t, which has room for every value
// of its present type. Stored rows are converted as they are read, until a save
// writes them again.
func (s *Store) Widen(t dtype.Type) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.widen(t)
}

func (s *Store) widen(t dtype.Type) error {
	c := &s.c
	tail, err := elem.Recode(c.Tail, c.Type, t, false)
	if err != nil {
		return c.Wrap(err)
	}
	if c.Source != nil {
		c.SourceType = cmp.Or(c.SourceType, new(c.Type))
	}
	c.Type, c.Tail, c.Widest = t, tail, nil
	c.Edits++
	s.routeAppends()
	return nil
}

// coerce returns d, of type t, in the array's type, which it widens if d needs
// that and Widest allows it. It needs s.mu.
func (s *Store) coerce(d driver.Data, t dtype.Type) (driver.Data, error) {
	c := &s.c
	fitted, err := fit(d, t, c.Type)
	if err != nil && c.Widest != nil {
		if fitted, err = fit(d, t, *c.Widest); err == nil {
			return fitted, s.widen(*c.Widest)
		}
	}
	return fitted, c.Wrap(err)
}

// fit converts d to a type that must hold every value.
func fit(d driver.Data, from, to dtype.Type) (driver.Data, error) {
	if from.Equal(to) {
		return d, nil
	}
	d, err := elem.Recode(d, from, to, false)
	if err != nil {
		return d, err
	}
	return d, elem.Storable(d, to)
}

// Restart makes an array that has no rows one that can grow, by rows of the
// type t and the shape rowShape.
func (s *Store) Restart(t dtype.Type, rowShape []int) {
	s.Edit(func(c *Contents) {
		*c = Contents{
			Type: t, Shape: append([]int{0}, rowShape...), Tail: driver.NewData(t, 0), Refs: new(elem.Refs),
			Storage: driver.Storage{MaxShape: Unlimited(rowShape)}, Blob: len(rowShape) == 0 && t.Equal(dtype.Binary()),
			Edits: c.Edits, restarts: c.restarts + 1,
		}
	})
}

// Unwrap gives a scalar that stands for an array its one row, so that it can grow.
func (s *Store) Unwrap(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := &s.c
	if !c.OneRow || len(c.Shape) > 0 {
		return nil
	}
	if err := cmp.Or(s.halted(), s.detach(ctx)); err != nil {
		return err
	}
	c.Shape = []int{1}
	return nil
}

// detach takes the stored rows into memory, for a change that their dataset
// cannot take. The next save writes a new one. It needs s.mu.
func (s *Store) detach(ctx context.Context) error {
	c := &s.c
	all, err := c.All(ctx)
	if err != nil || c.Source == nil {
		return err
	}
	c.Resolve = c.Source.Object
	c.Source, c.SourceType, c.Stored, c.Tail = nil, nil, 0, all
	c.Edits++
	s.routeAppends()
	return nil
}
