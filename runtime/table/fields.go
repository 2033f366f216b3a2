package table

import (
	"context"
	"reflect"

	"github.com/hdmfgen/hdmfgen/internal/array"
	"github.com/hdmfgen/hdmfgen/internal/graph"
)

// attr returns the field of an attribute of o, or the zero Value.
func attr(o graph.Object, name string) reflect.Value {
	v, b := graph.StateOf(o).Struct()
	if n := b.Root.Attr(name); n != nil {
		return n.Field.In(v)
	}
	return reflect.Value{}
}

// setAttr sets the field of an attribute, if o has one that can hold value.
func setAttr(o graph.Object, name string, value any) {
	field, v := attr(o, name), reflect.ValueOf(value)
	switch {
	case !field.IsValid():
	case v.Type().AssignableTo(field.Type()):
		field.Set(v)
	case field.Type() == reflect.PointerTo(v.Type()):
		field.Set(reflect.New(v.Type()))
		field.Elem().Set(v)
	}
}

// names returns an attribute of o that lists names, and whether o has one.
func names(o graph.Object, name string) (list []string, ok bool) {
	if field := attr(o, name); field.IsValid() {
		list, ok = field.Interface().([]string)
	}
	return list, ok
}

// referent returns the object that an attribute of o refers to, or nil.
func referent(o graph.Object, name string) *graph.State {
	if field := attr(o, name); field.IsValid() {
		if target, ok := field.Interface().(graph.Object); ok && !graph.IsNil(target) {
			return graph.StateOf(target)
		}
	}
	return nil
}

func valuesOf(o graph.Object) *array.Store {
	v, b := graph.StateOf(o).Struct()
	if f := b.Root.Field; f != nil && f.Form == graph.Lazy {
		return f.Store(v)
	}
	return nil
}

func setValues(o graph.Object, s *array.Store) {
	v, b := graph.StateOf(o).Struct()
	b.Root.Field.SetStore(v, s)
}

// hasAttr reports whether o has a field for the attribute of that name.
func hasAttr(o graph.Object, name string) bool { return attr(o, name).IsValid() }

// holdsArray reports whether o is a dataset whose Values are an array.
func holdsArray(o graph.Object) bool {
	_, b := graph.StateOf(o).Struct()
	return b.Root.Field != nil && b.Root.Field.Form == graph.Lazy
}

// memberNames returns the names that the table t has a field for, and those in its sets.
func memberNames(ctx context.Context, t *graph.State) (all []string, err error) {
	v, b := t.Struct()
	for _, n := range b.Root.Children {
		all = append(all, n.Name)
	}
	for _, f := range b.Root.Sets {
		more, err := f.Set(v).Names(ctx)
		if err != nil {
			return nil, err
		}
		all = append(all, more...)
	}
	return all, nil
}
