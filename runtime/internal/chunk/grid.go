// Package chunk moves boxes of an array to and from its chunks, for HDF5 and
// Zarr alike. An [Array] does the arithmetic, the caching and the work on all
// cores, a [Pipeline] turns a chunk into stored bytes, and the backend's
// [Store] says where those go.
package chunk

import (
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
)

const (
	// TargetSize is about how many bytes a chunk of default shape holds.
	TargetSize = 1 << 20
	// MaxSize is the most bytes that a decoded chunk may hold.
	MaxSize = 1 << 30
	// variableSize stands for the width of an element that has no fixed one.
	variableSize = 64
)

// ErrTooLarge is the error for a chunk of more than MaxSize bytes.
var ErrTooLarge = fmt.Errorf("a decoded chunk is limited to %d MiB", MaxSize>>20)

// DefaultShape returns a chunk shape of about TargetSize bytes. It keeps rows
// whole where they fit, since arrays grow and stream along the first axis.
// maxShape may be nil, and itemSize is 0 for elements that differ in length.
func DefaultShape(shape, maxShape []int, itemSize int) []int {
	if itemSize == 0 {
		itemSize = variableSize
	}
	room := max(TargetSize/itemSize, 1)
	chunks := make([]int, len(shape))
	var open []int // axes whose final length is anyone's guess
	for axis := len(shape) - 1; axis >= 0; axis-- {
		length := shape[axis]
		if maxShape != nil && maxShape[axis] != length && (axis == 0 || length == 0) {
			open = append(open, axis)
			continue
		}
		// Equal parts leave the least padding in the last chunk.
		chunks[axis] = max(ceilDiv(length, max(ceilDiv(length, room), 1)), 1)
		room /= chunks[axis]
	}
	for i, axis := range open {
		chunks[axis] = max(int(math.Pow(float64(room), 1/float64(len(open)-i))), 1)
		if maxShape[axis] > 0 {
			chunks[axis] = min(chunks[axis], maxShape[axis])
		}
		room /= chunks[axis]
	}
	return chunks
}

// Size returns the number of elements in a chunk of the given shape, or an
// error if the shape is impossible or passes MaxSize.
func Size(chunks []int, itemSize int) (int, error) {
	if itemSize == 0 {
		itemSize = 16 // what a Go string takes before its text
	}
	n := 1
	for _, length := range chunks {
		if length < 1 {
			return 0, fmt.Errorf("chunk shape %v has a length below 1", chunks)
		}
		if length > MaxSize/itemSize/n {
			return 0, fmt.Errorf("chunk shape %v: %w", chunks, ErrTooLarge)
		}
		n *= length
	}
	if itemSize > MaxSize {
		return 0, ErrTooLarge
	}
	return n, nil
}

// CheckBox returns an error unless box lies within shape.
func CheckBox(shape []int, box driver.Box) error {
	ok := len(box.Start) == len(shape) && len(box.Count) == len(shape)
	for i := 0; ok && i < len(shape); i++ {
		ok = box.Start[i] >= 0 && box.Count[i] >= 0 && box.Count[i] <= shape[i]-box.Start[i]
	}
	if !ok {
		return fmt.Errorf("the part at %v of size %v is outside the shape %v", box.Start, box.Count, shape)
	}
	return nil
}

// Covering returns the box of grid positions whose chunks box touches.
func Covering(chunks []int, box driver.Box) driver.Box {
	grid := driver.Box{Start: make([]int, len(chunks)), Count: make([]int, len(chunks))}
	for i, length := range chunks {
		grid.Start[i] = box.Start[i] / length
		if box.Count[i] > 0 {
			grid.Count[i] = ceilDiv(box.Start[i]+box.Count[i], length) - grid.Start[i]
		}
	}
	return grid
}

// Positions yields every position in box, in row-major order. The caller may
// keep the slices.
func Positions(box driver.Box) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		for i, n := 0, box.Len(); i < n && yield(Position(box, i)); i++ {
		}
	}
}

// Position returns position i of box, counted in row-major order.
func Position(box driver.Box, i int) []int {
	at := make([]int, len(box.Count))
	for axis := len(at) - 1; axis >= 0; axis-- {
		at[axis] = box.Start[axis] + i%box.Count[axis]
		i /= box.Count[axis]
	}
	return at
}

// Bounds returns the elements of the chunk at a grid position, padding included.
func Bounds(chunks, index []int) driver.Box {
	start := make([]int, len(chunks))
	for i := range chunks {
		start[i] = index[i] * chunks[i]
	}
	return driver.Box{Start: start, Count: chunks}
}

// Intersect returns what a and b have in common.
func Intersect(a, b driver.Box) driver.Box {
	out := driver.Box{Start: make([]int, len(a.Start)), Count: make([]int, len(a.Start))}
	for i := range a.Start {
		out.Start[i] = max(a.Start[i], b.Start[i])
		out.Count[i] = max(min(a.Count[i]-(out.Start[i]-a.Start[i]), b.Count[i]-(out.Start[i]-b.Start[i])), 0)
	}
	return out
}

// offset returns where position at comes among the elements of box.
func offset(box driver.Box, at []int) int {
	n := 0
	for i, length := range box.Count {
		n = n*length + at[i] - box.Start[i]
	}
	return n
}

// contiguous reports whether part is one unbroken run of the elements of box.
func contiguous(box, part driver.Box) bool {
	first := slices.IndexFunc(part.Count, func(n int) bool { return n != 1 })
	return first < 0 || slices.Equal(part.Count[first+1:], box.Count[first+1:])
}

func ceilDiv(a, b int) int {
	if a == 0 {
		return 0
	}
	return (a-1)/b + 1
}
