package agreement

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/nwb/gen/core"
	"github.com/hdmfgen/hdmfgen/internal/testenv"
	"github.com/hdmfgen/hdmfgen/runtime/check/pynwb"
	"github.com/hdmfgen/hdmfgen/runtime/hdf5"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
)

// must panics on an error, which fails the test with a trace to the call.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// verdict is what PyNWB makes of a file. Each list has its complaints.
type verdict struct {
	Unopened, Invalid, Hidden, Warnings []string
	// Objects has the paths of the typed objects that it shows.
	Objects []string
}

// verdicts asks one Python process about all the files. With shared set, files
// with the same extension have one schema, which is loaded once.
func verdicts(t *testing.T, shared bool, paths []string) (all []verdict) {
	t.Helper()
	if len(paths) == 0 {
		return nil
	}
	request := filepath.Join(t.TempDir(), "request.json")
	if err := os.WriteFile(request, must(json.Marshal(map[string]any{"shared": shared, "paths": paths})), 0o666); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal([]byte(testenv.Python(t, "testdata/verdicts.py", request)), &all); err != nil || len(all) != len(paths) {
		t.Fatalf("%d verdicts on %d files: %v", len(all), len(paths), err)
	}
	return all
}

// trial writes files, and compares what the writes said with what PyNWB says.
type trial struct {
	t       *testing.T
	dir     string
	written []written
	// invalid counts the files that the schema itself forbids.
	invalid int
}

type written struct {
	name, path string
	// problems are those that a write reports for PyNWB's sake.
	problems hdmf.Problems
}

var refusals = []string{pynwb.Unopened, pynwb.Invalid, pynwb.Hidden}

// write stores file, insisting if it is refused for PyNWB's sake. It returns
// the findings of those rules, or an error if the file has other faults.
func (tr *trial) write(name string, file *core.NWBFile) (hdmf.Problems, error) {
	ctx := tr.t.Context()
	w := written{name: name, path: filepath.Join(tr.dir, fmt.Sprint(len(tr.written), ".nwb"))}
	w.problems = slices.DeleteFunc(must(hdmf.Validate(ctx, file)), func(p hdmf.Problem) bool { return !strings.Contains(p.Rule, "pynwb") })
	err := hdmf.Write(ctx, hdf5.File(w.path), file)
	_, refused := errors.AsType[hdmf.Problems](err)
	if refused {
		err = hdmf.Write(ctx, hdf5.File(w.path), file, hdmf.Allow(refusals...))
	}
	if err != nil {
		tr.invalid++
		return nil, err
	}
	if refused != slices.ContainsFunc(w.problems, func(p hdmf.Problem) bool { return !p.Warning }) {
		tr.t.Errorf("%s: refused is %v, but Validate found %v", name, refused, w.problems)
	}
	tr.written = append(tr.written, w)
	return w.problems, nil
}

// judge wants PyNWB to fail in the way that each refusal said, and on no other file.
func (tr *trial) judge() {
	paths, counts := make([]string, len(tr.written)), map[string]int{}
	for i, w := range tr.written {
		paths[i] = w.path
	}
	for i, v := range verdicts(tr.t, true, paths) {
		w, outcome := tr.written[i], "shown in full"
		for _, c := range []struct {
			rule       string
			complaints []string
		}{{pynwb.Unopened, v.Unopened}, {pynwb.Invalid, v.Invalid}, {pynwb.Hidden, v.Hidden}, {pynwb.Warns, v.Warnings}} {
			found := slices.ContainsFunc(w.problems, func(p hdmf.Problem) bool { return p.Rule == c.rule })
			// Some warnings, such as those of deprecation, have no rule.
			if found != (len(c.complaints) > 0) && (found || c.rule != pynwb.Warns) {
				tr.t.Errorf("%s: %s: found %q, and PyNWB says %q", w.name, c.rule, w.problems.Error(), c.complaints)
			}
			if found && c.rule != pynwb.Warns && outcome == "shown in full" {
				outcome = "refused as " + c.rule
			}
			if len(v.Unopened) > 0 {
				break
			}
		}
		counts[outcome]++
	}
	tr.t.Logf("%d files: %v; %d more break the schema itself", len(paths), counts, tr.invalid)
}
