package spec_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hdmfgen/hdmfgen/spec"
)

// check loads a bare file of types.
func check(text string) (*spec.Schema, spec.Diagnostics) {
	return spec.Load(spec.Text("types.yaml", []byte(text)), spec.Options{})
}

func mustLoad(t testing.TB, src spec.Source, include ...spec.Source) *spec.Schema {
	t.Helper()
	s, found := spec.Load(src, spec.Options{Include: include})
	if s == nil {
		t.Fatal(found.Err())
	}
	return s
}

func loadText(t testing.TB, text string) *spec.Schema {
	t.Helper()
	return mustLoad(t, spec.Text("types.yaml", []byte(text)))
}

func root(t testing.TB, s *spec.Schema, name string) *spec.Member {
	t.Helper()
	typ, err := s.Type(name)
	if err != nil {
		t.Fatal(err)
	}
	return typ.Root
}

// folder writes files, given as names and contents in turn, to a new folder.
func folder(t testing.TB, namesAndContents ...string) string {
	t.Helper()
	dir := t.TempDir()
	for file := range slices.Chunk(namesAndContents, 2) {
		path := filepath.Join(dir, file[0])
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(file[1]), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func read(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func decode(t testing.TB, text string, v any) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), v); err != nil {
		t.Fatal(err)
	}
}

// ruleIDs returns the rules of the findings, with spaces between them.
func ruleIDs(found spec.Diagnostics) string {
	var ids []string
	for _, d := range found {
		ids = append(ids, d.Rule)
	}
	return strings.Join(ids, " ")
}

// cached returns s as a data file would hold it, with or without the originals.
func cached(s *spec.Schema, originals bool) []spec.CachedNamespace {
	var all []spec.CachedNamespace
	for _, ns := range s.Namespaces {
		c := ns.Cache()
		maps.DeleteFunc(c.Sources, func(path, _ string) bool { return !originals && strings.HasPrefix(path, "original/") })
		all = append(all, c)
	}
	return all
}

// meaning writes out all that a schema says, apart from positions and order.
func meaning(s *spec.Schema) string {
	var lines []string
	var member func(path string, m *spec.Member)
	member = func(path string, m *spec.Member) {
		lines = append(lines, fmt.Sprintf("%s %s %q by %s %s", path, summary(m), m.Doc, m.DeclaredBy, m.ChangedBy))
		for _, c := range slices.Concat(m.Attributes, m.Children) {
			member(fmt.Sprint(path, "/", c.Name, ":", c.Type), c)
		}
	}
	for _, ns := range s.Namespaces {
		lines = append(lines, fmt.Sprintf("%s %s %s %q %q", ns.Name, ns.Version, ns.TypeKey, ns.Doc, ns.Authors))
		for _, t := range ns.Types {
			member(fmt.Sprint(t, "<", t.Parent), t.Root)
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

// summary describes one member without those inside it.
func summary(m *spec.Member) string {
	parts := []string{m.Kind.String(), m.Name, m.DefaultName, m.Quantity.String(), dtypeSummary(m.DType)}
	if m.Type != nil {
		parts = append(parts, m.Type.Name)
	}
	for _, s := range m.Shapes {
		parts = append(parts, s.String()+strings.Join(s.Dims, ","))
	}
	if m.Value != nil {
		parts = append(parts, fmt.Sprintf("=%T:%[1]v", m.Value))
	}
	if m.Default != nil {
		parts = append(parts, fmt.Sprintf("~%T:%[1]v", m.Default))
	}
	return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), " ")
}

func dtypeSummary(d spec.DType) string {
	text := d.Name + d.Numpy
	if d.Target != nil {
		text += ":" + d.Target.Name
	}
	for _, f := range d.Fields {
		text += "{" + f.Name + " " + dtypeSummary(f.DType) + "}"
	}
	return text
}

// sameMeaning fails at the first line in which two schemas differ.
func sameMeaning(t interface{ Fatalf(string, ...any) }, got, want *spec.Schema) {
	a, b := strings.Split(meaning(got)+"\n", "\n"), strings.Split(meaning(want)+"\n", "\n")
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			t.Fatalf("the schemas differ:\n got %s\nwant %s", a[i], b[i])
		}
	}
}
