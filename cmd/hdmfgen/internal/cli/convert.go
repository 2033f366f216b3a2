package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/filetree/filecopy"
	"github.com/hdmfgen/hdmfgen/runtime/zarr"
	"github.com/hdmfgen/hdmfgen/spec/fileschema"
)

// worthCompressing is the least size for which compression makes up for the
// index of chunks that it needs.
const worthCompressing = 4 << 10

// maxLevel is the highest level of each compressor.
var maxLevel = map[string]int{driver.NoCompression: 0, driver.Gzip: 9, driver.Zstd: 22}

type convertFlags struct {
	locator
	force      bool
	zarrFormat string
	// compression is "" to keep each dataset's own.
	compression string
	level       int
	chunks      *rechunker
	upgrade     bool
	include     []string
}

func convertCommand() *cobra.Command {
	var flags convertFlags
	var compress string
	var chunks []string
	cmd := &cobra.Command{
		Use:   "convert [flags] SRC DST",
		Short: "Copy a data file, within or between HDF5 and Zarr",
		Long: `Convert copies everything in SRC, which is an HDF5 file, a Zarr folder or the URL
of either. DST is a Zarr folder if its name ends in .zarr or a slash, and otherwise an
HDF5 file.

It streams, so memory does not grow with the data. DST appears only once it is
complete: a failure or an interrupt leaves whatever was there before.`,
		Example: `  hdmfgen convert session.nwb session.nwb.zarr
  hdmfgen convert --zarr-format 2 session.nwb session.nwb.zarr
  hdmfgen convert --compress gzip:6 session.nwb.zarr small.nwb
  hdmfgen convert --chunks /acquisition/raw/data=30000,8 session.nwb by-channel.nwb
  hdmfgen convert --upgrade -I nwb-schema/core old.nwb new.nwb`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if flags.chunks, err = newRechunker(chunks); err != nil {
				return err
			}
			if !flags.upgrade && len(flags.include) > 0 {
				return usagef("-I is for --upgrade")
			}
			if err := flags.setCompression(compress); err != nil {
				return err
			}
			return flags.run(cmd.Context(), args[0], args[1], cmd.ErrOrStderr())
		},
	}
	cmd.Flags().BoolVarP(&flags.force, "force", "f", false, "replace DST if it exists")
	cmd.Flags().StringVar(&compress, "compress", "", "recompress arrays with `NAME[:LEVEL]`: none, gzip or zstd, which in HDF5 other readers need a plugin for")
	cmd.Flags().StringArrayVar(&chunks, "chunks", nil, "rechunk all arrays, or those at or below PATH, to `[PATH=]SHAPE`: lengths such as 1000,64, or a size such as 4MiB (repeatable)")
	addChoice(cmd, &flags.zarrFormat, "zarr-format", "the version of Zarr to write (default 3)", "2", "3")
	cmd.Flags().BoolVar(&flags.upgrade, "upgrade", false, "move the copy to the newer versions of its schema that -I or hdmfgen.yaml gives, if it is valid there")
	cmd.Flags().StringArrayVarP(&flags.include, "include", "I", nil, "a namespace file, a folder to search or a data file, as `PATH` to the newer schema (repeatable)")
	flags.addFlag(cmd)
	return cmd
}

func (f *convertFlags) setCompression(text string) (err error) {
	name, level, hasLevel := strings.Cut(text, ":")
	most, known := maxLevel[name]
	if text != "" && !known {
		return usagef("--compress takes none, gzip or zstd, not %q", name)
	}
	f.compression = name
	if hasLevel {
		if f.level, err = strconv.Atoi(level); err != nil || f.level < 1 || f.level > most {
			return usagef("--compress %s: gzip has the levels 1 to %d and zstd 1 to %d", text, maxLevel[driver.Gzip], maxLevel[driver.Zstd])
		}
	}
	return nil
}

func (f convertFlags) run(ctx context.Context, from, to string, stderr io.Writer) error {
	toZarr := namedAsZarr(to) || strings.HasSuffix(filepath.ToSlash(to), "/") || holdsZarr(to)
	destination, err := f.destination(from, to, toZarr)
	if err != nil {
		return err
	}
	source := f.location(from)
	src, err := source.Open(ctx)
	if err != nil {
		return err
	}
	defer src.Close()
	var exact fileschema.Exact
	if !isHDF5(src) && !toZarr {
		if exact, err = fileschema.ExactTypes(ctx, src, "/"); err != nil {
			return fmt.Errorf("%s: %w", source, err)
		}
	}
	var newer *upgrader
	if f.upgrade {
		if newer, err = f.planUpgrade(ctx, from, src, stderr); err != nil {
			return fmt.Errorf("cannot upgrade %s: %w", source, err)
		}
	}
	// The backend refuses too, since a long copy gives others time to take the name.
	dst, err := destination.(driver.Configurable).With(driver.WriteOptions{KeepExisting: !f.force}).Create(ctx)
	if err != nil {
		return err
	}
	defer dst.Close() // before the first Flush this leaves no trace

	bar := newProgressBar(stderr, terminalWidth(stderr))
	defer bar.clear()
	holdsText := f.textFinder(ctx, src)
	err = filecopy.Copy(ctx, dst, src, filecopy.Options{Progress: bar.show, Approve: f.chunks.finish, Adjust: func(path string, n *driver.Node) {
		if exact != nil {
			n.Attrs = exact.Attrs(path, n.Attrs)
			storeForHDF5(n)
		}
		n.Storage.AsText = n.Storage.AsText || toZarr && holdsText(path, n.Type)
		f.recompress(n)
		f.chunks.apply(path, n)
		newer.relabel(path, n)
	}})
	if err == nil {
		err = newer.recache(ctx, dst)
	}
	if err != nil {
		return fmt.Errorf("cannot convert %s to %s: %w", source, destination, err)
	}
	bar.clear()
	if err := auditSource(ctx, src, isURL(from), stderr); err != nil {
		return fmt.Errorf("cannot convert %s to %s: %w", source, destination, err)
	}
	if err := f.mayReplace(to, toZarr); err != nil {
		return err
	}
	return cmp.Or(dst.Flush(ctx), dst.Close())
}

func (f convertFlags) destination(from, to string, toZarr bool) (driver.Location, error) {
	switch {
	case to == "" || isURL(to):
		return nil, usagef("DST must be a path on this machine")
	case overlap(from, to):
		return nil, usagef("%s and %s are the same, or one is inside the other", from, to)
	case holdsZarr(filepath.Dir(filepath.Clean(to))):
		return nil, usagef("%s is inside a Zarr store, which writing there would damage", to)
	case toZarr:
		format, _ := strconv.Atoi(cmp.Or(f.zarrFormat, "3")) // the flag takes only digits
		return zarr.Dir(filepath.Clean(to), zarr.Format(format)), f.mayReplace(to, toZarr)
	case f.zarrFormat != "":
		return nil, usagef("--zarr-format needs a DST whose name ends in .zarr or a slash")
	}
	return hdf5File(to), f.mayReplace(to, toZarr)
}

// mayReplace lets --force replace a file or a Zarr store, but no other folder.
func (f convertFlags) mayReplace(path string, toZarr bool) error {
	path = filepath.Clean(path)
	if info, err := os.Stat(path); err == nil && info.IsDir() && !holdsZarr(path) {
		if entries, err := os.ReadDir(path); err == nil && len(entries) == 0 && toZarr {
			return nil
		}
		return fmt.Errorf("%s is a folder and no Zarr store; name the file or store to make", path)
	}
	return checkReplace(path, f.force)
}

// checkReplace says why whatever is at path must stay. A result is renamed into
// place, which the system would allow even over a read-only file.
func checkReplace(path string, force bool) error {
	if _, err := os.Lstat(path); err != nil {
		return nil
	}
	if !force {
		return fmt.Errorf("%s exists; pass --force to replace it", path)
	}
	if info, err := os.Stat(path); err == nil && info.Mode().Perm()&0o222 == 0 {
		return fmt.Errorf("%s is read-only", path)
	}
	return nil
}

// overlap reports whether two paths name one file, or one lies inside the other.
func overlap(a, b string) bool { return !isURL(a) && (contains(a, b) || contains(b, a)) }

func contains(outer, inner string) bool {
	info, err := os.Stat(outer)
	if err != nil {
		return false
	}
	for inner, _ = filepath.Abs(inner); ; inner = filepath.Dir(inner) {
		if resolved, err := filepath.EvalSymlinks(inner); err == nil {
			inner = resolved
		}
		if other, err := os.Stat(inner); err == nil && os.SameFile(info, other) {
			return true
		}
		if inner == filepath.Dir(inner) {
			return false
		}
	}
}

// storeForHDF5 turns Zarr's storage into what HDF5 reads without plug-ins. In
// Zarr every array is chunked, which for a small one says nothing.
func storeForHDF5(n *driver.Node) {
	s := &n.Storage
	switch {
	case n.Kind != driver.Dataset || s.Compression == driver.Gzip && len(n.Shape) > 0:
	case filetree.Size(n) < worthCompressing && s.MaxShape == nil:
		*s = driver.Storage{Fill: s.Fill, FillData: s.FillData}
	case s.Compression != driver.NoCompression:
		s.Compression, s.Level, s.Native = driver.Gzip, 0, nil
	}
}

func (f convertFlags) recompress(n *driver.Node) {
	s := &n.Storage
	if f.compression == "" || n.Kind != driver.Dataset || len(n.Shape) == 0 {
		return
	}
	if f.compression != driver.NoCompression && s.Compression == driver.NoCompression &&
		(n.Type.ItemSize() == 0 || filetree.Size(n) < worthCompressing) {
		return
	}
	s.Compression, s.Level, s.Native = f.compression, f.level, nil
	s.Shuffle = f.compression != driver.NoCompression && n.Type.Plain() && n.Type.ItemSize() > 1
}
