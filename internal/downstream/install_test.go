package downstream

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
)

// The tests in this file follow docs/install.md, each in an empty folder. The
// main job is to generate bindings and store a blob and samples through them.

const clipSchema = `groups:
- data_type_def: Clip
  doc: A video with its sound.
  datasets:
  - {name: video, doc: Encoded video., dtype: binary}
  - {name: sound, doc: Samples., dtype: int16, shape: [null], dims: [time]}
`

const clipProgram = `package main

//go:generate go tool hdmfgen generate -o gen clip.yaml

import (
	"context"
	"log"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/hdf5"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/zarr"

	"example.com/demo/gen/clip"
)

func main() {
	c := &clip.Clip{Video: hdmf.NewBlob(strings.NewReader("not\x00text")), Sound: hdmf.Of[int16](-3, 4)}
	for _, at := range []hdmf.Location{hdf5.File("clip.h5"), zarr.Dir("clip.zarr")} {
		if err := hdmf.Write(context.Background(), at, c); err != nil {
			log.Fatal(err)
		}
		c.Video = hdmf.NewBlob(strings.NewReader("not\x00text"))
	}
}
`

// newProject moves to a new module that holds the schema.
func newProject(sh *Shell) {
	sh.t.Helper()
	sh.Run("mkdir demo; cd demo; go mod init example.com/demo")
	sh.WriteFile("clip.yaml", clipSchema)
}

// finishProject adds the program, generates its bindings and runs it. The
// command then reads the file that it wrote.
func finishProject(sh *Shell, generate, command, file string) {
	sh.t.Helper()
	sh.WriteFile("main.go", clipProgram)
	sh.Run(generate + "\ngo mod tidy\ngo run .")
	if got := sh.Run(fmt.Sprintf("%[1]s validate %[2]s >/dev/null; %[1]s cat %[2]s /video", command, file)); got != "not\x00text" {
		sh.t.Errorf("the video comes back as %q", got)
	}
}

func TestInstallAsTool(t *testing.T) {
	t.Parallel()
	sh := NewShell(t)
	newProject(sh)
	sh.Run(`go mod edit -require github.com/hdmfgen/hdmfgen@v0.0.0 \
			-replace github.com/hdmfgen/hdmfgen="$HDMFGEN" \
			-tool github.com/hdmfgen/hdmfgen/cmd/hdmfgen
		go mod tidy`)
	finishProject(sh, "go generate", "go tool hdmfgen", "clip.h5")
}

func TestInstallFromArchive(t *testing.T) {
	t.Parallel()
	sh := NewShell(t)
	// Without -trimpath, the build can use what the other tests have compiled.
	sh.Run(`DIST=$PWD/dist VERSION=v0.0.1 BUILDFLAGS= PLATFORMS=$(go env GOOS)/$(go env GOARCH) make -s -C "$HDMFGEN" dist
		for archive in dist/*.tar.gz; do tar -xzf "$archive"; done
		export FULL="$PWD/hdmfgen-v0.0.1-$(go env GOOS)-$(go env GOARCH)"
		export PATH="$FULL:$PATH"`)
	if got := sh.Run(`hdmfgen version; go version -m "$FULL/hdmfgen"`); !strings.HasPrefix(got, "hdmfgen v0.0.1 ") || !strings.Contains(got, "CGO_ENABLED=0") {
		t.Errorf("the command is %s", got)
	}
	newProject(sh)
	sh.Run(`export MODULE="$FULL/module"
		go mod edit -require github.com/hdmfgen/hdmfgen@v0.0.0 \
			-replace github.com/hdmfgen/hdmfgen="$MODULE"`)
	finishProject(sh, "hdmfgen generate -o gen clip.yaml", "hdmfgen", "clip.h5")
	sh.Run("hdmfgen convert clip.zarr copy.h5 && hdmfgen validate copy.h5")
}

func TestInstallFromGitURL(t *testing.T) {
	t.Parallel()
	sh := NewShell(t)
	// The repository is a snapshot of the working tree. The module cache is the
	// test's own, so that no version made up here outlives it, and is filled
	// from the usual one.
	sh.Run(`mkdir origin
		tar -cf - -C "$HDMFGEN" --exclude .git --exclude .tools --exclude dist . | tar -xf - -C origin
		export GIT_CONFIG_GLOBAL=$PWD/gitconfig
		git config --global user.name test
		git config --global user.email test@example.com
		(cd origin; git init -q -b main; git add .; git commit -q -m snapshot)

		export GOPROXY="file://$(go env GOMODCACHE)/cache/download,$(go env GOPROXY)" GOSUMDB=off
		export GOMODCACHE=$PWD/modules GOBIN=$PWD/bin GOFLAGS=-modcacherw PATH="$PWD/bin:$PATH"

		export URL="file://$PWD/origin"
		git config --global url."$URL".insteadOf https://github.com/hdmfgen/hdmfgen
		export GOPRIVATE=github.com/hdmfgen
		go install github.com/hdmfgen/hdmfgen/cmd/hdmfgen@main`)
	if got := sh.Run("hdmfgen version"); !strings.HasPrefix(got, "hdmfgen v0.0.0-") {
		t.Errorf("the version is %s", got)
	}
	newProject(sh)
	sh.Run("go get -tool github.com/hdmfgen/hdmfgen/cmd/hdmfgen@main")
	finishProject(sh, "go generate\nhdmfgen generate --check -o gen clip.yaml", "hdmfgen", "clip.h5")
}

func TestMakeExample(t *testing.T) {
	t.Parallel()
	sh := NewShell(t)
	// A copy keeps the checkout clean, and a python that fails shows that none is used.
	sh.WriteFile("bin/python3", "#!/bin/sh\nexit 1\n")
	got := sh.Run(`chmod +x bin/python3; cp bin/python3 bin/python; export PATH="$PWD/bin:$PATH" CGO_ENABLED=0
		export GOFLAGS="'-gcflags=github.com/hdmfgen/...=-N -l -dwarf=false'" # no cache has the copy
		mkdir clone; cd clone
		tar -cf - -C "$HDMFGEN" Makefile .ci go.mod go.sum cmd examples gen internal runtime spec | tar -xf -
		rm -r examples/lab/gen
		make example`)
	if !strings.Contains(got, "the same as went in: true") || !strings.Contains(got, "int16[") {
		t.Errorf("make example does not show its clip and samples:\n%s", got)
	}
}

// These targets cannot run inside a test, so this sees only what they would do.
func TestMakeTargets(t *testing.T) {
	t.Parallel()
	sh := NewShell(t)
	for target, want := range map[string]string{
		"test":  `(?s)conda-env peers .*golangci-lint run.*go test .*\./\.\.\..*internal/nwb test.*cgocheck2.*-race.*--conda-forge go test`,
		"bench": `(?s)conda-env peers .*generate.*go -C internal/nwb run \./bench`,
		"fuzz":  `go test .*-fuzz `,
	} {
		if got := sh.Run(`make -n -C "$HDMFGEN" ` + target); !regexp.MustCompile(want).MatchString(got) {
			t.Errorf("make %s would run:\n%s", target, got)
		}
	}
}

func TestMakeTestWithoutConda(t *testing.T) {
	t.Parallel()
	got := NewShell(t).Run(`mkdir bin; cp "$HDMFGEN/Makefile" .; ln -s "$(command -v make)" bin/
		CI= PATH="$PWD/bin" make -n test`)
	if strings.Contains(got, "conda-env") || !strings.Contains(got, "go test") || !strings.Contains(got, "skipped") {
		t.Errorf("make test would run:\n%s", got)
	}
}
