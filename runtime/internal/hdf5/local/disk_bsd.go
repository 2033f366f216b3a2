//go:build unix && !aix && !linux

package local

import (
	"os"

	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/store"
)

// hasReaders tries for the file to itself. On these systems the shared lock stays
// if that fails.
func hasReaders(f *os.File) bool {
	return !isLocking() || isHeldElsewhere(f, Exclusive) || isHeldElsewhere(f, Shared)
}

// hasWriter tells a writer from a reader by the trailer that it keeps in the file.
func hasWriter(f *os.File) bool {
	snapshot, err := store.OpenSnapshot(&Disk{file: f})
	return (snapshot != nil || err != nil) && isHeldElsewhere(f, Exclusive)
}

func markWriter(*os.File) {}

func unmarkWriter(*os.File) {}
