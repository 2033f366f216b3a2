package breaking_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/mod/semver"

	"github.com/hdmfgen/hdmfgen/gen/breaking"
	"github.com/hdmfgen/hdmfgen/internal/testenv"
	"github.com/hdmfgen/hdmfgen/spec"
)

func load(t *testing.T, source spec.Source) *spec.Schema {
	t.Helper()
	schema, found := spec.Load(source, spec.Options{})
	if err := found.Err(); err != nil {
		t.Fatal(err)
	}
	return schema
}

// compare returns the changes of both kinds.
func compare(t *testing.T, older, newer *spec.Schema, o breaking.Options) []breaking.Change {
	t.Helper()
	code, err := breaking.Go(older, newer, o)
	if err != nil {
		t.Fatal(err)
	}
	return append(breaking.Files(older, newer), code...)
}

func rulesOf(changes []breaking.Change) string {
	var rules []string
	for _, c := range changes {
		rules = append(rules, c.Rule)
	}
	return strings.Join(rules, " ")
}

// around holds a case's text for type T, between types to refer to and a subtype
// and a holder that must not repeat what is found in T.
const around = `datasets:
- {data_type_def: Data, doc: d}
groups:
- {data_type_def: A, doc: d}
- {data_type_def: B, data_type_inc: A, doc: d}
- {data_type_def: C, data_type_inc: A, doc: d}
- {data_type_def: T, doc: d, %s}
- {data_type_def: Sub, data_type_inc: T, doc: d}
- {data_type_def: Holder, doc: d, groups: [{name: t, data_type_inc: T, doc: d}]}
`

// change is a case: the text of T before and after, and the rules that it breaks.
type change struct{ old, new, want string }

func member(list, name string) func(old, now, want string) change {
	return func(old, now, want string) change {
		format := list + ": [{" + name + "doc: d, %s}]"
		return change{fmt.Sprintf(format, old), fmt.Sprintf(format, now), want}
	}
}

var (
	dataset   = member("datasets", "name: x, ")
	attribute = member("attributes", "name: x, ")
	group     = member("groups", "name: x, ")
	link      = member("links", "name: x, ")
	unnamed   = member("groups", "")
)

const (
	refA   = "dtype: {target_type: A, reftype: object}"
	refB   = "dtype: {target_type: B, reftype: object}"
	fieldA = "{name: a, dtype: int8, doc: d}"
	fieldB = "{name: b, dtype: text, doc: d}"
)

var changes = map[string]change{
	"nothing":                    dataset("dtype: int8", "dtype: int8", ""),
	"dtype respelled":            dataset("dtype: float", "dtype: float32", ""),
	"dims renamed":               dataset("dims: [a], shape: [null]", "dims: [b], shape: [null]", ""),
	"default name":               {"default_name: a", "default_name: b", ""},
	"optional member added":      {"", "datasets: [{name: x, doc: d, quantity: '?'}]", ""},
	"optional group added":       {"", "groups: [{name: g, doc: d, quantity: '?', datasets: [{name: x, doc: d}]}]", ""},
	"optional unnamed added":     {"", "groups: [{data_type_inc: A, doc: d, quantity: '*'}]", ""},
	"array made optional":        dataset("dtype: int8, shape: [2]", "dtype: int8, shape: [2], quantity: '?'", "go-constructor"),
	"shape loosened":             dataset("dtype: int8, shape: [2]", "dtype: int8, shape: [[null], [null, 2]]", ""),
	"ascii to text":              dataset("dtype: ascii", "dtype: text", ""),
	"blob given its shape":       dataset("dtype: binary", "dtype: binary, shape: [null]", ""),
	"pin dropped":                dataset("dtype: int16, dtype_numpy: '>i2'", "dtype: int16", ""),
	"value freed":                attribute("dtype: text, value: a", "dtype: text", "go-constructor"),
	"NaN default kept":           attribute("dtype: float, default_value: .nan", "dtype: float, default_value: .nan", ""),
	"more allowed":               unnamed("data_type_inc: A, quantity: 2", "data_type_inc: A, quantity: '+'", ""),
	"name freed":                 {"name: a", "", ""},
	"link to include":            {"links: [{name: x, target_type: A, doc: d}]", "groups: [{name: x, data_type_inc: A, doc: d}]", ""},
	"reordered":                  {"attributes: [" + fieldA + ", " + fieldB + "]", "attributes: [" + fieldB + ", " + fieldA + "]", ""},
	"required attribute added":   {"", "attributes: [" + fieldA + "]", "file-required go-constructor"},
	"required group added":       {"", "groups: [{name: x, doc: d}]", "file-required"},
	"required unnamed added":     {"", "groups: [{data_type_inc: A, doc: d}]", "file-required go-constructor"},
	"required inside an include": group("data_type_inc: A", "data_type_inc: A, attributes: ["+fieldA+"]", "file-required go-constructor"),
	"link made required":         link("target_type: A, quantity: '?'", "target_type: A", "file-required go-constructor"),
	"scalar made required":       attribute("dtype: text, required: false", "dtype: text", "file-required go-type"),
	"scalar made optional":       attribute("dtype: text", "dtype: text, required: false", "go-type"),
	"at least one":               unnamed("data_type_inc: A, quantity: '*'", "data_type_inc: A, quantity: '+'", "file-required go-constructor"),
	"at most one":                unnamed("data_type_inc: A, quantity: '*'", "data_type_inc: A, quantity: '?'", "file-quantity"),
	"unnamed widened":            unnamed("data_type_inc: B, quantity: '+'", "data_type_inc: A, quantity: '+'", "go-type"),
	"unnamed narrowed":           unnamed("data_type_inc: A, quantity: '+'", "data_type_inc: B, quantity: '+'", "file-member-removed file-required go-type"),
	"include narrowed":           group("data_type_inc: A", "data_type_inc: B", "file-member-type go-type"),
	"include widened":            group("data_type_inc: B", "data_type_inc: A", "go-type"),
	"group given a type":         group("", "data_type_inc: A", "file-member-type go-constructor"),
	"link retargeted":            link("target_type: B", "target_type: C", "file-member-type go-type"),
	"include to link":            {"groups: [{name: x, data_type_inc: A, doc: d}]", "links: [{name: x, target_type: A, doc: d}]", "file-kind"},
	"dataset to group":           {"datasets: [{name: x, doc: d}]", "groups: [{name: x, doc: d}]", "file-kind go-removed"},
	"attribute to dataset":       {"attributes: [" + fieldA + "]", "datasets: [" + fieldA + "]", "file-required file-member-removed"},
	"member removed":             {"attributes: [" + fieldA + "]", "", "file-member-removed go-removed"},
	"minimum width raised":       dataset("dtype: int8", "dtype: int16", "file-dtype go-type"),
	"minimum width lowered":      dataset("dtype: int16", "dtype: int8", "go-type"),
	"family changed":             dataset("dtype: uint8", "dtype: int64", "file-dtype go-type"),
	"numeric narrowed":           dataset("dtype: numeric", "dtype: float32", "file-dtype go-type"),
	"widened to numeric":         dataset("dtype: float32", "dtype: numeric", "go-type"),
	"text to ascii":              dataset("dtype: text", "dtype: ascii", "file-dtype"),
	"text to date":               dataset("dtype: text", "dtype: isodatetime", "file-dtype go-type"),
	"uint8 to binary":            dataset("dtype: uint8, shape: [null]", "dtype: binary", "file-dtype go-type"),
	"pin added":                  dataset("dtype: int16", "dtype: int16, dtype_numpy: '<i2'", "file-dtype"),
	"include given a dtype":      dataset("data_type_inc: Data", "data_type_inc: Data, dtype: text", "file-dtype"),
	"reference narrowed":         attribute(refA, refB, "file-dtype go-type"),
	"reference widened":          attribute(refB, refA, "go-type"),
	"compound field added":       dataset("dtype: ["+fieldA+"]", "dtype: ["+fieldA+", "+fieldB+"]", "file-dtype"),
	"last compound field gone":   dataset("dtype: ["+fieldA+", "+fieldB+"]", "dtype: ["+fieldA+"]", "go-removed"),
	"compound reordered":         dataset("dtype: ["+fieldA+", "+fieldB+"]", "dtype: ["+fieldB+", "+fieldA+"]", "file-dtype"),
	"length fixed":               dataset("dtype: int8, shape: [null]", "dtype: int8, shape: [3]", "file-shape"),
	"scalar to array":            dataset("dtype: int8", "dtype: int8, shape: [null]", "file-shape go-type"),
	"value fixed":                attribute("dtype: text", "dtype: text, value: a", "file-value go-constructor"),
	"value changed":              attribute("dtype: text, value: a", "dtype: text, value: b", "file-value"),
	"default changed":            attribute("dtype: text, default_value: a", "dtype: text, default_value: b", "file-default"),
	"name fixed":                 {"", "name: a", "file-name"},
	"parent added":               {"", "data_type_inc: A", "go-parent"},
	"parent that nothing needs":  {"data_type_inc: B", "data_type_inc: C", "go-parent"},
	"name taken by a newcomer": {
		"attributes: [{name: aB, dtype: text, doc: d}]",
		"attributes: [{name: aB, dtype: text, doc: d}, {name: a_b, dtype: text, doc: d, required: false}]", "go-renamed",
	},
}

func TestEachKindOfChange(t *testing.T) {
	for name, c := range changes {
		t.Run(name, func(t *testing.T) {
			older := load(t, spec.Text("old.yaml", fmt.Appendf(nil, around, c.old)))
			newer := load(t, spec.Text("new.yaml", fmt.Appendf(nil, around, c.new)))
			got := compare(t, older, newer, breaking.Options{})
			if want := strings.Fields(c.want); !slices.Equal(slices.Sorted(slices.Values(strings.Fields(rulesOf(got)))), slices.Sorted(slices.Values(want))) {
				t.Errorf("got %v, want %s", got, c.want)
			}
			for _, found := range got {
				if found.Old.File != "old.yaml" || found.Old.Line != 7 || found.New.File != "new.yaml" || found.New.Line != 7 {
					t.Errorf("%v is at %v and %v, not on line 7 of each", found, found.Old, found.New)
				}
			}
		})
	}
}

func TestChangesBetweenTypes(t *testing.T) {
	const base = `datasets:
- {data_type_def: Data, doc: d}
- {data_type_def: Counts, data_type_inc: Data, dtype: int8, doc: d}
groups:
- {data_type_def: A, doc: d, attributes: []}
- {data_type_def: B, data_type_inc: A, doc: d, attributes: [{name: x, dtype: text, doc: d, required: false}]}
- {data_type_def: D, data_type_inc: B, doc: d}
- {data_type_def: Box, doc: d, groups: [{data_type_inc: A, doc: d, quantity: '*'}]}
- {data_type_def: Lone, doc: d}
`
	const x = "{name: x, dtype: text, doc: d, required: false}"
	for _, c := range []struct {
		edits []string
		want  string
	}{
		{[]string{"Lone", "Other"}, "file-type-removed go-removed"},
		{[]string{"Lone", "lone"}, "file-type-removed"},
		{[]string{"B, data_type_inc: A,", "B,"}, "file-parent go-parent"},
		{[]string{"[]", "[" + x + "]", x, ""}, "go-moved"},
		{[]string{"int8", "int16"}, "file-dtype go-type"},
		{[]string{"dtype: int8, ", ""}, "go-removed"},
		{[]string{"data_type_", "neurodata_type_"}, "file-type-key"},
		{[]string{"- {data_type_def: Lone, doc: d}\n", "", "datasets:\n", "datasets:\n- {data_type_def: Lone, doc: d}\n"}, "file-kind go-constructor"},
	} {
		edited := strings.NewReplacer(c.edits...).Replace(base)
		got := compare(t, load(t, spec.Text("lab.yaml", []byte(base))), load(t, spec.Text("lab.yaml", []byte(edited))), breaking.Options{})
		if rulesOf(got) != c.want {
			t.Errorf("%q: got %v, want %s", c.edits, got, c.want)
		}
	}
}

func TestNamespaces(t *testing.T) {
	schema := func(namespaces string) *spec.Schema {
		dir := t.TempDir()
		for name, text := range map[string]string{
			"namespace.yaml": "namespaces: [" + namespaces + "]",
			"a.yaml":         "groups: [{data_type_def: A, doc: d}]",
			"b.yaml":         "groups: [{data_type_def: B, doc: d}]",
		} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		return load(t, spec.Path(dir))
	}
	const lab = "{name: lab, version: 1.0.0, doc: d, schema: [{source: a.yaml}, {source: b.yaml}]}"
	const base = "{name: base, version: 1.0.0, doc: d, schema: [{source: a.yaml}]}, "
	for newer, want := range map[string]string{
		strings.Replace(lab, "1.0.0", "2.0.0", 1):                           "",
		strings.Replace(lab, "lab", "other", 1):                             "file-namespace-removed go-removed",
		base + strings.Replace(lab, "source: a.yaml", "namespace: base", 1): "go-moved",
	} {
		if got := compare(t, schema(lab), schema(newer), breaking.Options{}); rulesOf(got) != want {
			t.Errorf("%s: got %v, want %q", newer, got, want)
		}
	}
}

func TestOptionsApplyToBothSchemas(t *testing.T) {
	schema := func(attributes string) *spec.Schema {
		return load(t, spec.Text("lab.yaml", fmt.Appendf(nil, around, "attributes: ["+attributes+"]")))
	}
	older, newer := schema("{name: a, dtype: int16, doc: d}"), schema(fieldA+", {name: A, dtype: text, doc: d, required: false}")
	if got := compare(t, older, newer, breaking.Options{Wide: []string{"lab"}, Renames: map[string]string{"T@A": "Other"}}); got != nil {
		t.Errorf("got %v", got)
	}
	for _, o := range []breaking.Options{{Wide: []string{"nope"}}, {Renames: map[string]string{"Nope": "X"}}} {
		if _, err := breaking.Go(older, newer, o); err == nil {
			t.Errorf("%+v was accepted", o)
		}
	}
}

// confirmed holds all that breaks files between two pairs of NWB releases, as
// worked out from the differences in their YAML.
var confirmed = map[string]string{
	"2.5.0": `SpatialSeries/data TimeIntervals/timeseries NWBFile@nwb_version IndexSeries/data IndexSeries/data@unit`,
	"2.9.0": `BehavioralEpochs/*core:IntervalSeries BehavioralEvents/*core:TimeSeries BehavioralTimeSeries/*core:TimeSeries
		EyeTracking/*core:SpatialSeries CompassDirection/*core:SpatialSeries
		EventWaveform/*core:SpikeEventSeries NWBFile@nwb_version NWBFile/general/extracellular_ephys/electrodes
		DecompositionSeries/bands`,
}

func TestNWBReleases(t *testing.T) {
	dir := testenv.Shared(t, "corpus", "schemas", "nwb")
	releases, err := os.ReadDir(dir)
	releases = slices.DeleteFunc(releases, func(e os.DirEntry) bool { return !e.IsDir() })
	if len(releases) < 16 {
		t.Fatalf("found %d releases (%v)", len(releases), err)
	}
	slices.SortFunc(releases, func(a, b os.DirEntry) int { return semver.Compare("v"+a.Name(), "v"+b.Name()) })
	var older *spec.Schema
	for _, release := range releases {
		source := spec.Path(filepath.Join(dir, release.Name(), "core"))
		newer := load(t, source)
		if got := compare(t, newer, load(t, source), breaking.Options{}); got != nil {
			t.Errorf("%s differs from itself: %v", release.Name(), got)
		}
		if older != nil {
			var subjects []string
			for _, c := range compare(t, older, newer, breaking.Options{}) {
				if c.Old.Line == 0 || !strings.HasPrefix(c.Message, c.Subject) {
					t.Errorf("%s: %+v lacks its place or subject", release.Name(), c)
				}
				if strings.HasPrefix(c.Rule, "file-") && !c.Warning {
					subjects = append(subjects, c.Subject)
				}
			}
			if want, ok := confirmed[release.Name()]; ok && !slices.Equal(subjects, strings.Fields(want)) {
				t.Errorf("%s breaks %v, want %s", release.Name(), subjects, want)
			}
		}
		older = newer
	}
}

func TestColumns(t *testing.T) {
	const index = ", {name: x_index, data_type_inc: VectorIndex, doc: d}"
	table := func(dtype, more string) *spec.Schema {
		text := "groups: [{data_type_def: T, data_type_inc: DynamicTable, doc: d, datasets: [{name: x, data_type_inc: VectorData, dtype: %s, doc: d}%s]}]"
		schema, found := spec.Load(spec.Text("lab.yaml", fmt.Appendf(nil, text, dtype, more)),
			spec.Options{Include: []spec.Source{spec.Path(filepath.Join(testenv.Root(), "internal", "testschema", "schema"))}})
		if schema == nil {
			t.Fatal(found.Err())
		}
		return schema
	}
	if got, err := breaking.Go(table("binary", index), table("uint8", index), breaking.Options{}); got != nil || err != nil {
		t.Errorf("[]byte to []uint8: got %v, %v", got, err)
	}
	second := strings.Replace(index, "x_index", "x_index_index", 1)
	for old, now := range map[string]string{index: "", index + second: index} {
		if got := breaking.Files(table("int32", old), table("int32", now)); rulesOf(got) != "file-ragged" || got[0].Warning {
			t.Errorf("without an index: got %v", got)
		}
	}
}

func TestVersions(t *testing.T) {
	schema := func(version, attributes string) *spec.Schema {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "t.yaml"), fmt.Appendf(nil, around, "attributes: ["+attributes+"]"), 0o666); err != nil {
			t.Fatal(err)
		}
		return load(t, spec.Text(filepath.Join(dir, "n.yaml"), []byte("namespaces: [{name: n, doc: d, schema: [{source: t.yaml}], version: "+version+"}]")))
	}
	const a, b = "{name: a, dtype: text, doc: d}", "{name: b, dtype: text, doc: d}"
	older := schema("1.9.0", a+", "+b)
	for _, c := range []struct{ version, attributes, want string }{
		{"1.9.0", b + ", " + a, ""},
		{"1.10.0", a, ""},
		{"1.9.0", a, "false n still has version 1.9.0, though T has changed"},
		{"1.9.0", a + ", {name: b, dtype: text, doc: e}", "true n still has version 1.9.0, though a doc, dims or default name has changed"},
		{"1.8.0", a + ", " + b, "false n has version 1.8.0, which comes before 1.9.0"},
	} {
		got := ""
		for _, change := range breaking.Versions(older, schema(c.version, c.attributes)) {
			got += fmt.Sprint(change.Warning, " ", change.Message)
		}
		if got != c.want {
			t.Errorf("%s with %s: got %q", c.version, c.attributes, got)
		}
	}
}

func TestBothGettersOfBinary(t *testing.T) {
	s := load(t, spec.Text("a.yaml", []byte(`groups:
- {data_type_def: Series, doc: d, datasets: [{name: data, doc: d, shape: [[null], [null, null]]}]}
- {data_type_def: Video, data_type_inc: Series, doc: d, datasets: [{name: data, doc: d, dtype: binary}]}`)))
	if changes := compare(t, s, s, breaking.Options{}); changes != nil {
		t.Errorf("a schema differs from itself: %v", changes)
	}
}

func TestNamespaceThatHDMFAddsToEveryFile(t *testing.T) {
	cached := func(name, imports string) spec.CachedNamespace {
		return spec.CachedNamespace{Name: name, Version: "1.0.0", Sources: map[string]string{
			"namespace": fmt.Sprintf("namespaces: [{name: %s, version: 1.0.0, doc: d, schema: [%s]}]", name, imports),
		}}
	}
	common, experimental := cached("hdmf-common", ""), cached("hdmf-experimental", "namespace: hdmf-common")
	mine := cached("mine", "namespace: hdmf-common")
	newer, found := spec.Load(spec.Cached("new", mine), spec.Options{Include: []spec.Source{spec.Cached("new", common)}})
	if newer == nil {
		t.Fatal(found)
	}
	for want, old := range map[string]spec.CachedNamespace{"": mine, "file-namespace-removed go-removed": cached("mine", "namespace: hdmf-experimental")} {
		if got := rulesOf(compare(t, load(t, spec.Cached("old", common, experimental, old)), newer, breaking.Options{})); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
