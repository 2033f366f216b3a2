// Package element turns the elements of attributes and arrays into what Zarr
// stores: JSON values, or records of fixed size.
package element

import (
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
)

// References says how references are spelled as values. With a nil one they
// are their paths.
type References interface {
	Encode(ref string) any
	Decode(v any) (ref string, ok bool)
}

// Value returns element i of d, which has type t, as a value of package pyjson.
// A complex number is a pair, a Struct a list of its fields, one opaque byte a
// number, and more of them are base64.
func Value(t dtype.Type, d driver.Data, i int, refs References) any {
	if t.Plain() {
		size := t.ItemSize()
		return plainValue(t, d.Bytes[i*size:(i+1)*size])
	}
	switch t.Kind {
	case dtype.Struct:
		row := make([]any, len(t.Fields))
		for j, f := range t.Fields {
			row[j] = Value(f.Type, d.Fields[j], i, refs)
		}
		return row
	case dtype.Array:
		return Nested(*t.Elem, d.Slice(t, i, i+1), t.Dims, refs)
	case dtype.Sequence:
		return Nested(*t.Elem, d.Lists[i], []int{d.Lists[i].Len(*t.Elem)}, refs)
	case dtype.Reference:
		if refs != nil {
			return refs.Encode(d.Strings[i])
		}
	}
	return d.Strings[i]
}

// Nested returns the elements of d as lists within lists of the given shape.
func Nested(t dtype.Type, d driver.Data, shape []int, refs References) any {
	if len(shape) == 0 {
		return Value(t, d, 0, refs)
	}
	rows, step := make([]any, shape[0]), driver.Box{Count: shape[1:]}.Len()
	for i := range rows {
		rows[i] = Nested(t, d.Slice(t, i*step, (i+1)*step), shape[1:], refs)
	}
	return rows
}

func plainValue(t dtype.Type, b []byte) any {
	switch t.Kind {
	case dtype.Bool:
		return b[0] != 0
	case dtype.Int, dtype.Datetime, dtype.Timedelta:
		spare := 64 - 8*len(b)
		return int64(load(t, b)<<spare) >> spare
	case dtype.Uint:
		if u := load(t, b); u > math.MaxInt64 {
			return u
		}
		return int64(load(t, b))
	case dtype.Float:
		return floatFromBits(load(t, b), t.Size)
	case dtype.Complex:
		part := partOf(t)
		return []any{plainValue(part, b[:part.Size]), plainValue(part, b[part.Size:])}
	case dtype.Struct:
		row := make([]any, len(t.Fields))
		for i, f := range t.Fields {
			size := f.Type.ItemSize()
			row[i], b = plainValue(f.Type, b[:size]), b[size:]
		}
		return row
	case dtype.Array:
		return Nested(*t.Elem, driver.Data{Bytes: b}, t.Dims, nil)
	}
	if len(b) == 1 {
		return int64(b[0])
	}
	return base64.StdEncoding.EncodeToString(b)
}

// Flatten returns the values in v, which is lists within lists of that shape.
func Flatten(v any, shape []int) ([]any, error) {
	items := []any{v}
	for _, length := range shape {
		var next []any
		for _, item := range items {
			row, ok := item.([]any)
			if !ok || len(row) != length {
				return nil, fmt.Errorf("the values do not have the shape %v", shape)
			}
			next = append(next, row...)
		}
		items = next
	}
	return items, nil
}

// FromValues is the reverse of [Value] for a run of elements. It allocates in
// step with what it has checked, so that a false type cannot exhaust memory.
func FromValues(t dtype.Type, values []any, refs References) (d driver.Data, err error) {
	switch {
	case t.Kind == dtype.Struct:
		return structsFrom(t, values, refs)
	case t.Kind == dtype.Array:
		if values, err = Flatten(values, append([]int{len(values)}, t.Dims...)); err != nil {
			return d, err
		}
		return FromValues(*t.Elem, values, refs)
	case t.Kind == dtype.Sequence:
		d.Lists = make([]driver.Data, len(values))
		for i, v := range values {
			items, ok := v.([]any)
			if !ok && !isBlank(v) {
				return d, misfit(t, v)
			}
			if d.Lists[i], err = FromValues(*t.Elem, items, refs); err != nil {
				return d, err
			}
		}
	case t.Plain():
		d.Bytes = []byte{}
		for _, v := range values {
			var ok bool
			if d.Bytes, ok = appendPlain(d.Bytes, t, v); !ok {
				return d, misfit(t, v)
			}
		}
	default:
		d.Strings = make([]string, len(values))
		for i, v := range values {
			s, ok := v.(string)
			if t.Kind == dtype.Reference && refs != nil {
				s, ok = refs.Decode(v)
			}
			d.Strings[i] = s
			if !ok && !isBlank(v) {
				return d, misfit(t, v)
			}
		}
	}
	return d, nil
}

// isBlank reports whether v is what zarr-python leaves in an object array
// where nothing was written.
func isBlank(v any) bool { return v == nil || v == int64(0) }

func structsFrom(t dtype.Type, values []any, refs References) (driver.Data, error) {
	fields := make([]driver.Data, len(t.Fields))
	column := make([]any, len(values))
	for j, f := range t.Fields {
		for i, v := range values {
			if row, ok := v.([]any); ok && len(row) == len(t.Fields) {
				column[i] = row[j]
			} else if isBlank(v) {
				column[i] = int64(0)
			} else {
				return driver.Data{}, misfit(t, v)
			}
		}
		var err error
		if fields[j], err = FromValues(f.Type, column, refs); err != nil {
			return driver.Data{}, fmt.Errorf("field %q: %w", f.Name, err)
		}
	}
	return driver.JoinFields(t, fields), nil
}

// appendPlain reports false unless t holds v exactly, floats' rounding aside.
func appendPlain(dst []byte, t dtype.Type, v any) ([]byte, bool) {
	spare := 64 - 8*t.Size
	switch t.Kind {
	case dtype.Bool:
		if v == true || v == int64(1) {
			return append(dst, 1), true
		}
		return append(dst, 0), v == false || v == int64(0)
	case dtype.Int, dtype.Datetime, dtype.Timedelta:
		i, ok := v.(int64)
		return store(dst, t, uint64(i)), ok && i<<spare>>spare == i
	case dtype.Float:
		f, ok := Float(v)
		return store(dst, t, floatBits(f, t.Size)), ok
	case dtype.Complex:
		pair, _ := v.([]any)
		if len(pair) != 2 {
			return dst, false
		}
		dst, realOK := appendPlain(dst, partOf(t), pair[0])
		dst, imagOK := appendPlain(dst, partOf(t), pair[1])
		return dst, realOK && imagOK
	}
	if t.Kind == dtype.Opaque && t.Size > 1 {
		text, _ := v.(string)
		b, err := base64.StdEncoding.DecodeString(text)
		return append(dst, b...), err == nil && len(b) == t.Size
	}
	u, ok := v.(uint64)
	if i, signed := v.(int64); signed {
		u, ok = uint64(i), i >= 0
	}
	return store(dst, t, u), ok && u<<spare>>spare == u
}

// Float returns v if it is a number that a float64 holds exactly.
func Float(v any) (float64, bool) {
	switch n := v.(type) {
	case float64:
		return n, true
	case int64:
		return float64(n), float64(n) < 1<<63 && int64(float64(n)) == n
	case uint64:
		return float64(n), float64(n) < 1<<64 && uint64(float64(n)) == n
	}
	return 0, false
}

func misfit(t dtype.Type, v any) error {
	what := "an object"
	switch v := v.(type) {
	case nil:
		what = "null"
	case bool, int64, uint64, float64:
		what = fmt.Sprint(v)
	case string:
		what = fmt.Sprintf("%.40q", v)
	case []any:
		what = fmt.Sprintf("a list of %d", len(v))
	}
	return errors.New(what + " is not a value of type " + t.String())
}

func partOf(complexType dtype.Type) dtype.Type {
	return dtype.Type{Kind: dtype.Float, Size: complexType.Size / 2, BigEndian: complexType.BigEndian}
}

func load(t dtype.Type, b []byte) (u uint64) {
	for i, c := range b {
		if t.BigEndian {
			i = len(b) - 1 - i
		}
		u |= uint64(c) << (8 * i)
	}
	return u
}

func store(dst []byte, t dtype.Type, u uint64) []byte {
	for i := range t.Size {
		dst = append(dst, byte(u>>(8*i)))
	}
	if t.BigEndian {
		slices.Reverse(dst[len(dst)-t.Size:])
	}
	return dst
}

func floatFromBits(u uint64, size int) float64 {
	switch size {
	case 2:
		return float64(dtype.Float16(u).Float32())
	case 4:
		return float64(math.Float32frombits(uint32(u)))
	}
	return math.Float64frombits(u)
}

func floatBits(f float64, size int) uint64 {
	switch size {
	case 2:
		return uint64(dtype.NewFloat16(f))
	case 4:
		return uint64(math.Float32bits(float32(f)))
	}
	return math.Float64bits(f)
}
