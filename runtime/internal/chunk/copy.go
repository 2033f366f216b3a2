package chunk

import (
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
)

// Copy copies the elements in part from src, which holds the box from, to dst,
// which holds the box to. All three boxes are in the array's coordinates.
func Copy(t dtype.Type, dst driver.Data, to driver.Box, src driver.Data, from, part driver.Box) {
	driver.CopyBox(t, dst, to.Count, startIn(to, part), src, from.Count, startIn(from, part), part.Count)
}

// startIn returns where part starts, counted from the start of box.
func startIn(box, part driver.Box) []int {
	start := make([]int, len(part.Start))
	for axis := range start {
		start[axis] = part.Start[axis] - box.Start[axis]
	}
	return start
}

// Fill sets the elements in part of dst, which holds the box to, to the one
// element in value. The zero Data stands for zeros and empty strings.
func Fill(t dtype.Type, dst driver.Data, to, part driver.Box, value driver.Data) {
	if part.Len() == 0 {
		return
	}
	if contiguous(to, part) {
		at := offset(to, part.Start)
		fillAll(dst.Slice(t, at, at+part.Len()), value)
		return
	}
	filled := alloc(t, part.Len())
	defer Release(filled.Bytes)
	fillAll(filled, value)
	Copy(t, dst, to, filled, part, part)
}

// alloc returns room for n elements of type t, whose content is unknown.
func alloc(t dtype.Type, n int) driver.Data {
	if t.Plain() {
		return driver.Data{Bytes: Buffer(n * t.ItemSize())}
	}
	return driver.NewData(t, n)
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
