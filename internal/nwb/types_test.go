package nwb

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hdmfgen/hdmfgen/internal/nwb/gen/core"
	"github.com/hdmfgen/hdmfgen/internal/nwb/gen/hdmfcommon"
	"github.com/hdmfgen/hdmfgen/runtime/hdf5"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/zarr"
)

var ctx = context.Background()

// must panics on an error, which fails the test with a trace to the call.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newFile() *core.NWBFile {
	start := time.Date(2026, 3, 14, 9, 30, 0, 0, time.UTC)
	return &core.NWBFile{Identifier: "test", SessionDescription: "A test.", SessionStartTime: start, TimestampsReferenceTime: start, FileCreateDate: hdmf.Of(start)}
}

// TestEveryType writes an object of each type with every field set, and finds
// it equal when it is read back.
func TestEveryType(t *testing.T) {
	types := slices.Concat(hdmfcommon.Namespace().Types, core.Namespace().Types)
	t.Logf("%d types in NWB %s and hdmf-common %s", len(types), core.Namespace().Version, hdmfcommon.Namespace().Version)
	for _, typ := range types {
		t.Run(typ.Name, func(t *testing.T) {
			b := builder{targets: map[string]hdmf.Object{}}
			subject := b.object(typ.Namespace.Name+":"+typ.Name, nil)
			holder, targets := new(hdmfcommon.SimpleMultiContainer), new(hdmfcommon.SimpleMultiContainer)
			for _, target := range b.targets {
				targets.Items.Put(nameOf(target.HDMFType(), target.HDMFType().Name), target)
			}
			var root hdmf.Object = holder
			if file, ok := subject.(*core.NWBFile); ok {
				root = file
				placeInFile(file, b.targets)
			} else {
				holder.Items.Put("targets", targets)
				holder.Items.Put(nameOf(typ, "subject"), subject)
			}
			dir := t.TempDir()
			for _, at := range []hdmf.Location{hdf5.File(filepath.Join(dir, "a.nwb")), zarr.Dir(filepath.Join(dir, "a.zarr"))} {
				check(t, hdmf.Write(ctx, at, root, hdmf.Strict()))
				f := must(hdmf.Open(ctx, at, core.Namespace(), hdmf.Strict()))
				check(t, differ{}.objects(root, must(hdmf.Get[hdmf.Object](ctx, f, "/"))))
				check(t, f.Close())
			}
		})
	}
}

// placeInFile puts the targets of links and references where a file takes them.
func placeInFile(file *core.NWBFile, targets map[string]hdmf.Object) {
	for _, target := range targets {
		name := nameOf(target.HDMFType(), target.HDMFType().Name)
		switch x := target.(type) {
		case core.AnyBaseImage:
			images := &core.Images{Description: "A target."}
			images.Items.Put(name, x)
			file.Analysis.Put(name, images)
		case hdmfcommon.AnyContainer:
			file.Analysis.Put(name, x)
		}
	}
}

func TestOneSeriesOverHTTPTakesFewRequests(t *testing.T) {
	file := newFile()
	for i := range 2000 {
		file.Acquisition.Put(fmt.Sprint("series", i), &core.TimeSeries{
			Data: hdmf.Of(float32(i), 1), DataUnit: "m", StartingTime: new(0.0), StartingTimeRate: new(1.0),
		})
	}
	for _, format := range []int{2, 3} {
		dir := filepath.Join(t.TempDir(), "store")
		check(t, hdmf.Write(ctx, zarr.Dir(dir, zarr.Format(format)), file))
		var requests atomic.Int64
		files := http.FileServer(http.Dir(dir))
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			requests.Add(1)
			files.ServeHTTP(w, r)
		}))
		defer server.Close()

		f := must(hdmf.Open(ctx, zarr.URL(server.URL), core.Namespace()))
		series := must(must(hdmf.Get[*core.NWBFile](ctx, f, "/")).Acquisition.Get(ctx, "series1234")).(*core.TimeSeries)
		if got := must(hdmf.View[float32](series.Data).Read(ctx)); got[0] != 1234 || requests.Load() > 10 {
			t.Errorf("v%d: read %v in %d requests", format, got, requests.Load())
		}
		t.Logf("v%d: %d requests", format, requests.Load())
		check(t, f.Close())
	}
}
