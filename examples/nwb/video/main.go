// Video puts an MP4 and some int16 samples in a new NWB file.
//
// Usage:
//
//	video CLIP.mp4 FILE.nwb
package main

import (
	"context"
	"log"
	"os"
	"time"

	"example.com/nwb/gen/core"
	"example.com/nwb/gen/ndxvideo"
	"github.com/hdmfgen/hdmfgen/runtime/hdf5"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/nwb"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: video CLIP.mp4 FILE.nwb")
	}
	if err := write(context.Background(), os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func write(ctx context.Context, clipPath, path string) error {
	clip, err := os.Open(clipPath)
	if err != nil {
		return err
	}
	defer clip.Close()

	frameTimes := make([]float64, 25)
	for i := range frameTimes {
		frameTimes[i] = float64(i) / 25
	}
	file := nwb.NewFile[*core.NWBFile]("One second on the wheel.", time.Now())
	file.Acquisition.Put("overhead", &ndxvideo.EncodedVideo{
		Video:          hdmf.NewBlob(clip),
		VideoMediaType: "video/mp4",
		FrameTimes:     hdmf.Of(frameTimes...),
		Camera:         file.GeneralDevices.Put("camera", &core.Device{Description: new("Above the wheel.")}),
	})
	file.Acquisition.Put("wheel", nwb.WithRate(core.NewTimeSeries(hdmf.Of[int16](0, 3, 9, 14, 16), "degrees"), 5))
	return hdmf.Write(ctx, hdf5.File(path), file)
}
