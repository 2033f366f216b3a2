package table

import (
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/internal/elem"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// field is a column, or a category, of a row struct.
type field struct {
	name, doc string
	// goName is the field's own name, and index its place in the struct.
	goName string
	index  []int
	typ    reflect.Type
}

// isCategory reports whether the field holds a row of another table.
func (f field) isCategory() bool {
	t := f.typ
	if t.Kind() != reflect.Struct || t.NumField() == 0 || elem.IsObject(reflect.PointerTo(t)) {
		return false
	}
	return t.Field(0).Anonymous || t.Name() == "DynamicTableRow"
}

var rowTypes sync.Map

// fieldsOf returns the columns of a row struct, those of embedded rows first.
func fieldsOf(row reflect.Type) ([]field, error) {
	if known, ok := rowTypes.Load(row); ok {
		return known.([]field), nil
	}
	if row.Kind() != reflect.Struct {
		return nil, fmt.Errorf("a row must be a struct, and %s is not", row)
	}
	fields, err := addFields(nil, row, nil)
	if err != nil {
		return nil, fmt.Errorf("row type %s: %w", row, err)
	}
	rowTypes.Store(row, fields)
	return fields, nil
}

func addFields(fields []field, t reflect.Type, outer []int) (_ []field, err error) {
	for i := range t.NumField() {
		sf, index := t.Field(i), append(slices.Clone(outer), i)
		tag, tagged := sf.Tag.Lookup("hdmf")
		switch {
		case tag == "-":
			continue
		case !tagged && sf.Anonymous && sf.Type.Kind() == reflect.Struct:
			if fields, err = addFields(fields, sf.Type, index); err != nil {
				return nil, err
			}
			continue
		case !tagged && !sf.IsExported():
			continue
		case !tagged || !sf.IsExported():
			return nil, fmt.Errorf("the field %s must be exported and name its column, as in `hdmf:\"name\"`, or be left out with `hdmf:\"-\"`", sf.Name)
		}
		f := field{name: schema.Unescape(tag), doc: sf.Tag.Get("doc"), goName: sf.Name, index: index, typ: sf.Type}
		if err := filetree.CheckName(f.name); err != nil {
			return nil, fmt.Errorf("field %s: %w", sf.Name, err)
		}
		if err := checkNesting(f.typ); err != nil {
			return nil, fmt.Errorf("field %s: %w", sf.Name, err)
		}
		// As in Go, an outer field hides an embedded one.
		switch at := slices.IndexFunc(fields, func(other field) bool { return other.name == f.name }); {
		case at < 0:
			fields = append(fields, f)
		case len(index) < len(fields[at].index):
			fields[at] = f
		case len(index) == len(fields[at].index):
			return nil, fmt.Errorf("the fields %s and %s both name the column %q", fields[at].goName, f.goName, f.name)
		}
	}
	return fields, nil
}
