package message

import (
	"bytes"

	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

// Attribute is an attribute message up to its value. The datatype and the
// dataspace are messages of their own, and either may be shared.
type Attribute struct {
	Name                []byte
	Datatype, Dataspace Message
}

// AttributeHead returns the start of an attribute message that [DecodeAttribute]
// takes, or all of it if it is too short. Many attributes have the same head.
func AttributeHead(body []byte) []byte {
	if len(body) < 8 {
		return body
	}
	n := 8
	if body[0] == 3 {
		n++
	}
	for at := 2; at < 8; at += 2 {
		size := int(body[at]) | int(body[at+1])<<8
		if body[0] == 1 {
			size = wire.Padded(size)
		}
		n += size
	}
	return body[:min(n, len(body))]
}

// DecodeAttribute decodes an attribute message, and leaves c at the value.
func DecodeAttribute(c *wire.Cursor) (a Attribute) {
	version, flags := c.Version(1, 3), c.U8()
	nameSize, typeSize, spaceSize := c.U16(), c.U16(), c.U16()
	if version == 3 {
		c.Skip(1) // the character set of the name
	}
	part := func(t Type, size, sharedFlag int) Message {
		m := Message{Type: t, Addr: c.Here()}
		m.Body = c.Bytes(size)
		if version == 1 {
			c.Skip(wire.Padded(size) - size)
		} else if flags&sharedFlag != 0 {
			m.Flags = IsShared
		}
		return m
	}
	name, _, ended := bytes.Cut(part(TypeNil, nameSize, 0).Body, []byte{0})
	if !ended || len(name) == 0 {
		c.Fail("it has no name")
	}
	return Attribute{name, part(TypeDatatype, typeSize, 1), part(TypeDataspace, spaceSize, 2)}
}

// MaxAttributeSize is the room for an attribute in the earliest format. libhdf5
// takes a few bytes more without an error, and ruins the object.
const MaxAttributeSize = 65528

// RoomForValue returns how much of that is left beside a name, a datatype message
// and a shape of those sizes.
func RoomForValue(nameSize, typeSize, rank int) int {
	return MaxAttributeSize - 8 - wire.Padded(nameSize+1) - wire.Padded(typeSize) - (8 + 16*rank)
}
