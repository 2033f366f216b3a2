package reader

import (
	"context"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/contract"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/message"
)

// dataset is a dataset that is ready to be read.
type dataset struct {
	Description
	file  *File
	entry *entry
	// One of these is set if the layout is of that class.
	chunked *chunked
	virtual *virtual
}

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
	err := f.describeDataset(ctx, &s.header, &d.Description)
	switch {
	case err != nil:
	case d.Layout.Class == message.Chunked:
		d.chunked, err = d.openChunked(ctx)
	case d.Layout.Class == message.Virtual:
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
