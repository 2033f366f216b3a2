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
	"github.com/hdmfgen/hdmfgen/internal/specimen"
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
			check(t, specimen.Check(ctx, typ, filepath.Join(t.TempDir(), "file")))
		})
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
		check(t, hdmf.Write(ctx, zarr.Dir(dir, zarr.Format(format)), file, hdmf.NoSync()))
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
