package table

import (
	"context"
	"reflect"

	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/internal/array"
	"github.com/hdmfgen/hdmfgen/runtime/internal/graph"
)

// A table and its columns may come from the bindings of any schema, so their
// fields are reached by the names of their members.

// fieldValue returns what the field for the member at path holds, and that field.
// Both are nil if o has none.
func fieldValue(o graph.Object, path string) (any, *graph.Field) {
	s := graph.StateOf(o)
	f := s.Binding().FieldAt(path)
	if f == nil {
		return nil, nil
	}
	return s.Values()[f.Index].Held, f
}

// hasAttr reports whether o has a field for the attribute of that name.
func hasAttr(o graph.Object, name string) bool {
	return graph.StateOf(o).Binding().Root.Attr(name) != nil
}

// setAttr sets the field of an attribute, if o has one that can hold value.
func setAttr(o graph.Object, name string, value any) {
	s := graph.StateOf(o)
	if attr := s.Binding().Root.Attr(name); attr != nil {
		s.Assign(attr.Field, value)
	}
}

// names returns an attribute of o that lists names, and whether o has one.
func names(o graph.Object, name string) (list []string, ok bool) {
	held, f := fieldValue(o, "@"+name)
	list, _ = held.([]string)
	return list, f != nil && f.Form == graph.List && f.Codec.Go.Kind() == reflect.String
}

// referent returns the object that an attribute of o refers to, or nil.
func referent(o graph.Object, name string) *graph.State {
	held, _ := fieldValue(o, "@"+name)
	if target, ok := held.(graph.Object); ok {
		return graph.StateOf(target)
	}
	return nil
}

// holdsArray reports whether o is a dataset whose Values are an array.
func holdsArray(o graph.Object) bool {
	f := graph.StateOf(o).Binding().Root.Field
	return f != nil && f.IsArray()
}

func valuesOf(o graph.Object) *array.Store {
	held, _ := fieldValue(o, ".")
	values, _ := held.(*array.Store)
	return values
}

func setValues(o graph.Object, values *array.Store) {
	s := graph.StateOf(o)
	s.Assign(s.Binding().Root.Field, values)
}

// memberNames returns the names that the table t has a field for, and those in its sets.
func memberNames(ctx context.Context, t *graph.State) (all []string, err error) {
	root, values := t.Binding().Root, t.Values()
	for _, child := range root.Children {
		all = append(all, child.Name)
	}
	for _, f := range root.Sets {
		more, err := values[f.Index].Set().Names(ctx)
		if err != nil {
			return nil, err
		}
		all = append(all, more...)
	}
	return all, nil
}

// assignArray sets dst, which is an array, a blob or an hdmf.AnyArray, to a view of s.
func assignArray(dst reflect.Value, s *array.Store) {
	if dst.Kind() == reflect.Interface {
		dst.Set(reflect.ValueOf(hdmf.Natural(array.Bind(new(hdmf.Blob), s))))
		return
	}
	dst.Set(reflect.New(dst.Type().Elem()))
	array.Bind(dst.Interface().(array.Holder), s)
}
