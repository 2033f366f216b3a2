package dtypejson

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/dtype"
)

var zarrNumbers = map[string]string{
	"bool": "|b1", "int8": "|i1", "int16": "<i2", "int32": "<i4", "int64": "<i8",
	"uint8": "|u1", "uint16": "<u2", "uint32": "<u4", "uint64": "<u8",
	"float16": "<f2", "float32": "<f4", "float64": "<f8", "complex64": "<c8", "complex128": "<c16",
}

// FromZarrV3 is the reverse of [dtype.Type.ZarrV3]. It takes decoded JSON and returns
// a little-endian type. It also reads the raw types "r8", "r16" and so on, and
// "bytes", which becomes ASCII Text. The error for an unknown name matches
// [errors.ErrUnsupported].
func FromZarrV3(dataType any) (dtype.Type, error) { return fromZarrV3(dataType, 0) }

func fromZarrV3(dataType any, depth int) (dtype.Type, error) {
	name, _ := dataType.(string)
	var configuration map[string]any
	if object, ok := dataType.(map[string]any); ok {
		name, _ = object["name"].(string)
		configuration, _ = object["configuration"].(map[string]any)
	}
	if name == "" {
		return dtype.Type{}, errors.New("a data type is a name, or an object with a name")
	}
	t, err := zarrNamed(name, configuration, depth)
	if err != nil {
		return dtype.Type{}, fmt.Errorf("data type %.60q: %w", name, err)
	}
	return t, nil
}

func zarrNamed(name string, configuration map[string]any, depth int) (dtype.Type, error) {
	switch name {
	case "string":
		return dtype.Type{Kind: dtype.Text, UTF8: true}, nil
	case "bytes", "variable_length_bytes":
		return dtype.Type{Kind: dtype.Text}, nil
	case "numpy.datetime64":
		return zarrTime("<M8", configuration)
	case "numpy.timedelta64":
		return zarrTime("<m8", configuration)
	case "null_terminated_bytes":
		return zarrSized(dtype.FixedBytes, configuration)
	case "fixed_length_utf32":
		return zarrSized(dtype.FixedUnicode, configuration)
	case "raw_bytes":
		return zarrSized(dtype.Opaque, configuration)
	case "struct", "structured":
		fields, _ := configuration["fields"].([]any)
		return structOf(fields, depth, zarrField)
	}
	if typestr, ok := zarrNumbers[name]; ok {
		return dtype.Parse(typestr)
	}
	if digits, ok := strings.CutPrefix(name, "r"); ok {
		if bits, err := strconv.ParseUint(digits, 10, 31); err == nil && bits > 0 && bits%8 == 0 {
			return dtype.Type{Kind: dtype.Opaque, Size: int(bits / 8)}, nil
		}
	}
	return dtype.Type{}, fmt.Errorf("not supported: %w", errors.ErrUnsupported)
}

func zarrSized(kind dtype.Kind, configuration map[string]any) (dtype.Type, error) {
	size, ok := positive(configuration["length_bytes"])
	if !ok {
		return dtype.Type{}, fmt.Errorf("length_bytes must be a whole number from 1 to %d", maxItemSize)
	}
	if kind == dtype.FixedUnicode && size%4 != 0 {
		return dtype.Type{}, errors.New("length_bytes must be a multiple of 4")
	}
	return dtype.Type{Kind: kind, Size: size}, nil
}

func zarrTime(typestr string, configuration map[string]any) (dtype.Type, error) {
	unit, _ := configuration["unit"].(string)
	scale, ok := positive(configuration["scale_factor"])
	if !ok {
		return dtype.Type{}, errors.New("scale_factor must be a positive whole number")
	}
	if strings.ContainsAny(unit, "0123456789") {
		return dtype.Type{}, errors.New("a multiple of the unit belongs in scale_factor")
	}
	return dtype.Parse(fmt.Sprintf("%s[%d%s]", typestr, scale, unit))
}

// zarrField reads a field of "struct", or the pair that "structured" has instead.
func zarrField(entry any, depth int) (f dtype.Field, err error) {
	var name, dataType any
	if object, ok := entry.(map[string]any); ok {
		name, dataType = object["name"], object["data_type"]
	} else if pair, ok := entry.([]any); ok && len(pair) == 2 {
		name, dataType = pair[0], pair[1]
	}
	f.Name, _ = name.(string)
	if f.Type, err = fromZarrV3(dataType, depth); err == nil && f.Type.Kind == dtype.Text {
		err = errors.New("a field must have a fixed size")
	}
	return f, err
}
