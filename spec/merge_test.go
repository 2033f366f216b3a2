package spec_test

import (
	"slices"
	"testing"

	"github.com/hdmfgen/hdmfgen/spec"
)

const family = `
groups:
- data_type_def: Fine
  data_type_inc: Series
  doc: Extends a type that is defined further down.
  datasets:
  - {name: data, dtype_numpy: '>i2', doc: d, attributes: [{name: unit, dtype: text, value: volts, doc: d}]}
  - {name: times, doc: Only the doc is new.}
  - {name: source, dtype: text, doc: Was a link.}
  groups:
  - name: child
    doc: d
    datasets: [{name: data, dtype: int32, doc: Refines the includer's own subtype.}]
- data_type_def: Series
  name: series
  doc: d
  attributes: [{name: rate, dtype: float, default_value: 1, doc: d}]
  datasets:
  - name: data
    dtype: numeric
    dims: [t]
    doc: d
    attributes: [{name: unit, dtype: text, required: false, doc: d}, {name: gain, dtype: double, doc: d}]
  - name: times
    data_type_inc: Column
    dtype: float64
    quantity: '?'
    doc: d
    attributes: [{name: step, dtype: float, doc: d}]
  links: [{name: source, target_type: Series, quantity: '?', doc: d}]
  groups: [{name: child, data_type_inc: Fine, quantity: '?', doc: d}]
datasets:
- {data_type_def: Column, shape: [null], doc: d, attributes: [{name: about, dtype: text, doc: d}]}
- {data_type_def: Pair, data_type_inc: Column, doc: d, dtype: [{name: x, dtype: int, doc: d}, {name: y, dtype: int, doc: d}]}
- {data_type_def: Triple, data_type_inc: Pair, doc: d, dtype: [{name: z, dtype: {target_type: Fine}, doc: d}, {name: x, dtype: long, doc: d}]}
- {data_type_def: Record, doc: d, dtype_numpy: [[a, '<f2'], [b, '|S3']]}
`

func TestMerging(t *testing.T) {
	s := loadText(t, family)
	series, fine := root(t, s, "Series"), root(t, s, "Fine")
	times, child := fine.Child("times"), fine.Child("child")
	for _, c := range []struct {
		member *spec.Member
		want   string
	}{
		{fine, "group series 1"},
		{fine.Attribute("rate"), "attribute rate ? float32 () ~float64:1"},
		{fine.Child("data"), "dataset data 1 numeric>i2 (*)t"},
		{fine.Child("data").Attribute("unit"), "attribute unit 1 text () =string:volts"},
		{fine.Child("source"), "dataset source ? text ()"},
		{times, "dataset times ? float64 Column"},
		{times.Expand(), "dataset times ? float64 Column (*)"},
		{times.Expand().Attribute("about"), "attribute about 1 text ()"},
		{child.Child("data"), "dataset data 1 int32 (*)t"},
		{child.Child("data").Expand().Attribute("unit"), "attribute unit 1 text () =string:volts"},
		{child.Expand().Child("child").Expand().Child("times"), "dataset times ? float64 Column"},
		{root(t, s, "Triple"), "dataset 1 compound{x int64}{y int32}{z reference:Fine} (*)"},
		{root(t, s, "Record"), "dataset 1 compound{a <f2}{b |S3} ()"},
	} {
		if got := summary(c.member); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
	if fine.Attribute("rate") != series.Attribute("rate") || fine.Child("data").Attribute("gain") != series.Child("data").Attribute("gain") {
		t.Error("members that a subtype leaves alone are not the parent's")
	}
	if len(times.Attributes) != 1 || len(child.Children) != 1 || len(child.Child("data").Attributes) != 0 {
		t.Error("an include lists members that it does not change")
	}
	if data := fine.Child("data"); data.DeclaredBy.Name != "Series" || data.ChangedBy.Name != "Fine" || data.Expand() != data {
		t.Errorf("data is declared by %s and changed by %s", data.DeclaredBy, data.ChangedBy)
	}
}

func TestQuantityOfARedefinition(t *testing.T) {
	for keys, want := range map[string]string{"": "?", "dtype: int64": "?", "dtype: int, shape: [null]": "1", "value: [1]": "1"} {
		s := loadText(t, "groups:\n- {data_type_def: A, doc: d, datasets: [{name: x, doc: d, dtype: int, shape: [null], quantity: '?'}]}\n"+
			"- {data_type_def: B, data_type_inc: A, doc: d, datasets: [{name: x, doc: d, "+keys+"}]}")
		if got := root(t, s, "B").Child("x").Quantity.String(); got != want {
			t.Errorf("with {%s}: got %s, want %s", keys, got, want)
		}
	}
}

func TestLanguageVersions(t *testing.T) {
	const types = `datasets:
- {data_type_def: A, dtype: int, doc: d}
- {data_type_def: B, dtype: uint, shape: [2], doc: d}`
	v2, v3 := []string{"dataset 1 int32 ()", "dataset 1 uint32 (2)"}, []string{"dataset 1 int8", "dataset 1 uint8 (2)"}
	for header, want := range map[string][]string{
		"":                                         v2,
		"# hdmf-schema-language=2.0.2\n":           v2,
		"# nwb-schema-language 2.1.0\n":            v2,
		"# hdmf-schema-language 3.0.0\n":           v3,
		"#hdmf-schema-language = 3.0\n":            v3,
		"---\n# Ours.\n# hdmf-schema-language 3\n": v3,
	} {
		s := loadText(t, header+types)
		if got := []string{summary(root(t, s, "A")), summary(root(t, s, "B"))}; !slices.Equal(got, want) {
			t.Errorf("after %q: got %q, want %q", header, got, want)
		}
	}
}

func TestLoneDashIsNull(t *testing.T) {
	s := loadText(t, "datasets:\n- data_type_def: A\n  shape:\n  - -\n  - - 2\n    - # any\n  doc: d\n- data_type_def: B\n  doc: d\n  shape:\n  -\n")
	if a, b := summary(root(t, s, "A")), summary(root(t, s, "B")); a != "dataset 1 (*) (2,*)" || b != "dataset 1 (*)" {
		t.Errorf("got %q and %q", a, b)
	}
}

func TestValues(t *testing.T) {
	for keys, want := range map[string]string{
		"dtype: uint64, value: 18446744073709551615": "uint64 () =uint64:18446744073709551615",
		"dtype: int64, value: -9223372036854775808":  "int64 () =int64:-9223372036854775808",
		"dtype: int, value: 010":                     "int32 () =int64:10",
		"dtype: int, value: 0x10":                    "int32 () =int64:16",
		"dtype: int, value: 1e3":                     "int32 () =int64:1000",
		"dtype: float, value: -.inf":                 "float32 () =float64:-Inf",
		"dtype: text, value: 1.10":                   "text () =string:1.10",
		"dtype: text, value: no":                     "text () =string:no",
		"dtype: text, value: !!str 007":              "text () =string:007",
		"dtype: date, value: 2020-01-02":             "isodatetime () =string:2020-01-02",
		"dtype: float, shape: [2], value: [1, 2.5]":  "float32 (2) =[]interface {}:[1 2.5]",
		"dtype: text, shape: [null], value: [a]":     "text (*) =[]interface {}:[a]",
		"dtype: int, dims: [2, 3]":                   "int32 (*,*)2,3",
	} {
		s := loadText(t, "datasets: [{data_type_def: A, doc: d, "+keys+"}]")
		if got := summary(root(t, s, "A")); got != "dataset 1 "+want {
			t.Errorf("%s: got %q, want %q", keys, got, want)
		}
	}
}
