package spec_test

import (
	"strings"
	"testing"

	"github.com/hdmfgen/hdmfgen/spec"
)

// tableTypes is as much of hdmf-common as the rules for tables look at.
const tableTypes = `datasets:
- {data_type_def: VectorData, doc: d, shape: [[null], [null, null]]}
- {data_type_def: VectorIndex, data_type_inc: VectorData, doc: d, dtype: uint8, shape: [null]}
groups:
- data_type_def: DynamicTable
  doc: d
  attributes: [{name: description, dtype: text, doc: d}]
  datasets: [{name: id, dtype: int, shape: [null], doc: d}]
`

func TestTables(t *testing.T) {
	common := spec.Path(folder(t, "namespace.yaml", namespaceFile("hdmf-common", "1.0.0", "source: tables.yaml"), "tables.yaml", tableTypes))
	expand := strings.NewReplacer("column ", "doc: d, data_type_inc: VectorData, name: ", "index ", "doc: d, data_type_inc: VectorIndex, name: ")
	for _, c := range []struct{ inherited, own, rule, words string }{
		{"", "{column frames}, {index frames_index}, {index frames_index_index, quantity: '?'}", "", ""},
		{"{column frames}", "{index frames_index}", "", ""},
		{"", "{column description}", "name-clash", "`DynamicTable` also has an attribute"},
		{"", "{column frames}, {index frame_index}", "table-index", "did you mean `frames_index`"},
		{"", "{column frames}, {index offsets}", "table-index", "belongs to no column"},
		{"", "{index id_index}", "table-index", "no column `id`"},
		{"", "{column a}, {column a_index}", "table-index", "is no `VectorIndex`"},
		{"", "{column a, quantity: '?'}, {index a_index}", "table-index", "`a` is optional"},
		{"{column a, quantity: '?'}, {index a_index, quantity: '?'}", "{index a_index, quantity: 1}", "table-index", "`a` is optional"},
		{"", "{column a}, {index a_index, quantity: '?'}, {index a_index_index}", "table-index", "`a_index` is optional"},
		{"", "{column a, dtype: binary}", "table-column", "`a_index`"},
		{"{column a}", "{name: a, doc: d, dtype: binary}", "table-column", "one byte"},
		{"", "{column a, dtype: binary}, {index a_index}", "", ""},
		{"", "{column a, dtype: binary, shape: [null, 16]}", "", ""},
		{"", "{column a, dtype: float, shape: [3]}", "table-column", "`[null, 3]`"},
		{"", "{column a, dtype: text, value: [x]}", "table-column", "fixed value"},
	} {
		inherited, own := "datasets: ["+expand.Replace(c.inherited)+"]", "datasets: ["+expand.Replace(c.own)+"]"
		for _, user := range []string{
			"{data_type_def: B, data_type_inc: A, doc: d, " + own + "}",
			"{data_type_def: B, doc: d, groups: [{name: t, data_type_inc: A, doc: d, " + own + "}]}",
		} {
			text := "groups:\n- {data_type_def: A, data_type_inc: DynamicTable, doc: d, " + inherited + "}\n- " + user +
				"\n- {data_type_def: C, data_type_inc: B, doc: d}"
			_, found := spec.Load(spec.Text("types.yaml", []byte(text)), spec.Options{Include: []spec.Source{common}})
			if ruleIDs(found) != c.rule || c.rule != "" && (!strings.Contains(found[0].String(), c.words) || found[0].Pos.Line != 3) {
				t.Errorf("%s\ngot %v, want %s with %q", text, found, c.rule, c.words)
			}
		}
	}
}

func TestMembersThatAWriteFillsIn(t *testing.T) {
	common := spec.Path(folder(t, "namespace.yaml", namespaceFile("hdmf-common", "1.0.0", "source: tables.yaml"), "tables.yaml", tableTypes))
	const table = "data_type_def: A, data_type_inc: DynamicTable, attributes: [{name: colnames, dtype: text, doc: d, "
	for keys, want := range map[string]string{
		table + "shape: [null]}]":             "",
		table + "shape: [2]}]":                "table-column",
		table + "shape: [null], value: [a]}]": "table-column",

		"data_type_def: A, groups: [{name: specifications, doc: d}]":                  "name-reserved",
		"neurodata_type_def: A, name: root, groups: [{name: specifications, doc: d}]": "name-reserved",
		"neurodata_type_def: A, groups: [{name: specifications, doc: d}]":             "",
	} {
		_, found := spec.Load(spec.Text("types.yaml", []byte("groups: [{doc: d, "+keys+"}]")), spec.Options{Include: []spec.Source{common}})
		if ruleIDs(found) != want {
			t.Errorf("%s: got %v, want %q", keys, found, want)
		}
	}
}

func TestNameClashes(t *testing.T) {
	const attribute = "attributes: [{name: x, dtype: text, doc: d}]"
	for _, child := range []string{
		"datasets: [{name: x, doc: d}]", "groups: [{name: x, doc: d}]", "links: [{name: x, target_type: X, doc: d}]", "groups: [{data_type_inc: X, doc: d}]",
	} {
		for _, c := range [][2]string{
			{"", attribute + ", " + child}, {attribute, child}, {child, attribute},
			{"", "groups: [{name: inner, doc: d, " + attribute + ", " + child + "}]"},
		} {
			text := "groups:\n- {data_type_def: A, doc: d, " + c[0] + "}\n- {data_type_def: B, data_type_inc: A, doc: d, " + c[1] + "}\n" +
				"- {data_type_def: C, data_type_inc: B, doc: d}\n- {data_type_def: X, name: x, doc: d}"
			if _, found := check(text); ruleIDs(found) != "name-clash" || found[0].Pos.Line != 3 {
				t.Errorf("%s\ngot %v, want one clash on line 3", text, found)
			}
		}
	}
}

func TestANamespaceWithoutTypes(t *testing.T) {
	for _, schema := range []string{"[]", "[namespace: base]", "[source: none.yaml]"} {
		dir := folder(t, "none.yaml", "groups: []", "base.yaml", "groups: [{data_type_def: A, doc: d}]", "namespace.yaml",
			"namespaces:\n- {name: base, doc: d, version: '1', schema: [source: base.yaml]}\n- {name: lab, doc: d, version: '1', schema: "+schema+"}")
		if _, found := spec.Load(spec.Path(dir), spec.Options{}); ruleIDs(found) != "namespace-empty" || found[0].Pos.Line != 3 {
			t.Errorf("%s: got %v", schema, found)
		}
	}
}

func TestTypeWithAReservedName(t *testing.T) {
	for _, name := range []string{"object_id", "namespace", "data_type"} {
		if _, found := check("groups: [{data_type_def: A, name: " + name + ", doc: d}, {data_type_def: B, data_type_inc: A, doc: d}]"); ruleIDs(found) != "name-reserved" {
			t.Errorf("%s: got %v", name, found)
		}
	}
}

func TestNoneInQuotesIsAWord(t *testing.T) {
	if _, found := check(`datasets: [{data_type_def: A, doc: µ, dtype: text, default_name: "None", default_value: 'None'}]`); len(found) > 0 {
		t.Error(found)
	}
}

func TestSpellingsOfTheLanguageComment(t *testing.T) {
	for _, c := range []struct{ comment, language, rule string }{
		{"# hdmf-schema-language: 3.0.0", "3.0.0", ""},
		{"#hdmf-schema-language:3.0.0", "3.0.0", ""},
		{"# hdmf-schema-language : \"3.0.0\"", "3.0.0", ""},
		{"## HDMF_schema_language\tv3.0", "3.0", ""},
		{"# NWB schema language version 3.0.0.", "3.0.0", ""},
		{"# hdmf-schema-language-version = 3.0.0 (the latest)", "3.0.0", ""},
		{"# NWB schema language is what this file is in.", "2.0.2", ""},
		{"# hdmf-shema-language: 3.0.0", "2.0.2", "language-version"},
		{"# hdmf-schema-language:", "2.0.2", "language-version"},
		{"# hdmf-schema-language: latest", "2.0.2", "language-version"},
		{"# hdmf-schema-language 2.0.2\n# hdmf-schema-language: 3.0.0", "2.0.2", "language-version"},
	} {
		s, found := check(c.comment + "\ngroups: [{data_type_def: A, doc: d}]")
		if got := s.Namespaces[0].Language; got != c.language || ruleIDs(found) != c.rule {
			t.Errorf("%s: got %s and %v, want %s and %q", c.comment, got, found, c.language, c.rule)
		}
	}
}

// hdmf lets these mistakes pass, so published schemas and files have them.
func TestSomeErrorsStopOnlyTheAuthor(t *testing.T) {
	const attribute = "groups: [{data_type_def: A, doc: d, attributes: [{name: x, doc: d, dtype: int, @}]}]"
	for _, c := range []struct{ entry, types, rule string }{
		{"{source: a.yaml, data_types: [A, Absent]}", "groups: [{data_type_def: A, doc: d}]", "namespace-types"},
		{"source: a.yaml", strings.Replace(attribute, "@", "shape: [3], default_value: [1, 2]", 1), "value-shape"},
		{"source: a.yaml", strings.Replace(attribute, "@", "shape: [3], value: ['1', '2']", 1), "value-shape"},
		{"source: a.yaml", strings.Replace(attribute, "@", "shape: [null], value: 1", 1), "value-shape"},
		{"source: a.yaml", strings.Replace(attribute, "@}]}", "shape: [null], default_value: [1, 2]}]}, "+
			"{data_type_def: Sub, data_type_inc: A, doc: d, attributes: [{name: x, doc: d, dtype: int, shape: [3]}]}", 1), "value-shape"},
	} {
		published := spec.Path(folder(t, "namespace.yaml", namespaceFile("published", "1.0.0", c.entry), "a.yaml", c.types))
		if s, found := spec.Load(published, spec.Options{}); s != nil || ruleIDs(found) != c.rule {
			t.Errorf("%s: its author gets %v, want the error %s", c.types, found, c.rule)
		}
		user := spec.Text("user.yaml", []byte("groups: [{data_type_def: B, data_type_inc: A, doc: d}]"))
		s, found := spec.Load(user, spec.Options{Include: []spec.Source{published}})
		if len(found) > 0 {
			t.Fatalf("%s: a schema that imports it gets %v", c.types, found)
		}
		if _, found := spec.Load(spec.Cached("file", cached(s, true)...), spec.Options{}); found.HasErrors() {
			t.Errorf("%s: a file that caches it gets %v", c.types, found)
		}
	}
}
