package agreement

import (
	"encoding/json"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/testenv"
	"github.com/hdmfgen/hdmfgen/runtime/check/pynwb"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/hdf5"
	"github.com/hdmfgen/hdmfgen/spec/validate"
)

var wholeCorpus = flag.Bool("corpus", false, "ask PyNWB about every file of the corpus, and not one for each version of NWB")

// corpusFiles returns the NWB files in HDF5, and which of them to show to PyNWB.
func corpusFiles(t *testing.T) (paths []string, asked map[string]bool) {
	var index struct {
		Files []struct{ File, Format string }
	}
	if err := json.Unmarshal(must(os.ReadFile(testenv.Shared(t, "corpus", "index.json"))), &index); err != nil {
		t.Fatal(err)
	}
	asked, seen := map[string]bool{}, map[string]bool{}
	for _, entry := range index.Files {
		if entry.Format != "hdf5" {
			continue
		}
		path := testenv.Shared(t, "corpus", entry.File)
		f := must(hdf5.File(path).Open(ctx))
		if must(f.Node(ctx, "/")).Text("neurodata_type") != "" {
			version := must(filetree.SchemaVersions(ctx, f))["core"]
			paths, asked[path] = append(paths, path), *wholeCorpus || !seen[version] || strings.HasSuffix(path, "/1.0.3_nwbfile.nwb")
			seen[version] = true
		}
		_ = f.Close()
	}
	return paths, asked
}

// What validate says of others' files for PyNWB's sake must be true.
func TestFindingsInTheCorpusAreTrue(t *testing.T) {
	all, _ := corpusFiles(t)
	var paths []string
	var reports []*validate.Report
	for _, path := range all {
		report, err := validate.File(ctx, hdf5.File(path), validate.Options{})
		if errors.Is(err, validate.ErrNoSchema) {
			continue
		}
		if *wholeCorpus || slices.ContainsFunc(must(report, err).Findings, func(f validate.Finding) bool { return strings.Contains(f.Rule, "pynwb") }) {
			paths, reports = append(paths, path), append(reports, report)
		}
	}
	for i, v := range verdicts(t, false, paths) {
		complaints := map[string][]string{pynwb.Unopened: v.Unopened, pynwb.Invalid: v.Invalid, pynwb.Hidden: v.Hidden, pynwb.Warns: v.Warnings}
		for _, f := range reports[i].Findings {
			if said, ours := complaints[f.Rule]; ours && len(said)+len(v.Unopened) == 0 {
				t.Errorf("%s: PyNWB does not bear out %v", paths[i], f)
			} else if ours {
				t.Logf("%s: %v", filepath.Base(paths[i]), f)
			}
		}
		if len(v.Unopened) > 0 && reports[i].Valid() {
			t.Errorf("%s is valid, and PyNWB says %q", paths[i], v.Unopened)
		}
	}
}
