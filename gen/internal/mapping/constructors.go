package mapping

import (
	"cmp"
	"go/doc"
	"go/token"
	"slices"
	"strings"
	"unicode"

	"github.com/hdmfgen/hdmfgen/internal/flatten"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/spec"
)

// Constructor is the function that makes a Struct from its required members.
type Constructor struct {
	Name   string
	Params []*Param
}

// Param is a parameter of a Constructor.
type Param struct {
	Name string
	Type *Expr
	// Field takes the argument, and Selector leads to it from the struct.
	Field    *Field
	Selector []string
	// Member is what the argument stands for. In a set it is an unnamed member.
	Member *spec.Member
	// ByAddress is set where Field is a pointer, since an ancestor need not have the member.
	ByAddress bool
	// Key names a further parameter, before this one, that is the name of the object in
	// a set. It is "" for any other field, and where the type has a default name.
	Key string
}

// constructorSuffix ends the name of a constructor whose usual one is taken.
const constructorSuffix = "Object"

// Signature returns the parameters as code in package p spells them.
func (c *Constructor) Signature(p *Package) string {
	var params []string
	for _, param := range c.Params {
		if param.Key != "" {
			params = append(params, param.Key+" string")
		}
		params = append(params, param.Name+" "+param.Type.In(p))
	}
	return "(" + strings.Join(params, ", ") + ")"
}

// mapConstructors needs every other name of the package, which all come first.
func (m *Model) mapConstructors(p *Package) {
	var claims []*claim
	for _, s := range p.Structs {
		s.Constructor = &Constructor{Params: m.paramsOf(s)}
		s.nameParams()
		claims = append(claims, &claim{
			name: &s.Constructor.Name, wish: "New" + s.Name, suffix: constructorSuffix, key: s.Type.Name + "()", pos: s.Type.Pos,
		})
	}
	m.settle(p, p.names, claims)
}

// paramsOf returns the parameters for s, without names. Their order does not depend on
// that of the schema, where a member that moved would swap two arguments unnoticed.
func (m *Model) paramsOf(s *Struct) (params []*Param) {
	var visit func(path string, member *spec.Member)
	visit = func(path string, member *spec.Member) {
		for _, inner := range flatten.Members(member) {
			at := flatten.Join(path, inner)
			var p *Param
			if inner.Name == "" {
				p = m.entryParam(s.Set(path, inner.Type), inner)
			} else {
				p = m.fieldParam(s.Field(at), inner)
			}
			if p != nil && (path != flatten.Self || !m.comesWithRows(s, inner)) {
				params = append(params, p)
			}
			if inner.Name != "" && inner.Quantity.Min > 0 {
				visit(at, inner)
			}
		}
	}
	root := *s.Type.Root
	root.Quantity.Min = 1
	if values := m.fieldParam(s.Field(flatten.Self), &root); values != nil {
		params = append(params, values)
	}
	visit(flatten.Self, &root)

	slices.SortFunc(params, func(a, b *Param) int {
		return cmp.Or(a.Field.Owner.generation()-b.Field.Owner.generation(), cmp.Compare(a.sortKey(), b.sortKey()))
	})
	return params
}

// generation counts the ancestors of s.
func (s *Struct) generation() int {
	if s.Parent == nil {
		return 0
	}
	return s.Parent.generation() + 1
}

// sortKey puts the values of a dataset first, then named members by name, and then sets.
func (p *Param) sortKey() string {
	if p.Field.form == formSet {
		return "2" + p.Field.Tag + flatten.Join(flatten.Self, p.Member)
	}
	return "1" + strings.ToLower(strings.Join(p.Field.words, " ")) + "\x00" + p.Field.Tag
}

// fieldParam returns the parameter for a member whose container is required, or nil
// if it needs none. f may be nil.
func (m *Model) fieldParam(f *Field, member *spec.Member) *Param {
	if f == nil || member.Value != nil {
		return nil
	}
	needed := member.Quantity.Min > 0 && member.Default == nil
	// A plain scalar is stored even if it is zero, except that a default stands in for text.
	if f.Access() == "Value" && f.element.kind != date && (member.Default == nil || f.element.kind != dtype.Text) {
		needed = true
	}
	switch {
	case !needed:
		return nil
	case f.form == formObject:
		return &Param{Field: f, Member: member, Type: m.objectOf(member.Type).expr}
	case f.Access() == "Optional":
		return &Param{Field: f, Member: member, Type: f.Type.Of, ByAddress: true}
	}
	return &Param{Field: f, Member: member, Type: f.Type}
}

// entryParam returns the parameter for the first object of an unnamed member, or nil
// if it needs none. set may be nil.
func (m *Model) entryParam(set *Field, member *spec.Member) *Param {
	if set == nil || member.Quantity.Min == 0 {
		return nil
	}
	return &Param{Field: set, Member: member, Type: m.objectOf(member.Type).expr}
}

// comesWithRows reports whether s is a table, and package table makes its member.
func (m *Model) comesWithRows(s *Struct, member *spec.Member) bool {
	table := flatten.TableOf(s.Type)
	switch {
	case table == nil:
		return false
	case member.Kind == spec.Attribute:
		return member.Name == "colnames" || member.Name == "categories"
	case member.Kind != spec.Dataset:
		return false
	case member.Name == "id" || table.IsIndex(member.Type) || isEnumerated(member):
		return true
	}
	// Only the caller knows what else a column requires, such as the table of a region.
	return table.IsColumn(member.Type) && !slices.ContainsFunc(m.paramsOf(m.structs[member.Type]), func(p *Param) bool {
		return p.Field.Tag != flatten.Self && p.Field.Tag != "@description"
	})
}

// nameParams keeps clear of the names that the constructor's body uses.
func (s *Struct) nameParams() {
	names := newScope(nil, "x", "init", s.Name)
	if s.Row != nil {
		names.take(s.Row.Name, Table.Name, Table.Name+"1") // the second where a namespace has the first
	}
	take := func(name string) string {
		if token.IsKeyword(name) || doc.IsPredeclared(name) || names.has(name) {
			name += "Value"
		}
		for names.has(name) {
			name += "_"
		}
		names.take(name)
		return name
	}
	for _, p := range s.Constructor.Params {
		p.Selector = s.Selector(p.Field.Owner, p.Field.Name)
		if p.Field.form != formSet {
			p.Name = take(unexported(p.Field.Name))
			continue
		}
		name := unexported(camel(p.Member.Type.Name))
		p.Name = take(name)
		if p.Member.Kind == spec.Link || p.Member.Type.Root.Name+p.Member.Type.Root.DefaultName == "" {
			p.Key = take(name + "Name")
		}
	}
}

// unexported puts the first word of a Go name in lower case: NWBVersion is nwbVersion.
func unexported(name string) string {
	letters := []rune(name)
	for end := len(letters); end > 1; end-- {
		word := string(letters[:end])
		if initialisms[strings.ToLower(word)] == word && (end == len(letters) || !unicode.IsLower(letters[end])) {
			return strings.ToLower(word) + string(letters[end:])
		}
	}
	return string(unicode.ToLower(letters[0])) + string(letters[1:])
}
