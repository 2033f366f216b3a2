package spec

import "slices"

// firstAheadOfParent returns the first definition whose parent hdmf does not yet
// know when it gets there, or nil. hdmf reads a source's datasets before its
// groups, and imports of a type list just those types and what they need.
func (u *unit) firstAheadOfParent() *decl {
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
			if i := slices.IndexFunc(defs, func(def *decl) bool { return !known[def.target] }); i >= 0 {
				return defs[i]
			}
			for _, def := range defs {
				known[def.owner] = true
			}
		}
	}
	return nil
}

// parentsFirst returns a schema list that hdmf can load: the imports, whole, and
// then the sources in an order that has every parent ahead of its subtypes. A
// source keeps its types, unless it and another each have a parent that the
// other needs. It is then listed in parts. Each nested definition stands by
// itself, since it may extend the very type that holds it.
func (u *unit) parentsFirst() []*entry {
	var entries, waiting []*entry
	home := map[*Type]*entry{} // for the types that are still to be listed
	for _, e := range u.entries {
		if e.imported != nil {
			entries = append(entries, importEntry(e.namespace.text, place{}))
		} else if e.file != nil {
			rest := &entry{node: e.node.With(keyTypes, nil).With(neuro+keyTypes, nil), source: e.source, file: e.file}
			for _, t := range u.typesIn(e) {
				rest.decls, home[t] = append(rest.decls, t.decl), rest
			}
			waiting = append(waiting, rest)
		}
	}
	// A definition is blocked while another source has one of its ancestors.
	blocked := func(d *decl) bool {
		for a := d.target; home[a] != nil; a = a.Parent {
			if home[a] != home[d.owner] {
				return true
			}
		}
		return false
	}
	free := func(d *decl) bool { return !blocked(d) }
	for len(waiting) > 0 {
		i := slices.IndexFunc(waiting, func(e *entry) bool { return !slices.ContainsFunc(e.decls, blocked) })
		if i < 0 {
			i = slices.IndexFunc(waiting, func(e *entry) bool { return slices.ContainsFunc(e.decls, free) })
		}
		rest := waiting[i]
		part := &entry{node: rest.node, source: rest.source, file: rest.file}
		var list func(t *Type)
		list = func(t *Type) {
			if home[t] != nil {
				list(t.Parent)
				delete(home, t)
				part.decls = append(part.decls, t.decl)
			}
		}
		for _, d := range rest.decls {
			if free(d) {
				list(d.owner)
			}
		}
		entries = append(entries, part)
		rest.decls = slices.DeleteFunc(rest.decls, func(d *decl) bool { return home[d.owner] == nil })
		if len(rest.decls) == 0 {
			waiting = slices.Delete(waiting, i, i+1)
		}
	}
	return entries
}

// typesIn returns the types that a source of u defines, nested ones included.
func (u *unit) typesIn(e *entry) (types []*Type) {
	for _, top := range e.taken() {
		for _, def := range top.definitions() {
			if t := u.byName[def.def.text]; t != nil && t.decl == def {
				types = append(types, t)
			}
		}
	}
	return types
}
