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

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/hdf5/internal/local"
	"github.com/hdmfgen/hdmfgen/runtime/internal/contract"
)

// disk is the operating system's side of an open file.
type disk struct {
	*os.File
	// shadow holds back changes until a Flush.
	shadow *os.File
	// destination is where a new file goes at its first Flush, and then "".
	// Until then it is called temporary, or has no name.
	destination, temporary string
	options                driver.WriteOptions
}

func openDisk(ctx context.Context, l location, m mode) (d *disk, err error) {
	d, path := &disk{options: l.options}, l.path
	if m == creating {
		err = d.create(ctx, path)
	} else {
		d.File, err = openToUpdate(ctx, path)
	}
	if err == nil {
		d.shadow, err = scratchFile(filepath.Dir(cmp.Or(d.destination, path)))
	}
	if err != nil && d.File != nil {
		err = errors.Join(err, d.close())
	}
	return d, err
}

func openToUpdate(ctx context.Context, path string) (*os.File, error) {
	f, err := local.Open(ctx, os.OpenFile, path, os.O_RDWR, local.Exclusive)
	if err != nil {
		return nil, err
	}
	// Changes to a file that was replaced during the wait for its lock would be lost.
	opened, _ := f.Stat()
	if now, err := os.Stat(path); err != nil || !os.SameFile(opened, now) {
		return nil, errors.Join(errors.New("the file was replaced while it was being opened"), f.Close())
	}
	return f, nil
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
		err = local.Close(old)
	}
	if err != nil {
		return err
	}
	return local.Lock(ctx, d.File, local.Exclusive)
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
	return errors.Join(err, local.Close(d.File))
}
