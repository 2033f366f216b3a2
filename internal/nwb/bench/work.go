package main

import (
	"context"
	"encoding/json"
	"fmt"
	"hash"
	"hash/crc32"
	"os"
	"path/filepath"
	"runtime/pprof"
	"strings"
	"time"

	"github.com/hdmfgen/hdmfgen/internal/nwb/gen/core"
	"github.com/hdmfgen/hdmfgen/runtime/hdf5"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/zarr"
)

// tenfold ends the name of a task that is to be ten times its usual size.
const tenfold = "-x10"

// worker is our side of one run. peer.py is its twin.
type worker struct {
	ctx       context.Context
	dir, path string
	// url, if set, is where the file is read from.
	url   string
	scale int
	// start and end bound the timed part. digest takes what was read.
	start, end time.Time
	digest     hash.Hash32
}

var tasks = map[string]func(*worker) error{
	"write-series": (*worker).writeSeries, "read-metadata": (*worker).readMetadata, "read-one": (*worker).readOne,
	"read-series-data": (*worker).readSeriesData, "write-trials": (*worker).writeTrials, "read-trials": (*worker).readTrials,
	"make-samples": (*worker).makeSamples, "write-gzip": (*worker).writeGzip, "write-zarr": (*worker).writeZarr,
	"write-array": (*worker).writeArray, "read-array": (*worker).readArray, "read-zarr": (*worker).readArray,
	"write-blob": (*worker).writeBlob, "read-blob": (*worker).readBlob,
	"write-plain": (*worker).writePlain, "read-plain": (*worker).readPlain,
	"read-one-remote": (*worker).readOneRemote, "read-chunks-1": readChunks(1), "read-chunks-2": readChunks(2),
	"read-every-series-1": readEverySeries(1), "read-every-series-2": readEverySeries(2),
	"stream-in": (*worker).streamIn, "stream-out": (*worker).streamOut,
	"save-rows": (*worker).saveRows, "save-beside": (*worker).saveBeside, "record-probe": (*worker).recordProbe,
}

// work runs a task and prints its outcome. CPUPROFILE names a file for a profile.
func work(task, dir, path string) error {
	w := &worker{ctx: context.Background(), dir: dir, path: path, scale: 1, digest: crc32.NewIEEE()}
	task, large := strings.CutSuffix(task, tenfold)
	if large {
		w.scale = 10
	}
	if tasks[task] == nil {
		return fmt.Errorf("there is no task %q", task)
	}
	if profile, err := os.Create(os.Getenv("CPUPROFILE")); err == nil {
		if err := pprof.StartCPUProfile(profile); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	w.begin()
	if err := tasks[task](w); err != nil {
		return err
	}
	if w.end.IsZero() {
		w.finish()
	}
	o := outcome{Seconds: w.end.Sub(w.start).Seconds()}
	if sum := w.digest.Sum32(); sum != 0 {
		o.Digest = fmt.Sprintf("%08x", sum)
	}
	return json.NewEncoder(os.Stdout).Encode(o)
}

func (w *worker) begin() { w.start = time.Now() }

func (w *worker) finish() { w.end = time.Now() }

func (w *worker) location() hdmf.Location {
	if w.url != "" {
		return hdf5.URL(w.url)
	} else if filepath.Ext(w.path) == ".zarr" {
		return zarr.Dir(w.path)
	}
	return hdf5.File(w.path)
}

func newFile() *core.NWBFile {
	start := time.Date(2026, 3, 14, 9, 30, 0, 0, time.UTC)
	return &core.NWBFile{
		Identifier: "bench", SessionDescription: "A benchmark.",
		SessionStartTime: start, TimestampsReferenceTime: start, FileCreateDate: hdmf.Of(start),
	}
}

func newSeries(data hdmf.AnyArray, start float64) *core.TimeSeries {
	return &core.TimeSeries{Data: data, DataUnit: "volts", StartingTime: &start, StartingTimeRate: new(1000.0)}
}

// withFile opens the worker's file for use.
func (w *worker) withFile(use func(*core.NWBFile) error) error {
	f, err := hdmf.Open(w.ctx, w.location(), core.Namespace())
	if err != nil {
		return err
	}
	defer f.Close()
	nwb, err := hdmf.Get[*core.NWBFile](w.ctx, f, "/")
	if err != nil {
		return err
	}
	return use(nwb)
}
