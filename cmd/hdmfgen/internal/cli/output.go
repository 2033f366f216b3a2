package cli

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
)

// outputFlags are the flags of a command that keeps a folder in step with a schema.
type outputFlags struct {
	dir   string
	check bool
}

func (f *outputFlags) addOutputFlags(cmd *cobra.Command, dir, usage string) {
	cmd.Flags().StringVarP(&f.dir, "output", "o", dir, usage)
	cmd.Flags().BoolVar(&f.check, "check", false, "write nothing, and fail if DIR is not up to date")
	_ = cmd.MarkFlagDirname("output") // fails only for a flag that does not exist
}

// configure settles the folder, given the one in hdmfgen.yaml or "".
func (f *outputFlags) configure(cmd *cobra.Command, dir string) error {
	configure(cmd, "output", &f.dir, dir)
	if f.dir == "" {
		return usagef("name the folder to write with -o DIR, or as `output` under `%s` in hdmfgen.yaml", cmd.Name())
	}
	return nil
}

// staleError is the result of --check, given the paths that are not up to date.
func (f *outputFlags) staleError(cmd *cobra.Command, subject string, stale []string) error {
	if len(stale) == 0 {
		return nil
	}
	for i, name := range stale {
		stale[i] = filepath.Join(f.dir, name)
	}
	return fmt.Errorf("%s stale; run %s without --check to update:\n  %s", subject, cmd.Name(), strings.Join(stale, "\n  "))
}
