// Package dtype describes the element types of stored arrays, and translates
// between their spellings in NumPy, Zarr v3, HDF5 and Go.
package dtype

import "slices"

// Kind is a family of element types.
type Kind uint8

// The kinds of element type.
const (
	Invalid      Kind = iota
	Bool              // one byte, 0 or 1
	Int               // signed integer of Size bytes
	Uint              // unsigned integer of Size bytes
	Float             // IEEE 754 number of Size bytes
	Complex           // two floats, Size bytes together
	Text              // string of any length
	FixedBytes        // string padded with NULs to Size bytes, NumPy's |S
	FixedUnicode      // UTF-32 string padded with NULs to Size bytes, NumPy's <U
	Opaque            // Size uninterpreted bytes, NumPy's |V
	Datetime          // 64-bit count of Unit since 1970
	Timedelta         // 64-bit count of Unit
	Reference         // another object of the same file
	Struct            // the named Fields
	Array             // a block of Elem with the shape Dims
	Sequence          // any number of Elem
	Other             // a stored type with no equivalent here, described by Tag
)

// IsString reports whether elements of the kind are strings, of any length or of a fixed one.
func (k Kind) IsString() bool { return k == Text || k == FixedBytes || k == FixedUnicode }

// Type is an exact element type. Compare types with [Type.Equal].
type Type struct {
	Kind Kind
	// BigEndian is set only where byte order matters.
	BigEndian bool
	// UTF8 marks Text or FixedBytes as UTF-8 rather than ASCII.
	UTF8 bool
	// Region marks a Reference that also selects a part of its target.
	Region bool
	// Size is the width in bytes. It is zero for Text, Reference and Sequence,
	// and for Struct and Array, whose width [Type.ItemSize] works out.
	Size int
	// Unit is the step of a Datetime or Timedelta, such as "ns" or "10ms".
	Unit string
	// Tag is the HDF5 tag of an Opaque type, or the description of an Other.
	Tag string
	// Labels names the values of an Int or Uint that is an enumeration.
	Labels []Label
	// Fields are the members of a Struct, packed in order.
	Fields []Field
	// Elem is the element of an Array or Sequence.
	Elem *Type
	// Dims is the shape of an Array.
	Dims []int
}

// Field is one member of a Struct.
type Field struct {
	Name string
	Type Type
}

// Label is one named value of an enumeration.
type Label struct {
	Name  string
	Value int64
}

// Binary returns the type that holds the schema's binary dtype by default:
// one opaque byte, tagged so that h5py presents it as uint8.
func Binary() Type { return Type{Kind: Opaque, Size: 1, Tag: "NUMPY:|u1"} }

// ItemSize returns the packed width of one element in bytes, or 0 if elements
// differ in length.
func (t Type) ItemSize() int {
	switch t.Kind {
	case Struct:
		size := 0
		for _, f := range t.Fields {
			n := f.Type.ItemSize()
			if n == 0 {
				return 0
			}
			size += n
		}
		return size
	case Array:
		size := t.Elem.ItemSize()
		for _, n := range t.Dims {
			size *= n
		}
		return size
	}
	return t.Size
}

// Contains reports whether t, or any type inside it, is of one of the kinds.
func (t Type) Contains(kinds ...Kind) bool {
	if slices.Contains(kinds, t.Kind) || t.Elem != nil && t.Elem.Contains(kinds...) {
		return true
	}
	for i := range t.Fields {
		if t.Fields[i].Type.Contains(kinds...) {
			return true
		}
	}
	return false
}

// Plain reports whether elements are just ItemSize bytes, with no string,
// reference or sequence inside.
func (t Type) Plain() bool {
	return !t.Contains(Invalid, Text, FixedBytes, FixedUnicode, Reference, Sequence, Other)
}

// Equal reports whether t and u are the same in every detail.
func (t Type) Equal(u Type) bool {
	return t.Kind == u.Kind && t.Size == u.Size && t.BigEndian == u.BigEndian &&
		t.UTF8 == u.UTF8 && t.Region == u.Region && t.Unit == u.Unit && t.Tag == u.Tag &&
		slices.Equal(t.Labels, u.Labels) && slices.Equal(t.Dims, u.Dims) &&
		(t.Elem == nil) == (u.Elem == nil) && (t.Elem == nil || t.Elem.Equal(*u.Elem)) &&
		slices.EqualFunc(t.Fields, u.Fields, func(a, b Field) bool {
			return a.Name == b.Name && a.Type.Equal(b.Type)
		})
}
