package specimen

import (
	"fmt"
	"reflect"
	"slices"
	"time"
	"unsafe"

	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// length is that of every free dimension, and so the rows of every table.
const length = 2

// value fills the field f, unless the writer is to supply what m implies.
func (b *builder) value(f Field, m *schema.Member) {
	t := f.Type()
	isArray := t.Implements(arrayType)
	optional := t.Kind() == reflect.Pointer && !isArray
	if m.Value != nil || m.Default != nil && b.sparse && (isArray || optional || t.Kind() == reflect.Slice) {
		return
	}
	shape, n := b.shape(m), 1
	if m.DType == "binary" && len(shape) == 0 && (m.Numpy == "" || m.Numpy == "|V1") || t.Kind() == reflect.Slice && len(shape) != 1 {
		shape = []int{length}
	}
	for _, d := range shape {
		n *= d
	}
	element := t
	if optional || t.Kind() == reflect.Slice {
		element = t.Elem()
	} else if isArray {
		element = arrayElement(t, m)
	}
	if b.counting && m.DType == "" {
		element = reflect.TypeFor[int64]()
	}
	values := reflect.MakeSlice(reflect.SliceOf(element), n, n)
	for i := range n {
		b.element(values.Index(i), &m.Rule)
		if b.counting {
			values.Index(i).Set(reflect.ValueOf(min(i, 1)).Convert(element))
		}
	}
	if word := Words[m.Label]; b.settled != nil && word != "" && element.Kind() == reflect.String && n == 1 && m.DType == "text" {
		values.Index(0).SetString(word)
	}
	switch {
	case isArray:
		f.Set(arrayOf(t, values, shape))
	case optional:
		f.Set(values.Index(0).Addr())
	case t.Kind() == reflect.Slice:
		f.Set(values)
	default:
		f.Set(values.Index(0))
	}
}

// arrayElement returns a Go type for the elements of the member m, whose field has type t.
func arrayElement(t reflect.Type, m *schema.Member) reflect.Type {
	if read, typed := t.MethodByName("Read"); typed {
		own := read.Type.Out(0).Elem()
		if m.DType == "" && m.Numpy == "" || m.DType == "compound" {
			return own
		}
	}
	return elementOf(&m.Rule)
}

// arrayOf returns the values as an array for a field of type t.
func arrayOf(t reflect.Type, values reflect.Value, shape []int) reflect.Value {
	elements := make([]any, values.Len())
	for i := range elements {
		elements[i] = values.Index(i).Interface()
	}
	a := hdmf.NewArray(elements, shape...)
	if len(shape) == 0 {
		a = hdmf.Scalar(elements[0])
	}
	switch {
	case t.Kind() == reflect.Interface:
		return reflect.ValueOf(hdmf.Natural(a))
	case t == reflect.TypeFor[*hdmf.Blob]():
		return reflect.ValueOf(hdmf.BlobOf(a))
	}
	// Reflection cannot call hdmf.View, but arrays of all elements are laid out alike.
	return reflect.NewAt(t.Elem(), unsafe.Pointer(a))
}

func (b *builder) shape(m *schema.Member) []int {
	if m.Shapes == nil {
		return []int{length}
	}
	shape := m.Shapes[0]
	// PyNWB reads a column of references from one dimension only.
	isReference := func(r schema.Rule) bool { return r.DType == "reference" }
	if b.sparse && (b.settled == nil || !isReference(m.Rule) && !slices.ContainsFunc(m.Fields, isReference)) {
		shape = m.Shapes[len(m.Shapes)-1]
	}
	shape = slices.Clone(shape)
	for i := range shape {
		if shape[i] == schema.Any {
			shape[i] = length
		}
	}
	return shape
}

// elementOf returns a Go type for the elements of a member.
func elementOf(r *schema.Rule) reflect.Type {
	if pinned, err := dtype.Parse(r.Numpy); err == nil && r.Numpy != "|V1" {
		return pinned.GoType()
	}
	switch r.DType {
	case "binary":
		return reflect.TypeFor[byte]()
	case "isodatetime":
		return reflect.TypeFor[time.Time]()
	case "reference":
		return reflect.TypeFor[hdmf.Object]()
	case "compound":
		var fields []reflect.StructField
		for i, f := range r.Fields {
			fields = append(fields, reflect.StructField{Name: fmt.Sprint("F", i), Type: elementOf(&f), Tag: reflect.StructTag(fmt.Sprintf("hdmf:%q", f.Path))})
		}
		return reflect.StructOf(fields)
	}
	if t, ok := dtype.FromName(r.DType); ok {
		return t.GoType()
	}
	return reflect.TypeFor[float64]()
}

func (b *builder) element(v reflect.Value, r *schema.Rule) {
	b.serial++
	date, small := time.Unix(int64(b.serial)*86401, 123456000).UTC(), b.serial%100+1
	switch {
	case v.Type().Implements(objectType):
		v.Set(reflect.ValueOf(b.target(r.Target)))
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(date))
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			b.element(v.Field(i), &r.Fields[i])
		}
	case v.Kind() == reflect.Array:
		for i := range v.Len() {
			b.element(v.Index(i), r)
		}
	case v.Kind() == reflect.String && r.DType == "isodatetime":
		v.SetString(dtype.FormatDate(date))
	case v.Kind() == reflect.String:
		v.SetString(fmt.Sprint("t", b.serial))
	case v.Kind() == reflect.Bool:
		v.SetBool(b.serial%3 > 0)
	case v.CanComplex():
		v.SetComplex(complex(float64(small), 0.5))
	case v.CanFloat() && r.Numpy == "":
		v.SetFloat(float64(b.serial) + 0.1)
	default:
		v.Set(reflect.ValueOf(small).Convert(v.Type()))
	}
}
