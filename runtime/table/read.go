package table

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/internal/graph"
)

// Column is one column of a table, seen as cells of type Cell. It reads only
// the rows that are asked for. A column that the table lacks gives errors that
// match [io/fs.ErrNotExist].
type Column[Cell any] struct {
	_     [0][]Cell // spares the bindings an == for each type of cell
	table Table
	name  string
}

// Col returns the column of that name, which is "category/column" for one in a
// category. See the package's comment for Cell.
func Col[Cell any](t Table, name string) *Column[Cell] { return &Column[Cell]{table: t, name: name} }

// Cell returns the cell of a row, counting from 0.
func (c *Column[Cell]) Cell(ctx context.Context, row int) (cell Cell, err error) {
	err = readColumn(ctx, c.table, c.name, &row, &cell)
	return cell, err
}

// Read returns the cell of every row.
func (c *Column[Cell]) Read(ctx context.Context) (cells []Cell, err error) {
	err = readColumn(ctx, c.table, c.name, nil, &cells)
	return cells, err
}

// readColumn sets what dst points to: the cell of a row or, if row is nil, the
// slice of them all. It has no type parameter, so that bindings compile quickly.
func readColumn(ctx context.Context, table Table, name string, row *int, dst any) error {
	if graph.IsNil(table) {
		return errNilTable
	}
	t, result := graph.StateOf(table), reflect.ValueOf(dst).Elem()
	s, err := findColumn(ctx, t, name)
	if err != nil {
		return err
	}
	var cells reflect.Value
	if row == nil {
		cells, err = s.cells(ctx, result.Type().Elem(), 0, s.rows())
	} else if cells, err = s.cells(ctx, result.Type(), *row, 1); err == nil {
		cells = cells.Index(0)
	}
	if err != nil {
		return columnError(t, name, err)
	}
	result.Set(cells)
	return nil
}

// findColumn returns the column of that name as it is now.
func findColumn(ctx context.Context, t *graph.State, name string) (*source, error) {
	if strings.Contains(name, "/") {
		columns, err := openNamed(ctx, t, []string{name})
		if err != nil {
			return nil, err
		}
		return columns[0].source, nil
	}
	lockToRead(t)
	defer t.Rows.RUnlock()
	parts, count, err := surveyWithRows(ctx, t)
	if err != nil {
		return nil, err
	}
	s, err := openSource(ctx, parts, name, count)
	if s == nil {
		return nil, columnError(t, name, cmp.Or(err, errNoColumn))
	}
	return s, nil
}

var errNoColumn = graph.NotFound("the table has no such column")

func columnError(t *graph.State, name string, err error) error {
	return fmt.Errorf("%s, column %q: %w", describe(t), name, err)
}

// Rows yields the rows that t has now, and stops after an error. It reads only
// the columns that R names. A field stays nil if the table lacks its column; one
// that cannot be nil makes that an error. A map[string]any has all the [Columns].
func Rows[R any](ctx context.Context, t Table) iter.Seq2[R, error] {
	return func(yield func(R, error) bool) {
		var none R
		if graph.IsNil(t) {
			yield(none, errNilTable)
			return
		}
		r := new(rowReader)
		count, err := r.open(ctx, graph.StateOf(t), field{typ: reflect.TypeFor[R]()})
		for first, step := 0, 16; err == nil && first < count; {
			rows := make([]R, min(step, count-first))
			if step, err = r.read(ctx, reflect.ValueOf(rows), first); err != nil {
				break
			}
			for _, row := range rows {
				if !yield(row, nil) {
					return
				}
			}
			first += len(rows)
		}
		if err != nil {
			yield(none, err)
		}
	}
}

// rowReader reads the columns of a row.
type rowReader struct {
	// only, unless it is empty, has the keys that a row which is a map is to have.
	only    []string
	columns []rowColumn
	// entered are the tables that open is in, and so has locked.
	entered []*graph.State
}

type rowColumn struct {
	field
	*source
	table *graph.State
}

// open adds the columns of t, for the part of a row that is in the field
// outer. It returns the number of rows.
func (r *rowReader) open(ctx context.Context, t *graph.State, outer field) (int, error) {
	if slices.Contains(r.entered, t) {
		return 0, fmt.Errorf("the %s is a category of itself", describe(t))
	}
	r.entered = append(r.entered, t)
	defer func() { r.entered = r.entered[:len(r.entered)-1] }()
	lockToRead(t)
	defer t.Rows.RUnlock()
	parts, count, err := surveyWithRows(ctx, t)
	if err != nil {
		return 0, err
	}
	fields, err := r.fields(parts, outer)
	if err != nil {
		return 0, err
	}
	for _, f := range fields {
		f.index = slices.Concat(outer.index, f.index)
		if f.isCategory() {
			err = r.openCategory(ctx, parts, f, count)
		} else {
			err = r.openColumn(ctx, parts, f, count)
		}
		if err != nil {
			return 0, err
		}
	}
	return count, nil
}

// fields returns those in outer, which for a map are whatever t has.
func (r *rowReader) fields(t *survey, outer field) (fields []field, err error) {
	if outer.typ != mapType {
		return fieldsOf(outer.typ)
	}
	for _, name := range t.mapNames() {
		f := mapField(outer.key, name)
		wants := func(key string) bool { return key == f.key || f.isCategory() && strings.HasPrefix(key, f.key) }
		if len(r.only) == 0 || slices.ContainsFunc(r.only, wants) {
			fields = append(fields, f)
		}
	}
	return fields, nil
}

func (r *rowReader) openColumn(ctx context.Context, t *survey, f field, count int) error {
	s, err := openSource(ctx, t, f.name, count)
	switch {
	case s != nil:
		r.columns = append(r.columns, rowColumn{f, s, t.table})
	case err != nil:
		return columnError(t.table, f.name, err)
	case !canBeNil(f.typ) && count > 0:
		return columnError(t.table, f.name, errNoColumn)
	}
	return nil
}

func (r *rowReader) openCategory(ctx context.Context, t *survey, f field, count int) (err error) {
	switch m := t.Member(f.name); {
	case m == nil && count == 0:
		return nil
	case m != nil && m.Err != nil:
		err = m.Err
	case m == nil || !isA(m.Object, "DynamicTable"):
		return graph.NotFound("%s has no category %q", describe(t.table), f.name)
	default:
		var rows int
		if rows, err = r.open(ctx, m.Object, f); err == nil {
			err = checkRows(rows, count)
		}
	}
	if err != nil {
		return fmt.Errorf("%s, category %q: %w", describe(t.table), f.name, err)
	}
	return nil
}

// batchBytes is about how much of a table is in memory while its rows are read.
const batchBytes = 4 << 20

// read fills the slice rows from the row first on, and returns how many rows to
// read next.
func (r *rowReader) read(ctx context.Context, rows reflect.Value, first int) (int, error) {
	weight := rows.Len() * max(int(rows.Type().Elem().Size()), 1)
	if rows.Type().Elem() == mapType {
		const entryBytes = 64
		weight += rows.Len() * len(r.columns) * entryBytes
		for i := range rows.Len() {
			rows.Index(i).Set(reflect.MakeMapWithSize(mapType, len(r.columns)))
		}
	}
	for _, c := range r.columns {
		c.weight = 0
		cells, err := c.cells(ctx, c.typ, first, rows.Len())
		if err != nil {
			return 0, columnError(c.table, c.name, err)
		}
		for i := range rows.Len() {
			c.set(rows.Index(i), cells.Index(i))
		}
		weight += c.weight
	}
	return max(min(16*rows.Len(), rows.Len()*batchBytes/weight), 1), nil
}
