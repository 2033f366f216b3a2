//go:build unix && !aix

package local

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/hdmfgen/hdmfgen/runtime/internal/contract"
)

const replacesOpenFiles = true

// absolute leaves ".." alone, since what it means depends on symbolic links.
func absolute(path string) (string, error) {
	if path != "" && path[0] == '/' {
		return path, nil
	}
	wd, err := os.Getwd()
	return wd + "/" + path, err
}

func createRenamable(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
}

// inherit does what it can: only some users may give a file away, and only some
// file systems have modes.
func inherit(f *os.File, from fs.FileInfo) {
	if stat, ok := from.Sys().(*syscall.Stat_t); ok && f.Chown(int(stat.Uid), int(stat.Gid)) != nil {
		_ = f.Chown(-1, int(stat.Gid))
	}
	_ = f.Chmod(from.Mode().Perm())
}

func rename(from, to string, replace bool) error {
	if replace {
		return unix.Rename(from, to)
	} else if unix.Link(from, to) == nil {
		return unix.Unlink(from)
	}
	// Where there are no hard links, as on exFAT, an empty file claims the name.
	claim, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return contract.Cause(err)
	}
	if err := errors.Join(claim.Close(), unix.Rename(from, to)); err != nil {
		return errors.Join(err, os.Remove(to))
	}
	return nil
}

func admitReaders(f *os.File) error {
	if isHeldElsewhere(f, Shared) {
		return ErrLocked
	}
	markWriter(f)
	return nil
}
