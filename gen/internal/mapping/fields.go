package mapping

import (
	"slices"

	"github.com/hdmfgen/hdmfgen/internal/flatten"
	"github.com/hdmfgen/hdmfgen/spec"
)

// place is a member as reached from the root of a type.
type place struct {
	member *spec.Member
	// old is what member redefines in the parent type, or nil.
	old  *spec.Member
	path string
	// words are the names along the path.
	words []string
	// required is set if the member and everything on its path are required.
	required bool
	// within lists the included objects that the member is inside, or is.
	within []inclusion
}

// inclusion is a place as seen from an included type.
type inclusion struct {
	s    *Struct
	path string
	// member is what the included type has at path, or nil.
	member *spec.Member
}

// enter returns the place of a member directly inside p.
func (p place) enter(member, old *spec.Member) place {
	inner := place{
		member: member, old: old, path: flatten.Join(p.path, member),
		words:    append(slices.Clip(p.words), member.Name),
		required: p.required && member.Quantity.Min > 0,
	}
	for _, in := range p.within {
		theirs := in.member.Child(member.Name)
		if member.Kind == spec.Attribute {
			theirs = in.member.Attribute(member.Name)
		}
		inner.within = append(inner.within, inclusion{in.s, flatten.Join(in.path, member), theirs})
	}
	return inner
}

// mapOwn finds the fields of s, except for those below includes. They need
// the fields of the included type, which may be s itself or a subtype.
func (m *Model) mapOwn(s *Struct) {
	if s.byTag != nil {
		return
	}
	s.byTag, s.getters = map[string][]*Field{}, map[string]*Getter{}
	root := place{member: s.Type.Root, path: flatten.Self, required: true}
	if s.Parent != nil {
		m.mapOwn(s.Parent)
		root.old = s.Parent.Type.Root
	}
	if root.member.Kind == spec.Dataset {
		m.mapMember(s, root)
	}
	m.mapContents(s, root)
}

// mapIncluded finds all fields of s.
func (m *Model) mapIncluded(s *Struct) {
	if s == nil || s.mapped {
		return
	}
	s.mapped = true
	m.mapOwn(s)
	m.mapIncluded(s.Parent)
	// Mapping one include can turn up further ones inside it.
	for i := 0; i < len(s.included); i++ {
		p := s.included[i]
		included := m.structs[p.member.Type]
		m.mapIncluded(included)
		p.within = append(slices.Clip(p.within), inclusion{included, flatten.Self, included.Type.Root})
		m.mapContents(s, p)
	}
	s.sortFields()
}

// sortFields puts the fields in schema order.
func (s *Struct) sortFields() {
	order := map[*spec.Member]int{}
	var number func(*spec.Member)
	number = func(m *spec.Member) {
		order[m] = len(order)
		for _, inner := range flatten.Members(m) {
			number(inner)
		}
	}
	number(s.Type.Root)
	rank := func(f *Field) int {
		if f.Holds != nil {
			return order[f.Holds[0]]
		}
		return order[f.Member]
	}
	slices.SortStableFunc(s.Fields, func(a, b *Field) int { return rank(a) - rank(b) })
}

// mapContents maps what is inside the member at p.
func (m *Model) mapContents(s *Struct, p place) {
	var unnamed []place
	for member, old := range flatten.Changes(p.member, p.old) {
		switch inner := p.enter(member, old); {
		case member.Name == "":
			unnamed = append(unnamed, inner)
		case p.gainsColumn(member):
			s.refine(inner) // the table's own set holds it, where package table looks
		case member.Type == nil && member.Kind == spec.Group:
			s.refine(inner)
			m.mapContents(s, inner)
		case member.Type == nil:
			m.mapMember(s, inner)
			m.mapContents(s, inner)
		default:
			m.mapMember(s, inner)
			if len(member.Attributes)+len(member.Children) > 0 {
				s.included = append(s.included, inner)
			}
			if member.Kind == spec.Dataset && (member.ShapeStated || !member.DType.IsZero()) {
				s.refinedData = append(s.refinedData, inner)
			}
		}
	}
	m.mapSets(s, p, unnamed)
}

// gainsColumn reports whether p includes a table and column is one of its columns.
func (p place) gainsColumn(column *spec.Member) bool {
	table := flatten.TableOf(p.member.Type)
	return column.Kind == spec.Dataset && (table.IsColumn(column.Type) || table.IsIndex(column.Type))
}

// mapMember gives the member at p a field, unless an existing one holds it.
func (m *Model) mapMember(s *Struct, p place) {
	existing := s.Parent.Field(p.path)
	for _, in := range p.within {
		if existing == nil {
			existing = in.s.Field(in.path)
		}
	}
	if existing != nil && existing.holds(m.holderOf(p.member, Exact)) {
		s.refine(p)
		if existing.form == formDynamic && existing == s.Parent.Field(p.path) {
			m.addGetter(s, p, existing)
		}
		return
	}
	h := m.holderOf(p.member, s.Package.Precision)
	s.adopt(h.element, p)
	s.add(&Field{
		Tag: p.path, Type: h.expr(p.member, p.required || p.member.Value != nil), Member: p.member,
		Required: p.required, Replaces: existing, holder: h, words: p.words,
	})
}

func (s *Struct) add(f *Field) {
	f.Owner = s
	s.Fields, s.byTag[f.Tag] = append(s.Fields, f), append(s.byTag[f.Tag], f)
}

// refine notes that s constrains a member for which it has no field of its own.
func (s *Struct) refine(p place) {
	old := p.old
	for _, in := range p.within {
		if old == nil {
			old = in.member
		}
	}
	if old != nil || p.member.Type != nil {
		s.Refinements = append(s.Refinements, Refinement{p.path, p.member, old})
	}
}

// addGetter gives a typed view of a dynamic field whose dtype s narrows.
func (m *Model) addGetter(s *Struct, p place, f *Field) {
	h := m.holderOf(p.member, s.Package.Precision)
	if h.form == formDynamic {
		return
	}
	if g := s.Parent.getter(p.path); g != nil && g.element.holds(m.elementOf(p.member.DType, Exact), false) {
		return
	}
	s.adopt(h.element, p)
	g := &Getter{Field: f, Member: p.member, element: h.element}
	if h.form != formBytes {
		g.Elem = h.element.expr
	}
	// Binary that may have several ranks, as in a TimeSeries, is most often one blob.
	if least, _ := ranks(flatten.Shapes(p.member)); h.form == formArray && h.element.binary() && least <= 1 {
		s.Getters = append(s.Getters, &Getter{Field: f, Member: p.member, element: h.element})
	}
	s.Getters, s.getters[p.path] = append(s.Getters, g), g
}

// getter returns the most derived getter for the member at path, or nil.
func (s *Struct) getter(path string) *Getter {
	for ; s != nil; s = s.Parent {
		if g := s.getters[path]; g != nil {
			return g
		}
	}
	return nil
}
