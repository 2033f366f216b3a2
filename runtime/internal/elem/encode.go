package elem

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
)

// TypeOf returns the stored type that suits the slice values.
func (c *Codec) TypeOf(values reflect.Value) (dtype.Type, error) {
	if c.class != dynamic {
		return c.Type, nil
	}
	if values.Len() == 0 || values.Index(0).IsNil() {
		return dtype.Type{}, errors.New("elements of type any need a first value that is not nil to take their type from")
	}
	first, err := For(Held(values.Index(0)).Type())
	if err != nil {
		return dtype.Type{}, err
	}
	return first.Type, nil
}

// Held returns what the interface v holds. A json.Number, though its kind is string,
// becomes the number that it spells, and an integer never loses digits.
func Held(v reflect.Value) reflect.Value {
	v = v.Elem()
	if v.Kind() != reflect.String || v.Type() != reflect.TypeFor[json.Number]() {
		return v
	}
	if n, err := strconv.ParseInt(v.String(), 10, 64); err == nil {
		return reflect.ValueOf(n)
	}
	if n, err := strconv.ParseUint(v.String(), 10, 64); err == nil {
		return reflect.ValueOf(n)
	}
	if f, err := strconv.ParseFloat(v.String(), 64); err == nil && strings.ContainsAny(v.String(), ".eE") {
		return reflect.ValueOf(f)
	}
	return v
}

// Encode returns the slice values in the stored type to. The result may share
// their memory. Objects become tokens of refs.
func (c *Codec) Encode(values reflect.Value, to dtype.Type, refs *Refs) (driver.Data, error) {
	var d driver.Data
	switch c.class {
	case plain:
		d.Bytes = memory(values)
	case text:
		d.Strings = make([]string, values.Len())
		for i := range d.Strings {
			d.Strings[i] = values.Index(i).String()
		}
	case date:
		return encodeDates(values.Convert(reflect.TypeFor[[]time.Time]()).Interface().([]time.Time), to)
	case reference:
		d.Strings = make([]string, values.Len())
		for i := range d.Strings {
			if v := values.Index(i); !IsNil(v) {
				d.Strings[i] = refs.Token(v.Interface())
			}
		}
	case compound:
		return c.encodeFields(values, to, refs)
	case block:
		if !sameBlock(c.Type, to) {
			return d, mismatch(c.Type, to)
		}
		return c.elem.Encode(c.flat(values), *to.Elem, refs)
	case dynamic:
		return encodeEach(values, to, refs)
	}
	return Recode(d, c.Type, to, false)
}

// AppendTo adds the slice values to d in the stored type to, if every one of
// them survives that. It allocates nothing of its own in the common cases.
func (c *Codec) AppendTo(d *driver.Data, values reflect.Value, to *dtype.Type, refs *Refs) error {
	if raw, ok := c.Direct(values, to); ok && to.Labels == nil {
		d.Bytes = append(d.Bytes, raw...)
		return nil
	}
	if c.class == text && to.Kind == dtype.Text {
		for i := range values.Len() {
			s := values.Index(i).String()
			if fault := textFault(s, *to); fault != "" {
				return fmt.Errorf("the text %.40q %s", s, fault)
			}
			d.Strings = append(d.Strings, s)
		}
		return nil
	}
	more, err := c.Encode(values, *to, refs)
	if err == nil {
		err = Storable(more, *to)
	}
	if err == nil {
		Append(d, more)
	}
	return err
}

// IsNil reports whether v is a nil pointer or interface, or an interface that
// holds a nil pointer.
func IsNil(v reflect.Value) bool {
	if v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	return !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil()
}

func encodeDates(dates []time.Time, to dtype.Type) (driver.Data, error) {
	if !to.Kind.IsString() {
		return driver.Data{}, fmt.Errorf("a time.Time cannot be stored as %s", to)
	}
	texts := make([]string, len(dates))
	for i, t := range dates {
		if t.IsZero() {
			return driver.Data{}, fmt.Errorf("element %d is the zero time", i)
		}
		if t.Year() < 1 || t.Year() > 9999 {
			return driver.Data{}, fmt.Errorf("element %d has the year %d, and ISO 8601 dates run from 1 to 9999", i, t.Year())
		}
		texts[i] = dtype.FormatDate(t)
	}
	return driver.Data{Strings: texts}, nil
}

func (c *Codec) encodeFields(values reflect.Value, to dtype.Type, refs *Refs) (driver.Data, error) {
	if to.Kind != dtype.Struct || len(to.Fields) != len(c.fields) {
		return driver.Data{}, mismatch(c.Type, to)
	}
	columns := make([]driver.Data, len(c.fields))
	for _, f := range c.fields {
		at := fieldIndex(to, f.name)
		if at < 0 {
			return driver.Data{}, mismatch(c.Type, to)
		}
		column := makeSlice(f.codec.Go, values.Len())
		for i := range values.Len() {
			column.Index(i).Set(values.Index(i).Field(f.index))
		}
		var err error
		if columns[at], err = f.codec.Encode(column, to.Fields[at].Type, refs); err != nil {
			return driver.Data{}, fmt.Errorf("field %q: %w", f.name, err)
		}
	}
	return driver.JoinFields(to, columns), nil
}

func encodeEach(values reflect.Value, to dtype.Type, refs *Refs) (driver.Data, error) {
	all := driver.NewData(to, 0)
	for i := range values.Len() {
		v := Held(values.Index(i))
		if !v.IsValid() {
			if to.Kind != dtype.Reference {
				return all, fmt.Errorf("element %d is nil", i)
			}
			all.Strings = append(all.Strings, "")
			continue
		}
		if record, ok := v.Interface().(map[string]any); ok {
			d, err := encodeMap(record, to, refs)
			if err != nil {
				return all, err
			}
			Append(&all, d)
			continue
		}
		c, err := For(v.Type())
		if err != nil {
			return all, err
		}
		one := makeSlice(v.Type(), 1)
		one.Index(0).Set(v)
		d, err := c.Encode(one, to, refs)
		if err != nil {
			return all, err
		}
		Append(&all, d)
	}
	return all, nil
}

// AppendBytes adds plain elements to d. It doubles the room when that runs out,
// where append would add only a quarter, and copy a long column many times over.
func AppendBytes(d *driver.Data, more []byte) {
	if n := len(d.Bytes); n+len(more) > cap(d.Bytes) {
		d.Bytes = append(make([]byte, 0, n+max(len(more), min(n, 64<<20), n/4)), d.Bytes...)
	}
	d.Bytes = append(d.Bytes, more...)
}

// encodeMap is the reverse of decodeMaps, for one element.
func encodeMap(record map[string]any, to dtype.Type, refs *Refs) (d driver.Data, err error) {
	if to.Kind != dtype.Struct || len(to.Fields) != len(record) {
		return d, fmt.Errorf("a map of %d keys cannot be converted to %s", len(record), to)
	}
	columns := make([]driver.Data, len(to.Fields))
	for i, f := range to.Fields {
		if columns[i], err = encodeEach(reflect.ValueOf([]any{record[f.Name]}), f.Type, refs); err != nil {
			return d, fmt.Errorf("field %q: %w", f.Name, err)
		}
	}
	return driver.JoinFields(to, columns), nil
}

// Append adds a copy of the elements of more to d, which has the same type.
func Append(d *driver.Data, more driver.Data) {
	AppendBytes(d, more.Bytes)
	d.Strings = append(d.Strings, more.Strings...)
	d.Lists = append(d.Lists, more.Lists...)
	if len(more.Fields) == 0 {
		return
	}
	// A new slice, since copies of d share the old one.
	fields := make([]driver.Data, len(more.Fields))
	copy(fields, d.Fields)
	for i := range fields {
		Append(&fields[i], more.Fields[i])
	}
	d.Fields = fields
}
