package table

// This file takes apart the Go types and values of cells.

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/internal/array"
	"github.com/hdmfgen/hdmfgen/runtime/internal/elem"
)

// maxNesting bounds the slices and pointers around a value, since Go lets a type
// or a value contain itself.
const maxNesting = 32

// canBeNil reports whether a cell of type t can say that it is absent.
func canBeNil(t reflect.Type) bool {
	return t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice || t.Kind() == reflect.Interface
}

func isAny(t reflect.Type) bool { return t.Kind() == reflect.Interface && t.NumMethod() == 0 }

// isOptional reports whether t is a pointer that only lets its value be absent,
// unlike one to an array or an object.
func isOptional(t reflect.Type) bool {
	return t.Kind() == reflect.Pointer && (t.NumMethod() == 0 || !array.IsHolder(t) && !elem.IsObject(t))
}

// isList reports whether t is a slice or an array. An array of bytes is one element,
// until [level.splitsBytes] says otherwise.
func isList(t reflect.Type) bool {
	return t.Kind() == reflect.Slice || t.Kind() == reflect.Array && t.Elem().Kind() != reflect.Uint8
}

// isSimple reports whether each value of type t is one element that is not nil.
func isSimple(t reflect.Type) bool {
	return !canBeNil(t) && t.Kind() != reflect.Array && t.Kind() != reflect.Map
}

// checkNesting returns an error for a type that is made of itself.
func checkNesting(t reflect.Type) error {
	inner := t
	for range maxNesting {
		if !isList(inner) && !isOptional(inner) {
			return nil
		}
		inner = inner.Elem()
	}
	return fmt.Errorf("%s is nested too deeply to be a cell", t)
}

// codecFor returns the codec of the elements of a cell.
func codecFor(t reflect.Type) (*elem.Codec, error) {
	codec, err := elem.For(t)
	if err == nil && hasEmptyArray(codec.Type) {
		return nil, fmt.Errorf("%s has an array of no elements, which cannot be stored", t)
	}
	return codec, err
}

func hasEmptyArray(t dtype.Type) bool {
	return slices.Contains(t.Dims, 0) || t.Elem != nil && hasEmptyArray(*t.Elem) ||
		slices.ContainsFunc(t.Fields, func(f dtype.Field) bool { return hasEmptyArray(f.Type) })
}

// cellForm returns how many indexes a new column of such cells needs, and the
// type of what they lead to.
func cellForm(t reflect.Type) (depth int, leaf reflect.Type) {
	for range maxNesting {
		switch {
		case t == reflect.TypeFor[*hdmf.Blob]():
			return depth + 1, reflect.TypeFor[byte]()
		case t.Kind() == reflect.Slice:
			depth++
		case !isOptional(t):
			return depth, t
		}
		t = t.Elem()
	}
	return 0, t // which no codec takes
}

// indirect returns the value behind the interfaces and optional pointers of v, or
// the zero Value if one of them is nil.
func indirect(v reflect.Value) reflect.Value {
	for range maxNesting {
		switch kind := v.Kind(); {
		case kind == reflect.Interface:
			v = elem.Held(v)
		case kind == reflect.Pointer && (v.IsNil() || isOptional(v.Type())):
			v = v.Elem()
		default:
			return v
		}
	}
	return v
}

var errUnlikeSlices = errors.New("the slices in the cell differ in length or type")

func holdsList(v reflect.Value) bool { return v.IsValid() && isList(v.Type()) }

// flatten returns the shape and the elements of slices or arrays that are nested at
// most that many levels deep.
func flatten(list reflect.Value, levels int) (dims []int, values reflect.Value, err error) {
	switch {
	case levels == 0:
		return nil, values, errors.New("the cell is nested too deeply")
	case !holdsList(list):
		return nil, values, errUnlikeSlices
	}
	if list.Kind() == reflect.Array {
		if !list.CanAddr() {
			held := reflect.New(list.Type()).Elem()
			held.Set(list)
			list = held
		}
		list = list.Slice(0, list.Len())
	}
	if list.Len() == 0 || !holdsList(indirect(list.Index(0))) {
		return []int{list.Len()}, list, nil
	}
	for i := range list.Len() {
		inner, part, err := flatten(indirect(list.Index(i)), levels-1)
		switch {
		case err != nil:
			return nil, values, err
		case i == 0:
			dims, values = inner, reflect.MakeSlice(part.Type(), 0, list.Len()*part.Len())
		case !slices.Equal(inner, dims) || part.Type() != values.Type():
			return nil, values, errUnlikeSlices
		}
		values = reflect.AppendSlice(values, part)
	}
	return append([]int{list.Len()}, dims...), values, nil
}
