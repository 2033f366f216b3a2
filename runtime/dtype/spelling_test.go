package dtype_test

import (
	"encoding/json"
	"errors"
	"math"
	"reflect"
	"strings"
	"testing"
	"unicode"

	"github.com/hdmfgen/hdmfgen/runtime/dtype/dtypejson"

	"pgregory.net/rapid"

	"github.com/hdmfgen/hdmfgen/runtime/dtype"
)

func decoded(t interface{ Fatal(...any) }, text string) (v any) {
	if err := json.Unmarshal([]byte(text), &v); err != nil {
		t.Fatal(err)
	}
	return v
}

func TestSpellings(t *testing.T) {
	for _, c := range []struct{ typestr, name, goType, zarr, hdf5 string }{
		{"|b1", "bool", "bool", `"bool"`, `H5T_ENUM { H5T_STD_I8LE; "FALSE" 0; "TRUE" 1; }`},
		{"<i2", "int16", "int16", `"int16"`, "H5T_STD_I16LE"},
		{">u8", "big-endian uint64", "uint64", `"uint64"`, "H5T_STD_U64BE"},
		{"<f2", "float16", "dtype.Float16", `"float16"`, "H5T_IEEE_F16LE"},
		{">c8", "big-endian complex64", "complex64", `"complex64"`, `H5T_COMPOUND { H5T_IEEE_F32BE "r"; H5T_IEEE_F32BE "i"; }`},
		{"|S5", "|S5", "string", `"length_bytes":5},"name":"null_terminated_bytes"`, "STRSIZE 5; STRPAD H5T_STR_NULLPAD; CSET H5T_CSET_ASCII"},
		{"<U5", "<U5", "string", `"length_bytes":20},"name":"fixed_length_utf32"`, "STRSIZE H5T_VARIABLE; STRPAD H5T_STR_NULLTERM; CSET H5T_CSET_UTF8"},
		{"|V1", "|V1", "uint8", `"raw_bytes"`, `OPAQUE_TAG ""; OPAQUE_SIZE 1`},
		{"|V16", "|V16", "[16]uint8", `"length_bytes":16},"name":"raw_bytes"`, "OPAQUE_SIZE 16"},
		{"<M8[10ms]", "datetime64[10ms]", "dtype.Datetime64", `"scale_factor":10,"unit":"ms"},"name":"numpy.datetime64"`, `"NUMPY:<M8[10ms]"`},
		{">m8[s]", "big-endian timedelta64[s]", "dtype.Timedelta64", `"numpy.timedelta64"`, `"NUMPY:>m8[s]"`},
	} {
		typ := mustParse(c.typestr)
		zarr, _ := typ.ZarrV3()
		if typ.Typestr() != c.typestr || typ.String() != c.name || typ.GoType().String() != c.goType ||
			!strings.Contains(asJSON(t, zarr), c.zarr) || !strings.Contains(typ.HDF5Name(), c.hdf5) {
			t.Errorf("got %s, %v, %v, %s, %s; want %v", typ.Typestr(), typ, typ.GoType(), asJSON(t, zarr), typ.HDF5Name(), c)
		}
	}
}

func TestParseGivesTheCure(t *testing.T) {
	for wrong, want := range map[string]string{
		"float64": "write `<f8`", "np.uint8": "write `|u1`", "f4": "write `<f4`", "=i2": "write `<i2`",
		"|f8": "write `<f8`", "!u4": "write `>u4`", "<f64": "write `<f8`", "<F8": "write `<f8`", "double": "write `<f8`",
		" <f8\n": "write `<f8`", "datetime64[ns]": "write `<M8[ns]`", "a5": "write `|S5`", "<f08": "write `<f8`",
		"<f3": "2, 4 or 8", "<t4": "no kind `t`", "xx<f8yy": "a byte order", "": "a byte order", "<M8[sec]": `no unit "sec"`,
		"<f8[s]": "take a unit", "|S2147483648": "limited to", "<U": "size is missing",
	} {
		_, err := dtype.Parse(wrong)
		if err == nil || !strings.Contains(err.Error(), want) || errors.Is(err, errors.ErrUnsupported) {
			t.Errorf("%q: got %v, want %q", wrong, err, want)
		}
	}
	for _, real := range strings.Fields("<f16 <f12 >c32 |O |O8 <U0 |S0 |V0 <M8 <m8[generic]") {
		if _, err := dtype.Parse(real); !errors.Is(err, errors.ErrUnsupported) {
			t.Errorf("%q: got %v, want it unsupported", real, err)
		}
	}
}

func TestDescrRoundTrips(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.OneOf(scalars, structs(2, true)).Draw(t, "type")
		got, err := dtypejson.FromDescr(decoded(t, asJSON(t, dtypejson.Descr(want))))
		if err != nil || !got.Equal(want) {
			t.Fatalf("got %v, %v", got, err)
		}
	})
}

func littleEndian(t dtype.Type) dtype.Type {
	t.BigEndian = false
	t.Fields = append([]dtype.Field(nil), t.Fields...)
	for i := range t.Fields {
		t.Fields[i].Type = littleEndian(t.Fields[i].Type)
	}
	return t
}

func TestZarrNameRoundTrips(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		typ := rapid.OneOf(scalars, structs(2, false)).Draw(t, "type")
		name, ok := typ.ZarrV3()
		got, err := dtypejson.FromZarrV3(decoded(t, asJSON(t, name)))
		if !ok || err != nil || !got.Equal(littleEndian(typ)) {
			t.Fatalf("%v: got %v, %v", name, got, err)
		}
	})
}

func TestGoTypeRoundTrips(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		goType := scalars.Draw(t, "type").GoType()
		if back, ok := dtype.FromGo(goType); !ok || back.GoType() != goType {
			t.Fatalf("%v comes back as %v", goType, back)
		}
	})
	for _, v := range []any{nil, []byte{}, [0]byte{}, [2]int8{}, struct{}{}, uintptr(0)} {
		if got, ok := dtype.FromGo(reflect.TypeOf(v)); ok {
			t.Errorf("%T is taken for %v", v, got)
		}
	}
}

func TestBadStructuredTypes(t *testing.T) {
	deep := strings.Repeat(`[["a",`, 40) + `"<f8"` + strings.Repeat(`]]`, 40)
	for descr, want := range map[string]string{
		`8`: "a type is a typestr", `[]`: "at least one field", `["<f8"]`: "field 1: write [name",
		`[["", "|V4"]]`: "field 1 needs a name", `[["a","<f8"],["a","<f8"]]`: `two fields are named "a"`,
		`[["a","float32"]]`: "field \"a\": \"float32\" is not a NumPy typestr: write `<f4`",
		`[["a","<f8",[0]]]`: "positive whole", `[["a","<f8",[1.5]]]`: "positive whole",
		`[["a","<f8",[65536,65536]]]`: "limited to", `[["a","|V2147483647"],["b","|u1"]]`: "limited to",
		deep: "limit of 32",
	} {
		if _, err := dtypejson.FromDescr(decoded(t, descr)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s: got %v, want %q", descr, err, want)
		}
	}
}

func TestFromZarrV3(t *testing.T) {
	for dataType, want := range map[string]string{
		`"r24"`: "|V3", `"string"`: "text", `"bytes"`: "ascii", `{"name":"int8"}`: "int8",
		`{"name":"structured","configuration":{"fields":[["a b","float32"]]}}`: `{"a b" float32}`,
		`"r12"`: "not supported", `"bfloat16"`: "not supported", `{}`: "a data type is a name",
		`{"name":"raw_bytes"}`: "length_bytes must be",
		`{"name":"fixed_length_utf32","configuration":{"length_bytes":6}}`:           "multiple of 4",
		`{"name":"numpy.datetime64","configuration":{"unit":"2s","scale_factor":1}}`: "belongs in scale_factor",
		`{"name":"struct","configuration":{"fields":[["a","string"]]}}`:              "fixed size",
	} {
		typ, err := dtypejson.FromZarrV3(decoded(t, dataType))
		if err == nil && typ.String() != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, %v; want %q", dataType, typ, err, want)
		}
	}
}

func TestSatisfies(t *testing.T) {
	for name, c := range map[string]struct{ yes, no string }{
		"int16":   {"<i2 >i2 <i8", "|i1 <u2 <f4"},
		"uint":    {"<u4 <u8", "<u2 <i8"},
		"float":   {"<f4 >f8", "<f2 <i4 <c8"},
		"numeric": {"|u1 <i8 <f4", "<f2 <c8 |b1 <M8[s]"},
		"text":    {"|S3 <U3", "|V3 |u1"},
		"binary":  {"|V1 |V16 |u1", "|S1 |i1"},
		"bool":    {"|b1", "|u1"},
		"":        {"<f2 <m8[s]", ""},
		"float16": {"", "<f2"},
	} {
		for want, typestrs := range map[bool]string{true: c.yes, false: c.no} {
			for typestr := range strings.FieldsSeq(typestrs) {
				if mustParse(typestr).Satisfies(name) != want {
					t.Errorf("%s satisfies %q: want %v", typestr, name, want)
				}
			}
		}
	}
}

func TestCount(t *testing.T) {
	for _, c := range []struct {
		shape []int
		want  int // -1 for an error
	}{
		{nil, 1}, {[]int{3, 4}, 12}, {[]int{3, 0}, 0}, {[]int{math.MaxInt / 8}, math.MaxInt / 8},
		{[]int{-1}, -1}, {[]int{math.MaxInt/8 + 1}, -1}, {[]int{0, math.MaxInt, math.MaxInt}, -1},
		{make([]int, dtype.MaxRank+1), -1},
	} {
		got, err := dtype.Count(c.shape, 8)
		if (err != nil) != (c.want < 0) || err == nil && got != c.want {
			t.Errorf("%v: got %d, %v; want %d", c.shape, got, err, c.want)
		}
	}
}

func FuzzTypestr(f *testing.F) {
	for _, seed := range []string{
		"<f8", ">M8[25μs]", "|S16", "np.float64", "<f16", "xx<f8yy",
		`[["a","<f8",[2,3]],["b",[["c","|V2"]]]]`,
		`{"name":"struct","configuration":{"fields":[{"name":"a","data_type":"r16"}]}}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var value any
		if json.Unmarshal([]byte(text), &value) != nil {
			value = text
		}
		for _, read := range []func(any) (dtype.Type, error){dtypejson.FromDescr, dtypejson.FromZarrV3} {
			typ, err := read(value)
			if err != nil {
				if strings.ContainsFunc(err.Error(), unicode.IsControl) {
					t.Errorf("the message holds a control character: %q", err)
				}
				if m := suggestion.FindStringSubmatch(err.Error()); m != nil && mustParse(m[1]).Typestr() != m[1] {
					t.Errorf("the cure is not canonical: %v", err)
				}
			} else if typ.Kind != dtype.Text {
				if again, err := dtypejson.FromDescr(dtypejson.Descr(typ)); err != nil || !again.Equal(typ) || typ.ItemSize() <= 0 {
					t.Errorf("%v of %d bytes comes back as %v, %v", typ, typ.ItemSize(), again, err)
				}
			}
		}
	})
}
