package index

import (
	"cmp"
	"context"

	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/btree"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

// tree2 is the index of a dataset with several unlimited axes. A record is an
// entry and then a position.
type tree2 struct {
	*Dataset
	tree      *btree.V2
	entrySize int
}

func openTree2(ctx context.Context, d *Dataset) (Index, error) {
	tree, err := btree.OpenV2(ctx, d.File, d.Layout.Addr, btree.Chunks, btree.FilteredChunks)
	if err != nil {
		return nil, err
	}
	t := tree2{d, tree, tree.RecordSize - 8*len(d.Layout.Chunks)}
	if t.entrySize < d.File.OffsetSize {
		return nil, d.File.Damaged("B-tree header", d.Layout.Addr, "its records are too short")
	}
	return t, nil
}

func (t tree2) Find(ctx context.Context, position []int) (Chunk, error) {
	found := unwritten
	err := t.tree.Search(ctx, func(record []byte) int {
		for axis, at := range position {
			if order := cmp.Compare(wire.Uint(record[t.entrySize+8*axis:]), uint64(at)); order != 0 {
				return order
			}
		}
		return 0
	}, func(record wire.Cursor) error {
		found = t.decodeEntry(record.Bytes(t.entrySize))
		return nil
	})
	return found, err
}

func (t tree2) Each(ctx context.Context, visit func([]int, Chunk) error) error {
	return t.tree.Search(ctx, nil, func(record wire.Cursor) error {
		c, position := t.decodeEntry(record.Bytes(t.entrySize)), make([]int, len(t.Layout.Chunks))
		for axis := range position {
			position[axis] = record.Int(8)
		}
		if record.Err != nil || c.Addr == wire.Undefined {
			return record.Err
		}
		return visit(position, c)
	})
}
