package filetree

import (
	"context"
	"errors"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
)

// sparseBytes is the size up to which reading everything is quick enough.
const sparseBytes = 32 << 20

// Sparse is a Reader that can tell which parts of a dataset were ever written.
type Sparse interface {
	// StoredParts returns boxes that do not overlap, though they may end past the
	// shape, outside which every element is the fill value. Where it cannot tell,
	// or that would save little, the error matches [errors.ErrUnsupported].
	StoredParts(ctx context.Context, path string) ([]driver.Box, error)
}

// StoredParts returns the parts of the dataset n at path outside which every
// element is its fill value. For most datasets that is the whole, as one part.
func StoredParts(ctx context.Context, r driver.Reader, path string, n *driver.Node) ([]driver.Box, error) {
	whole := driver.Whole(n.Shape)
	sparse, ok := r.(Sparse)
	size := max(n.Type.ItemSize(), 1)
	if count, _ := dtype.Count(n.Shape, size); !ok || len(n.Shape) == 0 || count*size <= sparseBytes {
		return []driver.Box{whole}, nil
	}
	parts, err := sparse.StoredParts(ctx, path)
	if errors.Is(err, errors.ErrUnsupported) {
		return []driver.Box{whole}, nil
	}
	for i, part := range parts {
		parts[i].Count = make([]int, len(n.Shape))
		for axis, length := range n.Shape {
			parts[i].Count[axis] = min(part.Count[axis], length-part.Start[axis])
		}
	}
	return parts, err
}
