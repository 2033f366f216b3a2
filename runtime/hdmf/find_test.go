package hdmf_test

import (
	"context"
	"errors"
	"path/filepath"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/testschema"
	"github.com/hdmfgen/hdmfgen/internal/testschema/gen/addon"
	"github.com/hdmfgen/hdmfgen/internal/testschema/gen/hdmfcommon"
	"github.com/hdmfgen/hdmfgen/internal/testschema/gen/kit"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/hdf5"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/memory"
)

// found returns the path of each object that Find yields.
func found[T hdmf.Object](t *testing.T, f *hdmf.File) (paths []string) {
	t.Helper()
	for x, err := range hdmf.Find[T](ctx, f) {
		check(t, err)
		paths = append(paths, hdmf.Path(x))
	}
	return paths
}

// findErrors returns all the errors that Find yields.
func findErrors[T hdmf.Object](ctx context.Context, f *hdmf.File) (all error) {
	for _, err := range hdmf.Find[T](ctx, f) {
		all = errors.Join(all, err)
	}
	return all
}

// nested has series of several types and depths, and further names for them.
func nested() *kit.Root {
	device, deep := kit.NewDevice(), series(3)
	device.Partner, deep.Device = device, device
	root := rootOf("device", device, "inner", rootOf("deep", deep), "tuned", addon.NewTuned(hdmf.Of(1.0), "m", 440))
	root.Things.Link("alias", deep)
	root.Main = series(2)
	return root
}

func TestFindYieldsEachObjectOnce(t *testing.T) {
	testschema.EachBackend(t, func(t *testing.T, place place) {
		f, _ := opened(t, written(t, place(), nested()))
		want := []string{"/main", "/things/inner/things/deep", "/things/tuned"}
		same(t, found[*kit.Series](t, f), want)
		same(t, found[kit.AnySeries](t, f), want)
		same(t, found[*kit.Root](t, f), []string{"/", "/things/inner"})
		same(t, len(found[hdmf.Object](t, f)), 6)
		same(t, found[*hdmfcommon.DynamicTable](t, f), nil)
		for first := range hdmf.Find[*kit.Series](ctx, f) {
			same(t, first == get[*kit.Series](t, f, "/main"), true)
			break
		}
	})
}

func TestFindLoadsOnlyWhatItYields(t *testing.T) {
	at := written(t, memory.New(), nested())
	tamper(t, at, func(f driver.File) error { return f.RemoveAttr(ctx, "/main/data", "unit") })
	f := must(hdmf.Open(ctx, at)) // Find brings the bindings.
	defer f.Close()
	same(t, found[*kit.Device](t, f), []string{"/things/device"})
	same(t, brief(f.Problems()), nil)
	same(t, len(found[*kit.Series](t, f)), 3)
	same(t, brief(f.Problems()), []string{"/main/data@unit read-missing"})
}

func TestFindGoesOnAfterAnError(t *testing.T) {
	at := written(t, memory.New(), nested())
	tamper(t, at, func(f driver.File) error {
		return errors.Join(f.Remove(ctx, "/main/data"), f.Make(ctx, "/main/data", &driver.Node{Kind: driver.Group}))
	})
	f := must(hdmf.Open(ctx, at))
	defer f.Close()
	var failed []bool
	for x, err := range hdmf.Find[*kit.Series](ctx, f) {
		same(t, x != nil, true)
		failed = append(failed, err != nil)
	}
	same(t, failed, []bool{true, false, false})
}

func TestFindFollowsExternalLinksIfAsked(t *testing.T) {
	dir := t.TempDir()
	locate := func(name string) (hdmf.Location, error) { return hdf5.File(filepath.Join(dir, name)), nil }
	_, far := opened(t, written(t, must(locate("far.h5")), nested()))
	near := rootOf("own", series(1))
	near.Things.Link("far", far.Main)
	near.Things.Link("far again", far.Main)
	at := written(t, must(locate("near.h5")), near)

	f, _ := opened(t, at)
	same(t, found[*kit.Series](t, f), []string{"/things/own"})
	same(t, brief(f.Problems()), []string{"/things/far again read-external", "/things/far read-external"})
	f, _ = opened(t, at, hdmf.FollowExternal(locate))
	same(t, found[*kit.Series](t, f), []string{"/main", "/things/own"})
}

func TestFindSaysWhyItCannotLook(t *testing.T) {
	at := written(t, memory.New(), nested())
	failsWith(t, findErrors[*kit.Series](ctx, nil), "has not been opened")

	f := must(hdmf.Open(ctx, at))
	defer f.Close()
	failsWith(t, findErrors[kit.AnySeries](ctx, f), "the bindings of kit.AnySeries were not given")
	get[*kit.Series](t, f, "/things/tuned")
	failsWith(t, findErrors[*addon.Tuned](ctx, f), "/things/tuned was read as Series before")

	cancelled, cancel := context.WithCancel(ctx)
	cancel()
	same(t, errors.Is(findErrors[*kit.Series](cancelled, f), context.Canceled), true)
}
