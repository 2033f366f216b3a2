package check

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// shownValues is how many elements of an array a message quotes.
const shownValues = 8

// flatten appends the scalars in a schema's value, in row-major order.
func flatten(scalars []any, value any) []any {
	list, ok := value.([]any)
	if !ok {
		return append(scalars, value)
	}
	for _, item := range list {
		scalars = flatten(scalars, item)
	}
	return scalars
}

// equalsFixed reports whether d, of type t, holds the value that rule fixes.
func equalsFixed(t *dtype.Type, d driver.Data, rule *schema.Rule) bool {
	if !isString(t.Kind) && !isNumber(t.Kind) && t.Kind != dtype.Bool {
		return true // the language has no way to write such a value
	}
	if _, isList := rule.Value.([]any); !isList {
		return d.Len(*t) == 1 && elementIs(t, d, 0, rule.Value, rule.DType)
	}
	want := flatten(nil, rule.Value)
	if d.Len(*t) != len(want) {
		return false
	}
	for i, value := range want {
		if !elementIs(t, d, i, value, rule.DType) {
			return false
		}
	}
	return true
}

func elementIs(t *dtype.Type, d driver.Data, i int, want any, schemaDType string) bool {
	if isString(t.Kind) {
		text, ok := want.(string)
		if !ok {
			text = fmt.Sprint(want)
		}
		if text == d.Strings[i] || schemaDType != "isodatetime" {
			return text == d.Strings[i]
		}
		a, errA := dtype.ParseDate(text)
		b, errB := dtype.ParseDate(d.Strings[i])
		return errA == nil && errB == nil && a.Equal(b)
	}
	var number float64
	switch v := want.(type) {
	case bool:
		return t.Kind != dtype.Float && v == (IntAt(t, d.Bytes, i) != 0)
	case int:
		number = float64(v)
		if t.Kind != dtype.Float {
			return IntAt(t, d.Bytes, i) == int64(v)
		}
	case int64:
		number = float64(v)
		if t.Kind != dtype.Float {
			return IntAt(t, d.Bytes, i) == v
		}
	case uint64:
		number = float64(v)
		if t.Kind != dtype.Float {
			return IntAt(t, d.Bytes, i) >= 0 && bitsAt(t, d.Bytes, i) == v
		}
	case float64:
		number = v
	case string:
		var err error
		if number, err = strconv.ParseFloat(v, 64); err != nil {
			return false
		}
	}
	got := FloatAt(t, d.Bytes, i)
	switch {
	case got == number || math.IsNaN(got) && math.IsNaN(number):
		return true
	case t.Kind == dtype.Float && t.Size == 2:
		return dtype.NewFloat16(number).Float32() == float32(got)
	}
	// A writer may have rounded the value to float32, and widened it again.
	return t.Kind == dtype.Float && (t.Size == 4 || schemaDType != "float64") && float64(float32(number)) == got
}

// bitsAt returns element i of the numbers of type t in b, as they are stored.
func bitsAt(t *dtype.Type, b []byte, i int) uint64 {
	b = b[i*t.Size:]
	switch {
	case t.BigEndian:
		var bits uint64
		for _, c := range b[:t.Size] {
			bits = bits<<8 | uint64(c)
		}
		return bits
	case t.Size == 8:
		return binary.LittleEndian.Uint64(b)
	case t.Size == 4:
		return uint64(binary.LittleEndian.Uint32(b))
	case t.Size == 2:
		return uint64(binary.LittleEndian.Uint16(b))
	}
	return uint64(b[0])
}

// IntAt returns element i of integers or bools, or MaxInt64 for a larger one.
func IntAt(t *dtype.Type, b []byte, i int) int64 {
	bits := bitsAt(t, b, i)
	if t.Kind != dtype.Int {
		return int64(min(bits, math.MaxInt64))
	}
	unused := 64 - 8*min(t.Size, 8)
	return int64(bits<<unused) >> unused
}

// FloatAt returns element i of the numbers of type t in b.
func FloatAt(t *dtype.Type, b []byte, i int) float64 {
	switch bits := bitsAt(t, b, i); {
	case t.Kind == dtype.Int:
		return float64(IntAt(t, b, i))
	case t.Kind != dtype.Float:
		return float64(bits)
	case t.Size == 2:
		return float64(dtype.Float16(bits).Float32())
	case t.Size == 4:
		return float64(math.Float32frombits(uint32(bits)))
	default:
		return math.Float64frombits(bits)
	}
}

// storedText quotes the strings, numbers or bools in d.
func storedText(t *dtype.Type, d driver.Data) string {
	values := make([]any, min(d.Len(*t), shownValues+1))
	for i := range values {
		switch {
		case isString(t.Kind):
			values[i] = d.Strings[i]
		case t.Kind == dtype.Bool:
			values[i] = d.Bytes[i] != 0
		case t.Kind == dtype.Float && t.Size < 8:
			values[i] = float32(FloatAt(t, d.Bytes, i))
		case t.Kind == dtype.Float:
			values[i] = FloatAt(t, d.Bytes, i)
		case t.Kind == dtype.Uint:
			values[i] = bitsAt(t, d.Bytes, i)
		default:
			values[i] = IntAt(t, d.Bytes, i)
		}
	}
	if len(values) == 1 {
		return valueText(values[0])
	}
	return valueText(values)
}

func valueText(value any) string {
	switch v := value.(type) {
	case string:
		return fmt.Sprintf("%.60q", v)
	case []any:
		var items []string
		for _, item := range v[:min(len(v), shownValues)] {
			items = append(items, valueText(item))
		}
		if len(v) > shownValues {
			items = append(items, "...")
		}
		return "[" + strings.Join(items, ", ") + "]"
	}
	return fmt.Sprint(value)
}
