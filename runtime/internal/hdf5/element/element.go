// Package element gives stored datatypes their meaning in Go: the dtype.Type that
// stands for each, and the driver.Data that its bytes come to.
package element

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/message"
)

// NumpyTag starts the tag of an opaque type that h5py presents as a NumPy type.
const NumpyTag = "NUMPY:"

// BoolLabels make an enumeration over int8 a bool, for h5py and MatNWB.
var BoolLabels = []dtype.Label{{Name: "FALSE", Value: 0}, {Name: "TRUE", Value: 1}}

// Element is a stored type. It never changes.
type Element struct {
	Type dtype.Type
	// Size is the bytes that one takes in a dataset.
	Size int
	// Plain is Type.Plain, and Packed says that driver.Data holds the stored bytes.
	Plain, Packed bool
	// Verbatim says that a new dataset of Type would store the same bytes.
	Verbatim bool

	stored *message.Datatype
	// width is Type.ItemSize, for a plain one.
	width   int
	members []member // of a Struct or Complex
	inner   *Element // of an Array, a Sequence or an enumeration
}

type member struct {
	offset int
	*Element
}

// New returns the element of a type that decoded without an error.
func New(t *message.Datatype) *Element {
	e := &Element{Size: t.Size, stored: t}
	switch t.Class {
	case message.Integer, message.BitField, message.Time:
		e.Type, e.Verbatim = integerType(t)
	case message.Float:
		e.Type, e.Verbatim = floatType(t)
	case message.String:
		e.Type, e.Verbatim = dtype.Type{Kind: dtype.FixedBytes, Size: t.Size, UTF8: t.UTF8}, t.Padding == message.NulPadded
	case message.Opaque:
		e.Type, e.Verbatim = Opaque(t.Size, t.Tag), true
	case message.Reference:
		e.Type = dtype.Type{Kind: dtype.Reference, Region: t.Form == message.RegionReference || t.Form == message.RegionReference2}
		if t.Form > message.AttributeReference {
			e.Type = Other("reference of the unknown kind %d", t.Form)
		}
	case message.Compound:
		e.compose(t.Members)
	case message.Complex:
		e.compose([]message.Member{{Name: "r", Type: t.Base}, {Name: "i", Type: t.Base, Offset: t.Base.Size}})
		if t.Form != 0 {
			e.Type = Other("complex number that is not in rectangular form")
		}
	default:
		e.derive()
	}
	e.Plain = e.Type.Plain()
	e.Packed, e.width = e.Plain && e.Verbatim, e.Type.ItemSize()
	return e
}

// Other returns the type for one that Go cannot hold.
func Other(format string, args ...any) dtype.Type {
	return dtype.Type{Kind: dtype.Other, Tag: fmt.Sprintf(format, args...)}
}

// Opaque returns the type for uninterpreted bytes, which is a time if h5py says so.
func Opaque(size int, tag string) dtype.Type {
	if typestr, ok := strings.CutPrefix(tag, NumpyTag); ok {
		t, err := dtype.Parse(typestr)
		if err == nil && t.Size == size && (t.Kind == dtype.Datetime || t.Kind == dtype.Timedelta) {
			return t
		}
	}
	return dtype.Type{Kind: dtype.Opaque, Size: size, Tag: tag}
}

// compose makes e a Struct, or a Complex if that is what h5py takes it for.
func (e *Element) compose(members []message.Member) {
	e.Type, e.Verbatim = dtype.Type{Kind: dtype.Struct}, true
	end := 0
	for _, m := range members {
		part := New(m.Type)
		if part.Type.Kind == dtype.Other {
			e.Type = Other("compound whose field %q is some %s", m.Name, part.Type.Tag)
			return
		}
		e.members = append(e.members, member{m.Offset, part})
		e.Type.Fields = append(e.Type.Fields, dtype.Field{Name: m.Name, Type: part.Type})
		e.Verbatim = e.Verbatim && part.Verbatim && m.Offset == end
		end += part.Size
	}
	e.Verbatim = e.Verbatim && end == e.Size
	switch f := e.Type.Fields; {
	case len(f) == 0:
		e.Type = Other("compound with no fields")
	case len(f) == 2 && f[0].Name == "r" && f[1].Name == "i" && f[0].Type.Kind == dtype.Float && f[0].Type.Size >= 4 && f[0].Type.Equal(f[1].Type):
		e.Type = dtype.Type{Kind: dtype.Complex, Size: 2 * f[0].Type.Size, BigEndian: f[0].Type.BigEndian}
	}
}

// derive describes a type that is made from one other.
func (e *Element) derive() {
	t := e.stored
	if t.IsText {
		e.Type = dtype.Type{Kind: dtype.Text, UTF8: t.UTF8}
		return
	}
	e.inner = New(t.Base)
	switch {
	case e.inner.Type.Kind == dtype.Other:
		e.Type = Other("type made from some %s", e.inner.Type.Tag)
	case t.Class == message.VariableLength:
		e.Type = dtype.Type{Kind: dtype.Sequence, Elem: &e.inner.Type}
	case t.Class == message.Array:
		e.Type, e.Verbatim = dtype.Type{Kind: dtype.Array, Elem: &e.inner.Type, Dims: t.Dims}, e.inner.Verbatim
	default:
		e.enumerate()
	}
}

func (e *Element) enumerate() {
	e.Type, e.Verbatim = e.inner.Type, e.inner.Verbatim
	for _, m := range e.stored.Members {
		value, exact := integerOf(e.stored.Base, m.Value)
		if !exact {
			e.Type = Other("enumeration of values beyond 64 bits")
			return
		}
		e.Type.Labels = append(e.Type.Labels, dtype.Label{Name: m.Name, Value: int64(value)})
	}
	if IsBool(e.Type) {
		e.Type = dtype.Type{Kind: dtype.Bool, Size: 1}
	}
}

// IsBool reports whether the enumeration t stands for a bool.
func IsBool(t dtype.Type) bool {
	return t.Size == 1 && len(t.Labels) == 2 && slices.Contains(t.Labels, BoolLabels[0]) && slices.Contains(t.Labels, BoolLabels[1])
}

// IsBytes reports whether t is one of the types that blobs are stored as.
func IsBytes(t dtype.Type) bool { return t.Kind == dtype.Opaque || t.Kind == dtype.Uint && t.Size == 1 }
