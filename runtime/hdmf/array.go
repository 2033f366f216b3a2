package hdmf

import (
	"context"
	"iter"

	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/internal/array"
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
	_ [0][]T // keeps arrays from being compared by value, or converted to other elements
	view
}

func newArray[T any](s *array.Store) *Array[T] { return &Array[T]{view: viewOf(s, false)} }

// untyped lets the methods be thin, since every package of bindings compiles
// them again for each of its element types.
func (a *Array[T]) untyped() *view {
	if a == nil {
		return &absent
	}
	return &a.view
}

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
func (a *Array[T]) Rounded() *Array[T] { return &Array[T]{view: viewOf(storeOf(a.untyped()), true)} }

// Shape returns the length of each dimension, and none for a scalar. The first
// is -1 for a stream that has not been stored.
func (a *Array[T]) Shape() []int { return storeOf(a.untyped()).Presented().Shape() }

// Len returns the length of the first dimension, or 1 for a scalar.
func (a *Array[T]) Len() int { return rowsOf(a.untyped()) }

// DType returns the exact type in which the elements are held.
func (a *Array[T]) DType() dtype.Type { return contentsOf(a.untyped()).Type }

// Size returns the bytes that the elements take before compression, or -1 where
// that shows only on reading them: for text, references and streams.
func (a *Array[T]) Size() int64 { return sizeOf(a.untyped()) }

// String returns the type and shape, such as "int16[30000 64]".
func (a *Array[T]) String() string { return describe(a.untyped()) }

// Read returns all the elements, with the last dimension varying fastest.
func (a *Array[T]) Read(ctx context.Context) (values []T, err error) {
	err = readAll(ctx, a.untyped(), &values)
	return values, err
}

// ReadInto is Read into the caller's buffer, which has room for just as many
// elements as the array has.
func (a *Array[T]) ReadInto(ctx context.Context, dst []T) error {
	return readInto(ctx, a.untyped(), dst)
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
//
//go:noinline
func (a *Array[T]) Blocks(ctx context.Context) iter.Seq2[Block[T], error] {
	return func(yield func(Block[T], error) bool) {
		var values []T
		for b := (blockReader{view: a.untyped()}); b.next(ctx, &values); {
			if !yield(Block[T]{b.start, b.shape, values}, b.err) {
				return
			}
		}
	}
}

// Append adds whole rows, given one after another. It copies them, and changes
// nothing if any value cannot be stored. In a file that is open for writing,
// rows are written in batches as they come, and [File.Save] makes them last.
//
// A stored array that was not made to grow, or whose type is too narrow for a
// value of its field, is copied by the next Save, once. Rows added to an array of
// a file from [Open] stay in memory, and [Write] must store them in another file
// before [File.Close].
func (a *Array[T]) Append(ctx context.Context, values ...T) error {
	return appendTo(ctx, a.untyped(), values)
}

// Write replaces all the elements of the array, which is usually a Slice of a
// larger one. That must be in memory, or in a file that is open for writing.
func (a *Array[T]) Write(ctx context.Context, values []T) error {
	return overwrite(ctx, a.untyped(), values)
}

// Slice returns a part of the array, without reading it. There is a range for
// each of the leading dimensions; the others are taken whole.
func (a *Array[T]) Slice(ranges ...Range) *Array[T] {
	v := a.untyped()
	return &Array[T]{view: viewOf(cut(v, ranges), v.rounded)}
}
