package cli

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/hdmfgen/hdmfgen/gen/show"
	"github.com/hdmfgen/hdmfgen/spec"
)

// showFlags are the flags of show.
type showFlags struct {
	schemaFlags
	mappingFlags
	format string
}

func showCommand() *cobra.Command {
	f := showFlags{format: "text"}
	cmd := &cobra.Command{
		Use:   "show [-I PATH]... [SCHEMA] [TYPE]",
		Short: "Print a type with all that it inherits",
		Long: `Print TYPE as fully resolved: each member with its dtype, the exact type that
bindings store, its shape and quantity, the type that it comes from and its Go
field. TYPE is a name or NAMESPACE:NAME, and may be from a dependency. In the
tree, name/ is a group, @name an attribute, name -> a link, .name a field of a
compound, and * a member with no fixed name.

Without TYPE, list the types of SCHEMA, or with --format json describe them all.`,
		Example: `  hdmfgen show schema/namespace.yaml
  hdmfgen show nwb-schema/core ElectricalSeries
  hdmfgen show --format json session.nwb Units`,
		Args: cobra.MaximumNArgs(2),
		RunE: f.run,
	}
	f.addSchemaFlags(cmd)
	f.addMappingFlags(cmd)
	addChoice(cmd, &f.format, "format", "how to show it", "text", "json")
	return cmd
}

// offerValues lets a shell complete the value of a flag.
func offerValues(cmd *cobra.Command, flag string, values ...string) {
	// This fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}

func (f *showFlags) run(cmd *cobra.Command, args []string) error {
	args, name := splitShowArgs(args)
	target, err := f.target(args)
	if err != nil {
		return err
	}
	options, err := f.options(target)
	if err != nil {
		return err
	}
	schema, _, err := target.load(cmd.Context())
	if err != nil {
		return err
	}
	if options, err = options.Using(schema, target.packages); err != nil {
		return target.blame(err)
	}
	view, err := show.New(schema, options)
	if err != nil {
		return usageError{err}
	}
	w := cmd.OutOrStdout()
	if name == nil {
		return f.showAll(w, view, schema)
	}
	t, err := schema.Type(name[0])
	if err != nil {
		return err
	}
	if f.format == "json" {
		return printJSON(w, view.JSON(t))
	}
	for _, line := range view.Summary(t) {
		fmt.Fprintln(w, printable(line))
	}
	fmt.Fprintln(w)
	return writeShownRows(w, view.Members(t))
}

// splitShowArgs tells SCHEMA from TYPE. In a project, a lone word that is no file is a TYPE.
func splitShowArgs(args []string) (schema, name []string) {
	if len(args) == 2 {
		return args[:1], args[1:]
	}
	if len(args) == 1 && !strings.ContainsAny(args[0], `./\`) {
		if _, err := os.Stat(args[0]); err != nil {
			if p, err := findProject("."); p != nil || err != nil {
				return nil, args
			}
		}
	}
	return args, nil
}

func (f *showFlags) showAll(w io.Writer, view *show.View, schema *spec.Schema) error {
	var types []*spec.Type
	for _, ns := range schema.Requested() {
		types = append(types, ns.Types...)
	}
	if f.format != "json" {
		return writeShownRows(w, view.List(types))
	}
	all := make([]any, len(types))
	for i, t := range types {
		all[i] = view.JSON(t)
	}
	return printJSON(w, all)
}

// writeShownRows aligns rows in columns, and leaves out those that have only
// their heading.
func writeShownRows(w io.Writer, rows [][]string) error {
	used := make([]bool, len(rows[0]))
	for _, row := range rows[1:] {
		for i, cell := range row {
			used[i] = used[i] || cell != ""
		}
	}
	var aligned strings.Builder
	table := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i, cell := range append(row, make([]string, len(used)-len(row))...) {
			if used[i] {
				fmt.Fprint(table, printable(cell), "\t")
			}
		}
		fmt.Fprintln(table)
	}
	table.Flush()
	out := bufio.NewWriter(w)
	for line := range strings.Lines(aligned.String()) {
		fmt.Fprintln(out, strings.TrimRight(line, " \n"))
	}
	return out.Flush()
}
