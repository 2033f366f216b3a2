//go:build cgo && unix

package hdf5

// #include "shim.h"
import "C"

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
	"github.com/hdmfgen/hdmfgen/runtime/internal/codec"
)

// The registered numbers of filters.
const (
	deflateFilter  = 1
	shuffleFilter  = 2
	fletcherFilter = 3
	lzfFilter      = 32000
)

var filterNames = map[int]string{
	deflateFilter: driver.Gzip, 4: "szip", 5: "nbit", 6: "scaleoffset", 307: "bzip2", lzfFilter: "lzf",
	32001: "blosc", 32004: "lz4", 32008: "bitshuffle", 32013: "zfp", 32015: driver.Zstd, 32026: "blosc2",
}

type filter struct {
	id       int
	optional bool
	values   []uint32
}

// filters is a dataset's pipeline, and its driver.Storage.Native.
type filters []filter

func (f filter) name() string { return cmp.Or(filterNames[f.id], fmt.Sprint("filter-", f.id)) }

func (f filter) available() bool {
	defer C.hg_take_error() // a fruitless search for plugins may leave one
	return C.H5Zfilter_avail(C.H5Z_filter_t(f.id)) > 0
}

func filtersOf(properties C.hid_t) (list filters, err error) {
	for i := range C.uint(max(C.H5Pget_nfilters(properties), 0)) {
		var flags C.uint
		var values [256]uint32 // the most that libhdf5 hands out
		n := C.size_t(len(values))
		id := C.H5Pget_filter2(properties, i, &flags, &n, (*C.uint)(&values[0]), 0, nil, nil)
		if id < 0 {
			return nil, lastError()
		}
		list = append(list, filter{int(id), flags&C.H5Z_FLAG_OPTIONAL != 0, slices.Clone(values[:min(int(n), len(values))])})
	}
	return list, nil
}

// report describes the filters in s.
func (list filters) report(s *driver.Storage) {
	if len(list) > 0 {
		s.Native = list
	}
	for _, f := range list {
		switch f.id {
		case shuffleFilter:
			s.Shuffle = true
		case fletcherFilter:
			s.Checksum = true
		default:
			if s.Compression, s.Level = f.name(), 0; f.id == deflateFilter && len(f.values) > 0 {
				s.Level = int(f.values[0])
			}
		}
	}
}

// apply adds the filters to a list of properties. One that libhdf5 lacks becomes
// optional, so that chunks can still be copied as they are.
func (list filters) apply(properties C.hid_t) error {
	for _, f := range list {
		var flags C.uint
		if f.optional || !f.available() {
			flags = C.H5Z_FLAG_OPTIONAL
		}
		values := (*C.uint)(unsafe.SliceData(f.values))
		if err := check(C.H5Pset_filter(properties, C.H5Z_filter_t(f.id), flags, C.size_t(len(f.values)), values)); err != nil {
			return err
		}
	}
	return nil
}

func (list filters) equal(other filters) bool {
	return slices.EqualFunc(list, other, func(a, b filter) bool { return a.id == b.id && slices.Equal(a.values, b.values) })
}

// pipeline returns the codecs that do the filters' work, if there are such.
func (list filters) pipeline() (p chunk.Pipeline, ok bool) {
	planes := 0
	for _, f := range list {
		switch {
		case f.id == shuffleFilter && len(f.values) == 1 && f.values[0] > 0:
			planes = int(f.values[0])
			p = append(p, codec.Shuffle(planes))
			continue
		case f.id == deflateFilter && len(f.values) == 1 && f.values[0] <= 9:
			p = append(p, codec.Zlib{Level: int(f.values[0]), Planes: planes})
		case f.id == lzfFilter:
			p = append(p, codec.LZF{})
		case f.id == fletcherFilter:
			p = append(p, codec.Fletcher32{})
		default:
			return nil, false
		}
		planes = 0
	}
	return p, true
}

// blame names the filter that libhdf5 lacks, if there is one, as the cause of err.
func (list filters) blame(err error) error {
	for _, f := range list {
		if !f.available() {
			return fmt.Errorf("%w: the data needs the HDF5 filter %s (number %d); install its plugin and set HDF5_PLUGIN_PATH (%w)",
				errors.ErrUnsupported, f.name(), f.id, err)
		}
	}
	return err
}

func (d *dataset) filters() filters {
	list, _ := d.storage.Native.(filters)
	return list
}
