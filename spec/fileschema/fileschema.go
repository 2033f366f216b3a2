// Package fileschema finds the rules for a data file, without bindings: from
// the schema that the file caches, and from schemas that the user supplies.
package fileschema

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/internal/flatten"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
	"github.com/hdmfgen/hdmfgen/spec"
)

// importer names the made-up namespace whose imports are those wanted.
const importer = "hdmfgen-importer"

// Cache returns the namespaces that the file caches, if any.
func Cache(ctx context.Context, r driver.Reader) ([]spec.CachedNamespace, error) {
	stored, err := filetree.Schemas(ctx, r)
	cached := make([]spec.CachedNamespace, len(stored))
	for i, ns := range stored {
		cached[i] = spec.CachedNamespace(ns)
	}
	return cached, err
}

// Schema loads namespaces as a file turns out to need them. It is not safe for
// concurrent use.
type Schema struct {
	// Faults are the errors that have kept a namespace from loading.
	Faults spec.Diagnostics

	given, sources []spec.Source
	cached         []string
	loaded         schema.Catalog
	tried          map[string]bool
	// label is that of the cache, and resolved has each loaded namespace by name.
	label    string
	resolved map[string]*spec.Namespace
}

// Load starts with the cached namespaces and the one named first, if not "".
// A namespace in given takes the place of a cached one of its name. The
// positions of faults in the cache start with label.
func Load(label string, cached []spec.CachedNamespace, given []spec.Source, first string) *Schema {
	s := &Schema{given: given, sources: given, tried: map[string]bool{}, label: label, resolved: map[string]*spec.Namespace{}}
	if len(cached) > 0 {
		s.sources = append(slices.Clone(given), spec.Cached(label, cached...))
	}
	for _, ns := range cached {
		s.cached = append(s.cached, ns.Name)
	}
	names := s.cached
	if first != "" && !slices.Contains(names, first) {
		names = append([]string{first}, names...)
	}
	// Together they share the work on their imports. Should that fail, Lookup
	// still gets the sound ones, one by one.
	if len(names) > 0 {
		s.load(names...)
	}
	return s
}

// Lookup returns the type that the file calls name in namespace, or nil. An
// empty namespace stands for any.
func (s *Schema) Lookup(namespace, name string) *schema.Type {
	if t := s.loaded.Lookup(namespace, name); t != nil || s.tried[namespace] || s.loaded.Namespace(namespace) != nil {
		return t
	}
	s.tried[namespace] = true
	if namespace != "" {
		s.load(namespace)
		return s.loaded.Lookup(namespace, name)
	}
	for _, cached := range s.cached {
		s.Lookup(cached, name)
	}
	for _, source := range s.given {
		// A folder to search need not be a schema by itself, so this may fail.
		if schema, _ := spec.Load(source, spec.Options{Include: s.sources}); schema != nil {
			s.add(schema)
		}
	}
	return s.loaded.Lookup("", name)
}

// Versions returns the version of each namespace loaded so far.
func (s *Schema) Versions() map[string]string {
	versions := map[string]string{}
	for _, ns := range s.loaded.Namespaces {
		versions[ns.Name] = ns.Version
	}
	return versions
}

// Given returns the namespaces loaded so far that are not from the cache, which
// needs a label to tell.
func (s *Schema) Given() []*schema.Namespace {
	return slices.DeleteFunc(slices.Clone(s.loaded.Namespaces), func(ns *schema.Namespace) bool {
		return strings.HasPrefix(s.resolved[ns.Name].Pos.File, s.label)
	})
}

// Cache returns the documents that a file keeps for a namespace that has been loaded.
func (s *Schema) Cache(name string) spec.CachedNamespace { return s.resolved[name].Cache() }

func (s *Schema) load(names ...string) {
	imports := make([]map[string]string, len(names))
	for i, name := range names {
		imports[i] = map[string]string{"namespace": name}
	}
	entry := map[string]any{"name": importer, "version": "1", "doc": "Imports only.", "schema": imports}
	document, _ := json.Marshal(map[string]any{"namespaces": []any{entry}}) // strings always encode
	// Being cached, it looks for its imports nowhere but in the sources.
	source := spec.Cached(importer, spec.CachedNamespace{Name: importer, Version: "1", Sources: map[string]string{"namespace": string(document)}})
	schema, diagnostics := spec.Load(source, spec.Options{Include: s.sources})
	if schema != nil {
		s.add(schema)
	}
	for _, d := range diagnostics {
		if !d.Warning && !strings.HasPrefix(d.Pos.File, importer) && !slices.Contains(s.Faults, d) {
			s.Faults = append(s.Faults, d)
		}
	}
}

// add keeps the namespaces that are new. Types are related by name, so those
// of separate loads go together.
func (s *Schema) add(schema *spec.Schema) {
	for i, ns := range flatten.Namespaces(schema) {
		if ns.Name != importer && s.loaded.Namespace(ns.Name) == nil {
			s.loaded.Namespaces = append(s.loaded.Namespaces, ns)
			s.resolved[ns.Name] = schema.Namespaces[i]
		}
	}
}
