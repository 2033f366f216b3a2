package spec_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/hdmfgen/hdmfgen/spec"
)

// coreTypes is as much of NWB as these cases need. The tests in internal/nwb have
// PyNWB bear them out.
const coreTypes = `datasets:
- {neurodata_type_def: NWBData, doc: d}
groups:
- {neurodata_type_def: NWBContainer, doc: d}
- {neurodata_type_def: Device, neurodata_type_inc: NWBContainer, doc: d}
- {neurodata_type_def: NWBFile, neurodata_type_inc: NWBContainer, doc: d, groups: [{name: general, doc: d, datasets: [{name: lab, dtype: text, quantity: '?', doc: d}]}]}
- {neurodata_type_def: Subject, neurodata_type_inc: NWBContainer, doc: d}
- {neurodata_type_def: TimeSeries, neurodata_type_inc: NWBContainer, doc: d, datasets: [{name: frames, doc: d, shape: [null, null, null]}, {name: data, doc: d, attributes: [{name: continuity, dtype: text, doc: d}]}]}
`

func TestClassesThatPyNWBMakes(t *testing.T) {
	core := spec.Path(folder(t, "namespace.yaml", namespaceFile("core", "2.9.0", "source: core.yaml"), "core.yaml", coreTypes))
	expand := strings.NewReplacer("{inc ", "{doc: d, neurodata_type_inc: ", "{name", "{doc: d, name", "{link ", "{doc: d, target_type: ",
		"ref(", "{reftype: object, target_type: ", ")", "}")
	for members, want := range map[string]string{
		"attributes: [{name: parent, dtype: text}]":                                                   `has its own "parent"`,
		"links: [{link Device, name: children, quantity: '?'}]":                                       `has its own "children"`,
		"attributes: [{name: cls, dtype: text}]":                                                      "passes the class itself",
		"attributes: [{name: unit, dtype: text}]":                                                     "for something else",
		"attributes: [{name: help, dtype: text}]":                                                     "does not show",
		"attributes: [{name: at, dtype: isodatetime}]":                                                "scalar date",
		"attributes: [{name: a, dtype: ascii, shape: [null]}]":                                        "declare them as text",
		"attributes: [{name: a, dtype: ref(Device), shape: [2]}]":                                     "array of references",
		"datasets: [{name: a}]":                                                                       "neither a shape nor a plain dtype",
		"datasets: [{name: a, dtype: int, shape: [[], [null]]}]":                                      "scalar among several shapes",
		"datasets: [{inc NWBData, name: a, dtype: uint8}]":                                            "no single uint8",
		"datasets: [{name: data, attributes: [{name: a, dtype: text}]}]":                              "added to an inherited member",
		"datasets: [{name: a, dtype: int, attributes: [{name: b, dtype: ref(Other)}]}]":               "no class for Other",
		"groups: [{inc Own, quantity: '?'}]":                                                          "leads back to itself",
		"groups: [{inc Device, quantity: 2}]":                                                         "quantity: '+'",
		"groups: [{inc Device}, {inc Device, name: spare}]":                                           "beside another of its type",
		"groups: [{inc Device, quantity: '*'}], datasets: [{name: devices, dtype: text}]":             `the name "devices" for another member`,
		"groups: [{inc Device, quantity: '*', attributes: [{name: a, dtype: text}]}]":                 "added to an included type",
		"groups: [{inc Subject, name: donor}]":                                                        `names every Subject "subject"`,
		"datasets: [{name: data, attributes: [{name: continuity, dtype: text, value: smooth}]}]":      "takes only",
		"groups: [{name: g, quantity: '?', attributes: [{name: n, dtype: uint8, default_value: 1}]}]": "its own default",
		"groups: [{inc Device, name: name}]":                                                          `has its own "name"`,
		"datasets: [{name: frames, dtype: binary, shape: [null]}]":                                    "wants the shape (*,*,*)",
		"attributes: [{name: parent, dtype: text, value: fixed}]":                                     "",
		"groups: [{name: inner, attributes: [{name: parent, dtype: text}]}]":                          "",
		"groups: [{inc Other, name: o}, {name: g, attributes: [{name: b, dtype: ref(Other)}]}]":       "",
	} {
		text := "groups:\n- {neurodata_type_def: Other, neurodata_type_inc: Device, doc: d}\n" +
			"- {neurodata_type_def: Own, neurodata_type_inc: TimeSeries, doc: d, " + expand.Replace(members) + "}\n" +
			"- {neurodata_type_def: Heir, neurodata_type_inc: Own, doc: d}"
		_, found := spec.Load(spec.Text("ndx-lab.yaml", []byte(text)), spec.Options{Include: []spec.Source{core}})
		if want == "" && len(found) > 0 || want != "" && (ruleIDs(found) != "stock-pynwb" || !strings.Contains(found[0].String(), want) || found[0].Pos.Line != 3) {
			t.Errorf("%s: got %v, want %q", members, found, want)
		}
	}
}

func TestATypeThatExtendsNothingHasTheNamesOfAnNWBContainer(t *testing.T) {
	const text = "groups: [{neurodata_type_def: Own, doc: d, datasets: [{name: data_type, dtype: text, doc: d}]}]"
	if _, found := spec.Load(spec.Text("ndx-lab.yaml", []byte(text)), spec.Options{}); ruleIDs(found) != "stock-pynwb" {
		t.Errorf("got %v", found)
	}
}

func TestASubtypeCannotRequireWhatNWBKeepsInItsGroups(t *testing.T) {
	core := spec.Path(folder(t, "namespace.yaml", namespaceFile("core", "2.9.0", "source: core.yaml"), "core.yaml", coreTypes))
	for member, want := range map[string]string{"name: lab, quantity: 1": "stock-pynwb", "name: lab": "", "name: room, dtype: text": ""} {
		text := "groups: [{neurodata_type_def: Own, neurodata_type_inc: NWBFile, doc: d, groups: [{name: general, doc: d, datasets: [{doc: d, " + member + "}]}]}]"
		if _, found := spec.Load(spec.Text("ndx-lab.yaml", []byte(text)), spec.Options{Include: []spec.Source{core}}); ruleIDs(found) != want {
			t.Errorf("%s: got %v, want %q", member, found, want)
		}
	}
}

func TestFlawsOfAnImportedExtensionShowWhereItIsUsed(t *testing.T) {
	dir := folder(t, "core/namespace.yaml", namespaceFile("core", "2.9.0", "source: core.yaml"), "core/core.yaml", coreTypes,
		"ndx/namespace.yaml", namespaceFile("ndx-base", "1.0.0", "namespace: core", "source: base.yaml"),
		"ndx/base.yaml", `groups:
- {neurodata_type_def: Orphan, doc: d, attributes: [{name: parent, dtype: text, doc: d}]}
- {neurodata_type_def: Formless, doc: d, datasets: [{name: any, doc: d}]}`)
	for _, keys := range []string{
		"neurodata_type_inc: Orphan", "neurodata_type_inc: Formless",
		"links: [{target_type: Formless, doc: d}]", "groups: [{neurodata_type_inc: Orphan, doc: d}]",
	} {
		text := "groups: [{neurodata_type_def: Own, doc: d, " + keys + "}]"
		_, found := spec.Load(spec.Text("ndx-lab.yaml", []byte(text)), spec.Options{Include: []spec.Source{spec.Path(dir)}})
		if ruleIDs(found) != "stock-pynwb" || found[0].Pos.File != "ndx-lab.yaml" {
			t.Errorf("%s: got %v", keys, found)
		}
	}
}

// PyNWB has no class for a scalar that is spelt uint, takes no 1 for a float, and
// validates one spelling of a date.
func TestAnExtensionIsCachedInSpellingsThatPyNWBKnows(t *testing.T) {
	s := loadText(t, `groups: [{neurodata_type_def: A, doc: d, attributes: [{name: n, doc: d, dtype: uint}, {name: at, doc: d, dtype: date, shape: [2]}],
  groups: [{name: g, doc: d, quantity: '?', attributes: [{name: gain, doc: d, dtype: float, default_value: 1}]}],
  datasets: [{name: log, doc: d, shape: [null], dtype: [{name: day, doc: d, dtype: date}]}]}]`)
	for _, want := range []string{`"dtype":"uint32"`, `"dtype":"isodatetime","shape"`, `"dtype":"text"}]`, `"default_value":1.0`} {
		if got := s.Namespaces[0].Cache().Sources["types"]; !strings.Contains(got, want) {
			t.Errorf("got %s, want %s in it", got, want)
		}
	}
}

func TestARestatedIncludeIsCachedWithItsType(t *testing.T) {
	s := loadText(t, `groups:
- {neurodata_type_def: Part, doc: d}
- {neurodata_type_def: A, doc: d, groups: [{name: part, neurodata_type_inc: Part, doc: d}]}
- {neurodata_type_def: B, neurodata_type_inc: A, doc: d, groups: [{name: part, doc: Reworded.}]}`)
	if got := s.Namespaces[0].Cache().Sources["types"]; strings.Count(got, `"neurodata_type_inc":"Part"`) != 2 {
		t.Errorf("got %s", got)
	}
}

func TestWhatARestatedMemberInheritsIsCached(t *testing.T) {
	s := loadText(t, `groups:
- {neurodata_type_def: A, doc: d, attributes: [{name: kind, dtype: text, value: fixed, doc: d}],
  groups: [{name: g, doc: d, datasets: [{name: xy, dtype: int16, shape: [2], doc: d}, {name: blob, dtype: binary, doc: d}]}]}
- {neurodata_type_def: B, neurodata_type_inc: A, doc: d, attributes: [{name: kind, dtype: text, doc: Reworded.}],
  groups: [{name: g, doc: d, datasets: [{name: xy, doc: Reworded.}, {name: blob, doc: Reworded.}]}]}`)
	cached := s.Namespaces[0].Cache()
	for _, want := range []string{`"value":"fixed"`, `"dtype":"int16"`, `"shape":[2]`, `"dtype":"uint8"`, `"shape":[null]`} {
		if got := cached.Sources["types"]; strings.Count(got, want) != 2 {
			t.Errorf("got %s, want %s twice in it", got, want)
		}
	}
	maps.DeleteFunc(cached.Sources, func(name, _ string) bool { return strings.HasPrefix(name, "original/") })
	restored, found := spec.Load(spec.Cached("file", cached), spec.Options{})
	if restored == nil {
		t.Fatal(found)
	}
	sameMeaning(t, restored, s)
}
