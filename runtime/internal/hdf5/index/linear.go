package index

import (
	"context"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/message"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

// linear is any index that numbers the chunks of the largest shape that the
// dataset can have. The order is row-major, but an unlimited axis comes first.
type linear struct {
	*Dataset
	// axes is that order, and counts has the chunks along each of them but the first.
	axes, counts []int
	// len is above the number of every stored chunk.
	len uint64
	// array is nil where chunks simply follow each other.
	array array
}

// array holds an entry for each number of a chunk.
type array interface {
	// run returns some of the entries from number i on, and how many: at least one.
	// They are nil if those chunks were never written.
	run(ctx context.Context, i uint64) (entries []byte, n uint64, err error)
}

func openLinear(ctx context.Context, d *Dataset) (Index, error) {
	l := &linear{Dataset: d}
	first := max(slices.Index(d.MaxShape, driver.Unlimited), 0)
	for axis, limit := range d.MaxShape {
		count, at := limit, len(l.axes)
		if limit > 0 {
			count = (limit-1)/d.Layout.Chunks[axis] + 1
		}
		if axis == first {
			at = 0
		}
		l.axes, l.counts = slices.Insert(l.axes, at, axis), slices.Insert(l.counts, at, count)
	}
	if d.Layout.Index == message.ExtensibleArray && l.counts[0] == driver.Unlimited {
		l.counts[0] = 1
	}
	count, err := dtype.Count(l.counts, 1)
	if err != nil {
		return nil, d.File.Damaged("chunk index", d.Layout.Addr, "it does not suit the maximum shape %v", d.MaxShape)
	} else if count == 0 {
		return empty{}, nil
	}
	l.len = uint64(count)
	switch d.Layout.Index {
	case message.FixedArray:
		l.array, err = openFixedArray(ctx, d.File, d.Layout.Addr, l.len)
	case message.ExtensibleArray:
		l.array, l.len, err = openExtensibleArray(ctx, d.File, d.Layout.Addr)
	default:
		if d.Layout.Index == message.SingleChunk && count > 1 || !d.Layout.HasSize && l.len > d.File.Size()/d.ChunkSize {
			err = d.File.Damaged("chunk", d.Layout.Addr, "there is no room for %d chunks", count)
		}
	}
	return l, err
}

func (l *linear) Find(ctx context.Context, position []int) (Chunk, error) {
	var i uint64
	for k, axis := range l.axes {
		i = i*uint64(l.counts[k]) + uint64(position[axis])
	}
	switch {
	case i >= l.len:
		return unwritten, nil
	case l.array == nil:
		return l.inRow(i), nil
	}
	entries, n, err := l.array.run(ctx, i)
	if err != nil || entries == nil {
		return unwritten, err
	}
	return l.decodeEntry(entries[:uint64(len(entries))/n]), nil
}

// inRow returns a chunk of the single or the implicit index.
func (l *linear) inRow(i uint64) Chunk {
	if l.Layout.HasSize {
		return Chunk{l.Layout.Addr, l.Layout.Size, l.Layout.Skipped}
	}
	return Chunk{Addr: l.Layout.Addr + wire.Addr(i*l.ChunkSize), Size: l.ChunkSize}
}

func (l *linear) position(i uint64) []int {
	position := make([]int, len(l.axes))
	for k := len(l.axes) - 1; k > 0; k-- {
		position[l.axes[k]], i = int(i%uint64(l.counts[k])), i/uint64(l.counts[k])
	}
	position[l.axes[0]] = int(i)
	return position
}

func (l *linear) Each(ctx context.Context, visit func([]int, Chunk) error) (err error) {
	if l.array == nil {
		for i := uint64(0); i < l.len && err == nil; i++ {
			err = visit(l.position(i), l.inRow(i))
		}
		return err
	}
	// Each run takes at least one bit of the file, unless its blocks overlap.
	for i, bits := uint64(0), uint64(0); i < l.len && err == nil; {
		var entries []byte
		var n uint64
		if entries, n, err = l.array.run(ctx, i); err != nil {
			return err
		}
		bits += 1 + 8*uint64(len(entries))
		if bits/8 > l.File.Size() {
			return l.File.Damaged("chunk index", l.Layout.Addr, "its parts overlap")
		}
		size := uint64(len(entries)) / n
		for k := uint64(0); entries != nil && k < min(n, l.len-i) && err == nil; k++ {
			if c := l.decodeEntry(entries[k*size:][:size]); c.Addr != wire.Undefined {
				err = visit(l.position(i+k), c)
			}
		}
		i += min(n, l.len-i)
	}
	return err
}

// pages is how both kinds of array store a block of entries. A small block has
// them between a prefix and a checksum. A large one has nothing between those,
// and then pages of entries, each with a checksum.
type pages struct {
	file               *wire.File
	what               string
	entrySize, pageLen uint64
}

func (p pages) count(entries uint64) uint64 { return (entries + p.pageLen - 1) / p.pageLen }

// inBlock returns the entries from i on of a small block of n.
func (p pages) inBlock(ctx context.Context, signature string, addr wire.Addr, prefix, n, i uint64) ([]byte, uint64, error) {
	c := p.file.Checked(ctx, p.what, addr, prefix+n*p.entrySize)
	c.Signature(signature)
	c.Skip(int(prefix+i*p.entrySize) - len(signature))
	return c.Rest(), n - i, c.Err
}

// inPage is inBlock for a large block. written has a bit for each of its pages,
// from bit number first.
func (p pages) inPage(ctx context.Context, addr wire.Addr, prefix, n, i uint64, written []byte, first uint64) ([]byte, uint64, error) {
	page := i / p.pageLen
	n, i = min(n-page*p.pageLen, p.pageLen), i%p.pageLen
	if bit := first + page; written[bit/8]&(0x80>>(bit%8)) == 0 {
		return nil, n - i, ctx.Err()
	}
	return p.inBlock(ctx, "", addr+wire.Addr(prefix+wire.ChecksumSize+page*(p.pageLen*p.entrySize+wire.ChecksumSize)), 0, n, i)
}

// maxPageBits keeps the size of a page from overflowing.
const maxPageBits = 32
