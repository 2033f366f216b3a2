package hdf5

// A recording that the tests of kills, power cuts and live reads share. Each step
// appends, adds, removes and overwrites, so a file with only some of a step's
// changes is found out.

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/testenv"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
)

var thorough = flag.Bool("thorough", false, "run the tests of safety with their full counts")

// times returns how often a test does something.
func times(short, usual, full int) int {
	if *thorough {
		return full
	} else if testing.Short() {
		return short
	}
	return usual
}

const (
	stepBytes, stateBytes, keptEvents = 700, 40_000, 20
	// Every third step adds a row to the tables, which is more than a sector can switch.
	tables, columns, stepsInRow = 2, 12, 3
)

func ramp(from, to int) []byte {
	b := make([]byte, to-from)
	for i := range b {
		b[i] = byte((from + i) % 251)
	}
	return b
}

func columnPaths() (paths []string) {
	for i := range tables * columns {
		paths = append(paths, fmt.Sprint("/table", i%tables, "/", i/tables))
	}
	return paths
}

// beginRecording fills a new file with step 0.
func beginRecording(ctx context.Context, f driver.File) error {
	// The chunks are small so that their index soon has several nodes.
	growing := driver.Storage{Chunks: []int{150}, MaxShape: []int{driver.Unlimited}}
	compressed := driver.Storage{Chunks: []int{1000}, MaxShape: []int{driver.Unlimited}, Compression: driver.Gzip}
	err := errors.Join(
		putBytes(ctx, f, "/raw", nil, growing), putBytes(ctx, f, "/gzip", nil, compressed),
		putBytes(ctx, f, "/state", make([]byte, stateBytes), driver.Storage{}), f.Make(ctx, "/events", group),
		f.Make(ctx, "/log", &driver.Node{Kind: driver.Dataset, Type: textType, Shape: []int{0}, Storage: growing}),
		f.SetAttrs(ctx, "/", []driver.Attr{stringAttr("step", textType, "0")}))
	for i := range tables {
		err = errors.Join(err, f.Make(ctx, fmt.Sprint("/table", i), group))
	}
	for _, path := range columnPaths() {
		err = errors.Join(err, putBytes(ctx, f, path, nil, driver.Storage{MaxShape: []int{driver.Unlimited}}))
	}
	return err
}

// change makes the changes that follow a step. It can be called again after a failure.
func change(ctx context.Context, f driver.File, step int) error {
	grow := func(path string, from, n int, added driver.Data) error {
		if err := f.Resize(ctx, path, []int{from + n}); err != nil {
			return err
		}
		return f.Write(ctx, path, span(from, n), added)
	}
	unless := func(harmless, err error) error {
		if errors.Is(err, harmless) {
			return nil
		}
		return err
	}
	name, added := strconv.Itoa(step), driver.Data{Bytes: ramp(step*stepBytes, (step+1)*stepBytes)}
	event := &driver.Node{Kind: driver.Group, Attrs: []driver.Attr{stringAttr("log", referenceType, "/log")}}
	err := errors.Join(
		grow("/raw", step*stepBytes, stepBytes, added), grow("/gzip", step*stepBytes, stepBytes, added),
		grow("/log", step, 1, driver.Data{Strings: []string{name}}),
		unless(fs.ErrExist, f.Make(ctx, "/events/"+name, event)),
		unless(fs.ErrNotExist, f.Remove(ctx, fmt.Sprint("/events/", step-keptEvents))),
		f.Write(ctx, "/state", span(0, stateBytes), driver.Data{Bytes: bytes.Repeat([]byte{byte(step + 1)}, stateBytes)}),
		f.SetAttrs(ctx, "/", []driver.Attr{stringAttr("step", textType, strconv.Itoa(step+1))}))
	if row := step / stepsInRow; (step+1)%stepsInRow == 0 {
		for _, path := range columnPaths() {
			err = errors.Join(err, grow(path, row, 1, driver.Data{Bytes: ramp(row, row+1)}))
		}
	}
	return err
}

func advance(ctx context.Context, f driver.File, step int) error {
	if err := change(ctx, f, step); err != nil {
		return err
	}
	return f.Flush(ctx)
}

// openRecording opens the recording at path, or makes one, and returns its step.
func openRecording(ctx context.Context, path string) (driver.File, int, error) {
	f, err := File(path).Update(ctx)
	if err == nil {
		step, err := checkRecording(ctx, f)
		return f, step, err
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, 0, err
	}
	if f, err = File(path).Create(ctx); err != nil {
		return nil, 0, err
	}
	return f, 0, errors.Join(beginRecording(ctx, f), f.Flush(ctx))
}

// checkRecording returns the step of a recording that is just as that step left it.
func checkRecording(ctx context.Context, f driver.Reader) (int, error) {
	root, err := f.Node(ctx, "/")
	if err != nil {
		return 0, err
	}
	step, err := strconv.Atoi(root.Text("step"))
	if err != nil {
		return 0, err
	}
	var log []string
	for i := range step {
		log = append(log, strconv.Itoa(i))
	}
	contents := map[string]driver.Data{
		"/raw": {Bytes: ramp(0, step*stepBytes)}, "/gzip": {Bytes: ramp(0, step*stepBytes)},
		"/log": {Strings: log}, "/state": {Bytes: bytes.Repeat([]byte{byte(step)}, stateBytes)},
	}
	for _, path := range columnPaths() {
		contents[path] = driver.Data{Bytes: ramp(0, step/stepsInRow)}
	}
	for path, want := range contents {
		if _, got, err := readAll(ctx, f, path); err != nil || !bytes.Equal(got.Bytes, want.Bytes) || !slices.Equal(got.Strings, want.Strings) {
			return 0, errors.Join(fmt.Errorf("%s is not as step %d left it", path, step), err)
		}
	}
	events, err := f.List(ctx, "/events")
	if want := slices.Sorted(slices.Values(log[max(step-keptEvents, 0):])); !slices.Equal(events, want) {
		return 0, errors.Join(fmt.Errorf("step %d has the events %q", step, events), err)
	}
	for _, name := range events {
		if n, err := f.Node(ctx, "/events/"+name); err != nil || n.Attr("log").Data.Strings[0] != "/log" {
			return 0, errors.Join(fmt.Errorf("event %s of step %d is wrong", name, step), err)
		}
	}
	return step, nil
}

func storedStep(ctx context.Context, path string) (int, error) {
	f, err := File(path).Open(ctx)
	if err != nil {
		return 0, err
	}
	step, err := checkRecording(ctx, f)
	return step, errors.Join(err, f.Close())
}

// python is testdata/safety.py, which answers one request after another. It is nil
// where there is no Python.
type python struct {
	requests io.Writer
	answers  *json.Decoder
}

func startPython(t *testing.T, env string) *python {
	if !hasPython() {
		return nil
	}
	cmd := exec.CommandContext(t.Context(), testenv.Tool(t, env, "python"), "-B", "testdata/safety.py")
	cmd.Stderr = os.Stderr
	requests, err := cmd.StdinPipe()
	must(t, err)
	answers, err := cmd.StdoutPipe()
	must(t, errors.Join(err, cmd.Start()))
	t.Cleanup(func() { _ = cmd.Wait() }) // the context has ended it
	return &python{requests, json.NewDecoder(bufio.NewReader(answers))}
}

// call runs a function of the script, and decodes its result unless that is nil.
func (p *python) call(result any, function string, args ...any) error {
	if p == nil {
		return nil
	}
	answer := struct {
		Result any
		Error  string
	}{Result: result}
	if err := errors.Join(json.NewEncoder(p.requests).Encode(append([]any{function}, args...)), p.answers.Decode(&answer)); err != nil {
		return err
	} else if answer.Error != "" {
		return errors.New("h5py: " + answer.Error)
	}
	return nil
}
