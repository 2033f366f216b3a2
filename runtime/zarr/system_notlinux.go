//go:build !linux

package zarr

import (
	"errors"
	"os"
)

func exchange(_, _ string) error { return errors.ErrUnsupported }

// syncFileSystem is nil, since only Linux has such a call.
var syncFileSystem func(*os.File) error
