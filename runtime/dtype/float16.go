package dtype

import (
	"math"
	"strconv"
)

// Float16 is an IEEE 754 half-precision number, held as its bits. Make one with
// [NewFloat16]: a Go conversion such as Float16(2) sets the bits, not the value.
type Float16 uint16

const (
	halfSign     = 0x8000
	halfInfinity = 0x7c00
	halfQuiet    = 0x0200
	halfFraction = 0x03ff
	// halfShift is how many more bits of fraction a float64 has.
	halfShift = 42
)

// NewFloat16 returns the Float16 nearest to f, with ties to even. A number too
// large for it becomes an infinity.
func NewFloat16(f float64) Float16 {
	bits := math.Float64bits(f)
	sign := Float16(bits>>48) & halfSign
	f = math.Abs(f)
	switch {
	case math.IsNaN(f):
		return sign | halfInfinity | halfQuiet | Float16(bits>>halfShift)&halfFraction
	case f >= 65520:
		return sign | halfInfinity
	case f < 0x1p-14:
		return sign | Float16(math.RoundToEven(f*0x1p24))
	}
	bits = math.Float64bits(f) - (1023-15)<<52
	bits += 1<<(halfShift-1) - 1 + bits>>halfShift&1 // a carry rightly raises the exponent
	return sign | Float16(bits>>halfShift)
}

// Float32 returns the value of h, exactly.
func (h Float16) Float32() float32 {
	sign, rest := uint32(h&halfSign)<<16, uint32(h&^halfSign)
	switch {
	case rest >= halfInfinity:
		return math.Float32frombits(sign | 0xff<<23 | rest<<13)
	case rest <= halfFraction:
		return math.Float32frombits(sign | math.Float32bits(float32(rest)*0x1p-24))
	}
	return math.Float32frombits(sign | (rest<<13 + (127-15)<<23))
}

// String returns the shortest decimal that [NewFloat16] turns back into h.
func (h Float16) String() string {
	f := float64(h.Float32())
	for digits := range 5 {
		short, err := strconv.ParseFloat(strconv.FormatFloat(f, 'e', digits, 64), 64)
		if err == nil && NewFloat16(short) == h {
			f = short
			break
		}
	}
	return strconv.FormatFloat(f, 'g', -1, 64)
}
