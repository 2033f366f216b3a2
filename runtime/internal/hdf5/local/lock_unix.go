//go:build unix && !aix

package local

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// dontWait keeps the opening of a named pipe from waiting for its other end.
const dontWait = unix.O_NONBLOCK

// isHeldElsewhere tries to take the lock.
func isHeldElsewhere(f *os.File, how Access) bool {
	operation := unix.LOCK_SH
	if how == Exclusive {
		operation = unix.LOCK_EX
	}
	return errors.Is(unix.Flock(int(f.Fd()), operation|unix.LOCK_NB), unix.EWOULDBLOCK)
}

func unlock(f *os.File) {
	unmarkWriter(f)
	_ = unix.Flock(int(f.Fd()), unix.LOCK_UN) // it may never have been taken
}
