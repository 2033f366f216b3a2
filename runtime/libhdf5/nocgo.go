//go:build !cgo || !unix

package libhdf5

import (
	"context"
	"errors"
	"fmt"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
)

var errNoCgo = fmt.Errorf("%w: libhdf5 needs a build for Unix with CGO_ENABLED=1", errors.ErrUnsupported)

func open(context.Context, location) (driver.File, error)   { return nil, errNoCgo }
func create(context.Context, location) (driver.File, error) { return nil, errNoCgo }
