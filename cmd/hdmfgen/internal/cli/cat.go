package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hdmfgen/hdmfgen/internal/render"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/table/layout"
	"github.com/hdmfgen/hdmfgen/spec/fileschema"
)

// toTheEnd is the end of a --range that gives none.
const toTheEnd = -1

type catFlags struct {
	locator
	format, output string
	force          bool
	row            int         // -1 for all
	part           render.Span // from --range
	terminal       bool        // the output is one
}

func catCommand() *cobra.Command {
	var flags catFlags
	var part string
	cmd := &cobra.Command{
		Use:   "cat [flags] FILE PATH[@ATTRIBUTE]",
		Short: "Print a blob, a value or a table from a data file",
		Long: `Cat prints one dataset, attribute or table of an HDF5 file, a Zarr folder or a
URL of either. Unless --format says otherwise, a blob comes as its bytes, a table as
CSV and anything else as text. It streams, and reads only what --range covers.`,
		Example: `  hdmfgen cat session.nwb /acquisition/camera/data -o clip.mp4
  hdmfgen cat --range 0:1024 session.nwb /acquisition/camera/data | file -
  hdmfgen cat session.nwb /intervals/trials > trials.csv
  hdmfgen cat --row 3 --format json session.nwb /units/spike_times
  hdmfgen cat session.nwb /acquisition/raw/data@unit`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if flags.part, err = parseRange(part); err != nil {
				return err
			}
			if flags.row < 0 {
				return usagef("rows count from 0")
			}
			if !cmd.Flags().Changed("row") {
				flags.row = -1
			}
			return flags.run(cmd, args[0], args[1])
		},
	}
	addChoice(cmd, &flags.format, "format", "how to print it", "text", "json", "jsonl", "csv", "raw")
	cmd.Flags().StringVar(&part, "range", "", "only the bytes or rows in `START:END`, without END; either may be left out")
	cmd.Flags().IntVar(&flags.row, "row", 0, "only the cell in row `N` of a ragged column")
	cmd.Flags().StringVarP(&flags.output, "output", "o", "", "write to `FILE`")
	cmd.Flags().BoolVarP(&flags.force, "force", "f", false, "replace the output file")
	flags.addFlag(cmd)
	return cmd
}

func parseRange(text string) (render.Span, error) {
	first, last, ok := strings.Cut(cmp.Or(text, ":"), ":")
	from, errFrom := strconv.Atoi(cmp.Or(first, "0"))
	to, errTo := strconv.Atoi(cmp.Or(last, strconv.Itoa(toTheEnd)))
	if !ok || errFrom != nil || errTo != nil || from < 0 || last != "" && to < from {
		return render.Span{}, usagef("--range %q is not START:END, such as 100:200, 100: or :200", text)
	}
	return render.Span{From: from, To: to}, nil
}

// within returns the part of whole that s picks. Its end may overshoot.
func within(s, whole render.Span, unit string) (render.Span, error) {
	n := whole.To - whole.From
	if s.From > n {
		return render.Span{}, fmt.Errorf("the range starts at %d, but there are only %d %s", s.From, n, unit)
	}
	if s.To == toTheEnd || s.To > n {
		s.To = n
	}
	return render.Span{From: whole.From + s.From, To: whole.From + s.To}, nil
}

func (f catFlags) run(cmd *cobra.Command, source, path string) error {
	at := f.location(source)
	file, err := at.Open(cmd.Context())
	if err != nil {
		return err
	}
	defer file.Close()
	printTo := func(w io.Writer) error {
		out := bufio.NewWriterSize(w, 64<<10)
		switch err := f.print(cmd.Context(), out, file, path); {
		case errors.As(err, new(render.FormError)):
			return usagef("%s: %w", at, err)
		case err != nil:
			return fmt.Errorf("%s: %w", at, err)
		}
		if !isURL(source) { // an audit of a server takes a request for each object
			defer warnOfLostChunks(cmd.Context(), file, cmd.ErrOrStderr())
		}
		return out.Flush()
	}
	if f.output == "" || f.output == "-" {
		f.terminal = terminalWidth(cmd.OutOrStdout()) > 0
		return printTo(cmd.OutOrStdout())
	}
	if overlap(source, f.output) {
		return usagef("the output %s would change %s itself", f.output, source)
	}
	return writeWhole(f.output, f.force, printTo)
}

// warnOfLostChunks names the arrays read so far that gave fill values for a lost chunk.
func warnOfLostChunks(ctx context.Context, file driver.Reader, stderr io.Writer) {
	auditor, ok := file.(driver.Auditor)
	if !ok {
		return
	}
	losses, _ := auditor.Audit(ctx, true) // damage elsewhere is for validate to report
	for _, loss := range losses {
		if loss.Doubtful {
			warnOfLoss(stderr, loss)
		}
	}
}

// writeWhole makes the file at path only once write has succeeded.
func writeWhole(path string, replace bool, write func(io.Writer) error) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file; redirect the output to it instead", path)
	}
	if err := checkReplace(path, replace); err != nil {
		return err
	}
	partial := fmt.Sprintf("%s.%d.partial", path, os.Getpid())
	file, err := os.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err == nil {
		defer os.Remove(partial)
		err = cmp.Or(write(file), file.Close())
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok && failed.Path == partial {
		return fmt.Errorf("cannot write %s: %w", path, failed.Err)
	} else if err != nil {
		return err
	}
	return os.Rename(partial, path)
}

func (f catFlags) print(ctx context.Context, w *bufio.Writer, r driver.Reader, arg string) error {
	path, n, attr, err := findValue(ctx, r, arg)
	if err != nil {
		return err
	}
	if n.Kind != driver.Dataset && attr == "" {
		return f.printTable(ctx, w, r, path, n)
	}
	if n, err = withExactTypes(ctx, r, path, n, attr); err != nil {
		return err
	}
	var c render.Column
	switch {
	case attr != "":
		c.Data, err = render.AttrValues(path, n.Attr(attr))
	case f.format == "raw":
		c.Data, err = render.DatasetValues(r, path, n)
	default:
		c.Data, err = render.ColumnValues(ctx, r, &layout.Stored{Path: path, Node: n})
	}
	if err == nil && attr == "" && f.row >= 0 {
		err = c.FindIndexes(ctx, r, path)
	}
	if err != nil {
		return err
	}
	rows := render.Span{To: c.Rows()}
	switch {
	case f.row < 0:
	case !c.IsRagged():
		return usagef("%s is no ragged column; pick rows with --range %d:%d", arg, f.row, f.row+1)
	case f.row >= c.Rows():
		return fmt.Errorf("%s has no row %d; it has %d", path, f.row, c.Rows())
	default:
		if c, rows, err = c.Cell(ctx, f.row); err != nil {
			return err
		}
	}
	return f.printRows(ctx, w, c, rows)
}

// findValue takes arg for an object's path if it is one, and else for
// PATH@ATTRIBUTE. Either name may hold an @ of its own.
func findValue(ctx context.Context, r driver.Reader, arg string) (path string, n *driver.Node, attr string, err error) {
	path, n, err = findObject(ctx, r, arg)
	for at := len(arg); errors.Is(err, fs.ErrNotExist); {
		at = strings.LastIndexByte(arg[:at], '@')
		if at < 0 {
			break
		}
		if path, n, err = findObject(ctx, r, arg[:at]); err != nil {
			continue
		}
		attr = arg[at+1:]
		if n.Attr(attr) == nil {
			var names []string
			for _, a := range listAttributes(n) {
				names = append(names, a.Name)
			}
			err = fmt.Errorf("%s has no attribute %q; it has %s", path, attr, someOf(names))
		}
	}
	return path, n, attr, err
}

// withExactTypes asks the cached schema about a value that may be a blob.
func withExactTypes(ctx context.Context, r driver.Reader, path string, n *driver.Node, attr string) (*driver.Node, error) {
	if attr == "" && (n.Type.Kind != dtype.Uint || n.Type.Size != 1 || len(n.Shape) != 1) || attr != "" && !n.Attr(attr).Widthless {
		return n, nil
	}
	exact, err := fileschema.ExactTypes(ctx, r, path)
	adjusted := *n
	adjusted.Type, adjusted.Attrs = exact.Type(path, n.Type), exact.Attrs(path, n.Attrs)
	return &adjusted, err
}

func (f catFlags) printRows(ctx context.Context, w *bufio.Writer, c render.Column, rows render.Span) error {
	v, format := c.Data, f.format
	switch {
	case c.IsRagged() && format != "" && format != "json" && format != "jsonl":
		return usagef("a cell of %s is itself ragged, and needs --format json", v.Path)
	case c.IsRagged():
		format = cmp.Or(format, "json")
	case format == "raw" || format == "" && v.IsBlob():
		return f.printBytes(ctx, w, v, rows)
	}
	rows, err := within(f.part, rows, "rows")
	if err != nil {
		return err
	}
	c.ReadUpTo(rows.To)
	switch format {
	case "csv":
		return v.WriteCSV(ctx, w, rows)
	case "json":
		return cmp.Or(c.WriteJSON(ctx, w, rows), w.WriteByte('\n'))
	case "jsonl":
		return c.WriteJSONLines(ctx, w, rows)
	}
	return v.WriteText(ctx, w, rows)
}

func (f catFlags) printBytes(ctx context.Context, w io.Writer, v *render.Values, rows render.Span) error {
	if f.terminal {
		return usagef("raw bytes are not for a terminal; pass -o FILE, pipe them on, or choose another --format")
	}
	plain, err := v.AsBytes(ctx)
	if err != nil {
		return err
	}
	if plain != v {
		rows = render.Span{To: plain.Rows()}
	}
	rowBytes := plain.RowBytes()
	part, err := within(f.part, render.Span{From: rows.From * rowBytes, To: rows.To * rowBytes}, "bytes")
	if err != nil {
		return err
	}
	return plain.WriteBytes(ctx, w, part)
}

func (f catFlags) printTable(ctx context.Context, w *bufio.Writer, r driver.Reader, path string, n *driver.Node) error {
	columns, err := render.TableColumns(ctx, r, path, n)
	switch {
	case err != nil:
		return err
	case f.row >= 0:
		return usagef("--row is for a ragged column; pick a table's rows with --range %d:%d", f.row, f.row+1)
	case f.format == "raw" || f.format == "text":
		return usagef("%s is a table, which comes as csv, json or jsonl", path)
	}
	rows, err := within(f.part, render.Span{To: columns[0].Rows()}, "rows")
	if err != nil {
		return err
	}
	if err := markBlobs(ctx, r, path, columns); err != nil {
		return err
	}
	switch f.format {
	case "json":
		return cmp.Or(render.WriteTableJSON(ctx, w, columns, rows), w.WriteByte('\n'))
	case "jsonl":
		return render.WriteTableJSONLines(ctx, w, columns, rows)
	}
	return render.WriteTableCSV(ctx, w, columns, rows)
}

// markBlobs gives the uint8 columns that the schema calls binary that type.
func markBlobs(ctx context.Context, r driver.Reader, table string, columns []render.Column) (err error) {
	var exact fileschema.Exact
	for _, c := range columns {
		if c.Data.Type.Kind != dtype.Uint || c.Data.Type.Size != 1 || !c.IsRagged() {
			continue
		}
		if exact == nil {
			if exact, err = fileschema.ExactTypes(ctx, r, table); err != nil {
				return err
			}
		}
		c.Data.Type = exact.Type(c.Data.Path, c.Data.Type)
	}
	return nil
}
