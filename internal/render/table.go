package render

import (
	"bufio"
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/dtype"
)

// WriteJSON writes some rows as a list, or the one value of a scalar.
func (c Column) WriteJSON(ctx context.Context, w *bufio.Writer, rows Span) error {
	if len(c.Data.Shape) == 0 && len(c.indexes) == 0 {
		return c.Data.writeJSON(ctx, w, 0, nil)
	}
	return c.writeJSONRows(ctx, w, rows)
}

// WriteJSONLines writes a line for each of some rows.
func (c Column) WriteJSONLines(ctx context.Context, w *bufio.Writer, rows Span) error {
	return writeLines(ctx, w, rows, func(row int) error { return c.writeJSONCell(ctx, w, row) })
}

func writeLines(ctx context.Context, w *bufio.Writer, rows Span, write func(row int) error) error {
	for row := rows.From; row < rows.To; row++ {
		if err := cmp.Or(write(row), w.WriteByte('\n'), ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

func (c Column) writeJSONRows(ctx context.Context, w *bufio.Writer, rows Span) error {
	if len(c.indexes) == 0 {
		return c.Data.writeJSONRows(ctx, w, rows)
	}
	return writeList(ctx, w, rows, func(row int) error { return c.writeJSONCell(ctx, w, row) })
}

func (c Column) writeJSONCell(ctx context.Context, w *bufio.Writer, row int) error {
	if len(c.indexes) == 0 {
		return c.Data.writeJSON(ctx, w, row*c.Data.rowLen(), c.Data.rowShape())
	}
	inner, rows, err := c.Cell(ctx, row)
	if err != nil {
		return err
	}
	return inner.writeJSONRows(ctx, w, rows)
}

// WriteTableJSON writes a list with an object for each row, one to a line.
func WriteTableJSON(ctx context.Context, w *bufio.Writer, columns []Column, rows Span) error {
	readUpTo(columns, rows.To)
	return writeList(ctx, w, rows, func(row int) error {
		_ = w.WriteByte('\n') // w keeps its first error
		return writeRow(ctx, w, columns, row)
	})
}

// WriteTableJSONLines writes those objects with no list around them.
func WriteTableJSONLines(ctx context.Context, w *bufio.Writer, columns []Column, rows Span) error {
	readUpTo(columns, rows.To)
	return writeLines(ctx, w, rows, func(row int) error { return writeRow(ctx, w, columns, row) })
}

func readUpTo(columns []Column, limit int) {
	for _, c := range columns {
		c.ReadUpTo(limit)
	}
}

func writeRow(ctx context.Context, w *bufio.Writer, columns []Column, row int) error {
	_ = w.WriteByte('{') // w keeps its first error
	for i, c := range columns {
		_, _ = w.Write(append(appendJSONString(appendComma(w.AvailableBuffer(), i), c.Name), ':'))
		if err := c.writeJSONCell(ctx, w, row); err != nil {
			return err
		}
	}
	return w.WriteByte('}')
}

// WriteTableCSV writes a cell with several elements as JSON.
func WriteTableCSV(ctx context.Context, w *bufio.Writer, columns []Column, rows Span) error {
	readUpTo(columns, rows.To)
	out, record := csv.NewWriter(w), make([]string, len(columns))
	for i, c := range columns {
		record[i] = inertCell(c.Name)
	}
	_ = out.Write(record) // out keeps its first error
	var text strings.Builder
	cell := bufio.NewWriter(&text)
	for row := rows.From; row < rows.To; row++ {
		for i, c := range columns {
			if len(c.indexes) == 0 && len(c.Data.Shape) <= 1 {
				at, err := c.Data.seek(ctx, row)
				if err != nil {
					return err
				}
				record[i] = cellText(&c.Data.Type, c.Data.window, at)
				continue
			}
			text.Reset()
			if err := errors.Join(c.writeJSONCell(ctx, cell, row), cell.Flush()); err != nil {
				return err
			}
			record[i] = text.String()
			if c.Data.Type.Kind == dtype.Opaque && record[i][0] == '"' {
				record[i] = inertCell(strings.Trim(record[i], `"`))
			}
		}
		if err := writeRecord(out, w, record); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}
