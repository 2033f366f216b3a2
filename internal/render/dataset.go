package render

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

// Span is the rows or bytes from From up to To.
type Span struct{ From, To int }

// FormError says that some values cannot be written in the form asked for.
type FormError struct{ error }

func formErrorf(format string, args ...any) error { return FormError{fmt.Errorf(format, args...)} }

// IsBlob reports whether v is one run of bytes by its type alone.
func (v *Values) IsBlob() bool {
	t := v.Type
	if t.Kind == dtype.Sequence && v.count == 1 {
		return t.Elem.Size == 1 && (t.Elem.Kind == dtype.Opaque || t.Elem.Kind == dtype.Uint)
	}
	if t.Kind == dtype.Struct && len(t.Fields) == 1 {
		t = t.Fields[0].Type
	}
	return t.Kind == dtype.Opaque && (len(v.Shape) == 0 || len(v.Shape) == 1 && t.Size == 1)
}

// AsBytes returns v with a plain type, if it has one or is one string or sequence.
func (v *Values) AsBytes(ctx context.Context) (*Values, error) {
	if v.Type.Plain() || v.count == 0 {
		return v, nil
	}
	if v.count != 1 || v.Type.Kind == dtype.Struct || v.Type.Kind == dtype.Array || v.Type.Elem != nil && !v.Type.Elem.Plain() {
		return nil, formErrorf("%s holds %d elements of %s, which have no raw form", v.Path, v.count, v.Type)
	}
	if _, err := v.seek(ctx, 0); err != nil {
		return nil, err
	}
	var content []byte
	if v.Type.Kind == dtype.Sequence {
		content = v.window.Lists[0].Bytes
	} else {
		content = []byte(v.window.Strings[0])
	}
	n := len(content)
	return &Values{Path: v.Path, Type: dtype.Binary(), Shape: []int{n}, count: n, window: driver.Data{Bytes: content}, to: n}, nil
}

// RowBytes returns the size of a row of v, which has a plain type.
func (v *Values) RowBytes() int { return v.rowLen() * v.Type.ItemSize() }

// WriteBytes writes a span of the bytes of v, which has a plain type.
func (v *Values) WriteBytes(ctx context.Context, w io.Writer, s Span) error {
	size := max(v.Type.ItemSize(), 1)
	v.limit = (s.To-1)/size + 1
	for at := s.From; at < s.To; {
		if _, err := v.seek(ctx, at/size); err != nil {
			return err
		}
		n, err := w.Write(v.window.Bytes[at-v.from*size : min(s.To, v.to*size)-v.from*size])
		if err != nil {
			return err
		}
		at += n
	}
	return nil
}

// writeJSONRows writes some rows as one list, or as base64 if v is a blob.
func (v *Values) writeJSONRows(ctx context.Context, w *bufio.Writer, rows Span) error {
	if v.IsBlob() && v.Type.ItemSize() == 1 {
		_ = w.WriteByte('"')
		encoder := base64.NewEncoder(base64.StdEncoding, w)
		limit := v.limit
		if err := v.WriteBytes(ctx, encoder, rows); err != nil {
			return err
		}
		v.limit = limit
		_ = encoder.Close() // w keeps its first error
		return w.WriteByte('"')
	}
	return v.writeJSON(ctx, w, rows.From*v.rowLen(), append([]int{rows.To - rows.From}, v.rowShape()...))
}

// writeJSON writes the elements from position at on as nested lists of a shape.
func (v *Values) writeJSON(ctx context.Context, w *bufio.Writer, at int, shape []int) error {
	if len(shape) == 0 {
		i, err := v.seek(ctx, at)
		if err == nil {
			_, err = w.Write(appendJSON(w.AvailableBuffer(), &v.Type, v.window, i))
		}
		return err
	}
	inner := driver.Box{Count: shape[1:]}.Len()
	return writeList(ctx, w, Span{0, shape[0]}, func(i int) error { return v.writeJSON(ctx, w, at+i*inner, shape[1:]) })
}

func writeList(ctx context.Context, w *bufio.Writer, items Span, write func(i int) error) error {
	_ = w.WriteByte('[') // w keeps its first error
	for i := items.From; i < items.To; i++ {
		if i > items.From {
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

// WriteText writes some rows with a line for each run along the last of
// several dimensions, or else for each element.
func (v *Values) WriteText(ctx context.Context, w *bufio.Writer, rows Span) error {
	perLine, escape := 1, Printable
	switch {
	case len(v.Shape) == 0:
		escape = PrintableLines
	case len(v.Shape) > 1:
		perLine = v.Shape[len(v.Shape)-1]
	}
	for at, end := rows.From*v.rowLen(), rows.To*v.rowLen(); at < end; at++ {
		i, err := v.seek(ctx, at)
		if err != nil {
			return err
		}
		text, separator := ElementText(&v.Type, v.window, i), byte('\t')
		if !isNumeric(&v.Type) {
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

// WriteCSV writes some rows with a cell for each element or compound field.
func (v *Values) WriteCSV(ctx context.Context, w io.Writer, rows Span) error {
	if len(v.Shape) > 2 || len(v.Shape) == 2 && v.Type.Kind == dtype.Struct {
		return formErrorf("%s has too many dimensions for CSV; use --format json", v.Path)
	}
	out := csv.NewWriter(w)
	var record []string
	for _, field := range v.Type.Fields {
		record = append(record, inertCell(field.Name))
	}
	if record != nil {
		_ = out.Write(record) // out keeps its first error
	}
	for row, width := rows.From, v.rowLen(); row < rows.To && width > 0; row++ {
		record = record[:0]
		for at := row * width; at < (row+1)*width; at++ {
			i, err := v.seek(ctx, at)
			if err != nil {
				return err
			}
			for j := range v.Type.Fields {
				record = append(record, cellText(&v.Type.Fields[j].Type, v.window.Slice(v.Type, i, i+1).Field(v.Type, j), 0))
			}
			if v.Type.Kind != dtype.Struct {
				record = append(record, cellText(&v.Type, v.window, i))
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
		return ElementText(t, d, i)
	}
	return inertCell(ElementText(t, d, i))
}

// inertCell keeps a spreadsheet from taking text for a formula, and a terminal
// from acting on it.
func inertCell(text string) string {
	body := strings.TrimRight(text, "\n")
	text = PrintableLines(body) + text[len(body):]
	if start := strings.TrimLeft(text, " \t\n"); start != "" && strings.IndexByte("=+-@", start[0]) >= 0 {
		return "'" + text
	}
	return text
}
