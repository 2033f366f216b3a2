package filetree_test

import (
	"maps"
	"reflect"
	"strings"
	"testing"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/memory"
)

var text = dtype.Type{Kind: dtype.Text, UTF8: true}

// fileWith has a text dataset at each path, which holds that path.
func fileWith(t *testing.T, specloc string, paths ...string) driver.File {
	t.Helper()
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	f, err := memory.New().Create(t.Context())
	must(err)
	must(f.SetAttrs(t.Context(), "/", []driver.Attr{{Name: ".specloc", Type: text, Data: driver.Data{Strings: []string{specloc}}}}))
	for _, path := range paths {
		for i := range path {
			if _, err := f.Node(t.Context(), path[:max(i, 1)]); path[i] == '/' && err != nil {
				must(f.Make(t.Context(), path[:i], &driver.Node{Kind: driver.Group}))
			}
		}
		must(f.Make(t.Context(), path, &driver.Node{Kind: driver.Dataset, Type: text}))
		must(f.Write(t.Context(), path, driver.Box{}, driver.Data{Strings: []string{path}}))
	}
	return f
}

func TestReadTakesTheNewestVersion(t *testing.T) {
	f := fileWith(t, "specs", "/specs/b/2.9.0/namespace", "/specs/b/2.10.0-alpha/namespace", "/specs/b/2.10.0/namespace",
		"/specs/b/2.10.0/original/x", "/specs/b/unversioned/namespace", "/specs/a/None/namespace", "/specs/stray")
	got, err := filetree.Schemas(t.Context(), f)
	want := []filetree.Schema{
		{Name: "a", Version: "None", Sources: map[string]string{"namespace": "/specs/a/None/namespace"}},
		{Name: "b", Version: "2.10.0", Sources: map[string]string{"namespace": "/specs/b/2.10.0/namespace", "original/x": "/specs/b/2.10.0/original/x"}},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestLocation(t *testing.T) {
	for path, want := range map[string]string{"/specifications/x": "/specifications", "/other/x": ""} {
		if got, err := filetree.SchemaGroup(t.Context(), fileWith(t, "gone", path)); got != want || err != nil {
			t.Errorf("with %s: got %q, %v", path, got, err)
		}
	}
}

const (
	baseTypes = `{"groups":[{"data_type_def":"A","doc":"NaN \" NaN","datasets":[{"data_type_def":"In","default_value":NaN,"value":-Infinity}]}]}`
	extTypes  = `{"groups":[{"neurodata_type_def":"A","neurodata_type_inc":"A"},{"neurodata_type_def":"B","neurodata_type_inc":"A"},
		{"neurodata_type_def":"X","neurodata_type_inc":"Y"},{"neurodata_type_def":"Y","neurodata_type_inc":"X"}],
		"datasets":[{"neurodata_type_def":"C","neurodata_type_inc":"In"},{"neurodata_type_def":"D","neurodata_type_inc":"Lost"}]}`
	importsBase = `{"namespaces":[{"schema":[{"namespace":"base"}]}]}`
)

func parentsWith(ext string) map[string]string {
	return filetree.Parents([]filetree.Schema{
		{Name: "base", Sources: map[string]string{"types": baseTypes, "broken": "{"}},
		{Name: "ext", Sources: map[string]string{"namespace": importsBase, "types": ext}},
	})
}

func TestParents(t *testing.T) {
	want := map[string]string{
		"base:A": "", "base:In": "", "ext:A": "base:A", "ext:B": "ext:A", "ext:C": "base:In", "ext:D": ":Lost", "ext:X": "ext:Y", "ext:Y": "",
	}
	if got := parentsWith(extTypes); !maps.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func FuzzParents(f *testing.F) {
	f.Add(extTypes)
	f.Add(strings.ReplaceAll(baseTypes, "A", "B"))
	f.Fuzz(func(t *testing.T, source string) {
		parents := parentsWith(source)
		for at := range parents {
			for steps := 0; at != ""; at, steps = parents[at], steps+1 {
				if steps > len(parents) {
					t.Fatalf("%s is its own ancestor", at)
				}
			}
		}
	})
}
