package hdmfimpl

import (
	"reflect"
	"unsafe"

	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/internal/array"
	"github.com/hdmfgen/hdmfgen/runtime/internal/elem"
	"github.com/hdmfgen/hdmfgen/runtime/internal/graph"
)

// Every Save runs these on each object in memory, so they allocate only for a
// field that has changed since it was read or saved.

// WriteValue writes a scalar that is always present.
func WriteValue[T any](w *Writer, path string, value T) {
	last, _ := w.Next(path, graph.Scalar, (*T)(nil)).(T)
	if !identical(&last, &value) {
		put(w, value)
	}
}

// WriteOptional writes a scalar, unless it is nil.
func WriteOptional[T any](w *Writer, path string, value *T) {
	held := w.Next(path, graph.Optional, (*T)(nil))
	if value == nil {
		if held != nil {
			put(w, nil)
		}
	} else if last, had := held.(T); !had || !identical(&last, value) {
		put(w, *value)
	}
}

// WriteList writes an attribute of one dimension, unless it is nil.
func WriteList[T any](w *Writer, path string, values []T) {
	last, same := w.Next(path, graph.List, (*T)(nil)).([]T)
	same = same && len(last) == len(values)
	for i := 0; same && i < len(values); i++ {
		same = identical(&last[i], &values[i])
	}
	if values == nil {
		w.PutIfOther(graph.Value{})
	} else if !same {
		put(w, append([]T{}, values...))
	}
}

// WriteArray writes an array, unless it is nil.
func WriteArray[T any](w *Writer, path string, a *hdmf.Array[T]) {
	writeArray(w, path, graph.Array, (*T)(nil), a)
}

// WriteAnyArray writes an array of any elements, unless it is nil.
func WriteAnyArray(w *Writer, path string, a hdmf.AnyArray) {
	writeArray(w, path, graph.AnyArray, nil, a)
}

// WriteBlob writes raw bytes, unless they are nil.
func WriteBlob(w *Writer, path string, b *hdmf.Blob) { writeArray(w, path, graph.Blob, nil, b) }

// WriteObject writes an included object, a link or a reference, unless it is nil.
func WriteObject[T hdmf.Object](w *Writer, path string, o T) { writeObject(w, path, (*T)(nil), o) }

// WriteSet writes the members of a group that have no fixed name.
func WriteSet[T hdmf.Object](w *Writer, path string, s *hdmf.Set[T]) {
	writeSet(w, path, (*T)(nil), s)
}

func writeArray(w *Writer, path string, form graph.Form, element any, a array.Holder) {
	w.Next(path, form, element)
	w.PutIfOther(graph.StoreValue(array.Of(a)))
}

func writeObject(w *Writer, path string, element, o any) {
	if o != nil && elem.IsNil(reflect.ValueOf(o)) {
		o = nil
	}
	if w.Next(path, graph.One, element) != o {
		put(w, o)
	}
}

func writeSet(w *Writer, path string, element any, s graph.SetHolder) {
	w.Next(path, graph.Many, element)
	w.PutIfOther(graph.SetValue(s))
}

//go:noinline
func put(w *Writer, value any) { w.Put(graph.Value{Held: value}) }

// identical reports whether two scalars would be stored alike. Unlike == it tells
// 0 from -0, and takes a NaN for itself.
func identical[T any](a, b *T) bool {
	if text, ok := any(a).(*string); ok {
		return *text == *any(b).(*string)
	}
	return unsafe.String((*byte)(unsafe.Pointer(a)), unsafe.Sizeof(*a)) == unsafe.String((*byte)(unsafe.Pointer(b)), unsafe.Sizeof(*b))
}
