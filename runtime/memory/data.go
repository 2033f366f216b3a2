package memory

import (
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
)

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
