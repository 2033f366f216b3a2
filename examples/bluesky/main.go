// Command bluesky records the events of a Bluesky run in an HDF5 file.
//
// compose.py made run.jsonl with event-model, and go generate turns its
// descriptor into a schema and then into bindings. Those hold the stream primary.
// Any other stream gets a group under /streams, laid out by its descriptor.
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

// record appends each event of a run to its stream in a new file, and returns their number.
func record(ctx context.Context, run io.Reader, at hdmf.Location) (int, error) {
	root, primary := newPrimary()
	f, err := hdmf.Create(ctx, at, root)
	if err != nil {
		return 0, err
	}
	// After a failure the file keeps whole documents only.
	defer f.Discard() //nolint:errcheck // it does nothing after Close

	r := recorder{root: root, byName: map[string]*stream{"primary": primary}, byDescriptor: map[string]*stream{}}
	for n, documents := 1, json.NewDecoder(run); ; n++ {
		var name string
		var document json.RawMessage
		if err := documents.Decode(&[]any{&name, &document}); errors.Is(err, io.EOF) {
			return r.events, f.Close()
		} else if err != nil {
			return 0, fmt.Errorf("document %d: %w", n, err)
		}
		if err := r.take(ctx, name, document); err != nil {
			return 0, fmt.Errorf("document %d, %s: %w", n, name, err)
		}
		if err := f.Save(ctx); err != nil {
			return 0, err
		}
	}
}

// recorder sends each event to the stream that its descriptor names.
type recorder struct {
	root                 hdmf.Object
	byName, byDescriptor map[string]*stream
	events               int
}

func (r *recorder) take(ctx context.Context, name string, document []byte) error {
	if name == "descriptor" {
		return r.describe(document)
	}
	events, err := eventsIn(name, document)
	if err != nil {
		return err
	}
	for _, e := range events {
		s := r.byDescriptor[e.Descriptor]
		if s == nil {
			return fmt.Errorf("no descriptor %q came before it", e.Descriptor)
		}
		if err := s.append(ctx, e); err != nil {
			return fmt.Errorf("event %d: %w", e.SeqNum, err)
		}
		r.events++
	}
	return nil
}

func (r *recorder) describe(document []byte) (err error) {
	d := descriptor{Name: "primary"}
	if err := json.Unmarshal(document, &d); err != nil {
		return err
	}
	if r.byName[d.Name] == nil {
		r.byName[d.Name], err = addStream(r.root, d)
	}
	r.byDescriptor[d.UID] = r.byName[d.Name]
	return err
}
