package save

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/internal/elem"
	"github.com/hdmfgen/hdmfgen/runtime/internal/graph"
)

// resolve turns every link and reference into a path of the file to be.
func (p *plan) resolve() {
	for _, d := range p.drafts {
		if d.isLink() {
			p.resolveLink(d)
		}
	}
	for _, d := range slices.Concat(p.drafts, p.merged) {
		if d.isLink() {
			p.keepSpelling(d)
		}
		for i := range d.node.Attrs {
			if a := &d.node.Attrs[i]; a.Type.Contains(dtype.Reference) {
				a.Data = p.mapReferences(referrer{d, a.Name, &p.refs, fileOf(d.from)}, a.Type, a.Data)
			}
		}
		if d.node.Kind == driver.Dataset && d.node.Type.Contains(dtype.Reference) && d.target == nil && !d.node.Null {
			p.resolveContents(d)
		}
	}
	for _, d := range p.merged {
		p.merge(d)
	}
}

// homeOf returns the path of an object in the file to be or "", and its draft if
// it has one.
func (p *plan) homeOf(o graph.Object) (string, *draft) {
	s := graph.StateOf(o)
	if d := p.objects[s]; d != nil && d.path != "" {
		return d.path, d
	}
	switch origin := s.Origin(); {
	case origin.Entry == nil || origin.Copy:
	case p.byEntry[origin.Entry] != nil:
		return p.byEntry[origin.Entry].path, p.byEntry[origin.Entry]
	case p.unmoved(origin.Entry.File) && origin.Entry.Gone() == nil:
		return origin.Entry.Path(), nil
	}
	return "", nil
}

// unmoved reports whether every path in file stays as it is.
func (p *plan) unmoved(file *graph.File) bool { return p.partial() && file == p.file }

func (p *plan) resolveLink(d *draft) {
	switch {
	case d.linked != nil:
		if d.node.Target, d.target = p.homeOf(d.linked); d.node.Target == "" {
			p.linkOutside(d)
		}
	case d.target == nil && d.node.Kind == driver.SoftLink && !p.unmoved(d.from.File):
		if d.target = p.successor(d.from.File, d.node.Target); d.target == nil {
			d.node.Target = p.mapPath(referrer{draft: d, file: d.from.File}, d.node.Target)
		}
	}
	if d.target != nil {
		d.node.Target = d.target.path
	}
}

// successor returns the draft that continues what a path of file leads to, by
// whatever links, or nil.
func (p *plan) successor(file *graph.File, path string) *draft {
	e, err := file.Find(p.ctx, path)
	if _, dead := errors.AsType[*graph.DeadEnd](err); dead || !p.ok(err) || e.File != file {
		return nil
	}
	return p.byEntry[e]
}

// leadsTo returns the path of the plan's object that path leads to, and whether
// that is target.
func (p *plan) leadsTo(path string, target *draft) (string, bool) {
	path, _, err := filetree.Resolve(p.ctx, p, path)
	if err != nil {
		return "", false
	}
	d, _, _ := p.at(path)
	return path, d == target
}

// linkOutside makes an external link of one whose target is in another file.
func (p *plan) linkOutside(d *draft) {
	origin := graph.StateOf(d.linked).Origin()
	if e := origin.Entry; d.outside && e != nil && !origin.Copy && e.File != fileOf(p.root.from) {
		d.node = driver.Node{Kind: driver.ExternalLink, Target: e.Path(), TargetFile: relative(p.location, e.File.Location.String())}
		return
	}
	p.fault(d, "", "", ruleUnplaced, "the link leads to an object of type %s that is not placed in the file", d.linked.HDMFType().Name)
	d.node.Target = "/"
}

// relative returns how the file at location names the file other. A relative name
// lets the two be moved together.
func relative(location, other string) string {
	if strings.Contains(other, "://") {
		return other
	}
	from, err1 := filepath.Abs(filepath.Dir(location))
	to, err2 := filepath.Abs(other)
	if rel, err := filepath.Rel(from, to); errors.Join(err1, err2, err) == nil {
		return filepath.ToSlash(rel)
	}
	return other
}

// keepSpelling restores a stored link's own way to its target, which may be
// through other links, where that still leads there.
func (p *plan) keepSpelling(d *draft) {
	if d.target == nil || d.from == nil || d.from.Node().Kind != driver.SoftLink {
		return
	}
	spelling, ok := p.remap(d.from.File, d.from.Node().Target)
	if !ok || spelling == d.node.Target {
		return
	}
	d.node.Target = spelling
	if _, ok := p.leadsTo(d.path, d.target); !ok {
		d.node.Target = d.target.path
	}
}

// remap returns the new path of what is at path in file: that of the longest
// part of it that has a place, with the rest added.
func (p *plan) remap(file *graph.File, path string) (mapped string, ok bool) {
	e, rest := file.Root(), strings.Trim(path, "/")
	for e != nil {
		if d := p.byEntry[e]; d != nil {
			mapped, ok = d.path, true
			if rest != "" {
				mapped = filetree.Join(mapped, rest)
			}
		}
		var name string
		name, rest, _ = strings.Cut(rest, "/")
		e = e.Peek(name)
	}
	return mapped, ok
}

// referrer is a link, an attribute or, if attr is "", the contents of a dataset.
// Its references are tokens of refs, or paths in file.
type referrer struct {
	draft *draft
	attr  string
	refs  *elem.Refs
	file  *graph.File
}

func (p *plan) mapPath(r referrer, path string) string {
	mapped, ok := p.remap(r.file, path)
	if !ok {
		p.fault(r.draft, "", r.attr, ruleUnplaced, "it leads to %s in %s, which is not placed in the file", path, r.file.Location)
		return "/"
	}
	return mapped
}

// mapReferences resolves the references in data, which has the type t.
func (p *plan) mapReferences(r referrer, t dtype.Type, data driver.Data) driver.Data {
	paths := map[string]string{}
	return filetree.MapReferences(t, data, func(ref string) string {
		path, known := paths[ref]
		if known {
			return path
		}
		path = p.mapReference(r, ref)
		paths[ref] = path
		if target := p.byPath[path]; target != nil && target.kept == nil && !slices.Contains(r.draft.stale, r.attr) {
			r.draft.stale = append(r.draft.stale, r.attr)
		}
		return path
	})
}

func (p *plan) mapReference(r referrer, ref string) string {
	object, known := r.refs.Object(ref)
	if !known && r.file == nil && r.attr == "" {
		var err error
		object, err = r.draft.contents.Object(p.ctx, ref)
		known = p.ok(err)
	}
	switch target := object.(type) {
	case *draft:
		return target.path
	case graph.Object:
		if known {
			path, _ := p.homeOf(target)
			if path == "" {
				p.fault(r.draft, "", r.attr, ruleUnplaced, "it refers to an object of type %s that is not placed in the file", target.HDMFType().Name)
			}
			return path
		}
	}
	switch {
	case r.file == nil:
		return ""
	case p.unmoved(r.file):
		return ref
	}
	if target := p.successor(r.file, ref); target != nil {
		// Of several hard links, the one that it names may still do.
		if spelling, _ := p.remap(r.file, ref); spelling != target.path && spelling != "" {
			if resolved, ok := p.leadsTo(spelling, target); ok {
				return resolved
			}
		}
		return target.path
	}
	// A reference cannot lead to a link, so it goes to the object.
	resolved, _, err := filetree.Resolve(p.ctx, p, p.mapPath(r, ref))
	if errors.Is(err, fs.ErrNotExist) {
		return driver.Dangling
	}
	p.ok(err)
	return resolved
}

// resolveContents replaces a dataset of references by one that holds new paths.
// That takes it into memory, unless the stored rows are sure to stay right.
func (p *plan) resolveContents(d *draft) {
	staysRight := p.partial() && d.kept != nil
	if d.contents == nil {
		if staysRight {
			return
		}
		d.contents = d.from.Contents()
		d.lent = d.contents
	}
	c := *d.contents
	r := referrer{draft: d, refs: c.Refs}
	if dataset, ok := c.Root().(graph.Dataset); ok {
		r.file = dataset.Entry.File
	}
	if !staysRight {
		all, err := c.All(p.ctx)
		if !p.ok(err) {
			return
		}
		c.Tail, c.Source, c.Stored = all, nil, 0
	}
	before := c.Tail
	c.Tail, d.contents = p.mapReferences(r, c.Type, c.Tail), &c
	if d.kept == nil || c.Source != nil || d.overwrite {
		return
	}
	stored := d.lent.Stored * c.RowLen()
	d.overwrite = slices.Contains(d.stale, "") || !elem.Equal(before.Slice(c.Type, 0, stored), c.Tail.Slice(c.Type, 0, stored))
	if !d.overwrite {
		c.Source, c.Stored, c.Tail = d.lent.Source, d.lent.Stored, c.Tail.Slice(c.Type, stored, c.Tail.Len(c.Type))
	}
}

// merge gives the attributes of a dataset that became a link to its target. One
// that either has removed is gone from both.
func (p *plan) merge(d *draft) {
	if d.from != nil && d.from == d.target.from {
		for _, a := range d.from.Node().Attrs {
			if d.node.Attr(a.Name) == nil || d.target.node.Attr(a.Name) == nil {
				d.removeAttr(a.Name)
				d.target.removeAttr(a.Name)
			}
		}
	}
	for _, a := range d.node.Attrs {
		switch own := d.target.node.Attr(a.Name); {
		case own == nil:
			d.target.setAttr(a)
		case !agree(&a, own):
			p.fault(d, "", a.Name, ruleShared, "the dataset is shared with %s, which gives this attribute another value", d.target.path)
		}
	}
}
