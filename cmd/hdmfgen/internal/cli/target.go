package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hdmfgen/hdmfgen/spec"
	"github.com/hdmfgen/hdmfgen/spec/bindings"
	"github.com/hdmfgen/hdmfgen/spec/project"
)

// schemaFlags say where the imports of a command's schema are.
type schemaFlags struct{ include, imports []string }

func (f *schemaFlags) addSchemaFlags(cmd *cobra.Command) {
	includeFlag(cmd, &f.include)
	cmd.Flags().StringArrayVar(&f.imports, "import", nil, "take a namespace from its existing Go bindings: `NS=GOPATH` (repeatable)")
}

// target is the schema that a command works on, with all that the flags and
// hdmfgen.yaml say about it.
type target struct {
	// Project is empty if no hdmfgen.yaml applies.
	*project.Project
	schema  string
	include []string
	imports map[string]string
	// moduleDir is where the go command looks for the imports.
	moduleDir string
	// trusted are the imports that may be absent, if another place has their schema.
	trusted map[string]string

	// packages are the bindings of the imports, once load has found them, and
	// unseen says why it could not find others.
	packages []*bindings.Package
	unseen   []error
}

// target returns the schema that args name, or else that of the project.
func (f *schemaFlags) target(args []string) (*target, error) {
	p, err := projectFor(args)
	if err != nil {
		return nil, err
	}
	t := &target{Project: cmp.Or(p, new(project.Project)), include: f.include}
	if found := t.Missing(); found != nil {
		return nil, findings(found)
	}
	if p != nil {
		t.schema = p.Schema
	} else {
		t.schema = args[0]
	}
	t.moduleDir = cmp.Or(t.Generate.Output, t.Dir, ".")
	imports, err := assignments("import", "NS=GOPATH", f.imports)
	t.imports = merged(t.Generate.Import, imports)
	return t, err
}

// findProject returns the project that dir is in, or nil.
func findProject(dir string) (*project.Project, error) {
	p, found := project.Find(dir)
	if found != nil {
		return nil, findings(found)
	}
	return p, nil
}

// projectFor returns the project that applies to a command's SCHEMA, or nil.
// Without a SCHEMA there has to be one.
func projectFor(args []string) (*project.Project, error) {
	if len(args) > 0 {
		return projectOf(args[0])
	}
	p, err := findProject(".")
	if p == nil && err == nil {
		err = usagef("name a SCHEMA: a namespace file, a folder that holds one, a file of types or a data file; "+
			"there is no %s here or above to name it", project.ConfigFile)
	}
	return p, err
}

// projectOf returns the project whose schema is at path, or nil. Any other
// schema is left alone, since a project's options would not fit it.
func projectOf(path string) (*project.Project, error) {
	info, err := os.Stat(path)
	if err != nil || isDataFile(path) {
		return nil, nil // loading it reports what is wrong
	}
	dir := path
	if !info.IsDir() {
		dir = filepath.Dir(path)
	}
	p, err := findProject(dir)
	if p == nil || !p.Owns(path) {
		return nil, err
	}
	return p, nil
}

// merged returns the entries of config with those of flags over them.
func merged(config, flags map[string]string) map[string]string {
	all := map[string]string{}
	maps.Copy(all, config)
	maps.Copy(all, flags)
	return all
}

// configure gives a flag its value from hdmfgen.yaml, unless it is on the command line.
func configure[T comparable](cmd *cobra.Command, flag string, into *T, value T) {
	if !cmd.Flags().Changed(flag) {
		*into = cmp.Or(value, *into)
	}
}

// load returns the schema and its warnings. Its mistakes are an error of the
// type findings.
func (t *target) load(ctx context.Context, disable ...string) (*spec.Schema, spec.Diagnostics, error) {
	pinned, found := t.Pinned()
	if found != nil {
		return nil, nil, findings(found)
	}
	for _, name := range slices.Sorted(maps.Keys(t.imports)) {
		packages, err := bindings.Find(ctx, t.moduleDir, t.imports[name])
		if errors.Is(err, bindings.ErrNotFound) && t.trusted[name] != "" {
			t.unseen = append(t.unseen, err)
		} else if err != nil {
			return nil, nil, err
		}
		t.packages = append(t.packages, packages...)
	}
	schema, found, err := checkSchema(ctx, t.schema, slices.Concat(t.include, t.Include),
		slices.Concat(t.Check.Disable, disable), slices.Concat(pinned, bindings.Sources(t.packages))...)
	missing := false
	for i, d := range found {
		missing = missing || d.Rule == "namespace-missing"
		if t.Schema != "" && d.Rule == "namespace-missing" && strings.HasPrefix(d.Hint, "pass -I") {
			found[i].Hint = "pin it with `hdmfgen dep add SOURCE`; NWB's is " + nwbSchema
		}
	}
	switch {
	case err != nil:
		return nil, nil, err
	case missing && t.unseen != nil:
		return nil, nil, fmt.Errorf("--import: %w", errors.Join(t.unseen...))
	case schema == nil:
		return nil, nil, findings(found)
	}
	return schema, found, nil
}
