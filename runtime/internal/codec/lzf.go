package codec

import (
	"errors"

	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
)

const (
	lzfMaxLiteral  = 32
	lzfMinRepeat   = 3
	lzfMaxRepeat   = 2 + 7 + 255
	lzfMaxDistance = 1 << 13
	lzfHashBits    = 14
)

var errLZF = errors.New("lzf: the data is damaged")

// LZF is the compression that h5py has built in.
//
// A stream is a run of items that each start with a control byte. Below 32, that
// many bytes plus one follow as they are. Otherwise its top three bits, extended
// by another byte when all set, are the length less two of a repeat, and its low
// five and the next byte are how far back that starts, less one.
type LZF struct{}

// Encode implements [chunk.Codec].
func (LZF) Encode(buf, src []byte) ([]byte, error) {
	out, done := buf[:0], 0
	literals := func(end int) {
		for done < end {
			n := min(end-done, lzfMaxLiteral)
			out = append(append(out, byte(n-1)), src[done:done+n]...)
			done += n
		}
	}
	var last [1 << lzfHashBits]int32
	for at := 0; at+lzfMinRepeat <= len(src); {
		hash := (uint32(src[at])<<16 | uint32(src[at+1])<<8 | uint32(src[at+2])) * 0x9e3779b1 >> (32 - lzfHashBits)
		from, n := int(last[hash]), 0
		last[hash] = int32(at)
		for from < at && at-from <= lzfMaxDistance && n < lzfMaxRepeat && at+n < len(src) && src[from+n] == src[at+n] {
			n++
		}
		if n < lzfMinRepeat {
			at++
			continue
		}
		literals(at)
		back := at - from - 1
		out = append(out, byte(min(n-2, 7)<<5|back>>8))
		if n-2 >= 7 {
			out = append(out, byte(n-2-7))
		}
		out = append(out, byte(back))
		at += n
		done = at
	}
	literals(len(src))
	return out, nil
}

// Decode implements [chunk.Codec].
func (LZF) Decode(buf, src []byte, limit int) ([]byte, error) {
	out := buf[:0]
	for len(src) > 0 {
		control := int(src[0])
		n, itemSize := control>>5+2, 2
		if control < lzfMaxLiteral {
			n, itemSize = control+1, control+2
		} else if control>>5 == 7 && len(src) > 1 {
			n, itemSize = n+int(src[1]), 3
		}
		switch {
		case itemSize > len(src):
			return nil, errLZF
		case n > limit-len(out):
			return nil, chunk.ErrOverrun
		case control < lzfMaxLiteral:
			out = append(out, src[1:itemSize]...)
		default:
			from := len(out) - 1 - (control&31<<8 | int(src[itemSize-1]))
			if from < 0 {
				return nil, errLZF
			}
			for end := len(out) + n; len(out) < end; { // a repeat may overlap itself
				out = append(out, out[from:min(len(out), from+end-len(out))]...)
			}
		}
		src = src[itemSize:]
	}
	return out, nil
}
