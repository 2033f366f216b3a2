package codec

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
)

// scaleOffset is HDF5's filter that stores each number as its distance from the
// chunk's minimum, in as few bits as the largest needs. The distances of floats
// are first multiplied by a power of ten and rounded. It only decodes.
type scaleOffset struct {
	length, size     int // elements in a chunk, and bytes in one
	float, bigEndian bool
	// scale is the power of ten.
	scale float64
	// If hasFill is set, a distance of all ones stands for fill.
	fill    uint64
	hasFill bool
	// inactive is set where integers were asked to keep all their bits. Their
	// chunks have no header.
	inactive bool
}

// scaleOffsetHeader is the size of what precedes the distances: their width in
// four bytes, the size of the minimum in one, and the minimum in sixteen.
const scaleOffsetHeader = 21

func newScaleOffset(f Filter) (chunk.Codec, error) {
	const decimalScaling, integerScaling = 0, 2
	method, factor := f.value(0, 0), f.signed(1)
	s := scaleOffset{
		length: f.value(2, 0), float: f.value(3, 0) == 1, size: f.value(4, 0),
		bigEndian: f.value(6, 0) == 1, hasFill: f.value(7, 0) == 1,
	}
	wanted := 8
	if s.hasFill {
		wanted += (min(s.size, 8) + 3) / 4
	}
	isFloat := s.float && method == decimalScaling && (s.size == 4 || s.size == 8)
	isInteger := !s.float && method == integerScaling && slices.Contains([]int{1, 2, 4, 8}, s.size)
	if len(f.Values) < wanted || !isFloat && !isInteger {
		return nil, f.invalid()
	}
	for i, word := range f.Values[8:wanted] {
		s.fill |= uint64(word) << (32 * i)
	}
	if s.float {
		// Parsing rounds as C's pow does, which math.Pow10 does not. Out of range
		// it gives infinity, also as pow does.
		s.scale, _ = strconv.ParseFloat(fmt.Sprint("1e", factor), 8*s.size)
	}
	s.inactive = isInteger && factor == 8*s.size
	return s, nil
}

func (scaleOffset) Encode(_, _ []byte) ([]byte, error) { return nil, cannotEncode("scaleoffset") }

func (s scaleOffset) Decode(buf, src []byte, limit int) ([]byte, error) {
	switch {
	case s.inactive:
		return unchanged(buf, src, limit)
	case s.length > limit/s.size:
		return nil, chunk.ErrOverrun
	case len(src) < scaleOffsetHeader:
		return nil, fmt.Errorf("scaleoffset: %w", errCutShort)
	}
	width, minimum := clamped(le.Uint32(src)), le.Uint64(src[5:])
	if src[4] < 8 {
		minimum &= 1<<(8*src[4]) - 1
	}
	src = src[scaleOffsetHeader:]
	if width > 8*s.size {
		return nil, errors.New("scaleoffset: the header gives more bits than an element has")
	}
	if int64(width)*int64(s.length) > 8*int64(len(src)) {
		return nil, fmt.Errorf("scaleoffset: %w", errCutShort)
	}
	out, r := chunk.Sized(buf, s.length*s.size), bitReader{src: src}
	if width == 8*s.size {
		// Nothing could be saved, so these are the numbers themselves. They are in
		// the byte order of the machine that wrote them, which the file does not say.
		copy(out, src)
		if s.bigEndian {
			for element := range slices.Chunk(out, s.size) {
				slices.Reverse(element)
			}
		}
		return out, nil
	}
	for element := range slices.Chunk(out, s.size) {
		putUint(element, s.restore(r.read(width), width, minimum), s.bigEndian)
	}
	return out, nil
}

// restore returns the bits of the number at a distance from minimum.
func (s *scaleOffset) restore(distance uint64, width int, minimum uint64) uint64 {
	switch {
	case s.hasFill && distance == 1<<width-1:
		return s.fill
	case !s.float:
		return minimum + distance
	case s.size == 4:
		return uint64(math.Float32bits(float32(distance)/float32(s.scale) + math.Float32frombits(uint32(minimum))))
	}
	return math.Float64bits(float64(distance)/s.scale + math.Float64frombits(minimum))
}
