package array

import (
	"context"

	"github.com/hdmfgen/hdmfgen/internal/elem"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
)

// Widen makes the array hold its elements as t, which has room for every value
// of its present type. Stored rows are converted as they are read, until a save
// writes them again.
func (s *Store) Widen(t dtype.Type) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := &s.c
	tail, err := elem.Recode(c.Tail, c.Type, t, false)
	if err != nil {
		return c.Wrap(err)
	}
	if c.Source != nil {
		c.Source = converted{c.Source, c.Type, t}
	}
	c.Type, c.Tail = t, tail
	c.Storage.Fill, c.Storage.Native = nil, nil
	s.setDrain()
	return nil
}

// Restart makes an array that has no rows one that can grow, by rows of the
// type t and the shape rowShape.
func (s *Store) Restart(t dtype.Type, rowShape []int) {
	s.Edit(func(c *Contents) {
		*c = Contents{Type: t, Shape: append([]int{0}, rowShape...), Tail: driver.NewData(t, 0), Refs: new(elem.Refs)}
		c.Blob = len(rowShape) == 0 && t.Equal(dtype.Binary())
		c.Storage.MaxShape = append([]int{driver.Unlimited}, rowShape...)
	})
}

// converted is a Source that is read as another type than it holds.
type converted struct {
	Source
	from, to dtype.Type
}

func (c converted) Read(ctx context.Context, box driver.Box, dst driver.Data) error {
	d := driver.NewData(c.from, box.Len())
	if err := c.Source.Read(ctx, box, d); err != nil {
		return err
	}
	d, err := elem.Recode(d, c.from, c.to, false)
	if err == nil {
		dst.CopyFrom(d)
	}
	return err
}
