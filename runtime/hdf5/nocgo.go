//go:build !cgo || !unix

package hdf5

import (
	"context"
	"errors"
	"fmt"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
)

func openToWrite(context.Context, location, mode) (driver.File, error) {
	return nil, fmt.Errorf("%w: this program can only read HDF5; to write it, build on Linux or macOS with libhdf5 and CGO_ENABLED=1, or use Zarr",
		errors.ErrUnsupported)
}
