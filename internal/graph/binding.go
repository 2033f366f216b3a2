package graph

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/hdmfgen/hdmfgen/internal/array"
	"github.com/hdmfgen/hdmfgen/internal/elem"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// Binding says which field of a generated struct holds which member.
type Binding struct {
	// Pointer is the type of a pointer to the struct.
	Pointer reflect.Type
	Root    *Node
	// Hidden are inherited fields whose member a subtype gave a new field.
	Hidden []*Field
	// Err is set if the struct is not as the generator makes them.
	Err error
}

// Node is a member that has a field, or leads to one.
type Node struct {
	Name string
	// Field is nil for a group that has no type.
	Field           *Field
	Attrs, Children []*Node
	// Sets hold the unnamed members of a group. An object belongs to the last
	// one that can hold it.
	Sets []*Field
}

// Form is the kind of Go value in a field.
type Form uint8

// The forms of a field.
const (
	Plain    Form = iota // E, or the interface of an object
	Optional             // *E
	List                 // []E
	Lazy                 // an array or a blob
	Many                 // a set
)

// Field is one field of a generated struct.
type Field struct {
	Name string
	Type reflect.Type
	Form Form
	// Codec is that of the elements. It is nil for a blob and an AnyArray.
	Codec *elem.Codec
	index []int
}

// In returns the field of the struct v.
func (f *Field) In(v reflect.Value) reflect.Value { return v.FieldByIndex(f.index) }

// Store returns the array in a Lazy field of v, or nil.
func (f *Field) Store(v reflect.Value) *array.Store {
	h, _ := f.In(v).Interface().(array.Holder)
	return array.Of(h)
}

// SetStore puts s in a Lazy field of v.
func (f *Field) SetStore(v reflect.Value, s *array.Store) { array.Assign(f.In(v), s) }

// Object returns the object in a field of v, or nil.
func (f *Field) Object(v reflect.Value) Object {
	if o, ok := f.In(v).Interface().(Object); ok && !IsNil(o) {
		return o
	}
	return nil
}

// Set returns the set in a Many field of v.
func (f *Field) Set(v reflect.Value) *Set {
	return SetOf((*SetHandle)(unsafe.Pointer(f.In(v).UnsafeAddr())))
}

// Holds reports whether a field of objects can hold one of type t.
func (f *Field) Holds(t *schema.Type) bool {
	return f.Codec != nil && BindingOf(t).Pointer.AssignableTo(f.Codec.Go)
}

// Attr returns the attribute of that name, or nil.
func (n *Node) Attr(name string) *Node { return named(n.Attrs, name) }

// Child returns the group, dataset or link of that name, or nil.
func (n *Node) Child(name string) *Node { return named(n.Children, name) }

// FieldAt returns the field for the member at a rule's path below n, or nil.
func (n *Node) FieldAt(path string) *Field {
	elems, attr, isAttr := schema.Split(path)
	for _, key := range elems {
		if n = n.Child(schema.Unescape(key)); n == nil {
			return nil
		}
	}
	if isAttr {
		if n = n.Attr(schema.Unescape(attr)); n == nil {
			return nil
		}
	}
	return n.Field
}

func named(nodes []*Node, name string) *Node {
	for _, n := range nodes {
		if n.Name == name {
			return n
		}
	}
	return nil
}

// SetFor returns the set that an object of type t belongs to, or nil.
func (n *Node) SetFor(t *schema.Type) *Field {
	for _, f := range slices.Backward(n.Sets) {
		if f.Holds(t) {
			return f
		}
	}
	return nil
}

// BindingOf returns the binding of t.
func BindingOf(t *schema.Type) *Binding {
	if b, ok := t.Binding.Load().(*Binding); ok {
		return b
	}
	b := &Binding{Pointer: reflect.TypeOf(t.New()), Root: &Node{}}
	if err := b.addFields(b.Pointer.Elem(), nil); err != nil {
		b.Err = fmt.Errorf("the bindings of %s are damaged; generate them again: %w", t.Name, err)
	}
	t.Binding.CompareAndSwap(nil, b)
	return t.Binding.Load().(*Binding)
}

func (b *Binding) addFields(t reflect.Type, index []int) error {
	for i := range t.NumField() {
		sf, at := t.Field(i), append(slices.Clone(index), i)
		tag, tagged := sf.Tag.Lookup("hdmf")
		switch {
		case i == 0 && sf.Anonymous && sf.Type.Kind() == reflect.Struct:
			if err := b.addFields(sf.Type, at); err != nil {
				return err
			}
		case tagged:
			f, err := newField(sf, at)
			if err != nil {
				return fmt.Errorf("field %s: %w", sf.Name, err)
			}
			b.add(tag, f)
		}
	}
	return nil
}

func (b *Binding) add(tag string, f *Field) {
	elems, attr, isAttr := schema.Split(tag)
	n := b.Root
	for _, key := range elems {
		if strings.HasPrefix(key, "*") {
			n.Sets = append(n.Sets, f)
			return
		}
		n = ensure(&n.Children, key)
	}
	if isAttr {
		n = ensure(&n.Attrs, attr)
	}
	if n.Field != nil {
		b.Hidden = append(b.Hidden, n.Field)
	}
	n.Field = f
}

func ensure(nodes *[]*Node, key string) *Node {
	n := named(*nodes, schema.Unescape(key))
	if n == nil {
		n = &Node{Name: schema.Unescape(key)}
		*nodes = append(*nodes, n)
	}
	return n
}

var setHolder = reflect.TypeFor[interface{ setHandle() *SetHandle }]()

func newField(sf reflect.StructField, index []int) (f *Field, err error) {
	t := sf.Type
	f = &Field{Name: sf.Name, Type: t, index: index}
	element := t
	switch {
	case array.IsHolder(t):
		f.Form, element = Lazy, nil
		if t.Kind() == reflect.Pointer {
			element = typeArgument(t.Elem())
		}
	case reflect.PointerTo(t).Implements(setHolder):
		f.Form, element = Many, typeArgument(t)
	case elem.IsObject(t):
	case t.Kind() == reflect.Pointer:
		f.Form, element = Optional, t.Elem()
	case t.Kind() == reflect.Slice:
		f.Form, element = List, t.Elem()
	}
	if element != nil {
		f.Codec, err = elem.For(element)
	}
	return f, err
}

// typeArgument returns T for a generic struct that starts with a field of type
// [0]*T, which is how reflection can learn it.
func typeArgument(t reflect.Type) reflect.Type {
	if first := t.Field(0).Type; first.Kind() == reflect.Array {
		return first.Elem().Elem()
	}
	return nil
}
