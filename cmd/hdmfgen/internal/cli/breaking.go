package cli

import (
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/hdmfgen/hdmfgen/gen/breaking"
	"github.com/hdmfgen/hdmfgen/spec"
)

// breakingFlags are the flags of breaking.
type breakingFlags struct {
	mappingFlags
	include, oldInclude   []string
	against, only, format string
}

func breakingCommand() *cobra.Command {
	f := breakingFlags{format: "text"}
	cmd := &cobra.Command{
		Use:   "breaking --against OLD [-I PATH]... SCHEMA",
		Short: "Find the changes to a schema that break old files or Go code",
		Long: `Compare SCHEMA with an older version. List the changes that make old files
invalid, and then those that break Go code written against the old bindings.
Exit with 1 if there is any, or with --only, any of that kind.

OLD may be a data file, which stands for the schema that it has cached.`,
		Example: `  hdmfgen breaking --against v1/namespace.yaml schema/namespace.yaml
  hdmfgen breaking --only files --against session.nwb -I nwb-schema spec`,
		Args: oneSchema,
		RunE: f.run,
	}
	includeFlag(cmd, &f.include)
	f.addMappingFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.against, "against", "", "compare with the schema `OLD` (required)")
	flags.StringArrayVar(&f.oldInclude, "against-include", nil, "look for OLD's imports in `PATH`, in place of -I (repeatable)")
	addChoice(cmd, &f.only, "only", "look for just one kind of break", "files", "go")
	addChoice(cmd, &f.format, "format", "how to report", "text", "json", "github")
	return cmd
}

// breaks are the changes of one kind.
type breaks struct {
	kind, heading string
	changes       []breaking.Change
}

func (b breaks) count() int {
	return len(slices.DeleteFunc(slices.Clone(b.changes), func(c breaking.Change) bool { return c.Warning }))
}

func (f *breakingFlags) run(cmd *cobra.Command, args []string) error {
	if f.against == "" {
		return usagef("name the old schema with --against")
	}
	all, err := f.compare(cmd, args[0])
	if err != nil {
		return err
	}
	switch w := cmd.OutOrStdout(); f.format {
	case "json":
		err = printBreaksJSON(w, all)
	case "github":
		for _, b := range all {
			printDiagnosticsGitHub(w, b.diagnostics())
		}
	default:
		printBreaks(w, all)
	}
	if err == nil && slices.ContainsFunc(all, func(b breaks) bool { return b.count() > 0 }) {
		return errReported
	}
	return err
}

func (f *breakingFlags) compare(cmd *cobra.Command, arg string) (all []breaks, err error) {
	o, err := f.options()
	if err != nil {
		return nil, err
	}
	if f.oldInclude == nil {
		f.oldInclude = f.include
	}
	older, _, err := loadSchema(cmd, f.against, f.oldInclude)
	if err != nil {
		return nil, err
	}
	newer, _, err := loadSchema(cmd, arg, f.include)
	if err != nil {
		return nil, err
	}
	if f.only != "go" {
		all = append(all, breaks{"files", "Changes that make old files invalid", breaking.Files(older, newer)})
	}
	if f.only != "files" {
		changes, err := breaking.Go(older, newer, breaking.Options{Renames: o.Renames, Wide: o.Wide, Exact: o.Exact})
		if err != nil {
			return nil, usageError{err}
		}
		all = append(all, breaks{"go", "Changes that break Go code", changes})
	}
	return all, nil
}

func (b breaks) diagnostics() spec.Diagnostics {
	found := make(spec.Diagnostics, len(b.changes))
	for i, c := range b.changes {
		found[i] = spec.Diagnostic{Pos: c.Pos(), Warning: c.Warning, Rule: c.Rule, Message: c.Message}
		if c.Old != c.Pos() {
			found[i].Hint = "compare " + c.Old.String()
		}
	}
	return found
}

func printBreaks(w io.Writer, all []breaks) {
	for i, b := range all {
		if i > 0 && len(all[i-1].changes) > 0 {
			fmt.Fprintln(w)
		}
		fmt.Fprintf(w, "%s: %d\n", b.heading, b.count())
		printDiagnostics(w, b.diagnostics())
	}
}

func printBreaksJSON(w io.Writer, all []breaks) error {
	type place struct {
		File   string `json:"file"`
		Line   int    `json:"line"`
		Column int    `json:"column"`
	}
	type record struct {
		Breaks   string `json:"breaks"`
		Severity string `json:"severity"`
		Rule     string `json:"rule"`
		Subject  string `json:"subject"`
		Message  string `json:"message"`
		Old      place  `json:"old,omitzero"`
		New      place  `json:"new,omitzero"`
	}
	records := []record{}
	for _, b := range all {
		for _, c := range b.changes {
			severity := spec.Diagnostic{Warning: c.Warning}.Severity()
			records = append(records, record{b.kind, severity, c.Rule, c.Subject, c.Message, place(c.Old), place(c.New)})
		}
	}
	return printJSON(w, records)
}
