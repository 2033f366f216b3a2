package lsp

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/spec"
)

// describe returns the text of a hover, or "" if there is nothing to say.
func describe(m *spec.Meaning) string {
	switch {
	case m == nil:
	case m.Type != nil:
		title := fmt.Sprintf("%s: %s type of %s %s", m.Type.Name, m.Type.Root.Kind, m.Type.Namespace.Name, m.Type.Namespace.Version)
		for t := m.Type.Parent; t != nil; t = t.Parent {
			title += " < " + t.Name
		}
		return paragraphs(title, strings.Join(dataFacts(m.Type.Root), ", "), m.Type.Root.Doc, members(m.Type.Root, m.Type, ""))
	case m.Member != nil:
		return paragraphs(summary(m.Member, m.Member.ChangedBy), m.Member.Doc, members(m.Member, m.Member.ChangedBy, ""))
	case m.Namespace != nil:
		return paragraphs(fmt.Sprintf("%s %s: namespace of %d types", m.Namespace.Name, m.Namespace.Version, len(m.Namespace.Types)), m.Namespace.Doc)
	}
	return ""
}

func paragraphs(texts ...string) string {
	for i := range texts {
		texts[i] = strings.TrimSpace(texts[i])
	}
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n\n")
}

// members has a line for each member at any depth in outer, as seen from the type t.
func members(outer *spec.Member, t *spec.Type, indent string) string {
	var lines strings.Builder
	for _, m := range slices.Concat(outer.Attributes, outer.Children) {
		lines.WriteString(indent + summary(m, t) + "\n" + members(m, t, indent+"  "))
	}
	return lines.String()
}

func summary(m *spec.Member, t *spec.Type) string {
	facts := []string{m.Kind.String()}
	if m.Type != nil {
		facts[0] += " " + m.Type.Name
	}
	facts = append(facts, dataFacts(m)...)
	if m.Quantity == (spec.Quantity{Min: 0, Max: 1}) {
		facts = append(facts, "optional")
	} else if m.Quantity.Max != 1 {
		facts = append(facts, "quantity "+m.Quantity.String())
	}
	if m.DeclaredBy != t {
		facts = append(facts, "from "+m.DeclaredBy.Name)
	}
	return cmp.Or(m.Name, "(any name)") + ": " + strings.Join(facts, ", ")
}

func dataFacts(m *spec.Member) (facts []string) {
	if !m.DType.IsZero() {
		facts = append(facts, dtypeLabel(m.DType))
	}
	if m.ShapeStated && !m.Scalar() {
		var shapes []string
		for _, shape := range m.Shapes {
			shapes = append(shapes, shape.String())
		}
		facts = append(facts, strings.Join(shapes, " or "))
	}
	if m.Value != nil {
		facts = append(facts, fmt.Sprint("always ", m.Value))
	}
	if m.Default != nil {
		facts = append(facts, fmt.Sprint("default ", m.Default))
	}
	return facts
}

func dtypeLabel(d spec.DType) string {
	if d.Target != nil {
		return "reference to " + d.Target.Name
	}
	var fields []string
	for _, f := range d.Fields {
		fields = append(fields, f.Name+" "+dtypeLabel(f.DType))
	}
	if fields != nil {
		return "{" + strings.Join(fields, "; ") + "}"
	}
	return strings.TrimSpace(d.Name + " " + d.Numpy)
}
