package agreement

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hdmfgen/hdmfgen/gen"
	"github.com/hdmfgen/hdmfgen/internal/testenv"
	"github.com/hdmfgen/hdmfgen/spec"
)

var (
	extensions = flag.Int("extensions", 10, "how many random extensions without a finding to write")
	doubted    = flag.Bool("doubted", false, "write instead the random extensions with one finding for PyNWB's sake, which must be true")
)

const (
	bindings = "github.com/hdmfgen/hdmfgen/internal/nwb/gen"
	// virtual is a folder that only the go command sees, through an overlay.
	virtual = "random"
)

// onceWrong come before the random extensions. Each passed check, and failed later.
var onceWrong = []string{`groups:
- {neurodata_type_def: Versioned, neurodata_type_inc: NWBFile, doc: d, attributes: [{name: nwb_version, dtype: text, doc: d}],
  groups: [{name: general, doc: d, datasets: [{name: lab, doc: d}, {name: keywords, dtype: text, doc: d}]}]}
- {neurodata_type_def: Sweeps, neurodata_type_inc: SweepTable, doc: d}
- {neurodata_type_def: Late, neurodata_type_inc: TimeSeries, doc: d,
  datasets: [{name: starting_time, value: 2.5, doc: d}, {name: timestamps, quantity: '?', doc: d}]}
- {neurodata_type_def: Diary, neurodata_type_inc: NWBDataInterface, doc: d, datasets: [
  {name: days, dtype: [{name: n, dtype: int32, doc: d}, {name: day, dtype: date, doc: d}], shape: [null], doc: d},
  {name: pauses, dtype_numpy: '>m8[s]', shape: [null], value: [1, 2], doc: d}, {name: since, dtype_numpy: '<M8[D]', shape: [1], default_value: [3], doc: d}]}
`}

// extension is a random one, with the findings of check.
type extension struct {
	name, text string
	found      spec.Diagnostics
}

// specimenFile is what testdata/specimens reports of each file.
type specimenFile struct {
	Namespace, Type, Path string
	// Refused is why the file was not written, or only with hdmf.Allow.
	Refused string
}

// If check finds nothing in an extension, a file of each of its types is written,
// and PyNWB opens it, validates it and shows all of it.
func TestRandomExtensions(t *testing.T) {
	dir, nwb := t.TempDir(), installedNWB(t)
	chosen, sources, rules := map[string]extension{}, map[string][]byte{}, map[string]int{}
	made := 0
	for ; len(chosen) < len(onceWrong)+*extensions; made++ {
		a := author{Rand: rand.New(rand.NewPCG(*seed, uint64(made))), serial: made}
		e := extension{name: fmt.Sprint("ndx-r", made), text: a.extension()}
		if made < len(onceWrong) {
			a.isV3, a.types, e.text = false, nil, onceWrong[made]
		}
		first, found := load(t, dir, nwb, e.name, e.text)
		if len(found) == 0 && made >= len(onceWrong) && a.oneIn(2) {
			e.text = a.withHeir(e.text, first.Namespace(e.name))
			_, found = load(t, dir, nwb, e.name, e.text)
		} else if len(found) > 0 && made < len(onceWrong) {
			t.Fatalf("check finds %v in\n%s", found, e.text)
		}
		e.found = found
		for _, d := range e.found {
			rules[d.Rule]++
		}
		if isDoubted := len(e.found) == 1 && e.found[0].Rule == "stock-pynwb"; *doubted && isDoubted || !*doubted && len(e.found) == 0 {
			schema, _ := load(t, dir, nwb, e.name, e.text, a.shelf())
			chosen[e.name] = e
			maps.Copy(sources, generate(t, schema, e))
		}
	}
	files := writeSpecimens(t, dir, sources, slices.Sorted(maps.Keys(chosen)))
	t.Logf("%d extensions, of which %d gave %d files; the findings are %v", made, len(chosen), len(files), rules)

	faults := faultsOf(t, files, chosen)
	for _, name := range slices.Sorted(maps.Keys(chosen)) {
		switch e := chosen[name]; {
		case len(e.found) == 0 && len(faults[name]) > 0:
			t.Errorf("check finds nothing in\n%s\nbut %s", e.text, strings.Join(faults[name], "\nand "))
		case len(e.found) > 0 && len(faults[name]) == 0:
			t.Errorf("PyNWB has no trouble with\n%s\nbut check says %s", e.text, e.found[0].Message)
		}
	}
}

// faultsOf returns what went wrong with the files, by namespace.
func faultsOf(t *testing.T, files []specimenFile, chosen map[string]extension) map[string][]string {
	faults := map[string][]string{}
	var written []specimenFile
	var paths []string
	for _, f := range files {
		if *doubted && f.Path == "" {
			t.Errorf("even if PyNWB is no concern, no %s is written: %s, in\n%s", f.Type, f.Refused, chosen[f.Namespace].text)
		}
		if f.Refused != "" && (!*doubted || f.Path == "") {
			faults[f.Namespace] = append(faults[f.Namespace], fmt.Sprintf("no %s is written: %s", f.Type, f.Refused))
		} else {
			written, paths = append(written, f), append(paths, f.Path)
		}
	}
	for i, v := range verdicts(t, true, paths) {
		f, complaints := written[i], slices.Concat(v.Unopened, v.Invalid, v.Hidden)
		if len(complaints) > 0 {
			faults[f.Namespace] = append(faults[f.Namespace], fmt.Sprintf("of %s, PyNWB fails with %q, reports %q and hides %q", f.Type, v.Unopened, v.Invalid, v.Hidden))
		}
	}
	return faults
}

// installedNWB returns the namespace files of the PyNWB that the bindings are of.
func installedNWB(t *testing.T) spec.Options {
	dir := strings.TrimSpace(testenv.Python(t, "-c", `import importlib.util as u; print(u.find_spec("pynwb").submodule_search_locations[0])`))
	return spec.Options{Include: []spec.Source{spec.Path(filepath.Join(dir, "nwb-schema", "core", "nwb.namespace.yaml"))}}
}

// load checks the extension that has these sources.
func load(t *testing.T, dir string, nwb spec.Options, name string, sources ...string) (*spec.Schema, spec.Diagnostics) {
	text := "namespaces:\n- name: " + name + "\n  doc: d\n  version: 0.1.0\n  schema:\n  - namespace: core\n"
	if strings.HasPrefix(sources[0], language3) {
		text = language3 + text
	}
	for i, source := range sources {
		file := fmt.Sprintf("%s.%d.yaml", name, i)
		text += "  - source: " + file + "\n"
		save(t, filepath.Join(dir, file), []byte(source))
	}
	return spec.Load(spec.Text(filepath.Join(dir, "namespace.yaml"), []byte(text)), nwb)
}

func save(t *testing.T, path string, content []byte) {
	if err := os.WriteFile(path, content, 0o666); err != nil {
		t.Fatal(err)
	}
}

func packageOf(namespace string) string { return strings.TrimPrefix(namespace, "ndx-") }

// generate returns the Go files for e, by their paths in the virtual folder.
func generate(t *testing.T, schema *spec.Schema, e extension) map[string][]byte {
	if schema == nil {
		t.Fatalf("the shelf does not suit\n%s", e.text)
	}
	out, err := gen.Generate(schema, gen.Options{
		ImportPath: path.Join(bindings, virtual), Packages: map[string]string{e.name: packageOf(e.name)},
		Imports: map[string]string{"core": bindings + "/core", "hdmf-common": bindings + "/hdmfcommon"},
	})
	if err != nil {
		t.Fatalf("%v in\n%s", err, e.text)
	}
	files := map[string][]byte{}
	for _, f := range out.Files {
		files[f.Path] = f.Content
	}
	return files
}

// writeSpecimens builds testdata/specimens with the namespaces' bindings, and runs it.
func writeSpecimens(t *testing.T, dir string, sources map[string][]byte, namespaces []string) (files []specimenFile) {
	var imports, list strings.Builder
	for _, name := range namespaces {
		fmt.Fprintf(&imports, "import %q\n", path.Join(bindings, virtual, packageOf(name)))
		fmt.Fprintf(&list, "%s.Namespace(), ", packageOf(name))
	}
	sources["main.go"] = must(os.ReadFile(filepath.Join("testdata", "specimens", "main.go")))
	sources["list.go"] = fmt.Appendf(nil, "package main\n%sfunc init() { namespaces = append(namespaces, %s) }\n", &imports, &list)
	root, overlay := must(filepath.Abs(filepath.Join("..", "gen", virtual))), map[string]string{}
	for name, content := range sources {
		stored := filepath.Join(dir, fmt.Sprint(len(overlay), ".go"))
		save(t, stored, content)
		overlay[filepath.Join(root, name)] = stored
	}
	save(t, filepath.Join(dir, "overlay.json"), must(json.Marshal(map[string]any{"Replace": overlay})))
	program := path.Join(bindings, virtual)
	cmd := exec.CommandContext(t.Context(), "go", "run", "-overlay", filepath.Join(dir, "overlay.json"),
		"-gcflags="+program+"/...=-N -l -dwarf=false", "-ldflags=-s -w", program, dir)
	if err := json.Unmarshal([]byte(testenv.Run(t, cmd)), &files); err != nil || len(files) < 2*len(namespaces) {
		t.Fatalf("%d files of %d extensions: %v", len(files), len(namespaces), err)
	}
	return files
}
