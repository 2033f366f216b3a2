package wire

import (
	"encoding/binary"
	"math/bits"
)

// ChecksumSize is the width of a stored checksum.
const ChecksumSize = 4

// Verify checks b, which was read from addr and ends with its checksum.
func (f *File) Verify(what string, addr Addr, b []byte) error {
	n := len(b) - ChecksumSize
	if n < 0 || Checksum(b[:n]) != binary.LittleEndian.Uint32(b[n:]) {
		return f.Damaged(what, addr, "its checksum is wrong")
	}
	return nil
}

// Checksum is Bob Jenkins's hash lookup3, which guards the newer structures and
// orders the names in their indexes.
func Checksum(data []byte) uint32 {
	a := 0xdeadbeef + uint32(len(data))
	b, c := a, a
	if len(data) == 0 {
		return c
	}
	word, rotate := binary.LittleEndian.Uint32, bits.RotateLeft32
	for ; len(data) > 12; data = data[12:] {
		a, b, c = a+word(data), b+word(data[4:]), c+word(data[8:])
		a, c = (a-c)^rotate(c, 4), c+b
		b, a = (b-a)^rotate(a, 6), a+c
		c, b = (c-b)^rotate(b, 8), b+a
		a, c = (a-c)^rotate(c, 16), c+b
		b, a = (b-a)^rotate(a, 19), a+c
		c, b = (c-b)^rotate(b, 4), b+a
	}
	var last [12]byte
	copy(last[:], data)
	a, b, c = a+word(last[:]), b+word(last[4:]), c+word(last[8:])
	c = (c ^ b) - rotate(b, 14)
	a = (a ^ c) - rotate(c, 11)
	b = (b ^ a) - rotate(a, 25)
	c = (c ^ b) - rotate(b, 16)
	a = (a ^ c) - rotate(c, 4)
	b = (b ^ a) - rotate(a, 14)
	return (c ^ b) - rotate(b, 24)
}
