package contract

import (
	"errors"
	"io/fs"
)

// PathError adds an operation and the path that it was on to err, unless that is nil.
func PathError(op, path string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: op, Path: path, Err: err}
}

// Cause returns err without the path that the system put in it, for a caller
// that names the place itself.
func Cause(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	return err
}
