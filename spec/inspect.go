package spec

import (
	"slices"
	"unicode/utf8"

	"github.com/hdmfgen/hdmfgen/internal/osfile"
)

// Inspection is a schema as an editor needs it: what can be made of it in spite
// of its mistakes. Its methods take files by their absolute paths.
type Inspection struct {
	// Diagnostics are those that Load returns.
	Diagnostics Diagnostics
	// IsBare is set for a file that no namespace lists, which may be no schema at all.
	IsBare bool

	schema  Source
	options Options
	loader  *loader
}

// Inspect loads a schema for an editor.
func Inspect(schema Source, o Options) *Inspection {
	l, _ := load(schema, o)
	isBare := !slices.ContainsFunc(l.order, func(u *unit) bool { return u.Requested && !u.bare })
	return &Inspection{Diagnostics: l.diagnostics(o.Disable), IsBare: isBare, schema: schema, options: o, loader: l}
}

// Reads reports whether the file at path is part of the schema or of its imports.
func (in *Inspection) Reads(path string) bool { return in.file(path) != nil }

func (in *Inspection) file(path string) *file {
	if i := slices.IndexFunc(in.loader.files, func(f *file) bool { return f.isAt(path) }); i >= 0 {
		return in.loader.files[i]
	}
	return nil
}

// isAt reports whether f, which may be nil, is the file at the absolute path.
func (f *file) isAt(path string) bool {
	return f != nil && !f.cached && osfile.Absolute(f.name) == path
}

// Meaning is what a name in a source stands for. At most one of Type, Member and
// Namespace is set, and none for the name of a file.
type Meaning struct {
	Type *Type
	// Member is expanded.
	Member    *Member
	Namespace *Namespace
	// Definition is where it is defined or, for a member that is redefined, where it
	// was declared before. It is zero if that is in a data file.
	Definition Position
}

// At returns the meaning of the name at a position, or nil.
func (in *Inspection) At(at Position) *Meaning {
	for _, u := range in.loader.order {
		for _, e := range u.entries {
			var found *Meaning
			if u.file.isAt(at.File) {
				found = u.entryMeaning(e, at)
			}
			if found == nil && e.file.isAt(at.File) {
				found = e.sourceMeaning(at)
			}
			if found != nil {
				return found
			}
		}
	}
	return nil
}

// covers reports whether at is in w, in its quotes or right after it.
func (w word) covers(at Position) bool {
	return w.text != "" && at.Line == w.at.Line && at.Column >= w.at.Column && at.Column <= w.at.Column+utf8.RuneCountInString(w.text)+1
}

func (u *unit) entryMeaning(e *entry, at Position) *Meaning {
	switch {
	case u.bare:
		return nil
	case e.source.covers(at) && e.file != nil:
		return &Meaning{Definition: e.file.openable(place{Line: 1, Column: 1})}
	case e.namespace.covers(at) && e.imported != nil:
		return &Meaning{Namespace: e.imported.Namespace, Definition: e.imported.file.openable(e.imported.node.KeyPlace("name"))}
	}
	if i := slices.IndexFunc(e.types, func(w word) bool { return w.covers(at) }); i >= 0 {
		return typeMeaning(u.visible[e.types[i].text])
	}
	return nil
}

func (e *entry) sourceMeaning(at Position) (found *Meaning) {
	visit := func(d *decl) {
		switch {
		case d.def.covers(at):
			found = typeMeaning(d.owner)
		case d.inc.covers(at):
			found = typeMeaning(d.target)
		case d.name.covers(at) && d.member != nil && d.def.text == "":
			before := d.member.layers[max(len(d.member.layers)-2, 0)]
			found = &Meaning{Member: d.member.Expand(), Definition: before.file.openable(before.at("name"))}
		}
		d.dtype.each(func(t *dtypeDecl) {
			if t.target.covers(at) {
				found = typeMeaning(t.Target)
			}
		})
	}
	for _, top := range e.decls {
		for _, def := range top.definitions() {
			def.each(visit)
		}
	}
	return found
}

func typeMeaning(t *Type) *Meaning {
	if t == nil || t.Root == nil {
		return nil
	}
	return &Meaning{Type: t, Definition: t.decl.file.openable(t.decl.def.at)}
}

// openable returns a position in f, unless that is nothing that an editor can open.
func (f *file) openable(at place) Position {
	if f.cached {
		return Position{}
	}
	return Position{osfile.Absolute(f.name), at.Line, at.Column}
}
