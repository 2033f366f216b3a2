package agreement

import (
	"errors"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/nwb/gen/core"
	"github.com/hdmfgen/hdmfgen/internal/nwb/gen/hdmfcommon"
	"github.com/hdmfgen/hdmfgen/runtime/check/pynwb"
	"github.com/hdmfgen/hdmfgen/runtime/hdf5"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/table"
)

// unfinished are states that more rows cure. start adds one to the file, and
// returns what appends those rows.
var unfinished = []struct {
	name, rule string
	start      func(s sample) (cure func() error)
}{
	{"no electrodes", pynwb.Invalid, func(s sample) func() error {
		electrodes := &core.ElectrodesTable{DynamicTable: hdmfcommon.DynamicTable{Description: "All."}}
		s.GeneralExtracellularEphysElectrodes = electrodes
		row := core.ElectrodesTableRow{Location: "CA1", Group: add[*core.ElectrodeGroup](s)}
		if err := table.Append[core.ElectrodesTableRow](ctx, electrodes); err != nil {
			panic(err)
		}
		return func() error { return table.Append(ctx, electrodes, row) }
	}},
	{"no ROIs", pynwb.Unopened, func(s sample) func() error {
		rois := bare[*core.PlaneSegmentation](s)
		return func() error {
			return table.Append(ctx, rois, core.PlaneSegmentationRow{PixelMask: []core.PlaneSegmentationPixelMaskElem{{X: 1, Y: 2, Weight: 1}}})
		}
	}},
	{"data ahead of its timestamps", pynwb.Warns, func(s sample) func() error {
		series := add[*core.TimeSeries](s)
		series.Data = hdmf.Of(1, 2, 3)
		return func() error { return series.Timestamps.Append(ctx, 900) }
	}},
	{"spikes ahead of their timestamps", pynwb.Unopened, func(s sample) func() error {
		series := add[*core.SpikeEventSeries](s)
		series.Timestamps = hdmf.Growable[float64]()
		return func() error { return series.Timestamps.Append(ctx, 1, 2) }
	}},
	{"the first sample of a sweep", pynwb.Unopened, func(s sample) func() error {
		series, data := add[*core.CurrentClampSeries](s, "starting_time"), hdmf.Of(1.0)
		series.Data, series.Timestamps = data, nil
		return func() error { return data.Append(ctx, 2) }
	}},
}

func TestARecordingGoesOnWhereMoreRowsWillCure(t *testing.T) {
	var paths []string
	for _, c := range unfinished {
		for _, cured := range []bool{false, true} {
			s, path := newSample(), filepath.Join(t.TempDir(), "a.nwb")
			cure := c.start(s)
			f, err := hdmf.Create(ctx, hdf5.File(path), s.NWBFile, hdmf.Strict())
			if err != nil {
				t.Fatalf("%s: %v", c.name, err)
			}
			s.GeneralNotes = new("Stored all the same.")
			if err := f.Save(ctx); err != nil {
				t.Errorf("%s: %v", c.name, err)
			}
			if cured {
				paths, err = append(paths, path), cure()
			}
			if err = errors.Join(err, f.Close()); cured && err != nil || !cured && !isAbout(err, c.rule) {
				t.Errorf("%s, cured %v: Close gives %v", c.name, cured, err)
			}
			if open(t, path).GeneralNotes == nil {
				t.Errorf("%s: the Save is lost", c.name)
			}
		}
	}
	for i, v := range verdicts(t, true, paths) {
		if complaints := slices.Concat(v.Unopened, v.Invalid, v.Hidden, v.Warnings); len(complaints) > 0 {
			t.Errorf("%s: PyNWB says %q", unfinished[i].name, complaints)
		}
	}
}
