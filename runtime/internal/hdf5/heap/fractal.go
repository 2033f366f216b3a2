package heap

import (
	"cmp"
	"context"
	"math/bits"

	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
	"github.com/hdmfgen/hdmfgen/runtime/internal/codec"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/btree"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/message"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

const fractalHeap = "fractal heap"

// Fractal is a fractal heap, which holds the links of a large group, the
// attributes of an object with many, or shared messages.
type Fractal struct {
	// IDSize is the width of the names that it gives its objects.
	IDSize int

	file     *wire.File
	addr     wire.Addr
	hugeTree wire.Addr
	pipeline chunk.Pipeline // nil unless it has filters
	doublingTable
}

// stored is where a block or a huge object is, and how it was filtered.
type stored struct {
	addr    wire.Addr
	size    uint64
	skipped uint32
}

// OpenFractal reads the header of a fractal heap.
func OpenFractal(ctx context.Context, f *wire.File, addr wire.Addr) (*Fractal, error) {
	c := f.At(ctx, fractalHeap, addr, 9)
	c.Signature("FRHP")
	c.Version(0, 0)
	h := &Fractal{file: f, addr: addr, IDSize: c.U16()}
	size, filtersSize := 22+12*f.LengthSize+3*f.OffsetSize, c.U16()
	if c.Err != nil {
		return nil, c.Err
	} else if filtersSize > 0 {
		size += f.LengthSize + 4 + filtersSize
	}
	c = f.Checked(ctx, fractalHeap, addr, uint64(size))
	c.Skip(9)
	h.checksummed = c.U8()&2 != 0
	largestManaged := c.Uint(4)
	c.Length() // the next name for a huge object
	h.hugeTree = c.Addr()
	c.Skip(9*f.LengthSize + f.OffsetSize) // its free space and statistics
	h.width, h.firstSize = c.Uint(2), c.Length()
	largestDirect, offsetBits := c.Length(), c.U16()
	c.Skip(2) // the rows that the root starts with
	h.root.addr, h.rootRows = c.Addr(), c.U16()
	if filtersSize > 0 {
		h.root.size, h.root.skipped = c.Length(), c.U32()
		h.pipeline, _ = codec.Filters(message.DecodeFilters(&c)) // a bad filter fails when it is used
	}
	if bits.OnesCount64(h.width) != 1 || bits.OnesCount64(h.firstSize) != 1 || bits.OnesCount64(largestDirect) != 1 ||
		largestDirect < h.firstSize || largestDirect > chunk.MaxSize || offsetBits > 64 || h.rootRows+log2(h.width*h.firstSize) > 64 {
		c.Fail("the sizes of its blocks are impossible")
	}
	h.directRows = log2(largestDirect) - log2(h.firstSize) + 2
	h.offsetSize, h.lengthSize = (offsetBits+7)/8, min((log2(largestDirect)+7)/8, wire.Width(largestManaged))
	return h, c.Err
}

// Object returns a cursor over the object that id names, which it calls what.
func (h *Fractal) Object(ctx context.Context, what string, id []byte) wire.Cursor {
	const managed, huge, tiny = 0, 1, 2
	var b []byte
	var err error
	c, addr := h.file.Over(fractalHeap, h.addr, id), h.addr
	switch first := c.U8(); first >> 4 {
	case managed:
		if offset, length := c.Uint(h.offsetSize), c.Uint(h.lengthSize); c.Err == nil {
			b, addr, err = h.managed(ctx, offset, length)
		}
	case huge:
		b, addr, err = h.huge(ctx, &c)
	case tiny: // the object is its own name
		length := first & 15
		if h.IDSize > 18 {
			length = length<<8 | c.U8()
		}
		b = c.Bytes(length + 1)
	default:
		c.Fail("the name of an object starts with %#x", first)
	}
	object := h.file.Over(what, addr, b)
	object.Stop(cmp.Or(c.Err, err))
	return object
}

// huge reads an object that lies outside the heap's blocks. Its name holds its
// place if there is room, and otherwise a number to look that up by.
func (h *Fractal) huge(ctx context.Context, id *wire.Cursor) ([]byte, wire.Addr, error) {
	f, at, plainSize := h.file, stored{addr: wire.Undefined}, uint64(0)
	placeSize, kind := f.OffsetSize+f.LengthSize, btree.HugeObjects
	if h.pipeline != nil {
		placeSize, kind = placeSize+4+f.LengthSize, btree.FilteredHugeObjects
	}
	place := func(c wire.Cursor) error {
		at.addr, at.size = c.Addr(), c.Length()
		plainSize = at.size
		if h.pipeline != nil {
			at.skipped, plainSize = c.U32(), c.Length()
		}
		return c.Err
	}
	var err error
	if h.IDSize-1 >= placeSize {
		err = place(*id)
	} else {
		number := wire.Uint(id.Bytes(min(h.IDSize-1, 8)))
		var tree *btree.V2
		if tree, err = btree.OpenV2(ctx, f, h.hugeTree, kind); err == nil {
			err = tree.Search(ctx, func(record []byte) int {
				return cmp.Compare(wire.Uint(record[min(placeSize, len(record)):]), number)
			}, place)
		}
	}
	if err != nil {
		return nil, 0, err
	} else if at.addr == wire.Undefined {
		return nil, 0, f.Damaged(fractalHeap, h.addr, "a large object is missing")
	}
	b, err := h.read(ctx, at, plainSize)
	return b, at.addr, err
}

// read returns size bytes, having undone any filters.
func (h *Fractal) read(ctx context.Context, at stored, size uint64) ([]byte, error) {
	if h.pipeline == nil {
		return h.file.Bytes(ctx, fractalHeap, at.addr, size)
	}
	filtered, err := h.file.Bytes(ctx, fractalHeap, at.addr, at.size)
	if err != nil {
		return nil, err
	} else if size > chunk.MaxSize {
		return nil, h.file.Damaged(fractalHeap, at.addr, "%v", chunk.ErrTooLarge)
	}
	b := make([]byte, size)
	if err := h.pipeline.Decode(b, filtered, at.skipped); err != nil {
		return nil, h.file.Damaged(fractalHeap, at.addr, "%v", err)
	}
	return b, nil
}
