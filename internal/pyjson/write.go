package pyjson

import (
	"bytes"
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// Append appends v as ASCII JSON with sorted keys. Besides the values that
// [Parse] gives, it takes int, []int and map[string]Raw.
func Append(dst []byte, v any) []byte {
	switch v := v.(type) {
	case nil:
		return append(dst, "null"...)
	case bool:
		return strconv.AppendBool(dst, v)
	case int:
		return strconv.AppendInt(dst, int64(v), 10)
	case int64:
		return strconv.AppendInt(dst, v, 10)
	case uint64:
		return strconv.AppendUint(dst, v, 10)
	case float64:
		return appendFloat(dst, v)
	case string:
		return appendString(dst, v)
	case Raw:
		return append(dst, v...)
	case []int:
		return appendList(dst, v)
	case []any:
		return appendList(dst, v)
	case map[string]Raw:
		return appendObject(dst, v)
	case map[string]any:
		return appendObject(dst, v)
	}
	panic(fmt.Sprintf("pyjson: %T is not a JSON value", v))
}

func appendList[E any](dst []byte, list []E) []byte {
	dst = append(dst, '[')
	for i, v := range list {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = Append(dst, v)
	}
	return append(dst, ']')
}

func appendObject[E any](dst []byte, object map[string]E) []byte {
	dst = append(dst, '{')
	for i, key := range slices.Sorted(maps.Keys(object)) {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = Append(append(appendString(dst, key), ':'), object[key])
	}
	return append(dst, '}')
}

func appendFloat(dst []byte, f float64) []byte {
	switch {
	case math.IsNaN(f):
		return append(dst, "NaN"...)
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	}
	format := byte('f')
	if size := math.Abs(f); size != 0 && (size < 1e-4 || size >= 1e16) {
		format = 'e'
	}
	out := strconv.AppendFloat(dst, f, format, -1, 64)
	if !bytes.ContainsAny(out[len(dst):], ".e") {
		out = append(out, ".0"...) // or Python would read an integer
	}
	return out
}

func appendString(dst []byte, s string) []byte {
	dst = append(dst, '"')
	for r := range Runes(s) {
		switch {
		case r == '"' || r == '\\':
			dst = append(dst, '\\', byte(r))
		case r == '\n':
			dst = append(dst, `\n`...)
		case r >= ' ' && r < 0x7f:
			dst = append(dst, byte(r))
		case r > 0xffff:
			high, low := utf16.EncodeRune(r)
			dst = fmt.Appendf(dst, `\u%04x\u%04x`, high, low)
		default:
			dst = fmt.Appendf(dst, `\u%04x`, r)
		}
	}
	return append(dst, '"')
}

// strayBytes plus a byte that is not UTF-8 is the lone surrogate that stands for
// it under Python's "surrogateescape".
const strayBytes = 0xdc00

// Runes yields the code points of s as a Python string would hold them.
func Runes(s string) iter.Seq[rune] {
	return func(yield func(rune) bool) {
		for i := 0; i < len(s); {
			r, size := utf8.DecodeRuneInString(s[i:])
			if r == utf8.RuneError && size == 1 {
				r = strayBytes + rune(s[i])
			}
			i += size
			if !yield(r) {
				return
			}
		}
	}
}

// AppendRune is the reverse of [Runes].
func AppendRune(dst []byte, r rune) []byte {
	if r >= strayBytes+0x80 && r <= strayBytes+0xff {
		return append(dst, byte(r))
	}
	return utf8.AppendRune(dst, r)
}
