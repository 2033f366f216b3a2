package pickle

import (
	"encoding/binary"
	"maps"
	"math"
	"slices"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/hdmfgen/hdmfgen/internal/pyjson"
)

// Encode pickles a 1-D NumPy array. descr is its type as Zarr v2 spells it,
// which must have an object in it, and items are values as [Decode] gives them.
func Encode(descr any, items []any) []byte {
	out := append([]byte{opProtocol, 2, opGlobal}, "numpy\nndarray\n"...)
	out = append(appendValue(out, []any{int64(0)}), opReduce)

	// The array's state is its version, shape, type, order and elements.
	out = append(out, opMark, opInt1, 1)
	out = appendValue(out, []any{int64(len(items))})
	out = append(append(out, opGlobal), "numpy\ndtype\n"...)
	out = append(appendDescr(out, descr), opTuple1, opReduce, opFalse, opEmptyList, opMark)
	for _, item := range items {
		out = appendValue(out, item)
	}
	return append(out, opAppends, opTuple, opBuild, opStop)
}

// appendDescr writes the list of tuples that NumPy takes as a structured type.
func appendDescr(out []byte, descr any) []byte {
	fields, ok := descr.([]any)
	if !ok {
		return appendValue(out, descr)
	}
	out = append(out, opEmptyList)
	for _, field := range fields {
		out = append(appendValue(out, field), opAppend)
	}
	return out
}

func appendValue(out []byte, v any) []byte {
	switch v := v.(type) {
	case bool:
		if v {
			return append(out, opTrue)
		}
		return append(out, opFalse)
	case int64:
		return binary.LittleEndian.AppendUint64(append(out, opLong1, 8), uint64(v))
	case uint64:
		return append(binary.LittleEndian.AppendUint64(append(out, opLong1, 9), v), 0)
	case float64:
		return binary.BigEndian.AppendUint64(append(out, opFloat), math.Float64bits(v))
	case string:
		return appendText(out, v)
	case []any:
		out = append(out, opMark)
		for _, item := range v {
			out = appendValue(out, item)
		}
		return append(out, opTuple)
	case map[string]any:
		out = append(out, opEmptyDict)
		for _, key := range slices.Sorted(maps.Keys(v)) {
			out = append(appendValue(appendText(out, key), v[key]), opSetItem)
		}
		return out
	}
	return append(out, opNone)
}

func appendText(out []byte, s string) []byte {
	out = append(out, opText4, 0, 0, 0, 0)
	start := len(out)
	for r := range pyjson.Runes(s) {
		if utf16.IsSurrogate(r) {
			out = append(out, 0xed, 0x80|byte(r>>6)&0x3f, 0x80|byte(r)&0x3f)
		} else {
			out = utf8.AppendRune(out, r)
		}
	}
	binary.LittleEndian.PutUint32(out[start-4:], uint32(len(out)-start))
	return out
}
