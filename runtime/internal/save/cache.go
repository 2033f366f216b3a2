package save

import (
	"maps"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/internal/array"
	"github.com/hdmfgen/hdmfgen/runtime/internal/graph"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// cacher completes the cached schema. A namespace that the file caches already
// keeps its version, whatever the bindings have, unless it is upgraded.
type cacher struct {
	*plan
	// base is the file whose root the plan continues, or nil.
	base *graph.File
	path string
	// have are the cached namespaces, and bound those of them that are as the
	// bindings have them.
	have, bound map[string]bool
	// types has the qualified and the plain name of each type that the others define.
	types  map[string]bool
	copied map[*graph.File][]filetree.Schema
	// versions are those that the base caches, by namespace.
	versions map[string]string
}

// cache adds the namespaces of the objects that are new to the file.
func (p *plan) cache() {
	c := cacher{plan: p, base: p.base(), path: filetree.DefaultSchemaGroup, have: map[string]bool{}, bound: map[string]bool{}, types: map[string]bool{},
		copied: map[*graph.File][]filetree.Schema{}}
	var added, foreign []*draft
	edited := false
	for _, d := range p.drafts {
		edited = edited || d.object != nil && d.object.changed != nil
		if d.from == nil && d.object != nil {
			added = append(added, d)
		} else if d.from != nil && d.from.File != c.base && d.node.Text(p.typeKey) != "" {
			foreign = append(foreign, d)
		}
	}
	if len(added)+len(foreign) == 0 && !edited && p.upgrade == nil || c.base != nil && !c.readBase() {
		return
	}
	// A group that the program has put there would be taken for a part of the cache.
	if d := p.root.child(c.path[1:]); d != nil && d.from == nil && c.base == nil {
		c.fault(d, "", "", ruleName, "this name is needed for the cached schema")
		return
	}
	if p.upgrade != nil {
		c.cacheNewVersions()
	}
	c.suitCachedVersions()
	for _, d := range slices.Concat(added, foreign) {
		if older := c.predecessor(d.node.Text(schema.NamespaceKey)); older != "" {
			d.setAttr(text(schema.NamespaceKey, older))
		}
	}
	for _, d := range added {
		c.addBindings(d.object.HDMFType().Namespace)
	}
	for _, d := range foreign {
		c.addFrom(d)
	}
	for _, d := range slices.Concat(added, foreign) {
		c.check(d)
	}
}

func (c *cacher) readBase() bool {
	path, err := filetree.SchemaGroup(c.ctx, c.base)
	if !c.ok(err) {
		return false
	}
	if path == "" && c.upgrade != nil {
		return true
	} else if path == "" {
		// A cache would state which version wrote the file, and that is unknown.
		var own schema.Catalog
		if t, err := c.base.Root().Type(c.ctx); c.ok(err) && t != nil {
			c.ok(own.Add(t.Namespace))
		}
		for _, ns := range own.Namespaces {
			c.have[ns.Name], c.bound[ns.Name] = true, true
		}
		return true
	}
	c.path = path
	c.versions, err = filetree.SchemaVersions(c.ctx, c.base)
	c.ok(err)
	for name := range c.versions {
		c.have[name] = true
	}
	parents, err := c.base.Parents(c.ctx)
	c.noteTypes(parents)
	return c.ok(err)
}

func (c *cacher) noteTypes(parents map[string]string) {
	for qualified := range parents {
		_, name, _ := strings.Cut(qualified, ":")
		c.types[name], c.types[qualified] = true, true
	}
}

// predecessor returns the cached namespace, if any, that had the types of another
// before they were split off, as NWB's core once had those of hdmf-common. To cache
// the newer one beside it would define each type twice.
func (c *cacher) predecessor(namespace string) string {
	split := c.catalog.Namespace(namespace)
	for _, ns := range c.catalog.Namespaces {
		if !c.have[namespace] && c.have[ns.Name] && slices.Contains(ns.Imports, split) &&
			slices.ContainsFunc(split.Types, func(t *schema.Type) bool { return c.types[ns.Name+":"+t.Name] }) {
			return ns.Name
		}
	}
	return ""
}

func (c *cacher) addBindings(ns *schema.Namespace) {
	if c.have[ns.Name] || c.predecessor(ns.Name) != "" {
		return
	}
	c.add(cachedForm(ns))
	c.bound[ns.Name] = true
	for _, imported := range ns.Imports {
		c.addBindings(imported)
	}
}

func cachedForm(ns *schema.Namespace) filetree.Schema {
	sources := map[string]string{}
	for _, source := range ns.Cache {
		sources[source.Path] = source.JSON
	}
	return filetree.Schema{Name: ns.Name, Version: ns.Version, Sources: sources}
}

// addFrom adds what an object from another file needs: that file's namespaces,
// which is all that tells of types without bindings, or else the bindings'.
func (c *cacher) addFrom(d *draft) {
	space, source := d.node.Text(schema.NamespaceKey), d.from.File
	if c.have[space] {
		return
	}
	cached, read := c.copied[source]
	if !read {
		var err error
		cached, err = filetree.Schemas(c.ctx, source.Driver)
		c.ok(err)
		c.copied[source] = cached
		c.noteTypes(filetree.Parents(cached))
	}
	if slices.ContainsFunc(cached, func(ns filetree.Schema) bool { return ns.Name == space }) {
		for _, ns := range cached {
			if !c.have[ns.Name] {
				c.add(ns)
			}
		}
	} else if ns := c.catalog.Namespace(space); ns != nil {
		c.addBindings(ns)
	}
}

// check refuses an object whose type the cached version of its namespace lacks.
func (c *cacher) check(d *draft) {
	space, name := d.node.Text(schema.NamespaceKey), d.node.Text(c.typeKey)
	if c.have[space] && !c.bound[space] && !c.types[name] {
		c.fault(d, "", "", ruleSchema, "the version of %s that the file caches has no type %s", space, name)
	}
}

func (c *cacher) add(ns filetree.Schema) {
	c.have[ns.Name], c.recached = true, true
	if c.root.node.Attr(filetree.SchemaAttr) == nil {
		c.root.setAttr(driver.Attr{Name: filetree.SchemaAttr, Type: dtype.Type{Kind: dtype.Reference},
			Data: driver.Data{Strings: []string{c.refs.Token(c.group(c.path))}}})
	}
	for _, path := range slices.Sorted(maps.Keys(ns.Sources)) {
		full := strings.Join([]string{c.path, ns.Name, ns.Version, path}, "/")
		at := strings.LastIndexByte(full, '/')
		source := newDraft(driver.Dataset)
		c.setContents(source, &array.Contents{Type: textType, Tail: driver.Data{Strings: []string{ns.Sources[path]}}})
		c.attach(c.group(full[:at]), full[at+1:], source)
	}
}

// group returns the group at path, which it makes or looks into as needed.
func (c *cacher) group(path string) *draft {
	d := c.root
	for name := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '/' }) {
		child := d.child(name)
		if child == nil {
			child = newDraft(driver.Group)
			if stored := c.look(d.from, name).via; d.partial && stored != nil {
				child = c.continuing(stored)
			}
			c.attach(d, name, child)
		}
		if child.node.Kind != driver.Group || child.object != nil {
			c.fault(child, "", "", ruleName, "this name is needed for the cached schema")
			return &draft{path: child.path}
		}
		d = child
	}
	return d
}

func (c *cacher) attach(group *draft, name string, d *draft) { c.givePaths(group.add(name, d)) }
