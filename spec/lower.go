package spec

import (
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/spec/internal/document"
)

// lowering writes a namespace in the language that hdmf 4 reads.
type lowering struct{}

func (lowering) top(n *node, _ string) *node { return n }

func (lowering) entry(_ *entry, n *node) *node { return known(n, entryForm) }

func (lowering) namespace(u *unit, n *node) *node {
	n = known(n, namespaceForm)
	original := &node{Kind: document.Map}
	if isV3(u.Language) {
		original = original.With(languageKey, document.Str(u.Language))
	}
	return marked(n, u.Doc, original)
}

// entries returns the schema list as it is if hdmf can load it in that order.
// Otherwise the imports come first, whole, and then one source with every
// parent ahead of its subtypes.
func (lowering) entries(u *unit) []*entry {
	if u.loadsInOrder() {
		return u.entries
	}
	var entries []*entry
	sorted := &entry{node: new(node), source: word{text: u.Name + ".types.yaml"}, file: u.file}
	topOf := map[*Type]*decl{}
	var tops []*decl
	for _, e := range u.entries {
		if e.imported != nil {
			entries = append(entries, importEntry(e.namespace.text, place{}))
		}
		for _, top := range e.taken() {
			tops = append(tops, top)
			for _, def := range top.definitions() {
				topOf[def.owner] = top
			}
		}
	}
	seen := map[*decl]bool{nil: true}
	var visit func(top *decl)
	visit = func(top *decl) {
		if seen[top] {
			return
		}
		seen[top] = true
		for _, def := range top.definitions() {
			if def.target != nil {
				visit(topOf[def.target])
			}
		}
		sorted.decls = append(sorted.decls, top)
	}
	for _, top := range tops {
		visit(top)
	}
	return append(entries, sorted)
}

// loadsInOrder reports whether hdmf knows each parent by the time it is needed.
// It reads a source's datasets before its groups, and imports of a type list
// just those types and what they need.
func (u *unit) loadsInOrder() bool {
	known := map[*Type]bool{nil: true}
	var learn func(t *Type)
	learn = func(t *Type) {
		if !known[t] {
			known[t] = true
			t.decl.each(func(d *decl) { learn(d.target) })
		}
	}
	for _, e := range u.entries {
		if e.imported != nil && e.types == nil {
			for _, t := range e.imported.visible {
				known[t] = true
			}
		} else if e.imported != nil {
			for _, w := range e.types {
				learn(e.imported.visible[w.text])
			}
		}
		tops := slices.Clone(e.taken())
		slices.SortStableFunc(tops, func(a, b *decl) int { return int(b.kind) - int(a.kind) })
		for _, top := range tops {
			defs := top.definitions()
			if slices.ContainsFunc(defs, func(def *decl) bool { return !known[def.target] }) {
				return false
			}
			for _, def := range defs {
				known[def.owner] = true
			}
		}
	}
	return true
}

// neverNull are the keys that hdmf refuses with a null, which means no key.
var neverNull = []string{"attributes", "datasets", "groups", "links", "quantity", "required", "linkable"}

// known returns a mapping without the keys that hdmf would warn of or fail on:
// unknown ones, and some whose value is null.
func known(n *node, fm form) *node {
	for _, p := range n.Pairs {
		if !slices.Contains(fm.keys, p.Key) || p.Value.Kind == document.Null && slices.Contains(neverNull, p.Key) {
			n = n.With(p.Key, nil)
		}
	}
	return n
}

func (l lowering) definition(d *decl) *node { return l.member(d, d) }

// member returns the lowered form of d. For a nested definition, placed is the
// include that stands for it in its parent and has its quantity. Otherwise it is
// d.
func (l lowering) member(d, placed *decl) *node {
	n := known(d.node, memberForms[d.kind])
	before := n
	if m := d.member; m != nil && (d.kind == Dataset || d.kind == Attribute) {
		n = lowerData(n, d, factsOf(withType(sinceKindChange(m.layers), m.Type)))
	}
	if q := n.Get("quantity"); q != nil && q.Kind == document.String && d.quantity != nil && d.quantity.Min == d.quantity.Max {
		n = n.With("quantity", &node{Kind: document.Number, Value: int64(d.quantity.Min)})
	}
	if m := placed.member; m != nil && placed.quantity == nil && placed.def.text == "" {
		n = stateQuantity(n, m)
	}
	original := &node{Kind: document.Map}
	for _, key := range markedKeys {
		if was := before.Get(key); was != n.Get(key) && was == nil {
			original = original.With(key, new(node))
		} else if was != n.Get(key) {
			original = original.With(key, was)
		}
	}
	n = marked(n, d.doc, original)
	lists := map[string]*node{}
	for _, c := range slices.Concat(d.attrs, d.children) {
		key, inner := c.kind.String()+"s", c
		if c.nested != nil {
			inner = c.nested
		}
		if lists[key] == nil {
			lists[key] = document.ListOf()
		}
		lists[key].Items = append(lists[key].Items, l.member(inner, c))
	}
	for _, key := range []string{"attributes", "datasets", "groups", "links"} {
		if old := n.Get(key); lists[key] != nil || old != nil && len(old.Items) > 0 {
			n = n.With(key, lists[key])
		}
	}
	return n
}

// stateQuantity writes out an inherited quantity, which hdmf would take for 1.
func stateQuantity(n *node, m *Member) *node {
	switch {
	case m.Quantity == Quantity{1, 1}:
		return n
	case m.Kind == Attribute && n.Get("default_value") != nil:
		return n
	case m.Kind == Attribute:
		return n.With("required", &node{Kind: document.Bool, Value: false})
	case m.Quantity.Min == m.Quantity.Max:
		return n.With("quantity", &node{Kind: document.Number, Value: int64(m.Quantity.Min)})
	}
	return n.With("quantity", document.Str(m.Quantity.String()))
}

// lowerData rewrites the dtype and shape of a dataset or attribute.
func lowerData(n *node, d *decl, all facts) *node {
	if v := n.Get("shape"); v != nil && (v.Value == "scalar" || len(v.Items) == 0) {
		n = n.With("shape", nil).With("dims", nil)
	}
	if d.dtype.IsZero() && (all.dtype.Name != "binary" || d.shapes == nil) {
		return n
	}
	n = n.With("dtype_numpy", nil)
	lowered := lowerDType(n.Get("dtype"), all.dtype)
	scalar, exact := (Shape{}).within(all.shapes()), all.dtype.exact()
	switch {
	case all.dtype.Name == "compound" && d.kind == Dataset:
		lowered = lowerCompound(n.Get("dtype"), d, all.dtype)
	case all.dtype.Name == "ascii" && scalar && (d.kind == Dataset || exact.Kind != dtype.FixedBytes):
		lowered = document.Str("text") // hdmf decodes a scalar, and then refuses it as ASCII
	case d.kind == Attribute && (lowered == nil || all.isBlob()):
		lowered = document.Str("numeric") // Zarr's attributes have no width, and fail as uint8
	}
	n = n.With("dtype", lowered)
	if all.isBlob() && (d.shapes == nil || scalar) {
		n = n.With("dims", document.ListOf(document.Str("num_bytes"))).With("shape", document.ListOf(new(node)))
	}
	return n
}

// lowerDType returns what to write for a plain or reference dtype that was
// written as v. It is nil if no dtype of the language allows t.
func lowerDType(v *node, t DType) *node {
	name, exact := t.Name, t.exact()
	if name == "" {
		name = coarseName(exact)
	}
	switch {
	case name == "reference":
		v = known(v, referenceForm)
		if reftype := v.Get("reftype"); reftype == nil || reftype.Text != "object" && !t.Region {
			return v.With("reftype", document.Str("object"))
		}
		return v
	case name == "" || name == "compound" || name == "binary" && exact.Size > 1:
		return nil
	case name == "binary":
		return document.Str("uint8")
	case v != nil && dtypeNames[v.Text] == name:
		return v
	}
	return document.Str(name)
}

// lowerCompound returns nil if some member has no dtype that hdmf's validator accepts.
func lowerCompound(v *node, d *decl, t DType) *node {
	list := document.ListOf()
	for _, field := range d.dtype.fields {
		ft := t.Fields[slices.IndexFunc(t.Fields, func(f Field) bool { return f.Name == field.name })].DType
		n := known(field.node, fieldForm)
		if v == nil {
			n = new(node).With("name", document.Str(field.name)).With("doc", document.Str(field.name))
		}
		lowered := lowerDType(n.Get("dtype"), ft)
		if ft.IsZero() {
			lowered = n.Get("dtype")
		}
		if lowered == nil || ft.exact().Contains(dtype.Opaque, dtype.FixedBytes) {
			return nil
		}
		list.Items = append(list.Items, n.With("dtype_numpy", nil).With("dtype", lowered))
	}
	if v != nil && list.JSON() == v.JSON() {
		return v
	}
	return list
}
