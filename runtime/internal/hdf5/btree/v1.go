// Package btree reads HDF5's two generations of B-tree. It knows their nodes,
// and leaves the meaning of keys and records to its callers.
package btree

import (
	"context"

	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

// The kinds of version 1 tree.
const (
	OfGroup  = 0
	OfChunks = 1
)

const nodeV1 = "B-tree node"

// V1 is a version 1 B-tree.
type V1 struct {
	File    *wire.File
	Root    wire.Addr
	Kind    int
	KeySize int
}

// Node is a node of a version 1 tree. Child i lies between the keys i and i+1.
// The children of level 0 are what the tree indexes.
type Node struct {
	Addr       wire.Addr
	Level, Len int

	file          *wire.File
	keySize, step int
	entries       []byte
}

// Key returns key i, where i is at most Len.
func (n *Node) Key(i int) []byte { return n.entries[i*n.step:][:n.keySize] }

// Child returns the address of child i.
func (n *Node) Child(i int) wire.Addr { return n.file.Addr(n.entries[i*n.step+n.keySize:]) }

// Node reads the node at addr, which must be of that level unless it is -1.
func (t V1) Node(ctx context.Context, addr wire.Addr, level int) (Node, error) {
	f := t.File
	c := f.At(ctx, nodeV1, addr, uint64(8+2*f.OffsetSize))
	c.Signature("TREE")
	kind := c.U8()
	n := Node{Addr: addr, Level: c.U8(), Len: c.U16(), file: f, keySize: t.KeySize, step: t.KeySize + f.OffsetSize}
	c.Skip(2 * f.OffsetSize) // its siblings
	if kind != t.Kind || level >= 0 && n.Level != level {
		c.Fail("a node of kind %d and level %d does not belong here", kind, n.Level)
	}
	if c.Err == nil {
		n.entries, c.Err = f.Bytes(ctx, nodeV1, c.Here(), uint64(n.Len*n.step+n.keySize))
	}
	return n, c.Err
}

// Find descends by the children that choose picks, and returns the node of
// level 0 with the child that was picked there. That is -1 if choose has
// returned a number that is no child.
func (t V1) Find(ctx context.Context, choose func(Node) int) (Node, int, error) {
	for addr, level := t.Root, -1; ; {
		n, err := t.Node(ctx, addr, level)
		if err != nil {
			return n, -1, err
		}
		i := choose(n)
		if i < 0 || i >= n.Len {
			return n, -1, nil
		} else if n.Level == 0 {
			return n, i, nil
		}
		addr, level = n.Child(i), n.Level-1
	}
}

// Leaves calls visit for each node of level 0, in order.
func (t V1) Leaves(ctx context.Context, visit func(Node) error) error {
	var visited wire.Visited
	return t.walk(ctx, t.Root, -1, &visited, visit)
}

func (t V1) walk(ctx context.Context, addr wire.Addr, level int, visited *wire.Visited, visit func(Node) error) error {
	n, err := t.Node(ctx, addr, level)
	if err == nil {
		err = visited.Enter(t.File, nodeV1, addr, uint64(len(n.entries)))
	}
	if err == nil && n.Level == 0 {
		return visit(n)
	}
	for i := 0; i < n.Len && err == nil; i++ {
		err = t.walk(ctx, n.Child(i), n.Level-1, visited, visit)
	}
	return err
}
