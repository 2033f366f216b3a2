package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/downstream"
	"github.com/hdmfgen/hdmfgen/internal/testenv"
	"github.com/hdmfgen/hdmfgen/runtime/hdf5"
	"github.com/hdmfgen/hdmfgen/runtime/memory"
)

func TestFromDescriptorToFileOfEvents(t *testing.T) {
	sh := downstream.Module(t).WithPeers()
	// Each step from event-model to the bindings gives what is committed.
	sh.Run(`export EXAMPLE="$HDMFGEN/examples/bluesky"
		python "$EXAMPLE/compose.py" >run.jsonl
		diff run.jsonl "$EXAMPLE/run.jsonl"
		hdmfgen bluesky check --strict run.jsonl
		hdmfgen bluesky import --namespace scan -o schema run.jsonl
		diff -r schema "$EXAMPLE/schema"
		hdmfgen generate --check -o "$EXAMPLE/gen" schema`)

	run, err := os.Open("run.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	defer run.Close()
	file := filepath.Join(sh.Dir(), "scan.h5")
	if events, err := record(t.Context(), run, hdf5.File(file)); err != nil || events != 5 {
		t.Fatalf("recorded %d events: %v", events, err)
	}

	sh.Run(`hdmfgen validate --strict scan.h5
		hdmfgen bluesky export scan.h5 / >stored.json
		hdmfgen bluesky export scan.h5 Primary | diff - stored.json`)
	got := testenv.Python(t, "testdata/compare.py", "run.jsonl", file, filepath.Join(sh.Dir(), "stored.json"))
	if strings.TrimSpace(got) != "5 events" {
		t.Errorf("hdmf read %s", got)
	}
}

func TestEveryEventGoesToItsStream(t *testing.T) {
	run, file := testenv.Python(t, "testdata/streams.py"), filepath.Join(t.TempDir(), "scan.h5")
	if events, err := record(t.Context(), strings.NewReader(run), hdf5.File(file)); err != nil || events != 7 {
		t.Fatalf("recorded %d events: %v", events, err)
	}
	const want = `seq_num [1, 2, 3, 4, 5]
motor [0.0, 0.25, 0.5, 0.75, 1.0]
shutter [b'open', b'open', b'open', b'open', b'closing']
streams/baseline/key_time [1152921504606846977, 1152921504606846978]
streams/baseline/motor [-1.0, -2.0]
streams/baseline/open [[True, False], [True, True]]
streams/baseline/seq_num [1, 2]
streams/baseline/time [1.0, 2.0]
[200, 500, 1000, 500, 200] baseline
`
	if got := testenv.Python(t, "testdata/streams.py", file); got != want {
		t.Errorf("h5py read\n%s", got)
	}

	for _, c := range []struct{ old, new, want string }{
		{`"motor": 0.0, `, "", `event 1: it has the readings ["det-image" "shutter"]`},
		{`"motor": 0.0, `, `"motor": null, `, "motor: "},
		{"[[3, 200, 4], [2, 100, 5]]", "[[3, 200], [4, 2], [100, 5]]", "det-image: the reading does not have the shape"},
		{"[[3, 200, 4]", "[[3, 70000, 4]", "would change a value"},
		{"[0.25, 0.5, ", "[0.5, ", "event_page: its lists differ in length"},
		{`"uid": "scan-primary"`, `"uid": "other"`, `no descriptor "scan-primary" came before it`},
	} {
		_, err := record(t.Context(), strings.NewReader(strings.Replace(run, c.old, c.new, 1)), memory.New())
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}
