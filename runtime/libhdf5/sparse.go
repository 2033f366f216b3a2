//go:build cgo && unix

package libhdf5

// #include "shim.h"
import "C"

import (
	"context"
	"errors"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
)

// stepsPerProbe is about how many entries of an index of chunks libhdf5 can pass
// in the time that it takes to look for one chunk.
const stepsPerProbe = 64

// StoredParts implements filetree.Sparse.
func (f *file) StoredParts(ctx context.Context, path string) (parts []driver.Box, err error) {
	err = f.run(ctx, together, "list the chunks of", path, func() error {
		v, err := f.view(path)
		if err == nil {
			err = v.flush(ctx)
		}
		if err == nil {
			parts, err = v.storedParts(ctx)
		}
		return err
	})
	return parts, err
}

// storedParts is errors.ErrUnsupported unless it beats trying every chunk.
func (v *view) storedParts(ctx context.Context) ([]driver.Box, error) {
	chunks := v.storage.Chunks
	if !v.packed || v.external || chunks == nil && v.layout != C.H5D_CONTIGUOUS {
		return nil, errors.ErrUnsupported
	}
	var count C.hsize_t
	err := v.locked(func(id C.hid_t) error {
		if chunks != nil {
			return check(C.hg_count_chunks(id, &count))
		}
		if C.H5Dget_storage_size(id) > 0 {
			return errors.ErrUnsupported
		}
		return nil
	})
	if err != nil || count == 0 {
		return nil, err
	}
	// libhdf5 finds each chunk by counting from the first.
	n, all := float64(count), float64(chunk.Covering(chunks, driver.Whole(v.shape)).Len())
	if n > all/2 || n*n/2 > all*stepsPerProbe {
		return nil, errors.ErrUnsupported
	}
	var parts []driver.Box
	for i := range count {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		start, err := v.nthChunk(i)
		if err != nil {
			return nil, err
		}
		parts = append(parts, driver.Box{Start: start, Count: chunks})
	}
	slices.SortFunc(parts, func(a, b driver.Box) int { return slices.Compare(a.Start, b.Start) })
	if distinct := slices.CompactFunc(parts, func(a, b driver.Box) bool { return slices.Equal(a.Start, b.Start) }); len(distinct) < len(parts) {
		return nil, errors.ErrUnsupported
	}
	return parts, nil
}

// nthChunk returns where a stored chunk starts. Some versions of libhdf5 get
// that wrong for some kinds of index, so it is believed only if a chunk is there.
func (v *view) nthChunk(i C.hsize_t) (start []int, err error) {
	err = v.locked(func(id C.hid_t) error {
		var at [C.H5S_MAX_RANK]C.hsize_t
		var size C.hsize_t
		if err := check(C.hg_nth_chunk(id, i, &at[0])); err != nil {
			return err
		}
		start = goDims(at[:len(v.shape)])
		for axis, first := range start {
			if first < 0 || first >= v.shape[axis] || first%v.storage.Chunks[axis] != 0 {
				return errors.ErrUnsupported
			}
		}
		if check(C.H5Dget_chunk_storage_size(id, &at[0], &size)) != nil || size == 0 {
			return errors.ErrUnsupported
		}
		return nil
	})
	return start, err
}
