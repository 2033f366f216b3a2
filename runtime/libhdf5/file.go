//go:build cgo && unix

package libhdf5

// #include "shim.h"
import "C"

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/hdf5"
	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
	"github.com/hdmfgen/hdmfgen/runtime/internal/contract"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/local"
)

// file is an HDF5 file that is open in libhdf5.
//
// Locks are taken in the order use, those of package chunk, lib.
type file struct {
	location
	// destination is the path, made absolute.
	destination string
	// scratch is what libhdf5 writes to, or nil if the file is open for reading.
	scratch *os.File
	chunks  *chunk.Cache

	// use is held through every call: exclusively by those that cannot run
	// beside a transfer, which lets go of lib while it compresses.
	use    sync.RWMutex
	closed bool

	// The rest is guarded by lib.
	id      C.hid_t
	failure error // ends all work on the file
	// pristine says that the file is new, and has been neither changed nor flushed.
	pristine bool
	objects
	search search
	stock  stock
}

func open(ctx context.Context, l location) (driver.File, error) {
	// The system's errors, and a wait for the lock, are better than libhdf5's.
	held, err := local.Open(ctx, os.OpenFile, l.path, os.O_RDONLY, local.Shared)
	if err != nil {
		return nil, err
	}
	defer held.Close()
	return start(ctx, l, func(f *file) error {
		f.id = C.hg_open_file(lib.text(l.path), false, false)
		if err := check(f.id); err != nil && strings.Contains(err.Error(), "signature not found") {
			return fmt.Errorf("%w (%w)", hdf5.ErrNotHDF5, err)
		} else if err != nil {
			return err
		}
		return f.findRoot()
	})
}

func create(ctx context.Context, l location) (driver.File, error) {
	// What would make the first Flush fail is better known now.
	disk, err := local.CreateDisk(ctx, l.path, l.options)
	if err != nil {
		return nil, err
	} else if err := disk.Close(); err != nil {
		return nil, err
	}
	return start(ctx, l, func(f *file) error {
		f.pristine = true
		return f.startScratch(false)
	})
}

// start calls attach under lib, to hand a file to libhdf5.
func start(ctx context.Context, l location, attach func(*file) error) (driver.File, error) {
	destination, err := filepath.Abs(l.path)
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	f := &file{location: l, destination: destination, chunks: new(chunk.Cache)}
	if err := f.locked(func() error { return errors.Join(attach(f), f.stock.open()) }); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// size returns how many bytes the file has, or 0 if that cannot be told.
func (f *file) size() uint64 {
	var size C.hsize_t
	C.H5Fget_filesize(f.id, &size)
	return uint64(size)
}

func (f *file) findRoot() error {
	if err := check(C.hg_object_info(f.id, &lib.object)); err != nil {
		return err
	}
	f.byAddress = map[address]*object{}
	f.root = f.adopt(nil, "", address(lib.object.addr))
	return nil
}

// detach takes the file from libhdf5.
func (f *file) detach() error {
	err := f.closeHandles()
	if f.id > 0 {
		err = errors.Join(err, check(C.H5Fclose(f.id)))
	}
	f.id = 0
	return err
}

// access says whether a call can run beside others.
type access bool

const (
	together access = false
	alone    access = true
)

// run is the frame of every call. do holds use, but not lib.
func (f *file) run(ctx context.Context, need access, op, path string, do func() error) error {
	if need == alone {
		f.use.Lock()
		defer f.use.Unlock()
	} else {
		f.use.RLock()
		defer f.use.RUnlock()
	}
	err := ctx.Err()
	switch {
	case err != nil:
	case f.closed:
		err = fs.ErrClosed
	default:
		err = do()
	}
	return contract.PathError(op, path, err)
}

// call is run for work that holds lib throughout.
func (f *file) call(ctx context.Context, need access, op, path string, do func() error) error {
	return f.run(ctx, need, op, path, func() error { return f.locked(do) })
}

// change is call for a change to the file.
func (f *file) change(ctx context.Context, need access, op, path string, do func() error) error {
	return f.runChange(ctx, need, op, path, func() error { return f.locked(do) })
}

// runChange is run for a change to the file.
func (f *file) runChange(ctx context.Context, need access, op, path string, do func() error) error {
	return f.run(ctx, need, op, path, func() error {
		if f.scratch == nil {
			return fmt.Errorf("%w: %s is open for reading only", fs.ErrPermission, f.path)
		}
		return do()
	})
}

// locked calls do under lib.
func (f *file) locked(do func() error) error {
	enter()
	defer leave()
	if f.failure != nil {
		return f.failure
	}
	return do()
}

func (f *file) Close() error {
	f.use.Lock()
	defer f.use.Unlock()
	if f.closed {
		return nil
	}
	f.closed = true
	enter()
	defer leave()
	f.stock.close()
	err := f.detach()
	if f.scratch != nil {
		err = errors.Join(err, f.scratch.Close())
	}
	f.objects, f.search, f.chunks = objects{}, search{}, nil
	return contract.PathError("close", f.path, err)
}
