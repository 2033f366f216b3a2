package hdmf_test

import (
	"encoding/json"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/hdmfgen/hdmfgen/internal/testschema"
	"github.com/hdmfgen/hdmfgen/internal/testschema/gen/hdmfcommon"
	"github.com/hdmfgen/hdmfgen/internal/testschema/gen/kit"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/memory"
	"github.com/hdmfgen/hdmfgen/runtime/table"
)

func isStored(at hdmf.Location, path string) bool {
	f := must(at.Open(ctx))
	defer f.Close()
	_, err := f.Node(ctx, path)
	return err == nil
}

func growing(values ...float64) (*kit.Series, *hdmf.Array[float64]) {
	rows := hdmf.Growable[float64]()
	must(0, rows.Append(ctx, values...))
	return &kit.Series{Data: rows, DataUnit: "m"}, rows
}

// recording has two unsaved rows in /main/data.
func recording(at hdmf.Location, root *kit.Root) (*hdmf.File, *hdmf.Array[float64]) {
	s, rows := growing()
	root.Main = s
	f := must(hdmf.Create(ctx, at, root))
	must(0, rows.Append(ctx, 1, 2))
	return f, rows
}

func TestRowsOutliveAnObjectFromAClosedFile(t *testing.T) {
	src, old := opened(t, written(t, memory.New(), rootOf("d", new(kit.Device))))
	device := must(old.Things.Get(ctx, "d"))
	check(t, src.Close())
	at, root := memory.New(), new(kit.Root)
	f := must(hdmf.Create(ctx, at, root))
	s, _ := growing(1, 2)
	root.Things.Put("amplifier", device)
	root.Things.Put("late", s)
	err := f.Close()
	if !isStored(at, "/things/late/data") && !isStored(at, "/unsaved") {
		t.Errorf("the rows are nowhere; Close said: %v", err)
	}
}

func TestRowsOfAnObjectThatIsOnlyLinkedAreKept(t *testing.T) {
	at, root := memory.New(), new(kit.Root)
	f := must(hdmf.Create(ctx, at, root))
	s, _ := growing(1, 2)
	root.Things.Link("late", s)
	err := f.Close()
	if !isStored(at, "/things/late/data") && !isStored(at, "/unsaved") {
		t.Errorf("the rows are nowhere; Close said: %v", err)
	}
}

func TestOneBadArrayCostsNoOtherItsRows(t *testing.T) {
	for name, mistake := range map[string]func(*testing.T, *kit.Root){
		"unplaced reference": func(t *testing.T, root *kit.Root) { check(t, root.Pointers.Append(ctx, new(kit.Device))) },
		"reference to an invalid object": func(t *testing.T, root *kit.Root) {
			d := &kit.Device{Model: new("\x00")}
			root.Things.Put("d", d)
			check(t, root.Pointers.Append(ctx, d))
		},
		"continued array of a closed file": func(t *testing.T, root *kit.Root) {
			src, old := opened(t, written(t, memory.New(), &kit.Root{Main: series(1)}))
			data := hdmf.View[float64](old.Main.AsSeries().Data)
			check(t, data.Append(ctx, 2))
			root.Things.Put("continued", &kit.Series{Data: data, DataUnit: "m"})
			check(t, src.Discard())
		},
		"short blob": func(t *testing.T, root *kit.Root) {
			b := hdmf.NewBlobAt(strings.NewReader("ab"), 5)
			check(t, b.Append(ctx, []byte("c")))
			root.Things.Put("clip", &kit.Media{Bytes: b})
		},
		"huge chunks": func(t *testing.T, root *kit.Root) {
			s, rows := growing(1)
			rows.With(hdmf.Chunks(math.MaxInt))
			root.Things.Put("s", s)
		},
	} {
		t.Run(name, func(t *testing.T) {
			testschema.EachBackend(t, func(t *testing.T, place place) {
				at, root := place(), &kit.Root{Pointers: hdmf.Growable[hdmfcommon.AnyContainer]()}
				f, _ := recording(at, root)
				mistake(t, root)
				err := f.Close()
				if n := node(t, at, "/main/data").Shape[0]; n != 2 {
					t.Errorf("/main/data has %d of 2 rows; Close said: %v", n, err)
				}
			})
		})
	}
}

func TestRowsOfATypeThatCannotBeStoredAreKeptAsCounts(t *testing.T) {
	at, root := memory.New(), new(kit.Root)
	f := must(hdmf.Create(ctx, at, root))
	rows := hdmf.Growable[dtype.Datetime64]()
	root.Things.Put("s", &kit.Series{Data: rows, DataUnit: "m"})
	check(t, rows.Append(ctx, make([]dtype.Datetime64, 2)...))
	err := f.Close()
	if n := node(t, at, "/unsaved/things.s.data"); n.Shape[0] != 2 {
		t.Errorf("stored %v%v; Close said: %v", n.Type, n.Shape, err)
	}
}

func TestNoOddArrayLosesARow(t *testing.T) {
	blocks := func(yield func([]float64, error) bool) { yield([]float64{1}, nil) }
	for name, odd := range map[string]func() hdmf.AnyArray{
		"growable -1":   func() hdmf.AnyArray { return hdmf.Growable[float64](-1) },
		"growable 0":    func() hdmf.AnyArray { return hdmf.Growable[float64](0) },
		"growable huge": func() hdmf.AnyArray { return hdmf.Growable[float64](math.MaxInt, 4) },
		"growable 2^61": func() hdmf.AnyArray { return hdmf.Growable[float64](1 << 61) },
		"growable any":  func() hdmf.AnyArray { return hdmf.Growable[any]() },
		"growable chan": func() hdmf.AnyArray { return hdmf.Growable[chan int]() },
		"zeros scalar":  func() hdmf.AnyArray { return hdmf.Zeros[float64]() },
		"zeros text":    func() hdmf.AnyArray { return hdmf.Zeros[string](2) },
		"zeros time":    func() hdmf.AnyArray { return hdmf.Zeros[time.Time](2) },
		"zeros refs":    func() hdmf.AnyArray { return hdmf.Zeros[kit.AnyDevice](2) },
		"nil ref":       func() hdmf.AnyArray { return hdmf.Of[kit.AnyDevice](nil) },
		"nil any":       func() hdmf.AnyArray { return hdmf.Of[any](nil, 1) },
		"empty struct":  func() hdmf.AnyArray { return hdmf.Of(struct{}{}) },
		"no bytes":      func() hdmf.AnyArray { return hdmf.Of([0]byte{}) },
		"seq 0":         func() hdmf.AnyArray { return hdmf.FromSeq(blocks, 0) },
		"seq chunks":    func() hdmf.AnyArray { return hdmf.FromSeq(blocks).With(hdmf.Chunks(3), hdmf.StoredAs("|S2")) },
		"at max":        func() hdmf.AnyArray { return hdmf.Of(1).Slice(hdmf.At(math.MaxInt)) },
		"at":            func() hdmf.AnyArray { return hdmf.Of(1).Slice(hdmf.At(0)) },
		"stored as ''":  func() hdmf.AnyArray { return hdmf.Of(1).With(hdmf.StoredAs("")) },
		"stored as S0":  func() hdmf.AnyArray { return hdmf.Of("").With(hdmf.StoredAs("|S0")) },
		"stored as O":   func() hdmf.AnyArray { return hdmf.Of(1).With(hdmf.StoredAs("|O")) },
		"zero array":    func() hdmf.AnyArray { return new(hdmf.Array[int]) },
		"blob of ints":  func() hdmf.AnyArray { return hdmf.BlobOf(hdmf.Of(1)) },
	} {
		t.Run(name, func(t *testing.T) {
			at, root := memory.New(), new(kit.Root)
			f, _ := recording(at, root)
			_, _ = json.Marshal(odd())
			_ = hdmf.View[float64](odd()).Append(ctx, 1)
			hdmf.SetMember(root, "@x", odd())
			_ = f.Save(ctx)
			hdmf.SetMember(root, "@x", nil)
			root.Things.Put("s", &kit.Series{Data: odd(), DataUnit: "m"})
			err := f.Close()
			if n := node(t, at, "/main/data").Shape[0]; n != 2 {
				t.Errorf("%d of 2 rows: %v", n, err)
			}
		})
	}
}

func TestFailedCloseKeepsAnObjectThatWasAssignedOver(t *testing.T) {
	at := written(t, memory.New(), rootOf("a", series(1, 2, 3)))
	f, _ := updated(t, at)
	*get[*kit.Series](t, f, "/things/a") = kit.Series{DataUnit: "m"}
	err := f.Close()
	if !isStored(at, "/things/a/data") {
		t.Errorf("the stored data is gone; Close said: %v", err)
	}
}

func TestFailedCloseLeavesAChangedTableWhole(t *testing.T) {
	type narrow struct {
		Depth float64 `hdmf:"depth"`
	}
	for name, edit := range map[string]func(*kit.Cells) error{
		"replaced column": func(c *kit.Cells) error {
			c.Label.AsVectorData().Values = hdmf.Of("fixed")
			return table.Append(ctx, c, kit.CellsRow{Depth: 2, Label: new("b")})
		},
		"removed column": func(c *kit.Cells) error {
			c.Label, c.Colnames = nil, []string{"depth"}
			return table.Append(ctx, c, narrow{2})
		},
	} {
		t.Run(name, func(t *testing.T) {
			at, cells := memory.New(), new(kit.Cells)
			cells.Description = "cells"
			check(t, table.Append(ctx, cells, kit.CellsRow{Depth: 1, Label: new("a")}))
			root := rootOf("c", cells)
			f := must(hdmf.Create(ctx, at, root))
			check(t, edit(cells))
			root.Version = "wrong"
			closing := f.Close()
			g, _ := opened(t, at)
			for _, err := range table.Rows[kit.CellsRow](ctx, get[*kit.Cells](t, g, "/things/c")) {
				if err != nil {
					t.Fatalf("%v; Close said: %v", err, closing)
				}
			}
		})
	}
}

func TestFailedCloseClaimsOnlyWhatItStored(t *testing.T) {
	at, root := memory.New(), new(kit.Root)
	f, _ := recording(at, root)
	root.Things.Put("valid", series(1))
	root.Version = "wrong"
	if err := f.Close(); strings.Contains(err.Error(), "valid new objects, were stored") && !isStored(at, "/things/valid") {
		t.Errorf("/things/valid is not stored; Close said: %v", err)
	}
}

func TestFailedCloseNamesWhatItLeavesInvalid(t *testing.T) {
	at, root := memory.New(), &kit.Root{Pointers: hdmf.Growable[hdmfcommon.AnyContainer]()}
	f, _ := recording(at, root)
	s := &kit.Device{Model: new("\x00")}
	root.Things.Put("d", s)
	check(t, root.Pointers.Append(ctx, s))
	err := f.Close()
	_, again := opened(t, at)
	if got := must(again.Pointers.Read(ctx)); len(got) == 1 && got[0] == nil && !strings.Contains(err.Error(), "/pointers") {
		t.Errorf("the row is a null reference; Validate: %v; Close said: %v", must(hdmf.Validate(ctx, again)), err)
	}
}

func TestRowsThatWentToAnotherFileAreReported(t *testing.T) {
	a, root := memory.New(), new(kit.Root)
	first, _ := recording(a, root)
	second, other := updated(t, written(t, memory.New(), new(kit.Root)))
	other.Things.Put("backup", root.Main)
	check(t, second.Close())
	err := first.Close()
	if n := node(t, a, "/main/data").Shape[0]; err == nil && n != 2 {
		t.Errorf("Close gave nil, and the recording has %d of 2 rows", n)
	}
}

func TestRowsWrittenElsewhereAreNotLost(t *testing.T) {
	empty := &hdmfcommon.DynamicTable{Description: "d", Colnames: []string{"x"}, ID: &hdmfcommon.ElementIdentifiers{Data: hdmfcommon.Data{Values: hdmf.Of[int64]()}}}
	empty.Items.Put("x", &hdmfcommon.VectorData{Description: "x", Data: hdmfcommon.Data{Values: hdmf.Of[float64]()}})
	f := must(hdmf.Open(ctx, written(t, memory.New(), rootOf("t", empty)), kit.Namespace()))
	root := get[*kit.Root](t, f, "/")
	check(t, table.Append(ctx, get[*hdmfcommon.DynamicTable](t, f, "/things/t"), struct {
		X string `hdmf:"x"`
	}{"a"}))
	written(t, memory.New(), root)
	check(t, f.Close())
}
