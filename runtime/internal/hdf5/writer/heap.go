package writer

// Strings, sequences and regions live in the collections of the global heap. One
// takes at least 4 KiB, so a dataset that gains a little text in each Save goes on
// filling the one that it has. Nothing else does: libhdf5 keeps a collection that it
// has read, and beside a recorder it would miss what other objects had added.

import (
	"context"

	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/store"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

const (
	// heapPrefix is the size of a collection's header, and of each object's.
	heapPrefix                          = 16
	smallestCollection, largeCollection = 4 << 10, 64 << 10
)

// collection is one that this writer has started.
type collection struct {
	addr wire.Addr
	// The objects, count in all, end at used. The header of the free space is there.
	size, used, count int
	// sealed says that a reader may look at that header.
	sealed bool
	// holders counts the attributes, datasets and streams that need it.
	holders int
}

// stream is a run of collections, each of which is filled in turn.
type stream struct {
	current *collection
	// size is how many bytes it has taken since the last Save.
	size int
}

type heaps struct {
	// shared takes all that has no stream of its own, and starts anew with each Save.
	shared stream
	// filling is the streams that have been added to since the last Save.
	filling []*stream
}

// holding is the collections that an attribute or a dataset leads to.
type holding []*collection

func (f *File) letGo(h holding) {
	for _, c := range h {
		if c == nil {
			continue
		}
		c.holders--
		if c.holders == 0 {
			f.store.Free(c.addr, uint64(c.size))
		}
	}
}

// sealHeaps precedes a commit.
func (f *File) sealHeaps() {
	for _, s := range f.filling {
		s.size = 0
		if s.current != nil {
			s.current.sealed = true
		}
	}
	f.letGo(holding{f.shared.current})
	f.heaps = heaps{}
}

// destination is an element.Destination that notes what the elements hold.
type destination struct {
	*File
	stream *stream
	held   *holding
}

func (d destination) Keep(b []byte) (wire.Addr, uint32, error) {
	size := heapPrefix + wire.Padded(len(b))
	if d.stream.size == 0 {
		d.filling = append(d.filling, d.stream)
	}
	d.stream.size += size
	c := d.stream.current
	// A sealed header is patched, which is only safe within a sector.
	if c == nil || c.used+size+heapPrefix > c.size || c.sealed && (c.addr+wire.Addr(c.used))%store.SectorSize > store.SectorSize-heapPrefix {
		var err error
		if c, err = d.startCollection(size); err != nil {
			return 0, 0, err
		}
	}
	// The object takes the place of the header of the free space, and a new one follows.
	at, object := c.addr+wire.Addr(c.used), make([]byte, 0, size+heapPrefix)
	object = wire.AppendPadded(wire.AppendLengths(object, c.count+1, len(b)), b)
	object = wire.AppendLengths(object, 0, c.size-c.used-size)
	err := d.store.Write(at+heapPrefix, object[heapPrefix:])
	if err == nil && c.sealed && !d.store.IsFresh(c.addr) { // as it still is if the commit failed early
		d.store.Amend(store.Patch{Stage: store.Prepare, Addr: at, Bytes: object[:heapPrefix]})
	} else if err == nil {
		err = d.store.Write(at, object[:heapPrefix])
	}
	if err != nil {
		return 0, 0, err
	}
	c.used, c.count, c.sealed, d.stale = c.used+size, c.count+1, false, true
	if held := *d.held; len(held) == 0 || held[len(held)-1] != c {
		c.holders++
		*d.held = append(held, c)
	}
	return c.addr, uint32(c.count), nil
}

// startCollection makes one with room for an object of that size. They grow with
// the stream, so that a few strings take little room and many take few reads.
func (d destination) startCollection(size int) (*collection, error) {
	c := &collection{used: heapPrefix, holders: 1}
	c.size = max(min(wire.Padded((d.stream.size-size)/2), largeCollection), smallestCollection, size+2*heapPrefix)
	b := wire.AppendLengths(append(make([]byte, 0, c.size), "GCOL\x01\x00\x00\x00"...), c.size, 0, c.size-heapPrefix)
	var err error
	if c.addr, err = d.store.Put(b[:c.size]); err != nil {
		return nil, err
	}
	d.letGo(holding{d.stream.current})
	d.stream.current = c
	return c, nil
}

func (d destination) Object(ctx context.Context, path string) (wire.Addr, error) {
	n, err := d.follow(ctx, path)
	if err != nil {
		return 0, err
	}
	return n.addr, nil
}

func (d destination) Rank(ctx context.Context, path string) (int, error) {
	n, err := d.follow(ctx, path)
	if err != nil {
		return 0, err
	}
	target, err := d.datasetOf(ctx, n)
	if err != nil {
		return 0, err
	}
	return len(target.Shape), nil
}
