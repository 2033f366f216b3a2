package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/table/layout"
)

// maxTableDepth bounds aligned tables within aligned tables, which links can
// make endless.
const maxTableDepth = 8

// indexWindow is how many rows of an index cat holds at a time.
const indexWindow = 1 << 16

// column is a table's column with its indexes, outermost first, if it is ragged.
type column struct {
	name    string
	data    *values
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

func (c column) rows() int {
	if len(c.indexes) > 0 {
		return c.indexes[0].Shape[0]
	}
	return c.data.rows()
}

// readUpTo says that no row from limit on is wanted, so that none is read ahead.
func (c column) readUpTo(limit int) {
	if len(c.indexes) > 0 {
		c.indexes[0].limit = limit
	} else {
		c.data.limit = limit * c.data.rowLen()
	}
}

// cell returns what one row of the outermost index covers: the column without
// that index, and its rows.
func (c column) cell(ctx context.Context, row int) (column, span, error) {
	x, inner := c.indexes[0], column{data: c.data, indexes: c.indexes[1:]}
	if row < x.first || row >= x.first+len(x.bounds)-1 {
		bounds, err := layout.Bounds(ctx, x.Array, row, max(min(indexWindow, x.limit-row), 1), inner.rows())
		if err != nil {
			return inner, span{}, fmt.Errorf("%s: %w", x.path, err)
		}
		x.bounds, x.first = bounds, row
		inner.readUpTo(bounds[len(bounds)-1])
	}
	return inner, span{x.bounds[row-x.first], x.bounds[row-x.first+1]}, nil
}

// labelReader reads the labels of one enumerated column, whatever the path.
type labelReader struct {
	driver.Reader
	labelled layout.Array
}

func (r labelReader) Read(ctx context.Context, path string, box driver.Box, dst driver.Data) error {
	if err := r.labelled.Read(ctx, box, dst); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// columnValues returns the values of a dataset, which are its labels if it is
// enumerated.
func columnValues(ctx context.Context, r driver.Reader, data *layout.Stored) (*values, error) {
	path, enumerated := layout.Reference(data.Node, layout.LabelsAttr)
	if !enumerated {
		return datasetValues(r, data.Path, data.Node)
	}
	if path == "" {
		return nil, fmt.Errorf("%s: %w", data.Path, layout.ErrNoLabels)
	}
	path, n, err := filetree.Resolve(ctx, r, path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w: %w", data.Path, layout.ErrNoLabels, err)
	}
	labels := layout.Stored{Path: path, Node: n}
	labelled, err := layout.Labelled(data.Array(r), labels.Array(r))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", data.Path, err)
	}
	return datasetValues(labelReader{r, labelled}, data.Path, &driver.Node{Type: labelled.Type, Shape: labelled.Shape})
}

// openColumn returns the column of that name in the table t, which is at path.
func openColumn(ctx context.Context, r driver.Reader, t *layout.Table[*layout.Stored], path, name string) (column, error) {
	c := column{name: name}
	parts, err := t.Column(name)
	switch {
	case err != nil:
		return c, fmt.Errorf("%s: column %s: %w", path, name, err)
	case len(parts) == 0:
		return c, fmt.Errorf("%s lacks its column %s", path, name)
	case parts[0].Object.Node.Kind != driver.Dataset:
		return c, fmt.Errorf("%s is not a dataset", parts[0].Object.Path)
	}
	for _, part := range parts[1:] {
		x := &index{path: part.Object.Path, Array: part.Object.Array(r)}
		if len(x.Shape) != 1 {
			return c, fmt.Errorf("%s is an index, and must have one dimension", x.path)
		}
		c.indexes = slices.Insert(c.indexes, 0, x)
	}
	c.data, err = columnValues(ctx, r, parts[0].Object)
	return c, err
}

// indexesOf returns the indexes that the dataset at path has in its group.
func indexesOf(ctx context.Context, r driver.Reader, path string) ([]*index, error) {
	group, name := filetree.Split(path)
	t, err := layout.Read(ctx, r, group)
	if err != nil {
		return nil, err
	}
	c, err := openColumn(ctx, r, t, group, name)
	return c.indexes, err
}

// tableColumns returns id and the other columns of the table n at path, and
// after them those of its categories, named "category/column".
func tableColumns(ctx context.Context, r driver.Reader, path string, n *driver.Node, depth int) (columns []column, err error) {
	if n.Kind != driver.Group || n.Attr("colnames") == nil || depth > maxTableDepth {
		return nil, fmt.Errorf("%s is neither a dataset nor a table; hdmfgen ls shows what it is", path)
	}
	t, err := layout.Read(ctx, r, path)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Concat([]string{layout.ID}, t.Names()) {
		c, err := openColumn(ctx, r, t, path, name)
		if err != nil {
			return nil, err
		}
		columns = append(columns, c)
	}
	var categories []string
	if a := n.Attr("categories"); a != nil {
		categories = a.Data.Strings
	}
	for _, name := range categories {
		realPath, category, err := filetree.Resolve(ctx, r, filetree.Join(path, name))
		if err != nil {
			return nil, err
		}
		more, err := tableColumns(ctx, r, realPath, category, depth+1)
		if err != nil {
			return nil, err
		}
		for _, c := range more {
			c.name = name + "/" + c.name
			columns = append(columns, c)
		}
	}
	for _, c := range columns {
		if c.rows() != columns[0].rows() {
			return nil, fmt.Errorf("%s: column %s has %d rows, but id has %d", path, c.name, c.rows(), columns[0].rows())
		}
	}
	return columns, nil
}
