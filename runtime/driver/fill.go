package driver

import (
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/dtype"
)

// FillValue returns the fill value, whichever field has it, or the zero Data.
func (s *Storage) FillValue() Data {
	if s.FillData != nil {
		return *s.FillData
	}
	return Data{Bytes: s.Fill}
}

// SetFill puts one element of type t in the field that suits it. It leaves out one
// that is zero, or whose type has references.
func (s *Storage) SetFill(t dtype.Type, value Data) {
	s.Fill, s.FillData = nil, nil
	switch {
	case value.isZero() || t.Contains(dtype.Reference):
	case t.Plain():
		s.Fill = value.Bytes
	default:
		s.FillData = new(value)
	}
}

func (d Data) isZero() bool {
	return !slices.ContainsFunc(d.Bytes, func(b byte) bool { return b != 0 }) &&
		!slices.ContainsFunc(d.Strings, func(s string) bool { return s != "" }) &&
		!slices.ContainsFunc(d.Fields, func(field Data) bool { return !field.isZero() }) &&
		!slices.ContainsFunc(d.Lists, func(l Data) bool { return len(l.Bytes)+len(l.Strings)+len(l.Lists) > 0 || !l.isZero() })
}
