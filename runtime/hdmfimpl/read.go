package hdmfimpl

import (
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/internal/array"
	"github.com/hdmfgen/hdmfgen/runtime/internal/graph"
)

// Each function leaves its field alone if nothing is stored for it, or if what is
// stored does not fit. The runtime reports that.

// ReadValue reads a scalar that is always present.
//
//go:noinline
func ReadValue[T any](r *Reader, path string, field *T) {
	if value, ok := r.Next(path).(T); ok {
		*field = value
	}
}

// ReadOptional reads a scalar that may be absent.
//
//go:noinline
func ReadOptional[T any](r *Reader, path string, field **T) {
	if value, ok := r.Next(path).(T); ok {
		*field = new(value)
	}
}

// ReadList reads an attribute of one dimension.
func ReadList[T any](r *Reader, path string, field *[]T) {
	if values, ok := r.Next(path).([]T); ok {
		*field = append([]T{}, values...)
	}
}

// ReadArray gives the field an array, whose elements are read when they are asked for.
func ReadArray[T any](r *Reader, path string, field **hdmf.Array[T]) {
	if s, ok := r.Next(path).(*array.Store); ok {
		*field = array.Bind(new(hdmf.Array[T]), s)
	}
}

// ReadAnyArray is ReadArray for elements whose type only the file knows.
func ReadAnyArray(r *Reader, path string, field *hdmf.AnyArray) {
	if s, ok := r.Next(path).(*array.Store); ok {
		*field = hdmf.Natural(array.Bind(new(hdmf.Blob), s))
	}
}

// ReadBlob is ReadArray for raw bytes.
func ReadBlob(r *Reader, path string, field **hdmf.Blob) {
	if s, ok := r.Next(path).(*array.Store); ok {
		*field = array.Bind(new(hdmf.Blob), s)
	}
}

// ReadObject reads an included object, or the target of a link or reference.
//
//go:noinline
func ReadObject[T hdmf.Object](r *Reader, path string, field *T) {
	if o, ok := r.Next(path).(T); ok {
		*field = o
	}
}

// ReadSet gives the field the members of a group, which are read when they are asked for.
func ReadSet[T hdmf.Object](r *Reader, path string, field *hdmf.Set[T]) { readSet(r, path, field) }

func readSet(r *Reader, path string, field graph.SetHolder) {
	if s, ok := r.Next(path).(*graph.Set); ok {
		graph.GiveSet(field, s)
	}
}
