//go:build cgo && unix

package hdf5

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/hdmfgen/hdmfgen/internal/testenv"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
)

const stepBytes, stateBytes, keptEvents = 700, 1 << 20, 20

func ramp(from, to int) []byte {
	b := make([]byte, to-from)
	for i := range b {
		b[i] = byte((from + i) % 251)
	}
	return b
}

// beginRecording opens the recording at path, or makes one, and returns its step.
func beginRecording(ctx context.Context, path string) (driver.File, int, error) {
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
	growing := driver.Storage{Chunks: []int{1000}, MaxShape: []int{driver.Unlimited}}
	compressed := growing
	compressed.Compression = driver.Gzip
	return f, 0, errors.Join(
		putBytes(ctx, f, "/raw", nil, growing), putBytes(ctx, f, "/gzip", nil, compressed),
		putBytes(ctx, f, "/state", make([]byte, stateBytes), driver.Storage{}), f.Make(ctx, "/events", group),
		f.Make(ctx, "/log", &driver.Node{Kind: driver.Dataset, Type: textType, Shape: []int{0}, Storage: compressed}),
		f.SetAttrs(ctx, "/", []driver.Attr{stringAttr("step", textType, "0")}), f.Flush(ctx))
}

// advance appends, adds, removes and overwrites, so that a file with only some
// of a step's changes is found out.
func advance(ctx context.Context, f driver.File, step int) error {
	from, name := step*stepBytes, strconv.Itoa(step)
	added := driver.Data{Bytes: ramp(from, from+stepBytes)}
	err := errors.Join(
		f.Resize(ctx, "/raw", []int{from + stepBytes}), f.Write(ctx, "/raw", span(from, stepBytes), added),
		f.Resize(ctx, "/gzip", []int{from + stepBytes}), f.Write(ctx, "/gzip", span(from, stepBytes), added),
		f.Resize(ctx, "/log", []int{step + 1}), f.Write(ctx, "/log", span(step, 1), driver.Data{Strings: []string{name}}),
		f.Make(ctx, "/events/"+name, &driver.Node{Kind: driver.Group, Attrs: []driver.Attr{stringAttr("log", referenceType, "/log")}}),
		f.Write(ctx, "/state", span(0, stateBytes), driver.Data{Bytes: bytes.Repeat([]byte{byte(step + 1)}, stateBytes)}),
		f.SetAttrs(ctx, "/", []driver.Attr{stringAttr("step", textType, strconv.Itoa(step+1))}))
	if step >= keptEvents {
		err = errors.Join(err, f.Remove(ctx, fmt.Sprint("/events/", step-keptEvents)))
	}
	return errors.Join(err, f.Flush(ctx))
}

// record prints each step once it is flushed, until it fails or is killed.
func record(ctx context.Context, path string) error {
	f, step, err := beginRecording(ctx, path)
	for ; err == nil; step++ {
		fmt.Println(step)
		err = advance(ctx, f, step)
	}
	if f != nil {
		err = errors.Join(err, f.Close())
	}
	return err
}

// checkRecording returns the step of a recording that is just as that step left it.
func checkRecording(ctx context.Context, f driver.File) (int, error) {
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
	for path, want := range map[string]driver.Data{
		"/raw": {Bytes: ramp(0, step*stepBytes)}, "/gzip": {Bytes: ramp(0, step*stepBytes)},
		"/log": {Strings: log}, "/state": {Bytes: bytes.Repeat([]byte{byte(step)}, stateBytes)},
	} {
		if _, got, err := readAll(ctx, f, path); err != nil || !bytes.Equal(got.Bytes, want.Bytes) || !slices.Equal(got.Strings, want.Strings) {
			return 0, errors.Join(fmt.Errorf("%s is not as step %d left it", path, step), err)
		}
	}
	events, err := f.List(ctx, "/events")
	if want := slices.Sorted(slices.Values(log[max(step-keptEvents, 0):])); !slices.Equal(events, want) {
		return 0, errors.Join(fmt.Errorf("step %d has the events %q", step, events), err)
	}
	return step, err
}

func lastStep(t *testing.T, printed string) int {
	steps := strings.Fields(printed)
	if len(steps) == 0 {
		t.Fatal("the recorder flushed nothing")
	}
	step, err := strconv.Atoi(steps[len(steps)-1])
	must(t, err)
	return step
}

func storedStep(t *testing.T, path string) int {
	f, err := File(path).Open(t.Context())
	for tries := 0; errors.Is(err, ErrLocked) && tries < 20; tries++ { // on a very busy machine
		f, err = File(path).Open(t.Context())
	}
	must(t, err)
	step, err := checkRecording(t.Context(), f)
	must(t, errors.Join(err, f.Close()))
	return step
}

// kill lets a recorder run for a while, and returns the last step it reported.
func kill(t *testing.T, path string, after time.Duration, wholeGroup bool) int {
	cmd := child(t, "record", path)
	cmd.Stderr, cmd.SysProcAttr = os.Stderr, &syscall.SysProcAttr{Setpgid: true}
	pipe, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	out := bufio.NewReader(pipe)
	first, err := out.ReadString('\n')
	must(t, err)
	time.Sleep(after)
	if wholeGroup {
		must(t, syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL))
	} else {
		must(t, cmd.Process.Kill())
	}
	rest, _ := out.ReadString(0)
	wantError(t, cmd.Wait(), nil, "killed")
	return lastStep(t, first+rest)
}

// TestKill kills ten recorders in a row on each file. Much of their time goes on
// flushing, so many are killed in the middle of that.
func TestKill(t *testing.T) {
	dir, random, kills := t.TempDir(), rand.New(rand.NewPCG(4, 4)), 100
	if testing.Short() {
		kills = 10
	}
	args, steps := []string{"recordings"}, ""
	for i := range kills {
		path := filepath.Join(dir, fmt.Sprint("recording", i/10))
		reported := kill(t, path, time.Duration(random.Int64N(int64(20*time.Millisecond))), i%2 == 0)
		step := storedStep(t, path)
		if step != reported && step != reported+1 {
			t.Fatalf("kill %d: the file is at step %d after step %d was flushed", i, step, reported)
		}
		left, err := os.ReadFile(path)
		must(t, err)
		args, steps = append(args, fmt.Sprint(path, "-", i)), fmt.Sprintln(steps+strconv.Itoa(step))
		must(t, os.WriteFile(args[len(args)-1], left, 0o600))
	}
	if !testing.Short() {
		if got := peer(t, args...); got != steps {
			t.Errorf("h5py finds the steps %q, want %q", got, steps)
		}
	}
}

// fillDisk records until the system refuses to let files grow.
func fillDisk(ctx context.Context, path string) error {
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: stateBytes + 100_000, Max: stateBytes + 100_000}); err != nil {
		return err
	}
	if err := record(ctx, path); !errors.Is(err, syscall.EFBIG) || !strings.Contains(err.Error(), path) {
		return fmt.Errorf("the recording ended with: %w", err)
	}
	f, err := File(path).Create(ctx)
	if err != nil {
		return err
	}
	failure := putBytes(ctx, f, "/large", ramp(0, 2*stateBytes), driver.Storage{})
	if again := f.Flush(ctx); !errors.Is(failure, syscall.EFBIG) || !errors.Is(again, syscall.EFBIG) {
		return errors.Join(errors.New("replacing the file did not fail twice"), failure, again)
	}
	return errors.Join(f.Close(), checkNoneOpen())
}

func TestFullDisk(t *testing.T) {
	path := filepath.Join(t.TempDir(), "recording")
	reported := lastStep(t, testenv.Run(t, child(t, "fill the disk", path)))
	if step := storedStep(t, path); step != reported || step == 0 {
		t.Errorf("the file is at step %d after step %d was flushed", step, reported)
	}
	wantOnly(t, path)
}
