package graph

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/internal/elem"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// Binding says which field of a generated struct holds which member. It is
// learned from the struct's HDMFWrite method.
type Binding struct {
	// Pointer is the type of a pointer to the struct.
	Pointer reflect.Type
	Fields  []*Field
	// Empty is the record of a struct in which nothing is set.
	Empty Record
	Root  *Part
	// Hidden are inherited fields whose member a subtype gave a new field.
	Hidden []*Field
	// IsTable is set for a DynamicTable and its subtypes.
	IsTable bool
	// Err is set if the struct is not as the generator makes them.
	Err error
}

// Part is an object, or a member of it that has a field or leads to one.
type Part struct {
	Name string
	// Field is nil for a group that has no type.
	Field           *Field
	Attrs, Children []*Part
	// Sets hold the unnamed members of a group. An object belongs to the last
	// one that can hold it.
	Sets []*Field
}

// Form is the kind of Go value in a field, whose elements are of some type E.
type Form uint8

// The forms of a field.
const (
	Scalar   Form = iota // E
	Optional             // *E
	List                 // []E
	Array                // *hdmf.Array[E]
	AnyArray             // hdmf.AnyArray
	Blob                 // *hdmf.Blob
	One                  // an object E
	Many                 // hdmf.Set[E]
)

// Field is one field of a generated struct.
type Field struct {
	// Index is the field's place in a Record, and Path that of its member's rule.
	Index int
	Path  string
	Form  Form
	// Codec is that of the elements. It is nil for an AnyArray and a Blob.
	Codec *elem.Codec
}

// IsArray reports whether the field's value is an *array.Store.
func (f *Field) IsArray() bool { return f.Form == Array || f.Form == AnyArray || f.Form == Blob }

// Holds reports whether a field of objects can hold one of type t.
func (f *Field) Holds(t *schema.Type) bool {
	return f.Codec != nil && BindingOf(t).Pointer.AssignableTo(f.Codec.Go)
}

// Attr returns the attribute of that name, or nil.
func (p *Part) Attr(name string) *Part { return named(p.Attrs, name) }

// Child returns the group, dataset or link of that name, or nil.
func (p *Part) Child(name string) *Part { return named(p.Children, name) }

func named(parts []*Part, name string) *Part {
	for _, p := range parts {
		if p.Name == name {
			return p
		}
	}
	return nil
}

// SetFor returns the set that an object of type t belongs to, or nil.
func (p *Part) SetFor(t *schema.Type) *Field {
	for _, f := range slices.Backward(p.Sets) {
		if f.Holds(t) {
			return f
		}
	}
	return nil
}

// FieldAt returns the field in use for the member at a rule's path, or nil.
func (b *Binding) FieldAt(path string) *Field {
	for _, f := range slices.Backward(b.Fields) {
		if f.Path == path && f.Form != Many {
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
	o := t.New().(Object)
	b := &Binding{Pointer: reflect.TypeOf(o), Root: &Part{}}
	_, b.IsTable = o.(interface{ HDMFTable() })
	o.(fielded).HDMFWrite(&Writer{describing: b})
	b.Empty = make(Record, len(b.Fields))
	t.Binding.CompareAndSwap(nil, b)
	return t.Binding.Load().(*Binding)
}

func (b *Binding) add(path string, form Form, element any) {
	f := &Field{Index: len(b.Fields), Path: path, Form: form}
	b.Fields = append(b.Fields, f)
	if element != nil {
		var err error
		if f.Codec, err = elem.For(reflect.TypeOf(element).Elem()); err != nil {
			b.Err = fmt.Errorf("the bindings of %s are damaged; generate them again: %s: %w", b.Pointer, path, err)
		}
	}
	keys, attr, isAttr := schema.Split(path)
	p := b.Root
	for _, key := range keys {
		if strings.HasPrefix(key, "*") {
			p.Sets = append(p.Sets, f)
			return
		}
		p = ensure(&p.Children, key)
	}
	if isAttr {
		p = ensure(&p.Attrs, attr)
	}
	if p.Field != nil {
		b.Hidden = append(b.Hidden, p.Field)
	}
	p.Field = f
}

func ensure(parts *[]*Part, key string) *Part {
	p := named(*parts, schema.Unescape(key))
	if p == nil {
		p = &Part{Name: schema.Unescape(key)}
		*parts = append(*parts, p)
	}
	return p
}
