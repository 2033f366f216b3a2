package reader

// The methods that tell how contents are stored.

import (
	"context"
	"errors"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
	"github.com/hdmfgen/hdmfgen/runtime/internal/contract"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/index"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

// StoredSize implements driver.Sizer. It leaves out the characters of
// variable-length strings, which HDF5 keeps in heaps that all objects share.
func (f *File) StoredSize(ctx context.Context, path string) (size int64, err error) {
	d, err := f.findDataset(ctx, path)
	switch {
	case err != nil || d.virtual != nil || d.Null || d.Layout.Addr == wire.Undefined:
	case d.chunked == nil:
		size = int64(driver.Box{Count: d.Shape}.Len() * d.Size)
	default:
		err = d.chunked.each(ctx, func(_ []int, at index.Chunk) error {
			size += int64(at.Size)
			return nil
		})
	}
	return size, contract.PathError("measure", path, err)
}

// StoredParts implements filetree.Sparse.
func (f *File) StoredParts(ctx context.Context, path string) (parts []driver.Box, err error) {
	d, err := f.findDataset(ctx, path)
	if err == nil {
		parts, err = d.storedParts(ctx)
	}
	return parts, contract.PathError("list the chunks of", path, err)
}

func (d *dataset) storedParts(ctx context.Context) (parts []driver.Box, err error) {
	switch _, err := d.FillValue(ctx, d.file.decoder(d.entry)); {
	case err != nil || d.External || d.virtual != nil || !d.Plain && !isZero(d.Fill):
		return nil, errors.ErrUnsupported
	case d.Layout.Addr == wire.Undefined:
		return nil, nil
	case d.chunked == nil:
		return nil, errors.ErrUnsupported
	}
	all := chunk.Covering(d.Layout.Chunks, driver.Whole(d.Shape)).Len()
	err = d.chunked.each(ctx, func(position []int, _ index.Chunk) error {
		if len(parts) >= all/2 {
			return errors.ErrUnsupported
		}
		parts = append(parts, chunk.Bounds(d.Layout.Chunks, position))
		return nil
	})
	if err != nil {
		return nil, err
	}
	return parts, nil
}

// EachChunk passes the chunks of a dataset to use as they are stored, with the
// position of the first element and the mask of the filters that were left out.
// It is [errors.ErrUnsupported] unless they would mean the same in a new dataset
// that was made from this one's Node.
func (f *File) EachChunk(ctx context.Context, path string, use func(start []int, stored []byte, skipped uint32) error) error {
	d, err := f.findDataset(ctx, path)
	if err == nil && (d.chunked == nil || !d.Verbatim || !d.Plain && !isZero(d.Fill)) {
		err = errors.ErrUnsupported
	}
	if err == nil {
		err = d.chunked.each(ctx, func(position []int, at index.Chunk) error {
			return d.chunked.withStored(ctx, at, func(stored []byte) error {
				return use(chunk.Bounds(d.Layout.Chunks, position).Start, stored, d.chunked.skipped(position, at))
			})
		})
	}
	return contract.PathError("copy", path, err)
}
