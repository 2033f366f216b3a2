package main

import (
	"bytes"
	"context"
	_ "embed"
	"image"
	"image/color"
	"image/png"
	"math"
	"time"

	"github.com/hdmfgen/hdmfgen/examples/lab/gen/lab"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
)

// clip is one second of a dot that crosses the picture.
//
//go:embed clip.mp4
var clip []byte

const rate, channels = 30000, 4

func write(ctx context.Context, at hdmf.Location) error {
	still := new(bytes.Buffer)
	if err := png.Encode(still, picture()); err != nil {
		return err
	}
	amplifier, camera := &lab.Device{Model: "four-channel amplifier"}, &lab.Device{Model: "overhead camera"}
	voltage := &lab.Voltage{
		Recording: lab.Recording{Rate: rate, Device: amplifier},
		Samples:   hdmf.NewArray(samples(), rate, channels).With(hdmf.Shuffle(), hdmf.Gzip(4)),
	}
	video := &lab.Video{
		Recording:     lab.Recording{Rate: 25, Device: camera},
		Clip:          hdmf.NewBlob(bytes.NewReader(clip)), // any io.Reader, of any length
		ClipMediaType: "video/mp4",
		Still:         hdmf.NewBlob(still),
	}
	session := &lab.Session{
		Start:   time.Date(2026, 3, 14, 9, 30, 0, 0, time.UTC),
		Subject: "mouse-17",
		Events: hdmf.Of(
			lab.SessionEventsElem{Time: 0.25, Label: "burst", SeenIn: voltage},
			lab.SessionEventsElem{Time: 0.5, Label: "crosses the middle", SeenIn: video},
		),
	}
	session.Devices.Put("amplifier", amplifier)
	session.Devices.Put("camera", camera)
	session.Recordings.Put("voltage", voltage)
	session.Recordings.Put("video", video)
	return hdmf.Write(ctx, at, session)
}

// samples returns one second of a sine on each channel.
func samples() []int16 {
	values := make([]int16, rate*channels)
	for i := range values {
		seconds, channel := float64(i/channels)/rate, float64(i%channels)
		values[i] = int16(1000 * math.Sin(2*math.Pi*8*(channel+1)*seconds))
	}
	return values
}

// picture returns a white dot on black.
func picture() image.Image {
	frame := image.NewGray(image.Rect(0, 0, 96, 64))
	for y := range 64 {
		for x := range 96 {
			if math.Hypot(float64(x-48), float64(y-32)) < 8 {
				frame.SetGray(x, y, color.Gray{Y: 255})
			}
		}
	}
	return frame
}
