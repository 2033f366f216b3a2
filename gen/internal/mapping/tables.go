package mapping

import (
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/internal/flatten"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/spec"
)

// Row is the struct for one row of a table.
type Row struct {
	Decl
	// Parent is the row that it embeds. DynamicTable's has none; it has the id.
	Parent *Row
	// Columns and Categories leave out what is inherited.
	Columns    []*Column
	Categories []*Category
	// Region is the type DynamicTableRegion, and is set only where Parent is not.
	Region *Struct

	byName map[string]*Column
}

// RowID is the type of the id in DynamicTable's row.
var RowID = pointerTo(builtin("int64"))

// Column is a field of a Row, along with the table's method for the column.
type Column struct {
	// Field is the table's field for the column, whose name and tag it shares.
	Field  *Field
	Member *spec.Member
	Method string
	// Cell is the type of a cell, and Type that of the row's field.
	Cell, Type *Expr
	// Depth counts the indexes that make the column ragged.
	Depth int
	// Region is set if cells are row numbers in another table.
	Region bool

	holder
}

// Category is the field of a Row for a table inside an aligned one.
type Category struct {
	// Field is the table's field for the inner table, whose name and tag it shares.
	Field  *Field
	Member *spec.Member
	// Type is the row of the inner table.
	Type *Expr
}

// mapRow gives a table its row.
func (m *Model) mapRow(s *Struct) {
	table := flatten.TableOf(s.Type)
	if table == nil || s.Row != nil {
		return
	}
	s.Row = &Row{Decl: Decl{Package: s.Package}, byName: map[string]*Column{}}
	if s.Type == table.DynamicTable {
		s.Row.Region = m.structs[table.Region]
	} else {
		m.mapRow(s.Parent)
		s.Row.Parent = s.Parent.Row
	}
	m.mapColumns(s, table)
	m.mapCategories(s)
}

func (m *Model) mapColumns(s *Struct, table *flatten.Table) {
	indexes := map[string]bool{}
	for _, member := range s.Type.Root.Children {
		indexes[member.Name] = table.IsIndex(member.Type)
	}
	for _, member := range s.Type.Root.Children {
		if member.Name == "" || member.Kind != spec.Dataset || !table.IsColumn(member.Type) {
			continue
		}
		if name, ok := strings.CutSuffix(member.Name, "_elements"); ok && isEnumerated(s.Type.Root.Child(name)) {
			continue // labels have no cell for each row
		}
		c := &Column{Field: s.Field(flatten.Join(flatten.Self, member)), Member: member, Region: member.Type.Is(table.Region)}
		for name := member.Name + "_index"; indexes[name]; name += "_index" {
			c.Depth++
		}
		old := s.Row.Parent.column(member.Name)
		if old != nil && old.Depth == c.Depth && old.Field == c.Field &&
			(old.Member == member || old.holds(m.cellOf(c, table, Exact))) {
			continue
		}
		c.holder = m.cellOf(c, table, s.Package.Precision)
		s.adopt(c.element, place{member: member, path: c.Field.Tag, words: c.Field.words})
		c.Cell, c.Type = c.types()
		s.Row.Columns, s.Row.byName[member.Name] = append(s.Row.Columns, c), c
	}
}

func (m *Model) mapCategories(s *Struct) {
	for _, member := range categories(s.Type) {
		inherited := slices.ContainsFunc(categories(s.Type.Parent), func(old *spec.Member) bool {
			return old.Name == member.Name && old.Type == member.Type
		})
		if inherited || rowHolds(member.Type, s.Type, map[*spec.Type]bool{}) {
			continue
		}
		inner := m.structs[member.Type]
		m.mapRow(inner)
		field := s.Field(flatten.Join(flatten.Self, member))
		s.Row.Categories = append(s.Row.Categories, &Category{field, member, &Expr{Decl: &inner.Row.Decl}})
	}
}

// categories returns the tables that every aligned table of type t has in it.
func categories(t *spec.Type) (members []*spec.Member) {
	if t == nil || t.Root.Attribute("categories") == nil {
		return nil
	}
	for _, member := range t.Root.Children {
		if member.Name != "" && member.Kind == spec.Group && member.Quantity.Min > 0 && flatten.TableOf(member.Type) != nil {
			members = append(members, member)
		}
	}
	return members
}

// rowHolds reports whether the row of t would contain that of target. No struct
// can contain itself.
func rowHolds(t, target *spec.Type, seen map[*spec.Type]bool) bool {
	if t == nil || t == target || seen[t] {
		return t == target
	}
	seen[t] = true
	return rowHolds(t.Parent, target, seen) ||
		slices.ContainsFunc(categories(t), func(member *spec.Member) bool { return rowHolds(member.Type, target, seen) })
}

// column returns the most derived column of that name, or nil.
func (r *Row) column(name string) *Column {
	for ; r != nil; r = r.Parent {
		if c := r.byName[name]; c != nil {
			return c
		}
	}
	return nil
}

// cellOf returns what one cell of c holds, leaving aside that it may be ragged.
func (m *Model) cellOf(c *Column, table *flatten.Table, precision Precision) holder {
	if c.Region {
		return holder{formScalar, element{expr: builtin("int"), kind: dtype.Int, size: 8}}
	}
	if isEnumerated(c.Member) {
		return holder{form: formScalar} // a cell is a label, whose type only the file knows
	}
	// VectorData itself allows several ranks, which says nothing about a column.
	full := c.Member.Expand()
	if _, most := ranks(full.Shapes); most > 1 && full.ShapeStated && !sameShapes(full.Shapes, table.VectorData.Root.Shapes) {
		return holder{form: formDynamic}
	}
	if !c.Member.DType.IsZero() {
		return holder{formScalar, m.elementOf(full.DType, precision)}
	}
	typed := m.structs[c.Member.Type]
	if g := typed.getter(flatten.Self); g != nil && g.Field == typed.Field(flatten.Self) {
		return holder{formScalar, g.element}
	}
	return holder{formScalar, typed.Field(flatten.Self).element}
}

// isEnumerated reports whether member, which may be nil, holds positions in a list of labels.
func isEnumerated(member *spec.Member) bool {
	if member == nil || member.Type == nil {
		return false
	}
	labels := member.Type.Root.Attribute("elements")
	return labels != nil && labels.DType.Name == "reference"
}

func sameShapes(a, b []spec.Shape) bool {
	return slices.EqualFunc(a, b, func(a, b spec.Shape) bool { return slices.Equal(a.Lengths, b.Lengths) })
}

func (c *Column) types() (cell, field *Expr) {
	cell = c.element.expr
	switch {
	case c.form == formDynamic:
		cell = anyArray
	case c.element.dynamic():
		cell = builtin("any")
	}
	for range c.Depth {
		cell = sliceOf(cell)
	}
	if c.Member.Quantity.Min > 0 || c.Depth > 0 || c.element.dynamic() || c.element.kind == dtype.Reference {
		return cell, cell
	}
	return cell, pointerTo(cell)
}
