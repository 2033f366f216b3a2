package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/check"
	"github.com/hdmfgen/hdmfgen/runtime/check/pynwb"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/filetree/upgrade"
	"github.com/hdmfgen/hdmfgen/spec"
	"github.com/hdmfgen/hdmfgen/spec/fileschema"
	"github.com/hdmfgen/hdmfgen/spec/validate"
)

// upgrader moves a copy to a newer version of its schema. A nil one does nothing.
type upgrader struct {
	*upgrade.Plan
	schema *fileschema.Schema
}

// planUpgrade returns the upgrade of src to the newer schema, if src is valid
// there. That is known before anything is copied.
func (f convertFlags) planUpgrade(ctx context.Context, from string, src driver.File, stderr io.Writer) (*upgrader, error) {
	given, err := f.newerSchema(ctx)
	if err != nil {
		return nil, err
	}
	u, err := newUpgrader(ctx, src, given)
	if err != nil {
		return nil, err
	}
	at := relabelled{f.location(from), u}
	report, err := validate.File(ctx, at, validate.Options{Include: given, External: externalFilesOf(from)})
	if err != nil {
		return nil, err
	}
	valid := report.Valid()
	for _, finding := range report.Findings {
		// Of the warnings, this is the one that an upgrade can bring about.
		if !finding.Warning || finding.Rule == check.Unknown && valid {
			fmt.Fprintln(stderr, printable(at.String()+":"+finding.String()))
		}
	}
	if !valid {
		return nil, fmt.Errorf("it is not valid in %s", versionList(report.Namespaces))
	}
	if len(u.Namespaces) == 0 {
		fmt.Fprintln(stderr, printable(fmt.Sprintf("hdmfgen: warning: %s already has %s", at, versionList(u.Cached))))
	}
	return u, nil
}

// newerSchema returns what -I names, or else the schema of the project.
func (f convertFlags) newerSchema(ctx context.Context) (given []spec.Source, err error) {
	for _, path := range f.include {
		source, err := schemaSource(ctx, path)
		if err != nil {
			return nil, err
		}
		given = append(given, source)
	}
	if given != nil {
		return given, nil
	}
	t, err := new(schemaFlags).target(nil)
	if errors.As(err, new(usageError)) {
		return nil, usagef("outside a project, -I says where the newer schema is")
	} else if err != nil {
		return nil, err
	}
	schema, _, err := t.load(ctx)
	if err != nil {
		return nil, err
	}
	cached := make([]spec.CachedNamespace, len(schema.Namespaces))
	for i, ns := range schema.Namespaces {
		cached[i] = ns.Cache()
	}
	return []spec.Source{spec.Cached("the project's schema", cached...)}, nil
}

func newUpgrader(ctx context.Context, src driver.Reader, given []spec.Source) (*upgrader, error) {
	root, err := src.Node(ctx, "/")
	if err != nil {
		return nil, err
	}
	cached, err := fileschema.Cache(ctx, src)
	if err != nil {
		return nil, err
	}
	u := &upgrader{schema: fileschema.Load("cached schema", cached, given, root.Text("namespace"))}
	if err := u.schema.Faults.Err(); err != nil {
		return nil, err
	}
	if u.Plan, err = upgrade.New(ctx, src, u.schema.Given()); err != nil || len(u.Namespaces) == 0 {
		return u, err
	}
	return u, u.Relabel(ctx, src, u.schema.Lookup)
}

// relabel gives a copy of a Node its new attributes.
func (u *upgrader) relabel(path string, n *driver.Node) {
	if u == nil {
		return
	}
	for _, a := range u.Labels[path] {
		n.Attrs = append(slices.DeleteFunc(slices.Clone(n.Attrs), func(old driver.Attr) bool { return old.Name == a.Name }), a)
	}
}

// recache puts the new versions in the cached schema of dst, in place of the old.
func (u *upgrader) recache(ctx context.Context, dst driver.File) error {
	if u == nil || len(u.Namespaces) == 0 {
		return nil
	}
	found, err := filetree.SchemaGroup(ctx, dst)
	group := cmp.Or(found, filetree.DefaultSchemaGroup)
	for _, ns := range u.Namespaces {
		if _, absent := dst.Node(ctx, filetree.Join(group, ns.Name)); err == nil && absent == nil {
			err = dst.Remove(ctx, filetree.Join(group, ns.Name))
		}
		sources := u.schema.Cache(ns.Name).Sources
		for _, name := range slices.Sorted(maps.Keys(sources)) {
			if err == nil {
				err = writeText(ctx, dst, group+"/"+ns.Name+"/"+ns.Version+"/"+name, sources[name])
			}
		}
	}
	if err != nil || found != "" {
		return err
	}
	return dst.SetAttrs(ctx, "/", []driver.Attr{{Name: filetree.SchemaAttr, Type: dtype.Type{Kind: dtype.Reference}, Data: driver.Data{Strings: []string{group}}}})
}

// writeText makes a dataset of one string, and the groups on the way to it.
func writeText(ctx context.Context, dst driver.File, path, text string) error {
	for end := 1; end < len(path); end++ {
		if path[end] != '/' {
			continue
		}
		if err := dst.Make(ctx, path[:end], &driver.Node{Kind: driver.Group}); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	if err := dst.Make(ctx, path, &driver.Node{Kind: driver.Dataset, Type: dtype.Type{Kind: dtype.Text, UTF8: true}}); err != nil {
		return err
	}
	return dst.Write(ctx, path, driver.Box{}, driver.Data{Strings: []string{text}})
}

// relabelled is a file that reads as if it had the labels of an upgrade.
type relabelled struct {
	driver.Location
	upgrader *upgrader
}

func (r relabelled) Open(ctx context.Context) (driver.File, error) {
	file, err := r.Location.Open(ctx)
	if err != nil {
		return nil, err
	}
	seen := relabelledFile{file, r.upgrader}
	if inHDF5, ok := file.(pynwb.HDF5File); ok { // to which more rules apply
		return struct {
			relabelledFile
			pynwb.HDF5File
		}{seen, inHDF5}, nil
	}
	return seen, nil
}

type relabelledFile struct {
	driver.File
	upgrader *upgrader
}

func (f relabelledFile) Node(ctx context.Context, path string) (*driver.Node, error) {
	n, err := f.File.Node(ctx, path)
	if err == nil {
		n = new(*n)
		f.upgrader.relabel(path, n)
	}
	return n, err
}
