package zarr

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/hdmfgen/hdmfgen/runtime/internal/contract"
	"github.com/hdmfgen/hdmfgen/runtime/zarr/internal/meta"
)

// dirStore is a folder. Going through an os.Root keeps every key inside it.
type dirStore struct {
	root           *os.Root
	followSymlinks bool
	// unseen says that nobody can be reading, so files may be written in place.
	unseen bool
}

func openDir(dir string, followSymlinks bool) (*dirStore, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, contract.Cause(err)
	}
	return &dirStore{root: root, followSymlinks: followSymlinks}, nil
}

// uniqueName returns a name that no member of a group can have.
func uniqueName() string { return meta.OwnPrefix + strings.ToLower(rand.Text()[:12]) }

func (d *dirStore) String() string { return d.root.Name() }

func (d *dirStore) open(key string) (file *os.File, err error) {
	const flags = os.O_RDONLY | syscall.O_NONBLOCK // a named pipe must not hang us
	name, lstat := path.Clean(key), d.root.Lstat
	if d.followSymlinks {
		name, lstat = filepath.Join(d.root.Name(), key), os.Lstat
		file, err = os.OpenFile(name, flags, 0)
	} else {
		file, err = d.root.OpenFile(name, flags, 0)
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
	if offset = min(offset, size); length < 0 || length > size-offset {
		length = size - offset
	}
	return offset, length
}

type readCloser struct {
	io.Reader
	close func() error
}

func (r readCloser) Close() error { return r.close() }

func (d *dirStore) Put(_ context.Context, key string, value []byte) error {
	name := key
	if !d.unseen {
		name = path.Join(path.Dir(key), uniqueName())
	}
	err := d.inFolder(name, func() error { return d.root.WriteFile(name, value, 0o666) })
	if err == nil && name != key {
		err = d.root.Rename(name, key)
	}
	if err != nil {
		_ = d.root.Remove(name) // the first error is the one that matters
	}
	return contract.Cause(err)
}

// inFolder runs create, and again after making the folder of key if it is missing.
func (d *dirStore) inFolder(key string, create func() error) error {
	if err := create(); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := d.root.MkdirAll(path.Dir(key), 0o777); err != nil {
		return err
	}
	return create()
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

// removeAll renames the folder first, so that it vanishes all at once.
func (d *dirStore) removeAll(prefix string) error {
	trash := uniqueName()
	if err := d.root.Rename(path.Clean(prefix), trash); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return contract.Cause(d.root.RemoveAll(trash))
}

func (d *dirStore) rename(from, to string) error {
	from, to = path.Clean(from), path.Clean(to)
	if _, err := d.root.Lstat(from); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	// A store that came from a bucket may hold half of an interrupted copy.
	if err := d.removeAll(to); err != nil {
		return err
	}
	return d.inFolder(to, func() error { return d.root.Rename(from, to) })
}

// dirDraft is a new store in a hidden folder beside the one it is to become.
type dirDraft struct {
	dir          *dirStore
	temp, target string
}

func newDirDraft(ctx context.Context, target string) (draft, error) {
	if resolved, err := filepath.EvalSymlinks(target); err == nil {
		target = resolved
	}
	target, err := filepath.Abs(target)
	if err != nil {
		return nil, err
	}
	d := &dirDraft{temp: filepath.Join(filepath.Dir(target), uniqueName()), target: target}
	if _, err := d.checkTarget(ctx); err != nil {
		return nil, err
	}
	if err := os.Mkdir(d.temp, 0o777); err != nil {
		return nil, fmt.Errorf("cannot write in %s: %w", filepath.Dir(target), contract.Cause(err))
	}
	if d.dir, err = openDir(d.temp, false); err != nil {
		return nil, errors.Join(err, os.Remove(d.temp))
	}
	d.dir.unseen = true
	return d, nil
}

// checkTarget returns an error if something is there that must not be replaced.
func (d *dirDraft) checkTarget(ctx context.Context) (exists bool, _ error) {
	info, err := os.Lstat(d.target)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return false, nil
	case err != nil:
		return false, contract.Cause(err)
	case !info.IsDir():
		return true, errNotReplaceable
	}
	old, err := openDir(d.target, false)
	if err != nil {
		return true, err
	}
	defer old.root.Close()
	entries, err := old.List(ctx, "")
	if err == nil && len(entries) > 0 && !isStore(entries) {
		err = errNotReplaceable
	}
	return true, err
}

func (d *dirDraft) store() Store { return d.dir }

func (d *dirDraft) publish(ctx context.Context) (_ Store, err error) {
	exists, err := d.checkTarget(ctx)
	if err != nil {
		return nil, err
	}
	// Not every system can rename a folder that is open.
	_ = d.dir.root.Close()
	at := d.target
	if exists {
		err = exchange(d.temp, d.target)
	} else {
		err = os.Rename(d.temp, d.target)
	}
	if err != nil {
		at = d.temp
	}
	root, reopenErr := os.OpenRoot(at)
	if reopenErr == nil {
		d.dir.root = root
	}
	if err = errors.Join(err, reopenErr); err != nil {
		return nil, err
	}
	d.dir.unseen = false
	return d.dir, nil
}

// discard removes the draft, or after publish the store that it replaced.
func (d *dirDraft) discard(context.Context) error {
	// The root's documents go first, so that readers of the old store notice.
	for _, key := range rootKeys {
		_ = os.Remove(filepath.Join(d.temp, key)) // RemoveAll reports whatever stays
	}
	return os.RemoveAll(d.temp)
}

// swapByRenames makes two folders change places in three steps.
func swapByRenames(a, b string) error {
	aside := a + "-old"
	if err := os.Rename(b, aside); err != nil {
		return err
	}
	if err := os.Rename(a, b); err != nil {
		return errors.Join(err, os.Rename(aside, b))
	}
	return os.Rename(aside, a)
}
