package codec

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
)

// The numbers under which The HDF Group registers the filters of this package.
const (
	FilterGzip        = 1
	FilterShuffle     = 2
	FilterFletcher32  = 3
	FilterSzip        = 4
	FilterNBit        = 5
	FilterScaleOffset = 6
	FilterBzip2       = 307
	FilterLZF         = 32000
	FilterBlosc       = 32001
	FilterLZ4         = 32004
	FilterBitshuffle  = 32008
	FilterZstd        = 32015
)

var filterNames = map[int]string{
	FilterGzip: "gzip", FilterShuffle: "shuffle", FilterFletcher32: "fletcher32", FilterSzip: "szip",
	FilterNBit: "nbit", FilterScaleOffset: "scaleoffset", FilterBzip2: "bzip2", FilterLZF: "lzf",
	FilterBlosc: "blosc", FilterLZ4: "lz4", FilterBitshuffle: "bitshuffle", FilterZstd: "zstd",

	// These are known by name only.
	305: "lzo", 32002: "mafisc", 32003: "snappy", 32012: "jpeg-ls", 32013: "zfp", 32014: "fpzip",
	32017: "sz", 32018: "fcidecomp", 32019: "jpeg", 32020: "vbz", 32022: "bitgroom", 32024: "sz3",
	32026: "blosc2", 32027: "flac", 32028: "sperr",
}

// FilterName returns a short name for an HDF5 filter, such as "gzip", or
// "filter-N" for one that is not well known.
func FilterName(id int) string { return cmp.Or(filterNames[id], fmt.Sprint("filter-", id)) }

// Filter is one entry of an HDF5 dataset's filter pipeline.
type Filter struct {
	ID int
	// Values are the filter's settings, which HDF5 calls client data.
	Values []uint32
	// Name is what the file calls the filter, if anything. Only errors use it.
	Name string
}

// Filters returns the pipeline for a dataset's filters, and the error of the
// first one that has no codec. The pipeline can be used even then: a chunk may
// skip that filter, and any other chunk gets the error.
func Filters(list []Filter) (chunk.Pipeline, error) {
	pipeline := make(chunk.Pipeline, len(list))
	var first error
	for i, f := range list {
		c, err := f.Codec()
		if err != nil {
			c, first = failing{err}, cmp.Or(first, err)
		}
		if z, ok := c.(Zlib); ok && i > 0 {
			planes, _ := pipeline[i-1].(Shuffle)
			c = Zlib{Level: z.Level, Planes: int(planes)}
		}
		pipeline[i] = c
	}
	return pipeline, first
}

// Codec returns the codec that does the filter's work. The error for a filter
// that this package lacks matches [errors.ErrUnsupported].
func (f Filter) Codec() (chunk.Codec, error) {
	switch f.ID {
	case FilterGzip:
		return Zlib{Level: f.value(0, 4)}, nil
	case FilterShuffle:
		if f.value(0, 0) == 0 {
			return nil, f.invalid()
		}
		return Shuffle(f.value(0, 0)), nil
	case FilterFletcher32:
		return Fletcher32{}, nil
	case FilterSzip:
		return newSzip(f)
	case FilterNBit:
		return newNBit(f)
	case FilterScaleOffset:
		return newScaleOffset(f)
	case FilterBzip2:
		return Bzip2{}, nil
	case FilterLZF:
		return LZF{}, nil
	case FilterBlosc:
		compressor := map[int]string{4: "zlib", 5: "zstd"}[f.value(6, 0)]
		return Blosc{ItemSize: f.value(2, 1), Level: f.value(4, 5), Shuffle: f.value(5, 1) != 0, Compressor: compressor}, nil
	case FilterLZ4:
		return FramedLZ4{BlockSize: f.value(0, 0)}, nil
	case FilterBitshuffle:
		return newBitshuffle(f)
	case FilterZstd:
		return Zstd{Level: f.signed(0)}, nil
	}
	name := filterNames[f.ID]
	switch {
	case name == "" && f.Name == "":
		return nil, fmt.Errorf("HDF5 filter number %d: %w; "+pluginHint, f.ID, errors.ErrUnsupported)
	case name == "":
		name = fmt.Sprintf("%.60q", f.Name)
	}
	return nil, fmt.Errorf("HDF5 filter %s (number %d): %w; "+pluginHint, name, f.ID, errors.ErrUnsupported)
}

const pluginHint = "package libhdf5, or the command built with -tags libhdf5, can use a plugin from HDF5_PLUGIN_PATH"

// value returns setting i, or absent if the filter has fewer settings.
func (f Filter) value(i, absent int) int {
	if i >= len(f.Values) {
		return absent
	}
	return clamped(f.Values[i])
}

// signed returns setting i as a number that may be negative, or 0.
func (f Filter) signed(i int) int {
	if i >= len(f.Values) {
		return 0
	}
	return int(int32(f.Values[i]))
}

func (f Filter) invalid() error {
	return fmt.Errorf("HDF5 filter %s has the invalid settings %v", FilterName(f.ID), f.Values[:min(len(f.Values), 20)])
}

// failing stands in a pipeline for a filter that has no codec.
type failing struct{ err error }

func (f failing) Encode(_, _ []byte) ([]byte, error)        { return nil, f.err }
func (f failing) Decode(_, _ []byte, _ int) ([]byte, error) { return nil, f.err }
