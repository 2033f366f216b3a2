package message

import (
	"bytes"

	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

// Class is a family of datatypes.
type Class uint8

// The classes, in the order of their numbers.
const (
	Integer Class = iota
	Float
	Time
	String
	BitField
	Opaque
	Compound
	Reference
	Enum
	VariableLength
	Array
	Complex
)

// Padding says what fills a fixed string after its text.
type Padding uint8

// The kinds of padding.
const (
	NulTerminated Padding = iota
	NulPadded
	SpacePadded
)

// The kinds of Reference. The type of the second generation, which came with
// HDF5 1.12, leaves it to each element to say what it leads to.
const (
	ObjectReference = iota
	RegionReference
	ObjectReference2
	RegionReference2
	AttributeReference
)

// MaxTypeDepth is how deep types may nest.
const MaxTypeDepth = 32

// Datatype is the type of stored elements. Class decides which fields count.
type Datatype struct {
	Class Class
	// Size is the bytes that an element takes in a dataset.
	Size int

	// A number is Precision bits of its bytes, from bit BitOffset up.
	BigEndian, Signed    bool
	BitOffset, Precision int
	Float                FloatFields

	// IsText marks a VariableLength as a string.
	IsText, UTF8 bool
	Padding      Padding
	// Tag describes an Opaque.
	Tag string
	// Form is the kind of a Reference, or 0 for a Complex of real and imaginary part.
	Form int

	// Base is what an Enum, VariableLength, Array or Complex is made of.
	Base *Datatype
	Dims []int
	// Members are the fields of a Compound, or the labels of an Enum.
	Members []Member
}

// FloatFields places the parts of a float, in bits.
type FloatFields struct {
	SignAt, ExponentAt, ExponentSize, MantissaAt, MantissaSize int
	Bias                                                       uint32
	// ImpliedOne says that the mantissa's leading bit is not stored.
	ImpliedOne bool
	// VAX says that the bytes are in that machine's mixed order.
	VAX bool
}

// Member is a field with its Offset and Type, or a label with its stored Value.
type Member struct {
	Name   string
	Offset int
	Type   *Datatype
	Value  []byte
}

// DecodeDatatype decodes a datatype message. Unless there is an error, the parts
// of the type lie within it.
func DecodeDatatype(c *wire.Cursor) *Datatype { return decodeDatatype(c, 0) }

func decodeDatatype(c *wire.Cursor, depth int) *Datatype {
	first, flags := c.U8(), int(c.Uint(3))
	t, version := &Datatype{Class: Class(first & 15), Size: c.Int(4)}, first>>4
	switch {
	case version < 1 || version > 5:
		c.Fail("it has the unknown version %d", version)
	case t.Size == 0:
		c.Fail("its size is 0")
	case depth > MaxTypeDepth:
		c.Refuse("nests past the limit of %d levels", MaxTypeDepth)
	}
	if c.Err != nil {
		return t
	}
	switch t.Class {
	case Integer, BitField, Time, Float:
		t.decodeNumber(c, flags)
	case String:
		t.decodeCharacters(c, flags)
	case Opaque:
		tag, _, _ := bytes.Cut(c.Bytes(flags&0xff), []byte{0})
		t.Tag = string(tag)
	case Compound:
		t.decodeCompound(c, version, flags&0xffff, depth)
	case Reference:
		t.Form = flags & 15
	case Enum:
		t.decodeEnum(c, version, flags&0xffff, depth)
	case VariableLength:
		if flags&15 == 1 {
			t.IsText = true
			t.decodeCharacters(c, flags>>4)
		}
		t.Base = decodeDatatype(c, depth+1)
		if flags&15 > 1 || t.Size < 8+c.File.OffsetSize {
			c.Fail("it is neither a string nor a sequence")
		}
	case Array:
		t.decodeArray(c, version, depth)
	case Complex:
		t.Form, t.Base = flags&7^1, decodeDatatype(c, depth+1)
		if t.Size != 2*t.Base.Size {
			c.Fail("it is not twice the size of its parts")
		}
	default:
		c.Fail("it has the unknown class %d", t.Class)
	}
	return t
}

func (t *Datatype) decodeNumber(c *wire.Cursor, flags int) {
	t.BigEndian, t.Signed = flags&1 != 0, t.Class == Time || t.Class == Integer && flags&8 != 0
	if t.Class != Time {
		t.BitOffset = c.U16()
	}
	t.Precision = c.U16()
	fits := func(at, size int) bool { return size > 0 && (at+size+7)/8 <= t.Size }
	ok := fits(t.BitOffset, t.Precision)
	if t.Class == Float {
		f := &t.Float
		*f = FloatFields{
			SignAt: flags >> 8 & 0xff, ImpliedOne: flags>>4&3 == 2, VAX: flags&0x40 != 0,
			ExponentAt: c.U8(), ExponentSize: c.U8(), MantissaAt: c.U8(), MantissaSize: c.U8(), Bias: c.U32(),
		}
		ok = ok && fits(f.SignAt, 1) && fits(f.ExponentAt, f.ExponentSize) && fits(f.MantissaAt, f.MantissaSize)
	}
	if !ok {
		c.Fail("its bits do not fit its %d bytes", t.Size)
	}
}

func (t *Datatype) decodeCharacters(c *wire.Cursor, flags int) {
	t.Padding, t.UTF8 = Padding(flags&15), flags>>4&15 == 1
	if t.Padding > SpacePadded || flags>>4&15 > 1 {
		c.Fail("its padding or character set is unknown")
	}
}

// memberName takes a name, which early versions pad.
func memberName(c *wire.Cursor, version int) string {
	name := c.Text()
	if version < 3 {
		c.Skip(wire.Padded(len(name)+1) - len(name) - 1)
	}
	return name
}

func (t *Datatype) decodeCompound(c *wire.Cursor, version, n, depth int) {
	room, names := t.Size, map[string]bool{}
	for len(t.Members) < n && c.Err == nil {
		m := Member{Name: memberName(c, version)}
		if version < 3 {
			m.Offset = c.Int(4)
		} else {
			m.Offset = c.Int(wire.Width(uint64(t.Size)))
		}
		var dims []int
		if version == 1 { // which had no class for arrays
			rank := c.U8()
			c.Skip(11)
			dims = []int{c.Int(4), c.Int(4), c.Int(4), c.Int(4)}[:min(rank, 4)]
		}
		m.Type = decodeDatatype(c, depth+1)
		if len(dims) > 0 {
			m.Type = &Datatype{Class: Array, Base: m.Type, Dims: dims, Size: arraySize(c, dims, m.Type)}
		}
		room -= m.Type.Size
		if room < 0 || m.Offset > t.Size-m.Type.Size || names[m.Name] {
			c.Fail("its field %q clashes with another, or lies outside it", m.Name)
		}
		t.Members, names[m.Name] = append(t.Members, m), true
	}
}

func (t *Datatype) decodeEnum(c *wire.Cursor, version, n, depth int) {
	t.Base = decodeDatatype(c, depth+1)
	if t.Base.Class != Integer && t.Base.Class != BitField || t.Base.Size != t.Size {
		c.Fail("it enumerates no integer of its size")
	}
	for len(t.Members) < n && c.Err == nil {
		t.Members = append(t.Members, Member{Name: memberName(c, version)})
	}
	for i := range t.Members {
		t.Members[i].Value = c.Bytes(t.Size)
	}
}

func (t *Datatype) decodeArray(c *wire.Cursor, version, depth int) {
	t.Dims = make([]int, c.U8())
	if version < 3 {
		c.Skip(3)
	}
	for i := range t.Dims {
		t.Dims[i] = c.Int(4)
	}
	if version < 3 {
		c.Skip(4 * len(t.Dims)) // an order of the axes, which was never used
	}
	t.Base = decodeDatatype(c, depth+1)
	if arraySize(c, t.Dims, t.Base) != t.Size {
		c.Fail("its elements do not add up to its %d bytes", t.Size)
	}
}

func arraySize(c *wire.Cursor, dims []int, base *Datatype) int {
	n, err := dtype.Count(dims, base.Size)
	if err != nil || n == 0 {
		c.Fail("an array cannot have the shape %v", dims)
	}
	return n * base.Size
}
