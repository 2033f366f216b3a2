package hdmf_test

import (
	"errors"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/testschema/gen/hdmfcommon"
	"github.com/hdmfgen/hdmfgen/internal/testschema/gen/kit"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/memory"
	"github.com/hdmfgen/hdmfgen/runtime/table"
)

func TestARefusedSetMemberCanBeTakenBack(t *testing.T) {
	for _, path := range []string{"data", "data@unit", "", "notes/", ".."} {
		root := new(kit.Root)
		f, _ := recording(memory.New(), root)
		hdmf.SetMember(root.Main, path, hdmf.Of(1.0))
		if f.Save(ctx) == nil {
			continue
		}
		hdmf.SetMember(root.Main, path, nil)
		if err := f.Save(ctx); err != nil {
			t.Errorf("%q: %v", path, err)
		}
	}
}

func TestSetMemberDropsNoGroup(t *testing.T) {
	at := written(t, memory.New(), rootOf("a", series(1)))
	tamper(t, at, func(f driver.File) error {
		return errors.Join(f.Make(ctx, "/vendor", &driver.Node{Kind: driver.Group}), f.Move(ctx, "/things/a", "/vendor/a"))
	})
	f, root := updated(t, at)
	hdmf.SetMember(root, "vendor", hdmf.Scalar("acme"))
	if err := f.Close(); err == nil && !isStored(at, "/vendor/a") {
		t.Error("the group /vendor and the series in it are gone, with a nil error")
	}
}

func TestPutOfNilDropsNothing(t *testing.T) {
	at := written(t, memory.New(), rootOf("a", series(1)))
	f, root := updated(t, at)
	var failedToBuild *kit.Series
	root.Things.Put("a", failedToBuild)
	if f.Close() == nil && !isStored(at, "/things/a") {
		t.Error("Put dropped the stored object")
	}
}

func TestAScalarFieldDropsNoGroup(t *testing.T) {
	at := written(t, memory.New(), rootOf("a", series(1, 2, 3)))
	tamper(t, at, func(f driver.File) error { return f.Move(ctx, "/things/a", "/title") })
	f := must(hdmf.Update(ctx, at, kit.Namespace()))
	root, _ := hdmf.Get[*kit.Root](ctx, f, "/")
	root.Title = new("x")
	if f.Close() == nil && !isStored(at, "/title/data") {
		t.Error("the group that could not be read is gone, with a nil error")
	}
}

func TestAnUnreadMemberCanBeRemovedAndThenSet(t *testing.T) {
	at := written(t, memory.New(), rootOf("d", new(kit.Device)))
	tamper(t, at, func(f driver.File) error { return f.Move(ctx, "/things/d", "/main") })
	f := must(hdmf.Update(ctx, at, kit.Namespace()))
	root, _ := hdmf.Get[*kit.Root](ctx, f, "/")
	hdmf.SetMember(root, "main", nil)
	check(t, f.Save(ctx))
	if _, err := hdmf.Get[*kit.Root](ctx, f, "/"); err != nil {
		t.Error("Get:", err)
	}
	root.Main = series(1)
	check(t, f.Save(ctx))
}

func TestEitherOwnerRemovesASharedAttribute(t *testing.T) {
	for _, name := range []string{"a", "b"} {
		times, a, b := hdmf.Of(1.0), series(1), series(2)
		a.Times, b.Times, a.TimesClock, b.TimesClock = times, times, new("gps"), new("gps")
		at := written(t, memory.New(), rootOf("a", a, "b", b))
		f, _ := updated(t, at)
		get[*kit.Series](t, f, "/things/a")
		get[*kit.Series](t, f, "/things/b")
		get[*kit.Series](t, f, "/things/"+name).TimesClock = nil
		if f.Close() == nil && node(t, at, "/things/a/times").Attr("clock") != nil {
			t.Errorf("%s.TimesClock = nil: a nil error, and the attribute is still stored", name)
		}
	}
}

func TestAssigningOverTheRoot(t *testing.T) {
	root := new(kit.Root)
	at := memory.New()
	f, _ := recording(at, root)
	*root = kit.Root{Main: root.Main, Title: new("x")}
	check(t, f.Close())
	_, again := opened(t, at)
	same(t, []any{*again.Title, again.Main.AsSeries().Data.Shape()}, []any{"x", []int{2}})
}

func TestAssigningTheEmbeddedParentKeepsUnknownMembers(t *testing.T) {
	cells := new(kit.Cells)
	check(t, table.Append(ctx, cells, kit.CellsRow{Depth: 1}))
	hdmf.SetMember(cells, "vendor/log", hdmf.Of(1, 2, 3))
	at := written(t, memory.New(), rootOf("c", cells))
	f, _ := updated(t, at)
	c := get[*kit.Cells](t, f, "/things/c")
	c.DynamicTable = hdmfcommon.DynamicTable{Description: "new", ID: c.ID, Colnames: c.Colnames}
	if f.Close() == nil && !isStored(at, "/things/c/vendor/log") {
		t.Error("the unknown member is gone, with a nil error")
	}
}

func TestAnOverwrittenIndexIsChecked(t *testing.T) {
	cells := new(kit.Cells)
	check(t, table.Append(ctx, cells, kit.CellsRow{Spikes: []float64{1}}, kit.CellsRow{Spikes: []float64{2}}))
	at := written(t, memory.New(), rootOf("c", cells))
	f, _ := updated(t, at)
	index := get[*kit.Cells](t, f, "/things/c").SpikesIndex.AsVectorIndex()
	check(t, hdmf.View[int](index.Values).Write(ctx, []int{99, 2}))
	if f.Close() == nil {
		_, root := opened(t, at)
		t.Errorf("Close gave nil; the file now has %v", must(hdmf.Validate(ctx, root)))
	}
}
