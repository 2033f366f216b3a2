//go:build cgo && unix

package libhdf5

import (
	"context"
	"errors"
	"iter"
	"reflect"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
	"github.com/hdmfgen/hdmfgen/runtime/internal/contract"
)

// chunkSource is an HDF5 file, whether it is being read or written.
type chunkSource interface {
	EachChunk(ctx context.Context, path string, use func(start []int, stored []byte, skipped uint32) error) error
}

// CopyContents copies the chunks of another HDF5 dataset as they are stored,
// which needs none of their filters.
func (f *file) CopyContents(ctx context.Context, path string, src driver.Reader, srcPath string, progress func(int64)) error {
	source, ok := src.(chunkSource)
	if !ok {
		return contract.PathError("copy to", path, errors.ErrUnsupported)
	}
	from, err := src.Node(ctx, srcPath)
	if err != nil {
		return err
	}
	// Each step holds one file, so copies in both directions cannot block each other.
	var to view
	write := func(do func() error) error { return f.runChange(ctx, together, "copy to", path, do) }
	err = write(func() (err error) {
		if to, err = f.view(path); err != nil {
			return err
		}
		if !to.storedLike(from) {
			return errors.ErrUnsupported
		}
		return to.release(ctx)
	})
	if err != nil {
		return err
	}
	if progress == nil {
		progress = func(int64) {}
	}
	whole := driver.Whole(to.shape)
	left := whole.Len()
	err = source.EachChunk(ctx, srcPath, func(start []int, stored []byte, skipped uint32) error {
		n := chunk.Intersect(driver.Box{Start: start, Count: to.storage.Chunks}, whole).Len()
		left -= n
		defer progress(int64(n) * int64(to.size))
		return write(func() error { return to.writeChunk(start, stored, skipped) })
	})
	if err == nil && left > 0 {
		progress(int64(left) * int64(to.size))
	}
	return err
}

// storedLike reports whether the chunks of other would mean the same in d.
func (d *dataset) storedLike(other *driver.Node) bool {
	return d.wholeEdges && d.size == d.typ.ItemSize() && d.typ.Equal(other.Type) && slices.Equal(d.shape, other.Shape) &&
		slices.Equal(d.storage.Chunks, other.Storage.Chunks) && slices.Equal(d.storage.Fill, other.Storage.Fill) &&
		reflect.DeepEqual(d.storage.Native, other.Storage.Native)
}

// EachChunk is that of the reader, for a file that is being written.
func (f *file) EachChunk(ctx context.Context, path string, use func(start []int, stored []byte, skipped uint32) error) error {
	var v view
	var candidates iter.Seq[driver.Box]
	read := func(do func() error) error { return f.run(ctx, together, "copy", path, do) }
	err := read(func() (err error) {
		if v, err = f.view(path); err != nil {
			return err
		} else if !v.packed || !v.wholeEdges {
			return errors.ErrUnsupported
		}
		if err = v.flush(ctx); err == nil {
			candidates, err = v.candidates(ctx)
		}
		return err
	})
	if err != nil {
		return err
	}
	for bounds := range candidates {
		var stored []byte
		var skipped uint32
		err := read(func() (err error) {
			stored, skipped, err = v.readChunk(bounds.Start, chunk.Buffer)
			return err
		})
		if stored != nil {
			err = use(bounds.Start, stored, skipped)
			chunk.Release(stored)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// candidates yields the bounds of each chunk that may be stored.
func (v *view) candidates(ctx context.Context) (iter.Seq[driver.Box], error) {
	if parts, err := v.storedParts(ctx); !errors.Is(err, errors.ErrUnsupported) {
		return slices.Values(parts), err
	}
	return func(yield func(driver.Box) bool) {
		for index := range chunk.Positions(chunk.Covering(v.storage.Chunks, driver.Whole(v.shape))) {
			if !yield(chunk.Bounds(v.storage.Chunks, index)) {
				return
			}
		}
	}, nil
}
