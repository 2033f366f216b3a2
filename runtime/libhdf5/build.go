//go:build cgo && unix

package libhdf5

// #include "shim.h"
import "C"

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	h5 "gonum.org/v1/hdf5"

	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	elements "github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/element"
)

type number struct {
	kind dtype.Kind
	size int
}

// numbers holds the standard types, little-endian.
var numbers = map[number]*h5.Datatype{
	{dtype.Int, 1}: h5.T_STD_I8LE, {dtype.Int, 2}: h5.T_STD_I16LE, {dtype.Int, 4}: h5.T_STD_I32LE, {dtype.Int, 8}: h5.T_STD_I64LE,
	{dtype.Uint, 1}: h5.T_STD_U8LE, {dtype.Uint, 2}: h5.T_STD_U16LE, {dtype.Uint, 4}: h5.T_STD_U32LE, {dtype.Uint, 8}: h5.T_STD_U64LE,
	{dtype.Float, 4}: h5.T_IEEE_F32LE, {dtype.Float, 8}: h5.T_IEEE_F64LE,
}

// build returns a new HDF5 type for t, as h5py would write it.
func build(t dtype.Type) (*h5.Datatype, error) {
	if t.ItemSize() > math.MaxInt32 {
		return nil, fmt.Errorf("%w: one element of %d bytes; the limit is 2 GiB", errors.ErrUnsupported, t.ItemSize())
	}
	switch t.Kind {
	case dtype.Bool:
		return buildEnum(dtype.Type{Kind: dtype.Int, Size: 1, Labels: elements.BoolLabels})
	case dtype.Int, dtype.Uint, dtype.Float:
		if len(t.Labels) > 0 {
			return buildEnum(t)
		}
		return buildNumber(t)
	case dtype.Complex:
		half := dtype.Type{Kind: dtype.Float, Size: t.Size / 2, BigEndian: t.BigEndian}
		return buildCompound([]dtype.Field{{Name: "r", Type: half}, {Name: "i", Type: half}})
	case dtype.Text, dtype.FixedBytes, dtype.FixedUnicode:
		return buildString(t)
	case dtype.Opaque:
		return buildOpaque(t.Size, t.Tag)
	case dtype.Datetime, dtype.Timedelta:
		return buildOpaque(t.Size, elements.NumpyTag+t.Typestr())
	case dtype.Reference:
		if t.Region {
			return derive(h5.T_STD_REF_DSETREG, nil)
		}
		return derive(h5.T_STD_REF_OBJ, nil)
	case dtype.Struct:
		return buildCompound(t.Fields)
	case dtype.Array, dtype.Sequence:
		return buildCollection(t)
	}
	return nil, noSuchType(t)
}

func noSuchType(t dtype.Type) error {
	return fmt.Errorf("%w: HDF5 has no type for %s", errors.ErrUnsupported, t)
}

// derive returns a copy of base that adjust, if not nil, has changed.
func derive(base *h5.Datatype, adjust func(C.hid_t) error) (*h5.Datatype, error) {
	t, err := base.Copy()
	if err != nil || adjust == nil {
		return t, explain(err)
	}
	return keepUnless(t, adjust(idOf(t)))
}

// keepUnless closes t if there is an error.
func keepUnless(t *h5.Datatype, err error) (*h5.Datatype, error) {
	if err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

func buildNumber(t dtype.Type) (*h5.Datatype, error) {
	base, half := numbers[number{t.Kind, t.Size}], t.Kind == dtype.Float && t.Size == 2
	if half {
		base = h5.T_IEEE_F32LE
	}
	if base == nil {
		return nil, noSuchType(t)
	}
	return derive(base, func(id C.hid_t) (err error) {
		if half {
			err = errors.Join(check(C.H5Tset_fields(id, 15, 10, 5, 0, 10)), check(C.H5Tset_size(id, 2)), check(C.H5Tset_ebias(id, 15)))
		}
		if t.BigEndian && err == nil {
			err = check(C.H5Tset_order(id, C.H5T_ORDER_BE))
		}
		return err
	})
}

// wrap gives one of gonum's constructors an identifier, which is of a C type
// that other packages cannot name.
func wrap[ID ~int64, T any](construct func(ID) T, id C.hid_t) T { return construct(ID(id)) }

func buildEnum(t dtype.Type) (*h5.Datatype, error) {
	base, err := buildNumber(t)
	if err != nil {
		return nil, err
	}
	defer base.Close()
	id := C.H5Tenum_create(idOf(base))
	if id < 0 {
		return nil, lastError()
	}
	for _, label := range t.Labels {
		value := binary.LittleEndian.AppendUint64(nil, uint64(label.Value))[:t.Size]
		if t.BigEndian {
			slices.Reverse(value)
		}
		var name *C.char
		if name, err = cName(label.Name); err == nil && labelValue(t, value) != label.Value {
			err = fmt.Errorf("the value %d of label %q does not fit %d bytes", label.Value, label.Name, t.Size)
		}
		if err == nil {
			err = check(C.H5Tenum_insert(id, name, pointer(value)))
		}
		if err != nil {
			break
		}
	}
	return keepUnless(wrap(h5.NewDatatype, id), err)
}

// buildString stores UTF-32, which HDF5 lacks, as UTF-8 of any length.
func buildString(t dtype.Type) (*h5.Datatype, error) {
	return derive(h5.T_C_S1, func(id C.hid_t) (err error) {
		if t.Kind == dtype.FixedBytes {
			err = errors.Join(check(C.H5Tset_size(id, C.size_t(t.Size))), check(C.H5Tset_strpad(id, C.H5T_STR_NULLPAD)))
		} else {
			err = check(C.H5Tset_size(id, C.H5T_VARIABLE))
		}
		if err == nil && (t.UTF8 || t.Kind == dtype.FixedUnicode) {
			err = check(C.H5Tset_cset(id, C.H5T_CSET_UTF8))
		}
		return err
	})
}

func buildOpaque(size int, tag string) (*h5.Datatype, error) {
	t, err := h5.CreateDatatype(h5.T_OPAQUE, size)
	if err != nil || tag == "" {
		return t, explain(err)
	}
	if _, err = cName(tag); err == nil {
		err = explain((&h5.OpaqueDatatype{Datatype: *t}).SetTag(tag))
	}
	return keepUnless(t, err)
}

func buildCompound(fields []dtype.Field) (*h5.Datatype, error) {
	members, size := make([]*h5.Datatype, len(fields)), 0
	for i, f := range fields {
		_, err := cName(f.Name)
		if err == nil {
			members[i], err = build(f.Type)
		}
		if err != nil {
			return nil, fmt.Errorf("field %q: %w", f.Name, err)
		}
		defer members[i].Close()
		size += int(members[i].Size())
	}
	t, err := h5.NewCompoundType(size)
	if err != nil {
		return nil, explain(err)
	}
	for i, offset := 0, 0; i < len(fields) && err == nil; i++ {
		err = explain(t.Insert(fields[i].Name, offset, members[i]))
		offset += int(members[i].Size())
	}
	return keepUnless(&t.Datatype, err)
}

func buildCollection(t dtype.Type) (*h5.Datatype, error) {
	elem, err := build(*t.Elem)
	if err != nil {
		return nil, err
	}
	defer elem.Close()
	if t.Kind == dtype.Sequence {
		sequence, err := h5.NewVarLenType(elem)
		if err != nil {
			return nil, explain(err)
		}
		return &sequence.Datatype, nil
	}
	id := C.H5Tarray_create2(idOf(elem), C.uint(len(t.Dims)), cDims(t.Dims))
	return wrap(h5.NewDatatype, id), check(id)
}
