// Package hdf5 is the storage backend for HDF5 files.
//
// It needs cgo and libhdf5 1.10.8 or later, on Linux or another Unix. Elsewhere
// it still builds, and opening a file fails with [errors.ErrUnsupported].
//
// A file on disk changes only at a Flush, and then all at once: a process that
// is killed, or that closes the file without flushing, leaves it as it was last
// flushed. One writer or any number of readers may have a file open, under the
// same lock that libhdf5 takes.
package hdf5

import (
	"context"
	"errors"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/contract"
)

// ErrLocked is the error for a file that is open for writing elsewhere, or that
// cannot be updated because it is open at all.
var ErrLocked = errors.New("the file is locked, because it is open in this or another program")

// File returns the location of the HDF5 file at path.
func File(path string) driver.Location { return location{path: path} }

type location struct {
	path    string
	options driver.WriteOptions
}

// With implements driver.Configurable.
func (l location) With(o driver.WriteOptions) driver.Location { return location{l.path, o} }

// mode is a way to open a file, named as in messages.
type mode string

const (
	reading  mode = "open"
	updating mode = "update"
	creating mode = "create"
)

func (l location) String() string                                  { return l.path }
func (l location) Open(ctx context.Context) (driver.File, error)   { return l.start(ctx, reading) }
func (l location) Update(ctx context.Context) (driver.File, error) { return l.start(ctx, updating) }
func (l location) Create(ctx context.Context) (driver.File, error) { return l.start(ctx, creating) }

func (l location) start(ctx context.Context, m mode) (driver.File, error) {
	if err := ctx.Err(); err != nil {
		return nil, contract.PathError(string(m), l.path, err)
	}
	f, err := open(ctx, l, m)
	return f, contract.PathError(string(m), l.path, err)
}
