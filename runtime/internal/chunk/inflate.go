package chunk

// This file is a short cut for the common read: a whole DEFLATE stream into a
// buffer that is known to fit. It needs no window of its own and takes two
// noisy bytes at a time, so it needs about two thirds of the library's time. It
// leaves everything unusual to the library, errors included.

const (
	endOfBlock   = 256
	blockStored  = 0
	blockFixed   = 1
	blockDynamic = 2
	// The numbers of symbols for bytes and lengths, and for distances.
	lengthSymbols   = 286
	distanceSymbols = 30
)

// inflate decodes the DEFLATE stream that src begins with, and returns how many
// bytes it wrote and read. It may scribble on the rest of dst.
func inflate(dst, src []byte) (written, read int, ok bool) {
	d := inflater{bitReader: bitReader{src: src}, dst: dst}
	for last := false; !last; {
		last = d.take(1) == 1
		switch d.take(2) {
		case blockStored:
			ok = d.copyStored()
		case blockFixed:
			ok = d.useFixedCodes() && d.decodeBlock()
		case blockDynamic:
			ok = d.readCodes() && d.decodeBlock()
		default:
			ok = false
		}
		if !ok || d.at > 8*len(src) {
			return 0, 0, false
		}
	}
	return d.out, (d.at + 7) / 8, true
}

type inflater struct {
	bitReader
	dst                []byte
	out                int
	lengths, distances huffman
	pairs              pairTable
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

func (d *inflater) copyStored() bool {
	d.at = (d.at + 7) &^ 7
	n, check, start := d.take(16), d.take(16), d.at/8
	if n^check != 0xffff || start+n > len(d.src) || n > len(d.dst)-d.out {
		return false
	}
	d.out += copy(d.dst[d.out:], d.src[start:start+n])
	d.at += 8 * n
	return true
}

func (d *inflater) useFixedCodes() bool {
	var lengths [maxSymbols + 32]uint8
	for i := range lengths {
		switch {
		case i >= maxSymbols:
			lengths[i] = 5
		case i < 144 || i >= 280:
			lengths[i] = 8
		case i < 256:
			lengths[i] = 9
		default:
			lengths[i] = 7
		}
	}
	return d.lengths.build(lengths[:maxSymbols]) && d.distances.build(lengths[maxSymbols:])
}

// readCodes reads the header of a block that has codes of its own.
func (d *inflater) readCodes() bool {
	lengthCodes, distanceCodes := endOfBlock+1+d.take(5), 1+d.take(5)
	// The lengths of the codes are themselves coded, with three kinds of repeat.
	order := [...]int{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}
	var header [len(order)]uint8
	for _, symbol := range order[:4+d.take(4)] {
		header[symbol] = uint8(d.take(3))
	}
	if lengthCodes > lengthSymbols || distanceCodes > distanceSymbols || !d.lengths.build(header[:]) {
		return false
	}
	lengths := make([]uint8, 0, 2*maxSymbols)
	for len(lengths) < lengthCodes+distanceCodes {
		symbol, n := d.lengths.next(d.peek())
		d.at += n
		length, times := uint8(symbol), 1
		switch {
		case symbol > 18, symbol == 16 && len(lengths) == 0:
			return false
		case symbol == 16:
			length, times = lengths[len(lengths)-1], 3+d.take(2)
		case symbol == 17:
			length, times = 0, 3+d.take(3)
		case symbol == 18:
			length, times = 0, 11+d.take(7)
		}
		for range times {
			lengths = append(lengths, length)
		}
	}
	return len(lengths) == lengthCodes+distanceCodes && d.lengths.build(lengths[:lengthCodes]) && d.distances.build(lengths[lengthCodes:])
}

// span is the least value of a length or distance symbol, and how many more bits it takes.
type span struct{ base, bits uint16 }

var lengthSpans, distanceSpans = func() (lengths [lengthSymbols - endOfBlock - 1]span, distances [distanceSymbols]span) {
	for i, base := 0, uint16(3); i < len(lengths); i++ {
		lengths[i] = span{base, uint16(max(i/4-1, 0))}
		base += 1 << lengths[i].bits
	}
	lengths[len(lengths)-1] = span{258, 0}
	for i, base := 0, uint16(1); i < len(distances); i++ {
		distances[i] = span{base, uint16(max(i/2-1, 0))}
		base += 1 << distances[i].bits
	}
	return lengths, distances
}()

// decodeBlock decodes symbols up to the end of a block.
func (d *inflater) decodeBlock() bool {
	d.pairs.fill(&d.lengths)
	for d.at <= 8*len(d.src) {
		d.decodeShort()
		symbol, n := d.lengths.next(d.peek())
		d.at += n
		switch {
		case symbol == endOfBlock:
			return true
		case symbol >= lengthSymbols || d.out == len(d.dst):
			return false
		case symbol < endOfBlock:
			d.dst[d.out] = byte(symbol)
			d.out++
			continue
		}
		s := lengthSpans[symbol-endOfBlock-1]
		length := int(s.base) + d.take(int(s.bits))
		if symbol, n = d.distances.next(d.peek()); symbol >= distanceSymbols {
			return false
		}
		d.at += n
		from := d.out - int(distanceSpans[symbol].base) - d.take(int(distanceSpans[symbol].bits))
		if from < 0 || length > len(d.dst)-d.out {
			return false
		}
		d.out = copyMatch(d.dst, from, d.out, length)
	}
	return false
}

// copyMatch copies length bytes from dst[from:] to dst[out:], which may overlap
// them, and returns where they end.
func copyMatch(dst []byte, from, out, length int) int {
	for end := out + length; out < end; {
		out += copy(dst[out:end], dst[from:out])
	}
	return out
}

// decodeShort decodes until it meets a long code, the end of the block or
// anything wrong, or comes near the end of either buffer. Each look-up waits for
// the one before, which is why taking two bytes at once pays.
func (d *inflater) decodeShort() {
	const mask, longest = 1<<pairBits - 1, 258
	dst, src, out, at := d.dst, d.src, d.out, d.at
	for out+longest+8 <= len(dst) && at>>3+8 <= len(src) {
		ahead := le.Uint64(src[at>>3:]) >> (at & 7)
		if a := d.pairs[ahead&mask]; a != 0 {
			room := (*[16]byte)(dst[out:])
			ahead >>= a & 63
			b := d.pairs[ahead&mask]
			ahead >>= b & 63
			c := d.pairs[ahead&mask]
			ahead >>= c & 63
			e := d.pairs[ahead&mask]
			// An entry of 0 takes no bits and gives no bytes, and so do those after it.
			le.PutUint16(room[:], uint16(a>>8))
			le.PutUint16(room[a>>24&7:], uint16(b>>8))
			le.PutUint16(room[(a>>24+b>>24)&7:], uint16(c>>8))
			le.PutUint16(room[(a>>24+b>>24+c>>24)&7:], uint16(e>>8))
			out, at = out+int(a>>24+b>>24+c>>24+e>>24), at+int((a+b+c+e)&63)
			continue
		}
		code := d.lengths.short[ahead&shortMask]
		i := uint(code>>4) - endOfBlock - 1
		if i >= uint(len(lengthSpans)) {
			break
		}
		s, used := lengthSpans[i], code&15
		length := int(s.base) + int(ahead>>used&(1<<(s.bits&15)-1))
		used += s.bits
		if code = d.distances.short[ahead>>(used&63)&shortMask]; code == 0 || code>>4 >= distanceSymbols {
			break
		}
		s, used = distanceSpans[code>>4], used+code&15
		from := out - int(s.base) - int(ahead>>(used&63)&(1<<(s.bits&15)-1))
		if from < 0 {
			break
		}
		if at += int(used + s.bits); out-from < 8 || length > 32 {
			out = copyMatch(dst, from, out, length)
			continue
		}
		for done := 0; done < length; done += 8 {
			le.PutUint64(dst[out+done:], le.Uint64(dst[from+done:]))
		}
		out += length
	}
	d.out, d.at = out, at
}
