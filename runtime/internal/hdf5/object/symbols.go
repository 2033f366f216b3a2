package object

import (
	"cmp"
	"context"
	"sort"

	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/btree"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/heap"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/message"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

// symbolTable is a group in the earliest format: a B-tree over nodes of entries,
// whose names are in a local heap.
type symbolTable struct {
	tree  btree.V1
	names heap.Local
}

func (f *File) openSymbolTable(ctx context.Context, m *message.Message) (Group, error) {
	c := m.Cursor(f.File)
	root, names := c.Addr(), c.Addr()
	if c.Err != nil {
		return nil, c.Err
	}
	local, err := heap.OpenLocal(ctx, f.File, names)
	return &symbolTable{btree.V1{File: f.File, Root: root, Kind: btree.OfGroup, KeySize: f.LengthSize}, local}, err
}

func (t *symbolTable) Crowded() bool { return t.names.Size > 16*crowd }

func (t *symbolTable) Find(ctx context.Context, name string) (message.Link, error) {
	var failure error
	// A key is the last name in the child before it.
	leaf, i, err := t.tree.Find(ctx, func(n btree.Node) int {
		return sort.Search(n.Len, func(i int) bool {
			last, err := t.names.Name(ctx, wire.Uint(n.Key(i+1)))
			failure = cmp.Or(failure, err)
			return string(last) >= name
		})
	})
	if err := cmp.Or(err, failure); err != nil || i < 0 {
		return message.Link{}, err
	}
	l := listing{symbolTable: t}
	if err := l.addNode(ctx, leaf.Child(i)); err != nil {
		return message.Link{}, err
	}
	return compactGroup(l.links).Find(ctx, name)
}

func (t *symbolTable) appendAll(ctx context.Context, links []message.Link) ([]message.Link, error) {
	l := listing{symbolTable: t, links: links}
	err := t.tree.Leaves(ctx, func(n btree.Node) (err error) {
		for i := 0; i < n.Len && err == nil; i++ {
			err = l.addNode(ctx, n.Child(i))
		}
		return err
	})
	return l.links, err
}

// listing gathers the entries of some nodes.
type listing struct {
	*symbolTable
	links     []message.Link
	visited   wire.Visited
	nameBytes uint64
}

func (l *listing) addNode(ctx context.Context, addr wire.Addr) error {
	c := SymbolNode(ctx, l.tree.File, addr)
	c.Stop(l.visited.Enter(c.File, symbolNode, addr, uint64(len(c.Taken())+c.Left())))
	for c.Left() > 0 {
		s := DecodeSymbol(&c)
		link := message.Link{Name: l.name(ctx, &c, s.NameAt), Kind: s.Kind, Addr: s.Addr}
		if s.Kind == message.Soft {
			link.Target = l.name(ctx, &c, s.TargetAt)
		}
		l.links = append(l.links, link)
	}
	return c.Err
}

func (l *listing) name(ctx context.Context, c *wire.Cursor, offset int) string {
	name, err := l.names.Name(ctx, uint64(offset))
	c.Stop(err)
	l.nameBytes += uint64(len(name))
	if l.nameBytes > c.File.Size() {
		c.Fail("the group's names are more than the file holds")
	}
	return string(name)
}
