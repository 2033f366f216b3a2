package reader

import (
	"context"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

// It is quicker to read across a gap of this many bytes than to start another
// read: from a disk, and from a server.
const localGap, remoteGap = 16 << 10, 256 << 10

// readContiguous reads box in pieces, each a run of indices along one axis with
// the whole of the later axes.
func (d *dataset) readContiguous(ctx context.Context, box driver.Box, dst []byte) error {
	f := d.file.stored
	if len(d.Shape) == 0 || len(dst) <= slabSize && slices.Equal(box.Count, d.Shape) {
		return f.ReadInto(ctx, "contents", dst, d.Layout.Addr)
	}
	gap := localGap
	if d.file.remote != nil {
		gap = remoteGap
	}
	axis, stride, wanted := len(d.Shape)-1, d.Size, d.Size
	for ; axis > 0; axis-- {
		next, nextWanted := stride*d.Shape[axis], wanted*box.Count[axis]
		if next-nextWanted > gap || next > slabSize || box.Len()*d.Size == nextWanted {
			break
		}
		stride, wanted = next, nextWanted
	}
	rows := max(slabSize/stride, 1)
	pieces := driver.Box{Start: slices.Clone(box.Start[:axis+1]), Count: slices.Clone(box.Count[:axis+1])}
	pieces.Start[axis], pieces.Count[axis] = 0, (box.Count[axis]-1)/rows+1
	return chunk.Parallel(ctx, pieces.Len(), d.file.workers(), func(ctx context.Context, i int) error {
		piece := driver.Box{Start: make([]int, len(d.Shape)), Count: slices.Clone(d.Shape)}
		copy(piece.Start, chunk.Position(pieces, i))
		passed := piece.Start[axis] * rows
		piece.Start[axis], piece.Count[axis] = box.Start[axis]+passed, min(rows, box.Count[axis]-passed)
		inFile, inBox := 0, 0
		for a := range axis + 1 {
			inFile, inBox = inFile*d.Shape[a]+piece.Start[a], inBox*box.Count[a]+piece.Start[a]-box.Start[a]
			if a < axis {
				piece.Count[a] = 1
			}
		}
		addr, size := d.Layout.Addr+wire.Addr(inFile*stride), piece.Count[axis]*stride
		if wanted == stride {
			return f.ReadInto(ctx, "contents", dst[inBox*stride:][:size], addr)
		}
		stored := chunk.Buffer(size)
		defer chunk.Release(stored)
		err := f.ReadInto(ctx, "contents", stored, addr)
		chunk.Copy(d.StoredType(), driver.Data{Bytes: dst}, box, driver.Data{Bytes: stored}, piece, chunk.Intersect(piece, box))
		return err
	})
}
