// Package project reads hdmfgen.yaml, which says where a schema is, what it
// depends on and how its commands are run. It also keeps the project's copies
// of those dependencies, and the digests that pin them.
//
//	p, found := project.Find(".")            // nil if there is none, or if it is faulty
//	include, found := p.Sources(ctx)
//	schema, found := spec.Load(spec.Path(p.Schema), spec.Options{Include: include, Disable: p.Check.Disable})
package project

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/internal/osfile"
	"github.com/hdmfgen/hdmfgen/spec"
	"github.com/hdmfgen/hdmfgen/spec/bindings"
	"github.com/hdmfgen/hdmfgen/spec/internal/document"
)

// What a project has in its folder.
const (
	ConfigFile = "hdmfgen.yaml"
	LockFile   = "hdmfgen.lock"
	// DepsFolder has a folder with the copy of each dependency.
	DepsFolder = "deps"
)

// The rules of this package's diagnostics.
const (
	ruleConfig     = "config"
	ruleDependency = "dependency"
)

// Project is what hdmfgen.yaml says. Its paths have been joined to Dir, and its
// options mean what the flags of their names do.
type Project struct {
	// Dir is the folder that holds the file.
	Dir    string
	Schema string
	// Include lists places that are searched as they are, with no copy or digest.
	Include []string
	// Deps say where the pinned dependencies come from.
	Deps     []Setting
	Generate struct {
		Output                  string
		Import, Package, Rename map[string]string
		Wide, Exact             []string
		Quiet                   bool
	}
	Check struct {
		Strict  bool
		Disable []string
		Format  string
	}
	Docs struct {
		Output    string
		NoImports bool
	}
	Export   struct{ Output string }
	Breaking struct{ Accept []Accepted }

	// text is the file as it is stored, and doc the same when parsed.
	text []byte
	doc  *document.Document
	// inputs are Schema and Include.
	inputs []Setting
}

// Setting is a value and its place in hdmfgen.yaml.
type Setting struct {
	Value string
	Pos   spec.Position
}

// Accepted is a breaking change that the schema's authors mean to make.
type Accepted struct {
	Rule, Subject string
	Pos           spec.Position
}

// Find reads the hdmfgen.yaml in dir or the nearest above it. It returns nil
// with no diagnostics if there is none, and nil with errors if that is faulty.
// If dir is relative, so are the project's paths.
func Find(dir string) (*Project, spec.Diagnostics) {
	for {
		if p, found := Read(dir); p != nil || found != nil {
			return p, found
		}
		if abs, err := filepath.Abs(dir); err != nil || filepath.Dir(abs) == abs {
			return nil, nil
		}
		dir = filepath.Join(dir, "..")
	}
}

// Read is [Find] for dir alone.
func Read(dir string) (*Project, spec.Diagnostics) {
	file := filepath.Join(dir, ConfigFile)
	if _, err := os.Lstat(file); err != nil {
		return nil, nil
	}
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, spec.Diagnostics{{Pos: spec.Position{File: file}, Rule: ruleConfig, Message: fmt.Sprint("cannot read the file: ", osfile.Reason(err))}}
	}
	return Parse(dir, text)
}

// Missing reports each path of Schema and Include that leads nowhere.
func (p *Project) Missing() (found spec.Diagnostics) {
	for _, input := range p.inputs {
		if _, err := os.Stat(input.Value); errors.Is(err, fs.ErrNotExist) {
			found = append(found, p.diagnostic(ruleConfig, input.Pos, fmt.Sprintf("there is no `%s`", input.Value),
				"write a path from the folder of this file, with `/` and without `~`, variables or wildcards"))
		}
	}
	return found
}

// Owns reports whether path is the project's schema: its namespace file, one of
// its sources, a folder that stands for it, or Dir.
func (p *Project) Owns(path string) bool {
	if sameFile(path, p.Schema) || sameFile(path, p.Dir) {
		return true
	}
	own, asked := schemaFiles(p.Schema), append(schemaFiles(path), path)
	return slices.ContainsFunc(own, func(a string) bool { return sameFile(a, asked[0]) })
}

func schemaFiles(path string) (files []string) {
	listed, _ := spec.List(spec.Path(path)) // what lists nothing has no files
	for _, ns := range listed {
		if ns.Requested {
			files = append(files, ns.Files()...)
		}
	}
	return files
}

func sameFile(a, b string) bool {
	x, errA := os.Stat(a)
	y, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(x, y)
}

// Sources returns where the schema's imports are looked for after Include: in the
// [Project.Pinned] copies, and in the bindings that Generate.Import names.
func (p *Project) Sources(ctx context.Context) ([]spec.Source, spec.Diagnostics) {
	pinned, found := p.Pinned()
	packages, err := bindings.Find(ctx, p.Dir, slices.Sorted(maps.Values(p.Generate.Import))...)
	if err != nil {
		at := p.doc.Root.Get("generate").KeyPlace("import")
		found = append(found, p.diagnostic(ruleDependency, p.pos(at), err.Error(), ""))
	}
	return append(pinned, bindings.Sources(packages)...), found
}

func (p *Project) pos(at document.Place) spec.Position {
	return spec.Position{File: filepath.Join(p.Dir, ConfigFile), Line: at.Line, Column: at.Column}
}

// diagnostic returns an error at a place in hdmfgen.yaml.
func (p *Project) diagnostic(rule string, pos spec.Position, message, hint string) spec.Diagnostic {
	d := spec.Diagnostic{Pos: pos, Rule: rule, Message: message, Hint: hint}
	if lines := strings.Split(p.doc.Text, "\n"); pos.Line > 0 && pos.Line <= len(lines) {
		d.Excerpt = lines[pos.Line-1]
	}
	return d
}
