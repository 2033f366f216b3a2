package codec

import (
	"fmt"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
)

// nbit is HDF5's filter that drops the padding of numbers that use fewer bits
// than their size. It only decodes, and leaves the padding zero.
type nbit struct {
	length int // elements in a chunk
	// element is nil if the type has no padding, and the data is stored as it is.
	element *nbitType
}

// nbitType is the part of a datatype that the filter's settings describe: a
// number, an array, a compound, or bytes that are kept whole.
type nbitType struct {
	class, size int
	// A number has precision bits, of which the lowest is bit shift.
	precision, shift int
	bigEndian        bool
	// members are those of a compound, or the one element type of an array.
	members []*nbitType
	// offset is the place of a member in its compound.
	offset int
}

const (
	nbitNumber = 1 + iota
	nbitArray
	nbitCompound
	nbitBytes

	nbitMaxDepth = 64
)

// newNBit reads the settings: their count, whether nothing is packed, the
// length of a chunk, and then the datatype.
func newNBit(f Filter) (chunk.Codec, error) {
	if f.value(1, 0) != 0 {
		return nbit{}, nil
	}
	at := 2
	next := func() int {
		at++
		return f.value(at, -1)
	}
	element := parseNBitType(next, 0)
	if element == nil {
		return nil, f.invalid()
	}
	return nbit{length: f.value(2, 0), element: element}, nil
}

// parseNBitType returns nil for a type that is not valid. next returns one
// setting at a time, and then -1.
func parseNBitType(next func() int, depth int) *nbitType {
	t := &nbitType{class: next(), size: next()}
	if t.size < 1 || t.size > chunk.MaxSize || depth > nbitMaxDepth {
		return nil
	}
	switch t.class {
	case nbitNumber:
		t.bigEndian, t.precision, t.shift = next() == 1, next(), next()
		if t.precision < 1 || t.shift < 0 || int64(t.precision)+int64(t.shift) > 8*int64(t.size) {
			return nil
		}
	case nbitArray:
		element := parseNBitType(next, depth+1)
		if element == nil || t.size%element.size != 0 {
			return nil
		}
		t.members = []*nbitType{element}
	case nbitCompound:
		for range max(next(), 1) {
			offset := next()
			member := parseNBitType(next, depth+1)
			if member == nil || offset > t.size-member.size {
				return nil
			}
			member.offset = offset
			t.members = append(t.members, member)
		}
	case nbitBytes:
	default:
		return nil
	}
	return t
}

func (nbit) Encode(_, _ []byte) ([]byte, error) { return nil, cannotEncode("nbit") }

func (n nbit) Decode(buf, src []byte, limit int) ([]byte, error) {
	if n.element == nil {
		return unchanged(buf, src, limit)
	}
	if n.length > limit/n.element.size {
		return nil, chunk.ErrOverrun
	}
	out, r := chunk.Sized(buf, n.length*n.element.size), &bitReader{src: src}
	clear(out)
	n.element.unpackAll(out, r)
	if r.short {
		return nil, fmt.Errorf("nbit: %w", errCutShort)
	}
	return out, nil
}

// unpackAll fills dst, which is zero, with elements of type t.
func (t *nbitType) unpackAll(dst []byte, r *bitReader) {
	for element := range slices.Chunk(dst, t.size) {
		if r.short {
			return
		}
		switch t.class {
		case nbitNumber:
			t.unpackNumber(element, r)
		case nbitArray:
			t.members[0].unpackAll(element, r)
		case nbitCompound:
			for _, m := range t.members {
				m.unpackAll(element[m.offset:][:m.size], r)
			}
		case nbitBytes:
			for i := range element {
				element[i] = byte(r.read(8))
			}
		}
	}
}

// unpackNumber reads one byte's share of the bits at a time, from the top.
func (t *nbitType) unpackNumber(dst []byte, r *bitReader) {
	for top := int64(t.shift) + int64(t.precision); top > int64(t.shift); {
		bottom := max((top-1)&^7, int64(t.shift))
		i := int(bottom / 8)
		if t.bigEndian {
			i = t.size - 1 - i
		}
		dst[i] = byte(r.read(int(top-bottom)) << (bottom % 8))
		top = bottom
	}
}
