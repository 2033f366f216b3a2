package drivertest

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
)

// sample is four elements of one type. Its references lead to /target and to
// /grid, a dataset of 4 by 5.
type sample struct {
	name string
	typ  dtype.Type
	data driver.Data
	// dataset and attr say where every backend must take it.
	dataset, attr bool
}

func samples() []sample {
	of := func(kind dtype.Kind, size int) dtype.Type { return dtype.Type{Kind: kind, Size: size} }
	big := func(t dtype.Type) dtype.Type { t.BigEndian = true; return t }
	fields := func(types ...dtype.Type) dtype.Type {
		t := dtype.Type{Kind: dtype.Struct}
		for i, ft := range types {
			t.Fields = append(t.Fields, dtype.Field{Name: string(rune('z' - i)), Type: ft})
		}
		return t
	}
	parts := func(d ...driver.Data) driver.Data { return driver.Data{Fields: d} }
	lists := func(d ...driver.Data) driver.Data { return driver.Data{Lists: d} }
	words, ascii := texts("", "μV ✓", "two\nlines", "x"), texts("abcde", "", "a b ", "z")
	refs, shorts := texts("/target", "/grid", "/", "/target"), numbers[int16](1, -2, 3, -4)
	all := []sample{
		{"bool", of(dtype.Bool, 1), numbers[uint8](1, 0, 0, 1), true, true},
		{"int8", of(dtype.Int, 1), numbers[int8](math.MinInt8, -1, 0, math.MaxInt8), true, true},
		{"int16", int16Type, numbers[int16](math.MinInt16, -1, 0, math.MaxInt16), true, true},
		{"int32", of(dtype.Int, 4), numbers[int32](math.MinInt32, -1, 0, math.MaxInt32), true, true},
		{"int64", of(dtype.Int, 8), numbers[int64](math.MinInt64, -1, 0, math.MaxInt64), true, true},
		{"uint8", of(dtype.Uint, 1), numbers[uint8](2, 1, 0, math.MaxUint8), true, true},
		{"uint16", of(dtype.Uint, 2), numbers[uint16](2, 1, 0, math.MaxUint16), true, true},
		{"uint32", of(dtype.Uint, 4), numbers[uint32](2, 1, 0, math.MaxUint32), true, true},
		{"uint64", of(dtype.Uint, 8), numbers[uint64](2, 1, 0, math.MaxUint64), true, true},
		{"float32", of(dtype.Float, 4), numbers[float32](0.5, -1, 0, 1024.25), true, true},
		{"float64", of(dtype.Float, 8), numbers(0.1, 1, math.Inf(-1), math.MaxFloat64), true, true},
		{"text", textType, words, true, true},
		{"ascii", dtype.Type{Kind: dtype.Text}, ascii, true, true},
		{"fixed-bytes", of(dtype.FixedBytes, 5), ascii, true, true},
		{"fixed-utf8", dtype.Type{Kind: dtype.FixedBytes, Size: 9, UTF8: true}, words, true, true},
		{"fixed-unicode", of(dtype.FixedUnicode, 36), words, true, true},
		{"reference", referenceType, refs, true, false},
		{"null-reference", referenceType, texts("", "/target", "", ""), false, false},
		{"row", fields(int16Type, textType, referenceType), parts(shorts, words, refs), true, false},
		{"nested-row", fields(fields(textType, int16Type), of(dtype.FixedBytes, 5)), parts(parts(words, shorts), ascii), false, false},
		{"enum", dtype.Type{Kind: dtype.Int, Size: 2, Labels: []dtype.Label{{Name: "off", Value: -2}, {Name: "on", Value: 300}}},
			numbers[int16](300, -2, -2, 300), false, false},
		{"text-array", dtype.Type{Kind: dtype.Array, Elem: &textType, Dims: []int{2}},
			texts("a", "b", "", "d", "e", "f", "g", "é"), false, false},
		{"sequence", dtype.Type{Kind: dtype.Sequence, Elem: &int16Type},
			lists(shorts, driver.Data{}, numbers[int16](7), shorts), false, false},
		{"reference-sequence", dtype.Type{Kind: dtype.Sequence, Elem: &referenceType},
			lists(refs, driver.Data{}, texts("/grid"), texts("")), false, false},
		{"region", dtype.Type{Kind: dtype.Reference, Region: true}, texts(
			"/grid\x00"+`{"blocks":[[[0,1],[2,3]],[[3,0],[4,5]]]}`, "/grid\x00"+`{"points":[[3,4],[0,0]]}`, "/grid", ""), false, false},
	}
	for _, p := range []struct {
		name    string
		typ     dtype.Type
		dataset bool
	}{
		{"float16", of(dtype.Float, 2), true},
		{"complex64", of(dtype.Complex, 8), true},
		{"complex128", of(dtype.Complex, 16), true},
		{"big-int32", big(of(dtype.Int, 4)), true},
		{"big-float16", big(of(dtype.Float, 2)), true},
		{"big-float64", big(of(dtype.Float, 8)), true},
		{"big-complex64", big(of(dtype.Complex, 8)), true},
		{"binary", dtype.Binary(), true},
		{"opaque", of(dtype.Opaque, 3), true},
		{"tagged", dtype.Type{Kind: dtype.Opaque, Size: 2, Tag: "image/png"}, false},
		{"datetime", dtype.Type{Kind: dtype.Datetime, Size: 8, Unit: "ns"}, true},
		{"timedelta", big(dtype.Type{Kind: dtype.Timedelta, Size: 8, Unit: "10ms"}), true},
		{"struct", fields(of(dtype.Uint, 1), of(dtype.Float, 8), int16Type), true},
		{"array", dtype.Type{Kind: dtype.Array, Elem: &int16Type, Dims: []int{2, 3}}, false},
	} {
		all = append(all, sample{p.name, p.typ, pattern(4 * p.typ.ItemSize()), p.dataset, false})
	}
	return all
}

// pattern returns n bytes that are finite when read as floats of any width.
func pattern(n int) driver.Data {
	b := make([]byte, n)
	for i := range b {
		b[i] = byte(i * 7 % 113)
	}
	return driver.Data{Bytes: b}
}

func numbers[T any](values ...T) driver.Data {
	b, err := binary.Append(nil, binary.LittleEndian, values)
	if err != nil {
		panic(err)
	}
	return driver.Data{Bytes: b}
}

func texts(values ...string) driver.Data { return driver.Data{Strings: values} }

func equal(a, b driver.Data) bool {
	return bytes.Equal(a.Bytes, b.Bytes) && slices.Equal(a.Strings, b.Strings) &&
		slices.EqualFunc(a.Fields, b.Fields, equal) && slices.EqualFunc(a.Lists, b.Lists, equal)
}

func show(d driver.Data) string { return fmt.Sprintf("%q", d) }

// same reports whether got, of type gotType, is what a backend may give back
// for want, of type wantType.
func (b Backend) same(gotType dtype.Type, got driver.Data, wantType dtype.Type, want driver.Data) bool {
	switch {
	case gotType.Equal(wantType), wantType.Kind == dtype.FixedUnicode:
		return equal(got, want)
	case b.Exact:
		return false
	case equal(got, want) && gotType.BigEndian == wantType.BigEndian:
		return true
	case !gotType.Plain() || !wantType.Plain():
		return false
	}
	if wantType.Kind == dtype.Opaque && wantType.Size == 1 {
		wantType = dtype.Type{Kind: dtype.Uint, Size: 1}
	}
	converted := driver.NewData(wantType, got.Len(gotType))
	return dtype.Convert(converted.Bytes, wantType, got.Bytes, gotType, false) == nil && equal(converted, want)
}
