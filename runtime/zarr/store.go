package zarr

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
	"github.com/hdmfgen/hdmfgen/runtime/internal/web"
	"github.com/hdmfgen/hdmfgen/runtime/zarr/internal/meta"
)

// Store maps keys to bytes. A key is a relative path with slashes and without
// "." or "..". Methods are called from several goroutines at once.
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

var errVanished = errors.New("it was removed or replaced while in use")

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
			if e.Name = folders[0] + e.Name; strings.HasSuffix(e.Name, "/") {
				folders = append(folders, e.Name)
			} else {
				keys = append(keys, e)
			}
		}
	}
	return keys, nil
}

// The stages in which keys appear. They disappear in the reverse order, so that
// metadata never describes chunks that are not there.
const (
	stageChunks = iota
	stageMembers
	stageTopAttrs
	stageTop
)

func stageOf(key string) int {
	switch {
	case !meta.IsDocument(path.Base(key)):
		return stageChunks
	case strings.Contains(key, "/"):
		return stageMembers
	case key == meta.AttrsKey:
		return stageTopAttrs
	}
	return stageTop
}

// inStages calls do for the keys of each of the stages in turn.
func inStages(ctx context.Context, keys []Entry, do func(context.Context, string) error, stages ...int) error {
	for _, stage := range stages {
		batch := slices.DeleteFunc(slices.Clone(keys), func(e Entry) bool { return stageOf(e.Name) != stage })
		err := chunk.Parallel(ctx, len(batch), remoteWorkers/2, func(ctx context.Context, i int) error {
			return keyError(batch[i].Name, do(ctx, batch[i].Name))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func deleteKeys(ctx context.Context, s Store, prefix string, keys []Entry) error {
	remove := func(ctx context.Context, key string) error { return s.Delete(ctx, prefix+key) }
	return inStages(ctx, keys, remove, stageTop, stageTopAttrs, stageMembers, stageChunks)
}

// removeAll deletes everything below prefix.
func removeAll(ctx context.Context, s Store, prefix string) error {
	if dir, ok := s.(*dirStore); ok {
		return keyError(prefix, dir.removeAll(prefix))
	}
	keys, err := keysUnder(ctx, s, prefix)
	if err != nil {
		return err
	}
	return deleteKeys(ctx, s, prefix, keys)
}

// relocate makes all that is below from appear below to. What
// it leaves at from is for the caller to remove.
func relocate(ctx context.Context, s Store, from, to string) error {
	if dir, ok := s.(*dirStore); ok {
		return keyError(from, dir.rename(from, to))
	}
	keys, err := keysUnder(ctx, s, from)
	if err != nil {
		return err
	}
	duplicate := func(ctx context.Context, key string) error {
		buf := chunk.Buffer(chunk.TargetSize)
		defer chunk.Release(buf)
		value, err := read(ctx, s, from+key, 0, -1, buf, maxStored)
		if err != nil {
			return err
		}
		return s.Put(ctx, to+key, value)
	}
	return inStages(ctx, keys, duplicate, stageChunks, stageMembers, stageTopAttrs, stageTop)
}
