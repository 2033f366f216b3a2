package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/hdmfgen/hdmfgen/gen"
	"github.com/hdmfgen/hdmfgen/gen/breaking"
	"github.com/hdmfgen/hdmfgen/spec"
	"github.com/hdmfgen/hdmfgen/spec/project"
)

// breakingFlags are the flags of breaking.
type breakingFlags struct {
	schemaFlags
	mappingFlags
	oldInclude            []string
	against, only, format string
}

func breakingCommand() *cobra.Command {
	f := breakingFlags{format: "text"}
	cmd := &cobra.Command{
		Use:   "breaking --against OLD [-I PATH]... [SCHEMA]",
		Short: "Find the changes to a schema that break old files or Go code",
		Long: `Compare SCHEMA with an older version. List the changes that make old files
invalid, and then those that break Go code written against the old bindings.
Exit with 1 if there is any, or with --only, any of that kind.

OLD is a schema, a data file with a cached one, or a git revision of SCHEMA. A
namespace that has changed and kept its version is reported too. Against a
revision that fails the run, unless the version is an untagged draft such as
0.2.0-dev. List the breaks that you mean to make in hdmfgen.yaml.`,
		Example: `  hdmfgen breaking --against v0.1.0
  hdmfgen breaking --against v1/namespace.yaml schema/namespace.yaml
  hdmfgen breaking --only files --against session.nwb -I nwb-schema spec`,
		Args: optionalSchema,
		RunE: f.run,
	}
	f.addSchemaFlags(cmd)
	f.addMappingFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.against, "against", "", "compare with the schema or git revision `OLD` (required)")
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
	t, err := f.target(args)
	if err != nil {
		return err
	}
	all, err := f.compare(cmd.Context(), t)
	if err != nil {
		return err
	}
	f.accept(cmd, all, t.Breaking.Accept)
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

func (f *breakingFlags) compare(ctx context.Context, now *target) ([]breaks, error) {
	newer, _, err := now.load(ctx)
	if err != nil {
		return nil, err
	}
	old, err := f.oldVersion(ctx, now)
	defer os.RemoveAll(old.temp)
	var older *spec.Schema
	if err == nil {
		older, _, err = old.load(ctx)
	}
	if found, ok := errors.AsType[findings](err); ok {
		for i := range found {
			old.label(&found[i].Pos)
		}
	}
	if err != nil {
		return nil, err
	}
	var all []breaks
	if f.only != "go" {
		all = append(all, breaks{"files", "Changes that make old files invalid", breaking.Files(older, newer)})
	}
	if f.only != "files" {
		changes, err := f.compareGo(old.target, now, older, newer)
		if err != nil {
			return nil, err
		}
		all = append(all, breaks{"go", "Changes that break Go code", changes})
	}
	if changes := breaking.Versions(older, newer); f.only == "" && changes != nil {
		for i, c := range changes {
			changes[i].Warning = c.Warning || old.mayBeDraftOf(newer.Namespace(c.Subject).Version)
		}
		all = append(all, breaks{"version", "Versions that must change", changes})
	}
	for _, b := range all {
		for i := range b.changes {
			old.label(&b.changes[i].Old)
		}
	}
	return all, nil
}

// compareGo gives each side the options of its own hdmfgen.yaml.
func (f *breakingFlags) compareGo(old, now *target, older, newer *spec.Schema) ([]breaking.Change, error) {
	var sides [2]breaking.Options
	for i, t := range []*target{old, now} {
		o, err := f.options(t)
		if err != nil {
			return nil, err
		}
		if o, err = o.Using([]*spec.Schema{older, newer}[i], t.packages); err != nil {
			return nil, t.blame(err)
		}
		sides[i] = breaking.Options{Renames: o.Renames, Wide: o.Wide, Exact: o.Exact, Packages: o.Packages}
	}
	sides[1].Older = &sides[0]
	changes, err := breaking.Go(older, newer, sides[1])
	if err != nil {
		return nil, now.blame(fmt.Errorf("%w: %w", gen.ErrOptions, err))
	}
	return changes, nil
}

// accept makes warnings of the breaks that hdmfgen.yaml lists, and points out an
// entry that matches none, since it would hide a later one.
func (f *breakingFlags) accept(cmd *cobra.Command, all []breaks, accepted []project.Accepted) {
	for _, a := range accepted {
		used := false
		for _, b := range all {
			for i, c := range b.changes {
				if c.Rule == a.Rule && c.Subject == a.Subject {
					b.changes[i].Warning, b.changes[i].Message, used = true, c.Message+" (accepted)", true
				}
			}
		}
		if !used && f.only == "" {
			warnf(cmd, "%s: no change has the rule %s and the subject %s; remove the entry once it is released", a.Pos, a.Rule, a.Subject)
		}
	}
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
