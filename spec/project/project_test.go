package project_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hdmfgen/hdmfgen/spec"
	"github.com/hdmfgen/hdmfgen/spec/project"
)

// save writes files, each given as a name and a text.
func save(t *testing.T, namesAndTexts ...string) {
	t.Helper()
	for file := range slices.Chunk(namesAndTexts, 2) {
		check(t, os.MkdirAll(filepath.Dir(file[0]), 0o777))
		check(t, os.WriteFile(file[0], []byte(file[1]), 0o666))
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func find(t *testing.T, dir string) *project.Project {
	t.Helper()
	p, found := project.Find(dir)
	if p == nil {
		t.Fatalf("no project in %s: %v", dir, found)
	}
	return p
}

func namespace(name, entries string) string {
	return fmt.Sprintf("namespaces: [{name: %s, version: 1.0.0, doc: d, schema: [%s]}]\n", name, entries)
}

const everyKey = `schema: spec
include: ../shared
deps: [a@1.10]
generate: {output: gen, import: {core: x.org/core}, package: {a: b}, rename: {A@b: C}, wide: [a], exact: b, quiet: true}
check: {strict: true, disable: [name-style], format: json}
docs: {output: reference, no-imports: true}
export: {output: python}
breaking:
  accept:
  - {rule: file-required, subject: A@b}
`

func TestFindReadsEveryKey(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, text := range []string{everyKey, "\ufeff" + strings.ReplaceAll(everyKey, "\n", "\r\n")} {
		save(t, "p/hdmfgen.yaml", text, "p/a/b/x", "")
		p := find(t, "p/a/b")
		got := filepath.ToSlash(fmt.Sprintln(p.Dir, p.Schema, p.Include, p.Deps, p.Generate, p.Check, p.Docs, p.Export, p.Breaking))
		const want = "p p/spec [shared] [{a@1.10 p/hdmfgen.yaml:3:8}] {p/gen map[core:x.org/core] map[a:b] map[A@b:C] [a] [b] true} " +
			"{true [name-style] json} {p/reference true} {p/python} {[{file-required A@b p/hdmfgen.yaml:10:6}]}\n"
		if got != want {
			t.Errorf("got  %swant %s", got, want)
		}
	}
	if p, found := project.Find("."); p != nil || found != nil {
		t.Errorf("above the project: got %v, %v", p, found)
	}
}

func TestMistakesHaveAPlace(t *testing.T) {
	for text, want := range map[string]string{
		"":                                         "names no schema",
		"- a":                                      ":1:1: error: `hdmfgen.yaml` must hold a mapping",
		"shema: a":                                 ":1:1: error: `shema` is not a key of `hdmfgen.yaml`; did you mean `schema`?",
		"schema: a\ngenerate:\n  out: x":           ":3:3: error: `out` is not a key of `generate`; write one of exact, import,",
		"schema: a\nschema: b":                     ":2:1: error: the key `schema` is already given",
		"schema: ''":                               ":1:9: error: `schema` must hold text",
		"schema: a\ndeps: [{git: x}]":              ":2:9: error: a dependency is one line of text; write `- URL@TAG`",
		"schema: [a, b]":                           ":1:9: error: `schema` must hold text, not a list",
		"schema: a\ngenerate: {package: b}":        "`package` must hold a mapping; write it as `NAMESPACE: NAME` lines",
		"schema:\u00a0a\n\n# Why.\ndeps: []":       ":1:8: error: this is a no-break space",
		"schema: a\ncheck: {strict: yes}":          ":2:17: error: `strict` must be `true` or `false`",
		"schema: a\ncheck: {disable: nam-style}":   "did you mean `name-style`?",
		"schema: a\nbreaking: {accept: {rule: x}}": "needs `rule` and `subject`",
		"schema: a\ndeps:\n- b@1\n- b@1":           ":4:3: error: this dependency is already listed on line 3",
	} {
		if p, found := project.Parse(".", []byte(text)); p != nil || len(found) != 1 || !strings.Contains(found[0].String(), want) {
			t.Errorf("%q: got %v, want %s", text, found, want)
		}
	}
}

func TestOwns(t *testing.T) {
	t.Chdir(t.TempDir())
	save(t, "hdmfgen.yaml", "schema: spec/namespace.yaml", "spec/namespace.yaml", namespace("a", "source: a.yaml"), "spec/a.yaml", "groups: []",
		"spec/other.yaml", "groups: []", "more/x/namespace.yaml", namespace("b", ""))
	p := find(t, ".")
	for path, want := range map[string]bool{
		"spec": true, ".": true, "./spec/namespace.yaml": true, "spec/a.yaml": true, "spec/other.yaml": false, "more": false, "absent": false,
	} {
		if p.Owns(path) != want {
			t.Errorf("Owns(%s) is %v", path, !want)
		}
	}
}

func TestStoreKeepsTheLayout(t *testing.T) {
	const head = "# Ours.\nschema: spec\n"
	for before, after := range map[string]string{
		"":                                    "\ndeps:\n- a@2\n- \"b, c\"\n",
		"deps: [] # None.\ncheck:\n":          "deps: # None.\n- a@2\n- \"b, c\"\ncheck:\n",
		"deps: [a@1]\n":                       "deps:\n- a@2\n- \"b, c\"\n",
		"deps:\n  # Why.\n  - a@1 # Pin.\n":   "deps:\n  # Why.\n  - a@2 # Pin.\n  - \"b, c\"\n",
		"deps:\r\n- a@2\r\n\r\ncheck: {}\r\n": "deps:\r\n- a@2\r\n- \"b, c\"\r\n\r\ncheck: {}\r\n",
		"deps: [\n  a@1]\n":                   "",
	} {
		t.Chdir(t.TempDir())
		save(t, "hdmfgen.yaml", head+before)
		err := find(t, ".").Store([]string{"a@2", "b, c"}, nil, nil)
		text, _ := os.ReadFile("hdmfgen.yaml")
		if after == "" && (err == nil || string(text) != head+before) || after != "" && (err != nil || !strings.HasSuffix(string(text), after)) {
			t.Errorf("%q became %q (%v)", before, text, err)
		}
	}
}

func TestCopyIsPinned(t *testing.T) {
	t.Chdir(t.TempDir())
	save(t, "p/hdmfgen.yaml", "schema: namespace.yaml\n", "p/namespace.yaml", namespace("mine", "namespace: core"),
		"nwb/core/namespace.yaml", namespace("core", "{namespace: hdmf-common}, {source: a.yaml}"), "nwb/core/a.yaml", "groups: []\n",
		"nwb/core/unlisted.yaml", "a: b", "nwb/license.txt", "Ours.", "nwb/license.py", "",
		"nwb/hdmf-common-schema/common/namespace.yaml", namespace("hdmf-common", ""), "nwb/hdmf-common-schema/LICENSE", "Theirs.")
	c, err := project.CopyPath("nwb/core/namespace.yaml", "")
	check(t, err)
	c.Source = "../nwb"
	store := func() { check(t, find(t, "p").Store([]string{c.Source}, []*project.Copy{c}, nil)) }
	store()
	check(t, os.RemoveAll("nwb"))
	p := find(t, "p")
	pins, err := p.Pins()
	if err != nil || len(pins[0].Files) != 5 || pins[0].Files["license.txt"] == "" || pins[0].Files["hdmf-common-schema/LICENSE"] == "" {
		t.Fatalf("got %v, %v", pins, err)
	}
	save(t, "p/deps/core/core/a.yaml", "groups: []\r\n", "p/deps/core/.DS_Store", "")
	include, found := p.Sources(t.Context())
	check(t, found.Err())
	if s, found := spec.Load(spec.Path(p.Schema), spec.Options{Include: include}); s == nil || len(s.Namespaces) != 3 {
		t.Fatal(found)
	}

	expect := func(want string) {
		t.Helper()
		if _, found := find(t, "p").Pinned(); !strings.Contains(filepath.ToSlash(fmt.Sprint(found)), want) {
			t.Errorf("got %v, want %s", found, want)
		}
	}
	save(t, "p/deps/core/core/a.yaml", "datasets: []\n")
	expect("p/deps/core/core/a.yaml: error: this file of a dependency has changed")
	check(t, os.Remove("p/deps/core/core/a.yaml"))
	expect("a.yaml: error: cannot read")
	store()
	expect("[]")
	save(t, "p/deps/core/core/b.namespace.yaml", namespace("core", ""))
	expect("b.namespace.yaml: error: this file is no part")
	save(t, "p/hdmfgen.yaml", "schema: namespace.yaml\ndeps: [elsewhere]\n")
	expect("hdmfgen.yaml:2:8: error: the project has no copy")
	save(t, "p/hdmfgen.lock", `{"deps": [{"name": "core", "files": {"../../namespace.yaml": ""}}]}`)
	expect("leads out of its folder")
}

func TestCopyStaysInsideItsRoot(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	save(t, "private.yaml", "a: b", "up/namespace.yaml", namespace("a", "source: ../private.yaml"), "link/namespace.yaml", namespace("a", "source: a.yaml"))
	check(t, os.Symlink("../private.yaml", "link/a.yaml"))
	for _, folder := range []string{"up", "link"} {
		if _, err := project.CopyPath(folder, filepath.Join(dir, folder)); err == nil || !strings.Contains(err.Error(), "escapes") {
			t.Errorf("%s: got %v", folder, err)
		}
	}
}

func TestPublicHoldsNoSecret(t *testing.T) {
	for source, want := range map[string]string{
		"https://me:secret@example.com/a.git@v1": "https://example.com/a.git@v1",
		"https://example.com/a.nwb?token=secret": "https://example.com/a.nwb",
		"ssh://git:secret@example.com/a@v1":      "ssh://git@example.com/a@v1",
		"git@example.com:a/b@v1":                 "git@example.com:a/b@v1",
		"https://me:a%b^ @c@example.com/a@é%":    "https://example.com/a@é%",
		"ssh://git:{a}@example.com/a@v1":         "ssh://git@example.com/a@v1",
		"file:///a?@v1":                          "file:///a?@v1",
		"../what?":                               "../what?",
	} {
		if got := project.Public(source); got != want {
			t.Errorf("%s is recorded as %s", source, got)
		}
	}
}

func TestCopyHoldsOneNamespaceOfEachName(t *testing.T) {
	later := func(text string) string { return strings.Replace(text, "1.0.0", "9.0.0", 1) }
	for want, files := range map[string][]string{
		"spec/namespace.yaml": {"spec/namespace.yaml", namespace("a", ""), "tests/data/namespace.yaml", later(namespace("a", "")),
			"tests/far/namespace.yaml", namespace("b", "source: /b.yaml")},
		"spec/namespace.yaml lib/namespace.yaml": {"lib/namespace.yaml", namespace("b", ""), "spec/namespace.yaml", namespace("a", "namespace: b")},
		"9/a/namespace.yaml 9/b/c/namespace.yaml": {"1/a/namespace.yaml", namespace("a", "namespace: b"), "1/b/c/namespace.yaml", namespace("b", ""),
			"9/a/namespace.yaml", later(namespace("a", "namespace: b")), "9/b/c/namespace.yaml", namespace("b", "")},
	} {
		dir := t.TempDir()
		t.Chdir(dir)
		save(t, files...)
		check(t, os.Symlink(".", "loop"))
		c, err := project.CopyPath(dir, dir)
		check(t, err)
		var got []string
		for _, ns := range c.Namespaces {
			got = append(got, filepath.ToSlash(ns.File[len(dir)+1:]))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestCopyTakesEveryLicence(t *testing.T) {
	t.Chdir(t.TempDir())
	licences := []string{"COPYING.LESSER", "LICENSE-2.0.txt", "LICENSE.APACHE", "LICENSE.html", "LICENSE.mit", "LICENSES/MIT.txt", "Legal.txt", "MIT-LICENSE", "UNLICENSE", "licence.md"}
	for _, name := range append(licences, "license.py", "license_test.go", "terms") {
		save(t, "theirs/"+name, "Free.\n")
	}
	check(t, os.Symlink("terms", "theirs/LICENSE"))
	save(t, "hdmfgen.yaml", "schema: a\n", "theirs/namespace.yaml", namespace("b", ""))
	c, err := project.CopyPath("theirs", "")
	check(t, err)
	c.Source = "theirs"
	check(t, find(t, ".").Store([]string{c.Source}, []*project.Copy{c}, nil))

	// A copy that git checked out with CRLF is not in the way of a new lock.
	save(t, "deps/b/LICENSE", "Free.\r\n")
	check(t, os.Remove("hdmfgen.lock"))
	check(t, find(t, ".").Store([]string{c.Source}, []*project.Copy{c}, nil))
	pins, err := find(t, ".").Pins()
	check(t, err)
	want := slices.Sorted(slices.Values(append(licences, "LICENSE", "namespace.yaml")))
	if got := slices.Sorted(maps.Keys(pins[0].Files)); !slices.Equal(got, want) {
		t.Errorf("got %s, want %s", got, want)
	}
}
