package nwb

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/nwb/gen/core"
	"github.com/hdmfgen/hdmfgen/internal/testenv"
	"github.com/hdmfgen/hdmfgen/runtime/hdf5"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/zarr"
)

// AqNWB stores text as bytes, which hdmf-zarr would hand to PyNWB undecoded.
func TestRewriteIntoZarrStoresTextAsText(t *testing.T) {
	f := must(hdmf.Open(ctx, hdf5.File(testenv.Shared(t, "corpus", "files", "aqnwb", "exampleRecording.nwb")), core.Namespace()))
	defer f.Close()
	root := must(hdmf.Get[*core.NWBFile](ctx, f, "/"))
	for format, c := range map[int]struct{ document, want string }{2: {".zarray", `"vlen-utf8"`}, 3: {"zarr.json", `"data_type":"string"`}} {
		dir := filepath.Join(t.TempDir(), "store")
		check(t, hdmf.Write(ctx, zarr.Dir(dir, zarr.Format(format)), root, hdmf.NoSync()))
		for _, path := range []string{"identifier", "session_description", "general/extracellular_ephys/electrodes/location"} {
			if got := string(must(os.ReadFile(filepath.Join(dir, path, c.document)))); !strings.Contains(got, c.want) {
				t.Errorf("%s is stored as %s", path, got)
			}
		}
	}
}
