package spec

import (
	"slices"
	"strconv"

	"github.com/hdmfgen/hdmfgen/spec/internal/document"
)

// decl is a group, dataset, attribute or link as one place in a source states it.
type decl struct {
	file *file
	node *node
	kind Kind
	// name and defaultName are empty where they are absent or faulty.
	name, defaultName word
	doc               string
	// def is the type defined. inc is the type extended, included or linked to.
	def, inc word
	// quantity is nil unless it is stated.
	quantity        *Quantity
	dtype           dtypeDecl
	shapes          []Shape
	value, fallback *node
	attrs, children []*decl
	// nested is set where a type is defined in the middle of another. Its definition
	// is kept there, and this declaration becomes an include of it.
	nested *decl

	// owner is the type whose definition holds the declaration, and target the
	// type that inc names.
	owner, target *Type
	// member is the declaration merged with all that it redefines.
	member *Member
}

// at returns the place of the first of the keys that d has.
func (d *decl) at(keys ...string) place {
	for _, key := range keys {
		if v := d.node.Get(key); v.Scalar() {
			return v.Place
		} else if v != nil {
			return d.node.KeyPlace(key)
		}
	}
	return d.node.Place
}

// states reports whether d has a value for any of the keys.
func (d *decl) states(keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return d.node.Get(key) != nil })
}

// isNested reports whether d is inside a member of its type.
func (d *decl) isNested() bool {
	top := d.owner.decl
	return d != top && !slices.Contains(top.attrs, d) && !slices.Contains(top.children, d)
}

// each visits d and all that is declared in it, but not inside nested definitions.
func (d *decl) each(visit func(*decl)) {
	visit(d)
	for _, a := range d.attrs {
		visit(a)
	}
	for _, c := range d.children {
		c.each(visit)
	}
}

// definitions returns d, which defines a type, and the definitions nested in it.
func (d *decl) definitions() []*decl {
	all := []*decl{d}
	d.each(func(c *decl) {
		if c.nested != nil {
			all = append(all, c.nested.definitions()...)
		}
	})
	return all
}

var listKinds = map[string]Kind{"attributes": Attribute, "datasets": Dataset, "groups": Group, "links": Link}

// typeDecls returns the top-level definitions of a file of types, and whether
// they are all that the file was meant to hold.
func (f *file) typeDecls() (decls []*decl, whole bool) {
	root := f.root
	if root == nil {
		return nil, false
	}
	hasTypes := func() bool { return root.Has("groups") || root.Has("datasets") }
	if !hasTypes() && root.Kind == document.Map && !root.Has("doc") && !root.Has("namespaces") {
		root = f.checkKeys(root, sourceForm, sourceForm.keys...)
	} else if hasTypes() {
		f.checkKeys(withoutAnchorHolders(root), sourceForm)
	}
	if !hasTypes() {
		if f.cached && root.Kind == document.Map {
			return nil, true
		}
		f.found = slices.DeleteFunc(f.found, func(d Diagnostic) bool { return d.Warning })
		d := f.report(ruleFile, root.Place, "the file has neither `groups` nor `datasets` at the top")
		switch {
		case root.Has("schema"):
			d.cure("a namespace file lists its namespaces under `namespaces:`")
		case root.Has("namespaces"):
			d.cure("it is a namespace file, so import from it with `namespace: NAME`")
		default:
			d.cure("list group types under `groups:` and dataset types under `datasets:`")
		}
		return nil, false
	}
	whole = true
	for _, p := range root.Pairs {
		if !slices.Contains(sourceForm.keys, p.Key) {
			whole = whole && sourceForm.meant(p.Key) == ""
			continue
		}
		entries := f.mappings(root, p.Key)
		whole = whole && (len(entries) > 0 || p.Value.Kind != document.Map)
		for _, n := range entries {
			if d := f.decl(n, listKinds[p.Key], true); d.def.text != "" {
				decls = append(decls, d)
			} else {
				whole = false
			}
		}
	}
	return decls, whole
}

// withoutAnchorHolders drops the top-level keys that by custom only hold YAML
// anchors: those that start with ".", "_" or "x-".
func withoutAnchorHolders(root *node) *node {
	for _, p := range root.Pairs {
		if len(p.Key) > 1 && (p.Key[0] == '.' || p.Key[0] == '_' || p.Key[:2] == "x-") {
			root = root.With(p.Key, nil)
		}
	}
	return root
}

func (f *file) decl(n *node, kind Kind, top bool) *decl {
	n = f.checkKeys(n, memberForms[kind], identifyingKeys(n, top)...)
	d := &decl{file: f, node: n, kind: kind, name: f.checkedName(n, "name"), doc: f.word(n, "doc").text}
	switch kind {
	case Link:
		d.inc = f.typeName(n, "target_type")
	case Group, Dataset:
		d.readIdentity(top)
	}
	d.readQuantity(top)
	if kind == Dataset || kind == Attribute {
		d.readData()
	}
	for _, p := range n.Pairs {
		if k := listKinds[p.Key]; k != 0 && slices.Contains(memberForms[kind].keys, p.Key) {
			for _, entry := range f.mappings(n, p.Key) {
				d.add(f.decl(entry, k, false))
			}
		}
	}
	d.attrs, d.children = distinct(d.attrs), distinct(d.children)
	return d
}

// identifyingKeys returns the keys of which n needs one and has none.
func identifyingKeys(n *node, top bool) []string {
	keys := []string{keyDef, neuro + keyDef, keyInc, neuro + keyInc, "name"}
	if top {
		keys = keys[:2]
	}
	if slices.ContainsFunc(keys, n.Has) || n.Has("target_type") {
		return nil
	}
	return keys
}

// typeName returns the name of a type that is used under key.
func (f *file) typeName(n *node, key string) word {
	if v := n.Get(key); v != nil && !v.Scalar() {
		f.report(ruleStructure, n.KeyPlace(key), "`%s` must be the name of one type, not %s", key, describe(v)).
			cure("write `%s: Name`; to allow several types, name the one that they all extend", key)
		return word{at: v.Place}
	}
	w := f.word(n, key)
	if w.text == "" && n.Get(key).Scalar() {
		f.report(ruleTypeUnknown, w.at, "`%s` is empty", key).cure("name a type")
	}
	return w
}

func (d *decl) readIdentity(top bool) {
	f, n := d.file, d.node
	d.def, d.inc = f.checkedName(n, f.spelt(n, keyDef)), f.typeName(n, f.spelt(n, keyInc))
	d.defaultName = f.checkedName(n, "default_name")
	switch {
	case top && !d.def.given():
		f.report(ruleKeyMissing, n.Place, "a top-level %s must define a type", d.kind).
			cure("add `%s: Name`, or indent it as a member of a type", f.typeKey(keyDef))
	case !d.def.given() && !d.inc.given() && !d.name.given():
		f.report(ruleNameMissing, n.Place, "the %s has neither a name nor a type", d.kind).cure("add `name` or `%s`", f.typeKey(keyInc))
	case d.name.given() && d.defaultName.given():
		f.report(ruleNameDefault, n.KeyPlace("default_name"), "`default_name` never applies beside a fixed `name`").cure("remove one")
		d.defaultName = word{}
	}
	if !top && d.def.text != "" {
		f.report(ruleTypeNested, d.def.at, "the type %s is defined inside another", quote(d.def.text)).
			cure("define it at the top level, and include it here with `%s`", f.typeKey(keyInc))
	}
	if n.Has("linkable") && isV3(f.language) {
		f.report(ruleKeyVersion, n.KeyPlace("linkable"), "language 3.0 has no `linkable`").cure("remove it")
	} else {
		f.boolean(n, "linkable")
	}
}

func (d *decl) readData() {
	f, n := d.file, d.node
	d.dtype = f.dtype(n, true)
	d.shapes = f.shapes(n)
	d.value, d.fallback = n.Get("value"), n.Get("default_value")
	switch {
	case d.value != nil && d.fallback != nil:
		f.report(ruleValueDefault, n.KeyPlace("default_value"), "`default_value` cannot stand beside a fixed `value`").cure("remove one")
		d.fallback = nil
	case d.kind == Dataset && d.fallback != nil && isV3(f.language):
		f.report(ruleKeyVersion, n.KeyPlace("default_value"), "language 3.0 has no `default_value` on a dataset").
			cure("make it an attribute, or state the default in `doc`")
	}
	if d.dtype.Spelling == "bytes" && mentionsMedia(d.name.text, d.def.text, d.doc) {
		f.report(ruleDTypeBytes, d.at("dtype"), "`bytes` means ASCII text and fails on a NUL").
			cure("write `binary` for raw data, or `ascii` if text is meant")
	}
}

var quantities = map[string]Quantity{
	"?": {0, 1}, "zero_or_one": {0, 1},
	"*": {0, Any}, "zero_or_many": {0, Any},
	"+": {1, Any}, "one_or_many": {1, Any},
}

var quantityCures = map[string]string{
	"optional": "'?'", "required": "1", "one": "1", "many": "'*'", "any": "'*'",
	"zero_or_more": "zero_or_many", "one_or_more": "one_or_many", "0": "'?'",
}

func (d *decl) readQuantity(top bool) {
	if d.kind == Attribute {
		d.readRequired()
		return
	}
	f, v := d.file, d.node.Get("quantity")
	if v == nil {
		return
	}
	q, ok := quantities[v.Text]
	if count, err := strconv.ParseInt(v.Text, 10, 32); err == nil && count >= 1 {
		q, ok = Quantity{int(count), int(count)}, true
		if v.Kind == document.String {
			f.report(ruleValueSpelling, v.Place, "the count is written as text").cure("remove the quotes")
		}
	}
	switch {
	case !ok:
		e := f.report(ruleQuantityInvalid, d.at("quantity"), "%s is not a quantity", describe(v))
		if cure := quantityCures[v.Text]; cure != "" {
			e.cure("did you mean `%s`?", cure)
		} else if !e.suggest(v.Text, []string{"zero_or_one", "zero_or_many", "one_or_many"}) {
			e.cure("write '?', '*', '+' or a count from 1")
		}
	case d.name.text != "" && q.Max != 1:
		f.report(ruleQuantityNamed, v.Place, "there can be only one %s named %s", d.kind, quote(d.name.text)).
			cure("remove the name, or write `quantity: '?'` or `1`")
		d.quantity = &Quantity{min(q.Min, 1), 1}
	case top && q != Quantity{1, 1}:
		f.report(ruleQuantityUnused, d.node.KeyPlace("quantity"), "a quantity has no effect on a top-level definition").
			cure("give it where the type is included")
	default:
		d.quantity = &q
	}
}

func (d *decl) readRequired() {
	if required, ok := d.file.boolean(d.node, "required"); required {
		d.quantity = &Quantity{1, 1}
	} else if ok {
		d.quantity = &Quantity{0, 1}
	}
}

// add makes c a member of d. A nested definition becomes an include of its type.
func (d *decl) add(c *decl) {
	switch {
	case c.def.text != "":
		d.children = append(d.children, &decl{
			file: c.file, node: c.node, kind: c.kind, name: c.name, defaultName: c.defaultName,
			doc: c.doc, inc: c.def, quantity: c.quantity, nested: c,
		})
	case c.name.text == "" && (c.inc.text == "" || c.name.given()):
	case c.kind == Attribute:
		d.attrs = append(d.attrs, c)
	default:
		d.children = append(d.children, c)
	}
}

// identity is what makes two declarations the same member: the name, or else
// the type and whether it is linked to.
type identity struct {
	name, typeName string
	link           bool
}

func (d *decl) identity() identity {
	if d.name.text != "" {
		return identity{name: d.name.text}
	}
	return identity{typeName: d.inc.text, link: d.kind == Link}
}

// distinct reports and drops members that repeat an earlier one.
func distinct(decls []*decl) []*decl {
	if len(decls) < 2 {
		return decls
	}
	seen := make(map[identity]*decl, len(decls))
	return slices.DeleteFunc(decls, func(d *decl) bool {
		first := seen[d.identity()]
		switch {
		case first == nil:
			seen[d.identity()] = d
		case d.repeats(first):
			d.file.report(ruleRepeated, d.node.Place, "this repeats the %s on line %d", first.kind, first.node.Line).cure("remove one")
		case d.name.text != "":
			d.file.report(ruleNameDuplicate, d.name.at, "the name %s is taken by the %s on line %d", quote(d.name.text), first.kind, first.node.Line).
				cure("rename or remove one")
		default:
			d.file.report(ruleNameDuplicate, d.inc.at, "line %d already has an unnamed %s of type %s", first.node.Line, first.kind, quote(d.inc.text)).
				cure("name them, or keep one and set its quantity")
		}
		return first != nil
	})
}

// repeats reports whether d is an exact copy of first. Two nested definitions
// may differ in quantity, which describes the member and not the type.
func (d *decl) repeats(first *decl) bool {
	a, b := d.node, first.node
	if d.def.text != "" {
		a, b = a.With("quantity", nil), b.With("quantity", nil)
	}
	return d.kind == first.kind && (d.node == first.node || a.JSON() == b.JSON())
}
