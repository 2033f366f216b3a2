//go:build unix && !aix && !linux

package local

import "os"

// hasReaders tries for the file to itself. On these systems the shared lock stays
// if that fails.
func hasReaders(f *os.File) bool {
	return !isLocking() || isHeldElsewhere(f, Exclusive) || isHeldElsewhere(f, Shared)
}

// hasWriter cannot tell a writer from a reader, so neither's file is replaced.
func hasWriter(f *os.File) bool { return isHeldElsewhere(f, Exclusive) }

func markWriter(*os.File) {}

func unmarkWriter(*os.File) {}
