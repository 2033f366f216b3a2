package spec_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/hdmfgen/hdmfgen/internal/testenv"
	"github.com/hdmfgen/hdmfgen/spec"
)

func TestCacheDocuments(t *testing.T) {
	s := loadText(t, `# hdmf-schema-language 3.0.0
datasets:
- {data_type_def: Clip, dtype: binary, doc: <A> clip.}
- {data_type_def: Level, dtype: float32, dtype_numpy: '>f4', shape: scalar, value: .nan, doc: d, colour: red}`)
	const listing = `{"namespaces":[{"name":"types","doc":"The types of types.%s","version":"0.1.0","schema":[{"source":"types"}]}]%s}`
	want := map[string]string{
		"namespace":          fmt.Sprintf(listing, ` [original: {\"language\":\"3.0.0\"}]`, ""),
		"original/namespace": fmt.Sprintf(listing, "", `,"language":"3.0.0"`),
		"original/types": `{"datasets":[{"data_type_def":"Clip","dtype":"binary","doc":"<A> clip."},` +
			`{"data_type_def":"Level","dtype":"float32","dtype_numpy":">f4","shape":"scalar","value":NaN,"doc":"d","colour":"red"}],"language":"3.0.0"}`,
		"types": `{"datasets":[{"data_type_def":"Clip","dtype":"uint8",` +
			`"doc":"<A> clip. [original: {\"dtype\":\"binary\",\"dims\":null,\"shape\":null}]","dims":["num_bytes"],"shape":[null]},` +
			`{"data_type_def":"Level","dtype":"float32","value":NaN,"doc":"d [original: {\"dtype_numpy\":\">f4\",\"shape\":\"scalar\"}]"}]}`,
	}
	if got := s.Namespaces[0].Cache().Sources; !maps.Equal(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
	if got := loadText(t, "groups: [{data_type_def: A, doc: d}]").Namespaces[0].Cache().Sources; len(got) != 2 {
		t.Errorf("a plain schema is cached as %v, want no originals", got)
	}
}

func TestCacheRoundTrip(t *testing.T) {
	contents := []string{
		"dtype: binary", "dtype: binary, dtype_numpy: '|V1'", "dtype: binary, dtype_numpy: '|V8'", "dtype: int", "dtype: uint",
		"dtype: ascii", "dtype: numeric, dtype_numpy: '>i2'", "dtype_numpy: '<c8'", "dtype_numpy: '<M8[s]'", "dtype_numpy: '<U3'",
		"dtype: {target_type: T0}", "dtype_numpy: [[a, '<f4'], [b, '|V2']]", "dtype: object",
		"dtype: [{name: a, dtype: int, dtype_numpy: '<i8', doc: ' [original: {'}, {name: r, dtype: {target_type: T0}, doc: d}]",
	}
	shapes := []string{"", ", shape: scalar", ", shape: []", ", shape: [null]", ", dims: [a, b]", ", shape: [[2], [2, null]]"}
	docs := []string{"d", `''`, `'d [original: {"dtype":"text"}]'`, `"\e\u2028\U0001F401\\"`}
	rapid.Check(t, func(rt *rapid.T) {
		pick := func(from ...string) string { return rapid.SampledFrom(from).Draw(rt, "part") }
		text := "# hdmf-schema-language " + pick("2.0.2", "3.0.0") + "\ngroups:\n"
		for _, i := range rapid.Permutation([]int{0, 1, 2}).Draw(rt, "order") {
			text += fmt.Sprintf("- data_type_def: T%d\n  doc: %s\n", i, pick(docs...))
			if i > 0 {
				text += fmt.Sprintf("  data_type_inc: T%d\n", i-1)
			}
			text += fmt.Sprintf("  datasets: [{name: x, doc: %s, %s%s%s}]\n", pick(docs...), pick(contents...), pick(shapes...), pick("", ", quantity: '?'"))
			text += fmt.Sprintf("  attributes: [{name: x, doc: d, %s%s%s}]\n", pick(contents...), pick(shapes...), pick("", ", required: false"))
		}
		s, found := check(text)
		if s == nil {
			rt.Fatalf("%v in\n%s", found, text)
		}
		for _, originals := range []bool{true, false} {
			back, found := spec.Load(spec.Cached("file", cached(s, originals)...), spec.Options{})
			if back == nil {
				rt.Fatalf("%v from\n%s", found, text)
			}
			sameMeaning(rt, back, s)
		}
	})
}

// TestStockPyNWB wants the warning stock-pynwb for exactly those members that
// PyNWB cannot read or validate under the lowered schema.
func TestStockPyNWB(t *testing.T) {
	if testing.Short() {
		t.Skip("runs Python")
	}
	const array, scalar = ", shape: [null]", ", shape: scalar"
	cases := map[string][3]string{
		"Blob":          {"datasets", "dtype: binary", "put_blob(g, False)"},
		"ScalarBlob":    {"datasets", "dtype: binary, dtype_numpy: '|V1'" + scalar, "put_blob(g, False)"},
		"BlobAttribute": {"attributes", "dtype: binary" + scalar, "put_blob(g, True)"},
		"SmallInt":      {"datasets", "dtype: int" + scalar, "g['x'] = np.int8(1)"},
		"ASCII":         {"datasets", "dtype: ascii" + scalar, "g['x'] = b'a'"},
		"Reference":     {"attributes", "dtype: {target_type: Device}" + scalar, "g.attrs['x'] = g.file['general/devices/probe'].ref"},
		"Record":        {"datasets", "dtype_numpy: [[a, '>i2'], [b, '<f8']]" + array, "g['x'] = np.zeros(2, [('a', '>i2'), ('b', '<f8')])"},
		"OddRecord":     {"datasets", "dtype_numpy: [[a, '<f2'], [b, '|V4']]" + array, "g['x'] = np.zeros(2, [('a', '<f2'), ('b', 'V4')])"},
		"ASCIIAttr":     {"attributes", "dtype: ascii" + scalar, "g.attrs['x'] = b'a'"},
		"References":    {"attributes", "dtype: {target_type: Device}" + array, "g.attrs['x'] = np.array([g.file['general/devices/probe'].ref], h5py.ref_dtype)"},
		"OneReference":  {"datasets", "dtype: {target_type: Device}" + scalar, "g['x'] = g.file['general/devices/probe'].ref"},
		"OneRecord":     {"datasets", "dtype_numpy: [[a, '<i2']]" + scalar, "g['x'] = np.zeros((), [('a', '<i2')])"},
		"TextRecord":    {"datasets", "dtype_numpy: [[a, '<i2'], [b, '|S4']]" + array, "g['x'] = np.ones(2, [('a', '<i2'), ('b', 'S4')])"},
		"ByteGrid":      {"datasets", "dtype: binary, shape: [null, 2]", "put_blob(g, False, (3, 2))"},
		"NullKeys":      {"datasets", "dtype: text, quantity: null, linkable: null, attributes: null" + scalar, "g['x'] = 'a'"},
		"NullRequired":  {"attributes", "dtype: text, required: null" + scalar, "g.attrs['x'] = 'a'"},
		"RecordAttr":    {"attributes", "dtype_numpy: [[a, '<i2']]" + array, "g.attrs['x'] = np.zeros(2, [('a', '<i2')])"},
	}
	for i, typestr := range []string{">i2", "|u1", "|b1", "<f2", ">f8", "<c8", "|S4", "<U4", "|V4", "<M8[ns]"} {
		kind := "'" + typestr + "'"
		switch typestr[1] {
		case 'M':
			kind = "TAGGED"
		case 'U':
			kind = "h5py.string_dtype()"
		}
		for j, shape := range []string{scalar, array} {
			values := fmt.Sprintf("np.full(%s, %s).astype(%s)", []string{"()", "2"}[j], map[bool]string{true: "'a', object", false: "1"}[typestr[1] == 'U'], kind)
			keys := "dtype_numpy: '" + typestr + "'" + shape
			stored := values
			if typestr[1] == 'u' {
				stored += ".reshape(-1)" // as the runtime stores it, since hdmf refuses an unsigned scalar dataset
			}
			cases[fmt.Sprint("Dataset", i, "_", j)] = [3]string{"datasets", keys, "g['x'] = " + stored}
			cases[fmt.Sprint("Attribute", i, "_", j)] = [3]string{"attributes", keys, "g.attrs['x'] = " + values}
		}
	}
	// The parent comes last, where hdmf would not find it.
	text, objects, lineOf := "# hdmf-schema-language 3.0.0\ngroups:\n", map[string]string{}, map[string]int{}
	for name, c := range cases {
		text += fmt.Sprintf("- {neurodata_type_def: %s, neurodata_type_inc: Base, doc: d, %s: [{name: x, doc: d, %s}]}\n", name, c[0], c[1])
		objects[name], lineOf[name] = c[2], strings.Count(text, "\n")
	}
	text += "- {neurodata_type_def: Base, neurodata_type_inc: NWBDataInterface, doc: d, colour: red}\n"
	pynwb := filepath.Join(filepath.Dir(testenv.Tool(t, "peers", "python")), "..", "lib", "python3.12", "site-packages", "pynwb")
	s, found := spec.Load(spec.Text("lab.yaml", []byte(text)), spec.Options{Include: []spec.Source{spec.Path(pynwb)}})
	if s == nil {
		t.Fatal(found.Err())
	}
	job, err := json.Marshal(map[string]any{"Cache": cached(s, true)[len(s.Namespaces)-1], "Objects": objects})
	if err != nil {
		t.Fatal(err)
	}
	dir := folder(t, "job.json", string(job))
	var troubles map[string]string
	decode(t, testenv.Python(t, filepath.Join("testdata", "stock.py"), filepath.Join(dir, "job.json")), &troubles)
	for name, c := range cases {
		trouble, ok := troubles[name]
		warned := slices.ContainsFunc(found, func(d spec.Diagnostic) bool { return d.Rule == "stock-pynwb" && d.Pos.Line == lineOf[name] })
		if !ok || warned != (trouble != "") {
			t.Errorf("%s {%s}: warned is %v, and PyNWB says %q", c[0], c[1], warned, trouble)
		}
	}

	// An export drops the originals, and the markers must stand in for them.
	exported := filepath.Join(dir, "exported.nwb")
	var caches map[string][]spec.CachedNamespace
	decode(t, testenv.Python(t, filepath.Join("testdata", "dump_caches.py"), exported), &caches)
	back := mustLoad(t, spec.Cached("exported.nwb", caches[exported]...))
	for name := range cases {
		member := func(s *spec.Schema) string {
			r := root(t, s, "lab:"+name)
			x := slices.Concat(r.Attributes, r.Children)[0]
			return summary(x) + " " + x.Doc
		}
		if member(back) != member(s) {
			t.Errorf("%s after an export: got %s, want %s", name, member(back), member(s))
		}
	}
}

func TestFaultyCaches(t *testing.T) {
	const listing = `{"namespaces":[{"name":"n","doc":"d","version":"1","schema":[{"source":"t.yaml"}]}]}`
	for _, c := range []struct {
		sources map[string]string
		loads   bool
		want    string
	}{
		{nil, false, "file"},
		{map[string]string{"namespace": "{"}, false, "syntax"},
		{map[string]string{"namespace": listing}, false, "file"},
		{map[string]string{"namespace": listing, "t": `{"groups":[{"data_type_def":"A","doc":"d","links":[{"doc":"d","target_type":"B"}]}]}`}, true, "type-unknown"},
	} {
		s, found := spec.Load(spec.Cached("f.nwb", spec.CachedNamespace{Name: "n", Version: "1", Sources: c.sources}), spec.Options{})
		if (s != nil) != c.loads || ruleIDs(found) != c.want || !strings.HasPrefix(found[0].Pos.File, "f.nwb/specifications/n/1/") {
			t.Errorf("%v: got %v, want %s", c.sources, found, c.want)
		}
	}
}
