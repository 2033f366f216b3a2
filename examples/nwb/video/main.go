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
	now := time.Now()
	nwb := &core.NWBFile{
		Identifier:              "video-1",
		SessionDescription:      "One second on the wheel.",
		SessionStartTime:        now,
		TimestampsReferenceTime: now,
		FileCreateDate:          hdmf.Of(now),
	}
	camera := &core.Device{Description: new("Above the wheel.")}
	nwb.GeneralDevices.Put("camera", camera)
	nwb.Acquisition.Put("overhead", &ndxvideo.EncodedVideo{
		Video:          hdmf.NewBlob(clip),
		VideoMediaType: "video/mp4",
		FrameTimes:     hdmf.Of(frameTimes...),
		Camera:         camera,
	})
	nwb.Acquisition.Put("wheel", &core.TimeSeries{
		Data:             hdmf.Of[int16](0, 3, 9, 14, 16),
		DataUnit:         "degrees",
		StartingTime:     new(0.0),
		StartingTimeRate: new(5.0),
	})
	return hdmf.Write(ctx, hdf5.File(path), nwb)
}
