package hdf5

// The sources of a virtual dataset are looked for only beside the file and
// below, since a name could lead to anything on this machine or its network.

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/internal/contract"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/local"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/reader"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

var errNotBeside = fmt.Errorf("%w: sources are looked for only beside the file and below", errors.ErrUnsupported)

// relativeName returns the path, with slashes, that name has from the folder of
// the file that gives it. Of an absolute name that is the last part, which is
// also where libhdf5 looks once files have moved.
func relativeName(name string) (string, error) {
	name = strings.ReplaceAll(name, `\`, "/")
	if path.IsAbs(name) || len(name) > 2 && name[1:3] == ":/" {
		name = path.Base(name)
	}
	if !filepath.IsLocal(name) {
		return "", errNotBeside
	}
	return path.Clean(name), nil
}

// onDisk is a file of this machine, as a reader.Place.
type onDisk struct {
	// folder is the absolute one of the file that the user has named.
	folder string
	// path is as the user gave it, or for a source relative to folder.
	path     string
	isSource bool
}

func (p onDisk) String() string { return p.path }

func (p onDisk) Source(ctx context.Context) (wire.Source, error) {
	if !p.isSource {
		return local.OpenSource(ctx, os.OpenFile, p.path)
	}
	root, err := os.OpenRoot(p.folder) // out of which no symbolic link leads
	if err != nil {
		return nil, contract.Cause(err)
	}
	defer root.Close()
	return local.OpenSource(ctx, root.OpenFile, p.path)
}

func (p onDisk) Beside(name string) (reader.Place, error) {
	if below, err := filepath.Rel(p.folder, name); err == nil && filepath.IsLocal(below) {
		return onDisk{p.folder, below, true}, nil
	}
	name, err := relativeName(name)
	if p.isSource {
		name = filepath.Join(filepath.Dir(p.path), name)
	}
	return onDisk{p.folder, name, true}, err
}
