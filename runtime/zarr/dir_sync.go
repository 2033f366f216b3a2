package zarr

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"syscall"

	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
	"github.com/hdmfgen/hdmfgen/runtime/internal/contract"
)

const (
	// syncWorkers is how many files are synced at once. The file system then
	// serves them with few waits for the device.
	syncWorkers = 32
	// manyToSync is the number of files from which syncing the whole file system
	// is quicker, though that also waits for what other programs have written.
	manyToSync = 128
)

var syncFile = (*os.File).Sync

// sync waits until files and folders are on the device. It passes over absent ones.
func (d *dirStore) sync(names iter.Seq[string]) error {
	if d.noSync {
		return nil
	}
	var all []string
	for name := range names {
		all = append(all, name)
		if len(all) == manyToSync && syncFileSystem != nil {
			return d.syncWith(".", syncFileSystem)
		}
	}
	return chunk.Parallel(context.Background(), len(all), syncWorkers, func(_ context.Context, i int) error {
		return d.syncWith(all[i], syncFile)
	})
}

func (d *dirStore) syncWith(name string, sync func(*os.File) error) error {
	file, err := d.root.OpenFile(name, syncFlags, 0)
	if err == nil {
		err = errors.Join(sync(file), file.Close())
	}
	// Windows and some file systems cannot sync a folder.
	if err == nil || errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.EISDIR) || errors.Is(err, syscall.EINVAL) {
		return nil
	}
	return fmt.Errorf("cannot sync %q: %w", name, contract.Cause(err))
}

// everything yields all files and folders. One that cannot be listed is
// yielded too, so that the caller meets the error.
func (d *dirStore) everything(yield func(string) bool) {
	_ = fs.WalkDir(d.root.FS(), ".", func(name string, _ fs.DirEntry, _ error) error {
		if !yield(name) {
			return fs.SkipAll
		}
		return nil
	})
}
