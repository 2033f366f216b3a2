package object

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/message"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

const objectHeader = "object header"

// Header is the header of a group, a dataset or a named type.
type Header struct {
	Addr    wire.Addr
	Version int
	// Links is how many hard links lead to the object.
	Links int
	// Messages are those of all its blocks, but for the empty ones.
	Messages []message.Message

	// prefixSize is what precedes each message's body.
	prefixSize int
	// count is how many messages were met, and zeros whether any run of them was
	// nothing but zeros.
	count int
	zeros bool
}

// Find returns the first message of a type, or nil.
func (h *Header) Find(t message.Type) *message.Message {
	for i := range h.Messages {
		if h.Messages[i].Type == t {
			return &h.Messages[i]
		}
	}
	return nil
}

// Kind tells by its messages what the object is.
func (f *File) Kind(h *Header) (driver.Kind, error) {
	var has [message.LastType + 1]bool
	for i := range h.Messages {
		has[h.Messages[i].Type] = true
	}
	switch {
	case has[message.TypeSymbolTable] || has[message.TypeLinkInfo]:
		return driver.Group, nil
	case has[message.TypeDatatype] && has[message.TypeDataspace] && has[message.TypeLayout]:
		return driver.Dataset, nil
	case has[message.TypeDatatype] && !has[message.TypeDataspace] && !has[message.TypeLayout]:
		return driver.NamedType, nil
	}
	return 0, f.Damaged(objectHeader, h.Addr, "it describes no group, dataset or type")
}

// ReadHeader reads the header at addr into h, whose memory it uses again.
func (f *File) ReadHeader(ctx context.Context, addr wire.Addr, h *Header) error {
	*h = Header{Addr: addr, Links: 1, Messages: h.Messages[:0]}
	const longestPrefix = 34
	c, count := f.Near(ctx, objectHeader, addr, longestPrefix), 0
	var size uint64
	if c.U8() == 'O' {
		size = h.decodePrefixV2(&c)
	} else {
		count, size = h.decodePrefixV1(&c)
	}
	if c.Err != nil {
		return c.Err
	}
	var visited wire.Visited
	err := f.readBlock(ctx, h, &visited, addr, len(c.Taken()), size)
	for i := 0; i < len(h.Messages) && err == nil; i++ {
		switch m := &h.Messages[i]; m.Type {
		case message.TypeContinuation:
			err = f.readContinuation(ctx, h, &visited, m.Cursor(f.File))
		case message.TypeLinkCount:
			c := m.Cursor(f.File)
			c.Version(0, 0)
			h.Links, err = c.Int(4), c.Err
		}
	}
	// Early writers miscounted, so a wrong count alone proves nothing.
	if err == nil && h.Version == 1 && h.zeros && h.count != count {
		return f.Damaged(objectHeader, addr, "it has zeros where its messages should be")
	}
	return err
}

// decodePrefixV1 returns how many messages there are, and the size of the first block.
func (h *Header) decodePrefixV1(c *wire.Cursor) (count int, size uint64) {
	if start := c.Taken(); len(start) == 1 && start[0] != 1 {
		c.Fail("it has the unknown version %d", start[0])
	}
	c.Skip(1)
	h.Version, h.prefixSize = 1, 8
	count, h.Links, size = c.U16(), c.Int(4), c.Uint(4)
	c.Skip(4)
	return count, size
}

// decodePrefixV2 returns the size of the first block.
func (h *Header) decodePrefixV2(c *wire.Cursor) uint64 {
	const tracksOrder, hasLimits, hasTimes = 1 << 2, 1 << 4, 1 << 5
	c.Signature("HDR")
	h.Version, h.prefixSize = c.Version(2, 2), 4
	flags := c.U8()
	if flags&tracksOrder != 0 {
		h.prefixSize += 2
	}
	if flags&hasTimes != 0 {
		c.Skip(16)
	}
	if flags&hasLimits != 0 {
		c.Skip(4)
	}
	return c.Uint(1 << (flags & 3))
}

func (f *File) readContinuation(ctx context.Context, h *Header, visited *wire.Visited, c wire.Cursor) error {
	addr, size, prefix := c.Addr(), c.Length(), 0
	if h.Version == 2 {
		prefix = len("OCHK")
		size -= uint64(prefix + wire.ChecksumSize)
	}
	if c.Err != nil {
		return c.Err
	}
	return f.readBlock(ctx, h, visited, addr, prefix, size)
}

// readBlock adds to h the size bytes of messages that follow a prefix at addr.
func (f *File) readBlock(ctx context.Context, h *Header, visited *wire.Visited, addr wire.Addr, prefix int, size uint64) error {
	if err := visited.Enter(f.File, objectHeader, addr, size); err != nil {
		return err
	}
	end := uint64(prefix) + size
	b, err := f.Bytes(ctx, objectHeader, addr, end+uint64(h.Version-1)*wire.ChecksumSize)
	if err == nil && h.Version == 2 {
		err = f.Verify(objectHeader, addr, b)
	}
	if err != nil {
		return err
	}
	b = b[:end]
	for at, wasEmpty := prefix, false; len(b)-at >= h.prefixSize; h.count++ {
		var m message.Message
		var length int
		if p := b[at:]; h.Version == 1 {
			m.Type, length, m.Flags = message.Type(binary.LittleEndian.Uint16(p)), int(binary.LittleEndian.Uint16(p[2:])), p[4]
		} else {
			m.Type, length, m.Flags = message.Type(p[0]), int(binary.LittleEndian.Uint16(p[1:])), p[3]
		}
		at += h.prefixSize
		if length > len(b)-at {
			return f.Damaged(objectHeader, addr, "a message of %d bytes passes its end", length)
		}
		m.Addr, m.Body = addr+wire.Addr(at), b[at:at+length:at+length]
		at += length
		isEmpty := m.Type == message.TypeNil && length == 0
		h.zeros, wasEmpty = h.zeros || isEmpty && wasEmpty, isEmpty
		switch {
		case m.Type > message.LastType && m.Flags&message.MustUnderstand != 0:
			return fmt.Errorf("%w: the %s at offset %d", errors.ErrUnsupported, m.Type, f.Offset(m.Addr))
		case m.Type != message.TypeNil && m.Type <= message.LastType:
			h.Messages = append(h.Messages, m)
		}
	}
	return nil
}
