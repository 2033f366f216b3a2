package spec_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hdmfgen/hdmfgen/spec"
)

// The verdicts in testdata/mistakes are model-labelled.
func TestMistakes(t *testing.T) {
	cases, _ := filepath.Glob(filepath.Join("testdata", "mistakes", "*", "expect.json"))
	if len(cases) != 55 {
		t.Fatalf("found %d cases, want 55", len(cases))
	}
	for _, path := range cases {
		dir := filepath.Dir(path)
		t.Run(filepath.Base(dir), func(t *testing.T) {
			var want struct {
				Verdict, File string
				Line          int
				Lines         []int
			}
			decode(t, read(t, path), &want)
			s, found := spec.Load(spec.Path(dir), spec.Options{})
			if (s == nil) != (want.Verdict == "error") || (len(found) == 0) != (want.Verdict == "ok") || len(found) > 1 {
				t.Fatalf("got %v, want the one verdict %q", found, want.Verdict)
			}
			for _, d := range found {
				if filepath.Base(d.Pos.File) != want.File || !slices.Contains(append(want.Lines, want.Line), d.Pos.Line) || d.Excerpt == "" {
					t.Errorf("got %v, want it at %s:%d", d, want.File, want.Line)
				}
			}
		})
	}
}

func TestTenMistakesGetTenMessages(t *testing.T) {
	_, found := check(`groups:
- data_type_def: Rig
  data_type_inc: Devise
  doc: A rig.
  attributes:
  - name: serial
    dtype: string
    doc: Note: this is on the back.
  - name: gain
    dtype: float32
    default_value: loud
    doc: The gain.
  datasets:
  - name: a/b
    doc: A ratio.
  - name: trace
    shape: [None]
    quanity: '?'
    doc: A trace.
    doc: The trace.
  groups:
  - data_type_inc: Device
    quantity: *
    doc: Parts.
- data_type_def: Device
`)
	want := "type-unknown dtype-unknown syntax value-type name-invalid shape-invalid key-unknown duplicate-key syntax key-missing"
	if ruleIDs(found) != want {
		t.Errorf("got %v,\nwant %s", found, want)
	}
}

// TestMistakesEverywhere puts each mistake in every place where it can occur,
// and wants one message with the given rule and words.
func TestMistakesEverywhere(t *testing.T) {
	places := map[rune]string{
		'g': "groups: [{doc: d, @}]",
		'd': "datasets: [{doc: d, @}]",
		'a': "attributes: [{doc: d, @}]",
		'n': "groups: [{doc: d, name: inner, datasets: [{doc: d, data_type_inc: Leaf, attributes: [{doc: d, @}]}]}]",
		'l': "links: [{doc: d, target_type: Leaf, @}]",
		'f': "datasets: [{doc: d, name: table, dtype: [{doc: d, @}]}]",
	}
	for _, c := range []struct{ places, keys, rule, words string }{
		{"gdl", "name: a/b", "name-invalid", "path"},
		{"anf", "name: a/b, dtype: text", "name-invalid", "path"},
		{"gdl", "name: ''", "name-invalid", "cannot be a name"},
		{"gdl", "name: [x]", "structure", "must be text"},
		{"gdl", "name: a b", "name-style", "identifier"},
		{"gdl", "name: x, name: y", "duplicate-key", "already"},
		{"gd", "nami: x", "key-missing", "did you mean `name`"},
		{"gd", "data_type_imc: Leaf, name: x", "key-unknown", "`data_type_inc`"},
		{"gd", "data_type_inc: Leef", "type-unknown", "`Leaf`"},
		{"gd", "default_name: x", "name-missing", "neither"},
		{"gd", "name: x, default_name: y", "name-default", "never"},
		{"gdl", "name: x, required: false", "key-unknown", "quantity: '?'"},
		{"gdl", "name: x, quantity: 2", "quantity-named", "only one"},
		{"gdl", "name: x, quantity: 0", "quantity-invalid", "'?'"},
		{"gdl", "name: x, quantity: 1.5", "quantity-invalid", "count"},
		{"gdl", "name: x, quantity: ['?']", "quantity-invalid", "a list"},
		{"gdl", "name: x, quantity: '1'", "value-spelling", "quotes"},
		{"g", "name: x, dtype: text", "key-unknown", "not a key of a group"},
		{"d", "name: x, groups: []", "key-unknown", "not a key of a dataset"},
		{"g", "data_type_inc: Leaf", "type-listed", "`datasets`"},
		{"anf", "dtype: text", "key-missing", "`name`"},
		{"anf", "name: x", "key-missing", "`dtype`"},
		{"anf", "name: x, dtpye: text", "key-missing", "did you mean `dtype`"},
		{"anf", "name: x, type: text", "key-missing", "did you mean `dtype`"},
		{"an", "name: x, dtype: text, required: no", "structure", "`false`"},
		{"danf", "name: x, dtype: flaot32", "dtype-unknown", "`float32`"},
		{"danf", "name: x, dtype: '<f8'", "dtype-unknown", "`dtype_numpy`"},
		{"danf", "name: x, dtype: float16", "dtype-unknown", "<f2"},
		{"danf", "name: x, dtype: Leaf", "dtype-unknown", "target_type: Leaf"},
		{"danf", "name: x, dtype: object", "dtype-object", "target_type"},
		{"danf", "name: x, dtype: {target_type: Leef, reftype: object}", "type-unknown", "`Leaf`"},
		{"danf", "name: x, dtype: {target_type: Leaf}", "key-version", "`reftype: object`"},
		{"danf", "name: x, dtype: [{target_type: Leaf, reftype: object}]", "structure", "remove the `-`"},
		{"d", "name: x, dtype: null, target_type: Leaf, reftype: object", "key-unknown", "below `dtype`"},
		{"danf", "name: x, dtype: {reftype: object}", "key-missing", "`target_type`"},
		{"danf", "name: x, dtype: {target_type: Leaf, reftype: soft}", "dtype-reference", "`object`"},
		{"dan", "name: x, dtype: []", "dtype-compound", "no members"},
		{"dan", "name: x, dtype: [int8, int16]", "dtype-compound", "no members"},
		{"dan", "name: x, dtype: {name: y, dtype: text, doc: d}", "structure", "must be a list"},
		{"d", "name: x, dtype: [{name: y, dtype: text, doc: d}, {name: y, dtype: int, doc: d}]", "name-duplicate", "taken"},
		{"danf", "name: jpeg_frames, dtype: bytes", "dtype-bytes", "`binary`"},
		{"danf", "name: x, dtype: float32, dtype_numpy: float64", "numpy-invalid", "<f8"},
		{"danf", "name: x, dtype_numpy: '<f16'", "numpy-invalid", "f16"},
		{"danf", "name: x, dtype_numpy: 8", "numpy-invalid", "typestr"},
		{"danf", "name: x, dtype: int32, dtype_numpy: '<i2'", "numpy-mismatch", "dtype: int16"},
		{"danf", "name: x, dtype: int8, dtype_numpy: '|u1'", "numpy-mismatch", "dtype: uint8"},
		{"danf", "name: x, dtype: numeric, dtype_numpy: '<c8'", "numpy-mismatch", "alone"},
		{"danf", "name: x, dtype: binary, dtype_numpy: '|u1'", "numpy-mismatch", "|V<n>"},
		{"danf", "name: x, dtype: ascii, dtype_numpy: '<U4'", "numpy-mismatch", "text"},
		{"danf", "name: x, dtype: {target_type: Leaf, reftype: object}, dtype_numpy: '<u8'", "numpy-mismatch", "reference"},
		{"d", "name: x, dtype: [{name: y, dtype: int, doc: d}], dtype_numpy: [[z, '<i4']]", "numpy-mismatch", "different members"},
		{"d", "name: x, dtype: [{name: y, dtype: int, doc: d}], dtype_numpy: [[y, '<f4']]", "numpy-mismatch", "float32"},
		{"danf", "name: x, dtype_numpy: [[y, '<f4', [2]]]", "dtype-compound", "compound"},
		{"f", "name: x, dtype: binary", "binary-field", "ragged"},
		{"dan", "name: x, dtype: binary, default_value: abc", "binary-value", "`default_value`"},
		{"dan", "name: x, dtype: binary, dtype_numpy: '|V16', shape: [null]", "stock-pynwb", "cannot open"},
		{"dan", "name: x, dtype: int, shape: 3", "shape-invalid", "shape: [3]"},
		{"dan", "name: x, dtype: int, dims: time", "shape-invalid", "dims: [time]"},
		{"dan", "name: x, dtype: int, shape: [-1]", "shape-invalid", "`null`"},
		{"dan", "name: x, dtype: int, shape: [2.5]", "shape-invalid", "whole number"},
		{"dan", "name: x, dtype: int, shape: [[1], 2]", "shape-invalid", "mixes"},
		{"dan", "name: x, dtype: int, shape: [[[1]]]", "shape-invalid", "a list is not a length"},
		{"dan", "name: x, dtype: int, shape: [1], dims: [a, b]", "shape-rank", "`dims` has 2"},
		{"dan", "name: x, dtype: int, shape: [[1], [1, 2]], dims: [[a], [a]]", "shape-dims", "line up"},
		{"dan", "name: x, dtype: int, shape: scalar", "key-version", "3.0"},
		{"dan", "name: x, dtype: int, shape: [4294967296, 4294967296]", "limit", "elements"},
		{"dan", "name: x, dtype: int, value: 1, default_value: 2", "value-default", "beside"},
		{"dan", "name: x, dtype: int8, value: 128", "value-type", "`int8`"},
		{"dan", "name: x, dtype: int, value: 1.5", "value-type", "`int`"},
		{"dan", "name: x, dtype: int, value: true", "value-type", "`int`"},
		{"dan", "name: x, dtype: float32, value: 1e39", "value-type", "`float32`"},
		{"dan", "name: x, dtype: numeric, value: many", "value-type", "`numeric`"},
		{"dan", "name: x, dtype: bool, value: yes", "value-type", "`true`"},
		{"dan", "name: x, dtype: float, default_value: None", "value-type", "leave the key out"},
		{"danf", "name: x, dtype: “text”", "dtype-unknown", "typographic"},
		{"gdl", "name: x, quantity: ‘?’", "quantity-invalid", "typographic"},
		{"gd", "name: x, linkable: no", "structure", "`false`"},
		{"gd", "name: x, data_type_inc: [Leaf, Top]", "structure", "one type"},
		{"gd", "name: x, data_type_inc: types.Leaf", "type-unknown", "write `Leaf`"},
		{"danf", "name: x, dtype: {target_type: 'types:Leaf', reftype: object}", "type-unknown", "write `Leaf`"},
		{"dan", "name: x, dtype: int, shape: '(None, 3)'", "shape-invalid", "square brackets"},
		{"f", "name: x, dtype: int, shape: [3]", "key-unknown", "one value"},
		{"dan", "name: x, dtype: ascii, value: µV", "value-type", "`ascii`"},
		{"dan", "name: x, dtype: isodatetime, value: today", "value-type", "`isodatetime`"},
		{"dan", "name: x, dtype: text, value: {a: b}", "value-type", "a mapping"},
		{"dan", "name: x, dtype: text, dtype_numpy: '|S2', value: abc", "value-type", "|S2"},
		{"dan", "name: x, dtype: {target_type: Leaf, reftype: object}, value: a", "value-type", "takes no"},
		{"dan", "name: x, dtype: int, shape: [2, null], value: [[1], [1, 2]]", "value-type", "rows"},
		{"dan", "name: x, dtype: int, shape: [2], value: [1, 2, 3]", "value-shape", "(3), not (2)"},
		{"dan", "name: x, dtype: text, value: 1.10", "value-spelling", "quotes"},
		{"an", `name: x, dtype: text, required: "false"`, "structure", `not the quoted text "false"`},
		{"gd", "name: x, linkable: 'true'", "structure", `not the quoted text "true"`},
		{"dan", "name: x, dtype: int, shape: ['null']", "shape-invalid", `the quoted text "null" is not`},
		{"dan", "name: x, dtype: int, shape: [0, 2]", "shape-empty", "`null`"},
		{"dan", "name: x, dtype: int, shape: [[null], [null, 0]]", "shape-empty", "`null`"},
		{"dan", "name: x, dtype: text, default_value: None", "value-none", "leave the key out"},
		{"dan", "name: x, dtype: ascii, shape: [2], value: [a, None]", "value-none", "leave the key out"},
		{"d", "name: x, default_value: None", "value-none", "leave the key out"},
		{"gdl", "name: None", "value-none", "leave the key out"},
		{"dan", "name: x, dtype: float, value: NaN", "value-spelling", ".nan"},
	} {
		for _, p := range c.places {
			member := strings.Replace(places[p], "@", c.keys, 1)
			_, found := check("datasets: [{data_type_def: Leaf, doc: d}]\ngroups:\n- data_type_def: Top\n  doc: d\n  " + member)
			if ruleIDs(found) != c.rule || !strings.Contains(found[0].String(), c.words) || found[0].Pos.Line != 5 {
				t.Errorf("%s\ngot %v, want %s with %q", member, found, c.rule, c.words)
			}
		}
	}
}

func TestRedefinitions(t *testing.T) {
	for _, c := range []struct{ list, parent, child, want string }{
		{"datasets", "dtype: numeric", "dtype: uint8", ""},
		{"datasets", "dtype: float32", "dtype: float64", ""},
		{"datasets", "dtype: text", "dtype: isodatetime", ""},
		{"datasets", "dtype: numeric, shape: [[null], [null, 2]]", "dtype: binary", ""},
		{"datasets", "dtype: int16", "dtype_numpy: '>i4'", ""},
		{"datasets", "dtype: int16", "dtype: numeric", "subtype-dtype"},
		{"datasets", "dtype: int16", "dtype: uint32", "subtype-dtype"},
		{"datasets", "dtype: int16", "dtype_numpy: '|i1'", "subtype-dtype"},
		{"datasets", "dtype: ascii", "dtype: text", "subtype-dtype"},
		{"datasets", "dtype: binary", "dtype: uint8", "subtype-dtype"},
		{"datasets", "dtype_numpy: '<i2'", "dtype_numpy: '>i2'", "subtype-dtype"},
		{"datasets", "dtype: [{name: a, dtype: int, doc: d}]", "dtype: [{name: a, dtype: text, doc: d}]", "subtype-dtype"},
		{"datasets", "dtype: {target_type: A, reftype: object}", "dtype: {target_type: B, reftype: object}", ""},
		{"attributes", "dtype: {target_type: B, reftype: object}", "dtype: {target_type: A, reftype: object}", "subtype-dtype"},
		{"attributes", "dtype: int, shape: [3]", "dtype: int, shape: [null]", "subtype-shape"},
		{"attributes", "dtype: int", "dtype: int, shape: [null]", "subtype-shape"},
		{"attributes", "dtype: int", "dtype: int, required: false", "subtype-quantity"},
		{"attributes", "dtype: int", "dtype: int, required: false, default_value: 1", ""},
		{"attributes", "dtype: float, value: 1", "dtype: float, value: 1.0", ""},
		{"attributes", "dtype: float, value: .nan", "dtype: float, value: .nan", ""},
		{"attributes", "dtype: int, value: 1", "dtype: int, default_value: 1", "subtype-value"},
		{"datasets", "dtype: float", "value: seconds", "subtype-value"},
		{"datasets", "dtype: int, shape: 3", "shape: [3]", "shape-invalid"},
		{"datasets", "quantity: optional", "quantity: '?'", "quantity-invalid"},
		{"links", "target_type: B", "target_type: A", "subtype-type"},
		{"links", "target_type: A", "target_type: A, quantity: '?'", "subtype-quantity"},
		{"groups", "data_type_inc: B, quantity: '?'", "data_type_inc: A, quantity: '?'", "subtype-type"},
	} {
		_, found := check("groups:\n- {data_type_def: A, doc: d, " + c.list + ": [{name: x, doc: d, " + c.parent + "}]}\n" +
			"- {data_type_def: B, data_type_inc: A, doc: d, " + c.list + ": [{name: x, doc: d, " + c.child + "}]}")
		if ruleIDs(found) != c.want {
			t.Errorf("%s after %s: got %v, want %q", c.child, c.parent, found, c.want)
		}
	}
}

func TestNoFollowOnNoise(t *testing.T) {
	const user = "groups: [{data_type_def: A, data_type_inc: B, doc: d, links: [{target_type: C, doc: d}]}]"
	for entry, want := range map[string]string{
		"source: absent.yaml":       "file",
		"source: broken.yaml":       "syntax",
		"source: empty.yaml":        "file",
		"source: misspelt.yaml":     "key-missing",
		"source: untyped.yaml":      "key-missing",
		"source: .":                 "file",
		"sorce: good.yaml":          "key-missing",
		"namespace: absent":         "namespace-missing",
		"doc: nothing":              "namespace-entry",
		"good.yaml":                 "structure",
		"{source: a, namespace: b}": "namespace-entry",
	} {
		const types = "[{data_type_def: B, doc: d}, {data_type_def: C, doc: d}]"
		dir := folder(t, "user.yaml", user, "broken.yaml", "groups: [{", "empty.yaml", "", "good.yaml", "groups: "+types,
			"misspelt.yaml", "gruops: "+types, "untyped.yaml", "groups: [{name: B, doc: d}]",
			"namespace.yaml", "namespaces:\n- name: n\n  doc: d\n  version: 1.0\n  schema:\n  - "+entry+"\n  - source: user.yaml")
		if _, found := spec.Load(spec.Path(dir), spec.Options{}); ruleIDs(found) != want {
			t.Errorf("%s: got %v, want %s", entry, found, want)
		}
	}
}

func TestSlipsInYAML(t *testing.T) {
	for _, c := range []struct {
		entry, words string
		line         int
	}{
		{"- name: a|   dtype: text|  doc: d", "line it up", 6},
		{"- name: a|  dtype:text|  doc: d", "needs a space", 6},
		{"- name: a|  dtype: text|  doc: long|    and: more", "in quotes", 8},
		{"- name: a|- dtype: text|  doc: d", "remove the `-`", 6},
		{"- name: a|  dtype: text|  doc: d|  name: b|  dtype: text|  doc: d", "start a new entry", 8},
		{"- name: a|  dtype: text|  doc: `a` is it", "in quotes", 7},
		{"- name: a|  dtype: text|  doc: \"open|- name: b|  dtype: text|  doc: d", "is not closed", 7},
		{"- name: a|  doc: 'open|  dtype: text|- name: b|  doc: 'shut'|  dtype: text", "is not closed", 6},
		{"- name: a|  shape: [null, 3|  dtype: text|  doc: d", "with `]`", 6},
		{"- name: a|  dtype: text|  doc: 'the rig's name'", "after its closing `'`", 7},
		{"- name: a|  dtype: text|  doc: \"On\" or off", "after its closing", 7},
		{"- name: a|  dtype: text|  doc: [optional] a name", "after its closing `]`", 7},
		{"- name: a|  dtype: text|  doc: \"in \\mu m\"", "single quotes", 7},
		{"- name: a|  dtype: text|  doc: \"in C:\\Users\"", "single quotes", 7},
		{"- name: a|  dtype: text|  doc: d| - name: b|   dtype: text|   doc: d", "lines up with none", 8},
		{"- name: a|  dtype text|  doc: d", "has no colon", 6},
		{"- name: a|  dtype = text|  doc: d", "has no colon", 6},
		{"- name: a|  dtype: text|  doc: text that|  goes on below", "has no colon", 8},
		{"- name: a|  dtype: text|  doc: d|  shape|  - 3", "has no colon", 8},
		{"- name: a|  dtype: text|  doc: d|  shape: [3, *]", "`null`", 8},
		{"- name: a|  dtype: text|  doc: d|  shape:|  - *|  - 3", "`null`", 9},
		{"- name: a|  dtype: text|  doc: *Very* bold", "in quotes", 7},
		{"- name: a|  dtype: text|  doc: - an item", "in quotes", 7},
		{"-name: a|  dtype: text|  doc: d", "`- name:`", 5},
		{"- name: a| dtype: text|  doc: d", "lines up with none", 6},
		{"- name: a|  dtype: text|  doc: d| required: false", "lines up with none", 8},
		{"- name: a|  dtype: text\n<<<<<<< HEAD|  doc: d\n=======|  doc: e\n>>>>>>> topic", "merge conflict", 7},
		{"- name: a|  dtype: text|  doc: # of channels", "is a comment", 7},
		{"- name: a|  dtype: text|  doc: d|-", "remove the `-`", 8},
		{"- name: a|  dtype: text|  doc: *absent", "no anchor", 7},
	} {
		_, found := check(strings.ReplaceAll("groups:\n- data_type_def: A|doc: d|attributes:|"+c.entry, "|", "\n  "))
		if len(found) != 1 || found[0].Pos.Line != c.line || !strings.Contains(found[0].String(), c.words) {
			t.Errorf("%s: got %v, want %q on line %d", c.entry, found, c.words, c.line)
		}
	}
}

func TestSlipsInYAMLHideNoOtherMistake(t *testing.T) {
	_, found := check(`groups:
- data_type_def: A
  doc: 'The rig's parts.'
  attributes:
  -name: a
    dtype: text
    doc: "In \mu m."
  - name: b
   dtype: txt
    doc: "Open.
  - name: c
    shape: [null, 3
    dtype: text
    doc: "Shut."
`)
	if want := []int{3, 5, 7, 9, 9, 10, 12}; !slices.EqualFunc(found, want, func(d spec.Diagnostic, line int) bool { return d.Pos.Line == line }) {
		t.Errorf("got %v, want the lines %v", found, want)
	}
}

func TestCures(t *testing.T) {
	const namespace = "namespaces: [{name: n, doc: d, version: 1.0.0, schema: [@]}]"
	for text, want := range map[string]string{
		`{"groups": [] "datasets": []}`:                                                                "not valid JSON",
		"name: n\nschema: []":                                                                          "under `namespaces:`",
		"groups: [{neurodata_type: A, doc: d}]":                                                        "did you mean `neurodata_type_def`",
		"groups: [{neurodata_type_def: A, doc: d, groups: [{doc: d}]}]":                                "`neurodata_type_inc`",
		"groups: [{neurodata_type_def: A, neurodata_type_inc: TimeSeries, doc: d}]":                    "installed PyNWB",
		"# hdmf-schema-language 3.0.0\ndatasets: [{data_type_def: A, doc: d, dtype: int, value: 200}]": "8 bits",
		strings.Replace(namespace, "@", "types.yaml", 1):                                               "`- source: FILE`",
		strings.Replace(namespace, "@", "{source: core}", 1):                                           "imported with `namespace`",
		strings.Replace(namespace, "@", "{namespace: types.yaml}", 1):                                  "listed with `source`",
	} {
		if _, found := check(text); len(found) != 1 || !strings.Contains(found[0].String(), want) {
			t.Errorf("%s: got %v, want %q", text, found, want)
		}
	}
}

func TestIncludesOfATypeThatFixesItsName(t *testing.T) {
	for members, want := range map[string]string{
		"groups: [{doc: d, data_type_inc: A, quantity: '?'}]":                 "",
		"groups: [{doc: d, data_type_inc: A, name: a}]":                       "",
		"groups: [{doc: d, data_type_def: N, name: n}]":                       "type-nested",
		"links: [{doc: d, target_type: A, name: b}]":                          "",
		"groups: [{doc: d, data_type_inc: A, name: b}]":                       "name-fixed",
		"groups: [{doc: d, data_type_inc: Sub, quantity: '+'}]":               "name-fixed",
		"groups: [{doc: d, data_type_inc: A}], datasets: [{doc: d, name: a}]": "name-fixed",
	} {
		_, found := check("groups:\n- {data_type_def: B, doc: d, " + members + "}\n" +
			"- {data_type_def: A, name: a, doc: d}\n- {data_type_def: Sub, data_type_inc: A, doc: d}")
		if ruleIDs(found) != want {
			t.Errorf("%s: got %v, want %q", members, found, want)
		}
	}
}

// hdmf's writer copies a whole definition to each place where a script uses it.
func TestCopiedDefinitions(t *testing.T) {
	const types = "groups:\n- {data_type_def: A, doc: d}\n- {data_type_def: B, doc: d, groups: [{data_type_def: A, doc: d, quantity: '*'}]}"
	s, found := check(types)
	if ruleIDs(found) != "type-nested repeated" || summary(root(t, s, "B").Children[0]) != "group * A" {
		t.Errorf("got %v, want two warnings and any number of A", found)
	}
	if _, found := check(strings.Replace(types, "doc: d", "doc: other", 1)); ruleIDs(found) != "type-nested type-duplicate" {
		t.Errorf("got %v for definitions that differ", found)
	}
}

func TestTurningRulesOff(t *testing.T) {
	const types = `groups:
#1
- data_type_def: A
  doc: d
  colour: red #2
  attributes:
  - {name: a, dtype: text, doc: "# hdmfgen:ignore key-unknown", size: 1}
- data_type_def: B
  doc: d
  weight: 2
`
	for _, c := range []struct {
		at, comment string
		lines       []int
	}{
		{"#1", "# just a comment", []int{5, 7, 10}},
		{"#2", "# hdmfgen:ignore key-unknown", []int{7, 10}},
		{"#1", "# hdmfgen:ignore name-style, key-unknown -- kept for an old tool", []int{10}},
		{"#1", "# hdmfgen:ignore name-style", []int{5, 7, 10}},
		{"#1", "# hdmfgen:ignore key-unknowm", []int{2, 5, 7, 10}},
		{"#2", "# hdmfgen:ignore-file key-unknown", nil},
	} {
		_, found := check(strings.Replace(types, c.at, c.comment, 1))
		if !slices.EqualFunc(found, c.lines, func(d spec.Diagnostic, line int) bool { return d.Pos.Line == line }) {
			t.Errorf("%s: got %v, want the lines %v", c.comment, found, c.lines)
		}
	}
	_, found := spec.Load(spec.Text("t.yaml", []byte(types+"- data_type_def: C")), spec.Options{Disable: []string{"key-unknown", "key-missing"}})
	if ruleIDs(found) != "key-missing" {
		t.Errorf("got %v, want the error alone", found)
	}
}
