package nwb

import (
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"sort"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hdmfgen/hdmfgen/internal/nwb/gen/core"
	"github.com/hdmfgen/hdmfgen/internal/nwb/gen/gauge/ndxgauge"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/hdf5"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/memory"
	"github.com/hdmfgen/hdmfgen/runtime/nwb"
)

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func errorOf[T any](_ T, err error) error { return err }

func refuses(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want one with %q", err, text)
	}
}

// stamped returns a series with those timestamps, whose values count its samples.
func stamped(times ...float64) *core.TimeSeries {
	counts := make([]int32, len(times))
	for i := range counts {
		counts[i] = int32(i)
	}
	series := core.NewTimeSeries(hdmf.NewArray(counts), "m")
	series.Timestamps = hdmf.NewArray(times)
	return series
}

// fileWith returns a new file that has the series at /acquisition/s.
func fileWith(series core.AnyTimeSeries) *core.NWBFile {
	file := nwb.NewFile[*core.NWBFile]("A test.", time.Now())
	file.Acquisition.Put("s", series)
	return file
}

func seriesIn(t *testing.T, at hdmf.Location, options ...hdmf.Option) *core.TimeSeries {
	f := must(hdmf.Open(ctx, at, options...))
	t.Cleanup(func() { check(t, f.Close()) })
	return must(hdmf.Get[*core.TimeSeries](ctx, f, "/acquisition/s"))
}

func TestDefaultsOfANewFile(t *testing.T) {
	start, before := time.Date(2026, 3, 14, 9, 30, 0, 0, time.UTC), time.Now().Truncate(time.Second)
	file := nwb.NewFile[*core.NWBFile]("A test.", start)
	equal(t, file.SessionDescription, "A test.")
	equal(t, []time.Time{file.SessionStartTime, file.TimestampsReferenceTime}, []time.Time{start, start})
	if created := must(file.FileCreateDate.Read(ctx)); len(created) != 1 || created[0].Before(before) || created[0].After(time.Now()) {
		t.Errorf("the file was created at %v", created)
	}
	if other := nwb.NewFile[*core.NWBFile]("A test.", start); len(file.Identifier) != 36 || other.Identifier == file.Identifier {
		t.Errorf("the identifiers are %q and %q", file.Identifier, other.Identifier)
	}
	check(t, hdmf.Write(ctx, memory.New(), file, hdmf.Strict()))
}

func TestAWriteFillsInTheDefaultsOfLiterals(t *testing.T) {
	at, start := memory.New(), time.Date(2026, 3, 14, 9, 30, 0, 0, time.UTC)
	file := &core.NWBFile{SessionDescription: "A test.", SessionStartTime: start}
	series := core.NewSpatialSeries(hdmf.Of(1.0, 2))
	series.StartingTimeRate = new(4.0)
	file.Acquisition.Put("s", series)
	check(t, hdmf.Write(ctx, at, file, hdmf.Strict()))
	equal(t, seriesIn(t, at).StartingTime, new(0.0))
	equal(t, []any{len(file.Identifier), file.TimestampsReferenceTime, file.FileCreateDate.Len()}, []any{36, start, 1})

	earlier := start.Add(-time.Hour)
	file = &core.NWBFile{Identifier: "mine", SessionStartTime: start, TimestampsReferenceTime: earlier, FileCreateDate: hdmf.Of(earlier)}
	check(t, hdmf.Write(ctx, memory.New(), file))
	equal(t, []any{file.Identifier, file.TimestampsReferenceTime, must(file.FileCreateDate.Read(ctx))[0].Unix()}, []any{"mine", earlier, earlier.Unix()})
	refuses(t, hdmf.Write(ctx, memory.New(), new(core.NWBFile)), "session_start_time")
}

func TestWhatAProgramGivesComesBeforeAnExtensionsDefault(t *testing.T) {
	file := nwb.NewFile[*ndxgauge.RoutineFile]("An odd one.", time.Now())
	equal(t, file.SessionDescription, "An odd one.")
}

func TestAnNWBObjectMayHaveAnAttributeNamedDataType(t *testing.T) {
	series := nwb.WithRate(core.NewTimeSeries(hdmf.Of(7), "m"), 1)
	hdmf.SetMember(series, "@data_type", hdmf.Scalar("raw"))
	check(t, hdmf.Write(ctx, memory.New(), fileWith(series)))
}

func TestTimesByRate(t *testing.T) {
	series := nwb.WithRate(core.NewSpatialSeries(hdmf.Of(1.0, 2, 3)), 4)
	equal(t, must(nwb.Times(ctx, series)), []float64{0, 0.25, 0.5})
	check(t, hdmf.Write(ctx, memory.New(), fileWith(series), hdmf.Strict()))
	series.StartingTime = new(10.0)
	equal(t, must(nwb.Times(ctx, nwb.WithRate(series, 2))), []float64{10, 10.5, 11})
	equal(t, must(nwb.Times(ctx, nwb.WithRate(core.NewTimeSeries(hdmf.Of(7), "m"), 0))), []float64{0})
}

func TestValuesInAnyRank(t *testing.T) {
	for _, c := range []struct {
		data    hdmf.AnyArray
		factors *hdmf.Array[float64]
		want    []float64
	}{
		{hdmf.Of[int16](1, 2), nil, []float64{2.5, 4.5}},
		{hdmf.Of(true, false), nil, []float64{2.5, 0.5}},
		{hdmf.Of[uint64](1<<63 + 1), nil, []float64{1 << 64}},
		{hdmf.Of[float32](1, 2), hdmf.Of(10.0), []float64{20.5, 40.5}},
		{hdmf.NewArray([]int8{1, 2, 3, 4}, 2, 2), hdmf.Of(1.0, 10), []float64{2.5, 40.5, 6.5, 80.5}},
		{hdmf.NewArray([]int8{1, 2, 3, 4}, 2, 2), hdmf.Of(10.0), []float64{20.5, 40.5, 60.5, 80.5}},
		{hdmf.NewArray([]int8{1, 2, 3, 4, 5, 6, 7, 8}, 2, 2, 2), hdmf.Of(1.0, 10), []float64{2.5, 4.5, 60.5, 80.5, 10.5, 12.5, 140.5, 160.5}},
		{hdmf.Zeros[int8](3, 2, 0), hdmf.Of(1.0, 10), []float64{}},
	} {
		series := core.NewElectricalSeries(c.data, nil)
		series.DataConversion, series.DataOffset, series.ChannelConversion = new(2.0), new(0.5), c.factors
		equal(t, must(nwb.Values(ctx, series)), c.want)
		equal(t, must(nwb.Values(ctx, series.AsTimeSeries())), c.want)
	}
}

// TestWindowsAgreeWithAScan has timestamps that are even, bunched, repeated and far apart.
func TestWindowsAgreeWithAScan(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	all := []*core.TimeSeries{nwb.WithRate(core.NewTimeSeries(stamped(make([]float64, 50000)...).Data, "m"), 29.97)}
	for _, step := range []func(i int) float64{
		func(int) float64 { return random.Float64() },
		func(i int) float64 { return math.Pow(1.001, float64(i)) },
		func(i int) float64 { return float64(random.IntN(10000) / 9999) },
		func(i int) float64 { return 1e9*float64(random.IntN(20000)/19999) + 1 },
	} {
		for _, n := range []int{1, 2, 8192, 8193, 70000} {
			times := make([]float64, n)
			for i := 1; i < n; i++ {
				times[i] = times[i-1] + step(i)
			}
			all = append(all, stamped(times...))
		}
	}
	for _, series := range all {
		times, values := must(nwb.Times(ctx, series)), must(nwb.Values(ctx, series))
		for range 30 {
			i := random.IntN(len(times))
			from, to := times[i], math.Nextafter(times[min(i+random.IntN(9000), len(times)-1)], math.Inf(1))
			first, end := sort.SearchFloat64s(times, from), sort.SearchFloat64s(times, to)
			if !slices.Equal(must(nwb.TimesBetween(ctx, series, from, to)), times[first:end]) ||
				!slices.Equal(must(nwb.ValuesBetween(ctx, series, from, to)), values[first:end]) {
				t.Fatalf("from %v to %v of %d times is not [%d:%d]", from, to, len(times), first, end)
			}
		}
		equal(t, len(must(nwb.TimesBetween(ctx, series, math.Inf(-1), math.Inf(1)))), len(times))
	}
	equal(t, must(nwb.TimesBetween(ctx, stamped(1, 2, 3), 0, 3)), []float64{1, 2})
	equal(t, must(nwb.ValuesBetween(ctx, stamped(1, 2, 3), 2.25, 2.75)), []float64{})
}

func TestAWindowOfExternalImagesHasOnlyTimes(t *testing.T) {
	video := nwb.WithTimestamps(core.NewImageSeries(hdmf.Zeros[uint8](0, 0, 0), "n/a"), hdmf.Of(1.0, 2, 3))
	video.ExternalFile = hdmf.Of("video.avi")
	equal(t, must(nwb.TimesBetween(ctx, video, 2, 4)), []float64{2, 3})
	equal(t, must(nwb.ValuesBetween(ctx, video, 2, 4)), []float64{})
}

// A clock that was set back at the end of a block is in order within each.
func TestAClockThatWasResetIsNotOutside(t *testing.T) {
	times := slices.Concat(slices.Repeat([]float64{100}, 8192), []float64{1, 2, 3})
	refuses(t, errorOf(nwb.TimesBetween(ctx, stamped(times...), 1, 3)), "go back between samples 8191 and 8192")
}

// Each run has samples in the window, and a search alone would read only those of one.
func TestJoinedRunsGiveNoPartOfAWindow(t *testing.T) {
	for _, lengths := range [][]int{{40_000, 50_000}, {8192, 8193}, {30_000, 400_000}, {300_000, 200_000, 310_000}} {
		var times []float64
		for _, n := range lengths {
			for i := range n {
				times = append(times, float64(i)/1000)
			}
		}
		refuses(t, errorOf(nwb.ValuesBetween(ctx, stamped(times...), 1, 2)), "timestamps go back")
	}
}

// countingWriter counts the bytes of a response.
type countingWriter struct {
	http.ResponseWriter
	bytes *atomic.Int64
}

func (w countingWriter) Write(p []byte) (int, error) {
	w.bytes.Add(int64(len(p)))
	return w.ResponseWriter.Write(p)
}

func TestAWindowOverHTTPReadsLittle(t *testing.T) {
	times := make([]float64, 4_000_000)
	for i := range times {
		times[i] = float64(i)/1000 + 60*float64(i/1_500_000) // with two pauses
	}
	path := filepath.Join(t.TempDir(), "long.nwb")
	check(t, hdmf.Write(ctx, hdf5.File(path), fileWith(stamped(times...)), hdmf.NoSync()))
	var requests, bytes atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		http.ServeFile(countingWriter{w, &bytes}, r, path)
	}))
	defer server.Close()
	equal(t, must(nwb.ValuesBetween(ctx, seriesIn(t, hdf5.FileOrURL(server.URL)), 2060, 2060.0025)), []float64{2e6, 2e6 + 1, 2e6 + 2})
	size := must(os.Stat(path)).Size()
	t.Logf("%d requests for %d of %d bytes", requests.Load(), bytes.Load(), size)
	if requests.Load() > 12 || bytes.Load() > size/10 {
		t.Error("that is too much")
	}
}

func TestBadSeriesAreNamed(t *testing.T) {
	stored := func(series core.AnyTimeSeries, change func(driver.File) error) *core.TimeSeries {
		at := memory.New()
		check(t, hdmf.Write(ctx, at, fileWith(series)))
		f := must(at.Update(ctx))
		check(t, errors.Join(change(f), f.Flush(ctx), f.Close()))
		return seriesIn(t, at)
	}
	unchanged := func(driver.File) error { return nil }
	notes := core.NewAnnotationSeries(hdmf.Of("go"))
	notes.Timestamps = hdmf.Of(1.0)
	refuses(t, errorOf(nwb.Values(ctx, stored(notes, unchanged))), "/acquisition/s: its data holds")

	series := stored(stamped(1, 2, 3), unchanged)
	for _, w := range [][2]float64{{0, 1}, {3.5, 4}} {
		err := errorOf(nwb.ValuesBetween(ctx, series, w[0], w[1]))
		equal(t, errors.Is(err, nwb.ErrOutside), true)
		refuses(t, err, fmt.Sprintf("/acquisition/s: the window from %v s to %v s is outside the series, whose samples are from 1 s to 3 s", w[0], w[1]))
	}
	lost := stored(stamped(1, 2, 3), func(f driver.File) error {
		const path = "/acquisition/s/timestamps"
		return errors.Join(f.Remove(ctx, path), f.Make(ctx, path, &driver.Node{Kind: driver.SoftLink, Target: "/nowhere"}))
	})
	short, wide := stamped(1, 2, 3), core.NewElectricalSeries(hdmf.Zeros[int16](2, 3), nil)
	short.Data, wide.ChannelConversion = hdmf.Of(1, 2), hdmf.Of(1.0, 2)
	of := func(data hdmf.AnyArray) *core.TimeSeries { return core.NewTimeSeries(data, "m") }
	for want, err := range map[string]error{
		"the series is nil":                  errorOf(nwb.Times(ctx, (*core.TimeSeries)(nil))),
		"type Device is not a TimeSeries":    errorOf(nwb.Values(ctx, core.NewDevice())),
		"the new TimeSeries: it has no data": errorOf(nwb.Values(ctx, of(nil))),
		"holds raw bytes":                    errorOf(nwb.Values(ctx, of(hdmf.NewBlob(io.MultiReader())))),
		"no real numbers":                    errorOf(nwb.Values(ctx, of(hdmf.Of(1i)))),
		"has 2 factors, and its data 3":      errorOf(nwb.Values(ctx, wide)),
		"neither timestamps nor a rate":      errorOf(nwb.Times(ctx, wide)),
		"its rate is 0":                      errorOf(nwb.Times(ctx, nwb.WithRate(of(hdmf.Of(1, 2)), 0))),
		"too many to hold":                   errorOf(nwb.Times(ctx, nwb.WithRate(of(hdmf.Zeros[int8](1<<40)), 1))),
		"timestamps could not be read":       errorOf(nwb.Times(ctx, lost)),
		"2 samples and 3 timestamps":         errorOf(nwb.ValuesBetween(ctx, short, 1, 2)),
		"from 2 s to 1 s is no window":       errorOf(nwb.TimesBetween(ctx, series, 2, 1)),
		"from NaN s to 1 s is no window":     errorOf(nwb.TimesBetween(ctx, series, math.NaN(), 1)),
		"which has no samples":               errorOf(nwb.TimesBetween(ctx, stamped(), 0, 1)),
		"go back between samples 1 and 2":    errorOf(nwb.TimesBetween(ctx, stamped(1, 5, 2, 6), 1, 3)),
		"sample 1 is NaN":                    errorOf(nwb.TimesBetween(ctx, stamped(1, math.NaN()), 1, 3)),
	} {
		refuses(t, err, want)
	}
}
