package table_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/testschema"
	"github.com/hdmfgen/hdmfgen/internal/testschema/gen/hdmfexperimental"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/memory"
	"github.com/hdmfgen/hdmfgen/runtime/table"
)

// enumerated returns a table whose column "values" holds positions in labels.
func enumerated(ids, positions, labels hdmf.AnyArray, ends ...uint8) *plain {
	tbl, list := handMade(ids, nil, nil), column(labels)
	values := &hdmfexperimental.EnumData{VectorData: *column(positions), Elements: list}
	tbl.Items.Put("values", values)
	tbl.Items.Put("list", list)
	if ends != nil {
		tbl.Items.Put("ends", indexOf(values, ends...))
	}
	return tbl
}

// keepsLabels reads a stored table, appends to it, and reads it again, with and
// without the bindings of EnumData.
func keepsLabels[Cell any](t *testing.T, place place, build func() *plain, have, more []Cell, labels string) {
	t.Helper()
	for _, bindings := range [][]hdmf.Option{nil, {hdmfexperimental.Namespace()}} {
		at := place()
		check(t, hdmf.Write(ctx, at, rootOf(build()), hdmf.Strict()))
		f, tbl := update[*plain](t, at, bindings...)
		same(t, must(table.Col[Cell](tbl, "values").Read(ctx)), have)
		for _, cell := range more {
			check(t, table.Append(ctx, tbl, only[Cell]{cell}))
		}
		check(t, f.Close())
		_, tbl = update[*plain](t, at, bindings...)
		same(t, must(table.Col[Cell](tbl, "values").Read(ctx)), append(have, more...))
		same(t, all[only[Cell]](tbl)[len(have)].Values, more[0])
		same(t, fmt.Sprint(must(hdmf.View[any](must(tbl.Items.Get(ctx, "list")).AsData().Values).Read(ctx))), labels)
		same(t, tbl.Colnames, []string{"values"})
	}
}

func TestEnumeratedColumnsGiveAndTakeLabels(t *testing.T) {
	testschema.EachBackend(t, func(t *testing.T, place place) {
		keepsLabels(t, place, func() *plain {
			return enumerated(hdmf.Of[int32](0, 1, 2), hdmf.Of[uint8](0, 1, 0), hdmf.Of[int8](45, 90))
		},
			[]int{45, 90, 45}, []int{90, 180, 45, 180, 0}, "[45 90 180 0]")
		keepsLabels(t, place, func() *plain {
			return enumerated(hdmf.Of[int32](0, 1), hdmf.Of[uint8](1, 0, 1), hdmf.Of("go", "stop"), 0, 3)
		},
			[][]string{nil, {"stop", "go", "stop"}}, [][]string{{"wait", "go", "wait"}, nil}, "[go stop wait]")
	})
	inMemory := func() driver.Location { return memory.New() }
	keepsLabels(t, inMemory, func() *plain {
		return enumerated(hdmf.Of[int32](0), hdmf.NewArray([]uint8{1, 0}, 1, 2), hdmf.Of("a", "b"))
	},
		[][2]string{{"b", "a"}}, [][2]string{{"c", "a"}}, "[a b c]")
	keepsLabels(t, inMemory, func() *plain { return enumerated(hdmf.Of[int32](), hdmf.Of[uint8](), hdmf.Of[float64]()) },
		[]string{}, []string{"x", "x"}, "[x]")
}

func TestManyLabelsWidenThePositions(t *testing.T) {
	tbl := reread(t, memory.New(), enumerated(hdmf.Of[int32](0), hdmf.Of[uint8](0), hdmf.Of(0)))
	want := []only[int]{{0}}
	for i := range 3000 {
		want = append(want, only[int]{-i % 2500})
	}
	check(t, table.Append(ctx, tbl, want[1:]...))
	same(t, all[only[int]](tbl), want)
}

func TestADeclaredEnumeratedColumnIsMadeWithItsLabels(t *testing.T) {
	splits := new(hdmfexperimental.Splits)
	check(t, table.Append[hdmfexperimental.SplitsRow](ctx, splits))
	for _, part := range []string{"train", "test", "train"} {
		check(t, table.Append(ctx, splits, hdmfexperimental.SplitsRow{Part: part}))
	}
	check(t, hdmf.Write(ctx, memory.New(), rootOf(splits), hdmf.Strict()))
	same(t, must(splits.PartColumn().Read(ctx)), []any{"train", "test", "train"})
	same(t, must(hdmf.View[string](splits.PartElements.AsData().Values).Read(ctx)), []string{"train", "test"})
	same(t, splits.Colnames, []string{"part"})
}

func TestColumnsCanShareLabels(t *testing.T) {
	type row struct {
		only[string]
		Other string `hdmf:"other"`
	}
	tbl := enumerated(nil, nil, nil)
	list := must(tbl.Items.Get(ctx, "list"))
	tbl.Items.Put("other", &hdmfexperimental.EnumData{VectorData: *column(nil), Elements: list})
	want := []row{{only[string]{"a"}, "b"}, {only[string]{"b"}, "c"}}
	check(t, errors.Join(table.Append(ctx, tbl, want[0]), table.Append(ctx, tbl, want[1])))
	same(t, all[row](tbl), want)
	same(t, list.AsData().Values.Shape(), []int{3})
}

func TestBadLabelsAreErrors(t *testing.T) {
	tbl := enumerated(hdmf.Of[int32](0), hdmf.Of[uint8](0), hdmf.Of("a"))
	failsWith(t, table.Append(ctx, tbl, only[int]{0}), "cannot be converted")
	failsWith(t, table.Append(ctx, tbl, only[string]{"new"}, only[string]{"\x00"}), "NUL")
	check(t, table.Append(ctx, tbl, only[string]{"b"}))
	same(t, must(hdmf.View[string](must(tbl.Items.Get(ctx, "list")).AsData().Values).Read(ctx)), []string{"a", "b"})
	same(t, must(hdmf.View[string](must(table.Col[hdmf.AnyArray](tbl, "values").Cell(ctx, 1))).Read(ctx)), []string{"b"})

	failsWith(t, readError[only[string]](enumerated(hdmf.Of[int32](0), hdmf.Of[uint8](1), hdmf.Of("a"))), "the position 1, but has 1 labels")

	at := memory.New()
	check(t, hdmf.Write(ctx, at, rootOf(tbl)))
	replace(t, at, "list", &driver.Node{Kind: driver.SoftLink, Target: "/nowhere"})
	for _, bindings := range [][]hdmf.Option{nil, {hdmfexperimental.Namespace()}} {
		f, stored := update[*plain](t, at, bindings...)
		failsWith(t, readError[only[any]](stored), "no dataset of labels")
		failsWith(t, table.Append(ctx, stored, only[int]{0}), "no dataset of labels")
		check(t, f.Discard())
	}
}
