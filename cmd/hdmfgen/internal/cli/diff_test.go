package cli

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/hdmfgen/hdmfgen/cmd/hdmfgen/internal/diff"
	"github.com/hdmfgen/hdmfgen/internal/testenv"
)

var edits = flag.Int("edits", 39, "how many seeded edits diff must find")

func expectSame(t *testing.T, a, b string) {
	t.Helper()
	if got := run(t, "diff", a, b); got != (result{}) {
		t.Errorf("diff %s %s: %+v", a, b, got)
	}
}

func TestDiffFindsEachSingleEdit(t *testing.T) {
	script, _ := filepath.Abs("testdata/single_edits.py")
	inDataFolder(t)
	expectRun(t, "convert clean.nwb clean.zarr", exitOK)
	lines := strings.Split(strings.TrimSpace(testenv.Python(t, script, "clean.nwb", "1", fmt.Sprint(*edits))), "\n")
	if len(lines) != *edits {
		t.Fatalf("the edits are %q", lines)
	}
	for _, line := range lines {
		edited, want, _ := strings.Cut(line, "\t")
		for _, original := range []string{"clean.nwb", "clean.zarr"} {
			var found []diff.Difference
			mustSucceed(t, json.Unmarshal([]byte(expectRun(t, "diff --format json "+original+" "+edited, exitFault).stdout), &found))
			if len(found) != 1 || strings.TrimSuffix(found[0].Path+"@"+found[0].Attribute, "@")+"\t"+found[0].Kind != want {
				t.Errorf("%s against %s: got %+v", line, original, found)
			}
		}
	}
}

func TestDiffReports(t *testing.T) {
	inDataFolder(t)
	const faults = `/acquisition/raw/data@unit: "volts" != "amps"
/acquisition/speed@namespace: only in clean.nwb
/general/\x1b[2J: only in faulty.nwb
/units/electrodes: element [2]: 3 != 4
/units/spike_times_index: element [0]: 2 != 3
`
	if got := expectRun(t, "diff clean.nwb faulty.nwb", exitFault); got.stdout != faults || got.stderr != "" {
		t.Errorf("got %+v", got)
	}
	expectRun(t, "diff clean.nwb faulty.nwb --ignore units/ --ignore @namespace --ignore /*/raw/data@un* --ignore /general/*", exitOK)
	expectRun(t, "diff clean.nwb faulty.nwb --ignore units --ignore /acquisition@unit", exitFault, "data@unit")
	expectRun(t, "diff clean.nwb linked.nwb", exitFault, `data: a dataset != a link to "/acquisition/speed/data" in "clean.nwb"`)
	expectRun(t, "diff linked.nwb unlinked.nwb", exitFault, `"clean.nwb" != a link to`)
	expectRun(t, "diff damaged.nwb damaged.nwb", exitFault, "/acquisition/raw/data: cannot be compared: ", "chunk at [500 0]")
	expectRun(t, "diff filter.nwb filter.nwb", exitFault, "filter number 300")
	expectRun(t, "diff clean.nwb gone.nwb", exitFault, "gone.nwb")
	expectRun(t, "diff clean.nwb", exitUsage, "2 arg")
	expectRun(t, "diff --ignore= clean.nwb clean.nwb", exitUsage, "--ignore needs")
	if got := expectRun(t, "diff --format json cycle.nwb cycle.nwb", exitOK); got.stdout != "[]\n" {
		t.Errorf("got %+v", got)
	}
	expectRun(t, "convert clean.nwb clean.zarr", exitOK)
	expectSame(t, serveWithoutListings(t)+"/clean.nwb", serveWithoutListings(t)+"/clean.zarr")
}

func TestDiffPassesOverHowThingsAreStored(t *testing.T) {
	needPeers(t)
	t.Chdir(t.TempDir())
	testenv.Python(t, "-c", `
import h5py, numpy as np
for name, order in ("a", "<"), ("b", ">"), ("c", ">"):
    with h5py.File(name + ".h5", "w") as f:
        first = name == "a"
        f.create_dataset("x", data=np.array([0.0 if first else -0.0, np.nan if first else -np.nan], order + "f4"), compression="gzip" if first else None)
        f["text"] = np.array([b"ab"], "S9" if first else h5py.string_dtype())
        f["pairs"] = np.array([(1, (2, 3))], [("n", order + "i2"), ("xy", order + "f8", 2)])
        f.create_dataset("lists", (2,), h5py.vlen_dtype("i4"))[1] = [1, 2, 3 + (name == "c")]
        f["z"] = f["x"] if first else h5py.SoftLink("/x")
        f["y/inner"] = [1]
        f["an earlier name"] = f["y"] if first else h5py.SoftLink("/y")
        f["another"] = h5py.SoftLink("/text") if first else f["text"]
        f["to z"] = h5py.SoftLink("/z" if first else "/x")
        f.attrs["to"] = f["z"].ref
        f["specifications/lab/1/namespace"] = '{"a": 1, "b": 2}' if first else '{"b":2,"a":1}'
        huge = f.create_dataset("huge", (10**6, 10**6), "i2", chunks=(100, 100) if first else (50, 400))
        huge[123456, 5] = 7
        if name == "c":
            huge[999999, 70000] = 1`)
	expectSame(t, "a.h5", "b.h5")
	expectRun(t, "diff a.h5 c.h5", exitFault, "/huge: element [999999 70000]: 0 != 1", "/lists: element [1]: [1,2,3] != [1,2,4]")

	// Other writers' JSON says nothing of widths.
	mustSucceed(t, os.CopyFS("json.zarr", fstest.MapFS{
		".zgroup": {Data: []byte(`{"zarr_format":2}`)}, ".zattrs": {Data: []byte(`{"gain":0.1,"n":3,"none":[]}`)},
	}))
	testenv.Python(t, "-c", `
import h5py, numpy as np
for name, n in ("same", 3), ("other", 3.5):
    with h5py.File(name + ".h5", "w") as f:
        f.attrs.update(gain=np.float32(0.1), n=np.float32(n), none=np.array([], "S1"))`)
	expectSame(t, "json.zarr", "same.h5")
	expectSame(t, "same.h5", "json.zarr")
	expectRun(t, "diff json.zarr other.h5", exitFault, "/@n: 3 != 3.5")
}
