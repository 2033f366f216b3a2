package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hdmfgen/hdmfgen/gen"
	"github.com/hdmfgen/hdmfgen/spec"
)

// generateFlags are the flags of generate.
type generateFlags struct {
	mappingFlags
	include, imports, packages []string
	dir                        string
	check, quiet               bool
}

func generateCommand() *cobra.Command {
	var f generateFlags
	cmd := &cobra.Command{
		Use:   "generate [-I PATH]... [-o DIR] SCHEMA",
		Short: "Write Go bindings for a schema",
		Long: `Write a Go package under DIR for each namespace of SCHEMA, and for each that it
imports. SCHEMA is a namespace file, a folder that holds one, a bare file of
types, or a data file with a cached schema.

Import paths come from the go.mod above DIR. A run that fails changes nothing,
and files that hdmfgen did not write are never touched.`,
		Example: `  hdmfgen generate -o gen schema/namespace.yaml
  hdmfgen generate -I .venv/lib/python3.12/site-packages/pynwb -o gen spec
  hdmfgen generate -I nwb-schema --import core=example.com/nwb/core -o gen spec
  hdmfgen generate --check -o gen schema/namespace.yaml`,
		Args: oneSchema,
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd, args[0]) },
	}
	includeFlag(cmd, &f.include)
	f.addMappingFlags(cmd)
	flags := cmd.Flags()
	flags.StringVarP(&f.dir, "output", "o", "gen", "put the packages in `DIR`")
	flags.StringArrayVar(&f.imports, "import", nil, "use the existing bindings of a namespace: `NS=GOPATH` (repeatable)")
	flags.StringArrayVar(&f.packages, "package", nil, "name the package of a namespace: `[NS=]NAME` (repeatable)")
	flags.BoolVar(&f.check, "check", false, "write nothing, and fail if DIR is not up to date")
	flags.BoolVarP(&f.quiet, "quiet", "q", false, "do not print warnings")
	_ = cmd.MarkFlagDirname("output") // fails only for a flag that does not exist
	return cmd
}

func (f *generateFlags) run(cmd *cobra.Command, arg string) error {
	defer collectLess()()
	options, err := f.options()
	if err != nil {
		return err
	}
	schema, warnings, err := loadSchema(cmd, arg, f.include)
	if err != nil {
		return err
	}
	if options.Packages, err = packageNames(f.packages, schema); err != nil {
		return err
	}
	var noModule error
	options.ImportPath, noModule = gen.ImportPath(f.dir)
	out, err := gen.Generate(schema, options)
	switch {
	case errors.Is(err, gen.ErrImportPath) && noModule != nil:
		return noModule
	case errors.Is(err, gen.ErrOptions):
		return usageError{err}
	case err != nil:
		return err
	}
	if !f.quiet {
		printDiagnostics(cmd.ErrOrStderr(), append(warnings, out.Warnings...))
	}
	if err := cmd.Context().Err(); err != nil {
		return err
	}
	if f.check {
		return checkGenerated(out, f.dir)
	}
	return out.Write(f.dir)
}

func (f *generateFlags) options() (gen.Options, error) {
	if f.dir == "" {
		return gen.Options{}, usagef("--output needs the name of a folder")
	}
	o, err := f.mappingFlags.options()
	if err == nil {
		o.Imports, err = assignments("import", "NS=GOPATH", f.imports)
	}
	return o, err
}

// packageNames reads --package, where a name alone is for the one namespace
// that was asked for.
func packageNames(values []string, schema *spec.Schema) (map[string]string, error) {
	for i, value := range values {
		if strings.Contains(value, "=") {
			continue
		}
		requested := schema.Requested()
		if len(requested) != 1 {
			return nil, usagef("the schema has %d namespaces, so --package needs the form NS=%s", len(requested), value)
		}
		values[i] = requested[0].Name + "=" + value
	}
	return assignments("package", "NS=NAME", values)
}

func checkGenerated(out *gen.Output, dir string) error {
	stale, err := out.Stale(dir)
	if err != nil || len(stale) == 0 {
		return err
	}
	for i, name := range stale {
		stale[i] = filepath.Join(dir, name)
	}
	return fmt.Errorf("the bindings are stale; run generate without --check to update:\n  %s", strings.Join(stale, "\n  "))
}

// mappingFlags are the flags that change Go names and types, which show and
// breaking take too.
type mappingFlags struct{ renames, wide, exact []string }

func (f *mappingFlags) addMappingFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.renames, "rename", nil,
		"choose a Go name: `KEY=NAME`, where KEY is Type, Type/member or Type@attribute (repeatable)")
	flags.StringArrayVar(&f.wide, "wide", nil, "make the numbers of namespace `NS` int64, uint64 and float64 (repeatable)")
	flags.StringArrayVar(&f.exact, "exact", nil, "keep float32 as float32 in namespace `NS`; needed only for NWB's core and its extensions")
}

func (f *mappingFlags) options() (gen.Options, error) {
	renames, err := assignments("rename", "KEY=NAME", f.renames)
	return gen.Options{Renames: renames, Wide: f.wide, Exact: f.exact}, err
}

// assignments reads the values of a flag of the form KEY=VALUE.
func assignments(flag, form string, values []string) (map[string]string, error) {
	byKey := make(map[string]string, len(values))
	for _, assignment := range values {
		i := strings.LastIndexByte(assignment, '=') // a name from a schema may hold one too
		if i <= 0 || i == len(assignment)-1 {
			return nil, usagef("--%s takes %s, not %q", flag, form, assignment)
		}
		key, value := assignment[:i], assignment[i+1:]
		if old, repeated := byKey[key]; repeated && old != value {
			return nil, usagef("--%s gives %s both %s and %s", flag, key, old, value)
		}
		byKey[key] = value
	}
	return byKey, nil
}
