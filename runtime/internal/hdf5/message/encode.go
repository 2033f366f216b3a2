package message

// Messages are written in the earliest version that can hold them.

import (
	"encoding/binary"

	"github.com/hdmfgen/hdmfgen/runtime/internal/codec"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

var le = binary.LittleEndian

// The types of message that only a writer needs.
const (
	TypeGroupInfo Type = 0x0a
	TypeNodeSizes Type = 0x13
	TypeFileSpace Type = 0x17
)

// IsConstant is the flag of a message that never changes.
const IsConstant = 1 << 0

// MaxSize is the most bytes that a message can have in any header.
const MaxSize = MaxAttributeSize

// Encode returns the dataspace message.
func (s Dataspace) Encode() []byte {
	if s.Null {
		return []byte{2, 0, 0, 2}
	}
	b := append(make([]byte, 0, 8+16*len(s.Shape)), 1, byte(len(s.Shape)), byte(min(len(s.Shape), 1)), 0, 0, 0, 0, 0)
	return wire.AppendLengths(wire.AppendLengths(b, s.Shape...), s.MaxShape...)
}

// Encode returns the message for a contiguous layout, or one with a version 1 tree
// of chunks.
func (l Layout) Encode() []byte {
	b := append(make([]byte, 0, 24), 3, byte(l.Class))
	if l.Class == Contiguous {
		return le.AppendUint64(wire.AppendAddrs(b, l.Addr), l.Size)
	}
	b = wire.AppendAddrs(append(b, byte(len(l.Chunks)+1)), l.Addr)
	for _, n := range l.Chunks {
		b = le.AppendUint32(b, uint32(n))
	}
	return le.AppendUint32(b, uint32(l.ElementSize))
}

// EncodeFill returns the message for a fill value, which is nil for zero. libhdf5
// must always write it where elements lead to a heap.
func EncodeFill(value []byte, class LayoutClass, inHeap bool) []byte {
	const late, chunkByChunk, always, ifSet = 2, 3, 0, 2
	b := []byte{2, late, ifSet, 1}
	if class == Chunked {
		b[1] = chunkByChunk
	}
	if inHeap {
		b[2] = always
	}
	return append(le.AppendUint32(b, uint32(len(value))), value...)
}

// Encode returns the filter pipeline message. All but a checksum are optional, so
// that a reader which lacks one can still open the dataset.
func (list Filters) Encode() []byte {
	b := []byte{1, byte(len(list)), 0, 0, 0, 0, 0, 0}
	for _, f := range list {
		name, optional := codec.FilterName(f.ID), uint16(1)
		switch f.ID {
		case codec.FilterGzip:
			name = "deflate"
		case codec.FilterFletcher32:
			optional = 0
		}
		b = le.AppendUint16(le.AppendUint16(b, uint16(f.ID)), uint16(wire.Padded(len(name)+1)))
		b = wire.AppendName(le.AppendUint16(le.AppendUint16(b, optional), uint16(len(f.Values))), name)
		for _, v := range f.Values {
			b = le.AppendUint32(b, v)
		}
		b = wire.AppendZeros(b, len(f.Values)%2*4)
	}
	return b
}

// EncodeAttribute returns an attribute message whose value is valueSize zeros, at
// its end. isShared says that datatype leads to a named type.
func EncodeAttribute(name string, datatype []byte, isShared bool, dataspace []byte, valueSize int) []byte {
	b := append(make([]byte, 0, 32+len(name)+len(datatype)+len(dataspace)+valueSize), 1, 0)
	b = le.AppendUint16(le.AppendUint16(le.AppendUint16(b, uint16(len(name)+1)), uint16(len(datatype))), uint16(len(dataspace)))
	if isShared { // which came with version 2
		b[0], b[1] = 2, 1
		b = append(append(append(append(b, name...), 0), datatype...), dataspace...)
	} else {
		b = wire.AppendPadded(wire.AppendPadded(wire.AppendName(b, name), datatype), dataspace)
	}
	return wire.AppendZeros(b, valueSize)
}

// EncodeShared returns the body that stands for the message in the header at addr.
func EncodeShared(addr wire.Addr) []byte { return wire.AppendAddrs([]byte{2, 2}, addr) }

// Encode returns the link message for a hard, soft or external link.
func (l Link) Encode() []byte {
	const twoByteLength, hasKind, hasCharacterSet, utf8 = 1, 1 << 3, 1 << 4, 1
	b := append(le.AppendUint16([]byte{1, twoByteLength | hasKind | hasCharacterSet, byte(l.Kind), utf8}, uint16(len(l.Name))), l.Name...)
	target := l.Target
	switch l.Kind {
	case Hard:
		return wire.AppendAddrs(b, l.Addr)
	case External:
		target = "\x00" + l.File + "\x00" + l.Target + "\x00"
	}
	return append(le.AppendUint16(b, uint16(len(target))), target...)
}

// Encode returns the link info or attribute info message, which are then alike.
func (d Dense) Encode() []byte { return wire.AppendAddrs([]byte{0, 0}, d.Heap, d.Names) }

// NotDense says that links or attributes are messages in the header.
var NotDense = Dense{wire.Undefined, wire.Undefined}

// Encode returns the selection in version 1, whose indices have four bytes. It must
// not be a pattern.
func (s Selection) Encode() []byte {
	b := le.AppendUint32(le.AppendUint32(le.AppendUint32(nil, uint32(s.Kind)), 1), 0)
	if s.Kind == SelectNone || s.Kind == SelectAll {
		return le.AppendUint32(b, 0)
	}
	each := s.Rank
	if s.Kind == SelectBlocks {
		each *= 2
	}
	b = le.AppendUint32(le.AppendUint32(le.AppendUint32(b, uint32(8+4*len(s.Corners))), uint32(s.Rank)), uint32(len(s.Corners)/each))
	for i, index := range s.Corners {
		if i%each >= s.Rank {
			index-- // a block's last element is stored
		}
		b = le.AppendUint32(b, uint32(index))
	}
	return b
}

// Encode returns the datatype message. It must not hold a Time, a Complex or a
// reference of the second generation.
func (t *Datatype) Encode() []byte { return t.appendTo(nil) }

// version is 2 from an array outwards, since that class came with it.
func (t *Datatype) version() (version byte) {
	version = 1
	if t.Class == Array {
		return 2
	} else if t.Base != nil {
		version = t.Base.version()
	}
	for _, m := range t.Members {
		if m.Type != nil {
			version = max(version, m.Type.version())
		}
	}
	return version
}

func bit(set bool, at int) int {
	if set {
		return 1 << at
	}
	return 0
}

// flags returns the 24 bits whose meaning depends on the class.
func (t *Datatype) flags() int {
	characters := int(t.Padding) | bit(t.UTF8, 4)
	switch t.Class {
	case Integer, BitField:
		return bit(t.BigEndian, 0) | bit(t.Signed, 3)
	case Float:
		return bit(t.BigEndian, 0) | bit(t.Float.ImpliedOne, 5) | t.Float.SignAt<<8
	case String:
		return characters
	case Opaque:
		return min(wire.Padded(len(t.Tag)+min(len(t.Tag), 1)), MaxTagSize)
	case Reference:
		return t.Form
	case VariableLength:
		return bit(t.IsText, 0) | characters<<4
	}
	return len(t.Members)
}

// MaxTagSize is the longest tag of an opaque type.
const MaxTagSize = 248

func (t *Datatype) appendTo(b []byte) []byte {
	version, flags := t.version(), t.flags()
	b = le.AppendUint32(le.AppendUint32(b, uint32(flags<<8)|uint32(version<<4)|uint32(t.Class)), uint32(t.Size))
	switch t.Class {
	case Integer, BitField, Float:
		b = le.AppendUint16(le.AppendUint16(b, uint16(t.BitOffset)), uint16(t.Precision))
		if f := t.Float; t.Class == Float {
			b = le.AppendUint32(append(b, byte(f.ExponentAt), byte(f.ExponentSize), byte(f.MantissaAt), byte(f.MantissaSize)), f.Bias)
		}
	case Opaque:
		b = wire.AppendZeros(append(b, t.Tag...), flags-len(t.Tag))
	case Compound:
		for _, m := range t.Members {
			b = le.AppendUint32(wire.AppendName(b, m.Name), uint32(m.Offset))
			if version == 1 {
				b = wire.AppendZeros(b, 28) // the field has no dimensions
			}
			b = m.Type.appendTo(b)
		}
	case Enum:
		b = t.Base.appendTo(b)
		for _, m := range t.Members {
			b = wire.AppendName(b, m.Name)
		}
		for _, m := range t.Members {
			b = append(b, m.Value...)
		}
	case VariableLength:
		b = t.Base.appendTo(b)
	case Array:
		b = append(b, byte(len(t.Dims)), 0, 0, 0)
		for _, n := range t.Dims {
			b = le.AppendUint32(b, uint32(n))
		}
		for axis := range t.Dims {
			b = le.AppendUint32(b, uint32(axis))
		}
		b = t.Base.appendTo(b)
	}
	return b
}
