//go:build cgo && unix

package libhdf5

// #include "shim.h"
import "C"

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	h5 "gonum.org/v1/hdf5"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
	"github.com/hdmfgen/hdmfgen/runtime/internal/codec"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/message"
)

const defaultGzipLevel = 4

func (d *dataset) inspectStorage(id C.hid_t) error {
	properties := C.H5Dget_create_plist(id)
	if properties < 0 {
		return lastError()
	}
	defer C.H5Pclose(properties)
	s := &d.storage
	s.Compression = driver.NoCompression
	if d.packed {
		var err error
		if s.Fill, err = fillValue(properties, d.element); err != nil {
			return err
		}
	}
	if d.layout = C.H5Pget_layout(properties); d.layout != C.H5D_CHUNKED {
		d.external = C.H5Pget_external_count(properties) > 0
		s.MaxShape = nil
		return check(d.layout)
	}
	var chunks [C.H5S_MAX_RANK]C.hsize_t
	var options C.uint
	rank := C.H5Pget_chunk(properties, C.H5S_MAX_RANK, &chunks[0])
	if err := errors.Join(check(rank), check(C.H5Pget_chunk_opts(properties, &options))); err != nil {
		return err
	}
	s.Chunks, d.wholeEdges = goDims(chunks[:rank]), options&C.H5D_CHUNK_DONT_FILTER_PARTIAL_CHUNKS == 0
	if len(s.Chunks) != len(d.shape) || slices.Min(s.Chunks) < 1 {
		return fmt.Errorf("the stored chunks of %v do not suit shape %v", s.Chunks, d.shape)
	}
	list, err := filtersOf(properties)
	list.Report(s)
	return err
}

// fillValue returns nil for zero, as driver.Storage has it.
func fillValue(properties C.hid_t, e *element) ([]byte, error) {
	var status C.H5D_fill_value_t
	if err := check(C.H5Pfill_value_defined(properties, &status)); err != nil || status != C.H5D_FILL_VALUE_USER_DEFINED {
		return nil, err
	}
	fill := make([]byte, e.size)
	err := check(C.H5Pget_fill_value(properties, e.id, pointer(fill)))
	if isZero(fill) {
		return nil, err
	}
	return fill, err
}

func isZero(b []byte) bool { return !slices.ContainsFunc(b, func(c byte) bool { return c != 0 }) }

// settle makes the choices that the storage of the new dataset n leaves open.
// The result has its filters in Native, and chunks if anything needs them.
func settle(n *driver.Node, e *element) (driver.Storage, error) {
	s, out := &n.Storage, driver.Storage{Compression: driver.NoCompression}
	if !isZero(s.Fill) {
		out.Fill = slices.Clone(s.Fill)
	}
	// What has no dimensions can have no chunks, and gains nothing from them.
	if len(n.Shape) == 0 || n.Null {
		return out, nil
	}
	list, err := filtersFor(s, e)
	if err != nil || len(list) == 0 && s.Chunks == nil && s.MaxShape == nil {
		return out, err
	}
	out.Native, out.MaxShape, out.Chunks = list, s.MaxShape, slices.Clone(s.Chunks)
	if out.Chunks == nil {
		out.Chunks = chunk.DefaultShape(n.Shape, s.MaxShape, n.Type.ItemSize())
	}
	// HDF5 allows no chunk to be longer than its dimension can become.
	for i, limit := range n.Shape {
		if s.MaxShape != nil {
			limit = s.MaxShape[i]
		}
		if limit > 0 {
			out.Chunks[i] = min(out.Chunks[i], limit)
		}
	}
	_, err = chunk.Size(out.Chunks, e.diskSize)
	return out, err
}

func filtersFor(s *driver.Storage, e *element) (list message.Filters, err error) {
	if native, ok := s.Native.(message.Filters); ok {
		return native, nil
	}
	if s.Shuffle {
		list = append(list, codec.Filter{ID: codec.FilterShuffle})
	}
	switch s.Compression {
	case driver.DefaultCompression, driver.NoCompression:
	case driver.Gzip:
		if s.Level < 0 || s.Level > 9 {
			return nil, fmt.Errorf("gzip has the levels 1 to 9, not %d", s.Level)
		}
		list = append(list, codec.Filter{ID: codec.FilterGzip, Values: []uint32{uint32(cmp.Or(s.Level, defaultGzipLevel))}})
	default:
		return nil, fmt.Errorf("%w: %s compression in HDF5, whose readers can all decode only gzip", errors.ErrUnsupported, s.Compression)
	}
	if s.Checksum {
		if e.typ.Contains(dtype.Text, dtype.Sequence, dtype.Reference) {
			return nil, fmt.Errorf("%w: a checksum on %s in HDF5", errors.ErrUnsupported, e.typ)
		}
		list = append(list, codec.Filter{ID: codec.FilterFletcher32})
	}
	return list, nil
}

// setStorage applies what settle has returned.
func setStorage(properties *h5.PropList, s driver.Storage, e *element) error {
	if s.Fill != nil {
		if err := check(C.H5Pset_fill_value(idOf(properties), e.id, pointer(s.Fill))); err != nil {
			return err
		}
	}
	if s.Chunks == nil {
		return nil
	}
	if err := properties.SetChunk(gonumDims(s.Chunks)); err != nil {
		return explain(err)
	}
	list, _ := s.Native.(message.Filters)
	return setFilters(idOf(properties), list)
}
