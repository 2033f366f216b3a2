package nwb

import (
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/nwb/gen/core"
	"github.com/hdmfgen/hdmfgen/internal/nwb/gen/hdmfcommon"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/memory"
	"github.com/hdmfgen/hdmfgen/runtime/table"
)

func TestNewTablesCanBeWrittenAndExtended(t *testing.T) {
	file := newFile()
	file.IntervalsTrials, file.Units = core.NewTimeIntervals("Trials."), core.NewUnits("Units.")
	file.Analysis.Put("plain", hdmfcommon.NewDynamicTable("Plain."))
	check(t, hdmf.Write(ctx, memory.New(), file))

	type trial struct {
		core.TimeIntervalsRow
		Correct bool `hdmf:"correct"`
	}
	check(t, table.Append(ctx, file.IntervalsTrials, trial{core.TimeIntervalsRow{StartTime: 1, StopTime: 2}, true}))
	equal(t, file.IntervalsTrials.AsDynamicTable().Colnames, []string{"start_time", "stop_time", "correct"})
	check(t, hdmf.Write(ctx, memory.New(), file))

	recordings := core.NewIntracellularRecordingsTable(nil, nil, nil)
	equal(t, len(recordings.Categories), 3)
	equal(t, core.NewSimultaneousRecordingsTable("Sweeps.", recordings.Region("Their rows.")).Colnames, []string{"recordings"})
}

func TestAddUsesTheDefaultName(t *testing.T) {
	position := func() *core.Position {
		series := core.NewSpatialSeries(hdmf.Of(1.0))
		series.Timestamps = hdmf.Of(0.0)
		return core.NewPosition("head", series)
	}
	at, file, first := memory.New(), newFile(), position()
	file.Acquisition.Add(first)
	file.Acquisition.Add(first)
	file.Acquisition.Add(nil)
	check(t, hdmf.Write(ctx, at, file))
	equal(t, must(file.Acquisition.Names(ctx)), []string{"Position"})

	f := must(hdmf.Update(ctx, at))
	must(hdmf.Get[*core.NWBFile](ctx, f, "/")).Acquisition.Add(position())
	refuses(t, f.Save(ctx), "[write-replace]")
	check(t, f.Discard())

	file = newFile()
	file.Acquisition.Add(position())
	file.Acquisition.Add(position())
	file.GeneralDevices.Add(core.NewDevice())
	err := hdmf.Write(ctx, memory.New(), file)
	refuses(t, err, "/acquisition/Position: Add gave this name to a second object")
	refuses(t, err, "/general/devices: the type Device has no default name")
}
