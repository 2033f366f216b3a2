package main

// The workloads that show what reading HDF5 in Go gains: a distant server, and
// several goroutines on one file.

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/hdmfgen/hdmfgen/internal/nwb/gen/core"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
)

const (
	// latency is what the server adds to each request.
	latency = 30 * time.Millisecond
	// serverVariable gives the workers of both sides the URL of the folder.
	serverVariable = "BENCH_SERVER"
)

// serve makes the folder available to workers until stop is called.
func (b *bench) serve() (stop func(), err error) {
	files := http.FileServer(http.Dir(b.dir))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(latency)
		files.ServeHTTP(w, r)
	}))
	return server.Close, os.Setenv(serverVariable, server.URL)
}

func (w *worker) readOneRemote() error {
	w.url = os.Getenv(serverVariable) + "/" + filepath.Base(w.path)
	return w.readOne()
}

// inShares times n goroutines that each take an equal share of count steps.
func (w *worker) inShares(n, count int, step func(goroutine, i int) error) error {
	var wg sync.WaitGroup
	errs := make([]error, n)
	w.begin()
	for g := range n {
		wg.Go(func() {
			for i := g * count / n; i < (g+1)*count/n && errs[g] == nil; i++ {
				errs[g] = step(g, i)
			}
		})
	}
	wg.Wait()
	w.finish()
	return errors.Join(errs...)
}

// readChunks reads an array one chunk at a time, which leaves no call any work
// to spread over the cores by itself.
func readChunks(goroutines int) func(*worker) error {
	return func(w *worker) error {
		return w.withData(func(data hdmf.AnyArray) error {
			samples, buffers := hdmf.View[int16](data), make([]int16, goroutines*chunkRows*channels)
			return w.inShares(goroutines, data.Shape()[0]/chunkRows, func(g, i int) error {
				return samples.Slice(hdmf.Span(i*chunkRows, (i+1)*chunkRows)).ReadInto(w.ctx, buffers[g*chunkRows*channels:][:chunkRows*channels])
			})
		})
	}
}

// readEverySeries gets each series and reads its data.
func readEverySeries(goroutines int) func(*worker) error {
	return func(w *worker) error {
		return w.withFile(func(nwb *core.NWBFile) error {
			return w.inShares(goroutines, 2000*w.scale, func(_, i int) error {
				s, err := nwb.Acquisition.Get(w.ctx, fmt.Sprintf("series%05d", i))
				if err == nil {
					_, err = hdmf.View[float32](s.(*core.TimeSeries).Data).Read(w.ctx)
				}
				return err
			})
		})
	}
}

// reportGoroutines sets two goroutines that share an open file against one.
func (b *bench) reportGoroutines() error {
	if !b.only.MatchString("goroutines") {
		return nil
	}
	fmt.Print("\n| Goroutines on one open file | One | Two | Ratio |\n|---|--:|--:|--:|\n")
	for _, row := range []struct{ title, writer, task, size string }{
		{"Read 256 MiB, gzip, chunk by chunk", "write-gzip", "read-chunks", ""},
		{"Get and read 20,000 series", "write-series", "read-every-series", tenfold},
	} {
		if _, err := b.afresh(row.writer+row.size, "shared.nwb"); err != nil {
			return err
		}
		var seconds [2]float64
		for i := range seconds {
			o, err := b.repeat(func() (outcome, error) { return b.task(ours, fmt.Sprint(row.task, "-", i+1, row.size), "shared.nwb") })
			if err != nil {
				return err
			}
			seconds[i] = o.Seconds
		}
		fmt.Printf("| %s | %s | %s | %.2f× |\n", row.title, duration(seconds[0]), duration(seconds[1]), seconds[0]/seconds[1])
	}
	return b.remove("shared.nwb")
}
