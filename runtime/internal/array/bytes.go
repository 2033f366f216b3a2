package array

import (
	"bytes"
	"context"
	"fmt"
	"io"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/internal/elem"
)

// BlobSize returns the number of bytes in c when it is read as a blob, or false
// if c has no such reading. A scalar sequence must be read to be measured.
func (c *Contents) BlobSize() (int64, bool) {
	t := c.Type
	if t.Kind == dtype.Struct && len(t.Fields) == 1 {
		t = t.Fields[0].Type
	}
	switch {
	case c.Stream != nil:
		return Unknown, elem.IsByte(t)
	case t.Kind == dtype.Sequence:
		return Unknown, len(c.Shape) == 0 && c.Type.Kind == dtype.Sequence && elem.IsByte(*t.Elem)
	case c.Rows()*c.RowLen() == 0:
		return 0, true
	}
	return int64(c.Rows()) * int64(c.RowLen()) * int64(t.Size), t.Kind == dtype.Opaque || elem.IsByte(t)
}

// BytesOf returns the bytes in d, if its type t is one that holds a blob.
func BytesOf(d driver.Data, t dtype.Type) ([]byte, bool) {
	if t.Kind == dtype.Sequence {
		if len(d.Lists) != 1 || !elem.IsByte(*t.Elem) {
			return nil, false
		}
		return d.Lists[0].Bytes, true
	}
	return d.Bytes, t.Plain()
}

// Open returns a reader of c as a blob. It reads under ctx.
func (c *Contents) Open(ctx context.Context) (*io.SectionReader, error) {
	size, ok := c.BlobSize()
	switch {
	case c.Err != nil:
		return nil, c.Err
	case c.Stream != nil:
		return nil, ErrUnread
	case !ok:
		return nil, c.Wrap(fmt.Errorf("elements of type %s are not the bytes of a blob", c.Type))
	case len(c.Shape) > 0 && size > 0:
		return io.NewSectionReader(rowReader{ctx, c}, 0, size), nil
	}
	// A scalar cannot be read in part.
	d, err := c.All(ctx)
	whole, _ := BytesOf(d, c.Type)
	return io.NewSectionReader(bytes.NewReader(whole), 0, int64(len(whole))), err
}

// rowReader reads ranges of bytes that an io.SectionReader keeps within c.
type rowReader struct {
	ctx context.Context
	c   *Contents
}

func (r rowReader) ReadAt(p []byte, offset int64) (int, error) {
	width, from := r.c.RowLen()*r.c.Type.ItemSize(), int(offset)
	first, end := from/width, (from+len(p)+width-1)/width
	rows := p
	if (end-first)*width != len(p) {
		n, err := r.c.Affordable([]int{end - first, width}, 1)
		if err != nil {
			return 0, err
		}
		rows = make([]byte, n)
	}
	if err := r.c.Read(r.ctx, r.c.RowBox(first, end-first), driver.Data{Bytes: rows}); err != nil {
		return 0, err
	}
	if len(rows) != len(p) {
		copy(p, rows[from-first*width:])
	}
	return len(p), nil
}
