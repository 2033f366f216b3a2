package mapping

import (
	"slices"

	"github.com/hdmfgen/hdmfgen/internal/flatten"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/spec"
)

// element is the Go side of a dtype. The zero element is a dtype that only the
// file decides.
type element struct {
	expr *Expr
	kind dtype.Kind
	// size is the width of a number or of pinned bytes, and 0 for binary.
	size     int
	target   *spec.Type
	compound *Compound
}

// date is the kind of an isodatetime, which package dtype counts as text.
const date = dtype.Other + 1

func (e element) dynamic() bool { return e.expr == nil }
func (e element) binary() bool  { return e.kind == dtype.Opaque && e.size == 0 }

// elementOf maps a dtype. A compound in the result belongs to no struct yet.
func (m *Model) elementOf(d spec.DType, precision Precision) element {
	switch {
	case d.Name == "compound":
		return m.compoundOf(d, precision)
	case d.Name == "reference" && d.Region:
		return element{} // an object alone would lose the selection
	case d.Name == "reference":
		return m.objectOf(d.Target)
	case d.Name == "isodatetime" && !pinsTime(d.Numpy):
		return element{expr: named(Time, "Time"), kind: date}
	case d.Name == "binary" && (d.Numpy == "" || d.Numpy == "|V1"):
		return element{expr: byteType, kind: dtype.Opaque}
	case d.Numpy != "":
		t, _ := dtype.Parse(d.Numpy)
		return storedAs(t)
	}
	t, _ := dtype.FromName(d.Name)
	if t.Kind == dtype.Float && precision != Exact || (t.Kind == dtype.Int || t.Kind == dtype.Uint) && precision == Wide {
		t.Size = 8
	}
	return storedAs(t)
}

func pinsTime(typestr string) bool { return len(typestr) > 1 && typestr[1] == 'M' }

func storedAs(t dtype.Type) element {
	e := element{kind: t.Kind, size: t.Size}
	switch t.Kind {
	case dtype.Text, dtype.FixedBytes, dtype.FixedUnicode:
		return element{expr: builtin("string"), kind: dtype.Text}
	case dtype.Opaque:
		e.expr = bytesOf(t.Size)
	case dtype.Bool, dtype.Int, dtype.Uint, dtype.Float, dtype.Complex, dtype.Datetime, dtype.Timedelta:
		if g := t.GoType(); g.PkgPath() == "" {
			e.expr = builtin(g.Name())
		} else {
			e.expr = named(DType, g.Name())
		}
	}
	return e
}

// objectOf returns the element that is an object of type t, or any object.
func (m *Model) objectOf(t *spec.Type) element {
	if t == nil {
		return element{expr: named(HDMF, "Object"), kind: dtype.Reference}
	}
	return element{expr: &Expr{Decl: &m.structs[t].Interface}, kind: dtype.Reference, target: t}
}

func (m *Model) compoundOf(d spec.DType, precision Precision) element {
	c := new(Compound)
	for _, f := range d.Fields {
		e := m.elementOf(f.DType, precision)
		if e.dynamic() && f.DType.Name == "numeric" {
			e = storedAs(dtype.Type{Kind: dtype.Float, Size: 8})
		}
		if e.binary() {
			e = storedAs(dtype.Type{Kind: dtype.Opaque, Size: 1}) // a field has a pinned size
		}
		if e.dynamic() {
			return element{}
		}
		c.Fields = append(c.Fields, &CompoundField{Type: e.expr, Field: f, element: e})
	}
	return element{expr: &Expr{Decl: &c.Decl}, kind: dtype.Struct, compound: c}
}

// adopt makes s declare the compounds in e, which is the element at p.
func (s *Struct) adopt(e element, p place) {
	c := e.compound
	if c == nil || c.Package != nil {
		return
	}
	c.Package, c.Tag, c.Pos, c.words = s.Package, p.path, p.member.Pos, p.words
	s.Compounds = append(s.Compounds, c)
	for _, f := range c.Fields {
		inner := p
		inner.path, inner.words = p.path+"#"+f.Field.Name, append(slices.Clip(p.words), f.Field.Name)
		s.adopt(f.element, inner)
	}
}

// holds reports whether every value of other is also a value of e. With
// anyWidth set, numbers need only be of one family.
func (e element) holds(other element, anyWidth bool) bool {
	switch {
	case e.dynamic():
		return true
	case e.kind == dtype.Text && other.kind == date:
		return true
	case e.kind != other.kind:
		return false
	case e.kind == dtype.Reference:
		return e.target == nil || other.target.Is(e.target)
	case e.kind == dtype.Opaque:
		return e.size == other.size
	case e.kind == dtype.Struct:
		return e.compound.holds(other.compound)
	}
	return anyWidth || e.size >= other.size
}

// elements returns the elements of the fields by their names in the schema.
func (c *Compound) elements() map[string]element {
	fields := make(map[string]element, len(c.Fields))
	for _, f := range c.Fields {
		fields[f.Field.Name] = f.element
	}
	return fields
}

func (c *Compound) holds(other *Compound) bool {
	fields := c.elements()
	return len(c.Fields) == len(other.Fields) && !slices.ContainsFunc(other.Fields, func(f *CompoundField) bool {
		e, ok := fields[f.Field.Name]
		return !ok || !e.holds(f.element, false)
	})
}

// form is how a field holds its elements.
type form uint8

const (
	formScalar form = iota + 1
	formSlice
	formArray
	formDynamic
	formBytes
	formObject
	formSet
)

// holder is what a field can hold.
type holder struct {
	form    form
	element element
}

// holderOf returns what a field for member needs to hold. Untyped groups have
// no field and no holder.
func (m *Model) holderOf(member *spec.Member, precision Precision) holder {
	if member.Type != nil || member.Kind == spec.Link {
		return holder{formObject, m.objectOf(member.Type)}
	}
	return m.dataHolderOf(member, precision)
}

// dataHolderOf returns what a field for the data in member needs to hold.
func (m *Model) dataHolderOf(member *spec.Member, precision Precision) holder {
	e := m.elementOf(member.DType, precision)
	least, most := ranks(flatten.Shapes(member))
	switch {
	case e.dynamic():
		return holder{formDynamic, e}
	case e.binary() && (least <= 1 && most <= 1 || most == dtype.MaxRank+1):
		return holder{formBytes, e}
	case most == 0:
		return holder{formScalar, e}
	case least == 1 && most == 1 && member.Kind == spec.Attribute:
		return holder{formSlice, e}
	}
	return holder{formArray, e}
}

// ranks returns the least and the greatest rank among shapes. Nil, which
// allows any, gives a rank above the limit.
func ranks(shapes []spec.Shape) (least, most int) {
	if shapes == nil {
		return 0, dtype.MaxRank + 1
	}
	least = len(shapes[0].Lengths)
	for _, shape := range shapes {
		least, most = min(least, len(shape.Lengths)), max(most, len(shape.Lengths))
	}
	return least, most
}

// holds reports whether a field made for h serves a member that needs other.
func (h holder) holds(other holder) bool {
	switch {
	case h.form == formObject || other.form == formObject:
		return h.form == other.form && h.element.holds(other.element, false)
	case h.form == formDynamic:
		return true
	case h.form == formArray:
		// An array is only a view, and so can stand for wider data.
		return other.form != formBytes && h.element.holds(other.element, true)
	}
	return h.form == other.form && h.element.holds(other.element, false)
}

// expr returns the type of a field for member. A plain scalar is no pointer.
func (h holder) expr(member *spec.Member, plain bool) *Expr {
	e := h.element.expr
	switch h.form {
	case formDynamic:
		return anyArray
	case formBytes:
		if member.Kind == spec.Attribute {
			return sliceOf(e)
		}
		return blob
	case formSlice:
		return sliceOf(e)
	case formArray:
		return arrayOf(e)
	case formSet:
		return setOf(e)
	case formScalar:
		if !plain && h.element.kind != dtype.Reference {
			return pointerTo(e)
		}
	}
	return e
}

// Access returns the word that ends the names of the functions of package hdmfimpl
// which read and write the field, such as "Optional".
func (f *Field) Access() string {
	switch {
	case f.form == formSet:
		return "Set"
	case f.form == formDynamic:
		return "AnyArray"
	case f.form == formArray:
		return "Array"
	case f.Type == blob:
		return "Blob"
	case f.form == formSlice || f.form == formBytes:
		return "List"
	case f.element.kind == dtype.Reference:
		return "Object"
	case f.Type.Prefix == "*":
		return "Optional"
	}
	return "Value"
}
