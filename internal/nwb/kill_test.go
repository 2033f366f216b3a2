package nwb

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/hdmfgen/hdmfgen/internal/nwb/gen/core"
	"github.com/hdmfgen/hdmfgen/internal/testenv"
	"github.com/hdmfgen/hdmfgen/runtime/hdf5"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/table"
	"github.com/hdmfgen/hdmfgen/runtime/zarr"
	"github.com/hdmfgen/hdmfgen/spec/validate"
)

const (
	recordVariable = "HDMFGEN_TEST_RECORD"
	rowsPerStep    = 500
)

func TestMain(m *testing.M) {
	if path := os.Getenv(recordVariable); path != "" {
		log.Fatal(recordForever(locate(path)))
	}
	os.Exit(m.Run())
}

func locate(path string) hdmf.Location {
	if filepath.Ext(path) == ".zarr" {
		return zarr.Dir(path)
	}
	return hdf5.File(path)
}

// recordForever adds to an array, a blob and a table, and now and then an
// object or a change. It prints the number of steps after each Save.
func recordForever(at hdmf.Location) error {
	file, trials := newFile(), new(core.TimeIntervals)
	samples, video := hdmf.Growable[int16](4).With(hdmf.Chunks(1200, 4), hdmf.Gzip(1)), hdmf.GrowableBlob().With(hdmf.Chunks(4096))
	file.Acquisition.Put("samples", timeSeries(samples))
	file.Acquisition.Put("video", timeSeries(video))
	trials.Description, file.IntervalsTrials = "Trials.", trials
	if err := table.Append[core.TimeIntervalsRow](ctx, trials); err != nil {
		return err
	}
	f, err := hdmf.Create(ctx, at, file)
	for step := 0; err == nil; step++ {
		fmt.Println(step)
		if step%3 == 0 {
			file.Acquisition.Put(fmt.Sprint("mark", step), timeSeries(hdmf.Of(step)))
			file.GeneralNotes = new(fmt.Sprint("step ", step))
		}
		err = errors.Join(
			samples.Append(ctx, slices.Repeat([]int16{int16(step)}, 4*rowsPerStep)...),
			video.Append(ctx, bytes.Repeat([]byte{byte(step)}, rowsPerStep)),
			table.Append(ctx, trials, core.TimeIntervalsRow{StartTime: float64(step), StopTime: float64(step + 1), Tags: []string{strconv.Itoa(step), "x"}}),
			f.Save(ctx),
		)
	}
	return err
}

func timeSeries(data hdmf.AnyArray) *core.TimeSeries {
	return &core.TimeSeries{Data: data, DataUnit: "n/a", StartingTime: new(0.0), StartingTimeRate: new(1.0)}
}

// killRecorder kills a recorder that long after its file was made, and returns
// how many steps it had reported saved.
func killRecorder(t *testing.T, path string, after time.Duration) (steps int) {
	cmd := exec.Command(os.Args[0])
	cmd.Env, cmd.Stderr = append(os.Environ(), recordVariable+"="+path), os.Stderr
	lines := bufio.NewScanner(must(cmd.StdoutPipe()))
	check(t, cmd.Start())
	lines.Scan()
	time.AfterFunc(after, func() { _ = cmd.Process.Kill() })
	for lines.Scan() {
		steps = must(strconv.Atoi(lines.Text()))
	}
	err := cmd.Wait()
	if cmd.ProcessState.Exited() {
		t.Fatalf("the recorder stopped by itself: %v", err)
	}
	return steps
}

func TestKilledRecorderLosesNothingSaved(t *testing.T) {
	dir, random := t.TempDir(), rand.New(rand.NewPCG(2026, 1))
	var forPyNWB []string
	const inHDF5, inZarr = 30, 15
	for i := range inHDF5 + inZarr {
		path := filepath.Join(dir, fmt.Sprint(i, ".nwb"))
		if i >= inHDF5 {
			path += ".zarr"
		}
		steps := killRecorder(t, path, time.Duration(random.Int64N(int64(80*time.Millisecond))))
		if err := verifyRecording(locate(path), steps); err != nil {
			t.Errorf("%s, killed after %d steps: %v", filepath.Base(path), steps, err)
		}
		if i < inHDF5 {
			forPyNWB = append(forPyNWB, path, strconv.Itoa(steps))
		}
	}
	if got := testenv.Python(t, append([]string{"testdata/recorded.py"}, forPyNWB...)...); got != fmt.Sprintln(inHDF5, "files") {
		t.Errorf("PyNWB printed %q", got)
	}
}

func verifyRecording(at hdmf.Location, steps int) error {
	f, err := hdmf.Open(ctx, at, core.Namespace(), hdmf.Strict())
	if err != nil {
		return err
	}
	defer f.Close()
	data := func(name string) []int {
		return must(hdmf.View[int](must(hdmf.Get[*core.TimeSeries](ctx, f, "/acquisition/"+name)).Data).Read(ctx))
	}
	samples, video := data("samples"), data("video")
	var trials []core.TimeIntervalsRow
	for row, err := range table.Rows[core.TimeIntervalsRow](ctx, must(hdmf.Get[*core.NWBFile](ctx, f, "/")).IntervalsTrials) {
		if err != nil {
			return err
		}
		trials = append(trials, row)
	}
	if len(samples) < steps*4*rowsPerStep || len(video) < steps*rowsPerStep || len(trials) < steps {
		return fmt.Errorf("only %d samples, %d bytes and %d trials are left", len(samples), len(video), len(trials))
	}
	for step := range steps {
		if !slices.Equal(samples[step*4*rowsPerStep:][:4*rowsPerStep], slices.Repeat([]int{step}, 4*rowsPerStep)) ||
			!slices.Equal(video[step*rowsPerStep:][:rowsPerStep], slices.Repeat([]int{step % 256}, rowsPerStep)) ||
			!slices.Equal(trials[step].Tags, []string{strconv.Itoa(step), "x"}) || data(fmt.Sprint("mark", step/3*3))[0] != step/3*3 {
			return fmt.Errorf("step %d differs", step)
		}
	}
	if report, err := validate.File(ctx, at, validate.Options{}); err != nil || len(report.Findings) > 0 {
		return errors.Join(err, fmt.Errorf("the file is not valid: %v", report))
	}
	return nil
}
