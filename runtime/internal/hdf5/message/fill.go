package message

import "github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"

// DecodeFill returns the stored element that stands for unwritten ones, or nil
// for zero. A value that is never to be written stands for nothing.
func DecodeFill(c *wire.Cursor) []byte {
	const never = 1
	var when int
	var defined bool
	if c.Version(1, 3) < 3 {
		c.Skip(1) // when space is allocated
		when, defined = c.U8(), c.U8() != 0
	} else {
		flags := c.U8()
		when, defined = flags>>2&3, flags&0x20 != 0
	}
	if !defined || when == never {
		return nil
	}
	return DecodeOldFill(c)
}

// DecodeOldFill is DecodeFill for the message of HDF5 1.4.
func DecodeOldFill(c *wire.Cursor) []byte {
	if size := int32(c.U32()); size > 0 {
		return c.Bytes(int(size))
	}
	return nil
}
