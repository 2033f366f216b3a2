package table_test

import (
	"math"
	"testing"
	"time"

	"github.com/hdmfgen/hdmfgen/internal/testschema/gen/hdmfcommon"
	"github.com/hdmfgen/hdmfgen/internal/testschema/gen/kit"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/memory"
	"github.com/hdmfgen/hdmfgen/runtime/table"
)

// refuses checks that a row is refused by a new table and leaves it empty, and
// that reading such rows does not panic either.
func refuses[R any](t *testing.T, rows ...R) {
	t.Helper()
	tbl := new(hdmfcommon.AlignedDynamicTable)
	if table.Append(ctx, tbl, rows...) == nil {
		t.Errorf("a %T was accepted", rows[0])
	}
	same(t, []any{tbl.ID, len(tbl.Colnames), len(must(tbl.Items.Names(ctx)))}, []any{nil, 0, 0})
	_ = readError[R](handMade(hdmf.Of[int32](0), hdmf.Of(1), nil))
	_ = readError[R](handMade(hdmf.Of[int32](0), hdmf.Of(1), hdmf.Of[uint8](1)))
}

// refusesCell is refuses for a cell, in a field of its type and in one of any.
func refusesCell[Cell any](t *testing.T, cell Cell) {
	t.Helper()
	refuses(t, only[Cell]{cell})
	refuses(t, only[any]{cell})
	refuses(t, only[[]Cell]{[]Cell{cell}})
	for _, stored := range []hdmf.AnyArray{hdmf.Of(1), hdmf.Of("a"), hdmf.Of(point{}), hdmf.NewArray([]int{1}, 1, 1)} {
		tbl := handMade(hdmf.Of[int32](0), stored, nil)
		if table.Append(ctx, tbl, only[Cell]{cell}) == nil || table.Len(tbl) != 1 {
			t.Errorf("a %T was accepted by a column of %v", cell, stored)
		}
	}
}

type (
	endlessSlice   []endlessSlice
	endlessPointer *endlessPointer
	endlessStruct  struct {
		Next []endlessStruct `hdmf:"next"`
	}
	withID[ID any] struct {
		ID ID `hdmf:"id"`
	}
	field[T any] struct {
		Value T `hdmf:"value"`
	}
)

func TestNoCellPanics(t *testing.T) {
	var itself any
	itself = &itself
	inside := []any{nil}
	inside[0] = inside
	record := map[string]any{"x": 1}
	record["label"] = record

	refusesCell(t, time.Time{})
	refusesCell(t, &time.Time{})
	refusesCell(t, time.Unix(1716000000000, 0))
	refusesCell(t, "a\x00b")
	refusesCell(t, "\xff")
	refusesCell(t, make(chan int))
	refusesCell(t, func() {})
	refusesCell(t, uintptr(1))
	refusesCell(t, map[int]int{1: 2})
	refusesCell(t, struct{}{})
	refusesCell(t, struct{ A int }{})
	refusesCell(t, [0]int{})
	refusesCell(t, [0]byte{})
	refusesCell(t, [1]*int{})
	refusesCell(t, [1]any{})
	refusesCell(t, [1]*kit.Device{})
	refusesCell(t, []*int{nil})
	refusesCell(t, []any{nil})
	refusesCell(t, []*kit.Device{nil})
	refusesCell(t, new(*int))
	refusesCell(t, kit.Device{})
	refusesCell(t, new(hdmf.Array[int]))
	refusesCell(t, new(hdmf.Blob))
	refusesCell(t, hdmf.Array[int]{})
	refusesCell(t, hdmf.NewArray([]int{1}, 2, 2))
	refusesCell(t, field[time.Time]{})
	refusesCell(t, field[*int]{})
	refusesCell(t, field[any]{})
	refusesCell(t, field[[]int]{})
	refusesCell(t, field[[0]int]{})
	refusesCell(t, field[*kit.Device]{})
	refusesCell(t, field[kit.AnyDevice]{})
	refusesCell(t, field[string]{"\x00"})
	refusesCell(t, endlessSlice{nil})
	refusesCell(t, endlessPointer(new(endlessPointer)))
	refusesCell(t, endlessStruct{})
	refusesCell(t, itself)
	refusesCell(t, inside)
	refusesCell(t, record)
	refusesCell[error](t, errorOf(time.Parse("2006", "")))
}

func TestNoRowPanics(t *testing.T) {
	type (
		embedsPointer struct{ *kit.CellsRow }
		hidden        struct {
			a int `hdmf:"a"`
		}
		nameless struct {
			A int `hdmf:""`
		}
		takesTheIndex struct {
			only[[]int]
			Index int `hdmf:"values_index"`
		}
	)
	refuses[*only[int]](t, nil)
	refuses[any](t, nil)
	refuses(t, embedsPointer{})
	refuses(t, hidden{a: 1})
	refuses(t, nameless{})
	refuses(t, takesTheIndex{})
	refuses(t, only[*int]{}, only[*int]{new(1)})
	refuses(t, only[*int]{new(1)}, only[*int]{})
	refuses(t, only[*kit.CellsRow]{new(kit.CellsRow)})
	refuses(t, withID[string]{"a"})
	refuses(t, withID[float64]{0.5})
	refuses(t, withID[[]int]{[]int{1}})
	refuses(t, withID[any]{"a"})
	refuses(t, withID[kit.CellsRow]{})
	refuses(t, withID[uint64]{math.MaxUint64})
	refuses(t, withID[int]{}, withID[int]{})
}

func TestOneArrayCannotTakeTwoCellsOfARow(t *testing.T) {
	type row struct {
		only[int]
		Other int `hdmf:"other"`
	}
	tbl := handMade(hdmf.Of[int32](0), hdmf.Of(1), nil)
	tbl.Items.Link("other", must(tbl.Items.Get(ctx, "values")))
	failsWith(t, table.Append(ctx, tbl, row{}), "share")

	type categories struct {
		A hdmfcommon.DynamicTableRow `hdmf:"a"`
		B hdmfcommon.DynamicTableRow `hdmf:"b"`
	}
	aligned, inner := new(hdmfcommon.AlignedDynamicTable), new(plain)
	aligned.DynamicTableItems.Put("a", inner)
	aligned.DynamicTableItems.Link("b", inner)
	failsWith(t, table.Append(ctx, aligned, categories{}), "twice")
}

func TestAppendAfterCloseChangesNothing(t *testing.T) {
	cells := new(kit.Cells)
	check(t, table.Append(ctx, cells, kit.CellsRow{}))
	f := must(hdmf.Create(ctx, memory.New(), rootOf(cells)))
	check(t, table.Append(ctx, cells, kit.CellsRow{}))
	check(t, f.Close())
	failsWith(t, table.Append(ctx, cells, kit.CellsRow{Spikes: []float64{1}}), "closed")
	same(t, []any{table.Len(cells), cells.Spikes}, []any{2, nil})
}

func TestTheRegionOfANilTableIsAFaultOfTheWrite(t *testing.T) {
	for _, region := range []*hdmfcommon.DynamicTableRegion{(*kit.Cells)(nil).Region("d", 0), (*hdmfcommon.DynamicTable)(nil).Region("d", 0)} {
		holder := &hdmfcommon.DynamicTable{Colnames: []string{"rows"}}
		holder.Items.Put("rows", region)
		failsWith(t, hdmf.Write(ctx, memory.New(), rootOf(holder)), "/things/a/rows@table")
	}
}
