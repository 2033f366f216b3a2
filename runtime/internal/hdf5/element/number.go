package element

// HDF5 lets a number have any width and any layout of bits. One that Go lacks is
// read as the nearest that Go has, and a value must then be exact.

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/message"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

// widest is the most bytes that a number may have.
const widest = 32

// quietNaN has the bits that C gives a NaN, which those of math.NaN are not.
const quietNaN = 0x7ff8 << 48

// integerType also reports whether t is laid out as the type that it returns.
func integerType(t *message.Datatype) (_ dtype.Type, standard bool) {
	if t.Size > widest {
		return Other("integer of %d bytes", t.Size), false
	}
	size := min(1<<bits.Len(uint(t.Size-1)), 8)
	typ := dtype.Type{Kind: dtype.Uint, Size: size, BigEndian: t.BigEndian && size > 1}
	if t.Signed {
		typ.Kind = dtype.Int
	}
	return typ, size == t.Size && t.Precision == 8*size
}

// ieee holds the layouts of the floats that Go has, by their size.
var ieee = map[int]message.FloatFields{
	2: {SignAt: 15, ExponentAt: 10, ExponentSize: 5, MantissaSize: 10, Bias: 15, ImpliedOne: true},
	4: {SignAt: 31, ExponentAt: 23, ExponentSize: 8, MantissaSize: 23, Bias: 127, ImpliedOne: true},
	8: {SignAt: 63, ExponentAt: 52, ExponentSize: 11, MantissaSize: 52, Bias: 1023, ImpliedOne: true},
}

func floatType(t *message.Datatype) (_ dtype.Type, standard bool) {
	f, typ := t.Float, dtype.Type{Kind: dtype.Float, Size: 8, BigEndian: t.BigEndian}
	switch {
	case f == ieee[t.Size]:
		typ.Size = t.Size
		return typ, true
	case t.Size > widest || f.VAX || f.ExponentSize > 24 || f.Bias >= 1<<24:
		return Other("%d-bit float in %d bytes", t.Precision, t.Size), false
	case f.MantissaSize <= 23 && f.ExponentSize <= 8 && f.Bias <= 127 && 1<<f.ExponentSize-2-int(f.Bias) <= 127:
		typ.Size = 4
	}
	return typ, false
}

// bitsOf is the bytes of a number, least significant first, with room to read a
// word from any of them.
type bitsOf [widest + 9]byte

func load(t *message.Datatype, stored []byte) (b bitsOf) {
	copy(b[:], stored[:t.Size])
	if t.BigEndian {
		slices.Reverse(b[:t.Size])
	}
	return b
}

// field returns n bits, at most 64, from bit at.
func (b *bitsOf) field(at, n int) uint64 {
	word := wire.Uint(b[at/8:])>>(at%8) | uint64(b[at/8+8])<<(64-at%8)
	return word & (1<<n - 1)
}

// integerOf returns the value in 64 bits, with its sign if t has one.
func integerOf(t *message.Datatype, stored []byte) (value uint64, exact bool) {
	b, n := load(t, stored), min(t.Precision, 64)
	var sign uint64
	value = b.field(t.BitOffset, n)
	if t.Signed && value>>(n-1) == 1 {
		sign = math.MaxUint64
		value |= sign << n
	}
	for at := 64; at < t.Precision; at += 64 {
		if n := min(t.Precision-at, 64); b.field(t.BitOffset+at, n) != sign>>(64-n) {
			return 0, false
		}
	}
	return value, true
}

func floatOf(t *message.Datatype, stored []byte) (value float64, exact bool) {
	b, f := load(t, stored), &t.Float
	mantissa := new(big.Int)
	for end := f.MantissaSize; end > 0; end -= 64 {
		n := min(end, 64)
		mantissa.Lsh(mantissa, uint(n)).Or(mantissa, new(big.Int).SetUint64(b.field(f.MantissaAt+end-n, n)))
	}
	// point is the bit of the mantissa that counts for 1.
	exponent, point := int(b.field(f.ExponentAt, f.ExponentSize)), f.MantissaSize
	if !f.ImpliedOne {
		point--
	}
	value, exact = math.Float64frombits(quietNaN), true
	switch isSpecial := exponent == 1<<f.ExponentSize-1; {
	case isSpecial && mantissa.SetBit(mantissa, point, 0).Sign() == 0:
		value = math.Inf(1)
	case !isSpecial:
		if f.ImpliedOne && exponent > 0 {
			mantissa.SetBit(mantissa, point, 1)
		}
		x := new(big.Float).SetInt(mantissa)
		var accuracy big.Accuracy
		value, accuracy = x.SetMantExp(x, max(exponent, 1)-int(f.Bias)-point).Float64()
		exact = accuracy == big.Exact
	}
	if b.field(f.SignAt, 1) == 1 {
		value = math.Copysign(value, -1)
	}
	return value, exact
}

// convert puts a stored number that is not packed in dst, which has its width.
func (e *Element) convert(dst, stored []byte) error {
	var word uint64
	var exact bool
	if e.Type.Kind != dtype.Float {
		word, exact = integerOf(e.stored, stored)
	} else {
		var value float64
		value, exact = floatOf(e.stored, stored)
		word = math.Float64bits(value)
		if e.width == 4 { // which floatType has chosen because it holds every value
			word = uint64(math.Float32bits(float32(value)))
		}
	}
	if !exact {
		return fmt.Errorf("%w: a number of %d bits that %s cannot hold exactly", errors.ErrUnsupported, e.stored.Precision, e.Type)
	}
	for i := range dst {
		dst[i] = byte(word >> (8 * i))
	}
	if e.Type.BigEndian {
		slices.Reverse(dst)
	}
	return nil
}
