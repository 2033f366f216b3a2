package flatten

import (
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/schema"
	"github.com/hdmfgen/hdmfgen/spec"
)

// Difference names a type that only one of two namespaces has, or that they
// define otherwise. It is "" if they differ at most in their docs and order.
func Difference(a, b *spec.Namespace) string {
	for _, t := range slices.Concat(a.Types, b.Types) {
		x, y := a.Type(t.Name), b.Type(t.Name)
		if x == nil || y == nil || qualified(x.Parent) != qualified(y.Parent) || !slices.EqualFunc(plainRules(x), plainRules(y), Same) {
			return t.Name
		}
	}
	return ""
}

func plainRules(t *spec.Type) []schema.Rule {
	rules := Rules(t)
	for i := range rules {
		rules[i].Doc = ""
	}
	slices.SortStableFunc(rules, func(a, b schema.Rule) int { return strings.Compare(a.Path, b.Path) })
	return rules
}
