package spec

import (
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/table/layout"
)

// isCommon reports whether t, which may be nil, is or extends the type of
// hdmf-common that has this name. Until NWB 2.2 those were part of core.
func (t *Type) isCommon(name string) bool {
	for ; t != nil; t = t.Parent {
		if t.Name == name && (t.Namespace.Name == "hdmf-common" || t.Namespace.Name == "core") {
			return true
		}
	}
	return false
}

func (m *Member) isIndex() bool {
	return m != nil && m.Kind == Dataset && m.Type.isCommon("VectorIndex")
}

func (m *Member) isColumn() bool {
	return m != nil && m.Kind == Dataset && m.Type.isCommon("VectorData") && !m.isIndex()
}

// table is the named members of a DynamicTable, whose rules the language cannot
// state, as the definition of owner leaves them.
type table struct {
	owner  *Type
	byName map[identity]*Member
}

// checkTable checks what t says of the columns and indexes in the group m.
func checkTable(m *Member, t *Type) {
	if m == t.Root && !t.isCommon("DynamicTable") || m != t.Root && !m.Type.isCommon("DynamicTable") {
		return
	}
	members := m.Expand().Children
	tb := table{t, indexMembers(members)}
	for _, c := range members {
		switch {
		case c.isIndex():
			tb.checkIndex(c)
		case c.isColumn():
			tb.checkColumn(c)
		}
		if c.isIndex() || c.isColumn() || c.Name == layout.ID && c.Kind == Dataset {
			tb.checkRows(c)
		}
	}
	tb.checkListing(m.Attribute("colnames"))
	if t.isCommon("AlignedDynamicTable") && m == t.Root || m.Type.isCommon("AlignedDynamicTable") {
		tb.checkListing(m.Attribute("categories"))
	}
}

// checkListing reports an attribute, which may be nil, that names what is in the
// table and yet cannot follow that.
func (tb table) checkListing(m *Member) {
	if d := tb.blame(m); d != nil && (m.Value != nil || !slices.ContainsFunc(m.Shapes, canGrow) && m.ShapeStated) {
		d.file.report(ruleTableColumn, d.at("value", "shape"), "%s names what each table holds, so the schema cannot fix it", quote(m.Name)).
			cure("leave it as it is inherited")
	}
}

func canGrow(s Shape) bool { return len(s.Lengths) > 0 && s.Lengths[0] == Any }

func (tb table) member(name string) *Member { return tb.byName[identity{name: name}] }

// blame returns the declaration of the first of the members that the table's
// definition states, or nil if it only inherits them all.
func (tb table) blame(members ...*Member) *decl {
	for _, m := range members {
		if m != nil && m.ChangedBy == tb.owner {
			return m.last()
		}
	}
	return nil
}

func (tb table) checkIndex(index *Member) {
	if index.Name == "" {
		return
	}
	name, hasSuffix := strings.CutSuffix(index.Name, layout.IndexSuffix)
	target := tb.member(name)
	d := tb.blame(index, target)
	switch {
	case d == nil:
	case !hasSuffix:
		d.file.report(ruleTableIndex, d.at("name"), "the index %s belongs to no column", quote(index.Name)).
			cure("give it the name of its column with `%s` added", layout.IndexSuffix)
	case !target.isColumn() && !target.isIndex():
		e := d.file.report(ruleTableIndex, d.at("name"), "the table has no column %s for the index %s", quote(name), quote(index.Name))
		if !e.suggest(index.Name, tb.indexNames()) {
			e.cure("add that column, or give the index the name of its column with `%s` added", layout.IndexSuffix)
		}
	case index.Quantity.Min > target.Quantity.Min:
		d.file.report(ruleTableIndex, d.at("quantity", "name"), "the index %s is required, but %s is optional", quote(index.Name), quote(name)).
			cure("give both the same quantity")
	case !countsRows(index.Expand().DType):
		d.file.report(ruleTableIndex, d.at("dtype", "dtype_numpy"), "the index %s cannot hold positions in its column", quote(index.Name)).
			cure("leave its dtype out")
	}
}

// countsRows reports whether a dtype allows whole numbers.
func countsRows(t DType) bool {
	stored := t.exact()
	if stored.Kind == dtype.Invalid {
		stored, _ = dtype.FromName(t.Name)
	}
	return t.IsZero() || t.Name == "numeric" && t.Numpy == "" || stored.Kind == dtype.Int || stored.Kind == dtype.Uint
}

// indexNames returns the name that an index of each column would have.
func (tb table) indexNames() []string {
	var names []string
	for _, m := range tb.byName {
		if m.isColumn() {
			names = append(names, m.Name+layout.IndexSuffix)
		}
	}
	slices.Sort(names)
	return names
}

func (tb table) checkColumn(column *Member) {
	if column.Name == "" {
		return
	}
	full, index := column.Expand(), tb.member(column.Name+layout.IndexSuffix)
	// VectorData itself allows several ranks, which says nothing about a column.
	isFlat := full.Shapes == nil || slices.ContainsFunc(full.Shapes, func(s Shape) bool { return len(s.Lengths) <= 1 })
	isBytes := full.DType.Name == "binary" && full.DType.exact().Size <= 1 && isFlat
	switch d := tb.blame(index, column); {
	case d == nil:
	case index != nil && !index.isIndex():
		d.file.report(ruleTableIndex, d.at("name"), "%s has the name of the index of %s, but is no `VectorIndex`", quote(index.Name), quote(column.Name)).
			cure("make it one, or choose another name")
	case isBytes && index == nil:
		d.file.report(ruleTableColumn, d.at("dtype", "name"), "without an index, each cell of the `binary` column %s is one byte", quote(column.Name)).
			cure("add a `VectorIndex` named %s for a blob to a row, or a shape such as `[null, 16]`", quote(column.Name+layout.IndexSuffix))
	}
}

// checkRows reports a column, an index or the ids if they cannot grow with the table.
func (tb table) checkRows(m *Member) {
	d, full := tb.blame(m), m.Expand()
	switch {
	case d == nil:
	case full.Value != nil:
		d.file.report(ruleTableColumn, d.at("value"), "a fixed value leaves no room for rows").cure("remove it, or make it an attribute of the table")
	case full.ShapeStated && !slices.ContainsFunc(full.Shapes, canGrow):
		d.file.report(ruleTableColumn, d.at("shape"), "the first dimension counts the rows, and the shape %s fixes it", shapesLabel(full.Shapes)).
			cure("start the shape with `null`, as in `[null, 3]` for cells of three")
	}
}
