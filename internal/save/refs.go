package save

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/internal/array"
	"github.com/hdmfgen/hdmfgen/internal/elem"
	"github.com/hdmfgen/hdmfgen/internal/graph"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
)

// resolve turns every link and reference into a path of the new file.
func (p *plan) resolve() error {
	for _, it := range p.items {
		if it.isLink() {
			p.resolveLink(it)
		}
	}
	for _, it := range slices.Concat(p.items, p.merged) {
		if it.isLink() {
			p.keepSpelling(it)
		}
		for i := range it.node.Attrs {
			if a := &it.node.Attrs[i]; a.Type.Contains(dtype.Reference) {
				a.Data = p.mapReferences(it, a.Name, a.Type, a.Data, &p.refs, fileOf(it.from))
			}
		}
		if it.node.Kind == driver.Dataset && it.node.Type.Contains(dtype.Reference) && it.target == nil && !it.node.Null {
			p.resolveContents(it)
		}
	}
	for _, it := range p.merged {
		p.merge(it)
	}
	return p.err
}

func fileOf(e *graph.Entry) *graph.File {
	if e == nil {
		return nil
	}
	return e.File
}

// placeOf returns the item of an object that has a path, or nil.
func (p *plan) placeOf(s *graph.State) *item {
	if it := p.objects[s]; it != nil && it.path != "" {
		return it
	}
	if origin := s.Origin(); !origin.Copy {
		return p.byEntry[origin.Entry]
	}
	return nil
}

func (p *plan) resolveLink(it *item) {
	if it.linked != nil {
		if it.target = p.placeOf(it.linked); it.target == nil {
			p.linkOutside(it)
			return
		}
	}
	if it.target == nil && it.node.Kind == driver.SoftLink {
		it.target = p.successor(it.from.File, it.node.Target)
	}
	if it.target != nil {
		it.node.Target = it.target.path
	} else if it.node.Kind == driver.SoftLink {
		it.node.Target = p.mapPath(it, "", it.from.File, it.node.Target)
	}
}

// successor returns the item that continues what a path of file leads to, by
// whatever links, or nil.
func (p *plan) successor(file *graph.File, path string) *item {
	if p.lazy { // Nothing moves.
		return nil
	}
	e, err := file.Root().Find(p.ctx, path)
	if _, dead := errors.AsType[*graph.DeadEnd](err); dead || !p.ok(err) || e.File != file {
		return nil
	}
	return p.byEntry[e]
}

// leadsTo returns the path of the plan's object that path leads to, and whether
// that is target.
func (p *plan) leadsTo(path string, target *item) (string, bool) {
	path, _, err := filetree.Resolve(p.ctx, p, path)
	if err != nil {
		return "", false
	}
	it, _, _ := p.at(path)
	return path, it == target
}

// linkOutside makes an external link of one whose target is in another file.
func (p *plan) linkOutside(it *item) {
	origin := it.linked.Origin()
	if e := origin.Entry; it.outside && e != nil && !origin.Copy && e.File != fileOf(p.root.from) {
		it.node = driver.Node{Kind: driver.ExternalLink, Target: e.Path(), TargetFile: relative(p.place, e.File.Location.String())}
		return
	}
	p.fault(it, "", "", ruleUnplaced, "the link leads to a %s that is not placed in the file", it.linked.Type().Name)
	it.node.Target = "/"
}

// relative returns how the file at place names the file other. A relative name
// lets the two be moved together.
func relative(place, other string) string {
	if strings.Contains(other, "://") {
		return other
	}
	from, err1 := filepath.Abs(filepath.Dir(place))
	to, err2 := filepath.Abs(other)
	if rel, err := filepath.Rel(from, to); errors.Join(err1, err2, err) == nil {
		return filepath.ToSlash(rel)
	}
	return other
}

// keepSpelling restores a stored link's own way to its target, which may be
// through other links, where that still leads there.
func (p *plan) keepSpelling(it *item) {
	if it.target == nil || it.from == nil || it.from.Node().Kind != driver.SoftLink {
		return
	}
	spelling, ok := p.remap(it.from.File, it.from.Node().Target)
	if !ok || spelling == it.node.Target {
		return
	}
	it.node.Target = spelling
	if _, ok := p.leadsTo(it.path, it.target); !ok {
		it.node.Target = it.target.path
	}
}

// remap returns the new path of what is at path in file: that of the longest
// part of it that has a place, with the rest added.
func (p *plan) remap(file *graph.File, path string) (mapped string, ok bool) {
	e, rest := file.Root(), strings.Trim(path, "/")
	for e != nil {
		if it := p.byEntry[e]; it != nil {
			if mapped, ok = it.path, true; rest != "" {
				mapped = filetree.Join(mapped, rest)
			}
		}
		var name string
		name, rest, _ = strings.Cut(rest, "/")
		e = e.Peek(name)
	}
	return mapped, ok
}

func (p *plan) mapPath(it *item, attr string, file *graph.File, path string) string {
	mapped, ok := p.remap(file, path)
	if !ok {
		p.fault(it, "", attr, ruleUnplaced, "it leads to %s in %s, which is not placed in the file", path, file.Location)
		return "/"
	}
	return mapped
}

// mapReferences resolves the tokens of refs, and the paths of file, in d. They
// belong to an attribute of it, or to its contents if attr is "".
func (p *plan) mapReferences(it *item, attr string, t dtype.Type, d driver.Data, refs *elem.Refs, file *graph.File) driver.Data {
	seen := map[string]string{}
	return filetree.MapReferences(t, d, func(ref string) string {
		path, known := seen[ref]
		if !known {
			path = p.mapReference(it, attr, ref, refs, file)
			seen[ref] = path
		}
		return path
	})
}

func (p *plan) mapReference(it *item, attr, ref string, refs *elem.Refs, file *graph.File) (path string) {
	object, isToken := refs.Object(ref)
	if !isToken && file == nil && it.contents != nil && attr == "" {
		var err error
		object, err = it.contents.Object(p.ctx, ref)
		isToken = p.ok(err)
	}
	switch target, isItem := object.(*item); {
	case isItem:
		path = target.path
	case isToken:
		s := graph.StateOf(object.(graph.Object))
		if target = p.placeOf(s); target == nil {
			p.fault(it, "", attr, ruleUnplaced, "it refers to a %s that is not placed in the file", s.Type().Name)
			return ""
		}
		path = target.path
	case file == nil:
		return ""
	default:
		if target = p.successor(file, ref); target != nil {
			// Of several hard links, the one that it names may still do.
			spelling, _ := p.remap(file, ref)
			if path = target.path; spelling != path && spelling != "" {
				if resolved, ok := p.leadsTo(spelling, target); ok {
					path = resolved
				}
			}
			break
		}
		// A reference cannot lead to a link, so it goes to the object.
		resolved, _, err := filetree.Resolve(p.ctx, p, p.mapPath(it, attr, file, ref))
		if errors.Is(err, fs.ErrNotExist) {
			return driver.Dangling
		}
		p.ok(err)
		path = resolved
	}
	if target := p.byPath[path]; target != nil && !target.stub && target.kept == nil && !slices.Contains(it.stale, attr) {
		it.stale = append(it.stale, attr)
	}
	return path
}

// resolveContents replaces a dataset of references by one that holds new paths.
// That takes it into memory, unless the stored rows are sure to stay right.
func (p *plan) resolveContents(it *item) {
	if it.contents == nil && p.lazy && it.kept != nil {
		return
	}
	if it.contents == nil {
		it.contents = it.from.Contents()
		it.was = it.contents
	} else if it.contents.Stream != nil {
		p.ok(it.store.Settle(p.ctx))
		it.was = p.loans.take(it.store)
		it.contents, it.node.Shape = it.was, it.was.Shape
	}
	c := *it.contents
	var file *graph.File
	if d, ok := c.Root().(graph.Dataset); ok {
		file = d.Entry.File
	}
	if !p.lazy || it.kept == nil {
		all, err := c.All(p.ctx)
		if !p.ok(err) {
			return
		}
		c.Tail, c.Source, c.Stored = all, nil, 0
	}
	before := c.Tail
	c.Tail = p.mapReferences(it, "", c.Type, c.Tail, c.Refs, file)
	it.contents = &c
	if it.kept == nil || c.Source != nil || it.overwrite {
		return
	}
	stored := it.was.Stored * c.RowLen()
	if it.overwrite = slices.Contains(it.stale, "") || !elem.Equal(before.Slice(c.Type, 0, stored), c.Tail.Slice(c.Type, 0, stored)); !it.overwrite {
		it.contents = &array.Contents{Type: c.Type, Shape: c.Shape, Source: it.was.Source, Stored: it.was.Stored,
			Tail: c.Tail.Slice(c.Type, stored, c.Tail.Len(c.Type))}
	}
}

// merge gives the attributes of a dataset that became a link to its target.
func (p *plan) merge(it *item) {
	for _, a := range it.node.Attrs {
		switch own := it.target.node.Attr(a.Name); {
		case own == nil:
			it.target.setAttr(a)
		case !agree(&a, own):
			p.fault(it, "", a.Name, ruleShared, "the dataset is shared with %s, which gives this attribute another value", it.target.path)
		}
	}
}
