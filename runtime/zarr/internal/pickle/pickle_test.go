package pickle

import (
	"errors"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/pyjson"
)

// fromNumPy returns one array as NumPy 2 pickles it in protocols 2 and 5.
func fromNumPy(t testing.TB) (pickles [][]byte) {
	for _, name := range []string{"protocol2", "protocol5"} {
		data, err := os.ReadFile("testdata/" + name + ".pickle")
		if err != nil {
			t.Fatal(err)
		}
		pickles = append(pickles, data)
	}
	return pickles
}

func TestNumPysPickles(t *testing.T) {
	const want = `[{"path":"/a"},{"path":"/a"},[-2,"\u00e9",1099511627776],[1.5,null]]`
	for _, data := range fromNumPy(t) {
		if items, err := Decode(data); err != nil || string(pyjson.Append(nil, items)) != want {
			t.Errorf("got %s (%v)", pyjson.Append(nil, items), err)
		}
		for i := range data {
			if _, err := Decode(data[:i]); err == nil {
				t.Errorf("the first %d bytes decode", i)
			}
		}
	}
}

func TestOnlyListedNamesAreTaken(t *testing.T) {
	for data, name := range map[string]string{
		"\x80\x02cdatetime\ndate\n)R.":                 "datetime.date",
		"\x80\x04\x8c\x08builtins\x8c\x05print\x93)R.": "builtins.print",
		"\x80\x02cnumpy\nload\n.":                      "numpy.load",
		"\x80\x02\x82\x01.":                            "opcode 0x82",
	} {
		if _, err := Decode([]byte(data)); !errors.Is(err, errors.ErrUnsupported) || !strings.Contains(err.Error(), name) {
			t.Errorf("got %v, want a refusal of %s", err, name)
		}
	}
}

// holding returns the pickle of an array whose one element code builds.
func holding(code string) []byte {
	return []byte("\x80\x02cnumpy\nndarray\n)R(NNNN]" + code + "atb.")
}

func TestSharedListsAreNotExpanded(t *testing.T) {
	_, err := Decode(holding("]q\x00h\x00a")) // a list that holds itself
	if err == nil || !strings.Contains(err.Error(), "limit of 32") {
		t.Error(err)
	}
	// Written out, this would have 3^30 elements.
	if items, err := Decode(holding("N" + strings.Repeat("q\x00h\x00h\x00\x87", 30))); err != nil || len(items) != 1 {
		t.Error(err)
	}
}

func TestEncodeThenDecode(t *testing.T) {
	want := []any{nil, true, int64(-1 << 63), uint64(1<<64 - 1), 0.1, "é\xff\ud7ff", []any{int64(1), map[string]any{"a": ""}}}
	if got, err := Decode(Encode("|O", want)); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v (%v)", got, err)
	}
}

func FuzzDecode(f *testing.F) {
	for _, data := range append(fromNumPy(f), holding("}(NNu"), Encode("|O", []any{"a", 1.5})) {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		items, err := Decode(data)
		if err != nil && (items != nil || !strings.HasPrefix(err.Error(), "pickle: ")) || len(items) > len(data) {
			t.Fatalf("%d elements, and %v", len(items), err)
		}
	})
}
