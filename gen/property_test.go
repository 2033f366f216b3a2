package gen_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"go/ast"
	"go/format"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"maps"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/hdmfgen/hdmfgen/gen"
	"github.com/hdmfgen/hdmfgen/internal/testenv"
	"github.com/hdmfgen/hdmfgen/spec"
)

// The names are few and chosen to collide, with each other and with what is generated.
var (
	typeNames = strings.Fields(`A a AnyA AsA ARow AElem AType Data data Items Values Base Namespace HDMFType HDMFSelf
		Region ID DataArray XColumn AsLabA AsDynamicTable DynamicTableRow Object 1 é _ type`)
	memberNames = strings.Fields(`a A a_a aA a_link a_attribute a_dataset a_items a_row as_a data data_array data_blob data_index
		items values base region x x_column x_index x_index_index HDMF_type HDMFSelf categories dynamic_table_row elem 1 _ % .a`)
	docWords = []string{"word", "\n", "\n\n", "\t", "+build", "go:generate", "//go:embed", "*/", "#", "-", "1.", "``",
		"[a]: http://b", "[a]:", "Deprecated:", "Title", "\x1b", strings.Repeat("x", 70)}
)

type object = map[string]any

// drawer draws a schema that extends the table types in testdata.
type drawer struct {
	*rapid.T
	groups, datasets []string
}

func pick[E any](d drawer, from ...E) E { return rapid.SampledFrom(from).Draw(d.T, "") }

func (d drawer) doc() string {
	return "d " + strings.Join(rapid.SliceOfN(rapid.SampledFrom(docWords), 0, 5).Draw(d.T, "doc"), pick(d, " ", ""))
}

func (d drawer) names(from []string, most int) []string {
	return rapid.SliceOfNDistinct(rapid.SampledFrom(from), 0, most, rapid.ID).Draw(d.T, "names")
}

func (d drawer) data(o object) object {
	reference := object{"target_type": pick(d, d.groups...), "reftype": "object"}
	var compound []object
	for _, name := range append(d.names(memberNames, 3), "last") {
		compound = append(compound, object{"name": name, "doc": d.doc(), "dtype": pick[any](d, "int8", "text", reference)})
	}
	if dtype := pick[any](d, nil, "numeric", "int8", "int64", "float32", "text", "isodatetime", "binary", reference, compound); dtype != nil {
		o["dtype"] = dtype
	}
	if shape := pick(d, nil, []any{nil}); shape != nil {
		o["shape"] = shape
	}
	return o
}

// fill adds members to a group or dataset.
func (d drawer) fill(o object, group bool, depth int) object {
	add := func(key string, member object) {
		list, _ := o[key].([]object)
		member["doc"], o[key] = d.doc(), append(list, member)
	}
	for _, name := range d.names(memberNames, 2) {
		add("attributes", object{"name": name, "dtype": pick(d, "int8", "int64", "text", "numeric")})
	}
	if !group || depth > 2 {
		return o
	}
	for _, name := range d.names(memberNames, 4-depth) {
		member := object{"name": name, "quantity": pick[any](d, 1, "?")}
		switch pick(d, "dataset", "typed dataset", "group", "typed group", "link") {
		case "typed dataset":
			member["data_type_inc"] = pick(d, d.datasets...)
			fallthrough
		case "dataset":
			add("datasets", d.fill(d.data(member), false, depth+1))
		case "typed group":
			member["data_type_inc"] = pick(d, d.groups...)
			fallthrough
		case "group":
			add("groups", d.fill(member, true, depth+1))
		default:
			member["target_type"] = pick(d, d.groups...)
			add("links", member)
		}
	}
	for _, name := range d.names(d.groups, 2) {
		add("groups", object{"data_type_inc": name, "quantity": "*"})
	}
	return o
}

func drawTypes(t *rapid.T) object {
	d := drawer{t, []string{"DynamicTable"}, []string{"VectorData", "VectorIndex", "DynamicTableRegion"}}
	var groups, datasets []object
	define := func(name string, known *[]string) object {
		o := object{"data_type_def": name, "doc": d.doc()}
		if parent := pick(d, append([]string{""}, *known...)...); parent != "" {
			o["data_type_inc"] = parent
		}
		*known = append(*known, name)
		return o
	}
	for _, name := range append(d.names(typeNames, 6), "Last") {
		if pick(d, true, true, false) {
			groups = append(groups, define(name, &d.groups))
		} else {
			datasets = append(datasets, define(name, &d.datasets))
		}
	}
	for _, o := range groups {
		d.fill(o, true, 0)
	}
	for _, o := range datasets {
		d.fill(d.data(o), false, 0)
	}
	return object{"groups": groups, "datasets": datasets}
}

// reverse turns round every list of types and members.
func reverse(o object) {
	for _, key := range []string{"groups", "datasets", "attributes", "links"} {
		list, _ := o[key].([]object)
		slices.Reverse(list)
		for _, member := range list {
			reverse(member)
		}
	}
}

// TestAnyValidSchemaCompiles also checks that the order of declarations changes
// no name and no type.
func TestAnyValidSchemaCompiles(t *testing.T) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		check(t, seed.Set("1"))
	}
	runtime := runtimeImporter(t)
	valid := 0
	rapid.Check(t, func(t *rapid.T) {
		schema := drawTypes(t)
		var apis [2][]string
		for i := range apis {
			maps.DeleteFunc(schema, func(_ string, list any) bool { return len(list.([]object)) == 0 })
			text, err := json.Marshal(schema)
			check(t, err)
			loaded, _ := spec.Load(spec.Text("lab.json", text), spec.Options{Include: []spec.Source{spec.Path("testdata/tables/namespace.yaml")}})
			if loaded == nil {
				return
			}
			t.Log(string(text))
			out, err := gen.Generate(loaded, gen.Options{ImportPath: "demo"})
			check(t, err)
			apis[i] = typeCheck(t, out, runtime)
			reverse(schema)
		}
		valid++
		if !slices.Equal(apis[0], apis[1]) {
			t.Fatalf("in reverse order,\n%s\nbecame\n%s", strings.Join(apis[0], "\n"), strings.Join(apis[1], "\n"))
		}
	})
	t.Logf("%d schemas were valid", valid)
	if valid < 5 {
		t.Error("too few schemas were valid to show anything")
	}
}

// runtimeImporter reads the compiled packages that bindings import.
func runtimeImporter(t *testing.T) types.Importer {
	listing := testenv.Run(t, exec.CommandContext(t.Context(), "go", "list", "-export", "-deps", "-f", "{{.ImportPath}} {{.Export}}", "../runtime/table", "../runtime/hdmfimpl", "../runtime/check/tables"))
	files := map[string]string{}
	for line := range strings.Lines(listing) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		files[path] = file
	}
	return importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(files[path]) })
}

// generated imports the packages of an Output, and checks them on the way.
type generated struct {
	fset     *token.FileSet
	files    map[string][]*ast.File
	packages map[string]*types.Package
	others   types.Importer
}

func (g generated) Import(path string) (p *types.Package, err error) {
	if g.files[path] == nil {
		return g.others.Import(path)
	}
	if g.packages[path] == nil {
		g.packages[path], err = (&types.Config{Importer: g}).Check(path, g.fset, g.files[path], nil)
	}
	return g.packages[path], err
}

// typeCheck checks out as the compiler would, and lists all that it declares.
func typeCheck(t failer, out *gen.Output, others types.Importer) (api []string) {
	g := generated{token.NewFileSet(), map[string][]*ast.File{}, map[string]*types.Package{}, others}
	for _, f := range out.Files {
		checkInert(t, f)
		if formatted, _ := format.Source(f.Content); string(formatted) != string(f.Content) {
			t.Fatal("gofmt would change\n", string(f.Content))
		}
		file, err := parser.ParseFile(g.fset, f.Path, f.Content, parser.SkipObjectResolution)
		check(t, err)
		g.files["demo/"+path.Dir(f.Path)] = append(g.files["demo/"+path.Dir(f.Path)], file)
	}
	for path := range g.files {
		p, err := g.Import(path)
		check(t, err)
		for _, name := range p.Scope().Names() {
			if declared, ok := p.Scope().Lookup(name).(*types.TypeName); ok {
				api = append(api, declarations(t, declared.Type().(*types.Named))...)
			} else if function, ok := p.Scope().Lookup(name).(*types.Func); ok {
				api = append(api, function.String())
			}
		}
	}
	slices.Sort(api)
	return api
}

func declarations(t failer, named *types.Named) (api []string) {
	for m := range named.Methods() {
		api = append(api, m.String())
	}
	if s, ok := named.Underlying().(*types.Struct); ok {
		for i := range s.NumFields() {
			api = append(api, fmt.Sprint(named, s.Field(i), s.Tag(i)))
		}
	}
	if slot := named.Obj().Pkg().Scope().Lookup("Any" + named.Obj().Name()); slot != nil && types.IsInterface(slot.Type()) &&
		!types.IsInterface(named) && !types.AssignableTo(types.NewPointer(named), slot.Type()) {
		t.Fatal(named, "is not", slot.Name())
	}
	return api
}
