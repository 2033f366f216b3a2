//go:build !cgo || !unix

package hdf5

import (
	"context"
	"errors"
	"fmt"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
)

func open(context.Context, location, mode) (driver.File, error) {
	return nil, fmt.Errorf("%w: this program was built without HDF5; build it on Linux or macOS with libhdf5 and CGO_ENABLED=1, or use Zarr",
		errors.ErrUnsupported)
}
