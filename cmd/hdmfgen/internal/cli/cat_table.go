package cli

import (
	"bufio"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
)

// maxTableDepth bounds aligned tables within aligned tables, which links can
// make endless.
const maxTableDepth = 8

// column is a table's column with its indexes, outermost first, if it is ragged.
type column struct {
	name    string
	data    *values
	indexes []*values
}

func (c column) rows() int {
	if len(c.indexes) > 0 {
		return c.indexes[0].rows()
	}
	return c.data.rows()
}

// openDataset returns the values of the dataset that path leads to.
func openDataset(ctx context.Context, r driver.Reader, path string) (*values, error) {
	realPath, n, err := filetree.Resolve(ctx, r, path)
	if err != nil {
		return nil, err
	}
	if n.Kind != driver.Dataset {
		return nil, fmt.Errorf("%s is not a dataset", path)
	}
	return datasetValues(r, realPath, n)
}

// openColumn finds the indexes of data, which is the column at path.
func openColumn(ctx context.Context, r driver.Reader, path string, data *values) (column, error) {
	for c := (column{data: data}); ; {
		path += "_index"
		realPath, n, err := filetree.Resolve(ctx, r, path)
		// A column can be named like an index, but has no target then.
		if errors.Is(err, fs.ErrNotExist) || err == nil && (n.Kind != driver.Dataset || n.Attr("target") == nil) {
			return c, nil
		} else if err != nil {
			return c, err
		}
		index, err := datasetValues(r, realPath, n)
		if err != nil {
			return c, err
		}
		if len(index.shape) != 1 {
			return c, fmt.Errorf("%s is an index, and must have one dimension", path)
		}
		c.indexes = slices.Insert(c.indexes, 0, index)
	}
}

// tableColumns returns id and the other columns of the table n at path, and
// after them those of its categories, named "category/column".
func tableColumns(ctx context.Context, r driver.Reader, path string, n *driver.Node, depth int) (columns []column, err error) {
	if n.Attr("colnames") == nil || depth > maxTableDepth {
		return nil, fmt.Errorf("%s is neither a dataset nor a table; hdmfgen ls shows what it is", path)
	}
	for _, name := range slices.Concat([]string{"id"}, n.Attr("colnames").Data.Strings) {
		data, err := openDataset(ctx, r, filetree.Join(path, name))
		if err != nil {
			return nil, err
		}
		c, err := openColumn(ctx, r, filetree.Join(path, name), data)
		if err != nil {
			return nil, err
		}
		c.name = name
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

// cell returns what one row of the outermost index covers: the column without
// that index, and its rows.
func (c column) cell(ctx context.Context, row int) (inner column, s span, err error) {
	index := c.indexes[0]
	inner = column{data: c.data, indexes: c.indexes[1:]}
	if row > 0 {
		if s.from, err = index.integer(ctx, row-1); err != nil {
			return inner, s, err
		}
	}
	if s.to, err = index.integer(ctx, row); err == nil && (s.from < 0 || s.to < s.from || s.to > inner.rows()) {
		err = fmt.Errorf("%s: row %d runs from %d to %d of %d elements", index.path, row, s.from, s.to, inner.rows())
	}
	return inner, s, err
}

// writeJSONRows writes some rows as a list.
func (c column) writeJSONRows(ctx context.Context, w *bufio.Writer, rows span) error {
	if len(c.indexes) == 0 {
		return c.data.writeJSONRows(ctx, w, rows)
	}
	return writeList(ctx, w, rows, func(row int) error { return c.writeJSONCell(ctx, w, row) })
}

func (c column) writeJSONCell(ctx context.Context, w *bufio.Writer, row int) error {
	if len(c.indexes) == 0 {
		return c.data.writeJSON(ctx, w, row*c.data.rowLen(), c.data.rowShape())
	}
	inner, rows, err := c.cell(ctx, row)
	if err != nil {
		return err
	}
	return inner.writeJSONRows(ctx, w, rows)
}

// writeTableJSON writes a list with an object for each row, one to a line.
func writeTableJSON(ctx context.Context, w *bufio.Writer, columns []column, rows span) error {
	return writeList(ctx, w, rows, func(row int) error {
		_, _ = w.WriteString("\n{") // w keeps its first error
		for i, c := range columns {
			_, _ = w.Write(append(appendJSONString(appendComma(w.AvailableBuffer(), i), c.name), ':'))
			if err := c.writeJSONCell(ctx, w, row); err != nil {
				return err
			}
		}
		return w.WriteByte('}')
	})
}

// writeTableCSV writes a cell with several elements as JSON.
func writeTableCSV(ctx context.Context, w *bufio.Writer, columns []column, rows span) error {
	out, record := csv.NewWriter(w), make([]string, len(columns))
	for i, c := range columns {
		record[i] = inertCell(c.name)
	}
	_ = out.Write(record) // out keeps its first error
	var text strings.Builder
	cell := bufio.NewWriter(&text)
	for row := rows.from; row < rows.to; row++ {
		for i, c := range columns {
			if len(c.indexes) == 0 && len(c.data.shape) <= 1 {
				at, err := c.data.seek(ctx, row)
				if err != nil {
					return err
				}
				record[i] = cellText(&c.data.typ, c.data.window, at)
				continue
			}
			text.Reset()
			if err := errors.Join(c.writeJSONCell(ctx, cell, row), cell.Flush()); err != nil {
				return err
			}
			if record[i] = text.String(); c.data.typ.Kind == dtype.Opaque && record[i][0] == '"' {
				record[i] = inertCell(strings.Trim(record[i], `"`))
			}
		}
		if err := out.Write(record); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}
