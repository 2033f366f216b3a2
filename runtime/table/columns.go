package table

// This file is for programs that learn a table's columns only as they run.

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/internal/array"
	"github.com/hdmfgen/hdmfgen/runtime/internal/graph"
	"github.com/hdmfgen/hdmfgen/runtime/table/layout"
)

// ColumnInfo describes a column as it was at one moment.
type ColumnInfo struct {
	// Name is "category/column" for a column in a category of an aligned table.
	Name, Description string
	// DType is the type of the values, and Shape that of each, if it is an array.
	DType dtype.Type
	Shape []int
	// Region is the table that the values are row numbers of, or nil.
	Region Table
	// Values has those of all the cells, one after another. In an enumerated column
	// they are the labels. Nothing is read until they are.
	Values hdmf.AnyArray
	// Indexes says where each cell ends in Values. There is one for a ragged column,
	// and a second, of where cells end in the first, for a doubly ragged one.
	Indexes []hdmf.AnyArray
}

// String returns the name and the form of a cell, such as "licks []float64".
func (c ColumnInfo) String() string {
	form := strings.Repeat("[]", len(c.Indexes))
	for _, n := range c.Shape {
		form += fmt.Sprintf("[%d]", n)
	}
	return c.Name + " " + form + c.DType.String()
}

// Columns describes the columns of t that have those names. With no names it
// describes all, in their order: id first, and those of categories last.
func Columns(ctx context.Context, t Table, names ...string) ([]ColumnInfo, error) {
	if graph.IsNil(t) {
		return nil, errNilTable
	}
	found, err := openNamed(ctx, graph.StateOf(t), names)
	if err != nil {
		return nil, err
	}
	columns := make([]ColumnInfo, len(found))
	for i, c := range found {
		columns[i] = c.info()
	}
	return columns, nil
}

// openNamed returns the columns that Columns describes.
func openNamed(ctx context.Context, t *graph.State, names []string) ([]rowColumn, error) {
	r := &rowReader{only: names}
	if _, err := r.open(ctx, t, field{typ: mapType}); err != nil || len(names) == 0 {
		return r.columns, err
	}
	columns := make([]rowColumn, len(names))
	for i, name := range names {
		at := slices.IndexFunc(r.columns, func(c rowColumn) bool { return c.key == name })
		if at < 0 {
			return nil, columnError(t, name, errNoColumn)
		}
		columns[i] = r.columns[at]
	}
	return columns, nil
}

func (c rowColumn) info() ColumnInfo {
	data := c.levels[0]
	info := ColumnInfo{Name: c.key, DType: data.Type, Shape: data.Shape[1:]}
	if data.Blob {
		info.DType = dtype.Binary()
	}
	description, _ := fieldValue(c.object, "@description")
	info.Description, _ = description.(string)
	if region := referent(c.object, "table"); region != nil {
		info.Region, _ = region.Object().(Table)
	}
	for level := range c.levels {
		values := hdmf.Natural(array.Bind(new(hdmf.Blob), c.cut(level, 0, c.levels[level].Rows(), 0)))
		if level == 0 {
			info.Values = values
		} else {
			info.Indexes = append(info.Indexes, values)
		}
	}
	return info
}

// AddColumn gives t a new column, with one cell for each of its rows. See the
// package's comment for Cell. With no description it takes the schema's, or else the
// name. Like [Append], it changes nothing if a cell does not fit. For a region, first
// put the other table's [Region] in t under that name.
func AddColumn[Cell any](ctx context.Context, t Table, name, description string, cells []Cell) error {
	if graph.IsNil(t) {
		return errNilTable
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return addColumn(ctx, graph.StateOf(t), field{name: name, doc: description, typ: reflect.TypeFor[Cell]()}, reflect.ValueOf(cells))
}

func addColumn(ctx context.Context, t *graph.State, f field, cells reflect.Value) (err error) {
	t.Rows.Lock()
	defer t.Rows.Unlock()
	tx, kept := transaction{table: t}, cacheOf(t)
	defer tx.end()
	// It has no row type, so the next Append will make another.
	a := &appender{table: t, ids: &kept.ids, isReshaped: true}
	kept.appender = a
	if a.survey, a.rows, err = surveyWithRows(ctx, t); err != nil {
		return err
	}
	if err := a.bindIDs(ctx); err != nil {
		return columnError(t, layout.ID, err)
	}
	if err := a.checkRead(ctx, "colnames"); err != nil {
		return err
	}
	if err := a.stageColumn(ctx, f, cells); err != nil {
		return columnError(t, f.name, err)
	}
	return tx.commit(ctx)
}

// stageColumn stages cells as those of a column that has none yet.
func (a *appender) stageColumn(ctx context.Context, f field, cells reflect.Value) error {
	if err := errors.Join(filetree.CheckName(f.name), checkNesting(f.typ)); err != nil {
		return err
	}
	if m := a.survey.Member(f.name); f.name == layout.ID || m != nil && !a.awaitsCells(m) {
		return errors.New("the table already has a member of that name")
	}
	if cells.Len() != a.rows {
		return fmt.Errorf("%d cells were given, and the table has %d rows", cells.Len(), a.rows)
	}
	for i := 0; isAny(f.typ) && i < cells.Len(); i++ {
		f.sample = betterSample(f.sample, cells.Index(i))
	}
	s := &sink{field: f, owner: a}
	s.isRequired, a.sinks, a.rows = true, []*sink{s}, 0
	if err := s.bind(ctx); err != nil {
		return err
	}
	for row := range cells.Len() {
		if err := s.stage(ctx, cells.Index(row), row); err != nil {
			return fmt.Errorf("row %d: %w", row, err)
		}
	}
	return s.addNaNs(ctx)
}

// awaitsCells reports whether m is an empty column that the program has put in the
// table itself, to say what type of object it is.
func (a *appender) awaitsCells(m *member) bool {
	if !m.IsData || hdmf.Path(m.Object.Object()) != "" {
		return false
	}
	values := valuesOf(m.Object.Object())
	return (values == nil || values.Rows() == 0) && (a.rows > 0 || !slices.Contains(a.survey.colnames, m.Name))
}
