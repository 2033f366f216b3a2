//go:build cgo && unix

package hdf5

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/hdmfgen/hdmfgen/runtime/hdf5/internal/local"
	"github.com/hdmfgen/hdmfgen/runtime/internal/contract"
)

// predecessor returns the file at the destination, or nil, locked so that nobody
// starts to write to it. The new file takes on its permissions. Its readers keep
// what they have open.
func (d *disk) predecessor(ctx context.Context) (*os.File, error) {
	if d.options.KeepExisting {
		if _, err := os.Lstat(d.destination); err == nil {
			return nil, fs.ErrExist
		}
		return nil, nil
	}
	old, err := local.Open(ctx, os.OpenFile, d.destination, os.O_RDWR, local.Shared)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	info, err := old.Stat()
	if err != nil {
		return nil, errors.Join(contract.Cause(err), local.Close(old))
	}
	// Only some users may give a file away, and only some file systems have modes.
	if stat, ok := info.Sys().(*syscall.Stat_t); ok && d.Chown(int(stat.Uid), int(stat.Gid)) != nil {
		_ = d.Chown(-1, int(stat.Gid))
	}
	_ = d.Chmod(info.Mode().Perm())
	return old, nil
}

// publish gives a new file its name.
func (d *disk) publish(ctx context.Context) error {
	if d.destination == "" {
		return nil
	}
	if !d.options.NoSync {
		if err := d.Sync(); err != nil {
			return contract.Cause(err)
		}
	}
	dir, _ := filepath.Split(d.destination)
	folder, err := os.Open(dir)
	if err != nil { // a folder may be writable and not readable
		return d.takeName(ctx)
	}
	defer folder.Close()
	// Writers take turns, or one could check the old file and then replace the new
	// file of another. A lock that is held for long belongs to some other program.
	_ = local.Lock(ctx, folder, local.Exclusive)
	err = d.takeName(ctx)
	_ = syscall.Flock(int(folder.Fd()), syscall.LOCK_UN)
	if err == nil && !d.options.NoSync {
		_ = folder.Sync() // which not every file system can do
	}
	return err
}

func (d *disk) takeName(ctx context.Context) error {
	old, err := d.predecessor(ctx)
	if err != nil {
		return err
	}
	if old != nil {
		defer func() { _ = local.Close(old) }() // nothing was written to it
	}
	if d.temporary == "" {
		name := hiddenBeside(d.destination)
		if err := giveName(d.File, name); err != nil {
			return err
		}
		d.temporary = name
	}
	rename := syscall.Rename
	if d.options.KeepExisting {
		rename = renameToNew
	}
	if err := rename(d.temporary, d.destination); err != nil {
		return err
	}
	d.destination, d.temporary = "", ""
	return nil
}

// renameToNew is a rename that fails if the new name is taken.
func renameToNew(from, to string) error {
	if syscall.Link(from, to) == nil {
		return syscall.Unlink(from)
	}
	// Where there are no hard links, as on exFAT, an empty file claims the name.
	claim, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return contract.Cause(err)
	}
	if err := errors.Join(claim.Close(), syscall.Rename(from, to)); err != nil {
		return errors.Join(err, os.Remove(to))
	}
	return nil
}
