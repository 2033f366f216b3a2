package codec

import "math/bits"

// bitReader reads numbers of any width from bytes, highest bit first. Past the
// end it gives zeros and sets short, so that callers can check once in a while.
type bitReader struct {
	src []byte
	// word has count unread bits at its top, and zeros below them.
	word  uint64
	count int
	short bool
}

func (r *bitReader) refill() {
	for ; r.count <= 56 && len(r.src) > 0; r.count += 8 {
		r.word |= uint64(r.src[0]) << (56 - r.count)
		r.src = r.src[1:]
	}
}

// read returns the next n bits, of which there are at most 64.
func (r *bitReader) read(n int) uint64 {
	if n > 32 {
		high := r.read(n - 32)
		return high<<32 | r.read(32)
	}
	if r.count < n {
		r.refill()
		if r.count < n {
			r.short, r.count = true, n
		}
	}
	value := r.word >> (64 - n)
	r.word, r.count = r.word<<n, r.count-n
	return value
}

// unary reads zeros up to a one, and returns how many there were.
func (r *bitReader) unary() (zeros uint64) {
	for r.word == 0 {
		zeros, r.count = zeros+uint64(r.count), 0
		if len(r.src) == 0 {
			r.short = true
			return 0
		}
		r.refill()
	}
	n := bits.LeadingZeros64(r.word)
	r.word, r.count = r.word<<(n+1), r.count-n-1
	return zeros + uint64(n)
}

// putUint stores value in all of dst, which has at most eight bytes.
func putUint(dst []byte, value uint64, bigEndian bool) {
	for i := range dst {
		if bigEndian {
			i = len(dst) - 1 - i
		}
		dst[i], value = byte(value), value>>8
	}
}
