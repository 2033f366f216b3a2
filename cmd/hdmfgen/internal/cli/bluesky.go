package cli

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hdmfgen/hdmfgen/spec/bluesky"
)

func blueskyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "bluesky",
		Short: "Translate to and from the data keys of Bluesky's event-model",
		Example: `  hdmfgen bluesky check run.jsonl
  hdmfgen bluesky import -o schema run.jsonl
  hdmfgen bluesky export schema Primary`,
	}
	cmd.AddCommand(blueskyCheckCommand(), blueskyExportCommand(), blueskyImportCommand())
	return cmd
}

// openDescriptors opens a file, or standard input for "-".
func openDescriptors(cmd *cobra.Command, arg string) (name string, r io.ReadCloser, err error) {
	if arg == "-" {
		return "<stdin>", io.NopCloser(cmd.InOrStdin()), nil
	}
	r, err = os.Open(arg)
	return arg, r, err
}

func blueskyCheckCommand() *cobra.Command {
	var verdict verdictFlags
	cmd := &cobra.Command{
		Use:   "check FILE",
		Short: "Find the mistakes in event descriptors",
		Long: `Report each dtype_numpy that is impossible or that contradicts its dtype or shape,
and any other mistake in a data key. FILE is one JSON document or a run's JSON
Lines, and - is standard input.`,
		Example: `  hdmfgen bluesky check descriptor.json
  hdmfgen bluesky check --strict --format json run.jsonl`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			name, r, err := openDescriptors(cmd, args[0])
			if err != nil {
				return err
			}
			defer r.Close()
			return verdict.report(cmd.OutOrStdout(), bluesky.Check(name, r))
		},
	}
	verdict.add(cmd)
	return cmd
}

func blueskyExportCommand() *cobra.Command {
	var include []string
	cmd := &cobra.Command{
		Use:   "export [-I PATH]... (SCHEMA TYPE | FILE PATH)",
		Short: "Print the data keys of a type, or of an object in a file",
		Long: `Print a JSON data_keys object with a key for each dataset in a schema's TYPE, or
at a PATH of an HDF5 file or Zarr store. A file's keys have the types and shapes
as stored. A name that is no path of the file is a type of its cached schema.`,
		Example: `  hdmfgen bluesky export schema/namespace.yaml Recording
  hdmfgen bluesky export session.nwb /acquisition/raw`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			keys, err := exportKeys(cmd, args[0], args[1], include)
			if err != nil {
				return err
			}
			return printJSON(cmd.OutOrStdout(), keys)
		},
	}
	includeFlag(cmd, &include)
	return cmd
}

func exportKeys(cmd *cobra.Command, from, what string, include []string) (bluesky.DataKeys, error) {
	var noObject error
	if isDataFile(from) {
		keys, err := bluesky.ExportObject(cmd.Context(), location(from), what)
		if !errors.Is(err, fs.ErrNotExist) || strings.Contains(what, "/") {
			return keys, err
		}
		noObject = err
	}
	schema, found, err := checkSchema(cmd.Context(), from, include, nil)
	switch {
	case schema == nil && noObject != nil:
		return nil, noObject
	case err != nil:
		return nil, err
	case schema == nil:
		printDiagnostics(cmd.ErrOrStderr(), found)
		return nil, errReported
	}
	t, err := schema.Type(what)
	if err != nil {
		return nil, errors.Join(noObject, err)
	}
	return bluesky.ExportType(t)
}
