package spec_test

import (
	"encoding/binary"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/hdmfgen/hdmfgen/spec"
)

func namespaceFile(name, version string, entries ...string) string {
	return fmt.Sprintf("namespaces:\n- name: %s\n  doc: d\n  version: %s\n  schema:\n  - %s\n", name, version, strings.Join(entries, "\n  - "))
}

func names(s *spec.Schema) (list string) {
	for _, ns := range s.Namespaces {
		list += fmt.Sprintf("%s %s %v;", ns.Name, ns.Version, ns.Requested)
	}
	return list
}

func TestFindingNamespaces(t *testing.T) {
	const common = "groups: [{data_type_def: Container, doc: d, stray: key}]"
	dir := folder(t,
		"site/nwb/core/nwb.namespace.yaml", namespaceFile("core", "2.9.0", "namespace: hdmf-common", "source: base.yaml"),
		"site/nwb/core/base.yaml", "groups: [{neurodata_type_def: Series, neurodata_type_inc: Container, doc: d}]",
		"site/nwb/hdmf-common-schema/common/namespace.yaml", namespaceFile("hdmf-common", "1.8.0", "source: base.yaml"),
		"site/nwb/hdmf-common-schema/common/base.yaml", common,
		"site/other/common/index.yml", namespaceFile("hdmf-common", "1.10.0", "source: base.yaml"),
		"site/other/common/base.yaml", common,
		"site/other/junk.json", "{ not a schema",
		"my lab/spec/lab.namespace.yaml", namespaceFile("lab", "1.10", "namespace: core", "source: tÿpes.yml"),
		"my lab/spec/bäre.yml", "groups: [{data_type_def: Clip, data_type_inc: Series, doc: d}]",
		"my lab/spec/tÿpes.yml", "groups: [{data_type_def: Clip, data_type_inc: Series, doc: d}]",
	)
	const nwb = "hdmf-common 1.8.0 false;core 2.9.0 "
	for _, c := range []struct{ schema, include, want string }{
		{"site/nwb/core/nwb.namespace.yaml", "", nwb + "true;"},
		{"site/nwb/core", "", nwb + "true;"},
		{"site/nwb", "", nwb + "true;"},
		{"site/nwb", "site/other", "hdmf-common 1.10.0 false;core 2.9.0 true;"},
		{"my lab", "site", nwb + "false;lab 1.10 true;"},
		{"my lab", "site/nwb/core", nwb + "false;lab 1.10 true;"},
		{"my lab/spec/lab.namespace.yaml", "site/nwb/core/nwb.namespace.yaml", nwb + "false;lab 1.10 true;"},
		{"my lab/spec/tÿpes.yml", "site", nwb + "false;lab 1.10 true;"},
		{"my lab/spec/bäre.yml", "site", nwb + "false;bäre 0.1.0 true;"},
		{"my lab", "", "-I"},
		{"my lab/spec/bäre.yml", "", "pass -I"},
		{"my lab", "absent", "absent: error: cannot read the file"},
		{"absent.yaml", "", "cannot read the file"},
		{"site/other/junk.json", "", "not valid JSON"},
	} {
		var o spec.Options
		if c.include != "" {
			o.Include = []spec.Source{spec.Path(filepath.Join(dir, c.include))}
		}
		s, found := spec.Load(spec.Path(filepath.Join(dir, c.schema)), o)
		switch {
		case s == nil && (len(found) != 1 || !strings.Contains(found[0].String(), c.want)):
			t.Errorf("%s with %q: got %v, want %q", c.schema, c.include, found, c.want)
		case s != nil && (names(s) != c.want || len(found) > 0 || s.Requested()[0].TypeKey != "neurodata_type"):
			t.Errorf("%s with %q: got %s and %v, want %s", c.schema, c.include, names(s), found, c.want)
		}
	}
}

func TestSeveralNamespacesAndTypeLists(t *testing.T) {
	s := mustLoad(t, spec.Path(folder(t,
		"namespace.json", `{"namespaces": [
			{"name": "b", "doc": "d", "version": "2", "schema": [{"namespace": "a", "data_types": ["A"]}, {"source": "t.yaml", "data_types": ["B"]}]},
			{"name": "a", "doc": "d", "version": "1", "author": "One", "schema": [{"source": "t.yaml", "neurodata_types": ["A"]}]}]}`,
		"t.yaml", "groups: [{data_type_def: A, doc: d}, {data_type_def: B, data_type_inc: A, doc: d}]",
	)))
	a, b := s.Namespace("a"), s.Namespace("b")
	if names(s) != "a 1 true;b 2 true;" || len(a.Types) != 1 || len(b.Types) != 1 || b.Type("B").Parent != a.Type("A") || a.Authors[0] != "One" {
		t.Errorf("got %s", meaning(s))
	}
}

const clean = `# hdmf-schema-language 3.0.0
groups:
- data_type_def: Café
  doc: "Mesuré à 37 °C 🐁"
  attributes:
  - name: "yes"
    dtype: int
    doc: One two
  - name: "no"
    dtype: int
    doc: One two
`

func TestFilesAsPeopleSaveThem(t *testing.T) {
	utf16In := func(order binary.AppendByteOrder, text string) string {
		var data []byte
		for _, unit := range utf16.Encode([]rune(text)) {
			data = order.AppendUint16(data, unit)
		}
		return string(data)
	}
	head, _, _ := strings.Cut(clean, "  - name")
	want := loadText(t, clean)
	for name, text := range map[string]string{
		"CRLF":                strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":                  strings.ReplaceAll(clean, "\n", "\r"),
		"BOM":                 "\ufeff" + clean,
		"UTF-16":              utf16In(binary.LittleEndian, "\ufeff"+strings.ReplaceAll(clean, "\n", "\r\n")),
		"UTF-16BE":            utf16In(binary.BigEndian, "\ufeff"+clean),
		"UTF-16 with no BOM":  utf16In(binary.LittleEndian, clean),
		"document marks":      "%YAML 1.2\n---\n" + clean + "...\n",
		"empty last document": clean + "---\n",
		"no last newline":     strings.TrimSpace(clean),
		"trailing spaces":     strings.ReplaceAll(clean, "\n", " \t\n"),
		"blank lines":         strings.ReplaceAll(clean, "\n", "\n\n"),
		"comments":            strings.ReplaceAll(clean, "\n", " # why: [so\n   # more\n"),
		"indented":            "  " + strings.ReplaceAll(clean, "\n", "\n  "),
		"no quotes":           strings.ReplaceAll(clean, `"`, ""),
		"folded":              strings.ReplaceAll(clean, "One two", ">-\n      One\n      two"),
		"wrapped":             strings.ReplaceAll(clean, "One two", "One \n      two"),
		"merge key":           head + "  - &a {name: yes, dtype: int, doc: One two}\n  - name: no\n    <<: *a\n",
		"anchor holder":       strings.Replace(head, "groups:", ".base: &a\n  dtype: int\n  doc: One two\ngroups:", 1) + "  - {<<: [*a], name: yes}\n  - {<<: *a, name: no}\n",
		"null keys":           clean + "    shape:\n  links:\n",
		"JSON": `# hdmf-schema-language 3.0.0
{"groups": [{"data_type_def": "Caf\u00e9", "doc": "Mesur\u00e9 \u00e0 37 \u00b0C \ud83d\udc01", "attributes": [
	{"name": "yes", "dtype": "int", "doc": "One two"}, {"name":"no","dtype":"int","doc":"One two"}]}]}`,
		"flow": `# hdmf-schema-language 3.0.0
{groups: [{data_type_def: Café, doc: "Mesur\xe9 à 37 \u00b0C \U0001F401", attributes: [
  {name: yes, dtype: int, doc: One two}, {name: no, dtype: int, doc: 'One two'},]}]}`,
	} {
		t.Run(name, func(t *testing.T) { sameMeaning(t, loadText(t, text), want) })
	}
	for text, want := range map[string]string{
		strings.Replace(clean, "é", "\xe9", 1):                                   "3:21: error: the byte 0xE9 is not UTF-8",
		strings.Replace(clean, "One", "\x1b[31m", 1):                             "8:10: error: the control character U+001B",
		strings.Replace(clean, "  doc", "\u00a0 doc", 1):                         "4:1: error: the line is indented with a no-break space",
		strings.Replace(clean, "dtype: int", "dtype:int", 1):                     ":7:",
		strings.Replace(clean, "dtype: int", "dtype_numpy: |V1", 1):              "write `'|V1'`",
		strings.Replace(clean, "dtype: int", "dtype_numpy: >i2", 1):              "write `'>i2'`",
		strings.Replace(clean, "  attributes", "  quantity: ?\n  attributes", 1): "write `'?'`",
		strings.Replace(clean, "dtype: ", "dtype:\u00a0", 1):                     "7:11: error: this is a no-break space",
		"```yaml\n" + clean + "```\n":                                            "1:1: error: a Markdown code fence",
		clean + "---\n" + clean:                                                  "second YAML document",
		"":                                                                       "neither `groups` nor `datasets`",
		"- a\n- b":                                                               "neither `groups` nor `datasets`",
	} {
		if _, found := check(text); found.Err() == nil || !strings.Contains(found.Err().Error(), want) {
			t.Errorf("got %v, want %q, for\n%s", found, want, text)
		}
	}
}

// lines repeats a format, which may use its own number and the one before.
func lines(n int, format string) string {
	var b strings.Builder
	for i := range n {
		b.WriteString(strings.NewReplacer("THIS", fmt.Sprint(i+1), "LAST", fmt.Sprint(i)).Replace(format))
	}
	return b.String()
}

func TestLimits(t *testing.T) {
	var stairs strings.Builder
	for i := range 1000 {
		stairs.WriteString(strings.Repeat(" ", i) + "a:\n")
	}
	const first = "groups:\n- {data_type_def: T0, doc: d"
	for name, c := range map[string]struct{ text, want string }{
		"size":           {strings.Repeat("#", 5<<20), "4 MiB"},
		"flow nesting":   {strings.Repeat("[", 50_000), "100 levels"},
		"JSON nesting":   {strings.Repeat(`{"a":`, 50_000), "100 levels"},
		"list nesting":   {strings.Repeat("- ", 50_000), "100 levels"},
		"key nesting":    {strings.Repeat("? ", 50_000), "100 levels"},
		"block nesting":  {stairs.String(), "100 levels"},
		"tag nesting":    {"a: " + strings.Repeat("!t &a ", 20_000) + "b", "100 levels"},
		"alias nesting":  {"- &a0 []\n" + lines(150, "- &aTHIS [*aLAST]\n"), "100 levels"},
		"keys":           {lines(30_000, "kTHIS: v\n"), "limit of 200"},
		"anchored keys":  {lines(30_000, "&aTHIS kTHIS: v\n"), "limit of 200"},
		"flow keys":      {"{" + lines(30_000, "kTHIS, ") + "}", "limit of 200"},
		"JSON keys":      {"{" + lines(30_000, `"kTHIS": 1,`) + "}", "limit of 200"},
		"key length":     {strings.Repeat("k", 5000) + ": [a]", "200 bytes"},
		"values":         {strings.Repeat("- a\n", 600_000), "values"},
		"alias values":   {"- &a0 [x]\n" + lines(40, "- &aTHIS [*aLAST, *aLAST]\n"), "aliases"},
		"alias text":     {"- &a " + strings.Repeat("x", 100_000) + lines(1000, "\n- *a"), "aliases"},
		"namespaces":     {"# hdmfgen:ignore-file namespace-empty\nnamespaces:\n" + lines(300, "- {name: nTHIS, doc: d, version: v, schema: []}\n"), "namespaces"},
		"rank":           {"datasets: [{data_type_def: A, doc: d, shape: [" + lines(33, "1,") + "]}]", "32 dimensions"},
		"entries":        {"namespaces:\n- name: n\n  doc: d\n  version: v\n  schema:\n" + lines(1001, "  - source: sTHIS.yaml\n"), "limit of 1000"},
		"compound":       {"datasets: [{data_type_def: A, doc: d, dtype: [" + lines(1001, "{name: fTHIS, dtype: int, doc: d},") + "]}]", "limit of 1000"},
		"structured":     {"datasets: [{data_type_def: A, doc: d, dtype_numpy: [" + lines(1001, "[fTHIS, '<i4'],") + "]}]", "limit of 1000"},
		"ancestors":      {first + "}\n" + lines(1000, "- {data_type_def: TTHIS, data_type_inc: TLAST, doc: d}\n"), "ancestors"},
		"types":          {`{"groups":[` + lines(20_000, `{"data_type_def":"TTHIS","doc":"d"},`) + `{"data_type_def":"T0","doc":"d"}]}`, "20000"},
		"merged members": {first + ", groups: [" + lines(1100, "{name: gTHIS, doc: d},") + "]}\n" + lines(1000, "- {data_type_def: TTHIS, data_type_inc: T0, doc: d}\n"), "members"},
	} {
		t.Run(name, func(t *testing.T) {
			if _, found := check(c.text); ruleIDs(found) != "limit" || !strings.Contains(found[0].Message, c.want) {
				t.Errorf("got %.300s, want the limit %q", fmt.Sprint(found), c.want)
			}
		})
	}
}

func TestKeysWithoutValues(t *testing.T) {
	want := loadText(t, "groups: [{data_type_def: A, doc: d, datasets: [{name: x, doc: d}, {name: y, doc: d}]}]")
	sameMeaning(t, loadText(t, `groups:
- name:
  data_type_def: A
  quantity: # none
  doc:
    d
  datasets:
  - &x dtype:
    name: x
    doc: d
    shape:
  - {dtype: , name: y, doc: d, "dims": }
  links:
datasets:
`), want)
}
