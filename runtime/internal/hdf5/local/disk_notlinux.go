//go:build !linux

package local

import (
	"errors"
	"os"
)

// Only Linux can name a file after making it.

func unnamedFile(string) *os.File { return nil }

func giveName(*os.File, string) error { return errors.ErrUnsupported }

func syncContents(f *os.File) error { return f.Sync() }

func startWriting(*os.File, int64, int) {}
