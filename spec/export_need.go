package spec

import "github.com/hdmfgen/hdmfgen/spec/internal/document"

// NeedsExport returns the first place in the requested namespaces that hdmf
// refuses, warns of or understands otherwise, and what is there. If there is
// none, what is "" and Python can use the files as they are.
func (s *Schema) NeedsExport() (at Position, what string) {
	for _, ns := range s.Requested() {
		if u := ns.unit; u != nil && !u.file.cached && !u.file.exported && what == "" {
			at, what = u.needsExport()
		}
	}
	return at, what
}

func (u *unit) needsExport() (at Position, what string) {
	l := lowering{language: u.Language}
	loaded := u.loadedSourceNames()
	for _, e := range u.entries {
		for _, d := range e.taken() {
			if p, ok := firstChange(d.node, quoted(l.definition(d), false)); ok {
				return d.file.pos(p.Place), describePair(p)
			}
		}
		if stem := sourceStem(e.source.text); e.file != nil && !u.bare && loaded[stem] && stem != originalGroup {
			return u.file.pos(e.source.at), "a source with the name of an imported one"
		}
	}
	if def := u.firstAheadOfParent(); def != nil {
		return def.file.pos(def.def.at), "a type that comes before its parent"
	}
	if p, ok := firstChange(u.node, quoted(known(u.node, namespaceForm), false).With("version", document.Str(u.Version))); ok {
		return u.file.pos(p.Place), describePair(p)
	}
	return at, ""
}

// firstChange returns the first key, at any depth, that lowering changed. One
// that it added has no value. A marker in a doc is no change by itself.
func firstChange(written, lowered *node) (change document.Pair, ok bool) {
	for i, item := range written.Items[:min(len(written.Items), len(lowered.Items))] {
		if change, ok = firstChange(item, lowered.Items[i]); ok {
			return change, true
		}
	}
	for _, p := range written.Pairs {
		now := lowered.Get(p.Key)
		switch {
		case now == nil && (p.Value.Kind != document.Null || !lowered.Has(p.Key)):
			return p, true
		case now == nil:
		case now.Kind != p.Value.Kind, now.Scalar() && p.Key != "doc" && now.JSON() != p.Value.JSON():
			return p, true
		default:
			if change, ok = firstChange(p.Value, now); ok {
				return change, true
			}
		}
	}
	for _, p := range lowered.Pairs {
		if !written.Has(p.Key) {
			return document.Pair{Place: written.Place, Key: p.Key}, true
		}
	}
	return change, false
}

func describePair(p document.Pair) string {
	switch {
	case p.Value == nil:
		return "an entry that leaves out " + quote(p.Key)
	case p.Value.Scalar():
		return quote(p.Key + ": " + p.Value.Text)
	}
	return quote(p.Key)
}
