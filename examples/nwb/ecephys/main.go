// Ecephys records a simulated tetrode and wheel, saves the file after each trial, and adds a
// sorted unit at the end. ecephys.py does the same with PyNWB.
//
// Usage:
//
//	ecephys FILE.nwb
package main

import (
	"context"
	"log"
	"os"
	"slices"
	"time"

	"example.com/nwb/gen/core"
	"github.com/hdmfgen/hdmfgen/runtime/hdf5"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/nwb"
	"github.com/hdmfgen/hdmfgen/runtime/table"
)

func main() {
	ctx, file := context.Background(), nwb.NewFile[*core.NWBFile]("A choice task.", time.Now())
	probe := file.GeneralDevices.Put("probe", core.NewDevice())
	tetrode := file.GeneralExtracellularEphys.Put("tetrode", core.NewElectrodeGroup("Four wires.", probe, "CA1"))
	wires := core.NewElectrodesTable("The wires.")
	wire := core.ElectrodesTableRow{Location: "CA1", Group: tetrode, GroupName: new("tetrode")}
	check(table.Append(ctx, wires, wire, wire, wire, wire))
	file.GeneralExtracellularEphysElectrodes, file.IntervalsTrials = wires, core.NewTimeIntervals("Trials.")

	samples := hdmf.Growable[int16](4).With(hdmf.Gzip(4))
	raw := core.NewElectricalSeries(samples, wires.Region("All wires.", 0, 1, 2, 3))
	raw.DataConversion = new(0.195e-6)
	file.Acquisition.Put("raw", nwb.WithRate(raw, 30000))
	wheel := core.NewTimeSeries(hdmf.Growable[float64](), "degrees")
	file.Acquisition.Put("wheel", nwb.WithTimestamps(wheel, hdmf.Growable[float64]()))
	f, err := hdmf.Create(ctx, hdf5.File(os.Args[1]), file)
	check(err)

	for now := 0.0; now < 3; now++ {
		check(samples.Append(ctx, slices.Repeat([]int16{-80, 5, 20, int16(100 * now)}, 30000)...))
		check(nwb.Append(ctx, wheel, []float64{now + 0.25, now + 0.5}, []float64{10 * now, 10*now + 4}))
		check(table.Append(ctx, file.IntervalsTrials, core.TimeIntervalsRow{StartTime: now, StopTime: now + 0.9}))
		check(f.Save(ctx))
	}
	file.Units = core.NewUnits("Sorted units.")
	check(table.Append(ctx, file.Units, core.UnitsRow{SpikeTimes: []float64{0.2, 0.7, 1.2, 2.2, 2.3}}))
	check(f.Close())
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
