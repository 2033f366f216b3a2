package zarr

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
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
	// absent is the key of the first chunk that was not found.
	absent atomic.Pointer[string]

	// trimmed says that whatever is stored beyond the shape is the fill value,
	// and overwritten that elements within the flushed shape have changed. The
	// file's mu guards both.
	trimmed, overwritten bool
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
	return c, nil
}

// settle notes that a Flush has stored the pending chunks.
func (c *contents) settle() {
	c.flushed, c.overwritten, c.copiedFrom, c.pending = c.entry.object.Version(), false, "", nil
}

func (c *contents) pendingKey(name string) (key string, isPending bool) {
	c.pendingMu.Lock()
	defer c.pendingMu.Unlock()
	value, isPending := c.pending[name]
	return value.Name, isPending
}

// setPending records a chunk's new value, and drops the staged one that it replaces.
func (c *contents) setPending(ctx context.Context, name string, value Entry) {
	c.pendingMu.Lock()
	old := c.pending[name].Name
	if c.pending == nil {
		c.pending = map[string]Entry{}
	}
	c.pending[name] = value
	c.pendingMu.Unlock()
	if w := c.file.writer; strings.HasPrefix(old, workPrefix) && w.doubtful.Load() == nil {
		_ = w.store.Delete(ctx, old) // or else it goes with the stage
	}
}

// Load implements [chunk.Store].
func (c *contents) Load(ctx context.Context, index []int, dst driver.Data) (found bool, err error) {
	name := c.layout.Key(index)
	key, isPending := c.pendingKey(name)
	switch {
	case key != "":
		if found, err = c.fetch(ctx, key, 0, -1, dst); err == nil && !found {
			err = errGivenUp
		}
		return found, keyError(key, err)
	case isPending || c.entry.isNew():
		return false, nil
	case c.layout.Shard != nil:
		key, found, err = c.loadFromShard(ctx, index, dst)
	default:
		key = c.entry.home + name
		found, err = c.fetch(ctx, key, 0, -1, dst)
	}
	if err == nil && !found {
		c.absent.CompareAndSwap(nil, new(key))
	}
	c.loads.Add(1)
	return found, keyError(key, err)
}

// fetch decodes part of a key's value, or all of it, into dst.
func (c *contents) fetch(ctx context.Context, key string, offset, length int64, dst driver.Data) (found bool, _ error) {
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
	err = c.layout.Decode(dst, stored)
	// Servers also say "gzip-encoded" of a chunk whose own codec is gzip.
	if server, ok := c.file.store.Store.(*httpStore); ok && err != nil && c.layout.EndsInGzip() && length < 0 {
		if sent, _ := server.getEncoded(ctx, key, limit); sent != nil {
			err = c.layout.Decode(dst, sent)
		}
	}
	return true, err
}

// Save implements [chunk.Store].
func (c *contents) Save(ctx context.Context, index []int, src driver.Data) error {
	name, w := c.layout.Key(index), c.file.writer
	key := c.entry.home + name
	if _, again := c.pendingKey(name); again || !c.entry.isNew() || !c.entry.hasHome {
		key = w.newKey()
	}
	value, err := c.write(ctx, key, src)
	if err == nil {
		c.setPending(ctx, name, value)
	}
	return err
}

// write encodes a chunk and stores it under a key that nobody relies on yet.
func (c *contents) write(ctx context.Context, key string, src driver.Data) (Entry, error) {
	value := Entry{Name: key}
	err := c.layout.Encode(src, func(stored []byte) error {
		value.Size = int64(len(stored))
		return putNew(ctx, c.file.writer.store, key, stored)
	})
	return value, err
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
	if f.dir != nil && c.absent.Load() != nil && !slices.ContainsFunc(rootKeys, f.dir.exists) && !f.dir.exists(journalKey) {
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

func inGrid(grid driver.Box, index []int) bool {
	return slices.EqualFunc(index, grid.Count, func(i, count int) bool { return i >= 0 && i < count })
}

// willBeDense reports whether every chunk is known to be stored after Flush.
func (c *contents) willBeDense() bool {
	grid := c.grid(c.layout.Shape)
	var known driver.Box
	stored := 0
	if c.flushed.Dense {
		known = chunk.Intersect(grid, c.grid(c.flushed.Shape))
		stored = known.Len()
	}
	for name, value := range c.pending {
		index, _ := c.position(name)
		switch wasStored := c.flushed.Dense && inGrid(known, index); {
		case value.Name == "" && wasStored:
			return false
		case value.Name != "" && !wasStored && inGrid(grid, index):
			stored++
		}
	}
	return stored == grid.Len()
}

// endangers reports whether the owner of the tree may have yet to write one of
// the pending chunks, of an array that now is object. Its Flush would then fail.
func (c *contents) endangers(object *meta.Object) bool {
	a := object.Array
	for name := range c.pending {
		index, _ := c.position(name)
		for axis, limit := range a.MaxShape {
			if (index[axis]+1)*c.Chunks[axis] > a.Shape[axis] && limit != a.Shape[axis] {
				return true // appended elements go into it
			}
		}
	}
	return len(c.pending) > 0 && object.Version().Dense
}

// trim makes all that is stored beyond shape the fill value. That is needed
// after shrinking, and before growing into what another tool may have left. If
// it fails it has changed nothing.
func (c *contents) trim(ctx context.Context, shape []int) error {
	keys, err := c.storedChunks(ctx)
	if err != nil {
		return err
	}
	c.Forget()
	staged := make([]*Entry, len(keys))
	err = chunk.Parallel(ctx, len(keys), c.Workers, func(ctx context.Context, i int) (err error) {
		index, ok := c.position(keys[i].Name)
		if !ok {
			return nil
		}
		bounds := chunk.Bounds(c.Chunks, index)
		switch inside := chunk.Intersect(bounds, driver.Whole(shape)); inside.Len() {
		case bounds.Len():
		case 0:
			staged[i] = new(Entry)
		default:
			staged[i] = new(Entry)
			*staged[i], err = c.keepOnly(ctx, index, inside)
		}
		return err
	})
	if err != nil {
		return err
	}
	for i, value := range staged {
		if value != nil {
			c.setPending(ctx, keys[i].Name, *value)
		}
	}
	c.trimmed = true
	return nil
}

// keepOnly stages a chunk with the fill value everywhere but inside.
func (c *contents) keepOnly(ctx context.Context, index []int, inside driver.Box) (Entry, error) {
	bounds := chunk.Bounds(c.Chunks, index)
	old, kept := driver.NewData(c.Type, bounds.Len()), driver.NewData(c.Type, bounds.Len())
	found, err := c.Load(ctx, index, old)
	if err != nil {
		return Entry{}, err
	}
	chunk.Fill(c.Type, kept, bounds, bounds, c.Fill)
	if found {
		chunk.Copy(c.Type, kept, bounds, old, bounds, inside)
	}
	return c.write(ctx, c.file.writer.newKey(), kept)
}
