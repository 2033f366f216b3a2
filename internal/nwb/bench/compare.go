package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// workload is one row of the comparison.
type workload struct {
	title, peer string
	// task names the worker on each side, and file what it writes or reads.
	task, file string
	// writer, for a task that reads, makes the file. reader, for one that
	// writes, reads what it made.
	writer, reader string
	// command, if set, is timed as a whole process in place of our worker. So is
	// the peer's worker if whole is set.
	command func(b *bench, file string) []string
	whole   bool
	// plain names our worker that does the same with a plain file, or is "".
	plain string
	// foreign has us read the peer's file even though we could write our own.
	foreign bool
}

func (b *bench) schema() []string {
	return []string{"-I", b.pynwb, filepath.Join(b.pynwb, "nwb-schema", "core", "nwb.namespace.yaml")}
}

var workloads = []workload{
	{title: "check NWB 2.9", peer: "hdmf", task: "load-schema", whole: true,
		command: func(b *bench, _ string) []string { return append([]string{"check"}, b.schema()...) }},
	{title: "generate NWB 2.9", peer: "hdmf", task: "load-schema", file: "gen", whole: true,
		command: func(b *bench, file string) []string { return append([]string{"generate", "-o", file}, b.schema()...) }},
	{title: "Write 2,000 series", peer: "PyNWB", task: "write-series", file: "series.nwb", reader: "read-series-data"},
	{title: "Read all their metadata", peer: "PyNWB", task: "read-metadata", file: "series.nwb", writer: "write-series", foreign: true},
	{title: "Open and read one", peer: "PyNWB", task: "read-one", file: "series.nwb", writer: "write-series", foreign: true},
	{title: "validate that file", peer: "PyNWB", task: "validate", file: "series.nwb", writer: "write-series", foreign: true,
		command: func(_ *bench, file string) []string { return []string{"validate", file} }},
	{title: "convert that file", peer: "PyNWB", task: "export", file: "series.nwb", writer: "write-series", foreign: true, command: convertArgs},
	{title: "Open and read one, 30 ms away", peer: "PyNWB", task: "read-one-remote", file: "large.nwb", writer: "write-large", foreign: true},
	{title: "Append and write 20,000 trials", peer: "PyNWB", task: "write-trials", file: "trials.nwb", reader: "read-trials"},
	{title: "Write 256 MiB, gzip", peer: "h5py", task: "write-gzip", file: "gzip.nwb", reader: "read-array"},
	{title: "Read 256 MiB, gzip", peer: "h5py", task: "read-array", file: "gzip.nwb", writer: "write-gzip"},
	{title: "Read h5py's 256 MiB, gzip", peer: "h5py", task: "read-array", file: "gzip.nwb", writer: "write-gzip", foreign: true},
	{title: "Write 1 GiB array", peer: "h5py", task: "write-array", file: "array.nwb", reader: "read-array", plain: "write-plain"},
	{title: "Read 1 GiB array", peer: "h5py", task: "read-array", file: "array.nwb", writer: "write-array", plain: "read-plain"},
	{title: "Write 1 GiB blob", peer: "h5py", task: "write-blob", file: "blob.nwb", reader: "read-blob", plain: "write-plain"},
	{title: "Read 1 GiB blob", peer: "h5py", task: "read-blob", file: "blob.nwb", writer: "write-blob", plain: "read-plain"},
	{title: "Write 256 MiB to Zarr v3", peer: "zarr-python", task: "write-zarr", file: "samples.zarr", reader: "read-zarr"},
	{title: "Read 256 MiB from Zarr v3", peer: "zarr-python", task: "read-zarr", file: "samples.zarr", writer: "write-zarr"},
}

// result has the median outcome of each side, and the sizes of what they wrote.
type result struct {
	workload
	sides [2]outcome
	sizes [2]int64
	// floor is the median outcome with a plain file, where there is one.
	floor outcome
}

func (r result) ratio() float64 { return r.sides[theirs].Seconds / r.sides[ours].Seconds }

// fileOf returns the name of the file that a side writes.
func (w workload) fileOf(s side) string { return [2]string{"ours-", "theirs-"}[s] + w.file }

func (b *bench) compareAll() (results []result, err error) {
	fmt.Println("| Workload | hdmfgen | Peer | Ratio | Peak memory, ours and peer's | Size, ours to peer's |")
	fmt.Println("|---|--:|--:|--:|--:|--:|")
	for i, w := range workloads {
		if b.only.MatchString(w.title) {
			r, err := b.compare(w)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", w.title, err)
			}
			results = append(results, r)
			r.print()
		}
		if i+1 == len(workloads) || workloads[i+1].file != w.file {
			err = errors.Join(err, b.remove(w.fileOf(ours), w.fileOf(theirs), "ours-plain"))
		}
	}
	return results, err
}

func (r result) print() {
	size := ""
	if r.reader != "" {
		size = fmt.Sprintf("%.2f", float64(r.sizes[ours])/float64(r.sizes[theirs]))
	}
	fmt.Printf("| %s | %s | %s %s | %s | %d and %d MiB | %s |\n", r.title, duration(r.sides[ours].Seconds), r.peer,
		duration(r.sides[theirs].Seconds), times(r.ratio()), r.sides[ours].peak>>20, r.sides[theirs].peak>>20, size)
}

func (b *bench) remove(files ...string) (err error) {
	for _, file := range files {
		err = errors.Join(err, os.RemoveAll(filepath.Join(b.dir, file)))
	}
	return err
}

func (b *bench) compare(w workload) (result, error) {
	r := result{workload: w}
	var all [2][]outcome
	var plain []outcome
	for range b.runs {
		for s := range theirs + 1 {
			o, err := b.once(w, s)
			if err != nil {
				return r, err
			}
			all[s] = append(all[s], o)
		}
		if w.plain != "" {
			o, err := b.once(workload{task: w.plain, file: "plain", writer: map[string]string{"read-plain": "write-plain"}[w.plain]}, ours)
			if err != nil {
				return r, err
			}
			plain = append(plain, o)
		}
	}
	if plain != nil {
		r.floor = median(plain)
	}
	r.sides = [2]outcome{median(all[ours]), median(all[theirs])}
	if w.reader == "" {
		return r, agree(slices.Concat(all[ours], all[theirs], plain))
	}
	var readings []outcome
	for author := range theirs + 1 {
		r.sizes[author] = sizeOf(filepath.Join(b.dir, w.fileOf(author)))
		for s := range theirs + 1 {
			o, err := b.task(s, w.reader, w.fileOf(author))
			if err != nil {
				return r, err
			}
			readings = append(readings, o)
		}
	}
	return r, agree(readings)
}

// once runs a workload on one side. A reader reads what its own side wrote.
func (b *bench) once(w workload, s side) (o outcome, err error) {
	author := s
	if w.foreign {
		author = theirs
	}
	file := w.fileOf(author)
	if w.writer == "" {
		err = b.remove(file)
	} else if sizeOf(filepath.Join(b.dir, file)) == 0 {
		_, err = b.task(author, w.writer, file)
	}
	switch {
	case err != nil:
		return o, err
	case s == ours && w.command != nil:
		return execute(append([]string{b.hdmfgen}, w.command(b, filepath.Join(b.dir, file))...)...)
	case w.whole:
		return execute(b.python, peerScript(), w.task, b.dir, b.pynwb)
	}
	return b.task(s, w.task, file)
}

func agree(outcomes []outcome) error {
	for _, o := range outcomes {
		if o.Digest != outcomes[0].Digest {
			return fmt.Errorf("the sides read different values: digests %s and %s", outcomes[0].Digest, o.Digest)
		}
	}
	return nil
}

func median(outcomes []outcome) outcome {
	sorted := slices.SortedFunc(slices.Values(outcomes), func(a, b outcome) int { return cmp.Compare(a.Seconds, b.Seconds) })
	return sorted[len(sorted)/2]
}

// sizeOf returns the bytes in a file or folder, or 0 if there is none.
func sizeOf(path string) (size int64) {
	_ = filepath.WalkDir(path, func(_ string, e fs.DirEntry, err error) error {
		if err != nil || e.IsDir() {
			return err
		}
		info, err := e.Info()
		if err == nil {
			size += info.Size()
		}
		return err
	})
	return size
}

func duration(seconds float64) string {
	if seconds < 1 {
		return fmt.Sprintf("%.3g ms", seconds*1000)
	}
	return fmt.Sprintf("%.2f s", seconds)
}

func times(ratio float64) string {
	if ratio < 10 {
		return fmt.Sprintf("%.1f×", ratio)
	}
	return fmt.Sprintf("%.0f×", ratio)
}
