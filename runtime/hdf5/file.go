//go:build cgo && unix

package hdf5

// #include "shim.h"
import "C"

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"syscall"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
	"github.com/hdmfgen/hdmfgen/runtime/internal/contract"
)

// file is an HDF5 file that is open for writing, in libhdf5.
//
// Locks are taken in the order use, those of package chunk, lib.
type file struct {
	name   string
	disk   *disk
	chunks *chunk.Cache

	// use is held through every call: exclusively by those that cannot run
	// beside a transfer, which lets go of lib while it compresses.
	use    sync.RWMutex
	closed bool

	// The rest is guarded by lib.
	id      C.hid_t
	store   *C.hg_store
	failure error // ends all work on the file
	// pristine says that the file is new, and has been neither changed nor flushed.
	pristine bool
	objects
	search search
	stock  stock
}

func openToWrite(ctx context.Context, l location, m mode) (driver.File, error) {
	d, err := openDisk(ctx, l, m)
	if err != nil {
		return nil, err
	}
	f := &file{name: l.path, disk: d, chunks: new(chunk.Cache)}
	enter()
	err = f.start(m == creating)
	leave()
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

func (f *file) start(create bool) error {
	info, err := f.disk.Stat()
	if err != nil {
		return contract.Cause(err)
	}
	if info.Size() == 0 && !create { // which libhdf5 would quietly make into one
		return fmt.Errorf("%w: it is empty", ErrNotHDF5)
	}
	f.store = C.hg_store_new(C.int(f.disk.Fd()), C.int(f.disk.shadow.Fd()), C.uint64_t(info.Size()))
	if f.store == nil {
		return syscall.ENOMEM
	}
	if err := f.attach(create); err != nil {
		switch message := err.Error(); {
		case strings.Contains(message, "signature not found"):
			return fmt.Errorf("%w (%w)", ErrNotHDF5, err)
		case strings.Contains(message, "truncated file"), strings.Contains(message, "addr overflow"):
			return fmt.Errorf("the file is truncated (%w)", err)
		}
		return err
	}
	// A writer that was killed leaves bytes past the end.
	f.store.committed = min(f.store.committed, f.store.end)
	f.pristine = create
	if err := f.findRoot(); err != nil {
		return err
	}
	return f.stock.open()
}

func (f *file) findRoot() error {
	if err := check(C.hg_object_info(f.id, &lib.object)); err != nil {
		return err
	}
	f.byAddress = map[address]*object{}
	f.root = f.adopt(nil, "", address(lib.object.addr))
	return nil
}

// attach hands the store to libhdf5.
func (f *file) attach(create bool) error {
	f.id = C.hg_open_file(lib.text(f.name), f.store, C.bool(create), false)
	return check(f.id)
}

// detach takes the store from libhdf5.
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

// locked calls do under lib, unless a write to the disk has failed.
func (f *file) locked(do func() error) error {
	enter()
	defer leave()
	if f.failure != nil {
		return f.failure
	}
	err := do()
	if f.store.failure != 0 {
		f.failure = fmt.Errorf("writing %s: %w; the file stays as it was last flushed", f.name, syscall.Errno(f.store.failure))
		return f.failure
	}
	return err
}

func (f *file) Flush(ctx context.Context) error {
	return f.run(ctx, alone, "flush", f.name, func() error {
		if err := f.chunks.Flush(ctx); err != nil {
			return err
		}
		err := f.locked(func() error {
			f.failure = f.commit()
			return f.failure
		})
		if err != nil {
			return err
		}
		return f.disk.publish(ctx)
	})
}

// commit makes the file on disk what it would be if libhdf5 had closed it.
func (f *file) commit() error {
	f.pristine = false
	var info C.H5F_info2_t
	if err := check(C.H5Fget_info2(f.id, &info)); err != nil {
		return err
	}
	// A newer superblock says that the file is open, which keeps other readers
	// out, and only closing the file clears that.
	if info.super.version >= 2 {
		if err := f.detach(); err != nil || C.hg_store_commit(f.store) != 0 {
			return err
		}
		return f.attach(false)
	}
	if err := check(C.H5Fflush(f.id, C.H5F_SCOPE_LOCAL)); err != nil {
		return err
	}
	C.hg_store_commit(f.store) // locked reports a failure
	return nil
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
	var err error
	if f.store != nil {
		f.store.frozen = true
		f.stock.close()
		err = f.detach()
		if f.store.size > f.store.committed {
			err = errors.Join(err, contract.Cause(f.disk.Truncate(int64(f.store.committed))))
		}
		f.store.fd, f.store.shadow = -1, -1
		if err == nil { // or else libhdf5 may still refer to it
			C.hg_store_free(f.store)
		}
	}
	f.objects, f.search, f.store, f.chunks = objects{}, search{}, nil, nil
	return contract.PathError("close", f.name, errors.Join(err, f.disk.close()))
}
