// Package flatten turns a resolved schema into the flat rules of package
// hdmfimpl. Generated code holds these very rules, so a file is judged alike
// with bindings and without.
package flatten

import (
	"math"
	"reflect"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/schema"
	"github.com/hdmfgen/hdmfgen/spec"
)

// Namespaces returns every namespace of s, each after those it imports. Their
// types have no New, and they have no Cache.
func Namespaces(s *spec.Schema) []*schema.Namespace {
	out := make([]*schema.Namespace, len(s.Namespaces))
	done := make(map[*spec.Namespace]*schema.Namespace, len(out))
	for i, ns := range s.Namespaces {
		flat := &schema.Namespace{Name: ns.Name, Version: ns.Version, TypeKey: ns.TypeKey}
		for _, imported := range ns.Imports {
			flat.Imports = append(flat.Imports, done[imported])
		}
		for _, t := range ns.Types {
			flat.Types = append(flat.Types, &schema.Type{Name: t.Name, Parent: qualified(t.Parent), Rules: Rules(t)})
		}
		out[i], done[ns] = schema.Define(flat), flat
	}
	return out
}

// Rules returns the rule for an object of type t, and one for each member that
// t adds or changes.
func Rules(t *spec.Type) []schema.Rule {
	rules := []schema.Rule{rootRule(t)}
	var inherited *spec.Member
	if t.Parent != nil {
		inherited = t.Parent.Root
	}
	return appendRules(rules, Self, t.Root, inherited, TableOf(t))
}

// appendRules adds the rules for what is inside m. table is set if m is one.
func appendRules(rules []schema.Rule, path string, m, inherited *spec.Member, table *Table) []schema.Rule {
	rule := func(path string, m *spec.Member) schema.Rule {
		r := Rule(path, m)
		if table.IsColumn(m.Type) || table.IsIndex(m.Type) {
			r.Doc = m.Doc
		}
		return r
	}
	for member, old := range Changes(m, inherited) {
		at := Join(path, member)
		if r := rule(at, member); old == nil || !Same(r, rule(at, old)) {
			rules = append(rules, r)
		}
		rules = appendRules(rules, at, member, old, TableOf(member.Type))
	}
	return rules
}

// Same reports whether two rules say the same. A NaN equals a NaN.
func Same(a, b schema.Rule) bool {
	if !SameValue(a.Value, b.Value) || !SameValue(a.Default, b.Default) {
		return false
	}
	a.Value, a.Default, b.Value, b.Default = nil, nil, nil, nil
	return reflect.DeepEqual(a, b)
}

// SameValue reports whether two fixed or default values are the same.
func SameValue(a, b any) bool {
	switch a := a.(type) {
	case []any:
		b, ok := b.([]any)
		if !ok || len(a) != len(b) {
			return false
		}
		for i := range a {
			if !SameValue(a[i], b[i]) {
				return false
			}
		}
		return true
	case float64:
		b, ok := b.(float64)
		return ok && (a == b || math.IsNaN(a) && math.IsNaN(b))
	}
	return a == b
}

// rootRule returns the rule for an object of type t itself.
func rootRule(t *spec.Type) schema.Rule {
	r := Rule(Self, t.Root)
	r.Name, r.DefaultName, r.Quantity = t.Root.Name, t.Root.DefaultName, ""
	return r
}

// Rule returns the rule for m, leaving out what is inside it.
func Rule(path string, m *spec.Member) schema.Rule {
	r := elementRule(path, m.DType)
	r.Kind = kinds[m.Kind]
	r.Type = qualified(m.Type)
	if m.Quantity != (spec.Quantity{Min: 1, Max: 1}) {
		r.Quantity = m.Quantity.String()
	}
	r.Shape = JoinShapes(Shapes(m))
	r.Value, r.Default = value(m.Value), value(m.Default)
	return r
}

// Shapes returns the shapes that data for m may have, or nil for any. A member
// with neither dtype nor shape says nothing about its data: schemas use that
// for "anything", whatever the language's default. Early versions of the column
// types state no shape either, and yet hold arrays.
func Shapes(m *spec.Member) []spec.Shape {
	if m.ShapeStated {
		return m.Shapes
	}
	t := m.Type
	if m.ChangedBy.Root == m {
		t = m.ChangedBy
	}
	if table := tableIn(t); m.DType.IsZero() || table.IsColumn(t) || table.IsIndex(t) {
		return nil
	}
	return m.Shapes
}

// JoinShapes spells shapes as a rule does, as in "(*)|(*,3)".
func JoinShapes(shapes []spec.Shape) string {
	texts := make([]string, len(shapes))
	for i, shape := range shapes {
		texts[i] = shape.String()
	}
	return strings.Join(texts, "|")
}

var kinds = [...]schema.Kind{
	spec.Group:     schema.Group,
	spec.Dataset:   schema.Dataset,
	spec.Attribute: schema.Attribute,
	spec.Link:      schema.Link,
}

func elementRule(path string, d spec.DType) schema.Rule {
	r := schema.Rule{Path: path, DType: d.Name, Numpy: d.Numpy, Target: qualified(d.Target)}
	for _, f := range d.Fields {
		r.Fields = append(r.Fields, elementRule(f.Name, f.DType))
	}
	return r
}

// value returns v with the integers that fit on every machine as int, which is
// how generated code spells them.
func value(v any) any {
	switch v := v.(type) {
	case int64:
		if v >= math.MinInt32 && v <= math.MaxInt32 {
			return int(v)
		}
	case []any:
		list := make([]any, len(v))
		for i, item := range v {
			list[i] = value(item)
		}
		return list
	}
	return v
}

func qualified(t *spec.Type) string {
	if t == nil {
		return ""
	}
	return t.String()
}
