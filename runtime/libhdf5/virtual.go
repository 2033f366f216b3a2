//go:build cgo && unix

package libhdf5

import (
	"context"
	"errors"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/hdf5"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/reader"
)

// checkSources has Go find the sources of part of a virtual dataset.
// libhdf5 would take a missing source for the fill value, and look for one anywhere.
func (f *file) checkSources(ctx context.Context, path string, box driver.Box) error {
	r, err := hdf5.File(f.destination).Open(ctx)
	if err != nil {
		return err
	}
	return errors.Join(r.(*reader.File).CheckSources(ctx, path, box), r.Close())
}
