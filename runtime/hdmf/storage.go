package hdmf

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/internal/array"
)

// StorageOption says how an array or blob is to be stored. One that is wrong, or
// that the backend lacks, fails the write until another of its kind follows.
type StorageOption struct {
	kind  string
	apply func(s *array.Style, shape []int) error
}

// With sets how the array is stored from the next write on, and returns it. The
// choice holds for every view of it. Without one, an array that was read keeps
// its chunks and compression, and a new one gets the backend's default: no
// compression in HDF5, and zstd in Zarr.
func (a *Array[T]) With(options ...StorageOption) *Array[T] {
	restyle(a.untyped(), options)
	return a
}

func restyle(h holder, options []StorageOption) {
	storeOf(h).Edit(func(c *array.Contents) {
		for _, o := range options {
			if o.apply != nil {
				c.Style = o.added(c)
			} else if o.kind == resetKind {
				c.Style = nil
			}
		}
	})
}

// added returns the style of c with the option applied.
func (o StorageOption) added(c *array.Contents) *array.Style {
	s := array.Style{Storage: c.Storage, Mistakes: map[string]error{}}
	if c.Style != nil {
		s.Storage, s.Type = c.Style.Storage, c.Style.Type
		maps.Copy(s.Mistakes, c.Style.Mistakes)
	}
	// A compressor that only the source's backend knows cannot be asked for by name.
	if s.Storage.Native != nil && !slices.Contains([]string{driver.NoCompression, driver.Gzip, driver.Zstd}, s.Storage.Compression) {
		s.Storage.Compression, s.Storage.Level = driver.Gzip, 0
	}
	s.Storage.Native = nil
	delete(s.Mistakes, o.kind)
	if err := o.apply(&s, c.Shape); err != nil {
		s.Mistakes[o.kind] = err
	}
	return &s
}

const resetKind = "reset"

// ResetStorage takes back every option given since the array was made or last stored.
func ResetStorage() StorageOption { return StorageOption{kind: resetKind} }

// Chunks sets the shape of a chunk, the unit of compression and of reading. The
// default is about 1 MiB.
func Chunks(shape ...int) StorageOption {
	return StorageOption{"chunks", func(s *array.Style, of []int) error {
		if len(shape) != len(of) || len(shape) == 0 || slices.Min(shape) < 1 {
			return fmt.Errorf("chunks of %v do not suit the shape %v: they need a length of 1 or more for each dimension", shape, of)
		}
		s.Storage.Chunks = slices.Clone(shape)
		return nil
	}}
}

// Gzip compresses each chunk, at a level from 1 (fastest) to 9 (smallest).
func Gzip(level int) StorageOption { return compression(driver.Gzip, level, 9) }

// Zstd compresses each chunk, at a level from 1 to 22. To read it from HDF5, Python
// needs the package hdf5plugin.
func Zstd(level int) StorageOption { return compression(driver.Zstd, level, 22) }

func compression(name string, level, most int) StorageOption {
	return StorageOption{"compression", func(s *array.Style, _ []int) error {
		if level < 1 || level > most {
			return fmt.Errorf("the level of %s runs from 1 to %d, and %d was given", name, most, level)
		}
		s.Storage.Compression, s.Storage.Level = name, level
		return nil
	}}
}

// Uncompressed stores the elements as they are.
func Uncompressed() StorageOption {
	return StorageOption{"compression", func(s *array.Style, _ []int) error {
		s.Storage.Compression, s.Storage.Level, s.Storage.Shuffle = driver.NoCompression, 0, false
		return nil
	}}
}

// Shuffle groups the bytes of numbers by significance, which helps compression.
func Shuffle() StorageOption {
	return StorageOption{"shuffle", func(s *array.Style, _ []int) error { s.Storage.Shuffle = true; return nil }}
}

// Checksum guards each chunk: with Fletcher-32 in HDF5, and CRC-32C in Zarr.
func Checksum() StorageOption {
	return StorageOption{"checksum", func(s *array.Style, _ []int) error { s.Storage.Checksum = true; return nil }}
}

// StoredAs sets the stored type by its NumPy typestr, such as ">f4", "|S8" or
// "<M8[ns]". The write fails if that would change a value.
func StoredAs(typestr string) StorageOption {
	return StorageOption{"type", func(s *array.Style, _ []int) error {
		t, err := dtype.Parse(typestr)
		s.Type = &t
		return err
	}}
}
