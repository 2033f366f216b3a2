package chunk

import "math/bits"

// This file is a short cut for what Zlib makes of noisy samples: blocks of
// Huffman-coded bytes with no matches, which the library decodes at half the
// speed. It leaves everything else to the library, errors included.

const (
	maxCodeLength = 15
	tableBits     = 12
	endOfBlock    = 256
	blockStored   = 0
	blockDynamic  = 2
)

// inflateLiterals decodes the blocks without matches that a DEFLATE stream
// begins with, as far as they fit in dst. It returns how many bytes it wrote and
// read up to the last place from which another decoder can go on.
func inflateLiterals(dst, src []byte) (written, read int) {
	r, out := bitReader{src: src}, 0
	var code huffman
	for ok := true; ok && r.take(1) == 0; {
		switch r.take(2) {
		case blockStored:
			r.at = (r.at + 7) &^ 7
			n, check, start := r.take(16), r.take(16), r.at/8
			if ok = n^check == 0xffff && start+n <= len(src) && n <= len(dst)-out; ok {
				out += copy(dst[out:], src[start:start+n])
				r.at += 8 * n
				written, read = out, start+n
			}
		case blockDynamic:
			if ok = code.readLiteralCode(&r); ok {
				out, ok = code.decodeLiterals(dst, out, &r)
			}
		default:
			ok = false
		}
	}
	return written, read
}

// bitReader reads from the lowest bit up, and gives ones past the end.
type bitReader struct {
	src []byte
	at  int // in bits
}

// peek returns at least the next 57 bits.
func (r *bitReader) peek() uint64 {
	if i := r.at >> 3; i+8 <= len(r.src) {
		return le.Uint64(r.src[i:]) >> (r.at & 7)
	}
	tail := [8]byte{255, 255, 255, 255, 255, 255, 255, 255}
	copy(tail[:], r.src[min(r.at>>3, len(r.src)):])
	return le.Uint64(tail[:]) >> (r.at & 7)
}

func (r *bitReader) take(n int) int {
	v := int(r.peek() & (1<<n - 1))
	r.at += n
	return v
}

// huffman is a canonical Huffman code.
type huffman struct {
	// table gives the one or two bytes that the next tableBits bits begin with,
	// as count<<24 | bytes<<8 | bits. Other codes have 0.
	table [1 << tableBits]uint32
	// codes has the code of each of symbols, as it is read, and lengths its length.
	codes   [endOfBlock + 1]uint16
	lengths [endOfBlock + 1]uint8
	// counts has the number of codes of each length, and symbols is in their order.
	counts  [maxCodeLength + 1]int
	symbols [endOfBlock + 1]uint16
}

// build reports whether the code with these lengths is complete.
func (h *huffman) build(lengths []uint8) bool {
	h.counts = [maxCodeLength + 1]int{}
	for _, n := range lengths {
		h.counts[n]++
	}
	var nextCode, nextPlace [maxCodeLength + 2]int
	for n := 1; n <= maxCodeLength; n++ {
		nextCode[n+1], nextPlace[n+1] = (nextCode[n]+h.counts[n])<<1, nextPlace[n]+h.counts[n]
	}
	if nextCode[maxCodeLength+1] != 2<<maxCodeLength {
		return false
	}
	for symbol, n := range lengths {
		if n > 0 {
			i := nextPlace[n]
			h.symbols[i], h.lengths[i], h.codes[i] = uint16(symbol), n, bits.Reverse16(uint16(nextCode[n]))>>(16-n)
			nextCode[n]++
			nextPlace[n]++
		}
	}
	return true
}

// fillTable goes from narrow tables to wide ones. Each is the one before twice
// over, with the bytes and the pairs of bytes whose codes are just that wide.
func (h *huffman) fillTable() {
	var starts [tableBits + 2]int // of the symbols of each length
	h.table[0] = 0
	for width := 1; width <= tableBits; width++ {
		starts[width+1] = starts[width] + h.counts[width]
		copy(h.table[1<<(width-1):], h.table[:1<<(width-1)])
		for i := range starts[width+1] {
			first, code, n := uint32(h.symbols[i]), int(h.codes[i]), int(h.lengths[i])
			if first == endOfBlock {
				continue
			}
			if n == width {
				h.table[code] = 1<<24 | first<<8 | uint32(width)
			}
			for j := starts[width-n]; j < starts[width-n+1]; j++ {
				if second := uint32(h.symbols[j]); second != endOfBlock {
					h.table[code|int(h.codes[j])<<n] = 2<<24 | second<<16 | first<<8 | uint32(width)
				}
			}
		}
	}
}

// next decodes one symbol, bit by bit.
func (h *huffman) next(r *bitReader) int {
	ahead, code, place := r.peek(), 0, 0
	for n := 1; ; n, ahead = n+1, ahead>>1 {
		if code = code<<1 | int(ahead&1); code < h.counts[n] {
			r.at += n
			return int(h.symbols[place+code])
		}
		code, place = code-h.counts[n], place+h.counts[n]
	}
}

// readLiteralCode reads a block's header, if it allows no matches.
func (h *huffman) readLiteralCode(r *bitReader) bool {
	if lengthCodes, distanceCodes := r.take(5), r.take(5); lengthCodes != 0 || distanceCodes != 0 {
		return false
	}
	// The lengths of the codes are themselves coded, with three kinds of repeat.
	order := [...]int{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}
	var header [len(order)]uint8
	for _, symbol := range order[:4+r.take(4)] {
		header[symbol] = uint8(r.take(3))
	}
	if !h.build(header[:]) {
		return false
	}
	const total = endOfBlock + 2 // with the one unused distance
	lengths := make([]uint8, 0, 2*total)
	for len(lengths) < total {
		length, times := uint8(h.next(r)), 1
		switch {
		case length == 16 && len(lengths) == 0:
			return false
		case length == 16:
			length, times = lengths[len(lengths)-1], 3+r.take(2)
		case length == 17:
			length, times = 0, 3+r.take(3)
		case length == 18:
			length, times = 0, 11+r.take(7)
		}
		for range times {
			lengths = append(lengths, length)
		}
	}
	return len(lengths) == total && lengths[total-1] <= 1 && h.build(lengths[:total-1])
}

// decodeLiterals decodes one block to dst[out:], and returns where it ended.
func (h *huffman) decodeLiterals(dst []byte, out int, r *bitReader) (end int, ok bool) {
	h.fillTable()
	for {
		out, r.at = h.decodeShort(dst, out, r.src, r.at)
		symbol := h.next(r)
		if symbol == endOfBlock || out == len(dst) || r.at > 8*len(r.src) {
			return out, symbol == endOfBlock
		}
		dst[out] = byte(symbol)
		out++
	}
}

// decodeShort decodes until it meets a code that is not in the table, or comes
// near the end of either buffer. Each look-up waits for the one before, which is
// why taking two bytes at once pays. It may scribble just past what it decodes.
func (h *huffman) decodeShort(dst []byte, out int, src []byte, at int) (int, int) {
	const mask = 1<<tableBits - 1
	table := &h.table
	for out+16 <= len(dst) && at>>3+8 <= len(src) {
		ahead, room := le.Uint64(src[at>>3:])>>(at&7), (*[16]byte)(dst[out:])
		a := table[ahead&mask]
		ahead >>= a & 63
		b := table[ahead&mask]
		ahead >>= b & 63
		c := table[ahead&mask]
		ahead >>= c & 63
		d := table[ahead&mask]
		// An entry of 0 takes no bits and gives no bytes, and so do those after it.
		le.PutUint16(room[:], uint16(a>>8))
		le.PutUint16(room[a>>24&7:], uint16(b>>8))
		le.PutUint16(room[(a>>24+b>>24)&7:], uint16(c>>8))
		le.PutUint16(room[(a>>24+b>>24+c>>24)&7:], uint16(d>>8))
		out += int(a>>24 + b>>24 + c>>24 + d>>24)
		if at += int((a + b + c + d) & 63); d == 0 {
			break
		}
	}
	return out, at
}
