package gen_test

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hdmfgen/hdmfgen/gen"
	"github.com/hdmfgen/hdmfgen/spec"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// hazards returns the folders of testdata. Each has namespace.yaml or a bare
// lab.yaml, and may have options.json.
func hazards(t testing.TB) (names []string) {
	goldens, err := filepath.Glob("testdata/*/*.yaml")
	check(t, err)
	for _, file := range goldens {
		names = append(names, filepath.Base(filepath.Dir(file)))
	}
	return slices.Compact(names)
}

func generateHazard(t testing.TB, name string) (*spec.Schema, *gen.Output) {
	t.Helper()
	dir := filepath.Join("testdata", name)
	file := filepath.Join(dir, "namespace.yaml")
	if _, err := os.Stat(file); err != nil {
		file = filepath.Join(dir, "lab.yaml")
	}
	options := gen.Options{ImportPath: "example.com/demo/" + name}
	if text, err := os.ReadFile(filepath.Join(dir, "options.json")); !errors.Is(err, fs.ErrNotExist) {
		check(t, json.Unmarshal(text, &options))
	}
	schema := load(t, spec.Path(file))
	out, err := gen.Generate(schema, options)
	check(t, err)
	return schema, out
}

func load(t testing.TB, source spec.Source, include ...spec.Source) *spec.Schema {
	t.Helper()
	schema, found := spec.Load(source, spec.Options{Include: include})
	check(t, found.Err())
	return schema
}

// failer is a *testing.T, or the T of a property test.
type failer interface {
	Helper()
	Fatal(...any)
}

func check(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// cachedJSON matches the cached schema, which the tests of package spec cover.
var cachedJSON = regexp.MustCompile(`JSON: .*},`)

// TestGolden compares the whole text for two folders, and for the others the
// declarations that differ from one type to the next.
func TestGolden(t *testing.T) {
	for _, name := range hazards(t) {
		t.Run(name, func(t *testing.T) {
			_, out := generateHazard(t, name)
			var got strings.Builder
			for _, warning := range out.Warnings {
				fmt.Fprintln(&got, warning)
			}
			for _, f := range out.Files {
				if formatted, err := format.Source(f.Content); err != nil || string(formatted) != string(f.Content) {
					t.Errorf("gofmt would change %s (%v)", f.Path, err)
				}
				text := cachedJSON.ReplaceAllString(string(f.Content), "JSON: ...},")
				if name != "basics" && name != "text" {
					text = strings.Join(outline(t, f), "")
				}
				fmt.Fprintf(&got, "-- %s --\n%s", f.Path, text)
			}
			golden := filepath.Join("testdata", name, "want.golden")
			if *update {
				check(t, os.WriteFile(golden, []byte(got.String()), 0o666))
			}
			want, err := os.ReadFile(golden)
			check(t, err)
			if got.String() != string(want) {
				t.Errorf("the output is not %s; run the test with -update and read the diff", golden)
			}
		})
	}
}

// outline returns the structs and constructors of f, and the methods that not every type has,
// without comments.
func outline(t failer, f gen.File) (decls []string) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, f.Path, f.Content, parser.SkipObjectResolution)
	check(t, err)
	for _, decl := range file.Decls {
		var text strings.Builder
		check(t, format.Node(&text, token.NewFileSet(), decl))
		fn, isFunc := decl.(*ast.FuncDecl)
		switch code := text.String(); {
		case isFunc && (fn.Name.Name == "Namespace" || fn.Name.Name == "HDMFType" || plainCast(fn.Name.Name, code)):
		case isFunc:
			decls = append(decls, strings.Join(strings.Fields(code), " ")+"\n")
		case strings.HasPrefix(code, "type ") && strings.Contains(code, " struct {"):
			decls = append(decls, code+"\n")
		}
	}
	return decls
}

// plainCast reports whether a method is AsT for a T that needs no special care.
func plainCast(method, code string) bool {
	name, ok := strings.CutPrefix(method, "As")
	return ok && (strings.Contains(code, "return &x."+name+"\n") || strings.Contains(code, "() *"+name+" {\n\treturn x\n"))
}

func TestTextStaysText(t *testing.T) {
	_, out := generateHazard(t, "text")
	for _, f := range out.Files {
		if !strings.HasPrefix(f.Path, "evil/") || strings.Count(f.Path, "/") != 1 {
			t.Errorf("a file is at %s", f.Path)
		}
		checkInert(t, f)
	}
}

// directive matches the comments that some tool acts on.
var directive = regexp.MustCompile(`^//(\S|\s*(go:|\+build|nolint|Deprecated:))|^/\*`)

// checkInert fails if f holds a directive, an init function or a control character.
func checkInert(t failer, f gen.File) {
	file, err := parser.ParseFile(token.NewFileSet(), f.Path, f.Content, parser.ParseComments|parser.SkipObjectResolution)
	check(t, err)
	if !ast.IsGenerated(file) || strings.ContainsAny(string(f.Content), "\x00\r\x1b\u202e\ufeff") {
		t.Fatal(f.Path, "lacks the generated-code line or holds a control character")
	}
	for _, group := range file.Comments {
		for _, c := range group.List {
			if directive.MatchString(c.Text) {
				t.Fatal(f.Path, "holds the directive", c.Text)
			}
		}
	}
	ast.Inspect(file, func(n ast.Node) bool {
		if name, ok := n.(*ast.Ident); ok && (name.Name == "init" || name.Name == "panic") {
			t.Fatal(f.Path, "holds code from the schema")
		}
		return true
	})
}

func TestWrongOptions(t *testing.T) {
	schema, _ := generateHazard(t, "tables")
	type m = map[string]string
	for want, o := range map[string]gen.Options{
		`no namespace "labb", only hdmf-common, lab`: {Wide: []string{"labb"}},
		"both wide and exact":                        {Wide: []string{"lab"}, Exact: []string{"lab"}},
		"malformed import path":                      {Imports: m{"hdmf-common": "a b"}},
		`"../up" cannot name the package`:            {Packages: m{"lab": "../up"}},
		`try "mainns"`:                               {Packages: m{"lab": "main"}},
		"cannot both be package":                     {Packages: m{"lab": "same", "hdmf-common": "same"}},
		"no such type or field":                      {Renames: m{"Trials/stop": "Stop"}},
		"not an exported Go name":                    {Renames: m{"Trials": "T{}"}},
		"Items is reserved or taken":                 {Renames: m{"Trials/start": "Items"}},
	} {
		o.ImportPath = "example.com/demo"
		if _, err := gen.Generate(schema, o); !errors.Is(err, gen.ErrOptions) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an ErrOptions that says %s", err, want)
		}
	}
	if _, err := gen.Generate(schema, gen.Options{}); !errors.Is(err, gen.ErrImportPath) {
		t.Errorf("with no import path, got %v", err)
	}
}

func TestImportsImplyTheirDependencies(t *testing.T) {
	schema, _ := generateHazard(t, "namespaces")
	out, err := gen.Generate(schema, gen.Options{ImportPath: "example.com/mine", Imports: map[string]string{"time": "example.com/theirs/v2"}})
	check(t, err)
	var all string
	for _, f := range out.Files {
		all += string(f.Content)
		if strings.HasPrefix(f.Path, "time/") || strings.HasPrefix(f.Path, "ns3dbase/") {
			t.Errorf("%s was generated again", f.Path)
		}
	}
	for _, want := range []string{` "example.com/theirs/v2"`, `ns3dbase "example.com/theirs/ns3dbase"`, `"example.com/mine/funcns"`} {
		if !strings.Contains(all, want) {
			t.Errorf("nothing imports %s", want)
		}
	}
}

func TestOnlyNWBCoreIsWidened(t *testing.T) {
	for _, c := range []struct {
		root  string
		exact []string
		want  string
	}{{"NWBFile", nil, "Rate float64"}, {"NWBFile", []string{"core"}, "Rate float32"}, {"Reactor", nil, "Rate float32"}} {
		text := fmt.Appendf(nil, "groups: [{data_type_def: %s, doc: d, attributes: [{name: rate, dtype: float32, doc: d}]}]", c.root)
		out, err := gen.Generate(load(t, spec.Text("core.yaml", text)), gen.Options{Exact: c.exact})
		check(t, err)
		if code := string(out.Files[0].Content); !strings.Contains(code, c.want) {
			t.Errorf("%+v gave\n%s", c, code)
		}
	}
}

func TestBinaryInAMemberOfSeveralRanksIsABlob(t *testing.T) {
	const types = `groups:
- {data_type_def: Series, doc: d, datasets: [{name: data, doc: d, shape: [[null], [null, null]]}]}
- {data_type_def: Video, data_type_inc: Series, doc: d, datasets: [{name: data, doc: d, dtype: binary}]}
- {data_type_def: Rows, data_type_inc: Series, doc: d, datasets: [{name: data, doc: d, dtype: binary, shape: [null, null]}]}
datasets:
- {data_type_def: Picture, doc: d, dtype: numeric, shape: [[null], [null, null]]}
- {data_type_def: PNG, data_type_inc: Picture, doc: d, dtype: binary}
`
	out, err := gen.Generate(load(t, spec.Text("lab.yaml", []byte(types))), gen.Options{ImportPath: "example.com/gen"})
	check(t, err)
	var code []byte
	for _, f := range out.Files {
		code = append(code, f.Content...)
	}
	for getter, want := range map[string]bool{
		"Video) DataBlob() *hdmf.Blob": true, "Video) DataArray()": true, "PNG) ValuesBlob() *hdmf.Blob": true, "Rows) DataBlob()": false,
	} {
		if strings.Contains(string(code), getter) != want {
			t.Errorf("want %v for whether there is %s", want, getter)
		}
	}
}
