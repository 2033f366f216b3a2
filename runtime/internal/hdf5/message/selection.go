package message

import (
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

// SelectionKind is a way to choose elements of a dataset.
type SelectionKind uint8

// The kinds of selection.
const (
	SelectNone SelectionKind = iota
	SelectPoints
	SelectBlocks
	SelectAll
	SelectPattern
)

// Selection is a part of a dataset, as region references and virtual datasets
// store it.
type Selection struct {
	Kind SelectionKind
	Rank int
	// Corners holds Rank indices for each point. For each block it holds those of
	// the first element, and then those just past the last.
	Corners []int
	// Pattern has one entry for each axis.
	Pattern []Stripes
}

// Stripes is Count runs of Block indices, which begin Stride apart from Start.
// Either Count or Block may be [driver.Unlimited].
type Stripes struct{ Start, Stride, Count, Block int }

// maxIndex keeps sums of a selection's numbers from overflowing.
const maxIndex = int(^uint(0) >> 3)

// DecodeSelection decodes a selection.
func DecodeSelection(c *wire.Cursor) (s Selection) {
	kind, version := c.U32(), c.U32()
	s.Kind = SelectionKind(kind)
	width, regular := 4, false
	switch {
	case kind > uint32(SelectAll):
		c.Fail("it has the unknown kind of selection %d", kind)
	case version == 1:
		c.Skip(8)
	case s.Kind == SelectPoints && version == 2:
		width = c.U8()
	case s.Kind == SelectBlocks && version == 2:
		regular, width = c.U8()&1 != 0, 8
		c.Skip(4)
	case s.Kind == SelectBlocks && version == 3:
		regular, width = c.U8()&1 != 0, c.U8()
	default:
		c.Fail("its selection has the unknown version %d", version)
	}
	if s.Kind == SelectNone || s.Kind == SelectAll {
		return s
	}
	s.Rank = c.Int(4)
	if s.Rank < 1 || s.Rank > dtype.MaxRank || width < 1 || width > 8 {
		c.Fail("its selection has %d dimensions of %d bytes", s.Rank, width)
	} else if regular {
		s.decodePattern(c, width)
	} else {
		s.decodeCorners(c, width)
	}
	return s
}

func (s *Selection) decodePattern(c *wire.Cursor, width int) {
	s.Kind, s.Pattern = SelectPattern, make([]Stripes, s.Rank)
	for i := range s.Pattern {
		p := Stripes{c.Int(width), c.Int(width), c.Limit(width), c.Limit(width)}
		if p.Count == 1 || p.Count == 0 {
			p.Stride = max(p.Block, 1)
		}
		if p.Stride < max(p.Block, 1) || p.Block == driver.Unlimited && p.Count != 1 ||
			max(p.Start, p.Stride) > maxIndex || p.Count > maxIndex/p.Stride {
			c.Fail("its selection overlaps itself, or is too large")
		}
		s.Pattern[i] = p
	}
}

func (s *Selection) decodeCorners(c *wire.Cursor, width int) {
	n, each := c.Int(width), s.Rank
	if s.Kind == SelectBlocks {
		each *= 2
	}
	if n > c.Left()/width/each {
		c.Fail("its selection ends too soon")
		return
	}
	s.Corners = make([]int, n*each)
	for i := range s.Corners {
		s.Corners[i] = c.Int(width)
		isEnd := i%each >= s.Rank
		if s.Corners[i] > maxIndex || isEnd && s.Corners[i] < s.Corners[i-s.Rank] {
			c.Fail("its selection runs backwards, or is too large")
		} else if isEnd {
			s.Corners[i]++
		}
	}
}
