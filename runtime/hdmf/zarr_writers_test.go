package hdmf_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/testschema/gen/kit"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/zarr"
)

func TestSecondWriterOfAZarrStoreIsRefused(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a.zarr")
	data := hdmf.Growable[float64]()
	check(t, data.Append(ctx, 1))
	written(t, zarr.Dir(dir), &kit.Root{Main: &kit.Series{Data: data, DataUnit: "m"}}, hdmf.NoSync())
	first, a := updated(t, zarr.Dir(dir))
	second, b := updated(t, zarr.Dir(dir))
	check(t, hdmf.View[float64](a.Main.AsSeries().Data).Append(ctx, 2))
	appendErr := hdmf.View[float64](b.Main.AsSeries().Data).Append(ctx, 3)
	if err := hdmf.Write(ctx, zarr.Dir(dir), &kit.Root{Main: &kit.Series{Data: hdmf.Of(9.0), DataUnit: "m"}}); !errors.Is(err, zarr.ErrConflict) {
		t.Errorf("replacing the store gave %v", err)
	}
	check(t, first.Close())
	if err := errors.Join(appendErr, second.Close()); !errors.Is(err, zarr.ErrConflict) {
		t.Errorf("the second writer got %v", err)
	} else {
		t.Log(err)
	}
	_, root := opened(t, zarr.Dir(dir))
	same(t, floats(root.Main.AsSeries().Data), []float64{1, 2})
	if _, err := os.Stat(filepath.Join(dir, ".hdmfgen-work")); err == nil {
		t.Error("the work folder is left")
	}
}
