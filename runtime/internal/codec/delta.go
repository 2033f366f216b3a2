package codec

import (
	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
)

// Delta is the filter that stores each integer as its difference from the one
// before.
type Delta struct {
	// Size is the width of the integers in bytes.
	Size      int
	BigEndian bool
}

// Encode implements [chunk.Codec].
func (d Delta) Encode(buf, src []byte) ([]byte, error) {
	out := append(buf[:0], src...)
	d.combine(out, src, -1)
	return out, nil
}

// Decode implements [chunk.Codec].
func (d Delta) Decode(buf, src []byte, limit int) ([]byte, error) {
	if len(src) > limit {
		return nil, chunk.ErrOverrun
	}
	out := append(buf[:0], src...)
	d.combine(out, out, 1)
	return out, nil
}

// combine adds sign times the previous integer of from to each integer of dst.
func (d Delta) combine(dst, from []byte, sign int) {
	lowest, step := 0, 1
	if d.BigEndian {
		lowest, step = d.Size-1, -1
	}
	for at := d.Size; at+d.Size <= len(dst); at += d.Size {
		carry := 0
		for b := range d.Size {
			i := at + lowest + b*step
			carry += int(dst[i]) + sign*int(from[i-d.Size])
			dst[i], carry = byte(carry), carry>>8
		}
	}
}
