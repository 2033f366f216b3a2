package main

import (
	"bytes"
	"context"
	"fmt"
	"image/png"
	"io"
	"time"

	"github.com/hdmfgen/hdmfgen/examples/lab/gen/lab"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
)

func show(ctx context.Context, at hdmf.Location, w io.Writer) error {
	f, err := hdmf.Open(ctx, at, lab.Namespace())
	if err != nil {
		return err
	}
	defer f.Close()
	session, err := hdmf.Get[*lab.Session](ctx, f, "/")
	if err != nil {
		return err
	}
	fmt.Fprintf(w, "%s: %s on %s\n", at, session.Subject, session.Start.Format(time.DateOnly))

	for e, err := range session.Recordings.All(ctx) {
		if err != nil {
			return err
		}
		recording := e.Value.AsRecording()
		fmt.Fprintf(w, "%s, at %g Hz, from the %s\n", e.Name, recording.Rate, recording.Device.AsDevice().Model)
		switch r := e.Value.(type) {
		case *lab.Voltage:
			err = showVoltage(ctx, r, w)
		case *lab.Video:
			err = showVideo(ctx, r, w)
		}
		if err != nil {
			return err
		}
	}

	events, err := session.Events.Read(ctx)
	for _, e := range events {
		fmt.Fprintf(w, "at %g s: %s, in %s\n", e.Time, e.Label, hdmf.Path(e.SeenIn))
	}
	return err
}

func showVoltage(ctx context.Context, v *lab.Voltage, w io.Writer) error {
	row, err := v.Samples.Slice(hdmf.At(100)).Read(ctx) // reads just this row's chunk
	if err != nil {
		return err
	}
	fmt.Fprintf(w, "  samples: %v, of %g µV a count; row 100 is %v\n", v.Samples, *v.SamplesMicrovoltsPerCount, row)
	return nil
}

func showVideo(ctx context.Context, v *lab.Video, w io.Writer) error {
	stored, err := v.Clip.Bytes(ctx)
	if err != nil {
		return err
	}
	fmt.Fprintf(w, "  clip: %d bytes of %s; the same as went in: %t\n", v.Clip.Size(), v.ClipMediaType, bytes.Equal(stored, clip))

	r, err := v.Still.Open(ctx) // an io.Reader, io.ReaderAt and io.Seeker
	if err != nil {
		return err
	}
	still, err := png.Decode(r)
	if err != nil {
		return err
	}
	fmt.Fprintf(w, "  still: a PNG of %v pixels\n", still.Bounds().Size())
	return nil
}
