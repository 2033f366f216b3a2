package hdmf

import (
	"context"
	"fmt"
	"iter"
	"reflect"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/internal/array"
)

// Of returns a one-dimensional array that holds a copy of values.
func Of[T any](values ...T) *Array[T] { return NewArray(slices.Clone(values), len(values)) }

// Scalar returns an array of no dimensions that holds value.
func Scalar[T any](value T) *Array[T] {
	return newArray[T](array.FromValues(reflect.ValueOf([]T{value}), nil))
}

// NewArray returns an array of the given shape, or of one dimension if there is
// none. The last dimension varies fastest in values. Unlike [Of] it does not copy
// numbers, so leave them unchanged while the array is in use.
func NewArray[T any](values []T, shape ...int) *Array[T] {
	if len(shape) == 0 {
		shape = []int{len(values)}
	}
	return newArray[T](array.FromValues(reflect.ValueOf(slices.Clip(values)), shape))
}

// Growable returns an array of no rows, each of the shape rowShape, that is made
// for [Array.Append]: it is stored in chunks, and can grow without end.
func Growable[T any](rowShape ...int) *Array[T] {
	return newArray[T](array.Growable(reflect.TypeFor[T](), rowShape))
}

// Zeros returns an array of that shape that takes no room. Once it is in a file
// that is open for writing, [Array.Write] fills it a part at a time.
func Zeros[T any](shape ...int) *Array[T] {
	s := array.Growable(reflect.TypeFor[T](), nil)
	s.Edit(func(c *array.Contents) {
		if _, err := dtype.Count(shape, array.Weight(c.Type)); err != nil {
			c.Err = err
		} else if c.Err == nil {
			c.Shape, c.Source, c.Storage = slices.Clone(shape), array.Zeros{Type: c.Type}, driver.Storage{}
			c.Stored = c.Rows()
		}
	})
	return newArray[T](s)
}

// FromSeq returns an array of the rows that blocks yields, each of the shape
// rowShape. A block is any number of whole rows, and may be reused for the next.
// The blocks are asked for as the array is written, and an error from them
// fails the write. A second write, or a second try, ranges over blocks again.
func FromSeq[T any](blocks iter.Seq2[[]T, error], rowShape ...int) *Array[T] {
	s := array.Growable(reflect.TypeFor[T](), rowShape)
	form := s.Snapshot()
	if form.Err != nil {
		return newArray[T](s)
	} else if blocks == nil {
		return newArray[T](array.Failed(fmt.Errorf("FromSeq needs a sequence of []%s, not nil", reflect.TypeFor[T]())))
	}
	stream := func(_ context.Context, yield func(driver.Data) error) (err error) {
		defer array.CatchPanic(&err)
		for block, err := range blocks {
			var d driver.Data
			if err == nil {
				_, err = form.CanAppend(len(block))
			}
			if err == nil {
				d, _, err = form.Encode(reflect.ValueOf(block))
			}
			if err == nil {
				err = yield(d)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
	s.Edit(func(c *array.Contents) { c.Shape[0], c.Stream, c.Storage = array.Unknown, stream, driver.Storage{} })
	return newArray[T](s)
}

// Natural returns a, without copying it, as a *[Blob] or as an *[Array] of the Go
// type that its elements have: any for compounds and references. It is nil if a is.
func Natural(a AnyArray) AnyArray {
	s := array.Of(a)
	if s == nil {
		return nil
	}
	c := s.Snapshot()
	if c.Blob {
		return array.Bind(new(Blob), s)
	}
	if view := naturals[c.Type.GoType()]; view != nil {
		return view(s)
	}
	return newArray[any](s)
}

func viewAs[T any](s *array.Store) AnyArray { return newArray[T](s) }

var naturals = map[reflect.Type]func(*array.Store) AnyArray{
	reflect.TypeFor[bool]():              viewAs[bool],
	reflect.TypeFor[string]():            viewAs[string],
	reflect.TypeFor[int8]():              viewAs[int8],
	reflect.TypeFor[int16]():             viewAs[int16],
	reflect.TypeFor[int32]():             viewAs[int32],
	reflect.TypeFor[int64]():             viewAs[int64],
	reflect.TypeFor[uint8]():             viewAs[uint8],
	reflect.TypeFor[uint16]():            viewAs[uint16],
	reflect.TypeFor[uint32]():            viewAs[uint32],
	reflect.TypeFor[uint64]():            viewAs[uint64],
	reflect.TypeFor[dtype.Float16]():     viewAs[dtype.Float16],
	reflect.TypeFor[float32]():           viewAs[float32],
	reflect.TypeFor[float64]():           viewAs[float64],
	reflect.TypeFor[complex64]():         viewAs[complex64],
	reflect.TypeFor[complex128]():        viewAs[complex128],
	reflect.TypeFor[dtype.Datetime64]():  viewAs[dtype.Datetime64],
	reflect.TypeFor[dtype.Timedelta64](): viewAs[dtype.Timedelta64],
}
