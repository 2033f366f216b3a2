package schema

import (
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
)

// RestoreWidth gives the numbers of a Widthless attribute, such as one from
// JSON, the type that m declares. It changes no value: numbers that need more
// room get the narrowest wider type that has it, unless dtype_numpy pins theirs.
// Where no such type holds them, a is returned as it is. m may be nil.
func (m *Member) RestoreWidth(a driver.Attr) driver.Attr {
	if !a.Widthless || m == nil {
		return a
	}
	t, ok := dtype.FromName(m.DType)
	canWiden := t.Kind == dtype.Int || t.Kind == dtype.Uint || t.Kind == dtype.Float
	if m.Numpy != "" && m.DType != "binary" {
		pin, err := dtype.Parse(m.Numpy)
		t, ok, canWiden = pin, err == nil, false
	}
	count := a.Data.Len(a.Type)
	// JSON may spell the float 1.0 as 1, but never the integer 1 as 1.0.
	wrongKind := t.Kind == dtype.Bool || a.Type.Kind == dtype.Float && t.Kind != dtype.Float && t.Kind != dtype.Complex
	for ok && (count == 0 || !wrongKind) {
		data := driver.NewData(t, count)
		if slices.Contains(a.Shape, 0) || dtype.Convert(data.Bytes, t, a.Data.Bytes, a.Type, false) == nil {
			a.Type, a.Data, a.Widthless = t, data, false
			break
		}
		t.Size *= 2
		ok = canWiden && t.Size <= 8
	}
	return a
}
