package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/hdmfgen/hdmfgen/internal/downstream"
	"github.com/hdmfgen/hdmfgen/internal/testenv"
)

func TestConvertKeepsEveryCorpusFile(t *testing.T) {
	files, dir := corpusFiles(t), t.TempDir()
	convert := func(args ...string) {
		if got := run(t, append([]string{"convert"}, args...)...); got.status != exitOK {
			t.Fatalf("convert %q: %s", args, got.stderr)
		}
	}
	var pairs [][]any
	for i, f := range files {
		name := filepath.Join(dir, fmt.Sprint(i))
		convert(f.File, name+".nwb")
		if f.Format != "hdf5" {
			expectSame(t, f.File, name+".nwb")
			if v := verdicts(t, name+".nwb")[0]; !v.Valid {
				t.Errorf("%s as HDF5: %+v", f.File, v)
			}
			continue
		}
		pairs = append(pairs, []any{f.File, name + ".nwb", false})
		for _, format := range []string{"2", "3"} {
			convert("--zarr-format", format, f.File, name+"v"+format+".zarr")
			convert(name+"v"+format+".zarr", name+"v"+format+".nwb")
			expectSame(t, f.File, name+"v"+format+map[string]string{"2": ".nwb", "3": ".zarr"}[format])
			pairs = append(pairs, []any{f.File, name + "v" + format + ".nwb", true})
		}
	}
	listing, _ := json.Marshal(pairs)
	if err := os.WriteFile(filepath.Join(dir, "pairs.json"), listing, 0o600); err != nil {
		t.Fatal(err)
	}
	got := testenv.Python(t, "testdata/same_pairs.py", testenv.Shared(t, "oracle", "same.py"), filepath.Join(dir, "pairs.json"))
	if got != fmt.Sprintln(len(pairs), "compared") {
		t.Error(got)
	}
}

func TestConvertKeepsStorageAndLinks(t *testing.T) {
	inDataFolder(t)
	listing := func(file string) string { return expectRun(t, "ls -a --format json "+file, exitOK).stdout }
	for _, c := range [][]string{{"odd.h5", "copy.h5"}, {"filter.nwb", "copy.nwb"}, {"cycle.nwb", "cycle2.nwb"}} {
		expectRun(t, "convert "+c[0]+" "+c[1], exitOK)
		if want, got := listing(c[0]), listing(c[1]); got != want {
			t.Errorf("%s became\n%s\nfrom\n%s", c[0], got, want)
		}
	}
	expectRun(t, "convert --compress zstd:5 clean.nwb z.nwb", exitOK)
	expectRun(t, "ls z.nwb acquisition/raw/data", exitOK, "zstd")
	expectRun(t, "convert --compress zstd:5 clean.nwb z.zarr", exitOK)
	expectRun(t, "ls z.zarr acquisition/raw/data", exitOK, "zstd 5, shuffle, chunks (500, 4)")
	expectRun(t, "convert z.zarr back.nwb", exitOK)
	expectRun(t, "ls back.nwb acquisition/raw/data", exitOK, "gzip")
	expectRun(t, "convert --compress none back.nwb plain.nwb", exitOK)
	expectRun(t, "ls plain.nwb acquisition/raw/data", exitOK, "15.6 KiB, chunks (500, 4)")
	expectRun(t, "convert --force --compress gzip:9 plain.nwb back.nwb", exitOK)
	expectRun(t, "ls back.nwb acquisition/raw/data", exitOK, "gzip 9, shuffle")
	got := testenv.Python(t, "-W", "error", "-c", `
import h5py, numpy, pynwb
with pynwb.NWBHDF5IO("back.nwb") as io:
    print(pynwb.validate(io=io), (io.read().acquisition["raw"].data[:].ravel() == numpy.arange(8000)).all())
with h5py.File("copy.h5") as f:
    print(f["lzf"][:].sum(), f["grow"].fillvalue, f["group/self"] == f["group"])`)
	if got != "[] True\n0.0 3.0 True\n" {
		t.Errorf("Python got %s", got)
	}
}

// The files have a user block, attributes over 64 KiB, text behind LZF, and an
// array of 10 TB with three chunks.
func TestConvertKeepsUnusualFiles(t *testing.T) {
	needPeers(t)
	script, _ := filepath.Abs("testdata/unusual_files.py")
	t.Chdir(t.TempDir())
	testenv.Python(t, script, "write", ".")
	for _, name := range []string{"unusual", "sparse"} {
		for _, line := range []string{
			"N.h5 N-copy.h5", "--zarr-format 2 N.h5 N2.zarr", "N2.zarr N3.zarr", "N3.zarr N-back.h5", "--compress gzip:1 N.h5 N-packed.h5",
		} {
			expectRun(t, "convert "+strings.ReplaceAll(line, "N", name), exitOK)
		}
	}
	if got := testenv.Python(t, script, "check", ".", "-copy.h5", "-back.h5", "-packed.h5"); strings.Count(got, "checked") != 3 {
		t.Error(got)
	}
}

func TestConvertKeepsJSONAttributes(t *testing.T) {
	t.Chdir(t.TempDir())
	const attrs = `{"huge":1180591620717411303424,"mixed":[1,"a"],"object":{"a":[null,1.5]},"ragged":[[1],[1,2]],"text":"{}"}`
	if err := os.CopyFS("a.zarr", fstest.MapFS{".zgroup": {Data: []byte(`{"zarr_format":2}`)}, ".zattrs": {Data: []byte(attrs)}}); err != nil {
		t.Fatal(err)
	}
	expectRun(t, "convert a.zarr b.zarr", exitOK)
	expectRun(t, "convert --zarr-format 2 b.zarr c.zarr", exitOK)
	if got, err := os.ReadFile("c.zarr/.zattrs"); string(got) != attrs {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestConvertStockZarrOpensInPyNWB(t *testing.T) {
	needPeers(t)
	out := filepath.Join(t.TempDir(), "out.nwb")
	if got := run(t, "convert", testenv.Shared(t, "corpus", "files", "hdmf-zarr", "ecephys_tutorial.nwb.zarr"), out); got.status != exitOK {
		t.Fatal(got.stderr)
	}
	got := testenv.Python(t, "-c", `
import pynwb, sys
with pynwb.NWBHDF5IO(sys.argv[1]) as io:
    nwb = io.read()
    print(len(nwb.units), nwb.electrodes[0].group.item().name, pynwb.validate(path=sys.argv[1]))`, out)
	if got != "10 shank0 []\n" {
		t.Errorf("PyNWB got %s", got)
	}
}

func TestConvertLeavesNothingWhenItFails(t *testing.T) {
	inDataFolder(t)
	expectRun(t, "convert clean.nwb old.zarr", exitOK)
	before := snapshot(t, ".")
	expectRun(t, "convert clean.nwb odd.h5", exitFault, "odd.h5 exists; pass --force")
	expectRun(t, "convert clean.nwb old.zarr", exitFault, "pass --force")
	expectRun(t, "convert -f clean.nwb ./clean.nwb", exitUsage, "the same")
	expectRun(t, "convert old.zarr old.zarr/in.nwb", exitUsage, "inside")
	expectRun(t, "convert -f old.zarr/units old.zarr", exitUsage, "inside")
	expectRun(t, "convert -f clean.nwb old.zarr/identifier", exitUsage, "inside a Zarr store")
	expectRun(t, "convert clean.nwb no/folder.nwb", exitFault, "no/folder.nwb")
	expectRun(t, "convert --zarr-format 2 clean.nwb new.nwb", exitUsage, ".zarr")
	expectRun(t, "convert --zarr-format 4 clean.nwb new.zarr", exitUsage, "2, 3")
	expectRun(t, "convert --compress gzip:10 clean.nwb new.nwb", exitUsage, "1 to 9")
	expectRun(t, "convert filter.nwb new.zarr", exitFault, "/acquisition/speed/data", "filter number 300")
	expectRun(t, "convert -f damaged.nwb old.zarr", exitFault, "chunk at [500 0]")
	expectRun(t, "convert -f --compress none damaged.nwb odd.h5", exitFault, "chunk at [500 0]")

	// The server cancels the copy once it is asked for bulk data.
	for _, destination := range []string{"new.nwb", "new.zarr", "odd.h5"} {
		ctx, cancel := context.WithCancel(t.Context())
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if strings.Contains(r.URL.Path, "/raw/data/c/") {
				cancel()
			}
			http.FileServer(http.Dir(".")).ServeHTTP(w, r)
		}))
		var stderr strings.Builder
		status := Run(ctx, []string{"convert", "-f", server.URL + "/old.zarr", destination}, nil, io.Discard, &stderr)
		server.Close()
		cancel()
		if status != exitFault || !strings.Contains(stderr.String(), "interrupted") {
			t.Errorf("cancelled copy to %s: status %d, %s", destination, status, &stderr)
		}
	}
	expectUnchanged(t, before)
}

func TestConvertOnAFullOrReadOnlyDisk(t *testing.T) {
	inDataFolder(t)
	dir, _ := os.Getwd()
	sh, before := downstream.Module(t), snapshot(t, ".")
	sh.Run("cd '" + dir + "'")
	// A limit on the size of files fails a write midway, as a full disk does.
	for _, line := range []string{"convert clean.nwb new.nwb", "convert -f clean.nwb odd.h5", "convert clean.nwb new.zarr", "cat -o out clean.nwb acquisition/raw/data"} {
		if out, status := sh.Try("(ulimit -f 16; hdmfgen " + line + ")"); status != exitFault || !strings.Contains(strings.ToLower(out), "file too large") {
			t.Errorf("%s: status %d, %s", line, status, out)
		}
	}
	if _, err := os.Stat("/dev/full"); err == nil {
		for _, line := range []string{"cat odd.h5 blob", "ls odd.h5", "validate clean.nwb", "validate --format json clean.nwb"} {
			if out, status := sh.Try("hdmfgen " + line + " >/dev/full"); status != exitFault || !strings.Contains(out, "no space left") {
				t.Errorf("%s: status %d, %s", line, status, out)
			}
		}
	}
	sh.Run("chmod a-w clean.nwb")
	expectRun(t, "validate clean.nwb", exitOK)
	expectRun(t, "convert -f odd.h5 clean.nwb", exitFault, "clean.nwb is read-only")
	expectRun(t, "cat -f -o clean.nwb odd.h5 blob", exitFault, "clean.nwb is read-only")
	expectUnchanged(t, before)
}

func TestProgressBarNeedsATerminal(t *testing.T) {
	for width, want := range map[int]string{0: "", 80: "\r[#####---------------]  25%  1.0 MiB of 4.0 MiB  ", 12: "\r 25%  1.0 M\r           \r"} {
		var out strings.Builder
		bar := newProgressBar(&out, width)
		bar.start, bar.last = bar.start.Add(-time.Second), bar.last.Add(-time.Second)
		bar.show(1<<20, 4<<20)
		bar.clear()
		if got := out.String(); !strings.HasPrefix(got, want) || (got == "") != (want == "") {
			t.Errorf("width %d: got %q, want %q", width, got, want)
		}
	}
}
