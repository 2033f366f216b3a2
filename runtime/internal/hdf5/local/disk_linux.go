package local

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// unnamedFile returns a file in dir that goes away with the process unless it is
// given a name, or nil where the file system cannot do that.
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

// syncContents leaves out the file's times, which would cost a further write.
func syncContents(f *os.File) error {
	for {
		if err := unix.Fdatasync(int(f.Fd())); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

// startWriting has the device begin on a large write, which leaves less for the sync.
func startWriting(f *os.File, offset int64, n int) {
	if n >= 256<<10 {
		_ = unix.SyncFileRange(int(f.Fd()), offset, int64(n), unix.SYNC_FILE_RANGE_WRITE) // the sync reports any error
	}
}

// hasReaders asks for a lease, which is granted only while no other descriptor has
// the file open. Unlike a lock it notices readers that take none, and turns none
// away. It is refused to all but the file's owner, who then reuse no space.
func hasReaders(f *os.File) bool {
	// A reader that comes just now sets off a signal. Go ignores this one.
	_, _ = unix.FcntlInt(f.Fd(), unix.F_SETSIG, int(unix.SIGURG))
	if _, err := unix.FcntlInt(f.Fd(), unix.F_SETLEASE, unix.F_WRLCK); err != nil {
		return true
	}
	_, err := unix.FcntlInt(f.Fd(), unix.F_SETLEASE, unix.F_UNLCK)
	return err != nil
}

// A writer and a reader hold the same flock, so a lock of another kind tells them
// apart. It is a shared one because NFS does not keep the two kinds apart.
func markWriter(f *os.File) {
	_ = unix.FcntlFlock(f.Fd(), unix.F_OFD_SETLK, &unix.Flock_t{Type: unix.F_RDLCK, Start: writerMark, Len: 1})
}

func hasWriter(f *os.File) bool {
	l := unix.Flock_t{Type: unix.F_WRLCK, Start: writerMark, Len: 1}
	return unix.FcntlFlock(f.Fd(), unix.F_OFD_GETLK, &l) == nil && l.Type != unix.F_UNLCK && l.Start == writerMark
}

func unmarkWriter(f *os.File) {
	_ = unix.FcntlFlock(f.Fd(), unix.F_OFD_SETLK, &unix.Flock_t{Type: unix.F_UNLCK, Start: writerMark, Len: 1})
}

// writerMark is a byte that no file has.
const writerMark = 1 << 62
