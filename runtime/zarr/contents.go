package zarr

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
	"github.com/hdmfgen/hdmfgen/runtime/zarr/internal/meta"
)

// maxStored bounds a stored chunk, which a codec may have made a little larger.
const maxStored = chunk.MaxSize + chunk.MaxSize/8

// contents is the chunks of one array.
type contents struct {
	*chunk.Array
	file   *file
	entry  *entry
	layout *meta.Array
	shards shardIndexes

	// flushed is the array as last read or flushed, or the zero Version.
	flushed meta.Version
	// loads counts the chunks that were asked of the store, and checked those of
	// them that are known to belong to this array.
	loads, checked atomic.Int64
	// absent says that some chunk was not found.
	absent atomic.Bool

	// trimmed says that whatever is stored beyond the shape is the fill value,
	// and overwritten that elements within the flushed shape have changed. The
	// file's mu guards both.
	trimmed, overwritten bool
	// single says that the array only ever has one chunk, and digest is that of
	// the last value that was written for it.
	single bool
	digest string
	// blank says that such a chunk has only the fill value, so nothing is lost with it.
	blank bool
	// copiedFrom is the home of the array that this one is a wider copy of.
	copiedFrom string

	// pending has the chunks that have changed since the last Flush, by their
	// names within the array: the key of the new value, or none to delete it.
	pendingMu sync.Mutex
	pending   map[string]Entry
}

func (f *file) newContents(e *entry) (c *contents, err error) {
	a := e.object.Array
	c = &contents{file: f, entry: e, layout: a, trimmed: e.isNew()}
	if !e.isNew() {
		c.flushed = e.object.Version()
	}
	layout := chunk.Layout{Type: a.Type, Chunks: a.Chunks, MaxShape: a.MaxShape, Fill: a.Fill, Workers: f.workers()}
	if c.Array, err = chunk.NewArray(layout, c, &f.cache); err != nil {
		return nil, err
	}
	c.single = a.MaxShape == nil && c.grid(a.Shape).Len() == 1
	return c, nil
}

var errNotServed = errors.New("the chunk was written, and the server does not have it; " +
	"upload it or, if a tool has dropped it for holding only the fill value, read the store from a folder")

// Load implements [chunk.Store].
func (c *contents) Load(ctx context.Context, index []int, dst driver.Data) (found bool, err error) {
	name := c.layout.Key(index)
	key, isPending := c.pendingKey(name)
	switch {
	case key != "":
		if found, err = c.fetch(ctx, key, 0, -1, dst, nil); err == nil && !found {
			err = errGivenUp
		}
		return found, keyError(key, err)
	case isPending || c.entry.isNew():
		return false, nil
	case c.layout.Shard != nil:
		key, found, err = c.loadFromShard(ctx, index, dst)
	default:
		key = c.entry.home + name
		var digest string
		found, err = c.fetch(ctx, key, 0, -1, dst, &digest)
		if digest != "" && digest == c.flushed.Digest {
			return true, keyError(key, err)
		}
	}
	if err == nil && !found {
		c.absent.Store(true)
		// In a folder zarr-python may have dropped it, for holding only the fill value.
		// On a server the upload is far more likely to be incomplete.
		if c.flushed.Dense && c.file.onWeb() {
			err = errNotServed
		}
	}
	c.loads.Add(1)
	return found, keyError(key, err)
}

// fetch decodes part of a key's value, or all of it, into dst. It sets digest,
// unless that is nil, if the array has one to compare it with.
func (c *contents) fetch(ctx context.Context, key string, offset, length int64, dst driver.Data, digest *string) (found bool, _ error) {
	buf, limit := dst.Bytes[:0:len(dst.Bytes)], maxStored
	if !c.layout.Raw() {
		buf = chunk.Buffer(len(dst.Bytes))
		defer chunk.Release(buf)
	}
	if len(dst.Bytes) > 0 {
		limit = min(2*len(dst.Bytes)+1<<16, maxStored)
	}
	stored, err := read(ctx, c.file.store, key, offset, length, buf, limit)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return false, nil
	case errors.Is(err, chunk.ErrOverrun):
		return false, fmt.Errorf("it is larger than the %d bytes that such a chunk can take", limit)
	case err != nil:
		return false, err
	}
	if digest != nil && c.flushed.Digest != "" {
		*digest = meta.Digest(stored)
	}
	err = c.layout.Decode(dst, stored)
	// Servers also say "gzip-encoded" of a chunk whose own codec is gzip.
	if server, ok := c.file.store.Store.(*httpStore); ok && err != nil && c.layout.EndsInGzip() && length < 0 {
		if sent, _ := server.getEncoded(ctx, key, limit); sent != nil {
			err = c.layout.Decode(dst, sent)
		}
	}
	return true, err
}

// checkLoads makes sure that the chunks loaded so far are those of the array as
// it was opened, by reading its documents again: a Flush changes those before it
// overwrites a chunk. Writers see each other's chunks, so for them it is enough
// that the array is the same one.
func (c *contents) checkLoads(ctx context.Context) error {
	f, e, loads := c.file, c.entry, c.loads.Load()
	if c.checked.Load() >= loads {
		return nil
	}
	now, err := f.load(ctx, e.home)
	switch {
	case err != nil:
		return err
	case now == nil:
		return keyError(e.home+e.docs.Key, errVanished)
	case !now.docs.Equal(e.docs):
		if err := f.parse(now); err != nil {
			return err
		}
		if !now.object.Continues(c.flushed) || f.writer == nil && now.object.Version().Revision != c.flushed.Revision {
			return errChanged
		}
	}
	// A replaced folder is deleted in no set order, but for the root's document.
	if f.dir != nil && c.absent.Load() && !slices.ContainsFunc(rootKeys, f.dir.exists) && !f.dir.exists(journalKey) {
		return errVanished
	}
	c.checked.Store(loads)
	return nil
}

// storedChunks returns the chunks that are stored or pending, by their names
// within the array.
func (c *contents) storedChunks(ctx context.Context) (keys []Entry, err error) {
	if err := c.Flush(ctx); err != nil {
		return nil, err
	}
	if !c.entry.isNew() {
		if keys, err = keysUnder(ctx, c.file.store, c.entry.home); err != nil {
			return nil, err
		}
		c.loads.Add(1) // what the listing says is to be checked too
	}
	c.pendingMu.Lock()
	defer c.pendingMu.Unlock()
	keys = slices.DeleteFunc(keys, func(key Entry) bool {
		_, isPending := c.pending[key.Name]
		return isPending || meta.IsDocument(key.Name)
	})
	for name, value := range c.pending {
		if value.Name != "" {
			keys = append(keys, Entry{Name: name, Size: value.Size})
		}
	}
	return keys, nil
}

// grid returns the positions of the chunks that a shape covers.
func (c *contents) grid(shape []int) driver.Box { return chunk.Covering(c.Chunks, driver.Whole(shape)) }

// position returns that of the chunk with a name. A scalar's has no axes.
func (c *contents) position(name string) (index []int, ok bool) {
	if len(c.Chunks) == 0 {
		return nil, name == c.layout.Key(nil)
	}
	return c.layout.Position(name)
}

// isInside reports whether a position lies within a shape.
func isInside(shape, index []int) bool {
	return slices.EqualFunc(index, shape, func(i, count int) bool { return i >= 0 && i < count })
}
