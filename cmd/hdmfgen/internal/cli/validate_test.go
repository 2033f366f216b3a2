package cli

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/testenv"
)

func TestValidateCommand(t *testing.T) {
	inDataFolder(t)
	expectRun(t, "validate --strict --read-all clean.nwb linked.nwb", exitOK, "clean.nwb: valid (core 2.9.0, ", "linked.nwb: valid (")
	got := expectRun(t, "validate faulty.nwb clean.nwb", exitFault,
		`faulty.nwb:/acquisition/raw/data@unit: error: is "amps", but the schema fixes it at "volts" [fixed-value]`,
		"/acquisition/speed@namespace: error:", "/units/electrodes: error: element 2: position 4 is outside",
		"/units/spike_times_index: error: element 1: the index runs backwards, from 3 to 2 [index]",
		`/general/\x1b[2J: warning:`, "faulty.nwb: not valid, 4 errors, 1 warning", "clean.nwb: valid")
	if strings.Contains(got.stdout, "\x1b") {
		t.Error("a name reached the terminal as an escape")
	}
	expectRun(t, "validate extra.nwb", exitOK, "/general@mood: warning:", "valid, 1 warning")
	expectRun(t, "validate --strict extra.nwb", exitFault, "not valid, 1 warning")
	expectRun(t, "validate cycle.nwb", exitFault, "/analysis/b -> /analysis/a -> /analysis/b [link-cycle]")
	expectRun(t, "validate filter.nwb", exitFault, "filter number 300", "[unreadable]")
	expectRun(t, "validate unlinked.nwb", exitFault, "gone.nwb", "[external-link]")
	expectRun(t, "validate damaged.nwb", exitOK)
	expectRun(t, "validate --read-all damaged.nwb", exitFault, "/acquisition/raw/data: error: cannot be read: chunk at [500 0]")
	expectRun(t, "validate lost-source.nwb", exitFault, "nwb.base", "[schema]", "not valid, 1 error (")
	expectRun(t, "validate -I clean.nwb lost-source.nwb bare.nwb", exitOK)
	expectRun(t, "validate bare.nwb", exitFault, "caches no schema; pass -I")
	expectRun(t, "validate -I nowhere.yaml clean.nwb", exitFault, "nowhere.yaml")
	expectRun(t, "validate --format xml clean.nwb", exitUsage, "text, json")
}

func verdicts(t *testing.T, args ...string) (all []verdict) {
	t.Helper()
	got := run(t, append([]string{"validate", "--format", "json"}, args...)...)
	if err := json.Unmarshal([]byte(got.stdout), &all); err != nil || strings.Contains(got.stdout, "\x1b") {
		t.Fatalf("%v: %+v", err, got)
	}
	return all
}

func TestValidMeansThatPyNWBReadsIt(t *testing.T) {
	script, _ := filepath.Abs("testdata/unreadable_files.py")
	inDataFolder(t)
	words := strings.Fields(testenv.Python(t, script))
	if len(words) == 0 {
		t.Fatal("no files were made")
	}
	for c := range slices.Chunk(words, 3) {
		file, place := c[0], c[1]
		if c[2] != "fails" {
			t.Errorf("PyNWB reads %s, with its change at %s", file, place)
		}
		expectRun(t, "validate "+file, exitFault, file+":"+place+": error:")
	}
}

func TestValidateFindsTheSameInEveryFormat(t *testing.T) {
	inDataFolder(t)
	expectRun(t, "convert faulty.nwb v3.zarr", exitOK)
	expectRun(t, "convert --zarr-format 2 faulty.nwb v2.zarr", exitOK)
	server := httptest.NewServer(http.FileServer(http.Dir(".")))
	defer server.Close()
	all := verdicts(t, "faulty.nwb", "v3.zarr", "v2.zarr", server.URL+"/v3.zarr?token=secret", server.URL+"/v2.zarr", "gone.nwb")
	for _, v := range all[:5] {
		if v.Valid || len(v.Findings) != 5 || !slices.Equal(v.Findings, all[0].Findings) || strings.Contains(v.File, "secret") {
			t.Errorf("got %+v, want the findings of %+v", v, all[0])
		}
	}
	if gone := all[5]; gone.Valid || gone.Error == "" {
		t.Errorf("got %+v", gone)
	}
}

// corpusFile is an entry of the corpus's index.
type corpusFile struct {
	File, Format string
	Cached       bool `json:"has_cached_specs"`
	Validator    struct {
		Status string
		Errors []string
	}
}

func corpusFiles(t *testing.T) []corpusFile {
	t.Helper()
	needPeers(t)
	var index struct{ Files []corpusFile }
	content, err := os.ReadFile(testenv.Shared(t, "corpus", "index.json"))
	if err == nil {
		err = json.Unmarshal(content, &index)
	}
	if err != nil || len(index.Files) == 0 {
		t.Fatal("no files in the index: ", err)
	}
	for i, f := range index.Files {
		index.Files[i].File = testenv.Shared(t, "corpus", f.File)
	}
	return index.Files
}

func TestValidateAgreesWithPyNWBOnTheCorpus(t *testing.T) {
	files := corpusFiles(t)
	pynwb := strings.TrimSpace(testenv.Python(t, "-c", "import importlib.util as u; print(u.find_spec('pynwb').submodule_search_locations[0])"))
	location := regexp.MustCompile(`\(([^()]*)\): `)
	for _, f := range files {
		args := []string{f.File}
		if !f.Cached {
			args = append(args, "-I", pynwb)
		}
		v := verdicts(t, args...)[0]
		if v.Error != "" {
			t.Errorf("%s has no verdict: %s", f.File, v.Error)
		}
		for _, theirs := range f.Validator.Errors {
			path := "/" + location.FindStringSubmatch(theirs)[1]
			found := slices.ContainsFunc(v.Findings, func(ours verdictFinding) bool {
				return ours.Severity == "error" && (ours.Path == path || strings.Contains(theirs, "missing") && strings.HasPrefix(ours.Path, path+"/"))
			})
			// ASCII text marked as UTF-8 is no fault: writers mark it as they please.
			if !found && !strings.Contains(theirs, "expected 'ascii', got 'utf'") {
				t.Errorf("%s: missed %s", f.File, theirs)
			}
		}
		// PyNWB checks no fixed value, and gives old tables their newer types as it reads them.
		for _, ours := range v.Findings {
			known := !f.Cached && (ours.Rule == "fixed-value" || ours.Rule == "type" && strings.HasSuffix(ours.Message, "of type DynamicTable"))
			if ours.Severity == "error" && (f.Validator.Status == "valid" || f.Format != "hdf5") && !known {
				t.Errorf("%s: PyNWB does not find %+v", f.File, ours)
			}
		}
	}
}
