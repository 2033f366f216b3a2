package spec

import (
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/spec/internal/document"
)

// lowering writes a namespace in the language that hdmf 4 reads.
type lowering struct {
	// reordered is set if hdmf cannot load the definitions in the order that they have.
	reordered bool
	// language is that of the namespace file.
	language string
}

func (u *unit) lowering() lowering {
	return lowering{reordered: u.firstAheadOfParent() != nil, language: u.Language}
}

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

func (l lowering) entries(u *unit) []*entry {
	if l.reordered {
		return u.parentsFirst()
	}
	return u.entries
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

func (l lowering) definition(d *decl) *node {
	if l.reordered {
		return l.member(d, d).With("quantity", nil) // that of a nested definition stays with its include
	}
	return l.member(d, d)
}

// include returns the member that stands for a nested definition, once that has moved out.
func (lowering) include(c *decl) *node {
	key := keyInc
	if c.node.Has(neuro + keyDef) {
		key = neuro + keyInc
	}
	n := new(node).With(key, document.Str(c.inc.text))
	for _, key := range []string{"name", "default_name", "doc"} {
		n = n.With(key, c.node.Get(key))
	}
	if c.member != nil {
		n = stateQuantity(n, c.member)
	}
	return marked(n, c.doc, new(node))
}

// member returns the lowered form of d. For a nested definition, placed is the
// include that stands for it in its parent and has its quantity. Otherwise it is
// d.
func (l lowering) member(d, placed *decl) *node {
	n := known(d.node, memberForms[d.kind])
	before := n
	if m := d.member; m != nil && (d.kind == Dataset || d.kind == Attribute) {
		layers := withType(sinceKindChange(m.layers), m.Type)
		n = lowerData(n, d, factsOf(layers))
		if m.Type == nil && d.def.text == "" && d.owner.Namespace.isExtension() {
			n = stateInherited(n, d, layers)
		}
	}
	if q := n.Get("quantity"); q != nil && q.Kind == document.String && d.quantity != nil && d.quantity.Min == d.quantity.Max {
		n = n.With("quantity", &node{Kind: document.Number, Value: int64(d.quantity.Min)})
	}
	if m := placed.member; m != nil && placed.quantity == nil && placed.def.text == "" {
		n = stateQuantity(n, m)
	}
	if m := placed.member; m != nil && m.Type != nil && placed.inc.text == "" && d.owner.Namespace.isExtension() {
		n = n.With(d.file.typeKey(keyInc), document.Str(m.Type.Name)) // hdmf would lose it, and PyNWB then passes its class a bare dataset
	}
	original := &node{Kind: document.Map}
	for _, key := range markedKeys {
		if was := before.Get(key); was != n.Get(key) && was == nil {
			original = original.With(key, new(node))
		} else if was != n.Get(key) {
			original = original.With(key, was)
		}
	}
	if d.def.text != "" && isV3(d.file.language) != isV3(l.language) {
		original = original.With(languageKey, document.Str(d.file.language)) // hdmf keeps nothing else of a source
	}
	n = marked(n, d.doc, original)
	lists := map[string]*node{}
	for _, c := range slices.Concat(d.attrs, d.children) {
		var lowered *node
		switch {
		case c.nested == nil:
			lowered = l.member(c, c)
		case l.reordered:
			lowered = l.include(c)
		default:
			lowered = l.member(c.nested, c)
		}
		key := c.kind.String() + "s"
		if lists[key] == nil {
			lists[key] = document.ListOf()
		}
		lists[key].Items = append(lists[key].Items, lowered)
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

// stateInherited writes out what d takes from its earlier layers and PyNWB misses,
// since hdmf hands none of it down: a fixed value, and the dtype and shape of a
// nested member, which the class of each subtype takes in anew.
func stateInherited(n *node, d *decl, layers []layer) *node {
	for _, keys := range [][]string{{"value", "default_value"}, {"dtype", "dtype_numpy"}, {"dims", "shape"}} {
		if keys[0] != "value" && !d.isNested() {
			break
		}
		i := len(layers) - 1
		for i > 0 && !layers[i].states(keys...) {
			i--
		}
		if layers[i].decl == d || n.Get(keys[0]) != nil {
			continue
		}
		stated := lowerData(layers[i].node, layers[i].decl, factsOf(layers))
		for _, key := range keys {
			if v := stated.Get(key); v != nil && key != "default_value" {
				n = n.With(key, v)
			}
		}
	}
	return n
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
	case d.owner.Namespace.isExtension() && (d.dtype.Spelling == "date" || d.dtype.Spelling == "datetime" || d.dtype.Spelling == "uint" && scalar):
		lowered = document.Str(all.dtype.Name) // PyNWB's classes and validator lack the other spellings
	case d.kind == Attribute && (lowered == nil || all.isBlob()):
		lowered = document.Str("numeric") // Zarr's attributes have no width, and fail as uint8
	}
	n = n.With("dtype", lowered)
	if x, isFloat := d.member.Default.(float64); isFloat && isWhole(d.fallback) && d.isNested() && d.owner.Namespace.isExtension() {
		// Where the outer member is absent PyNWB uses the default, and takes no 1 for 1.0.
		n = n.With("default_value", &node{Kind: document.Number, Value: x})
	}
	if all.isBlob() && (d.shapes == nil || scalar) {
		n = n.With("dims", document.ListOf(document.Str("num_bytes"))).With("shape", document.ListOf(new(node)))
	}
	return n
}

// isWhole reports whether v, which may be nil, is a number written with no point.
func isWhole(v *node) bool {
	if v == nil {
		return false
	}
	_, ok := v.Value.(int64)
	return ok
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
		} else if ft.Name == "isodatetime" && d.owner.Namespace.isExtension() {
			lowered = document.Str("text") // PyNWB's validator fails on a date in a compound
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
