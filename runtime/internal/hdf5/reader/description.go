package reader

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/internal/contract"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/element"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/message"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/object"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

// Description is what the header of a dataset says.
type Description struct {
	*element.Element
	message.Dataspace
	Layout  message.Layout
	Filters message.Filters
	// Fill is the stored element that stands for unwritten ones, or nil for zeros.
	Fill []byte
	// External says that the contents are in files that are not HDF5.
	External bool
}

func (f *File) describeDataset(ctx context.Context, h *object.Header, d *Description) (err error) {
	hasNewFill := h.Find(message.TypeFill) != nil
	for i := 0; i < len(h.Messages) && err == nil; i++ {
		var c wire.Cursor
		switch m := &h.Messages[i]; m.Type {
		case message.TypeDatatype:
			d.Element, err = f.elementOf(ctx, m)
		case message.TypeDataspace:
			c = f.stored.Body(ctx, m)
			d.Dataspace = message.DecodeDataspace(&c)
		case message.TypeLayout:
			c = f.stored.Body(ctx, m)
			d.Layout = message.DecodeLayout(&c)
		case message.TypeFilters:
			c = f.stored.Body(ctx, m)
			d.Filters = message.DecodeFilters(&c)
		case message.TypeFill:
			c = f.stored.Body(ctx, m)
			d.Fill = message.DecodeFill(&c)
		case message.TypeOldFill:
			if !hasNewFill {
				c = f.stored.Body(ctx, m)
				d.Fill = message.DecodeOldFill(&c)
			}
		case message.TypeExternalFiles:
			d.External = true
		}
		err = cmp.Or(err, c.Err)
	}
	if err != nil {
		return err
	}
	return d.agrees(f.stored.File, h.Addr)
}

// agrees sees that the messages agree with each other and with the file, before a
// caller sets memory aside for the shape.
func (d *Description) agrees(f *wire.File, addr wire.Addr) error {
	l := &d.Layout
	count, err := dtype.Count(d.Shape, max(d.Size, d.Type.ItemSize()))
	if d.Null {
		count = 0
	}
	switch size := uint64(count * d.Size); {
	case err != nil:
		return f.Damaged("dataset", addr, "%v", err)
	case d.Fill != nil && len(d.Fill) != d.Size:
		return f.Damaged("dataset", addr, "its fill value has %d bytes, and its type %d", len(d.Fill), d.Size)
	case l.Class == message.Chunked && (len(l.Chunks) != len(d.Shape) || l.ElementSize != d.Size):
		return f.Damaged("dataset", addr, "chunks of %v elements of %d bytes do not suit its shape and type", l.Chunks, l.ElementSize)
	case l.Class == message.Chunked || l.Class == message.Virtual || d.External || size == 0:
	case l.HasSize && l.Size < size:
		return f.Damaged("dataset", addr, "it has %d bytes, and shape %v needs %d", l.Size, d.Shape, size)
	case l.Class == message.Contiguous && l.Addr != wire.Undefined:
		return f.Holds("contents", l.Addr, size)
	}
	return nil
}

// Storage returns what a driver.Node says of the dataset. It calls decoder only if
// there is a fill value.
func (d *Description) Storage(ctx context.Context, decoder func() element.Decoder) driver.Storage {
	s := driver.Storage{Compression: driver.NoCompression}
	if d.Fill != nil && !d.Type.Contains(dtype.Reference, dtype.Other) {
		if value, err := d.FillValue(ctx, decoder()); err == nil { // or it fails where it is read
			s.SetFill(d.Type, value)
		}
	}
	if d.Layout.Class == message.Chunked {
		s.Chunks = d.Layout.Chunks
		d.Filters.Report(&s)
		if !slices.Equal(d.Shape, d.MaxShape) {
			s.MaxShape = d.MaxShape
		}
	}
	return s
}

// FillValue returns the element that stands for unwritten ones, or the zero Data.
func (d *Description) FillValue(ctx context.Context, decoder element.Decoder) (driver.Data, error) {
	if d.Fill == nil {
		return driver.Data{}, nil
	}
	value := driver.NewData(d.Type, 1)
	err := decoder.Decode(ctx, d.Element, d.Fill, &value)
	return value, err
}

func isZero(b []byte) bool { return !slices.ContainsFunc(b, func(c byte) bool { return c != 0 }) }

// ErrExternal is the error for contents in raw files, which could be any file on
// this machine.
var ErrExternal = fmt.Errorf("%w: the contents are in external raw files; h5repack brings them inside", errors.ErrUnsupported)

// Check refuses a box that cannot be read or written.
func (d *Description) Check(box driver.Box, data driver.Data) error {
	switch {
	case d.Type.Kind == dtype.Other:
		return fmt.Errorf("%w: the elements are of a type that Go cannot hold: %s", errors.ErrUnsupported, d.Type.Tag)
	case d.External:
		return ErrExternal
	case d.Null:
		return contract.Data(d.Type, []int{0}, data)
	}
	return contract.Box(d.Type, d.Shape, box, data)
}

// StoredType describes the elements as they are stored.
func (d *Description) StoredType() dtype.Type { return dtype.Type{Kind: dtype.Opaque, Size: d.Size} }
