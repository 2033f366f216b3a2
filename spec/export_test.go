package spec_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/hdmfgen/hdmfgen/internal/testenv"
	"github.com/hdmfgen/hdmfgen/spec"
)

var allExports = flag.Bool("all-exports", false, "load the export of every published schema in hdmf, and not just of every tenth")

// exportJob is a job of testdata/load_exports.py.
type exportJob struct {
	Imports, Source, Export []string
	// InPyNWB loads it with pynwb.load_namespaces, and not into an empty catalog.
	InPyNWB, NWBKeys bool
}

func export(t interface{ Fatal(...any) }, s *spec.Schema) map[string][]byte {
	files, err := s.Export()
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// exportTo writes the export of s to a new folder, and returns its namespace files.
func exportTo(t testing.TB, s *spec.Schema) (dir string, namespaceFiles []string) {
	var files []string
	for name, content := range export(t, s) {
		files = append(files, name, string(content))
	}
	dir = folder(t, files...)
	listed, _ := spec.List(spec.Path(dir))
	for _, ns := range s.Requested() {
		i := slices.IndexFunc(listed, func(l spec.Listed) bool { return l.Name == ns.Name })
		namespaceFiles = append(namespaceFiles, listed[i].File)
	}
	return dir, slices.Compact(namespaceFiles)
}

// newExportJob also checks that the export reads back as the schema.
func newExportJob(t *testing.T, s *spec.Schema, include ...spec.Source) *exportJob {
	dir, files := exportTo(t, s)
	sameMeaning(t, mustLoad(t, spec.Path(dir), include...), s)
	job := &exportJob{Export: files}
	for _, ns := range s.Namespaces {
		job.NWBKeys = job.NWBKeys || ns.TypeKey == "neurodata_type"
		if ns.Requested {
			job.Source = append(job.Source, ns.Pos.File)
		} else {
			job.Imports = append(job.Imports, ns.Pos.File)
		}
	}
	return job
}

func loadInHDMF(t *testing.T, jobs map[string]*exportJob) {
	text, err := json.Marshal(jobs)
	if err != nil {
		t.Fatal(err)
	}
	var troubles map[string][]string
	decode(t, testenv.Python(t, filepath.Join("testdata", "load_exports.py"), filepath.Join(folder(t, "jobs.json", string(text)), "jobs.json")), &troubles)
	for _, name := range slices.Sorted(maps.Keys(jobs)) {
		if found, ran := troubles[name]; !ran || len(found) > 0 {
			t.Errorf("%s: %q", name, found)
		}
	}
	t.Logf("hdmf loaded %d exports", len(jobs))
}

func TestExportsLoadInHDMF(t *testing.T) {
	dir, index := readCorpus(t)
	nwb := spec.Path(filepath.Join(dir, "schemas", "nwb", "2.9.0"))
	jobs := map[string]*exportJob{}
	for i, entry := range index.Schemas {
		if !entry.HDMF.Loads || i%10 != 0 && !*allExports {
			continue
		}
		var include []spec.Source
		for _, d := range entry.Dependencies {
			include = append(include, spec.Path(filepath.Join(dir, d)))
		}
		jobs[entry.Name] = newExportJob(t, mustLoad(t, spec.Path(filepath.Join(dir, entry.NamespaceFile)), include...), include...)
	}
	published := len(jobs)
	for _, path := range ownSchemas(t) {
		s, found := spec.Load(spec.Path(path), spec.Options{Include: []spec.Source{nwb}})
		if s == nil {
			t.Logf("left out: %v", found.Err())
			continue
		}
		if filepath.Base(filepath.Dir(path)) != "namespaces" {
			jobs[path] = newExportJob(t, s, nwb)
		} else if _, err := s.Export(); err == nil || !strings.Contains(err.Error(), "`Device` has the name of an ancestor") {
			t.Errorf("%s, on which hdmf loops for ever: got %v", path, err)
		}
	}
	t.Logf("%d published schemas, and %d of our own", published, len(jobs)-published)
	for name, c := range refusedByPyNWB {
		s := mustLoad(t, spec.Path(c.save(t, name)), nwb)
		if at, what := s.NeedsExport(); what != c.what || at.Line == 0 {
			t.Errorf("%s needs an export for %q at %s, want %q", name, what, at, c.what)
		}
		jobs[name] = &exportJob{Export: newExportJob(t, s, nwb).Export, InPyNWB: true}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 40 {
		jobs[fmt.Sprint("tangle ", i)] = &exportJob{Export: newExportJob(t, mustLoad(t, spec.Path(tangle(t, random)))).Export}
	}
	loadInHDMF(t, jobs)
}

// ownSchemas returns the namespace files and bare files of this repository,
// without those that are there to show a mistake.
func ownSchemas(t *testing.T) (paths []string) {
	err := filepath.WalkDir(testenv.Root(), func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name()[0] == '.' || filepath.Base(filepath.Dir(path)) == "mistakes" && !strings.HasPrefix(entry.Name(), "ok-")):
			return fs.SkipDir
		case filepath.Ext(path) == ".yaml":
			if listed, _ := spec.List(spec.Path(path)); listed != nil && listed[0].File == path {
				paths = append(paths, path)
			}
		}
		return nil
	})
	if err != nil || len(paths) < 25 {
		t.Fatalf("found %d schemas (%v)", len(paths), err)
	}
	return paths
}

// extension is an extension of NWB, and what about it needs an export.
type extension struct{ version, entries, types, what string }

const (
	coreFirst = "{namespace: core}, {source: %s}"
	plainType = "{neurodata_type_def: A, neurodata_type_inc: NWBDataInterface, doc: d%s}"
)

var refusedByPyNWB = map[string]extension{
	"binary":   {"0.1.0", coreFirst, fmt.Sprintf(plainType, ", datasets: [{name: x, dtype: binary, doc: d}]"), "`dtype: binary`"},
	"early":    {"0.1.0", coreFirst, "{neurodata_type_def: B, neurodata_type_inc: A, doc: d}, " + fmt.Sprintf(plainType, ""), "a type that comes before its parent"},
	"late":     {"0.1.0", "{source: %s}, {namespace: core}", fmt.Sprintf(plainType, ""), "a type that comes before its parent"},
	"number":   {"1.10", coreFirst, fmt.Sprintf(plainType, ""), "`version: 1.10`"},
	"pinned":   {"0.1.0", coreFirst, fmt.Sprintf(plainType, ", attributes: [{name: x, dtype_numpy: '<i2', doc: d}]"), "`dtype_numpy: <i2`"},
	"nwb.base": {"0.1.0", coreFirst, fmt.Sprintf(plainType, ""), "a source with the name of an imported one"},
}

func (e extension) save(t *testing.T, name string) string {
	entries := fmt.Sprintf(e.entries, name+".yaml")
	return folder(t, name+".yaml", "groups: ["+e.types+"]",
		"x.namespace.yaml", fmt.Sprintf("namespaces: [{name: ndx-%s, version: %s, doc: d, schema: [%s]}]", name, e.version, entries))
}

// tangle saves types that lie in any source and in each other, whatever they extend.
func tangle(t *testing.T, random *rand.Rand) string {
	const count, sources = 8, 3
	order, groups := random.Perm(count), make([][]string, sources+count)
	for i, n := range slices.Backward(order) {
		text := fmt.Sprintf("{data_type_def: T%d, doc: d, groups: [%s]", n, strings.Join(groups[sources+i], ", "))
		if n > 0 {
			text += fmt.Sprintf(", data_type_inc: T%d", random.IntN(n))
		}
		home := random.IntN(sources)
		if i > 0 && random.IntN(4) == 0 {
			home, text = sources+random.IntN(i), text+", quantity: '*'"
		}
		groups[home] = append(groups[home], text+"}")
	}
	files := []string{"namespace.yaml", namespaceFile("n", "1.0.0", "source: s0.yaml", "source: s1.yaml", "source: s2.yaml")}
	for i := range sources {
		files = append(files, fmt.Sprintf("s%d.yaml", i), "groups: ["+strings.Join(groups[i], ", ")+"]")
	}
	return folder(t, files...)
}

func TestExportKeepsFileNames(t *testing.T) {
	extends := func(name, parent string) string {
		return fmt.Sprintf("{data_type_def: %s, data_type_inc: %s, doc: d}", name, parent)
	}
	const root = "{data_type_def: A, doc: d}"
	for _, c := range []struct{ a, b, want string }{
		{root, extends("B", "A"), "a.yaml b.yml"},
		{extends("B", "A") + ", " + root, extends("C", "B"), "a.yaml b.yml"},
		{extends("B", "A"), root, "b.yml a.yaml"},
		{root + ", " + extends("C", "B"), extends("B", "A"), "a.yaml b.yml n_a.yaml"},
	} {
		dir, files := exportTo(t, mustLoad(t, spec.Path(folder(t,
			"n.namespace.yaml", namespaceFile("n", "1.0.0", "source: a.yaml", "source: sub/b.yml"), "a.yaml", "groups: ["+c.a+"]", "sub/b.yml", "groups: ["+c.b+"]"))))
		if listed, _ := spec.List(spec.Path(dir)); strings.Join(listed[0].Sources, " ") != c.want || filepath.Base(files[0]) != "n.namespace.yaml" {
			t.Errorf("%s and %s: got %v, want %s", c.a, c.b, listed, c.want)
		}
	}
}

// awkward are pieces of text that mean something in YAML.
var awkward = []string{
	"a", "no", "Null", "1", "1e3", "_1", "0x1F", "1:30", "2020-01-01", ".inf", "~", "<<", "=", " ", ":", ": ", " #", ",", "-", "'", `"`, `\`,
	"/", "./", "(", "[", "{", "@", "*", "\n", "\t", "\u0085", "\u2028", "\ufeff", "é", "🐁", "\x1b",
}

func TestExportKeepsText(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(rt *rapid.T) {
		text, _ := json.Marshal(strings.Join(rapid.SliceOfN(rapid.SampledFrom(awkward), 1, 4).Draw(rt, "text"), ""))
		number, _ := json.Marshal(rapid.Float64().Draw(rt, "number"))
		s := loadText(t, fmt.Sprintf(`{"groups": [{"data_type_def": "A", "doc": %[1]s, "attributes": [
			{"name": "t", "doc": "d", "dtype": "text", "shape": [2], "value": [%[1]s, "b"]}, {"name": "n", "doc": "d", "dtype": "float64", "value": %s}]}]}`, text, number))
		for name, content := range export(rt, s) {
			if err := os.WriteFile(filepath.Join(dir, name), content, 0o666); err != nil {
				rt.Fatal(err)
			}
		}
		back, found := spec.Load(spec.Path(dir), spec.Options{})
		if back == nil {
			rt.Fatal(found)
		}
		sameMeaning(rt, back, s)
	})
}

func TestFileOfTypesStandsForItsNamespace(t *testing.T) {
	const types = "groups: [{data_type_def: A, doc: d}]"
	listing := namespaceFile("ndx-x", "2.0.0", "source: x.extensions.yaml")
	for _, c := range []struct {
		files      []string
		path, want string
	}{
		{[]string{"x.namespace.yaml", listing, "x.namespace.yaml.bak", listing}, "x.extensions.yaml", "ndx-x 2.0.0 true;"},
		{[]string{"index.yml", listing}, "x.extensions.yaml", "ndx-x 2.0.0 true;"},
		{[]string{"n.yaml", namespaceFile("up", "1.0.0", "source: sub/t.yaml"), "sub/t.yaml", types}, "sub/t.yaml", "up 1.0.0 true;"},
		{[]string{"x.namespace.yaml", listing, "sub/x.extensions.yaml", types}, "sub/x.extensions.yaml", "x 0.1.0 true;"},
		{[]string{"x.namespace.yaml", listing + "\n  - ["}, "x.extensions.yaml", "x.namespace.yaml:"},
		{[]string{"a.namespace.yaml", listing, "b.namespace.yaml", listing}, "x.extensions.yaml", "list this file"},
		{[]string{"namespace.yaml.txt", listing}, "x.extensions.yaml", "end that name in .yaml"},
		{[]string{"namespace.yaml.txt", listing}, ".", "end that name in .yaml"},
		{[]string{"namespace.yaml.txt", listing, "more.yaml", types}, ".", "end that name in .yaml"},
		{[]string{"namespace.yaml.txt", listing}, "namespace.yaml.txt", "ndx-x 2.0.0 true;"},
	} {
		s, found := spec.Load(spec.Path(filepath.Join(folder(t, append(c.files, "x.extensions.yaml", types)...), c.path)), spec.Options{})
		if s != nil && names(s) != c.want || s == nil && !strings.Contains(found.Err().Error(), c.want) {
			t.Errorf("%s beside %s: got %v and %v, want %s", c.path, c.files[0], s, found, c.want)
		}
	}
}

func TestTypeThatHangsHDMF(t *testing.T) {
	base := spec.Path(folder(t, "namespace.yaml", namespaceFile("base", "1.0.0", "source: b.yaml"), "b.yaml",
		"groups: [{data_type_def: A, doc: d}, {data_type_def: B, data_type_inc: A, doc: d}, {data_type_def: C, doc: d}, {data_type_def: D, data_type_inc: C, doc: d}]"))
	for _, c := range []struct {
		imports, types string
		hangs          bool
	}{
		{"namespace: base", "{data_type_def: A, data_type_inc: B, doc: d}", true},
		{"{namespace: base, data_types: [B]}", "{data_type_def: A, data_type_inc: B, doc: d}", true},
		{"namespace: base", "{data_type_def: E, data_type_inc: B, doc: d}, {data_type_def: A, data_type_inc: E, doc: d}", true},
		{"namespace: base", "{data_type_def: A, data_type_inc: D, doc: d}, {data_type_def: C, data_type_inc: B, doc: d}", true},
		{"namespace: base", "{data_type_def: B, data_type_inc: B, doc: d}", false},
		{"namespace: base", "{data_type_def: A, data_type_inc: D, doc: d}", false},
	} {
		dir := folder(t, "namespace.yaml", namespaceFile("n", "1.0.0", c.imports, "source: n.yaml"), "n.yaml", "groups: ["+c.types+"]")
		s, found := spec.Load(spec.Path(dir), spec.Options{Include: []spec.Source{base}, Disable: []string{"type-shadowed"}})
		if s == nil {
			t.Fatal(found)
		}
		if _, err := s.Export(); (err != nil) != c.hangs || strings.Contains(fmt.Sprint(found), "never finish loading") != c.hangs {
			t.Errorf("%s: got %v, and from the export %v", c.types, found, err)
		}
	}
}

// Python keeps neither comments nor the original documents, only each doc.
func TestMixedLanguagesSurviveLowering(t *testing.T) {
	const types = "# hdmf-schema-language=%s\ndatasets: [{data_type_def: %s, dtype: int32, doc: d}]"
	for _, language := range []string{"2.0.2", "3.0.0"} {
		s := mustLoad(t, spec.Path(folder(t, "a.yaml", fmt.Sprintf(types, "2.0.2", "A"), "b.yaml", fmt.Sprintf(types, "3.0.0", "B"),
			"namespace.yaml", "# hdmf-schema-language="+language+"\n"+namespaceFile("n", "1.0.0", "source: a.yaml", "source: b.yaml"))))
		cached := s.Namespace("n").Cache()
		maps.DeleteFunc(cached.Sources, func(name, _ string) bool { return strings.HasPrefix(name, "original/") })
		exported, _ := exportTo(t, s)
		for _, source := range []spec.Source{spec.Cached("f.nwb", cached), spec.Path(exported)} {
			back := mustLoad(t, source)
			sameMeaning(t, back, s)
			if ns := back.Namespace("n"); len(ns.Type("A").Root.Shapes) != 1 || len(ns.Type("B").Root.Shapes) != 0 {
				t.Errorf("in a namespace of language %s, A must be a scalar and B of any shape", language)
			}
		}
	}
}
