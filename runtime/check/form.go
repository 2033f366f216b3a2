package check

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// form is the stored type and shape of a dataset or an attribute.
type form struct {
	typ       *dtype.Type
	shape     []int
	null      bool
	widthless bool // numbers from JSON that no declared type holds exactly
}

// form checks f against m, and reports whether its elements are of a type that
// m's rules on values apply to.
func (c *Checker) form(at Place, f form, m *schema.Member) bool {
	if f.null {
		c.report(at, Shape, at.Attr != "" && m.Min == 0, "has HDF5's null dataspace, which hdmf cannot read; an empty array has shape (0)")
		return false
	}
	// Writers give an empty array whatever type comes to hand.
	ok := slices.Contains(f.shape, 0) || c.elementType(at, "", f, &m.Rule)
	switch {
	case m.Shapes == nil || shapeIn(m.Shapes, f.shape):
	case m.DType == "binary" && (!ok || c.blobShapeFits(f, m)):
	case at.Attr == "" && len(f.shape) == 1 && f.shape[0] == 1 && shapeIn(m.Shapes, nil):
		// hdmf unwraps a dataset of one element, though not an attribute.
	default:
		allowed := make([]string, len(m.Shapes))
		for i, shape := range m.Shapes {
			allowed[i] = schema.ShapeText(shape)
		}
		c.Fault(at, Shape, "has shape %s, but the schema allows %s", schema.ShapeText(f.shape), strings.Join(allowed, " or "))
	}
	return ok
}

// shapeIn reports whether shape is allowed. A stream's length, -1, fits any.
func shapeIn(allowed [][]int, shape []int) bool {
	for _, lengths := range allowed {
		if slices.EqualFunc(lengths, shape, func(want, got int) bool { return want == schema.Any || got == want || got == -1 }) {
			return true
		}
	}
	return false
}

// blobShapeFits allows for bytes being either elements or a dimension.
func (c *Checker) blobShapeFits(f form, m *schema.Member) bool {
	size, rank := f.typ.ItemSize(), len(f.shape)
	if pin, ok := c.pin(m.Numpy); ok && pin.Size > 1 {
		return size == 1 && rank > 0 && shapeIn(m.Shapes, f.shape[:rank-1])
	}
	if rank == 0 {
		return shapeIn(m.Shapes, []int{cmp.Or(size, -1)})
	}
	return rank == 1 && (size == 1 || f.shape[0] <= 1) && shapeIn(m.Shapes, nil)
}

// elementType reports whether f's type is one that rule allows. field names
// the part of a compound that f is, if any.
func (c *Checker) elementType(at Place, field string, f form, rule *schema.Rule) bool {
	if rule.DType == "compound" && f.typ.Kind == dtype.Struct {
		return c.fields(at, f, rule)
	}
	if !satisfies(f, rule.DType) {
		want := rule.DType
		if least, ok := dtype.FromName(want); ok && isNumber(least.Kind) && least.Size < 8 {
			want += " or wider"
		}
		c.Fault(at, DType, "%sholds %s, but the schema wants %s", subject(field), f.held(), want)
		return false
	}
	if pin, ok := c.pin(rule.Numpy); ok && !matchesPin(f, pin) {
		c.Fault(at, DTypeNumpy, "%sholds %s, but the schema pins %s (%s)", subject(field), f.held(), rule.Numpy, pin.String())
		return false
	}
	return true
}

// held names f's elements in a message.
func (f form) held() string {
	if f.widthless {
		return "a number that does not fit"
	}
	return f.typ.String()
}

func subject(field string) string {
	if field == "" {
		return ""
	}
	return "field " + strconv.Quote(field) + " "
}

func (c *Checker) fields(at Place, f form, rule *schema.Rule) bool {
	ok := true
	for i := range rule.Fields {
		want := &rule.Fields[i]
		j := fieldIndex(f.typ, rule, i)
		if j < 0 {
			c.Fault(at, DType, "the compound lacks the field %q", want.Path)
			ok = false
			continue
		}
		stored := &f.typ.Fields[j]
		if stored.Name != want.Path {
			c.Warn(at, DType, "field %d is named %q, but the schema calls it %q", i, stored.Name, want.Path)
		}
		ok = c.elementType(at, want.Path, form{typ: &stored.Type}, want) && ok
	}
	if ok && len(f.typ.Fields) > len(rule.Fields) {
		c.Warn(at, Unknown, "the compound has %d fields, and the schema knows %d", len(f.typ.Fields), len(rule.Fields))
	}
	return ok
}

// fieldIndex finds field i of rule in t: by name, or else by position as hdmf
// does. It returns -1 if there is none.
func fieldIndex(t *dtype.Type, rule *schema.Rule, i int) int {
	for j := range t.Fields {
		if t.Fields[j].Name == rule.Fields[i].Path {
			return j
		}
	}
	if i >= len(t.Fields) || slices.ContainsFunc(rule.Fields, func(r schema.Rule) bool { return r.Path == t.Fields[i].Name }) {
		return -1
	}
	return i
}

func satisfies(f form, schemaDType string) bool {
	switch schemaDType {
	case "":
		return true
	case "reference":
		return f.typ.Kind == dtype.Reference
	case "compound":
		return false
	case "binary":
		return isBytes(f.typ)
	}
	return f.typ.Satisfies(schemaDType)
}

// isBytes reports whether t is one of the forms in which writers store binary.
func isBytes(t *dtype.Type) bool {
	switch t.Kind {
	case dtype.Sequence, dtype.Array:
		return isBytes(t.Elem)
	case dtype.Struct:
		return len(t.Fields) == 1 && t.Fields[0].Type.Kind == dtype.Opaque
	}
	return t.Kind == dtype.Opaque || t.Kind == dtype.Uint && t.Size == 1
}

func isInteger(k dtype.Kind) bool { return k == dtype.Int || k == dtype.Uint }
func isNumber(k dtype.Kind) bool  { return isInteger(k) || k == dtype.Float }

func (c *Checker) pin(typestr string) (dtype.Type, bool) {
	if typestr == "" {
		return dtype.Type{}, false
	}
	t, ok := c.pins[typestr]
	if !ok {
		t, _ = dtype.Parse(typestr) // the schema's own check refuses a wrong one
		c.pins[typestr] = t
	}
	return t, t.Kind != dtype.Invalid
}

func matchesPin(f form, pin dtype.Type) bool {
	t := f.typ
	switch {
	case pin.Kind.IsString():
		// A backend stores what kind of string it has, so lengths are checked.
		return t.Kind.IsString()
	case f.widthless:
		// A decimal such as 0.1 stands for the nearest float of any width.
		return t.Kind == dtype.Float && (pin.Kind == dtype.Float || pin.Kind == dtype.Complex)
	case pin.Kind == dtype.Opaque:
		size := t.ItemSize()
		return isBytes(t) && (size == pin.Size || pin.Size == 1 && len(f.shape) == 0 ||
			size == 1 && len(f.shape) > 0 && f.shape[len(f.shape)-1] == pin.Size)
	}
	return t.Kind == pin.Kind && t.Size == pin.Size && t.BigEndian == pin.BigEndian && t.Unit == pin.Unit
}
