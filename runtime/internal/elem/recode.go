package elem

import (
	"fmt"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
)

func isNumber(t dtype.Type) bool {
	return t.Kind == dtype.Bool || t.Kind == dtype.Int || t.Kind == dtype.Uint ||
		t.Kind == dtype.Float || t.Kind == dtype.Complex
}

func isTime(t dtype.Type) bool { return t.Kind == dtype.Datetime || t.Kind == dtype.Timedelta }

// IsByte reports whether t is a raw byte, opaque or not.
func IsByte(t dtype.Type) bool {
	return t.Size == 1 && (t.Kind == dtype.Opaque || t.Kind == dtype.Uint)
}

func sameBlock(a, b dtype.Type) bool {
	return a.Kind == dtype.Array && b.Kind == dtype.Array && slices.Equal(a.Dims, b.Dims)
}

func fieldIndex(t dtype.Type, name string) int {
	return slices.IndexFunc(t.Fields, func(f dtype.Field) bool { return f.Name == name })
}

func mismatch(from, to dtype.Type) error { return fmt.Errorf("%s cannot be converted to %s", from, to) }

// Recode converts d from one stored type to another. The result may be d.
func Recode(d driver.Data, from, to dtype.Type, round bool) (driver.Data, error) {
	switch {
	case from.Equal(to), from.Kind.IsString() && to.Kind.IsString(), from.Kind == dtype.Reference && to.Kind == dtype.Reference,
		IsByte(from) && IsByte(to):
		return d, nil
	case d.Len(from) == 0:
		return driver.NewData(to, 0), nil
	case sameBlock(from, to):
		return Recode(d, *from.Elem, *to.Elem, round)
	case from.Kind == dtype.Struct && to.Kind == dtype.Struct && len(from.Fields) == len(to.Fields):
		return recodeFields(d, from, to, round)
	case !convertible(from, to):
		return d, mismatch(from, to)
	}
	out := driver.NewData(to, d.Len(from))
	return out, convert(out.Bytes, to, d.Bytes, from, round)
}

// Convertible reports whether Recode can turn some values of one simple type
// into the other.
func Convertible(from, to dtype.Type) bool {
	return convertible(from, to) || from.Kind.IsString() && to.Kind.IsString()
}

func convertible(from, to dtype.Type) bool {
	return (isNumber(from) || IsByte(from)) && isNumber(to) || IsByte(from) && IsByte(to) ||
		from.Kind == to.Kind && from.Size == to.Size && (isTime(from) || from.Kind == dtype.Opaque)
}

func convert(dst []byte, to dtype.Type, src []byte, from dtype.Type, round bool) error {
	// A Go count has no unit of its own: it is in that of the array.
	if from.Unit == "" || to.Unit == "" {
		from.Unit, to.Unit = from.Unit+to.Unit, from.Unit+to.Unit
	}
	if IsByte(from) && isNumber(to) {
		from = dtype.Type{Kind: dtype.Uint, Size: 1}
	}
	return dtype.Convert(dst, to, src, from, round)
}

func recodeFields(d driver.Data, from, to dtype.Type, round bool) (driver.Data, error) {
	columns := make([]driver.Data, len(to.Fields))
	for i, f := range to.Fields {
		at := fieldIndex(from, f.Name)
		if at < 0 {
			return d, mismatch(from, to)
		}
		var err error
		if columns[i], err = Recode(d.Field(from, at), from.Fields[at].Type, f.Type, round); err != nil {
			return d, fmt.Errorf("field %q: %w", f.Name, err)
		}
	}
	return driver.JoinFields(to, columns), nil
}
