package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/spec/validate"
)

type validateFlags struct {
	locator
	include         []string
	strict, readAll bool
	format          string
}

func validateCommand() *cobra.Command {
	flags := validateFlags{format: "text"}
	cmd := &cobra.Command{
		Use:   "validate [flags] FILE...",
		Short: "Check data files against their schema",
		Long: `Validate checks HDF5 files, Zarr folders and URLs of either against the schema that
each one caches. A namespace found through -I takes the place of a cached one.

Beyond the schema's own rules it checks what a reader relies on: links,
references, ragged indexes, table regions and the lengths of columns.`,
		Example: `  hdmfgen validate session.nwb
  hdmfgen validate --strict --format json day*.nwb
  hdmfgen validate -I nwb-schema/core old.nwb`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, files []string) error { return flags.run(cmd, files) },
	}
	cmd.Flags().StringArrayVarP(&flags.include, "include", "I", nil, "a namespace file, a folder to search or a data file, as `PATH` to the schema")
	cmd.Flags().BoolVar(&flags.strict, "strict", false, "fail on warnings too")
	cmd.Flags().BoolVar(&flags.readAll, "read-all", false, "read all data, to find damaged chunks")
	addChoice(cmd, &flags.format, "format", "how to report", "text", "json")
	flags.addFlag(cmd)
	return cmd
}

// verdict is the outcome for one file, as JSON gives it.
type verdict struct {
	File       string            `json:"file"`
	Valid      bool              `json:"valid"`
	Error      string            `json:"error,omitempty"`
	Namespaces map[string]string `json:"namespaces,omitempty"`
	Findings   []verdictFinding  `json:"findings"`
}

type verdictFinding struct {
	Path      string `json:"path"`
	Attribute string `json:"attribute,omitempty"`
	Severity  string `json:"severity"`
	Rule      string `json:"rule"`
	Message   string `json:"message"`
}

func (f validateFlags) run(cmd *cobra.Command, files []string) error {
	ctx := cmd.Context()
	if !f.readAll { // which may hold large chunks
		defer collectLess()()
	}
	options := validate.Options{ReadAll: f.readAll}
	for _, path := range f.include {
		source, err := schemaSource(ctx, path)
		if err != nil {
			return err
		}
		options.Include = append(options.Include, source)
	}
	var verdicts []verdict
	for _, file := range files {
		report, err := f.validateFile(ctx, file, options)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		v := f.verdictOf(f.location(file).String(), report, err)
		verdicts = append(verdicts, v)
		switch {
		case f.format == "json":
		case err != nil:
			fmt.Fprintf(cmd.ErrOrStderr(), "hdmfgen: %s\n", printableLines(err.Error()))
		default:
			if err := printReport(cmd.OutOrStdout(), v, report); err != nil {
				return err
			}
		}
	}
	if f.format == "json" {
		if err := printJSON(cmd.OutOrStdout(), verdicts); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(verdicts, func(v verdict) bool { return !v.Valid }) {
		return errReported
	}
	return nil
}

func (f validateFlags) validateFile(ctx context.Context, file string, options validate.Options) (*validate.Report, error) {
	options.External = externalFilesOf(file)
	report, err := validate.File(ctx, f.location(file), options)
	if errors.Is(err, validate.ErrNoSchema) {
		err = fmt.Errorf("%w; pass -I its namespace file, a folder that holds it, or a file that caches it", err)
	}
	return report, err
}

// externalFilesOf locates the files that a file links to. HDF5 follows links to files
// on this machine, and nothing leads out of a Zarr store.
func externalFilesOf(file string) func(name string) driver.Location {
	if isZarr(file) {
		return nil
	}
	return func(name string) driver.Location {
		if !filepath.IsAbs(name) {
			name = filepath.Join(filepath.Dir(file), name)
		}
		return hdf5File(name)
	}
}

func (f validateFlags) verdictOf(file string, report *validate.Report, err error) verdict {
	v := verdict{File: file, Findings: []verdictFinding{}}
	if err != nil {
		v.Error = err.Error()
		return v
	}
	v.Valid, v.Namespaces = report.Valid() && (!f.strict || len(report.Findings) == 0), report.Namespaces
	for _, finding := range report.Findings {
		v.Findings = append(v.Findings, verdictFinding{finding.Path, finding.Attr, finding.Severity(), finding.Rule, finding.Message})
	}
	return v
}

func printReport(w io.Writer, v verdict, report *validate.Report) error {
	out, warnings := bufio.NewWriter(w), 0
	for _, finding := range report.Findings {
		fmt.Fprintln(out, printable(v.File+":"+finding.String()))
		if finding.Warning {
			warnings++
		}
	}
	summary := "valid"
	if !v.Valid {
		summary = "not valid"
	}
	summary += countOf(len(report.Findings)-warnings, "error") + countOf(warnings, "warning")
	if len(v.Namespaces) > 0 {
		summary += " (" + versionList(v.Namespaces) + ")"
	}
	fmt.Fprintln(out, printable(v.File+": "+summary))
	return out.Flush()
}

// countOf returns ", 2 nouns", or "" for none.
func countOf(n int, noun string) string {
	switch n {
	case 0:
		return ""
	case 1:
		return ", 1 " + noun
	}
	return fmt.Sprintf(", %d %ss", n, noun)
}

func versionList(versions map[string]string) string {
	var list []string
	for _, name := range slices.Sorted(maps.Keys(versions)) {
		list = append(list, name+" "+versions[name])
	}
	return strings.Join(list, ", ")
}
