package filetree

import (
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
)

// manyReferences is the length from which an attribute of references is made
// with its object, as nulls at first, because only then can HDF5 find it room.
const manyReferences = 256

// SplitAttrs returns the attributes to make an object with, and those to set
// once the targets of references exist. The first may be attrs itself.
func SplitAttrs(attrs []driver.Attr) (now, later []driver.Attr) {
	refers := func(a driver.Attr) bool { return a.Type.Contains(dtype.Reference) }
	if !slices.ContainsFunc(attrs, refers) {
		return attrs, nil
	}
	for _, a := range attrs {
		if refers(a) {
			later = append(later, a)
			if a.Data.Len(a.Type) < manyReferences {
				continue
			}
			a.Data = driver.NewData(a.Type, a.Data.Len(a.Type))
		}
		now = append(now, a)
	}
	return now, later
}
