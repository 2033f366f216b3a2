package render

import (
	"context"
	"fmt"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/table/layout"
)

// This file finds the columns of a table in a file, without bindings.

// maxTableDepth bounds aligned tables within aligned tables, which links can
// make endless.
const maxTableDepth = 8

// ColumnValues returns the values of a dataset, which are its labels if it is
// enumerated.
func ColumnValues(ctx context.Context, r driver.Reader, data *layout.Stored) (*Values, error) {
	path, enumerated := layout.Reference(data.Node, layout.LabelsAttr)
	if !enumerated {
		return DatasetValues(r, data.Path, data.Node)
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
	return ArrayValues(data.Path, labelled)
}

// openColumn returns the column of that name in the table t, which is at path.
func openColumn(ctx context.Context, r driver.Reader, t *layout.Table[*layout.Stored], path, name string) (Column, error) {
	c := Column{Name: name}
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
		if err := c.AddIndex(part.Object.Path, part.Object.Array(r)); err != nil {
			return c, err
		}
	}
	c.Data, err = ColumnValues(ctx, r, parts[0].Object)
	return c, err
}

// FindIndexes gives c the indexes that its dataset, at path, has in its group.
func (c *Column) FindIndexes(ctx context.Context, r driver.Reader, path string) error {
	group, name := filetree.Split(path)
	t, err := layout.Read(ctx, r, group)
	if err != nil {
		return err
	}
	stored, err := openColumn(ctx, r, t, group, name)
	c.indexes = stored.indexes
	return err
}

// TableColumns returns id and the other columns of the table n at path, and
// after them those of its categories, named "category/column".
func TableColumns(ctx context.Context, r driver.Reader, path string, n *driver.Node) ([]Column, error) {
	return tableColumns(ctx, r, path, n, 0)
}

func tableColumns(ctx context.Context, r driver.Reader, path string, n *driver.Node, depth int) (columns []Column, err error) {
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
			c.Name = name + "/" + c.Name
			columns = append(columns, c)
		}
	}
	for _, c := range columns {
		if c.Rows() != columns[0].Rows() {
			return nil, fmt.Errorf("%s: column %s has %d rows, but id has %d", path, c.Name, c.Rows(), columns[0].Rows())
		}
	}
	return columns, nil
}
