package cli

import (
	"bufio"
	"context"
	"encoding/base64"
	"encoding/csv"
	"fmt"
	"io"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
)

// span is the rows or bytes from up to to.
type span struct{ from, to int }

// isBlob reports whether v is one run of bytes by its type alone.
func (v *values) isBlob() bool {
	t := v.typ
	if t.Kind == dtype.Sequence && v.count == 1 {
		return t.Elem.Size == 1 && (t.Elem.Kind == dtype.Opaque || t.Elem.Kind == dtype.Uint)
	}
	if t.Kind == dtype.Struct && len(t.Fields) == 1 {
		t = t.Fields[0].Type
	}
	return t.Kind == dtype.Opaque && (len(v.shape) == 0 || len(v.shape) == 1 && t.Size == 1)
}

// asBytes returns v with a plain type, if it has one or is one string or sequence.
func (v *values) asBytes(ctx context.Context) (*values, error) {
	if v.typ.Plain() || v.count == 0 {
		return v, nil
	}
	if v.count != 1 || v.typ.Kind == dtype.Struct || v.typ.Kind == dtype.Array || v.typ.Elem != nil && !v.typ.Elem.Plain() {
		return nil, usagef("%s holds %d elements of %s, which have no raw form", v.path, v.count, v.typ)
	}
	if _, err := v.seek(ctx, 0); err != nil {
		return nil, err
	}
	var content []byte
	if v.typ.Kind == dtype.Sequence {
		content = v.window.Lists[0].Bytes
	} else {
		content = []byte(v.window.Strings[0])
	}
	n := len(content)
	return &values{path: v.path, typ: dtype.Binary(), shape: []int{n}, count: n, window: driver.Data{Bytes: content}, to: n}, nil
}

// writeBytes writes a span of the bytes of v, which has a plain type.
func (v *values) writeBytes(ctx context.Context, w io.Writer, s span) error {
	size := max(v.typ.ItemSize(), 1)
	v.limit = (s.to-1)/size + 1
	for at := s.from; at < s.to; {
		if _, err := v.seek(ctx, at/size); err != nil {
			return err
		}
		n, err := w.Write(v.window.Bytes[at-v.from*size : min(s.to, v.to*size)-v.from*size])
		if err != nil {
			return err
		}
		at += n
	}
	return nil
}

// writeJSONRows writes some rows as one list, or as base64 if v is a blob.
func (v *values) writeJSONRows(ctx context.Context, w *bufio.Writer, rows span) error {
	if v.isBlob() && v.typ.ItemSize() == 1 {
		_ = w.WriteByte('"')
		encoder := base64.NewEncoder(base64.StdEncoding, w)
		limit := v.limit
		if err := v.writeBytes(ctx, encoder, rows); err != nil {
			return err
		}
		v.limit = limit
		_ = encoder.Close() // w keeps its first error
		return w.WriteByte('"')
	}
	return v.writeJSON(ctx, w, rows.from*v.rowLen(), append([]int{rows.to - rows.from}, v.rowShape()...))
}

// writeJSON writes the elements from position at on as nested lists of a shape.
func (v *values) writeJSON(ctx context.Context, w *bufio.Writer, at int, shape []int) error {
	if len(shape) == 0 {
		i, err := v.seek(ctx, at)
		if err == nil {
			_, err = w.Write(appendJSON(w.AvailableBuffer(), &v.typ, v.window, i))
		}
		return err
	}
	inner := driver.Box{Count: shape[1:]}.Len()
	return writeList(ctx, w, span{0, shape[0]}, func(i int) error { return v.writeJSON(ctx, w, at+i*inner, shape[1:]) })
}

func writeList(ctx context.Context, w *bufio.Writer, items span, write func(i int) error) error {
	_ = w.WriteByte('[') // w keeps its first error
	for i := items.from; i < items.to; i++ {
		if i > items.from {
			_ = w.WriteByte(',')
		}
		if err := write(i); err != nil {
			return err
		}
	}
	if err := w.WriteByte(']'); err != nil {
		return err
	}
	return ctx.Err()
}

// writeText writes some rows with a line for each run along the last of
// several dimensions, or else for each element.
func (v *values) writeText(ctx context.Context, w *bufio.Writer, rows span) error {
	perLine, escape := 1, printable
	switch {
	case len(v.shape) == 0:
		escape = printableLines
	case len(v.shape) > 1:
		perLine = v.shape[len(v.shape)-1]
	}
	for at, end := rows.from*v.rowLen(), rows.to*v.rowLen(); at < end; at++ {
		i, err := v.seek(ctx, at)
		if err != nil {
			return err
		}
		text, separator := elementText(&v.typ, v.window, i), byte('\t')
		if !isNumeric(&v.typ) {
			text = escape(text)
		}
		if (at+1)%perLine == 0 {
			separator = '\n'
		}
		if _, err := w.Write(append(append(w.AvailableBuffer(), text...), separator)); err != nil {
			return err
		}
	}
	return nil
}

func isNumeric(t *dtype.Type) bool {
	return len(t.Labels) == 0 && (t.Kind == dtype.Int || t.Kind == dtype.Uint || t.Kind == dtype.Float || t.Kind == dtype.Bool)
}

// writeCSV writes some rows with a cell for each element or compound field.
func (v *values) writeCSV(ctx context.Context, w io.Writer, rows span) error {
	if len(v.shape) > 2 || len(v.shape) == 2 && v.typ.Kind == dtype.Struct {
		return usagef("%s has too many dimensions for CSV; use --format json", v.path)
	}
	out := csv.NewWriter(w)
	var record []string
	for _, field := range v.typ.Fields {
		record = append(record, inertCell(field.Name))
	}
	if record != nil {
		_ = out.Write(record) // out keeps its first error
	}
	for row, width := rows.from, v.rowLen(); row < rows.to && width > 0; row++ {
		record = record[:0]
		for at := row * width; at < (row+1)*width; at++ {
			i, err := v.seek(ctx, at)
			if err != nil {
				return err
			}
			for j := range v.typ.Fields {
				record = append(record, cellText(&v.typ.Fields[j].Type, v.window.Slice(v.typ, i, i+1).Field(v.typ, j), 0))
			}
			if v.typ.Kind != dtype.Struct {
				record = append(record, cellText(&v.typ, v.window, i))
			}
		}
		if err := writeRecord(out, w, record); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

// writeRecord quotes a lone empty cell, which readers would take for no row.
func writeRecord(out *csv.Writer, w io.Writer, record []string) error {
	if len(record) != 1 || record[0] != "" {
		return out.Write(record)
	}
	out.Flush()
	_, err := fmt.Fprintln(w, `""`)
	return err
}

func cellText(t *dtype.Type, d driver.Data, i int) string {
	if isNumeric(t) {
		return elementText(t, d, i)
	}
	return inertCell(elementText(t, d, i))
}

// inertCell keeps a spreadsheet from taking text for a formula, and a terminal
// from acting on it.
func inertCell(text string) string {
	body := strings.TrimRight(text, "\n")
	text = printableLines(body) + text[len(body):]
	if start := strings.TrimLeft(text, " \t\n"); start != "" && strings.IndexByte("=+-@", start[0]) >= 0 {
		return "'" + text
	}
	return text
}
