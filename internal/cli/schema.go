package cli

import (
	"context"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/hdmfgen/hdmfgen/spec"
)

const loadingGCPercent = 500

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
	// Parsing makes a few megabytes of garbage, and collecting that on the way
	// would take a third of the time.
	defer debug.SetGCPercent(debug.SetGCPercent(loadingGCPercent))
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
