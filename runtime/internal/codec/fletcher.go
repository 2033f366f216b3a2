package codec

import (
	"errors"
	"math/bits"

	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
)

// Fletcher32 is the codec that appends HDF5's Fletcher-32 checksum.
type Fletcher32 struct{}

// Encode implements [chunk.Codec].
func (Fletcher32) Encode(buf, src []byte) ([]byte, error) {
	return le.AppendUint32(append(buf[:0], src...), fletcher32(src)), nil
}

// Decode implements [chunk.Codec].
func (Fletcher32) Decode(buf, src []byte, limit int) ([]byte, error) {
	n := len(src) - 4
	if n < 0 {
		return nil, errors.New("fletcher32: the checksum is missing")
	}
	if n > limit {
		return nil, chunk.ErrOverrun
	}
	// Before version 1.6.3, libhdf5 swapped the bytes in each half of the sum.
	stored, sum := le.Uint32(src[n:]), fletcher32(src[:n])
	if stored != sum && stored != bits.RotateLeft32(bits.ReverseBytes32(sum), 16) {
		return nil, errors.New("fletcher32: the checksum does not match")
	}
	return append(buf[:0], src[:n]...), nil
}

// fletcher32 sums big-endian 16-bit words in ones' complement, so that a sum is
// zero only if every word is.
func fletcher32(data []byte) uint32 {
	var a, b uint64
	for len(data) > 0 {
		block := data[:min(len(data), 1<<16)]
		data = data[len(block):]
		for ; len(block) >= 2; block = block[2:] {
			a += uint64(block[0])<<8 | uint64(block[1])
			b += a
		}
		if len(block) == 1 {
			a += uint64(block[0]) << 8
			b += a
		}
		if a > 0 {
			a, b = (a-1)%0xffff+1, (b-1)%0xffff+1
		}
	}
	return uint32(b<<16 | a)
}
