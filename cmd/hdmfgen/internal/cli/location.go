package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/zarr"
	"github.com/hdmfgen/hdmfgen/spec"
	"github.com/hdmfgen/hdmfgen/spec/fileschema"
)

// hdf5Signature starts an HDF5 file, or follows a user block whose size is a
// power of two from 512 up.
const hdf5Signature = "\x89HDF\r\n\x1a\n"

// dataExtensions mark a file as data even if it is damaged, so that the error
// is about HDF5 and not about YAML.
var dataExtensions = []string{".nwb", ".h5", ".hdf5", ".zarr"}

// location returns the existing data that arg names: a folder is a Zarr store,
// a URL may be either format, and anything else is an HDF5 file.
func location(arg string) driver.Location { return locator{}.location(arg) }

// locator is location with the flag that the commands for data files share.
type locator struct{ followSymlinks bool }

func (l *locator) addFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&l.followSymlinks, "follow-symlinks", false, "read through symbolic links that lead out of a Zarr folder, as git-annex makes them")
}

func (l locator) location(arg string) driver.Location {
	switch {
	case isURL(arg):
		return urlLocation(arg)
	case isZarr(arg) && l.followSymlinks:
		return zarr.Dir(arg, zarr.FollowSymlinks())
	case isZarr(arg):
		return zarr.Dir(arg)
	}
	return hdf5File(arg)
}

func isURL(arg string) bool {
	scheme, _, ok := strings.Cut(arg, "://")
	return ok && scheme != "" && !strings.ContainsAny(scheme, `/\.`)
}

// isZarr reports whether location may take arg for a Zarr store.
func isZarr(arg string) bool {
	info, err := os.Stat(arg)
	return isURL(arg) || err == nil && info.IsDir() || err != nil && namedAsZarr(arg)
}

func namedAsZarr(path string) bool {
	return strings.EqualFold(filepath.Ext(filepath.Clean(path)), ".zarr")
}

// holdsZarr reports whether dir is the top of a Zarr hierarchy.
func holdsZarr(dir string) bool {
	return slices.ContainsFunc([]string{"zarr.json", ".zgroup"}, func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	})
}

// isDataFile tells data from a schema's file or folder.
func isDataFile(arg string) bool {
	info, err := os.Stat(arg)
	switch {
	case isURL(arg):
		return true
	case err == nil && info.IsDir():
		return holdsZarr(arg)
	case slices.Contains(dataExtensions, strings.ToLower(filepath.Ext(arg))):
		return true
	case err != nil || !info.Mode().IsRegular():
		return false
	}
	f, err := os.Open(arg)
	if err != nil {
		return false
	}
	defer f.Close()
	return hasHDF5Signature(f)
}

func hasHDF5Signature(f io.ReaderAt) bool {
	start := make([]byte, len(hdf5Signature))
	for at := int64(0); ; at = max(2*at, 512) {
		if _, err := f.ReadAt(start, at); err != nil {
			return false
		}
		if string(start) == hdf5Signature {
			return true
		}
	}
}

// cachedSchema returns the schema that arg caches, if arg is a data file.
func cachedSchema(ctx context.Context, arg string) (source spec.Source, isData bool, err error) {
	if !isDataFile(arg) {
		return spec.Source{}, false, nil
	}
	cached, err := cachedNamespaces(ctx, arg)
	return spec.Cached(location(arg).String(), cached...), true, err
}

func cachedNamespaces(ctx context.Context, dataFile string) ([]spec.CachedNamespace, error) {
	at := location(dataFile)
	file, err := at.Open(ctx)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	cached, err := fileschema.Cache(ctx, file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", at, err)
	}
	return cached, nil
}

// findObject returns the group or dataset that a user's path leads to.
func findObject(ctx context.Context, r driver.Reader, path string) (realPath string, n *driver.Node, err error) {
	realPath, n, err = filetree.Resolve(ctx, r, path)
	if !errors.Is(err, fs.ErrNotExist) {
		return realPath, n, err
	}
	// Name the first step that fails, and what there is instead.
	for at := "/" + strings.Trim(path, "/"); at != "/"; {
		var name string
		at, name = filetree.Split(at)
		parent, group, parentErr := filetree.Resolve(ctx, r, at)
		if parentErr != nil {
			continue
		}
		if group.Kind != driver.Group {
			return "", nil, missingError(at + " is a dataset, and has no members")
		}
		names, _ := r.List(ctx, parent) // only for the hint
		if slices.Contains(names, name) {
			return "", nil, missingError(fmt.Sprintf("%s is a link that leads nowhere: %v", filetree.Join(at, name), err))
		}
		return "", nil, missingError(fmt.Sprintf("%s has no member %q; it has %s", at, name, someOf(names)))
	}
	return "", nil, err
}

// missingError is an [fs.ErrNotExist] in other words.
type missingError string

func (e missingError) Error() string { return string(e) }
func (missingError) Unwrap() error   { return fs.ErrNotExist }

func someOf(names []string) string {
	const most = 12
	switch {
	case len(names) == 0:
		return "none"
	case len(names) > most:
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
