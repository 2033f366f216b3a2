package render

import (
	"context"
	"fmt"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/table/layout"
)

// indexWindow is how many rows of an index are held at a time.
const indexWindow = 1 << 16

// Column is a table's column with its indexes, outermost first, if it is ragged.
type Column struct {
	Name    string
	Data    *Values
	indexes []*index
}

// index is that of a ragged column. It is read a window at a time.
type index struct {
	path string
	layout.Array
	// bounds are those of the rows from first on.
	bounds []int
	first  int
	// limit is the first row that is not wanted.
	limit int
}

// AddIndex makes c ragged, or ragged once more, by an index of its present rows.
func (c *Column) AddIndex(path string, ends layout.Array) error {
	if len(ends.Shape) != 1 {
		return fmt.Errorf("%s is an index, and must have one dimension", path)
	}
	c.indexes = slices.Insert(c.indexes, 0, &index{path: path, Array: ends})
	return nil
}

// IsRagged reports whether c has an index.
func (c Column) IsRagged() bool { return len(c.indexes) > 0 }

// Rows returns the number of cells.
func (c Column) Rows() int {
	if len(c.indexes) > 0 {
		return c.indexes[0].Shape[0]
	}
	return c.Data.Rows()
}

// ReadUpTo says that no row from limit on is wanted, so that none is read ahead.
func (c Column) ReadUpTo(limit int) {
	if len(c.indexes) > 0 {
		c.indexes[0].limit = limit
	} else {
		c.Data.limit = limit * c.Data.rowLen()
	}
}

// Cell returns what one row of the outermost index covers: the column without
// that index, and its rows.
func (c Column) Cell(ctx context.Context, row int) (Column, Span, error) {
	x, inner := c.indexes[0], Column{Data: c.Data, indexes: c.indexes[1:]}
	if row < x.first || row >= x.first+len(x.bounds)-1 {
		bounds, err := layout.Bounds(ctx, x.Array, row, max(min(indexWindow, x.limit-row), 1), inner.Rows())
		if err != nil {
			return inner, Span{}, fmt.Errorf("%s: %w", x.path, err)
		}
		x.bounds, x.first = bounds, row
		inner.ReadUpTo(bounds[len(bounds)-1])
	}
	return inner, Span{x.bounds[row-x.first], x.bounds[row-x.first+1]}, nil
}
