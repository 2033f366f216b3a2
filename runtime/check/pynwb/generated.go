package pynwb

// PyNWB makes a class for each type of an extension, unless the extension's own
// Python package is imported. These are the limits of such classes.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/check"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// reserved lists, by standard type, the properties of its class that cannot be
// set. A generated class sets one for each member, even for an absent one.
var reserved = map[string][]string{
	"Container":        {"self", "parent", "children", "fields", "modified", "container_source", "read_io", "all_objects", "css_style", "js_script"},
	"Data":             {"self", "parent", "children", "fields", "modified", "container_source", "read_io", "all_objects", "shape", "data"},
	"NWBContainer":     {"data_type"},
	"NWBData":          {"data_type"},
	"TimeSeries":       {"num_samples", "time_unit", "data_link", "timestamp_link"},
	"ProcessingModule": {"containers"},
	"NWBFile":          {"objects", "epoch_tags"},
}

// generated is what is wrong with the class for one type.
type generated struct {
	// unmade says why there is no working class, with the cure, and is "" if there is.
	unmade string
	// refused and dropped list the paths of members that the class fails on, or leaves out.
	refused, dropped []string
	// scalars lists the members that may have any shape, which the class takes for scalars.
	scalars []string
	making  bool
}

// madeClasses has the classes that one check has asked for.
type madeClasses struct {
	byType map[*schema.Type]*generated
}

func (s subject) generatedClass() {
	const unless = ", or allow " + Unopened + " if readers have a hand-written class"
	made := check.Local[madeClasses](s.Checker)
	for t := s.Type; t != nil && !isStandard(t); t = schema.Parent(t) {
		g := made.class(t)
		if g.unmade != "" {
			s.breaks(s.at(""), "PyNWB cannot open a file with a %s, since %s"+unless, s.TypeName, g.unmade)
			return
		}
		if name := reservedMember(t, s.has); name != "" {
			s.breaks(s.at(""), "PyNWB cannot open a file with a %s, since its class has a %q of its own; rename that member in the schema", s.TypeName, name)
		}
		for _, path := range g.refused {
			if s.has(path) {
				s.breaks(s.at(path), "PyNWB cannot open a file in which an extension has a scalar date, or an attribute with several references; "+
					"leave it unset, declare it as an array dataset"+unless)
			}
		}
		for _, path := range g.scalars {
			if a := s.attr(path); a != nil && len(a.Shape) > 0 || !strings.Contains(path, "@") && s.rank(path) > 0 && !isSingle(s.node(path)) {
				s.breaks(s.at(path), "is an array with no shape in the schema, so PyNWB cannot open the file; state its shape"+unless)
			}
		}
		for _, path := range g.dropped {
			if _, name := filetree.Split(s.Path); s.isSet(path) && (path != "@name" || s.value(path) != name) {
				s.hides(s.at(path), "the class that PyNWB makes for %s does not show this; leave it unset, declare it under another name or on a "+
					"new untyped member, or allow %s if readers have a hand-written class", t.Name, Hidden)
			}
		}
	}
	if is(s.Type, "TimeSeries") {
		s.seriesNamesakes()
	}
	if is(s.Type, "DynamicTable") {
		s.tableNamesakes()
	}
	s.hiddenByLinks()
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
			s.breaks(s.at(""), "PyNWB cannot open a file with a %s, since its class has a %q of its own; rename that attribute in the schema", s.TypeName, name)
		}
	}
}

// hiddenByLinks checks a type that has both unnamed members and unnamed links of
// one type. Its class has one place for them, which goes to the links.
func (s subject) hiddenByLinks() {
	for _, e := range s.members {
		if e.Linked || e.Slot == nil || e.Slot.Label != "" {
			continue
		}
		if slices.ContainsFunc(s.Rules.Children, func(m *schema.Member) bool { return m.Kind == schema.Link && m.Label == "" && m.Type == e.Slot.Type }) {
			s.hides(s.at(e.Name), "the class that PyNWB makes for %s shows only its links to this type; store it elsewhere and link to it", s.TypeName)
		}
	}
}

// seriesNamesakes checks the attributes of a series that have the name under
// which its class shows an inherited member. That member wins.
func (s subject) seriesNamesakes() {
	if s.Rules.Attr("interval") != nil && s.has("timestamps") {
		s.breaks(s.at(""), "PyNWB cannot open a file in which a %s has timestamps, since its class has an %q for those; rename that attribute in the schema", s.TypeName, "interval")
	}
	for _, inherited := range []string{"data@unit", "data@conversion", "data@offset", "data@resolution", "starting_time@rate"} {
		own := inherited[strings.IndexByte(inherited, '@'):]
		if s.rule(own) != nil && s.isSet(own) && s.has(inherited) && s.value(own) != s.value(inherited) {
			s.hides(s.at(own), "PyNWB shows %s under this name; give both one value, or rename this attribute in the schema", inherited)
		}
	}
}

// reservedMember returns a member that t adds under a name that its class
// cannot set. A column is set only where it is absent.
func reservedMember(t *schema.Type, has func(path string) bool) string {
	own, inherited := schema.Of(t), rulesOfParent(t)
	for _, m := range slices.Concat(own.Attrs, own.Children) {
		isColumn := is(t, "DynamicTable") && is(schema.Find(t.Namespace, m.Type), "VectorData")
		if m.Value != nil || m.Kind == schema.Group && m.Type == "" || counterpart(inherited, m) != nil || isColumn && has(m.Label) {
			continue
		}
		if isColumn && m.Label == "name" || slices.ContainsFunc(schema.Lineage(t), func(ancestor string) bool {
			return slices.Contains(reserved[standardName(ancestor)], m.Label)
		}) {
			return m.Label
		}
	}
	return ""
}

func rulesOfParent(t *schema.Type) *schema.Member {
	if parent := schema.Parent(t); parent != nil {
		return schema.Of(parent)
	}
	return nil
}

// counterpart returns the member of outer, which may be nil, that m restates.
func counterpart(outer, m *schema.Member) *schema.Member {
	if m.Kind == schema.Attribute {
		return outer.Attr(m.Label)
	}
	return outer.Child(m.Label)
}

func (made *madeClasses) class(t *schema.Type) *generated {
	if g := made.byType[t]; g != nil {
		return g
	}
	if made.byType == nil {
		made.byType = map[*schema.Type]*generated{}
	}
	g := &generated{making: true}
	made.byType[t] = g
	made.need(g, t, t.Parent)
	made.need(g, t, schema.Of(t).Target)
	made.members(g, t, "", schema.Of(t), rulesOfParent(t))
	g.making = false
	return g
}

// need makes the class of a type that t names, as PyNWB does before t's own.
func (made *madeClasses) need(g *generated, t *schema.Type, qualified string) {
	other := schema.Find(t.Namespace, qualified)
	if other == nil || isStandard(other) || g.unmade != "" {
		return
	}
	theirs := made.class(other)
	g.unmade = theirs.unmade
	if theirs.making {
		g.unmade = fmt.Sprintf("the type %s leads back to itself; name one of its ancestors in the schema", other.Name)
	}
}

// members goes through what is in outer, which is at prefix in t. inherited is
// the same in t's parent, or nil.
func (made *madeClasses) members(g *generated, t *schema.Type, prefix string, outer, inherited *schema.Member) {
	for _, m := range slices.Concat(outer.Attrs, outer.Children) {
		path, old := strings.TrimPrefix(prefix+"/"+m.Label, "/"), counterpart(inherited, m)
		if m.Kind == schema.Attribute {
			path = prefix + "@" + m.Label
		}
		if m == old {
			continue
		}
		made.need(g, t, m.Type)
		switch isData := m.Type == "" && m.Kind != schema.Group; {
		case old != nil || m.Label == "" || !isData:
		case m.Kind == schema.Attribute && prefix != "" && (inherited != nil || outer.Type != ""):
			if own := schema.Find(t.Namespace, outer.Type); own == nil || schema.Of(own).Attr(m.Label) == nil {
				g.dropped = append(g.dropped, path)
			}
		case prefix == "" && (m.Label == "name" || m.Label == "help"), m.Kind == schema.Attribute && outer.Child(m.Label) != nil:
			g.dropped = append(g.dropped, path)
		default:
			made.data(g, t, path, m)
		}
		if m.Label != "" {
			made.members(g, t, path, m, old)
		}
	}
}

// data sorts out an attribute or untyped dataset that t adds.
func (made *madeClasses) data(g *generated, t *schema.Type, path string, m *schema.Member) {
	// hdmf has no Python type for a scalar unless the language names its dtype.
	isScalar := m.Shapes == nil || m.Shape == "()" && m.DType != "binary"
	pin, _ := dtype.Parse(m.Numpy)
	switch {
	case m.Kind == schema.Attribute && m.DType == "reference":
		made.need(g, t, m.Target)
		if !isScalar {
			g.refused = append(g.refused, path)
		}
	case !isScalar:
	case m.DType == "isodatetime" && m.Value == nil:
		g.refused = append(g.refused, path)
	case m.Kind != schema.Attribute && !hasPlainDType(m, &pin): // an attribute is always cached with one
		g.unmade = fmt.Sprintf("%q of %s has neither a shape nor a plain dtype; give it either in the schema", path, t.Name)
	case m.Shapes == nil && m.DType != "binary":
		g.scalars = append(g.scalars, path)
	}
}

// hasPlainDType reports whether the cached schema gives m, whose dtype_numpy is
// pin, a dtype that is neither a reference nor a compound.
func hasPlainDType(m *schema.Member, pin *dtype.Type) bool {
	if m.DType == "" {
		return m.Numpy != "" && !isNumPyOnly(pin.Kind) && !isHalf(pin) && pin.Kind != dtype.Opaque && pin.Kind != dtype.Struct
	}
	return m.DType != "reference" && m.DType != "compound" && !isHalf(pin)
}
