package dtype

import "reflect"

var goNumbers = map[string]reflect.Type{
	"bool": reflect.TypeFor[bool](),
	"int8": reflect.TypeFor[int8](), "int16": reflect.TypeFor[int16](),
	"int32": reflect.TypeFor[int32](), "int64": reflect.TypeFor[int64](),
	"uint8": reflect.TypeFor[uint8](), "uint16": reflect.TypeFor[uint16](),
	"uint32": reflect.TypeFor[uint32](), "uint64": reflect.TypeFor[uint64](),
	"float16": reflect.TypeFor[Float16](), "float32": reflect.TypeFor[float32](), "float64": reflect.TypeFor[float64](),
	"complex64": reflect.TypeFor[complex64](), "complex128": reflect.TypeFor[complex128](),
}

// GoType returns the Go type of one element, or nil for a Reference, an Other
// and types made of other types. Every kind of string is a Go string, and an
// Opaque is a byte, or an array of them.
func (t Type) GoType() reflect.Type {
	switch t.Kind {
	case Text, FixedBytes, FixedUnicode:
		return reflect.TypeFor[string]()
	case Opaque:
		if t.Size == 1 {
			return reflect.TypeFor[byte]()
		}
		return reflect.ArrayOf(t.Size, reflect.TypeFor[byte]())
	case Datetime:
		return reflect.TypeFor[Datetime64]()
	case Timedelta:
		return reflect.TypeFor[Timedelta64]()
	}
	return goNumbers[t.numberName()]
}

// FromGo returns the little-endian type that holds values of a Go type exactly:
// a bool, number, string or array of bytes, or a type defined as one.
// [Datetime64] and [Timedelta64] give a type with no Unit, which the caller
// must supply before storing it.
func FromGo(g reflect.Type) (Type, bool) {
	switch g {
	case nil:
		return Type{}, false
	case reflect.TypeFor[Float16]():
		return Type{Kind: Float, Size: 2}, true
	case reflect.TypeFor[Datetime64]():
		return Type{Kind: Datetime, Size: 8}, true
	case reflect.TypeFor[Timedelta64]():
		return Type{Kind: Timedelta, Size: 8}, true
	}
	size := int(g.Size())
	switch g.Kind() {
	case reflect.Bool:
		return Type{Kind: Bool, Size: size}, true
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		return Type{Kind: Int, Size: size}, true
	case reflect.Uint, reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64:
		return Type{Kind: Uint, Size: size}, true
	case reflect.Float32, reflect.Float64:
		return Type{Kind: Float, Size: size}, true
	case reflect.Complex64, reflect.Complex128:
		return Type{Kind: Complex, Size: size}, true
	case reflect.String:
		return Type{Kind: Text, UTF8: true}, true
	case reflect.Array:
		if g.Elem().Kind() == reflect.Uint8 && size > 0 {
			return Type{Kind: Opaque, Size: size}, true
		}
	}
	return Type{}, false
}
