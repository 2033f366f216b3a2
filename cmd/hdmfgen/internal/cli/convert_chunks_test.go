package cli

import (
	"strings"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/testenv"
)

func TestConvertRechunks(t *testing.T) {
	inDataFolder(t)
	expectRun(t, "convert clean.nwb clean.zarr", exitOK)
	for flags, want := range map[string]string{
		"/acquisition/raw/data=2000,1":       "(2000, 1)",
		"acquisition/*/data=300x3":           "(300, 3)",
		"/acquisition=9999,2":                "(2000, 2)",
		"*,2":                                "(2000, 2)",
		"100":                                "(100, 4)",
		"1KiB":                               "(128, 4)",
		"7 --chunks /acquisition/raw/data=9": "(9, 4)",
	} {
		for _, pair := range []string{"clean.nwb out.zarr", "clean.zarr out.nwb"} {
			from, to, _ := strings.Cut(pair, " ")
			expectRun(t, "convert -f --chunks "+flags+" "+pair, exitOK)
			expectRun(t, "ls "+to+" acquisition/raw/data", exitOK, "gzip 4, shuffle, chunks "+want)
			expectSame(t, from, to)
		}
	}
	expectRun(t, "convert --chunks 2 odd.h5 odd2.h5", exitOK)
	expectSame(t, "odd.h5", "odd2.h5")
	expectRun(t, "convert -f --chunks /grow=5000 odd.h5 odd2.h5", exitOK)
	got := testenv.Python(t, "-c", `
import h5py
with h5py.File("out.nwb") as f, h5py.File("odd2.h5") as odd:
    print(f["acquisition/raw/data"][:].sum(), odd["grow"].chunks, odd["grow"].maxshape, odd["grow"].fletcher32, odd["grow"][-1])`)
	if got != "31996000 (5000,) (None,) True 3999.0\n" {
		t.Errorf("h5py got %s", got)
	}

	before := snapshot(t, ".")
	for _, bad := range []string{"0", "a", "1,,2", "-2", "/x=", "2GiB", "0KiB", "1.5"} {
		expectRun(t, "convert --chunks="+bad+" clean.nwb new.nwb", exitUsage, "such as 1000,64")
	}
	expectRun(t, "convert --chunks /acquisition/rwa=10 clean.nwb new.zarr", exitFault, "/acquisition/rwa=10: no array is stored there")
	expectRun(t, "convert --chunks /acquisition/raw/data=1,1,1 clean.nwb new.nwb", exitFault, "no array of 3 or more dimensions")
	expectRun(t, "convert --chunks /grow=999999999 odd.h5 new.nwb", exitFault, "a chunk of /grow would be over the limit of 1.0 GiB")
	expectUnchanged(t, before)
}
