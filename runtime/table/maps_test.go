package table_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/hdmfgen/hdmfgen/internal/testschema"
	"github.com/hdmfgen/hdmfgen/internal/testschema/gen/hdmfcommon"
	"github.com/hdmfgen/hdmfgen/internal/testschema/gen/kit"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/memory"
	"github.com/hdmfgen/hdmfgen/runtime/table"
)

type record = map[string]any

// shown returns the columns and rows of a table as text, in which NaN equals NaN.
func shown(t table.Table) string { return fmt.Sprint(must(table.Columns(ctx, t)), all[record](t)) }

func TestRowsFromMaps(t *testing.T) {
	testschema.EachBackend(t, func(t *testing.T, place place) {
		at, made := place(), new(plain)
		check(t, table.Append(ctx, made,
			record{"n": 1, "rt": nil, "tags": []any{}, "deep": []any{}, "xy": [2]int8{1, 2}},
			record{"n": 2.5, "rt": float32(0.5), "tags": []any{"a", "b"}, "deep": []any{[]any{1.0}, []any{2.0, 3.0}}, "xy": [2]int{3, 4}, "id": 7}))
		check(t, hdmf.Write(ctx, at, rootOf(made)))
		f, stored := first[*plain](t, at)
		check(t, errors.Join(table.Append(ctx, stored, record{"n": 3, "xy": []any{5.0, 6.0}}), f.Close()))
		_, stored = first[*plain](t, at)
		same(t, fmt.Sprint(must(table.Columns(ctx, stored))[1:]), "[deep [][]float64 n float64 rt float32 tags []text xy [2]int8]")
		same(t, fmt.Sprint(all[record](stored)), "[map[deep:[] id:0 n:1 rt:NaN tags:[] xy:int8[2]]"+
			" map[deep:[[1] [2 3]] id:7 n:2.5 rt:0.5 tags:[a b] xy:int8[2]] map[deep:[] id:8 n:3 rt:NaN tags:[] xy:int8[2]]]")
		same(t, must(table.Col[[2]int](stored, "xy").Read(ctx)), [][2]int{{1, 2}, {3, 4}, {5, 6}})

		// What is read can be appended.
		again := new(plain)
		check(t, table.Append(ctx, again, all[record](stored)...))
		same(t, fmt.Sprint(all[record](again)), fmt.Sprint(all[record](stored)))
	})
}

func TestMapsFollowTheSchema(t *testing.T) {
	sites, cells := new(plain), new(kit.Cells)
	check(t, table.Append(ctx, sites, record{}, record{}))
	cells.Sites = sites.Region("Sites.")
	check(t, table.Append(ctx, cells, record{"aside": "x", "depth": 0, "sites": []int{1}}))
	check(t, table.Append(ctx, cells, record{"aside": "y", "depth": nil, "spikes": []int{1, 2}}))
	got := reread(t, memory.New(), cells, sites)
	same(t, fmt.Sprint(all[record](got)), "[map[aside:x depth:0 id:0 sites:[1] spikes:[]] map[aside:y depth:NaN id:1 sites:[] spikes:[1 2]]]")
	columns := must(table.Columns(ctx, got, "sites", "depth"))
	same(t, []string{hdmf.Path(columns[0].Region), columns[1].Description, columns[1].DType.String()}, []string{"/things/b", "A required column.", "float64"})
	same(t, must(hdmf.View[int](columns[0].Indexes[0]).Read(ctx)), []int{1, 1})
}

func TestSlicesAreDimensionsWhereTheSchemaSaysSo(t *testing.T) {
	cells := new(kit.Cells)
	check(t, table.Append(ctx, cells, record{"depth": 1, "mask": [][]int{{1, 2}}}, record{"depth": 2, "mask": []any{[]any{3.0, 4.0}}}))
	loop := []any{nil}
	loop[0] = loop
	for want, mask := range map[string]any{"differ in length": []any{[]int{1, 2}, 3}, "nested too deeply": loop, "has the shape [1 1]": [][]int{{1}}} {
		if err := table.Append(ctx, cells, record{"depth": 3, "mask": mask}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	got := reread(t, memory.New(), cells)
	same(t, must(table.Col[[1][2]int](got, "mask").Read(ctx)), [][1][2]int{{{1, 2}}, {{3, 4}}})
}

func TestMapsNameCategoriesWithASlash(t *testing.T) {
	aligned := new(hdmfcommon.AlignedDynamicTable)
	for _, n := range []int{1, 2} {
		check(t, table.Append(ctx, aligned, record{"x": n, "side/x": -n}))
	}
	got := reread(t, memory.New(), aligned)
	same(t, fmt.Sprint(all[record](got)), "[map[id:0 side/id:0 side/x:-1 x:1] map[id:1 side/id:1 side/x:-2 x:2]]")
	same(t, must(table.Col[int](got, "side/x").Read(ctx)), []int{-1, -2})
}

func TestBadMapsAndColumnsChangeNothing(t *testing.T) {
	cells := new(kit.Cells)
	check(t, table.Append(ctx, cells, record{"depth": 1, "n": 1, "rt": 0.5}, record{"depth": 2, "n": 2}))
	before := shown(cells)
	loop := []any{nil, nil}
	loop[0], loop[1] = loop, loop
	_, absent := table.Columns(ctx, cells, "nope")
	for want, err := range map[string]error{
		`Cells, column "tr": the table has rows and no such column`:  table.Append(ctx, cells, record{"depth": 1, "n": 1, "tr": 0.5}),
		`"depth": row 2: the schema requires it`:                     table.Append(ctx, cells, record{"n": 1}),
		`"n": row 3: the cell is nil`:                                table.Append(ctx, cells, record{"depth": 1, "n": 1}, record{"depth": 1}),
		`"rt": row 2: `:                                              table.Append(ctx, cells, record{"depth": 1, "n": 1, "rt": "late"}),
		`"label": row 2: the table's 2 earlier rows`:                 table.Append(ctx, cells, record{"depth": 1, "n": 1, "label": "a"}),
		"needs an aligned table":                                     table.Append(ctx, new(plain), record{"a/b": 1}),
		"a name cannot be empty":                                     table.Append(ctx, new(plain), record{"": 1}),
		"nested too deeply":                                          table.Append(ctx, new(plain), record{"loop": loop}),
		"struct or a map[string]any":                                 table.Append(ctx, cells, map[string]int{"depth": 1}),
		`Cells, column "x": 3 cells were given, and the table has 2`: table.AddColumn(ctx, cells, "x", "", []int{1, 2, 3}),
		`"rt": the table already has`:                                table.AddColumn(ctx, cells, "rt", "", []int{1, 2}),
		`"id": the table already has`:                                table.AddColumn[int](ctx, new(plain), "id", "", nil),
		"which an attribute of the table has":                        table.AddColumn(ctx, cells, "description", "", []int{1, 2}),
		"contains a slash":                                           table.AddColumn(ctx, cells, "a/b", "", []int{1, 2}),
		`"x": row 1: the cell is nil`:                                table.AddColumn(ctx, cells, "x", "", []any{"a", nil}),
		"the schema asks for text":                                   table.AddColumn(ctx, cells, "label", "", []int{1, 2}),
		"the table is nil":                                           table.AddColumn[int](ctx, nil, "x", "", nil),
		`"nope": the table has no such column`:                       absent,
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	same(t, errors.Is(absent, fs.ErrNotExist), true)
	same(t, shown(reread(t, memory.New(), cells)), before)
}

func TestAddColumnToAStoredTable(t *testing.T) {
	testschema.EachBackend(t, func(t *testing.T, place place) {
		at, made := place(), new(plain)
		check(t, table.AddColumn[int16](ctx, made, "n", "A count.", nil))
		check(t, table.Append(ctx, made, record{"n": 1}, record{"n": 2}))
		made.Colnames = []string{} // which stands for all
		check(t, hdmf.Write(ctx, at, rootOf(made)))

		f := must(hdmf.Update(ctx, at, kit.Namespace()))
		stored := must(hdmf.Get[*plain](ctx, f, "/things/a"))
		check(t, errors.Join(
			table.AddColumn(ctx, stored, "rt", "Reaction time.", []*float64{nil, new(0.5)}),
			table.AddColumn(ctx, stored, "mixed", "", []any{nil, 1.5}),
			table.AddColumn(ctx, stored, "licks", "", [][]float64{{1, 2}, nil}),
			table.AddColumn(ctx, stored, "frame", "", [][]byte{{1}, {2}}),
		))
		stored.Items.Put("next", stored.Region("The next row."))
		check(t, errors.Join(
			table.AddColumn(ctx, stored, "next", "", []int{1, 0}),
			f.Save(ctx),
			table.Append(ctx, stored, record{"n": 3, "next": 0, "licks": []int{3}}),
			f.Close()))
		_, stored = first[*plain](t, at)
		columns := must(table.Columns(ctx, stored))
		same(t, fmt.Sprint(columns[1:]), "[n int16 rt float64 mixed float64 licks []float64 frame []binary next int32]")
		same(t, columns[2].Description, "Reaction time.")
		same(t, fmt.Sprint(all[record](stored)), "[map[frame:[1] id:0 licks:[1 2] mixed:NaN n:1 next:1 rt:NaN]"+
			" map[frame:[2] id:1 licks:[] mixed:1.5 n:2 next:0 rt:0.5] map[frame:[] id:2 licks:[3] mixed:NaN n:3 next:0 rt:NaN]]")
	})
}

// However rows are batched and saved, and whether they are structs or maps.
func TestANilFloatIsNaNOnceAnyRowHasOne(t *testing.T) {
	type row struct {
		RT *float32 `hdmf:"rt"`
	}
	rapid.Check(t, func(t *rapid.T) {
		made, asMaps := new(plain), rapid.Bool().Draw(t, "maps")
		err := table.Append[row](ctx, made)
		f := must(hdmf.Create(ctx, memory.New(), rootOf(made)))
		want, hasColumn := []float32{}, false
		for _, batch := range rapid.SliceOfN(rapid.SliceOfN(rapid.Ptr(rapid.Float32(), true), 1, 3), 1, 4).Draw(t, "batches") {
			var rows []row
			var records []record
			for _, rt := range batch {
				rows, records, want = append(rows, row{rt}), append(records, record{"rt": rt}), append(want, float32(math.NaN()))
				if rt != nil {
					want[len(want)-1], hasColumn = *rt, true
				}
			}
			if asMaps {
				err = errors.Join(err, table.Append(ctx, made, records...))
			} else {
				err = errors.Join(err, table.Append(ctx, made, rows...))
			}
			if rapid.Bool().Draw(t, "save") {
				err = errors.Join(err, f.Save(ctx))
			}
		}
		got, unread := table.Col[float32](made, "rt").Read(ctx)
		if err = errors.Join(err, f.Close()); err != nil || hasColumn && fmt.Sprint(got) != fmt.Sprint(want) || !hasColumn && !errors.Is(unread, fs.ErrNotExist) {
			t.Fatalf("got %v, %v, %v; want %v", got, unread, err, want)
		}
	})
}

func TestRowsFromJSON(t *testing.T) {
	const lines = `[{"id": 7, "n": 1, "licks": [1, 2.5], "at": {"x": 1}}, {"id": 9, "n": 2, "licks": [], "at": {"x": 0.5}}]`
	for wanted, useNumber := range map[string]bool{"float64": false, "int64": true} {
		decoder, made := json.NewDecoder(strings.NewReader(lines)), new(plain)
		if useNumber {
			decoder.UseNumber()
		}
		var rows []record
		check(t, decoder.Decode(&rows))
		check(t, table.Append(ctx, made, rows...))
		same(t, shown(made), "[id int64 at {x float64} licks []float64 n "+wanted+"] "+
			"[map[at:map[x:1] id:7 licks:[1 2.5] n:1] map[at:map[x:0.5] id:9 licks:[] n:2]]")
	}
	for _, id := range []any{2.5, 1e17, math.NaN(), json.Number("99999999999999999999")} {
		failsWith(t, table.Append(ctx, new(plain), record{"id": id}), "an id must be an integer")
	}
}

func TestANilBeforeTheFirstArrayIsNaN(t *testing.T) {
	type unit struct {
		Mean hdmf.AnyArray `hdmf:"mean"`
	}
	fromMaps, fromStructs, added := new(plain), new(plain), new(plain)
	check(t, errors.Join(
		table.Append(ctx, fromMaps, record{"mean": nil}), table.Append(ctx, fromMaps, record{"mean": hdmf.Of(1.0, 2)}),
		table.Append(ctx, fromStructs, unit{}, unit{hdmf.Of[float32](1, 2)}),
		table.Append(ctx, added, record{}, record{}), table.AddColumn(ctx, added, "mean", "", []hdmf.AnyArray{nil, hdmf.Of(1.0, 2)})))
	for _, made := range []*plain{fromMaps, fromStructs, added} {
		same(t, fmt.Sprint(must(table.Col[[]float64](made, "mean").Read(ctx))), "[[NaN NaN] [1 2]]")
	}
	before := shown(added)
	failsWith(t, table.AddColumn(ctx, added, "n", "", []hdmf.AnyArray{nil, hdmf.Of(1, 2)}), "and it holds int64")
	failsWith(t, table.AddColumn(ctx, added, "n", "", []any{nil, nil}), "nothing says that it holds floats")
	same(t, shown(added), before)
}

func TestAnArrayOfBytesIsNumbers(t *testing.T) {
	type row struct {
		Color  [3]uint8    `hdmf:"color"`
		Mask   [2][2]uint8 `hdmf:"mask"`
		Pixels [][2]uint8  `hdmf:"pixels"`
	}
	rows := []row{{[3]uint8{1, 2, 3}, [2][2]uint8{{1, 0}, {0, 1}}, [][2]uint8{{4, 5}}}, {}}
	testschema.EachBackend(t, func(t *testing.T, place place) {
		made := new(plain)
		check(t, table.Append(ctx, made, rows[0]))
		stored := reread(t, place(), made)
		check(t, table.Append(ctx, stored, rows[1]))
		same(t, fmt.Sprint(must(table.Columns(ctx, stored))[1:]), "[color [3]uint8 mask [2][2]uint8 pixels [][2]uint8]")
		same(t, all[row](stored), rows)
	})

	// A column that is opaque keeps taking them whole.
	digests := new(plain)
	digests.Items.Put("sum", column(hdmf.Growable[[2]byte]()))
	check(t, table.Append(ctx, digests, record{"sum": [2]byte{1, 2}}))
	same(t, fmt.Sprint(must(table.Columns(ctx, digests, "sum")), must(table.Col[[2]byte](digests, "sum").Read(ctx))), "[sum |V2] [[1 2]]")
}
