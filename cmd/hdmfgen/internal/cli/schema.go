package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/hdmfgen/hdmfgen/spec"
)

// oneSchema checks the arguments of a command that takes SCHEMA alone.
func oneSchema(_ *cobra.Command, args []string) error {
	switch {
	case len(args) == 0:
		return errors.New("name a SCHEMA: a namespace file, a folder that holds one, a file of types or a data file")
	case len(args) > 1:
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

// loadSchema turns SCHEMA and the values of -I into a schema. It prints errors
// to standard error and then returns errReported. Warnings are returned, for the
// commands that show them with printDiagnostics.
func loadSchema(cmd *cobra.Command, arg string, include []string) (*spec.Schema, spec.Diagnostics, error) {
	schema, found, err := checkSchema(cmd.Context(), arg, include, nil)
	if err == nil && schema == nil {
		printDiagnostics(cmd.ErrOrStderr(), found)
		return nil, nil, errReported
	}
	return schema, found, err
}

// checkSchema is loadSchema without the printing. Its error is for a data file
// that cannot be opened; mistakes in a schema are diagnostics.
func checkSchema(ctx context.Context, arg string, include, disable []string) (*spec.Schema, spec.Diagnostics, error) {
	sources := make([]spec.Source, 1+len(include))
	for i, name := range append([]string{arg}, include...) {
		var err error
		if sources[i], err = schemaSource(ctx, name); err != nil {
			return nil, nil, err
		}
	}
	defer collectLess()()
	schema, found := spec.Load(sources[0], spec.Options{Include: sources[1:], Disable: disable})
	return schema, found, nil
}

// schemaSource returns what one SCHEMA or -I argument stands for.
func schemaSource(ctx context.Context, arg string) (spec.Source, error) {
	if source, isData, err := cachedSchema(ctx, arg); isData {
		return source, err
	}
	return spec.Path(arg), ctx.Err()
}
