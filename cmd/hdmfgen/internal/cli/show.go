package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/hdmfgen/hdmfgen/internal/flatten"
	"github.com/hdmfgen/hdmfgen/internal/mapping"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/spec"
)

// showFlags are the flags of show.
type showFlags struct {
	mappingFlags
	include []string
	format  string
}

func showCommand() *cobra.Command {
	f := showFlags{format: "text"}
	cmd := &cobra.Command{
		Use:   "show [-I PATH]... SCHEMA [TYPE]",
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
		Args: cobra.RangeArgs(1, 2),
		RunE: f.run,
	}
	includeFlag(cmd, &f.include)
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
	options, err := f.options()
	if err != nil {
		return err
	}
	schema, _, err := loadSchema(cmd, args[0], f.include)
	if err != nil {
		return err
	}
	model, err := mapping.Build(schema, mapping.Options(options))
	if err == nil {
		err = mapping.CheckRenames(model)
	}
	if err != nil {
		return usageError{err}
	}
	if len(args) == 1 {
		return f.showAll(cmd.OutOrStdout(), model, schema)
	}
	t, err := schema.Type(args[1])
	if err != nil {
		return err
	}
	if f.format == "json" {
		return printJSON(cmd.OutOrStdout(), describeType(model, t))
	}
	return showType(cmd.OutOrStdout(), model, t)
}

func (f *showFlags) showAll(w io.Writer, model *mapping.Model, schema *spec.Schema) error {
	var types []*spec.Type
	for _, ns := range schema.Requested() {
		types = append(types, ns.Types...)
	}
	if f.format == "json" {
		all := make([]shownType, len(types))
		for i, t := range types {
			all[i] = describeType(model, t)
		}
		return printJSON(w, all)
	}
	rows := [][]string{{"TYPE", "KIND", "EXTENDS", "GO TYPE"}}
	for _, t := range types {
		rows = append(rows, []string{t.String(), t.Root.Kind.String(), relativeName(t.Parent, t), model.Struct(t).In(nil)})
	}
	return writeShownRows(w, rows)
}

func showType(w io.Writer, model *mapping.Model, t *spec.Type) error {
	s := model.Struct(t)
	fmt.Fprintf(w, "%s, a %s, is %s in Go\n", printable(t.String()), t.Root.Kind, s.In(nil))
	if t.Parent != nil {
		var lineage []string
		for a := t.Parent; a != nil; a = a.Parent {
			lineage = append(lineage, relativeName(a, t))
		}
		fmt.Fprintln(w, "extends", printable(strings.Join(lineage, " < ")))
	}
	if t.Root.Name != "" {
		fmt.Fprintf(w, "always named %q\n", t.Root.Name)
	}
	if doc := strings.Join(strings.Fields(t.Root.Doc), " "); doc != "" {
		fmt.Fprintln(w, printable(doc))
	}
	fmt.Fprintln(w)

	rows := [][]string{{"MEMBER", "TYPE", "STORED", "SHAPE", "QUANTITY", "FROM", "GO FIELD", "VALUE"}}
	return writeShownRows(w, appendShownRows(rows, s, model.Tree(s), "", ""))
}

// appendShownRows adds the row of n after branch, and what is inside n after indent.
func appendShownRows(rows [][]string, s *mapping.Struct, n *mapping.Node, branch, indent string) [][]string {
	rows = append(rows, shownRow(s, n, branch))
	fields := n.Member.DType.Fields
	twig := func(i int) (branch, below string) {
		if i < len(fields)+len(n.Members)-1 {
			return indent + "├─ ", indent + "│  "
		}
		return indent + "└─ ", indent + "   "
	}
	for i, f := range fields {
		branch, _ := twig(i)
		row := []string{branch + "." + f.Name, mapping.DescribeDType(f.DType), ""}
		if n.Stored != nil {
			row[2] = n.Stored.Fields[i].Type.String()
		}
		rows = append(rows, row)
	}
	for i, inner := range n.Members {
		branch, below := twig(len(fields) + i)
		rows = appendShownRows(rows, s, inner, branch, below)
	}
	return rows
}

func shownRow(s *mapping.Struct, n *mapping.Node, branch string) []string {
	m := n.Member
	name, quantity := cmp.Or(m.Name, "*"), m.Quantity.String()
	if n.Path == flatten.Self {
		name, quantity = s.Type.Name, ""
	}
	name = fmt.Sprintf(kindMarks[m.Kind], name)

	var stored, field, value string
	if n.Stored != nil && n.Stored.Kind != dtype.Struct {
		stored = n.Stored.String()
	}
	if n.Field != nil {
		field = n.Field.Name + " " + n.Field.Type.In(s.Package)
		if !s.Type.Is(n.Field.Owner.Type) {
			field = n.Field.Owner.Name + "." + field
		}
	}
	if m.Value != nil {
		value = "always " + mapping.DescribeValue(m.Value)
	} else if m.Default != nil {
		value = "default " + mapping.DescribeValue(m.Default)
	}
	return []string{branch + name, shownTypeOf(m), stored, shownShapes(m), quantity, origin(n, s.Type), field, value}
}

// kindMarks show the kind of a member in its name.
var kindMarks = map[spec.Kind]string{spec.Group: "%s/", spec.Dataset: "%s", spec.Attribute: "@%s", spec.Link: "%s ->"}

func shownTypeOf(m *spec.Member) string {
	var parts []string
	if m.Type != nil {
		parts = append(parts, m.Type.Name)
	}
	switch {
	case m.DType.Fields != nil:
		parts = append(parts, "compound")
	case !m.DType.IsZero() || m.Type == nil && m.Kind != spec.Group:
		parts = append(parts, mapping.DescribeDType(m.DType))
	}
	return strings.Join(parts, " of ")
}

// shownShapes names the dimensions only of a single shape, to keep lines short.
func shownShapes(m *spec.Member) string {
	shapes := flatten.Shapes(m)
	switch {
	case m.Kind == spec.Group || m.Kind == spec.Link:
		return ""
	case len(shapes) < 2:
		return mapping.DescribeShapes(shapes)
	}
	return flatten.JoinShapes(shapes)
}

// origin names the type that declared a member, and the last one to change it.
func origin(n *mapping.Node, t *spec.Type) string {
	first, last := n.Member.DeclaredBy, n.Member.ChangedBy
	switch {
	case n.Path == flatten.Self || first == t && last == t:
		return ""
	case first == last:
		return first.Name
	}
	return first.Name + " > " + last.Name
}

// relativeName names t, with its namespace unless that is also from's.
func relativeName(t, from *spec.Type) string {
	switch {
	case t == nil:
		return ""
	case t.Namespace == from.Namespace:
		return t.Name
	}
	return t.String()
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
