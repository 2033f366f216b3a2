//go:build cgo && unix

package hdf5

// #include "shim.h"
import "C"

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
	"github.com/hdmfgen/hdmfgen/runtime/internal/contract"
)

// chunkStore keeps a dataset's chunks in the file. Only finding and moving
// their bytes holds lib, so filters run on all cores.
type chunkStore struct {
	view
	pipeline chunk.Pipeline
}

// arrayFor returns nil for a dataset that is left to libhdf5.
func (f *file) arrayFor(o *object, d *dataset) *chunk.Array {
	pipeline, ok := d.filters().pipeline()
	if !ok || !d.packed || !d.wholeEdges {
		return nil
	}
	s := &d.storage
	layout := chunk.Layout{Type: d.typ, Chunks: s.Chunks, MaxShape: s.MaxShape, Fill: driver.Data{Bytes: s.Fill}}
	array, err := chunk.NewArray(layout, &chunkStore{view{f, o, *d}, pipeline}, f.chunks)
	if err != nil {
		return nil // the chunks are too large, as a transfer will report
	}
	return array
}

func (s *chunkStore) Load(_ context.Context, index []int, dst driver.Data) (bool, error) {
	start := chunk.Bounds(s.storage.Chunks, index).Start
	if len(s.pipeline) == 0 {
		stored, _, err := s.readChunk(start, func(int) []byte { return dst.Bytes })
		return stored != nil, err
	}
	stored, skipped, err := s.readChunk(start, chunk.Buffer)
	if stored == nil {
		return false, err
	}
	defer chunk.Release(stored)
	return true, chunkError(start, s.pipeline.Decode(dst.Bytes, stored, skipped))
}

func (s *chunkStore) Save(_ context.Context, index []int, src driver.Data) error {
	return s.pipeline.Encode(src.Bytes, func(encoded []byte) error {
		return s.writeChunk(chunk.Bounds(s.storage.Chunks, index).Start, encoded, 0)
	})
}

func chunkError(start []int, err error) error {
	if err != nil {
		return fmt.Errorf("chunk at %v: %w", start, err)
	}
	return nil
}

// readChunk returns a chunk as stored, in memory from room, with the mask of the
// filters that it skipped. It returns nil for a chunk that was never written.
func (v *view) readChunk(start []int, room func(size int) []byte) (stored []byte, skipped uint32, err error) {
	err = v.locked(func(id C.hid_t) error {
		var size C.hsize_t
		at := cDims(start)
		// Versions differ in whether an absent chunk is an error, and in its words.
		err := check(C.H5Dget_chunk_storage_size(id, at, &size))
		if err != nil && !strings.Contains(err.Error(), "not allocated") && !strings.Contains(err.Error(), "isn't defined") {
			return err
		} else if err != nil || size == 0 {
			return nil
		}
		if uint64(size) > uint64(v.f.store.end) {
			return fmt.Errorf("its size of %d bytes is more than the file holds", size)
		}
		if stored = room(int(size)); len(stored) != int(size) {
			return fmt.Errorf("it has %d bytes, not %d", size, len(stored))
		}
		return check(C.hg_read_chunk(id, v.f.store, at, (*C.uint32_t)(&skipped), buffer(stored), C.size_t(size)))
	})
	if err != nil {
		return nil, 0, chunkError(start, err)
	}
	return stored, skipped, nil
}

func (v *view) writeChunk(start []int, stored []byte, skipped uint32) error {
	return v.locked(func(id C.hid_t) error {
		status := C.hg_write_chunk(id, cDims(start), C.uint32_t(skipped), buffer(stored), C.size_t(len(stored)))
		return chunkError(start, check(status))
	})
}

// CopyContents copies the chunks of another HDF5 dataset as they are stored,
// which needs none of their filters.
func (f *file) CopyContents(ctx context.Context, path string, src driver.Reader, srcPath string, progress func(int64)) error {
	source, ok := src.(*file)
	if !ok {
		return contract.PathError("copy to", path, errors.ErrUnsupported)
	}
	var from, to view
	// Each step holds one file, so copies in both directions cannot block each other.
	read := func(do func() error) error { return source.run(ctx, toRead, "copy", srcPath, do) }
	write := func(do func() error) error { return f.run(ctx, toWrite, "copy to", path, do) }
	err := read(func() (err error) {
		if from, err = source.view(srcPath); err != nil {
			return err
		}
		return from.flush(ctx)
	})
	if err != nil {
		return err
	}
	err = write(func() (err error) {
		if to, err = f.view(path); err != nil {
			return err
		}
		if !from.storedLike(&to.dataset) {
			return errors.ErrUnsupported
		}
		return to.release(ctx)
	})
	if err != nil {
		return err
	}
	var candidates iter.Seq[driver.Box]
	if err := read(func() (err error) { candidates, err = from.candidates(ctx); return err }); err != nil {
		return err
	}
	if progress == nil {
		progress = func(int64) {}
	}
	whole := driver.Whole(from.shape)
	left := whole.Len()
	for bounds := range candidates {
		var stored []byte
		var skipped uint32
		err := read(func() (err error) {
			stored, skipped, err = from.readChunk(bounds.Start, chunk.Buffer)
			return err
		})
		if stored != nil {
			err = write(func() error { return to.writeChunk(bounds.Start, stored, skipped) })
			chunk.Release(stored)
		}
		if err != nil {
			return err
		}
		n := chunk.Intersect(bounds, whole).Len()
		left -= n
		progress(int64(n) * int64(from.size))
	}
	if left > 0 {
		progress(int64(left) * int64(from.size))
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

// storedLike reports whether the chunks of d mean the same in other.
func (d *dataset) storedLike(other *dataset) bool {
	return d.packed && d.wholeEdges && other.packed && other.wholeEdges && d.typ.Equal(other.typ) &&
		slices.Equal(d.shape, other.shape) && slices.Equal(d.storage.Chunks, other.storage.Chunks) &&
		slices.Equal(d.storage.Fill, other.storage.Fill) && d.filters().equal(other.filters())
}
