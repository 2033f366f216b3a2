package release

import (
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/downstream"
	"github.com/hdmfgen/hdmfgen/internal/testenv"
)

var apiFile = flag.String("api", "", "write the exported declarations to this `file`, for a new folder of testdata/compat")

// list returns the lines that go list prints in the repository.
func list(t *testing.T, args ...string) []string {
	cmd := exec.CommandContext(t.Context(), "go", append([]string{"list"}, args...)...)
	cmd.Dir = testenv.Root()
	return strings.Split(strings.TrimSpace(testenv.Run(t, cmd)), "\n")
}

// declarations returns a line for each exported name of the public packages.
func declarations(t *testing.T) (lines []string) {
	patterns, exports := []string{"./gen/...", "./runtime/...", "./spec/..."}, map[string]string{}
	for _, line := range list(t, append([]string{"-export", "-deps", "-f", "{{.ImportPath}} {{.Export}}"}, patterns...)...) {
		path, file, _ := strings.Cut(line, " ")
		exports[path] = file
	}
	packages := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
	for _, path := range list(t, patterns...) {
		if strings.Contains(path, "/internal/") {
			continue
		}
		pkg, err := packages.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range pkg.Scope().Names() {
			for _, declaration := range describe(pkg.Scope().Lookup(name)) {
				lines = append(lines, strings.TrimPrefix(path, downstream.Product+"/")+": "+declaration)
			}
		}
	}
	slices.Sort(lines)
	return lines
}

// describe returns the declaration of o, and those of its fields and methods.
func describe(o types.Object) []string {
	short := func(p *types.Package) string { return p.Name() }
	if !o.Exported() {
		return nil
	}
	if c, ok := o.(*types.Const); ok {
		return []string{fmt.Sprintf("const %s = %s", c.Name(), c.Val())}
	}
	if _, ok := o.(*types.TypeName); !ok {
		return []string{o.Name() + " " + signature(o.Type(), short)}
	}
	lines, receiver := []string{"type " + o.Name()}, types.Type(types.NewPointer(o.Type()))
	switch t := o.Type().Underlying().(type) {
	case *types.Struct:
		for f := range t.Fields() {
			if f.Exported() {
				lines = append(lines, fmt.Sprintf("%s.%s %s", o.Name(), f.Name(), signature(f.Type(), short)))
			}
		}
	case *types.Interface:
		receiver = t
		lines[0] += fmt.Sprintf(", an interface of %d methods", t.NumMethods())
	}
	for m := range types.NewMethodSet(receiver).Methods() {
		if m.Obj().Exported() {
			lines = append(lines, fmt.Sprintf("%s.%s %s", o.Name(), m.Obj().Name(), signature(m.Type(), short)))
		}
	}
	return lines
}

// signature spells t without the names of parameters, which may change.
func signature(t types.Type, q types.Qualifier) string {
	return regexp.MustCompile(`(\(|, )[a-z_]\w* `).ReplaceAllString(types.TypeString(t, q), "$1")
}

func TestReleasedAPIRemains(t *testing.T) {
	t.Parallel()
	now := declarations(t)
	if *apiFile != "" {
		if err := os.WriteFile(*apiFile, []byte(strings.Join(now, "\n")+"\n"), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	eachFormat(t, func(t *testing.T, dir string) {
		for line := range strings.Lines(read(t, dir, "api.txt")) {
			if !slices.Contains(now, strings.TrimSpace(line)) {
				t.Errorf("gone or changed: %s", line)
			}
		}
	})
}

func TestImportsRunOneWay(t *testing.T) {
	t.Parallel()
	const backends, schemaHalf = `runtime/(hdf5|zarr|memory)|gonum`, `hdmfgen/(spec|gen)|goccy|jennifer|cobra`
	for packages, forbidden := range map[string]string{
		"./runtime/...":                          schemaHalf,
		"./runtime/table ./examples/lab/gen/...": backends + `|klauspost|^net/http`,
		"./spec ./gen/...":                       backends + `|runtime/hdmf$|cobra`,
		"./runtime/zarr":                         `runtime/hdf5|gonum|gocloud`,
		"./cmd/hdmfgen":                          `gocloud|^testing$`,
	} {
		for _, path := range list(t, append([]string{"-deps"}, strings.Fields(packages)...)...) {
			if regexp.MustCompile(forbidden).MatchString(path) {
				t.Errorf("%s imports %s", packages, path)
			}
		}
	}
}
