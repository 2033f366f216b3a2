package writer

// An object keeps the address of its header for life, since that is what references
// hold. So a header here is only a stub, which leads to a block of messages:
//
//	stub -> block            when the object is new
//	stub -> slot -> block    once it has changed
//
// A slot is a tiny block that holds nothing but the address of the real one. The
// slots of the objects that change together share a sector, and so one write
// switches them all.

import (
	"encoding/binary"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/message"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

var le = binary.LittleEndian

// version is that of a header. The first is what every reader knows. The second
// has checksums, and is needed for attributes that no message can hold.
type version uint8

const (
	// stubSize is the room for a stub. No header of version 1 is smaller, and none
	// of version 2 is smaller than its own stub.
	stubSize = 40
	// linkCountAt is where a header of version 1 counts the links to its object.
	linkCountAt = 4
	// mostMessages leaves room for padding in the 16 bits that count them in version 1.
	mostMessages = 30000
)

// contents is all that a header says.
type contents struct {
	version  version
	links    int
	messages []message.Message
}

// frame is the size of a block, and how many messages it has with its padding. A
// stub states the count and a slot the size, so a switch changes neither.
type frame struct{ size, count int }

// prefixSize is what precedes the body of a message.
func (v version) prefixSize() int {
	if v == 1 {
		return 8
	}
	return 4
}

func (v version) appendMessage(b []byte, t message.Type, flags uint8, body []byte) []byte {
	if v == 1 {
		b = le.AppendUint16(le.AppendUint16(b, uint16(t)), uint16(wire.Padded(len(body))))
		return wire.AppendPadded(append(b, flags, 0, 0, 0), body)
	}
	return append(append(le.AppendUint16(append(b, byte(t)), uint16(len(body))), flags), body...)
}

// stub returns the start of a header whose messages, count in all, are reached
// through the size bytes at addr.
func (v version) stub(links, count int, addr wire.Addr, size int) []byte {
	b := make([]byte, 0, stubSize)
	if v == 1 {
		b = le.AppendUint64(le.AppendUint32(le.AppendUint16(append(b, 1, 0), uint16(count)), uint32(links)), 24)
		return v.appendContinuation(b, addr, size)
	}
	return wire.AppendChecksum(v.appendContinuation(append(b, "OHDR\x02\x00\x14"...), addr, size))
}

// slot returns a block that leads on to the size bytes at addr.
func (v version) slot(addr wire.Addr, size int) []byte {
	if v == 1 {
		return v.appendContinuation(nil, addr, size)
	}
	return wire.AppendChecksum(v.appendContinuation([]byte("OCHK"), addr, size))
}

func (v version) slotSize() int { return len(v.slot(0, 0)) }

func (v version) appendContinuation(b []byte, addr wire.Addr, size int) []byte {
	return v.appendMessage(b, message.TypeContinuation, 0, wire.AppendLengths(wire.AppendAddrs(make([]byte, 0, 16), addr), size))
}

// stored returns the messages with those that version 2 adds to them.
func (c contents) stored() []message.Message {
	if c.version == 1 {
		return c.messages
	}
	all := slices.Clone(c.messages)
	if c.links != 1 {
		all = append(all, message.Message{Type: message.TypeLinkCount, Body: le.AppendUint32([]byte{0}, uint32(c.links))})
	}
	if find(all, message.TypeAttribute) != nil && find(all, message.TypeAttributeInfo) == nil {
		all = append(all, message.Message{Type: message.TypeAttributeInfo, Body: message.NotDense.Encode()})
	}
	return all
}

// tight returns the frame that c fills with no padding.
func (c contents) tight() (f frame) {
	if c.version == 2 {
		f.size = len("OCHK") + wire.ChecksumSize
	}
	for _, m := range c.stored() {
		size := len(m.Body)
		if c.version == 1 {
			size = wire.Padded(size)
		}
		f = frame{f.size + c.version.prefixSize() + size, f.count + 1}
	}
	return f
}

// around returns a frame that fits the old a and the new b, with some room for later changes.
func around(a, b contents) frame {
	x, y := a.tight(), b.tight()
	size := max(x.size, y.size)
	count := max(x.count+1, y.count+min(y.count+1, 4)) + 2*size/message.MaxSize
	return frame{wire.Padded(size + size/8 + 8*(count-min(x.count, y.count))), count}
}

// fits reports whether empty messages can pad c to f.
func (c contents) fits(f frame) bool {
	tight, prefix := c.tight(), c.version.prefixSize()
	empty, spare := f.count-tight.count, f.size-tight.size
	return empty >= 0 && spare >= empty*prefix && spare <= empty*(prefix+message.MaxSize)
}

// block returns the messages of c in a frame that fits them. It uses the memory of buffer.
func (c contents) block(f frame, buffer []byte) []byte {
	b, end, all, tight := slices.Grow(buffer[:0], f.size), f.size, c.stored(), c.tight()
	if c.version == 2 {
		b, end = append(b, "OCHK"...), end-wire.ChecksumSize
	}
	// The padding is spread out, because libhdf5 joins empty messages that follow
	// each other, and then leaves the count in the stub too high.
	empty := f.count - len(all)
	for _, m := range all {
		if empty > 1+(f.size-tight.size)/message.MaxSize {
			b, empty = c.version.appendMessage(b, message.TypeNil, 0, nil), empty-1
		}
		b = c.version.appendMessage(b, m.Type, m.Flags, m.Body)
	}
	for ; empty > 0; empty-- {
		size := min(end-len(b)-empty*c.version.prefixSize(), message.MaxSize)
		b = c.version.appendMessage(b, message.TypeNil, 0, make([]byte, size))
	}
	if c.version == 2 {
		return wire.AppendChecksum(b)
	}
	return b
}

func find(messages []message.Message, t message.Type) *message.Message {
	for i := range messages {
		if messages[i].Type == t {
			return &messages[i]
		}
	}
	return nil
}

// replace puts others in the place of the messages of some types. It leaves the old
// slice as it was, since the last Save may share it.
func (c *contents) replace(others []message.Message, types ...message.Type) {
	all := make([]message.Message, 0, len(c.messages)+len(others))
	for _, m := range c.messages {
		if slices.Contains(types, m.Type) {
			all, others = append(all, others...), nil
		} else {
			all = append(all, m)
		}
	}
	c.messages = append(all, others...)
}

// set replaces the one message of a type.
func (n *node) set(t message.Type, body []byte) {
	next := message.Message{Type: t, Body: body}
	if old := find(n.messages, t); old != nil && n.saved == nil {
		*old = next
		return
	}
	n.replace([]message.Message{next}, t)
}
