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
	check(t, nwb.Append(ctx, series, []float64{0}, []float64{0, 0}))
	f := must(hdmf.Create(ctx, at, fileWith(series), hdmf.NoSync()))

	// Each source goes on until Close refuses it.
	var sources sync.WaitGroup
	var appended [2]int
	for source := range appended {
		sources.Go(func() {
			for now := float64(source); nwb.Append(ctx, series, []float64{now}, []float64{now, -now}) == nil; now += 2 {
				appended[source]++
			}
		})
	}
	reader := must(hdmf.Open(ctx, at))
	defer reader.Close()
	stored := must(hdmf.Get[*core.TimeSeries](ctx, reader, "/acquisition/s"))
	var err error
	for saves := 0; err == nil && saves < 250; saves++ {
		err = errors.Join(f.Save(ctx), reader.Refresh(ctx))
		if samples := stored.Data.Shape()[0]; samples != stored.Timestamps.Len() {
			err = fmt.Errorf("save %d stored %d samples and %d timestamps", saves, samples, stored.Timestamps.Len())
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
		"it has no data":                    core.NewTimeSeries(nil, "m"),
		"not whole rows":                    growing(),
	} {
		refuses(t, nwb.Append(ctx, series, []float64{3}, []float64{1}), want)
	}
}
