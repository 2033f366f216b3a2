package dtype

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
		_, ok := numbers[t.numberName()]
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
