package cli

import (
	"os"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/testenv"
)

// Many writers of JSON spell the float 30000.0 as 30000.
func TestConvertStoresAWholeRateAsAFloat(t *testing.T) {
	inDataFolder(t)
	expectRun(t, "convert --zarr-format 2 clean.nwb whole.zarr", exitOK)
	if err := os.Remove("whole.zarr/.zmetadata"); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile("whole.zarr/acquisition/raw/starting_time/.zattrs", []byte(`{"rate": 30000, "unit": "seconds"}`), 0o600); err != nil {
		t.Fatal(err)
	}
	expectRun(t, "convert whole.zarr whole.nwb", exitOK)
	expectRun(t, "validate whole.nwb", exitOK)
	got := testenv.Python(t, "-c", `import h5py; rate = h5py.File("whole.nwb")["acquisition/raw/starting_time"].attrs["rate"]; print(rate.dtype.kind, rate)`)
	if got != "f 30000.0\n" {
		t.Errorf("got %s", got)
	}
}
