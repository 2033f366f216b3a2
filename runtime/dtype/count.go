package dtype

import (
	"fmt"
	"math"
)

// MaxRank is the most dimensions that an array can have. It is HDF5's limit.
const MaxRank = 32

// Count returns the number of elements in an array of that shape. It fails if
// the rank is above [MaxRank], a length is negative, or the elements or their
// bytes, at itemSize each, are too many for an int.
func Count(shape []int, itemSize int) (elements int, err error) {
	if len(shape) > MaxRank {
		return 0, fmt.Errorf("rank %d is above the limit of %d dimensions", len(shape), MaxRank)
	}
	// Lengths of 0 are left out of the product, so that strides fit too.
	most, empty := math.MaxInt/max(itemSize, 1), false
	elements = 1
	for _, n := range shape {
		switch {
		case n < 0:
			return 0, fmt.Errorf("shape %v has a negative length", shape)
		case n == 0:
			empty = true
		case n > most/elements:
			return 0, fmt.Errorf("shape %v is above the limit of %d elements", shape, most)
		default:
			elements *= n
		}
	}
	if empty {
		return 0, nil
	}
	return elements, nil
}
