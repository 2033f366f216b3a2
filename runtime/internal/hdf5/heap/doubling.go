package heap

import (
	"context"
	"math/bits"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

// doublingTable lays out the blocks of a fractal heap. A table has rows of width
// blocks. Those of the first two rows have firstSize bytes, and each later row
// doubles that. Past directRows, a block is a table itself.
type doublingTable struct {
	width, firstSize uint64
	directRows       int
	// root is a direct block if rootRows is 0.
	root     stored
	rootRows int
	// offsetSize and lengthSize are the widths of an object's place in the heap.
	offsetSize, lengthSize int
	checksummed            bool
}

func log2(n uint64) int { return bits.Len64(n) - 1 }

// prefixSize is that of a block's signature, version, heap and offset.
func (h *Fractal) prefixSize() int { return 5 + h.file.OffsetSize + h.offsetSize }

// managed returns the bytes at an offset in the heap's blocks.
func (h *Fractal) managed(ctx context.Context, offset, length uint64) ([]byte, wire.Addr, error) {
	block, size := h.root, h.firstSize
	for rows := h.rootRows; rows > 0; {
		row := bits.Len64(offset / (h.width * h.firstSize))
		if row >= rows {
			return nil, 0, h.file.Damaged(fractalHeap, h.addr, "an object lies past its end")
		}
		size = h.firstSize << max(row-1, 0)
		var err error
		if block, err = h.child(ctx, block.addr, rows, row, int(offset/size%h.width)); err != nil {
			return nil, 0, err
		}
		offset, rows = offset%size, 0
		if row >= h.directRows {
			rows = log2(size) - log2(h.width*h.firstSize) + 1
		}
	}
	b, err := h.file.Remember(block.addr, size, func() ([]byte, error) { return h.directBlock(ctx, block, size) })
	if err != nil {
		return nil, 0, err
	} else if offset > uint64(len(b)) || length > uint64(len(b))-offset {
		return nil, 0, h.file.Damaged(fractalHeap, block.addr, "an object lies past the end of its block")
	}
	return b[offset:][:length], block.addr + wire.Addr(offset), nil
}

// child returns an entry of the indirect block at addr.
func (h *Fractal) child(ctx context.Context, addr wire.Addr, rows, row, column int) (stored, error) {
	f, width := h.file, int(h.width)
	directSize := f.OffsetSize
	if h.pipeline != nil {
		directSize += f.LengthSize + 4
	}
	before := func(entry int) int {
		direct := min(entry, h.directRows*width)
		return h.prefixSize() + direct*directSize + (entry-direct)*f.OffsetSize
	}
	c := f.Checked(ctx, fractalHeap, addr, uint64(before(rows*width)))
	c.Signature("FHIB")
	c.Skip(before(row*width+column) - 4)
	block := stored{addr: c.Addr()}
	if h.pipeline != nil && row < h.directRows {
		block.size, block.skipped = c.Length(), c.U32()
	}
	return block, c.Err
}

func (h *Fractal) directBlock(ctx context.Context, at stored, size uint64) ([]byte, error) {
	b, err := h.read(ctx, at, size)
	if err != nil {
		return nil, err
	}
	c := h.file.Over(fractalHeap, at.addr, b)
	c.Signature("FHDB")
	c.Skip(h.prefixSize() - 4)
	if !h.checksummed {
		return b, c.Err
	}
	// The checksum is in the middle, and was taken while it was zero.
	sum := c.U32()
	if c.Err == nil {
		summed := slices.Clone(b)
		clear(summed[h.prefixSize():][:wire.ChecksumSize])
		if wire.Checksum(summed) != sum {
			c.Fail("its checksum is wrong")
		}
	}
	return b, c.Err
}
