package message

import (
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

// Dataspace is the shape of a dataset or an attribute. A scalar has none.
type Dataspace struct {
	// MaxShape is Shape itself if none is stored.
	Shape, MaxShape []int
	// Null says that there are no elements at all.
	Null bool
}

// DecodeDataspace decodes a dataspace message.
func DecodeDataspace(c *wire.Cursor) (s Dataspace) {
	version, rank, flags := c.Version(1, 2), c.U8(), c.U8()
	if version == 1 {
		c.Skip(5)
	} else if kind := c.U8(); kind > 2 || kind != 1 && rank > 0 {
		c.Fail("a space of kind %d cannot have %d dimensions", kind, rank)
	} else {
		s.Null = kind == 2
	}
	if rank > dtype.MaxRank {
		c.Fail("rank %d is above the limit of %d dimensions", rank, dtype.MaxRank)
	}
	if rank == 0 || c.Err != nil {
		return s
	}
	lengths := make([]int, 2*rank)
	s.Shape, s.MaxShape = lengths[:rank:rank], lengths[rank:]
	for i := range s.Shape {
		s.Shape[i] = c.Int(c.File.LengthSize)
	}
	if flags&1 == 0 {
		s.MaxShape = s.Shape
		return s
	}
	for i := range s.MaxShape {
		s.MaxShape[i] = c.Limit(c.File.LengthSize)
		if s.MaxShape[i] != driver.Unlimited && s.MaxShape[i] < s.Shape[i] {
			c.Fail("the length %d is above its maximum of %d", s.Shape[i], s.MaxShape[i])
		}
	}
	return s
}
