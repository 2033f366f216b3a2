package cli

import (
	"context"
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
	schemaFlags
	mappingFlags
	outputFlags
	packages              []string
	quiet, allowDowngrade bool
}

func generateCommand() *cobra.Command {
	var f generateFlags
	cmd := &cobra.Command{
		Use:   "generate [-I PATH]... [-o DIR] [SCHEMA]",
		Short: "Write Go bindings for a schema",
		Long: `Write a Go package under DIR for each namespace of SCHEMA, and for each that it
imports. SCHEMA is a namespace file, a folder that holds one, a bare file of
types, or a data file with a cached schema. Without it, hdmfgen.yaml names the
schema and the options.

Import paths come from the go.mod above DIR. A run that fails changes nothing,
and files that hdmfgen did not write are never touched.`,
		Example: `  hdmfgen generate -o gen schema/namespace.yaml
  hdmfgen generate -I .venv/lib/python3.12/site-packages/pynwb -o gen spec
  hdmfgen generate --import core=example.com/nwb/core -o gen spec
  hdmfgen generate --check -o gen schema/namespace.yaml`,
		Args: optionalSchema,
		RunE: f.run,
	}
	f.addSchemaFlags(cmd)
	f.addMappingFlags(cmd)
	f.addOutputFlags(cmd, "gen", "put the packages in `DIR`")
	flags := cmd.Flags()
	flags.StringArrayVar(&f.packages, "package", nil, "name the package of a namespace: `[NS=]NAME` (repeatable)")
	flags.BoolVar(&f.allowDowngrade, "allow-downgrade", false, "replace the bindings of an imported namespace with those of an older version")
	flags.BoolVarP(&f.quiet, "quiet", "q", false, "do not print warnings")
	return cmd
}

func (f *generateFlags) run(cmd *cobra.Command, args []string) error {
	defer collectLess()()
	t, err := f.target(args)
	if err != nil {
		return err
	}
	if err := f.configure(cmd, t.Generate.Output); err != nil {
		return err
	}
	configure(cmd, "quiet", &f.quiet, t.Generate.Quiet)
	t.moduleDir = f.dir
	if t.Schema == "" && len(f.include) > 0 {
		t.trusted = t.imports // -I may have their schema, and go mod tidy may fetch them later
	}
	schema, out, err := f.generate(cmd.Context(), t)
	if err != nil {
		return err
	}
	if !f.quiet {
		printDiagnostics(cmd.ErrOrStderr(), out.Warnings)
	}
	for _, err := range t.unseen {
		warnf(cmd, "--import is taken on trust, and must have the same schema and options: %v", err)
	}
	if err := errors.Join(cmd.Context().Err(), f.checkVersions(cmd, schema, out)); err != nil {
		return err
	}
	if !f.check {
		return out.Write(f.dir)
	}
	stale, err := out.Stale(f.dir)
	if err != nil {
		return err
	}
	return f.staleError(cmd, "the bindings are", stale)
}

// generate returns the bindings, with the schema's own warnings among theirs.
func (f *generateFlags) generate(ctx context.Context, t *target) (*spec.Schema, *gen.Output, error) {
	options, err := f.options(t)
	if err != nil {
		return nil, nil, err
	}
	schema, warnings, err := t.load(ctx)
	if err != nil {
		return nil, nil, err
	}
	packages, err := packageNames(f.packages, schema)
	if err != nil {
		return nil, nil, err
	}
	var noModule error
	options.ImportPath, noModule = gen.ImportPath(f.dir)
	options.Packages = merged(options.Packages, packages)
	var out *gen.Output
	if options, err = options.Using(schema, t.packages); err == nil {
		out, err = gen.Generate(schema, options)
	}
	switch {
	case errors.Is(err, gen.ErrImportPath) && noModule != nil:
		return nil, nil, noModule
	case err != nil:
		return nil, nil, t.blame(err)
	}
	out.Warnings = append(warnings, out.Warnings...)
	return schema, out, nil
}

// checkVersions refuses to take an imported namespace back to an older version,
// which is what the wrong -I would do. One that was asked for is the user's choice.
func (f *generateFlags) checkVersions(cmd *cobra.Command, schema *spec.Schema, out *gen.Output) error {
	if f.allowDowngrade {
		return nil
	}
	var errs []error
	for _, d := range out.Downgrades(f.dir) {
		ns := schema.Namespace(d.Namespace)
		text := fmt.Sprintf("%s was generated from %s %s, and %s has the older %s", filepath.Join(f.dir, d.Folder), d.Namespace, d.From, ns.Pos.File, d.To)
		if ns.Requested {
			warnf(cmd, "%s", text)
		} else {
			errs = append(errs, errors.New(text))
		}
	}
	if errs == nil {
		return nil
	}
	return fmt.Errorf("%w\nuse the newer schema, or pass --allow-downgrade", errors.Join(errs...))
}

func warnf(cmd *cobra.Command, format string, args ...any) {
	fmt.Fprintln(cmd.ErrOrStderr(), "hdmfgen: warning:", printable(fmt.Sprintf(format, args...)))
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
