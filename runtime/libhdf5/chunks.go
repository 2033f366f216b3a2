//go:build cgo && unix

package libhdf5

// #include "shim.h"
import "C"

import (
	"context"
	"fmt"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
)

// chunkStore keeps a dataset's chunks in the file. Only finding and moving
// their bytes holds lib, so filters run on all cores.
type chunkStore struct {
	view
	pipeline chunk.Pipeline
}

// arrayFor returns nil for a dataset that is left to libhdf5.
func (f *file) arrayFor(o *object, d *dataset) *chunk.Array {
	pipeline, ok := d.pipeline()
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
		if uint64(size) > v.f.size() {
			return fmt.Errorf("its size of %d bytes is more than the file holds", size)
		}
		if stored = room(int(size)); len(stored) != int(size) {
			return fmt.Errorf("it has %d bytes, not %d", size, len(stored))
		}
		return check(C.hg_read_chunk(id, at, (*C.uint32_t)(&skipped), buffer(stored), C.size_t(size)))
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
