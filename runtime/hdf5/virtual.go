//go:build cgo && unix

package hdf5

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/hdf5/internal/reader"
	"github.com/hdmfgen/hdmfgen/runtime/hdf5/internal/wire"
	"github.com/hdmfgen/hdmfgen/runtime/internal/contract"
	"github.com/hdmfgen/hdmfgen/runtime/internal/remote"
)

// checkSources reads part of a virtual dataset in Go, as the file was last flushed.
// libhdf5 would take a missing source for the fill value, and look for one anywhere.
func (f *file) checkSources(ctx context.Context, path string, box driver.Box, dst driver.Data) error {
	folder, err := filepath.Abs(filepath.Dir(f.name))
	if err != nil {
		return err
	}
	r, err := reader.Open(ctx, flushed{onDisk{folder: folder, path: f.name}, f.disk})
	if err != nil {
		return err
	}
	return errors.Join(contract.Cause(r.Read(ctx, path, box, dst)), r.Close())
}

// flushed is the place of a file whose lock this program holds for writing.
type flushed struct {
	onDisk
	disk *disk
}

func (p flushed) Source(context.Context) (wire.Source, error) {
	info, err := p.disk.Stat()
	if err != nil {
		return nil, contract.Cause(err)
	}
	return remote.From(p.disk, info.Size()), nil
}
