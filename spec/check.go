package spec

import (
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
)

// check reports the mistakes that show only once types are merged.
func (u *unit) check() {
	for _, t := range u.Types {
		checkMember(t.Root, t)
	}
	u.checkEndless()
	u.checkAncestors()
	u.checkClasses()
}

// checkMember checks what the definition of t says about m and its members.
func checkMember(m *Member, t *Type) {
	if m.ChangedBy != t {
		return
	}
	d, earlier := m.layers[len(m.layers)-1].decl, m.layers[:len(m.layers)-1]
	d.member = m
	// Any group can be the root of a file, apart from those that NWB keeps inside its own.
	if own := m.Child(filetree.DefaultSchemaGroup[1:]); m == t.Root && own.isNewIn(t) && (m.Name == "root" || !t.Namespace.isExtension()) {
		l := own.layers[0]
		l.file.report(ruleNameReserved, l.at("name"), "the root of a file has its cached schema in %s", quote(own.Name)).cure("choose another name")
	}
	if m.Type != nil || m == t.Root {
		for _, name := range []string{t.Namespace.TypeKey, "namespace", "object_id"} {
			if m == t.Root && d.name.text == name {
				d.file.report(ruleNameReserved, d.name.at, "a typed group cannot hold this type, since it has an attribute %s", quote(name)).cure("choose another name")
			}
			for _, own := range []*Member{m.Attribute(name), m.Child(name)} {
				if own.isNewIn(t) {
					l := own.layers[0]
					l.file.report(ruleNameReserved, l.name.at, "every typed object in a file already has an attribute %s", quote(name)).cure("choose another name")
				}
			}
		}
	}
	if len(earlier) > 0 {
		d.checkRedefinition(earlier)
	}
	if m.Kind == Dataset || m.Kind == Attribute {
		full := withType(sinceKindChange(m.layers), m.Type)
		all := factsOf(full)
		d.checkValue(all)
		d.checkFieldSizes(all)
		d.checkStock()
		if len(full) > 1 {
			d.checkRefinement(full[:len(full)-1], all)
		}
	}
	if m.Kind == Group {
		checkClashes(m, t)
		checkTable(m, t)
	}
	for _, c := range slices.Concat(m.Attributes, m.Children) {
		checkMember(c, t)
		if c.ChangedBy == t && c.Type != nil && c.Kind != Link {
			checkFixedName(c, m)
		}
	}
}

// checkClashes reports an attribute and a child of the group m that have one
// name, if t brings them together. hdmf keeps both in one dictionary.
func checkClashes(m *Member, t *Type) {
	full := m.Expand()
	attributes := indexMembers(full.Attributes)
	for _, child := range full.Children {
		name := child.Name
		if name == "" && child.Kind != Link {
			name = child.Type.Root.Name
		}
		own, other := child, attributes[identity{name: name}]
		if other == nil {
			continue
		}
		if !own.isNewIn(t) {
			own, other = other, own
		}
		if own.isNewIn(t) {
			d := own.last()
			d.file.report(ruleNameClash, d.at("name"), "%s also has %s %s, and hdmf cannot read a group that holds both",
				quote(other.DeclaredBy.Name), other.Kind.withArticle(), quote(name)).cure("choose another name")
		}
	}
}

// checkFixedName reports an include m in parent that is at odds with the name
// that its type gives to all its objects.
func checkFixedName(m, parent *Member) {
	d, fixed := m.layers[len(m.layers)-1].decl, m.Type.Root.Name
	if fixed == "" || d.target == nil {
		return
	}
	var e *Diagnostic
	switch name := quote(m.Type.Name); {
	case m.Name != "" && m.Name != fixed:
		e = d.file.report(ruleNameFixed, d.at("name"), "every %s is named %s, not %s", name, quote(fixed), quote(m.Name))
	case m.Name == "" && m.Quantity.Max != 1:
		e = d.file.report(ruleNameFixed, d.at("quantity"), "every %s is named %s, so a group can hold only one", name, quote(fixed))
	case m.Name == "" && parent.Child(fixed) != nil && !parent.Child(fixed).Type.Is(m.Type):
		e = d.file.report(ruleNameFixed, d.inc.at, "every %s is named %s, and so is a %s beside it", name, quote(fixed), parent.Child(fixed).Kind)
	default:
		return
	}
	e.cure("make that a `default_name` in the definition at %s, or change the include", m.Type.Pos)
}

// lastOwner returns, for a message, the name of the last type among layers for
// whose declaration says is true.
func lastOwner(layers []layer, says func(*decl) bool) string {
	for _, l := range slices.Backward(layers) {
		if says(l.decl) {
			return quote(l.owner.Name)
		}
	}
	return quote(layers[len(layers)-1].owner.Name)
}

// checkRedefinition compares the kind, type, name and quantity of d with those
// that it redefines.
func (d *decl) checkRedefinition(earlier []layer) {
	f, last := d.file, earlier[len(earlier)-1]
	if d.def.text != "" {
		for _, l := range slices.Backward(earlier) {
			if l.name.text != "" && d.name.text != "" && l.name.text != d.name.text {
				f.report(ruleSubtypeValue, d.name.at, "%s fixes the name as %s", quote(l.owner.Name), quote(l.name.text)).
					cure("keep that name, or make it a `default_name` there")
			}
			if l.name.text != "" || l.defaultName.text != "" {
				break
			}
		}
		return
	}
	if last.kind != d.kind {
		f.report(ruleSubtypeKind, d.at("name"), "%s is a %s in %s and a %s here", quote(d.name.text), last.kind, quote(last.owner.Name), d.kind).
			cure("keep its kind, or choose another name")
		return
	}
	if was := includedType(sinceKindChange(earlier)); was != nil && d.target != nil && !d.target.Is(was) && d.target.hasWholeAncestry() {
		f.report(ruleSubtypeType, d.inc.at, "%s does not extend %s, which %s asks for", quote(d.target.Name), quote(was.Name),
			lastOwner(earlier, func(d *decl) bool { return d.target != nil })).cure("use %s or a subtype of it", quote(was.Name))
	}
	if slices.ContainsFunc(earlier, func(l layer) bool { return l.quantity == nil && l.states("quantity", "required") }) {
		return // what that was meant to say is not known
	}
	was, q := quantityOf(earlier), d.member.Quantity
	if q.Min < was.Min || was.Max != Any && (q.Max == Any || q.Max > was.Max) {
		owner := lastOwner(earlier, func(d *decl) bool { return d.quantity != nil })
		if d.kind != Attribute {
			f.report(ruleSubtypeQuantity, d.at("quantity"), "the quantity `%s` is looser than `%s` in %s", q, was, owner).
				cure("a subtype may only narrow it")
		} else if d.quantity != nil && d.value == nil && d.fallback == nil {
			f.report(ruleSubtypeQuantity, d.at("required"), "the attribute %s is required in %s", quote(d.name.text), owner).
				cure("a subtype cannot make it optional")
		}
	}
}

// hasWholeAncestry is false if t or an ancestor names a parent that was not
// found. What t extends is then unknown, and no further mistake should be made
// of it.
func (t *Type) hasWholeAncestry() bool {
	for t.Parent != nil {
		t = t.Parent
	}
	return !t.decl.inc.given()
}

// checkRefinement reports where d allows a dtype, shape or value that the
// declarations it redefines do not. below holds those, and all is the result of
// merging them with d.
func (d *decl) checkRefinement(below []layer, all facts) {
	f, was := d.file, factsOf(below)
	if own := d.dtype.resolved(); !d.dtype.faulty && !own.IsZero() {
		owner := lastOwner(below, func(d *decl) bool { return !d.dtype.IsZero() })
		if why := loosens(was.dtype, all.dtype); why != "" {
			f.report(ruleSubtypeDType, d.at("dtype", "dtype_numpy"), "the dtype %s %s %s in %s", own.label(), why, was.dtype.label(), owner).
				cure("a subtype may keep a dtype or widen it within its family")
		}
		for _, field := range d.dtype.fields {
			i := slices.IndexFunc(was.dtype.Fields, func(f Field) bool { return f.Name == field.name })
			if i < 0 || field.dtype.faulty {
				continue
			}
			if why := loosens(was.dtype.Fields[i].DType, all.dtype.Fields[i].DType); why != "" {
				f.report(ruleSubtypeDType, field.node.KeyPlace("dtype"), "the dtype %s of %s %s %s in %s", field.dtype.label(), quote(field.name), why,
					was.dtype.Fields[i].DType.label(), owner).cure("a subtype may keep a dtype or widen it within its family")
			}
		}
	}
	// A type without a shape, such as Data, is meant to be given one. A faulty
	// shape has been reported already.
	open := was.stated == nil && (was.dtype.IsZero() || was.dtype.Name == "binary" || below[0].def.text != "") ||
		slices.ContainsFunc(below, func(l layer) bool { return l.shapes == nil && l.states("shape", "dims") })
	if i := slices.IndexFunc(d.shapes, func(s Shape) bool { return !s.within(was.shapes()) }); i >= 0 && !open && !all.isBlob() {
		f.report(ruleSubtypeShape, d.at("shape", "dims"), "the shape %s is not allowed by %s, which has %s", shapesLabel(d.shapes[i:i+1]),
			lastOwner(below, func(d *decl) bool { return d.shapes != nil }), shapesLabel(was.shapes())).
			cure("a subtype may only drop alternatives and fix lengths")
	}
	if fixed := was.fit(was.value); fixed != nil && (d.value != nil || d.fallback != nil) {
		if now := all.fit(all.value); d.fallback != nil || now != nil && !sameValue(fixed, now) {
			f.report(ruleSubtypeValue, d.at("value", "default_value"), "%s fixes the value as %s",
				lastOwner(below, func(d *decl) bool { return d.value != nil }), describe(was.value)).
				cure("keep that value, or make it a `default_value` there")
		}
	}
}

// isBlob reports whether the member is one run of bytes, whatever its shape says.
func (all facts) isBlob() bool {
	exact := all.dtype.exact()
	return all.dtype.Name == "binary" && (exact.Kind == dtype.Invalid || exact.Size == 1) &&
		!slices.ContainsFunc(all.stated, func(s Shape) bool { return len(s.Lengths) > 1 })
}

// loosens returns why data that is valid under the dtype now may be invalid
// under the dtype was, or "" if it is always valid.
func loosens(was, now DType) string {
	const contradicts = "contradicts"
	if was.IsZero() {
		return ""
	}
	if was.Numpy != "" {
		if was.Numpy != now.Numpy {
			return contradicts
		}
		return ""
	}
	if was.Name == "reference" && now.Name == "reference" {
		if was.Region != now.Region || !now.Target.Is(was.Target) && now.Target.hasWholeAncestry() {
			return contradicts
		}
		return ""
	}
	stored := now.exact()
	if stored.Kind == dtype.Invalid {
		stored, _ = dtype.FromName(now.Name)
	}
	least, _ := dtype.FromName(was.Name)
	switch {
	case was.Name == now.Name, was.Name == "numeric" && now.Name == "binary":
		return ""
	case was.Name == "ascii" && now.Name == "text", now.Name == "numeric" && least.Satisfies("numeric"):
		return "is looser than"
	case was.Name == "isodatetime" || was.Name == "binary" || !stored.Satisfies(was.Name) && stored.Kind != least.Kind:
		return contradicts
	case !stored.Satisfies(was.Name):
		return "is narrower than the minimum"
	}
	return ""
}

// checkFieldSizes reports binary members of a compound that have no fixed size.
func (d *decl) checkFieldSizes(all facts) {
	for _, field := range d.dtype.fields {
		i := slices.IndexFunc(all.dtype.Fields, func(f Field) bool { return f.Name == field.name })
		if t := all.dtype.Fields[i].DType; t.Name == "binary" && t.Numpy == "" && !field.dtype.faulty && !d.dtype.faulty {
			d.file.report(ruleBinaryField, field.node.KeyPlace("dtype"), "the `binary` member %s of a compound needs a fixed size", quote(field.name)).
				cure("add `dtype_numpy: '|V16'`, or keep blobs in a ragged `binary` column")
		}
	}
}

// checkEndless reports types that require a member of their own type, directly
// or through others, so that no finite file could be valid.
func (u *unit) checkEndless() {
	const (
		entered = iota + 1
		left
	)
	state := map[*Type]int{}
	var visit func(t *Type)
	var members func(m *Member)
	members = func(m *Member) {
		for _, c := range m.Children {
			if c.Quantity.Min == 0 || c.Kind != Group {
				continue
			}
			d := c.layers[len(c.layers)-1]
			if c.Type != nil && state[c.Type] == entered {
				d.file.report(ruleTypeEndless, d.at(keyInc, neuro+keyInc), "every %s must contain another, so no finite file is valid", quote(c.Type.Name)).
					cure("add `quantity: '?'` or `'*'`, or make it a link")
			} else if c.Type != nil && c.Type.Namespace == u.Namespace {
				visit(c.Type)
			}
			members(c)
		}
	}
	visit = func(t *Type) {
		if state[t] == 0 {
			state[t] = entered
			members(t.Root)
			state[t] = left
		}
	}
	for _, t := range u.Types {
		visit(t)
	}
}
