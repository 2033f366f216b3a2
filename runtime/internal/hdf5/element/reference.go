package element

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/message"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

// MaxSelected bounds the indices in a region, which a few stored bytes can make
// as many as they like.
const MaxSelected = 1 << 22

// reference returns a stored reference as driver.Data spells it.
func (d *Decoder) reference(ctx context.Context, form int, stored []byte) (string, error) {
	switch {
	case !slices.ContainsFunc(stored, func(b byte) bool { return b != 0 }):
		return "", nil
	case form == message.ObjectReference:
		return d.Paths.PathOf(ctx, d.File.Addr(stored))
	case form != message.RegionReference:
		return d.secondGeneration(ctx, stored)
	}
	c := d.inHeap(ctx, stored)
	target := c.Addr()
	return d.region(ctx, target, &c)
}

func (d *Decoder) inHeap(ctx context.Context, id []byte) wire.Cursor {
	b, addr, err := d.heapObject(ctx, id)
	c := d.File.Over("reference", addr, b)
	c.Stop(err)
	return c
}

func (d *Decoder) secondGeneration(ctx context.Context, stored []byte) (string, error) {
	c := d.File.Over("reference in the object", d.Owner, stored)
	form, flags := c.U8(), c.U8()
	switch {
	case form == 0:
		return "", c.Err
	case flags&1 != 0:
		return "", fmt.Errorf("%w: a reference into another file", errors.ErrUnsupported)
	case form == message.AttributeReference:
		return "", fmt.Errorf("%w: a reference to an attribute", errors.ErrUnsupported)
	case form == message.RegionReference2:
		c.Skip(4) // the size of what is in the heap
		c = d.inHeap(ctx, c.Rest())
	case form != message.ObjectReference2:
		c.Fail("it has the unknown kind %d", form)
	}
	target := d.File.Addr(c.Bytes(c.U8()))
	if c.Err != nil {
		return "", c.Err
	} else if form == message.ObjectReference2 {
		return d.Paths.PathOf(ctx, target)
	}
	c.Skip(8) // the size and the rank of the selection
	return d.region(ctx, target, &c)
}

// region returns the reference to target with the selection that c is at.
func (d *Decoder) region(ctx context.Context, target wire.Addr, c *wire.Cursor) (string, error) {
	s := message.DecodeSelection(c)
	if s.Kind == message.SelectPattern {
		s.Corners = corners(c, s.Pattern)
	}
	if c.Err != nil {
		return "", c.Err
	}
	path, err := d.Paths.PathOf(ctx, target)
	if err != nil || path == driver.Dangling || s.Kind == message.SelectAll {
		return path, err
	}
	text, each, before, after := []byte(path+"\x00"+`{"blocks":[`), max(2*s.Rank, 1), "[", "]"
	if s.Kind == message.SelectPoints {
		text, each, before, after = []byte(path+"\x00"+`{"points":[`), s.Rank, "", ""
	}
	for i := 0; i < len(s.Corners); i += each {
		if i > 0 {
			text = append(text, ',')
		}
		text = append(appendPositions(append(text, before...), s.Corners[i:i+each], s.Rank), after...)
	}
	return string(text) + "]}", d.spend(uint64(len(text)))
}

// appendPositions appends lists of rank indices as JSON, with commas between them.
func appendPositions(text []byte, indices []int, rank int) []byte {
	text = append(text, '[')
	for i, index := range indices {
		if i > 0 && i%rank == 0 {
			text = append(text, "],["...)
		} else if i > 0 {
			text = append(text, ',')
		}
		text = strconv.AppendInt(text, int64(index), 10)
	}
	return append(text, ']')
}

// corners returns the blocks of a pattern, as a selection of blocks has them.
func corners(c *wire.Cursor, pattern []message.Stripes) []int {
	rank, n := len(pattern), 1
	for i, p := range pattern {
		if p.Stride == p.Block && p.Count > 1 {
			p.Block, p.Count = p.Block*p.Count, 1
		}
		if p.Count == 0 || p.Block == 0 {
			return nil
		} else if p.Count < 0 || p.Block < 0 || p.Count > MaxSelected/(2*rank)/n {
			c.Refuse("selects a region above the limit of %d indices", MaxSelected)
			return nil
		}
		pattern[i], n = p, n*p.Count
	}
	all := make([]int, n*2*rank)
	for i := range n {
		block := all[i*2*rank:]
		for axis, rest := rank-1, i; axis >= 0; axis-- {
			p := pattern[axis]
			block[axis] = p.Start + rest%p.Count*p.Stride
			block[rank+axis], rest = block[axis]+p.Block, rest/p.Count
		}
	}
	return all
}
