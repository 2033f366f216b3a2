package save

import (
	"maps"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/internal/array"
	"github.com/hdmfgen/hdmfgen/internal/graph"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// used returns the namespaces of the objects in the plan, with their imports.
func (p *plan) used() []*schema.Namespace {
	var used schema.Catalog
	for _, it := range p.items {
		if it.state != nil {
			p.ok(used.Add(it.state.Type().Namespace))
		}
	}
	return used.Namespaces
}

// cacher completes the cached schema. A namespace that the file caches already
// keeps its version, whatever the bindings have.
type cacher struct {
	*plan
	// base is the file whose root the plan continues, or nil.
	base *graph.File
	path string
	// have are the cached namespaces, and types those that base and the files
	// copied from define in them. A namespace from bindings has no types here.
	have, bound map[string]bool
	types       map[string]bool
	copied      map[*graph.File][]filetree.Schema
}

// cache adds the namespaces of the objects that are new to the file.
func (p *plan) cache() {
	c := cacher{plan: p, path: filetree.DefaultSchemaGroup, have: map[string]bool{}, bound: map[string]bool{}, types: map[string]bool{},
		copied: map[*graph.File][]filetree.Schema{}}
	if from := p.root.from; from != nil && from == from.File.Root() {
		c.base = from.File
	}
	var added, foreign []*item
	for _, it := range p.items {
		if it.from == nil && it.state != nil {
			added = append(added, it)
		} else if it.from != nil && it.from.File != c.base && it.node.Text(p.typeKey) != "" {
			foreign = append(foreign, it)
		}
	}
	if len(added)+len(foreign) == 0 || c.base != nil && !c.readBase() {
		return
	}
	for _, it := range added {
		c.addBindings(it.state.Type().Namespace)
	}
	for _, it := range foreign {
		c.addFrom(it)
	}
	for _, it := range slices.Concat(added, foreign) {
		c.check(it)
	}
}

func (c *cacher) readBase() bool {
	path, err := filetree.SchemaGroup(c.ctx, c.base.Reader())
	if !c.ok(err) {
		return false
	}
	if path == "" {
		// The version that wrote the file is unknown, so none is claimed for it.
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
	versions, err := filetree.SchemaVersions(c.ctx, c.base.Reader())
	c.ok(err)
	for name := range versions {
		c.have[name] = true
	}
	parents, err := c.base.Parents(c.ctx)
	c.noteTypes(parents)
	return c.ok(err)
}

func (c *cacher) noteTypes(parents map[string]string) {
	for qualified := range parents {
		_, name, _ := strings.Cut(qualified, ":")
		c.types[name] = true
	}
}

func (c *cacher) addBindings(ns *schema.Namespace) {
	if c.have[ns.Name] {
		return
	}
	sources := map[string]string{}
	for _, source := range ns.Cache {
		sources[source.Path] = source.JSON
	}
	c.add(filetree.Schema{Name: ns.Name, Version: ns.Version, Sources: sources})
	c.bound[ns.Name] = true
	for _, imported := range ns.Imports {
		c.addBindings(imported)
	}
}

// addFrom adds what an object from another file needs: that file's namespaces,
// which is all that tells of types without bindings, or else the bindings'.
func (c *cacher) addFrom(it *item) {
	space, source := it.node.Text(graph.NamespaceKey), it.from.File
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
	} else if ns := c.schema.Namespace(space); ns != nil {
		c.addBindings(ns)
	}
}

// check refuses an object whose type the cached version of its namespace lacks.
func (c *cacher) check(it *item) {
	space, name := it.node.Text(graph.NamespaceKey), it.node.Text(c.typeKey)
	if c.have[space] && !c.bound[space] && !c.types[name] {
		c.fault(it, "", "", ruleSchema, "the version of %s that the file caches has no type %s", space, name)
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
		source := &item{node: driver.Node{Kind: driver.Dataset}}
		c.setContents(source, &array.Contents{Type: textType, Tail: driver.Data{Strings: []string{ns.Sources[path]}}})
		c.attach(c.group(full[:at]), full[at+1:], source)
	}
}

// group returns the group at path, which it makes or looks into as needed.
func (c *cacher) group(path string) *item {
	it := c.root
	for name := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '/' }) {
		child := it.child(name)
		switch {
		case child == nil:
			child = &item{node: driver.Node{Kind: driver.Group}}
			c.attach(it, name, child)
		case child.stub:
			if at := c.locate(it.from, name); at.target != nil {
				c.open(child, at.target)
			}
		}
		if child.node.Kind != driver.Group || child.state != nil {
			c.fault(child, "", "", ruleName, "this name is needed for the cached schema")
			return &item{path: child.path}
		}
		it = child
	}
	return it
}

// open turns a stub into the item of e, whose own members are stubs.
func (c *cacher) open(stub *item, e *graph.Entry) {
	opened := c.start(e)
	stub.node, stub.from, stub.entry, stub.stub, c.byEntry[e] = opened.node, e, e, false, stub
	for _, member := range opened.edges {
		c.attach(stub, member.name, &item{stub: true})
	}
}

func (c *cacher) attach(group *item, name string, it *item) {
	group.put(edge{name: name, item: it, rank: isNew})
	c.locateAll(it)
}
