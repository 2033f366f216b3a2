package message

import "github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"

// SameFile is the name by which a virtual dataset draws on its own file.
const SameFile = "."

// Mapping says that the elements Virtual of a virtual dataset are, in row-major
// order, the elements Source of the dataset at Path in File. In both names %%
// stands for %, and %b for the number of a block of an unlimited Virtual.
type Mapping struct {
	File, Path      string
	Source, Virtual Selection
}

// DecodeMappings decodes the object of the global heap that a virtual layout leads to.
func DecodeMappings(c *wire.Cursor) (list []Mapping) {
	const sharedFile, sharedPath, sameFile = 1, 2, 4
	version, n := c.Version(0, 1), c.Length()
	earlier := func() Mapping {
		if i := c.Length(); i < uint64(len(list)) {
			return list[i]
		}
		c.Fail("a source takes its name from a later one")
		return Mapping{}
	}
	for uint64(len(list)) < n && c.Err == nil {
		m, flags := Mapping{File: SameFile}, 0
		if version == 1 {
			flags = c.U8()
		}
		if flags&sharedFile != 0 {
			m.File = earlier().File
		} else if flags&sameFile == 0 {
			m.File = c.Text()
		}
		if flags&sharedPath != 0 {
			m.Path = earlier().Path
		} else {
			m.Path = c.Text()
		}
		m.Source, m.Virtual = DecodeSelection(c), DecodeSelection(c)
		list = append(list, m)
	}
	if sum := wire.Checksum(c.Taken()); c.U32() != sum {
		c.Fail("its checksum is wrong")
	}
	return list
}
