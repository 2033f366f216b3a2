//go:build cgo && unix

package libhdf5

// #include "shim.h"
import "C"

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	elements "github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/element"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/message"
)

const (
	maxTypeDepth = message.MaxTypeDepth
	// heapPointerSize is what a string or sequence takes where it is stored.
	heapPointerSize = 16
)

// element is an HDF5 type, and how libhdf5 lays its values out in memory.
// Values are never converted, so what is read is what is stored.
type element struct {
	typ            dtype.Type
	size, diskSize int
	// plain is typ.Plain, and packed says that driver.Data has the same layout.
	plain, packed bool
	padding       C.H5T_str_t // of a fixed string
	members       []member    // of a Struct
	inner         *element    // of an Array or Sequence

	// An outermost element has an open type, whose description in a file takes
	// at most messageSize bytes.
	id          C.hid_t
	messageSize int
}

type member struct {
	offset int
	*element
}

// inspect describes the type id.
func inspect(id C.hid_t, depth int) (e *element, err error) {
	size := C.H5Tget_size(id)
	e = &element{size: int(size), diskSize: int(size), packed: true}
	switch class := C.H5Tget_class(id); {
	case class < 0:
		return nil, lastError()
	case size == 0 || size > math.MaxInt32:
		e.typ = elements.Other("element of %d bytes", size)
	case depth > maxTypeDepth:
		e.typ = elements.Other("type nested past the limit of %d levels", maxTypeDepth)
	case class == C.H5T_INTEGER, class == C.H5T_BITFIELD, class == C.H5T_FLOAT:
		e.typ = inspectNumber(id, class, e.size)
	case class == C.H5T_STRING:
		e.typ = dtype.Type{Kind: dtype.FixedBytes, Size: e.size, UTF8: C.H5Tget_cset(id) == C.H5T_CSET_UTF8}
		if e.padding = C.H5Tget_strpad(id); C.H5Tis_variable_str(id) > 0 {
			e.typ.Kind, e.typ.Size, e.diskSize = dtype.Text, 0, heapPointerSize
		}
	case class == C.H5T_OPAQUE:
		e.typ = elements.Opaque(e.size, takeString(C.H5Tget_tag(id)))
	case class == C.H5T_REFERENCE && (size == objectReferenceSize || size == regionReferenceSize):
		e.typ = dtype.Type{Kind: dtype.Reference, Region: size == regionReferenceSize}
	case class == C.H5T_REFERENCE:
		e.typ = elements.Other("reference in the format of HDF5 1.12")
	case class == C.H5T_COMPOUND:
		err = e.inspectCompound(id, depth)
	case class == C.H5T_ENUM, class == C.H5T_ARRAY, class == C.H5T_VLEN:
		err = e.inspectDerived(id, class, depth)
	default:
		e.typ = elements.Other("HDF5 type of class %d", class)
	}
	e.plain = e.typ.Plain()
	e.packed = e.packed && e.plain
	return e, err
}

// inspectPart describes a type that libhdf5 has just returned, and closes it.
func inspectPart(id C.hid_t, depth int) (*element, error) {
	if id < 0 {
		return nil, lastError()
	}
	defer C.H5Tclose(id)
	return inspect(id, depth+1)
}

func inspectNumber(id C.hid_t, class C.H5T_class_t, size int) dtype.Type {
	order, bits := C.H5Tget_order(id), int(C.H5Tget_precision(id))
	t := dtype.Type{Kind: dtype.Uint, Size: size, BigEndian: order == C.H5T_ORDER_BE && size > 1}
	standard := bits == 8*size && order <= C.H5T_ORDER_BE
	if class == C.H5T_FLOAT {
		if t.Kind = dtype.Float; !standard || !isIEEE(id, size) {
			return elements.Other("%d-bit float in %d bytes", bits, size)
		}
		return t
	}
	if class == C.H5T_INTEGER && C.H5Tget_sign(id) == C.H5T_SGN_2 {
		t.Kind = dtype.Int
	}
	if !standard || numbers[number{t.Kind, size}] == nil {
		return elements.Other("%d-bit integer in %d bytes", bits, size)
	}
	return t
}

func isIEEE(id C.hid_t, size int) bool {
	var got [5]C.size_t
	if C.H5Tget_fields(id, &got[0], &got[1], &got[2], &got[3], &got[4]) < 0 {
		return false
	}
	exponent, ok := map[int]C.size_t{2: 5, 4: 8, 8: 11}[size]
	sign := C.size_t(8*size - 1)
	return ok && got == [5]C.size_t{sign, sign - exponent, exponent, 0, sign - exponent} &&
		C.H5Tget_ebias(id) == 1<<(exponent-1)-1
}

var errDamagedType = errors.New("the stored type is damaged: its parts do not fit it")

func (e *element) inspectCompound(id C.hid_t, depth int) error {
	e.typ.Kind = dtype.Struct
	end := 0
	for i := range C.uint(max(C.H5Tget_nmembers(id), 0)) {
		part, err := inspectPart(C.H5Tget_member_type(id, i), depth)
		if err != nil {
			return err
		}
		m, name := member{int(C.H5Tget_member_offset(id, i)), part}, takeString(C.H5Tget_member_name(id, i))
		if m.typ.Kind == dtype.Other {
			e.typ = elements.Other("compound whose field %q is some %s", name, m.typ.Tag)
			return nil
		}
		if m.offset < 0 || m.offset > e.size-m.size {
			return errDamagedType
		}
		e.members = append(e.members, m)
		e.typ.Fields = append(e.typ.Fields, dtype.Field{Name: name, Type: m.typ})
		e.packed = e.packed && m.packed && m.offset == end
		e.diskSize += m.diskSize - m.size
		end += m.size
	}
	e.packed = e.packed && end == e.size
	switch f := e.typ.Fields; {
	case len(f) == 0:
		e.typ = elements.Other("compound with no fields")
	case len(f) == 2 && e.packed && f[0].Name == "r" && f[1].Name == "i" &&
		f[0].Type.Kind == dtype.Float && f[0].Type.Size >= 4 && f[0].Type.Equal(f[1].Type):
		e.typ = dtype.Type{Kind: dtype.Complex, Size: e.size, BigEndian: f[0].Type.BigEndian}
	}
	return nil
}

func (e *element) inspectDerived(id C.hid_t, class C.H5T_class_t, depth int) (err error) {
	if e.inner, err = inspectPart(C.H5Tget_super(id), depth); err != nil {
		return err
	}
	switch {
	case e.inner.typ.Kind == dtype.Other:
		e.typ = elements.Other("type made from some %s", e.inner.typ.Tag)
	case class == C.H5T_ENUM:
		return e.inspectEnum(id)
	case class == C.H5T_VLEN:
		e.typ, e.diskSize = dtype.Type{Kind: dtype.Sequence, Elem: &e.inner.typ}, heapPointerSize
	default:
		var dims [C.H5S_MAX_RANK]C.hsize_t
		rank := C.H5Tget_array_dims2(id, &dims[0])
		if rank < 0 {
			return lastError()
		}
		e.typ = dtype.Type{Kind: dtype.Array, Elem: &e.inner.typ, Dims: goDims(dims[:rank])}
		if n, err := dtype.Count(e.typ.Dims, e.inner.size); err != nil || n*e.inner.size != e.size {
			return errDamagedType
		}
		e.packed, e.diskSize = e.inner.packed, e.inner.diskSize*driver.Box{Count: e.typ.Dims}.Len()
	}
	return nil
}

func (e *element) inspectEnum(id C.hid_t) error {
	if e.typ = e.inner.typ; e.typ.Size != e.size || e.size > 8 {
		return errDamagedType
	}
	value := make([]byte, e.size)
	for i := range C.uint(max(C.H5Tget_nmembers(id), 0)) {
		if err := check(C.H5Tget_member_value(id, i, pointer(value))); err != nil {
			return err
		}
		e.typ.Labels = append(e.typ.Labels, dtype.Label{Name: takeString(C.H5Tget_member_name(id, i)), Value: labelValue(e.typ, value)})
	}
	if elements.IsBool(e.typ) {
		e.typ = dtype.Type{Kind: dtype.Bool, Size: 1}
	}
	return nil
}

// labelValue returns the integer of type t in stored.
func labelValue(t dtype.Type, stored []byte) int64 {
	var wide [8]byte
	if copy(wide[:], stored); t.BigEndian {
		slices.Reverse(wide[:t.Size])
	}
	value := int64(binary.LittleEndian.Uint64(wide[:]))
	if spare := 64 - 8*t.Size; t.Kind == dtype.Int {
		value = value << spare >> spare
	}
	return value
}
