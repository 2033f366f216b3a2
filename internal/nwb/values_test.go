package nwb

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hdmfgen/hdmfgen/internal/nwb/gen/core"
	"github.com/hdmfgen/hdmfgen/internal/nwb/gen/gauge/ndxgauge"
	"github.com/hdmfgen/hdmfgen/internal/testenv"
	"github.com/hdmfgen/hdmfgen/runtime/hdf5"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/memory"
	"github.com/hdmfgen/hdmfgen/runtime/table"
)

func wantText(t *testing.T, got, want string) {
	t.Helper()
	if got = strings.TrimSpace(got); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestFloat32OfAnExtensionIsStoredSoWhereNothingChanges(t *testing.T) {
	growable, levels := hdmf.Growable[float64](), new(ndxgauge.Levels)
	levels.Description = "Levels."
	check(t, errors.Join(growable.Append(ctx, 0.5), table.Append(ctx, levels, ndxgauge.LevelsRow{Level: 0.5})))
	exact := &ndxgauge.Gauge{Offset: 0.5, Readings: hdmf.Of(0.5), Pinned: hdmf.Of[float32](0.1), Points: hdmf.Of(ndxgauge.GaugePointsElem{X: 0.5, Y: 0.1})}
	nwb := newFile()
	nwb.Acquisition.Put("exact", exact)
	nwb.Acquisition.Put("fine", &ndxgauge.Gauge{Offset: 3600.0001, Readings: hdmf.Of(0.5, 0.1)})
	nwb.Acquisition.Put("single", &ndxgauge.Gauge{Readings: hdmf.View[float64](hdmf.Growable[float32]())})
	nwb.Acquisition.Put("growable", &ndxgauge.Gauge{Readings: growable})
	nwb.Acquisition.Put("levels", levels)
	stored := func(at hdmf.Location) (text string) {
		f := must(at.Open(ctx))
		defer f.Close()
		for _, name := range []string{"exact", "fine"} {
			text += fmt.Sprint(must(f.Node(ctx, "/acquisition/"+name)).Attr("offset").Type.Size)
		}
		for _, path := range []string{"exact/readings", "fine/readings", "single/readings", "growable/readings", "levels/level", "exact/points"} {
			text += fmt.Sprint(" ", must(f.Node(ctx, "/acquisition/"+path)).Type.ItemSize())
		}
		return text
	}

	written, recorded := memory.New(), memory.New()
	check(t, hdmf.Write(ctx, written, nwb))
	wantText(t, stored(written), "48 4 8 4 4 4 12")

	// What may yet grow is not all known. What has been narrowed is widened again if need be.
	f := must(hdmf.Create(ctx, recorded, nwb))
	wantText(t, stored(recorded), "48 4 8 4 8 8 12")
	exact.Offset = 0.1
	check(t, errors.Join(exact.Readings.Write(ctx, []float64{0.1}), exact.Points.Append(ctx, ndxgauge.GaugePointsElem{X: 0.1}), f.Close()))
	wantText(t, stored(recorded), "88 8 8 4 8 8 16")
}

func TestValuesOfOtherWriters(t *testing.T) {
	path, nwb := filepath.Join(t.TempDir(), "a.nwb"), newFile()
	nwb.Acquisition.Put("exact", &ndxgauge.Gauge{Readings: hdmf.Of(0.5)})
	check(t, hdmf.Write(ctx, hdf5.File(path), nwb))
	testenv.Python(t, "testdata/values.py", "change", path)

	f := must(hdmf.Update(ctx, hdf5.File(path), ndxgauge.Namespace()))
	nwb = must(hdmf.Get[*core.NWBFile](ctx, f, "/"))
	python := must(hdmf.Get[*ndxgauge.Gauge](ctx, f, "/acquisition/python"))
	wantText(t, fmt.Sprint(python.Offset, must(python.Readings.Read(ctx))), "3600.0001 [0.1 0.2]")
	wantText(t, fmt.Sprint(nwb.SessionStartTime, " ", f.Problems()[0].Rule), "2020-03-04 10:11:12 +0000 UTC read-zone")
	for row, err := range table.Rows[core.UnitsRow](ctx, nwb.Units) {
		check(t, err)
		if text := string(must(json.Marshal(row))); !strings.Contains(text, `"WaveformMean":[1,2.5]`) {
			t.Errorf("the row is %s", text)
		}
	}

	exact := must(hdmf.Get[*ndxgauge.Gauge](ctx, f, "/acquisition/exact"))
	check(t, errors.Join(nwb.FileCreateDate.Append(ctx, time.Date(2025, 1, 2, 3, 4, 5, 0, time.UTC)), exact.Readings.Append(ctx, 0.1), f.Close()))
	wantText(t, testenv.Python(t, "testdata/values.py", "print", path), "['2024-05-17T09:30:00+00:00', '2025-01-02T03:04:05+00:00'] [0.5, 0.1]")
}
