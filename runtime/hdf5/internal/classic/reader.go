// Package classic reads the most common metadata of HDF5's original format,
// which h5py, MatNWB and this module write, many times faster than libhdf5.
//
// It is only a short cut. For anything unusual or damaged it reports false, and
// the caller asks libhdf5, which has the last word and the error message. The
// exception is some sure damage to attributes, on which libhdf5 can crash.
package classic

import (
	"encoding/binary"
	"io"
)

const (
	pageSize  = 8 << 10
	keptPages = 128
	// maxBlock bounds one header, heap or node.
	maxBlock = 16 << 20
)

// Reader reads a file that does not change. It is not safe for concurrent use.
// The bytes that it returns stay valid, and must not be changed.
type Reader struct {
	file  io.ReaderAt
	size  uint64
	pages [keptPages]page
	heaps map[uint64]heap
	// heapBytes is the size of all of heaps.
	heapBytes int
}

type page struct {
	number uint64
	bytes  []byte
}

// NewReader returns nil unless the file starts with a superblock of version 0
// or 1 and has addresses and lengths of 8 bytes.
func NewReader(file io.ReaderAt, size uint64) *Reader {
	r := &Reader{file: file, size: size, heaps: map[uint64]heap{}}
	b := r.at(0, 16).rest
	if b == nil || string(b[:8]) != "\x89HDF\r\n\x1a\n" || b[8] > 1 || b[13] != 8 || b[14] != 8 {
		return nil
	}
	return r
}

// at returns a cursor over n bytes of the file.
func (r *Reader) at(addr, n uint64) cursor {
	if n > maxBlock || addr >= r.size || n > r.size-addr {
		return cursor{failed: true}
	}
	number, offset := addr/pageSize, addr%pageSize
	if offset+n > pageSize {
		b := r.load(addr, n)
		return cursor{b, b == nil}
	}
	p := &r.pages[number%keptPages]
	if p.bytes == nil || p.number != number {
		*p = page{number, r.load(addr-offset, min(pageSize, r.size-(addr-offset)))}
	}
	if p.bytes == nil {
		return cursor{failed: true}
	}
	return cursor{rest: p.bytes[offset : offset+n]}
}

func (r *Reader) load(addr, n uint64) []byte {
	b := make([]byte, n)
	if got, _ := r.file.ReadAt(b, int64(addr)); got < len(b) {
		return nil
	}
	return b
}

// cursor takes little-endian fields off some bytes. Past their end it gives
// zeros and is marked as failed, so that a caller need check only once.
type cursor struct {
	rest   []byte
	failed bool
}

func (c *cursor) take(n uint64) []byte {
	if n > uint64(len(c.rest)) {
		c.rest, c.failed = nil, true
		return nil
	}
	b := c.rest[:n:n]
	c.rest = c.rest[n:]
	return b
}

// padded takes n bytes, and those that make them up to a multiple of 8.
func (c *cursor) padded(n uint64) []byte {
	b := c.take(n)
	c.take(-n % 8)
	return b
}

func (c *cursor) number(size uint64) uint64 {
	var wide [8]byte
	copy(wide[:], c.take(size))
	return binary.LittleEndian.Uint64(wide[:])
}

// expect takes a signature.
func (c *cursor) expect(signature string) {
	if string(c.take(uint64(len(signature)))) != signature {
		c.rest, c.failed = nil, true
	}
}
