package downstream

import (
	"strings"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/testenv"
)

// blobProgram reads the blob that Python wrote, and writes it back reversed.
const blobProgram = `package main

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"time"

	"example.com/demo/gen/core"
	"example.com/demo/gen/ndxclip"
	"github.com/hdmfgen/hdmfgen/runtime/hdf5"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func main() {
	ctx, now := context.Background(), time.Now()
	file := must(hdmf.Open(ctx, hdf5.File("python.nwb"), ndxclip.Namespace()))
	defer file.Close()
	theirs := must(hdmf.Get[*ndxclip.Example](ctx, file, "/acquisition/clip"))
	data := must(theirs.Data.Bytes(ctx))
	fmt.Printf("%q\n", data)

	slices.Reverse(data)
	nwb := &core.NWBFile{Identifier: "go", SessionDescription: "d", SessionStartTime: now, TimestampsReferenceTime: now, FileCreateDate: hdmf.Of(now)}
	nwb.Acquisition.Put("clip", &ndxclip.Example{MediaType: theirs.MediaType, Data: hdmf.NewBlob(bytes.NewReader(data))})
	must(0, hdmf.Write(ctx, hdf5.File("go.nwb"), nwb))
}
`

// blobScript writes a blob, has Go answer, and reads that answer.
const blobScript = `import subprocess, warnings
from datetime import UTC, datetime

import numpy as np
import pynwb

warnings.simplefilter("error", UserWarning)
pynwb.load_namespaces("export/ndx-clip.namespace.yaml")
Example = pynwb.get_class("Example", "ndx-clip")
nwb = pynwb.NWBFile("d", "python", datetime.now(UTC))
nwb.add_acquisition(Example(name="clip", media_type="video/mp4", data=np.frombuffer(b"a\0\xff", np.uint8)))
with pynwb.NWBHDF5IO("python.nwb", "w") as io:
    io.write(nwb)
subprocess.run(["go", "run", "."], check=True)
with pynwb.NWBHDF5IO("go.nwb") as io:
    clip = io.read().acquisition["clip"]
    print(isinstance(clip, Example), clip.data[:].tobytes(), pynwb.validate(io=io))
`

func TestProjectFromInitToRelease(t *testing.T) {
	t.Parallel()
	sh := Module(t).WithPeers()
	// NWB's address leads to a local repository, and git may reach nothing else.
	sh.Run(`export REMOTE=` + quote(t.TempDir()) + `
		export GIT_CONFIG_GLOBAL="$REMOTE/gitconfig" GIT_CONFIG_NOSYSTEM=1 GIT_ALLOW_PROTOCOL=file
		git config --global user.name test
		git config --global user.email test@example.com
		git config --global url."$REMOTE/".insteadOf https://github.com/NeurodataWithoutBorders/
		cp -R "$PYNWB/nwb-schema" "$REMOTE"
		mv "$REMOTE/nwb-schema/hdmf-common-schema" "$REMOTE"
		(cd "$REMOTE/hdmf-common-schema"; git init -q; git add .; git commit -qm common)
		(cd "$REMOTE/nwb-schema"; git init -q; git submodule -q add ../hdmf-common-schema; git add .; git commit -qm core; git tag 2.9.0)

		go tool hdmfgen init ndx-clip
		rm -rf "$REMOTE/nwb-schema" "$REMOTE/hdmf-common-schema"
		test -f deps/core/license.txt
		test -f deps/core/hdmf-common-schema/license.txt
		go tool hdmfgen check
		go generate
		go tool hdmfgen docs`)

	sh.WriteFile("main.go", blobProgram)
	sh.WriteFile("blob.py", blobScript)
	if got, want := sh.Run("python blob.py"), `"a\x00\xff"`+"\n"+`True b'\xff\x00a' []`+"\n"; got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	if got := sh.Run("go tool hdmfgen show python.nwb Example"); !strings.Contains(got, "binary") {
		t.Errorf("the schema in Python's file does not say binary:\n%s", got)
	}

	sh.Run(`git init -q; git add .; git commit -qm first; git tag v0.1.0
		` + quote(testenv.Tool(t, "actionlint", "actionlint")) + `
		go generate ./...
		go tool hdmfgen generate --check
		go tool hdmfgen export --check
		go tool hdmfgen docs --check
		go tool hdmfgen breaking --against v0.1.0
		sed 's/name: media_type/name: kind/' spec/ndx-clip.extensions.yaml >new; mv new spec/ndx-clip.extensions.yaml`)
	got, status := sh.Try("go tool hdmfgen breaking --against v0.1.0")
	for _, want := range []string{"Example@kind is new and required", "ndxclip.Example.MediaType is gone", "still has version 0.1.0"} {
		if status != 1 || !strings.Contains(got, want) {
			t.Errorf("breaking exits with %d, and should say %q:\n%s", status, want, got)
		}
	}
}
