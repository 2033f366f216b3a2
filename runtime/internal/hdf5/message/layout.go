package message

import (
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

// LayoutClass is a way to store a dataset's contents.
type LayoutClass uint8

// The classes of layout.
const (
	Compact LayoutClass = iota
	Contiguous
	Chunked
	Virtual
)

// IndexKind is a way to find chunks.
type IndexKind uint8

// The kinds of index.
const (
	BTree1 IndexKind = iota
	SingleChunk
	Implicit
	FixedArray
	ExtensibleArray
	BTree2
)

// Layout says where a dataset's contents are.
type Layout struct {
	Class LayoutClass
	// Addr is that of the contents, the index of chunks, the single chunk, or the
	// global heap that lists a virtual dataset's sources.
	Addr wire.Addr
	// Size is the bytes of compact or contiguous contents, or of a single chunk
	// that is filtered. HasSize is false where the message gives none.
	Size    uint64
	HasSize bool

	// Chunks is the shape of a chunk, and ElementSize the bytes of its elements.
	Chunks      []int
	ElementSize int
	Index       IndexKind
	// PlainEdges says that chunks which reach past the shape are not filtered.
	PlainEdges bool
	// Skipped is the mask of filters that a single chunk has left out.
	Skipped uint32

	// Data is compact contents, and HeapObject the number of the list of sources.
	Data       []byte
	HeapObject uint32
}

// DecodeLayout decodes a data layout message.
func DecodeLayout(c *wire.Cursor) (l Layout) {
	version := c.Version(1, 5)
	if version < 3 {
		return decodeEarlyLayout(c)
	}
	l.Class = LayoutClass(c.U8())
	switch {
	case l.Class == Compact:
		l.decodeCompact(c, 2)
	case l.Class == Contiguous:
		l.Addr, l.Size, l.HasSize = c.Addr(), c.Length(), true
	case l.Class == Chunked && version == 3:
		rank := c.U8()
		l.Addr = c.Addr()
		l.decodeChunks(c, rank, 4)
	case l.Class == Chunked:
		l.decodeIndexed(c)
	case l.Class == Virtual:
		l.Addr, l.HeapObject = c.Addr(), c.U32()
	default:
		c.Fail("it has the unknown class %d", l.Class)
	}
	return l
}

func decodeEarlyLayout(c *wire.Cursor) (l Layout) {
	rank := c.U8()
	l.Class = LayoutClass(c.U8())
	c.Skip(5)
	switch l.Class {
	case Compact:
		c.Skip(4 * rank)
		l.decodeCompact(c, 4)
	case Contiguous:
		l.Addr = c.Addr()
	case Chunked:
		l.Addr = c.Addr()
		l.decodeChunks(c, rank, 4)
	default:
		c.Fail("it has the unknown class %d", l.Class)
	}
	return l
}

func (l *Layout) decodeCompact(c *wire.Cursor, width int) {
	size := c.Int(width)
	l.Addr, l.Size, l.HasSize = c.Here(), uint64(size), true
	l.Data = c.Bytes(size)
}

// decodeChunks takes n lengths, of which the last is that of an element.
func (l *Layout) decodeChunks(c *wire.Cursor, n, width int) {
	lengths := make([]int, n)
	for i := range lengths {
		lengths[i] = c.Int(width)
	}
	if n < 2 || slices.Contains(lengths, 0) {
		c.Fail("chunks cannot have the shape %v", lengths)
		return
	}
	l.Chunks, l.ElementSize = lengths[:n-1:n-1], lengths[n-1]
}

// decodeIndexed decodes the chunked layout of HDF5 1.10 and later. It passes over
// an index's parameters, since the index repeats them.
func (l *Layout) decodeIndexed(c *wire.Cursor) {
	flags, rank, width := c.U8(), c.U8(), c.U8()
	l.decodeChunks(c, rank, width)
	l.PlainEdges, l.Index = flags&1 != 0, IndexKind(c.U8())
	switch l.Index {
	case SingleChunk:
		if flags&2 != 0 {
			l.Size, l.Skipped, l.HasSize = c.Length(), c.U32(), true
		}
	case Implicit:
	case FixedArray:
		c.Skip(1)
	case ExtensibleArray:
		c.Skip(5)
	case BTree2:
		c.Skip(6)
	default:
		c.Fail("it has the unknown index %d", l.Index)
	}
	l.Addr = c.Addr()
}
