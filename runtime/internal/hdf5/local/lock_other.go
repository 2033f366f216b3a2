//go:build (!unix && !windows) || aix

package local

import "os"

// These systems have no such lock.

const dontWait = 0

func isHeldElsewhere(*os.File, Access) bool { return false }

func unlock(*os.File) {}
