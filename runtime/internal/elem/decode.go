package elem

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
)

// Decoding holds the choices of one Decode.
type Decoding struct {
	// Round allows a number to become the nearest that the Go type holds.
	Round bool
	// Object returns the object that a reference leads to.
	Object func(ref string) (any, error)
	// Zoneless, if not nil, is told of a date that has no time zone.
	Zoneless func(text string) error
}

// Fits reports whether c can decode some values of the stored type t.
func (c *Codec) Fits(t dtype.Type) bool {
	switch c.class {
	case plain:
		return convertible(t, c.Type)
	case text:
		return t.Kind.IsString() || t.Kind == dtype.Reference
	case date:
		return t.Kind.IsString()
	case reference:
		return t.Kind == dtype.Reference
	case block:
		return sameBlock(c.Type, t) && c.elem.Fits(*t.Elem)
	case compound:
		for i, f := range c.fields {
			if at := c.storedField(t, i); at < 0 || !f.codec.Fits(t.Fields[at].Type) {
				return false
			}
		}
		return true
	}
	return t.Kind != dtype.Other
}

// storedField finds field i in t: by name or, as hdmf does, by position where
// the stored field there has a name that c does not know.
func (c *Codec) storedField(t dtype.Type, i int) int {
	if at := fieldIndex(t, c.fields[i].name); at >= 0 {
		return at
	}
	if len(t.Fields) == len(c.fields) && fieldIndex(c.Type, t.Fields[i].Name) < 0 {
		return i
	}
	return -1
}

// Decode fills the slice dst from d, which has the stored type from.
func (c *Codec) Decode(dst reflect.Value, d driver.Data, from dtype.Type, o Decoding) error {
	if dst.Len() == 0 {
		return nil
	}
	if !c.Fits(from) {
		return fmt.Errorf("the stored type %s cannot be read as %s", from, c.Go)
	}
	switch c.class {
	case plain:
		return convert(memory(dst), c.Type, d.Bytes, from, o.Round)
	case block:
		return c.elem.Decode(c.flat(dst), d, *from.Elem, o)
	case compound:
		return c.decodeFields(dst, d, from, o)
	case dynamic:
		return decodeAny(dst, d, from, o)
	}
	for i, s := range d.Strings {
		if err := c.decodeString(dst.Index(i), s, from, o); err != nil {
			return err
		}
	}
	return nil
}

func (c *Codec) decodeString(dst reflect.Value, s string, from dtype.Type, o Decoding) error {
	switch c.class {
	case text:
		if from.Kind == dtype.Reference {
			if s, _ = driver.SplitReference(s); s != "" && s[0] == tokenPrefix[0] {
				return fmt.Errorf("a reference has no path until it is stored")
			}
		}
		dst.SetString(s)
	case date:
		t, err := dtype.ParseDate(s)
		if err == nil && o.Zoneless != nil && !dtype.HasZone(s) {
			err = o.Zoneless(s)
		}
		if err != nil {
			return err
		}
		dst.Set(reflect.ValueOf(t))
	default:
		return decodeReference(dst, s, o)
	}
	return nil
}

func decodeReference(dst reflect.Value, ref string, o Decoding) error {
	if ref == "" {
		dst.SetZero()
		return nil
	}
	ref, _ = driver.SplitReference(ref)
	object, err := o.Object(ref)
	if err != nil {
		return err
	}
	v := reflect.ValueOf(object)
	if !v.Type().AssignableTo(dst.Type()) {
		return fmt.Errorf("the reference to %s leads to an object of type %s, which does not fit %s", ref, v.Type(), dst.Type())
	}
	dst.Set(v)
	return nil
}

func (c *Codec) decodeFields(dst reflect.Value, d driver.Data, from dtype.Type, o Decoding) error {
	for i, f := range c.fields {
		at := c.storedField(from, i)
		column := makeSlice(f.codec.Go, dst.Len())
		if err := f.codec.Decode(column, d.Field(from, at), from.Fields[at].Type, o); err != nil {
			return fmt.Errorf("field %q: %w", f.name, err)
		}
		for j := range dst.Len() {
			dst.Index(j).Field(f.index).Set(column.Index(j))
		}
	}
	return nil
}

// decodeAny gives each element its natural Go type: a compound is a
// map[string]any, and a nested array or a sequence a []any.
func decodeAny(dst reflect.Value, d driver.Data, from dtype.Type, o Decoding) error {
	switch from.Kind {
	case dtype.Reference:
		for i, ref := range d.Strings {
			if err := decodeReference(dst.Index(i), ref, o); err != nil {
				return err
			}
		}
		return nil
	case dtype.Struct:
		return decodeMaps(dst, d, from, o)
	case dtype.Array, dtype.Sequence:
		for i := range dst.Len() {
			items := d.Slice(from, i, i+1)
			if from.Kind == dtype.Sequence {
				items = d.Lists[i]
			}
			list := make([]any, items.Len(*from.Elem))
			if err := decodeAny(reflect.ValueOf(list), items, *from.Elem, o); err != nil {
				return err
			}
			dst.Index(i).Set(reflect.ValueOf(list))
		}
		return nil
	}
	natural := from.GoType()
	if natural == nil {
		return fmt.Errorf("the stored type %s has no Go type", from)
	}
	c, err := For(natural)
	if err != nil {
		return err
	}
	values := makeSlice(natural, dst.Len())
	if err := c.Decode(values, d, from, o); err != nil {
		return err
	}
	for i := range dst.Len() {
		dst.Index(i).Set(values.Index(i))
	}
	return nil
}

func decodeMaps(dst reflect.Value, d driver.Data, from dtype.Type, o Decoding) error {
	columns := make([][]any, len(from.Fields))
	for i, f := range from.Fields {
		columns[i] = make([]any, dst.Len())
		if err := decodeAny(reflect.ValueOf(columns[i]), d.Field(from, i), f.Type, o); err != nil {
			return fmt.Errorf("field %q: %w", f.Name, err)
		}
	}
	for j := range dst.Len() {
		row := make(map[string]any, len(columns))
		for i, f := range from.Fields {
			row[f.Name] = columns[i][j]
		}
		dst.Index(j).Set(reflect.ValueOf(row))
	}
	return nil
}

// Equal reports whether a and b, of one stored type, are the same bit for bit.
func Equal(a, b driver.Data) bool {
	return slices.Equal(a.Bytes, b.Bytes) && slices.Equal(a.Strings, b.Strings) &&
		slices.EqualFunc(a.Fields, b.Fields, Equal) && slices.EqualFunc(a.Lists, b.Lists, Equal)
}
