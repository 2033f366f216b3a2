package memory

import (
	"iter"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
)

// run is n elements in a row, with their position in an array and in a box.
type run struct{ inArray, inBox, n int }

// runs yields the unbroken stretches of box, a part of an array of that shape.
func runs(shape []int, box driver.Box) iter.Seq[run] {
	return func(yield func(run) bool) {
		n, outer := 1, len(shape)
		for outer > 0 {
			outer--
			if n *= box.Count[outer]; box.Count[outer] != shape[outer] {
				break
			}
		}
		for inBox, total := 0, box.Len(); inBox < total; inBox += n {
			inArray, stride, rest := 0, 1, inBox
			for i := len(shape) - 1; i >= 0; i-- {
				inArray += (box.Start[i] + rest%box.Count[i]) * stride
				rest /= box.Count[i]
				stride *= shape[i]
			}
			if !yield(run{inArray, inBox, n}) {
				return
			}
		}
	}
}

// assign is [driver.Data.CopyFrom], except that sequences are copied too.
func assign(dst, src driver.Data) {
	copy(dst.Bytes, src.Bytes)
	copy(dst.Strings, src.Strings)
	for i := range dst.Fields {
		assign(dst.Fields[i], src.Fields[i])
	}
	for i := range dst.Lists {
		dst.Lists[i] = clone(src.Lists[i])
	}
}

func clone(d driver.Data) driver.Data {
	d = driver.Data{
		Bytes: slices.Clone(d.Bytes), Strings: slices.Clone(d.Strings),
		Fields: slices.Clone(d.Fields), Lists: slices.Clone(d.Lists),
	}
	for _, parts := range [][]driver.Data{d.Fields, d.Lists} {
		for i := range parts {
			parts[i] = clone(parts[i])
		}
	}
	return d
}

// join appends the elements of tail to d.
func join(d, tail driver.Data) driver.Data {
	d.Bytes = append(d.Bytes, tail.Bytes...)
	d.Strings = append(d.Strings, tail.Strings...)
	d.Lists = append(d.Lists, tail.Lists...)
	for i := range d.Fields {
		d.Fields[i] = join(d.Fields[i], tail.Fields[i])
	}
	return d
}
