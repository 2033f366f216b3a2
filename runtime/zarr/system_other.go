//go:build (!unix || aix) && !windows

package zarr

import (
	"errors"
	"io/fs"
	"os"
)

const readFlags, syncFlags = os.O_RDONLY, os.O_RDONLY

func lockFile(*os.File) error { return errors.ErrUnsupported }

func isLocked(*os.File) bool { return false }

func mayChange(string) error { return nil }

func copyGroup(string, fs.FileInfo) {}
