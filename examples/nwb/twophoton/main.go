// Twophoton converts a movie of 64 by 64 bytes a frame, and the cells that were found in it.
// twophoton.py does the same with PyNWB.
//
// Usage:
//
//	twophoton MOVIE.raw FILE.nwb < CELLS.json
package main

import (
	"context"
	"encoding/json"
	"log"
	"os"
	"time"

	"example.com/nwb/gen/core"
	"github.com/hdmfgen/hdmfgen/runtime/hdf5"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/nwb"
	"github.com/hdmfgen/hdmfgen/runtime/table"
)

func main() {
	var found struct {
		Cells  []core.PlaneSegmentationRow
		Traces []float32
	}
	check(json.NewDecoder(os.Stdin).Decode(&found))
	ctx, file := context.Background(), nwb.NewFile[*core.NWBFile]("Drifting gratings.", time.Now())
	file.GeneralSubject = &core.Subject{SubjectID: new("m17"), Species: new("Mus musculus")}
	scope := file.GeneralDevices.Put("microscope", core.NewDevice())
	green := core.NewOpticalChannel("Green light.", 510)
	plane := file.GeneralOptophysiology.Put("plane", core.NewImagingPlane(scope, 920, "GCaMP6f", "V1", "green", green))

	pixels, err := os.ReadFile(os.Args[1])
	check(err)
	movie := hdmf.NewArray(pixels, len(pixels)/(64*64), 64, 64).With(hdmf.Gzip(4))
	file.Acquisition.Put("movie", nwb.WithRate(core.NewTwoPhotonSeries(movie, "a.u.", plane), 30))

	cells := core.NewPlaneSegmentation("Somata.", plane)
	check(table.Append(ctx, cells, found.Cells...))
	values := hdmf.NewArray(found.Traces, movie.Len(), len(found.Cells))
	traces := core.NewRoiResponseSeries(values, "a.u.", cells.Region("All cells.", table.RowNumbers(cells)...))
	ophys := file.Processing.Put("ophys", core.NewProcessingModule("Cells and their traces.")).AsProcessingModule()
	ophys.Items.Add(core.NewImageSegmentation("cells", cells))
	ophys.Items.Add(core.NewFluorescence("traces", nwb.WithRate(traces, 30)))
	check(hdmf.Write(ctx, hdf5.File(os.Args[2]), file))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
