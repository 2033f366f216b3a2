package writer

// The methods that deal in contents as they are stored.

import (
	"context"
	"errors"
	"io/fs"
	"reflect"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
	"github.com/hdmfgen/hdmfgen/runtime/internal/contract"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/cowtree"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/message"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

// storedChunks returns the chunks inside the shape, having stored those that wait.
func (c *chunked) storedChunks(ctx context.Context) ([]cowtree.Chunk, error) {
	err := c.ready(ctx)
	if err == nil && c.array != nil {
		err = c.array.Flush(ctx)
	}
	if err == nil {
		err = c.storeCuts(ctx)
	}
	if err != nil {
		return nil, err
	}
	all, err := c.tree.All(ctx)
	return slices.DeleteFunc(all, func(stored cowtree.Chunk) bool {
		return chunk.Intersect(chunk.Bounds(c.shape, stored.Position), driver.Whole(c.Shape)).Len() == 0
	}), err
}

// StoredSize implements driver.Sizer.
func (f *File) StoredSize(ctx context.Context, path string) (size int64, err error) {
	err = f.withDataset(ctx, "measure", path, func(d *dataset) error {
		if d.chunked == nil {
			if d.Layout.Class != message.Virtual && d.Layout.Addr != wire.Undefined {
				size = int64(d.contiguousSize())
			}
			return nil
		}
		all, err := d.chunked.storedChunks(ctx)
		for _, stored := range all {
			size += int64(stored.Size)
		}
		return err
	})
	return size, err
}

// StoredParts implements filetree.Sparse.
func (f *File) StoredParts(ctx context.Context, path string) (parts []driver.Box, err error) {
	err = f.withDataset(ctx, "list the chunks of", path, func(d *dataset) error {
		switch {
		case d.External || d.Fill != nil && !d.Packed:
			return errors.ErrUnsupported
		case d.Layout.Class == message.Contiguous && d.Layout.Addr == wire.Undefined:
			return nil
		case d.chunked == nil:
			return errors.ErrUnsupported
		}
		all, err := d.chunked.storedChunks(ctx)
		if err == nil && len(all) > chunk.Covering(d.Layout.Chunks, driver.Whole(d.Shape)).Len()/2 {
			return errors.ErrUnsupported
		}
		for _, stored := range all {
			parts = append(parts, chunk.Bounds(d.Layout.Chunks, stored.Position))
		}
		return err
	})
	return parts, err
}

// chunkSource is an HDF5 file, whether it is being read or written.
type chunkSource interface {
	EachChunk(ctx context.Context, path string, use func(start []int, stored []byte, skipped uint32) error) error
}

// EachChunk is that of the reader. It holds the file only between calls of use, so
// copies in both directions cannot block each other.
func (f *File) EachChunk(ctx context.Context, path string, use func(start []int, stored []byte, skipped uint32) error) error {
	var c *chunked
	var all []cowtree.Chunk
	err := f.withDataset(ctx, "copy", path, func(d *dataset) (err error) {
		if d.chunked == nil || !d.Verbatim || !d.Plain && d.Fill != nil {
			return errors.ErrUnsupported
		}
		c = d.chunked
		all, err = c.storedChunks(ctx)
		return err
	})
	var stored []byte
	for i := 0; i < len(all) && err == nil; i++ {
		next := &all[i]
		err = f.withChunks(ctx, "copy", path, c, func() (err error) {
			if next.Chunk, err = c.find(ctx, next.Position); err != nil || next.Addr == wire.Undefined {
				return err
			}
			return c.withStored(next.Chunk, func(b []byte) error {
				stored = append(stored[:0], b...)
				return nil
			})
		})
		if err == nil && next.Addr != wire.Undefined {
			err = use(chunk.Bounds(c.shape, next.Position).Start, stored, next.Skipped)
		}
	}
	return err
}

// withChunks is call for a later step of a copy, which needs c to be there still.
func (f *File) withChunks(ctx context.Context, op, path string, c *chunked, do func() error) error {
	return f.call(ctx, op, path, func() error {
		if c.node.dataset == nil || c.chunked != c {
			return fs.ErrNotExist
		}
		return do()
	})
}

// CopyContents implements driver.Copier. It needs none of the chunks' filters.
func (f *File) CopyContents(ctx context.Context, path string, src driver.Reader, srcPath string, progress func(int64)) error {
	source, ok := src.(chunkSource)
	if !ok {
		return contract.PathError("copy to", path, errors.ErrUnsupported)
	}
	from, err := src.Node(ctx, srcPath)
	if err != nil {
		return err
	}
	var c *chunked
	err = f.withDataset(ctx, "copy to", path, func(d *dataset) error {
		c = d.chunked
		if c == nil || !d.storedLike(ctx, from) {
			return errors.ErrUnsupported
		} else if err := c.usable(ctx); err != nil {
			return err
		}
		err := c.array.Flush(ctx)
		if err == nil {
			c.array.Forget()
		}
		return err
	})
	if err != nil {
		return err
	}
	if progress == nil {
		progress = func(int64) {}
	}
	whole := driver.Whole(from.Shape)
	left := whole.Len()
	err = source.EachChunk(ctx, srcPath, func(start []int, stored []byte, skipped uint32) error {
		bounds := driver.Box{Start: start, Count: c.shape}
		n := chunk.Intersect(bounds, whole).Len()
		left -= n
		defer progress(int64(n) * int64(c.Size))
		return f.withChunks(ctx, "copy to", path, c, func() error {
			c.touch()
			c.overwritten, c.mayHaveLeftovers = true, true
			return c.put(ctx, chunk.Covering(c.shape, bounds).Start, stored, skipped)
		})
	})
	if err == nil && left > 0 {
		progress(int64(left) * int64(c.Size))
	}
	return err
}

// storedLike reports whether the chunks of other would mean the same in d.
func (d *dataset) storedLike(ctx context.Context, other *driver.Node) bool {
	s := d.storage(ctx)
	return d.Verbatim && d.Type.Equal(other.Type) && slices.Equal(d.Shape, other.Shape) && slices.Equal(s.Chunks, other.Storage.Chunks) &&
		reflect.DeepEqual(s.FillValue(), other.Storage.FillValue()) && reflect.DeepEqual(s.Native, other.Storage.Native)
}
