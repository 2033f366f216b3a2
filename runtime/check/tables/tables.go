// Package tables has the rules of hdmf-common's DynamicTable, which the schema
// language cannot state. Bindings that define that type apply them before each
// write, and the validate command to every file.
package tables

import (
	"errors"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/check"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
	"github.com/hdmfgen/hdmfgen/runtime/table/layout"
)

// Rules is a [check.Extension].
type Rules struct {
	// Stored is set for a file that exists already. A column that readers pass
	// over is then a warning. In a write it is an error, since it can be mended.
	Stored bool
}

type checker struct {
	*check.Checker
	Rules
}

// Check implements [check.Extension].
func (r Rules) Check(run *check.Checker, o check.Object, members []check.Member) {
	c := checker{run, r}
	switch {
	case o.Type == nil:
	case o.Node.Kind == driver.Group && is(o.Type, "DynamicTable"):
		c.table(o, members)
	case o.Node.Kind != driver.Dataset || c.Reported(o.Path, check.Unreadable):
	case is(o.Type, "VectorIndex"):
		c.index(o)
	case is(o.Type, "DynamicTableRegion"):
		target := c.referent(o, "table")
		c.positions(o, target, c.rowsOf(target), "rows")
	case isEnumerated(o):
		labels := c.referent(o, layout.LabelsAttr)
		c.positions(o, labels, length(labels), "elements")
	}
}

// is reports whether t, which may be nil, is or extends the type of hdmf's that
// has this name. NWB 2.0 had these types in its core.
func is(t *schema.Type, name string) bool {
	return t != nil && slices.ContainsFunc(schema.Lineage(t), func(qualified string) bool {
		space, own, _ := strings.Cut(qualified, ":")
		return own == name && (space == "hdmf-common" || space == "hdmf-experimental" || space == "core")
	})
}

// isEnumerated goes by the attribute, since bindings that lack EnumData take it
// for a VectorData.
func isEnumerated(o check.Object) bool {
	_, ok := layout.Reference(o.Node, layout.LabelsAttr)
	return ok && is(o.Type, "VectorData")
}

// unknownLength is that of a stream, a scalar, and whatever is no dataset.
const unknownLength = -1

// length returns the first dimension of the dataset o.
func length(o check.Object) int {
	if o.Node == nil || o.Node.Kind != driver.Dataset || len(o.Node.Shape) == 0 {
		return unknownLength
	}
	return o.Node.Shape[0]
}

func differ(a, b int) bool { return a != b && a != unknownLength && b != unknownLength }

// rowsOf returns the number of rows of the table o.
func (c checker) rowsOf(o check.Object) int {
	if o.Node == nil || o.Node.Kind != driver.Group || o.Path == "" {
		return unknownLength
	}
	return length(c.Target(filetree.Join(o.Path, layout.ID)))
}

// referent returns what o's attribute of that name refers to, if anything.
func (c checker) referent(o check.Object, attr string) check.Object {
	if path, _ := layout.Reference(o.Node, attr); path != "" {
		return c.Target(path)
	}
	return check.Object{}
}

// namesIn returns the elements of o's text attribute, and whether it has one.
func namesIn(o check.Object, attr string) ([]string, bool) {
	a := o.Node.Attr(attr)
	if a == nil {
		return nil, false
	}
	return a.Data.Strings, a.Type.Contains(dtype.Text, dtype.FixedBytes, dtype.FixedUnicode) || slices.Contains(a.Shape, 0)
}

// table is the check of one table's group.
type table struct {
	checker
	check.Object
	layout *layout.Table[*layout.Stored]
	byName map[string]check.Member
	rows   int
}

// table checks that the members of o agree with its colnames and ids.
func (c checker) table(o check.Object, members []check.Member) {
	parts, err := layout.Read(c.Context(), c.Reader(), o.Path)
	if err != nil {
		return // the check of the group has said why
	}
	t := table{checker: c, Object: o, layout: parts, byName: make(map[string]check.Member, len(members))}
	for _, m := range members {
		t.byName[m.Name] = m
	}
	ids := t.byName[layout.ID]
	t.rows = length(ids.Object)
	c.ids(ids)
	t.columns()
	t.strayIndexes(members)
	if is(o.Type, "AlignedDynamicTable") {
		t.categories(members)
	}
}

func (t table) columns() {
	at, seen := check.Place{Path: t.Path, Attr: "colnames"}, map[string]bool{}
	names, hasNames := namesIn(t.Object, at.Attr)
	for _, name := range names {
		switch m, exists := t.byName[name]; {
		case seen[name]:
			t.Fault(at, check.ColNames, "lists %q twice", name)
		case !exists:
			t.Fault(at, check.ColNames, "lists %q, but the table has no such column", name)
		case m.Node == nil:
		case m.Node.Kind != driver.Dataset:
			t.Fault(at, check.ColNames, "lists %q, which is %s and no column", name, m.Describe())
		default:
			t.column(name)
		}
		seen[name] = true
	}
	for _, name := range t.layout.Unlisted() {
		m := t.byName[name]
		if !hasNames || !is(m.Type, "VectorData") {
			continue
		}
		// PyNWB takes an empty list for all columns, and writes one for a table with no rows.
		if len(names) > 0 || t.rows != 0 {
			t.Report(check.Finding{Path: m.At, Rule: check.ColNames, Warning: t.Stored || len(names) == 0},
				"is not listed in the table's colnames, so readers may leave it out; add %q to them", name)
		}
		t.column(name)
	}
}

// column checks that a column, or its outermost index, has a row for each id.
func (t table) column(name string) {
	parts, err := t.layout.Column(name)
	if wrong, ok := errors.AsType[*layout.TargetError](err); ok {
		t.Fault(check.Place{Path: t.byName[wrong.Index].At, Attr: layout.TargetAttr}, check.Index, "the index %s", wrong.Reason)
	}
	if len(parts) == 0 {
		return
	}
	outer := t.byName[parts[len(parts)-1].Name]
	if other := t.layout.Member(outer.Name + layout.IndexSuffix); other != nil && other.Target != nil && t.layout.Serves(other) {
		t.Warn(check.Place{Path: t.byName[other.Name].At, Attr: layout.TargetAttr}, check.Index,
			"refers to %q, so it is not the index of %q, as its name suggests", other.Target.Path, outer.Name)
	}
	switch n := length(outer.Object); {
	case outer.Node == nil || outer.Node.Null:
	case len(outer.Node.Shape) == 0:
		t.Fault(check.Place{Path: outer.At}, check.ColumnLength, "is a scalar, but a column needs an element for each row")
	case differ(n, t.rows):
		t.Fault(check.Place{Path: outer.At}, check.ColumnLength, "has %d rows, but the table's id has %d", n, t.rows)
	}
}

// strayIndexes checks the indexes that are named after no column, and so are met by none.
func (t table) strayIndexes(members []check.Member) {
	for _, m := range members {
		index := t.layout.Member(m.Name)
		column, isNamed := strings.CutSuffix(m.Name, layout.IndexSuffix)
		if index == nil || index.Target == nil || !is(m.Type, "VectorIndex") || isNamed && t.layout.Member(column) != nil {
			continue
		}
		if t.layout.NameOf(index.Target) == "" {
			t.Fault(check.Place{Path: m.At, Attr: layout.TargetAttr}, check.Index, "the index refers to %q, which is not in the table", index.Target.Path)
		}
	}
}

// categories checks the tables inside an aligned one.
func (t table) categories(members []check.Member) {
	at := check.Place{Path: t.Path, Attr: "categories"}
	names, hasNames := namesIn(t.Object, at.Attr)
	for i, name := range names {
		switch m, exists := t.byName[name]; {
		case slices.Contains(names[:i], name):
			t.Fault(at, check.Aligned, "lists %q twice", name)
		case !exists || m.Node != nil && !is(m.Type, "DynamicTable") && (m.Type != nil || !m.Typed()):
			t.Fault(at, check.Aligned, "lists %q, but there is no such table here", name)
		case differ(t.rowsOf(m.Object), t.rows):
			t.Fault(check.Place{Path: m.At}, check.Aligned, "has %d rows, but the table that it is aligned with has %d", t.rowsOf(m.Object), t.rows)
		}
	}
	for _, m := range members {
		if hasNames && is(m.Type, "DynamicTable") && !slices.Contains(names, m.Name) {
			t.Fault(check.Place{Path: m.At}, check.Aligned, "is not listed in its parent's categories")
		}
	}
}
