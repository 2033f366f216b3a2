package cli

import (
	"github.com/spf13/cobra"

	"github.com/hdmfgen/hdmfgen/spec/docs"
)

func docsCommand() *cobra.Command {
	var (
		include []string
		dir     string
	)
	cmd := &cobra.Command{
		Use:   "docs [-I PATH]... -o DIR SCHEMA",
		Short: "Write a schema's reference as Markdown",
		Long: `Docs writes a cross-linked Markdown reference, with member tables and Mermaid
diagrams, as GitHub renders it. DIR/README.md is the first page. Each namespace,
imported ones included, gets a folder with a page for each type.

It removes its own stale pages and never changes another file.`,
		Example: `  hdmfgen docs -o reference schema/namespace.yaml
  hdmfgen docs -I nwb-schema -o reference spec`,
		Args: oneSchema,
		RunE: func(cmd *cobra.Command, args []string) error {
			if dir == "" {
				return usagef("name the folder to write with -o DIR")
			}
			schema, _, err := loadSchema(cmd, args[0], include)
			if err != nil {
				return err
			}
			return docs.Write(dir, schema)
		},
	}
	includeFlag(cmd, &include)
	cmd.Flags().StringVarP(&dir, "output", "o", "", "write the pages below `DIR`")
	_ = cmd.MarkFlagDirname("output") // fails only for a flag that does not exist
	return cmd
}
