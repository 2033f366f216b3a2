package chunk

import (
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
)

// Copy copies the elements in part from src, which holds the box from, to dst,
// which holds the box to. All three boxes are in the array's coordinates.
func Copy(t dtype.Type, dst driver.Data, to driver.Box, src driver.Data, from, part driver.Box) {
	if t.Plain() {
		size := t.ItemSize()
		runs(to, from, part, func(d, s, n int) { copy(dst.Bytes[d*size:(d+n)*size], src.Bytes[s*size:]) })
		return
	}
	runs(to, from, part, func(d, s, n int) { dst.Slice(t, d, d+n).CopyFrom(src.Slice(t, s, s+n)) })
}

// Fill sets the elements in part of dst, which holds the box to, to the one
// element in value. The zero Data stands for zeros and empty strings.
func Fill(t dtype.Type, dst driver.Data, to, part driver.Box, value driver.Data) {
	if t.Plain() {
		size := t.ItemSize()
		runs(to, to, part, func(d, _, n int) { repeat(dst.Bytes[d*size:(d+n)*size], value.Bytes) })
		return
	}
	runs(to, to, part, func(d, _, n int) { fillAll(dst.Slice(t, d, d+n), value) })
}

func fillAll(dst, value driver.Data) {
	repeat(dst.Bytes, value.Bytes)
	repeat(dst.Strings, value.Strings)
	repeat(dst.Lists, value.Lists)
	for i, field := range dst.Fields {
		if value.Fields == nil {
			fillAll(field, driver.Data{})
		} else {
			fillAll(field, value.Fields[i])
		}
	}
}

func repeat[E any](dst, pattern []E) {
	if len(pattern) == 0 {
		clear(dst)
		return
	}
	for n := copy(dst, pattern); n < len(dst); {
		n += copy(dst[n:], dst[:n])
	}
}

// runs calls f for each stretch of part that is unbroken in both a and b, with
// its offset in each and its length, all counted in elements.
func runs(a, b, part driver.Box, f func(inA, inB, n int)) {
	if part.Len() == 0 {
		return
	}
	outer, n := len(part.Count), 1
	for outer > 0 {
		outer--
		n *= part.Count[outer]
		if part.Count[outer] != a.Count[outer] || part.Count[outer] != b.Count[outer] {
			break
		}
	}
	var walk func(axis, inA, inB int)
	walk = func(axis, inA, inB int) {
		if axis == outer {
			f(inA, inB, n)
			return
		}
		stepA, stepB := driver.Box{Count: a.Count[axis+1:]}.Len(), driver.Box{Count: b.Count[axis+1:]}.Len()
		for i := range part.Count[axis] {
			walk(axis+1, inA+i*stepA, inB+i*stepB)
		}
	}
	walk(0, offset(a, part.Start), offset(b, part.Start))
}
