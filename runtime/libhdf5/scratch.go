//go:build cgo && unix

package libhdf5

// libhdf5 changes a file in no safe order. So it only ever writes to a scratch file
// that has no name, and a Flush puts a copy of that in the place of the old file.

// #include "shim.h"
import "C"

import (
	"context"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"

	"github.com/hdmfgen/hdmfgen/runtime/internal/contract"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/local"
)

// startScratch makes an empty file, whose root is roomy or not.
func (f *file) startScratch(roomy bool) error {
	scratch, err := os.CreateTemp(filepath.Dir(f.destination), ".hdf5-")
	if err != nil {
		return contract.Cause(err)
	}
	if f.scratch != nil {
		f.scratch.Close() // which nothing needs
	}
	f.scratch, f.id = scratch, C.hg_open_file(lib.text(scratch.Name()), true, C.bool(roomy))
	if err := errors.Join(check(f.id), os.Remove(scratch.Name())); err != nil {
		return err
	}
	return f.findRoot()
}

func (f *file) Flush(ctx context.Context) error {
	return f.runChange(ctx, alone, "flush", f.path, func() error {
		if err := f.chunks.Flush(ctx); err != nil {
			return err
		}
		err := f.locked(func() error {
			f.pristine = false
			return check(C.H5Fflush(f.id, C.H5F_SCOPE_LOCAL))
		})
		if err != nil {
			return err
		}
		return f.publish(ctx)
	})
}

func (f *file) publish(ctx context.Context) error {
	disk, err := local.CreateDisk(ctx, f.destination, f.options)
	if err != nil {
		return err
	}
	to, from := io.NewOffsetWriter(disk, 0), io.NewSectionReader(f.scratch, 0, math.MaxInt64)
	for n, buffer := int64(slabSize), make([]byte, 1<<20); n == slabSize && err == nil; {
		n, err = io.CopyBuffer(to, io.LimitReader(from, slabSize), buffer)
		err = errors.Join(err, ctx.Err())
	}
	if err == nil {
		err = disk.Sync()
	}
	if err == nil {
		err = disk.Publish(ctx)
	}
	if err == nil {
		f.options.KeepExisting = false // what is there now is our own
	}
	return errors.Join(err, disk.Close())
}
