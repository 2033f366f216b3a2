// Record simulates a session of 64 channels with video, and streams it to an NWB
// file from several goroutines. The file is saved after each trial, so a crash
// loses at most the trial that it interrupts.
//
// Usage:
//
//	record CLIP.mp4 FILE.nwb
package main

import (
	"context"
	"errors"
	"log"
	"os"
	"slices"
	"sync"

	"example.com/nwb/gen/core"
	"github.com/hdmfgen/hdmfgen/runtime/hdf5"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/table"
)

const (
	channels = 64
	rate     = 30000
	// Each trial lasts a second.
	trials         = 3
	framesPerTrial = 8
)

// trial is a row of the trials table, with a column of our own.
type trial struct {
	core.TimeIntervalsRow
	Correct bool `hdmf:"correct" doc:"Whether the choice was right."`
}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: record CLIP.mp4 FILE.nwb")
	}
	clip, err := os.ReadFile(os.Args[1])
	if err == nil {
		err = record(context.Background(), clip, hdf5.File(os.Args[2]))
	}
	if err != nil {
		log.Fatal(err)
	}
}

func record(ctx context.Context, clip []byte, at hdmf.Location) (err error) {
	s, err := newSession(ctx)
	if err != nil {
		return err
	}
	f, err := hdmf.Create(ctx, at, s.nwb)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.Close()) }()

	// The clip arrives in pieces, as it would from an encoder.
	for n, piece := range slices.Collect(slices.Chunk(clip, len(clip)/trials+1)) {
		var sources sync.WaitGroup
		var errs [3]error
		sources.Go(func() { errs[0] = s.samples.Append(ctx, amplify(n)...) })
		sources.Go(func() { errs[1] = s.film(ctx, n, piece) })
		sources.Go(func() { errs[2] = table.Append(ctx, s.nwb.IntervalsTrials, score(n)) })
		sources.Wait()
		if err := errors.Join(errors.Join(errs[:]...), f.Save(ctx)); err != nil {
			return err
		}
	}
	return s.addUnits(ctx)
}

// amplify returns the samples of trial n: a sawtooth of another slope on each channel.
func amplify(n int) []int16 {
	block := make([]int16, rate*channels)
	for i := range block {
		sample, channel := n*rate+i/channels, i%channels
		block[i] = int16(sample*(channel+1)%2001 - 1000)
	}
	return block
}

func (s *session) film(ctx context.Context, n int, piece []byte) error {
	times := make([]float64, framesPerTrial)
	for i := range times {
		times[i] = float64(n) + float64(i)/framesPerTrial
	}
	return errors.Join(s.video.Video.Append(ctx, piece), s.video.FrameTimes.Append(ctx, times...))
}

func score(n int) trial {
	row := core.TimeIntervalsRow{StartTime: float64(n), StopTime: float64(n) + 0.9, Tags: []string{"go", "left", "late"}[:n+1]}
	return trial{row, n != 1}
}

// addUnits adds what spike sorting found, once the recording is over.
func (s *session) addUnits(ctx context.Context) error {
	units := core.NewUnits("Sorted units.")
	units.Electrodes = s.electrodes.Region("Where each unit was seen.")
	s.nwb.Units = units
	for unit := range 4 {
		row := core.UnitsRow{Electrodes: []int{16 * unit, 16*unit + 1}}
		for spike := range unit + 2 {
			row.SpikeTimes = append(row.SpikeTimes, 0.5*float64(spike)+0.125*float64(unit))
		}
		if err := table.Append(ctx, units, row); err != nil {
			return err
		}
	}
	return nil
}
