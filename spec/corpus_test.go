package spec_test

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/testenv"
	"github.com/hdmfgen/hdmfgen/spec"
)

type corpusIndex struct {
	Schemas []struct {
		Name          string
		NamespaceFile string `json:"namespace_file"`
		Dependencies  []string
		HDMF          struct{ Loads bool }
	}
	Files []struct{ File, Format string }
}

func readCorpus(t *testing.T) (dir string, index corpusIndex) {
	if testing.Short() {
		t.Skip("sweeps the corpus")
	}
	dir = testenv.Shared(t, "corpus")
	decode(t, read(t, filepath.Join(dir, "index.json")), &index)
	return dir, index
}

// TestPublishedSchemas loads each schema, compares it with hdmf's view, and
// takes it through a cache and back.
func TestPublishedSchemas(t *testing.T) {
	dir, index := readCorpus(t)
	shallow := map[string]int{}
	for _, entry := range index.Schemas {
		t.Run(entry.Name, func(t *testing.T) {
			var include []spec.Source
			for _, d := range entry.Dependencies {
				include = append(include, spec.Path(filepath.Join(dir, d)))
			}
			s, found := spec.Load(spec.Path(filepath.Join(dir, entry.NamespaceFile)), spec.Options{Include: include})
			if !entry.HDMF.Loads {
				if len(found) != 1 || found[0].Rule != "file" || !strings.Contains(found[0].Hint, "did you mean") {
					t.Fatalf("got %v, want the misnamed source and its right name", found)
				}
				return
			}
			if s == nil {
				t.Fatal(found.Err())
			}
			var views map[string]map[string]*hdmfView
			text := read(t, filepath.Join(dir, "resolved", entry.Name+".json"))
			decode(t, regexp.MustCompile(`:NaN\b`).ReplaceAllString(text, `:"NaN"`), &views)
			for _, ns := range s.Requested() {
				(&comparison{t, shallow}).namespace(ns, views[ns.Name])
			}
			if entry.Name == "nwb-2.8.0" || entry.Name == "nwb-2.9.0" {
				if len(found) > 0 || s.Namespace("core").Cache().Sources["original/namespace"] != "" {
					t.Errorf("NWB needs lowering, or gets the warnings %v", found)
				}
			}
			for _, originals := range []bool{true, false} {
				sameMeaning(t, mustLoad(t, spec.Cached("file", cached(s, originals)...)), s)
			}
		})
	}
	t.Log("differences where hdmf is shallow:", shallow)
}

func TestCachedSchemasOfPublishedFiles(t *testing.T) {
	dir, index := readCorpus(t)
	args := []string{filepath.Join("testdata", "dump_caches.py")}
	for _, f := range index.Files {
		if f.Format == "hdf5" {
			args = append(args, filepath.Join(dir, f.File))
		}
	}
	var caches map[string][]spec.CachedNamespace
	decode(t, testenv.Python(t, args...), &caches)
	maps.DeleteFunc(caches, func(_ string, c []spec.CachedNamespace) bool { return len(c) == 0 })
	if len(caches) < 40 {
		t.Fatalf("only %d files have a cached schema", len(caches))
	}
	for path, namespaces := range caches {
		if s, found := spec.Load(spec.Cached(path, namespaces...), spec.Options{}); s == nil {
			t.Error(found.Err())
		} else if len(s.Namespaces) != len(namespaces) {
			t.Errorf("%s: loaded %d of %d namespaces", path, len(s.Namespaces), len(namespaces))
		}
	}
}

// hdmfView is a type or member as hdmf resolves it.
type hdmfView struct {
	Kind, Parent, Name, Type            string
	DefaultName                         string `json:"default_name"`
	Quantity, DType, Dims, Shape, Value any
	Default                             any `json:"default_value"`
	Required                            *bool
	Attributes, Datasets, Groups, Links []*hdmfView
}

// comparison allows a difference only as one of the ways in which hdmf is known
// to be shallow, and counts those.
type comparison struct {
	*testing.T
	shallow map[string]int
}

func (c *comparison) namespace(ns *spec.Namespace, views map[string]*hdmfView) {
	for name := range views {
		if ns.Type(name) == nil {
			c.Errorf("%s lacks the type %s", ns.Name, name)
		}
	}
	for _, t := range ns.Types {
		v := views[t.Name]
		shadows := slices.ContainsFunc(ns.Imports, func(other *spec.Namespace) bool { return other.Type(t.Name) != nil })
		switch {
		case shadows:
			c.shallow["a second definition is dropped"]++
		case v == nil:
			c.Errorf("hdmf lacks the type %s", t)
		case v.Kind != t.Root.Kind.String() || (t.Parent == nil) != (v.Parent == "") || t.Parent != nil && t.Parent.Name != v.Parent:
			c.Errorf("%s is a %s that extends %v; hdmf has a %s that extends %q", t, t.Root.Kind, t.Parent, v.Kind, v.Parent)
		default:
			c.member(t.String(), t.Root, v, true)
		}
	}
}

func (c *comparison) member(path string, m *spec.Member, v *hdmfView, top bool) {
	redefined := m.DeclaredBy != m.ChangedBy
	same := func(what, ours, theirs, unset string) {
		switch {
		case ours == theirs:
		case redefined && theirs == unset:
			c.shallow["a redefinition loses the "+what]++
		default:
			c.Errorf("%s: the %s is %q; hdmf has %q", path, what, ours, theirs)
		}
	}
	same("name", m.Name, v.Name, "")
	same("default name", m.DefaultName, v.DefaultName, "")
	if m.Type != nil {
		same("type", m.Type.Name, v.Type, "")
	} else {
		same("type", "", v.Type, "")
	}
	if !top {
		same("quantity", m.Quantity.String(), viewQuantity(v), "1")
	}
	if v.DType != "object" && (v.Kind != "" || m.Kind != spec.Group) {
		same("dtype", spelling(m.DType), viewDType(v.DType), "")
	}
	shapes, dims := "", ""
	if m.ShapeStated {
		for _, s := range m.Shapes {
			shapes += s.String()
			dims += strings.Join(s.Dims, "")
		}
	}
	same("shape", shapes, viewShapes(v.Shape), "")
	if dims != "" {
		same("dims", dims, flat(v.Dims), "")
	}
	// hdmf keeps a value that contradicts the dtype which it lost.
	if m.Value != nil || v.DType != nil {
		same("value", flat(m.Value), flat(v.Value), "")
	}
	same("default", flat(m.Default), flat(v.Default), "")
	c.members(path+"@", m, m.Attributes, v.Attributes)
	c.members(path+"/", m, m.Children, slices.Concat(v.Datasets, v.Groups, v.Links))
}

func (c *comparison) members(path string, parent *spec.Member, ours []*spec.Member, theirs []*hdmfView) {
	key := func(m *spec.Member) string {
		if m.Name == "" {
			return m.Type.Name
		}
		return m.Name
	}
	for _, v := range theirs {
		if !slices.ContainsFunc(ours, func(m *spec.Member) bool { return key(m) == cmp.Or(v.Name, v.Type) }) {
			// A nested definition shows its members on its own type only.
			if parent.Type == nil || parent.Type.Root.Attribute(v.Name) == nil && parent.Expand() == parent {
				c.Errorf("%s%s is missing", path, cmp.Or(v.Name, v.Type))
			}
		}
	}
	for _, m := range ours {
		matches := slices.DeleteFunc(slices.Clone(theirs), func(v *hdmfView) bool { return cmp.Or(v.Name, v.Type) != key(m) })
		switch {
		case len(matches) == 0:
			c.Errorf("hdmf lacks %s%s", path, key(m))
		case len(matches) > 1:
			c.shallow["members match within one kind only"]++
		case m.Type != nil && m.Type.Root.Pos == m.Pos:
			c.shallow["a nested definition is compared as a type"]++
		default:
			c.member(path+key(m), m, matches[0], false)
		}
	}
}

func viewQuantity(v *hdmfView) string {
	if v.Required != nil {
		return map[bool]string{true: "1", false: "?"}[*v.Required]
	}
	q := fmt.Sprint(v.Quantity)
	return cmp.Or(map[string]string{"zero_or_one": "?", "zero_or_many": "*", "one_or_many": "+"}[q], q)
}

func spelling(d spec.DType) string {
	if d.Target != nil {
		return d.Target.Name
	}
	text := strings.TrimPrefix(d.Spelling, "compound")
	for _, f := range d.Fields {
		text += f.Name + "=" + spelling(f.DType) + ";"
	}
	return text
}

func viewDType(d any) (text string) {
	switch d := d.(type) {
	case map[string]any:
		return flat(d["target_type"])
	case []any:
		for _, f := range d {
			field, _ := f.(map[string]any)
			text += flat(field["name"]) + "=" + viewDType(field["dtype"]) + ";"
		}
		return text
	}
	return flat(d)
}

func viewShapes(shape any) (text string) {
	list, _ := shape.([]any)
	var lengths []string
	for _, item := range list {
		if _, nested := item.([]any); nested {
			text += viewShapes(item)
		} else {
			lengths = append(lengths, cmp.Or(flat(item), "*"))
		}
	}
	if lengths != nil {
		return "(" + strings.Join(lengths, ",") + ")"
	}
	return text
}

// flat runs the scalars of a value together.
func flat(v any) (text string) {
	list, ok := v.([]any)
	if !ok && v != nil {
		return fmt.Sprint(v)
	}
	for _, item := range list {
		text += flat(item)
	}
	return text
}
