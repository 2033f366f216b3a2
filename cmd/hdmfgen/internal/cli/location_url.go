package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/url"

	"github.com/hdmfgen/hdmfgen/runtime/check/pynwb"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/hdf5"
	"github.com/hdmfgen/hdmfgen/runtime/zarr"
)

// urlLocation returns what is at a URL. Its name seldom tells the format, since
// archives serve both under bare identifiers, and .nwb is used for either.
func urlLocation(arg string) driver.Location {
	if parsed, err := url.Parse(arg); err != nil || namedAsZarr(parsed.Path) {
		return zarr.URL(arg)
	}
	return fileOrStore{hdf5.URL(arg), zarr.URL(arg)}
}

// fileOrStore is an HDF5 file, or else a Zarr store in the same place.
type fileOrStore struct {
	driver.Location
	store driver.Location
}

func (l fileOrStore) Open(ctx context.Context) (driver.File, error) {
	f, asFile := l.Location.Open(ctx)
	if _, unreachable := errors.AsType[*net.OpError](asFile); asFile == nil || unreachable || ctx.Err() != nil {
		return f, asFile
	}
	// Servers answer for a folder in many ways: with a page, a refusal or an error.
	f, asStore := l.store.Open(ctx)
	switch {
	case asStore == nil:
		return f, nil
	case errors.Is(asFile, hdf5.ErrNotHDF5) && errors.Is(asStore, fs.ErrNotExist):
		return nil, fmt.Errorf("%w, nor a Zarr store", asFile)
	case errors.Is(asStore, fs.ErrNotExist) || errors.Is(asStore, fs.ErrPermission):
		return nil, asFile
	case errors.Is(asFile, fs.ErrNotExist) || errors.Is(asFile, hdf5.ErrNotHDF5):
		return nil, asStore
	}
	return nil, fmt.Errorf("%w; and as a Zarr store: %w", asFile, asStore)
}

// isHDF5 tells the format of an open file.
func isHDF5(f driver.File) bool {
	_, ok := f.(pynwb.HDF5File)
	return ok
}
