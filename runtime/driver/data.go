package driver

import (
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/dtype"
)

// Box is a rectangular part of a dataset. Both slices have the dataset's rank,
// so the zero Box is the whole of a scalar.
type Box struct {
	Start, Count []int
}

// Whole returns the Box that covers shape.
func Whole(shape []int) Box { return Box{Start: make([]int, len(shape)), Count: shape} }

// Len returns the number of elements in b.
func (b Box) Len() int {
	n := 1
	for _, c := range b.Count {
		n *= c
	}
	return n
}

// Data is a row-major run of elements. Their type decides which one field is
// used. An Array type that is not plain is held as its elements in a row.
type Data struct {
	// Bytes holds plain types, packed, in the byte order of the type.
	Bytes []byte
	// Strings holds the three kinds of string, without padding, and references,
	// as the absolute path of the target. A null reference is "", and one that
	// leads nowhere is Dangling.
	Strings []string
	// Fields holds a Struct that is not plain, as one Data for each field.
	Fields []Data
	// Lists holds a Sequence, as one Data for each element.
	Lists []Data
}

// Dangling stands for a reference whose target is gone, where the file does
// not record the target's path. It is written as a null reference by a backend
// that has no way to say so.
const Dangling = "?"

// SplitReference takes apart an element of a region reference: the target's
// path, a NUL, and the selection as the JSON {"blocks":[[start,end],...]} or
// {"points":[point,...]}, where each position is a list of indices and an end
// is exclusive. The selection of a whole target is "".
func SplitReference(ref string) (path, selection string) {
	path, selection, _ = strings.Cut(ref, "\x00")
	return path, selection
}

// NewData returns room for n elements of type t.
func NewData(t dtype.Type, n int) Data {
	switch {
	case t.Plain():
		return Data{Bytes: make([]byte, n*t.ItemSize())}
	case t.Kind == dtype.Struct:
		fields := make([]Data, len(t.Fields))
		for i, f := range t.Fields {
			fields[i] = NewData(f.Type, n)
		}
		return Data{Fields: fields}
	case t.Kind == dtype.Array:
		return NewData(*t.Elem, n*Box{Count: t.Dims}.Len())
	case t.Kind == dtype.Sequence:
		return Data{Lists: make([]Data, n)}
	}
	return Data{Strings: make([]string, n)}
}

// Len returns how many elements of type t are in d.
func (d Data) Len(t dtype.Type) int {
	switch {
	case t.Plain():
		return len(d.Bytes) / max(t.ItemSize(), 1)
	case t.Kind == dtype.Struct && len(d.Fields) > 0:
		return d.Fields[0].Len(t.Fields[0].Type)
	case t.Kind == dtype.Array:
		return d.Len(*t.Elem) / max(Box{Count: t.Dims}.Len(), 1)
	}
	return len(d.Lists) + len(d.Strings)
}

// Slice returns elements from up to to of d, which has type t. The result
// shares d's memory.
func (d Data) Slice(t dtype.Type, from, to int) Data {
	switch {
	case t.Plain():
		size := t.ItemSize()
		return Data{Bytes: d.Bytes[from*size : to*size]}
	case t.Kind == dtype.Struct:
		fields := make([]Data, len(t.Fields))
		for i, field := range d.Fields { // of which the zero Data has none
			fields[i] = field.Slice(t.Fields[i].Type, from, to)
		}
		return Data{Fields: fields}
	case t.Kind == dtype.Array:
		n := Box{Count: t.Dims}.Len()
		return d.Slice(*t.Elem, from*n, to*n)
	case t.Kind == dtype.Sequence:
		return Data{Lists: d.Lists[from:to]}
	}
	return Data{Strings: d.Strings[from:to]}
}

// CopyFrom copies the elements of src, which has the same type, into d.
func (d Data) CopyFrom(src Data) {
	copy(d.Bytes, src.Bytes)
	copy(d.Strings, src.Strings)
	copy(d.Lists, src.Lists)
	for i := range d.Fields {
		d.Fields[i].CopyFrom(src.Fields[i])
	}
}

// CopyBox copies a box of count elements of type t from one row-major array to
// another. Each array is given as its elements, its shape, and the position in
// it of the box's first element. A nil position is the array's first element.
func CopyBox(t dtype.Type, dst Data, dstShape, dstStart []int, src Data, srcShape, srcStart, count []int) {
	if (Box{Count: count}).Len() == 0 {
		return
	}
	// A run is what one copy can move: the box's last axis, and further axes for
	// as long as the box spans both arrays in all the later ones.
	outer, run := len(count), 1
	for outer > 0 {
		outer--
		run *= count[outer]
		if count[outer] != dstShape[outer] || count[outer] != srcShape[outer] {
			break
		}
	}
	plain, size := t.Plain(), t.ItemSize()
	var walk func(axis, to, from int)
	walk = func(axis, to, from int) {
		switch {
		case axis < outer:
			dstStep, srcStep := Box{Count: dstShape[axis+1:]}.Len(), Box{Count: srcShape[axis+1:]}.Len()
			for i := range count[axis] {
				walk(axis+1, to+i*dstStep, from+i*srcStep)
			}
		case plain:
			copy(dst.Bytes[to*size:(to+run)*size], src.Bytes[from*size:(from+run)*size])
		default:
			dst.Slice(t, to, to+run).CopyFrom(src.Slice(t, from, from+run))
		}
	}
	walk(0, flatIndex(dstShape, dstStart), flatIndex(srcShape, srcStart))
}

// flatIndex returns how many elements come before a position in a row-major array.
func flatIndex(shape, position []int) (index int) {
	for axis, at := range position {
		index = index*shape[axis] + at
	}
	return index
}

// Field returns field i of every element of d, which has the Struct type t.
func (d Data) Field(t dtype.Type, i int) Data {
	if !t.Plain() {
		return d.Fields[i]
	}
	stride, offset, size := t.ItemSize(), 0, t.Fields[i].Type.ItemSize()
	for _, f := range t.Fields[:i] {
		offset += f.Type.ItemSize()
	}
	out := make([]byte, 0, d.Len(t)*size)
	for at := offset; at < len(d.Bytes); at += stride {
		out = append(out, d.Bytes[at:at+size]...)
	}
	return Data{Bytes: out}
}

// JoinFields is the reverse of [Data.Field]: it makes elements of the Struct
// type t from one Data for each field.
func JoinFields(t dtype.Type, fields []Data) Data {
	if !t.Plain() || len(fields) == 0 {
		return Data{Fields: fields}
	}
	n, stride, offset := fields[0].Len(t.Fields[0].Type), t.ItemSize(), 0
	out := make([]byte, n*stride)
	for i, f := range t.Fields {
		size := f.Type.ItemSize()
		for j := range n {
			copy(out[j*stride+offset:], fields[i].Bytes[j*size:(j+1)*size])
		}
		offset += size
	}
	return Data{Bytes: out}
}
