package cli

import (
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/osfile"
	"github.com/hdmfgen/hdmfgen/internal/testenv"
)

// withOwnGit gives git a configuration of the test's own, in which it can reach
// nothing but local repositories. It returns the path of that.
func withOwnGit(t *testing.T) string {
	config := filepath.Join(t.TempDir(), "gitconfig")
	saveProjectFile(t, config, "[user]\nname = test\nemail = test@example.com\n")
	t.Setenv("GIT_CONFIG_GLOBAL", config)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("GIT_ALLOW_PROTOCOL", "file")
	return config
}

func runGit(t *testing.T, dir string, args ...string) string {
	t.Helper()
	return testenv.Run(t, exec.CommandContext(t.Context(), "git", append([]string{"-C", dir}, args...)...))
}

// tagAll commits all that is in dir, and tags it.
func tagAll(t *testing.T, dir, tag string) {
	t.Helper()
	runGit(t, dir, "init", "-q")
	runGit(t, dir, "add", "-A")
	runGit(t, dir, "commit", "-q", "--allow-empty", "-m", tag)
	runGit(t, dir, "tag", "-f", tag)
}

func editProjectFile(t *testing.T, name, old, now string) {
	t.Helper()
	text, err := os.ReadFile(name)
	if err != nil || !strings.Contains(string(text), old) {
		t.Fatalf("%s lacks %q (%v)", name, old, err)
	}
	saveProjectFile(t, name, strings.Replace(string(text), old, now, 1))
}

// filesBelow returns the paths of the files in dir, with spaces between them.
func filesBelow(dir string) string {
	var names []string
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return nil
	})
	return strings.Join(names, " ")
}

// besideBase moves the test to an empty module beside the repository base, which
// has the tags 1.0 and 1.10, and what it imports as a submodule.
func besideBase(t *testing.T) {
	withOwnGit(t)
	t.Chdir(t.TempDir())
	saveProjectFile(t, "parts/namespace.yaml", "namespaces: [{name: parts, version: 1.0.0, doc: d, schema: [{source: parts.yaml}]}]")
	saveProjectFile(t, "parts/parts.yaml", "groups: [{data_type_def: Part, doc: d}]")
	tagAll(t, "parts", "v1")
	saveProjectFile(t, "base/spec/namespace.yaml", "namespaces: [{name: base, version: 1.0.0, doc: d, schema: [{namespace: parts}, {source: types.yaml}]}]")
	saveProjectFile(t, "base/spec/types.yaml", "groups: [{data_type_def: Device, data_type_inc: Part, doc: d}]")
	saveProjectFile(t, "base/LICENSE", "Free.")
	saveProjectFile(t, "base/docs/config.yaml", "theme: dark")
	runGit(t, "base", "init", "-q")
	runGit(t, "base", "submodule", "-q", "add", "../parts", "lib/parts")
	tagAll(t, "base", "1.0")
	editProjectFile(t, "base/spec/namespace.yaml", "1.0.0", "1.10.0")
	tagAll(t, "base", "1.10")
	saveProjectFile(t, "mine/go.mod", "module example.com/demo\n")
	t.Chdir("mine")
}

func TestDepsArePinnedByTag(t *testing.T) {
	besideBase(t)
	expectRun(t, "init --dep ../base@1.10 lab", exitOK, "pinned base 1.10.0 from ../base@1.10")
	if got := filesBelow("deps"); got != "base/LICENSE base/lib/parts/namespace.yaml base/lib/parts/parts.yaml base/spec/namespace.yaml base/spec/types.yaml" {
		t.Errorf("deps holds %s", got)
	}
	expectSource(t, "spec/lab.namespace.yaml", `- namespace: "base"`)
	t.Chdir("spec")
	expectRun(t, "generate", exitOK)
	expectRun(t, "dep update base@1.0", exitOK, "pinned base 1.0.0 from ../base@1.0, in place of ../base@1.10")
	expectRun(t, "generate", exitFault, "from base 1.10.0", "older 1.0.0", "--allow-downgrade")
	expectRun(t, "dep add ../../base@1.10", exitOK)
	t.Chdir("..")
	expectSource(t, "hdmfgen.yaml", "deps:\n- ../base@1.10\n\n")
	expectRun(t, "generate --check", exitOK)

	editProjectFile(t, "deps/base/spec/types.yaml", "Device", "Devise")
	for _, command := range []string{"generate", "check", "check spec", "check .", "docs", "export", "show"} {
		expectRun(t, command, exitFault, "types.yaml: error: this file of a dependency has changed")
	}
	tagAll(t, "../base", "next")
	tagAll(t, "../base", "1.10")
	expectRun(t, "dep update", exitOK, "the tag has moved")
	expectRun(t, "check", exitOK)

	editProjectFile(t, "hdmfgen.yaml", "base@1.10", "base@next")
	expectRun(t, "dep update base", exitOK, "from ../base@next, in place of ../base@1.10")
	editProjectFile(t, "hdmfgen.yaml", "- ../base@next\n", "")
	expectRun(t, "dep update", exitOK)
	if got := filesBelow("deps"); got != "" {
		t.Errorf("deps still holds %s", got)
	}
	expectRun(t, "check", exitFault, "hdmfgen dep add")
}

func TestFailedDepChangesNothing(t *testing.T) {
	besideBase(t)
	expectRun(t, "dep add ../base@1.0", exitUsage, "hdmfgen init")
	expectRun(t, "init --dep ../base@9 lab", exitFault, `has no tag "9"; its latest are 1.10, 1.0`)
	expectRun(t, "init --dep ../base/spec lab", exitFault, "imports the namespace parts")
	expectRun(t, "init --dep ../base@1.0 base", exitUsage, "another NAME")
	expectRun(t, "init ../lab", exitUsage, "NAME is")
	if got := filesBelow("."); got != "go.mod" {
		t.Fatalf("a failed init left %s", got)
	}
	expectRun(t, "init lab", exitOK)
	expectRun(t, "init other", exitFault, "overwrites nothing")
	saveProjectFile(t, "deps/base/LICENSE", "Mine.")
	runGit(t, "../base", "branch", "draft")
	before := filesBelow(".")
	for args, want := range map[string]string{
		"add ../base@1.0":               "LICENSE is in the way",
		"add ../parts@v1 ../base@draft": `has no tag "draft"`,
		"add ../base@--upload-pack=x":   `has no tag "--upload-pack=x"`,
		"add ../base@*":                 "cannot be the name of a tag",
		"add -- --upload-pack=x@1.0":    "a dependency is URL@TAG",
		"add ../absent":                 "no such file",
		"add ../base/LICENSE":           "neither `groups` nor",
		"update base":                   `no dependency named "base"`,
	} {
		got := run(t, strings.Fields("dep "+args)...)
		if got.status == exitOK || !strings.Contains(got.stderr, want) || filesBelow(".") != before {
			t.Errorf("dep %s: got %+v and the files %s, want %q", args, got, filesBelow("."), want)
		}
	}
	expectSource(t, "hdmfgen.yaml", "deps: []")
}

func TestOddSourcesAreReadBack(t *testing.T) {
	besideBase(t)
	expectRun(t, "init lab", exitOK)
	for i, name := range []string{"-x", "ab:c", "d@"} {
		saveProjectFile(t, name+"/namespace.yaml", fmt.Sprintf("namespaces: [{name: n%d, version: 1.0.0, doc: d, schema: []}]", i))
		expectRun(t, "dep add ./"+name, exitOK)
	}
	expectRun(t, "dep add ../base@1.0", exitOK)
	expectRun(t, "dep update", exitOK, "from ./-x\n", "from ./ab:c\n", "from d@\n")
	for _, own := range []string{".", "spec", "deps/base/spec"} {
		expectRun(t, "dep add "+own, exitFault, "cannot be a dependency")
	}
	for _, tag := range []string{"", "a@1"} {
		expectRun(t, "dep update base@"+tag, exitUsage, "cannot have the tag")
	}
}

func TestPasswordIsNotRecorded(t *testing.T) {
	besideBase(t)
	runGit(t, ".", "config", "--global", "url."+osfile.Absolute("..")+"/.insteadOf", "https://me:secret@example.com/")
	expectRun(t, "init --dep https://me:secret@example.com/parts@v1 lab", exitOK, "from https://example.com/parts@v1")
	for _, name := range []string{"hdmfgen.yaml", "hdmfgen.lock"} {
		expectSource(t, name, "https://example.com/parts@v1")
	}
	expectRun(t, "check", exitOK)
}

func TestParseDependency(t *testing.T) {
	for _, source := range []string{"git@example.com:lab/base", "https://example.com/base.git", "ssh://git@example.com/base"} {
		if _, err := parseDependency(source, "."); err == nil || !strings.Contains(err.Error(), "needs a tag") {
			t.Errorf("%s: got %v", source, err)
		}
	}
	for source, want := range map[string]dependency{
		"https://example.com/a/b.git@release/1": {place: "https://example.com/a/b.git", tag: "release/1"},
		"https://me@example.com/a.nwb":          {place: "https://me@example.com/a.nwb"},
		"https://example.com/a.nwb?by=a@b":      {place: "https://example.com/a.nwb?by=a@b"},
		"ssh://git@example.com:22/a@v1":         {place: "ssh://git@example.com:22/a", tag: "v1"},
		"git@example.com:a/b@v1":                {place: "git@example.com:a/b", tag: "v1"},
		"file:///a@v1":                          {place: "file:///a", tag: "v1"},
		"../a@v1":                               {place: "a", local: true, tag: "v1"},
	} {
		if got, err := parseDependency(source, "p"); got != want || err != nil {
			t.Errorf("%s: got %+v, %v", source, got, err)
		}
	}
}

func TestDepFromADataFile(t *testing.T) {
	inDataFolder(t)
	saveProjectFile(t, "go.mod", "module example.com/demo\n")
	server := httptest.NewServer(http.FileServer(http.Dir(".")))
	defer server.Close()
	expectRun(t, "init --dep clean.nwb ndx-mine", exitOK, "pinned core")
	expectRun(t, "dep add "+server.URL+"/clean.nwb?token=secret", exitOK, "/clean.nwb, in place of clean.nwb")
	expectSource(t, "hdmfgen.yaml", "/clean.nwb\n")
	if err := os.Remove("clean.nwb"); err != nil {
		t.Fatal(err)
	}
	expectRun(t, "show Example", exitOK, "extends core:NWBDataInterface")
	expectRun(t, "generate", exitOK)
}

func TestPinnedNamespaceWinsOverOneThatComesAlong(t *testing.T) {
	besideBase(t)
	expectRun(t, "init --dep ../base@1.0 lab", exitOK)
	expectRun(t, "export", exitOK)
	saveProjectFile(t, "../theirs/go.mod", "module example.com/theirs\n")
	t.Chdir("../theirs")
	expectRun(t, "init --dep ../mine --dep ../base@1.10 more", exitOK, "pinned lab")
	editProjectFile(t, "spec/more.extensions.yaml", "Example", "More")
	expectRun(t, "generate", exitOK)
	expectSource(t, "gen/base/namespace.gen.go", "base 1.10.0")
}

func TestConfigAndFlags(t *testing.T) {
	inProject(t)
	saveProjectFile(t, "hdmfgen.yaml", "schema: schema\ninclude: base\ngenerate: {output: out, rename: {Probe/data: Samples}, wide: base}\n"+
		"check: {strict: true}\ndocs: {output: pages}\n")
	expectRun(t, "generate", exitOK)
	expectSource(t, "out/mylab/types.gen.go", "Samples *hdmf.Array[int16]")
	expectRun(t, "generate --check schema/types.yaml", exitOK)
	expectRun(t, "generate -o flags --exact base --rename Probe/data=Raw", exitOK)
	expectSource(t, "flags/mylab/types.gen.go", "Raw *hdmf.Array[int16]")
	expectSource(t, "flags/base/types.gen.go", "Rate *float32")
	expectRun(t, "generate base", exitOK) // another schema, which the options do not fit
	expectSource(t, "gen/base/types.gen.go", "Rate *float32")
	expectRun(t, "export", exitUsage, "`output` under `export`")

	editProjectFile(t, "schema/types.yaml", "  datasets:", "  colour: red\n  datasets:")
	expectRun(t, "check", exitFault, "[key-unknown]")
	expectRun(t, "check --strict=false", exitOK, "[key-unknown]")
	editProjectFile(t, "hdmfgen.yaml", "Probe/data", "Probe/dat")
	expectRun(t, "generate", exitFault, "in hdmfgen.yaml or a flag", "cannot rename Probe/dat")
	editProjectFile(t, "hdmfgen.yaml", "include: base", "include: ~/base")
	expectRun(t, "check", exitFault, "hdmfgen.yaml:2:10: error: there is no `~/base`")
	editProjectFile(t, "hdmfgen.yaml", "strict", "strikt")
	expectRun(t, "docs", exitFault, "hdmfgen.yaml:4:9: error: `strikt` is not a key of `check`")
	expectRun(t, "check --format github", exitFault, "::error file=hdmfgen.yaml,line=4,col=9")
}

func TestEmptyIncludeNamesTheCause(t *testing.T) {
	inProject(t)
	for _, args := range [][]string{{"check", "-I", "", "schema"}, {"generate", "-I", "", "schema"}, {"validate", "-I", "", "a.nwb"}, {"check", ""}} {
		if got := run(t, args...); got.status != exitUsage || !strings.Contains(got.stderr, "is empty; is a variable") {
			t.Errorf("%q: got %+v", args, got)
		}
	}
}

func TestExportCommand(t *testing.T) {
	inProject(t)
	if got := expectRun(t, "check base", exitOK); got.stderr != "" {
		t.Errorf("a plain schema gets %s", got.stderr)
	}
	expectRun(t, "check -I base schema", exitOK, "types.yaml:6:32: note: ", "hdmfgen export -o DIR")
	expectRun(t, "export --check -I base -o out schema", exitFault, "stale", "out/my-lab_types.yaml")
	expectRun(t, "export -I base -o schema schema", exitFault, "is in the way")
	expectRun(t, "export -I base -o out schema", exitOK)
	expectRun(t, "export -o out base", exitFault, "is in the way")
	editProjectFile(t, "out/my-lab_types.yaml", "\n", "\r\n")
	expectRun(t, "export --check -I base -o out schema", exitOK)
	if got := expectRun(t, "check -I base out", exitOK); got.stdout+got.stderr != "" {
		t.Errorf("an export gets %+v", got)
	}
	saveProjectFile(t, "out/mine.yaml", "a: b")
	last := "types.yaml"
	for _, name := range []string{"probe.yml", "probe.yaml"} {
		saveProjectFile(t, "schema/"+name, probeTypes)
		editProjectFile(t, "schema/namespace.yaml", last, name)
		expectRun(t, "export -I base -o out schema", exitOK)
		last = name
	}
	if got := filesBelow("out"); got != "mine.yaml namespace.yaml probe.yaml" {
		t.Errorf("out holds %s", got)
	}
}

func TestDocsCheckAndNoImports(t *testing.T) {
	inProject(t)
	expectRun(t, "docs -I base -o out schema", exitOK)
	expectRun(t, "docs --check -I base -o out schema", exitOK)
	expectRun(t, "docs --check --no-imports -I base -o out schema", exitFault, "stale", "out/base/Device.md", "out/my-lab/Probe.md")
	expectRun(t, "docs --no-imports -I base -o out schema", exitOK)
	if got := filesBelow("out"); got != "README.md my-lab/Probe.md my-lab/README.md" {
		t.Errorf("out holds %s", got)
	}
	for _, name := range strings.Fields(filesBelow("out")) {
		if page, _ := os.ReadFile(filepath.Join("out", name)); strings.Contains(string(page), "base/") {
			t.Errorf("%s links to a page that is left out", name)
		}
	}
}

func TestOlderIncludeIsNoSilentDowngrade(t *testing.T) {
	inProject(t)
	expectRun(t, "generate -I base schema", exitOK)
	editProjectFile(t, "base/namespace.yaml", "1.0.0", "0.9.0")
	expectRun(t, "generate -q -I base schema", exitFault, "gen/base was generated from base 1.0.0, and base/namespace.yaml has the older 0.9.0")
	expectSource(t, "gen/base/namespace.gen.go", "base 1.0.0")
	expectRun(t, "generate --allow-downgrade -I base schema", exitOK)
	editProjectFile(t, "base/namespace.yaml", "0.9.0", "0.8.0")
	expectRun(t, "generate base", exitOK, "warning: gen/base was generated from base 0.9.0")
}

func TestImportReadsThePackage(t *testing.T) {
	inProject(t)
	t.Setenv("GOFLAGS", "-mod=readonly")
	t.Setenv("GOPROXY", "off")
	saveProjectFile(t, "tip.yaml", "groups: [{data_type_def: Tip, data_type_inc: Probe, doc: d, links: [{name: d, target_type: Device, doc: d}]}]")
	const flags = "--package base=rig --wide base --rename Device=Gear --rename Probe=Shank "
	expectRun(t, "generate -o theirs -I base "+flags+"schema", exitOK)
	const call = "generate --import my-lab=example.com/demo/theirs/mylab "
	expectRun(t, call+"tip.yaml", exitOK)
	for _, want := range []string{"mylab.Shank\n", "rig.AnyGear", `"example.com/demo/theirs/rig"`} {
		expectSource(t, "gen/tip/tip.gen.go", want)
	}
	if got := filesBelow("gen"); got != "tip/namespace.gen.go tip/tip.gen.go" {
		t.Errorf("gen holds %s", got)
	}
	expectRun(t, call+"--check -I base -I schema "+flags+"tip.yaml", exitOK)
	expectRun(t, "show --import my-lab=example.com/demo/theirs/mylab tip.yaml Tip", exitOK, "Rate *float64")

	expectRun(t, "generate -o second base", exitOK)
	editProjectFile(t, "schema/types.yaml", "[null, 2]", "[null, 3]")
	saveProjectFile(t, "plain/plain.go", "package plain\n")
	for args, want := range map[string]string{
		"-I changed":              "are of my-lab 1.0.0, but changed/namespace.yaml has version 2.0.0",
		"-I schema":               "differ in the type Probe",
		"--package base=other":    "not generated with --package base=other",
		"--wide my-lab":           "not generated with --wide my-lab",
		"--exact base":            "not generated with --exact base",
		"--rename Device=Tool":    "not generated with --rename Device=Tool",
		"--rename Probe/data=Raw": "not generated with --rename Probe/data=Raw",

		"--import base=example.com/demo/second/base": "two packages",
		"--import base=example.com/demo/gen/tip":     "of namespace tip, not base",
		"--import base=std":                          "is a pattern",
		"--import base=example.com/demo/plain":       "holds no bindings",
	} {
		expectRun(t, call+args+" tip.yaml", exitFault, want)
	}
	expectRun(t, "generate -o later --import base=example.com/absent schema", exitFault, "cannot find the package example.com/absent")
	expectRun(t, "generate -o later --import base=example.com/absent -I base schema", exitOK, "warning: --import is taken on trust")
	expectRun(t, "check --import base=example.com/absent -I base schema", exitFault, "cannot find the package example.com/absent")
	saveProjectFile(t, "schema/hdmfgen.yaml", "schema: namespace.yaml\ngenerate: {import: {base: example.com/absent}}\n")
	expectRun(t, "generate -I base schema", exitFault, "cannot find the package example.com/absent")
	editProjectFile(t, "theirs/rig/namespace.gen.go", "Version2", "Version1")
	expectRun(t, call+"tip.yaml", exitFault, "generate it again")
}

func TestBreakingAgainstARevision(t *testing.T) {
	besideBase(t)
	expectRun(t, "init --dep ../base@1.0 lab", exitOK)
	expectRun(t, "breaking --against v1", exitFault, "neither a file nor a git revision")
	runGit(t, ".", "init", "-q")
	runGit(t, ".", "commit", "-q", "--allow-empty", "-m", "Start")
	tagAll(t, ".", "v1")
	expectRun(t, "breaking --against v1", exitOK)
	expectRun(t, "breaking --against v1~1", exitFault, "the revision v1~1 has no spec/lab.namespace.yaml")
	expectRun(t, "breaking --against=--output=x", exitFault, "no such revision")

	editProjectFile(t, "spec/lab.extensions.yaml", "  attributes:\n", "  attributes:\n  - {name: note, dtype: text, required: false, doc: d}\n")
	expectRun(t, "breaking --against v1", exitFault, "error: lab still has version 0.1.0, though Example has changed [version]")
	runGit(t, ".", "commit", "-q", "--allow-empty", "-m", "Later")
	runGit(t, ".", "branch", "spec") // and a folder, which has the schema as it is now
	for _, revision := range []string{"HEAD", "spec"} {
		expectRun(t, "breaking --against "+revision, exitFault, "error: lab still has version 0.1.0")
	}
	editProjectFile(t, "spec/lab.namespace.yaml", "0.1.0", "0.2.0-dev")
	runGit(t, ".", "commit", "-q", "-a", "-m", "Draft")
	editProjectFile(t, "spec/lab.extensions.yaml", "  attributes:\n", "  attributes:\n  - {name: more, dtype: text, required: false, doc: d}\n")
	expectRun(t, "breaking --against HEAD", exitOK, "warning: lab still has version 0.2.0-dev")
	runGit(t, ".", "tag", "preview")
	expectRun(t, "breaking --against HEAD", exitFault, "error: lab still has version 0.2.0-dev")
	editProjectFile(t, "spec/lab.namespace.yaml", "0.2.0-dev", "0.2.0")
	expectRun(t, "breaking --against v1", exitOK)

	// The revision is read with the dependencies and options that it had.
	editProjectFile(t, "../base/spec/types.yaml", "Device", "Gear")
	tagAll(t, "../base", "2.0")
	expectRun(t, "dep update base@2.0", exitOK)
	editProjectFile(t, "hdmfgen.yaml", "  output: gen\n", "  rename: {Example/data: Bytes}\n")
	t.Chdir("spec")
	expectRun(t, "breaking --against v1", exitFault, "v1:deps/base/spec/types.yaml:1:", "lab.Example.Data is now lab.Example.Bytes")
	editProjectFile(t, "../hdmfgen.yaml", "check:", "breaking:\n  accept:\n  - {rule: file-type-removed, subject: Device}\n  - {rule: go-removed, subject: base.Device}\n"+
		"  - {rule: go-renamed, subject: lab.Example.Data}\n  - {rule: file-shape, subject: Device}\ncheck:")
	expectRun(t, "breaking --against v1", exitOK, "(accepted)", "no change has the rule file-shape")
	if status := runGit(t, ".", "diff", "--cached", "--name-only"); status != "" {
		t.Errorf("the index has changed: %s", status)
	}

	// With no project, and with an import in a submodule.
	t.Chdir("../../base")
	if got := expectRun(t, "breaking --against 1.0 .", exitFault, "1.0:spec/types.yaml:1:"); slices.Contains(strings.Fields(got.stdout), "parts") {
		t.Errorf("got %s", got.stdout)
	}
}

func TestBreakingReadsAnIncludeAtTheRevision(t *testing.T) {
	withOwnGit(t)
	inProject(t)
	tagAll(t, ".", "plain")
	runGit(t, ".", "commit", "-q", "--allow-empty", "-m", "Release")
	runGit(t, ".", "tag", "-a", "-m", "Release", "v1")
	editProjectFile(t, "base/types.yaml", "name: rate", "name: speed")
	expectRun(t, "breaking --against v1 -I base schema", exitFault, "v1:base/types.yaml", "Rate")
	expectRun(t, "breaking --against v1 --against-include base -I base schema", exitOK)
	editProjectFile(t, "schema/types.yaml", "[null, 2]", "[null, null]")
	expectRun(t, "breaking --against v1 --against-include base -I base schema", exitFault, "error: my-lab still has version")
}
