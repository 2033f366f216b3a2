package pynwb

// What hdmf, beneath PyNWB, cannot read whatever the types are.

import (
	"strings"
	"unicode/utf8"

	"github.com/hdmfgen/hdmfgen/runtime/check"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// storage checks o, whose rules m may be nil.
func (c checker) storage(o check.Object, m *schema.Member) {
	for i := range o.Node.Attrs {
		c.attribute(o, &o.Node.Attrs[i], m.Attr(o.Node.Attrs[i].Name) != nil)
	}
	switch {
	case c.HDF5 == nil:
	case o.Node.Kind == driver.NamedType:
		c.breaks(check.Place{Path: o.Path}, "is a named datatype, so PyNWB cannot open the file")
	case o.Node.Kind == driver.Dataset:
		c.dataset(o, m)
	}
}

func (c checker) attribute(o check.Object, a *driver.Attr, known bool) {
	at := check.Place{Path: o.Path, Attr: a.Name}
	switch scalar := len(a.Shape) == 0 && len(a.Data.Strings) == 1; {
	case a.Name == c.TypeKey && !isString(a.Type.Kind):
		c.breaks(at, "holds %s and not the name of a type, so PyNWB cannot open the file", a.Type.String())
	case known || !scalar || c.HDF5 == nil: // the schema's own rules cover a known one
	case a.Type.Kind == dtype.Reference && a.Data.Strings[0] == "":
		c.breaks(at, "is a null reference, so PyNWB cannot open the file")
	case a.Type.Kind == dtype.FixedBytes && !utf8.ValidString(a.Data.Strings[0]):
		c.breaks(at, "is not UTF-8, so PyNWB cannot open the file")
	}
}

func (c checker) dataset(o check.Object, m *schema.Member) {
	at, t := check.Place{Path: o.Path}, &o.Node.Type
	declared := m != nil && m.DType != ""
	switch scalar := len(o.Node.Shape) == 0; {
	case t.Kind == dtype.Opaque && !strings.HasPrefix(t.Tag, "NUMPY:"):
		// Where the schema says binary, this form is the writer's choice.
		c.Report(check.Finding{Path: o.Path, Rule: check.StockPyNWB, Warning: declared || !c.isNWB},
			"holds plain opaque bytes, so PyNWB cannot open the file; it can if they are tagged %q", dtype.Binary().Tag)
	case scalar && t.Kind == dtype.Reference:
		c.Scan(at, o, func(d driver.Data, _ driver.Box) *check.Flaw {
			if path, _ := driver.SplitReference(d.Strings[0]); strings.HasPrefix(path, "/") {
				if n := c.Target(path).Node; n != nil && n.Kind == driver.Group {
					c.breaks(at, "is a scalar dataset that refers to a group, so PyNWB cannot open the file")
				}
			}
			return nil
		})
	case scalar && isString(t.Kind) && !declared && !t.UTF8:
		c.Scan(at, o, func(d driver.Data, _ driver.Box) *check.Flaw {
			if !utf8.ValidString(d.Strings[0]) {
				c.breaks(at, "is not UTF-8, so PyNWB cannot open the file")
			}
			return nil
		})
	}
}

// setEntry is the name by which hdmf knows an entry of a set: that of its target.
type setEntry struct {
	slot *schema.Member
	name string
}

// member checks the member e of the group o. slot may be nil, and taken has
// the names of the earlier members of o's sets.
func (c checker) member(o check.Object, e check.Member, slot *schema.Member, taken map[setEntry]string) {
	at := check.Place{Path: e.At}
	if e.Node == nil {
		return
	}
	if e.Linked && e.Node.Kind == driver.Group && c.encloses(e.Object, o.Path) {
		c.breaks(at, "leads to a group that it is inside, so PyNWB never finishes reading the file")
		return
	}
	// hdmf looks for every target from the root.
	if e.Linked && c.HDF5 != nil && o.Path != "/" {
		if text, err := c.HDF5.LinkText(c.Context(), e.At); err == nil && !strings.HasPrefix(text, "/") {
			c.breaks(at, "has the relative target %q, which PyNWB cannot follow; convert makes it absolute", text)
		}
	}
	if slot != nil && slot.Label == "" {
		entry := setEntry{slot: slot}
		_, entry.name = filetree.Split(e.Target)
		if other, ok := taken[entry]; ok {
			c.breaks(at, "and %q both lead to an object named %q, so PyNWB cannot open the file", other, entry.name)
		}
		taken[entry] = e.Name
	}
}

// encloses reports whether group is the one at path or above it.
func (c checker) encloses(group check.Object, path string) bool {
	for group.Path != "" {
		if n := c.Target(path).Node; group.Path == path || n != nil && n.ID != "" && n.ID == group.Node.ID {
			return true
		} else if path == "/" {
			break
		}
		path, _ = filetree.Split(path)
	}
	return false
}

// column checks a dataset that the colnames of table list.
func (c checker) column(table check.Object, e *check.Member) {
	if !e.Typed() || e.Name == "id" || is(e.Type, "VectorIndex") {
		c.breaks(check.Place{Path: table.Path, Attr: "colnames"}, "lists %q, which is %s and no column, so PyNWB cannot open the file", e.Name, e.Describe())
	}
}

// cache checks that the cached schema has only groups in its top two
// levels, and a version for each namespace.
func (c checker) cache(root, path string, levels int) {
	n, err := c.Reader().Node(c.Context(), path)
	if err != nil {
		return // loading the cache reports it
	}
	if n.Kind != driver.Group {
		c.breaks(check.Place{Path: path}, "is no group, so PyNWB cannot load the cached schema")
		return
	}
	if levels == 0 {
		return
	}
	names, err := c.Reader().List(c.Context(), path)
	if err == nil && len(names) == 0 && path != root {
		c.breaks(check.Place{Path: path}, "is a namespace with no version, so PyNWB cannot load the cached schema")
	}
	for _, name := range names {
		c.cache(root, filetree.Join(path, name), levels-1)
	}
}
