package elem

import (
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// TypeUnder returns the type that rule asks for elements of type t to be stored
// in, with binary for raw bytes. A type that cannot be made to fit is left as it
// is, for the check to report.
func TypeUnder(t dtype.Type, rule *schema.Rule, binary dtype.Type) dtype.Type {
	switch {
	case t.Kind == dtype.Struct:
		t.Fields = slices.Clone(t.Fields)
		for i, f := range t.Fields {
			if at := slices.IndexFunc(rule.Fields, func(r schema.Rule) bool { return r.Path == f.Name }); at >= 0 {
				t.Fields[i].Type = TypeUnder(f.Type, &rule.Fields[at], binary)
			}
		}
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
