package pynwb

// These rules hold an object of an extension to the limits of the class that
// PyNWB makes for it.

import (
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/check"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

func (s subject) generatedClass() {
	const unless = ", or allow %s if readers have a hand-written class"
	made := check.Local[madeClasses](s.Checker)
	if f := made.class(s.Type).unmade(); f != nil {
		s.breaks(s.at(""), "%s; in the schema, %s"+unless, f.message(s.Type), f.cure, Unopened)
		return
	}
	for t := s.Type; t != nil && !isStandard(t); t = schema.Parent(t) {
		for _, f := range made.class(t).flaws {
			switch path, applies := s.meets(f); {
			case !applies:
			case f.effect == dropped || f.effect == overshadowed:
				s.hides(s.at(path), "%s; leave it unset, or in the schema %s"+unless, f.message(s.Type), f.cure, Hidden)
			default:
				s.breaks(s.at(path), "%s; in the schema, %s"+unless, f.message(s.Type), f.cure, Unopened)
			}
		}
	}
	if is(s.Type, "TimeSeries") {
		s.seriesNamesakes()
	}
	if is(s.Type, "DynamicTable") {
		s.tableNamesakes()
	}
}

// meets reports whether a flaw spoils the subject, and the path of the member at which.
func (s subject) meets(f flaw) (path string, applies bool) {
	if f.isBelowUnnamed() {
		return "", false // the entries of such a group are not at hand
	}
	switch f.effect {
	case checkedApart, droppedApart:
		return "", false
	case failsAlways:
		return "", true
	case mixedUp:
		return "", false // see seriesNamesakes and tableNamesakes
	case failsIfAbsent:
		return f.path, !s.has(f.path)
	case failsIfScalar:
		a := s.attr(f.path)
		return f.path, a != nil && len(a.Shape) == 0 || f.Kind != schema.Attribute && s.rank(f.path) == 0
	case failsIfBoth:
		return "", f.isTop() && s.count(f.Member) > 1
	case failsIfArray:
		a := s.attr(f.path)
		return f.path, a != nil && len(a.Shape) > 0 || f.Kind != schema.Attribute && s.rank(f.path) > 0 && !isSingle(s.node(f.path))
	}
	if f.Label == "" {
		i := slices.IndexFunc(s.members, func(e check.Member) bool {
			return e.Slot != nil && e.Slot.Path == f.Path && (!e.Linked || f.effect != dropped || f.Kind == schema.Link)
		})
		if i < 0 {
			return "", false
		}
		return s.members[i].Name, true
	}
	if f.effect == failsIfSet {
		return f.path, s.has(f.path)
	}
	_, name := filetree.Split(s.Path)
	return f.path, s.isSet(f.path) && (f.path != "@name" || s.value(f.path) != name)
}

// count returns how many of the subject's entries hdmf finds for its unnamed member m.
func (s subject) count(m *schema.Member) (n int) {
	for i, e := range s.members {
		if m.Kind == schema.Link && e.Linked && isExactly(&s.members[i], m) || m.Kind != schema.Link && schema.Is(e.Type, m.Type) {
			n++
		}
	}
	return n
}

// clashes checks a group whose schema gives an attribute and a member one name.
// Package check only warns of that, since the file follows its schema.
func (s subject) clashes() {
	for _, e := range s.members {
		if s.Node.Attr(e.Name) != nil && s.Rules.Attr(e.Name) != nil && s.Rules.Child(e.Name) != nil {
			s.breaks(s.at(e.Name), "has the name of an attribute of its group, so PyNWB cannot open the file; rename one of them in the schema")
		}
	}
}

// tableNamesakes checks the attributes of a table that are named like an
// argument of its constructor.
func (s subject) tableNamesakes() {
	for _, name := range []string{"columns", "target_tables"} {
		if s.Rules.Attr(name) != nil && (s.has("@"+name) || name == "columns" && s.hasMemberOf("VectorData")) {
			s.breaks(s.at(""), "PyNWB cannot open a file with any %s, since its class has its own %q; rename that attribute in the schema", s.TypeName, name)
		}
	}
}

// seriesNamesakes checks the attributes of a series that have the name under
// which its class shows an inherited member. That member wins.
func (s subject) seriesNamesakes() {
	if s.Rules.Attr("interval") != nil && s.has("timestamps") {
		s.breaks(s.at(""), "PyNWB cannot open a file in which this %s has timestamps, since its class has its own %q for those; rename that attribute in the schema", s.TypeName, "interval")
	}
	for _, inherited := range []string{"data@unit", "data@conversion", "data@offset", "data@resolution", "starting_time@rate"} {
		own := inherited[strings.IndexByte(inherited, '@'):]
		if s.rule(own) != nil && s.isSet(own) && s.has(inherited) && s.value(own) != s.value(inherited) {
			s.hides(s.at(own), "PyNWB shows %s under this name; give both one value, or rename this attribute in the schema", inherited)
		}
	}
}
