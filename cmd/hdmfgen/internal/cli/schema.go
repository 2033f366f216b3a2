package cli

import (
	"context"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/hdmfgen/hdmfgen/spec"
)

// optionalSchema checks the arguments of a command that takes SCHEMA alone, or
// the schema of hdmfgen.yaml.
func optionalSchema(_ *cobra.Command, args []string) error {
	if len(args) > 1 {
		return fmt.Errorf("%q is a second SCHEMA; name the namespace file or its folder alone, and what it imports with -I", args[1])
	}
	return nil
}

// collectLess slows the garbage collector until restore is called. Work on a
// schema or on a file's metadata is short and its live heap small, so collecting
// at the usual pace would take a third of the time to save a few megabytes.
func collectLess() (restore func()) {
	if os.Getenv("GOGC") != "" {
		return func() {}
	}
	const percent = 500
	usual := debug.SetGCPercent(percent)
	return func() { debug.SetGCPercent(usual) }
}

// includeFlag adds -I to a command that takes a schema.
func includeFlag(cmd *cobra.Command, include *[]string) {
	cmd.Flags().StringArrayVarP(include, "include", "I", nil,
		"look for imported namespaces in `PATH`: a namespace file, a folder or a data file (repeatable)")
}

// checkSchema turns SCHEMA and the values of -I into a schema, with more as the
// last places to look for imports. Its error is for a data file that cannot be
// opened; mistakes in a schema are diagnostics.
func checkSchema(ctx context.Context, arg string, include, disable []string, more ...spec.Source) (*spec.Schema, spec.Diagnostics, error) {
	sources, err := schemaSources(ctx, append([]string{arg}, include...))
	if err != nil {
		return nil, nil, err
	}
	defer collectLess()()
	schema, found := spec.Load(sources[0], spec.Options{Include: append(sources[1:], more...), Disable: disable})
	return schema, found, nil
}

func schemaSources(ctx context.Context, args []string) ([]spec.Source, error) {
	sources := make([]spec.Source, len(args))
	for i, arg := range args {
		var err error
		if sources[i], err = schemaSource(ctx, arg); err != nil {
			return nil, err
		}
	}
	return sources, nil
}

// schemaSource returns what one SCHEMA or -I argument stands for.
func schemaSource(ctx context.Context, arg string) (spec.Source, error) {
	if arg == "" {
		return spec.Source{}, usagef("SCHEMA or the value of -I is empty; is a variable such as $PYNWB not set?")
	}
	if source, isData, err := cachedSchema(ctx, arg); isData {
		return source, err
	}
	return spec.Path(arg), ctx.Err()
}
