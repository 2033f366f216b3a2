package btree

import (
	"context"
	"slices"
	"sort"

	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

// The kinds of record in a version 2 tree that a reader needs.
const (
	HugeObjects         = 1
	FilteredHugeObjects = 2
	LinkNames           = 5
	AttributeNames      = 8
	Chunks              = 10
	FilteredChunks      = 11
)

const (
	// nodePrefix is a node's signature, version and kind.
	nodePrefix = 6
	// maxDepth is more than 2⁶⁴ records need.
	maxDepth = 64
)

// V2 is a version 2 B-tree.
type V2 struct {
	Kind, RecordSize int
	// Len is how many records the header says that there are.
	Len uint64

	file      *wire.File
	root      wire.Addr
	rootLen   int
	countSize int
	levels    []level // from the leaves up
}

// level is what the size of a node implies for all those of one depth.
type level struct {
	capacity int
	// pointerSize is the width of an entry for a child, which leaves lack.
	pointerSize int
}

// OpenV2 reads the header of a tree, which must be of one of the kinds.
func OpenV2(ctx context.Context, f *wire.File, addr wire.Addr, kinds ...int) (*V2, error) {
	c := f.Checked(ctx, "B-tree header", addr, uint64(18+f.OffsetSize+f.LengthSize))
	c.Signature("BTHD")
	c.Version(0, 0)
	t := &V2{file: f, Kind: c.U8()}
	room := c.Int(4) - nodePrefix - wire.ChecksumSize
	t.RecordSize = c.U16()
	depth := c.U16()
	c.Skip(2) // when to split and merge
	t.root, t.rootLen, t.Len = c.Addr(), c.U16(), c.Length()
	if !slices.Contains(kinds, t.Kind) || t.RecordSize == 0 || room < t.RecordSize || depth > maxDepth {
		c.Fail("its kind, sizes or depth are impossible")
		return nil, c.Err
	}
	t.levels = []level{{capacity: room / t.RecordSize}}
	// A pointer counts the child's records, and above depth 1 all those below it too.
	below, totalSize := uint64(t.levels[0].capacity), 0
	t.countSize = wire.Width(below)
	for range depth {
		l := level{pointerSize: f.OffsetSize + t.countSize + totalSize}
		l.capacity = max(room-l.pointerSize, 0) / (t.RecordSize + l.pointerSize)
		below = uint64(l.capacity+1)*below + uint64(l.capacity)
		t.levels, totalSize = append(t.levels, l), wire.Width(below)
	}
	return t, c.Err
}

// Search calls visit, in order, for the records for which compare gives 0.
// compare orders a record against what is sought. If it is nil, all are.
func (t *V2) Search(ctx context.Context, compare func(record []byte) int, visit func(record wire.Cursor) error) error {
	if t.root == wire.Undefined {
		return nil
	}
	s := search{V2: t, compare: compare, visit: visit}
	return s.node(ctx, t.root, t.rootLen, len(t.levels)-1)
}

type search struct {
	*V2
	compare func([]byte) int
	visit   func(wire.Cursor) error
	visited wire.Visited
}

func (s *search) node(ctx context.Context, addr wire.Addr, n, depth int) error {
	const what = "B-tree node"
	f, l := s.file, s.levels[depth]
	if n < 0 || n > l.capacity {
		return f.Damaged(what, addr, "it has no room for %d records", n)
	}
	size := uint64(nodePrefix + n*s.RecordSize + (n+1)*l.pointerSize)
	if err := s.visited.Enter(f, what, addr, size); err != nil {
		return err
	}
	c := f.Checked(ctx, what, addr, size)
	if depth == 0 {
		c.Signature("BTLF")
	} else {
		c.Signature("BTIN")
	}
	c.Skip(2)
	records, pointers := c.Bytes(n*s.RecordSize), c.Rest()
	record := func(i int) []byte { return records[i*s.RecordSize:][:s.RecordSize] }
	i, err := 0, c.Err
	if err == nil && s.compare != nil {
		i = sort.Search(n, func(i int) bool { return s.compare(record(i)) >= 0 })
	}
	for ; err == nil; i++ {
		if depth > 0 {
			p := pointers[i*l.pointerSize:]
			err = s.node(ctx, f.Addr(p), int(wire.Uint(p[f.OffsetSize:][:s.countSize])), depth-1)
		}
		if err != nil || i == n || s.compare != nil && s.compare(record(i)) != 0 {
			break
		}
		err = s.visit(f.Over("B-tree record", addr+wire.Addr(nodePrefix+i*s.RecordSize), record(i)))
	}
	return err
}
