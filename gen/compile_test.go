package gen_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hdmfgen/hdmfgen/gen"
	"github.com/hdmfgen/hdmfgen/gen/internal/mapping"
	"github.com/hdmfgen/hdmfgen/internal/downstream"
	"github.com/hdmfgen/hdmfgen/internal/flatten"
	"github.com/hdmfgen/hdmfgen/internal/testenv"
	"github.com/hdmfgen/hdmfgen/spec"
)

// probe prints the rules of every type in the namespaces that it is given, and
// tries each cast: it must return a part of the same object, or nil for nil. Getters
// must take nil too.
const probe = `package main

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
%s)

func main() {
	for _, ns := range []*hdmf.Namespace{%s} {
		for _, t := range ns.Types {
			fmt.Printf("%%s:%%s %%s %%#v\n", ns.Name, t.Name, t.Parent, t.Rules)
			x := reflect.ValueOf(t.New())
			if x.Interface().(hdmf.Object).HDMFType() != t {
				fmt.Println("New makes another type")
			}
			for m := range x.Type().Methods() {
				if strings.HasSuffix(m.Name, "Array") || strings.HasSuffix(m.Name, "Blob") || strings.HasSuffix(m.Name, "Column") {
					empty, none := m.Func.Call([]reflect.Value{x})[0], m.Func.Call([]reflect.Value{reflect.Zero(x.Type())})[0]
					if !strings.HasSuffix(m.Name, "Column") && (!empty.IsNil() || !none.IsNil()) {
						fmt.Println(m.Name, "returns something")
					}
				}
				if !strings.HasPrefix(m.Name, "As") {
					continue
				}
				part, none := m.Func.Call([]reflect.Value{x})[0], m.Func.Call([]reflect.Value{reflect.Zero(x.Type())})[0]
				if part.Pointer() != x.Pointer() || !none.IsNil() {
					fmt.Println(m.Name, "returns something else")
				}
			}
		}
	}
}
`

// TestHazardsCompile builds and runs the bindings of every folder in testdata,
// and compares the rules in them with those that validate uses.
func TestHazardsCompile(t *testing.T) {
	if testing.Short() {
		t.Skip("builds a module")
	}
	sh := downstream.Module(t)
	var imports, namespaces, want strings.Builder
	for _, name := range hazards(t) {
		schema, out := generateHazard(t, name)
		check(t, out.Write(filepath.Join(sh.Dir(), name)))
		for _, ns := range flatten.Namespaces(schema) {
			alias := fmt.Sprintf("p%d", imports.Len())
			fmt.Fprintf(&imports, "\t%s %q\n", alias, path.Join("example.com/demo", name, folderOf(out, ns.Name)))
			fmt.Fprintf(&namespaces, "%s.Namespace(), ", alias)
			for _, typ := range ns.Types {
				fmt.Fprintf(&want, "%s:%s %s %#v\n", ns.Name, typ.Name, typ.Parent, typ.Rules)
			}
		}
	}
	sh.WriteFile("main.go", fmt.Sprintf(probe, &imports, &namespaces))
	got := strings.Split(sh.Run("go vet ./... && go run ."), "\n")
	for i, line := range strings.Split(want.String(), "\n") {
		if i >= len(got) || got[i] != line {
			t.Fatalf("want the line\n%s\nat the start of\n%s", line, strings.Join(got[min(i, len(got)):], "\n"))
		}
	}
}

// folderOf returns the folder of a namespace's package.
func folderOf(out *gen.Output, namespace string) string {
	mark := fmt.Sprintf("%q", namespace+" ")
	i := slices.IndexFunc(out.Files, func(f gen.File) bool {
		first, _, _ := strings.Cut(string(f.Content), "\n")
		return strings.Contains(first, strings.TrimSuffix(mark, `"`))
	})
	return path.Dir(out.Files[i].Path)
}

// TestCorpusVets generates every published schema that hdmf loads into one
// module. Namespaces that are the same in several schemas are generated once.
func TestCorpusVets(t *testing.T) {
	if testing.Short() {
		t.Skip("vets the whole corpus")
	}
	corpus := testenv.Shared(t, "corpus")
	text, err := os.ReadFile(filepath.Join(corpus, "index.json"))
	check(t, err)
	var index struct {
		Schemas []struct {
			Name         string
			File         string `json:"namespace_file"`
			Dependencies []string
			HDMF         struct{ Loads bool }
		}
	}
	check(t, json.Unmarshal(text, &index))

	sh := downstream.Module(t)
	generated := map[string]string{}
	for _, entry := range index.Schemas {
		var o spec.Options
		for _, file := range entry.Dependencies {
			o.Include = append(o.Include, spec.Path(filepath.Join(corpus, file)))
		}
		schema, found := spec.Load(spec.Path(filepath.Join(corpus, entry.File)), o)
		if schema == nil {
			// hdmf refuses two schemas, each because it names a file that is not there.
			if err := found.Err(); entry.HDMF.Loads || !strings.Contains(err.Error(), "cannot read the source") {
				t.Errorf("%s: %v", entry.Name, err)
			}
			continue
		}
		options := gen.Options{ImportPath: "example.com/demo/" + entry.Name, Imports: map[string]string{}}
		model, err := mapping.Build(schema, mapping.Options(options))
		check(t, err)
		for _, p := range model.Packages {
			if at, done := generated[content(p.Namespace)]; done {
				options.Imports[p.Namespace.Name] = at
			} else {
				generated[content(p.Namespace)] = p.Path
			}
		}
		out, err := gen.Generate(schema, options)
		check(t, err)
		check(t, out.Write(filepath.Join(sh.Dir(), entry.Name)))
	}
	sh.Run("go vet ./...")
	t.Logf("vetted %d packages of %d schemas", len(generated), len(index.Schemas))
}

// content is the same for namespaces that give the same bindings.
func content(ns *spec.Namespace) string {
	text := fmt.Sprint(ns.Cache())
	for _, imported := range ns.Imports {
		text += content(imported)
	}
	return text
}
