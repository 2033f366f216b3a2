package index

import (
	"cmp"
	"context"
	"encoding/binary"
	"math"
	"sort"

	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/btree"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

// tree1 is the index of the earliest format. The key before a chunk has its size,
// its mask of filters, and the indices of its first element with one more of 0.
type tree1 struct {
	*Dataset
	tree btree.V1
}

func openTree1(d *Dataset) Index {
	return tree1{d, btree.V1{File: d.File, Root: d.Layout.Addr, Kind: btree.OfChunks, KeySize: 8 + 8*(len(d.Layout.Chunks)+1)}}
}

func firstIndex(key []byte, axis int) uint64 { return binary.LittleEndian.Uint64(key[8+8*axis:]) }

func (t tree1) compare(key []byte, position []int) int {
	for axis, length := range t.Layout.Chunks {
		if order := cmp.Compare(firstIndex(key, axis), uint64(position[axis])*uint64(length)); order != 0 {
			return order
		}
	}
	return 0
}

func chunkOf(n *btree.Node, i int) Chunk {
	key := n.Key(i)
	return Chunk{n.Child(i), wire.Uint(key[:4]), binary.LittleEndian.Uint32(key[4:])}
}

func (t tree1) Find(ctx context.Context, position []int) (Chunk, error) {
	leaf, i, err := t.tree.Find(ctx, func(n btree.Node) int {
		return max(sort.Search(n.Len, func(i int) bool { return t.compare(n.Key(i), position) > 0 })-1, 0)
	})
	if err != nil || i < 0 {
		return unwritten, err
	} else if t.compare(leaf.Key(i), position) == 0 {
		return chunkOf(&leaf, i), nil
	}
	// Nothing guards the keys, so a chunk may only seem to be missing.
	return unwritten, t.eachOf(&leaf, max(i-1, 0), min(i+3, leaf.Len), func([]int, Chunk) error { return nil })
}

func (t tree1) Each(ctx context.Context, visit func([]int, Chunk) error) error {
	return t.tree.Leaves(ctx, func(n btree.Node) error { return t.eachOf(&n, 0, n.Len, visit) })
}

// eachOf visits some children of a leaf, and checks their keys.
func (t tree1) eachOf(n *btree.Node, from, to int, visit func([]int, Chunk) error) error {
	for i := from; i < to; i++ {
		position, sound := make([]int, len(t.Layout.Chunks)), true
		for axis, length := range t.Layout.Chunks {
			first := firstIndex(n.Key(i), axis)
			position[axis], sound = int(first/uint64(length)), sound && first%uint64(length) == 0 && first <= math.MaxInt
		}
		if !sound || i > 0 && t.compare(n.Key(i-1), position) >= 0 || n.Child(i) == wire.Undefined {
			return t.File.Damaged("B-tree node", n.Addr, "its chunks are out of order, or off the grid")
		}
		if err := visit(position, chunkOf(n, i)); err != nil {
			return err
		}
	}
	return nil
}
