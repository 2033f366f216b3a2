package zarr

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/windows"
)

const readFlags, syncFlags = os.O_RDONLY, os.O_WRONLY

// lock takes a byte far past the end, since Windows keeps readers from a locked one.
func lock(file *os.File, flags uint32) error {
	at := &windows.Overlapped{OffsetHigh: 1}
	return windows.LockFileEx(windows.Handle(file.Fd()), flags|windows.LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, at)
}

func lockFile(file *os.File) error { return lock(file, windows.LOCKFILE_EXCLUSIVE_LOCK) }

func isLocked(file *os.File) bool { return errors.Is(lock(file, 0), windows.ERROR_LOCK_VIOLATION) }

func (d *dirStore) mayChange(folder string) error {
	_, err := d.root.Stat(folder)
	return err
}

func copyGroup(string, fs.FileInfo) {}
