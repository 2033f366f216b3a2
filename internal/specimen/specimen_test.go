package specimen

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/mod/modfile"

	"github.com/hdmfgen/hdmfgen/gen"
	"github.com/hdmfgen/hdmfgen/internal/testenv"
	"github.com/hdmfgen/hdmfgen/spec"
)

const (
	product = "github.com/hdmfgen/hdmfgen"
	// A module below the product's path may import its internal packages.
	module = product + "/trial"
)

const program = `package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/hdmfgen/hdmfgen/internal/specimen"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
%s)

var types int

func try(schema string, ns *hdmf.Namespace) {
	for _, t := range ns.Types {
		types++
		if err := specimen.Check(context.Background(), t, fmt.Sprint("files/", types)); err != nil {
			first, _, _ := strings.Cut(err.Error(), "\n")
			if strings.Contains(first, "a Zarr store cannot have an object named") {
				continue // It has passed in the other backends, which come first.
			}
			fmt.Printf("%%s %%s: %%s\n", schema, t.Name, first)
		}
	}
}

func main() {
%s	fmt.Print("types: ", types)
}
`

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, elem ...string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(elem...))
	check(t, err)
	return content
}

// trial is a program that checks every type of some schemas.
type trial struct {
	t              *testing.T
	dir            string
	imports, calls strings.Builder
	// generated has the package of each namespace, by its content.
	generated map[string]string
}

func newTrial(t *testing.T) *trial {
	if testing.Short() {
		t.Skip("builds a module")
	}
	tr := &trial{t: t, dir: t.TempDir(), generated: map[string]string{}}
	mod, err := modfile.Parse("go.mod", read(t, testenv.Root(), "go.mod"), nil)
	check(t, err)
	check(t, mod.AddModuleStmt(module))
	check(t, mod.AddRequire(product, "v0.0.0"))
	check(t, mod.AddReplace(product, "", testenv.Root(), ""))
	tr.write("go.mod", modfile.Format(mod.Syntax))
	tr.write("go.sum", read(t, testenv.Root(), "go.sum"))
	check(t, os.Mkdir(filepath.Join(tr.dir, "files"), 0o777))
	return tr
}

func (tr *trial) write(name string, content []byte) {
	check(tr.t, os.WriteFile(filepath.Join(tr.dir, name), content, 0o666))
}

// add generates the namespaces of a schema that no earlier one had, and checks
// those that are wanted.
func (tr *trial) add(name string, schema *spec.Schema, o gen.Options, wanted func(namespace string) bool) {
	o.ImportPath, o.Imports, o.Packages = path.Join(module, name), map[string]string{}, map[string]string{}
	for _, ns := range schema.Namespaces {
		if at, done := tr.generated[content(ns)]; done {
			o.Imports[ns.Name] = at
			continue
		}
		pkg := fmt.Sprint("p", len(tr.generated))
		o.Packages[ns.Name] = pkg
		tr.generated[content(ns)] = path.Join(o.ImportPath, pkg)
		if wanted(ns.Name) {
			fmt.Fprintf(&tr.imports, "\t%q\n", path.Join(o.ImportPath, pkg))
			fmt.Fprintf(&tr.calls, "\ttry(%q, %s.Namespace())\n", name, pkg)
		}
	}
	out, err := gen.Generate(schema, o)
	check(tr.t, err)
	check(tr.t, out.Write(filepath.Join(tr.dir, name)))
}

func content(ns *spec.Namespace) string {
	text := fmt.Sprint(ns.Cache())
	for _, imported := range ns.Imports {
		text += content(imported)
	}
	return text
}

// run runs the program, which must try that many types or more. want lists
// those that fail.
func (tr *trial) run(want string, least int) {
	tr.write("main.go", fmt.Appendf(nil, program, &tr.imports, &tr.calls))
	cmd := exec.CommandContext(tr.t.Context(), "go", "run", "-gcflags=./...=-N -l -dwarf=false", "-ldflags=-s -w", ".")
	cmd.Dir, cmd.Env = tr.dir, append(cmd.Environ(), "GOWORK=off")
	got, count, _ := strings.Cut(testenv.Run(tr.t, cmd), "types: ")
	if types, _ := strconv.Atoi(count); got != want || types < least {
		tr.t.Errorf("%d types gave\n%swant\n%s", types, got, want)
	}
}

// TestHazards uses the schemas that test the generator, and one of language 3.0
// with a fixed and a default value of every kind.
func TestHazards(t *testing.T) {
	tr := newTrial(t)
	folders, err := filepath.Glob(filepath.Join(testenv.Root(), "gen", "testdata", "*"))
	check(t, err)
	for _, dir := range append(folders, filepath.Join("testdata", "values")) {
		file := filepath.Join(dir, "namespace.yaml")
		if _, err := os.Stat(file); err != nil {
			file = filepath.Join(dir, "lab.yaml")
		}
		if _, err := os.Stat(file); err != nil {
			continue
		}
		var o gen.Options
		if text, err := os.ReadFile(filepath.Join(dir, "options.json")); err == nil {
			check(t, json.Unmarshal(text, &o))
		}
		schema, found := spec.Load(spec.Path(file), spec.Options{})
		check(t, found.Err())
		tr.add(filepath.Base(dir), schema, o, func(string) bool { return true })
	}
	// Misfit's slot makes an array of a scalar type, which only SetMember can fill.
	tr.run(`refinements Misfit: memory: writing: /tray0/object/levels: has shape scalar, but the schema allows (*) [shape]
tables Aligned: it needs members without end
`, 60)
}

func TestExtensions(t *testing.T) {
	tr, corpus := newTrial(t), testenv.Shared(t, "corpus")
	var index struct {
		Schemas []struct {
			Name, Kind   string
			File         string `json:"namespace_file"`
			Dependencies []string
			Namespaces   map[string]any
			HDMF         struct{ Loads bool }
		}
	}
	check(t, json.Unmarshal(read(t, corpus, "index.json"), &index))
	for _, entry := range index.Schemas {
		if entry.Kind != "extension" || !entry.HDMF.Loads {
			continue
		}
		var o spec.Options
		for _, file := range entry.Dependencies {
			o.Include = append(o.Include, spec.Path(filepath.Join(corpus, file)))
		}
		schema, found := spec.Load(spec.Path(filepath.Join(corpus, entry.File)), o)
		check(t, found.Err())
		tr.add(entry.Name, schema, gen.Options{}, func(name string) bool { return entry.Namespaces[name] != nil })
	}
	tr.run("", 240)

	// Objects of every 48th type, as a sample, go before stock hdmf.
	args := []string{filepath.Join("testdata", "peer.py")}
	for n := 48; n <= 240; n += 48 {
		args = append(args, filepath.Join(tr.dir, "files", fmt.Sprint(n, ".h5")))
	}
	if got := testenv.Python(t, args...); got != "5 files\n" {
		t.Error(got)
	}
}
