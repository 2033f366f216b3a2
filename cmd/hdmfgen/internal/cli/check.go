package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hdmfgen/hdmfgen/spec"
)

// checkFlags are the flags of check.
type checkFlags struct {
	schemaFlags
	verdictFlags
	disable []string
}

func checkCommand() *cobra.Command {
	var f checkFlags
	cmd := &cobra.Command{
		Use:   "check [-I PATH]... [SCHEMA]",
		Short: "Find the mistakes in a schema",
		Long: `Check reports every mistake in a schema, each with its place, its rule and a cure.
SCHEMA is a namespace file, a folder that holds one, a bare file of types, or a
data file with a cached schema. Without it, hdmfgen.yaml names the schema.

Errors make it exit with 1. Warnings cover the namespaces in SCHEMA, not their
imports. Turn one off with --disable, or with a comment on or above its line:

  # hdmfgen:ignore RULE`,
		Example: `  hdmfgen check schema/namespace.yaml
  hdmfgen check -I nwb-schema --strict --disable name-style spec
  hdmfgen check --format github types.yaml`,
		Args: optionalSchema,
		RunE: f.run,
	}
	f.addSchemaFlags(cmd)
	f.add(cmd)
	cmd.Flags().StringSliceVar(&f.disable, "disable", nil, "turn off the warnings of `RULE` (repeatable, or with commas)")
	offerValues(cmd, "disable", spec.WarningRules()...)
	return cmd
}

func (f *checkFlags) run(cmd *cobra.Command, args []string) error {
	if err := checkDisabled(f.disable); err != nil {
		return err
	}
	err := f.check(cmd, args)
	if found, ok := errors.AsType[findings](err); ok {
		return f.report(cmd.OutOrStdout(), spec.Diagnostics(found))
	}
	return err
}

func (f *checkFlags) check(cmd *cobra.Command, args []string) error {
	t, err := f.target(args)
	if err != nil {
		return err
	}
	configure(cmd, "strict", &f.strict, t.Check.Strict)
	configure(cmd, "format", &f.format, t.Check.Format)
	schema, warnings, err := t.load(cmd.Context(), f.disable...)
	if err != nil {
		return err
	}
	if f.format == "text" {
		noteExport(cmd.ErrOrStderr(), schema, t.Export.Output)
	}
	return f.report(cmd.OutOrStdout(), warnings)
}

// verdictFlags are the flags of a command whose result is a list of findings.
type verdictFlags struct {
	strict bool
	format string
}

func (f *verdictFlags) add(cmd *cobra.Command) {
	f.format = "text"
	cmd.Flags().BoolVar(&f.strict, "strict", false, "fail on warnings too")
	addChoice(cmd, &f.format, "format", "how to report", "text", "json", "github")
}

// report prints the findings, and returns errReported if they fail the check.
func (f *verdictFlags) report(w io.Writer, found spec.Diagnostics) (err error) {
	switch {
	case f.format == "json":
		err = printDiagnosticsJSON(w, found)
	case f.format == "github":
		printDiagnosticsGitHub(w, found)
	case len(found) > 0:
		printDiagnostics(w, found)
		fmt.Fprintln(w, tally(found))
	}
	if err == nil && (found.HasErrors() || f.strict && len(found) > 0) {
		return errReported
	}
	return err
}

// checkDisabled refuses a value of --disable that would turn nothing off.
func checkDisabled(disable []string) error {
	for _, id := range disable {
		if !slices.Contains(spec.WarningRules(), id) {
			return usagef("--disable takes the rule of a warning, not %q; those are %s", id, strings.Join(spec.WarningRules(), ", "))
		}
	}
	return nil
}

// tally counts the errors and warnings for the last line of output. It is worded
// so that editors and CI do not parse it as another finding.
func tally(found spec.Diagnostics) string {
	var parts []string
	for _, severity := range []string{"error", "warning"} {
		n := 0
		for _, d := range found {
			if d.Severity() == severity {
				n++
			}
		}
		if n == 1 {
			parts = append(parts, "1 "+severity)
		} else if n > 1 {
			parts = append(parts, fmt.Sprintf("%d %ss", n, severity))
		}
	}
	return strings.Join(parts, ", ")
}
