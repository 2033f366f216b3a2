package wire

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/bits"
)

// Cursor takes the fields of one structure in turn. After the first error every
// field is zero, so a decoder need only look at Err before it acts on them.
type Cursor struct {
	File *File
	// Start is where the structure is, and Err the first error.
	Start Addr
	Err   error

	what  string
	bytes []byte
	taken int
}

// Over returns a cursor over b, which was read from addr.
func (f *File) Over(what string, addr Addr, b []byte) Cursor {
	return Cursor{File: f, Start: addr, what: what, bytes: b}
}

// At returns a cursor over the n bytes at addr.
func (f *File) At(ctx context.Context, what string, addr Addr, n uint64) Cursor {
	b, err := f.Bytes(ctx, what, addr, n)
	return f.cursor(what, addr, b, err)
}

// Near is At for a structure of at most n bytes, which may end the file.
func (f *File) Near(ctx context.Context, what string, addr Addr, n uint64) Cursor {
	if size := f.Size(); uint64(addr) < size {
		n = min(n, size-uint64(addr))
	}
	return f.At(ctx, what, addr, n)
}

// Checked is At for n bytes that are followed by their checksum.
func (f *File) Checked(ctx context.Context, what string, addr Addr, n uint64) Cursor {
	b, err := f.Remember(addr, n, func() ([]byte, error) {
		b, err := f.Bytes(ctx, what, addr, max(n, n+ChecksumSize))
		if err != nil {
			return nil, err
		}
		return b[:n], f.Verify(what, addr, b)
	})
	return f.cursor(what, addr, b, err)
}

func (f *File) cursor(what string, addr Addr, b []byte, err error) Cursor {
	if err != nil {
		b = nil
	}
	return Cursor{File: f, Start: addr, Err: err, what: what, bytes: b}
}

// Fail records damage, unless there is an error already.
func (c *Cursor) Fail(format string, args ...any) {
	if c.Err == nil {
		c.Stop(c.File.Damaged(c.what, c.Start, format, args...))
	}
}

// Refuse records that the structure is sound but cannot be read here.
func (c *Cursor) Refuse(format string, args ...any) {
	c.Stop(fmt.Errorf("%w: the %s at offset %d %s", errors.ErrUnsupported, c.what, c.File.Offset(c.Start), fmt.Sprintf(format, args...)))
}

// Stop records err, unless it is nil or there is an error already.
func (c *Cursor) Stop(err error) {
	if c.Err == nil && err != nil {
		c.Err, c.bytes = err, c.bytes[:c.taken]
	}
}

// Left returns how many bytes remain.
func (c *Cursor) Left() int { return len(c.bytes) - c.taken }

// Taken returns the bytes that have been passed.
func (c *Cursor) Taken() []byte { return c.bytes[:c.taken] }

// Here returns the address of the next field.
func (c *Cursor) Here() Addr { return c.Start + Addr(c.taken) }

// Bytes takes n bytes, or returns nil if there are fewer.
func (c *Cursor) Bytes(n int) []byte {
	if n < 0 || n > c.Left() {
		c.Fail("it ends too soon")
		return nil
	}
	c.taken += n
	return c.bytes[c.taken-n : c.taken : c.taken]
}

// Rest takes all that remains.
func (c *Cursor) Rest() []byte { return c.Bytes(c.Left()) }

// Skip passes n bytes.
func (c *Cursor) Skip(n int) { c.Bytes(n) }

// Uint takes a little-endian number of n bytes.
func (c *Cursor) Uint(n int) uint64 { return Uint(c.Bytes(n)) }

// U8 takes one byte.
func (c *Cursor) U8() int { return int(c.Uint(1)) }

// U16 takes a number of two bytes.
func (c *Cursor) U16() int { return int(c.Uint(2)) }

// U32 takes a number of four bytes.
func (c *Cursor) U32() uint32 { return uint32(c.Uint(4)) }

// Int takes a number of n bytes that must fit an int.
func (c *Cursor) Int(n int) int {
	v := c.Uint(n)
	if v > math.MaxInt {
		c.Fail("the number %d is too large", v)
		return 0
	}
	return int(v)
}

// Limit is Int for a number whose highest value means that there is no limit,
// which it returns as -1.
func (c *Cursor) Limit(n int) int {
	if n > 0 && n <= c.Left() && Uint(c.bytes[c.taken:][:n]) == allOnes(n) {
		c.Skip(n)
		return -1
	}
	return c.Int(n)
}

// Length takes a stored length.
func (c *Cursor) Length() uint64 { return c.Uint(c.File.LengthSize) }

// Addr takes an address.
func (c *Cursor) Addr() Addr { return c.File.Addr(c.Bytes(c.File.OffsetSize)) }

// Text takes a string and the NUL that ends it.
func (c *Cursor) Text() string {
	b := c.Bytes(bytes.IndexByte(c.bytes[c.taken:], 0))
	c.Skip(1)
	return string(b)
}

// Signature takes the letters that start a structure.
func (c *Cursor) Signature(want string) {
	if string(c.Bytes(len(want))) != want {
		c.Fail("it does not start with %s", want)
	}
}

// Version takes a byte that must be from first to last.
func (c *Cursor) Version(first, last int) int {
	v := c.U8()
	if v < first || v > last {
		c.Fail("it has the unknown version %d", v)
	}
	return v
}

// Addr returns the address at the start of b, or Undefined if b is too short.
func (f *File) Addr(b []byte) Addr {
	if len(b) < f.OffsetSize {
		return Undefined
	}
	if v := Uint(b[:f.OffsetSize]); v != allOnes(f.OffsetSize) {
		return Addr(v)
	}
	return Undefined
}

// Uint returns the low 64 bits of the little-endian number b.
func Uint(b []byte) (v uint64) {
	if len(b) >= 8 {
		return binary.LittleEndian.Uint64(b)
	} else if len(b) == 4 {
		return uint64(binary.LittleEndian.Uint32(b))
	}
	for i, c := range b {
		v |= uint64(c) << (8 * i & 63)
	}
	return v
}

func allOnes(n int) uint64 { return 1<<(8*min(n, 8)) - 1 }

// Width returns how many bytes the format gives to a number of at most limit.
func Width(limit uint64) int { return max(bits.Len64(limit)-1, 0)/8 + 1 }

// Padded rounds n up to a multiple of 8.
func Padded(n int) int { return (n + 7) &^ 7 }
