package check

// The schema language allows some things that make PyNWB, or hdmf beneath it,
// fail on the whole file. Each check here stands for one that has been tried.

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// HDF5File is a file in HDF5, with what a driver.Reader does not tell of it.
type HDF5File interface {
	// LinkText returns the target of the soft link at path as it is stored.
	LinkText(ctx context.Context, path string) (string, error)
}

// breaks reports what stock tools cannot read. That is an error in an NWB
// file, whose reference reader PyNWB is.
func (c *checker) breaks(at place, format string, args ...any) {
	c.report(at, StockPyNWB, !c.isNWB, format, args...)
}

// stockObject checks o, whose rules m may be nil.
func (c *checker) stockObject(o object, m *schema.Member) {
	for i := range o.node.Attrs {
		c.stockAttribute(o, &o.node.Attrs[i], m.Attr(o.node.Attrs[i].Name) != nil)
	}
	switch {
	case c.HDF5 == nil:
	case o.node.Kind == driver.NamedType:
		c.breaks(place{path: o.path}, "is a named datatype, so PyNWB cannot open the file")
	case o.node.Kind == driver.Dataset:
		c.stockDataset(o, m)
	}
}

func (c *checker) stockAttribute(o object, a *driver.Attr, known bool) {
	at := place{o.path, a.Name}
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

func (c *checker) stockDataset(o object, m *schema.Member) {
	at, t := place{path: o.path}, &o.node.Type
	declared := m != nil && m.DType != ""
	switch scalar := len(o.node.Shape) == 0; {
	case t.Kind == dtype.Opaque && !strings.HasPrefix(t.Tag, "NUMPY:"):
		// Where the schema says binary, this form is the writer's choice.
		c.report(at, StockPyNWB, declared || !c.isNWB,
			"holds plain opaque bytes, so PyNWB cannot open the file; it can if they are tagged %q", dtype.Binary().Tag)
	case scalar && t.Kind == dtype.Reference:
		c.scan(at, o, func(d driver.Data, _ driver.Box) *flaw {
			if path, _ := driver.SplitReference(d.Strings[0]); strings.HasPrefix(path, "/") {
				if n := c.target(path).node; n != nil && n.Kind == driver.Group {
					c.breaks(at, "is a scalar dataset that refers to a group, so PyNWB cannot open the file")
				}
			}
			return nil
		})
	case scalar && isString(t.Kind) && !declared && !t.UTF8:
		c.scan(at, o, func(d driver.Data, _ driver.Box) *flaw {
			if !utf8.ValidString(d.Strings[0]) {
				c.breaks(at, "is not UTF-8, so PyNWB cannot open the file")
			}
			return nil
		})
	}
}

// stockSeries checks what NWB says of a TimeSeries only in its prose.
func (c *checker) stockSeries(o object, names []string) {
	if schema.Is(o.typ, "core:TimeSeries") && !slices.Contains(names, "timestamps") && !slices.Contains(names, "starting_time") {
		c.breaks(place{path: o.path}, "has neither timestamps nor starting_time, so PyNWB cannot open the file")
	}
}

// stockContinuity checks the data of a TimeSeries. Not all its subtypes do in PyNWB.
func (c *checker) stockContinuity(e member) {
	allowed := []string{"continuous", "instantaneous", "step"}
	if text := e.node.Text("continuity"); text != "" && !slices.Contains(allowed, text) {
		c.breaks(place{e.at, "continuity"}, "is %.60q, but PyNWB opens the file only with one of %q", text, allowed)
	}
}

// setEntry is the name by which hdmf knows an entry of a set: that of its target.
type setEntry struct {
	slot *schema.Member
	name string
}

// stockMember checks the member e of the group o. slot may be nil, and taken has
// the names of the earlier members of o's sets.
func (c *checker) stockMember(o object, e member, slot *schema.Member, taken map[setEntry]string) {
	at := place{path: e.at}
	if e.node == nil {
		return
	}
	if e.name == "data" && o.typeName == (typeName{"core", "TimeSeries"}) {
		c.stockContinuity(e)
	}
	if e.linked && e.node.Kind == driver.Group && c.encloses(e.object, o.path) {
		c.breaks(at, "leads to a group that it is inside, so PyNWB never finishes reading the file")
		return
	}
	// hdmf looks for every target from the root.
	if e.linked && c.HDF5 != nil && o.path != "/" {
		if text, err := c.HDF5.LinkText(c.ctx, e.at); err == nil && !strings.HasPrefix(text, "/") {
			c.breaks(at, "has the relative target %q, which PyNWB cannot follow; convert makes it absolute", text)
		}
	}
	if slot != nil && slot.Label == "" {
		entry := setEntry{slot: slot}
		_, entry.name = filetree.Split(e.target)
		if other, ok := taken[entry]; ok {
			c.breaks(at, "and %q both lead to an object named %q, so PyNWB cannot open the file", other, entry.name)
		}
		taken[entry] = e.name
	}
}

// encloses reports whether group is the one at path or above it.
func (c *checker) encloses(group object, path string) bool {
	for group.path != "" {
		if n := c.target(path).node; group.path == path || n != nil && n.ID != "" && n.ID == group.node.ID {
			return true
		} else if path == "/" {
			break
		}
		path, _ = filetree.Split(path)
	}
	return false
}

// stockColumn checks a dataset that the colnames of table list.
func (c *checker) stockColumn(table object, e *member) {
	if role := c.roleOf(e.typ); !e.typed() || e.name == "id" || role == indexRole {
		c.breaks(place{table.path, "colnames"}, "lists %q, which is %s and no column, so PyNWB cannot open the file", e.name, e.describe())
	}
}

// stockCache checks that the cached schema has only groups in its top two
// levels, and a version for each namespace.
func (c *checker) stockCache(path string, levels int) {
	n, err := c.r.Node(c.ctx, path)
	if err != nil {
		return // loading the cache reports it
	}
	if n.Kind != driver.Group {
		c.breaks(place{path: path}, "is no group, so PyNWB cannot load the cached schema")
		return
	}
	if levels == 0 {
		return
	}
	names, err := c.r.List(c.ctx, path)
	if err == nil && len(names) == 0 && path != c.cachePath {
		c.breaks(place{path: path}, "is a namespace with no version, so PyNWB cannot load the cached schema")
	}
	for _, name := range names {
		c.stockCache(filetree.Join(path, name), levels-1)
	}
}
