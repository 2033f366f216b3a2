package dtype_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/hdmfgen/hdmfgen/runtime/dtype/dtypejson"

	"pgregory.net/rapid"

	"github.com/hdmfgen/hdmfgen/internal/testenv"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
)

// ask puts one question to NumPy about each of the items.
func ask[A, Q any](t *testing.T, question string, items []Q) []A {
	t.Helper()
	if testing.Short() {
		t.Skip("needs Python")
	}
	cmd := exec.CommandContext(t.Context(), testenv.Tool(t, "peers", "python"), "testdata/numpy_peer.py", question)
	cmd.Stdin = strings.NewReader(asJSON(t, items))
	var answers []A
	if err := json.Unmarshal([]byte(testenv.Run(t, cmd)), &answers); err != nil || len(answers) != len(items) {
		t.Fatalf("got %d answers to %d questions: %v", len(answers), len(items), err)
	}
	return answers
}

// samples draws the same n values on every run.
func samples[T any](g *rapid.Generator[T], n int) []T {
	values := make([]T, n)
	for seed := range values {
		values[seed] = g.Example(seed)
	}
	return values
}

type numpyView struct {
	Valid, Composite bool
	Size             int
	Str              string
	Descr            any
}

var units = strings.Fields("Y M W D h m s ms us ns ps fs as")

// typestrs gives every short combination of the parts, and seeded mutations.
func typestrs() []string {
	var all []string
	for _, order := range []string{"<", ">", "|", "=", ""} {
		for _, kind := range "?abBcdDefFgGhHiIlLmMOqQStuUVx" {
			for _, size := range strings.Split(",0,1,2,3,4,08,8,10,12,16,24,32,64,536870911,536870912,2147483647,2147483648", ",") {
				all = append(all, order+string(kind)+size)
			}
		}
		for _, unit := range append(strings.Fields("generic μs B sec NS s/10"), units...) {
			for _, multiple := range []string{"", "0", "1", "010", "25", "-1", "2147483647", "2147483648"} {
				for _, kind := range []string{"M8", "m8", "M", "M08", "M4", "i8", "datetime64"} {
					all = append(all, order+kind+"["+multiple+unit+"]")
				}
			}
		}
	}
	all = append(all, strings.Fields("bool int uint float double complex half single short long longdouble object str "+
		"int8 uint16 int32 uint64 float16 float32 float64 float128 complex64 complex128 xx<f8yy")...)
	mutated := rapid.Custom(func(t *rapid.T) string {
		s := scalars.Draw(t, "type").Typestr()
		at := rapid.IntRange(0, len(s)).Draw(t, "at")
		cut := rapid.IntRange(0, min(1, len(s)-at)).Draw(t, "cut")
		return s[:at] + rapid.StringMatching(`[][<>|=!,+ \n0-9a-zA-Z]{0,2}`).Draw(t, "insert") + s[at+cut:]
	})
	return append(all, samples(mutated, 5000)...)
}

var (
	strictSpelling = regexp.MustCompile(`^[<>|][biufcSUVMm](0|[1-9][0-9]*)(\[[0-9]*[A-Za-zμ]+\])?$`)
	suggestion     = regexp.MustCompile("write `([^`]+)`$")
)

// difference names the row of docs/dtype-numpy.md under which Parse refuses a
// type that NumPy takes, or returns "".
func difference(s string, np numpyView) string {
	switch {
	case np.Composite:
		return "lists in a string"
	case np.Str == "|O":
		return "objects"
	case np.Str[1:] == "f16" || np.Str[1:] == "c32":
		return "extended precision"
	case np.Size == 0:
		return "size 0"
	case np.Str[1:] == "M8" || np.Str[1:] == "m8":
		return "time without a unit"
	case strings.Contains(np.Str, "[0"):
		return "multiple 0"
	case !strictSpelling.MatchString(s):
		return "other spellings"
	case s[0] == '|' && np.Str[0] != '|':
		return "machine's byte order"
	}
	return ""
}

func TestTypestrsAgreeWithNumPy(t *testing.T) {
	all := typestrs()
	counts := map[string]int{}
	for i, np := range ask[numpyView](t, "describe", all) {
		s := all[i]
		got, err := dtype.Parse(s)
		switch {
		case err == nil:
			counts["both take"]++
			if !np.Valid || np.Composite || got.ItemSize() != np.Size || got.Typestr() != np.Str {
				t.Errorf("%q: got %s of %d bytes, NumPy %+v", s, got.Typestr(), got.ItemSize(), np)
			}
		case !np.Valid:
			counts["both refuse"]++
		default:
			why := difference(s, np)
			counts[why]++
			if why == "" {
				t.Errorf("NumPy takes %q as %s: %v", s, np.Str, err)
			}
			if m := suggestion.FindStringSubmatch(err.Error()); m != nil && m[1] != np.Str {
				t.Errorf("NumPy takes %q as %s: %v", s, np.Str, err)
			}
			if why == "extended precision" && s == np.Str && !errors.Is(err, errors.ErrUnsupported) {
				t.Errorf("%q is real, so should be unsupported: %v", s, err)
			}
		}
	}
	t.Logf("%d typestrs: %v", len(all), counts)
	if len(counts) != 10 {
		t.Errorf("want both verdicts and each of the 8 differences, got %v", counts)
	}
}

func TestStructuredTypesAgreeWithNumPy(t *testing.T) {
	types := samples(structs(2, true), 500)
	descrs := make([]any, len(types))
	for i, typ := range types {
		descrs[i] = dtypejson.Descr(typ)
	}
	for i, np := range ask[numpyView](t, "describe", descrs) {
		if !np.Valid || np.Size != types[i].ItemSize() || asJSON(t, np.Descr) != asJSON(t, descrs[i]) {
			t.Errorf("%v of %d bytes: NumPy has %+v", descrs[i], types[i].ItemSize(), np)
		}
	}
}

func TestZarrNamesAgreeWithZarrPython(t *testing.T) {
	types := samples(rapid.OneOf(scalars, structs(1, false)), 300)
	descrs := make([]any, len(types))
	for i, typ := range types {
		descrs[i] = dtypejson.Descr(typ)
	}
	for i, want := range ask[any](t, "zarr_name", descrs) {
		if got, _ := types[i].ZarrV3(); asJSON(t, got) != asJSON(t, want) {
			t.Errorf("%v: got %v, zarr-python %v", types[i], got, want)
		}
	}
}

func TestFloat16RoundsAsNumPy(t *testing.T) {
	// Rounding can only go wrong at and beside the midpoints between neighbours.
	var bits []uint64
	for h := dtype.Float16(0); h < 0x7bff; h += 3 {
		middle := math.Float64bits((float64(h.Float32()) + float64((h + 1).Float32())) / 2)
		bits = append(bits, middle-1, middle, middle+1, middle|1<<63)
	}
	for _, f := range []float64{65504, 65519.999, 65520, 1e300, 5e-324, math.Inf(-1)} {
		bits = append(bits, math.Float64bits(f))
	}
	for i, want := range ask[uint16](t, "half_bits", bits) {
		if f := math.Float64frombits(bits[i]); uint16(dtype.NewFloat16(f)) != want {
			t.Fatalf("%v: got %#x, NumPy %#x", f, uint16(dtype.NewFloat16(f)), want)
		}
	}
}

func TestTimeUnitsConvertAsNumPy(t *testing.T) {
	type conversion struct {
		N        int64
		From, To string
	}
	// These counts and units stay in range, where NumPy would wrap round.
	steps := strings.Fields("Y M 3M W D 2D h m s 10s ms 250us")
	var cases []conversion
	for _, from := range steps {
		for _, to := range steps {
			for _, n := range []int64{0, 1, -1, 7, -12, 31, 59, 60, 365, -365, 1000, 86400} {
				cases = append(cases, conversion{n, "<M8[" + from + "]", "<M8[" + to + "]"})
			}
		}
	}
	for i, want := range ask[*int64](t, "rescale", cases) {
		c := cases[i]
		got, err := convert(c.To, c.From, pack(c.N), false)
		if want == nil && !errors.Is(err, dtype.ErrLossy) || want != nil && (err != nil || !bytes.Equal(got, pack(*want))) {
			t.Errorf("%+v: got %v, %v; NumPy %s", c, got, err, asJSON(t, want))
		}
	}
}

func asJSON(t interface{ Fatal(...any) }, v any) string {
	text, err := json.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func mustParse(typestr string) dtype.Type {
	t, err := dtype.Parse(typestr)
	if err != nil {
		panic(err)
	}
	return t
}

// scalars draws from every supported typestr.
var scalars = rapid.Map(rapid.OneOf(
	rapid.StringMatching(`[<>](b1|[iu][1248]|f[248]|c8|c16)`),
	rapid.StringMatching(`[<>][SUV][1-9][0-9]?`),
	rapid.StringMatching(`[<>][Mm]8\[([1-9][0-9]?)?(`+strings.Join(units, "|")+`)\]`),
), mustParse)

// structs draws structured types nested up to depth, with array fields if shaped.
func structs(depth int, shaped bool) *rapid.Generator[dtype.Type] {
	members := scalars
	if depth > 0 {
		members = rapid.OneOf(scalars, structs(depth-1, shaped))
	}
	return rapid.Custom(func(t *rapid.T) dtype.Type {
		s := dtype.Type{Kind: dtype.Struct}
		for i, member := range rapid.SliceOfN(members, 1, 4).Draw(t, "members") {
			if shaped && rapid.Bool().Draw(t, "array") {
				member = dtype.Type{Kind: dtype.Array, Elem: new(member), Dims: rapid.SliceOfN(rapid.IntRange(1, 3), 1, 2).Draw(t, "dims")}
			}
			s.Fields = append(s.Fields, dtype.Field{Name: fmt.Sprint(rapid.StringMatching(`[a-zé .]{0,3}`).Draw(t, "name"), i), Type: member})
		}
		return s
	})
}
