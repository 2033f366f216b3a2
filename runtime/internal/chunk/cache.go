package chunk

import (
	"container/list"
	"context"
	"encoding/binary"
	"maps"
	"slices"
	"sync"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
)

// cacheSize is how many bytes of decoded chunks a Cache aims to hold. One chunk
// may stay whatever its size, or small steps through it would each decode it.
const cacheSize = 12 << 20

// Cache holds the partly read and partly written chunks of one file. The zero
// value is ready to use.
type Cache struct {
	mu      sync.Mutex
	entries map[*Array]map[string]*entry
	// clean and dirty list the entries, least recently used first.
	clean, dirty list.List
	size         int
}

// entry is a chunk, or its first rows where the rest hold the fill value.
type entry struct {
	array *Array
	index []int
	key   string
	// box and data change only while array.mu is held for writing.
	box  driver.Box
	data driver.Data

	// The rest is guarded by Cache.mu.
	place *list.Element // nil when the entry is not in the cache
	dirty bool
	users int
	size  int
}

func newEntry(a *Array, index []int, box driver.Box) *entry {
	return &entry{array: a, index: index, key: keyOf(index), box: box, users: 1}
}

func keyOf(index []int) string {
	key := make([]byte, 0, 32)
	for _, i := range index {
		key = binary.AppendUvarint(key, uint64(i))
	}
	return string(key)
}

// Flush saves the waiting chunks of every array.
func (c *Cache) Flush(ctx context.Context) error {
	c.mu.Lock()
	var arrays []*Array
	seen := map[*Array]bool{}
	for place := c.dirty.Front(); place != nil; place = place.Next() {
		if a := place.Value.(*entry).array; !seen[a] {
			seen[a], arrays = true, append(arrays, a)
		}
	}
	c.mu.Unlock()
	if len(arrays) == 0 {
		return ctx.Err()
	}
	return Parallel(ctx, len(arrays), arrays[0].Workers, func(ctx context.Context, i int) error {
		return arrays[i].Flush(ctx)
	})
}

// acquire returns a cached chunk, or nil. Its data lasts until release.
func (c *Cache) acquire(a *Array, index []int) *entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.entries[a][keyOf(index)]
	if e != nil {
		e.users++
		c.listOf(e).MoveToBack(e.place)
	}
	return e
}

func (c *Cache) acquireAll(a *Array) []*entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	all := slices.Collect(maps.Values(c.entries[a]))
	for _, e := range all {
		e.users++
	}
	return all
}

func (c *Cache) release(entries ...*entry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, e := range entries {
		e.users--
		e.recycle()
	}
}

func (e *entry) recycle() {
	if e.users == 0 && e.place == nil {
		Release(e.data.Bytes)
		e.data = driver.Data{}
	}
}

// keepClean caches a chunk that was just loaded, and takes over data. It reports
// false, and leaves data to the caller, if another read has cached the chunk
// first.
func (c *Cache) keepClean(a *Array, index []int, box driver.Box, data driver.Data) bool {
	e := newEntry(a, index, box)
	e.data, e.users = data, 0
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries[a][e.key] != nil {
		return false
	}
	c.insert(e, false)
	return true
}

// keepDirty records that e has changed, and reports whether saving it can wait.
// The cache may pass its size by half here: making room means locking other
// arrays, which only trim can do without deadlock.
func (c *Cache) keepDirty(e *entry) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.insert(e, true)
	return c.size <= cacheSize*3/2 || e.size > cacheSize/2 && len(c.entries[e.array]) == 1
}

func (c *Cache) markClean(e *entry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.insert(e, false)
}

func (c *Cache) isDirty(e *entry) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return e.dirty
}

func (c *Cache) drop(e *entry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.remove(e)
	e.recycle()
}

// trim saves the longest-waiting chunks until the rest fit. The caller holds
// no array's lock.
func (c *Cache) trim(ctx context.Context) error {
	for {
		c.mu.Lock()
		if c.size <= cacheSize || c.dirty.Len() < 2 {
			c.mu.Unlock()
			return nil
		}
		e := c.dirty.Front().Value.(*entry)
		e.users++
		c.mu.Unlock()

		e.array.mu.Lock()
		err := e.array.evict(ctx, e)
		e.array.mu.Unlock()
		c.release(e)
		if err != nil {
			return err
		}
	}
}

func (c *Cache) listOf(e *entry) *list.List {
	if e.dirty {
		return &c.dirty
	}
	return &c.clean
}

// insert makes e the most recently used entry, and evicts clean chunks until the
// cache is within its size.
func (c *Cache) insert(e *entry, dirty bool) {
	c.unlist(e)
	e.dirty, e.size = dirty, e.box.Len()*e.array.itemSize+entryOverhead
	e.place = c.listOf(e).PushBack(e)
	c.size += e.size
	if c.entries == nil {
		c.entries = map[*Array]map[string]*entry{}
	}
	if c.entries[e.array] == nil {
		c.entries[e.array] = map[string]*entry{}
	}
	c.entries[e.array][e.key] = e
	for c.size > cacheSize && c.clean.Len() > 0 && c.clean.Front() != e.place {
		old := c.clean.Front().Value.(*entry)
		c.remove(old)
		old.recycle()
	}
}

// entryOverhead is about what the smallest entry costs.
const entryOverhead = 1 << 10

func (c *Cache) unlist(e *entry) {
	if e.place != nil {
		c.listOf(e).Remove(e.place)
		c.size -= e.size
		e.place, e.dirty = nil, false
	}
}

func (c *Cache) remove(e *entry) {
	if e.place == nil {
		return
	}
	c.unlist(e)
	delete(c.entries[e.array], e.key)
	if len(c.entries[e.array]) == 0 {
		delete(c.entries, e.array)
	}
}
