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

// field is a column, or a category, of a row.
type field struct {
	name, doc string
	// goName is the field's own name, and index its place in the struct.
	goName string
	index  []int
	typ    reflect.Type

	// key is the field's in a row that is a map. For a category it is what the keys
	// of its columns start with.
	key string
	// sample is the type of the cells at hand, where typ is any, or nil.
	sample reflect.Type
	// isRequired is set if the column must exist, and a map must have the key.
	isRequired bool
}

// in returns the field's cell in a row, and whether the row has one.
func (f *field) in(row reflect.Value) (reflect.Value, bool) {
	if row.Kind() == reflect.Struct {
		return row.FieldByIndex(f.index), true
	}
	cell, ok := row.Interface().(map[string]any)[f.key]
	return reflect.ValueOf(&cell).Elem(), ok
}

// set sets that cell.
func (f *field) set(row, cell reflect.Value) {
	if row.Kind() == reflect.Struct {
		row.FieldByIndex(f.index).Set(cell)
	} else {
		row.Interface().(map[string]any)[f.key] = cell.Interface()
	}
}

// isCategory reports whether the field holds a row of another table.
func (f field) isCategory() bool {
	t := f.typ
	if f.key != "" {
		return t == mapType
	}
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
		return nil, fmt.Errorf("a row must be a struct or a map[string]any, and %s is neither", row)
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
