// Package elem moves array elements between Go values and their stored form.
// It refuses whatever would change a value.
package elem

import (
	"fmt"
	"reflect"
	"sync"
	"time"
	"unsafe"

	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

type class uint8

const (
	plain     class = iota // the value's memory is its stored form
	text                   // a string
	date                   // a time.Time, stored as ISO 8601 text
	reference              // an object
	compound               // a struct with tagged fields
	block                  // a Go array of anything but bytes
	dynamic                // an empty interface, whose values decide
)

// Codec encodes and decodes slices of one Go type.
type Codec struct {
	Go reflect.Type
	// Type is the stored type that Go stands for. It is invalid for any.
	Type dtype.Type

	class  class
	fields []structField
	elem   *Codec
}

type structField struct {
	name  string
	index int
	codec *Codec
}

var (
	codecs   sync.Map
	timeType = reflect.TypeFor[time.Time]()
	typed    = reflect.TypeFor[interface{ HDMFType() *schema.Type }]()
)

// IsObject reports whether values of t are objects of a schema.
func IsObject(t reflect.Type) bool { return t.Implements(typed) }

// For returns the codec of t.
func For(t reflect.Type) (*Codec, error) {
	if c, ok := codecs.Load(t); ok {
		return c.(*Codec), nil
	}
	c, err := newCodec(t)
	if err != nil {
		return nil, err
	}
	codecs.Store(t, c)
	return c, nil
}

func newCodec(t reflect.Type) (*Codec, error) {
	c := &Codec{Go: t}
	switch {
	case t == timeType:
		c.class, c.Type = date, dtype.Type{Kind: dtype.Text}
	case t.Kind() == reflect.String:
		c.class, c.Type = text, dtype.Type{Kind: dtype.Text, UTF8: true}
	case IsObject(t):
		c.class, c.Type = reference, dtype.Type{Kind: dtype.Reference}
	case t.Kind() == reflect.Interface && t.NumMethod() == 0:
		c.class = dynamic
	case t.Kind() == reflect.Struct:
		return c, c.setFields()
	case t.Kind() == reflect.Array && t.Elem().Kind() != reflect.Uint8:
		return c, c.setElem()
	default:
		var ok bool
		if c.Type, ok = dtype.FromGo(t); !ok {
			return nil, fmt.Errorf("the Go type %s cannot be an element of stored data", t)
		}
	}
	return c, nil
}

func (c *Codec) setFields() error {
	c.class, c.Type.Kind = compound, dtype.Struct
	for i := range c.Go.NumField() {
		f := c.Go.Field(i)
		name, tagged := f.Tag.Lookup("hdmf")
		if !tagged || !f.IsExported() {
			return fmt.Errorf("field %s of the compound %s must be exported and have an hdmf tag", f.Name, c.Go)
		}
		codec, err := concrete(f.Type)
		if err != nil {
			return fmt.Errorf("field %s of %s: %w", f.Name, c.Go, err)
		}
		c.fields = append(c.fields, structField{name, i, codec})
		c.Type.Fields = append(c.Type.Fields, dtype.Field{Name: name, Type: codec.Type})
	}
	if len(c.fields) == 0 {
		return fmt.Errorf("the compound %s has no fields", c.Go)
	}
	return nil
}

func (c *Codec) setElem() (err error) {
	c.class = block
	inner := c.Go
	for ; inner.Kind() == reflect.Array; inner = inner.Elem() {
		c.Type.Dims = append(c.Type.Dims, inner.Len())
	}
	if c.elem, err = concrete(inner); err != nil {
		return err
	}
	c.Type.Kind, c.Type.Elem = dtype.Array, &c.elem.Type
	return nil
}

// concrete is For, except that any stands for float64: inside a compound,
// a member with no exact dtype still needs one stored type.
func concrete(t reflect.Type) (*Codec, error) {
	c, err := For(t)
	if err != nil || c.class != dynamic {
		return c, err
	}
	return &Codec{Go: t, Type: dtype.Type{Kind: dtype.Float, Size: 8}, class: dynamic}, nil
}

// Dynamic reports whether the values decide the stored type.
func (c *Codec) Dynamic() bool { return c.class == dynamic }

// Direct returns the memory of values if that is their stored form under t.
func (c *Codec) Direct(values reflect.Value, t *dtype.Type) ([]byte, bool) {
	same := t.Kind == c.Type.Kind && t.Size == c.Type.Size ||
		t.Kind == dtype.Opaque && t.Size == 1 && c.Go.Kind() == reflect.Uint8
	if c.class != plain || !same || t.BigEndian {
		return nil, false
	}
	return memory(values), true
}

func memory(values reflect.Value) []byte {
	return unsafe.Slice((*byte)(values.UnsafePointer()), values.Len()*int(values.Type().Elem().Size()))
}

// Unnest returns the shape and the element type of nested Go arrays. An array
// of bytes is one opaque element.
func Unnest(t reflect.Type) (dims []int, element reflect.Type) {
	for ; t.Kind() == reflect.Array && t.Elem().Kind() != reflect.Uint8; t = t.Elem() {
		dims = append(dims, t.Len())
	}
	return dims, t
}

func makeSlice(t reflect.Type, n int) reflect.Value {
	return reflect.MakeSlice(reflect.SliceOf(t), n, n)
}

// flat returns a slice of Go arrays as the slice of their elements.
func (c *Codec) flat(values reflect.Value) reflect.Value {
	n := values.Len()
	for _, d := range c.Type.Dims {
		n *= d
	}
	return reflect.SliceAt(c.elem.Go, values.UnsafePointer(), n)
}
