// Summary prints the recordings and tables of an NWB file, whoever wrote it.
//
// Usage:
//
//	summary FILE.nwb
package main

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"log"
	"os"

	"example.com/nwb/gen/core"
	"example.com/nwb/gen/ndxvideo"
	"github.com/hdmfgen/hdmfgen/runtime/hdf5"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/table"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: summary FILE.nwb")
	}
	if err := summarize(context.Background(), hdf5.File(os.Args[1])); err != nil {
		log.Fatal(err)
	}
}

func summarize(ctx context.Context, at hdmf.Location) error {
	f, err := hdmf.Open(ctx, at, ndxvideo.Namespace()) // brings core along
	if err != nil {
		return err
	}
	defer f.Close()
	nwb, err := hdmf.Get[*core.NWBFile](ctx, f, "/")
	if err != nil {
		return err
	}
	fmt.Println(nwb.Identifier, nwb.SessionStartTime.UTC(), nwb.SessionDescription)

	for e, err := range nwb.Acquisition.All(ctx) {
		if series, ok := hdmf.As[*core.TimeSeries](e.Value); ok { // any subtype too
			err = printSeries(ctx, e.Name, series)
		} else if video, ok := hdmf.As[*ndxvideo.EncodedVideo](e.Value); ok {
			err = printVideo(ctx, e.Name, video)
		}
		if err != nil {
			return err
		}
	}
	err = printTables(ctx, nwb)
	for _, p := range f.Problems() {
		fmt.Println("problem:", p)
	}
	return err
}

func printSeries(ctx context.Context, name string, series *core.TimeSeries) error {
	digest := sha256.New()
	for block, err := range hdmf.View[float64](series.Data).Blocks(ctx) {
		if err := errors.Join(err, binary.Write(digest, binary.LittleEndian, block.Values)); err != nil {
			return err
		}
	}
	fmt.Printf("%s: %v times %g %s, digest %.4x\n", name, series.Data, *series.DataConversion, series.DataUnit, digest.Sum(nil))
	return nil
}

func printVideo(ctx context.Context, name string, video *ndxvideo.EncodedVideo) error {
	r, err := video.Video.Open(ctx)
	if err != nil {
		return err
	}
	digest := sha256.New()
	if _, err := io.Copy(digest, r); err != nil {
		return err
	}
	times, err := video.FrameTimes.Read(ctx)
	fmt.Printf("%s: %d bytes of %s, digest %.4x, frames at %v\n", name, r.Size(), video.VideoMediaType, digest.Sum(nil), times)
	return err
}

// Rows read only the columns that they name.
type (
	electrode struct {
		Location string                 `hdmf:"location"`
		Group    core.AnyElectrodeGroup `hdmf:"group"`
		Depth    *float64               `hdmf:"rel_y"`
	}
	trial struct {
		Start   float64  `hdmf:"start_time"`
		Stop    float64  `hdmf:"stop_time"`
		Tags    []string `hdmf:"tags"`
		Correct any      `hdmf:"correct"`
	}
	unit struct {
		ID         int       `hdmf:"id"`
		Spikes     []float64 `hdmf:"spike_times"`
		Electrodes []int     `hdmf:"electrodes"`
	}
)

func (e electrode) String() string {
	text := e.Location + " on " + hdmf.Path(e.Group)
	if e.Depth != nil {
		text += fmt.Sprintf(" at %g µm", *e.Depth)
	}
	return text
}

func printTables(ctx context.Context, nwb *core.NWBFile) error {
	return errors.Join(
		printRows[electrode](ctx, "electrode", nwb.GeneralExtracellularEphysElectrodes),
		printRows[trial](ctx, "trial", nwb.IntervalsTrials),
		printRows[unit](ctx, "unit", nwb.Units),
	)
}

func printRows[R any](ctx context.Context, label string, t table.Table) error {
	if table.Len(t) == 0 {
		return nil
	}
	for row, err := range table.Rows[R](ctx, t) {
		if err != nil {
			return err
		}
		fmt.Printf("%s: %+v\n", label, row)
	}
	return nil
}
