package object

import (
	"cmp"
	"context"

	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/btree"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/heap"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/message"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

// dense is links or attributes in a heap, indexed by the hashes of their names.
type dense struct {
	heap  *heap.Fractal
	names *btree.V2
}

func (f *File) openDense(ctx context.Context, place message.Dense, kind int) (d dense, err error) {
	if d.heap, err = heap.OpenFractal(ctx, f.File, place.Heap); err == nil {
		d.names, err = btree.OpenV2(ctx, f.File, place.Names, kind)
	}
	return d, err
}

// denseGroup is a large group in the format of HDF5 1.8. A record of its index is
// a hash and a name in the heap.
type denseGroup struct{ dense }

const hashSize = 4

func (f *File) openDenseGroup(ctx context.Context, place message.Dense) (Group, error) {
	d, err := f.openDense(ctx, place, btree.LinkNames)
	if err == nil && d.names.RecordSize <= hashSize {
		err = f.Damaged("B-tree header", place.Names, "its records are too short")
	}
	return denseGroup{d}, err
}

func (g denseGroup) Crowded() bool { return g.names.Len > crowd }

func (g denseGroup) Find(ctx context.Context, name string) (found message.Link, err error) {
	hash := uint64(wire.Checksum([]byte(name)))
	compare := func(record []byte) int { return cmp.Compare(wire.Uint(record[:hashSize]), hash) }
	err = g.search(ctx, compare, func(l message.Link) {
		if l.Name == name {
			found = l
		}
	})
	return found, err
}

func (g denseGroup) appendAll(ctx context.Context, links []message.Link) ([]message.Link, error) {
	err := g.search(ctx, nil, func(l message.Link) { links = append(links, l) })
	return links, err
}

func (g denseGroup) search(ctx context.Context, compare func([]byte) int, visit func(message.Link)) error {
	// A heap with filters can hold more than the file, though hardly this much more.
	const mostCompression = 64
	var total uint64
	return g.names.Search(ctx, compare, func(record wire.Cursor) error {
		c := g.heap.Object(ctx, "link", record.Rest()[hashSize:])
		total += uint64(c.Left())
		if total/mostCompression > c.File.Size() {
			c.Fail("the group's links are more than the file holds")
		}
		visit(message.DecodeLink(&c))
		return c.Err
	})
}
