package local

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/contract"
)

// Disk is a file that is open for writing.
//
// A writer starts with the file to itself. It then admits readers, by holding only
// the lock that they take too. That still keeps out every other writer, since
// libhdf5 also starts by asking for the file to itself.
type Disk struct {
	file    *os.File
	name    string
	options driver.WriteOptions
	// destination is where a new file goes when it is published, and then "".
	// Until then it is called temporary, or has no name.
	destination, temporary string
}

// OpenDisk opens an existing file. It has no readers until [Disk.Admit].
func OpenDisk(ctx context.Context, path string, o driver.WriteOptions) (*Disk, error) {
	f, err := Open(ctx, os.OpenFile, path, os.O_RDWR, Exclusive)
	if err != nil {
		return nil, err
	}
	// Changes to a file that was replaced during the wait for its lock would be lost.
	opened, _ := f.Stat()
	if now, err := os.Stat(path); err != nil || !os.SameFile(opened, now) {
		return nil, errors.Join(errors.New("the file was replaced while it was being opened"), Close(f))
	}
	return &Disk{file: f, name: path, options: o}, nil
}

// CreateDisk starts a hidden file beside the one that path leads to.
func CreateDisk(ctx context.Context, path string, o driver.WriteOptions) (_ *Disk, err error) {
	d := &Disk{name: path, options: o}
	if d.destination, err = destinationOf(path); err != nil {
		return nil, err
	}
	dir, _ := filepath.Split(d.destination)
	if d.file = unnamedFile(dir); d.file == nil {
		d.temporary = hiddenBeside(d.destination)
		if d.file, err = createRenamable(d.temporary); err != nil {
			return nil, contract.Cause(err)
		}
	}
	old, err := d.predecessor(ctx)
	if old != nil {
		err = Close(old)
	}
	if err == nil {
		err = Lock(ctx, d.file, Exclusive)
	}
	if err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

// destinationOf returns the absolute name that writing to path would write to,
// which need not exist.
func destinationOf(path string) (string, error) {
	for range 40 {
		target, err := os.Readlink(path)
		if err != nil {
			return absolute(path)
		}
		if dir, _ := filepath.Split(path); !filepath.IsAbs(target) {
			target = dir + target
		}
		path = target
	}
	return "", syscall.ELOOP
}

func hiddenBeside(path string) string {
	dir, _ := filepath.Split(path)
	return dir + ".hdf5-" + rand.Text()[:12]
}

// Admit lets readers in.
func (d *Disk) Admit() error {
	if !isLocking() {
		return nil
	}
	return admitReaders(d.file)
}

// HasReaders reports whether anyone else may have the file open.
func (d *Disk) HasReaders() bool { return hasReaders(d.file) }

func (d *Disk) String() string { return d.name }

// ReadAt is that of the file.
func (d *Disk) ReadAt(p []byte, offset int64) (int, error) {
	n, err := d.file.ReadAt(p, offset)
	return n, contract.Cause(err)
}

// WriteAt is that of the file.
func (d *Disk) WriteAt(p []byte, offset int64) (int, error) {
	n, err := d.file.WriteAt(p, offset)
	if err == nil && !d.options.NoSync {
		startWriting(d.file, offset, n)
	}
	return n, contract.Cause(err)
}

// Truncate is that of the file.
func (d *Disk) Truncate(size int64) error { return contract.Cause(d.file.Truncate(size)) }

// Size returns the size that the file has now.
func (d *Disk) Size() (int64, error) { return sizeOf(d.file) }

func sizeOf(f *os.File) (int64, error) {
	info, err := f.Stat()
	if err != nil {
		return 0, contract.Cause(err)
	}
	return info.Size(), nil
}

// Sync does nothing if the options say so.
func (d *Disk) Sync() error {
	if d.options.NoSync {
		return nil
	}
	return contract.Cause(syncContents(d.file))
}

// Close leaves no trace of a new file that was not published.
func (d *Disk) Close() error {
	err := Close(d.file)
	if d.temporary != "" {
		err = errors.Join(err, os.Remove(d.temporary))
	}
	return err
}

// predecessor returns the file at the destination, or nil, locked so that nobody
// starts to write to it. The new file takes on its permissions. Its readers keep
// what they have open.
func (d *Disk) predecessor(ctx context.Context) (*os.File, error) {
	if d.options.KeepExisting {
		if _, err := os.Lstat(d.destination); err == nil {
			return nil, fs.ErrExist
		}
		return nil, nil
	}
	old, err := Open(ctx, os.OpenFile, d.destination, os.O_RDWR, Shared)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	info, err := old.Stat()
	if err == nil && isLocking() && hasWriter(old) {
		err = ErrLocked
	}
	if err != nil {
		return nil, errors.Join(contract.Cause(err), Close(old))
	}
	inherit(d.file, info)
	return old, nil
}

// Publish gives a new file its name.
func (d *Disk) Publish(ctx context.Context) error {
	if d.destination == "" {
		return nil
	} else if err := d.Admit(); err != nil {
		return err
	}
	dir, _ := filepath.Split(d.destination)
	folder, err := os.Open(dir)
	if err != nil { // a folder may be writable and not readable
		return d.takeName(ctx)
	}
	defer folder.Close()
	// Writers take turns, or one could check the old file and then replace the new
	// file of another. A lock that is held for long belongs to some other program.
	_ = Lock(ctx, folder, Exclusive)
	err = d.takeName(ctx)
	unlock(folder)
	if err == nil && !d.options.NoSync {
		_ = folder.Sync() // which not every file system can do
	}
	return err
}

func (d *Disk) takeName(ctx context.Context) error {
	old, err := d.predecessor(ctx)
	if err != nil {
		return err
	} else if old != nil && replacesOpenFiles {
		defer func() { _ = Close(old) }() // nothing was written to it
	} else if old != nil {
		_ = Close(old)
	}
	if d.temporary == "" {
		name := hiddenBeside(d.destination)
		if err := giveName(d.file, name); err != nil {
			return err
		}
		d.temporary = name
	}
	if err := rename(d.temporary, d.destination, !d.options.KeepExisting); err != nil {
		return err
	}
	d.destination, d.temporary = "", ""
	return nil
}
