// Package osfile helps to name the files of this machine, and their errors.
package osfile

import (
	"errors"
	"io/fs"
	"path/filepath"
)

// Absolute returns the absolute form of path, or path if the working folder is gone.
func Absolute(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}

// Reason returns err without the operation and the path, for a message that names the file itself.
func Reason(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err
	}
	return err
}
