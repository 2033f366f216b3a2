package table

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/internal/elem"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// typeOfValues returns the type for a new column whose first values are in that slice.
// declared are the fields of the compound that the schema asks for, if it does.
func typeOfValues(values reflect.Value, declared []schema.Rule) (dtype.Type, error) {
	if values.Len() > 0 {
		if record, ok := values.Index(0).Interface().(map[string]any); ok {
			return compoundOf(record, declared)
		}
	}
	return typeOfElements(values)
}

func typeOfElements(values reflect.Value) (dtype.Type, error) {
	codec, err := elem.For(values.Type().Elem())
	if err != nil {
		return dtype.Type{}, err
	}
	return codec.TypeOf(values)
}

// compoundOf returns the type of a compound that is given as a map, which has no order.
// The declared fields come first, and then the others by name.
func compoundOf(record map[string]any, declared []schema.Rule) (dtype.Type, error) {
	t := dtype.Type{Kind: dtype.Struct}
	if len(record) == 0 {
		return t, errors.New("an empty map makes no compound")
	}
	rules := slices.Clone(declared)
	for _, name := range slices.Sorted(maps.Keys(record)) {
		if !slices.ContainsFunc(declared, func(r schema.Rule) bool { return r.Path == name }) {
			rules = append(rules, schema.Rule{Path: name})
		}
	}
	for _, rule := range rules {
		if record[rule.Path] == nil {
			return t, fmt.Errorf("the compound's field %q has no value", rule.Path)
		}
		own, err := typeOfElements(reflect.ValueOf([]any{record[rule.Path]}))
		if err != nil {
			return t, fmt.Errorf("the compound's field %q: %w", rule.Path, err)
		}
		t.Fields = append(t.Fields, dtype.Field{Name: rule.Path, Type: asMeant(own, rule.DType)})
	}
	return t, nil
}

// asMeant returns the type for a value of type t in a map, where 0 is an int whatever
// the schema's dtype is.
func asMeant(t dtype.Type, declared string) dtype.Type {
	if wanted, ok := dtype.FromName(declared); ok && t.Kind == dtype.Int && (wanted.Kind == dtype.Float || wanted.Kind == dtype.Uint) {
		t.Kind, t.Size = wanted.Kind, 8
	}
	return t
}
