package main

import (
	"errors"
	"fmt"
	"syscall"
	"time"

	"github.com/hdmfgen/hdmfgen/internal/nwb/gen/core"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/table"
)

// reportSaves shows what a Save costs as a table grows, and beside other objects.
func (b *bench) reportSaves() error {
	if !b.only.MatchString("saves") {
		return nil
	}
	fmt.Print("\n| Saves | CPU time, HDF5 | CPU time, Zarr v3 |\n|---|--:|--:|\n")
	for _, row := range []struct{ title, task string }{
		{"1,000 Saves of one more trial", "save-rows"},
		{"10,000 of them", "save-rows" + tenfold},
		{"One Save of a sample, beside 2,000 other series", "save-beside"},
	} {
		fmt.Printf("| %s |", row.title)
		for _, file := range []string{"saves.nwb", "saves.zarr"} {
			o, err := b.afresh(row.task, file) // once, since each is many Saves
			if err != nil {
				return err
			}
			fmt.Printf(" %s |", duration(o.Seconds))
		}
		fmt.Println()
	}
	return b.remove("saves.nwb", "saves.zarr")
}

// cpuTime returns the time that this process and its children have worked, in the
// kernel too. Unlike the clock it leaves out waiting for the disk.
func cpuTime() (total time.Duration) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		_ = syscall.Getrusage(who, &usage) // It fails only for other arguments.
		total += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	return total
}

// timeSaves records nwb, calling change and Save that many times. The worker's
// time is the CPU time of those calls, divided by share.
func (w *worker) timeSaves(nwb *core.NWBFile, saves, share int, change func(i int) error) error {
	f, err := hdmf.Create(w.ctx, w.location(), nwb)
	if err != nil {
		return err
	}
	before := cpuTime()
	for i := 0; i < saves && err == nil; i++ {
		err = errors.Join(change(i), f.Save(w.ctx))
	}
	w.end = w.start.Add((cpuTime() - before) / time.Duration(share))
	return errors.Join(err, f.Close())
}

func (w *worker) saveRows() error {
	nwb, trials := newFile(), new(core.TimeIntervals)
	trials.Description, nwb.IntervalsTrials = "Trials.", trials
	if err := table.Append[trial](w.ctx, trials); err != nil {
		return err
	}
	return w.timeSaves(nwb, 1000*w.scale, 1, func(i int) error {
		start := float64(i)
		return table.Append(w.ctx, trials, trial{core.TimeIntervalsRow{StartTime: start, StopTime: start + 0.5, Tags: []string{"go"}}, []float64{start}})
	})
}

func (w *worker) saveBeside() error {
	const saves = 100
	nwb, samples := newFile(), hdmf.Growable[float32]()
	nwb.Acquisition.Put("live", newSeries(samples, 0))
	for i := range 2000 {
		nwb.Acquisition.Put(fmt.Sprintf("series%05d", i), newSeries(hdmf.Of(make([]float32, 100)...), float64(i)))
	}
	return w.timeSaves(nwb, saves, saves, func(i int) error { return samples.Append(w.ctx, float32(i)) })
}
