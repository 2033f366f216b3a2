package chunk

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
)

// workingMemory bounds the decoded chunks that one call has in hand at once.
const workingMemory = 256 << 20

// Store keeps the chunks of one array. A chunk is named by its position in the
// grid and always has the full chunk shape, padding included. Methods are
// called from several goroutines at once, and keep neither index nor data.
//
// An Array may save its chunks during a call on any Array of the same [Cache],
// so a backend must not hold a lock that its Store needs while it calls one.
type Store interface {
	// Load decodes a chunk into dst, or reports that it was never written.
	Load(ctx context.Context, index []int, dst driver.Data) (found bool, err error)
	// Save encodes and stores a chunk.
	Save(ctx context.Context, index []int, src driver.Data) error
}

// Layout is what never changes about an array.
type Layout struct {
	Type   dtype.Type
	Chunks []int
	// MaxShape is nil for an array of fixed shape.
	MaxShape []int
	// Fill is the one element that stands for unwritten ones, or the zero Data.
	Fill driver.Data
	// Workers is how many chunks move at once, or 0 for one on each core.
	Workers int
}

// Array reads and writes boxes of a chunked array. It is safe for concurrent
// use. A chunk that a write leaves unfinished waits in the Cache until a later
// write reaches its end, the room is needed, or [Array.Flush] is called.
type Array struct {
	Layout
	store    Store
	cache    *Cache
	length   int // elements in a chunk
	itemSize int // estimated, for a type that is not plain
	// mu is held for writing to change or save a cached chunk.
	mu sync.RWMutex
}

// NewArray returns the array whose chunks are in store.
func NewArray(layout Layout, store Store, cache *Cache) (*Array, error) {
	length, err := Size(layout.Chunks, Footprint(layout.Type))
	if err != nil {
		return nil, err
	}
	a := &Array{Layout: layout, store: store, cache: cache, length: length, itemSize: Footprint(layout.Type)}
	if !layout.Type.Plain() {
		a.itemSize = max(a.itemSize, variableSize)
	}
	if a.Workers == 0 {
		a.Workers = runtime.GOMAXPROCS(0)
	}
	a.Workers = max(min(a.Workers, workingMemory/(length*a.itemSize)), 1)
	return a, nil
}

// Read reads box into dst. shape is the array's present shape.
func (a *Array) Read(ctx context.Context, shape []int, box driver.Box, dst driver.Data) error {
	if err := a.check(shape, box, dst); err != nil {
		return err
	}
	a.mu.RLock()
	defer a.mu.RUnlock()
	grid := Covering(a.Chunks, box)
	return Parallel(ctx, grid.Len(), a.Workers, func(ctx context.Context, i int) error {
		return a.read(ctx, Position(grid, i), shape, box, dst)
	})
}

func (a *Array) read(ctx context.Context, index, shape []int, box driver.Box, dst driver.Data) error {
	bounds := Bounds(a.Chunks, index)
	part := Intersect(bounds, box)
	if e := a.cache.acquire(a, index); e != nil {
		defer a.cache.release(e)
		a.gather(dst, box, e, part)
		return nil
	}
	data, direct := a.window(dst, box, part)
	if !direct {
		data = alloc(a.Type, a.length)
	}
	found, err := a.store.Load(ctx, index, data)
	switch {
	case err != nil:
	case !found:
		Fill(a.Type, dst, box, part, a.Fill)
	case !direct:
		Copy(a.Type, dst, box, data, bounds, part)
		// Whoever reads some of a chunk is likely to come back for more.
		if part.Len() < Intersect(bounds, driver.Whole(shape)).Len() && a.cache.keepClean(a, index, bounds, data) {
			return nil
		}
	}
	if !direct {
		Release(data.Bytes)
	}
	return err
}

// gather copies part out of a cached chunk, which may lack its last rows.
func (a *Array) gather(dst driver.Data, box driver.Box, e *entry, part driver.Box) {
	held := Intersect(part, e.box)
	if held.Len() < part.Len() {
		Fill(a.Type, dst, box, part, a.Fill)
	}
	Copy(a.Type, dst, box, e.data, e.box, held)
}

// Write stores src in box. shape is the array's present shape.
func (a *Array) Write(ctx context.Context, shape []int, box driver.Box, src driver.Data) error {
	if err := a.check(shape, box, src); err != nil {
		return err
	}
	grid := Covering(a.Chunks, box)
	a.mu.Lock()
	err := Parallel(ctx, grid.Len(), a.Workers, func(ctx context.Context, i int) error {
		return a.write(ctx, Position(grid, i), shape, box, src)
	})
	a.mu.Unlock()
	if err != nil {
		return err
	}
	return a.cache.trim(ctx)
}

func (a *Array) write(ctx context.Context, index, shape []int, box driver.Box, src driver.Data) error {
	bounds := Bounds(a.Chunks, index)
	part := Intersect(bounds, box)
	e := a.cache.acquire(a, index)
	if data, direct := a.window(src, box, part); direct {
		err := a.store.Save(ctx, index, data)
		if e != nil {
			a.cache.release(e)
			if err == nil {
				a.cache.drop(e)
			}
		}
		return err
	}
	if e == nil {
		var err error
		if e, err = a.begin(ctx, index, Intersect(bounds, driver.Whole(shape)), part); err != nil {
			return err
		}
	}
	defer a.cache.release(e)
	finished := a.finishes(bounds, part, shape)
	if rank := len(a.Chunks); rank > 0 {
		rows := part.Start[0] + part.Count[0] - bounds.Start[0]
		if finished {
			rows = a.Chunks[0]
		}
		a.extend(e, rows)
	}
	Copy(a.Type, e.data, e.box, src, box, part)
	if roomLeft := a.cache.keepDirty(e); roomLeft && !finished {
		return nil
	}
	return a.evict(ctx, e)
}

// begin returns an acquired entry for a chunk of which part is about to change.
// inside is the chunk without its padding.
func (a *Array) begin(ctx context.Context, index []int, inside, part driver.Box) (*entry, error) {
	e := newEntry(a, index, Bounds(a.Chunks, index))
	if part.Len() < inside.Len() {
		e.data = alloc(a.Type, a.length)
		if found, err := a.store.Load(ctx, index, e.data); found || err != nil {
			return e, err
		}
		Release(e.data.Bytes)
	}
	e.box.Count = append([]int{0}, a.Chunks[1:]...)
	e.data = driver.Data{}
	return e, nil
}

// finishes reports whether part holds the last element that the chunk can ever
// have. Writes move forwards, so more of them are then unlikely.
func (a *Array) finishes(bounds, part driver.Box, shape []int) bool {
	if a.MaxShape != nil {
		shape = a.MaxShape
	}
	for i, limit := range shape {
		end := part.Start[i] + part.Count[i]
		if end-bounds.Start[i] != bounds.Count[i] && end != limit {
			return false
		}
	}
	return true
}

// extend makes e hold at least the given number of rows. Holding only the rows
// written so far lets thousands of short growing arrays share the cache.
func (a *Array) extend(e *entry, rows int) {
	if rows <= e.box.Count[0] {
		return
	}
	rows = min(max(rows, 2*e.box.Count[0]), a.Chunks[0])
	box := driver.Box{Start: e.box.Start, Count: append([]int{rows}, a.Chunks[1:]...)}
	data := alloc(a.Type, box.Len())
	if e.box.Len() > 0 {
		data.CopyFrom(e.data)
	}
	fillAll(data.Slice(a.Type, e.box.Len(), box.Len()), a.Fill)
	Release(e.data.Bytes)
	e.box, e.data = box, data
}

// save stores a cached chunk if it has changed. The caller holds a.mu.
func (a *Array) save(ctx context.Context, e *entry) error {
	if !a.cache.isDirty(e) {
		return nil
	}
	data := e.data
	if e.box.Len() < a.length {
		data = alloc(a.Type, a.length)
		defer Release(data.Bytes)
		data.CopyFrom(e.data)
		fillAll(data.Slice(a.Type, e.box.Len(), a.length), a.Fill)
	}
	if err := a.store.Save(ctx, e.index, data); err != nil {
		return err
	}
	a.cache.markClean(e)
	return nil
}

func (a *Array) evict(ctx context.Context, e *entry) error {
	if err := a.save(ctx, e); err != nil {
		return err
	}
	a.cache.drop(e)
	return nil
}

// Flush saves the chunks that are waiting in the cache.
func (a *Array) Flush(ctx context.Context) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	waiting := a.cache.acquireAll(a)
	defer a.cache.release(waiting...)
	return Parallel(ctx, len(waiting), a.Workers, func(ctx context.Context, i int) error {
		return a.save(ctx, waiting[i])
	})
}

// Forget drops the array's cached chunks, saved or not. A backend calls it when
// the array is removed, and after Flush when its chunks change by another way,
// as they do when it shrinks.
func (a *Array) Forget() {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, e := range a.cache.acquireAll(a) {
		a.cache.drop(e)
		a.cache.release(e)
	}
}

// Cut sets what the cached chunks hold outside kept to the fill value, and drops
// those that hold nothing else. It saves none, so the backend does the same to its
// stored chunks.
func (a *Array) Cut(kept driver.Box) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, e := range a.cache.acquireAll(a) {
		if Intersect(Bounds(a.Chunks, e.index), kept).Len() == 0 {
			a.cache.drop(e)
		} else if part := Intersect(e.box, kept); part.Len() < e.box.Len() {
			data := alloc(a.Type, e.box.Len())
			fillAll(data, a.Fill)
			Copy(a.Type, data, e.box, e.data, e.box, part)
			Release(e.data.Bytes)
			e.data = data
		}
		a.cache.release(e)
	}
}

// window returns the stretch of data, which holds box, that is one whole chunk.
func (a *Array) window(data driver.Data, box, part driver.Box) (driver.Data, bool) {
	if !slices.Equal(part.Count, a.Chunks) || !contiguous(box, part) {
		return driver.Data{}, false
	}
	at := offset(box, part.Start)
	return data.Slice(a.Type, at, at+a.length), true
}

func (a *Array) check(shape []int, box driver.Box, data driver.Data) error {
	if err := CheckBox(shape, box); err != nil {
		return err
	}
	if n := data.Len(a.Type); n != box.Len() {
		return fmt.Errorf("a part of size %v has %d elements, not %d", box.Count, box.Len(), n)
	}
	return nil
}

// Footprint returns the bytes that one element of type t takes in memory, not
// counting the contents of strings and sequences of no set length.
func Footprint(t dtype.Type) int {
	const stringSize, dataSize = 16, 96
	switch t.Kind {
	case dtype.Struct:
		size := 0
		for _, f := range t.Fields {
			size += Footprint(f.Type)
		}
		return size
	case dtype.Array:
		return Footprint(*t.Elem) * driver.Box{Count: t.Dims}.Len()
	case dtype.Sequence:
		return dataSize
	}
	if t.Plain() {
		return t.Size
	}
	return stringSize + t.Size
}
