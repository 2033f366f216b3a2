package dtype

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// numbers holds the types that NumPy, Zarr v3 and Go all call by one name.
var numbers = map[string]Type{
	"bool":  {Kind: Bool, Size: 1},
	"int8":  {Kind: Int, Size: 1},
	"int16": {Kind: Int, Size: 2},
	"int32": {Kind: Int, Size: 4},
	"int64": {Kind: Int, Size: 8},

	"uint8":  {Kind: Uint, Size: 1},
	"uint16": {Kind: Uint, Size: 2},
	"uint32": {Kind: Uint, Size: 4},
	"uint64": {Kind: Uint, Size: 8},

	"float16": {Kind: Float, Size: 2},
	"float32": {Kind: Float, Size: 4},
	"float64": {Kind: Float, Size: 8},

	"complex64":  {Kind: Complex, Size: 8},
	"complex128": {Kind: Complex, Size: 16},
}

// numberName returns the name of a Bool, Int, Uint, Float or Complex, or "".
func (t Type) numberName() string {
	bits := strconv.Itoa(t.Size * 8)
	switch t.Kind {
	case Bool:
		return "bool"
	case Int:
		return "int" + bits
	case Uint:
		return "uint" + bits
	case Float:
		return "float" + bits
	case Complex:
		return "complex" + bits
	}
	return ""
}

// FromName returns the type that stores a dtype of the schema language, such as
// "int16", "double", "text" or "binary". "int" and "uint" have 32 bits, as in
// language 2. It reports false for "numeric", which names no one type.
func FromName(schemaName string) (Type, bool) {
	switch schemaName {
	case "text", "utf", "utf8", "utf-8":
		return Type{Kind: Text, UTF8: true}, true
	case "ascii", "bytes", "isodatetime", "datetime":
		return Type{Kind: Text}, true
	case "binary":
		return Binary(), true
	case "short":
		schemaName = "int16"
	case "int":
		schemaName = "int32"
	case "long":
		schemaName = "int64"
	case "uint":
		schemaName = "uint32"
	case "float":
		schemaName = "float32"
	case "double":
		schemaName = "float64"
	case "float16", "complex64", "complex128":
		return Type{}, false
	}
	t, ok := numbers[schemaName]
	return t, ok
}

// Satisfies reports whether data of type t is valid where a schema asks for the
// named dtype. A width is a minimum within its family, and byte order is free.
// Every kind of string passes for every kind of text, because writers mark the
// character set unreliably, and uint8 passes for "binary". Anything satisfies "".
func (t Type) Satisfies(schemaDType string) bool {
	switch schemaDType {
	case "":
		return true
	case "numeric":
		return t.Kind == Int || t.Kind == Uint || t.Kind == Float && t.Size >= 4
	}
	least, ok := FromName(schemaDType)
	switch {
	case !ok:
		return false
	case least.Kind == Text:
		return t.Kind.IsString()
	case least.Kind == Opaque:
		return t.Kind == Opaque || t.Kind == Uint && t.Size == 1
	}
	return t.Kind == least.Kind && t.Size >= least.Size
}

// String names the type for people: "int16", "big-endian float32", "text",
// "binary", "|S8", "datetime64[ns]" or "{x float32, label text}". Names that
// come from a file are quoted unless they are plain words.
func (t Type) String() string {
	order := ""
	if t.BigEndian {
		order = "big-endian "
	}
	switch t.Kind {
	case Bool, Int, Uint, Float, Complex:
		if len(t.Labels) > 0 {
			return "enum of " + order + t.numberName()
		}
		return order + t.numberName()
	case Text:
		if t.UTF8 {
			return "text"
		}
		return "ascii"
	case FixedBytes, FixedUnicode, Opaque:
		if t.Equal(Binary()) {
			return "binary"
		}
		return t.Typestr()
	case Datetime, Timedelta:
		if t.Unit == "" {
			return order + timeNames[t.Kind]
		}
		return order + timeNames[t.Kind] + "[" + t.Unit + "]"
	case Reference:
		if t.Region {
			return "region reference"
		}
		return "reference"
	case Struct:
		fields := make([]string, len(t.Fields))
		for i, f := range t.Fields {
			fields[i] = plainWord(f.Name) + " " + f.Type.String()
		}
		return "{" + strings.Join(fields, ", ") + "}"
	case Array:
		return strings.ReplaceAll(fmt.Sprint(t.Dims), " ", "][") + t.Elem.String()
	case Sequence:
		return "[]" + t.Elem.String()
	case Other:
		return "unsupported type " + strconv.Quote(t.Tag)
	}
	return "invalid"
}

var timeNames = map[Kind]string{Datetime: "datetime64", Timedelta: "timedelta64"}

func plainWord(s string) string {
	odd := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	if s == "" || strings.ContainsFunc(s, odd) {
		return strconv.Quote(s)
	}
	return s
}

// HDF5Name returns the HDF5 type that stores t, on one line in the words of
// h5dump: "H5T_STD_I16LE", or "H5T_OPAQUE { ... }". It is "" for Other.
func (t Type) HDF5Name() string {
	order := "LE"
	if t.BigEndian {
		order = "BE"
	}
	switch t.Kind {
	case Bool:
		return Type{Kind: Int, Size: 1, Labels: []Label{{"FALSE", 0}, {"TRUE", 1}}}.HDF5Name()
	case Int, Uint:
		return t.hdf5Integer(order)
	case Float:
		return fmt.Sprintf("H5T_IEEE_F%d%s", t.Size*8, order)
	case Complex:
		part := Type{Kind: Float, Size: t.Size / 2, BigEndian: t.BigEndian}
		return Type{Kind: Struct, Fields: []Field{{"r", part}, {"i", part}}}.HDF5Name()
	case Text, FixedBytes, FixedUnicode:
		return t.hdf5String()
	case Opaque:
		return fmt.Sprintf("H5T_OPAQUE { OPAQUE_TAG %q; OPAQUE_SIZE %d; }", t.Tag, t.Size)
	case Datetime, Timedelta:
		return Type{Kind: Opaque, Size: 8, Tag: "NUMPY:" + t.Typestr()}.HDF5Name()
	case Reference:
		if t.Region {
			return "H5T_REFERENCE { H5T_STD_REF_DSETREG }"
		}
		return "H5T_REFERENCE { H5T_STD_REF_OBJECT }"
	case Struct:
		var fields strings.Builder
		for _, f := range t.Fields {
			fmt.Fprintf(&fields, "%s %q; ", f.Type.HDF5Name(), f.Name)
		}
		return "H5T_COMPOUND { " + fields.String() + "}"
	case Array:
		return "H5T_ARRAY { " + strings.ReplaceAll(fmt.Sprint(t.Dims), " ", "][") + " " + t.Elem.HDF5Name() + " }"
	case Sequence:
		return "H5T_VLEN { " + t.Elem.HDF5Name() + " }"
	}
	return ""
}

func (t Type) hdf5Integer(order string) string {
	name := fmt.Sprintf("H5T_STD_%c%d%s", unicode.ToUpper(rune(letters[t.Kind])), t.Size*8, order)
	if len(t.Labels) == 0 {
		return name
	}
	var labels strings.Builder
	for _, l := range t.Labels {
		fmt.Fprintf(&labels, "%q %d; ", l.Name, l.Value)
	}
	return "H5T_ENUM { " + name + "; " + labels.String() + "}"
}

func (t Type) hdf5String() string {
	size, pad, charset := "H5T_VARIABLE", "NULLTERM", "ASCII"
	if t.Kind == FixedBytes {
		size, pad = strconv.Itoa(t.Size), "NULLPAD"
	}
	if t.UTF8 || t.Kind == FixedUnicode {
		charset = "UTF8"
	}
	return fmt.Sprintf("H5T_STRING { STRSIZE %s; STRPAD H5T_STR_%s; CSET H5T_CSET_%s; CTYPE H5T_C_S1; }", size, pad, charset)
}
