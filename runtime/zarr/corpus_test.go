package zarr_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/testenv"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/filetree/filecopy"
	"github.com/hdmfgen/hdmfgen/runtime/hdf5"
	"github.com/hdmfgen/hdmfgen/runtime/zarr"
)

// corpus returns the paths of the published files that have a format.
func corpus(t *testing.T, format string) (paths []string) {
	if testing.Short() {
		t.Skip("it goes through the corpus")
	}
	text, err := os.ReadFile(testenv.Shared(t, "corpus", "index.json"))
	must(t, err)
	var index struct {
		Files []struct{ File, Format string }
	}
	must(t, json.Unmarshal(text, &index))
	for _, f := range index.Files {
		if f.Format == format {
			paths = append(paths, testenv.Shared(t, "corpus", f.File))
		}
	}
	return paths
}

func convert(t *testing.T, to, from driver.Location) {
	t.Helper()
	src, dst := start(t, from.Open), start(t, to.Create)
	must(t, filecopy.Copy(t.Context(), dst, src, filecopy.Options{}))
	finish(t, dst)
	must(t, src.Close())
}

func TestCorpusSurvivesZarr(t *testing.T) {
	args := []string{"-B", "testdata/same_pairs.py", testenv.Shared(t, "oracle")}
	files, dir := corpus(t, "hdf5"), t.TempDir()
	for i, original := range files {
		for _, format := range []int{2, 3} {
			store := zarr.In(newMapStore(), zarr.Format(format))
			back := filepath.Join(dir, fmt.Sprintf("%d-v%d-%s", i, format, filepath.Base(original)))
			convert(t, store, hdf5.File(original))
			convert(t, hdf5.File(back), store)
			args = append(args, original, back)
		}
	}
	if got, want := testenv.Python(t, args...), fmt.Sprintln(2*len(files), "the same"); got != want {
		t.Errorf("got:\n%s\nwant %s", got, want)
	}
}

func TestStockStoresConvertToHDF5(t *testing.T) {
	dir, stores := t.TempDir(), corpus(t, "zarr-v2")
	args := []string{"-B", "testdata/check_converted.py"}
	for _, store := range stores {
		file := filepath.Join(dir, filepath.Base(store)+".h5")
		convert(t, hdf5.File(file), scratchDir(store))
		args = append(args, file)
	}
	const want = "ecephys_tutorial.nwb.zarr.h5 12 shank0 array 10\nexample.zarr.h5 2\nexample_data.zarr.h5 10\n"
	if got := testenv.Python(t, args...); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}
