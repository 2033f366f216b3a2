package hdmf

import (
	"fmt"
	"slices"

	"github.com/hdmfgen/hdmfgen/internal/array"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
)

// StorageOption says how an array or blob is to be stored. One that the backend
// lacks fails the write.
type StorageOption struct{ apply func(*array.Contents) error }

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
			if o.apply != nil && c.Err == nil {
				c.Err, c.Restylings = o.apply(c), c.Restylings+1
			}
		}
		if c.Restyled() && c.Storage.Native != nil {
			c.Storage.Native = nil
			// A compressor that only the source's backend knows cannot be asked for by name.
			if !slices.Contains([]string{driver.NoCompression, driver.Gzip, driver.Zstd}, c.Storage.Compression) {
				c.Storage.Compression, c.Storage.Level = driver.Gzip, 0
			}
		}
	})
}

// Chunks sets the shape of a chunk, the unit of compression and of reading. The
// default is about 1 MiB.
func Chunks(shape ...int) StorageOption {
	return StorageOption{func(c *array.Contents) error {
		if len(shape) != len(c.Shape) || len(shape) == 0 || slices.Min(shape) < 1 {
			return fmt.Errorf("chunks of %v do not suit the shape %v: they need a length of 1 or more for each dimension", shape, c.Shape)
		}
		c.Storage.Chunks = slices.Clone(shape)
		return nil
	}}
}

// Gzip compresses each chunk, at a level from 1 (fastest) to 9 (smallest).
func Gzip(level int) StorageOption { return compression(driver.Gzip, level, 9) }

// Zstd compresses each chunk of a Zarr array, at a level from 1 to 22.
func Zstd(level int) StorageOption { return compression(driver.Zstd, level, 22) }

func compression(name string, level, most int) StorageOption {
	return StorageOption{func(c *array.Contents) error {
		if level < 1 || level > most {
			return fmt.Errorf("the level of %s runs from 1 to %d, and %d was given", name, most, level)
		}
		c.Storage.Compression, c.Storage.Level = name, level
		return nil
	}}
}

// Uncompressed stores the elements as they are.
func Uncompressed() StorageOption {
	return StorageOption{func(c *array.Contents) error {
		c.Storage.Compression, c.Storage.Level, c.Storage.Shuffle = driver.NoCompression, 0, false
		return nil
	}}
}

// Shuffle groups the bytes of numbers by significance, which helps compression.
func Shuffle() StorageOption {
	return StorageOption{func(c *array.Contents) error { c.Storage.Shuffle = true; return nil }}
}

// Checksum guards each chunk: with Fletcher-32 in HDF5, and CRC-32C in Zarr.
func Checksum() StorageOption {
	return StorageOption{func(c *array.Contents) error { c.Storage.Checksum = true; return nil }}
}

// StoredAs sets the stored type by its NumPy typestr, such as ">f4", "|S8" or
// "<M8[ns]". The write fails if that would change a value.
func StoredAs(typestr string) StorageOption {
	return StorageOption{func(c *array.Contents) error {
		t, err := dtype.Parse(typestr)
		c.StoreAs = &t
		return err
	}}
}
