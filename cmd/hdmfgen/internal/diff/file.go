package diff

import (
	"cmp"
	"context"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
)

// file is one of the two, seen as Zarr would have it: an object with several hard
// links is under the first of its names, and the others are soft links to that.
type file struct {
	driver.Reader
	// other is the file that it is compared with. A name that is a soft link there comes last.
	other driver.Reader
	// schemaGroup holds the cached schema, or is "".
	schemaGroup string
	// firstNames is by ID. It is nil until an object with several names is met.
	firstNames map[string]string
	homes      map[string]string
}

func newFile(ctx context.Context, r, other driver.Reader) *file {
	group, _ := filetree.SchemaGroup(ctx, r) // the comparison meets the same error
	return &file{Reader: r, other: other, schemaGroup: group, homes: map[string]string{}}
}

func (f *file) node(ctx context.Context, path string) (*driver.Node, error) {
	n, err := f.Node(ctx, path)
	if err != nil {
		return nil, err
	}
	if first := f.firstName(ctx, path, n); first != path {
		return &driver.Node{Kind: driver.SoftLink, Target: first}, nil
	}
	return n, nil
}

// firstName returns that of the object n, which is at path.
func (f *file) firstName(ctx context.Context, path string, n *driver.Node) string {
	if n.ID != "" && f.firstNames == nil {
		f.firstNames = map[string]string{}
		for later := f.findFirstNames(ctx, "/", false); len(later) > 0; later = later[1:] {
			later = append(later, f.findFirstNames(ctx, later[0], true)...)
		}
	}
	return cmp.Or(f.firstNames[n.ID], path)
}

// findFirstNames names the objects from path down, and returns the names that must wait
// for all others. It passes over what it cannot read, which the comparison will report.
func (f *file) findFirstNames(ctx context.Context, path string, hasWaited bool) (later []string) {
	n, err := f.Node(ctx, path)
	if err != nil || f.firstNames[n.ID] != "" {
		return nil
	}
	if n.ID != "" {
		if twin, err := f.other.Node(ctx, path); err == nil && twin.Kind == driver.SoftLink && !hasWaited {
			return []string{path}
		}
		f.firstNames[n.ID] = path
	}
	if n.Kind == driver.Group {
		names, _ := f.List(ctx, path)
		for _, name := range names {
			later = append(later, f.findFirstNames(ctx, filetree.Join(path, name), false)...)
		}
	}
	return later
}

// home returns where the object that path leads to is stored, or else path.
func (f *file) home(ctx context.Context, path string) string {
	if known, ok := f.homes[path]; ok {
		return known
	}
	at := "/"
	for name := range strings.SplitSeq(path, "/") {
		resolved, n, err := filetree.Resolve(ctx, f.Reader, filetree.Join(at, name))
		if err != nil {
			at = path
			break
		}
		at = f.firstName(ctx, resolved, n)
	}
	f.homes[path] = at
	return at
}

// withHomes returns d, which has the type t, with the home of each reference's target.
func (f *file) withHomes(ctx context.Context, t dtype.Type, d driver.Data) driver.Data {
	return filetree.MapReferences(t, d, func(path string) string { return f.home(ctx, path) })
}

func (f *file) isSchemaSource(path string) bool {
	return f.schemaGroup != "" && strings.HasPrefix(path, f.schemaGroup+"/")
}
