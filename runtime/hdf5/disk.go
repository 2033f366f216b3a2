//go:build cgo && unix

package hdf5

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/contract"
)

// lockWait is how long a lock is waited for. It covers the moment in which the
// last Flush of a killed writer is being finished.
const lockWait = 300 * time.Millisecond

// disk is the operating system's side of an open file.
type disk struct {
	*os.File
	// shadow holds back changes until a Flush. It is nil for a reader.
	shadow *os.File
	// destination is where a new file goes at its first Flush, and then "".
	// Until then it is called temporary, or has no name.
	destination, temporary string
	options                driver.WriteOptions
}

func openDisk(ctx context.Context, l location, m mode) (d *disk, err error) {
	d, path := &disk{options: l.options}, l.path
	switch m {
	case reading:
		d.File, err = openLocked(ctx, path, os.O_RDONLY, syscall.LOCK_SH)
		return d, err
	case updating:
		d.File, err = openLocked(ctx, path, os.O_RDWR, syscall.LOCK_EX)
	case creating:
		err = d.create(ctx, path)
	}
	if err == nil {
		d.shadow, err = scratchFile(filepath.Dir(cmp.Or(d.destination, path)))
	}
	if err != nil && d.File != nil {
		err = errors.Join(err, d.close())
	}
	return d, err
}

func openLocked(ctx context.Context, path string, flag, how int) (*os.File, error) {
	// Without O_NONBLOCK, opening a named pipe would wait for its other end.
	f, err := os.OpenFile(path, flag|syscall.O_NONBLOCK, 0)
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
		err = lock(ctx, f, how)
	}
	if err != nil {
		return nil, errors.Join(contract.Cause(err), f.Close())
	}
	// Changes to a file that was replaced during the wait would be lost.
	if now, err := os.Stat(path); how == syscall.LOCK_EX && (err != nil || !os.SameFile(info, now)) {
		return nil, errors.Join(errors.New("the file was replaced while it was being opened"), f.Close())
	}
	return f, nil
}

// lock takes libhdf5's lock, where its users and the file system allow it.
func lock(ctx context.Context, f *os.File, how int) error {
	if setting := os.Getenv("HDF5_USE_FILE_LOCKING"); setting == "FALSE" || setting == "0" {
		return nil
	}
	deadline := time.Now().Add(lockWait)
	for errors.Is(syscall.Flock(int(f.Fd()), how|syscall.LOCK_NB), syscall.EWOULDBLOCK) {
		if time.Now().After(deadline) {
			return ErrLocked
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		time.Sleep(5 * time.Millisecond)
	}
	return nil
}

// unlockAndClose does not leave the lock to Close, because a child that is just
// starting shares it.
func unlockAndClose(f *os.File) error {
	_ = syscall.Flock(int(f.Fd()), syscall.LOCK_UN) // it may never have been taken
	return contract.Cause(f.Close())
}

// create starts a hidden file beside the one that path leads to.
func (d *disk) create(ctx context.Context, path string) (err error) {
	if path, err = followLinks(path); err != nil {
		return err
	}
	// The folder may be named relative to one that the program leaves.
	if !filepath.IsAbs(path) {
		wd, err := os.Getwd()
		if err != nil {
			return err
		}
		path = wd + "/" + path
	}
	dir, _ := filepath.Split(path)
	if d.File = unnamedFile(dir); d.File == nil {
		d.temporary = hiddenBeside(path)
		if d.File, err = os.OpenFile(d.temporary, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666); err != nil {
			return contract.Cause(err)
		}
	}
	d.destination = path
	old, err := d.predecessor(ctx)
	if old != nil {
		err = unlockAndClose(old)
	}
	if err != nil {
		return err
	}
	return lock(ctx, d.File, syscall.LOCK_EX)
}

func hiddenBeside(path string) string {
	dir, _ := filepath.Split(path)
	return dir + ".hdf5-" + rand.Text()[:12]
}

// followLinks returns the name that writing to path would write to, which need
// not exist.
func followLinks(path string) (string, error) {
	for range 40 {
		target, err := os.Readlink(path)
		if err != nil {
			return path, nil
		}
		if dir, _ := filepath.Split(path); !filepath.IsAbs(target) {
			target = dir + target
		}
		path = target
	}
	return "", syscall.ELOOP
}

// scratchFile returns a file that goes away with the process, in dir if possible.
func scratchFile(dir string) (*os.File, error) {
	if f := unnamedFile(dir); f != nil {
		return f, nil
	}
	f, err := os.CreateTemp(dir, ".hdf5-")
	if err != nil {
		f, err = os.CreateTemp("", ".hdf5-")
	}
	if err != nil {
		return nil, fmt.Errorf("making a scratch file: %w", err)
	}
	if err := os.Remove(f.Name()); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

func (d *disk) close() error {
	var err error
	if d.temporary != "" {
		err = os.Remove(d.temporary)
	}
	if d.shadow != nil {
		err = errors.Join(err, d.shadow.Close())
	}
	return errors.Join(err, unlockAndClose(d.File))
}
