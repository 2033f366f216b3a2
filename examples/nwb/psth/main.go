// PSTH counts each unit's spikes in the second after the start of a trial, in bins of 125 ms.
// It then prints the range of each series in those seconds, in the series' unit. It reads only
// what it needs, from a path or a URL. psth.py does the same with PyNWB.
//
// Usage:
//
//	psth FILE.nwb
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"slices"
	"sort"

	"example.com/nwb/gen/core"
	"github.com/hdmfgen/hdmfgen/runtime/hdf5"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/nwb"
	"github.com/hdmfgen/hdmfgen/runtime/table"
)

func main() {
	ctx := context.Background()
	f, err := hdmf.Open(ctx, hdf5.FileOrURL(os.Args[1]), core.Namespace())
	check(err)
	defer f.Close()
	file, err := hdmf.Get[*core.NWBFile](ctx, f, "/")
	check(err)
	onsets, err := table.Col[float64](file.IntervalsTrials, "start_time").Read(ctx)
	check(err)
	units, err := table.Col[[]float64](file.Units, "spike_times").Read(ctx)
	check(err)

	for unit, spikes := range units {
		var counts [8]int
		for _, onset := range onsets {
			for bin := range counts {
				from, to := onset+float64(bin)/8, onset+float64(bin+1)/8
				counts[bin] += sort.SearchFloat64s(spikes, to) - sort.SearchFloat64s(spikes, from)
			}
		}
		fmt.Println("unit", unit, counts)
	}

	for series, err := range hdmf.Find[*core.TimeSeries](ctx, f) {
		check(err)
		for _, onset := range onsets {
			if values, err := nwb.ValuesBetween(ctx, series, onset, onset+1); len(values) > 0 {
				fmt.Printf("%s at %g: %.4g to %.4g\n", hdmf.Path(series), onset, slices.Min(values), slices.Max(values))
			} else if err != nil {
				log.Print(err)
			}
		}
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
