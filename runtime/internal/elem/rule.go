package elem

import (
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// TypeUnder returns the type that rule asks for elements of type t to be stored
// in, with binary for raw bytes. A type that cannot be made to fit is left as it
// is, for the check to report.
func TypeUnder(t dtype.Type, rule *schema.Rule, binary dtype.Type) dtype.Type {
	switch {
	case t.Kind == dtype.Struct:
		return mapFields(t, rule, func(i int, r *schema.Rule) dtype.Type { return TypeUnder(t.Fields[i].Type, r, binary) })
	case t.Kind == dtype.Array:
		t.Elem = new(TypeUnder(*t.Elem, rule, binary))
	case rule.Numpy != "":
		if pinned, err := dtype.Parse(rule.Numpy); err == nil && Convertible(t, pinned) {
			if rule.DType == "binary" && pinned.Size == 1 {
				return binary
			}
			return pinned
		}
	case t.Kind == dtype.Text:
		t.UTF8 = t.UTF8 && rule.DType != "ascii" && rule.DType != "isodatetime"
	case rule.DType == "binary" && IsByte(t):
		return binary
	default:
		if least, ok := dtype.FromName(rule.DType); ok && least.Kind == t.Kind && least.Size > t.Size {
			return least
		}
	}
	return t
}

// Narrowed returns t, the type of d, with float32 wherever rule declares that
// and every value survives it.
func Narrowed(d driver.Data, t dtype.Type, rule *schema.Rule) dtype.Type {
	if t.Kind == dtype.Struct && d.Len(t) > 0 {
		return mapFields(t, rule, func(i int, r *schema.Rule) dtype.Type { return Narrowed(d.Field(t, i), t.Fields[i].Type, r) })
	}
	single := dtype.Type{Kind: dtype.Float, Size: 4}
	if t.Kind == dtype.Float && rule.DType == "float32" && rule.Numpy == "" {
		if _, err := Recode(d, t, single, false); err == nil {
			return single
		}
	}
	return t
}

// Widened returns the stored type t, made as wide as the type of Go's values
// wherever that is wider and rule does not pin it.
func Widened(t, values dtype.Type, rule *schema.Rule) dtype.Type {
	switch {
	case t.Kind == dtype.Struct:
		return mapFields(t, rule, func(i int, r *schema.Rule) dtype.Type {
			if at := fieldIndex(values, t.Fields[i].Name); at >= 0 {
				return Widened(t.Fields[i].Type, values.Fields[at].Type, r)
			}
			return t.Fields[i].Type
		})
	case rule.Numpy != "" || t.Labels != nil:
	case t.Kind == values.Kind && t.Size < values.Size && isNumber(t), t.Kind.IsString() && t.Kind != dtype.Text && values.Kind == dtype.Text:
		return TypeUnder(values, rule, t)
	}
	return t
}

// mapFields returns the compound t with the types that f gives to its fields.
func mapFields(t dtype.Type, rule *schema.Rule, f func(i int, rule *schema.Rule) dtype.Type) dtype.Type {
	t.Fields = slices.Clone(t.Fields)
	for i, field := range t.Fields {
		t.Fields[i].Type = f(i, fieldRule(rule, field.Name))
	}
	return t
}

// fieldRule returns what the rule of a compound says of one field, if anything.
func fieldRule(rule *schema.Rule, name string) *schema.Rule {
	if at := slices.IndexFunc(rule.Fields, func(r schema.Rule) bool { return r.Path == name }); at >= 0 {
		return &rule.Fields[at]
	}
	return new(schema.Rule)
}
