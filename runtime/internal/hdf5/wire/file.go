// Package wire is the bottom of the HDF5 format: addresses, bounded and cached
// reads, the fields of a structure, and checksums. The packages above it decode
// one structure to a file, as the HDF5 File Format Specification 4.0 lays it out.
//
// No stored number is trusted. Every read is checked against the size of the
// file before memory is set aside for it.
package wire

import (
	"context"
	"fmt"
	"math"
)

// Addr is a place in a file, counted from the superblock.
type Addr uint64

// Undefined is the address of what has no place yet.
const Undefined Addr = math.MaxUint64

// Source holds the bytes of a file. Its methods fill p or fail, and are safe
// for concurrent use.
type Source interface {
	Size() int64
	// ReadAt reads metadata, whose neighbours are likely to be wanted next.
	ReadAt(ctx context.Context, p []byte, offset int64) error
	// ReadBulk reads contents, which are passed through once.
	ReadBulk(ctx context.Context, p []byte, offset int64) error
}

// Growing is a Source that can tell its present size, for [File.Follow].
type Growing interface{ SizeNow() int64 }

const (
	pageSize = 16 << 10
	// A file keeps at most this many pages, and this many blocks of up to maxBlock bytes.
	keptPages, keptBlocks, maxBlock = 512, 64, 256 << 10
)

// File reads the structures of one file. It is safe for concurrent use.
type File struct {
	// OffsetSize and LengthSize are the widths of stored addresses and lengths.
	OffsetSize, LengthSize int

	source Source
	base   int64
	size   uint64
	pages  Table[block]
	blocks Table[block]
	// growing is the source too, while the file is followed.
	growing Growing
}

// block is some bytes that never change, with the place and stored size that
// they came from.
type block struct {
	addr  Addr
	size  uint64
	bytes []byte
}

// NewFile returns the file whose superblock is at base in source.
func NewFile(source Source, base int64) *File {
	size := uint64(source.Size() - base)
	return &File{
		OffsetSize: 8, LengthSize: 8, source: source, base: base, size: size,
		pages: NewTable[block](int(min(size/pageSize+2, keptPages))), blocks: NewTable[block](keptBlocks),
	}
}

// Follow is for a file that libhdf5 may be writing in its SWMR mode. That changes
// structures in place, each after those that it leads to. So they must be read in
// the opposite order, and from now on none is cached.
func (f *File) Follow() { f.growing, _ = f.source.(Growing) }

// IsFollowed reports whether bytes may differ when they are read again.
func (f *File) IsFollowed() bool { return f.growing != nil }

// Size returns the address of the end of the file.
func (f *File) Size() uint64 {
	if f.growing != nil {
		return uint64(f.growing.SizeNow() - f.base)
	}
	return f.size
}

// Offset returns where addr is among the bytes of the source.
func (f *File) Offset(addr Addr) int64 { return f.base + int64(addr) }

// Holds returns an error unless the n bytes at addr are inside the file. Here
// and below, what names the structure for that error.
func (f *File) Holds(what string, addr Addr, n uint64) error {
	if size := f.Size(); uint64(addr) > size || n > size-uint64(addr) || n > math.MaxInt {
		return f.Damaged(what, addr, "%d bytes there do not fit in the file", n)
	}
	return nil
}

// Bytes returns n bytes of metadata, which the caller must not change.
func (f *File) Bytes(ctx context.Context, what string, addr Addr, n uint64) ([]byte, error) {
	if err := f.Holds(what, addr, n); err != nil || n == 0 {
		return nil, err
	}
	if n > 4*pageSize || f.IsFollowed() {
		b := make([]byte, n)
		return b, f.explain(what, addr, f.source.ReadAt(ctx, b, f.Offset(addr)))
	}
	rest, err := f.Ahead(ctx, what, addr)
	if err != nil {
		return nil, err
	} else if uint64(len(rest)) >= n {
		return rest[:n:n], nil
	}
	b := make([]byte, n)
	return b, f.copyPages(ctx, what, b, addr)
}

// Ahead returns the bytes from addr that are at hand together, at least one.
func (f *File) Ahead(ctx context.Context, what string, addr Addr) ([]byte, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if err := f.Holds(what, addr, 1); err != nil {
		return nil, err
	}
	if f.IsFollowed() {
		return f.Bytes(ctx, what, addr, min(pageSize/4, f.Size()-uint64(addr)))
	}
	offset := f.Offset(addr)
	number := offset / pageSize
	page := f.pages.Get(uint64(number))
	if page == nil || page.addr != Addr(number) {
		page = &block{addr: Addr(number), bytes: make([]byte, min(pageSize, f.Offset(Addr(f.size))-number*pageSize))}
		if err := f.source.ReadAt(ctx, page.bytes, number*pageSize); err != nil {
			return nil, f.explain(what, addr, err)
		}
		f.pages.Put(uint64(number), page)
	}
	return page.bytes[offset%pageSize:], nil
}

func (f *File) copyPages(ctx context.Context, what string, dst []byte, addr Addr) error {
	for done := 0; done < len(dst); {
		rest, err := f.Ahead(ctx, what, addr+Addr(done))
		if err != nil {
			return err
		}
		done += copy(dst[done:], rest)
	}
	return nil
}

// ReadInto fills dst with contents of a dataset.
func (f *File) ReadInto(ctx context.Context, what string, dst []byte, addr Addr) error {
	if err := f.Holds(what, addr, uint64(len(dst))); err != nil {
		return err
	}
	if len(dst) <= pageSize/4 { // small contents lie among the metadata, and each other
		return f.copyPages(ctx, what, dst, addr)
	}
	return f.explain(what, addr, f.source.ReadBulk(ctx, dst, f.Offset(addr)))
}

// Remember returns what load makes of the n bytes at addr, and saves checking
// or decoding them again while they are in use.
func (f *File) Remember(addr Addr, n uint64, load func() ([]byte, error)) ([]byte, error) {
	if b := f.blocks.Get(addr.Hash()); b != nil && b.addr == addr && b.size == n {
		return b.bytes, nil
	}
	b, err := load()
	if err == nil && len(b) <= maxBlock && !f.IsFollowed() {
		f.blocks.Put(addr.Hash(), &block{addr, n, b})
	}
	return b, err
}

// Hash spreads addresses over a [Table].
func (a Addr) Hash() uint64 { return uint64(a) * 0x9e3779b97f4a7c15 >> 32 }

func (f *File) explain(what string, addr Addr, err error) error {
	if err != nil {
		return fmt.Errorf("reading the %s at offset %d: %w", what, f.Offset(addr), err)
	}
	return nil
}
