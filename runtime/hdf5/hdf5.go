// Package hdf5 is the storage backend for HDF5 files. It is pure Go.
//
// It reads from a disk ([File]), a server ([URL]) or anything else with ranges of
// bytes ([From]), and on many goroutines at once. A damaged file gives an error
// that names the object and the offset.
//
// A file on disk changes only at a Flush, and then all at once. Once Flush has
// returned, its changes outlast a kill and a power cut. A file has one writer,
// and others may open it for reading meanwhile: each sees the last Flush before
// it was opened, and no later one.
package hdf5

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/contract"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/local"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/reader"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/writer"
	"github.com/hdmfgen/hdmfgen/runtime/internal/remote"
)

var (
	// ErrNotHDF5 is the error for opening a file of some other format.
	ErrNotHDF5 = reader.ErrNotHDF5
	// ErrLocked is the error for updating a file that is open elsewhere, for
	// replacing one that is being written, and for reading one that libhdf5 is writing.
	ErrLocked = local.ErrLocked
	// ErrChanged is the error for a remote file that has changed since it was opened.
	ErrChanged = remote.ErrChanged
)

// File returns the location of the HDF5 file at path.
func File(path string) driver.Location { return location{path: path} }

type location struct {
	path    string
	options driver.WriteOptions
}

// With implements driver.Configurable.
func (l location) With(o driver.WriteOptions) driver.Location { return location{l.path, o} }

func (l location) String() string { return l.path }

// place makes the folder absolute, since it may be named relative to one that the
// program leaves.
func (l location) place() (onDisk, error) {
	folder, err := filepath.Abs(filepath.Dir(l.path))
	return onDisk{path: l.path, folder: folder}, err
}

func (l location) Open(ctx context.Context) (driver.File, error) {
	place, err := l.place()
	if err != nil {
		return nil, contract.PathError("open", l.path, err)
	}
	return openToRead(ctx, place)
}

func (l location) Update(ctx context.Context) (driver.File, error) {
	return l.openToWrite(ctx, "update", writer.UpdatePath)
}

func (l location) Create(ctx context.Context) (driver.File, error) {
	return l.openToWrite(ctx, "create", writer.CreatePath)
}

func (l location) openToWrite(ctx context.Context, op string,
	open func(context.Context, string, reader.Place, driver.WriteOptions) (*writer.File, error)) (driver.File, error) {
	place, err := l.place()
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return nil, contract.PathError(op, l.path, err)
	}
	f, err := open(ctx, l.path, place, l.options)
	if err != nil {
		return nil, contract.PathError(op, l.path, err)
	}
	return f, nil
}

func openToRead(ctx context.Context, place reader.Place) (driver.File, error) {
	if err := ctx.Err(); err != nil {
		return nil, contract.PathError("open", place.String(), err)
	}
	f, err := reader.Open(ctx, place)
	if err != nil {
		return nil, contract.PathError("open", place.String(), err)
	}
	return f, nil
}
