package dtype

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// sizedNames are the Zarr v3 types that are configured by their length in bytes.
var sizedNames = map[Kind]string{
	FixedBytes: "null_terminated_bytes", FixedUnicode: "fixed_length_utf32", Opaque: "raw_bytes",
}

// ZarrV3 returns the type's data_type in Zarr v3, ready for encoding as JSON: a
// name such as "int16", or an object with a name and a configuration. Byte
// order is no part of it. It reports false for a type that Zarr v3 lacks.
func (t Type) ZarrV3() (any, bool) {
	switch t.Kind {
	case Bool, Int, Uint, Float, Complex:
		_, ok := numberNamed(t.numberName())
		return t.numberName(), ok
	case Text:
		return "string", true
	case FixedBytes, FixedUnicode, Opaque:
		return configured(sizedNames[t.Kind], map[string]any{"length_bytes": t.Size}), true
	case Datetime, Timedelta:
		if s, err := parseUnit(t.Unit); err == nil {
			return configured("numpy."+timeNames[t.Kind], map[string]any{"unit": s.base, "scale_factor": s.scale}), true
		}
	case Struct:
		fields := make([]any, len(t.Fields))
		for i, f := range t.Fields {
			dataType, ok := f.Type.ZarrV3()
			if !ok || f.Type.Kind == Text {
				return nil, false
			}
			fields[i] = map[string]any{"name": f.Name, "data_type": dataType}
		}
		return configured("struct", map[string]any{"fields": fields}), true
	}
	return nil, false
}

func configured(name string, configuration map[string]any) map[string]any {
	return map[string]any{"name": name, "configuration": configuration}
}

// FromZarrV3 is the reverse of [Type.ZarrV3]. It takes decoded JSON and returns
// a little-endian type. It also reads the raw types "r8", "r16" and so on, and
// "bytes", which becomes ASCII Text. The error for an unknown name matches
// [errors.ErrUnsupported].
func FromZarrV3(dataType any) (Type, error) { return fromZarrV3(dataType, 0) }

func fromZarrV3(dataType any, depth int) (Type, error) {
	name, _ := dataType.(string)
	var configuration map[string]any
	if object, ok := dataType.(map[string]any); ok {
		name, _ = object["name"].(string)
		configuration, _ = object["configuration"].(map[string]any)
	}
	if name == "" {
		return Type{}, errors.New("a data type is a name, or an object with a name")
	}
	t, err := zarrNamed(name, configuration, depth)
	if err != nil {
		return Type{}, fmt.Errorf("data type %s: %w", quote(name), err)
	}
	return t, nil
}

func zarrNamed(name string, configuration map[string]any, depth int) (Type, error) {
	switch name {
	case "string":
		return Type{Kind: Text, UTF8: true}, nil
	case "bytes", "variable_length_bytes":
		return Type{Kind: Text}, nil
	case "numpy.datetime64":
		return zarrTime(Datetime, configuration)
	case "numpy.timedelta64":
		return zarrTime(Timedelta, configuration)
	case "struct", "structured":
		fields, _ := configuration["fields"].([]any)
		return structOf(fields, depth, zarrField)
	}
	if t, ok := numberNamed(name); ok {
		return t, nil
	}
	for kind, sized := range sizedNames {
		if name == sized {
			return zarrSized(kind, configuration)
		}
	}
	if digits, ok := strings.CutPrefix(name, "r"); ok {
		if bits, err := strconv.ParseUint(digits, 10, 31); err == nil && bits > 0 && bits%8 == 0 {
			return Type{Kind: Opaque, Size: int(bits / 8)}, nil
		}
	}
	return Type{}, unsupported("not supported")
}

func zarrSized(kind Kind, configuration map[string]any) (Type, error) {
	size, ok := positive(configuration["length_bytes"])
	if !ok {
		return Type{}, fmt.Errorf("length_bytes must be a whole number from 1 to %d", maxItemSize)
	}
	if kind == FixedUnicode && size%4 != 0 {
		return Type{}, errors.New("length_bytes must be a multiple of 4")
	}
	return Type{Kind: kind, Size: size}, nil
}

func zarrTime(kind Kind, configuration map[string]any) (Type, error) {
	unit, _ := configuration["unit"].(string)
	scale, ok := positive(configuration["scale_factor"])
	if !ok {
		return Type{}, errors.New("scale_factor must be a positive whole number")
	}
	s, err := parseUnit(unit)
	if err != nil {
		return Type{}, err
	}
	if s.scale != 1 {
		return Type{}, errors.New("a multiple of the unit belongs in scale_factor")
	}
	s.scale = scale
	return Type{Kind: kind, Size: 8, Unit: s.String()}, nil
}

// zarrField reads a field of "struct", or the pair that "structured" has instead.
func zarrField(entry any, depth int) (f Field, err error) {
	var name, dataType any
	if object, ok := entry.(map[string]any); ok {
		name, dataType = object["name"], object["data_type"]
	} else if pair, ok := entry.([]any); ok && len(pair) == 2 {
		name, dataType = pair[0], pair[1]
	}
	f.Name, _ = name.(string)
	if f.Type, err = fromZarrV3(dataType, depth); err == nil && f.Type.Kind == Text {
		err = errors.New("a field must have a fixed size")
	}
	return f, err
}
