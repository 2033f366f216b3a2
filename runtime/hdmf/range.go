package hdmf

import (
	"fmt"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/array"
)

// Range selects a part of one dimension. The zero Range selects all of it.
type Range struct {
	start, end    int
	bounded, drop bool
}

// Span selects the indices from start up to, but not including, end.
func Span(start, end int) Range { return Range{start: start, end: end, bounded: true} }

// From selects the indices from start on. From(0) is the whole dimension.
func From(start int) Range { return Range{start: start} }

// At selects one index, and drops the dimension.
func At(index int) Range { return Range{start: index, end: index + 1, bounded: true, drop: true} }

func cut(v *view, ranges []Range) *array.Store {
	s := storeOf(v).Presented()
	c := s.Snapshot()
	switch {
	case c.Err != nil:
		return s
	case c.Stream != nil:
		return array.Failed(array.ErrUnread)
	case len(ranges) > len(c.Shape):
		return array.Failed(c.Wrap(fmt.Errorf("%d ranges are too many for the shape %v", len(ranges), c.Shape)))
	}
	box, kept := driver.Whole(slices.Clone(c.Shape)), []int{}
	for dim, length := range c.Shape {
		var r Range
		if dim < len(ranges) {
			r = ranges[dim]
		}
		if !r.bounded {
			r.end = length
		}
		if r.start < 0 || r.start > r.end || r.end > length {
			return array.Failed(c.Wrap(fmt.Errorf("the range [%d:%d] is outside dimension %d of the shape %v", r.start, r.end, dim, c.Shape)))
		}
		box.Start[dim], box.Count[dim] = r.start, r.end-r.start
		if !r.drop {
			kept = append(kept, dim)
		}
	}
	return s.Cut(box, kept)
}
