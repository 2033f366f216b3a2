package elem

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
)

// Storable returns an error if a value in d would not survive as type t: text
// that the type cannot hold, or a number that is not among its labels.
func Storable(d driver.Data, t dtype.Type) error {
	switch {
	case t.Kind == dtype.Array:
		return Storable(d, *t.Elem)
	case t.Kind == dtype.Struct && d.Len(t) > 0:
		for i, f := range t.Fields {
			if f.Type.Plain() && !hasLabels(f.Type) {
				continue
			}
			if err := Storable(d.Field(t, i), f.Type); err != nil {
				return fmt.Errorf("field %q: %w", f.Name, err)
			}
		}
	case t.Labels != nil:
		return labelled(d, t)
	case t.Kind.IsString():
		for _, s := range d.Strings {
			if fault := textFault(s, t); fault != "" {
				return fmt.Errorf("the text %.40q %s", s, fault)
			}
		}
	}
	return nil
}

func hasLabels(t dtype.Type) bool {
	return t.Labels != nil || t.Elem != nil && hasLabels(*t.Elem) ||
		slices.ContainsFunc(t.Fields, func(f dtype.Field) bool { return hasLabels(f.Type) })
}

// labelled returns an error unless each number in d is a value of the enumeration t.
func labelled(d driver.Data, t dtype.Type) error {
	values := make([]int64, d.Len(t))
	wide := dtype.Type{Kind: t.Kind, Size: 8}
	if err := dtype.Convert(memory(reflect.ValueOf(values)), wide, d.Bytes, t, false); err != nil {
		return err
	}
	for _, v := range values {
		if !slices.ContainsFunc(t.Labels, func(l dtype.Label) bool { return l.Value == v }) {
			return fmt.Errorf("%d is no value of the enumeration %v", v, t.Labels[:min(len(t.Labels), 8)])
		}
	}
	return nil
}

func textFault(s string, t dtype.Type) string {
	if t.Kind == dtype.FixedBytes {
		switch {
		case len(s) > t.Size:
			return fmt.Sprintf("has %d bytes, and %s holds %d", len(s), t, t.Size)
		case strings.HasSuffix(s, "\x00"):
			return "ends in a NUL, which would be taken for padding"
		}
		return ""
	}
	switch {
	case strings.Contains(s, "\x00"):
		return "holds a NUL; raw bytes need the binary dtype"
	case !utf8.ValidString(s):
		return "is not valid UTF-8; raw bytes need the binary dtype"
	case t.Kind == dtype.FixedUnicode && utf8.RuneCountInString(s) > t.Size/4:
		return fmt.Sprintf("has %d characters, and %s holds %d", utf8.RuneCountInString(s), t, t.Size/4)
	}
	return ""
}
