package cli

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/hdmfgen/hdmfgen/internal/testenv"
	"github.com/hdmfgen/hdmfgen/runtime/hdf5"
)

// needPeers skips a test in the short runs.
func needPeers(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("needs Python")
	}
}

// dataFiles holds what testdata/data_files.py wrote, so that it runs only once.
var dataFiles struct {
	sync.Mutex
	fstest.MapFS
}

// inDataFolder moves the test to a new folder with those files in it.
func inDataFolder(t *testing.T) {
	t.Helper()
	needPeers(t)
	dir := t.TempDir()
	dataFiles.Lock()
	defer dataFiles.Unlock()
	if dataFiles.MapFS == nil {
		testenv.Python(t, filepath.Join(testenv.Root(), "cmd/hdmfgen/internal/cli/testdata/data_files.py"), dir)
		dataFiles.MapFS = snapshot(t, dir)
	} else if err := os.CopyFS(dir, dataFiles.MapFS); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
}

// snapshot returns all that is below dir.
func snapshot(t *testing.T, dir string) fstest.MapFS {
	t.Helper()
	files, root := fstest.MapFS{}, os.DirFS(dir)
	err := fs.WalkDir(root, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && path != "." {
			files[path] = (&fstest.MapFile{Mode: entry.Type()})
			if !entry.IsDir() {
				files[path].Data, err = fs.ReadFile(root, path)
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// expectRun runs a command line, whose words are split at spaces, and checks
// its status and that each of wants is in what it printed.
func expectRun(t *testing.T, line string, status int, wants ...string) result {
	t.Helper()
	got := run(t, strings.Fields(line)...)
	if got.status != status {
		t.Errorf("hdmfgen %s: got %+v, want status %d", line, got, status)
	}
	for _, want := range wants {
		if !strings.Contains(got.stdout+got.stderr, want) {
			t.Errorf("hdmfgen %s: got\n%s%s\nwant %q in it", line, got.stdout, got.stderr, want)
		}
	}
	return got
}

func TestDataFileServesAsSchema(t *testing.T) {
	inDataFolder(t)
	expectRun(t, "convert clean.nwb store/", exitOK)
	extension := "groups:\n- {neurodata_type_def: Mine, neurodata_type_inc: TimeSeries, doc: Mine.}\n"
	if err := errors.Join(os.Link("clean.nwb", "no-extension"), os.WriteFile("mine.yaml", []byte(extension), 0o600)); err != nil {
		t.Fatal(err)
	}
	for _, data := range []string{"clean.nwb", "no-extension", "store"} {
		expectRun(t, "show "+data+" Units", exitOK, "spike_times")
		expectRun(t, "show -I "+data+" mine.yaml Mine", exitOK, "starting_time")
	}
	expectRun(t, "check bare.nwb", exitFault, "no cached schema")
	if !isDataFile("odd.h5") || os.Rename("odd.h5", "user-block") != nil || !isDataFile("user-block") || isDataFile("mine.yaml") || isDataFile(".") {
		t.Error("data and schemas are not told apart")
	}
}

func TestFilesThatDoNotOpenGetAClearError(t *testing.T) {
	inDataFolder(t)
	locked, err := hdf5.File("extra.nwb").Update(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer locked.Close()
	if err := errors.Join(os.Truncate("faulty.nwb", 5000), os.WriteFile("words.nwb", []byte("words"), 0o600), os.Mkdir("empty.zarr", 0o700)); err != nil {
		t.Fatal(err)
	}
	before := snapshot(t, ".")
	for name, cause := range map[string]string{
		"gone.nwb": "no such file", "gone.zarr": "no such file", "faulty.nwb": "truncated",
		"words.nwb": "not an HDF5 file", "empty.zarr": "no Zarr store",
	} {
		for _, line := range []string{"validate F", "ls F", "cat F /identifier -o out", "convert --force F clean.nwb", "convert F out.zarr"} {
			expectRun(t, strings.Replace(line, "F", name, 1), exitFault, name, cause)
		}
	}
	expectRun(t, "check faulty.nwb", exitFault, "truncated")
	expectRun(t, "ls extra.nwb", exitOK, "acquisition")
	expectRun(t, "convert --force clean.nwb extra.nwb", exitFault, "extra.nwb", "locked")
	expectUnchanged(t, before)
}

// expectUnchanged checks the current folder against a snapshot of it.
func expectUnchanged(t *testing.T, before fstest.MapFS) {
	t.Helper()
	after := snapshot(t, ".")
	for path, file := range after {
		if old := before[path]; old == nil || string(old.Data) != string(file.Data) {
			t.Errorf("%s is new or has changed", path)
		}
	}
	if len(after) < len(before) {
		t.Errorf("%d files are gone", len(before)-len(after))
	}
}

func TestSymlinksOutOfAStoreNeedTheFlag(t *testing.T) {
	inDataFolder(t)
	expectRun(t, "convert clean.nwb annex.zarr", exitOK)
	const chunk = "annex.zarr/identifier/c"
	if err := errors.Join(os.Rename(chunk, "outside"), os.Symlink("../../outside", chunk)); err != nil {
		t.Fatal(err)
	}
	for _, line := range []string{"cat annex.zarr identifier", "validate annex.zarr", "convert annex.zarr new.nwb"} {
		expectRun(t, line, exitFault, "identifier")
		expectRun(t, line+" --follow-symlinks", exitOK)
	}
}
