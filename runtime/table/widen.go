package table

// This file decides whether values fit the type of a column, and which wider
// type the column needs if they do not.

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/internal/elem"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// convert returns d in the type to, if that changes no element and a write would
// accept them all.
func convert(d driver.Data, from, to dtype.Type) (driver.Data, error) {
	d, err := elem.Recode(d, from, to, false)
	if err != nil {
		return d, err
	}
	return d, errors.Join(elem.Storable(d, to), vet(d, to))
}

// needsVetting reports whether vet can find a fault in elements of the type t.
func needsVetting(t dtype.Type) bool {
	return t.Kind == dtype.Reference || t.Kind == dtype.Text && !t.UTF8 || t.Kind == dtype.Array && needsVetting(*t.Elem) ||
		slices.ContainsFunc(t.Fields, func(f dtype.Field) bool { return needsVetting(f.Type) })
}

// vet refuses what an array can hold, but a write would refuse. A row cannot be
// taken out of its table again, so it must not get in.
func vet(d driver.Data, t dtype.Type) error {
	switch {
	case t.Kind == dtype.Array:
		return vet(d, *t.Elem)
	case t.Kind == dtype.Reference && slices.Contains(d.Strings, ""):
		return errors.New("a reference is nil")
	case t.Kind == dtype.Text && !t.UTF8:
		for _, text := range d.Strings {
			if strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
				return fmt.Errorf("the text %.40q is not ASCII", text)
			}
		}
	}
	for i, field := range d.Fields {
		if err := vet(field, t.Fields[i].Type); err != nil {
			return fmt.Errorf("field %q: %w", t.Fields[i].Name, err)
		}
	}
	return nil
}

// ownType returns the type that holds the slice values as they are. A map, which
// is a compound as it is read into any, has the fields of the type stored.
func ownType(codec *elem.Codec, values reflect.Value, stored dtype.Type) dtype.Type {
	if !codec.Dynamic() {
		return codec.Type
	}
	record, _ := values.Index(0).Interface().(map[string]any)
	own := stored
	own.Fields = slices.Clone(own.Fields)
	for i, f := range own.Fields {
		if t, err := typeOfElements(reflect.ValueOf([]any{record[f.Name]})); err == nil && t.Kind != dtype.Invalid {
			own.Fields[i].Type = t
		}
	}
	return own
}

// widened returns stored, with each part of it that is too narrow for d made
// wider, as far as the rule allows. d has the type own.
func widened(stored dtype.Type, d driver.Data, own dtype.Type, rule *schema.Rule) dtype.Type {
	if _, err := convert(d, own, stored); err == nil || rule.Numpy != "" {
		return stored
	}
	switch {
	case stored.Kind == dtype.Struct && own.Kind == dtype.Struct:
		stored.Fields = slices.Clone(stored.Fields)
		for i, f := range stored.Fields {
			fieldRule := new(schema.Rule)
			if at := slices.IndexFunc(rule.Fields, func(r schema.Rule) bool { return r.Path == f.Name }); at >= 0 {
				fieldRule = &rule.Fields[at]
			}
			if at := slices.IndexFunc(own.Fields, func(o dtype.Field) bool { return o.Name == f.Name }); at >= 0 {
				stored.Fields[i].Type = widened(f.Type, d.Field(own, at), own.Fields[at].Type, fieldRule)
			}
		}
		return stored
	case stored.Kind == dtype.Array && own.Kind == dtype.Array:
		stored.Elem = new(widened(*stored.Elem, d, *own.Elem, rule))
		return stored
	}
	wider := elem.TypeUnder(commonTo(stored, own), rule, stored)
	if stored.Satisfies(rule.DType) && !wider.Satisfies(rule.DType) {
		return stored
	}
	return wider
}

// commonTo returns a simple type for the values of both, or stored if there is none.
func commonTo(stored, own dtype.Type) dtype.Type {
	both := func(kinds ...dtype.Kind) bool {
		return slices.Contains(kinds, stored.Kind) && slices.Contains(kinds, own.Kind)
	}
	switch {
	case stored.Labels != nil: // an HDF5 enumeration has just the values that it names
	case both(dtype.Text, dtype.FixedBytes, dtype.FixedUnicode):
		return dtype.Type{Kind: dtype.Text, UTF8: true}
	case both(dtype.Int), both(dtype.Uint), both(dtype.Float), both(dtype.Complex):
		return dtype.Type{Kind: stored.Kind, Size: max(stored.Size, own.Size)}
	case both(dtype.Int, dtype.Uint):
		return dtype.Type{Kind: dtype.Int, Size: 8}
	case both(dtype.Int, dtype.Uint, dtype.Float):
		return dtype.Type{Kind: dtype.Float, Size: 8}
	}
	return stored
}
