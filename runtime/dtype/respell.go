package dtype

import "strings"

// otherSpellings maps NumPy's one-letter codes and C names to the type that they
// have on 64-bit Linux.
var otherSpellings = map[string]string{
	"?": "b1", "b": "i1", "B": "u1", "h": "i2", "H": "u2", "i": "i4", "I": "u4",
	"l": "i8", "L": "u8", "q": "i8", "Q": "u8", "e": "f2", "f": "f4", "d": "f8", "F": "c8", "D": "c16",
	"bool_": "b1", "boolean": "b1", "byte": "i1", "ubyte": "u1", "ushort": "u2",
	"int": "i8", "uint": "u8", "integer": "i8", "intc": "i4", "uintc": "u4", "longlong": "i8", "ulonglong": "u8",
	"half": "f2", "single": "f4", "float": "f8", "complex": "c16", "csingle": "c8", "cdouble": "c16",
}

// respell finds the type meant by something that is not a typestr.
func respell(s string) (Type, bool) {
	s = strings.Trim(s, " \t\r\n'\"")
	s = strings.TrimPrefix(strings.TrimPrefix(s, "numpy."), "np.")
	order := "<"
	if strings.HasPrefix(s, ">") || strings.HasPrefix(s, "!") {
		order = ">"
	}
	for _, body := range meanings(strings.TrimLeft(s, "<>|=!")) {
		if t, err := parse(order + body); err == nil {
			return t, true
		}
	}
	return Type{}, false
}

// meanings lists what s may stand for, likeliest first, without a byte order.
func meanings(s string) []string {
	lower := strings.ToLower(s)
	found := []string{s, otherSpellings[s], otherSpellings[lower]}
	if t, ok := numbers[lower]; ok {
		found = append(found, t.Typestr()[1:])
	} else if t, ok := FromName(lower); ok && (t.Kind == Int || t.Kind == Float) {
		found = append(found, t.Typestr()[1:])
	}
	for prefix, code := range map[string]string{"datetime64": "M8", "timedelta64": "m8", "a": "S", "s": "S", "v": "V"} {
		if rest, ok := strings.CutPrefix(s, prefix); ok {
			found = append(found, code+rest)
		}
	}
	// A size given in bits, as in "<f64". "<f16" and "<c32" are real types.
	if bits, ok := map[string]string{
		"i16": "i2", "i32": "i4", "i64": "i8", "u16": "u2", "u32": "u4", "u64": "u8",
		"f32": "f4", "f64": "f8", "c64": "c8", "c128": "c16",
	}[s]; ok {
		found = append(found, bits)
	}
	if len(s) > 2 && s[1] == '0' {
		found = append(found, s[:1]+strings.TrimLeft(s[1:], "0"))
	}
	if strings.ContainsAny(s, "IFC") {
		found = append(found, lower)
	}
	return found
}
