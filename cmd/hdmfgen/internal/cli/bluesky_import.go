package cli

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/hdmfgen/hdmfgen/spec/bluesky"
)

func blueskyImportCommand() *cobra.Command {
	var (
		dir     string
		force   bool
		options bluesky.ImportOptions
	)
	cmd := &cobra.Command{
		Use:   "import -o DIR FILE",
		Short: "Turn event descriptors into a schema",
		Long: `Write a schema to DIR with a type for each stream, and in it a dataset for each
data key, whose first dimension counts events. FILE is one JSON document or a
run's JSON Lines, and - is standard input.`,
		Example: `  hdmfgen bluesky import -o schema run.jsonl
  hdmfgen bluesky import -o schema --namespace scan --force descriptor.json`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if dir == "" {
				return usagef("--output needs the name of a folder")
			}
			name, r, err := openDescriptors(cmd, args[0])
			if err != nil {
				return err
			}
			defer r.Close()
			files, found := bluesky.Import(name, r, options)
			printDiagnostics(cmd.ErrOrStderr(), found)
			if found.HasErrors() {
				return errReported
			}
			return writeSchemaFiles(dir, files, force)
		},
	}
	cmd.Flags().StringVarP(&dir, "output", "o", "", "put the schema in `DIR`")
	cmd.Flags().StringVar(&options.Namespace, "namespace", "bluesky", "call the schema `NAME`")
	cmd.Flags().BoolVarP(&force, "force", "f", false, "replace a different schema in DIR")
	_ = cmd.MarkFlagDirname("output") // fails only for a flag that does not exist
	return cmd
}

// writeSchemaFiles puts files in dir once all of them are written in full. A
// schema is there to be edited, so one that differs is replaced only by force.
func writeSchemaFiles(dir string, files map[string][]byte, force bool) error {
	var changed []string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		path := filepath.Join(dir, name)
		switch old, err := os.ReadFile(path); {
		case err == nil && bytes.Equal(old, files[name]):
		case err == nil && !force:
			return fmt.Errorf("%s exists and differs; add --force to replace it", path)
		case err == nil || errors.Is(err, fs.ErrNotExist):
			changed = append(changed, name)
		default:
			return err
		}
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	staged := filepath.Join(dir, "."+rand.Text()[:8]+".")
	for _, name := range changed {
		defer os.Remove(staged + name)
		if err := os.WriteFile(staged+name, files[name], 0o666); err != nil {
			return err
		}
	}
	for _, name := range changed {
		if err := os.Rename(staged+name, filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	return nil
}
