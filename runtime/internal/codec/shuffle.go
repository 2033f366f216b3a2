package codec

import "github.com/hdmfgen/hdmfgen/runtime/internal/chunk"

// Shuffle is the codec that stores the first byte of every element, then the
// second, and so on. Its value is the size of an element. Bytes that are left
// over stay at the end.
type Shuffle int

// Encode implements [chunk.Codec].
func (s Shuffle) Encode(buf, src []byte) ([]byte, error) {
	dst, size := chunk.Sized(buf, len(src)), max(int(s), 1)
	n, done := len(src)/size, 0
	switch size {
	case 1:
		done = copy(dst, src)
	case 2:
		done = split2(dst[:n], dst[n:2*n], src)
	case 4:
		done = split4(dst, src, n)
	}
	for b := 0; b < size && done < n; b++ {
		plane := dst[b*n : (b+1)*n]
		for i := done; i < n; i++ {
			plane[i] = src[i*size+b]
		}
	}
	copy(dst[n*size:], src[n*size:])
	return dst, nil
}

// Decode implements [chunk.Codec].
func (s Shuffle) Decode(buf, src []byte, limit int) ([]byte, error) {
	if len(src) > limit {
		return nil, chunk.ErrOverrun
	}
	dst, size := chunk.Sized(buf, len(src)), max(int(s), 1)
	n, done := len(src)/size, 0
	switch size {
	case 1:
		done = copy(dst, src)
	case 2:
		done = join2(dst, src[:n], src[n:2*n])
	case 4:
		done = join4(dst, src, n)
	}
	for b := 0; b < size && done < n; b++ {
		plane := src[b*n : (b+1)*n]
		for i := done; i < n; i++ {
			dst[i*size+b] = plane[i]
		}
	}
	copy(dst[n*size:], src[n*size:])
	return dst, nil
}

// The kernels below move eight elements at a time in 64-bit words, and return
// how many elements they dealt with.

// exchange swaps the bits of b under mask with those of a that lie shift higher.
func exchange(a, b, mask uint64, shift uint) (uint64, uint64) {
	t := (a>>shift ^ b) & mask
	return a ^ t<<shift, b ^ t
}

// unzip returns the even and the odd bytes of the 16 in a and b.
func unzip(a, b uint64) (even, odd uint64) {
	a, b = exchange(a, b, 0x00000000ffffffff, 32)
	a, b = exchange(a, b, 0x0000ffff0000ffff, 16)
	return exchange(a, b, 0x00ff00ff00ff00ff, 8)
}

// zip is the reverse of unzip.
func zip(even, odd uint64) (a, b uint64) {
	a, b = exchange(even, odd, 0x00ff00ff00ff00ff, 8)
	a, b = exchange(a, b, 0x0000ffff0000ffff, 16)
	return exchange(a, b, 0x00000000ffffffff, 32)
}

func split2(low, high, src []byte) (i int) {
	for ; i+8 <= len(low); i += 8 {
		in := src[2*i : 2*i+16 : 2*i+16]
		a, b := exchange(le.Uint64(in), le.Uint64(in[8:]), 0x00000000ffffffff, 32)
		a, b = exchange(a, b, 0x0000ffff0000ffff, 16)
		a, b = exchange(a, b, 0x00ff00ff00ff00ff, 8)
		le.PutUint64(low[i:i+8:i+8], a)
		le.PutUint64(high[i:i+8:i+8], b)
	}
	return i
}

func join2(dst, low, high []byte) (i int) {
	for ; i+8 <= len(low); i += 8 {
		a, b := exchange(le.Uint64(low[i:i+8:i+8]), le.Uint64(high[i:i+8:i+8]), 0x00ff00ff00ff00ff, 8)
		a, b = exchange(a, b, 0x0000ffff0000ffff, 16)
		a, b = exchange(a, b, 0x00000000ffffffff, 32)
		out := dst[2*i : 2*i+16 : 2*i+16]
		le.PutUint64(out, a)
		le.PutUint64(out[8:], b)
	}
	return i
}

func split4(dst, src []byte, n int) (i int) {
	for ; i+8 <= n; i += 8 {
		in := src[4*i : 4*i+32 : 4*i+32]
		even0, odd0 := unzip(le.Uint64(in), le.Uint64(in[8:]))
		even1, odd1 := unzip(le.Uint64(in[16:]), le.Uint64(in[24:]))
		b0, b2 := unzip(even0, even1)
		b1, b3 := unzip(odd0, odd1)
		le.PutUint64(dst[i:], b0)
		le.PutUint64(dst[n+i:], b1)
		le.PutUint64(dst[2*n+i:], b2)
		le.PutUint64(dst[3*n+i:], b3)
	}
	return i
}

func join4(dst, src []byte, n int) (i int) {
	for ; i+8 <= n; i += 8 {
		even0, even1 := zip(le.Uint64(src[i:]), le.Uint64(src[2*n+i:]))
		odd0, odd1 := zip(le.Uint64(src[n+i:]), le.Uint64(src[3*n+i:]))
		w0, w1 := zip(even0, odd0)
		w2, w3 := zip(even1, odd1)
		out := dst[4*i : 4*i+32 : 4*i+32]
		le.PutUint64(out, w0)
		le.PutUint64(out[8:], w1)
		le.PutUint64(out[16:], w2)
		le.PutUint64(out[24:], w3)
	}
	return i
}
