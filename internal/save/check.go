package save

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/internal/elem"
	"github.com/hdmfgen/hdmfgen/internal/graph"
	"github.com/hdmfgen/hdmfgen/runtime/check"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// at returns the item at path, or else the file to ask, where path is in a stub.
func (p *plan) at(path string) (*item, driver.Reader, error) {
	if it := p.byPath[path]; it != nil && !it.stub {
		if it.node.Kind == driver.HardLink {
			return it.target, nil, nil
		}
		return it, nil, nil
	}
	for outer := path; outer != "/"; outer, _ = filetree.Split(outer) {
		switch it := p.byPath[outer]; {
		case it == nil:
			continue
		case it.stub:
			return nil, p.file.Reader(), nil
		case it.node.Kind == driver.HardLink:
			return p.at(strings.TrimSuffix(it.target.path, "/") + path[len(outer):])
		}
		break
	}
	return nil, nil, fmt.Errorf("%s: %w", path, fs.ErrNotExist)
}

// Node implements driver.Reader.
func (p *plan) Node(ctx context.Context, path string) (*driver.Node, error) {
	it, stored, err := p.at(path)
	if stored != nil {
		return stored.Node(ctx, path)
	} else if err != nil {
		return nil, err
	}
	if it.aliased {
		n := it.node
		n.ID = "plan " + it.path
		return &n, nil
	}
	return &it.node, nil
}

// List implements driver.Reader.
func (p *plan) List(ctx context.Context, path string) ([]string, error) {
	it, stored, err := p.at(path)
	if stored != nil {
		return stored.List(ctx, path)
	} else if err != nil {
		return nil, err
	}
	return it.names(), nil
}

// Read implements driver.Reader.
func (p *plan) Read(ctx context.Context, path string, box driver.Box, dst driver.Data) error {
	it, stored, err := p.at(path)
	if stored != nil {
		return stored.Read(ctx, path, box, dst)
	} else if err != nil {
		return err
	}
	return it.read(ctx, box, dst)
}

// read reads a dataset's elements in the type that they are to be stored in.
func (it *item) read(ctx context.Context, box driver.Box, dst driver.Data) error {
	c := it.contents
	if c == nil {
		c = it.from.Contents()
	}
	if c.Type.Equal(it.node.Type) {
		return c.Read(ctx, box, dst)
	}
	d := driver.NewData(c.Type, box.Len())
	err := c.Read(ctx, box, d)
	if err == nil {
		d, err = it.recode(d)
	}
	if err == nil {
		dst.CopyFrom(d)
	}
	return err
}

// recode turns elements of the contents into the type that they are stored in.
func (it *item) recode(d driver.Data) (driver.Data, error) {
	d, err := elem.Recode(d, it.contents.Type, it.node.Type, false)
	if err == nil {
		err = elem.CheckText(d, it.node.Type)
	}
	if err != nil {
		return d, fmt.Errorf("%s: %w", it.path, err)
	}
	return d, nil
}

// check returns the faults of the plan and what the validator finds in the
// items that enter accepts, or in all if that is nil.
func (p *plan) check(enter func(*item) bool) ([]check.Finding, error) {
	o := check.Options{Lookup: p.lookup, TypeKey: p.typeKey}
	if enter != nil {
		o.Enter = func(path string) bool { return p.byPath[path] != nil && enter(p.byPath[path]) }
	}
	found, err := check.File(p.ctx, p, o)
	if err != nil {
		return nil, err
	}
	found = slices.DeleteFunc(found, func(f check.Finding) bool { return slices.Contains(p.Allowed, f.Rule) || f.Pending && p.recording })
	if err := p.excuse(found); err != nil {
		return nil, err
	}
	type place struct{ path, attr string }
	var all []check.Finding
	faulty := map[place]bool{}
	for _, f := range p.faults {
		if f.Path = f.item.where(); f.member != "" {
			f.Path = filetree.Join(f.Path, f.member)
		}
		all, faulty[place{f.Path, f.Attr}] = append(all, f.Finding), true
	}
	// What stands in for a faulty value is not worth a second message.
	found = slices.DeleteFunc(found, func(f check.Finding) bool { return faulty[place{f.Path, f.Attr}] })
	return append(all, found...), p.err
}

func (p *plan) lookup(namespace, name string) *schema.Type {
	t := p.schema.Lookup(namespace, name)
	for _, source := range p.sources {
		if t == nil {
			var err error
			t, err = source.Lookup(p.ctx, namespace, name)
			p.ok(err)
		}
	}
	return t
}

// excuse makes warnings of the violations that their source has too.
func (p *plan) excuse(found []check.Finding) error {
	for _, source := range p.sources {
		// Each violation under the path that it would have in the source.
		suspects, enter := map[check.Finding][]*check.Finding{}, map[string]bool{"/": true}
		for i := range found {
			f := &found[i]
			path, ok := p.sourcePath(source, f.Path)
			if f.Warning || !ok {
				continue
			}
			key := check.Finding{Path: path, Attr: f.Attr, Rule: f.Rule}
			suspects[key] = append(suspects[key], f)
			for ; !enter[path]; path, _ = filetree.Split(path) {
				enter[path] = true
			}
		}
		if len(suspects) == 0 {
			continue
		}
		old, err := check.File(p.ctx, source.Reader(), check.Options{
			Lookup: p.lookup, TypeKey: source.TypeKey(), Enter: func(path string) bool { return enter[path] },
		})
		if err != nil {
			return err
		}
		for _, was := range old {
			for _, f := range suspects[check.Finding{Path: was.Path, Attr: was.Attr, Rule: was.Rule}] {
				// A message may hold paths, so it counts only where nothing moved.
				f.Warning = f.Warning || f.Message == was.Message || f.Path != was.Path || f.Rule == check.Reference && p.wasDangling(source, was)
			}
		}
	}
	return nil
}

// wasDangling reports whether a finding is about a stored reference that leads
// nowhere. Its message has the path in the source, which the plan has lost.
func (p *plan) wasDangling(source *graph.File, f check.Finding) bool {
	e, err := source.Root().Find(p.ctx, f.Path)
	if err != nil || e.Node().Attr(f.Attr) == nil {
		return false
	}
	return slices.ContainsFunc(e.Node().Attr(f.Attr).Data.Strings, func(ref string) bool {
		_, err := source.Root().Find(p.ctx, ref)
		return err != nil
	})
}

// sourcePath returns the path in source that a path of the plan continues.
func (p *plan) sourcePath(source *graph.File, path string) (string, bool) {
	for outer := path; ; outer, _ = filetree.Split(outer) {
		it := p.byPath[outer]
		switch {
		case it == nil && outer != "/":
			continue
		case it.stub:
			return path, source == p.file
		case it.from == nil || it.from.File != source:
			return "", false
		case outer == path:
			return it.from.Path(), true
		}
		return filetree.Join(it.from.Path(), strings.TrimPrefix(path[len(outer):], "/")), true
	}
}

// violations returns an error if any finding is more than a warning.
func violations(found []check.Finding) error {
	found = slices.DeleteFunc(slices.Clone(found), func(f check.Finding) bool { return f.Warning })
	if len(found) == 0 {
		return nil
	}
	return graph.Report(found)
}
