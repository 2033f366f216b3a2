package nwb

import (
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/nwb/gen/core"
	"github.com/hdmfgen/hdmfgen/runtime/hdf5"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/memory"
	"github.com/hdmfgen/hdmfgen/runtime/nwb"
)

// growing returns a series of no samples, each of two values.
func growing() *core.TimeSeries {
	return nwb.WithTimestamps(core.NewTimeSeries(hdmf.Growable[float64](2), "m"), hdmf.Growable[float64]())
}

func TestNoSaveFallsBetweenSamplesAndTimestamps(t *testing.T) {
	at := hdf5.File(filepath.Join(t.TempDir(), "live.nwb"))
	series := growing()
	twin := nwb.WithTimestamps(core.NewTimeSeries(hdmf.Growable[int32](), "m"), series.Timestamps)
	add := func(now float64) error {
		return nwb.Append(ctx, series, []float64{now}, []float64{now, -now}, nwb.Also(twin, []int32{int32(now)}))
	}
	check(t, add(0))
	file := fileWith(series)
	file.Acquisition.Put("a twin", twin)
	f := must(hdmf.Create(ctx, at, file, hdmf.NoSync()))

	// Each source goes on until Close refuses it.
	var sources sync.WaitGroup
	var appended [2]int
	for source := range appended {
		sources.Go(func() {
			for now := float64(source); add(now) == nil; now += 2 {
				appended[source]++
			}
		})
	}
	reader := must(hdmf.Open(ctx, at))
	defer reader.Close()
	stored := must(hdmf.Get[*core.TimeSeries](ctx, reader, "/acquisition/s"))
	storedTwin := must(hdmf.Get[*core.TimeSeries](ctx, reader, "/acquisition/a twin"))
	var err error
	for saves := 0; err == nil && saves < 250; saves++ {
		err = errors.Join(f.Save(ctx), reader.Refresh(ctx))
		if samples := stored.Data.Shape()[0]; samples != stored.Timestamps.Len() || samples != storedTwin.Data.Shape()[0] {
			err = fmt.Errorf("save %d stored %d and %v samples, and %d timestamps", saves, samples, storedTwin.Data.Shape(), stored.Timestamps.Len())
		}
	}
	check(t, errors.Join(err, f.Close(), reader.Refresh(ctx)))
	sources.Wait()

	times, values := must(nwb.Times(ctx, stored)), must(nwb.Values(ctx, stored))
	equal(t, len(times), 1+appended[0]+appended[1])
	for i, now := range times {
		if values[2*i] != now {
			t.Fatalf("sample %d is that of %v s, and has the timestamp %v", i, values[2*i], now)
		}
	}
}

func TestARefusedAppendChangesNothing(t *testing.T) {
	at, series := memory.New(), stamped(1, 2)
	check(t, hdmf.Write(ctx, at, fileWith(series)))
	f := must(hdmf.Update(ctx, at))
	series = must(hdmf.Get[*core.TimeSeries](ctx, f, "/acquisition/s"))
	refuses(t, nwb.Append(ctx, series, []float64{3}, []int32{2, 3}), "/acquisition/s: 2 samples were given with 1 times")
	refuses(t, nwb.Append(ctx, series, []float64{3}, []string{"two"}), "/acquisition/s")
	check(t, nwb.Append(ctx, series, []float64{3}, []int32{2}))
	check(t, f.Close())
	equal(t, must(nwb.Times(ctx, seriesIn(t, at))), []float64{1, 2, 3})
	equal(t, must(nwb.Values(ctx, seriesIn(t, at))), []float64{0, 1, 2})

	uneven := stamped(1, 2)
	uneven.Data = hdmf.Of(1.0)
	for want, series := range map[string]*core.TimeSeries{
		"it has 1 samples and 2 timestamps": uneven,
		"it has a rate":                     nwb.WithRate(core.NewTimeSeries(hdmf.Growable[float64](), "m"), 30),
		"it has no data":                    nwb.WithTimestamps(core.NewTimeSeries(nil, "m"), hdmf.Growable[float64]()),
		"not whole rows":                    growing(),
	} {
		refuses(t, nwb.Append(ctx, series, []float64{3}, []float64{1}), want)
	}
}

func TestAppendToSeriesThatShareStoredTimestamps(t *testing.T) {
	at, first := memory.New(), stamped(1, 2)
	file := fileWith(first)
	file.Acquisition.Put("twin", nwb.WithTimestamps(core.NewTimeSeries(hdmf.Of[int8](5, 6), "m"), first.Timestamps))
	check(t, hdmf.Write(ctx, at, file))
	f := must(hdmf.Update(ctx, at))
	series, twin := must(hdmf.Get[*core.TimeSeries](ctx, f, "/acquisition/s")), must(hdmf.Get[*core.TimeSeries](ctx, f, "/acquisition/twin"))
	for want, other := range map[string]nwb.Samples{
		"/acquisition/twin: 2 samples were given with 1 times": nwb.Also(twin, []int8{7, 8}),
		"/acquisition/twin: ":           nwb.Also(twin, []float64{0.5}),
		"does not share the timestamps": nwb.Also(stamped(1, 2), []int8{7}),
		"given twice":                   nwb.Also(series, []int8{7}),
		"the series is nil":             {},
	} {
		refuses(t, nwb.Append(ctx, series, []float64{3}, []int32{2}, other), want)
	}
	check(t, errors.Join(nwb.Append(ctx, twin, []float64{3}, []int8{7}, nwb.Also(series, []int32{2})), f.Close()))

	f = must(hdmf.Open(ctx, at))
	defer f.Close()
	for path, want := range map[string][]float64{"/acquisition/s": {1, 2}, "/acquisition/twin": {6, 7}} {
		equal(t, must(nwb.ValuesBetween(ctx, must(hdmf.Get[*core.TimeSeries](ctx, f, path)), 2, 4)), want)
	}
}
