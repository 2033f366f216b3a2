package agreement

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/nwb/gen/core"
	"github.com/hdmfgen/hdmfgen/internal/nwb/gen/hdmfcommon"
	"github.com/hdmfgen/hdmfgen/runtime/hdf5"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/table"
)

// addTo adds what users add to a finished session, and returns the new objects.
func addTo(f *hdmf.File, withElectrodes bool) (added []hdmf.Object, err error) {
	file := must(hdmf.Get[*core.NWBFile](ctx, f, "/"))
	lacks := func(path string) bool {
		_, err := hdmf.Get[hdmf.Object](ctx, f, path)
		return errors.Is(err, fs.ErrNotExist)
	}
	series := &core.TimeSeries{Data: hdmf.Of(1.5, 2.5), DataUnit: "m", Timestamps: hdmf.Of(0.25, 0.5)}
	file.Acquisition.Put("added series", series)
	device := &core.Device{Description: new("An added device.")}
	file.GeneralDevices.Put("added device", device)

	position, module := new(core.Position), &core.ProcessingModule{Description: "An added module."}
	position.Items.Put("xy", &core.SpatialSeries{ReferenceFrame: new("The corner."), TimeSeries: core.TimeSeries{
		Data: hdmf.NewArray([]float64{1, 2, 3, 4}, 2, 2), StartingTime: new(3.0), StartingTimeRate: new(30.0),
	}})
	scores := &hdmfcommon.DynamicTable{Description: "Added scores."}
	type score struct {
		Score float64  `hdmf:"score"`
		Words []string `hdmf:"words"`
	}
	err = table.Append(ctx, scores, score{0.5, []string{"a", "b"}}, score{0.75, []string{"c"}})
	module.Items.Put("Position", position)
	module.Items.Put("scores", scores)
	file.Processing.Put("added module", module)
	added = append(added, series, device, module, position, scores)

	if lacks("/intervals/invalid_times") {
		times := &core.TimeIntervals{DynamicTable: hdmfcommon.DynamicTable{Description: "Added gaps."}}
		err = errors.Join(err, table.Append(ctx, times,
			core.TimeIntervalsRow{StartTime: 1, StopTime: 2, Tags: []string{"noise"}, Timeseries: []core.TimeSeriesReferenceVectorDataElem{{Count: 1, Timeseries: series}}},
			core.TimeIntervalsRow{StartTime: 3, StopTime: 4}))
		file.IntervalsInvalidTimes, added = times, append(added, times)
	}
	if lacks("/general/subject") {
		subject := &core.Subject{SubjectID: new("m1"), Species: new("Mus musculus"), Age: new("P90D")}
		file.GeneralSubject, added = subject, append(added, subject)
	}
	if lacks("/units") {
		units := &core.Units{DynamicTable: hdmfcommon.DynamicTable{Description: "Added units."}}
		err = errors.Join(err, table.Append(ctx, units, core.UnitsRow{SpikeTimes: []float64{0.5, 1.5}}, core.UnitsRow{SpikeTimes: []float64{2.5}}))
		file.Units, added = units, append(added, units)
	}
	if withElectrodes && lacks("/general/extracellular_ephys/electrodes") {
		shank := &core.ElectrodeGroup{Description: "An added shank.", Location: "CA1", Device: device}
		file.GeneralExtracellularEphys.Put("added shank", shank)
		// Old versions require all these columns.
		row := core.ElectrodesTableRow{
			Location: "CA1", Group: shank, GroupName: new("added shank"), X: new(1.0), Y: new(2.0), Z: new(3.0), Imp: new(4.0), Filtering: new("none"),
		}
		electrodes := &core.ElectrodesTable{DynamicTable: hdmfcommon.DynamicTable{Description: "Added electrodes."}}
		err = errors.Join(err, table.Append(ctx, electrodes, row, row))
		raw := &core.ElectricalSeries{
			TimeSeries: core.TimeSeries{Data: hdmf.NewArray([]int16{1, 2, 3, 4}, 2, 2), Timestamps: hdmf.Of(1.0, 2.0)},
			Electrodes: table.Region(electrodes, "Both.", 0, 1).(hdmfcommon.AnyDynamicTableRegion),
		}
		file.Acquisition.Put("added raw", raw)
		file.GeneralExtracellularEphysElectrodes, added = electrodes, append(added, shank, electrodes, raw)
	}
	return added, err
}

// edit adds to a copy of a file. It returns the copy, and the paths of the additions.
func edit(t *testing.T, path string, withElectrodes bool) (copied string, added []string, err error) {
	copied = filepath.Join(t.TempDir(), filepath.Base(path))
	if err := os.WriteFile(copied, must(os.ReadFile(path)), 0o666); err != nil {
		return "", nil, err
	}
	f := must(hdmf.Update(ctx, hdf5.File(copied), core.Namespace()))
	objects, err := addTo(f, withElectrodes)
	err = errors.Join(err, f.Save(ctx))
	// A second save must take what the first has stored.
	for _, o := range objects {
		if electrodes, ok := o.(*core.ElectrodesTable); ok && err == nil {
			column(&electrodes.DynamicTable, "depth_below_the_surface", &hdmfcommon.VectorData{Description: "Added depths.", Data: hdmfcommon.Data{Values: hdmf.Of(5.0, 6.0)}})
		}
	}
	for _, o := range objects {
		added = append(added, hdmf.Path(o))
	}
	return copied, added, errors.Join(err, f.Close())
}

func TestAnEditLeavesTheCorpusNoLessValid(t *testing.T) {
	all, asked := corpusFiles(t)
	var originals, copies []string
	var additions [][]string
	refused := 0
	for _, path := range all {
		copied, added, err := edit(t, path, true)
		// Some versions of NWB require the electrodes' filtering as a number, and now it is text.
		if isAbout(err, "write-schema") && strings.HasPrefix(err.Error(), "/general/extracellular_ephys/electrodes/filtering: ") {
			refused++
			copied, added, err = edit(t, path, false)
		}
		if err != nil {
			t.Errorf("%s: %v", path, err)
		} else if asked[path] {
			originals, copies, additions = append(originals, path), append(copies, copied), append(additions, added)
		}
	}
	// An original matters only where PyNWB complains of the copy.
	after, suspects := map[string]verdict{}, []string{}
	for i, v := range verdicts(t, false, copies) {
		for _, path := range additions[i] {
			if len(v.Unopened) == 0 && !slices.Contains(v.Objects, path) {
				v.Hidden = append(v.Hidden, path)
			}
		}
		if len(v.Unopened)+len(v.Invalid)+len(v.Hidden) > 0 {
			after[originals[i]], suspects = v, append(suspects, originals[i])
		}
	}
	for i, before := range verdicts(t, false, suspects) {
		v := after[suspects[i]]
		old := slices.Concat(before.Unopened, before.Invalid, before.Hidden)
		worse := slices.DeleteFunc(slices.Concat(v.Unopened, v.Invalid, v.Hidden), func(c string) bool { return slices.Contains(old, c) })
		if len(worse) > 0 {
			t.Errorf("%s: PyNWB now says %q, and said %.200s", suspects[i], worse, fmt.Sprint(old))
		}
	}
	t.Logf("%d files edited, %d of them without electrodes, %d shown to PyNWB", len(all), refused, len(copies))
}
