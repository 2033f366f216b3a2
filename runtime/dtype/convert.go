package dtype

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"reflect"
	"unsafe"
)

// ErrLossy is matched by the error of a conversion that would change a value.
var ErrLossy = errors.New("conversion would change a value")

// LossError tells which element [Convert] stopped at. It matches [ErrLossy].
type LossError struct {
	// Index counts elements from the start of the source.
	Index int
	// Value is the element, in the Go type of From.
	Value    any
	From, To Type
}

// Error names the element, its value and both types.
func (e *LossError) Error() string {
	return fmt.Sprintf("%v: element %d is the %v %v, which %v cannot hold", ErrLossy, e.Index, e.From, e.Value, e.To)
}

// Unwrap returns [ErrLossy].
func (e *LossError) Unwrap() error { return ErrLossy }

// Convert turns the packed elements in src into elements of another type in dst,
// which has room for just as many. The two may be the same memory if the types
// have one size, and must not overlap otherwise.
//
// Types that differ only in byte order keep every bit. Integers, floats and
// complex numbers convert to each other, bools to and from the integers 0 and
// 1, and times to another unit and to and from their counts. An opaque byte is
// a uint8. Any other pair fails with [errors.ErrUnsupported].
//
// Where a value would change, Convert stops with a [*LossError] and leaves dst
// partly written. With round set, a number becomes the nearest float or
// integer instead, but one that is out of range still fails.
func Convert(dst []byte, to Type, src []byte, from Type, round bool) error {
	toSize, fromSize := to.ItemSize(), from.ItemSize()
	if !to.Plain() || !from.Plain() || toSize == 0 || fromSize == 0 {
		return cannotConvert(to, from)
	}
	if len(src)%fromSize != 0 || len(dst) != len(src)/fromSize*toSize {
		return fmt.Errorf("cannot convert %d bytes of %v to %d bytes of %v", len(src), from, len(dst), to)
	}
	if sameBits(to, from) {
		copy(dst, src)
		if to.BigEndian != from.BigEndian {
			swap(dst, to.wordSize())
		}
		return nil
	}
	k := kernelFor(to, from, round)
	if k == nil {
		return cannotConvert(to, from)
	}
	if i := run(k, dst, to, src, from); i >= 0 {
		return &LossError{Index: i, Value: valueOf(src[i*fromSize:][:fromSize], from), From: from, To: to}
	}
	return nil
}

func cannotConvert(to, from Type) error {
	return unsupported(fmt.Sprintf("cannot convert %v to %v", from, to))
}

// sameBits reports whether the types differ at most in byte order. Bools are
// left out, because Go's must be checked to be 0 or 1.
func sameBits(a, b Type) bool {
	switch a.Kind {
	case Bool:
		return false
	case Struct, Array:
		return a.Equal(b)
	}
	return a.numberKind() == b.numberKind() && a.Size == b.Size && (a.Unit == b.Unit || a.Unit == "" || b.Unit == "")
}

// numberKind is the Kind, with an opaque byte taken for a uint8.
func (t Type) numberKind() Kind {
	if t.Kind == Opaque && t.Size == 1 {
		return Uint
	}
	return t.Kind
}

// wordSize is the width of the parts that byte order applies to.
func (t Type) wordSize() int {
	switch t.Kind {
	case Complex:
		return t.Size / 2
	case Opaque:
		return 1
	}
	return t.Size
}

var bigEndianHost = binary.NativeEndian.Uint16([]byte{0, 1}) == 1

// foreign reports whether elements need their bytes swapped on this machine.
func (t Type) foreign() bool { return t.wordSize() > 1 && t.BigEndian != bigEndianHost }

// inPlace reports whether a kernel can work on b as it is.
func inPlace(b []byte, t Type) bool {
	return !t.foreign() && uintptr(unsafe.Pointer(unsafe.SliceData(b)))%uintptr(t.wordSize()) == 0
}

// blockLen is how many elements a scratch buffer holds, few enough to stay in
// the CPU's cache.
const blockLen = 2048

// run applies k and returns its result. Where a side is unaligned or in the
// other byte order, it goes through a scratch buffer in blocks.
func run(k kernel, dst []byte, to Type, src []byte, from Type) int {
	dstReady, srcReady := inPlace(dst, to), inPlace(src, from)
	if dstReady && srcReady {
		return k(dst, src)
	}
	n := len(src) / from.Size
	in, out := scratch(min(n, blockLen)*from.Size), scratch(min(n, blockLen)*to.Size)
	for start := 0; start < n; start += blockLen {
		end := min(start+blockLen, n)
		s, d := src[start*from.Size:end*from.Size], dst[start*to.Size:end*to.Size]
		if !srcReady {
			s = reorder(in[:len(s)], s, from)
		}
		staged := d
		if !dstReady {
			staged = out[:len(d)]
		}
		if i := k(staged, s); i >= 0 {
			return start + i
		}
		if !dstReady {
			reorder(d, staged, to)
		}
	}
	return -1
}

// scratch returns n bytes that are aligned for any number.
func scratch(n int) []byte {
	words := make([]uint64, (n+7)/8)
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), n)
}

// reorder copies src to dst, between t's byte order and the machine's.
func reorder(dst, src []byte, t Type) []byte {
	copy(dst, src)
	if t.foreign() {
		swap(dst, t.wordSize())
	}
	return dst
}

// swap reverses each word of b, eight bytes at a time as far as it can.
func swap(b []byte, wordSize int) {
	le := binary.LittleEndian
	switch wordSize {
	case 2:
		const low = 0x00ff00ff00ff00ff
		for ; len(b) >= 8; b = b[8:] {
			v := le.Uint64(b)
			le.PutUint64(b, v&low<<8|v>>8&low)
		}
		for ; len(b) >= 2; b = b[2:] {
			b[0], b[1] = b[1], b[0]
		}
	case 4:
		for ; len(b) >= 8; b = b[8:] {
			le.PutUint64(b, bits.RotateLeft64(bits.ReverseBytes64(le.Uint64(b)), 32))
		}
		if len(b) == 4 {
			le.PutUint32(b, bits.ReverseBytes32(le.Uint32(b)))
		}
	case 8:
		for ; len(b) >= 8; b = b[8:] {
			le.PutUint64(b, bits.ReverseBytes64(le.Uint64(b)))
		}
	}
}

// valueOf returns one element as a Go value.
func valueOf(element []byte, t Type) any {
	if t.Kind == Bool {
		return element[0] // it is only ever reported for being neither 0 nor 1
	}
	v := reflect.New(t.GoType())
	reorder(unsafe.Slice((*byte)(v.UnsafePointer()), t.Size), element, t)
	return v.Elem().Interface()
}
