// Package local opens the files of this machine, under the lock that libhdf5 takes.
package local

import (
	"context"
	"errors"
	"io"
	"os"
	"syscall"
	"time"

	"github.com/hdmfgen/hdmfgen/runtime/internal/contract"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/store"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

// ErrLocked is hdf5.ErrLocked.
var ErrLocked = errors.New("the file is locked, because it is open in this or another program")

// lockWait is how long a lock is waited for. It covers the moment in which a writer
// opens the file, or looks for readers.
const lockWait = 300 * time.Millisecond

// Access says who else may have a file open.
type Access bool

// Readers share a file. A writer has it to itself until it admits them.
const (
	Shared    Access = false
	Exclusive Access = true
)

// Opener is [os.OpenFile] or [os.Root.OpenFile].
type Opener func(name string, flag int, perm os.FileMode) (*os.File, error)

// Open opens and locks an existing regular file.
func Open(ctx context.Context, open Opener, path string, flag int, how Access) (*os.File, error) {
	f, err := open(path, flag|dontWait, 0)
	// On Linux a writer holds a lease for the moment in which it looks for readers.
	for tries := 0; errors.Is(err, syscall.EAGAIN) && tries < 1000 && ctx.Err() == nil; tries++ {
		time.Sleep(5 * time.Millisecond)
		f, err = open(path, flag|dontWait, 0)
	}
	if err != nil {
		return nil, contract.Cause(err)
	}
	info, err := f.Stat()
	switch {
	case err != nil:
	case info.IsDir():
		err = syscall.EISDIR
	case !info.Mode().IsRegular():
		err = errors.New("not a regular file")
	default:
		err = Lock(ctx, f, how)
	}
	if err != nil {
		return nil, errors.Join(contract.Cause(err), f.Close())
	}
	return f, nil
}

// Lock takes libhdf5's lock, where its users and the file system allow it.
func Lock(ctx context.Context, f *os.File, how Access) error {
	if !isLocking() {
		return nil
	}
	for deadline := time.Now().Add(lockWait); isHeldElsewhere(f, how); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			return ErrLocked
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

func isLocking() bool {
	setting := os.Getenv("HDF5_USE_FILE_LOCKING")
	return setting != "FALSE" && setting != "0"
}

// Close does not leave the lock to [os.File.Close], because a child that is just
// starting shares it.
func Close(f *os.File) error {
	unlock(f)
	return contract.Cause(f.Close())
}

// Source is a file that is open for reading, as a wire.Source.
type Source struct {
	file *os.File
	size int64
}

// OpenSource opens a file for reading. If it has a writer, the result stays at its
// latest Save.
func OpenSource(ctx context.Context, open Opener, path string) (wire.Source, error) {
	f, err := Open(ctx, open, path, os.O_RDONLY, Shared)
	if err != nil {
		return nil, err
	}
	snapshot, err := store.OpenSnapshot(&Disk{file: f})
	if snapshot != nil {
		return snapshot, nil
	}
	var size int64
	if err == nil {
		size, err = sizeOf(f) // now that no writer can change it
	}
	if err != nil {
		return nil, errors.Join(err, Close(f))
	}
	return &Source{f, size}, nil
}

// Size returns the size that the file had when it was opened.
func (s *Source) Size() int64 { return s.size }

// SizeNow implements wire.Growing. A file that has shrunk fails where it is read.
func (s *Source) SizeNow() int64 {
	size, _ := sizeOf(s.file)
	return max(size, s.size)
}

// ReadAt fills p.
func (s *Source) ReadAt(ctx context.Context, p []byte, offset int64) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	_, err := s.file.ReadAt(p, offset)
	if errors.Is(err, io.EOF) {
		return errors.New("the file was truncated while it was open")
	}
	return contract.Cause(err)
}

// ReadBulk is ReadAt.
func (s *Source) ReadBulk(ctx context.Context, p []byte, offset int64) error {
	return s.ReadAt(ctx, p, offset)
}

// Close closes the file.
func (s *Source) Close() error { return Close(s.file) }
