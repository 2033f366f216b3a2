// Bench times this project against PyNWB, hdmf, h5py and zarr-python. Each run
// is a process of its own, the two sides take turns, and each side must read the
// same values from what either wrote. "make bench" runs it.
//
// Usage:
//
//	bench [-runs N] [-only REGEXP] [-chart FILE.svg]
//
// It needs about 10 GiB in the temporary folder.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/hdmfgen/hdmfgen/internal/testenv"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) > 1 && os.Args[1] == "work" {
		if err := work(os.Args[2], os.Args[3], os.Args[4]); err != nil {
			log.Fatal(err)
		}
		return
	}
	runs := flag.Int("runs", 5, "runs of each workload on each side")
	only := flag.String("only", "", "run the workloads whose titles match this `regexp`")
	chart := flag.String("chart", "", "draw the ratios in this SVG `file`")
	flag.Parse()
	if err := run(*runs, *only, *chart); err != nil {
		log.Fatal(err)
	}
}

// bench is one run of the benchmark.
type bench struct {
	dir, self, hdmfgen, python, pynwb string
	runs                              int
	only                              *regexp.Regexp
}

func run(runs int, only, chart string) (err error) {
	b := bench{runs: max(runs, 1), python: filepath.Join(testenv.Root(), ".tools", "peers", "bin", "python")}
	if b.only, err = regexp.Compile(only); err != nil {
		return err
	}
	if b.dir, err = os.MkdirTemp("", "hdmfgen-bench"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	if err := b.setUp(); err != nil {
		return err
	}
	stop, err := b.serve()
	defer stop()
	if err != nil {
		return err
	}
	results, err := b.compareAll()
	if err == nil && chart != "" {
		err = os.WriteFile(chart, drawChart(results), 0o666)
	}
	if err != nil {
		return err
	}
	reportPlain(results)
	return errors.Join(b.reportGoroutines(), b.reportMemory(), b.reportSaves(), b.reportRecording(), b.reportGrowth(), b.reportEditor())
}

func (b *bench) setUp() (err error) {
	if b.self, err = os.Executable(); err != nil {
		return err
	}
	b.hdmfgen = filepath.Join(b.dir, "hdmfgen")
	if _, err := execute("go", "build", "-o", b.hdmfgen, "github.com/hdmfgen/hdmfgen/cmd/hdmfgen"); err != nil {
		return err
	}
	about, err := execute(b.python, peerScript(), "about", "", "")
	if err != nil {
		return err
	}
	versions, folder, _ := strings.Cut(strings.TrimSpace(about.output), "\n")
	b.pynwb = folder
	fmt.Printf("%s on %d cores of %s; %s. Medians of %d runs.\n\n", runtime.Version(), runtime.NumCPU(), processor(), versions, b.runs)
	if err := os.WriteFile(filepath.Join(b.dir, "go.mod"), []byte("module example.com/bench\n"), 0o666); err != nil {
		return err
	}
	// Made by another process, since a child's peak memory starts at its parent's.
	_, err = execute(b.self, "work", "make-samples", b.dir, "")
	return err
}

func peerScript() string { return filepath.Join(testenv.Root(), "internal", "nwb", "bench", "peer.py") }

func processor() string {
	info, _ := os.ReadFile("/proc/cpuinfo")
	if match := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(info); match != nil {
		return string(match[1])
	}
	return runtime.GOARCH
}

// outcome is what one process did. A worker prints its own Seconds and Digest.
type outcome struct {
	Seconds float64
	Digest  string
	peak    int64
	output  string
}

// execute runs a command, and times it as a whole.
func execute(args ...string) (outcome, error) {
	cmd, stderr := exec.Command(args[0], args[1:]...), new(strings.Builder)
	cmd.Stderr = stderr
	start := time.Now()
	output, err := cmd.Output()
	if err != nil {
		return outcome{}, fmt.Errorf("%s: %w\n%s%s", strings.Join(args, " "), err, output, stderr)
	}
	o := outcome{Seconds: time.Since(start).Seconds(), output: string(output)}
	o.peak = cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS != "darwin" {
		o.peak *= 1024
	}
	return o, nil
}

// side is this project, or its peer.
type side int

const (
	ours side = iota
	theirs
)

// task runs a worker of one side on a file in the folder.
func (b *bench) task(s side, name, file string) (outcome, error) {
	args := []string{b.self, "work"}
	if s == theirs {
		args = []string{b.python, peerScript()}
	}
	o, err := execute(append(args, name, b.dir, filepath.Join(b.dir, file))...)
	if err != nil {
		return o, err
	}
	return o, json.Unmarshal([]byte(o.output), &o)
}
