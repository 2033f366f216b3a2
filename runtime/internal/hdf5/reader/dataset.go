package reader

import (
	"cmp"
	"context"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/internal/contract"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/element"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/message"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/object"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

// description is what the header of a dataset says.
type description struct {
	*element.Element
	message.Dataspace
	layout  message.Layout
	filters message.Filters
	// fill is the stored element that stands for unwritten ones, or nil for zeros.
	fill []byte
	// external says that the contents are in files that are not HDF5.
	external bool
}

// dataset is a dataset that is ready to be read.
type dataset struct {
	description
	file  *File
	entry *entry
	// One of these is set if the layout is of that class.
	chunked *chunked
	virtual *virtual
}

func (f *File) describeDataset(ctx context.Context, h *object.Header, d *description) (err error) {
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
			d.layout = message.DecodeLayout(&c)
		case message.TypeFilters:
			c = f.stored.Body(ctx, m)
			d.filters = message.DecodeFilters(&c)
		case message.TypeFill:
			c = f.stored.Body(ctx, m)
			d.fill = message.DecodeFill(&c)
		case message.TypeOldFill:
			if !hasNewFill {
				c = f.stored.Body(ctx, m)
				d.fill = message.DecodeOldFill(&c)
			}
		case message.TypeExternalFiles:
			d.external = true
		}
		err = cmp.Or(err, c.Err)
	}
	if err != nil {
		return err
	}
	return d.check(f.stored.File, h.Addr)
}

// check sees that the messages agree with each other and with the file, before a
// caller sets memory aside for the shape.
func (d *description) check(f *wire.File, addr wire.Addr) error {
	l := &d.layout
	count, err := dtype.Count(d.Shape, max(d.Size, d.Type.ItemSize()))
	if d.Null {
		count = 0
	}
	switch size := uint64(count * d.Size); {
	case err != nil:
		return f.Damaged("dataset", addr, "%v", err)
	case d.fill != nil && len(d.fill) != d.Size:
		return f.Damaged("dataset", addr, "its fill value has %d bytes, and its type %d", len(d.fill), d.Size)
	case l.Class == message.Chunked && (len(l.Chunks) != len(d.Shape) || l.ElementSize != d.Size):
		return f.Damaged("dataset", addr, "chunks of %v elements of %d bytes do not suit its shape and type", l.Chunks, l.ElementSize)
	case l.Class == message.Chunked || l.Class == message.Virtual || d.external || size == 0:
	case l.HasSize && l.Size < size:
		return f.Damaged("dataset", addr, "it has %d bytes, and shape %v needs %d", l.Size, d.Shape, size)
	case l.Class == message.Contiguous && l.Addr != wire.Undefined:
		return f.Holds("contents", l.Addr, size)
	}
	return nil
}

func (d *description) storage(ctx context.Context) driver.Storage {
	s := driver.Storage{Compression: driver.NoCompression}
	s.Fill, _ = d.plainFill(ctx) // one that Go cannot hold fails where it is read
	if d.layout.Class == message.Chunked {
		s.Chunks = d.layout.Chunks
		d.filters.Report(&s)
		if !slices.Equal(d.Shape, d.MaxShape) {
			s.MaxShape = d.MaxShape
		}
	}
	return s
}

// plainFill returns the fill value as driver.Storage has it.
func (d *description) plainFill(ctx context.Context) ([]byte, error) {
	if d.fill == nil || !d.Plain {
		return nil, nil
	}
	value := driver.NewData(d.Type, 1)
	if err := new(element.Decoder).Decode(ctx, d.Element, d.fill, &value); err != nil || isZero(value.Bytes) {
		return nil, err
	}
	return value.Bytes, nil
}

func isZero(b []byte) bool { return !slices.ContainsFunc(b, func(c byte) bool { return c != 0 }) }

func (f *File) findDataset(ctx context.Context, path string) (*dataset, error) {
	e, err := f.find(ctx, path)
	if err != nil {
		return nil, err
	}
	return f.datasetOf(ctx, e)
}

func (f *File) datasetOf(ctx context.Context, e *entry) (*dataset, error) {
	if d := e.dataset.Load(); d != nil {
		return d, nil
	} else if e.Kind != message.Hard {
		return nil, contract.ErrNotDataset
	}
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	if kind, err := f.readHeader(ctx, e, &s.header); err != nil {
		return nil, err
	} else if kind != driver.Dataset {
		return nil, contract.ErrNotDataset
	}
	d := &dataset{file: f, entry: e}
	err := f.describeDataset(ctx, &s.header, &d.description)
	switch {
	case err != nil:
	case d.layout.Class == message.Chunked:
		d.chunked, err = d.openChunked(ctx)
	case d.layout.Class == message.Virtual:
		d.virtual, err = d.openVirtual(ctx)
	default:
		// What is kept would hold on to the page of the header, and save little.
		return d, nil
	}
	if err != nil {
		return nil, err
	}
	e.dataset.CompareAndSwap(nil, d)
	return e.dataset.Load(), nil
}
