package local

import (
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

const replacesOpenFiles = false

func absolute(path string) (string, error) { return filepath.Abs(path) }

// createRenamable makes a file that can be renamed while it is open.
func createRenamable(path string) (*os.File, error) {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return nil, err
	}
	const share = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	h, err := windows.CreateFile(name, windows.GENERIC_READ|windows.GENERIC_WRITE, share, nil, windows.CREATE_NEW, windows.FILE_ATTRIBUTE_NORMAL, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(h), path), nil
}

// inherit does nothing, since a file gets its permissions from its folder.
func inherit(*os.File, fs.FileInfo) {}

func rename(from, to string, replace bool) error {
	old, err := windows.UTF16PtrFromString(from)
	if err != nil {
		return err
	}
	name, err := windows.UTF16PtrFromString(to)
	if err != nil {
		return err
	}
	flags := uint32(windows.MOVEFILE_WRITE_THROUGH)
	if replace {
		flags |= windows.MOVEFILE_REPLACE_EXISTING
	}
	return windows.MoveFileEx(old, name, flags)
}

func admitReaders(f *os.File) error {
	unlockByte(f, readersByte)
	return nil
}

func hasReaders(f *os.File) bool {
	if !isLocking() || lockByte(f, readersByte, Exclusive) != nil {
		return true
	}
	unlockByte(f, readersByte)
	return false
}

func hasWriter(f *os.File) bool {
	defer unlockByte(f, writerByte)
	return isViolation(lockByte(f, writerByte, Shared))
}
