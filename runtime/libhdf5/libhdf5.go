// Package libhdf5 is a storage backend for HDF5 files that goes through The HDF
// Group's library, by way of gonum.org/v1/hdf5. Use it for a filter that package
// hdf5 lacks and libhdf5 has a plugin for. For all else, package hdf5 is faster and
// needs no C.
//
// It opens files and writes whole new ones, and needs cgo and libhdf5 1.10.8 or later
// on a Unix system. Elsewhere every call fails with [errors.ErrUnsupported].
package libhdf5

import (
	"context"
	"errors"
	"fmt"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/contract"
)

// File returns the location of the HDF5 file at path. It cannot be updated. A new
// file is written in a scratch file beside it, which each Flush copies whole.
func File(path string) driver.Location { return location{path: path} }

type location struct {
	path    string
	options driver.WriteOptions
}

// With implements driver.Configurable.
func (l location) With(o driver.WriteOptions) driver.Location { return location{l.path, o} }

func (l location) String() string { return l.path }

func (l location) Open(ctx context.Context) (driver.File, error) {
	f, err := open(ctx, l)
	return f, contract.PathError("open", l.path, err)
}

func (l location) Create(ctx context.Context) (driver.File, error) {
	f, err := create(ctx, l)
	return f, contract.PathError("create", l.path, err)
}

func (l location) Update(context.Context) (driver.File, error) {
	return nil, contract.PathError("update", l.path, fmt.Errorf("%w: package libhdf5 changes no file in place; use package hdf5", errors.ErrUnsupported))
}
