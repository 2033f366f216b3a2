package spec

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/spec/internal/document"
)

// CachedNamespace is one namespace as a data file holds it.
type CachedNamespace struct {
	Name, Version string
	// Sources holds JSON documents by their paths, which are relative to the
	// group of the namespace's version.
	Sources map[string]string
}

const (
	// namespaceDocument lists the namespace and its sources.
	namespaceDocument = "namespace"
	// originalGroup holds the documents as they were before lowering.
	originalGroup = "original"
	// languageKey states a document's language, which JSON has no comment for.
	languageKey = "language"
)

// Cache returns the documents that files keep for ns.
//
// They are lowered to what hdmf 4 can load: without binary, dtype_numpy, the
// forms of language 3.0 and unknown keys, and with parents before their
// subtypes. If that changes anything, the documents as written lie under
// "original/". [Cached] reads either.
func (ns *Namespace) Cache() CachedNamespace {
	c := CachedNamespace{Name: ns.Name, Version: ns.Version}
	if ns.unit == nil {
		return c
	}
	c.Sources = ns.unit.documentsAs(ns.unit.lowering())
	if written := ns.unit.documentsAs(asWritten{}); !maps.Equal(written, c.Sources) {
		for path, text := range written {
			c.Sources[originalGroup+"/"+path] = text
		}
	}
	return c
}

// rendering is a way to turn a namespace into JSON documents: as it was written,
// or lowered. Each method returns the form of one part.
type rendering interface {
	// entries returns the schema list, with each source's definitions.
	entries(u *unit) []*entry
	namespace(u *unit, n *node) *node
	entry(e *entry, n *node) *node
	definition(d *decl) *node
	// top returns the top-level mapping of a document, with its language version
	// where that needs saying.
	top(n *node, language string) *node
}

type asWritten struct{}

func (asWritten) entries(u *unit) []*entry         { return u.entries }
func (asWritten) namespace(_ *unit, n *node) *node { return n }
func (asWritten) entry(_ *entry, n *node) *node    { return n }
func (asWritten) definition(d *decl) *node         { return d.node }

func (asWritten) top(n *node, language string) *node {
	if isV3(language) {
		return n.With(languageKey, document.Str(language))
	}
	return n
}

func (u *unit) documentsAs(r rendering) map[string]string {
	taken := u.importedSourceNames()
	namespace, sources := u.render(r, func(e *entry) string { return sourceName(u.Name, e.source.text, taken) })
	docs := map[string]string{namespaceDocument: encode(r.top(listingOf(namespace), u.Language))}
	for name, source := range sources {
		docs[name] = encode(source)
	}
	return docs
}

// render returns u as an entry of a namespace file, and its sources by the names
// that rename gives them.
func (u *unit) render(r rendering, rename func(*entry) string) (namespace *node, sources map[string]*node) {
	sources = map[string]*node{}
	list := document.ListOf()
	for _, e := range r.entries(u) {
		n := r.entry(e, e.node)
		if e.file != nil {
			name := rename(e)
			n = n.With("source", document.Str(name))
			sources[name] = r.top(sourceDocument(e.taken(), r), e.file.language)
		}
		list.Items = append(list.Items, n)
	}
	n := u.node.With("name", document.Str(u.Name)).With("version", document.Str(u.Version)).With("schema", list)
	return r.namespace(u, n), sources
}

func listingOf(namespaces ...*node) *node {
	return new(node).With("namespaces", document.ListOf(namespaces...))
}

func sourceDocument(decls []*decl, r rendering) *node {
	root := &node{Kind: document.Map}
	for _, d := range decls {
		key := d.kind.String() + "s"
		if !root.Has(key) {
			root = root.With(key, document.ListOf())
		}
		list := root.Get(key)
		list.Items = append(list.Items, r.definition(d))
	}
	if len(decls) == 0 {
		return root.With("groups", document.ListOf())
	}
	return root
}

// importedSourceNames returns the names that sources of u must avoid, because
// hdmf loads each name only once among all namespaces.
func (u *unit) importedSourceNames() map[string]bool {
	taken := map[string]bool{namespaceDocument: true, originalGroup: true}
	seen := map[*Namespace]bool{}
	var visit func(ns *Namespace)
	visit = func(ns *Namespace) {
		for _, imported := range ns.Imports {
			if !seen[imported] {
				seen[imported] = true
				visit(imported)
				for _, e := range imported.unit.entries {
					taken[sourceStem(e.source.text)] = true
				}
			}
		}
	}
	visit(u.Namespace)
	return taken
}

// sourceStem returns a source's file name without its extension.
func sourceStem(source string) string {
	name := path.Base(strings.ReplaceAll(source, `\`, "/"))
	if hasSchemaExtension(name) {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	return name
}

func sourceName(namespace, source string, taken map[string]bool) string {
	name := sourceStem(source)
	for taken[name] || name == "" || name[0] == '.' {
		name = strings.TrimLeft(namespace, ".") + "_" + name
	}
	taken[name] = true
	return name
}

// textKeys hold text, or lists of it, even where YAML sees a number.
var textKeys = []string{
	"name", "default_name", "doc", "target_type", "dims", keyDef, keyInc, neuro + keyDef, neuro + keyInc,
	"full_name", "date", "author", "contact", "namespace", "title", keyTypes, neuro + keyTypes,
}

// encode returns n as JSON. It quotes the numbers and booleans that stand for
// text, whose spelling JSON would not keep and which hdmf would refuse.
func encode(n *node) string { return quoted(n, false).JSON() }

func quoted(n *node, isText bool) *node {
	if n.Scalar() && isText {
		return document.Str(n.Text)
	}
	c := *n
	c.Items, c.Pairs = slices.Clone(n.Items), slices.Clone(n.Pairs)
	for i, item := range c.Items {
		c.Items[i] = quoted(item, isText)
	}
	for i, p := range c.Pairs {
		isValue := p.Key == "value" || p.Key == "default_value"
		c.Pairs[i].Value = quoted(p.Value, slices.Contains(textKeys, p.Key) || isValue && holdsText(n))
	}
	return &c
}

// holdsText reports whether the mapping n states a dtype of text.
func holdsText(n *node) bool {
	if v := n.Get("dtype"); v != nil {
		return dtypeNames[v.Text] == "text" || dtypeNames[v.Text] == "ascii"
	}
	v := n.Get("dtype_numpy")
	return v != nil && coarseName(DType{Numpy: v.Text}.exact()) == "text"
}
