package spec_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hdmfgen/hdmfgen/spec"
	"github.com/hdmfgen/hdmfgen/spec/docs"
)

func seeds(f *testing.F) []string {
	texts := []string{family, clean}
	paths, _ := filepath.Glob(filepath.Join("testdata", "mistakes", "*", "types.yaml"))
	for _, path := range paths {
		texts = append(texts, read(f, path))
	}
	return texts
}

// sound checks what every result of Load promises.
func sound(t *testing.T, s *spec.Schema, found spec.Diagnostics) {
	if (s == nil) != found.HasErrors() {
		t.Fatalf("the schema is %v with the findings %v", s, found)
	}
	for _, d := range found {
		if d.Message == "" || d.Pos.File == "" {
			t.Fatalf("the finding %v is incomplete", d)
		}
	}
	if s == nil {
		return
	}
	var visit func(m *spec.Member, depth int)
	visit = func(m *spec.Member, depth int) {
		m = m.Expand()
		if m.Type == nil && m.Kind == spec.Link || m.DType.Name == "reference" && m.DType.Target == nil {
			t.Fatalf("%s has no target", summary(m))
		}
		for _, c := range slices.Concat(m.Attributes, m.Children) {
			if c.Name == "" && c.Type == nil {
				t.Fatalf("%s has neither name nor type", summary(c))
			}
			if depth < 3 {
				visit(c, depth+1)
			}
		}
	}
	for _, ns := range s.Namespaces {
		for _, typ := range ns.Types {
			visit(typ.Root, 0)
		}
		ns.Cache()
	}
	for name := range docs.Pages(s) {
		if !filepath.IsLocal(name) {
			t.Fatalf("the page %q lies outside the folder", name)
		}
	}
}

func FuzzSchema(f *testing.F) {
	for _, text := range seeds(f) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "source") {
			t.Skip("would read files")
		}
		s, found := check(text)
		sound(t, s, found)
		if s == nil {
			return
		}
		for _, originals := range []bool{true, false} {
			sameMeaning(t, mustLoad(t, spec.Cached("file", cached(s, originals)...)), s)
		}
	})
}

func FuzzCachedSchema(f *testing.F) {
	for _, text := range seeds(f) {
		if s, _ := check(text); s != nil {
			sources := cached(s, false)[0].Sources
			f.Add(sources["namespace"], sources["types"])
		}
	}
	f.Fuzz(func(t *testing.T, namespace, types string) {
		c := spec.CachedNamespace{Name: "types", Version: "1", Sources: map[string]string{"namespace": namespace, "types": types}}
		s, found := spec.Load(spec.Cached("file", c), spec.Options{})
		sound(t, s, found)
	})
}
