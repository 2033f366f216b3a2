package specimen

import (
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/hdmfgen/hdmfgen/internal/array"
	"github.com/hdmfgen/hdmfgen/internal/elem"
	"github.com/hdmfgen/hdmfgen/internal/graph"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// length is that of every free dimension, and so the rows of every table.
const length = 2

// value fills the field f of v, unless the writer is to supply what m implies.
func (b *builder) value(f *graph.Field, v reflect.Value, m *schema.Member) {
	if m.Value != nil || m.Default != nil && b.sparse && f.Form != graph.Plain {
		return
	}
	shape, n := b.shape(m), 1
	if m.DType == "binary" && len(shape) == 0 && (m.Numpy == "" || m.Numpy == "|V1") || f.Form == graph.List && len(shape) != 1 {
		shape = []int{length}
	}
	for _, d := range shape {
		n *= d
	}
	element := elementOf(&m.Rule)
	if f.Codec != nil && (f.Form != graph.Lazy || m.DType == "" && m.Numpy == "" || f.Codec.Type.Kind == dtype.Struct) {
		element = f.Codec.Go
	}
	if b.counting && m.DType == "" {
		element = reflect.TypeFor[int64]()
	}
	values := reflect.MakeSlice(reflect.SliceOf(element), n, n)
	for i := range n {
		if b.element(values.Index(i), &m.Rule); b.counting {
			values.Index(i).Set(reflect.ValueOf(min(i, 1)).Convert(element))
		}
	}
	switch field := f.In(v); f.Form {
	case graph.Plain:
		field.Set(values.Index(0))
	case graph.Optional:
		field.Set(values.Index(0).Addr())
	case graph.List:
		field.Set(values)
	default:
		f.SetStore(v, array.FromValues(values, shape))
	}
}

func (b *builder) shape(m *schema.Member) []int {
	if m.Shapes == nil {
		return []int{length}
	}
	shape := m.Shapes[0]
	if b.sparse {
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
	case elem.IsObject(v.Type()):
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
