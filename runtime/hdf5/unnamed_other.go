//go:build cgo && unix && !linux

package hdf5

import (
	"errors"
	"os"
)

// Only Linux can name a file after making it.

func unnamedFile(string) *os.File { return nil }

func giveName(*os.File, string) error { return errors.ErrUnsupported }
