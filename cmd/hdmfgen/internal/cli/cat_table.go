package cli

import (
	"bufio"
	"context"
	"encoding/csv"
	"errors"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/dtype"
)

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
			record[i] = text.String()
			if c.data.typ.Kind == dtype.Opaque && record[i][0] == '"' {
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
