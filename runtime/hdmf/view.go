package hdmf

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/internal/array"
	"github.com/hdmfgen/hdmfgen/runtime/internal/elem"
)

// view is an Array without its element type. What it does is in functions and
// not methods, which the compiler would wrap for each element type.
type view struct {
	handle
	rounded bool
}

func viewOf(s *array.Store, rounded bool) view { return *array.Bind(&view{rounded: rounded}, s) }

// absent is the view of a nil array.
var absent view

var errAbsent = errors.New("the array is absent")

func storeOf(h holder) *array.Store {
	if s := array.Of(h); s != nil {
		return s
	}
	return array.Failed(errAbsent)
}

// contentsOf returns an array as it is now.
func contentsOf(h holder) *array.Contents { return storeOf(h).Presented().Snapshot() }

func rowsOf(v *view) int { return storeOf(v).Rows() }

func sizeOf(v *view) int64 {
	c := contentsOf(v)
	n, err := dtype.Count(c.Shape, c.Type.ItemSize())
	if err != nil || n > 0 && c.Type.ItemSize() == 0 {
		return -1
	}
	return int64(n) * int64(c.Type.ItemSize())
}

func describe(v *view) string {
	c := contentsOf(v)
	return fmt.Sprintf("%s%v", c.Type, c.Shape)
}

// readable returns the array as it is now, with a stream read into memory.
func readable(ctx context.Context, v *view) (*array.Contents, error) {
	err := storeOf(v).Load(ctx)
	return contentsOf(v), err
}

// readAll sets the slice that dst points to.
func readAll(ctx context.Context, v *view, dst any) error {
	c, err := readable(ctx, v)
	if err != nil {
		return err
	}
	return readBox(ctx, v, c, driver.Whole(c.Shape), dst)
}

// readBox sets the slice that dst points to, reusing it if it is large enough.
// It is nil after an error.
func readBox(ctx context.Context, v *view, c *array.Contents, box driver.Box, dst any) error {
	values := reflect.ValueOf(dst).Elem()
	n, err := c.Affordable(box.Count, int(values.Type().Elem().Size()))
	if err == nil {
		if values.IsNil() || values.Cap() < n {
			values.Set(elem.MakeLarge(values.Type(), n))
		}
		values.SetLen(n)
		err = c.Decode(ctx, box, values, v.rounded)
	}
	if err != nil {
		values.SetZero()
	}
	return err
}

// matching returns the array as it is now, if it has as many elements as values.
func matching(ctx context.Context, v *view, values reflect.Value) (*array.Contents, error) {
	c, err := readable(ctx, v)
	if err != nil {
		return nil, err
	}
	n, err := dtype.Count(c.Shape, 1)
	if err == nil && n != values.Len() {
		err = fmt.Errorf("the shape %v has %d elements, and the slice has %d", c.Shape, n, values.Len())
	}
	return c, c.Wrap(err)
}

func readInto(ctx context.Context, v *view, dst any) error {
	c, err := matching(ctx, v, reflect.ValueOf(dst))
	if err != nil {
		return err
	}
	return c.Decode(ctx, driver.Whole(c.Shape), reflect.ValueOf(dst), v.rounded)
}

func appendTo(ctx context.Context, h holder, values any) error {
	return storeOf(h).AppendValues(ctx, reflect.ValueOf(values))
}

func overwrite(ctx context.Context, v *view, values any) error {
	c, err := matching(ctx, v, reflect.ValueOf(values))
	if err != nil {
		return err
	}
	if c.Type.Contains(dtype.Reference) && c.Root() != nil {
		return c.Wrap(errors.New("stored references cannot be changed in place; give the field a new array"))
	}
	d, t, err := c.Encode(reflect.ValueOf(values))
	if err != nil {
		return err
	}
	return storeOf(v).Presented().Write(ctx, driver.Whole(c.Shape), d, t)
}

// blockReader steps through an array. It stands at the block that it last read.
type blockReader struct {
	view     *view
	contents *array.Contents
	start    int
	end      int
	shape    []int
	err      error
}

// next reads a block into the slice that dst points to, and reports whether
// there was one, or an error, to tell of.
func (b *blockReader) next(ctx context.Context, dst any) bool {
	if b.err != nil {
		return false
	}
	if b.contents == nil {
		if b.contents, b.err = readable(ctx, b.view); b.err != nil {
			return true
		}
	}
	c := b.contents
	if b.end >= c.Rows() {
		return false
	}
	b.start, b.end = b.end, b.end+min(c.BatchRows(), c.Rows()-b.end)
	box := c.RowBox(b.start, b.end-b.start)
	b.shape, b.err = box.Count, readBox(ctx, b.view, c, box, dst)
	return true
}
