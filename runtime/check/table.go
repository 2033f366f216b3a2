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

func (c *Checker) roleOf(t *schema.Type) role {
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
func length(o Object) int {
	if o.Node == nil || o.Node.Kind != driver.Dataset || len(o.Node.Shape) == 0 {
		return unknownLength
	}
	return o.Node.Shape[0]
}

// rowsOf returns the number of rows of the table o.
func (c *Checker) rowsOf(o Object) int {
	if o.Node == nil || o.Node.Kind != driver.Group || o.Path == "" {
		return unknownLength
	}
	return length(c.Target(filetree.Join(o.Path, "id")))
}

// referent returns what o's attribute of that name refers to, if anything.
func (c *Checker) referent(o Object, attr string) Object {
	a := o.Node.Attr(attr)
	if a == nil || o.Path == "" || a.Type.Kind != dtype.Reference || len(a.Data.Strings) != 1 {
		return Object{}
	}
	if path, _ := driver.SplitReference(a.Data.Strings[0]); strings.HasPrefix(path, "/") {
		return c.Target(path)
	}
	return Object{}
}

// stringsOf returns the elements of o's text attribute, and whether it has one.
func stringsOf(o Object, attr string) ([]string, bool) {
	a := o.Node.Attr(attr)
	if a == nil {
		return nil, false
	}
	return a.Data.Strings, isString(a.Type.Kind) || slices.Contains(a.Shape, 0)
}

// table checks that the members of the table o agree with its colnames and id.
func (c *Checker) table(o Object, members []Member, aligned bool) {
	byName := make(map[string]*Member, len(members))
	indexOf := map[string]*Member{} // by the path of what is indexed
	accounted := map[string]bool{}  // the paths of columns that have a use
	for i := range members {
		e := &members[i]
		byName[e.Name] = e
		switch c.roleOf(e.Type) {
		case indexRole:
			indexOf[c.referent(e.Object, "target").Path] = e
		case enumRole:
			accounted[c.referent(e.Object, "elements").Path] = true
		}
	}
	delete(indexOf, "")
	rows := c.rowsOf(o)
	names, listed := stringsOf(o, "colnames")
	named := make(map[string]bool, len(names))
	for _, name := range names {
		switch column := byName[name]; {
		case named[name]:
			c.Fault(Place{o.Path, "colnames"}, ColNames, "lists %q twice", name)
		case column == nil:
			c.Fault(Place{o.Path, "colnames"}, ColNames, "lists %q, but the table has no such column", name)
		case column.Node == nil:
		case column.Node.Kind != driver.Dataset:
			c.Fault(Place{o.Path, "colnames"}, ColNames, "lists %q, which is %s and no column", name, column.Describe())
		default:
			accounted[column.Path] = true
			c.columnLength(column, byName, indexOf, rows)
		}
		named[name] = true
	}
	for _, e := range members {
		if r := c.roleOf(e.Type); listed && !accounted[e.Path] && (r == columnRole || r == regionRole || r == enumRole) {
			c.Warn(Place{Path: e.At}, ColNames, "is not listed in the table's colnames, so readers leave it out")
		}
	}
	if aligned {
		c.categories(o, members, byName, rows)
	}
}

// columnLength checks a column, or the outermost index of a ragged one.
func (c *Checker) columnLength(column *Member, byName, indexOf map[string]*Member, rows int) {
	for range byName { // more steps than members would be a cycle
		index := indexOf[column.Path]
		if named := byName[column.Name+"_index"]; index == nil && named != nil {
			if named.Node != nil && c.roleOf(named.Type) != indexRole {
				break
			}
			if target := c.referentOf(named); target != "" && target != named.Path && column.Path != "" {
				c.Fault(Place{named.At, "target"}, Index, "must refer to the column %q, but refers to %q", column.Name, target)
			}
			index = named
		}
		if index == nil {
			break
		}
		column = index
	}
	switch n := length(column.Object); {
	case column.Node == nil || column.Node.Null:
	case len(column.Node.Shape) == 0:
		c.Fault(Place{Path: column.At}, ColumnLength, "is a scalar, but a column needs an element for each row")
	case n != rows && n != unknownLength && rows != unknownLength:
		c.Fault(Place{Path: column.At}, ColumnLength, "has %d rows, but the table's id has %d", n, rows)
	}
}

// referentOf returns the path of what the index e refers to, or "".
func (c *Checker) referentOf(e *Member) string {
	if e.Node == nil {
		return ""
	}
	return c.referent(e.Object, "target").Path
}

func (c *Checker) categories(o Object, members []Member, byName map[string]*Member, rows int) {
	names, listed := stringsOf(o, "categories")
	isTable := func(e *Member) bool { r := c.roleOf(e.Type); return r == tableRole || r == alignedRole }
	for i, name := range names {
		switch e := byName[name]; {
		case slices.Contains(names[:i], name):
			c.Fault(Place{o.Path, "categories"}, Aligned, "lists %q twice", name)
		case e == nil || e.Node != nil && !isTable(e) && (e.Type != nil || !e.Typed()):
			c.Fault(Place{o.Path, "categories"}, Aligned, "lists %q, but there is no such table here", name)
		default:
			if n := c.rowsOf(e.Object); n != rows && n != unknownLength && rows != unknownLength {
				c.Fault(Place{Path: e.At}, Aligned, "has %d rows, but the table that it is aligned with has %d", n, rows)
			}
		}
	}
	for i := range members {
		if e := &members[i]; listed && isTable(e) && !slices.Contains(names, e.Name) {
			c.Fault(Place{Path: e.At}, Aligned, "is not listed in its parent's categories")
		}
	}
}

// integers reports whether o holds integers, as an index or a region must.
// Old schemas do not say so.
func (c *Checker) integers(o Object) bool {
	if isInteger(o.Node.Type.Kind) {
		return true
	}
	if !c.Reported(o.Path, DType) && hasElements(o.Node) {
		c.Fault(Place{Path: o.Path}, DType, "holds %s, but a %s needs integers", o.Node.Type.String(), o.TypeName)
	}
	return false
}

// index checks that the end offsets in o never fall, and stay within its target.
func (c *Checker) index(o Object) {
	if !c.integers(o) || len(o.Node.Shape) != 1 {
		return
	}
	target := c.referent(o, "target")
	if target.Path == o.Path {
		c.Fault(Place{o.Path, "target"}, Index, "an index cannot be its own target")
		return
	}
	t, size, end := &o.Node.Type, int64(length(target)), int64(0)
	sound := c.Scan(Place{Path: o.Path}, o, func(d driver.Data, box driver.Box) *Flaw {
		for i := range box.Len() {
			next := IntAt(t, d.Bytes, i)
			if next < end {
				return Flawed(i, Index, "the index runs backwards, from %d to %d", end, next)
			}
			if next > size && size != unknownLength {
				return Flawed(i, Index, "the row ends at %d, but %q has %d elements", next, target.Path, size)
			}
			end = next
		}
		return nil
	})
	if sound && end < size {
		c.Warn(Place{Path: o.Path}, Index, "the last row ends at %d, so %d elements of %q belong to no row", end, size-end, target.Path)
	}
}

// region checks that o picks only rows that its table has, or for an
// enumeration, elements that its list has.
func (c *Checker) region(o Object, r role) {
	if !c.integers(o) {
		return
	}
	target, unit := c.referent(o, "table"), "rows"
	size := int64(c.rowsOf(target))
	if r == enumRole {
		target, unit = c.referent(o, "elements"), "elements"
		size = int64(length(target))
	}
	t := &o.Node.Type
	c.Scan(Place{Path: o.Path}, o, func(d driver.Data, box driver.Box) *Flaw {
		for i := range box.Len() {
			switch row := IntAt(t, d.Bytes, i); {
			case row < 0:
				return Flawed(i, Region, "%d is no position; they count from 0", row)
			case row >= size && size != unknownLength:
				return Flawed(i, Region, "position %d is outside %q, which has %d %s", row, target.Path, size, unit)
			}
		}
		return nil
	})
}
