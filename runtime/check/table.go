package check

import (
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// role is the part that a type plays in tables. The schema language cannot
// state their rules, so they go by the names of hdmf-common's types.
type role uint8

const (
	noRole role = iota
	tableRole
	alignedRole
	columnRole
	indexRole
	regionRole
	enumRole
)

var roleByName = map[string]role{
	"DynamicTable":        tableRole,
	"AlignedDynamicTable": alignedRole,
	"VectorData":          columnRole,
	"VectorIndex":         indexRole,
	"DynamicTableRegion":  regionRole,
	"EnumData":            enumRole,
}

// unknownLength is that of a stream, and of whatever is not a 1-D or N-d array.
const unknownLength = -1

func (c *checker) roleOf(t *schema.Type) role {
	if t == nil {
		return noRole
	}
	r, ok := c.roles[t]
	if ok {
		return r
	}
	for _, qualified := range schema.Lineage(t) {
		// NWB 2.0 had these types in its core.
		space, name, _ := strings.Cut(qualified, ":")
		if r = roleByName[name]; r != noRole && (space == "hdmf-common" || space == "hdmf-experimental" || space == "core") {
			break
		}
		r = noRole
	}
	c.roles[t] = r
	return r
}

// length returns the first dimension of the dataset o.
func length(o object) int {
	if o.node == nil || o.node.Kind != driver.Dataset || len(o.node.Shape) == 0 {
		return unknownLength
	}
	return o.node.Shape[0]
}

// rowsOf returns the number of rows of the table o.
func (c *checker) rowsOf(o object) int {
	if o.node == nil || o.node.Kind != driver.Group || o.path == "" {
		return unknownLength
	}
	return length(c.target(filetree.Join(o.path, "id")))
}

// referent returns what o's attribute of that name refers to, if anything.
func (c *checker) referent(o object, attr string) object {
	a := o.node.Attr(attr)
	if a == nil || o.path == "" || a.Type.Kind != dtype.Reference || len(a.Data.Strings) != 1 {
		return object{}
	}
	if path, _ := driver.SplitReference(a.Data.Strings[0]); strings.HasPrefix(path, "/") {
		return c.target(path)
	}
	return object{}
}

// stringsOf returns the elements of o's text attribute, and whether it has one.
func stringsOf(o object, attr string) ([]string, bool) {
	a := o.node.Attr(attr)
	if a == nil {
		return nil, false
	}
	return a.Data.Strings, isString(a.Type.Kind) || slices.Contains(a.Shape, 0)
}

// table checks that the members of the table o agree with its colnames and id.
func (c *checker) table(o object, members []member, aligned bool) {
	byName := make(map[string]*member, len(members))
	indexOf := map[string]*member{} // by the path of what is indexed
	accounted := map[string]bool{}  // the paths of columns that have a use
	for i := range members {
		e := &members[i]
		byName[e.name] = e
		switch c.roleOf(e.typ) {
		case indexRole:
			indexOf[c.referent(e.object, "target").path] = e
		case enumRole:
			accounted[c.referent(e.object, "elements").path] = true
		}
	}
	delete(indexOf, "")
	rows := c.rowsOf(o)
	names, listed := stringsOf(o, "colnames")
	named := make(map[string]bool, len(names))
	for _, name := range names {
		switch column := byName[name]; {
		case named[name]:
			c.fault(place{o.path, "colnames"}, ColNames, "lists %q twice", name)
		case column == nil:
			c.fault(place{o.path, "colnames"}, ColNames, "lists %q, but the table has no such column", name)
		case column.node == nil:
		case column.node.Kind != driver.Dataset:
			c.fault(place{o.path, "colnames"}, ColNames, "lists %q, which is %s and no column", name, column.describe())
		default:
			if accounted[column.path] = true; c.Stock {
				c.stockColumn(o, column)
			}
			c.columnLength(column, byName, indexOf, rows)
		}
		named[name] = true
	}
	for _, e := range members {
		if r := c.roleOf(e.typ); listed && !accounted[e.path] && (r == columnRole || r == regionRole || r == enumRole) {
			c.warn(place{path: e.at}, ColNames, "is not listed in the table's colnames, so readers leave it out")
		}
	}
	if aligned {
		c.categories(o, members, byName, rows)
	}
}

// columnLength checks a column, or the outermost index of a ragged one.
func (c *checker) columnLength(column *member, byName, indexOf map[string]*member, rows int) {
	for range byName { // more steps than members would be a cycle
		index := indexOf[column.path]
		if named := byName[column.name+"_index"]; index == nil && named != nil {
			if named.node != nil && c.roleOf(named.typ) != indexRole {
				break
			}
			if target := c.referentOf(named); target != "" && target != named.path && column.path != "" {
				c.fault(place{named.at, "target"}, Index, "must refer to the column %q, but refers to %q", column.name, target)
			}
			index = named
		}
		if index == nil {
			break
		}
		column = index
	}
	switch n := length(column.object); {
	case column.node == nil || column.node.Null:
	case len(column.node.Shape) == 0:
		c.fault(place{path: column.at}, ColumnLength, "is a scalar, but a column needs an element for each row")
	case n != rows && n != unknownLength && rows != unknownLength:
		c.fault(place{path: column.at}, ColumnLength, "has %d rows, but the table's id has %d", n, rows)
	}
}

// referentOf returns the path of what the index e refers to, or "".
func (c *checker) referentOf(e *member) string {
	if e.node == nil {
		return ""
	}
	return c.referent(e.object, "target").path
}

func (c *checker) categories(o object, members []member, byName map[string]*member, rows int) {
	names, listed := stringsOf(o, "categories")
	isTable := func(e *member) bool { r := c.roleOf(e.typ); return r == tableRole || r == alignedRole }
	for i, name := range names {
		switch e := byName[name]; {
		case slices.Contains(names[:i], name):
			c.fault(place{o.path, "categories"}, Aligned, "lists %q twice", name)
		case e == nil || e.node != nil && !isTable(e) && (e.typ != nil || !e.typed()):
			c.fault(place{o.path, "categories"}, Aligned, "lists %q, but there is no such table here", name)
		default:
			if n := c.rowsOf(e.object); n != rows && n != unknownLength && rows != unknownLength {
				c.fault(place{path: e.at}, Aligned, "has %d rows, but the table that it is aligned with has %d", n, rows)
			}
		}
	}
	for i := range members {
		if e := &members[i]; listed && isTable(e) && !slices.Contains(names, e.name) {
			c.fault(place{path: e.at}, Aligned, "is not listed in its parent's categories")
		}
	}
}

// integers reports whether o holds integers, as an index or a region must.
// Old schemas do not say so.
func (c *checker) integers(o object) bool {
	if isInteger(o.node.Type.Kind) {
		return true
	}
	last := len(c.findings) - 1
	if reported := last >= 0 && c.findings[last].Path == o.path && c.findings[last].Rule == DType; !reported && hasElements(o.node) {
		c.fault(place{path: o.path}, DType, "holds %s, but a %s needs integers", o.node.Type.String(), o.name)
	}
	return false
}

// index checks that the end offsets in o never fall, and stay within its target.
func (c *checker) index(o object) {
	if !c.integers(o) || len(o.node.Shape) != 1 {
		return
	}
	target := c.referent(o, "target")
	if target.path == o.path {
		c.fault(place{o.path, "target"}, Index, "an index cannot be its own target")
		return
	}
	t, size, end := &o.node.Type, int64(length(target)), int64(0)
	sound := c.scan(place{path: o.path}, o, func(d driver.Data, box driver.Box) *flaw {
		for i := range box.Len() {
			next := intAt(t, d.Bytes, i)
			if next < end {
				return flawed(i, Index, "the index runs backwards, from %d to %d", end, next)
			}
			if next > size && size != unknownLength {
				return flawed(i, Index, "the row ends at %d, but %q has %d elements", next, target.path, size)
			}
			end = next
		}
		return nil
	})
	if sound && end < size {
		c.warn(place{path: o.path}, Index, "the last row ends at %d, so %d elements of %q belong to no row", end, size-end, target.path)
	}
}

// region checks that o picks only rows that its table has, or for an
// enumeration, elements that its list has.
func (c *checker) region(o object, r role) {
	if !c.integers(o) {
		return
	}
	target, unit := c.referent(o, "table"), "rows"
	size := int64(c.rowsOf(target))
	if r == enumRole {
		target, unit = c.referent(o, "elements"), "elements"
		size = int64(length(target))
	}
	t := &o.node.Type
	c.scan(place{path: o.path}, o, func(d driver.Data, box driver.Box) *flaw {
		for i := range box.Len() {
			switch row := intAt(t, d.Bytes, i); {
			case row < 0:
				return flawed(i, Region, "%d is no position; they count from 0", row)
			case row >= size && size != unknownLength:
				return flawed(i, Region, "position %d is outside %q, which has %d %s", row, target.path, size, unit)
			}
		}
		return nil
	})
}
