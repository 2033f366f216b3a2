package hdmf_test

import (
	"errors"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/testschema/gen/kit"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/hdf5"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/memory"
	"github.com/hdmfgen/hdmfgen/runtime/table"
	"github.com/hdmfgen/hdmfgen/runtime/zarr"
)

func TestRefreshMovesAReaderToTheLatestSave(t *testing.T) {
	for _, at := range []hdmf.Location{memory.New(), hdf5.File(t.TempDir() + "/a.h5"), zarr.Dir(t.TempDir() + "/a.zarr")} {
		samples, cells := hdmf.Growable[float64](), &kit.Cells{}
		check(t, table.Append(ctx, cells, kit.CellsRow{Depth: 1}))
		root := rootOf("cells", cells, "old", series(1))
		root.Main, root.Title = &kit.Series{Data: samples, DataUnit: "m"}, new("title")
		recorder := must(hdmf.Create(ctx, at, root))
		watcher, seen := opened(t, at)
		data, old := seen.Main.AsSeries().Data, get[*kit.Series](t, watcher, "/things/old")
		seenCells := get[*kit.Cells](t, watcher, "/things/cells")

		root.Title, root.NotesAuthor = nil, new("me")
		root.Things.Delete("old")
		root.Things.Put("new", series(2))
		check(t, errors.Join(samples.Append(ctx, 1, 2), table.Append(ctx, cells, kit.CellsRow{Spikes: []float64{3}}), recorder.Save(ctx)))
		same(t, []any{data.Shape(), table.Len(seenCells)}, []any{[]int{0}, 1})

		check(t, watcher.Refresh(ctx))
		same(t, []any{floats(data), seen.Title, *seen.NotesAuthor, must(seen.Things.Names(ctx)), must(seenCells.SpikesColumn().Read(ctx)), hdmf.Path(old)},
			[]any{[]float64{1, 2}, (*string)(nil), "me", []string{"cells", "new"}, [][]float64{nil, {3}}, ""})

		seen.Title = new("mine")
		failsWith(t, watcher.Refresh(ctx), "/ has been changed in memory")
		seen.Title = nil
		check(t, recorder.Close())
		written(t, at, new(kit.Root))
		failsWith(t, watcher.Refresh(ctx), "replaced by another file")
	}
}

func TestRefreshAfterListingAnAbsentSet(t *testing.T) {
	at := written(t, memory.New(), new(kit.Root))
	tamper(t, at, func(f driver.File) error { return f.Remove(ctx, "/things") }) // as an optional group is
	f, root := opened(t, at)
	must(root.Things.Names(ctx))
	check(t, f.Refresh(ctx))
}

func TestRefreshRenewsAttributesReadByPath(t *testing.T) {
	at, root := memory.New(), new(kit.Root)
	hdmf.SetMember(root, "@progress", hdmf.Scalar(1.0))
	w := must(hdmf.Create(ctx, at, root))
	f, seen := opened(t, at)
	must(hdmf.Member(ctx, seen, "@progress"))
	hdmf.SetMember(root, "@progress", hdmf.Scalar(2.0))
	check(t, errors.Join(w.Close(), f.Refresh(ctx)))
	same(t, floats(must(hdmf.Member(ctx, seen, "@progress"))), []float64{2})
}

func TestASliceOfAReplacedArrayIsAnError(t *testing.T) {
	at, s := memory.New(), series(1, 2, 3, 4)
	w := must(hdmf.Create(ctx, at, &kit.Root{Main: s}))
	f, seen := opened(t, at)
	part := hdmf.View[float64](seen.Main.AsSeries().Data).Slice(hdmf.From(2))
	s.Data = hdmf.Of(9.0)
	check(t, errors.Join(w.Close(), f.Refresh(ctx)))
	if values, err := part.Read(ctx); err == nil {
		t.Errorf("read %v", values)
	}
}
