package gen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/gen/internal/mapping"
	"github.com/hdmfgen/hdmfgen/internal/flatten"
	"github.com/hdmfgen/hdmfgen/spec"
)

func packageDoc(p *mapping.Package) comment {
	ns := p.Namespace
	title := fmt.Sprintf("Package %s holds the types of the HDMF namespace %q", p.Name, ns.Name)
	if ns.Version != "" {
		title += ", version " + ns.Version
	}
	doc := commentf("%s.", title).prose(ns.Doc).paragraph(
		"Each type is a struct that embeds its parent, with a field for each member that it adds.",
		"A field of an Any type takes that type or any that extends it. Package hdmf reads and writes them.")
	switch p.Precision {
	case mapping.NarrowFloats:
		doc = doc.paragraph("What the schema calls float32 is float64 here, since PyNWB may store it so.",
			"It is written as float32 where that changes no value.")
	case mapping.WideFloats:
		doc = doc.paragraph("What the schema calls float32 is float64 here, since PyNWB stores it so.")
	case mapping.Wide:
		doc = doc.paragraph("Numbers have the widest type of their family, unless the schema pins them.")
	}
	if len(ns.Authors) > 0 {
		doc = doc.paragraph("The schema is by", strings.Join(ns.Authors, ", ")+".")
	}
	return doc
}

func structDoc(s *mapping.Struct) comment {
	root := s.Type.Root
	title := fmt.Sprintf("%s is a %s", s.Name, root.Kind)
	if s.Name != s.Type.Name {
		title = fmt.Sprintf("%s is the type %q, a %s", s.Name, s.Type.Name, root.Kind)
	}
	if s.Parent != nil {
		title += " that extends [" + s.Parent.In(s.Package) + "]"
	}
	doc := commentf("%s.", title).prose(root.Doc)
	var notes []string
	if root.Name != "" {
		notes = append(notes, fmt.Sprintf("Its name in a file is always %q.", root.Name))
	} else if root.DefaultName != "" {
		notes = append(notes, fmt.Sprintf("Its usual name in a file is %q.", root.DefaultName))
	}
	if s.Row != nil {
		notes = append(notes, fmt.Sprintf("Package table appends and reads its rows as [%s].", s.Row.Name))
	}
	doc = doc.paragraph(notes...)

	var items []string
	for _, r := range s.Refinements {
		if text := refinement(s, r); text != "" {
			items = append(items, text)
		}
	}
	if len(items) > 0 {
		doc = doc.paragraph("It refines these members, and writing checks the rules:")
	}
	for _, item := range items {
		doc = doc.item(item)
	}
	return doc
}

// refinement says what r changes, or is "" if that is nothing of note.
func refinement(s *mapping.Struct, r mapping.Refinement) string {
	m := r.Member
	label := fmt.Sprintf("%q", r.Path)
	switch f := s.Field(r.Path); {
	case f != nil:
		label = f.Name
	case m.Name == "":
		label = "Unnamed " + m.Type.Name
		if group, _, nested := strings.Cut(r.Path, "/*"); nested {
			label += fmt.Sprintf(" in %q", group)
		}
	}
	changes := rules(m)
	if r.Old != nil {
		before := rules(r.Old)
		changes = slices.DeleteFunc(changes, func(rule string) bool { return slices.Contains(before, rule) })
	}
	if m.Type != nil && m.Name != "" && (r.Old == nil || r.Old.Type != m.Type) {
		changes = slices.Insert(changes, 0, "type "+m.Type.Name)
	}
	if len(changes) == 0 {
		return ""
	}
	text := label + ": " + strings.Join(changes, "; ") + "."
	if r.Path != flatten.Self && (r.Old == nil || r.Old.Doc != m.Doc) {
		text += " " + sentence(m.Doc)
	}
	return text
}

// rules lists what the schema demands of m.
func rules(m *spec.Member) []string {
	list := []string{mapping.DescribeQuantity(m.Quantity)}
	if !m.DType.IsZero() {
		list = append(list, "dtype "+mapping.DescribeDType(m.DType))
	}
	if shapes := flatten.Shapes(m); m.Scalar() && shapes != nil {
		list = append(list, "scalar")
	} else if shapes != nil {
		list = append(list, "shape "+mapping.DescribeShapes(shapes))
	}
	if m.Value != nil {
		list = append(list, "always "+mapping.DescribeValue(m.Value))
	} else if m.Default != nil {
		list = append(list, "default "+mapping.DescribeValue(m.Default))
	}
	return list
}

// summary joins rules into a sentence.
func summary(rules []string) string {
	text := strings.Join(rules, "; ")
	if text == "" {
		return ""
	}
	if strings.HasPrefix(text, "dtype") {
		return "DType" + text[len("dtype"):] + "."
	}
	return strings.ToUpper(text[:1]) + text[1:] + "."
}

func fieldDoc(model *mapping.Model, f *mapping.Field) comment {
	if f.Holds != nil {
		return setDoc(model, f)
	}
	m, demands := f.Member, rules(f.Member)
	var doc comment
	if f.Tag == flatten.Self {
		doc, demands = commentf("%s holds the contents of the dataset.", f.Name), demands[1:]
	} else {
		doc = commentf("%s is the %s %q.", f.Name, m.Kind, strings.TrimPrefix(f.Tag, "@")).prose(m.Doc)
		if m.Quantity.Min > 0 && !f.Required {
			demands[0] = fmt.Sprintf("required where %q exists", f.Tag[:strings.LastIndexAny(f.Tag, "/@")])
		}
	}
	notes := []string{summary(demands)}
	if m.Value != nil {
		notes = append(notes, "Leave it unset to write that value.")
	}
	if old := f.Replaces; old != nil {
		notes = append(notes, fmt.Sprintf("It takes the place of %s.%s, which cannot hold it and is not used.",
			old.Owner.In(f.Owner.Package), old.Name))
	}
	return doc.paragraph(notes...)
}

func setDoc(model *mapping.Model, f *mapping.Field) comment {
	doc := commentf("%s holds the members that have no fixed name.", f.Name)
	if group, nested := strings.CutSuffix(f.Tag, "/*"); nested {
		doc = commentf("%s holds the members of the group %q that have no fixed name.", f.Name, group).prose(f.Member.Doc)
	}
	doc = doc.paragraph("It takes:")
	for _, m := range f.Holds {
		what := "[" + model.Struct(m.Type).In(f.Owner.Package) + "]"
		if m.Kind == spec.Link {
			what = "Links to " + what
		}
		doc = doc.item(what + ", " + strings.Join(rules(m), "; ") + ". " + sentence(m.Doc))
	}
	return doc
}

func getterDoc(s *mapping.Struct, g *mapping.Getter) comment {
	return commentf("%s returns %s with the dtype that %s gives it: %s. It is nil if x or the field is.",
		g.Name, g.Field.Name, s.Name, mapping.DescribeDType(g.Member.DType))
}

func compoundDoc(s *mapping.Struct, c *mapping.Compound) comment {
	if c.Tag == flatten.Self {
		return commentf("%s is one element of [%s].", c.Name, s.Name)
	}
	return commentf("%s is one element of %q in [%s].", c.Name, c.Tag, s.Name)
}

func compoundFieldDoc(f *mapping.CompoundField) comment {
	return commentf("%s is the field %q (%s).", f.Name, f.Field.Name, mapping.DescribeDType(f.Field.DType)).prose(f.Field.Doc)
}

func rowDoc(s *mapping.Struct) comment {
	return commentf("%s is one row of [%s]. To add columns, embed it in a struct of your own.", s.Row.Name, s.Name)
}

func cellDoc(c *mapping.Column) comment {
	demands := rules(c.Member)
	if c.Region {
		demands = append(demands, "row numbers in another table, from 0")
	}
	if c.Depth > 0 {
		demands = append(demands, "ragged")
	}
	return commentf("%s is the cell in the column %q.", c.Field.Name, c.Member.Name).prose(c.Member.Doc).paragraph(summary(demands))
}

func categoryDoc(c *mapping.Category) comment {
	return commentf("%s is the part of the row in the category %q.", c.Field.Name, c.Member.Name).prose(c.Member.Doc)
}
