package dtype

import (
	"math"
	"unsafe"
)

// A kernel converts aligned elements in the machine's byte order. It returns
// the index of the first that would change, which it leaves alone, or else -1.
type kernel func(dst, src []byte) int

type integer interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64
}

type float interface{ float32 | float64 }

// kernelFor returns nil if there is no conversion between the types.
func kernelFor(to, from Type, round bool) kernel {
	if to.GoType() == nil || from.GoType() == nil {
		return nil
	}
	isInteger := func(t Type) bool { return t.numberKind() == Int || t.numberKind() == Uint }
	isTime := func(t Type) bool { return t.Kind == Datetime || t.Kind == Timedelta }
	count := Type{Kind: Int, Size: 8}
	switch {
	case to.Kind == Bool && (from.Kind == Bool || isInteger(from)):
		return toBool(from)
	case from.Kind == Bool && isInteger(to):
		return chain(realKernel(to, Type{Kind: Uint, Size: 1}, false), 1, toBool(from), to.Size, 1)
	case isTime(to) && to.Kind == from.Kind:
		return timeKernel(to, from)
	case isTime(to) && isInteger(from):
		return realKernel(count, from, false)
	case isTime(from) && isInteger(to):
		return realKernel(to, count, false)
	case to.Kind == Complex || from.Kind == Complex:
		return complexKernel(to, from, round)
	}
	return realKernel(to, from, round)
}

// realKernel converts between integers and floats.
func realKernel(to, from Type, round bool) kernel {
	switch from.numberKind() {
	case Int:
		return bySize(from.Size, fromInteger[int8], fromInteger[int16], fromInteger[int32], fromInteger[int64])(to, round)
	case Uint:
		return bySize(from.Size, fromInteger[uint8], fromInteger[uint16], fromInteger[uint32], fromInteger[uint64])(to, round)
	case Float:
		return bySize(from.Size, nil, fromHalf, fromFloat[float32], fromFloat[float64])(to, round)
	}
	return nil
}

func bySize[T any](size int, one, two, four, eight T) T {
	switch size {
	case 1:
		return one
	case 2:
		return two
	case 4:
		return four
	}
	return eight
}

func fromInteger[S integer](to Type, round bool) kernel {
	switch to.numberKind() {
	case Int:
		return bySize(to.Size, intToInt[int8, S], intToInt[int16, S], intToInt[int32, S], intToInt[int64, S])
	case Uint:
		return bySize(to.Size, intToInt[uint8, S], intToInt[uint16, S], intToInt[uint32, S], intToInt[uint64, S])
	case Float:
		return bySize(to.Size, nil, toHalf[S], intToFloat[float32, S], intToFloat[float64, S])(round)
	}
	return nil
}

func fromFloat[S float](to Type, round bool) kernel {
	switch to.numberKind() {
	case Int:
		return bySize(to.Size, floatToInt[int8, S], floatToInt[int16, S], floatToInt[int32, S], floatToInt[int64, S])(round)
	case Uint:
		return bySize(to.Size, floatToInt[uint8, S], floatToInt[uint16, S], floatToInt[uint32, S], floatToInt[uint64, S])(round)
	case Float:
		return bySize(to.Size, nil, toHalf[S], floatToFloat[float32, S], floatToFloat[float64, S])(round)
	}
	return nil
}

func fromHalf(to Type, round bool) kernel {
	widen := func(dst, src []byte) int {
		d, s := views[float32, Float16](dst, src)
		for i, h := range s {
			d[i] = h.Float32()
		}
		return -1
	}
	if to.Kind == Float && to.Size == 4 {
		return widen
	}
	return chain(fromFloat[float32](to, round), 4, widen, to.Size, 2)
}

// chain runs first and then second, through blocks of elements of midSize bytes.
func chain(second kernel, midSize int, first kernel, toSize, fromSize int) kernel {
	if first == nil || second == nil {
		return nil
	}
	var mid []byte
	return func(dst, src []byte) int {
		n := len(src) / fromSize
		if need := min(n, blockLen) * midSize; len(mid) < need {
			mid = scratch(need)
		}
		for start := 0; start < n; start += blockLen {
			end := min(start+blockLen, n)
			failed := first(mid[:(end-start)*midSize], src[start*fromSize:end*fromSize])
			if failed >= 0 {
				end = start + failed // an earlier element may yet fail the second step
			}
			if i := second(dst[start*toSize:end*toSize], mid[:(end-start)*midSize]); i >= 0 {
				return start + i
			}
			if failed >= 0 {
				return end
			}
		}
		return -1
	}
}

// views returns dst and src as slices of equal length, which spares the loops
// their bounds checks.
func views[D, S any](dst, src []byte) ([]D, []S) {
	var element S
	n := len(src) / int(unsafe.Sizeof(element))
	return unsafe.Slice((*D)(unsafe.Pointer(unsafe.SliceData(dst))), n),
		unsafe.Slice((*S)(unsafe.Pointer(unsafe.SliceData(src))), n)
}

// bounds returns the least value of T and one more than its greatest.
func bounds[T integer]() (least, beyond float64) {
	var zero T
	span := math.Ldexp(1, 8*int(unsafe.Sizeof(zero)))
	if ^zero < 0 {
		return -span / 2, span / 2
	}
	return 0, span
}

func cast[D, S integer | float](dst, src []byte) int {
	d, s := views[D, S](dst, src)
	for i, v := range s {
		d[i] = D(v)
	}
	return -1
}

func intToInt[D, S integer](dst, src []byte) int {
	d, s := views[D, S](dst, src)
	for i, v := range s {
		w := D(v)
		if S(w) != v || (w < 0) != (v < 0) {
			return i
		}
		d[i] = w
	}
	return -1
}

func intToFloat[D float, S integer](round bool) kernel {
	if round || unsafe.Sizeof(S(0)) < unsafe.Sizeof(D(0)) {
		return cast[D, S]
	}
	_, beyond := bounds[S]()
	return func(dst, src []byte) int {
		d, s := views[D, S](dst, src)
		for i, v := range s {
			w := D(v)
			if w >= D(beyond) || S(w) != v {
				return i
			}
			d[i] = w
		}
		return -1
	}
}

func floatToInt[D integer, S float](round bool) kernel {
	least, beyond := bounds[D]()
	return func(dst, src []byte) int {
		d, s := views[D, S](dst, src)
		for i, v := range s {
			f := float64(v)
			if round {
				f = math.RoundToEven(f)
			}
			w := D(f)
			if f < least || f >= beyond || float64(w) != f {
				return i
			}
			d[i] = w
		}
		return -1
	}
}

func floatToFloat[D, S float](round bool) kernel {
	if unsafe.Sizeof(S(0)) <= unsafe.Sizeof(D(0)) {
		return cast[D, S]
	}
	return func(dst, src []byte) int {
		d, s := views[D, S](dst, src)
		for i, v := range s {
			w := D(v)
			if changed(float64(w), float64(v), round) {
				return i
			}
			d[i] = w
		}
		return -1
	}
}

func toHalf[S integer | float](round bool) kernel {
	return func(dst, src []byte) int {
		d, s := views[Float16, S](dst, src)
		for i, v := range s {
			h := NewFloat16(float64(v))
			if changed(float64(h.Float32()), float64(v), round) {
				return i
			}
			d[i] = h
		}
		return -1
	}
}

// changed reports whether narrowing a float lost more than was allowed.
func changed(after, before float64, round bool) bool {
	return after != before && !math.IsNaN(before) && (!round || math.IsInf(after, 0))
}

func toBool(from Type) kernel {
	return bySize(from.Size, intToBool[uint8], intToBool[uint16], intToBool[uint32], intToBool[uint64])
}

func intToBool[S uint8 | uint16 | uint32 | uint64](dst, src []byte) int {
	d, s := views[uint8, S](dst, src)
	for i, v := range s {
		if v > 1 {
			return i
		}
		d[i] = uint8(v)
	}
	return -1
}

func timeKernel(to, from Type) kernel {
	toStep, toErr := parseUnit(to.Unit)
	fromStep, fromErr := parseUnit(from.Unit)
	if toErr != nil || fromErr != nil {
		return nil
	}
	convert := rescaler(from.Kind, fromStep, toStep)
	return func(dst, src []byte) int {
		d, s := views[int64, int64](dst, src)
		for i, n := range s {
			ok := true
			if n != NaT {
				n, ok = convert(n)
			}
			if !ok {
				return i
			}
			d[i] = n
		}
		return -1
	}
}

// complexKernel converts to or from complex numbers, by way of their parts.
func complexKernel(to, from Type, round bool) kernel {
	part := func(t Type) Type { return Type{Kind: Float, Size: t.Size / 2} }
	switch {
	case from.Kind != Complex:
		return chain(bySize(to.Size/2, nil, nil, addImaginary[float32], addImaginary[float64]),
			to.Size/2, realKernel(part(to), from, round), to.Size, from.Size)
	case to.Kind != Complex:
		return chain(realKernel(to, part(from), round), from.Size/2,
			bySize(from.Size/2, nil, nil, dropImaginary[float32], dropImaginary[float64]), to.Size, from.Size)
	}
	parts := realKernel(part(to), part(from), round)
	return func(dst, src []byte) int { return parts(dst, src) >> 1 } // the shift keeps -1
}

func addImaginary[F float](dst, src []byte) int {
	d, s := views[[2]F, F](dst, src)
	for i, v := range s {
		d[i] = [2]F{v, 0}
	}
	return -1
}

func dropImaginary[F float](dst, src []byte) int {
	d, s := views[F, [2]F](dst, src)
	for i, v := range s {
		if v[1] != 0 {
			return i
		}
		d[i] = v[0]
	}
	return -1
}
