package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/downstream"
	"github.com/hdmfgen/hdmfgen/internal/testenv"
	"github.com/hdmfgen/hdmfgen/runtime/hdf5"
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
