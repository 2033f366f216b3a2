package hdmf_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/testschema"
	"github.com/hdmfgen/hdmfgen/internal/testschema/gen/hdmfcommon"
	"github.com/hdmfgen/hdmfgen/internal/testschema/gen/kit"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/hdf5"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/memory"
	"github.com/hdmfgen/hdmfgen/runtime/table"
)

// recorder is a file with each kind of array that takes rows, and two rows that
// have not been saved in each.
type recorder struct {
	*hdmf.File
	at   *faulty
	root *kit.Root
}

func newRecorder(t *testing.T, at hdmf.Location) recorder {
	growable, fixed, restyled, cells := hdmf.Growable[float64](), hdmf.NewArray([]float64{}), hdmf.Growable[float64](), new(kit.Cells)
	cells.Description = "cells"
	r := recorder{at: &faulty{Location: at}, root: rootOf("cells", cells)}
	r.root.Pointers = hdmf.Growable[hdmfcommon.AnyContainer]()
	for name, data := range map[string]hdmf.AnyArray{"s0": growable, "fixed": fixed, "restyled": restyled} {
		r.root.Things.Put(name, &kit.Series{Data: data, DataUnit: "m"})
	}
	check(t, table.Append[kit.CellsRow](ctx, cells))
	r.File = must(hdmf.Create(ctx, r.at, r.root))
	t.Cleanup(func() { check(t, r.Discard()) })

	late, device := hdmf.Growable[float64](), new(kit.Device)
	r.root.Things.Put("late", &kit.Series{Data: late, DataUnit: "m"})
	r.root.Things.Put("device", device)
	for _, a := range []*hdmf.Array[float64]{growable, fixed, restyled.With(hdmf.Gzip(4)), late} {
		check(t, a.Append(ctx, 1, 2))
	}
	check(t, r.root.Pointers.Append(ctx, device, cells))
	check(t, table.Append(ctx, cells, kit.CellsRow{Depth: 1}, kit.CellsRow{Depth: 2, Spikes: []float64{3}}))
	return r
}

// hasEveryRow checks the closed file, which must be valid too.
func (r recorder) hasEveryRow(t *testing.T) {
	t.Helper()
	f, root := opened(t, r.at, hdmf.Strict())
	for _, name := range []string{"s0", "fixed", "restyled", "late"} {
		same(t, floats(get[*kit.Series](t, f, "/things/"+name).Data), []float64{1, 2})
	}
	pointers, cells := must(root.Pointers.Read(ctx)), get[*kit.Cells](t, f, "/things/cells")
	same(t, []any{hdmf.Path(pointers[0]), hdmf.Path(pointers[1])}, []any{"/things/device", "/things/cells"})
	same(t, []any{must(cells.DepthColumn().Read(ctx)), must(cells.SpikesColumn().Read(ctx))}, []any{[]float64{1, 2}, [][]float64{nil, {3}}})
	same(t, must(root.Things.Names(ctx)), []string{"cells", "device", "fixed", "late", "restyled", "s0"})
	same(t, must(hdmf.Extras(ctx, root)), nil)
	same(t, must(hdmf.Validate(ctx, root)), nil)
}

// survives makes a mistake twice: once to undo it, and once to close with it.
func (m mistake) survives(t *testing.T, place place) {
	for _, undone := range []bool{true, false} {
		r := newRecorder(t, place())
		undo := m.make(r.root, r.at)
		if r.Save(ctx) == nil {
			t.Fatal("the Save succeeded")
		}
		if undone {
			undo()
			check(t, errors.Join(r.Save(ctx), r.Close()))
		} else if r.Close() == nil {
			t.Error("Close gave no error")
		}
		r.hasEveryRow(t)
	}
}

func TestNoMistakeLosesARow(t *testing.T) {
	testschema.EachBackend(t, func(t *testing.T, place place) {
		for _, m := range mistakes {
			t.Run(m.name, func(t *testing.T) { m.survives(t, place) })
		}
	})
}

func TestWhatHDF5RefusesLosesNoRow(t *testing.T) {
	for _, m := range []mistake{
		putting("a checksum on text", func() hdmfcommon.AnyContainer {
			return &kit.Series{Data: hdmf.Of("a").With(hdmf.Checksum()), DataUnit: "m"}
		}),
		{"a large attribute of bytes", func(root *kit.Root, _ *faulty) func() {
			hdmf.SetMember(root, "@cal", hdmf.Of(make([]uint8, 70_000)...))
			return func() { hdmf.SetMember(root, "@cal", nil) }
		}},
	} {
		t.Run(m.name, func(t *testing.T) {
			m.survives(t, func() driver.Location { return hdf5.File(t.TempDir() + "/a.h5") })
		})
	}
}

func TestSaveCanBeTriedAgainWhereverItFails(t *testing.T) {
	testschema.EachBackend(t, func(t *testing.T, place place) {
		r := newRecorder(t, place())
		// A reader can be read only once, and must outlive the saves that fail after it.
		r.root.Title, r.root.Main = new("title"), series(7)
		r.root.Things.Put("clip", &kit.Media{Bytes: hdmf.NewBlob(strings.NewReader("frames"))})
		for n := 0; ; n++ {
			r.at.refuseNth(n)
			err := r.Save(ctx)
			if err == nil {
				break
			} else if !errors.Is(err, errRefused) {
				t.Fatalf("change %d: %v", n, err)
			}
		}
		r.at.refuse = nil
		same(t, string(must(get[*kit.Media](t, r.File, "/things/clip").Bytes.Bytes(ctx))), "frames")
		r.root.Things.Delete("clip")
		check(t, r.Close())
		r.hasEveryRow(t)
	})
}

func TestRowsWithoutAValidPlaceAreKeptAside(t *testing.T) {
	testschema.EachBackend(t, func(t *testing.T, place place) {
		r := newRecorder(t, place())
		for name, s := range map[string]*kit.Series{"invalid": {DataUnit: "\x00"}, "bad/name": {DataUnit: "m"}} {
			rows := hdmf.Growable[float64]()
			s.Data = rows
			r.root.Things.Put(name, s)
			check(t, rows.Append(ctx, 5))
		}
		failsWith(t, r.Close(), "/things/invalid/data: it could not be stored there, and is in /unsaved/things.invalid.data")
		_, root := opened(t, r.at)
		for _, path := range []string{"unsaved/things.invalid.data", "unsaved/things.bad.name.data"} {
			same(t, floats(must(hdmf.Member(ctx, root, path))), []float64{5})
		}
		same(t, must(root.Things.Names(ctx)), []string{"cells", "device", "fixed", "late", "restyled", "s0"})
	})
}

func TestFailedCloseRemovesNothing(t *testing.T) {
	f, root := updated(t, written(t, memory.New(), rootOf("a", series(1))))
	moved := must(root.Things.Get(ctx, "a")).(*kit.Series)
	root.Things.Delete("a")
	root.Things.Put("bad/name", moved)
	check(t, hdmf.View[float64](moved.Data).Append(ctx, 2))
	violates(t, f.Close(), "/things write-name")
	same(t, hdmf.Path(moved), "/things/a")
	same(t, moved.Data.Shape(), []int{2})
}

func TestAFullDiskNamesTheRowsThatAreLost(t *testing.T) {
	r := newRecorder(t, memory.New())
	full := errors.New("no space left")
	r.at.refuse = func(string, []driver.Attr) error { return full }
	err := r.Close()
	if !errors.Is(err, full) {
		t.Errorf("got %v", err)
	}
	for _, path := range []string{"/things/s0/data", "/things/late/data", "/things/cells/id", "/pointers"} {
		failsWith(t, err, path+": the last 2 appended rows were not stored")
	}
}

func TestRowsThatTheFileRefusesWaitForASave(t *testing.T) {
	at, samples := &faulty{Location: memory.New()}, hdmf.Growable[float64]()
	f := must(hdmf.Create(ctx, at, &kit.Root{Main: &kit.Series{Data: samples, DataUnit: "m"}}))
	at.refuseNth(1)
	batch := make([]float64, 1<<20)
	check(t, samples.Append(ctx, batch...))
	if err := samples.Append(ctx, 1); !errors.Is(err, errRefused) {
		t.Errorf("the next append gave %v", err)
	}
	check(t, errors.Join(f.Save(ctx), samples.Append(ctx, 1), f.Close()))
	same(t, node(t, at, "/main/data").Shape, []int{len(batch) + 1})
}

// TestSaveTouchesOnlyWhatChanged counts calls of the backend, which must not grow
// with the objects beside a change, or with the rows that a table has.
func TestSaveTouchesOnlyWhatChanged(t *testing.T) {
	cost := func(n int) (calls, elements int64) {
		root, cells, samples := manySeries(n), new(kit.Cells), hdmf.Growable[float64]()
		root.Things.Put("cells", cells)
		root.Things.Put("live", &kit.Series{Data: samples, DataUnit: "m"})
		row := kit.CellsRow{Label: new("a"), Spikes: []float64{1}}
		check(t, table.Append(ctx, cells, slices.Repeat([]kit.CellsRow{row}, n)...))
		at := &counting{Location: memory.New()}
		f := must(hdmf.Create(ctx, at, root))
		defer f.Close()
		before := at.calls.Load()
		check(t, errors.Join(samples.Append(ctx, 1), table.Append(ctx, cells, row), f.Save(ctx)))
		return at.calls.Load() - before, at.elements.Load()
	}
	same(t, fmt.Sprint(cost(500)), fmt.Sprint(cost(50)))
}
