package graph

import (
	"fmt"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/internal/array"
)

// Record holds the values of an object's fields, in the order in which its
// generated methods name them. Nothing changes a Record once it is complete.
type Record []Value

// Value is what one field holds.
type Value struct {
	// Held is a copy of a scalar or a list, or else an Object, an *array.Store or
	// a *Set. It is nil for an empty field.
	Held any
	// Edits is how often an array or a set had been changed.
	Edits uint64
}

// Object returns the object in v, or nil.
func (v Value) Object() Object {
	o, _ := v.Held.(Object)
	return o
}

// Store returns the array in v, or nil.
func (v Value) Store() *array.Store {
	s, _ := v.Held.(*array.Store)
	return s
}

// Set returns the set in v, or nil.
func (v Value) Set() *Set {
	s, _ := v.Held.(*Set)
	return s
}

// StoreValue returns the Value of a field that holds s, which may be nil.
func StoreValue(s *array.Store) Value {
	if s == nil {
		return Value{}
	}
	edits, _ := s.Edits()
	return Value{s, edits}
}

// Reader gives a generated HDMFRead method the values of its fields.
type Reader struct {
	// values is the record of binding or, if only is set, the value of that one field.
	binding *Binding
	values  Record
	only    *Field
	next    int
}

// Next returns the value for the next field, which holds the member at path. It
// is nil for a field that is to stay as it is.
func (r *Reader) Next(path string) any {
	field := r.binding.Fields[r.next]
	r.next++
	switch {
	case field.Path != path:
		panic(fmt.Sprintf("the methods of %s have been edited, and name its fields in different orders", r.binding.Pointer))
	case r.only == nil:
		return r.values[field.Index].Held
	case r.only == field:
		return r.values[0].Held
	}
	return nil
}

// Writer takes the fields of a struct from its generated HDMFWrite method.
type Writer struct {
	// last is the record to compare with. values and changed stay nil for as long
	// as the fields agree with it.
	last, values Record
	changed      []bool
	next         int
	// describing, if not nil, collects the fields themselves and not their values.
	describing *Binding
}

// Next moves on to a field, given as the path of its member, its form and a nil
// pointer to its element type. It returns what that held when it was last stored.
func (w *Writer) Next(path string, form Form, element any) any {
	if w.describing != nil {
		w.describing.add(path, form, element)
		w.last = append(w.last, Value{})
	}
	w.next++
	return w.last[w.next-1].Held
}

// Put gives the field a value that differs from the stored one.
func (w *Writer) Put(v Value) {
	if w.describing != nil {
		return
	}
	if w.values == nil {
		w.values, w.changed = slices.Clone(w.last), make([]bool, len(w.last))
	}
	w.values[w.next-1], w.changed[w.next-1] = v, true
}

// PutIfOther is Put for nil or a pointer, which may be what is stored.
func (w *Writer) PutIfOther(v Value) {
	if v != w.last[w.next-1] {
		w.Put(v)
	}
}

// Capture returns the values of o's fields, and for each whether it differs from
// last. changed is nil if none does, and then nothing has been allocated.
func (w *Writer) Capture(o Object, last Record) (values Record, changed []bool) {
	*w = Writer{last: last}
	o.(fielded).HDMFWrite(w)
	if w.values == nil {
		return last, nil
	}
	return w.values, w.changed
}

// Changed returns the entries whose object or array has changes that no save has stored.
func Changed(used []Loaded) (entries []*Entry) {
	w := new(Writer)
	for _, l := range used {
		var differs bool
		if l.Store != nil {
			_, differs = l.Store.Edits()
		}
		if l.Object != nil && !differs {
			_, fields := w.Capture(l.Object, l.Record)
			differs = fields != nil || l.State.UnsavedMembers() != nil
		}
		if differs {
			entries = append(entries, l.Entry)
		}
	}
	return entries
}
