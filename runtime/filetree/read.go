package filetree

import (
	"context"
	"fmt"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
)

// sampleLen is how many elements are read to judge the length of the others.
const sampleLen = 32

// ReadParts reads some parts of the dataset n at path, in the [Blocks] for chunks and
// maxBytes, and passes each to use until that fails. The memory of one block
// serves for the next.
func ReadParts(ctx context.Context, r driver.Reader, path string, n *driver.Node, parts []driver.Box, chunks []int, maxBytes int,
	use func(driver.Box, driver.Data) error) error {
	size, err := ItemSize(ctx, r, path, n)
	if err != nil || n.Null {
		return err
	}
	var buffer driver.Data
	room := 0
	for _, part := range parts {
		for box := range Blocks(part.Count, chunks, size, maxBytes) {
			for axis, first := range part.Start {
				box.Start[axis] += first
			}
			if box.Len() > room {
				room = box.Len()
				buffer = driver.NewData(n.Type, room)
			}
			block := buffer.Slice(n.Type, 0, box.Len())
			if err := r.Read(ctx, path, box, block); err != nil {
				return err
			}
			if err := use(box, block); err != nil {
				return err
			}
		}
	}
	return nil
}

// ItemSize returns how much memory to allow for each element of the dataset n
// at path. Elements that differ in length are judged by the first few. It fails
// for a shape too large to count.
func ItemSize(ctx context.Context, r driver.Reader, path string, n *driver.Node) (int, error) {
	size := n.Type.ItemSize()
	count, err := dtype.Count(n.Shape, max(size, 1))
	switch {
	case err != nil:
		return 0, fmt.Errorf("read %s: %w", path, err)
	case size > 0:
		return size, nil
	case count <= sampleLen || !n.Type.Contains(dtype.Text, dtype.Sequence):
		return assumedItemSize, nil
	}
	box := driver.Box{Start: make([]int, len(n.Shape)), Count: blockShape(n.Shape, nil, sampleLen)}
	sample := driver.NewData(n.Type, box.Len())
	err = r.Read(ctx, path, box, sample)
	return assumedItemSize + bytesIn(sample)/box.Len(), err
}

func bytesIn(d driver.Data) int {
	total := len(d.Bytes)
	for _, s := range d.Strings {
		total += len(s)
	}
	for _, part := range slices.Concat(d.Fields, d.Lists) {
		total += bytesIn(part)
	}
	return total
}
