package table_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/testschema"
	"github.com/hdmfgen/hdmfgen/internal/testschema/gen/hdmfcommon"
	"github.com/hdmfgen/hdmfgen/internal/testschema/gen/kit"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/memory"
	"github.com/hdmfgen/hdmfgen/runtime/table"
)

func column(values hdmf.AnyArray) *hdmfcommon.VectorData {
	return &hdmfcommon.VectorData{Data: hdmfcommon.Data{Values: values}, Description: "."}
}

func indexOf(target hdmfcommon.AnyVectorData, ends ...uint8) *hdmfcommon.VectorIndex {
	return &hdmfcommon.VectorIndex{VectorData: *column(hdmf.Of(ends...)), Target: target}
}

func readError[R any](tbl table.Table) error {
	for _, err := range table.Rows[R](ctx, tbl) {
		if err != nil {
			return err
		}
	}
	return nil
}

func errorOf[T any](_ T, err error) error { return err }

// update opens the table a of a file, without insisting that the file is sound.
func update[T hdmf.Object](t *testing.T, at hdmf.Location, options ...hdmf.Option) (*hdmf.File, T) {
	f := must(hdmf.Update(ctx, at, append(options, kit.Namespace())...))
	t.Cleanup(func() { check(t, f.Discard()) })
	tbl, _ := hdmf.Get[T](ctx, f, "/things/a") // a member that does not fit comes with an error
	return f, tbl
}

// replace puts n in the place of a member of the table a, as another writer might.
func replace(t *testing.T, at driver.Location, name string, n *driver.Node) {
	f, path := must(at.Update(ctx)), "/things/a/"+name
	if _, err := f.Node(ctx, path); err == nil {
		check(t, f.Remove(ctx, path))
	}
	check(t, errors.Join(f.Make(ctx, path, n), f.Flush(ctx), f.Close()))
}

func TestAnIndexIsFoundByItsTarget(t *testing.T) {
	type row struct {
		Values [][]int `hdmf:"values"`
		Other  []int   `hdmf:"other"`
	}
	tbl, other := handMade(hdmf.Of[int32](0, 1), hdmf.Of(1, 2, 3), nil), column(hdmf.Of(8, 9))
	inner := indexOf(must(tbl.Items.Get(ctx, "values")), 2, 3)
	tbl.Items.Put("inner", inner)
	tbl.Items.Put("outer", indexOf(inner, 0, 2))
	tbl.Items.Put("other", other)
	tbl.Items.Put("values_index", indexOf(other, 2, 2))
	tbl.Colnames = []string{"values", "other"}
	at := memory.New()
	check(t, hdmf.Write(ctx, at, rootOf(tbl)))

	f, stored := update[*plain](t, at)
	want := []row{{nil, []int{8, 9}}, {[][]int{{1, 2}, {3}}, nil}, {[][]int{{4}}, []int{7}}}
	same(t, all[row](stored), want[:2])
	check(t, errors.Join(table.Append(ctx, stored, want[2]), f.Close()))
	_, stored = update[*plain](t, at)
	same(t, all[row](stored), want)
	same(t, must(stored.Items.Names(ctx)), []string{"inner", "other", "outer", "values", "values_index"})
}

func TestAnIndexWithAWrongTargetIsAnError(t *testing.T) {
	twice := handMade(hdmf.Of[int32](0), hdmf.Of(1), hdmf.Of[uint8](1))
	twice.Items.Put("second", indexOf(must(twice.Items.Get(ctx, "values")), 1))
	outside := handMade(hdmf.Of[int32](0), hdmf.Of(1), nil)
	outside.Items.Put("values_index", indexOf(column(hdmf.Of(2)), 1))
	for want, tbl := range map[string]*plain{"has too": twice, "not in the table": outside} {
		failsWith(t, readError[only[[]int]](tbl), want)
		failsWith(t, table.Append(ctx, tbl, only[[]int]{}), want)
	}
}

// hdmf cannot open such a table, whatever the index is called.
func TestAnIndexOfAnotherTablesColumnIsRefused(t *testing.T) {
	for _, name := range []string{"values_index", "absent_index", "ends"} {
		tbl, other := handMade(hdmf.Of[int32](0), hdmf.Of(1), nil), handMade(hdmf.Of[int32](0), hdmf.Of(2), nil)
		tbl.Items.Put(name, indexOf(must(other.Items.Get(ctx, "values")), 1))
		root := rootOf(tbl)
		root.Things.Put("other", other)
		failsWith(t, hdmf.Write(ctx, memory.New(), root), "not in the table")
	}
}

func TestRowsMustAgreeWithTheIDs(t *testing.T) {
	for want, values := range map[string]hdmf.AnyArray{
		"it has 1 rows, and the table has 2 ids": hdmf.NewArray([]int{1, 2}, 1, 2),
		"it has 3 rows, and the table has 2 ids": hdmf.Of(1, 2, 3),
		"it has 0 rows, and the table has 2 ids": hdmf.Of[int](),
	} {
		tbl := handMade(hdmf.Of[int32](0, 1), values, nil)
		failsWith(t, errorOf(table.Col[[]int](tbl, "values").Read(ctx)), want)
		failsWith(t, errorOf(table.Col[[]int](tbl, "values").Cell(ctx, 0)), want)
		failsWith(t, readError[only[[]int]](tbl), want)
		failsWith(t, table.Append(ctx, tbl, only[int]{}), "rows")
	}
}

func TestWhatCannotBeReadIsNotAbsent(t *testing.T) {
	text := func(name, value string) driver.Attr {
		return driver.Attr{Name: name, Type: dtype.Type{Kind: dtype.Text, UTF8: true}, Data: driver.Data{Strings: []string{value}}}
	}
	type row struct {
		kit.CellsRow
		More []int `hdmf:"more"`
	}
	good := row{kit.CellsRow{Depth: 1, Label: new("a"), Spikes: []float64{1}}, []int{2}}
	for kind, n := range map[string]driver.Node{
		"dangling": {Kind: driver.SoftLink, Target: "/nowhere"},
		"external": {Kind: driver.ExternalLink, Target: "/x", TargetFile: "other.h5"},
		"group":    {Kind: driver.Group},
		"misfit":   {Kind: driver.Group, Attrs: []driver.Attr{text("data_type", "Device"), text("namespace", "kit")}},
	} {
		for _, name := range []string{"id", "label", "spikes", "spikes_index", "more", "more_index", "more_idx"} {
			if name == "more_idx" && n.Kind == driver.Group {
				continue // a group is known to be no index
			}
			t.Run(kind+"/"+name, func(t *testing.T) {
				at, cells := memory.New(), new(kit.Cells)
				check(t, errors.Join(table.Append(ctx, cells, good), hdmf.Write(ctx, at, rootOf(cells))))
				replace(t, at, name, &n)
				_, stored := update[*kit.Cells](t, at)
				before := must(stored.Items.Names(ctx))
				failsWith(t, readError[row](stored), name)
				failsWith(t, table.Append(ctx, stored, good), name)
				failsWith(t, table.Append(ctx, stored, kit.CellsRow{}), "")
				same(t, must(stored.Items.Names(ctx)), before)
				same(t, stored.Depth.AsData().Values.Shape(), []int{1})
				if name != "id" {
					same(t, must(stored.DepthColumn().Read(ctx)), []float64{1})
				}
			})
		}
	}
}

func TestAListedColumnThatIsGoneIsAnError(t *testing.T) {
	tbl := handMade(hdmf.Of[int32](0), hdmf.Of(1), nil)
	tbl.Items.Delete("values")
	failsWith(t, readError[only[[]int]](tbl), "colnames lists it")
	failsWith(t, table.Append(ctx, tbl, only[[]int]{}), "colnames lists it")
}

func TestAColumnCanBeRemovedAndMadeAgain(t *testing.T) {
	cells := new(kit.Cells)
	check(t, table.Append(ctx, cells, kit.CellsRow{Spikes: []float64{1}}))
	stored := reread(t, memory.New(), cells)
	stored.Spikes, stored.SpikesIndex, stored.Colnames = nil, nil, []string{"depth"}
	check(t, table.Append(ctx, stored, kit.CellsRow{Spikes: []float64{2}}))
	same(t, must(stored.SpikesColumn().Read(ctx)), [][]float64{nil, {2}})
}

func TestAColumnMustBeListed(t *testing.T) {
	tbl := handMade(hdmf.Of[int32](0), hdmf.Of(1), nil)
	tbl.Items.Put("more", column(hdmf.Of(2)))
	failsWith(t, hdmf.Write(ctx, memory.New(), rootOf(tbl)), `add "more" to them [colnames]`)
	failsWith(t, table.Append(ctx, tbl, only[int]{}), `column "more": the row type`)
	tbl.Colnames = []string{} // PyNWB then shows all
	check(t, hdmf.Write(ctx, memory.New(), rootOf(tbl)))
}

func TestIDsAreUnique(t *testing.T) {
	withID := func(ids ...int64) (rows []hdmfcommon.DynamicTableRow) {
		for _, id := range ids {
			rows = append(rows, hdmfcommon.DynamicTableRow{ID: &id})
		}
		return rows
	}
	at, tbl := memory.New(), new(plain)
	check(t, errors.Join(table.Append(ctx, tbl, withID(7, 3)...), hdmf.Write(ctx, at, rootOf(tbl))))
	f, tbl := first[*plain](t, at)
	failsWith(t, table.Append(ctx, tbl, withID(7)...), "already has a row with the id 7")
	failsWith(t, table.Append(ctx, tbl, withID(20, 5, 20)...), "the id 20")
	check(t, errors.Join(table.Append(ctx, tbl, withID(5)...), f.Save(ctx)))
	failsWith(t, table.Append(ctx, tbl, withID(5)...), "the id 5")
	check(t, table.Append(ctx, tbl, make([]hdmfcommon.DynamicTableRow, 2)...))
	check(t, hdmf.View[int64](tbl.ID.AsData().Values).Append(ctx, 20))
	failsWith(t, table.Append(ctx, tbl, withID(20)...), "the id 20")
	same(t, must(table.Col[int](tbl, "id").Read(ctx)), []int{7, 3, 5, 6, 8, 20})
}

// widens appends a cell to a stored column of one row, and checks both rows.
func widens[Old, Cell any](t *testing.T, old *hdmf.Array[Old], was, cell Cell, want string) {
	t.Helper()
	at := memory.New()
	check(t, hdmf.Write(ctx, at, rootOf(handMade(hdmf.Of[int32](0), old, nil))))
	f, tbl := first[*plain](t, at)
	values := must(tbl.Items.Get(ctx, "values")).AsData().Values
	check(t, table.Append(ctx, tbl, only[Cell]{cell}))
	same(t, values.Shape()[0], 2) // it is still the same array
	check(t, f.Close())
	_, tbl = first[*plain](t, at)
	same(t, all[only[Cell]](tbl), []only[Cell]{{was}, {cell}})
	same(t, must(tbl.Items.Get(ctx, "values")).AsData().Values.DType().String(), want)
}

func TestEveryNarrowColumnWidens(t *testing.T) {
	type narrow struct {
		X      uint8   `hdmf:"x"`
		Weight float32 `hdmf:"weight"`
	}
	type wide struct {
		Weight float64 `hdmf:"weight"`
		X      uint32  `hdmf:"x"`
	}
	want := dtype.Type{Kind: dtype.Struct, Fields: []dtype.Field{
		{Name: "x", Type: dtype.Type{Kind: dtype.Uint, Size: 1}}, {Name: "weight", Type: dtype.Type{Kind: dtype.Float, Size: 8}},
	}}.String()
	widens(t, hdmf.Of(narrow{1, 0.5}), wide{0.5, 1}, wide{0.3, 2}, want)
	widens[narrow, any](t, hdmf.Of(narrow{1, 0.5}), map[string]any{"x": uint8(1), "weight": 0.5}, map[string]any{"x": uint8(2), "weight": 0.3}, want)
	widens(t, hdmf.Of[uint8](1), 1, -1, "int64")
	widens(t, hdmf.Of[int8](-1), -1, 200, "int64")
	widens(t, hdmf.Of[int64](1), 1, 2.5, "float64")
	widens(t, hdmf.Of[float32](1), 1, 1<<24+1, "float64")
	widens(t, hdmf.NewArray([]float32{1, 2}, 1, 2), [2]float64{1, 2}, [2]float64{0.1, 0.2}, "float64")
	widens(t, hdmf.Of("ab").With(hdmf.StoredAs("|S2")), "ab", "café", dtype.Type{Kind: dtype.Text, UTF8: true}.String())

	blocks := handMade(hdmf.Of[int32](0), hdmf.NewArray([]float32{1}, 1, 1), nil)
	check(t, table.Append(ctx, blocks, only[hdmf.AnyArray]{hdmf.Of(0.1)}))
	same(t, must(table.Col[[]float64](blocks, "values").Read(ctx)), [][]float64{{1}, {0.1}})

	// No type holds both.
	failsWith(t, table.Append(ctx, handMade(hdmf.Of[int32](0), hdmf.Of[int64](1<<53+1), nil), only[float64]{0.5}), "would change")
}

func TestARefusedRowWidensNothing(t *testing.T) {
	type row struct {
		only[[]float64]
		Text []string `hdmf:"text"`
	}
	for _, stored := range []*hdmf.Array[float32]{hdmf.Of[float32](1), hdmf.Of[float32]()} {
		tbl := reread(t, memory.New(), handMade(hdmf.Of[int32](0), stored, hdmf.Of(uint8(stored.Len()))))
		failsWith(t, table.Append(ctx, tbl, row{only[[]float64]{slices.Repeat([]float64{0.1}, 300)}, []string{"\x00"}}), "NUL")
		var types []string
		for e, err := range tbl.Items.All(ctx) {
			types = append(types, must(e, err).Value.AsData().Values.DType().String())
		}
		same(t, types, []string{"float32", "uint8"})
	}
}

func TestReadingSeesChangesToTheLayout(t *testing.T) {
	tbl := handMade(hdmf.Of[int32](0, 1), hdmf.Of(1, 2), nil)
	cells, values := table.Col[[]int](tbl, "values"), must(tbl.Items.Get(ctx, "values"))
	same(t, must(cells.Read(ctx)), [][]int{{1}, {2}})
	ends := indexOf(values, 2, 2)
	tbl.Items.Put("ends", ends)
	same(t, must(cells.Read(ctx)), [][]int{{1, 2}, nil})
	ends.Target = column(nil)
	same(t, must(cells.Read(ctx)), [][]int{{1}, {2}})
}

// Rows that widen their columns are mixed with refused rows, Saves and reopenings.
func TestATableHoldsJustTheRowsThatItAccepted(t *testing.T) {
	type row struct {
		ID     *int64    `hdmf:"id"`
		Values []float64 `hdmf:"values"`
		Note   []string  `hdmf:"note"`
	}
	testschema.EachBackend(t, func(t *testing.T, place place) {
		for seed := range uint64(2) {
			at, random := place(), rand.New(rand.NewPCG(seed, 0))
			check(t, hdmf.Write(ctx, at, rootOf(enumerated(hdmf.Of[int32](0), hdmf.Of[uint8](0), hdmf.Of[int8](1), 1))))
			f, tbl := update[*plain](t, at)
			want := []row{{ID: new(int64), Values: []float64{1}}}
			for range 20 {
				next, fits := row{ID: new(random.Int64N(40) << (random.IntN(2) * 32))}, true
				for range random.IntN(60) {
					next.Values = append(next.Values, float64(random.IntN(400))/float64(1+len(want)/4))
				}
				switch random.IntN(8) {
				case 0:
					next.Note, fits = []string{"\x00"}, false
				case 1:
					check(t, f.Save(ctx))
				case 2:
					check(t, f.Close())
					f, tbl = update[*plain](t, at)
				}
				fits = fits && !slices.ContainsFunc(want, func(r row) bool { return *r.ID == *next.ID })
				if err := table.Append(ctx, tbl, next); (err == nil) != fits {
					t.Fatalf("seed %d: appending %v gave %v", seed, next, err)
				} else if fits {
					want = append(want, next)
				}
				same(t, all[row](tbl), want)
			}
			check(t, f.Close())
			_, tbl = update[*plain](t, at)
			same(t, all[row](tbl), want)
		}
	})
}

func TestWidenedTextIsStoredWhateverItsFiltersWere(t *testing.T) {
	testschema.EachBackend(t, func(t *testing.T, place place) {
		at, short := place(), hdmf.Of("ab").With(hdmf.StoredAs("|S2"), hdmf.Gzip(4), hdmf.Shuffle(), hdmf.Checksum())
		check(t, hdmf.Write(ctx, at, rootOf(handMade(hdmf.Of[int32](0), short, nil))))
		f, tbl := first[*plain](t, at)
		check(t, errors.Join(table.Append(ctx, tbl, only[string]{"longer"}), f.Close()))
		_, tbl = first[*plain](t, at)
		same(t, all[only[string]](tbl), []only[string]{{"ab"}, {"longer"}})
	})
}

func TestAnEmptyColumnKeepsItsCompressionWhenItGetsItsType(t *testing.T) {
	at, tbl := memory.New(), handMade(hdmf.Of[int32](), hdmf.Growable[float64]().With(hdmf.Gzip(6)), nil)
	check(t, errors.Join(table.Append(ctx, tbl, only[string]{"a"}), hdmf.Write(ctx, at, rootOf(tbl))))
	f := must(at.Open(ctx))
	defer f.Close()
	s := must(f.Node(ctx, "/things/a/values")).Storage
	same(t, []any{s.Compression, s.Level}, []any{"gzip", 6})
}

func TestAColumnCanWidenDuringASave(t *testing.T) {
	at, tbl := memory.New(), handMade(hdmf.Growable[int32](), hdmf.Growable[float32](), nil)
	root := rootOf(tbl)
	f := must(hdmf.Create(ctx, at, root))
	check(t, table.Append(ctx, tbl, only[float64]{1}))
	// The Save reads this stream while it writes.
	root.Main = &kit.Series{DataUnit: "volts", Data: hdmf.FromSeq(func(yield func([]int, error) bool) {
		yield([]int{1}, table.Append(ctx, tbl, only[float64]{0.1}))
	})}
	check(t, errors.Join(f.Save(ctx), f.Close()))
	_, tbl = first[*plain](t, at)
	same(t, all[only[float64]](tbl), []only[float64]{{1}, {0.1}})
}
