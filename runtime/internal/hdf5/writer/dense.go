package writer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/btree"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/message"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/store"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

// dense writes an object's attributes outside its header, in the simplest form that
// the format allows: each is a "huge" object of a fractal heap that has no blocks,
// and each of the two indexes is one node.
type dense struct {
	store     *store.Store
	allocated []wire.Addr
	// err is the first error, after which nothing is written.
	err error
}

func (d *dense) put(b []byte) (addr wire.Addr) {
	if d.err == nil {
		addr, d.err = d.store.Put(b)
		d.allocated = append(d.allocated, addr)
	}
	return addr
}

func (d *dense) write(list []attribute) message.Dense {
	const isHuge, noOrder = 1 << 4, 1<<16 - 1
	hash := func(a attribute) uint32 { return wire.Checksum([]byte(a.name)) }
	list = slices.SortedFunc(slices.Values(list), func(a, b attribute) int {
		return cmp.Or(cmp.Compare(hash(a), hash(b)), strings.Compare(a.name, b.name))
	})
	var objects, names []byte
	total := 0
	for i, a := range list {
		number := i + 1
		objects = wire.AppendLengths(wire.AppendAddrs(objects, d.put(a.stored())), len(a.stored()), number)
		names = append(le.AppendUint64(names, uint64(number)<<8|isHuge), 0)
		names = le.AppendUint32(le.AppendUint32(names, noOrder), hash(a))
		total += len(a.stored())
	}
	return message.Dense{
		Heap:  d.heap(d.tree(btree.HugeObjects, objects, len(list)), len(list), total),
		Names: d.tree(btree.AttributeNames, names, len(list)),
	}
}

// heap writes the header of a heap. The sizes of its blocks, should libhdf5 come to
// add some, are those that it uses for attributes.
func (d *dense) heap(hugeTree wire.Addr, count, total int) wire.Addr {
	const idSize, checksummed, largestManaged, width, firstBlock, largestBlock, offsetBits = 8, 2, 4096, 4, 1024, 65536, 40
	b := le.AppendUint32(append([]byte("FRHP\x00"), idSize, 0, 0, 0, checksummed), largestManaged)
	b = wire.AppendAddrs(wire.AppendLengths(b, count), hugeTree)
	b = wire.AppendAddrs(wire.AppendLengths(b, 0), wire.Undefined) // free space
	b = wire.AppendLengths(b, 0, 0, 0, 0, total, count, 0, 0)      // managed, huge and tiny objects
	b = wire.AppendLengths(le.AppendUint16(b, width), firstBlock, largestBlock)
	b = wire.AppendAddrs(le.AppendUint16(le.AppendUint16(b, offsetBits), 1), wire.Undefined)
	return d.put(wire.AppendChecksum(le.AppendUint16(b, 0)))
}

// tree writes a version 2 B-tree of count records.
func (d *dense) tree(kind byte, records []byte, count int) wire.Addr {
	const leastNode, splitPercent, mergePercent = 512, 100, 40
	leaf := wire.AppendChecksum(append(append([]byte("BTLF\x00"), kind), records...))
	leaf = wire.AppendZeros(leaf, max(leastNode-len(leaf), 0))
	b := le.AppendUint16(le.AppendUint32(append([]byte("BTHD\x00"), kind), uint32(len(leaf))), uint16(len(records)/count))
	b = wire.AppendAddrs(append(b, 0, 0, splitPercent, mergePercent), d.put(leaf))
	return d.put(wire.AppendChecksum(wire.AppendLengths(le.AppendUint16(b, uint16(count)), count)))
}
