package codec

import "errors"

var errBloscLZ = errors.New("blosclz: the block is damaged")

// decodeBloscLZ decodes Blosc's own variant of FastLZ, which must fill dst. A
// control byte below 32 starts a run of literals. Any other starts a match, with
// a length in its top three bits and the top of a distance in the rest.
func decodeBloscLZ(dst, src []byte) error {
	const longLength, farDistance = 7, 1<<13 - 1
	out, short := 0, false
	next := func() int {
		short = len(src) == 0
		if short {
			return 0
		}
		b := src[0]
		src = src[1:]
		return int(b)
	}
	for control := next() & 31; !short; control = next() {
		if control < 32 {
			n := control + 1
			if n > len(src) || n > len(dst)-out {
				return errBloscLZ
			}
			out += copy(dst[out:], src[:n])
			src = src[n:]
			continue
		}
		length := control>>5 + 2
		for more := control>>5 == longLength; more && length <= len(dst); {
			b := next()
			length, more = length+b, b == 255
		}
		distance := control&31<<8 | next()
		if distance == farDistance {
			distance += next()<<8 | next()
		}
		from := out - distance - 1
		if short || from < 0 || length > len(dst)-out {
			return errBloscLZ
		}
		// A match may overlap its own output, and then repeats.
		for end := out + length; out < end; {
			out += copy(dst[out:end], dst[from:out])
		}
	}
	if out != len(dst) {
		return errBloscLZ
	}
	return nil
}
