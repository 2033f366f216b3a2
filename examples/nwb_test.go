// Package examples tests the example that is a module of its own.
package examples

import (
	"strings"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/downstream"
)

func TestNWBExample(t *testing.T) {
	sh := downstream.NewShell(t).WithPeers()
	sh.Run(`cp -R "$HDMFGEN/examples/nwb" . && cd nwb && rm -rf gen
		go mod edit -replace "github.com/hdmfgen/hdmfgen=$HDMFGEN"
		go generate
		go build -o bin/ ./video ./record ./summary ./ecephys ./twophoton ./psth ./watch
		export CLIP="$HDMFGEN/examples/lab/clip.mp4"
		bin/video "$CLIP" video.nwb
		bin/watch session.nwb >watched.txt & watcher=$!
		bin/record "$CLIP" session.nwb || { kill $watcher; exit 1; }
		wait $watcher`)
	if got := sh.Run("tail -n 1 watched.txt"); got != "3 trials, 90000 samples\n" {
		t.Errorf("the watcher last saw %q", got)
	}

	// The script makes an error of every warning.
	if got := sh.Run(`python "$HDMFGEN/examples/testdata/nwb.py" "$CLIP" video.nwb session.nwb twin.nwb`); got != "PyNWB 3.1.3\n" {
		t.Errorf("PyNWB printed %q", got)
	}
	for path, want := range map[string]string{"overhead/video": "H5T_OPAQUE", "overhead/frame_times": "H5T_IEEE_F64LE", "wheel/data": "H5T_STD_I16LE"} {
		if got := sh.Run("h5dump -H -A 0 -d /acquisition/" + path + " video.nwb"); !strings.Contains(got, "DATATYPE  "+want) {
			t.Errorf("h5dump shows no %s:\n%s", want, got)
		}
	}

	ours, theirs := sh.Run("bin/summary session.nwb"), sh.Run("bin/summary twin.nwb")
	if ours != theirs || strings.Contains(ours, "problem") {
		t.Errorf("Go's file holds\n%s\nand PyNWB's\n%s", ours, theirs)
	}
	for _, want := range []string{
		"raw: int16[90000 64] times 1.95e-07 volts", "overhead: 2350 bytes of video/mp4",
		"electrode: CA1 on /general/extracellular_ephys/shank3 at 300 µm",
		"trial: {Start:1 Stop:1.9 Tags:[go left] Correct:false}", "unit: {ID:1 Spikes:[0.125 0.625 1.125] Electrodes:[16 17]}",
	} {
		if !strings.Contains(theirs, want) {
			t.Errorf("no %q in\n%s", want, theirs)
		}
	}
	sh.Run("go tool hdmfgen validate --strict video.nwb session.nwb twin.nwb")
	agreeWithPyNWB(t, sh)
}
