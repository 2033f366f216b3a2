package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
)

// A Neuropixels probe has this many channels and samples in a second.
const probeChannels, probeRate, probeSeconds = 384, 30_000, 30

// convertArgs is the command that copies file, as PyNWB's export does.
func convertArgs(b *bench, file string) []string {
	_ = b.remove("converted.nwb") // or else the command says that it is in the way
	return []string{"convert", file, filepath.Join(b.dir, "converted.nwb")}
}

// reportRecording shows how far ahead of a probe a recorder can stay.
func (b *bench) reportRecording() error {
	if !b.only.MatchString("recording") {
		return nil
	}
	o, err := b.repeat(func() (outcome, error) { return b.afresh("record-probe", "probe.nwb") })
	if err != nil {
		return err
	}
	fmt.Print("\n| Recording | Time | Speed to real time | Peak memory |\n|---|--:|--:|--:|\n")
	fmt.Printf("| %d s of %d channels at %d kHz, gzip, a Save each second | %s | %s | %d MiB |\n",
		probeSeconds, probeChannels, probeRate/1000, duration(o.Seconds), times(probeSeconds/o.Seconds), o.peak>>20)
	return b.remove("probe.nwb")
}

// recordProbe appends the same second of the samples over and over.
func (w *worker) recordProbe() error {
	source, err := os.Open(filepath.Join(w.dir, "samples"))
	if err != nil {
		return err
	}
	defer source.Close()
	second := make([]int16, probeChannels*probeRate)
	if _, err := source.ReadAt(bytesOf(second), 0); err != nil {
		return err
	}
	w.begin()
	nwb, samples := newFile(), hdmf.Growable[int16](probeChannels).With(hdmf.Shuffle(), hdmf.Gzip(4))
	nwb.Acquisition.Put("probe", newSeries(samples, 0))
	f, err := hdmf.Create(w.ctx, w.location(), nwb)
	if err != nil {
		return err
	}
	for i := 0; i < probeSeconds && err == nil; i++ {
		err = errors.Join(samples.Append(w.ctx, second...), f.Save(w.ctx))
	}
	return errors.Join(err, f.Close())
}
