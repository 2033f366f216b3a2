package hdmf

import (
	"context"
	"fmt"
	"iter"
	"reflect"
	"slices"

	"github.com/hdmfgen/hdmfgen/internal/array"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
)

// Of returns the one-dimensional array of values. See [NewArray].
func Of[T any](values ...T) *Array[T] { return NewArray(values, len(values)) }

// Scalar returns an array of no dimensions that holds value.
func Scalar[T any](value T) *Array[T] {
	return newArray[T](array.FromValues(reflect.ValueOf([]T{value}), nil))
}

// NewArray returns an array of the given shape, or of one dimension if there is
// none. The last dimension varies fastest in values. Numbers are not copied, so
// leave them unchanged while the array is in use.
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
	stream := func(_ context.Context, yield func(driver.Data) error) error {
		for block, err := range blocks {
			var d driver.Data
			if err == nil {
				_, err = form.CanAppend(len(block))
			}
			if err == nil {
				d, err = form.Encode(reflect.ValueOf(block))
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

// wrap returns s as a blob, or as an array of the Go type of its elements.
func wrap(s *array.Store) AnyArray {
	c := s.Snapshot()
	if c.Blob {
		return array.Bind(new(Blob), s)
	}
	if natural := naturals[c.Type.GoType()]; natural != nil {
		return natural(s)
	}
	return newArray[any](s)
}

var naturals = map[reflect.Type]func(*array.Store) AnyArray{}

func addNatural[T any]() {
	naturals[reflect.TypeFor[T]()] = func(s *array.Store) AnyArray { return newArray[T](s) }
}

func init() {
	for _, add := range []func(){
		addNatural[bool], addNatural[string],
		addNatural[int8], addNatural[int16], addNatural[int32], addNatural[int64],
		addNatural[uint8], addNatural[uint16], addNatural[uint32], addNatural[uint64],
		addNatural[dtype.Float16], addNatural[float32], addNatural[float64], addNatural[complex64], addNatural[complex128],
		addNatural[dtype.Datetime64], addNatural[dtype.Timedelta64],
	} {
		add()
	}
	array.Wrap = func(s *array.Store) array.Holder { return wrap(s) }
}
