package agreement

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/nwb/gen/core"
	"github.com/hdmfgen/hdmfgen/internal/nwb/gen/hdmfcommon"
	"github.com/hdmfgen/hdmfgen/internal/nwb/gen/more/ndxawkward"
	"github.com/hdmfgen/hdmfgen/internal/testenv"
	"github.com/hdmfgen/hdmfgen/runtime/check"
	"github.com/hdmfgen/hdmfgen/runtime/check/pynwb"
	"github.com/hdmfgen/hdmfgen/runtime/hdf5"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/table"
	"github.com/hdmfgen/hdmfgen/spec/validate"
)

// findings sums up what validate says of a file.
func findings(path string) string {
	var list []string
	for _, f := range must(validate.File(ctx, hdf5.File(path), validate.Options{})).Findings {
		list = append(list, strings.TrimSuffix(f.Path+"@"+f.Attr, "@")+" "+f.Severity()+" "+f.Rule)
	}
	return strings.Join(list, ", ")
}

func open(t *testing.T, path string) *core.NWBFile {
	f := must(hdmf.Open(ctx, hdf5.File(path), core.Namespace()))
	t.Cleanup(func() { _ = f.Close() })
	return must(hdmf.Get[*core.NWBFile](ctx, f, "/"))
}

// isAbout reports whether err lists a problem of that rule.
func isAbout(err error, rule string) bool {
	problems, _ := errors.AsType[hdmf.Problems](err)
	return slices.ContainsFunc(problems, func(p hdmf.Problem) bool { return p.Rule == rule })
}

func TestFaultsOfOtherWriters(t *testing.T) {
	dir := t.TempDir()
	testenv.Python(t, "testdata/faults.py", dir)
	for name, want := range map[string]string{
		"sound":           "",
		"object-id":       "/acquisition/b@object_id error object-id",
		"row-id":          "/general/extracellular_ephys/electrodes/id warning row-id",
		"count-first":     "/intervals/trials/timeseries error stock-pynwb",
		"reference-first": "/intervals/trials/timeseries error stock-pynwb",
		"offset-of-a-day": "/session_start_time error stock-pynwb",
		"ragged-labels":   "/units/cues_index error stock-pynwb",
		"year-0":          "/session_start_time error stock-pynwb",
		"unsigned":        "/general/count warning unknown, /general/count error stock-pynwb",
		"offset":          "/session_start_time error stock-pynwb",
	} {
		if got := findings(filepath.Join(dir, name)); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
	sound := filepath.Join(dir, "sound")

	t.Run("a rewrite carries them over", func(t *testing.T) {
		for _, name := range []string{"count-first", "row-id", "ragged-labels"} {
			from, to := filepath.Join(dir, name), filepath.Join(t.TempDir(), name)
			if err := hdmf.Write(ctx, hdf5.File(to), open(t, from)); err != nil || findings(to) != findings(from) {
				t.Errorf("%s: %v", name, err)
			}
		}
	})
	t.Run("a series from a copy of the file gets a new id", func(t *testing.T) {
		file, path := open(t, sound), filepath.Join(t.TempDir(), "merged")
		file.Acquisition.Put("b", must(open(t, filepath.Join(dir, "row-id")).Acquisition.Get(ctx, "a")))
		if err := hdmf.Write(ctx, hdf5.File(path), file, hdmf.Strict()); err != nil || findings(path) != "" {
			t.Fatal(err, findings(path))
		}
		if v := verdicts(t, true, []string{path})[0]; !slices.Contains(v.Objects, "/acquisition/b") {
			t.Errorf("PyNWB says %+v", v)
		}
	})
	t.Run("a repeated row id", func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "copy")
		if err := os.WriteFile(path, must(os.ReadFile(sound)), 0o666); err != nil {
			t.Fatal(err)
		}
		f := must(hdmf.Update(ctx, hdf5.File(path), core.Namespace(), hdmf.Strict()))
		file := must(hdmf.Get[*core.NWBFile](ctx, f, "/"))
		row := core.ElectrodesTableRow{Location: "CA1", Group: must(file.GeneralExtracellularEphys.Get(ctx, "shank")), GroupName: new("shank")}
		row.ID = new(int64(1))
		if err := errors.Join(table.Append(ctx, file.GeneralExtracellularEphysElectrodes, row), f.Close()); err == nil {
			t.Error("it was appended in silence")
		}
	})
}

func TestUnlistedColumnIsRefused(t *testing.T) {
	s := newSample()
	add[*core.TimeIntervals](s).Items.Put("score", loose[*hdmfcommon.VectorData](s))
	if err := hdmf.Write(ctx, hdf5.File(filepath.Join(t.TempDir(), "a.nwb")), s.NWBFile); !isAbout(err, check.ColNames) {
		t.Errorf("got %v", err)
	}
}

func TestAnAttributeAndADatasetOfOneNameAreRefused(t *testing.T) {
	s, tr := newSample(), &trial{t: t, dir: t.TempDir()}
	add[*ndxawkward.Twin](s, "@level", "level")
	if found, err := tr.write("twins", s.NWBFile); err != nil || !isAbout(found, pynwb.Unopened) {
		t.Errorf("got %v and %v", found, err)
	}
	tr.judge()
}

func TestWhatPyNWBOnlyLeavesOutIsAWarningOnceStored(t *testing.T) {
	s, path := newSample(), filepath.Join(t.TempDir(), "a.nwb")
	s.Acquisition.Put("a", loose[*core.SpatialSeries](s, "data@continuity"))
	if err := hdmf.Write(ctx, hdf5.File(path), s.NWBFile, hdmf.Allow(pynwb.Unopened)); !isAbout(err, pynwb.Hidden) {
		t.Errorf("got %v", err)
	}
	if err := hdmf.Write(ctx, hdf5.File(path), s.NWBFile, hdmf.Allow(pynwb.Hidden)); err != nil {
		t.Fatal(err)
	}
	if got := findings(path); got != "/acquisition/a/data@continuity warning pynwb-hidden" {
		t.Errorf("got %q", got)
	}
}

func TestPlainBinaryCountsAsInsisting(t *testing.T) {
	for _, form := range []hdmf.BinaryForm{hdmf.PlainOpaque, hdmf.ScalarOpaque} {
		s := newSample()
		add[*core.ScratchData](s).Values = hdmf.NewBlobAt(strings.NewReader("ab"), 2)
		if err := hdmf.Write(ctx, hdf5.File(filepath.Join(t.TempDir(), "a.nwb")), s.NWBFile, hdmf.BinaryAs(form), hdmf.Strict()); err != nil {
			t.Errorf("%v: %v", form, err)
		}
	}
}
