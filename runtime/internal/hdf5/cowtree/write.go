package cowtree

import (
	"context"
	"encoding/binary"

	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/store"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

var le = binary.LittleEndian

// A node starts with a prefix that ends in the addresses of its neighbours.
const leftAt, rightAt, prefixSize = 8, 16, 24

// size is that of a full node, which is what libhdf5 reads and writes.
func (t *tree[K]) size(n *node[K]) int {
	if n.level >= 0 {
		return prefixSize + t.fanOut*(t.keySize+8) + t.keySize
	}
	_, bytes := t.buckets.BucketSize()
	return bytes
}

func (t *tree[K]) free(n *node[K]) {
	t.store.Free(n.addr, uint64(t.size(n)))
	n.addr = wire.Undefined
}

// write stores the nodes that have changed, and returns the root. After an error
// it can be called again.
func (t *tree[K]) write(ctx context.Context) (_ wire.Addr, err error) {
	if t.root == nil || !t.root.dirty {
		return t.stored, nil
	}
	// Nodes lead to each other sideways, so all get their places before any is written.
	dirty := []*node[K]{t.root}
	for i := 0; i < len(dirty); i++ {
		n := dirty[i]
		t.free(n)
		addr, err := t.store.Alloc(t.size(n))
		if err != nil {
			return 0, err
		}
		n.addr = addr
		for _, e := range n.entries {
			if e.child != nil && e.child.dirty {
				dirty = append(dirty, e.child)
			}
		}
	}
	var b []byte
	for _, n := range dirty {
		if n.level < 0 {
			b = t.buckets.AppendBucket(b[:0], n.entries)
		} else if b, err = t.appendNode(ctx, b[:0], n); err != nil {
			return 0, err
		}
		b = wire.AppendZeros(b, t.size(n)-len(b))
		if err := t.store.Write(n.addr, b); err != nil {
			return 0, err
		}
	}
	for _, n := range dirty {
		n.dirty = false
	}
	t.stored = t.root.addr
	return t.stored, nil
}

func (t *tree[K]) appendNode(ctx context.Context, b []byte, n *node[K]) ([]byte, error) {
	b = le.AppendUint16(append(append(b, "TREE"...), byte(t.kind), byte(n.level)), uint16(len(n.entries)))
	for _, s := range []side{left, right} {
		addr, err := t.join(ctx, n, s)
		if err != nil {
			return nil, err
		}
		b = wire.AppendAddrs(b, addr)
	}
	bound, err := t.bound(ctx, n)
	if t.keySide() == right {
		b = t.format.AppendKey(b, &bound)
	}
	for i := range n.entries {
		e := &n.entries[i]
		if e.child != nil {
			e.addr = e.child.addr
		} else if t.holdsItems(n) {
			e.addr = t.format.Child(&e.key)
		}
		if t.keySide() == right {
			b = t.format.AppendKey(wire.AppendAddrs(b, e.addr), &e.key)
		} else {
			b = wire.AppendAddrs(t.format.AppendKey(b, &e.key), e.addr)
		}
	}
	if t.keySide() == left {
		b = t.format.AppendKey(b, &bound)
	}
	return b, err
}

// join returns the address of n's neighbour, and sees that it leads back to n.
// Readers never go sideways, so that alone is changed in place. libhdf5 relies on
// it when it changes the tree.
func (t *tree[K]) join(ctx context.Context, n *node[K], s side) (wire.Addr, error) {
	beside, err := t.neighbour(ctx, n, s)
	if beside == nil {
		return wire.Undefined, err
	}
	at := beside.addr + leftAt
	if s == left {
		at = beside.addr + rightAt
	}
	switch back := wire.AppendAddrs(nil, n.addr); {
	case beside.dirty:
	case t.store.IsFresh(beside.addr):
		err = t.store.Write(at, back)
	default:
		t.store.Amend(store.Patch{Stage: store.Switch, Addr: at, Bytes: back})
	}
	return beside.addr, err
}

// bound returns the one key of n that stands for none of its children.
func (t *tree[K]) bound(ctx context.Context, n *node[K]) (none K, err error) {
	s := -t.keySide()
	if beside, err := t.neighbour(ctx, n, s); err != nil {
		return none, err
	} else if beside != nil {
		return beside.entries[beside.end(-s)].key, nil
	}
	if t.buckets != nil || len(n.entries) == 0 {
		return t.format.Outer(nil), nil
	}
	for !t.holdsItems(n) {
		if n, err = t.childOf(ctx, n, n.end(s)); err != nil {
			return none, err
		}
	}
	return t.format.Outer(&n.entries[n.end(s)].key), nil
}
