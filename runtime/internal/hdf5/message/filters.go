package message

import (
	"bytes"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/codec"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

// maxFilters is how many a chunk's mask has bits for.
const maxFilters = 32

// Filters are those of a dataset, in the order in which they encode. They are
// what driver.Storage.Native holds for HDF5.
type Filters []codec.Filter

// DecodeFilters decodes a filter pipeline message.
func DecodeFilters(c *wire.Cursor) (list Filters) {
	const firstNamed = 256
	version, n := c.Version(1, 2), c.U8()
	if version == 1 {
		c.Skip(6)
	}
	if n > maxFilters {
		c.Fail("it has %d filters", n)
	}
	for len(list) < n && c.Err == nil {
		f, nameSize := codec.Filter{ID: c.U16()}, 0
		if version == 1 || f.ID >= firstNamed {
			nameSize = c.U16()
		}
		c.Skip(2) // whether a writer may leave it out
		count := c.U16()
		name, _, _ := bytes.Cut(c.Bytes(nameSize), []byte{0})
		f.Name = string(name)
		for len(f.Values) < count && c.Err == nil {
			f.Values = append(f.Values, c.U32())
		}
		if version == 1 {
			c.Skip(count % 2 * 4)
		}
		list = append(list, f)
	}
	return list
}

// Report describes the filters in s. It leaves out their stored names, so that
// two datasets that are stored alike have equal reports.
func (list Filters) Report(s *driver.Storage) {
	s.Compression = driver.NoCompression
	if len(list) == 0 {
		return
	}
	native := slices.Clone(list)
	for i, f := range list {
		native[i].Name = ""
		switch f.ID {
		case codec.FilterShuffle:
			s.Shuffle = true
		case codec.FilterFletcher32:
			s.Checksum = true
		default:
			s.Compression, s.Level = codec.FilterName(f.ID), 0
			if f.ID == codec.FilterGzip && len(f.Values) > 0 {
				s.Level = int(f.Values[0])
			}
		}
	}
	s.Native = native
}
