//go:build (!unix && !windows) || aix

package local

import (
	"io/fs"
	"os"
	"path/filepath"
)

const replacesOpenFiles = true

func absolute(path string) (string, error) { return filepath.Abs(path) }

func createRenamable(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
}

func inherit(f *os.File, from fs.FileInfo) { _ = f.Chmod(from.Mode().Perm()) }

func rename(from, to string, replace bool) error {
	if replace {
		return os.Rename(from, to)
	} else if err := os.Link(from, to); err != nil {
		return err
	}
	return os.Remove(from)
}

func admitReaders(*os.File) error { return nil }

func hasReaders(*os.File) bool { return true }

func hasWriter(*os.File) bool { return false }
