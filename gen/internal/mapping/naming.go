package mapping

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/internal/flatten"
)

// The names of fields that have no path to be named after.
const (
	itemsName  = "Items"
	valuesName = "Values"
)

// nameAll names every type, field and method.
func (m *Model) nameAll(chosen map[string]string) error {
	m.renames = &renames{names: chosen, used: map[string]bool{}}
	for _, p := range m.Packages {
		m.nameTypes(p)
		m.nameHelpers(p)
		for _, s := range sortedStructs(p) {
			m.nameMembers(s)
		}
		m.mapConstructors(p)
		for _, s := range p.Structs {
			s.inheritMethods()
			m.warnOfMisfits(s)
		}
	}
	return errors.Join(m.renames.errs...)
}

// CheckRenames fails if a rename of the first model applied to nothing in any of them.
func CheckRenames(models ...*Model) error {
	var errs []error
	for _, key := range slices.Sorted(maps.Keys(models[0].renames.names)) {
		if !slices.ContainsFunc(models, func(m *Model) bool { return m.renames.used[key] }) {
			errs = append(errs, fmt.Errorf("cannot rename %s: the schema declares no such type or field; "+
				"write Type, Type/group/dataset or Type/dataset@attribute, with the type that declares it", key))
		}
	}
	return errors.Join(errs...)
}

// Key returns how renames and messages refer to the member of s at path.
func (s *Struct) Key(path string) string {
	if strings.HasPrefix(path, "@") {
		return s.Type.Name + path
	}
	return s.Type.Name + "/" + path
}

func (m *Model) nameTypes(p *Package) {
	p.names = newScope(nil, "Namespace")
	var claims []*claim
	for _, s := range p.Structs {
		wish := camel(s.Type.Name)
		claims = append(claims, &claim{
			name: &s.Name, wish: wish, suffix: "Type", usual: wish == s.Type.Name, key: s.Type.Name, pos: s.Type.Pos,
			prefixes: []string{"Any", "As"}, reserved: s.inheritsMethod,
		})
	}
	m.settle(p, p.names, claims)
	for _, s := range p.Structs {
		s.Interface.Name = "Any" + s.Name
	}
}

// inheritsMethod reports whether name is the As method of an ancestor. As the
// name of s it would clash with that method in a subtype, which embeds s.
func (s *Struct) inheritsMethod(name string) bool {
	for a := s.Parent; a != nil; a = a.Parent {
		if a.As == name {
			return true
		}
	}
	return false
}

// nameHelpers names the rows and compounds, which give way to the schema's types.
func (m *Model) nameHelpers(p *Package) {
	var claims []*claim
	for _, s := range p.Structs {
		if s.Row != nil {
			claims = append(claims, &claim{
				name: &s.Row.Name, wish: s.Name + "Row", suffix: "Type", key: s.Type.Name + "#row", pos: s.Type.Pos,
			})
		}
		for _, c := range s.Compounds {
			claims = append(claims, &claim{
				name: &c.Name, wish: camel(slices.Concat([]string{s.Name}, c.words, []string{"Elem"})...), suffix: "Type",
				depth: depth(c.Tag), usual: snakeCase(c.words...), key: s.Key(c.Tag) + "#", pos: c.Pos,
			})
			m.nameCompoundFields(s, c)
		}
	}
	m.settle(p, p.names, claims)
}

func (m *Model) nameCompoundFields(s *Struct, c *Compound) {
	var claims []*claim
	for _, f := range c.Fields {
		claims = append(claims, &claim{
			name: &f.Name, wish: camel(f.Field.Name), suffix: "Field", usual: snakeCase(f.Field.Name),
			key: s.Key(c.Tag) + "#" + f.Field.Name, pos: f.Field.Pos,
		})
	}
	m.settle(s.Package, newScope(nil), claims)
}

// depth ranks paths for a clash. An attribute is deeper than a child of the same object.
func depth(path string) int {
	object, _, isAttribute := strings.Cut(strings.TrimSuffix(path, "/*"), "@")
	n := 0
	if object != "" && object != flatten.Self && object != "*" {
		n = 2 * (strings.Count(object, "/") + 1)
	}
	if isAttribute {
		n += 3
	}
	return n
}

// nameMembers names the fields and methods of s, after those of its ancestors.
func (m *Model) nameMembers(s *Struct) {
	if s.names != nil {
		return
	}
	s.names = newScope(nil, "Base")
	if s.Parent != nil {
		m.nameMembers(s.Parent)
		s.names = newScope(s.Parent.names, s.Parent.Name)
	}
	if s.Row != nil && s.Row.Parent != nil {
		s.names.take(s.Row.Parent.Name)
	} else if s.Row != nil {
		s.names.take("Region")
	}
	s.nameAs()
	m.nameGetters(s)
	m.nameFields(s)
	m.nameColumns(s)
}

// nameAs names the method of AnyT. Where an ancestor from another package has
// the same name as s, it also holds the name of the namespace.
func (s *Struct) nameAs() {
	if s.As = "As" + s.Name; s.names.has(s.As) {
		s.As = "As" + camel(s.Type.Namespace.Name) + s.Name
		for s.names.has(s.As) || s.Package.names.has(s.As) {
			s.As += "_"
		}
	}
	s.names.take(s.As)
}

func (m *Model) nameGetters(s *Struct) {
	var claims []*claim
	for _, g := range s.Getters {
		g.Selector = s.Selector(g.Field.Owner, g.Field.Name)
		suffix := "Array"
		if g.Elem == nil {
			suffix = "Blob"
		}
		if old := s.Parent.getter(g.Field.Tag); old != nil && old.Field == g.Field && (old.Elem == nil) == (g.Elem == nil) {
			g.Name = old.Name
			continue
		}
		claims = append(claims, &claim{
			name: &g.Name, wish: g.Field.Name + suffix, suffix: "View", key: s.Key(g.Field.Tag) + "()", pos: g.Member.Pos,
		})
	}
	m.settle(s.Package, s.names, claims)
}

func (m *Model) nameFields(s *Struct) {
	reserved := map[string]bool{itemsName: true, valuesName: true}
	if s.Row != nil {
		for _, c := range s.Row.Columns {
			reserved[camel(c.Field.words...)+"Column"] = true
		}
	}
	var claims []*claim
	for _, f := range s.Fields {
		c := &claim{
			name: &f.Name, wish: camel(f.words...), suffix: camel(f.Member.Kind.String()),
			depth: depth(f.Tag), usual: snakeCase(f.words...), key: f.key(), pos: f.Member.Pos,
		}
		switch {
		case f.Tag == flatten.Self:
			c.wish = valuesName
		case f.Tag != "*":
			c.reserved = func(name string) bool { return reserved[name] }
		}
		claims = append(claims, c)
	}
	m.settle(s.Package, s.names, claims)
}

// warnOfMisfits reports the members that an existing field cannot hold.
func (m *Model) warnOfMisfits(s *Struct) {
	for _, p := range s.refinedData {
		included := m.structs[p.member.Type]
		if values := included.Field(flatten.Self); !values.holds(m.dataHolderOf(p.member.Expand(), Exact)) {
			m.warn(s.Package, p.member.Pos, ruleNoField, "define a subtype of "+included.Type.Name+" with this dtype and shape, and include that",
				"%s does not fit %s.%s, of type %s, so Go cannot hold its data",
				s.Key(p.path), included.Name, values.Name, values.Type.In(s.Package))
		}
	}
	for _, f := range s.Fields {
		if old := f.Replaces; old != nil {
			m.warn(s.Package, f.Member.Pos, ruleOwnField, "code that sees only the "+old.Owner.Name+" will not find it",
				"%s does not fit %s.%s, of type %s, so it gets the field %s",
				s.Key(f.Tag), old.Owner.Name, old.Name, old.Type.In(s.Package), f.Name)
		}
	}
}

// key is the rename key of f. That of a set names its type, if it has one.
func (f *Field) key() string {
	if t := f.element.target; f.form == formSet && t != nil && len(f.Owner.sets(f.groupPath())) > 1 {
		return f.Owner.Key(f.Tag) + t.String()
	}
	return f.Owner.Key(f.Tag)
}

// groupPath returns the path of the group that a set lists.
func (f *Field) groupPath() string {
	if f.Tag == "*" {
		return flatten.Self
	}
	return strings.TrimSuffix(f.Tag, "/*")
}

func (m *Model) nameColumns(s *Struct) {
	if s.Row == nil {
		return
	}
	var claims []*claim
	for _, c := range s.Row.Columns {
		if old := s.Row.Parent.column(c.Member.Name); old != nil {
			c.Method = old.Method
			continue
		}
		claims = append(claims, &claim{
			name: &c.Method, wish: c.Field.Name + "Column", suffix: "View", key: s.Key(c.Field.Tag) + "()", pos: c.Member.Pos,
		})
	}
	m.settle(s.Package, s.names, claims)
}
