package writer

// The choices that the driver.Storage of a new dataset leaves open.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
	"github.com/hdmfgen/hdmfgen/runtime/internal/codec"
	"github.com/hdmfgen/hdmfgen/runtime/internal/contract"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/message"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

const (
	defaultGzipLevel, defaultZstdLevel = 4, 3
	// firstChunkSize is about how many bytes the chunks of a short growable array hold.
	firstChunkSize = 2 << 10
	// heapChunkSize bounds those of text, since each Save that appends copies the last.
	heapChunkSize = 32 << 10
	// itemSizeAt is where the settings of bitshuffle have the size of an element.
	itemSizeAt = 2
)

// newDataset gives n the messages of a dataset.
func (f *File) newDataset(ctx context.Context, n *node, spec *driver.Node) (*dataset, error) {
	if err := contract.Dataset(spec); err != nil {
		return nil, err
	} else if len(spec.Shape) > dtype.MaxRank {
		return nil, fmt.Errorf("HDF5 has at most %d dimensions, not %d", dtype.MaxRank, len(spec.Shape))
	}
	t, err := f.typeFor(&spec.Type)
	if err != nil {
		return nil, err
	} else if _, err := dtype.Count(spec.Shape, t.Size); err != nil {
		return nil, err
	}
	d := &dataset{file: f, node: n}
	d.Element, d.Null = t.Element, spec.Null
	if !spec.Null && len(spec.Shape) > 0 {
		d.Shape = slices.Clone(spec.Shape)
		d.MaxShape = d.Shape
	}
	if err := d.setFill(ctx, &spec.Storage); err != nil {
		return nil, fmt.Errorf("its fill value: %w", err)
	}
	d.Layout = message.Layout{Class: message.Contiguous, Addr: wire.Undefined, Size: uint64(d.contiguousSize()), HasSize: true}
	// What has no dimensions can have no chunks, and gains nothing from them.
	if d.Shape != nil {
		if err := d.chooseChunks(spec); err != nil {
			return nil, err
		}
	}
	n.messages = append(make([]message.Message, 0, 5),
		message.Message{Type: message.TypeDataspace, Body: d.Dataspace.Encode()}, t.message(),
		message.Message{Type: message.TypeFill, Flags: message.IsConstant, Body: message.EncodeFill(d.Fill, d.Layout.Class, d.InHeap())})
	if len(d.Filters) > 0 {
		n.messages = append(n.messages, message.Message{Type: message.TypeFilters, Flags: message.IsConstant, Body: d.Filters.Encode()})
	}
	n.messages = append(n.messages, message.Message{Type: message.TypeLayout, Body: d.Layout.Encode()})
	if slices.ContainsFunc(n.messages, func(m message.Message) bool { return len(m.Body) > message.MaxSize }) {
		return nil, errors.New("its fill value or its filters pass HDF5's limit of 64 KiB")
	}
	return d, nil
}

func (d *dataset) chooseChunks(spec *driver.Node) (err error) {
	s := &spec.Storage
	if d.Filters, err = d.filtersFor(s); err != nil || len(d.Filters) == 0 && s.Chunks == nil && s.MaxShape == nil {
		return err
	}
	if s.MaxShape != nil {
		d.MaxShape = slices.Clone(s.MaxShape)
	}
	chunks, fullRows := slices.Clone(s.Chunks), 0
	if chunks == nil {
		chunks = chunk.DefaultShape(d.Shape, s.MaxShape, spec.Type.ItemSize())
	}
	// HDF5 allows no chunk to be longer than its dimension can become.
	for axis, limit := range d.MaxShape {
		if limit > 0 {
			chunks[axis] = min(chunks[axis], limit)
		}
	}
	if _, err := chunk.Size(chunks, d.Size); err != nil {
		return err
	}
	if s.Chunks == nil && d.MaxShape[0] != d.Shape[0] {
		rowSize := driver.Box{Count: chunks[1:]}.Len() * d.Size
		fullRows = chunks[0]
		if d.InHeap() {
			fullRows = min(fullRows, max(heapChunkSize/rowSize, 1))
		}
		chunks[0] = chunkRows(d.Shape[0], max(firstChunkSize/rowSize, 1), fullRows)
	}
	d.Layout = message.Layout{Class: message.Chunked, Addr: wire.Undefined, Chunks: chunks, ElementSize: d.Size}
	d.chunked = d.openChunked(d.Layout)
	d.chunked.fullRows = fullRows
	return nil
}

func (d *dataset) filtersFor(s *driver.Storage) (list message.Filters, err error) {
	if native, ok := s.Native.(message.Filters); ok {
		list = slices.Clone(native)
	} else if list, err = portableFilters(s); err != nil {
		return nil, err
	}
	for i, f := range list {
		switch {
		case f.ID == codec.FilterShuffle:
			list[i].Values = []uint32{uint32(d.Size)}
		case f.ID == codec.FilterBitshuffle && len(f.Values) > itemSizeAt:
			list[i].Values = slices.Clone(f.Values)
			list[i].Values[itemSizeAt] = uint32(d.Size)
		case f.ID == codec.FilterFletcher32 && (d.InHeap() || s.Native == nil && d.Type.Contains(dtype.Reference)):
			return nil, fmt.Errorf("%w: a checksum on %s in HDF5", errors.ErrUnsupported, d.Type)
		case !d.canApply(f) && !d.Verbatim: // so its chunks cannot be copied either
			return nil, fmt.Errorf("%w: writing %s through the filter %s", errors.ErrUnsupported, d.Type, codec.FilterName(f.ID))
		}
	}
	return list, nil
}

func portableFilters(s *driver.Storage) (list message.Filters, _ error) {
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
	case driver.Zstd:
		if s.Level < 0 || s.Level > 22 {
			return nil, fmt.Errorf("zstd has the levels 1 to 22, not %d", s.Level)
		}
		list = append(list, codec.Filter{ID: codec.FilterZstd, Values: []uint32{uint32(cmp.Or(s.Level, defaultZstdLevel))}})
	case codec.FilterName(codec.FilterLZF):
		list = append(list, codec.Filter{ID: codec.FilterLZF})
	default:
		return nil, fmt.Errorf("%w: %s compression in HDF5", errors.ErrUnsupported, s.Compression)
	}
	if s.Checksum {
		list = append(list, codec.Filter{ID: codec.FilterFletcher32})
	}
	return list, nil
}

// canApply reports whether Go can encode with a filter. None of those loses anything.
func (d *dataset) canApply(f codec.Filter) bool {
	_, err := f.Codec()
	if err == nil && f.ID == codec.FilterBitshuffle && len(f.Values) > itemSizeAt && d.Size%max(int(f.Values[itemSizeAt]), 1) != 0 {
		return false
	}
	return err == nil && !slices.Contains([]int{codec.FilterSzip, codec.FilterNBit, codec.FilterScaleOffset, codec.FilterBzip2}, f.ID)
}
