package spec

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// Limits on a schema with all that it imports.
const (
	maxNamespaces = 200
	maxTypes      = 20_000
	maxAncestors  = 200
	// maxMembers counts inherited and included members too.
	maxMembers = 1_000_000
)

// resolve binds, merges and checks every namespace, imports first.
func (l *loader) resolve() *Schema {
	l.parsing.Wait()
	s := new(Schema)
	b := budget{types: maxTypes, members: maxMembers}
	for _, u := range l.order {
		for _, e := range u.entries {
			if e.file != nil {
				l.use(e.file, u.Requested)
			}
		}
		s.Namespaces = append(s.Namespaces, u.Namespace)
		if !b.spent && u.bind(&b) {
			for _, t := range u.Types {
				t.merge()
			}
			u.check()
		}
	}
	return s
}

// budget is how many more types and members the schema may have. It is spent
// once a limit has been reported, and then nothing more is resolved.
type budget struct {
	types, members int
	spent          bool
}

// pay takes types and members from the budget. If that overdraws it, pay reports
// the limit at def and returns false.
func (b *budget) pay(def *decl, types, members int) bool {
	b.types -= types
	b.members -= members
	switch {
	case b.types < 0:
		def.file.report(ruleLimit, def.def.at, "the schema has more types than the limit of %d", maxTypes)
	case b.members < 0:
		def.file.report(ruleLimit, def.def.at, "the schema has more members than the limit of %d, counting inherited ones", maxMembers)
	default:
		return true
	}
	b.spent = true
	return false
}

// definitions returns the type definitions in the sources of u, nested ones
// included.
func (u *unit) definitions() []*decl {
	var all []*decl
	for _, e := range u.entries {
		for _, d := range e.taken() {
			all = append(all, d.definitions()...)
		}
	}
	return all
}

// taken returns the source's top-level definitions, or just those that the
// entry's data_types names.
func (e *entry) taken() []*decl {
	if len(e.types) == 0 {
		return e.decls
	}
	listed := make(map[string]bool, len(e.types))
	for _, w := range e.types {
		listed[w.text] = true
	}
	return slices.DeleteFunc(slices.Clone(e.decls), func(d *decl) bool { return !listed[d.def.text] })
}

// eachUse visits the name of every type that a definition extends, includes,
// links to or refers to.
func (d *decl) eachUse(visit func(word)) {
	d.each(func(c *decl) {
		if c.inc.text != "" {
			visit(c.inc)
		}
		c.dtype.each(func(t *dtypeDecl) {
			if t.target.text != "" {
				visit(t.target)
			}
		})
	})
}

// bind creates the types of u and ties every use of a name to one. It reports
// false if the schema is past a limit.
func (u *unit) bind(b *budget) bool {
	u.Language, u.TypeKey = u.file.language, "data_type"
	u.byName, u.visible = map[string]*Type{}, map[string]*Type{}
	for _, e := range u.entries {
		if e.imported != nil {
			u.importTypes(e.imported)
		} else if e.file != nil {
			u.incomplete = u.incomplete || !e.whole
			if u.file.header == "" {
				u.Language = cmp.Or(e.file.header, u.Language)
			}
		}
	}
	for _, def := range u.definitions() {
		if !b.pay(def, 1, 0) {
			return false
		}
		u.define(def)
	}
	u.checkTypeLists()
	if !u.incomplete && !u.bare && !slices.ContainsFunc(u.entries, func(e *entry) bool { return len(e.decls) > 0 }) {
		u.file.report(ruleNamespaceEmpty, u.node.KeyPlace("schema"), "the namespace %s defines no type", quote(u.Name)).
			cure("list the file with its types as `- source: FILE`")
	}
	for _, t := range u.Types {
		t.decl.each(func(d *decl) { u.bindDecl(d, t) })
		t.Parent = t.decl.target
	}
	if !u.checkAncestry() {
		b.spent = true
		return false
	}
	for _, t := range u.Types {
		t.decl.each(func(d *decl) {
			d.children = slices.DeleteFunc(d.children, func(c *decl) bool {
				return c.target == nil && (c.kind == Link || c.name.text == "")
			})
		})
	}
	for _, t := range u.Types {
		if !b.pay(t.decl, 0, t.weight()) {
			return false
		}
	}
	return true
}

// weight estimates how many members merging t will build, so that a schema with
// too many is refused before the work is done.
func (t *Type) weight() int {
	size := func(t *Type) (n int) {
		for ; t != nil; t = t.Parent {
			n += 1 + len(t.decl.attrs) + len(t.decl.children) + len(t.decl.dtype.fields)
		}
		return n
	}
	n := size(t)
	t.decl.each(func(d *decl) {
		n++
		if d.kind != Link && d != t.decl {
			n += size(d.target)
		}
	})
	return n
}

// importTypes lets u use every type that an imported namespace defines or
// imports. If two imports bring the same name, a type that was defined to
// replace the other wins, and else the first.
func (u *unit) importTypes(from *unit) {
	u.incomplete = u.incomplete || from.incomplete
	if from.TypeKey != "data_type" {
		u.TypeKey = from.TypeKey
	}
	for name, t := range from.visible {
		if known := u.visible[name]; known == nil || t.Namespace.unit.shadows[name] == known {
			u.visible[name] = t
		}
	}
}

func (u *unit) define(def *decl) {
	name := def.def.text
	if def.node.Has(neuro+keyDef) || def.node.Has(neuro+keyInc) {
		u.TypeKey = "neurodata_type"
	}
	if first := u.byName[name]; first != nil && def.repeats(first.decl) {
		def.file.report(ruleRepeated, def.def.at, "this repeats the definition of %s at %s", quote(name), first.Pos).cure("remove one")
		return
	} else if first != nil {
		def.file.report(ruleTypeDuplicate, def.def.at, "the type %s is already defined at %s", quote(name), first.Pos).cure("rename or remove one")
		return
	}
	if imported := u.visible[name]; imported != nil {
		def.file.report(ruleTypeShadowed, def.def.at, "the namespace %s also has a type %s, and hdmf keeps only that one",
			quote(imported.Namespace.Name), quote(name)).cure("rename this one")
		if u.shadows == nil {
			u.shadows = map[string]*Type{}
		}
		u.shadows[name] = imported
	}
	t := &Type{Pos: def.file.pos(def.def.at), Name: name, Namespace: u.Namespace, decl: def}
	u.Types = append(u.Types, t)
	u.byName[name], u.visible[name] = t, t
}

// checkTypeLists reports names in an entry's data_types that its source or
// namespace does not have.
func (u *unit) checkTypeLists() {
	for _, e := range u.entries {
		if len(e.types) == 0 || e.imported == nil && !e.whole {
			continue
		}
		if from := e.imported; from != nil {
			for _, w := range e.types {
				if from.visible[w.text] == nil && !from.incomplete {
					u.file.report(ruleTypeUnknown, w.at, "the namespace %s has no type %s", quote(from.Name), quote(w.text)).suggest(w.text, from.typeNames())
				}
			}
			continue
		}
		defined := map[string]bool{}
		for _, d := range e.decls {
			for _, def := range d.definitions() {
				defined[def.def.text] = true
			}
		}
		names := slices.Sorted(maps.Keys(defined))
		for _, w := range e.types {
			if !defined[w.text] {
				d := u.file.report(ruleNamespaceTypes, w.at, "the source %s defines no type %s", quote(e.source.text), quote(w.text))
				if !d.suggest(w.text, names) {
					d.cure("define it there, or take it off this list")
				}
			}
		}
	}
}

func (u *unit) typeNames() []string {
	if u.names == nil {
		u.names = slices.Sorted(maps.Keys(u.visible))
	}
	return u.names
}

func (u *unit) bindDecl(d *decl, owner *Type) {
	d.owner, d.target = owner, u.lookup(d.file, d.inc)
	if d == owner.decl && d.target == owner && u.shadows[owner.Name] != nil {
		d.target = u.shadows[owner.Name]
	}
	d.dtype.each(func(t *dtypeDecl) {
		t.Target = u.lookup(d.file, t.target)
		t.faulty = t.faulty || t.Name == "reference" && t.Target == nil
		if t.unknown.given() {
			d.file.reportUnknown(t.unknown, u.visible[t.unknown.text] != nil)
		}
	})
	if d.target == nil || d.kind == Link || d.kind == d.target.decl.kind {
		return
	}
	kind := d.target.decl.kind
	if d == owner.decl {
		d.file.report(ruleTypeKind, d.inc.at, "the %s type %s cannot extend the %s type %s", d.kind, quote(owner.Name), kind, quote(d.inc.text)).
			cure("list it under `%ss`, or include %s as a member", kind, quote(d.inc.text))
		d.target = nil
		return
	}
	d.file.report(ruleTypeListed, d.inc.at, "%s is a %s type but is listed under `%ss`", quote(d.inc.text), kind, d.kind).
		cure("move it to `%ss`", kind)
	d.kind = kind
	if kind == Dataset {
		d.children = nil
	}
}

// lookup returns the type that a name means in u, or nil.
func (u *unit) lookup(f *file, name word) *Type {
	t := u.visible[name.text]
	if t != nil || name.text == "" || u.incomplete {
		return t
	}
	d := f.report(ruleTypeUnknown, name.at, "the type %s is not defined", quote(name.text))
	const mostSuggestions = 50
	u.unknown++
	switch unqualified := name.text[strings.LastIndexAny(name.text, ":./")+1:]; {
	case u.visible[unqualified] != nil:
		d.cure("a type is named without its namespace: write %s", quote(unqualified))
	case u.unknown <= mostSuggestions && d.suggest(name.text, u.typeNames()):
	case u.bare && f.nwbKeys && len(u.Imports) == 0:
		d.cure("define it here or, for one of NWB's types, %s", cureNWB)
	case u.bare:
		d.cure("define it here, or pass -I the namespace that does")
	default:
		d.cure("define it, or list its source or namespace under `schema` in the namespace file")
	}
	return nil
}

// checkAncestry reports and cuts cycles. It reports false for an overlong chain.
func (u *unit) checkAncestry() bool {
	// chainLength is, for each type checked so far, 1 plus its number of ancestors.
	chainLength := map[*Type]int{}
	for _, t := range u.Types {
		var path []*Type
		onPath := map[*Type]int{}
		for ; t != nil && chainLength[t] == 0; t = t.Parent {
			if i, ok := onPath[t]; ok {
				t.decl.file.report(ruleTypeCycle, t.decl.inc.at, "the type extends itself: %s", cycleLabel(path[i:], func(t *Type) string { return t.Name })).
					cure("let one of them extend another type")
				last := path[len(path)-1]
				last.Parent, last.decl.target = nil, nil
				break
			}
			onPath[t] = len(path)
			path = append(path, t)
		}
		for _, t := range slices.Backward(path) {
			chainLength[t] = chainLength[t.Parent] + 1
			if chainLength[t] > maxAncestors+1 {
				t.decl.file.report(ruleLimit, t.decl.inc.at, "a type has more ancestors than the limit of %d", maxAncestors)
				return false
			}
		}
	}
	return true
}

// merge sets t.Root. It merges t's parent first.
func (t *Type) merge() {
	if t.Root != nil {
		return
	}
	var inherited *Member
	if t.Parent != nil {
		t.Parent.merge()
		inherited = t.Parent.Root
	}
	t.Root = merge(t.lineage(0), inherited)
	t.Root.Quantity = Quantity{1, 1}
}
