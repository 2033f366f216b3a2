package check

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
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

// Element returns element i of d, which has type t, as a string, bool, int64,
// uint64 or float64. It is nil for any other type.
func Element(t *dtype.Type, d driver.Data, i int) any {
	if t.Kind.IsString() {
		return d.Strings[i]
	} else if t.Kind == dtype.Bool {
		return d.Bytes[i] != 0
	}
	var wide [8]byte
	if !isNumber(t.Kind) || dtype.Convert(wide[:], dtype.Type{Kind: t.Kind, Size: 8}, d.Bytes[i*t.Size:][:t.Size], *t, false) != nil {
		return nil
	}
	switch bits := binary.LittleEndian.Uint64(wide[:]); t.Kind {
	case dtype.Int:
		return int64(bits)
	case dtype.Uint:
		return bits
	default:
		return math.Float64frombits(bits)
	}
}

// fixedNumbers are stored numbers that have been found to be a member's fixed
// value. Most objects of a type repeat them.
type fixedNumbers struct {
	member    *schema.Member
	kind      dtype.Kind
	bigEndian bool
	bytes     string
}

// fixedValue checks that d, of type t, is the value that m fixes.
func (c *Checker) fixedValue(at Place, t *dtype.Type, d driver.Data, m *schema.Member) {
	if text, ok := m.Value.(string); ok && len(d.Strings) == 1 && d.Strings[0] == text {
		return
	}
	if c.fixed[fixedNumbers{m, t.Kind, t.BigEndian, string(d.Bytes)}] {
		return
	}
	if !t.Kind.IsString() && !isNumber(t.Kind) && t.Kind != dtype.Bool {
		return // Element has no form of such a value to compare
	}
	stored := make([]any, d.Len(*t))
	for i := range stored {
		stored[i] = Element(t, d, i)
	}
	if slices.EqualFunc(stored, flatten(nil, m.Value), func(got, want any) bool { return agrees(got, want, t, m.DType) }) {
		c.fixed[fixedNumbers{m, t.Kind, t.BigEndian, string(d.Bytes)}] = !t.Kind.IsString()
		return
	}
	shown := valueText(stored)
	if len(stored) == 1 {
		shown = valueText(stored[0])
	}
	c.Fault(at, FixedValue, "is %s, but the schema fixes it at %s", shown, valueText(m.Value))
}

// agrees reports whether the element got, of type t, stands for a schema's want.
func agrees(got, want any, t *dtype.Type, schemaDType string) bool {
	switch got := got.(type) {
	case string:
		a, errA := dtype.ParseDate(got)
		b, errB := dtype.ParseDate(fmt.Sprint(want))
		return got == fmt.Sprint(want) || schemaDType == "isodatetime" && errA == nil && errB == nil && a.Equal(b)
	case float64:
		number, err := strconv.ParseFloat(fmt.Sprint(want), 64)
		if t.Size == 2 {
			number = float64(dtype.NewFloat16(number).Float32())
		}
		// A writer may have rounded the value to float32, and widened it again.
		rounded := (t.Size == 4 || schemaDType != "float64") && float64(float32(number)) == got
		return err == nil && (got == number || rounded || math.IsNaN(got) && math.IsNaN(number))
	}
	return integerText(got) == integerText(want)
}

// integerText spells a number without an exponent, and a bool as 0 or 1.
func integerText(value any) string {
	if number, ok := value.(float64); ok {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return strings.NewReplacer("false", "0", "true", "1").Replace(fmt.Sprint(value))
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
