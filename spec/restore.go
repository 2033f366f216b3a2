package spec

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/spec/internal/document"
)

// A marker ends the doc of a lowered member, and holds as JSON the keys that
// lowering changed, with null for one that it added. Unlike the originals, it
// survives an export by PyNWB.
const (
	markerStart = " [original: "
	markerEnd   = "]"
)

// markedKeys are the keys of a member that a marker may restore.
var markedKeys = []string{"dtype", "dtype_numpy", "dims", "shape", "quantity", "required", "value"}

// marked returns n with the marker for original, a mapping. A doc that already
// looks marked gets an empty marker, so that it is not taken for one.
func marked(n *node, doc string, original *node) *node {
	if len(original.Pairs) == 0 && !strings.Contains(doc, markerStart) {
		return n
	}
	// A reader looks for the last "[original: ", so the JSON must not contain that
	// text.
	text := strings.ReplaceAll(encode(original), markerStart, `\u0020`+markerStart[1:])
	return n.With("doc", document.Str(doc+markerStart+text+markerEnd))
}

// unmarked returns n with the marker of its own doc applied and removed.
func unmarked(n *node, keys []string) *node {
	doc := n.Get("doc")
	if doc == nil || !strings.HasSuffix(doc.Text, "}"+markerEnd) {
		return n
	}
	i := strings.LastIndex(doc.Text, markerStart+"{")
	if i < 0 {
		return n
	}
	original := document.Parse([]byte(strings.TrimSuffix(doc.Text[i+len(markerStart):], markerEnd))).Root
	if original == nil {
		return n
	}
	n = n.With("doc", document.Str(doc.Text[:i]))
	for _, key := range keys {
		if original.Has(key) {
			n = n.With(key, placedAt(original.Get(key), doc.Place))
		}
	}
	return n
}

// placedAt moves a tree that was parsed from a marker to the place of that marker.
func placedAt(n *node, at place) *node {
	if n == nil {
		return nil
	}
	n.Place = at
	for _, item := range n.Items {
		placedAt(item, at)
	}
	for i := range n.Pairs {
		n.Pairs[i].Place = at
		placedAt(n.Pairs[i].Value, at)
	}
	return n
}

// restored returns a source or member with every marker in it applied.
func restored(n *node) *node {
	n = unmarked(n, markedKeys)
	for key := range listKinds {
		if list := n.Get(key); list != nil && list.Kind == document.List {
			copied := *list
			copied.Items = make([]*node, len(list.Items))
			for i, item := range list.Items {
				copied.Items[i] = restored(item)
			}
			n = n.With(key, &copied)
		}
	}
	return n
}

// restoreSource applies the markers in a file of types. Those of its definitions
// hold its language, if that is not the namespace's.
func (f *file) restoreSource() {
	for key := range listKinds {
		if list := f.root.Get(key); list != nil {
			for _, definition := range list.Items {
				if v := unmarked(definition, []string{languageKey}).Get(languageKey); v != nil {
					f.header = v.Text
				}
			}
		}
	}
	f.root = restored(f.root)
}

// restoreNamespaces applies the markers in a namespace file, which hold its language.
func (f *file) restoreNamespaces() {
	list := f.root.Get("namespaces")
	if list == nil || list.Kind != document.List {
		return
	}
	var namespaces []*node
	for _, n := range list.Items {
		n = unmarked(n, []string{languageKey})
		if v := n.Get(languageKey); v != nil {
			f.header = v.Text
		}
		namespaces = append(namespaces, n.With(languageKey, nil))
	}
	f.root = f.root.With("namespaces", document.ListOf(namespaces...))
}

// cache is the documents of one namespace in a data file.
type cache struct {
	// label is the group that holds the documents.
	label     string
	documents map[string]string
	// lowered is set if the file lacks the original documents, so that they must be
	// rebuilt from the markers.
	lowered bool
}

func (c *cache) parse(name string) *file {
	text := c.documents[name]
	f := parseFile(c.label+name, []byte(text))
	f.cached = true
	if v := f.root.Get(languageKey); v != nil {
		f.header, f.root = v.Text, f.root.With(languageKey, nil)
	}
	if c.lowered && f.root != nil && strings.Contains(text, markerStart) {
		f.restoreSource()
	}
	return f
}

// cachedUnits reads the namespace document, the original one if it is there.
func cachedUnits(label string, ns CachedNamespace) (*file, []*unit) {
	c := &cache{label: label + "/specifications/" + ns.Name + "/" + ns.Version + "/", documents: ns.Sources, lowered: true}
	if prefix := originalGroup + "/"; ns.Sources[prefix+namespaceDocument] != "" {
		c = &cache{label: c.label + prefix, documents: map[string]string{}}
		for name, text := range ns.Sources {
			if rest, ok := strings.CutPrefix(name, prefix); ok {
				c.documents[rest] = text
			}
		}
	}
	f := c.parse(namespaceDocument)
	if f.root == nil {
		return f, nil
	}
	if list := f.root.Get("namespaces"); list == nil || list.Kind != document.List {
		f.fatal(place{}, "the cached namespace %s has no `%s` document that lists it", quote(ns.Name), namespaceDocument)
		return f, nil
	} else if c.lowered && len(list.Items) == 1 {
		f.restoreNamespaces()
	}
	units := f.units()
	// Some writers store every namespace of the source file under each name.
	if i := slices.IndexFunc(units, func(u *unit) bool { return u.Name == ns.Name }); i >= 0 {
		units = units[i : i+1]
	}
	for _, u := range units {
		u.cache = c
		u.Name = cmp.Or(u.Name, ns.Name)
	}
	return f, units
}

// cachedReader is unit.reader for a cached namespace. Writers differ in how much
// of a source's file name they keep.
func (u *unit) cachedReader(e *entry) func() *file {
	c, source := u.cache, e.source.text
	for _, name := range []string{source, sourceStem(source), source + ".yaml"} {
		if _, ok := c.documents[name]; ok {
			return func() *file {
				f := c.parse(name)
				if !c.lowered {
					f.header = cmp.Or(f.header, defaultLanguage)
				}
				return f
			}
		}
	}
	u.file.fatal(e.source.at, "the data file does not hold the source %s", quote(source)).suggest(source, slices.Sorted(maps.Keys(c.documents)))
	return nil
}
