package message

import "github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"

// Shared stands for a message that is kept elsewhere: under HeapID in the file's
// heap of shared messages, or else in the header at Addr.
type Shared struct {
	HeapID []byte
	Addr   wire.Addr
}

// DecodeShared decodes the body of a message that [IsShared].
func DecodeShared(c *wire.Cursor) Shared {
	const inHeap, heapIDSize = 1, 8
	version, place := c.Version(1, 3), c.U8()
	if version == 3 && place == inHeap {
		return Shared{HeapID: c.Bytes(heapIDSize)}
	} else if version == 1 {
		c.Skip(6 + c.File.LengthSize)
	}
	return Shared{Addr: c.Addr()}
}
