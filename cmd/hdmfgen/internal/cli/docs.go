package cli

import (
	"github.com/spf13/cobra"

	"github.com/hdmfgen/hdmfgen/spec/docs"
)

// docsFlags are the flags of docs.
type docsFlags struct {
	schemaFlags
	outputFlags
	options docs.Options
}

func docsCommand() *cobra.Command {
	var f docsFlags
	cmd := &cobra.Command{
		Use:   "docs [-I PATH]... [-o DIR] [SCHEMA]",
		Short: "Write a schema's reference as Markdown",
		Long: `Docs writes a cross-linked Markdown reference, with member tables and Mermaid
diagrams, as GitHub renders it. DIR/README.md is the first page. Each namespace,
imported ones included, gets a folder with a page for each type.

It removes its own stale pages and never changes another file.`,
		Example: `  hdmfgen docs -o reference schema/namespace.yaml
  hdmfgen docs -I nwb-schema --no-imports -o reference spec
  hdmfgen docs --check`,
		Args: optionalSchema,
		RunE: f.run,
	}
	f.addSchemaFlags(cmd)
	f.addOutputFlags(cmd, "", "write the pages below `DIR`")
	cmd.Flags().BoolVar(&f.options.NoImports, "no-imports", false, "leave out the pages of imported namespaces")
	return cmd
}

func (f *docsFlags) run(cmd *cobra.Command, args []string) error {
	t, err := f.target(args)
	if err != nil {
		return err
	}
	if err := f.configure(cmd, t.Docs.Output); err != nil {
		return err
	}
	configure(cmd, "no-imports", &f.options.NoImports, t.Docs.NoImports)
	schema, _, err := t.load(cmd.Context())
	if err != nil {
		return err
	}
	if !f.check {
		return f.options.Write(f.dir, schema)
	}
	stale, err := f.options.Stale(f.dir, schema)
	if err != nil {
		return err
	}
	return f.staleError(cmd, "the reference is", stale)
}
