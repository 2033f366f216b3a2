// Package dtypejson translates between a [dtype.Type] and the forms that describe
// one in JSON or YAML: NumPy's descr, which Zarr v2 uses too, and the data_type
// of Zarr v3.
package dtypejson

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"

	"github.com/hdmfgen/hdmfgen/runtime/dtype"
)

const (
	// maxNesting bounds how deep structured types lie within each other.
	maxNesting = 32
	// maxItemSize is the widest element that NumPy can describe.
	maxItemSize = math.MaxInt32
)

// Descr returns a type as NumPy's descr and Zarr v2 give it in JSON: a
// typestr, or for a Struct a list of [name, type] and [name, type, shape]
// entries. It is nil if some part of the type has no typestr.
func Descr(t dtype.Type) any {
	if t.Kind != dtype.Struct {
		if s := t.Typestr(); s != "" {
			return s
		}
		return nil
	}
	entries := make([]any, len(t.Fields))
	for i, f := range t.Fields {
		elem, shape := f.Type, []any(nil)
		for ; elem.Kind == dtype.Array; elem = *elem.Elem {
			for _, n := range elem.Dims {
				shape = append(shape, n)
			}
		}
		entry := []any{f.Name, Descr(elem)}
		if entry[1] == nil {
			return nil
		}
		if shape != nil {
			entry = append(entry, shape)
		}
		entries[i] = entry
	}
	return entries
}

// FromDescr is the reverse of [Descr]. It takes decoded JSON or YAML.
func FromDescr(descr any) (dtype.Type, error) { return fromDescr(descr, 0) }

func fromDescr(descr any, depth int) (dtype.Type, error) {
	switch d := descr.(type) {
	case string:
		return dtype.Parse(d)
	case []any:
		return structOf(d, depth, descrField)
	}
	return dtype.Type{}, errors.New("a type is a typestr such as `<f8`, or a list of [name, typestr] pairs")
}

func descrField(entry any, depth int) (f dtype.Field, err error) {
	parts, _ := entry.([]any)
	if len(parts) != 2 && len(parts) != 3 {
		return f, errors.New("write [name, typestr] or [name, typestr, shape]")
	}
	f.Name, _ = parts[0].(string)
	if f.Type, err = fromDescr(parts[1], depth); err == nil && len(parts) == 3 {
		f.Type, err = arrayOf(f.Type, parts[2])
	}
	return f, err
}

// arrayOf gives elem the shape of a field, which is a length or a list of them.
func arrayOf(elem dtype.Type, shape any) (dtype.Type, error) {
	lengths, ok := shape.([]any)
	if !ok {
		lengths = []any{shape}
	}
	if len(lengths) == 0 {
		return elem, nil
	}
	dims := make([]int, len(lengths))
	for i, length := range lengths {
		if dims[i], ok = positive(length); !ok {
			return dtype.Type{}, errors.New("a shape is a list of positive whole numbers")
		}
	}
	n, err := dtype.Count(dims, elem.ItemSize())
	if err == nil && n*elem.ItemSize() > maxItemSize {
		err = errTooWide
	}
	return dtype.Type{Kind: dtype.Array, Elem: &elem, Dims: dims}, err
}

var errTooWide = fmt.Errorf("an element is limited to %d bytes", maxItemSize)

// structOf reads a list of fields, each in the form that field understands.
func structOf(entries []any, depth int, field func(entry any, depth int) (dtype.Field, error)) (dtype.Type, error) {
	if depth >= maxNesting {
		return dtype.Type{}, fmt.Errorf("structured types are nested deeper than the limit of %d", maxNesting)
	}
	if len(entries) == 0 {
		return dtype.Type{}, errors.New("a structured type needs at least one field")
	}
	t, seen, size := dtype.Type{Kind: dtype.Struct}, make(map[string]bool), 0
	for i, entry := range entries {
		f, err := field(entry, depth+1)
		switch {
		case err != nil && f.Name != "":
			return dtype.Type{}, fmt.Errorf("field %.60q: %w", f.Name, err)
		case err != nil:
			return dtype.Type{}, fmt.Errorf("field %d: %w", i+1, err)
		case f.Name == "":
			return dtype.Type{}, fmt.Errorf("field %d needs a name", i+1)
		case seen[f.Name]:
			return dtype.Type{}, fmt.Errorf("two fields are named %.60q", f.Name)
		case f.Type.ItemSize() > maxItemSize-size:
			return dtype.Type{}, errTooWide
		}
		seen[f.Name] = true
		size += f.Type.ItemSize()
		t.Fields = append(t.Fields, f)
	}
	return t, nil
}

// positive reads a whole number from 1 to maxItemSize, however a decoder gave it.
func positive(v any) (int, bool) {
	var f float64
	switch n := v.(type) {
	case int:
		f = float64(n)
	case int64:
		f = float64(n)
	case uint64:
		f = float64(n)
	case float64:
		f = n
	case json.Number:
		f, _ = n.Float64()
	}
	if f < 1 || f > maxItemSize || f != math.Trunc(f) {
		return 0, false
	}
	return int(f), true
}
