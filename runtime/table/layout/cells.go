package layout

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
)

// Array is the contents of a dataset, in a file or not.
type Array struct {
	Type  dtype.Type
	Shape []int
	// Read fills dst with the part box.
	Read func(ctx context.Context, box driver.Box, dst driver.Data) error
}

// Integers returns the elements of d, which has the type t, if all are whole
// numbers in the range of int64.
func Integers(t dtype.Type, d driver.Data) ([]int64, error) {
	numbers := make([]int64, d.Len(t))
	wide := make([]byte, 8*len(numbers))
	if err := dtype.Convert(wide, dtype.Type{Kind: dtype.Int, Size: 8}, d.Bytes, t, false); err != nil {
		return nil, err
	}
	for i := range numbers {
		numbers[i] = int64(binary.LittleEndian.Uint64(wide[8*i:]))
	}
	return numbers, nil
}

// BoundsError says that an index gives a row a run of elements which its target
// does not have.
type BoundsError struct {
	Row      int
	From, To int64
	// Elements is the length of the target.
	Elements int
}

// Error gives the row and its run.
func (e *BoundsError) Error() string {
	return fmt.Sprintf("row %d runs from %d to %d of %d elements", e.Row, e.From, e.To, e.Elements)
}

// CheckEnds returns the first fault in the ends of some rows, or nil. The first
// of those is the row first, and starts at start in a target of that many elements.
func CheckEnds(ends []int64, first int, start int64, elements int) *BoundsError {
	for i, end := range ends {
		if end < start || end > int64(elements) {
			return &BoundsError{Row: first + i, From: start, To: end, Elements: elements}
		}
		start = end
	}
	return nil
}

// Bounds reads count rows of an index, from the row first on. It returns where
// each starts in the target, which has that many elements, and where the last ends.
func Bounds(ctx context.Context, index Array, first, count, elements int) ([]int, error) {
	if len(index.Shape) != 1 {
		return nil, fmt.Errorf("an index must have one dimension, not the shape %v", index.Shape)
	}
	// A row starts where the one before it ends.
	from := max(first-1, 0)
	ends, err := readEnds(ctx, index, from, first+count-from)
	if err != nil {
		return nil, err
	}
	if fault := CheckEnds(ends, from, 0, elements); fault != nil {
		return nil, fault
	}
	bounds := make([]int, count+1)
	for i, end := range ends {
		bounds[len(bounds)-len(ends)+i] = int(end)
	}
	return bounds, nil
}

func readEnds(ctx context.Context, index Array, first, count int) ([]int64, error) {
	if count == 0 {
		return nil, nil
	}
	d := driver.NewData(index.Type, count)
	if err := index.Read(ctx, driver.Box{Start: []int{first}, Count: []int{count}}, d); err != nil {
		return nil, err
	}
	if !index.Type.Region {
		return Integers(index.Type, d)
	}
	// In the betas of NWB 2.0 an index holds a region reference for each cell.
	ends := make([]int64, count)
	for i, ref := range d.Strings {
		var region struct{ Blocks [][2][1]int64 }
		_, selection := driver.SplitReference(ref)
		if json.Unmarshal([]byte(selection), &region) != nil || len(region.Blocks) != 1 ||
			i > 0 && region.Blocks[0][0][0] != ends[i-1] || first+i == 0 && region.Blocks[0][0][0] != 0 {
			return nil, fmt.Errorf("row %d selects %s, which is not the next run of elements", first+i, selection)
		}
		ends[i] = region.Blocks[0][1][0]
	}
	return ends, nil
}

// ErrNoLabels is the error for an enumerated column whose reference to its
// labels leads nowhere.
var ErrNoLabels = errors.New(`it is enumerated, but its attribute "elements" leads to no dataset of labels`)

// labelBlock is how many labels are read at once. Most lists are far shorter, but
// a file may declare one that no memory holds.
const labelBlock = 1024

// Labelled returns an enumerated column as it is meant: with the shape of
// positions, and the labels at those positions for elements.
func Labelled(positions, labels Array) (Array, error) {
	if len(labels.Shape) != 1 {
		return Array{}, fmt.Errorf("its labels must have one dimension, not the shape %v", labels.Shape)
	}
	t, count := labels.Type, labels.Shape[0]
	read := func(ctx context.Context, box driver.Box, dst driver.Data) error {
		stored := driver.NewData(positions.Type, box.Len())
		if err := positions.Read(ctx, box, stored); err != nil {
			return err
		}
		picks, err := Integers(positions.Type, stored)
		if err != nil {
			return fmt.Errorf("it is enumerated, so it must hold positions: %w", err)
		}
		if i := slices.IndexFunc(picks, func(p int64) bool { return p < 0 || p >= int64(count) }); i >= 0 {
			return fmt.Errorf("it holds the position %d, but has %d labels", picks[i], count)
		}
		blocks := map[int]driver.Data{}
		for i, pick := range picks {
			offset := int(pick % labelBlock)
			start := int(pick) - offset
			block, ok := blocks[start]
			if !ok {
				n := min(labelBlock, count-start)
				block = driver.NewData(t, n)
				if err := labels.Read(ctx, driver.Box{Start: []int{start}, Count: []int{n}}, block); err != nil {
					return err
				}
				blocks[start] = block
			}
			dst.Slice(t, i, i+1).CopyFrom(block.Slice(t, offset, offset+1))
		}
		return nil
	}
	return Array{Type: t, Shape: positions.Shape, Read: read}, nil
}
