package hdmf_test

import (
	"errors"
	"io/fs"
	"slices"
	"sync"
	"testing"
	"testing/iotest"

	"github.com/hdmfgen/hdmfgen/internal/testschema"
	"github.com/hdmfgen/hdmfgen/internal/testschema/gen/hdmfcommon"
	"github.com/hdmfgen/hdmfgen/internal/testschema/gen/kit"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/memory"
	"github.com/hdmfgen/hdmfgen/runtime/table"
)

// during returns an array that calls act in the middle of the write that stores it.
func during(act func()) hdmf.AnyArray {
	return hdmf.FromSeq(func(yield func([]float64, error) bool) { act(); yield([]float64{0}, nil) })
}

func TestChangesDuringASaveAreKept(t *testing.T) {
	testschema.EachBackend(t, func(t *testing.T, place place) {
		at, grown, moved, fresh := place(), hdmf.Growable[float64](), hdmf.Of(1.0, 2), hdmf.Of(1.0, 2)
		root := rootOf("a", &kit.Series{Data: grown, DataUnit: "m"}, "b", &kit.Series{Data: moved, DataUnit: "m"})
		f := must(hdmf.Create(ctx, at, root))
		check(t, errors.Join(grown.Append(ctx, 1, 2), moved.Append(ctx, 3)))
		root.Things.Put("c", &kit.Series{Data: fresh, DataUnit: "m"})
		root.Things.Put("z", &kit.Series{DataUnit: "m", Data: during(func() {
			for _, a := range []*hdmf.Array[float64]{grown, moved, fresh} {
				check(t, a.Slice(hdmf.At(1)).Write(ctx, []float64{9}))
			}
			fresh.With(hdmf.Gzip(2))
		})})
		check(t, errors.Join(f.Save(ctx), f.Close()))
		f, _ = opened(t, at)
		for name, want := range map[string][]float64{"a": {1, 9}, "b": {1, 9, 3}, "c": {1, 9}} {
			same(t, floats(get[*kit.Series](t, f, "/things/"+name).Data), want)
		}
		same(t, node(t, at, "/things/c/data").Storage.Compression, driver.Gzip)
	})
}

func TestReadsDuringAMoveSeeTheirOwnArray(t *testing.T) {
	testschema.EachBackend(t, func(t *testing.T, place place) {
		f, root := updated(t, written(t, place(), rootOf("a", series(1), "b", series(2))))
		a, b := get[*kit.Series](t, f, "/things/a"), get[*kit.Series](t, f, "/things/b")
		data, stop := hdmf.View[float64](a.Data), make(chan struct{})
		var reading sync.WaitGroup
		reading.Go(func() {
			for {
				select {
				case <-stop:
					return
				default:
				}
				if got, err := data.Read(ctx); !slices.Equal(got, []float64{1}) {
					t.Errorf("read %v, %v", got, err)
					return
				}
			}
		})
		for range 10 {
			a, b = b, a
			root.Things.Put("a", a)
			root.Things.Put("b", b)
			if err := f.Save(ctx); err != nil {
				t.Error(err)
			}
		}
		close(stop)
		reading.Wait()
	})
}

func TestCloseKeepsAppendedRowsWhenAStreamFails(t *testing.T) {
	testschema.EachBackend(t, func(t *testing.T, place place) {
		at, samples, broken := place(), hdmf.Growable[float64](), errors.New("the cable came out")
		root := &kit.Root{Main: &kit.Series{Data: samples, DataUnit: "m"}}
		f := must(hdmf.Create(ctx, at, root))
		check(t, samples.Append(ctx, 1, 2))
		root.Things.Put("video", &kit.Media{Bytes: hdmf.NewBlob(iotest.ErrReader(broken))})
		if err := f.Close(); !errors.Is(err, broken) {
			t.Errorf("got %v", err)
		}
		_, got := opened(t, at)
		same(t, []any{floats(got.Main.AsSeries().Data), must(hdmf.Extras(ctx, got))}, []any{[]float64{1, 2}, []string(nil)})
	})
}

func TestFailedCloseLeavesATableWhole(t *testing.T) {
	testschema.EachBackend(t, func(t *testing.T, place place) {
		at, cells := place(), new(kit.Cells)
		check(t, table.Append(ctx, cells, kit.CellsRow{Frame: []byte("first")}))
		f := must(hdmf.Create(ctx, at, rootOf("cells", cells)))
		// So large a cell goes to the file at once, ahead of its index.
		check(t, table.Append(ctx, cells, kit.CellsRow{Frame: make([]byte, 9<<20), Spikes: []float64{1}}))
		cells.Description = "\x00"
		violates(t, f.Close(), "/things/cells@description write-value")
		same(t, []any{node(t, at, "/things/cells/id").Shape, node(t, at, "/things/cells/frame").Shape}, []any{[]int{2}, []int{5 + 9<<20}})
	})
}

func TestReferencesInAnAttributeFollowAMove(t *testing.T) {
	a, b := series(1), series(2)
	before := rootOf("a", a, "b", b)
	hdmf.SetMember(before, "@grid", hdmf.NewArray([]hdmfcommon.AnyContainer{a}, 1, 1))
	f, root := updated(t, written(t, memory.New(), before))
	grid := hdmf.View[hdmf.Object](must(hdmf.Member(ctx, root, "@grid")))
	a, b = get[*kit.Series](t, f, "/things/a"), get[*kit.Series](t, f, "/things/b")
	root.Things.Put("a", b)
	root.Things.Put("b", a)
	check(t, f.Save(ctx))
	same(t, hdmf.Path(must(grid.Read(ctx))[0]), "/things/b")
}

func TestSetMemberCannotOverruleAField(t *testing.T) {
	root := &kit.Root{Title: new("field"), Main: series(1)}
	hdmf.SetMember(root, "title", hdmf.Scalar("member"))
	hdmf.SetMember(root.Main, "data@unit", nil)
	violates(t, hdmf.Write(ctx, memory.New(), root), "/ write-name", "/main write-name")
}

func TestSetMemberLeavesTheTypeAndTheCachedSchemaAlone(t *testing.T) {
	for _, path := range []string{"@data_type", "@neurodata_type", "@namespace", "specifications", "specifications/weight"} {
		f, root := updated(t, written(t, memory.New(), new(kit.Root)))
		hdmf.SetMember(root, path, hdmf.Scalar("mine"))
		violates(t, f.Save(ctx), "/ write-name")
		hdmf.SetMember(root, path, nil)
		check(t, f.Close())

		root = new(kit.Root)
		hdmf.SetMember(root, path, hdmf.Scalar("mine"))
		violates(t, hdmf.Write(ctx, memory.New(), root), "/ write-name")
	}
	device := new(kit.Device)
	hdmf.SetMember(device, "specifications/weight", hdmf.Scalar(1.5))
	f, root := updated(t, written(t, memory.New(), rootOf("d", device)))
	hdmf.SetMember(must(root.Things.Get(ctx, "d")), "specifications/height", hdmf.Scalar(2.5))
	check(t, f.Close())
}

func TestAGroupWithoutATypeIsNoObject(t *testing.T) {
	f, _ := opened(t, written(t, memory.New(), new(kit.Root)))
	_, err := hdmf.Get[*kit.Device](ctx, f, "/things")
	failsWith(t, err, "/things is a group that has no type")
}

func TestNilFile(t *testing.T) {
	var f *hdmf.File
	_, err := hdmf.Get[*kit.Root](ctx, f, "/")
	for _, err := range []error{err, f.Save(ctx), f.Close(), f.Discard(), new(hdmf.File).Close()} {
		if !errors.Is(err, fs.ErrInvalid) {
			t.Errorf("got %v", err)
		}
	}
	same(t, f.Problems(), nil)
}

func TestBlobOfHugeRowsIsReadInPart(t *testing.T) {
	part := make([]byte, 3)
	_, err := must(hdmf.BlobOf(hdmf.Zeros[byte](2, 1<<50)).Open(ctx)).ReadAt(part, 5)
	failsWith(t, err, "over the limit")
}

func TestWriteOverTheFileBeingRead(t *testing.T) {
	testschema.EachBackend(t, func(t *testing.T, place place) {
		for _, open := range []func(testing.TB, hdmf.Location) (*hdmf.File, *kit.Root){
			func(t testing.TB, at hdmf.Location) (*hdmf.File, *kit.Root) { return opened(t, at) }, updated,
		} {
			at := written(t, place(), rootOf("a", series(1), "b", series(2)))
			f, root := open(t, at)
			a, b := get[*kit.Series](t, f, "/things/a"), get[*kit.Series](t, f, "/things/b")
			root.Things.Put("a", b)
			root.Things.Put("b", a)
			err := hdmf.Write(ctx, at, root)
			// A backend may refuse the write or the read, but must not mix the files up.
			if got, err := hdmf.View[float64](a.Data).Read(ctx); err == nil {
				same(t, got, []float64{1})
			}
			closing := f.Close()
			if err != nil {
				check(t, closing)
			}
			f, _ = opened(t, at)
			same(t, floats(get[*kit.Series](t, f, "/things/a").Data), []float64{2})
		}
	})
}

func TestSetMemberGivesADatasetItsValues(t *testing.T) {
	cells := new(kit.Cells)
	check(t, table.Append(ctx, cells, kit.CellsRow{Depth: 1}))
	cells.Depth.AsData().Values = nil
	hdmf.SetMember(cells.Depth, ".", hdmf.Of(2.5))
	f, _ := opened(t, written(t, memory.New(), rootOf("cells", cells)))
	same(t, floats(must(hdmf.Member(ctx, get[*kit.Cells](t, f, "/things/cells").Depth, "."))), []float64{2.5})
}

func TestAppendToAFileThatWasOnlyRead(t *testing.T) {
	f, root := opened(t, written(t, memory.New(), &kit.Root{Main: series(1)}))
	data := hdmf.View[float64](root.Main.AsSeries().Data)
	check(t, data.Append(ctx, 2))
	_, copied := opened(t, written(t, memory.New(), root))
	same(t, floats(copied.Main.AsSeries().Data), []float64{1, 2})
	if err := errors.Join(f.Close(), data.Append(ctx, 3)); !errors.Is(err, fs.ErrClosed) {
		t.Errorf("appending after Close gave %v", err)
	}
}

func TestReplacingWhatOthersLeadTo(t *testing.T) {
	old, first, second := &kit.Device{Model: new("old")}, series(1), series(2)
	first.Device, second.Data = old, first.Data
	at := written(t, memory.New(), rootOf("device", old, "a", first, "b", second))

	f, root := updated(t, at)
	root.Things.Replace("device", &kit.Device{Model: new("new")})
	check(t, f.Save(ctx))
	first = get[*kit.Series](t, f, "/things/a")
	same(t, *first.Device.AsDevice().Model, "new")

	first.Data = hdmf.Of(3.0)
	check(t, f.Save(ctx))
	same(t, floats(get[*kit.Series](t, f, "/things/b").Data), []float64{1})

	root.Things.Replace("device", new(kit.Device))
	violates(t, f.Save(ctx), "/things/a/device write-unplaced")
}
