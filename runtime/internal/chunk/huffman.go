package chunk

import "math/bits"

const (
	maxCodeLength = 15
	maxSymbols    = 288
	shortBits     = 10
	shortMask     = 1<<shortBits - 1
	pairBits      = 12
)

// huffman is a canonical Huffman code.
type huffman struct {
	// short gives the symbol that the next shortBits bits begin with, as
	// symbol<<4 | bits. Longer codes have 0.
	short [1 << shortBits]uint16
	// codes has the code of each of symbols, as it is read, and lengths its length.
	codes   [maxSymbols]uint16
	lengths [maxSymbols]uint8
	// counts has the number of codes of each length, and symbols is in their order.
	counts  [maxCodeLength + 1]int
	symbols [maxSymbols]uint16
}

// build reports whether these lengths make a code: a complete one, one of a
// single bit, or none at all.
func (h *huffman) build(lengths []uint8) bool {
	h.counts = [maxCodeLength + 1]int{}
	for _, n := range lengths {
		h.counts[n]++
	}
	var nextCode, nextPlace [maxCodeLength + 2]int
	for n := 1; n <= maxCodeLength; n++ {
		nextCode[n+1], nextPlace[n+1] = (nextCode[n]+h.counts[n])<<1, nextPlace[n]+h.counts[n]
	}
	if used := len(lengths) - h.counts[0]; nextCode[maxCodeLength+1] != 2<<maxCodeLength && (used > 1 || used != h.counts[1]) {
		return false
	}
	clear(h.short[:])
	for symbol, n := range lengths {
		if n == 0 {
			continue
		}
		i, code := nextPlace[n], bits.Reverse16(uint16(nextCode[n]))>>(16-n)
		h.symbols[i], h.lengths[i], h.codes[i] = uint16(symbol), n, code
		nextCode[n]++
		nextPlace[n]++
		for ; n <= shortBits && code <= shortMask; code += 1 << n {
			h.short[code] = uint16(symbol)<<4 | uint16(n)
		}
	}
	return true
}

// next returns the symbol that ahead begins with, or maxSymbols if there is
// none, and the length of its code.
func (h *huffman) next(ahead uint64) (symbol, n int) {
	if code := h.short[ahead&shortMask]; code != 0 {
		return int(code >> 4), int(code & 15)
	}
	code, place := 0, 0
	for n = 1; n <= maxCodeLength; n, ahead = n+1, ahead>>1 {
		if code = code<<1 | int(ahead&1); code < h.counts[n] {
			return int(h.symbols[place+code]), n
		}
		code, place = code-h.counts[n], place+h.counts[n]
	}
	return maxSymbols, 0
}

// pairTable gives the one or two bytes that the next pairBits bits begin with,
// as count<<24 | bytes<<8 | bits. Other codes have 0.
type pairTable [1 << pairBits]uint32

// fill goes from narrow tables to wide ones. Each is the one before twice over,
// with the bytes and the pairs of bytes whose codes are just that wide.
func (t *pairTable) fill(h *huffman) {
	var starts [pairBits + 2]int // of the symbols of each length
	t[0] = 0
	for width := 1; width <= pairBits; width++ {
		starts[width+1] = starts[width] + h.counts[width]
		copy(t[1<<(width-1):], t[:1<<(width-1)])
		for i := range starts[width+1] {
			first, code, n := uint32(h.symbols[i]), int(h.codes[i]), int(h.lengths[i])
			if first >= endOfBlock {
				continue
			}
			if n == width {
				t[code] = 1<<24 | first<<8 | uint32(width)
			}
			for j := starts[width-n]; j < starts[width-n+1]; j++ {
				if second := uint32(h.symbols[j]); second < endOfBlock {
					t[code|int(h.codes[j])<<n] = 2<<24 | second<<16 | first<<8 | uint32(width)
				}
			}
		}
	}
}
