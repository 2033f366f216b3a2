package classic

import (
	"bytes"
	"math"
)

// The types of message in an object header.
const (
	nilMessage          = 0x00
	dataspaceMessage    = 0x01
	linkInfoMessage     = 0x02
	datatypeMessage     = 0x03
	oldFillMessage      = 0x04
	fillMessage         = 0x05
	linkMessage         = 0x06
	layoutMessage       = 0x08
	groupInfoMessage    = 0x0a
	filtersMessage      = 0x0b
	attributeMessage    = 0x0c
	commentMessage      = 0x0d
	oldTimeMessage      = 0x0e
	continuationMessage = 0x10
	symbolTableMessage  = 0x11
	timeMessage         = 0x12

	sharedFlag = 0x02
	maxRank    = 32
)

// Array is the type and shape of a dataset or attribute.
type Array struct {
	// Type is the datatype message, which is the same for equal types.
	Type  []byte
	Shape []int
}

// Attr is an attribute. Data may be followed by padding.
type Attr struct {
	Array
	Name, Data []byte
}

// Header describes a group or a dataset.
type Header struct {
	Links int // hard links to the object
	Attrs []Attr
	// Damaged marks a header that was declined for an impossible attribute.
	Damaged bool

	Group bool
	// Members is where a group lists its members. It is zero for one that has
	// them in a newer form.
	Members Table

	// Simple marks a dataset of fixed shape and no fill value whose contents are
	// the Size bytes at Offset. The rest is set only for such a one.
	Simple bool
	Array
	Offset, Size uint64
}

// Header reads the header at addr into h, whose memory it reuses.
func (r *Reader) Header(addr uint64, h *Header) bool {
	c := r.at(addr, 16)
	c.expect("\x01\x00")
	messages := int(c.number(2))
	*h = Header{Links: int(c.number(4)), Attrs: h.Attrs[:0], Simple: true}
	type block struct{ addr, size uint64 }
	blocks := append(make([]block, 0, 8), block{addr + 16, c.number(4)})
	var seen uint32
	for i, total := 0, uint64(0); i < len(blocks) && !c.failed; i++ {
		if total += blocks[i].size; total > maxBlock {
			return false
		}
		for c = r.at(blocks[i].addr, blocks[i].size); len(c.rest) > 0; messages-- {
			kind, size, flags := c.number(2), c.number(2), c.number(4)
			body := cursor{rest: c.take(size)}
			if kind == continuationMessage {
				blocks = append(blocks, block{body.number(8), body.number(8)})
			} else if flags&sharedFlag != 0 || !h.add(kind, &body) {
				return false
			}
			if body.failed || messages == 0 || size%8 != 0 {
				return false
			}
			seen |= 1 << kind
		}
	}
	const dataset = 1<<dataspaceMessage | 1<<datatypeMessage | 1<<layoutMessage
	h.Simple = h.Simple && !h.Group
	return !c.failed && messages == 0 && h.Group != (seen&dataset == dataset)
}

// add takes in one message, if it is of a known type.
func (h *Header) add(kind uint64, c *cursor) bool {
	switch kind {
	case nilMessage, commentMessage, oldTimeMessage, timeMessage, linkMessage, groupInfoMessage:
	case symbolTableMessage:
		h.Group, h.Members = true, Table{c.number(8), c.number(8)}
	case linkInfoMessage:
		h.Group = true
	case attributeMessage:
		original := bytes.HasPrefix(c.rest, []byte{1})
		c.take(2)
		a, ok := attribute(c)
		h.Attrs = append(h.Attrs, a)
		h.Damaged = original && (c.failed || variableKind(a.Type) > variableText)
		return ok && original && !h.Damaged
	case datatypeMessage:
		h.Type = c.rest
	case dataspaceMessage:
		shape, fixed := dataspace(c.rest)
		h.Shape, h.Simple = shape, h.Simple && fixed
	case fillMessage:
		version, _, defined := c.number(1), c.number(2), c.number(1)
		h.Simple = h.Simple && version == 2 && (defined == 0 || c.number(4) == 0)
	case layoutMessage:
		const contiguous = "\x03\x01"
		if h.Simple = h.Simple && string(c.take(2)) == contiguous; h.Simple {
			h.Offset, h.Size = c.number(8), c.number(8)
		}
	case oldFillMessage, filtersMessage:
		h.Simple = false
	default:
		return false
	}
	return true
}

func attribute(c *cursor) (a Attr, ok bool) {
	nameSize, typeSize, spaceSize := c.number(2), c.number(2), c.number(2)
	name, terminated := bytes.CutSuffix(c.padded(nameSize), []byte{0})
	a.Name, a.Type = name, c.padded(typeSize)
	a.Shape, ok = dataspace(c.padded(spaceSize))
	a.Data = c.rest
	return a, ok && terminated && bytes.IndexByte(name, 0) < 0
}

// dataspace reads a scalar or a fixed shape.
func dataspace(message []byte) (shape []int, ok bool) {
	c := cursor{rest: message}
	c.expect("\x01")
	rank, flags := c.number(1), c.number(1)
	if c.take(5); rank > maxRank || flags > 1 {
		return nil, false
	}
	for range rank {
		n := c.number(8)
		if n > math.MaxInt {
			return nil, false
		}
		shape = append(shape, int(n))
	}
	for i := 0; flags == 1 && i < len(shape); i++ {
		if c.number(8) != uint64(shape[i]) {
			return nil, false
		}
	}
	return shape, !c.failed
}
