package nwb

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hdmfgen/hdmfgen/gen"
	"github.com/hdmfgen/hdmfgen/internal/nwb/gen/core"
	"github.com/hdmfgen/hdmfgen/internal/nwb/rewrite"
	"github.com/hdmfgen/hdmfgen/internal/testenv"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/hdf5"
	"github.com/hdmfgen/hdmfgen/spec"
)

func corpusFiles(t *testing.T) (paths []string) {
	var index struct {
		Files []struct{ File, Format string }
	}
	check(t, json.Unmarshal(must(os.ReadFile(testenv.Shared(t, "corpus", "index.json"))), &index))
	for _, f := range index.Files {
		if f.Format == "hdf5" {
			paths = append(paths, testenv.Shared(t, "corpus", f.File))
		}
	}
	return paths
}

// areSame compares pairs of files with the corpus's oracle.
func areSame(t *testing.T, pairs []string) {
	got := testenv.Python(t, append([]string{"testdata/pairs.py", testenv.Shared(t, "oracle")}, pairs...)...)
	if want := fmt.Sprintln(len(pairs)/2, "pairs"); got != want || len(pairs) == 0 {
		t.Error(got)
	}
}

func TestCurrentBindingsRewriteTheCorpus(t *testing.T) {
	var pairs []string
	dir := t.TempDir()
	for i, path := range corpusFiles(t) {
		copied := filepath.Join(dir, fmt.Sprint(i))
		objects, problems, err := rewrite.File(ctx, hdf5.File(path), hdf5.File(copied), core.Namespace())
		if err != nil {
			t.Errorf("%s: %v", path, err)
			continue
		}
		t.Logf("%s: %d objects\n%v", filepath.Base(path), objects, problems)
		pairs = append(pairs, path, copied)
	}
	areSame(t, pairs)
}

const rewriter = `package main

import (
	"context"
	"fmt"

	"github.com/hdmfgen/hdmfgen/internal/nwb/rewrite"
	"github.com/hdmfgen/hdmfgen/runtime/hdf5"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
%s)

func run(from, to string, bindings ...hdmf.Option) {
	if _, _, err := rewrite.File(context.Background(), hdf5.File(from), hdf5.File(to), bindings...); err != nil {
		fmt.Println(from, err)
	}
}

func main() {
%s}
`

// TestOwnBindingsRewriteTheCorpus generates bindings from each file that caches
// a schema, reads every scalar and array, and rewrites the file.
func TestOwnBindingsRewriteTheCorpus(t *testing.T) {
	// A fixed folder lets the build cache serve later runs.
	const dir, module = "gen/corpus", "github.com/hdmfgen/hdmfgen/internal/nwb/"
	t.Cleanup(func() { check(t, os.RemoveAll(dir)) })
	var imports, calls strings.Builder
	var pairs []string
	out, known := t.TempDir(), map[string]string{}
	for i, path := range corpusFiles(t) {
		f := must(hdf5.File(path).Open(ctx))
		var cached []spec.CachedNamespace
		for _, ns := range must(filetree.Schemas(ctx, f)) {
			cached = append(cached, spec.CachedNamespace(ns))
		}
		check(t, f.Close())
		if len(cached) == 0 {
			continue
		}
		key := fmt.Sprint(cached)
		if known[key] == "" {
			schema, found := spec.Load(spec.Cached(path, cached...), spec.Options{})
			check(t, found.Err())
			folder := fmt.Sprint(dir, "/", i)
			output := must(gen.Generate(schema, gen.Options{ImportPath: module + folder}))
			check(t, output.Write(folder))
			for _, pkg := range must(os.ReadDir(folder)) {
				fmt.Fprintf(&imports, "\t%s%d %q\n", pkg.Name(), i, module+folder+"/"+pkg.Name())
				known[key] += fmt.Sprintf(", %s%d.Namespace()", pkg.Name(), i)
			}
		}
		pairs = append(pairs, path, filepath.Join(out, fmt.Sprint(i)))
		fmt.Fprintf(&calls, "\trun(%q, %q%s)\n", path, pairs[len(pairs)-1], known[key])
	}
	check(t, os.WriteFile(dir+"/main.go", fmt.Appendf(nil, rewriter, &imports, &calls), 0o666))
	if failures := testenv.Run(t, exec.Command("go", "run", "-gcflags=./"+dir+"/...=-N -l -dwarf=false", "-ldflags=-s -w", "./"+dir)); failures != "" {
		t.Fatal(failures)
	}
	t.Logf("%d files, %d schemas", len(pairs)/2, len(known))
	areSame(t, pairs)
}
