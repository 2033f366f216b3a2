// Package hdf5 is the storage backend for HDF5 files.
//
// Reading is pure Go. It works on any system, from a disk ([File]), a server
// ([URL]) or anything else with ranges of bytes ([From]), and on many goroutines
// at once. A damaged file gives an error that names the object and the offset.
//
// Writing needs cgo and libhdf5 1.10.8 or later, on Linux or another Unix.
// Elsewhere creating or updating a file fails with [errors.ErrUnsupported].
//
// A file on disk changes only at a Flush, and then all at once: a process that
// is killed, or that closes the file without flushing, leaves it as it was last
// flushed. One writer or any number of readers may have a file open, under the
// same lock that libhdf5 takes.
package hdf5

import (
	"context"
	"path/filepath"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/hdf5/internal/local"
	"github.com/hdmfgen/hdmfgen/runtime/hdf5/internal/reader"
	"github.com/hdmfgen/hdmfgen/runtime/internal/contract"
	"github.com/hdmfgen/hdmfgen/runtime/internal/remote"
)

var (
	// ErrNotHDF5 is the error for opening a file of some other format.
	ErrNotHDF5 = reader.ErrNotHDF5
	// ErrLocked is the error for a file that is open for writing elsewhere, or that
	// cannot be updated because it is open at all.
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

func (l location) Open(ctx context.Context) (driver.File, error) {
	// The folder may be named relative to one that the program leaves.
	folder, err := filepath.Abs(filepath.Dir(l.path))
	if err != nil {
		return nil, contract.PathError("open", l.path, err)
	}
	return openToRead(ctx, onDisk{path: l.path, folder: folder})
}

func (l location) Update(ctx context.Context) (driver.File, error) { return l.write(ctx, updating) }
func (l location) Create(ctx context.Context) (driver.File, error) { return l.write(ctx, creating) }

// mode is a way to open a file for writing, named as in messages.
type mode string

const (
	updating mode = "update"
	creating mode = "create"
)

func (l location) write(ctx context.Context, m mode) (driver.File, error) {
	if err := ctx.Err(); err != nil {
		return nil, contract.PathError(string(m), l.path, err)
	}
	f, err := openToWrite(ctx, l, m)
	return f, contract.PathError(string(m), l.path, err)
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
