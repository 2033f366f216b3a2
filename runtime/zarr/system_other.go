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

func (d *dirStore) mayChange(folder string) error {
	_, err := d.root.Stat(folder)
	return err
}

func copyGroup(string, fs.FileInfo) {}
