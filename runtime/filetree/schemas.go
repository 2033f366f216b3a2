package filetree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/schema"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
)

const (
	// SchemaAttr is the root attribute that leads to the cache.
	SchemaAttr = ".specloc"
	// DefaultSchemaGroup is where every known writer puts the cache.
	DefaultSchemaGroup = "/specifications"

	// maxDepth is how far below a version's group sources are looked for.
	maxDepth = 4
	// maxFixedSize bounds a source stored as a string of fixed length.
	maxFixedSize = 64 << 20
)

// Schema is one cached namespace.
type Schema struct {
	Name, Version string
	// Sources maps a path below the version's group to the JSON stored there.
	Sources map[string]string
}

// SchemaGroup returns the path of the group that holds the cache, or "".
func SchemaGroup(ctx context.Context, r driver.Reader) (string, error) {
	root, err := r.Node(ctx, "/")
	if err != nil {
		return "", err
	}
	places := []string{DefaultSchemaGroup}
	if a := root.Attr(SchemaAttr); a != nil && len(a.Data.Strings) == 1 {
		places = []string{a.Data.Strings[0], DefaultSchemaGroup}
	}
	for _, place := range places {
		path, n, err := Resolve(ctx, r, place)
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return "", fmt.Errorf("cached schema: %w", err)
		case n.Kind == driver.Group && path != "/":
			return path, nil
		}
	}
	return "", nil
}

// SchemaVersions returns the version of each cached namespace: the newest, where the
// file has several.
func SchemaVersions(ctx context.Context, r driver.Reader) (map[string]string, error) {
	_, versions, err := index(ctx, r)
	return versions, err
}

func index(ctx context.Context, r driver.Reader) (root string, versions map[string]string, err error) {
	root, err = SchemaGroup(ctx, r)
	if root == "" {
		return "", nil, err
	}
	names, err := subgroups(ctx, r, root)
	if err != nil {
		return "", nil, err
	}
	versions = map[string]string{}
	for _, name := range names {
		found, err := subgroups(ctx, r, Join(root, name))
		if err != nil {
			return "", nil, err
		}
		if len(found) > 0 {
			versions[name] = slices.MaxFunc(found, schema.CompareVersions)
		}
	}
	return root, versions, nil
}

func subgroups(ctx context.Context, r driver.Reader, path string) (groups []string, err error) {
	names, err := r.List(ctx, path)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		n, err := r.Node(ctx, Join(path, name))
		if err != nil {
			return nil, err
		}
		if n.Kind == driver.Group {
			groups = append(groups, name)
		}
	}
	return groups, nil
}

// Schemas returns the namespaces that SchemaVersions lists, sorted by name.
func Schemas(ctx context.Context, r driver.Reader) ([]Schema, error) {
	root, versions, err := index(ctx, r)
	if err != nil {
		return nil, err
	}
	var namespaces []Schema
	for _, name := range slices.Sorted(maps.Keys(versions)) {
		ns := Schema{Name: name, Version: versions[name], Sources: map[string]string{}}
		if err := ns.read(ctx, r, root+"/"+name+"/"+ns.Version, ""); err != nil {
			return nil, fmt.Errorf("cached schema: %w", err)
		}
		namespaces = append(namespaces, ns)
	}
	return namespaces, nil
}

// read adds the sources in the group at path, under their names after prefix.
func (ns Schema) read(ctx context.Context, r driver.Reader, path, prefix string) error {
	names, err := r.List(ctx, path)
	if err != nil {
		return err
	}
	for _, name := range names {
		child := Join(path, name)
		n, err := r.Node(ctx, child)
		switch {
		case err != nil:
		case n.Kind == driver.Group && strings.Count(prefix, "/") < maxDepth:
			err = ns.read(ctx, r, child, prefix+name+"/")
		case isOneString(n) && n.Type.Size > maxFixedSize:
			err = fmt.Errorf("%s is larger than the limit of %d MiB", child, maxFixedSize>>20)
		case isOneString(n):
			text := driver.NewData(n.Type, 1)
			err = r.Read(ctx, child, driver.Whole(n.Shape), text)
			ns.Sources[prefix+name] = text.Strings[0]
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func isOneString(n *driver.Node) bool {
	return n.Kind == driver.Dataset && !n.Null && !slices.ContainsFunc(n.Shape, func(length int) bool { return length != 1 }) && n.Type.Kind.IsString()
}
