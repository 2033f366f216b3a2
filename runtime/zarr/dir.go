package zarr

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/hdmfgen/hdmfgen/runtime/internal/contract"
	"github.com/hdmfgen/hdmfgen/runtime/zarr/internal/meta"
)

// dirStore is a folder. Going through an os.Root keeps every key inside it.
type dirStore struct {
	root           *os.Root
	followSymlinks bool
	noSync         bool
}

func openDir(dir string, followSymlinks bool) (*dirStore, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, contract.Cause(err)
	}
	return &dirStore{root: root, followSymlinks: followSymlinks}, nil
}

func (d *dirStore) String() string { return d.root.Name() }

// isAt reports whether path still leads to this folder.
func (d *dirStore) isAt(path string) bool {
	own, err := d.root.Stat(".")
	there, thereErr := os.Stat(path)
	return err == nil && thereErr == nil && os.SameFile(own, there)
}

func (d *dirStore) open(key string) (file *os.File, err error) {
	name, lstat := path.Clean(key), d.root.Lstat
	if d.followSymlinks {
		name, lstat = filepath.Join(d.root.Name(), key), os.Lstat
		file, err = os.OpenFile(name, readFlags, 0)
	} else {
		file, err = d.root.OpenFile(name, readFlags, 0)
	}
	if errors.Is(err, syscall.ENOTDIR) {
		return nil, fs.ErrNotExist
	}
	if errors.Is(err, fs.ErrNotExist) {
		if info, err := lstat(name); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return nil, errors.New("it is a symbolic link that leads nowhere")
		}
	}
	return file, contract.Cause(err)
}

func (d *dirStore) Get(_ context.Context, key string, offset, length int64) (io.ReadCloser, error) {
	file, err := d.open(key)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = errors.New("it is not a regular file")
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	offset, length = clampRange(offset, length, info.Size())
	return readCloser{io.NewSectionReader(file, offset, length), file.Close}, nil
}

// clampRange turns the arguments of Get into a range within size bytes.
func clampRange(offset, length, size int64) (int64, int64) {
	if offset < 0 {
		offset = max(size+offset, 0)
	}
	offset = min(offset, size)
	if length < 0 || length > size-offset {
		length = size - offset
	}
	return offset, length
}

type readCloser struct {
	io.Reader
	close func() error
}

func (r readCloser) Close() error { return r.close() }

func (d *dirStore) exists(name string) bool {
	_, err := d.root.Lstat(path.Clean(name))
	return !errors.Is(err, fs.ErrNotExist)
}

// stat returns nil for a key that cannot be read.
func (d *dirStore) stat(key string) fs.FileInfo {
	info, err := d.root.Stat(key)
	if d.followSymlinks {
		info, err = os.Stat(filepath.Join(d.root.Name(), key))
	}
	if err != nil {
		return nil
	}
	return info
}

// Put is the rare way to write: most keys are new, or are staged and renamed.
func (d *dirStore) Put(_ context.Context, key string, value []byte) error {
	temp := path.Join(path.Dir(key), meta.OwnPrefix+uniqueID())
	err := d.write(temp, value)
	if err == nil {
		err = d.sync(slices.Values([]string{temp}))
	}
	if err == nil {
		err = d.rename(temp, key)
	}
	if err != nil {
		_ = d.root.Remove(temp) // the first error is the one that matters
	}
	return err
}

func (d *dirStore) write(key string, value []byte) error {
	err := d.inFolder(key, func() error { return d.root.WriteFile(key, value, 0o666) })
	if err != nil {
		_ = d.root.Remove(key) // half a value must not be read later
	}
	return contract.Cause(err)
}

// inFolder runs create, and again after making the folder of key if it is
// missing. A writer that is leaving may remove the work folder in between.
func (d *dirStore) inFolder(key string, create func() error) error {
	err := create()
	for attempt := 0; attempt < 8 && errors.Is(err, fs.ErrNotExist); attempt++ {
		if err = d.root.MkdirAll(path.Dir(key), 0o777); err == nil || errors.Is(err, fs.ErrExist) {
			err = create()
		}
	}
	return err
}

func (d *dirStore) Delete(_ context.Context, key string) error {
	if err := d.root.Remove(key); !errors.Is(err, fs.ErrNotExist) {
		return contract.Cause(err)
	}
	return nil
}

func (d *dirStore) List(_ context.Context, prefix string) ([]Entry, error) {
	folder, err := d.open(prefix)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer folder.Close()
	infos, err := folder.Readdir(0)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, nil // it has just been removed, or is a file
	}
	entries := make([]Entry, len(infos))
	for i, info := range infos {
		entries[i] = Entry{Name: info.Name(), Size: info.Size()}
		if info.Mode()&fs.ModeSymlink != 0 {
			// A linked folder is listed, so that reading it can be refused aloud.
			if target, err := os.Stat(filepath.Join(d.root.Name(), prefix, info.Name())); err == nil {
				info, entries[i].Size = target, target.Size()
			}
		}
		if info.IsDir() {
			entries[i].Name += "/"
		}
	}
	return entries, contract.Cause(err)
}

// rename moves a file or a folder, if it is there.
func (d *dirStore) rename(from, to string) error {
	from, to = path.Clean(from), path.Clean(to)
	return d.inFolder(to, func() error {
		err := d.root.Rename(from, to)
		if err != nil && !d.exists(from) {
			return nil
		}
		return err
	})
}

// checkChangeable returns an error unless the keys and prefixes in names can be
// set or removed. Finding that out halfway through would be too late.
func (d *dirStore) checkChangeable(names []string) error {
	folders := map[string]bool{}
	for _, name := range names {
		folders[path.Dir(path.Clean(name))] = true
		if strings.HasSuffix(name, "/") {
			if err := d.checkRemovable(path.Clean(name)); err != nil {
				return err
			}
		}
	}
	for folder := range folders {
		err := d.mayChange(folder)
		for errors.Is(err, fs.ErrNotExist) && folder != "." {
			folder = path.Dir(folder)
			err = d.mayChange(folder)
		}
		if err != nil {
			return fmt.Errorf("cannot write in %q: %w", folder, contract.Cause(err))
		}
	}
	return nil
}

// checkRemovable returns an error unless every folder from top down can be emptied.
func (d *dirStore) checkRemovable(top string) error {
	if info, err := d.root.Lstat(top); err != nil || !info.IsDir() {
		return nil
	}
	return fs.WalkDir(d.root.FS(), top, func(name string, e fs.DirEntry, err error) error {
		if err == nil && e.IsDir() {
			err = d.mayChange(name)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("the folder %q is read-only: %w", name, contract.Cause(err))
		}
		return nil
	})
}
