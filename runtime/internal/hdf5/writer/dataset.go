package writer

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
	"github.com/hdmfgen/hdmfgen/runtime/internal/contract"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/message"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/reader"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

// dataset is a dataset as it is now. Its slices are replaced, never changed.
type dataset struct {
	reader.Description
	file *File
	node *node
	// chunked is set if the layout is of that class.
	chunked *chunked
	// changed says that the shape or the layout is not that of the messages.
	changed bool

	// strings is where a dataset that has been saved puts what goes in the heap.
	strings stream
	held    holding
	// heapFill is the fill value, if that leads to the heap.
	heapFill *driver.Data
}

func (f *File) datasetOf(ctx context.Context, n *node) (*dataset, error) {
	if n.dataset != nil {
		return n.dataset, nil
	} else if n.kind != driver.Dataset {
		return nil, contract.ErrNotDataset
	} else if err := f.reload(ctx); err != nil { // a named type may have changed
		return nil, err
	}
	description, err := f.stored.Describe(ctx, n.header())
	if err != nil {
		return nil, err
	}
	d := &dataset{Description: description, file: f, node: n}
	if err := d.readHeapFill(ctx); err != nil {
		return nil, err
	}
	switch d.Layout.Class {
	case message.Chunked:
		d.chunked = d.openChunked(d.Layout)
		d.chunked.shownRows = d.Shape[0]
		d.chunked.mayHaveLeftovers, d.chunked.unproven = true, true
	case message.Virtual:
		// Its sources may decide its shape. If they are missing, reading it says so.
		if last, path, err := f.inLastSave(ctx, n); err == nil {
			if described, err := last.Node(ctx, path); err == nil {
				d.Shape = described.Shape
			}
		}
	}
	n.dataset = d
	return d, ctx.Err()
}

// inLastSave opens the file again for reading, since the sources of a virtual
// dataset may be anywhere. It returns the path that n has there.
func (f *File) inLastSave(ctx context.Context, n *node) (_ *reader.File, path string, err error) {
	if f.virtual == nil {
		f.virtual, err = reader.Open(ctx, f.place)
	}
	if err == nil {
		path, err = f.virtual.PathOf(ctx, n.addr)
	}
	return f.virtual, path, err
}

func (f *File) closeLastSave() (err error) {
	if f.virtual != nil {
		err, f.virtual = f.virtual.Close(), nil
	}
	return err
}

// withDataset is call for the dataset at path.
func (f *File) withDataset(ctx context.Context, op, path string, do func(*dataset) error) error {
	return f.call(ctx, op, path, func() error {
		n, _, err := f.lookUp(ctx, path)
		if errors.Is(err, errIsLink) {
			return contract.ErrNotDataset
		} else if err != nil {
			return err
		}
		d, err := f.datasetOf(ctx, n)
		if err != nil {
			return err
		}
		return do(d)
	})
}

// Read implements driver.Reader.
func (f *File) Read(ctx context.Context, path string, box driver.Box, dst driver.Data) error {
	return f.withDataset(ctx, "read", path, func(d *dataset) error {
		switch err := d.Check(box, dst); {
		case err != nil || d.Null || box.Len() == 0:
			return err
		case d.Layout.Class == message.Virtual:
			last, savedPath, err := f.inLastSave(ctx, d.node)
			if err != nil {
				return err
			}
			return contract.Cause(last.Read(ctx, savedPath, box, dst))
		case d.Packed:
			return d.readStored(ctx, box, dst.Bytes)
		}
		stored := chunk.Buffer(box.Len() * d.Size)
		defer chunk.Release(stored)
		if err := d.readStored(ctx, box, stored); err != nil {
			return err
		}
		decoder, err := f.decoder(ctx, d.node)
		if err != nil {
			return err
		}
		return decoder.Decode(ctx, d.Element, stored, &dst)
	})
}

func (d *dataset) readStored(ctx context.Context, box driver.Box, dst []byte) error {
	switch {
	case d.chunked != nil:
		return d.chunked.read(ctx, box, dst)
	case d.Layout.Addr == wire.Undefined:
		chunk.Fill(d.StoredType(), driver.Data{Bytes: dst}, box, box, driver.Data{Bytes: d.Fill})
		return nil
	}
	if err := d.file.reload(ctx); err != nil {
		return err
	}
	return d.file.stored.ReadStored(ctx, &d.Description, box, dst)
}

// Write implements driver.File.
func (f *File) Write(ctx context.Context, path string, box driver.Box, src driver.Data) error {
	return f.withDataset(ctx, "write", path, func(d *dataset) error {
		if err := d.Check(box, src); err != nil || d.Null || box.Len() == 0 {
			return err
		} else if d.Layout.Class == message.Virtual {
			return fmt.Errorf("%w: writing to a virtual dataset; write to its sources", errors.ErrUnsupported)
		}
		// Every element is encoded before any is written, since one may be refused.
		stored := src.Bytes
		if !d.Packed {
			stored = make([]byte, box.Len()*d.Size)
			if err := d.Element.Encode(ctx, d.destination(), stored, &src); err != nil {
				return err
			}
		}
		if d.chunked != nil {
			return d.chunked.write(ctx, box, stored)
		}
		return d.writeContiguous(ctx, box, stored)
	})
}

// destination returns where the elements put what goes in the heap.
func (d *dataset) destination() destination {
	if d.chunked != nil && d.node.saved != nil {
		return destination{d.file, &d.strings, &d.held}
	}
	return destination{d.file, &d.file.shared, &d.held}
}

// Resize implements driver.File.
func (f *File) Resize(ctx context.Context, path string, shape []int) error {
	return f.withDataset(ctx, "resize", path, func(d *dataset) error {
		if slices.Equal(shape, d.Shape) {
			return nil
		}
		now := driver.Node{Type: d.Type, Shape: d.Shape}
		if d.chunked != nil {
			now.Storage.MaxShape = d.MaxShape
		}
		if err := contract.Resize(&now, shape); err != nil {
			return err
		} else if _, err := dtype.Count(shape, d.Size); err != nil {
			return err
		} else if err := d.chunked.prepareFor(ctx, shape); err != nil {
			return err
		}
		d.Shape = slices.Clone(shape)
		d.touch()
		return nil
	})
}

func (d *dataset) touch() {
	d.changed = true
	d.file.touch(d.node)
}

func (d *dataset) settle(ctx context.Context) error {
	if !d.changed {
		return nil
	}
	if d.chunked != nil {
		if err := d.chunked.settle(ctx); err != nil {
			return err
		}
	}
	d.node.set(message.TypeDataspace, d.Dataspace.Encode())
	d.node.set(message.TypeLayout, d.Layout.Encode())
	d.changed = false
	return nil
}

// discard frees the contents of a dataset that has been removed.
func (d *dataset) discard(ctx context.Context) {
	if d.chunked != nil {
		d.chunked.discard(ctx)
	} else if d.Layout.Class == message.Contiguous && !d.External {
		d.file.store.Free(d.Layout.Addr, uint64(d.contiguousSize()))
	}
	d.file.letGo(append(d.held, d.strings.current))
	d.strings.current = nil
}
