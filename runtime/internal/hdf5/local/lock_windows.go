package local

// A lock on Windows bars access to its bytes, and even a shared one bars writing.
// libhdf5 locks them all, so it cannot read beside a writer. These locks are on two
// bytes that no file has, which is enough to keep libhdf5 out.

import (
	"errors"
	"os"

	"golang.org/x/sys/windows"
)

const dontWait = 0

const readersByte, writerByte = 0, 1

func overlapped(which uint32) *windows.Overlapped {
	return &windows.Overlapped{Offset: which, OffsetHigh: 1 << 30}
}

func lockByte(f *os.File, which uint32, how Access) error {
	flags := uint32(windows.LOCKFILE_FAIL_IMMEDIATELY)
	if how == Exclusive {
		flags |= windows.LOCKFILE_EXCLUSIVE_LOCK
	}
	return windows.LockFileEx(windows.Handle(f.Fd()), flags, 0, 1, 0, overlapped(which))
}

func unlockByte(f *os.File, which uint32) {
	_ = windows.UnlockFileEx(windows.Handle(f.Fd()), 0, 1, 0, overlapped(which)) // it may never have been taken
}

func isViolation(err error) bool { return errors.Is(err, windows.ERROR_LOCK_VIOLATION) }

// isHeldElsewhere tries to take the lock.
func isHeldElsewhere(f *os.File, how Access) bool {
	if isViolation(lockByte(f, readersByte, how)) {
		return true
	} else if how == Exclusive && isViolation(lockByte(f, writerByte, how)) {
		unlockByte(f, readersByte)
		return true
	}
	return false
}

func unlock(f *os.File) {
	unlockByte(f, readersByte)
	unlockByte(f, writerByte)
}
