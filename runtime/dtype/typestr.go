package dtype

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// maxItemSize is the widest element that NumPy can describe.
const maxItemSize = math.MaxInt32

// letters are NumPy's codes for the kinds that have one.
var letters = map[Kind]byte{
	Bool: 'b', Int: 'i', Uint: 'u', Float: 'f', Complex: 'c',
	FixedBytes: 'S', FixedUnicode: 'U', Opaque: 'V', Datetime: 'M', Timedelta: 'm',
}

// widths lists the sizes that exist, for the kinds that have only some.
var widths = map[Kind][]int{
	Bool: {1}, Int: {1, 2, 4, 8}, Uint: {1, 2, 4, 8}, Float: {2, 4, 8}, Complex: {8, 16},
	Datetime: {8}, Timedelta: {8},
}

var typestrPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([<>|])([A-Za-z])([0-9]*)(?:\[([^\]]+)\])?$`)
})

// Parse reads a NumPy typestr such as "<f8", "|S16" or ">M8[ns]". It takes only
// spellings that mean the same on every machine, and its error gives the right
// spelling where one can be told. The error for a real NumPy type that is not
// supported, such as "<f16", matches [errors.ErrUnsupported].
func Parse(typestr string) (Type, error) {
	t, err := parse(typestr)
	if err == nil {
		return t, nil
	}
	if right, ok := respell(typestr); ok {
		return Type{}, fmt.Errorf("%s is not a NumPy typestr: write `%s`", quote(typestr), right.Typestr())
	}
	if errors.Is(err, errors.ErrUnsupported) {
		return Type{}, fmt.Errorf("%s is not supported: %w", quote(typestr), err)
	}
	return Type{}, fmt.Errorf("%s is not a NumPy typestr: %w", quote(typestr), err)
}

func parse(typestr string) (Type, error) {
	m := typestrPattern().FindStringSubmatch(typestr)
	if m == nil {
		return Type{}, errors.New("write a byte order (`<`, `>` or `|`), a kind and a size, such as `<f8`")
	}
	order, letter, digits, unit := m[1], m[2][0], m[3], m[4]
	kind, err := kindOf(letter)
	if err != nil {
		return Type{}, err
	}
	t := Type{Kind: kind}
	if t.Size, err = parseSize(kind, digits); err != nil {
		return Type{}, err
	}
	switch isTime := kind == Datetime || kind == Timedelta; {
	case isTime && (unit == "" || unit == "generic"):
		return Type{}, unsupported(fmt.Sprintf("a time needs a unit, as in `<%c8[ns]`", letter))
	case isTime:
		step, err := parseUnit(unit)
		if err != nil {
			return Type{}, err
		}
		t.Unit = step.String()
	case unit != "":
		return Type{}, errors.New("only the kinds `M` and `m` take a unit")
	}
	if t.ordered() && order == "|" {
		return Type{}, errors.New("the byte order must be `<` or `>`")
	}
	t.BigEndian = t.ordered() && order == ">"
	return t, nil
}

func kindOf(letter byte) (Kind, error) {
	for kind, l := range letters {
		if l == letter {
			return kind, nil
		}
	}
	if letter == 'O' {
		return Invalid, unsupported("Python objects have no stored form")
	}
	return Invalid, fmt.Errorf("there is no kind `%c`; the kinds are b, i, u, f, c, S, U, V, M and m", letter)
}

// parseSize returns the width in bytes that digits give an element of kind.
func parseSize(kind Kind, digits string) (int, error) {
	if digits == "" {
		return 0, errors.New("the size is missing")
	}
	if len(digits) > 1 && digits[0] == '0' {
		return 0, errors.New("the size starts with a zero")
	}
	unit := 1
	if kind == FixedUnicode {
		unit = 4
	}
	n, err := strconv.Atoi(digits)
	allowed, few := widths[kind]
	switch {
	case kind == Float && (n == 12 || n == 16), kind == Complex && (n == 24 || n == 32):
		return 0, unsupported("Go has no extended-precision floats, and their layout differs between machines")
	case few && !slices.Contains(allowed, n):
		return 0, fmt.Errorf("the size of kind `%c` is %s", letters[kind], oneOf(allowed))
	case err != nil || n > maxItemSize/unit:
		return 0, fmt.Errorf("an element is limited to %d bytes", maxItemSize)
	case n == 0:
		return 0, unsupported("a size of 0 holds nothing; give the length")
	}
	return n * unit, nil
}

// ordered reports whether the byte order of a scalar type matters.
func (t Type) ordered() bool {
	return t.Size > 1 && t.Kind != FixedBytes && t.Kind != Opaque
}

// Typestr returns the type as NumPy's dtype.str spells it, or "" for a type
// that has no typestr: Text, a Reference, a time with no Unit, or one made of
// other types. Package dtypejson spells a Struct.
func (t Type) Typestr() string {
	letter, ok := letters[t.Kind]
	if !ok {
		return ""
	}
	order := byte('|')
	if t.ordered() {
		order = '<'
		if t.BigEndian {
			order = '>'
		}
	}
	prefix := string([]byte{order, letter})
	switch t.Kind {
	case FixedUnicode:
		return prefix + strconv.Itoa(t.Size/4)
	case Datetime, Timedelta:
		if t.Unit == "" {
			return ""
		}
		return prefix + "8[" + t.Unit + "]"
	}
	return prefix + strconv.Itoa(t.Size)
}

// unsupported is the reason why something that exists elsewhere is refused.
type unsupported string

func (u unsupported) Error() string      { return string(u) }
func (unsupported) Is(target error) bool { return target == errors.ErrUnsupported }

func oneOf(numbers []int) string {
	words := make([]string, len(numbers))
	for i, n := range numbers {
		words[i] = strconv.Itoa(n)
	}
	last := len(words) - 1
	if last == 0 {
		return words[0]
	}
	return strings.Join(words[:last], ", ") + " or " + words[last]
}

// quote makes foreign text safe and short enough for a message.
func quote(s string) string {
	const most = 60
	if len(s) > most {
		return strconv.Quote(s[:most]) + "..."
	}
	return strconv.Quote(s)
}
