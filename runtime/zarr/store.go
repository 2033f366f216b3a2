package zarr

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"path"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
	"github.com/hdmfgen/hdmfgen/runtime/internal/contract"
	"github.com/hdmfgen/hdmfgen/runtime/internal/web"
	"github.com/hdmfgen/hdmfgen/runtime/zarr/internal/meta"
)

// Store maps keys to bytes. A key is a relative path with slashes and without
// "." or "..". Methods are called from several goroutines at once. Writers are
// kept from each other only if Get and List show every Put and Delete that has
// returned, in any process.
type Store interface {
	// Get opens at most length bytes of a value, from offset on. A negative
	// offset counts from the end, and a negative length means all the rest. The
	// error matches [io/fs.ErrNotExist] only if the key is surely absent, for an
	// absent chunk is read as fill values.
	Get(ctx context.Context, key string, offset, length int64) (io.ReadCloser, error)
	// Put sets a value, all at once or not at all. It does not keep value.
	Put(ctx context.Context, key string, value []byte) error
	// Delete removes a key. An absent one is no error.
	Delete(ctx context.Context, key string) error
	// List returns what lies directly under prefix, which is "" or ends in a
	// slash, in any order. An unused prefix has no entries.
	List(ctx context.Context, prefix string) ([]Entry, error)
	// String names the store in messages.
	String() string
}

// KeyCopier is a Store that can copy a value without sending it to and fro. A
// Flush uses it to put in place what was written before.
type KeyCopier interface {
	// CopyKey sets the key to, all at once or not at all, to the value of from.
	// If it fails, Get and Put are used, since servers refuse to copy some keys.
	CopyKey(ctx context.Context, from, to string) error
}

// Entry is a key, or a folder of keys, in a [Store].
type Entry struct {
	// Name is relative to the listed prefix. That of a folder ends in a slash.
	Name string
	// Size is the length of a key's value.
	Size int64
}

const (
	// remoteWorkers is how many requests are under way at once, but for a folder.
	remoteWorkers = web.Connections
	// maxDocument is the size of the largest metadata document.
	maxDocument = 256 << 20
	// maxDepth is how many levels of groups, or of folders, there may be.
	maxDepth = 256
)

var errTooDeep = fmt.Errorf("groups are nested deeper than the limit of %d", maxDepth)

// workersFor returns how many keys of s to work on at once.
func workersFor(s Store) int {
	if _, local := s.(*dirStore); local {
		return runtime.GOMAXPROCS(0)
	}
	return max(runtime.GOMAXPROCS(0), remoteWorkers)
}

const idLength = 12

func uniqueID() string { return strings.ToLower(rand.Text()[:idLength]) }

// prefixesOf yields the prefixes of a key or a prefix, from the shortest but "".
func prefixesOf(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for end := range len(name) {
			if name[end] == '/' && !yield(name[:end+1]) {
				return
			}
		}
	}
}

// nameSet is a set of keys and prefixes.
type nameSet map[string]bool

func setOf(names []string) nameSet {
	set := nameSet{}
	for _, name := range names {
		set[name] = true
	}
	return set
}

// covers reports whether name is in the set, or below a prefix that is.
func (s nameSet) covers(name string) bool {
	for prefix := range prefixesOf(name) {
		if s[prefix] {
			return true
		}
	}
	return s[name]
}

// keyError names the key that err is about.
func keyError(key string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("key %q: %w", key, err)
}

// read reads part of a value, into buf if that has the capacity. More than
// limit bytes are chunk.ErrOverrun.
func read(ctx context.Context, s Store, key string, offset, length int64, buf []byte, limit int) ([]byte, error) {
	r, err := s.Get(ctx, key, offset, length)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	data, err := chunk.ReadAll(buf, r, limit)
	if errors.Is(err, fs.ErrNotExist) {
		err = errVanished
	}
	return data, err
}

var errVanished = errors.New("it has been removed or replaced since the store was opened")

// readDocument returns at most length bytes of a document, or nil if it is absent.
func readDocument(ctx context.Context, s Store, key string, length int64) ([]byte, error) {
	data, err := read(ctx, s, key, 0, length, make([]byte, 0, 1<<10), maxDocument)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case errors.Is(err, chunk.ErrOverrun):
		err = fmt.Errorf("a metadata document is limited to %d MiB", maxDocument>>20)
	}
	return data, keyError(key, err)
}

func exists(ctx context.Context, s Store, key string) (bool, error) {
	if dir, ok := s.(*dirStore); ok {
		return dir.exists(key), nil
	}
	r, err := s.Get(ctx, key, 0, -1)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, keyError(key, err)
	}
	return true, r.Close()
}

// putNew is Put for a key that nobody relies on yet, which in a folder is cheaper.
func putNew(ctx context.Context, s Store, key string, value []byte) error {
	if dir, ok := s.(*dirStore); ok {
		return keyError(key, dir.write(key, value))
	}
	return keyError(key, s.Put(ctx, key, value))
}

// keysUnder returns every key below prefix, relative to it.
func keysUnder(ctx context.Context, s Store, prefix string) (keys []Entry, _ error) {
	for folders := []string{""}; len(folders) > 0; folders = folders[1:] {
		if strings.Count(folders[0], "/") > maxDepth {
			return nil, errTooDeep
		}
		entries, err := s.List(ctx, prefix+folders[0])
		if err != nil {
			return nil, keyError(prefix+folders[0], err)
		}
		for _, e := range entries {
			e.Name = folders[0] + e.Name
			if strings.HasSuffix(e.Name, "/") {
				folders = append(folders, e.Name)
			} else {
				keys = append(keys, e)
			}
		}
	}
	return keys, nil
}

// forKeys calls do for each key, several at a time.
func forKeys(ctx context.Context, s Store, keys []Entry, do func(context.Context, string) error) error {
	return chunk.Parallel(ctx, len(keys), workersFor(s), func(ctx context.Context, i int) error { return do(ctx, keys[i].Name) })
}

// remove deletes a key, or everything below a prefix.
func remove(ctx context.Context, s Store, name string) error {
	if strings.HasSuffix(name, "/") {
		return removeAll(ctx, s, name)
	}
	return keyError(name, s.Delete(ctx, name))
}

// removeAll deletes everything below prefix. In a Store the documents go first,
// so that they never describe chunks that are not there.
func removeAll(ctx context.Context, s Store, prefix string) error {
	if dir, ok := s.(*dirStore); ok {
		return keyError(prefix, contract.Cause(dir.root.RemoveAll(path.Clean(prefix))))
	}
	keys, err := keysUnder(ctx, s, prefix)
	for _, documents := range []bool{true, false} {
		if err != nil {
			break
		}
		batch := slices.DeleteFunc(slices.Clone(keys), func(e Entry) bool { return meta.IsDocument(path.Base(e.Name)) != documents })
		err = forKeys(ctx, s, batch, func(ctx context.Context, key string) error { return remove(ctx, s, prefix+key) })
	}
	return err
}

// install gives the key to the value of from, if that is still there. What it
// leaves at from is for the caller to remove.
func install(ctx context.Context, s Store, from, to string) error {
	if dir, ok := s.(*dirStore); ok {
		if err := dir.rename(from, to); !errors.Is(err, syscall.EXDEV) {
			return keyError(to, err)
		}
	}
	if copier, ok := s.(KeyCopier); ok && copier.CopyKey(ctx, from, to) == nil {
		return nil
	}
	buf := chunk.Buffer(chunk.TargetSize)
	defer chunk.Release(buf)
	value, err := read(ctx, s, from, 0, -1, buf, maxStored)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return keyError(from, err)
	}
	return keyError(to, s.Put(ctx, to, value))
}

// relocate is install for all that is below a prefix.
func relocate(ctx context.Context, s Store, from, to string) error {
	// A rename fails where a store came from a bucket in the middle of a move.
	if dir, ok := s.(*dirStore); ok && dir.rename(from, to) == nil {
		return nil
	}
	keys, err := keysUnder(ctx, s, from)
	if err != nil {
		return err
	}
	return forKeys(ctx, s, keys, func(ctx context.Context, key string) error { return install(ctx, s, from+key, to+key) })
}
