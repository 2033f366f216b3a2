package cli

import (
	"context"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/hdmfgen/hdmfgen/cmd/hdmfgen/internal/lsp"
	"github.com/hdmfgen/hdmfgen/spec"
	"github.com/hdmfgen/hdmfgen/spec/project"
)

func lspCommand() *cobra.Command {
	var include []string
	cmd := &cobra.Command{
		Use:   "lsp [-I PATH]...",
		Short: "Serve diagnostics and completion to an editor",
		Long: `Lsp speaks the Language Server Protocol on standard input and output. It gives
the findings of check as you type, completes keys, dtypes and the names of types,
shows a type with all that it inherits, and goes to its definition.

The nearest hdmfgen.yaml above a file says where its imports are.`,
		Example: `  hdmfgen lsp
  hdmfgen lsp -I nwb-schema`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			given, err := schemaSources(cmd.Context(), include)
			if err != nil {
				return err
			}
			editor := struct {
				io.ReadCloser
				io.Writer
			}{io.NopCloser(cmd.InOrStdin()), cmd.OutOrStdout()}
			defer collectLess()()
			return lsp.Serve(cmd.Context(), editor, version(), func(dir string) (lsp.Project, error) {
				return editedProject(cmd.Context(), dir, given)
			})
		},
	}
	includeFlag(cmd, &include)
	cmd.Flags().Bool("stdio", false, "change nothing; some editors pass it")
	return cmd
}

// editedProject returns what hdmfgen.yaml says for the files in dir, with given
// as the first places to look for imports.
func editedProject(ctx context.Context, dir string, given []spec.Source) (lsp.Project, error) {
	p, found := project.Find(dir)
	if p == nil {
		return lsp.Project{Options: spec.Options{Include: given}}, found.Err()
	}
	// These may be data files, which package project cannot open.
	included, err := schemaSources(ctx, p.Include)
	if err != nil {
		return lsp.Project{}, err
	}
	others, found := p.Sources(ctx)
	return lsp.Project{Schema: p.Schema, Options: spec.Options{Include: slices.Concat(given, included, others), Disable: p.Check.Disable}}, found.Err()
}
