package table_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/hdmfgen/hdmfgen/internal/testschema"
	"github.com/hdmfgen/hdmfgen/internal/testschema/gen/hdmfcommon"
	"github.com/hdmfgen/hdmfgen/internal/testschema/gen/kit"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/memory"
	"github.com/hdmfgen/hdmfgen/runtime/table"
)

var ctx = context.Background()

type (
	place = func() driver.Location
	plain = hdmfcommon.DynamicTable
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// must panics on an error, which fails the test with a trace to the call.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func same[T any](t testing.TB, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v, want %#v", got, want)
	}
}

func all[R any](t table.Table) (rows []R) {
	for row, err := range table.Rows[R](ctx, t) {
		rows = append(rows, must(row, err))
	}
	return rows
}

// rootOf returns a root that has the tables under the names a, b and so on.
func rootOf(tables ...hdmfcommon.AnyDynamicTable) *kit.Root {
	root := new(kit.Root)
	for i, t := range tables {
		t.AsDynamicTable().Description = "A table."
		root.Things.Put(string(rune('a'+i)), t)
	}
	return root
}

// first opens a file for update, and returns its table a.
func first[T hdmf.Object](t testing.TB, at hdmf.Location) (*hdmf.File, T) {
	f := must(hdmf.Update(ctx, at, kit.Namespace(), hdmf.Strict()))
	t.Cleanup(func() { check(t, f.Discard()) })
	return f, must(hdmf.Get[T](ctx, f, "/things/a"))
}

func reread[T hdmfcommon.AnyDynamicTable](t testing.TB, at hdmf.Location, a T, others ...hdmfcommon.AnyDynamicTable) T {
	t.Helper()
	check(t, hdmf.Write(ctx, at, rootOf(append([]hdmfcommon.AnyDynamicTable{a}, others...)...), hdmf.Strict()))
	_, read := first[T](t, at)
	return read
}

type point struct {
	X     int16  `hdmf:"x"`
	Label string `hdmf:"label"`
}

type everyRow struct {
	Number  float32    `hdmf:"number" doc:"A number."`
	Text    string     `hdmf:"text"`
	Flag    bool       `hdmf:"flag"`
	Ragged  []string   `hdmf:"ragged"`
	Doubly  [][]int32  `hdmf:"doubly"`
	Block   [2][3]int8 `hdmf:"block"`
	Pairs   [][2]int64 `hdmf:"pairs"`
	Blob    []byte     `hdmf:"blob"`
	Point   point      `hdmf:"point"`
	Points  []point    `hdmf:"points"`
	Skipped int        `hdmf:"-"`
}

// someOf draws a slice that is nil when empty, as cells are read.
func someOf[T any](g *rapid.Generator[T]) *rapid.Generator[[]T] {
	return rapid.Map(rapid.SliceOfN(g, 0, 4), func(s []T) []T { return append([]T(nil), s...) })
}

var everyRows = rapid.SliceOfN(rapid.Custom(func(t *rapid.T) everyRow {
	text := rapid.StringMatching("[a-zé ]{0,5}")
	points := rapid.Custom(func(t *rapid.T) point { return point{rapid.Int16().Draw(t, "x"), text.Draw(t, "label")} })
	return everyRow{
		Number: rapid.Float32().Draw(t, "number"), Text: text.Draw(t, "text"), Flag: rapid.Bool().Draw(t, "flag"),
		Ragged: someOf(text).Draw(t, "ragged"), Doubly: someOf(someOf(rapid.Int32())).Draw(t, "doubly"),
		Block: rapid.Make[[2][3]int8]().Draw(t, "block"), Pairs: someOf(rapid.Make[[2]int64]()).Draw(t, "pairs"),
		Blob: someOf(rapid.Byte()).Draw(t, "blob"), Point: points.Draw(t, "point"), Points: someOf(points).Draw(t, "points"),
	}
}), 0, 40)

func TestRowsRoundTrip(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		want, tbl := everyRows.Draw(rt, "rows"), new(plain)
		check(t, table.Append[everyRow](ctx, tbl))
		for batch := range slices.Chunk(want, rapid.IntRange(1, 9).Draw(rt, "batch")) {
			check(t, table.Append(ctx, tbl, batch...))
		}
		read := reread(t, memory.New(), tbl)
		if got := all[everyRow](read); table.Len(read) != len(want) || len(want) > 0 && !reflect.DeepEqual(got, want) {
			rt.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestAppendToAStoredTable(t *testing.T) {
	testschema.EachBackend(t, func(t *testing.T, place place) {
		at, tbl := place(), new(plain)
		check(t, table.Append[everyRow](ctx, tbl))
		f := must(hdmf.Create(ctx, at, rootOf(tbl)))
		var want []everyRow
		for seed := range 4 {
			rows := everyRows.Example(seed)
			want = append(want, rows...)
			check(t, errors.Join(table.Append(ctx, tbl, rows...), f.Save(ctx)))
			same(t, all[everyRow](tbl), want)
			if seed%2 == 1 {
				check(t, f.Close())
				f, tbl = first[*plain](t, at)
			}
		}
		same(t, all[everyRow](tbl), want)
		same(t, tbl.Colnames, []string{"number", "text", "flag", "ragged", "doubly", "block", "pairs", "blob", "point", "points"})
		same(t, must(tbl.Items.Get(ctx, "number")).AsVectorData().Description, "A number.")
		same(t, must(table.Col[int](tbl, "id").Cell(ctx, len(want)-1)), len(want)-1)
	})
}

func TestColumnsOfTheSchema(t *testing.T) {
	testschema.EachBackend(t, func(t *testing.T, place place) {
		sites, cells := new(plain), &kit.Cells{SpikesResolution: new(0.001)}
		check(t, table.Append(ctx, sites, make([]hdmfcommon.DynamicTableRow, 3)...))
		cells.Sites = sites.Region("Where the cell was seen.")
		check(t, table.Append(ctx, cells,
			kit.CellsRow{Depth: 1, Sites: []int{2, 0}, Mask: hdmf.NewArray([]uint8{1, 2}, 1, 2)},
			kit.CellsRow{DynamicTableRow: hdmfcommon.DynamicTableRow{ID: new(int64(7))}, Depth: 2, Spikes: []float64{0.5},
				Mask: hdmf.NewArray([]uint8{3, 4}, 1, 2), Frame: []byte("jpeg\x00")},
		))
		got := reread(t, place(), cells, sites)
		rows := all[kit.CellsRow](got)
		same(t, []any{*rows[0].ID, *rows[1].ID, rows[0].Label, rows[0].Spikes, rows[1].Spikes, rows[0].Sites, rows[1].Frame, *got.SpikesResolution},
			[]any{int64(0), int64(7), (*string)(nil), []float64(nil), []float64{0.5}, []int{2, 0}, []byte("jpeg\x00"), 0.001})
		same(t, []any{rows[1].Mask.Shape(), must(hdmf.View[int](rows[1].Mask).Read(ctx))}, []any{[]int{1, 2}, []int{3, 4}})
		same(t, hdmf.Path(got.Sites.AsDynamicTableRegion().Table), "/things/b")
		same(t, got.Depth.AsVectorData().Description, "A required column.")
		same(t, got.Frame.AsData().Values.DType().String(), "binary")

		// One column under several Go types.
		same(t, must(table.Col[[][]int](got, "mask").Cell(ctx, 1)), [][]int{{3, 4}})
		same(t, must(table.Col[[]float64](got, "depth").Read(ctx)), [][]float64{{1}, {2}})
		same(t, must(table.Col[any](got, "sites").Read(ctx)), []any{[]any{int32(2), int32(0)}, []any{}})
		same(t, must(must(table.Col[*hdmf.Blob](got, "frame").Cell(ctx, 1)).Bytes(ctx)), []byte("jpeg\x00"))
		same(t, must(table.Col[hdmf.AnyArray](got, "sites").Cell(ctx, 0)).Shape(), []int{2})
		if _, err := got.LabelColumn().Read(ctx); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("an absent column gave %v", err)
		}
	})
}

func TestBadRowChangesNothing(t *testing.T) {
	sites, cells := new(plain), new(kit.Cells)
	check(t, table.Append(ctx, sites, hdmfcommon.DynamicTableRow{}))
	cells.Sites = sites.Region("Sites.")
	good := kit.CellsRow{Depth: 1, Label: new("a"), Spikes: []float64{1}, Mask: hdmf.NewArray([]uint8{1}, 1, 1)}
	check(t, table.Append(ctx, cells, good))
	with := func(change func(*kit.CellsRow)) error {
		bad := good
		change(&bad)
		return table.Append(ctx, cells, good, bad)
	}
	type extra struct {
		kit.CellsRow
		More int `hdmf:"more"`
	}
	_, outside := cells.DepthColumn().Cell(ctx, 1)
	_, flat := table.Col[float64](cells, "spikes").Read(ctx)
	for want, err := range map[string]error{
		`"label": row 2: the cell is nil`:       with(func(r *kit.CellsRow) { r.Label = nil }),
		"holds a NUL":                           with(func(r *kit.CellsRow) { r.Label = new("\x00") }),
		"there is no row 1 in the table":        with(func(r *kit.CellsRow) { r.Sites = []int{1} }),
		"there is no row -1":                    with(func(r *kit.CellsRow) { r.Sites = []int{-1} }),
		"the cell has the shape [2]":            with(func(r *kit.CellsRow) { r.Mask, r.Frame = hdmf.Of[uint8](1, 2), []byte{1} }),
		"would change":                          with(func(r *kit.CellsRow) { r.Mask = hdmf.NewArray([]int{256}, 1, 1) }),
		"earlier rows have no value":            table.Append(ctx, cells, extra{CellsRow: good}),
		"has no field for it":                   table.Append(ctx, cells, hdmfcommon.DynamicTableRow{}),
		"must be exported and name its column":  table.Append(ctx, cells, struct{ A int }{}),
		"must be a struct":                      table.Append(ctx, cells, 1),
		"the table is nil":                      table.Append(ctx, (*plain)(nil), good),
		"nothing says of which table":           table.Append(ctx, new(kit.Cells), kit.CellsRow{Sites: []int{0}}),
		"the schema asks for uint8":             table.Append(ctx, new(kit.Cells), kit.CellsRow{Mask: hdmf.NewArray([]string{""}, 1, 1)}),
		`"depth": there is no row 1`:            outside,
		"the column is ragged, so it needs a s": flat,
	} {
		if err == nil || !strings.Contains(err.Error(), want) && (want != "would change" || !errors.Is(err, hdmf.ErrLossy)) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	check(t, table.Append(ctx, cells, good))
	got := reread(t, memory.New(), cells, sites)
	same(t, []any{got.Colnames, must(got.SpikesColumn().Read(ctx))}, []any{[]string{"depth", "label", "spikes", "sites", "mask"}, [][]float64{{1}, {1}}})
}

func TestNarrowColumnsOfOtherWritersWiden(t *testing.T) {
	type row struct {
		Values []float64 `hdmf:"values"`
	}
	testschema.EachBackend(t, func(t *testing.T, place place) {
		values := &hdmfcommon.VectorData{Data: hdmfcommon.Data{Values: hdmf.Of[float32](1)}, Description: "."}
		index := &hdmfcommon.VectorIndex{VectorData: hdmfcommon.VectorData{Data: hdmfcommon.Data{Values: hdmf.Of[uint8](1)}, Description: "."}, Target: values}
		at, tbl := place(), &plain{Colnames: []string{"values"}, ID: &hdmfcommon.ElementIdentifiers{Data: hdmfcommon.Data{Values: hdmf.Of[int32](0)}}}
		tbl.Items.Put("values", values)
		tbl.Items.Put("values_index", index)
		check(t, hdmf.Write(ctx, at, rootOf(tbl)))

		want := []row{{[]float64{1}}, {[]float64{2}}, {slices.Repeat([]float64{0.1}, 300)}}
		for _, r := range want[1:] {
			f, stored := first[*plain](t, at)
			check(t, errors.Join(table.Append(ctx, stored, r), f.Close()))
		}
		_, stored := first[*plain](t, at)
		same(t, all[row](stored), want)
	})
}

func TestAlignedTable(t *testing.T) {
	type row struct {
		Name  string       `hdmf:"name"`
		Cells kit.CellsRow `hdmf:"cells" doc:"A category."`
	}
	aligned := new(hdmfcommon.AlignedDynamicTable)
	check(t, table.Append(ctx, aligned, row{"a", kit.CellsRow{Depth: 1}}))
	if err := table.Append(ctx, aligned, row{"b", kit.CellsRow{Label: new("late")}}); err == nil || !strings.Contains(err.Error(), `category "cells"`) {
		t.Errorf("got %v", err)
	}
	check(t, table.Append(ctx, aligned, row{"c", kit.CellsRow{Depth: 3}}))
	got := reread(t, memory.New(), aligned)
	rows := all[row](got)
	same(t, []any{got.Categories, len(rows), rows[1].Name, rows[1].Cells.Depth}, []any{[]string{"cells"}, 2, "c", 3.0})
}

func TestTablesThatReferToEachOther(t *testing.T) {
	type row struct {
		Other int                        `hdmf:"other"`
		Owner hdmfcommon.AnyDynamicTable `hdmf:"owner"`
	}
	testschema.EachBackend(t, func(t *testing.T, place place) {
		at, a, b := place(), new(plain), new(plain)
		a.Items.Put("other", b.Region("Rows of b."))
		b.Items.Put("other", a.Region("Rows of a."))
		check(t, errors.Join(table.Append(ctx, a, row{0, a}), table.Append(ctx, b, row{0, b})))
		f := must(hdmf.Create(ctx, at, rootOf(a, b)))
		check(t, table.Append(ctx, a, row{1, b}))
		if problems, _ := errors.AsType[hdmf.Problems](f.Save(ctx)); len(problems) != 1 || problems[0].Rule != "region" {
			t.Errorf("a row that never came gave %v", problems)
		}
		check(t, errors.Join(table.Append(ctx, b, row{1, a}), f.Close()))
		_, got := first[*plain](t, at)
		rows := all[row](got)
		same(t, []any{rows[1].Other, hdmf.Path(rows[0].Owner), hdmf.Path(rows[1].Owner)}, []any{1, "/things/a", "/things/b"})
	})
}

func TestAppendWhileSaving(t *testing.T) {
	testschema.EachBackend(t, func(t *testing.T, place place) {
		at, cells := place(), new(kit.Cells)
		check(t, table.Append[kit.CellsRow](ctx, cells))
		f := must(hdmf.Create(ctx, at, rootOf(cells)))
		var running sync.WaitGroup
		for range 3 {
			running.Go(func() {
				for i := range 300 {
					err := table.Append(ctx, cells, kit.CellsRow{Depth: float64(i), Spikes: slices.Repeat([]float64{float64(i)}, i%3)})
					if i%100 == 0 {
						err = errors.Join(err, f.Save(ctx))
					}
					if err != nil {
						t.Error(err)
					}
				}
			})
		}
		running.Wait()
		check(t, f.Close())
		_, got := first[*kit.Cells](t, at)
		same(t, table.Len(got), 900)
		for _, row := range all[kit.CellsRow](got) {
			if !slices.Equal(row.Spikes, slices.Repeat([]float64{row.Depth}, int(row.Depth)%3)) {
				t.Fatalf("the columns are out of step: %v", row)
			}
		}
	})
}

func BenchmarkAppend(b *testing.B) {
	cells, row := new(kit.Cells), kit.CellsRow{Depth: 1, Label: new("a"), Spikes: []float64{1, 2, 3}}
	b.ReportAllocs()
	for b.Loop() {
		if err := table.Append(ctx, cells, row); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkCellOfAWideTable(b *testing.B) {
	tbl := handMade(hdmf.Of[int32](0), hdmf.Of(1), nil)
	for i := range 50 {
		tbl.Items.Put(fmt.Sprint("more", i), column(hdmf.Of(1)))
	}
	for b.Loop() {
		must(table.Col[int](tbl, "values").Cell(ctx, 0))
	}
}

func BenchmarkRows(b *testing.B) {
	cells := new(kit.Cells)
	check(b, table.Append(ctx, cells, slices.Repeat([]kit.CellsRow{{Depth: 1, Label: new("a"), Spikes: []float64{1, 2, 3}}}, 20000)...))
	for b.Loop() {
		same(b, len(all[kit.CellsRow](cells)), 20000)
	}
}
