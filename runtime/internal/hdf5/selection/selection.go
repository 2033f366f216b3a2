// Package selection does the arithmetic of virtual datasets. It numbers the
// selected elements of an array in row-major order, and goes from positions to
// those numbers and back without listing them.
package selection

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/message"
)

// Set is some elements of an array.
type Set struct {
	// Len is how many there are.
	Len int
	// spans are the indices along the first axis, in order. The one element of a
	// scalar has none.
	spans []span
}

// span is the first n indices of some stripes, each with the same elements below it.
type span struct {
	start, stride, block, n int
	below                   *Set
	// before is how many elements the earlier spans have.
	before int
}

var (
	scalar      = &Set{Len: 1}
	errTooLarge = errors.New("a selection is too large")
)

// index returns the kth index of the span.
func (s *span) index(k int) int { return s.start + k/s.block*s.stride + k%s.block }

// under returns how many of the span's indices are less than end.
func (s *span) under(end int) int {
	end = max(end-s.start, 0)
	return min(end/s.stride*s.block+min(end%s.stride, s.block), s.n)
}

func (s *Set) add(next span) error {
	if next.n == 0 || next.below.Len == 0 {
		return nil
	} else if next.n > (math.MaxInt-s.Len)/next.below.Len {
		return errTooLarge
	}
	next.before = s.Len
	s.spans, s.Len = append(s.spans, next), s.Len+next.n*next.below.Len
	return nil
}

// New returns the elements that s selects in an array of that shape. An unlimited
// pattern goes as far as the shape does.
func New(s message.Selection, shape []int) (*Set, error) {
	switch {
	case s.Kind == message.SelectNone:
		return &Set{}, nil
	case s.Kind == message.SelectAll:
		s.Pattern = make([]message.Stripes, len(shape))
		for axis, length := range shape {
			s.Pattern[axis] = message.Stripes{Stride: max(length, 1), Count: 1, Block: length}
		}
	case s.Kind == message.SelectPoints:
		return nil, fmt.Errorf("%w: a selection of points", errors.ErrUnsupported)
	case s.Rank != len(shape):
		return nil, fmt.Errorf("a selection of %d dimensions does not suit shape %v", s.Rank, shape)
	case s.Kind == message.SelectBlocks:
		return fromBlocks(slices.Collect(slices.Chunk(s.Corners, 2*s.Rank)), shape, 0)
	}
	set := scalar
	for axis := len(shape) - 1; axis >= 0; axis-- {
		next := spanOf(s.Pattern[axis], shape[axis])
		next.below, set = set, new(Set)
		if next.n > 0 && next.index(next.n-1) >= shape[axis] {
			return nil, errOutside(shape)
		} else if err := set.add(next); err != nil {
			return nil, err
		}
	}
	return set, nil
}

func errOutside(shape []int) error { return fmt.Errorf("a selection reaches outside shape %v", shape) }

func spanOf(p message.Stripes, length int) span {
	s := span{start: p.Start, stride: p.Stride, block: p.Block, n: p.Count * p.Block}
	if p.Block == driver.Unlimited || p.Stride == p.Block || p.Block == 0 {
		s.stride, s.block = math.MaxInt, math.MaxInt // one run
	}
	if isUnlimited(p) && p.Block != 0 {
		s.n = math.MaxInt
		s.n = s.under(length)
	}
	return s
}

func isUnlimited(p message.Stripes) bool {
	return p.Count == driver.Unlimited || p.Block == driver.Unlimited
}

// UnlimitedAxis returns the axis along which s has no end, or -1.
func UnlimitedAxis(s message.Selection) int { return slices.IndexFunc(s.Pattern, isUnlimited) }

// Indices returns how many indices of p are within length.
func Indices(p message.Stripes, length int) int { return spanOf(p, length).n }

// Reach returns the length that just holds the first n indices of p.
func Reach(p message.Stripes, n int) (int, error) {
	s := spanOf(p, math.MaxInt)
	if n == 0 {
		return 0, nil
	} else if n > s.n {
		return 0, errTooLarge
	}
	return s.index(n-1) + 1, nil
}

// fromBlocks groups blocks by their extent along an axis. They come in row-major
// order, and two extents are either the same or apart.
func fromBlocks(blocks [][]int, shape []int, axis int) (*Set, error) {
	rank, set, end := len(shape), new(Set), 0
	if axis == rank {
		return scalar, nil
	}
	for len(blocks) > 0 {
		from, to := blocks[0][axis], blocks[0][rank+axis]
		n := slices.IndexFunc(blocks, func(b []int) bool { return b[axis] != from || b[rank+axis] != to })
		if n < 0 {
			n = len(blocks)
		}
		if from < end {
			return nil, errors.New("the blocks of a selection are out of order")
		} else if to > shape[axis] {
			return nil, errOutside(shape)
		}
		below, err := fromBlocks(blocks[:n], shape, axis+1)
		if err == nil {
			err = set.add(span{start: from, stride: to - from, block: to - from, n: to - from, below: below})
		}
		if err != nil {
			return nil, err
		}
		blocks, end = blocks[n:], to
	}
	return set, nil
}

// Runs calls visit for each run of elements along the last axis that is in both
// s and box, with the number of its first in s, where that comes among the
// elements of box, and its length.
func (s *Set) Runs(box driver.Box, visit func(number, inBox, n int) error) error {
	if len(box.Start) == 0 && s.Len > 0 {
		return visit(0, 0, 1)
	}
	return s.runs(box, 0, 0, 0, visit)
}

func (s *Set) runs(box driver.Box, axis, number, inBox int, visit func(number, inBox, n int) error) error {
	for i := range s.spans {
		p, from := &s.spans[i], box.Start[axis]
		for k, end := p.under(from), p.under(from+box.Count[axis]); k < end; {
			var err error
			first, at := number+p.before+k*p.below.Len, inBox*box.Count[axis]+p.index(k)-from
			n := min(p.block-k%p.block, end-k)
			if p.below == scalar {
				err, k = visit(first, at, n), k+n
			} else {
				err, k = p.below.runs(box, axis+1, first, at, visit), k+1
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// Locate sets position to that of the element with a number less than Len, and
// returns how many follow each other along the last axis from there.
func (s *Set) Locate(number int, position []int) (run int) {
	run = 1
	for axis := range position {
		p := &s.spans[sort.Search(len(s.spans), func(i int) bool { return s.spans[i].before > number })-1]
		k := (number - p.before) / p.below.Len
		position[axis], run = p.index(k), min(p.block-k%p.block, p.n-k)
		number, s = (number-p.before)%p.below.Len, p.below
	}
	return run
}

// Ends returns the shape, of that rank, that just holds the elements.
func (s *Set) Ends(rank int) []int {
	ends := make([]int, rank)
	s.extend(ends)
	return ends
}

func (s *Set) extend(ends []int) {
	for i := range s.spans {
		p := &s.spans[i]
		ends[0] = max(ends[0], p.index(p.n-1)+1)
		p.below.extend(ends[1:])
	}
}
