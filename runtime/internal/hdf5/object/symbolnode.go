package object

import (
	"context"
	"math"

	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/message"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

const symbolNode = "symbol table node"

// SymbolNodePrefix is the size of what precedes the entries of a node.
const SymbolNodePrefix = 8

// What an entry repeats or holds in its last bytes.
const (
	cachesGroup    = 1
	CachesSoftLink = 2
)

// Symbol is an entry of a symbol table, which is a hard or a soft link.
type Symbol struct {
	Kind message.LinkKind
	Addr wire.Addr
	// NameAt and TargetAt are offsets in the group's local heap.
	NameAt, TargetAt int
	// CacheAt is where the entry says that it repeats the addresses in its group's
	// header, or 0 if it does not.
	CacheAt wire.Addr
}

// SymbolNode returns a cursor that has the entries of the node at addr left.
func SymbolNode(ctx context.Context, f *wire.File, addr wire.Addr) wire.Cursor {
	c := f.At(ctx, symbolNode, addr, SymbolNodePrefix)
	c.Signature("SNOD")
	c.Version(1, 1)
	c.Skip(1)
	if n := c.U16(); c.Err == nil {
		c = f.At(ctx, symbolNode, addr, uint64(SymbolNodePrefix+n*(f.LengthSize+f.OffsetSize+24)))
		c.Skip(SymbolNodePrefix)
	}
	return c
}

// DecodeSymbol decodes the next entry of a node.
func DecodeSymbol(c *wire.Cursor) Symbol {
	s := Symbol{NameAt: c.Int(c.File.LengthSize), Addr: c.Addr()}
	at := c.Here()
	cached := c.U32()
	c.Skip(4)
	switch target := c.U32(); cached {
	case CachesSoftLink:
		s.Kind, s.Addr, s.TargetAt = message.Soft, 0, int(min(target, math.MaxInt32))
	case cachesGroup:
		s.CacheAt = at
	}
	c.Skip(12)
	return s
}
