package hdmf_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"strings"
	"time"

	"github.com/hdmfgen/hdmfgen/examples/lab/gen/lab"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/memory"
)

// newSession returns a session of the lab example, with one recording of samples.
func newSession(samples *hdmf.Array[int16]) *lab.Session {
	amplifier := &lab.Device{Model: "amplifier"}
	session := &lab.Session{Subject: "mouse-17", Start: time.Date(2026, 3, 14, 9, 30, 0, 0, time.UTC)}
	session.Devices.Put("amplifier", amplifier)
	session.Recordings.Put("voltage", &lab.Voltage{Recording: lab.Recording{Rate: 30000, Device: amplifier}, Samples: samples})
	return session
}

// savedSession stands for hdf5.File("session.h5").
func savedSession() hdmf.Location {
	at := memory.New()
	if err := hdmf.Write(context.Background(), at, newSession(hdmf.NewArray([]int16{1, 2, 3, 4, 5, 6}, 3, 2))); err != nil {
		log.Fatal(err)
	}
	return at
}

func ExampleWrite() {
	ctx, at := context.Background(), memory.New() // or hdf5.File("session.h5")

	session := &lab.Session{Subject: "mouse-17"}
	session.Recordings.Put("voltage", &lab.Voltage{
		Recording: lab.Recording{Rate: 30000, Device: &lab.Device{Model: "amplifier"}},
		Samples:   hdmf.Of[int16](1, 2, 3),
	})
	if problems, ok := errors.AsType[hdmf.Problems](hdmf.Write(ctx, at, session)); ok {
		for _, p := range problems {
			fmt.Println(p.Path, p.Rule)
		}
	}
	// Output:
	// /recordings/voltage/device write-unplaced
	// /recordings/voltage/samples shape
	// /start required
}

func ExampleFind() {
	ctx := context.Background()
	f, err := hdmf.Open(ctx, savedSession(), lab.Namespace())
	if err != nil {
		log.Fatal(err)
	}
	defer f.Close()

	for recording, err := range hdmf.Find[*lab.Recording](ctx, f) { // any subtype too
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(hdmf.Path(recording), recording.Rate)
	}
	// Output: /recordings/voltage 30000
}

func ExampleOpen() {
	ctx, at := context.Background(), savedSession()

	f, err := hdmf.Open(ctx, at, lab.Namespace())
	if err != nil {
		log.Fatal(err)
	}
	defer f.Close()
	session, err := hdmf.Get[*lab.Session](ctx, f, "/")
	if err != nil {
		log.Fatal(err)
	}
	for e, err := range session.Recordings.All(ctx) {
		if err != nil {
			log.Fatal(err)
		}
		if voltage, ok := hdmf.As[*lab.Voltage](e.Value); ok { // any subtype too
			fmt.Println(e.Name, voltage.Samples, hdmf.Path(voltage.Device))
		}
	}
	// Output: voltage int16[3 2] /devices/amplifier
}

func ExampleArray_Slice() {
	ctx := context.Background()

	samples := hdmf.NewArray([]int16{1, 2, 3, 4, 5, 6}, 3, 2) // three rows of two
	fmt.Println(samples.Slice(hdmf.Span(1, 3)).Read(ctx))
	fmt.Println(hdmf.View[float64](samples).Slice(hdmf.From(0), hdmf.At(1)).Read(ctx))
	// Output:
	// [3 4 5 6] <nil>
	// [2 4 6] <nil>
}

func ExampleView() {
	ctx := context.Background()

	narrow := hdmf.View[float32](hdmf.Of(0.1))
	_, err := narrow.Read(ctx)
	fmt.Println(errors.Is(err, hdmf.ErrLossy))
	fmt.Println(narrow.Rounded().Read(ctx))
	// Output:
	// true
	// [0.1] <nil>
}

func ExampleBlob() {
	ctx := context.Background()

	clip := hdmf.NewBlob(strings.NewReader("\x00\x00\x00\x20ftypisom"))
	r, err := clip.Open(ctx)
	if err != nil {
		log.Fatal(err)
	}
	if _, err := io.Copy(os.Stdout, io.NewSectionReader(r, 4, 4)); err != nil {
		log.Fatal(err)
	}
	// Output: ftyp
}

func ExampleCreate() {
	ctx, at := context.Background(), memory.New()

	samples := hdmf.Growable[int16](2).With(hdmf.Shuffle(), hdmf.Gzip(4)) // shape (0, 2)
	f, err := hdmf.Create(ctx, at, newSession(samples))
	if err != nil {
		log.Fatal(err)
	}
	for block := range int16(3) {
		if err := errors.Join(samples.Append(ctx, block, -block), f.Save(ctx)); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println(samples, f.Close())
	// Output: int16[3 2] <nil>
}

func ExampleUpdate() {
	ctx, at := context.Background(), savedSession()

	f, err := hdmf.Update(ctx, at, lab.Namespace())
	if err != nil {
		log.Fatal(err)
	}
	session, err := hdmf.Get[*lab.Session](ctx, f, "/")
	if err != nil {
		log.Fatal(err)
	}
	session.Subject = "mouse-18"
	session.Devices.Put("camera", &lab.Device{Model: "overhead"})
	hdmf.SetMember(session, "@weather", hdmf.Scalar("rain")) // not in the schema
	fmt.Println(f.Close())
	// Output: <nil>
}

func ExampleSet_Link() {
	ctx, at := context.Background(), memory.New()
	session := newSession(hdmf.NewArray([]int16{1, 2}, 1, 2))

	camera := &lab.Device{Model: "overhead"}
	session.Devices.Link("any camera", camera)
	session.Devices.Put("camera", camera)
	session.Devices.Put("same camera", camera)
	f, err := hdmf.Create(ctx, at, session)
	fmt.Println(hdmf.Path(camera), err, f.Close())
	// Output: /devices/camera <nil> <nil>
}

func ExampleSet_Replace() {
	ctx, at := context.Background(), savedSession()
	f, err := hdmf.Update(ctx, at, lab.Namespace())
	if err != nil {
		log.Fatal(err)
	}
	defer f.Close()
	session, err := hdmf.Get[*lab.Session](ctx, f, "/")
	if err != nil {
		log.Fatal(err)
	}

	session.Devices.Put("amplifier", &lab.Device{Model: "newer"})
	fmt.Println(f.Save(ctx) != nil) // that would drop the stored one
	session.Devices.Replace("amplifier", &lab.Device{Model: "newer"})
	fmt.Println(f.Save(ctx))
	// Output:
	// true
	// <nil>
}
