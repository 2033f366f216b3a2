// Package cowtree changes version 1 B-trees by copying on write. A node that
// changes moves to unused space, and so do those above it, so the tree of the last
// Save stays whole until a header leads to the new root.
package cowtree

import (
	"context"
	"slices"
	"sort"

	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/btree"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/store"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

// format is what differs between the trees of chunks and of groups.
type format[K any] interface {
	Compare(a, b K) int
	// DecodeKey is given the key that stands for a child, and the child.
	DecodeKey(ctx context.Context, key []byte, child wire.Addr) (K, error)
	AppendKey(b []byte, k *K) []byte
	// Outer returns the key that closes a level on the side where no child has one,
	// given the item at that end, or nil.
	Outer(end *K) K
	// Child returns what a node of level 0 holds for an item, unless that is a bucket.
	Child(k *K) wire.Addr
}

// bucketFormat is a format whose items are not the children of level 0, but are
// kept in those. Here such a bucket is a node of level -1.
type bucketFormat[K any] interface {
	BucketSize() (entries, bytes int)
	ReadBucket(ctx context.Context, addr wire.Addr) ([]K, error)
	AppendBucket(b []byte, entries []entry[K]) []byte
}

// tree holds items of type K in order. It keeps the nodes that it has read. It is
// not safe for concurrent use.
type tree[K any] struct {
	store *store.Store
	// file returns what to read nodes from.
	file    func() *wire.File
	format  format[K]
	buckets bucketFormat[K] // nil in a tree of chunks

	kind, keySize, fanOut int
	// stored is where the root was last written, and root is nil until it is needed.
	stored wire.Addr
	root   *node[K]
}

type node[K any] struct {
	// addr is undefined for a node that has never been written.
	addr    wire.Addr
	level   int
	entries []entry[K]
	parent  *node[K]
	// dirty is also set on all the nodes above.
	dirty bool
}

// entry is an item, or a child with the key of its first item. In the tree of a
// group it is the last.
type entry[K any] struct {
	key K
	// Child is nil until it has been read from addr.
	addr  wire.Addr
	child *node[K]
}

// side is a direction along a level.
type side int

const left, right side = -1, 1

// keySide returns the end of a node whose key stands for it.
func (t *tree[K]) keySide() side {
	if t.kind == btree.OfGroup {
		return right
	}
	return left
}

// end returns the number of the entry at one end of n.
func (n *node[K]) end(s side) int {
	if s == left {
		return 0
	}
	return len(n.entries) - 1
}

func (n *node[K]) place() int {
	return slices.IndexFunc(n.parent.entries, func(e entry[K]) bool { return e.child == n })
}

func (t *tree[K]) holdsItems(n *node[K]) bool { return n.level < 0 || n.level == 0 && t.buckets == nil }

func (t *tree[K]) read(ctx context.Context, addr wire.Addr, parent *node[K]) (*node[K], error) {
	n := &node[K]{addr: addr, level: -1, parent: parent}
	if parent != nil && parent.level == 0 {
		items, err := t.buckets.ReadBucket(ctx, addr)
		for _, k := range items {
			n.entries = append(n.entries, entry[K]{key: k})
		}
		return n, t.check(n, err)
	} else if parent != nil {
		n.level = parent.level - 1
	}
	stored, err := btree.V1{File: t.file(), Kind: t.kind, KeySize: t.keySize}.Node(ctx, addr, n.level)
	n.level = stored.Level
	for i := 0; i < stored.Len && err == nil; i++ {
		e, key := entry[K]{addr: stored.Child(i)}, i
		if t.keySide() == right {
			key++
		}
		e.key, err = t.format.DecodeKey(ctx, stored.Key(key), e.addr)
		n.entries = append(n.entries, e)
	}
	return n, t.check(n, err)
}

// check refuses a node that changing would make worse.
func (t *tree[K]) check(n *node[K], err error) error {
	if err != nil {
		return err
	}
	sound := len(n.entries) <= t.capacity(n) && (len(n.entries) > 0 || n.parent == nil && n.level == 0)
	for i := 1; i < len(n.entries); i++ {
		sound = sound && t.format.Compare(n.entries[i-1].key, n.entries[i].key) < 0
	}
	if !sound {
		return t.file().Damaged("B-tree node", n.addr, "it is empty, too full, or out of order")
	}
	return nil
}

func (t *tree[K]) capacity(n *node[K]) int {
	if n.level >= 0 {
		return t.fanOut
	}
	entries, _ := t.buckets.BucketSize()
	return entries
}

func (t *tree[K]) top(ctx context.Context) (*node[K], error) {
	if t.root == nil && t.stored == wire.Undefined {
		t.root = &node[K]{addr: wire.Undefined}
	} else if t.root == nil {
		root, err := t.read(ctx, t.stored, nil)
		if err != nil {
			return nil, err
		}
		t.root = root
	}
	return t.root, nil
}

func (t *tree[K]) childOf(ctx context.Context, n *node[K], i int) (*node[K], error) {
	e := &n.entries[i]
	if e.child == nil {
		child, err := t.read(ctx, e.addr, n)
		if err != nil {
			return nil, err
		}
		e.child = child
	}
	return e.child, nil
}

// seek returns the lowest node on the way to k, and where k is or belongs in it.
func (t *tree[K]) seek(ctx context.Context, k K) (n *node[K], i int, found bool, err error) {
	for n, err = t.top(ctx); err == nil; n, err = t.childOf(ctx, n, min(max(i, 0), len(n.entries)-1)) {
		i = sort.Search(len(n.entries), func(i int) bool { return t.format.Compare(n.entries[i].key, k) >= 0 })
		found = i < len(n.entries) && t.format.Compare(n.entries[i].key, k) == 0
		if t.holdsItems(n) || len(n.entries) == 0 {
			return n, i, found, nil
		} else if !found && t.keySide() == left {
			i--
		}
	}
	return nil, 0, false, err
}

// get returns the item that compares equal to k, or nil. It lasts until a change.
func (t *tree[K]) get(ctx context.Context, k K) (*K, error) {
	n, i, found, err := t.seek(ctx, k)
	if !found {
		return nil, err
	}
	return &n.entries[i].key, nil
}

// put adds k, or replaces its equal. After an error nothing has changed.
func (t *tree[K]) put(ctx context.Context, k K) error {
	n, i, found, err := t.seek(ctx, k)
	switch {
	case err != nil:
		return err
	case found:
		n.entries[i].key = k
	case t.holdsItems(n):
		n.entries = slices.Insert(n.entries, i, entry[K]{key: k})
	default: // the first bucket
		bucket := &node[K]{addr: wire.Undefined, level: -1, entries: []entry[K]{{key: k}}, parent: n}
		n.entries, n = []entry[K]{{child: bucket}}, bucket
	}
	// Items mostly come in order, and then full nodes waste least.
	appended := i == len(n.entries)-1
	for ; n != nil; n = n.parent {
		if len(n.entries) > t.capacity(n) {
			t.split(n, appended)
		}
		t.changed(n)
		appended = appended && (n.parent == nil || n.place() >= len(n.parent.entries)-2)
	}
	return nil
}

// changed marks n, and brings the key that its parent has for it up to date.
func (t *tree[K]) changed(n *node[K]) {
	n.dirty = true
	if n.parent != nil {
		n.parent.entries[n.place()].key = n.entries[n.end(t.keySide())].key
	}
}

func (t *tree[K]) split(n *node[K], appended bool) {
	if n.parent == nil {
		t.root = &node[K]{addr: wire.Undefined, level: n.level + 1, entries: []entry[K]{{child: n}}}
		n.parent = t.root
	}
	keep := len(n.entries) / 2
	if appended {
		keep = len(n.entries) - 1
	}
	next := &node[K]{addr: wire.Undefined, level: n.level, entries: slices.Clone(n.entries[keep:]), parent: n.parent}
	n.entries = slices.Delete(n.entries, keep, len(n.entries))
	for _, e := range next.entries {
		if e.child != nil {
			e.child.parent = next
		}
	}
	n.parent.entries = slices.Insert(n.parent.entries, n.place()+1, entry[K]{child: next})
	t.changed(next)
}

// remove takes out the item that equals k. Like libhdf5 it drops nodes once they
// are empty, and does not merge them. After an error no item has changed.
func (t *tree[K]) remove(ctx context.Context, k K) error {
	n, i, found, err := t.seek(ctx, k)
	if !found {
		return err
	}
	// The nodes on either side repeat the keys at this one's ends, and lead to it.
	for _, s := range []side{left, right} {
		beside, err := t.neighbour(ctx, n, s)
		if err != nil {
			return err
		}
		for ; beside != nil && i == n.end(s); beside = beside.parent {
			beside.dirty = true
		}
	}
	n.entries = slices.Delete(n.entries, i, i+1)
	for ; len(n.entries) == 0 && n.parent != nil; n = n.parent {
		t.free(n)
		n.parent.entries = slices.Delete(n.parent.entries, n.place(), n.place()+1)
	}
	if len(n.entries) == 0 {
		n.level = 0
	}
	for ; n != nil; n = n.parent {
		t.changed(n)
	}
	return nil
}

// neighbour returns the next node of n's level, or nil at its end.
func (t *tree[K]) neighbour(ctx context.Context, n *node[K], s side) (*node[K], error) {
	if n.parent == nil {
		return nil, nil
	} else if i := n.place(); i != n.parent.end(s) {
		return t.childOf(ctx, n.parent, i+int(s))
	}
	above, err := t.neighbour(ctx, n.parent, s)
	if above == nil {
		return nil, err
	}
	return t.childOf(ctx, above, above.end(-s))
}

// walk visits the nodes in order, each after its children.
func (t *tree[K]) walk(ctx context.Context, visit func(*node[K])) error {
	root, err := t.top(ctx)
	if err != nil {
		return err
	}
	// A damaged tree could lead to the same nodes over and over.
	var last *K
	var below func(n *node[K]) error
	below = func(n *node[K]) error {
		for i := range n.entries {
			if t.holdsItems(n) {
				if last != nil && t.format.Compare(*last, n.entries[i].key) >= 0 {
					return t.file().Damaged("B-tree node", n.addr, "it is out of order")
				}
				last = &n.entries[i].key
			} else if child, err := t.childOf(ctx, n, i); err != nil {
				return err
			} else if err := below(child); err != nil {
				return err
			}
		}
		visit(n)
		return ctx.Err()
	}
	return below(root)
}

// All returns the items in order.
func (t *tree[K]) All(ctx context.Context) (items []K, err error) {
	err = t.walk(ctx, func(n *node[K]) {
		for i := 0; i < len(n.entries) && t.holdsItems(n); i++ {
			items = append(items, n.entries[i].key)
		}
	})
	return items, err
}

// discard frees the nodes, as far as they can be read. The tree is not used again.
func (t *tree[K]) discard(ctx context.Context) { _ = t.walk(ctx, t.free) }
