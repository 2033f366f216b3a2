package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/hdmfgen/hdmfgen/internal/filetx"
	"github.com/hdmfgen/hdmfgen/spec"
)

// exportFlags are the flags of export.
type exportFlags struct {
	schemaFlags
	outputFlags
}

func exportCommand() *cobra.Command {
	var f exportFlags
	cmd := &cobra.Command{
		Use:   "export [-I PATH]... [-o DIR] [SCHEMA]",
		Short: "Write a schema as YAML that hdmf and PyNWB load",
		Long: `Export writes the schema's own namespaces in the language that stock hdmf and
PyNWB read: without binary and dtype_numpy, and with parents before subtypes.
It is the form that files cache, so what Python writes with it still says
binary to hdmfgen.

It removes its own stale files and never changes another file.`,
		Example: `  hdmfgen export -o python spec
  hdmfgen export --check`,
		Args: optionalSchema,
		RunE: f.run,
	}
	f.addSchemaFlags(cmd)
	f.addOutputFlags(cmd, "", "write the files in `DIR`")
	return cmd
}

func (f *exportFlags) run(cmd *cobra.Command, args []string) error {
	t, err := f.target(args)
	if err != nil {
		return err
	}
	if err := f.configure(cmd, t.Export.Output); err != nil {
		return err
	}
	schema, _, err := t.load(cmd.Context())
	if err != nil {
		return err
	}
	changes, err := exportChanges(schema, f.dir)
	switch {
	case err != nil:
		return err
	case f.check:
		return f.staleError(cmd, "the export is", filetx.Paths(changes))
	}
	return filetx.Apply(f.dir, changes)
}

// exportChanges lists what brings the export in dir up to date.
func exportChanges(schema *spec.Schema, dir string) ([]filetx.Change, error) {
	files, err := schema.Export()
	if err != nil {
		return nil, err
	}
	for _, content := range files {
		header, _, _ := bytes.Cut(content, []byte("\n")) // the same in each
		return filetx.Generated{Files: files, Header: string(header), Folders: []string{"."}, Extensions: []string{".yaml", ".yml"}}.Changes(dir)
	}
	return nil, errors.New("the schema has no namespace of its own")
}

// noteExport tells an author whose schema Python cannot use as it is, unless the
// project has a current export. It is no warning, since the schema is sound.
func noteExport(w io.Writer, schema *spec.Schema, dir string) {
	at, what := schema.NeedsExport()
	if what == "" {
		return
	}
	cure := "give Python users what `hdmfgen export -o DIR` writes"
	if dir != "" {
		if changes, err := exportChanges(schema, dir); err == nil && len(changes) == 0 {
			return
		}
		cure = "run `hdmfgen export` to update the copy for Python in " + dir
	}
	fmt.Fprintln(w, printable(fmt.Sprintf("%s: note: stock hdmf refuses or misreads %s; %s", at, what, cure)))
}
