//go:build unix && !aix

package zarr

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// These open a file or a folder for reading and for syncing. A named pipe must
// not hang either.
const readFlags, syncFlags = os.O_RDONLY | syscall.O_NONBLOCK, os.O_RDONLY | syscall.O_NONBLOCK

// lockFile locks file for this open file alone, until it is closed.
func lockFile(file *os.File) error { return unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB) }

// isLocked reports whether lockFile holds. If not, it cannot until file is closed.
func isLocked(file *os.File) bool {
	return errors.Is(unix.Flock(int(file.Fd()), unix.LOCK_SH|unix.LOCK_NB), unix.EWOULDBLOCK)
}

// mayChange returns an error unless names can be added to a folder and removed.
func (d *dirStore) mayChange(folder string) error {
	file, err := d.root.OpenFile(folder, readFlags, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	return unix.Faccessat(int(file.Fd()), ".", unix.W_OK|unix.X_OK, 0)
}

// copyGroup gives path the group of like, if this user may.
func copyGroup(path string, like fs.FileInfo) {
	if stat, ok := like.Sys().(*syscall.Stat_t); ok {
		_ = os.Chown(path, -1, int(stat.Gid))
	}
}
