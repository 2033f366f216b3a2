package meta

import (
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/dtype/dtypejson"
	"github.com/hdmfgen/hdmfgen/runtime/schema"

	"github.com/hdmfgen/hdmfgen/runtime/dtype"
)

// encoding is a way to turn the elements of a chunk into bytes.
type encoding uint8

const (
	records encoding = iota // of fixed size
	vlen                    // strings, each after its length
	json2
	pickled
)

// fieldWidth is the room that hdmf-zarr gives to a string in a v3 compound, at
// the least: 512 characters.
const fieldWidth = 4 * 512

// formOf says how to store elements of type t. A type that neither Zarr nor
// hdmf-zarr has a way for is stored as strings, each the JSON of one element.
func formOf(t dtype.Type, format int) (stored dtype.Type, e encoding) {
	switch {
	case t.Kind == dtype.Text && format == 2:
		return t, vlen
	case t.Kind == dtype.Reference && format == 2:
		return textType, json2
	case format == 2 && t.ItemSize() == 0 && isFlat(t):
		stored = dtype.Type{Kind: dtype.Struct, Fields: slices.Clone(t.Fields)}
		for i, f := range t.Fields {
			stored.Fields[i].Type = textType
			if f.Type.Plain() {
				stored.Fields[i].Type, _ = recordOf(f.Type, format, 1)
			}
		}
		return stored, pickled
	}
	if stored, ok := recordOf(t, format, 0); ok {
		return stored, records
	}
	return textType, vlen
}

// isFlat reports whether t is a Struct of real numbers, strings and references.
func isFlat(t dtype.Type) bool {
	return t.Kind == dtype.Struct && !slices.ContainsFunc(t.Fields, func(f dtype.Field) bool {
		return !slices.Contains([]dtype.Kind{
			dtype.Bool, dtype.Int, dtype.Uint, dtype.Float, dtype.Text, dtype.FixedBytes, dtype.FixedUnicode, dtype.Reference,
		}, f.Type.Kind)
	})
}

// recordOf returns the type of fixed size that holds t, which lies depth levels
// inside an element, if there is one.
func recordOf(t dtype.Type, format, depth int) (dtype.Type, bool) {
	switch t.Kind {
	case dtype.Struct:
		stored := dtype.Type{Kind: dtype.Struct, Fields: slices.Clone(t.Fields)}
		for i, f := range t.Fields {
			var ok bool
			if stored.Fields[i].Type, ok = recordOf(f.Type, format, depth+1); !ok {
				return stored, false
			}
		}
		return stored, true
	case dtype.Array:
		if format == 2 && depth > 0 && t.Elem.Kind != dtype.Array {
			elem, ok := recordOf(*t.Elem, format, depth+1)
			return dtype.Type{Kind: dtype.Array, Elem: &elem, Dims: t.Dims}, ok
		}
		return dtype.Type{Kind: dtype.Opaque, Size: t.ItemSize()}, t.Plain()
	case dtype.Text, dtype.Reference:
		return dtype.Type{Kind: dtype.FixedUnicode, Size: fieldWidth}, format == 3 && depth == 1
	case dtype.Sequence:
		return t, false
	}
	if t.Equal(dtype.Binary()) {
		return uint8Type, true
	}
	// Zarr v3 has one byte order for a whole element.
	return dtype.Type{Kind: t.Kind, Size: t.Size, Unit: t.Unit, BigEndian: t.BigEndian && (format == 2 || depth == 0)}, true
}

// holds reports whether the array is stored as elements of type t would be.
func (a *Array) holds(t dtype.Type) bool {
	if schema.IsByteString(t) && a.encoding == vlen && a.Stored.UTF8 {
		return true // see driver.Storage.AsText
	}
	want, e := formOf(t, a.origin.Format)
	for i := range min(len(want.Fields), len(a.Stored.Fields)) {
		if got := a.Stored.Fields[i].Type; t.Fields[i].Type.ItemSize() == 0 && got.Kind == want.Fields[i].Type.Kind {
			want.Fields[i].Type.Size = got.Size
		}
	}
	return e == a.encoding && want.Equal(a.Stored)
}

// markedType returns the stored type with what hdmf-zarr's attributes add.
func (a *Array) markedType(attrs map[string]any) dtype.Type {
	t := a.Stored
	objects := a.encoding == json2 || a.encoding == pickled
	if t.Kind == dtype.Text && (attrs[dtypeAttr[3]] == "object_reference" || objects && attrs[dtypeAttr[2]] == "object") {
		return referenceType
	}
	marks, _ := attrs[dtypeAttr[2]].([]any)
	if t.Kind == dtype.Text && objects && len(marks) > 0 {
		return markedRows(marks)
	}
	referenceFields, _ := attrs[referenceFieldsAttr].([]any)
	t.Fields = slices.Clone(t.Fields)
	for i, f := range t.Fields {
		if a.origin.Format == 3 && f.Type.Kind == dtype.FixedUnicode && slices.Contains(referenceFields, any(f.Name)) ||
			f.Type.Kind == dtype.Text && i < len(marks) && fieldOf(marks[i]).Type.Kind == dtype.Reference {
			t.Fields[i].Type = referenceType
		}
	}
	return t
}

// markedRows returns the type of a compound that is stored as lists.
func markedRows(marks []any) dtype.Type {
	t := dtype.Type{Kind: dtype.Struct}
	for _, mark := range marks {
		t.Fields = append(t.Fields, fieldOf(mark))
	}
	if _, err := spellChecked(t); err != nil || !isFlat(t) {
		return textType
	}
	return t
}

// pythonNames are the names of numbers that Zarr v3 spells otherwise.
var pythonNames = map[string]string{"int": "int64", "float": "float64", "bool_": "bool"}

// fieldOf reads one entry of a compound's zarr_dtype.
func fieldOf(mark any) dtype.Field {
	entry, _ := mark.(map[string]any)
	name, _ := entry["name"].(string)
	typeName, _ := entry["dtype"].(string)
	if typeName == "object" {
		return dtype.Field{Name: name, Type: referenceType}
	}
	if other, ok := pythonNames[typeName]; ok {
		typeName = other
	}
	t, err := dtypejson.FromZarrV3(typeName)
	if err != nil {
		t = textType
	}
	return dtype.Field{Name: name, Type: t}
}

// markOf returns the name of a type in hdmf-zarr's attributes, or the list of
// its fields.
func markOf(t, stored dtype.Type, format int) any {
	switch {
	case t.Kind == dtype.Reference && format == 3:
		return "object_reference"
	case t.Kind == dtype.Reference:
		return "object"
	case stored.Kind == dtype.Struct:
		marks := make([]any, len(t.Fields))
		for i, f := range t.Fields {
			marks[i] = map[string]any{"name": f.Name, "dtype": markOf(f.Type, stored.Fields[i].Type, format)}
		}
		return marks
	case stored.Equal(asciiType):
		return "bytes"
	}
	if name, ok := scalarNames[stored.Kind]; ok {
		return name
	}
	name, _ := stored.ZarrV3()
	return name
}

// scalarNames are NumPy's names for the types that are not numbers.
var scalarNames = map[dtype.Kind]string{
	dtype.Text: "str", dtype.FixedBytes: "bytes_", dtype.FixedUnicode: "str_", dtype.Opaque: "void", dtype.Array: "void",
	dtype.Datetime: "datetime64", dtype.Timedelta: "timedelta64",
}
