// Package table is a typed view of hdmf-common's DynamicTable and the types
// that extend it.
//
// A row is a struct with an hdmf tag on each field, which names its column.
// Bindings have one for each table type; embed it to add columns of your own,
// and describe those with a doc tag:
//
//	type Trial struct {
//		core.TimeIntervalsRow
//		Correct bool `hdmf:"correct" doc:"Whether the choice was right."`
//	}
//
// The Go type of a field, or of a [Column], says what a cell is:
//
//	float64, string, ...   one value; an object is a reference, a struct a compound
//	int                    also the row number in a column that is a region
//	*T                     a cell of a column that the table need not have
//	[]T, [][]T             a ragged or doubly ragged cell
//	[]byte, *hdmf.Blob     one blob
//	[3]T, hdmf.AnyArray    a cell with more dimensions, alike in every row
//	any                    whatever the column holds
//	a row struct           the row of a category, in an aligned table
//
// Where the columns are known only at run time, a row is a map[string]any,
// [Columns] lists them and [AddColumn] adds one. Package tabletext writes a table
// as CSV or JSON Lines.
//
// The cells of an enumerated column (EnumData) are its labels. A part of a table
// that could not be read, such as a link that was not followed, is an error
// wherever it is needed, and never passes for an absent or empty column.
//
// Columns stay ordinary objects, in the table's fields or in its Items. The
// functions here may be called from several goroutines, and during a Save.
package table

import (
	"context"
	"errors"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/internal/array"
	"github.com/hdmfgen/hdmfgen/runtime/internal/graph"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
	"github.com/hdmfgen/hdmfgen/runtime/table/layout"
)

// Table is a DynamicTable of any bindings, or a type that extends it.
type Table interface {
	hdmf.Object
	// HDMFTable does nothing. It marks the types that are tables.
	HDMFTable()
}

var errNilTable = errors.New("the table is nil")

// Len returns the number of rows in t, which may be nil. It is also 0 where the
// ids could not be read, which the other functions here report as an error.
func Len(t Table) int {
	if graph.IsNil(t) {
		return 0
	}
	s := graph.StateOf(t)
	s.Rows.RLock()
	defer s.Rows.RUnlock()
	return length(s)
}

// length needs s.Rows.
func length(s *graph.State) int {
	// The id is always in a field, so nothing is read.
	if id, _ := childOf(context.Background(), s, layout.ID); id != nil {
		if values := valuesOf(id); values != nil {
			return max(values.Rows(), 0)
		}
	}
	return 0
}

// Region returns a new DynamicTableRegion that selects rows of t by their
// number. Bindings give it to each table as a method. With no rows it is the
// start of a column of another table, to which [Append] adds. The region of a
// nil table points nowhere, and a write reports that.
func Region(t Table, description string, rows ...int) hdmf.Object {
	if t == nil {
		return nil
	}
	region := commonType(t.HDMFType(), "DynamicTableRegion").New().(hdmf.Object)
	values := hdmf.Growable[int32]()
	if len(rows) > 0 {
		values = hdmf.View[int32](hdmf.Of(slices.Clone(rows)...))
		if int(int32(slices.Max(rows))) == slices.Max(rows) && slices.Min(rows) >= 0 {
			values.With(hdmf.StoredAs("<i4"))
		}
	}
	setValues(region, array.Of(values))
	setAttr(region, "description", description)
	if !graph.IsNil(t) {
		setAttr(region, "table", graph.StateOf(t).Object())
	}
	return region
}

// commonType returns a type from the namespace of the DynamicTable that t extends.
func commonType(t *schema.Type, name string) *schema.Type {
	var found *schema.Type
	for ; t != nil; t = schema.Parent(t) {
		if t.Name == "DynamicTable" {
			found = t.Namespace.Type(name)
		}
	}
	return found
}

// describe names a table in a message.
func describe(t *graph.State) string {
	if path := hdmf.Path(t.Object()); path != "" {
		return "table " + path
	}
	return "table " + t.Type().Name
}
