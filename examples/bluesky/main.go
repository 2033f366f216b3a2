// Command bluesky records the events of a Bluesky run in an HDF5 file.
//
// compose.py made run.jsonl with event-model, and go generate turns its
// descriptor into a schema and then into bindings.
//
//	go run ./examples/bluesky examples/bluesky/run.jsonl scan.h5
package main

//go:generate go run ../../cmd/hdmfgen bluesky import --force --namespace scan -o schema run.jsonl
//go:generate go run ../../cmd/hdmfgen generate -o gen schema

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"slices"

	"github.com/hdmfgen/hdmfgen/examples/bluesky/gen/scan"
	"github.com/hdmfgen/hdmfgen/runtime/hdf5"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: bluesky RUN.jsonl FILE.h5")
	}
	run, err := os.Open(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	events, err := record(context.Background(), run, hdf5.File(os.Args[2]))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("recorded", events, "events in", os.Args[2])
}

// event is an event document of the stream primary.
type event struct {
	Time   float64 `json:"time"`
	SeqNum int64   `json:"seq_num"`
	Data   struct {
		Motor   float64    `json:"motor"`
		Image   [][]uint16 `json:"det-image"`
		Shutter string     `json:"shutter"`
	} `json:"data"`
}

// record appends each event of a run to a new file, and returns their number.
func record(ctx context.Context, run io.Reader, at hdmf.Location) (int, error) {
	primary := &scan.Primary{
		Time:     hdmf.Growable[float64](),
		SeqNum:   hdmf.Growable[int64](),
		Motor:    hdmf.Growable[float64](),
		DetImage: hdmf.Growable[uint16](2, 3),
		Shutter:  hdmf.Growable[string](),
	}
	f, err := hdmf.Create(ctx, at, primary)
	if err != nil {
		return 0, err
	}
	// After a failure the file keeps whole events only.
	defer f.Discard() //nolint:errcheck // it does nothing after Close

	for documents := json.NewDecoder(run); ; {
		var name string
		var document json.RawMessage
		if err := documents.Decode(&[]any{&name, &document}); errors.Is(err, io.EOF) {
			return primary.Time.Len(), f.Close()
		} else if err != nil {
			return 0, err
		}
		if name != "event" {
			continue
		}
		var e event
		if err := json.Unmarshal(document, &e); err != nil {
			return 0, err
		}
		if err := errors.Join(
			primary.Time.Append(ctx, e.Time),
			primary.SeqNum.Append(ctx, e.SeqNum),
			primary.Motor.Append(ctx, e.Data.Motor),
			primary.DetImage.Append(ctx, slices.Concat(e.Data.Image...)...),
			primary.Shutter.Append(ctx, e.Data.Shutter),
		); err != nil {
			return 0, fmt.Errorf("event %d: %w", e.SeqNum, err)
		}
		if err := f.Save(ctx); err != nil {
			return 0, err
		}
	}
}
