package mapping

import (
	"slices"

	"github.com/hdmfgen/hdmfgen/internal/flatten"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/spec"
)

// Node is a type, or one of its members, along with its Go side.
type Node struct {
	Path string
	// Member has the dtype, shapes and values that it takes from an included type.
	Member *spec.Member
	// Field holds the member, and is nil for one that has no field.
	Field *Field
	// Stored is the type that bindings write, or nil if the data decides.
	Stored *dtype.Type
	// Members leaves out what an include takes unchanged from its type.
	Members []*Node
}

// Tree returns s with all its members, inherited ones included.
func (m *Model) Tree(s *Struct) *Node {
	return m.node(s, place{member: s.Type.Root, path: flatten.Self}, nil)
}

// node describes the member at p, which is inside outer.
func (m *Model) node(s *Struct, p place, outer *place) *Node {
	n := &Node{Path: p.path, Member: p.member.Expand(), Field: s.Field(p.path)}
	for _, in := range p.within {
		if n.Field == nil {
			n.Field = in.s.Field(in.path)
		}
	}
	if t := p.member.Type; n.Field == nil && t != nil {
		n.Field = s.Set(outer.path, t)
		for _, in := range outer.within {
			if n.Field == nil {
				n.Field = in.s.Set(in.path, t)
			}
		}
	}
	if t, ok := m.stored(n); ok {
		n.Stored = &t
	}
	if included := m.structs[p.member.Type]; included != nil {
		p.within = append(slices.Clip(p.within), inclusion{included, flatten.Self, included.Type.Root})
	}
	for _, member := range flatten.Members(p.member) {
		n.Members = append(n.Members, m.node(s, p.enter(member, nil), &p))
	}
	return n
}

func (m *Model) stored(n *Node) (dtype.Type, bool) {
	d := n.Member.DType
	if n.Field != nil && slices.Contains([]form{formScalar, formSlice, formArray}, n.Field.form) {
		// A field that is inherited may be wider than the member now asks.
		if e := n.Field.element; e.holds(m.elementOf(d, Exact), false) {
			return storedType(d, e)
		}
	}
	return storedType(d, m.elementOf(d, m.packages[n.Member.ChangedBy.Namespace].Precision))
}

// storedType returns the type that is written for a dtype held as e.
func storedType(d spec.DType, e element) (dtype.Type, bool) {
	switch {
	case e.binary():
		return dtype.Binary(), true
	case d.Name == "reference":
		return dtype.Type{Kind: dtype.Reference, Region: d.Region}, true
	case e.compound != nil:
		t := dtype.Type{Kind: dtype.Struct}
		elements := e.compound.elements()
		for _, f := range d.Fields {
			field, _ := storedType(f.DType, elements[f.Name])
			t.Fields = append(t.Fields, dtype.Field{Name: f.Name, Type: field})
		}
		return t, true
	case d.Numpy != "":
		t, err := dtype.Parse(d.Numpy)
		return t, err == nil
	case e.kind == dtype.Int || e.kind == dtype.Uint || e.kind == dtype.Float:
		return dtype.Type{Kind: e.kind, Size: e.size}, true
	}
	return dtype.FromName(d.Name)
}
