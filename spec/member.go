package spec

import (
	"strconv"
	"strings"
)

// Kind says what a Member is in a file.
type Kind uint8

// The kinds of Member.
const (
	Group Kind = iota + 1
	Dataset
	Attribute
	Link
)

// String returns "group", "dataset", "attribute" or "link".
func (k Kind) String() string {
	if k < Group || k > Link {
		return "member"
	}
	return [...]string{"group", "dataset", "attribute", "link"}[k-Group]
}

func (k Kind) withArticle() string {
	if k == Attribute {
		return "an attribute"
	}
	return "a " + k.String()
}

// Member is the root of a type or something inside it, merged with whatever
// it redefines.
//
// A group or dataset whose Type is set is an include. It holds only what the
// including type and its ancestors say: DType, Shapes, Value and Default are
// zero unless they refine the included type, and Attributes and Children, at
// any depth below it, list only members that they add or change. Each of those
// is complete in itself. So the tree is finite even where types are recursive;
// [Member.Expand] gives the rest.
type Member struct {
	// Pos is the place of the last declaration.
	Pos  Position
	Kind Kind
	// Name is "" for a member known only by its Type. On a type's root it is
	// the name that the type fixes for its objects, if any.
	Name        string
	DefaultName string
	Doc         string
	// Type is the included type or a link's target, and nil on a type's root.
	// A nested definition is an include of the type that it defines.
	Type *Type
	// Quantity is {0, 1} for an attribute that is not required.
	Quantity Quantity
	DType    DType
	// Shapes are the allowed shapes. Nil allows any, and a Shape without
	// Lengths is a scalar.
	Shapes []Shape
	// ShapeStated is false where no declaration has dims or shape, so that
	// Shapes is the language's default.
	ShapeStated bool
	// Value is the fixed value and Default the default: nil, a bool, string,
	// int64, uint64 (above the range of int64) or float64, or a []any of
	// values. They fit DType, and dates are strings.
	Value, Default any
	// Attributes and Children (datasets, groups and links) are in schema
	// order, inherited ones first.
	Attributes, Children []*Member
	// DeclaredBy is the type that first declared the member, and ChangedBy the
	// last to redefine it or anything inside it. Below an include, DeclaredBy
	// is the included type (or its ancestor) for a member that is changed, and
	// the including type for one that is added.
	DeclaredBy, ChangedBy *Type

	layers []layer
}

// Attribute returns the attribute of that name, or nil. m may be nil.
func (m *Member) Attribute(name string) *Member {
	if m == nil {
		return nil
	}
	return named(m.Attributes, name)
}

// Child returns the dataset, group or link of that name, or nil. m may be nil.
func (m *Member) Child(name string) *Member {
	if m == nil {
		return nil
	}
	return named(m.Children, name)
}

func named(members []*Member, name string) *Member {
	for _, m := range members {
		if m.Name == name && name != "" {
			return m
		}
	}
	return nil
}

// Expand returns m with all that it takes from included types filled in: dtype,
// shapes, values and the full lists of Attributes and Children. Those members
// need expanding in their turn. If nothing is to be added it returns m itself.
func (m *Member) Expand() *Member {
	if m == nil || len(m.layers) == 0 {
		return m
	}
	return expand(m)
}

// last returns the declaration that has the last word on m.
func (m *Member) last() *decl { return m.layers[len(m.layers)-1].decl }

// isNewIn reports whether the definition of t adds m, which may be nil.
func (m *Member) isNewIn(t *Type) bool { return m != nil && m.DeclaredBy == t }

// Scalar reports whether a scalar is the only allowed shape.
func (m *Member) Scalar() bool { return len(m.Shapes) == 1 && len(m.Shapes[0].Lengths) == 0 }

// Any is a length or a count without a bound.
const Any = -1

// Quantity bounds how often a member occurs. Max may be Any.
type Quantity struct{ Min, Max int }

// String returns "?", "*", "+" or a count.
func (q Quantity) String() string {
	switch q {
	case Quantity{0, 1}:
		return "?"
	case Quantity{0, Any}:
		return "*"
	case Quantity{1, Any}:
		return "+"
	}
	return strconv.Itoa(q.Min)
}

// Shape is one allowed shape.
type Shape struct {
	// Lengths has a length, or Any, for each dimension.
	Lengths []int
	// Dims names the dimensions. It is nil or as long as Lengths.
	Dims []string
}

// String returns the lengths as in "(*,3)", and "()" for a scalar.
func (s Shape) String() string {
	parts := make([]string, len(s.Lengths))
	for i, n := range s.Lengths {
		parts[i] = "*"
		if n != Any {
			parts[i] = strconv.Itoa(n)
		}
	}
	return "(" + strings.Join(parts, ",") + ")"
}

// DType is the element type of a dataset, attribute or compound field.
type DType struct {
	// Name is one of int8 to int64, uint8 to uint64, float32, float64, numeric,
	// bool, text, ascii, isodatetime, binary, reference and compound, or "" if
	// no dtype is given.
	Name string
	// Spelling is the name as written, such as "int" or "utf8".
	Spelling string
	// Numpy is the canonical typestr from dtype_numpy, or "". A structured
	// dtype_numpy makes a compound whose Fields are pinned.
	Numpy string
	// Target is the type that a reference leads to, and Region marks a
	// reference to a part of it.
	Target *Type
	Region bool
	// Fields are the members of a compound, inherited ones first.
	Fields []Field
}

// IsZero reports whether neither dtype nor dtype_numpy is given.
func (d DType) IsZero() bool { return d.Name == "" && d.Numpy == "" }

// Field is one member of a compound.
type Field struct {
	Pos       Position
	Name, Doc string
	DType     DType
}
