//go:build cgo && unix

package libhdf5

// #include "shim.h"
import "C"

import (
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
	"github.com/hdmfgen/hdmfgen/runtime/internal/codec"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/message"
)

// writtenInGo are the filters that package codec can apply, and not only undo.
var writtenInGo = []int{
	codec.FilterGzip, codec.FilterShuffle, codec.FilterFletcher32, codec.FilterLZF,
	codec.FilterBlosc, codec.FilterLZ4, codec.FilterBitshuffle, codec.FilterZstd,
}

func isAvailable(f codec.Filter) bool {
	defer C.hg_take_error() // a fruitless search for plugins may leave one
	return C.H5Zfilter_avail(C.H5Z_filter_t(f.ID)) > 0
}

func filtersOf(properties C.hid_t) (list message.Filters, err error) {
	for i := range C.uint(max(C.H5Pget_nfilters(properties), 0)) {
		var values [256]uint32 // the most that libhdf5 hands out
		n := C.size_t(len(values))
		id := C.H5Pget_filter2(properties, i, nil, &n, (*C.uint)(&values[0]), 0, nil, nil)
		if id < 0 {
			return nil, lastError()
		}
		list = append(list, codec.Filter{ID: int(id), Values: append([]uint32(nil), values[:min(int(n), len(values))]...)})
	}
	return list, nil
}

// setFilters adds filters to a list of properties. All but a checksum are
// optional, so that chunks can be copied through one that libhdf5 lacks.
func setFilters(properties C.hid_t, list message.Filters) error {
	for _, f := range list {
		flags := C.uint(C.H5Z_FLAG_OPTIONAL)
		if f.ID == codec.FilterFletcher32 {
			flags = C.H5Z_FLAG_MANDATORY
		}
		values := (*C.uint)(unsafe.SliceData(f.Values))
		if err := check(C.H5Pset_filter(properties, C.H5Z_filter_t(f.ID), flags, C.size_t(len(f.Values)), values)); err != nil {
			return err
		}
	}
	return nil
}

func (d *dataset) filters() message.Filters {
	list, _ := d.storage.Native.(message.Filters)
	return list
}

// pipeline returns the codecs that do the filters' work, if there are such.
func (d *dataset) pipeline() (chunk.Pipeline, bool) {
	p, err := codec.Filters(d.filters())
	return p, err == nil && !slices.ContainsFunc(d.filters(), func(f codec.Filter) bool { return !slices.Contains(writtenInGo, f.ID) })
}

// blame names the filter that libhdf5 lacks, if there is one, as the cause of err.
func (d *dataset) blame(err error) error {
	for _, f := range d.filters() {
		if !isAvailable(f) {
			return fmt.Errorf("%w: in a file that is open for writing, this data needs the HDF5 filter %s (number %d); install its plugin and set HDF5_PLUGIN_PATH (%w)",
				errors.ErrUnsupported, codec.FilterName(f.ID), f.ID, err)
		}
	}
	return err
}
