package message

import "github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"

// Dense says where an object's links or attributes are once they are too many for
// its header: in a fractal heap, with a B-tree of their names. Until then Heap is
// undefined.
type Dense struct{ Heap, Names wire.Addr }

// DecodeLinkInfo decodes a link info message.
func DecodeLinkInfo(c *wire.Cursor) Dense { return decodeDense(c, 8) }

// DecodeAttributeInfo decodes an attribute info message.
func DecodeAttributeInfo(c *wire.Cursor) Dense { return decodeDense(c, 2) }

func decodeDense(c *wire.Cursor, orderSize int) Dense {
	c.Version(0, 0)
	if tracksOrder := c.U8()&1 != 0; tracksOrder {
		c.Skip(orderSize)
	}
	return Dense{c.Addr(), c.Addr()}
}
