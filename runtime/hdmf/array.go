package hdmf

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"reflect"
	"slices"

	"github.com/hdmfgen/hdmfgen/internal/array"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
)

type (
	handle = array.Handle
	holder = array.Holder
)

// AnyArray is an *[Array] of any element type, or a *[Blob]. One that was read
// from a file has the Go type of its stored elements; [View] gives another.
type AnyArray interface {
	holder
	// Shape returns the length of each dimension, and none for a scalar.
	Shape() []int
	// DType returns the exact type in which the elements are held.
	DType() dtype.Type
	// Size returns the bytes that the elements take before compression, or -1
	// where that shows only on reading them: for text, references and streams.
	Size() int64
}

// Array is an N-dimensional array, in memory or in a file, seen as elements of
// type T. Its shape and type are known without reading it. A mistake in making
// one is reported when it is read or written, as is the use of a nil *Array.
//
// T is a Go number, bool, string or time.Time, a type of package dtype, an
// array of bytes, an [Object] for a reference, a struct with an hdmf tag on
// each field for a compound, or any.
type Array[T any] struct {
	_ [0]*T
	handle
	rounded bool
}

func newArray[T any](s *array.Store) *Array[T] { return array.Bind(new(Array[T]), s) }

var errAbsent = errors.New("the array is absent")

func storeOf(h holder) *array.Store {
	if s := array.Of(h); s != nil {
		return s
	}
	return array.Failed(errAbsent)
}

// contentsOf returns an array as it is now.
func contentsOf(h holder) *array.Contents { return storeOf(h).Presented().Snapshot() }

// View returns a as an array of T, without copying it. Elements are converted
// as they are read, and [ErrLossy] tells of one that T cannot hold. The view is
// stored in a's own type, so it also puts wider data in a narrower field. It is
// nil if a is.
func View[T any](a AnyArray) *Array[T] {
	if same, ok := a.(*Array[T]); ok {
		return same
	}
	if s := array.Of(a); s != nil {
		return newArray[T](s)
	}
	return nil
}

// Rounded returns a view whose reads give the nearest T to a number that T
// cannot hold exactly. A number out of its range is still an error.
func (a *Array[T]) Rounded() *Array[T] {
	view := newArray[T](storeOf(a))
	view.rounded = true
	return view
}

// Shape returns the length of each dimension, and none for a scalar. The first
// is -1 for a stream that has not been stored.
func (a *Array[T]) Shape() []int { return contentsOf(a).Shape }

// Len returns the length of the first dimension, or 1 for a scalar.
func (a *Array[T]) Len() int { return storeOf(a).Rows() }

// DType returns the exact type in which the elements are held.
func (a *Array[T]) DType() dtype.Type { return contentsOf(a).Type }

// Size returns the bytes that the elements take before compression, or -1 where
// that shows only on reading them: for text, references and streams.
func (a *Array[T]) Size() int64 {
	c := contentsOf(a)
	n, err := dtype.Count(c.Shape, c.Type.ItemSize())
	if err != nil || n > 0 && c.Type.ItemSize() == 0 {
		return -1
	}
	return int64(n) * int64(c.Type.ItemSize())
}

// String returns the type and shape, such as "int16[30000 64]".
func (a *Array[T]) String() string { return fmt.Sprintf("%s%v", a.DType(), a.Shape()) }

// readable returns the array as it is now, with a stream read into memory.
func (a *Array[T]) readable(ctx context.Context) (*array.Contents, error) {
	err := storeOf(a).Settle(ctx)
	return contentsOf(a), err
}

// Read returns all the elements, with the last dimension varying fastest.
func (a *Array[T]) Read(ctx context.Context) ([]T, error) {
	c, err := a.readable(ctx)
	if err != nil {
		return nil, err
	}
	return a.read(ctx, c, driver.Whole(c.Shape), nil)
}

// read returns the part box of c, in buffer if that is large enough.
func (a *Array[T]) read(ctx context.Context, c *array.Contents, box driver.Box, buffer []T) ([]T, error) {
	n, err := c.Affordable(box.Count, int(reflect.TypeFor[T]().Size()))
	if err != nil {
		return nil, err
	}
	if buffer == nil || cap(buffer) < n {
		buffer = make([]T, n)
	}
	if err := c.Decode(ctx, box, reflect.ValueOf(buffer[:n]), a.rounded); err != nil {
		return nil, err
	}
	return buffer[:n], nil
}

// ReadInto is Read into the caller's buffer, which has room for just as many
// elements as the array has.
func (a *Array[T]) ReadInto(ctx context.Context, dst []T) error {
	c, err := a.readable(ctx)
	if err == nil {
		err = checkLength(c, len(dst))
	}
	if err != nil {
		return err
	}
	return c.Decode(ctx, driver.Whole(c.Shape), reflect.ValueOf(dst), a.rounded)
}

func checkLength(c *array.Contents, length int) error {
	n, err := dtype.Count(c.Shape, 1)
	if err == nil && n != length {
		err = fmt.Errorf("the shape %v has %d elements, and the slice has %d", c.Shape, n, length)
	}
	return c.Wrap(err)
}

// Block is a run of whole rows of an array.
type Block[T any] struct {
	// Start is the index of the first row, and Shape that of the block.
	Start int
	Shape []int
	// Values is reused for the next block.
	Values []T
}

// Blocks yields the array in blocks of a few MiB, which follow its chunks. It
// stops after an error.
func (a *Array[T]) Blocks(ctx context.Context) iter.Seq2[Block[T], error] {
	return func(yield func(Block[T], error) bool) {
		c, err := a.readable(ctx)
		if err != nil {
			yield(Block[T]{}, err)
			return
		}
		var values []T
		for start, step := 0, c.BatchRows(); start < c.Rows(); start += step {
			box := c.RowBox(start, min(step, c.Rows()-start))
			values, err = a.read(ctx, c, box, values)
			if !yield(Block[T]{start, box.Count, values}, err) || err != nil {
				return
			}
		}
	}
}

// Append adds whole rows, given one after another. It copies them, and changes
// nothing if any value cannot be stored. In a file that is open for writing,
// rows are written in batches as they come, and [File.Save] makes them last.
//
// A stored array that was not made to grow is copied by the next Save, once.
func (a *Array[T]) Append(ctx context.Context, values ...T) error {
	return storeOf(a).AppendValues(ctx, reflect.ValueOf(values))
}

// Write replaces all the elements of the array, which is usually a Slice of a
// larger one. That must be in memory, or in a file that is open for writing.
func (a *Array[T]) Write(ctx context.Context, values []T) error {
	c, err := a.readable(ctx)
	if err == nil {
		err = checkLength(c, len(values))
	}
	if err != nil {
		return err
	}
	if c.Type.Contains(dtype.Reference) && c.Root() != nil {
		return c.Wrap(errors.New("stored references cannot be changed in place; give the field a new array"))
	}
	d, err := c.Encode(reflect.ValueOf(values))
	if err != nil {
		return err
	}
	return storeOf(a).Presented().Write(ctx, driver.Whole(c.Shape), d, c.Type)
}

// Range selects a part of one dimension. The zero Range selects all of it.
type Range struct {
	start, end    int
	bounded, drop bool
}

// Span selects the indices from start up to, but not including, end.
func Span(start, end int) Range { return Range{start: start, end: end, bounded: true} }

// From selects the indices from start on. From(0) is the whole dimension.
func From(start int) Range { return Range{start: start} }

// At selects one index, and drops the dimension.
func At(index int) Range { return Range{start: index, end: index + 1, bounded: true, drop: true} }

// Slice returns a part of the array, without reading it. There is a range for
// each of the leading dimensions; the others are taken whole.
func (a *Array[T]) Slice(ranges ...Range) *Array[T] {
	part := newArray[T](cut(storeOf(a).Presented(), ranges))
	part.rounded = a != nil && a.rounded
	return part
}

func cut(s *array.Store, ranges []Range) *array.Store {
	c := s.Snapshot()
	switch {
	case c.Err != nil:
		return s
	case c.Stream != nil:
		return array.Failed(array.ErrUnread)
	case len(ranges) > len(c.Shape):
		return array.Failed(c.Wrap(fmt.Errorf("%d ranges are too many for the shape %v", len(ranges), c.Shape)))
	}
	box, kept := driver.Whole(slices.Clone(c.Shape)), []int{}
	for dim, length := range c.Shape {
		var r Range
		if dim < len(ranges) {
			r = ranges[dim]
		}
		if !r.bounded {
			r.end = length
		}
		if r.start < 0 || r.start > r.end || r.end > length {
			return array.Failed(c.Wrap(fmt.Errorf("the range [%d:%d] is outside dimension %d of the shape %v", r.start, r.end, dim, c.Shape)))
		}
		if box.Start[dim], box.Count[dim] = r.start, r.end-r.start; !r.drop {
			kept = append(kept, dim)
		}
	}
	return s.Cut(box, kept)
}
