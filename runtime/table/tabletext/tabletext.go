// Package tabletext writes a table as CSV or JSON Lines, just as hdmfgen cat does.
//
// It reads a few MiB of each column at a time, and writes the rows that the table had
// when it was called. A reference is written as the path of its target, so that must
// have been read from a file or saved in one.
package tabletext

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/hdmfgen/hdmfgen/internal/render"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/internal/array"
	"github.com/hdmfgen/hdmfgen/runtime/table"
	"github.com/hdmfgen/hdmfgen/runtime/table/layout"
)

// WriteCSV writes a header and a line for each row of t, with the named columns or
// else all. A cell of several values is JSON. Text that a spreadsheet would take for
// a formula gets a ' in front, and control characters are written as escapes.
func WriteCSV(ctx context.Context, w io.Writer, t table.Table, columns ...string) error {
	return write(ctx, w, t, columns, render.WriteTableCSV)
}

// WriteJSONLines writes a line with an object for each row of t, with the named
// columns or else all. Text is exact, bytes are base64, and NaN and the infinities are
// the strings "NaN", "Infinity" and "-Infinity".
func WriteJSONLines(ctx context.Context, w io.Writer, t table.Table, columns ...string) error {
	return write(ctx, w, t, columns, render.WriteTableJSONLines)
}

type format func(context.Context, *bufio.Writer, []render.Column, render.Span) error

func write(ctx context.Context, w io.Writer, t table.Table, names []string, as format) error {
	described, err := table.Columns(ctx, t, names...)
	if err != nil || len(described) == 0 {
		return err
	}
	place := hdmf.Path(t)
	if place == "" {
		_, place = hdmf.TypeName(t)
	}
	columns := make([]render.Column, len(described))
	for i, info := range described {
		if columns[i], err = column(fmt.Sprintf("table %s, column %q", place, info.Name), info); err != nil {
			return err
		}
	}
	out := bufio.NewWriterSize(w, 64<<10)
	if err := as(ctx, out, columns, render.Span{To: columns[0].Rows()}); err != nil {
		return err
	}
	return out.Flush()
}

// column shows a column to package render. label names it in errors.
func column(label string, info table.ColumnInfo) (c render.Column, err error) {
	values := withPaths(info.Values)
	values.Type = info.DType // which tells a blob from other bytes
	c.Name = info.Name
	c.Data, err = render.ArrayValues(label, values)
	for _, index := range info.Indexes {
		err = cmp.Or(err, c.AddIndex(label+", its index", withPaths(index)))
	}
	return c, err
}

// withPaths returns a as a file would give it, with a path for each reference.
func withPaths(a hdmf.AnyArray) layout.Array {
	c := array.Of(a).Snapshot()
	read := func(ctx context.Context, box driver.Box, dst driver.Data) (err error) {
		if err := c.Read(ctx, box, dst); err != nil {
			return err
		}
		dst.CopyFrom(filetree.MapReferences(c.Type, dst, func(ref string) string {
			held, inMemory := c.Refs.Object(ref)
			if !inMemory {
				return ref
			}
			target, _ := held.(hdmf.Object)
			path := hdmf.Path(target)
			if path == "" {
				err = fmt.Errorf("it refers to an object of type %T that has no path yet; store it with Create or Save first, or name the other columns", held)
			}
			return path
		}))
		return err
	}
	return layout.Array{Type: c.Type, Shape: c.Shape, Read: read}
}
