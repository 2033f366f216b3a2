package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/testenv"
)

func mustSucceed(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// serveWithoutListings serves the files in the current folder, and no folder.
func serveWithoutListings(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/") {
			http.NotFound(w, r)
		} else {
			http.FileServer(http.Dir(".")).ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

// zarr-python leaves such a chunk out when it copies a store.
func TestAChunkOfOnlyTheFillValueIsNotMissed(t *testing.T) {
	t.Chdir(t.TempDir())
	server := serveWithoutListings(t)
	testenv.Python(t, "-c", "import h5py; h5py.File('a.h5', 'w').update(zero=0.0, blank='', one=1.0)")
	expectRun(t, "convert a.h5 a.zarr", exitOK)
	for name, status := range map[string]int{"zero": exitOK, "blank": exitOK, "one": exitFault} {
		mustSucceed(t, os.Remove("a.zarr/"+name+"/c"))
		expectRun(t, "cat "+server+"/a.zarr "+name, status)
	}
}

func TestLossesInAZarrStoreAreReported(t *testing.T) {
	inDataFolder(t)
	server := serveWithoutListings(t)
	for format, keys := range map[string]struct{ group, chunk string }{"2": {".zgroup", "0"}, "3": {"zarr.json", "c/0"}} {
		store := "v" + format + ".zarr"
		expectRun(t, "convert --zarr-format "+format+" clean.nwb "+store, exitOK)
		for _, at := range []string{store, server + "/" + store} {
			expectRun(t, "validate --strict --read-all "+at, exitOK)
		}

		lost := store + "/units/spike_times/" + keys.chunk
		mustSucceed(t, os.Rename(lost, "chunk"))
		expectRun(t, "validate --read-all "+store, exitOK, "/units/spike_times: warning: the chunk", "1 warning")
		expectRun(t, "convert -f "+store+" copy.nwb", exitOK, "warning: /units/spike_times: the chunk")
		for _, command := range []string{"validate --read-all URL", "convert -f URL copy.nwb", "cat URL units"} {
			expectRun(t, strings.Replace(command, "URL", server+"/"+store, 1), exitFault, "spike_times/"+keys.chunk, "the server does not have it")
		}

		expectRun(t, "cat "+store+" units", exitOK, "warning: /units/spike_times: the chunk")
		if got := expectRun(t, "cat "+store+" identifier", exitOK); got.stderr != "" {
			t.Errorf("cat of a sound array warned: %s", got.stderr)
		}
		mustSucceed(t, os.Rename("chunk", lost))

		if format == "2" {
			mustSucceed(t, os.Rename(store+"/acquisition/raw/.zattrs", "zattrs"))
			expectRun(t, "convert -f "+store+" copy.nwb", exitFault, `.zattrs" is missing`)
			mustSucceed(t, os.Rename("zattrs", store+"/acquisition/raw/.zattrs"))
		}

		mustSucceed(t, os.Remove(store+"/acquisition/raw/"+keys.group))
		for _, at := range []string{store, server + "/" + store} {
			expectRun(t, "validate "+at, exitFault, "/acquisition/raw: error:", keys.group+`" is missing`)
			expectRun(t, "convert -f "+at+" copy.nwb", exitFault, keys.group+`" is missing`)
		}

		// A whole folder may have been removed on purpose, by a tool that did not consolidate.
		mustSucceed(t, os.RemoveAll(store+"/acquisition/raw"))
		expectRun(t, "validate "+store, exitFault, "/acquisition/raw: error:")
		expectRun(t, "convert -f "+store+" copy.nwb", exitOK, "warning: /acquisition/raw:")
	}
}

func TestCopyFromStaleConsolidatedMetadataIsWholeOrAnError(t *testing.T) {
	inDataFolder(t)
	listing := httptest.NewServer(http.FileServer(http.Dir(".")))
	defer listing.Close()
	expectRun(t, "convert --zarr-format 2 clean.nwb a.zarr", exitOK)
	leaveOut := func(prefix string) {
		var all struct {
			Format   int                        `json:"zarr_consolidated_format"`
			Metadata map[string]json.RawMessage `json:"metadata"`
		}
		text, err := os.ReadFile("a.zarr/.zmetadata")
		mustSucceed(t, err, json.Unmarshal(text, &all))
		for key := range all.Metadata {
			if strings.HasPrefix(key, prefix) {
				delete(all.Metadata, key)
			}
		}
		text, err = json.Marshal(all)
		mustSucceed(t, err, os.WriteFile("a.zarr/.zmetadata", text, 0o600))
	}
	leaveOut("specifications/")
	expectRun(t, "convert "+serveWithoutListings(t)+"/a.zarr copy.nwb", exitFault, "/specifications", "lists no folders")
	expectRun(t, "convert "+listing.URL+"/a.zarr copy.nwb", exitOK)
	expectRun(t, "validate copy.nwb", exitOK, "core 2.")
	leaveOut("acquisition/raw/")
	expectRun(t, "convert -f "+listing.URL+"/a.zarr copy.nwb", exitFault, "/acquisition/raw", "out of date")
}

func TestOfSeveralConvertsToOneNameOneSucceeds(t *testing.T) {
	inDataFolder(t)
	for _, target := range []string{"new.zarr", "new.nwb"} {
		results := make([]result, 4)
		var converts sync.WaitGroup
		for i := range results {
			converts.Go(func() { results[i] = run(t, "convert", "odd.h5", target) })
		}
		converts.Wait()
		succeeded := 0
		for _, r := range results {
			if r.status == exitOK {
				succeeded++
			}
		}
		if succeeded != 1 {
			t.Errorf("%s: %+v", target, results)
		}
	}
}

func TestTextStoredAsBytesIsTextInZarr(t *testing.T) {
	inDataFolder(t)
	testenv.Python(t, "-c", `
import h5py, numpy
with h5py.File("clean.nwb", "r+") as f:
    del f["identifier"], f["session_description"]
    f["identifier"] = numpy.bytes_("fixed")
    f.create_dataset("session_description", data="any length", dtype=h5py.string_dtype("ascii"))
with h5py.File("plain.h5", "w") as f:
    f["code"] = numpy.array([b"abc"])`)
	for _, format := range []string{"2", "3"} {
		expectRun(t, fmt.Sprintf("convert --zarr-format %s clean.nwb v%[1]s.zarr", format), exitOK)
		expectRun(t, fmt.Sprintf("convert v%s.zarr v%[1]s.nwb", format), exitOK)
	}
	expectRun(t, "convert --zarr-format 2 v3.zarr again.zarr", exitOK)
	expectRun(t, "convert plain.h5 plain.zarr", exitOK)
	got := testenv.Python(t, "-W", "ignore", "-c", `
import h5py, numpy, zarr
def first(path): return numpy.ravel(zarr.open_array(path, mode="r")[...]).tolist()[0]
for name in "v2", "v3", "again":
    print([first(f"{name}.zarr/{key}") for key in ("identifier", "session_description")])
for name in "v2", "v3":
    with h5py.File(name + ".nwb") as f:
        print(f["identifier"].dtype, h5py.check_string_dtype(f["session_description"].dtype).encoding)
print(first("plain.zarr/code"))`)
	if want := strings.Repeat("['fixed', 'any length']\n", 3) + strings.Repeat("|S5 ascii\n", 2) + "b'abc'\n"; got != want {
		t.Errorf("Python got\n%swant\n%s", got, want)
	}
}

func TestCodecsOfOtherWritersSurviveACopy(t *testing.T) {
	needPeers(t)
	t.Chdir(t.TempDir())
	testenv.Python(t, "-W", "ignore", "-c", `
import numcodecs, numpy, zarr
from zarr.codecs.numcodecs import Shuffle, Zlib
v3 = zarr.open_group("v3.zarr", mode="w")
v3.create_array("zlib", data=numpy.arange(50), compressors=[Zlib()])
v3.create_array("shuffle", data=numpy.arange(50), compressors=[Shuffle(), Zlib()])
v2 = zarr.open_group("v2.zarr", mode="w", zarr_format=2)
v2.create_array("delta", data=numpy.arange(50, dtype=">i4") * 300, filters=[numcodecs.Delta(">i4")])
v2.create_array("shuffle", data=numpy.arange(50), filters=[numcodecs.Shuffle(4)], compressors=None)
import json, pathlib
path = pathlib.Path("v2.zarr/shuffle/.zarray")
path.write_text(json.dumps(json.loads(path.read_text()) | {"filters": [{"id": "shuffle"}]}))`)
	for _, line := range []string{"v3.zarr v3-copy.zarr", "--zarr-format 2 v2.zarr v2-copy.zarr", "v3.zarr v3.h5", "v2.zarr v2.h5"} {
		expectRun(t, "convert "+line, exitOK)
	}
	got := testenv.Python(t, "-W", "ignore", "-c", `
import h5py, zarr
for name in "v2", "v3":
    with h5py.File(name + ".h5") as f:
        for key, array in sorted(zarr.open_group(name + ".zarr").arrays()):
            print(key, (zarr.open_array(f"{name}-copy.zarr/{key}")[:] == array[:]).all(), (f[key][:] == array[:]).all())`)
	if got != "delta True True\nshuffle True True\nshuffle True True\nzlib True True\n" {
		t.Errorf("Python got\n%s", got)
	}
}
