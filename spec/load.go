// Package spec loads, resolves and checks schemas in the HDMF specification
// language.
package spec

// Source is where schemas come from: [Path], [Text] or [Cached].
type Source struct {
	name   string
	text   []byte
	cached []CachedNamespace
}

// Path is a namespace file, a bare file of types, or a folder.
func Path(path string) Source { return Source{name: path} }

// Text is a file held in memory. It is read as if it lay at path.
func Text(path string, content []byte) Source { return Source{name: path, text: content} }

// Cached is the schema that a data file holds. Positions start with label.
func Cached(label string, namespaces ...CachedNamespace) Source {
	return Source{name: label, cached: namespaces}
}

// CachedNamespace is one namespace as a data file holds it.
type CachedNamespace struct {
	Name, Version string
	// Sources maps the Path of each [Document] to its JSON.
	Sources map[string]string
}

// Options adjusts Load.
type Options struct {
	// Include is where to look for namespaces that the schema imports.
	Include []Source
	// Disable lists rules whose warnings are not wanted.
	Disable []string
}

// Load reads, resolves and checks a schema and all that it imports. It returns
// every mistake that it finds, and a nil Schema if any of them is an error.
func Load(schema Source, o Options) (*Schema, Diagnostics) {
	return nil, Diagnostics{{Pos: Position{File: schema.name}, Rule: "file", Message: "cannot load schemas"}}
}

// Document is one JSON document of a cached schema.
type Document struct {
	// Path is relative to the group of the namespace's version.
	Path string
	JSON string
}

// Cache returns the documents that files keep for ns, sorted by path.
func (ns *Namespace) Cache() []Document { return nil }
