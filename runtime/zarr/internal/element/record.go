package element

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/hdmfgen/hdmfgen/internal/pyjson"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
)

// A record is an element of type t as NumPy lays out the type stored, which has
// the same structure but a fixed size: any string or reference is a padded
// string there, and numbers may have the other byte order.

// Verbatim reports whether the records are the elements' own bytes.
func Verbatim(t, stored dtype.Type) bool {
	if !t.Plain() {
		return false
	}
	for i, f := range stored.Fields {
		if !Verbatim(t.Fields[i].Type, f.Type) {
			return false
		}
	}
	return t.BigEndian == stored.BigEndian || stored.Kind == dtype.Opaque
}

// Pack returns the records of d. Its strings must fit, as [Widen] makes sure.
func Pack(t, stored dtype.Type, d driver.Data) []byte {
	switch {
	case Verbatim(t, stored):
		return d.Bytes
	case t.Kind == dtype.Struct:
		fields := make([]driver.Data, len(t.Fields))
		for i, f := range t.Fields {
			fields[i].Bytes = Pack(f.Type, stored.Fields[i].Type, d.Field(t, i))
		}
		return driver.JoinFields(asBytes(stored), fields).Bytes
	case t.Kind == dtype.Array:
		return Pack(*t.Elem, *stored.Elem, d)
	case t.Plain():
		return swapped(t, d.Bytes)
	}
	out := make([]byte, len(d.Strings)*stored.Size)
	unit := dtype.Type{Size: 4, BigEndian: stored.BigEndian}
	for i, s := range d.Strings {
		record := out[i*stored.Size : i*stored.Size : (i+1)*stored.Size]
		if stored.Kind == dtype.FixedBytes {
			copy(record[:stored.Size], s)
			continue
		}
		for r := range pyjson.Runes(s) {
			record = store(record, unit, uint64(r))
		}
	}
	return out
}

// Unpack is the reverse of [Pack]. The result may share the records' memory.
func Unpack(t, stored dtype.Type, records []byte) driver.Data {
	switch {
	case Verbatim(t, stored):
		return driver.Data{Bytes: records}
	case t.Kind == dtype.Struct:
		fields, layout := make([]driver.Data, len(t.Fields)), asBytes(stored)
		for i, f := range t.Fields {
			fields[i] = Unpack(f.Type, stored.Fields[i].Type, driver.Data{Bytes: records}.Field(layout, i).Bytes)
		}
		return driver.JoinFields(t, fields)
	case t.Kind == dtype.Array:
		return Unpack(*t.Elem, *stored.Elem, records)
	case t.Plain():
		return driver.Data{Bytes: swapped(t, records)}
	}
	texts := make([]string, 0, len(records)/stored.Size)
	var text []byte
	for record := range slices.Chunk(records, stored.Size) {
		used := len(bytes.TrimRight(record, "\x00"))
		if stored.Kind == dtype.FixedBytes {
			texts = append(texts, string(record[:used]))
			continue
		}
		text = text[:0]
		for at := 0; at < used; at += 4 {
			text = pyjson.AppendRune(text, rune(load(stored, record[at:at+4])))
		}
		texts = append(texts, string(text))
	}
	return driver.Data{Strings: texts}
}

// Widen returns stored, with more room for text and references if those in d
// need it. A string that is too long for a fixed-length type is an error.
func Widen(t, stored dtype.Type, d driver.Data) (wider dtype.Type, err error) {
	switch {
	case t.Plain():
	case t.Kind == dtype.Struct && stored.Kind == dtype.Struct:
		stored.Fields = slices.Clone(stored.Fields)
		for i, f := range t.Fields {
			if stored.Fields[i].Type, err = Widen(f.Type, stored.Fields[i].Type, d.Fields[i]); err != nil {
				return stored, fmt.Errorf("field %q: %w", f.Name, err)
			}
		}
	case t.Kind == dtype.Array && stored.Kind == dtype.Array:
		_, err = Widen(*t.Elem, *stored.Elem, d)
	case t.Size > 0:
		for _, s := range d.Strings {
			if width(t, s) > t.Size {
				return stored, fmt.Errorf("%.40q is too long for the type %s", s, t)
			}
		}
	case stored.Size > 0:
		for _, s := range d.Strings {
			for need := width(stored, s); stored.Size < need; {
				stored.Size *= 2
			}
		}
	}
	return stored, err
}

// width returns the bytes that s takes in a fixed-length string type.
func width(t dtype.Type, s string) int {
	if t.Kind == dtype.FixedUnicode {
		return 4 * len([]rune(s))
	}
	return len(s)
}

// asBytes returns a Struct with the same layout whose fields are all opaque.
func asBytes(t dtype.Type) dtype.Type {
	t.Fields = slices.Clone(t.Fields)
	for i, f := range t.Fields {
		t.Fields[i].Type = dtype.Type{Kind: dtype.Opaque, Size: f.Type.ItemSize()}
	}
	return t
}

func swapped(t dtype.Type, b []byte) []byte {
	if t.Kind == dtype.Complex {
		t = partOf(t)
	}
	b = slices.Clone(b)
	for number := range slices.Chunk(b, t.Size) {
		slices.Reverse(number)
	}
	return b
}

// Holds reports whether d is exactly n elements of type t.
func Holds(t dtype.Type, d driver.Data, n int) bool {
	switch {
	case t.Plain():
		return len(d.Bytes) == n*t.ItemSize()
	case t.Kind == dtype.Struct:
		for i, f := range t.Fields {
			if len(d.Fields) != len(t.Fields) || !Holds(f.Type, d.Fields[i], n) {
				return false
			}
		}
		return true
	case t.Kind == dtype.Array:
		return Holds(*t.Elem, d, n*driver.Box{Count: t.Dims}.Len())
	case t.Kind == dtype.Sequence:
		return len(d.Lists) == n
	}
	return len(d.Strings) == n
}
