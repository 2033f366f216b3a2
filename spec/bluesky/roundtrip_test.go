package bluesky

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/hdmfgen/hdmfgen/internal/testenv"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/memory"
	"github.com/hdmfgen/hdmfgen/spec"
)

// load returns the namespace that files make up.
func load(t *testing.T, files map[string][]byte) *spec.Namespace {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	schema, found := spec.Load(spec.Path(dir), spec.Options{})
	if found.HasErrors() {
		t.Fatalf("%v\nin\n%s", found, files[streamsFile])
	}
	return schema.Requested()[0]
}

// exportImported imports text and exports the type of that name.
func exportImported(t *testing.T, text, name string) DataKeys {
	t.Helper()
	files, found := importText(text)
	if found.HasErrors() {
		t.Fatalf("%v\nin %s", found, text)
	}
	typ := load(t, files).Type(name)
	if typ == nil {
		t.Fatalf("there is no type %s in\n%s", name, files[streamsFile])
	}
	keys, err := ExportType(typ)
	if err != nil {
		t.Fatal(err)
	}
	return keys
}

// validate fails the test unless event-model takes each of the objects.
func validate(t *testing.T, all ...DataKeys) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), testenv.Tool(t, "peers", "python"), "testdata/validate.py")
	// The last is there to show that the validator can refuse.
	cmd.Stdin = strings.NewReader(string(asJSON(append(all, DataKeys{"bad": {}}))))
	for i, verdict := range strings.SplitN(strings.TrimSpace(testenv.Run(t, cmd)), "\n", len(all)+1) {
		if (verdict == "[]") != (i < len(all)) {
			t.Errorf("event-model says of object %d: %s", i, verdict)
		}
	}
}

func sameJSON(t *testing.T, got any, want string) {
	t.Helper()
	var a, b any
	if json.Unmarshal(asJSON(got), &a) != nil || json.Unmarshal([]byte(want), &b) != nil || !reflect.DeepEqual(a, b) {
		t.Errorf("got  %s\nwant %s", asJSON(got), want)
	}
}

// dataKeys draws keys that event-model and Check both take, with awkward text.
var dataKeys = rapid.MapOfN(
	rapid.OneOf(
		rapid.SampledFrom([]string{"time", "seq_num", "key_time", "a-b", "a_b", "a b", "a_b_2", "yes", "null", "1", "__x", "name", "#"}),
		rapid.StringMatching(`[^./]{1,8}`),
	),
	rapid.Custom(func(t *rapid.T) DataKey {
		text := rapid.StringMatching(`[^\x00]{1,8}`)
		k := DataKey{Source: text.Draw(t, "source"), Units: rapid.OneOf(rapid.Just(""), text).Draw(t, "units")}
		typestrs := map[string]string{
			coarseBoolean: `[<|]b1`,
			coarseInteger: `[<>][iu][1248]|[<>][Mm]8\[(10)?(s|ns)\]`,
			coarseNumber:  `[<>]([iu][1248]|f[248]|c8|c16)`,
			coarseString:  `[<|][SV][1-9]|[<>]U[0-9]`,
		}
		k.DType = rapid.SampledFrom([]string{coarseBoolean, coarseInteger, coarseNumber, coarseString}).Draw(t, "dtype")
		k.DTypeNumpy, k.Shape = rapid.StringMatching(typestrs[k.DType]).Draw(t, "typestr"), []*int{}
		form := rapid.IntRange(0, 5).Draw(t, "form")
		if form >= 3 {
			k.DType, k.Shape = coarseArray, rapid.SliceOfN(rapid.Ptr(rapid.IntRange(-1, 9), true), 1, 3).Draw(t, "shape")
		}
		k.Other = rapid.SampledFrom([]map[string]json.RawMessage{
			nil,
			{"external": asJSON("STREAM:"), "object_name": asJSON(k.Source), "precision": asJSON(3)},
			{"choices": asJSON([]string{k.Source, "off"}), "precision": asJSON(nil), "dims": asJSON([]string{})},
			{"limits": []byte(`{"control":{"low":-1.5,"high":1e300},"alarm":null}`), "conversion": asJSON(0.5), "units": asJSON(nil)},
		}).Draw(t, "other")
		switch form {
		case 1, 3:
			k.DTypeNumpy = nil
		case 2:
			k.Shape = []*int{new(1)}
		case 4:
			k.DTypeNumpy = [][]string{{"x", rapid.StringMatching(`[<>](i2|f2|c8|U3|S3|V3|M8\[s\])`).Draw(t, "field")}, {"a b", "|b1"}}
		}
		return k
	}), 1, 12)

func TestImportThenExportGivesTheKeysBack(t *testing.T) {
	var all []DataKeys
	for seed := range 150 {
		want := string(asJSON(dataKeys.Example(seed)))
		got := exportImported(t, `{"data_keys":`+want+`}`, "Primary")
		sameJSON(t, got, want)
		all = append(all, got)
	}
	validate(t, all...)
}

func TestImportOfOlderAndOddKeys(t *testing.T) {
	got := exportImported(t, `{"name":"dark frames/2","data_keys":{
		"a.b/c": {"source":"s","dtype":"integer","shape":[],"dtype_str":"<u2"},
		"":      {"source":"s","dtype":"array","shape":[2],"dims":["x"],"dtype_str":"|V5","dtype_descr":[["x","<f4"],["y","|b1"]]},
		"both":  {"source":"s","dtype":"array","shape":[2],"dtype_numpy":"|V4","dtype_descr":[["x","<f4"]]}}}`, "DarkFrames2")
	sameJSON(t, got, `{
		"a.b/c": {"source":"s","dtype":"integer","shape":[],"dtype_numpy":"<u2"},
		"":      {"source":"s","dtype":"array","shape":[2],"dims":["x"],"dtype_numpy":[["x","<f4"],["y","|b1"]]},
		"both":  {"source":"s","dtype":"array","shape":[2],"dtype_numpy":"|V4","dtype_descr":[["x","<f4"]]}}`)
}

func TestOtherMembersComeBackAsJSON(t *testing.T) {
	const first = `{'k': {'source': 's', 'dtype': 'number', 'shape': [], 'precision': 2, 'mine': (True, 007, 'a'),
		'limits': {'control': {'low': nan, 'high': 18446744073709551617}}}}`
	got := exportImported(t, first+strings.Replace(first, "2,", "3,", 1), "Primary")
	if want := `{"k":{"source":"s","dtype":"number","shape":[],"limits":{"control":{"high":18446744073709551617,"low":null}},"mine":[true,7,"a"]}}`; string(asJSON(got)) != want {
		t.Errorf("got %s", asJSON(got))
	}
}

func TestImportGivesATypeToEachStream(t *testing.T) {
	var run strings.Builder
	for _, name := range []string{"primary", "Primary", "1", "flyer_monitor", "primary"} {
		fmt.Fprintf(&run, `{"name":%q,"data_keys":{"k":{"source":"s","dtype":"array","shape":[3],"dtype_numpy":"<f4"}}}`, name)
	}
	files, _ := importText(run.String())
	var got []string
	for _, typ := range load(t, files).Types {
		k := typ.Root.Child("k")
		got = append(got, fmt.Sprint(typ.Name, " ", k.DType.Name, " ", k.Shapes[0], k.Shapes[0].Dims[0]))
	}
	want := []string{"Primary_2 float32 (*,3)event", "Primary float32 (*,3)event", "Stream1 float32 (*,3)event", "FlyerMonitor float32 (*,3)event"}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestDescriptorsOfOneStreamAreMerged(t *testing.T) {
	const first = `{"data_keys":{
		"wave":  {"source":"s","dtype":"array","shape":[3,2],"dtype_numpy":"<f4","units":"V"},
		"label": {"source":"s","dtype":"string","shape":[],"dtype_numpy":"<U2"}}}`
	later := strings.NewReplacer("[3,2]", "[5,2]", "<U2", "<U7", `"V"`, `"mV"`).Replace(first)
	sameJSON(t, exportImported(t, first+later+first, "Primary"), `{
		"wave":  {"source":"s","dtype":"array","shape":[null,2],"dtype_numpy":"<f4"},
		"label": {"source":"s","dtype":"string","shape":[],"dtype_numpy":"<U7"}}`)

	files, _ := importText(first + strings.Replace(first, "label", "other", 1))
	for name, least := range map[string]int{"wave": 1, "label": 0, "other": 0} {
		if got := load(t, files).Types[0].Root.Child(name).Quantity.Min; got != least {
			t.Errorf("%s occurs at least %d times, want %d", name, got, least)
		}
	}
	if _, found := importText(first + strings.Replace(first, "<f4", "<f8", 1)); verdicts(found) != "error stream-mismatch" {
		t.Errorf("got %v", found)
	}
}

func TestExportType(t *testing.T) {
	schema, found := spec.Load(spec.Text("lab.yaml", []byte(`
datasets:
- {data_type_def: Frame, doc: d, dtype: uint16, shape: [[null, 4], [null, 4, 3]], dims: [[y, x], [y, x, c]]}
groups:
- data_type_def: Rig
  doc: d
  datasets:
  - {name: frame, doc: d, data_type_inc: Frame, attributes: [{name: unit, doc: d, dtype: text, value: counts}]}
  - {name: v1.gain, doc: d, dtype: float32, dtype_numpy: '>f8'}
  - {name: clip, doc: d, dtype: binary}
  - {name: open, doc: d, dtype: numeric}
  - {name: notes, doc: d, dtype: [{name: at, doc: d, dtype: float64}, {name: text, doc: d, dtype: text}], shape: [null], dims: [note]}
  - {doc: d, data_type_inc: Frame, quantity: '*'}
  groups:
  - {name: spare, doc: d, data_type_inc: Rig, quantity: '?'}
  - {name: v1, doc: d, datasets: [{name: gain, doc: d, dtype: bool}]}
`)), spec.Options{})
	if found.HasErrors() {
		t.Fatal(found)
	}
	rig, _ := schema.Type("Rig")
	keys, err := ExportType(rig)
	if err != nil {
		t.Fatal(err)
	}
	sameJSON(t, keys, strings.ReplaceAll(`{
		"frame":     {"source":"@/frame","dtype":"array","shape":[null,4],"dims":["y","x"],"dtype_numpy":"<u2","units":"counts"},
		"v1_gain":   {"source":"@/v1.gain","dtype":"number","shape":[],"dtype_numpy":">f8"},
		"v1_gain_2": {"source":"@/v1/gain","dtype":"boolean","shape":[],"dtype_numpy":"|b1"},
		"clip":      {"source":"@/clip","dtype":"array","shape":[null],"dtype_numpy":"|u1"},
		"open":      {"source":"@/open","dtype":"number","shape":[]},
		"notes":     {"source":"@/notes","dtype":"array","shape":[null],"dims":["note"]}}`, "@", rig.String()))
}

func TestEveryNWBTypeExportsValidKeys(t *testing.T) {
	pynwb := strings.TrimSpace(testenv.Python(t, "-c", `import importlib.util as u; print(u.find_spec("pynwb").submodule_search_locations[0])`))
	schema, found := spec.Load(spec.Path(filepath.Join(pynwb, "nwb-schema", "core")), spec.Options{Include: []spec.Source{spec.Path(filepath.Join(pynwb, "..", "hdmf"))}})
	if found.HasErrors() {
		t.Fatal(found)
	}
	var all []DataKeys
	for _, ns := range schema.Namespaces {
		for _, typ := range ns.Types {
			keys, err := ExportType(typ)
			if found := check(fmt.Sprintf(`{"data_keys":%s}`, asJSON(keys))); err != nil || len(found) > 0 {
				t.Errorf("%v: %v, %v", typ, err, found)
			}
			all = append(all, keys)
		}
	}
	if len(all) < 80 {
		t.Errorf("NWB has only %d types", len(all))
	}
	validate(t, all...)
}

func TestExportObject(t *testing.T) {
	text := func(name, value string) driver.Attr {
		return driver.Attr{Name: name, Type: dtype.Type{Kind: dtype.Text}, Data: driver.Data{Strings: []string{value}}}
	}
	short := dtype.Type{Kind: dtype.Int, Size: 2, BigEndian: true}
	half := driver.Attr{Name: "conversion", Type: dtype.Type{Kind: dtype.Float, Size: 4}, Data: driver.Data{Bytes: []byte{0, 0, 0, 0x3f}}}
	nested := dtype.Type{Kind: dtype.Struct, Fields: []dtype.Field{{Name: "xy", Type: dtype.Type{Kind: dtype.Array, Elem: &short, Dims: []int{2}}}}}
	location := memory.New()
	f, err := location.Create(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for _, object := range []struct {
		path string
		driver.Node
	}{
		{"/series", driver.Node{Kind: driver.Group}},
		{"/series/data", driver.Node{Kind: driver.Dataset, Type: short, Shape: []int{10, 2}, Attrs: []driver.Attr{text("unit", "volts"), half}}},
		{"/series/points", driver.Node{Kind: driver.Dataset, Type: nested}},
		{"/series/shared", driver.Node{Kind: driver.SoftLink, Target: "/events/time"}},
		{"/series/up", driver.Node{Kind: driver.SoftLink, Target: "/"}},
		{"/series/gone", driver.Node{Kind: driver.SoftLink, Target: "/nowhere"}},
		{"/events", driver.Node{Kind: driver.Group, Attrs: []driver.Attr{text(streamAttr, "primary")}}},
		{"/events/time", driver.Node{Kind: driver.Dataset, Type: short, Shape: []int{7}}},
		{"/events/a_b", driver.Node{Kind: driver.Dataset, Type: dtype.Type{Kind: dtype.Text, UTF8: true}, Shape: []int{7}, Attrs: []driver.Attr{
			text(sourceAttr, "PV:A"), text(originalAttr, `{"name":"a-b","dtype_numpy":"<U4"}`),
		}}},
	} {
		if err := f.Make(t.Context(), object.path, &object.Node); err != nil {
			t.Fatal(err)
		}
	}
	if err := f.Flush(t.Context()); err != nil {
		t.Fatal(err)
	}
	f.Close()
	const event = `{"a-b": {"source":"PV:A","dtype":"string","shape":[],"dtype_numpy":"<U4"}}`
	var all []DataKeys
	for path, want := range map[string]string{
		"/events": event, "events/a_b": event,
		"/series": `{
			"data":   {"source":"@:/series/data","dtype":"array","shape":[10,2],"dtype_numpy":">i2","units":"volts","conversion":0.5},
			"points": {"source":"@:/series/points","dtype":"array","shape":[],"dtype_descr":[["xy",">i2",[2]]]},
			"shared": {"source":"@:/series/shared","dtype":"array","shape":[7],"dtype_numpy":">i2"}}`,
	} {
		keys, err := ExportObject(t.Context(), location, path)
		if err != nil {
			t.Fatal(err)
		}
		sameJSON(t, keys, strings.ReplaceAll(want, "@", location.String()))
		all = append(all, keys)
	}
	if _, err := ExportObject(t.Context(), location, "/missing"); err == nil || !strings.Contains(err.Error(), "/missing") {
		t.Errorf("got %v", err)
	}
	validate(t, all...)
}
