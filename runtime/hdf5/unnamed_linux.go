//go:build cgo

package hdf5

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// unnamedFile returns a file in dir that goes away with the process unless it is
// given a name, or nil where the system cannot do that.
func unnamedFile(dir string) *os.File {
	f, err := os.OpenFile(dir, os.O_RDWR|unix.O_TMPFILE, 0o666)
	if err != nil {
		return nil
	}
	if _, err := os.Stat(descriptorPath(f)); err != nil {
		f.Close()
		return nil
	}
	return f
}

func giveName(f *os.File, path string) error {
	return unix.Linkat(unix.AT_FDCWD, descriptorPath(f), unix.AT_FDCWD, path, unix.AT_SYMLINK_FOLLOW)
}

func descriptorPath(f *os.File) string { return fmt.Sprint("/proc/self/fd/", f.Fd()) }
