// Package upgrade works out what changes when a file moves to a newer version of its
// schema, for hdmf.Upgrade and convert --upgrade alike. That is the cached schema and
// the attributes that label objects, and never data. Whether the result is valid is
// for the caller to check.
package upgrade

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// nwbVersion is the attribute of the root in which NWB states its version.
const nwbVersion = "nwb_version"

// Plan is the upgrade of one file.
type Plan struct {
	// Cached has the version of each namespace that the file caches now.
	Cached map[string]string
	// Namespaces are to be cached, each in place of any version that is. There are
	// none if the file is up to date.
	Namespaces []*schema.Namespace
	// Labels has the attributes to set, by path, once Relabel has run.
	Labels map[string][]driver.Attr
}

// New chooses those of the offered namespaces that are newer than the file's. It
// fails if one is older, or if none is the file's at all.
func New(ctx context.Context, r driver.Reader, offered []*schema.Namespace) (*Plan, error) {
	root, err := r.Node(ctx, "/")
	if err != nil {
		return nil, err
	}
	p := &Plan{Labels: map[string][]driver.Attr{}}
	if p.Cached, err = filetree.SchemaVersions(ctx, r); err != nil {
		return nil, err
	}
	applies := false
	for _, ns := range offered {
		version, isCached := p.Cached[ns.Name]
		if !isCached && ns.Name != root.Text(schema.NamespaceKey) {
			continue
		} else if !isCached {
			version = strings.TrimPrefix(root.Text(nwbVersion), "NWB-")
		}
		applies = true
		switch order := schema.CompareVersions(ns.Version, version); {
		case order < 0:
			return nil, fmt.Errorf("the file has %s %s, which is newer than the %s given", ns.Name, version, ns.Version)
		case order > 0 || !isCached:
			p.add(ns)
		}
	}
	if !applies {
		return nil, fmt.Errorf("no version of the file's namespace %q, or of any that it caches, was given", root.Text(schema.NamespaceKey))
	}
	return p, nil
}

// add adds ns, and those of its imports that the file lacks.
func (p *Plan) add(ns *schema.Namespace) {
	if p.Has(ns.Name) {
		return
	}
	p.Namespaces = append(p.Namespaces, ns)
	for _, imported := range ns.Imports {
		if p.Cached[imported.Name] == "" {
			p.add(imported)
		}
	}
}

// Has reports whether the namespace of that name is among Namespaces. p may be nil.
func (p *Plan) Has(name string) bool {
	return p != nil && slices.ContainsFunc(p.Namespaces, func(ns *schema.Namespace) bool { return ns.Name == name })
}

// CheckKept returns an error if a cached namespace that stays extends a type that the
// new versions have dropped.
func (p *Plan) CheckKept(cached []filetree.Schema) error {
	parents := filetree.Parents(cached)
	for _, child := range slices.Sorted(maps.Keys(parents)) {
		kept, _, _ := strings.Cut(child, ":")
		space, name, _ := strings.Cut(parents[child], ":")
		defines := func(ns *schema.Namespace) bool { return ns.Type(name) != nil }
		if !p.Has(kept) && p.Has(space) && !slices.ContainsFunc(p.Namespaces, defines) {
			return fmt.Errorf("the cached type %s extends %s, which the new version of %s lacks", child, name, space)
		}
	}
	return nil
}

// Relabel fills Labels for the file in r, and adds any namespace that the file uses
// and does not cache. lookup finds a stored type in the new schema.
func (p *Plan) Relabel(ctx context.Context, r driver.Reader, lookup func(namespace, name string) *schema.Type) error {
	w := walk{Plan: p, ctx: ctx, r: r, lookup: lookup, seen: map[string]bool{}}
	return w.object("/", nil)
}

type walk struct {
	*Plan
	ctx    context.Context
	r      driver.Reader
	lookup func(namespace, name string) *schema.Type
	// seen has the IDs of objects with several names.
	seen map[string]bool
}

// object relabels what is at path and in it. outer, which may be nil, has the rules
// of its group.
func (w walk) object(path string, outer *schema.Member) error {
	n, err := w.r.Node(w.ctx, path)
	if err != nil || n.Kind != driver.Group && n.Kind != driver.Dataset || n.ID != "" && w.seen[n.ID] {
		return err
	}
	w.seen[n.ID] = true
	_, name := filetree.Split(path)
	rules := outer.Child(name)
	if t := w.retype(path, n, rules); t != nil && rules == nil {
		rules = schema.InSlot(t, outer.SlotFor(t))
	} else if t != nil {
		rules = schema.InSlot(t, rules)
	}
	if rules != nil {
		w.setFixedText(path, n, rules)
	}
	if n.Kind != driver.Group {
		return nil
	}
	names, err := w.r.List(w.ctx, path)
	for i := 0; err == nil && i < len(names); i++ {
		err = w.object(filetree.Join(path, names[i]), rules)
	}
	return err
}

// retype returns the type that n is to have, or nil. Its place, slot, may now ask for
// a subtype, as that of NWB's electrodes does, and a type may have moved to another
// namespace.
func (w walk) retype(path string, n *driver.Node, slot *schema.Member) *schema.Type {
	space, name, key := schema.StoredType(n, schema.NWBTypeKey, slot)
	if name == "" {
		return nil
	}
	t := w.lookup(space, name)
	if t == nil || t.Name != name { // which is then the nearest known ancestor
		return t
	}
	if slot != nil && slot.Type != "" {
		askedSpace, askedName, _ := strings.Cut(slot.Type, ":")
		if asked := w.lookup(askedSpace, askedName); schema.Is(asked, schema.Lineage(t)[0]) && asked.Name != name {
			t = asked
			w.set(path, n, key, t.Name)
		}
	}
	if w.Cached[t.Namespace.Name] == "" {
		w.add(t.Namespace)
	}
	if w.Has(space) || t.Name != name {
		w.set(path, n, schema.NamespaceKey, t.Namespace.Name)
	}
	return t
}

// setFixedText adds the required attributes whose text the schema fixes. It changes
// only one that states the schema's version: any other, such as a unit, would change
// what the data means.
func (w walk) setFixedText(path string, n *driver.Node, rules *schema.Member) {
	for _, rule := range rules.Attrs {
		fixed, isText := rule.Value.(string)
		statesVersion := func(ns *schema.Namespace) bool { return ns.Version == fixed && w.Cached[ns.Name] == n.Text(rule.Label) }
		switch {
		case !isText:
		case n.Attr(rule.Label) == nil && rule.Min > 0, path == "/" && rule.Label == nwbVersion,
			n.Attr(rule.Label) != nil && slices.ContainsFunc(w.Namespaces, statesVersion):
			w.set(path, n, rule.Label, fixed)
		}
	}
}

func (w walk) set(path string, n *driver.Node, name, text string) {
	if n.Text(name) != text {
		a := driver.Attr{Name: name, Type: dtype.Type{Kind: dtype.Text, UTF8: true}, Data: driver.Data{Strings: []string{text}}}
		w.Labels[path] = append(w.Labels[path], a)
	}
}
