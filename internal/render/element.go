package render

import (
	"encoding/base64"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
)

// appendJSON appends element i of d, which has type t.
func appendJSON(out []byte, t *dtype.Type, d driver.Data, i int) []byte {
	switch t.Kind {
	case dtype.Struct:
		one := d.Slice(*t, i, i+1)
		out = append(out, '{')
		for j := range t.Fields {
			out = append(appendJSONString(appendComma(out, j), t.Fields[j].Name), ':')
			out = appendJSON(out, &t.Fields[j].Type, one.Field(*t, j), 0)
		}
		return append(out, '}')
	case dtype.Array:
		return AppendJSONList(out, t.Elem, d.Slice(*t, i, i+1), t.Dims)
	case dtype.Sequence:
		return AppendJSONList(out, t.Elem, d.Lists[i], []int{d.Lists[i].Len(*t.Elem)})
	case dtype.Complex:
		part := dtype.Type{Kind: dtype.Float, Size: t.Size / 2, BigEndian: t.BigEndian}
		return AppendJSONList(out, &part, d.Slice(*t, i, i+1), []int{2})
	case dtype.Bool, dtype.Int, dtype.Uint, dtype.Float:
		if number, plain := appendNumber(out, t, d.Bytes[i*t.Size:]); plain {
			return number
		}
	case dtype.Reference:
		if d.Strings[i] == "" {
			return append(out, "null"...)
		}
	}
	return appendJSONString(out, ElementText(t, d, i))
}

// AppendJSONList appends the elements of d as nested lists of a shape.
func AppendJSONList(out []byte, t *dtype.Type, d driver.Data, shape []int) []byte {
	if len(shape) == 0 {
		return appendJSON(out, t, d, 0)
	}
	out = append(out, '[')
	inner := driver.Box{Count: shape[1:]}.Len()
	for i := range shape[0] {
		out = AppendJSONList(appendComma(out, i), t, d.Slice(*t, i*inner, (i+1)*inner), shape[1:])
	}
	return append(out, ']')
}

func appendComma(out []byte, i int) []byte {
	if i > 0 {
		return append(out, ',')
	}
	return out
}

// appendJSONString quotes text. Unlike encoding/json it escapes every character
// that a terminal would act on, and keeps a byte that is not UTF-8 as the lone
// surrogate that Python's "surrogateescape" makes of it.
func appendJSONString(out []byte, text string) []byte {
	out = append(out, '"')
	for i, r := range text {
		switch {
		case r == '"' || r == '\\':
			out = append(out, '\\', byte(r))
		case r == '\n':
			out = append(out, `\n`...)
		case r == utf8.RuneError && !strings.HasPrefix(text[i:], string(utf8.RuneError)):
			out = fmt.Appendf(out, `\udc%02x`, text[i])
		default:
			out = AppendJSONRune(out, r)
		}
	}
	return append(out, '"')
}

// AppendJSONRune appends r as a JSON string has it, escaped unless it is graphic.
func AppendJSONRune(out []byte, r rune) []byte {
	if unicode.IsGraphic(r) {
		return append(out, string(r)...)
	}
	for _, unit := range utf16.AppendRune(nil, r) {
		out = fmt.Appendf(out, `\u%04x`, unit)
	}
	return out
}

// ElementText spells element i of d, which has type t, without quotes or escapes.
func ElementText(t *dtype.Type, d driver.Data, i int) string {
	switch t.Kind {
	case dtype.Text, dtype.FixedBytes, dtype.FixedUnicode:
		return d.Strings[i]
	case dtype.Reference:
		path, selection := driver.SplitReference(d.Strings[i])
		if selection != "" {
			return path + " " + selection
		}
		return path
	case dtype.Bool, dtype.Int, dtype.Uint, dtype.Float:
		number, _ := appendNumber(nil, t, d.Bytes[i*t.Size:])
		return string(number)
	case dtype.Opaque:
		return base64.StdEncoding.EncodeToString(d.Bytes[i*t.Size:][:t.Size])
	case dtype.Datetime, dtype.Timedelta:
		count := int64(bitsOf(t, d.Bytes[i*t.Size:]))
		if count == dtype.NaT {
			return "NaT"
		}
		if moment, err := dtype.Datetime64(count).Time(t.Unit); err == nil && t.Kind == dtype.Datetime {
			return moment.Format(time.RFC3339Nano)
		}
		return strconv.FormatInt(count, 10) + " " + t.Unit
	}
	return string(appendJSON(nil, t, d, i))
}

// appendNumber spells the bool or number at the start of b. It reports false
// for a spelling that JSON must quote: NaN, an infinity or an enumeration's label.
func appendNumber(out []byte, t *dtype.Type, b []byte) (_ []byte, plain bool) {
	bits := bitsOf(t, b)
	switch t.Kind {
	case dtype.Bool:
		return strconv.AppendBool(out, bits != 0), true
	case dtype.Float:
		return appendFloat(out, bits, t.Size)
	}
	signed, unused := int64(bits), 64-8*min(t.Size, 8)
	if t.Kind == dtype.Int {
		signed = signed << unused >> unused
	}
	for _, label := range t.Labels {
		if label.Value == signed {
			return append(out, label.Name...), false
		}
	}
	if t.Kind == dtype.Int {
		return strconv.AppendInt(out, signed, 10), true
	}
	return strconv.AppendUint(out, bits, 10), true
}

func appendFloat(out []byte, bits uint64, size int) (_ []byte, finite bool) {
	f, precision := math.Float64frombits(bits), 64
	switch size {
	case 2:
		f, _ = strconv.ParseFloat(dtype.Float16(bits).String(), 64)
	case 4:
		f, precision = float64(math.Float32frombits(uint32(bits))), 32
	}
	switch magnitude := math.Abs(f); {
	case math.IsNaN(f):
		return append(out, "NaN"...), false
	case math.IsInf(f, 1):
		return append(out, "Infinity"...), false
	case math.IsInf(f, -1):
		return append(out, "-Infinity"...), false
	case magnitude != 0 && (magnitude < 1e-6 || magnitude >= 1e21):
		return strconv.AppendFloat(out, f, 'e', -1, precision), true
	}
	return strconv.AppendFloat(out, f, 'f', -1, precision), true
}

func bitsOf(t *dtype.Type, b []byte) (bits uint64) {
	for i, c := range b[:t.Size] {
		if t.BigEndian {
			i = t.Size - 1 - i
		}
		bits |= uint64(c) << (8 * i)
	}
	return bits
}
