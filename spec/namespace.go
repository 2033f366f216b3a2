package spec

import (
	"cmp"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/hdmfgen/hdmfgen/spec/internal/document"
)

// unit is a namespace with all that is needed to load it.
type unit struct {
	*Namespace
	file *file
	node *node
	// cache holds the sources of a namespace from a data file.
	cache *cache
	// bare is set for the namespace made up for a lone file of types.
	bare    bool
	entries []*entry

	started, opened bool
	// incomplete is set if a source or an import could not be loaded. Unknown types
	// are then not reported, since they may be defined there.
	incomplete bool
	// visible holds by name every type that u defines or imports. shadows holds the
	// imported types whose names u has given to types of its own.
	visible, shadows map[string]*Type
	// names are the keys of visible in order, and unknown counts failed look-ups.
	names   []string
	unknown int
}

// entry is one item of a namespace's schema list.
type entry struct {
	node              *node
	source, namespace word
	// types lists the types to take. Nil takes all.
	types []word

	file  *file
	decls []*decl
	// whole is false if a mistake in the source may have kept definitions out of
	// decls.
	whole    bool
	imported *unit
}

// units reads a namespace file, or makes up a namespace for a file of types.
func (f *file) units() []*unit {
	if f.root == nil {
		return nil
	}
	f.language = cmp.Or(f.header, defaultLanguage)
	listing := f.root.Has("namespaces") || len(f.root.Pairs) == 1 && listingForm.meant(f.root.Pairs[0].Key) != ""
	if !listing && !f.cached {
		return []*unit{f.bareUnit()}
	}
	root := f.checkKeys(withoutAnchorHolders(f.root), listingForm)
	var units []*unit
	for _, n := range f.mappings(root, "namespaces") {
		units = append(units, f.unit(n))
	}
	if len(units) == 0 && !f.found.HasErrors() {
		f.fatal(root.KeyPlace("namespaces"), "the file lists no namespace")
	}
	return units
}

func (f *file) fatal(at place, format string, args ...any) *Diagnostic {
	return f.report(ruleFile, at, format, args...)
}

// bareVersion is the version of a namespace that states none.
const bareVersion = "0.1.0"

// bareUnit names the namespace after the file, up to its first dot.
func (f *file) bareUnit() *unit {
	stem, _, _ := strings.Cut(strings.TrimLeft(filepath.Base(f.name), "."), ".")
	name := cmp.Or(strings.Join(strings.FieldsFunc(strings.ToValidUTF8(stem, " "), barredInNamespace), "-"), "types")
	source := new(node).With("source", document.Str(name+".yaml"))
	doc := "The types of " + name + "."
	n := new(node).With("name", document.Str(name)).With("doc", document.Str(doc)).With("version", document.Str(bareVersion))
	u := &unit{file: f, node: n, bare: true, entries: []*entry{{node: source, source: word{text: name + ".yaml"}, file: f}}}
	u.Namespace = &Namespace{Pos: f.pos(f.root.Place), Name: name, Version: bareVersion, Doc: doc, unit: u}
	return u
}

func barredInNamespace(r rune) bool {
	return r == ':' || r == '/' || unicode.IsSpace(r) || unicode.IsControl(r)
}

// maxEntries limits the sources and imports of one namespace.
const maxEntries = 1000

func (f *file) unit(n *node) *unit {
	n = f.checkKeys(n, namespaceForm)
	name, version := f.word(n, "name"), f.word(n, "version")
	u := &unit{file: f, node: n}
	u.Namespace = &Namespace{
		Pos: f.pos(n.KeyPlace("name")), Name: name.text, Version: version.text,
		FullName: f.word(n, "full_name").text, Doc: f.word(n, "doc").text,
		Authors: texts(f.words(n, "author")), Contacts: texts(f.words(n, "contact")), unit: u,
	}
	if n.Get("name").Scalar() && (strings.Trim(name.text, ".") == "" || strings.ContainsFunc(name.text, barredInNamespace)) {
		f.report(ruleNamespaceName, name.at, "%s cannot name a namespace", quote(name.text)).cure("leave out white space, `:` and `/`")
	}
	switch {
	case version.text == "":
		u.Version = "unversioned" // as hdmf calls it
		f.report(ruleNamespaceMetadata, n.KeyPlace("version"), "the namespace has no version").cure("add `version: %s`", bareVersion)
	case strings.Trim(version.text, ".") == "" || strings.ContainsAny(version.text, ":/\x00"):
		f.report(ruleNamespaceName, version.at, "%s cannot be a version", quote(version.text)).cure("leave out `:` and `/`")
	}
	entries := f.mappings(n, "schema")
	if len(entries) > maxEntries {
		f.report(ruleLimit, n.KeyPlace("schema"), "`schema` has more entries than the limit of %d", maxEntries)
		entries = nil
	}
	u.incomplete = n.Get("schema") == nil || len(entries) != len(n.Get("schema").Items)
	for _, item := range entries {
		if e := f.entry(item); e != nil {
			u.entries = append(u.entries, e)
		} else {
			u.incomplete = true
		}
	}
	return u
}

func (f *file) entry(n *node) *entry {
	var needed []string
	if !n.Has("source") && !n.Has("namespace") {
		needed = []string{"source", "namespace"}
	}
	n = f.checkKeys(n, entryForm, needed...)
	e := &entry{node: n, source: f.word(n, "source"), namespace: f.word(n, "namespace"), types: f.words(n, f.spelt(n, keyTypes))}
	switch {
	case e.source.text != "" && e.namespace.text != "":
		f.report(ruleNamespaceEntry, n.KeyPlace("namespace"), "an entry names a source or a namespace, not both").cure("start a second entry with `- `")
	case e.source.text != "" || e.namespace.text != "":
		return e
	case n.Get("source") == nil && n.Get("namespace") == nil || n.Get("source").Scalar() || n.Get("namespace").Scalar():
		f.report(ruleNamespaceEntry, n.Place, "the entry names neither a source nor a namespace").cure("add `source: FILE` or `namespace: NAME`")
	}
	return nil
}

func texts(words []word) []string {
	var list []string
	for _, w := range words {
		list = append(list, w.text)
	}
	return list
}

func importEntry(name string, at place) *entry {
	return &entry{node: new(node).With("namespace", document.Str(name)), namespace: word{name, at}}
}
