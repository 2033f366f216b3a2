package zarr

import (
	"os"

	"golang.org/x/sys/unix"
)

// exchange makes two folders change places in one step.
func exchange(a, b string) error {
	return unix.Renameat2(unix.AT_FDCWD, a, unix.AT_FDCWD, b, unix.RENAME_EXCHANGE)
}

// syncFileSystem syncs everything on the file system that holds file.
var syncFileSystem = func(file *os.File) error { return unix.Syncfs(int(file.Fd())) }
