package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// repeat returns the median of several runs.
func (b *bench) repeat(run func() (outcome, error)) (outcome, error) {
	all := make([]outcome, b.runs)
	for i := range all {
		var err error
		if all[i], err = run(); err != nil {
			return outcome{}, err
		}
	}
	return median(all), nil
}

// afresh runs our worker with its file removed first.
func (b *bench) afresh(task, file string) (outcome, error) {
	if err := b.remove(file); err != nil {
		return outcome{}, err
	}
	return b.task(ours, task, file)
}

// reportPlain sets the uncompressed workloads against a plain file.
func reportPlain(results []result) {
	header := "\n| Workload | A plain file | Our time to that |\n|---|--:|--:|\n"
	for _, r := range results {
		if r.plain != "" {
			fmt.Printf("%s| %s | %s | %.2f |\n", header, r.title, duration(r.floor.Seconds), r.sides[ours].Seconds/r.floor.Seconds)
			header = ""
		}
	}
}

func (b *bench) reportMemory() error {
	if !b.only.MatchString("streaming") {
		return nil
	}
	fmt.Print("\n| Streaming, one run | Time | Peak memory |\n|---|--:|--:|\n")
	var err error
	row := func(title string, run func() (outcome, error)) (o outcome) {
		if err == nil {
			if o, err = run(); err == nil {
				fmt.Printf("| %s | %s | %d MiB |\n", title, duration(o.Seconds), o.peak>>20)
			}
		}
		return o
	}
	in := row("A blob of 4.5 GiB in", func() (outcome, error) { return b.task(ours, "stream-in", "huge.nwb") })
	out := row("And out", func() (outcome, error) { return b.task(ours, "stream-out", "huge.nwb") })
	for _, copied := range []string{"copy.nwb", "copy.zarr"} {
		row("convert that file to "+filepath.Ext(copied), func() (outcome, error) {
			return execute(b.hdmfgen, "convert", filepath.Join(b.dir, "huge.nwb"), filepath.Join(b.dir, copied))
		})
		var again outcome
		if err == nil {
			again, err = b.task(ours, "stream-out", copied)
		}
		err = errors.Join(err, agree([]outcome{in, out, again}), b.remove(copied))
	}
	return errors.Join(err, b.remove("huge.nwb"))
}

func (b *bench) reportGrowth() error {
	if !b.only.MatchString("growth") {
		return nil
	}
	fmt.Print("\n| Ten times the size | Time | Growth | Peak memory | Growth |\n|---|--:|--:|--:|--:|\n")
	for _, g := range []struct {
		title string
		run   func(size string) (outcome, error)
	}{
		{"Write 20,000 series", func(size string) (outcome, error) { return b.afresh("write-series"+size, "series"+size) }},
		{"Read all their metadata", func(size string) (outcome, error) { return b.task(ours, "read-metadata", "series"+size) }},
		{"Open and read one", func(size string) (outcome, error) { return b.task(ours, "read-one", "series"+size) }},
		{"validate that file", func(size string) (outcome, error) {
			return execute(b.hdmfgen, "validate", filepath.Join(b.dir, "series"+size))
		}},
		{"Append and write 200,000 trials", func(size string) (outcome, error) { return b.afresh("write-trials"+size, "trials") }},
		{"generate 1,000 types", b.generateMany},
	} {
		small, err1 := b.repeat(func() (outcome, error) { return g.run("") })
		large, err2 := b.repeat(func() (outcome, error) { return g.run(tenfold) })
		if err := errors.Join(err1, err2); err != nil {
			return err
		}
		fmt.Printf("| %s | %s | %s | %d MiB | %s |\n", g.title, duration(large.Seconds), times(large.Seconds/small.Seconds),
			large.peak>>20, times(float64(large.peak)/float64(small.peak)))
	}
	compiled, err := b.repeat(compileBindings)
	if err == nil {
		fmt.Printf("\nNWB's bindings compile in %s with the runtime cached.\n", duration(compiled.Seconds))
	}
	return err
}

// generateMany generates a schema of 100 types, or of ten times that.
func (b *bench) generateMany(size string) (outcome, error) {
	count, schema := 100, []byte("groups:\n- {data_type_def: T0, doc: The root.}\n")
	if size == tenfold {
		count *= 10
	}
	for i := 1; i < count; i++ {
		schema = fmt.Appendf(schema, `- data_type_def: T%[1]d
  data_type_inc: T%[2]d
  doc: A type.
  attributes:
  - {name: label%[1]d, dtype: text, doc: Text.}
  datasets:
  - {name: data%[1]d, dtype: float32, shape: [null], doc: Numbers.}
  links:
  - {name: other%[1]d, target_type: T%[3]d, quantity: '?', doc: A link.}
`, i, i/8, i-1)
	}
	path := filepath.Join(b.dir, "many.yaml")
	if err := errors.Join(os.WriteFile(path, schema, 0o666), b.remove("many")); err != nil {
		return outcome{}, err
	}
	return execute(b.hdmfgen, "generate", "-o", filepath.Join(b.dir, "many"), path)
}

// compileBindings compiles core and hdmf-common, which it imports, under a flag that no
// earlier build had, so that only they miss the cache. The tests' extensions are left out.
func compileBindings() (outcome, error) {
	const gen = "github.com/hdmfgen/hdmfgen/internal/nwb/gen"
	return execute("go", "build", fmt.Sprintf("-gcflags=%s/...=-D=%d", gen, time.Now().UnixNano()), gen+"/core")
}
