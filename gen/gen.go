// Package gen generates Go bindings for a schema: one package per namespace,
// with a struct per type.
//
// [Generate] works in memory. [Output.Write] puts the result in a folder, and
// [Output.Stale] compares it with one. docs/mapping.md says what each part of a
// schema becomes.
package gen

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/sync/errgroup"

	"github.com/hdmfgen/hdmfgen/gen/internal/mapping"
	"github.com/hdmfgen/hdmfgen/spec"
	"github.com/hdmfgen/hdmfgen/spec/bindings"
)

// Options adjusts Generate. Where they are for a namespace in Imports, they
// must be those with which its bindings were generated; [Options.Using] sees to that.
type Options struct {
	// ImportPath is that of the folder that will hold the packages; see
	// [ImportPath]. It may be empty if none of them imports another.
	ImportPath string
	// Imports maps namespaces to the import paths of bindings that already
	// exist. Those that they depend on are taken to lie beside them, unless they
	// are listed too.
	Imports map[string]string
	// Packages maps namespaces to names for their packages.
	Packages map[string]string
	// Renames maps types and members to Go names. A key is "Type",
	// "Type/group/dataset" or "Type/dataset@attribute", with "namespace:" in
	// front where that is needed.
	Renames map[string]string
	// Wide lists namespaces whose numbers get int64, uint64 and float64, unless
	// dtype_numpy pins them.
	Wide []string
	// Exact lists namespaces whose numbers get just the width that the schema
	// states. That is the default, except that in NWB's core float32 is float64.
	Exact []string
}

var (
	// ErrOptions is matched by the error for options that do not fit the schema.
	ErrOptions = errors.New("wrong option")
	// ErrImportPath is matched by the error for an ImportPath that is needed, but
	// is empty or not valid.
	ErrImportPath = errors.New("the output folder cannot be imported")
)

// Output is the generated code for a schema.
type Output struct {
	// Files are sorted by path.
	Files []File
	// Warnings say where the bindings of a requested namespace have a name or a
	// field that its author may not expect.
	Warnings spec.Diagnostics

	// beside returns the files for packages that also hold a user's own code, or nil
	// if Files will do.
	beside func(mapping.Declared) ([]File, error)
}

// File is one formatted Go source file.
type File struct {
	// Path is "package/name.gen.go".
	Path    string
	Content []byte
}

// Generate returns the bindings for every namespace of schema. The result
// depends on nothing but its arguments.
func Generate(schema *spec.Schema, o Options) (*Output, error) {
	model, err := mapping.Build(schema, mapping.Options(o))
	if err == nil {
		err = mapping.CheckRenames(model)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrOptions, err)
	}
	if err := checkImportPath(model, o.ImportPath); err != nil {
		return nil, err
	}
	files, err := render(model)
	if err != nil {
		return nil, err
	}
	beside := func(declared mapping.Declared) ([]File, error) {
		model, err := mapping.Build(schema, mapping.Options(o))
		if err != nil || !model.GiveWay(declared) {
			return nil, err
		}
		return render(model)
	}
	return &Output{Files: files, Warnings: model.Warnings, beside: beside}, nil
}

func render(model *mapping.Model) ([]File, error) {
	units := plan(model)
	files := make([]File, len(units))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, u := range units {
		group.Go(func() error {
			var code bytes.Buffer
			if err := emit(model, u).Render(&code); err != nil {
				return fmt.Errorf("formatting %s: %w", u.path, err)
			}
			files[i] = File{u.path, code.Bytes()}
			return nil
		})
	}
	return files, group.Wait()
}

func checkImportPath(model *mapping.Model, importPath string) error {
	for _, p := range model.Packages {
		for _, ns := range p.Namespace.Imports {
			if p.Existing || model.Package(ns).Existing {
				continue
			}
			if err := module.CheckImportPath(importPath); err != nil {
				return fmt.Errorf("%w, and package %s needs %s: %w", ErrImportPath, p.Name, model.Package(ns).Name, err)
			}
		}
	}
	return nil
}

// unit is what goes into one file.
type unit struct {
	path    string
	pkg     *mapping.Package
	structs []*mapping.Struct
	// main marks the file with the package's comment and its Namespace.
	main bool
}

const (
	fileSuffix = ".gen.go"
	mainFile   = bindings.File
)

// plan gives each package a main file, and one for each source of its schema.
func plan(model *mapping.Model) []*unit {
	units := map[string]*unit{}
	for _, p := range model.Packages {
		if p.Existing {
			continue
		}
		in := func(name string) *unit {
			at := path.Join(p.Name, name)
			if units[at] == nil {
				units[at] = &unit{path: at, pkg: p}
			}
			return units[at]
		}
		in(mainFile).main = true
		for _, s := range p.Structs {
			u := in(fileName(s.Type.Pos.File))
			u.structs = append(u.structs, s)
		}
	}
	return slices.SortedFunc(maps.Values(units), func(a, b *unit) int { return strings.Compare(a.path, b.path) })
}

// maxFileStem keeps file names well within what file systems allow.
const maxFileStem = 100

// fileName names the Go file for a schema source. It holds no underscore, by
// which the go command would take it for a test or tie it to a platform.
func fileName(source string) string {
	stem := strings.ToLower(filepath.Base(source))
	for _, extension := range []string{".yaml", ".yml", ".json"} {
		stem = strings.TrimSuffix(stem, extension)
	}
	words := strings.FieldsFunc(stem, func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	stem = strings.Join(words, "-")
	if name := stem[:min(len(stem), maxFileStem)] + fileSuffix; stem != "" && module.CheckFilePath(name) == nil {
		return name
	}
	return "types" + fileSuffix
}
