package index

import (
	"context"

	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

// fixedArray is the index of a dataset with no unlimited axis: one block of entries.
type fixedArray struct {
	pages
	len   uint64
	block wire.Addr
}

// openFixedArray reads the header of an array that must have n entries.
func openFixedArray(ctx context.Context, f *wire.File, addr wire.Addr, n uint64) (array, error) {
	a := &fixedArray{pages: pages{file: f, what: "fixed array"}}
	c := f.Checked(ctx, a.what, addr, uint64(8+f.LengthSize+f.OffsetSize))
	c.Signature("FAHD")
	c.Version(0, 0)
	c.Skip(1) // whether chunks are filtered, which the size of an entry tells too
	entrySize, pageBits := c.U8(), c.U8()
	a.entrySize, a.pageLen, a.len, a.block = uint64(entrySize), 1<<pageBits, c.Length(), c.Addr()
	if entrySize < f.OffsetSize || pageBits > maxPageBits || a.len < n || a.len >= 1<<55 {
		c.Fail("it cannot hold %d chunks", n)
	}
	return a, c.Err
}

func (a *fixedArray) run(ctx context.Context, i uint64) ([]byte, uint64, error) {
	prefix := uint64(6 + a.file.OffsetSize)
	switch {
	case a.block == wire.Undefined:
		return nil, a.len - i, nil
	case a.len <= a.pageLen:
		return a.inBlock(ctx, "FADB", a.block, prefix, a.len, i)
	}
	bitmapSize := (a.count(a.len) + 7) / 8
	c := a.file.Checked(ctx, a.what, a.block, prefix+bitmapSize)
	c.Signature("FADB")
	c.Skip(int(prefix) - 4)
	if c.Err != nil {
		return nil, 0, c.Err
	}
	return a.inPage(ctx, a.block, prefix+bitmapSize, a.len, i, c.Rest(), 0)
}
