package spec

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/check/pynwb"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// What PyNWB cannot do is known to package pynwb, which writes obey too. This
// file asks it about a schema, and finds the places of its answers.

// isExtension reports whether PyNWB makes classes for the types of ns.
func (ns *Namespace) isExtension() bool { return ns.TypeKey == "neurodata_type" && ns.Name != "core" }

// checkStock warns of a dataset or attribute whose data hdmf fails on, even
// under the lowered schema.
func (d *decl) checkStock() {
	if d.dtype.faulty || d.dtype.IsZero() && d.shapes == nil {
		return
	}
	m := d.member.Expand()
	rules := &schema.Member{Rule: m.rule("")}
	for _, s := range m.Shapes {
		rules.Shapes = append(rules.Shapes, s.Lengths)
	}
	if !m.ShapeStated && m.Kind == Attribute {
		rules.Shapes = [][]int{{}} // as hdmf takes it
	}
	if found := pynwb.DataObstacle(rules, d.owner.Namespace.isExtension()); found != nil {
		d.file.report(ruleStockPyNWB, d.at("dtype_numpy", "dtype", "shape", "dims"), "%s", found.Message).cure("%s", found.Cure)
	}
}

// ownAncestor returns a type that is its own ancestor to hdmf, or nil. hdmf knows
// types only by name, and overlooks a parent that has the name of its subtype.
func (u *unit) ownAncestor() *Type {
	parent := func(t *Type) *Type {
		for name := t.Name; t != nil; t = t.Parent {
			if t.Name != name {
				return cmp.Or(u.byName[t.Name], t)
			}
		}
		return nil
	}
	for _, t := range u.Types {
		seen := map[*Type]bool{}
		for a := t; a != nil && !seen[a]; a = parent(a) {
			// Only a type that takes the place of an imported one can close a circle.
			if parent(a) == t && a.Namespace != u.Namespace {
				return t
			}
			seen[a] = true
		}
	}
	return nil
}

func endlessLoad(t *Type) string {
	return "the type " + quote(t.Name) + " has the name of an ancestor, and hdmf would never finish loading it"
}

// checkAncestors warns of a schema that hangs hdmf, as does every file that caches it.
func (u *unit) checkAncestors() {
	if !u.Requested {
		return
	}
	if t := u.ownAncestor(); t != nil {
		t.decl.file.report(ruleStockPyNWB, t.decl.def.at, "%s", endlessLoad(t)).cure("rename it")
	}
}

// checkClasses warns of the types of an extension for which PyNWB makes no class that works.
// For a data file, package validate says which of that matters.
func (u *unit) checkClasses() {
	if !u.Requested || u.file.cached || !u.isExtension() {
		return
	}
	o := outliner{namespaces: map[*Namespace]*schema.Namespace{}, members: map[outlined]*Member{}}
	for _, found := range pynwb.ClassObstacles(o.namespace(u.Namespace)) {
		t := u.byName[found.Type.Name]
		d := t.decl
		if m := o.members[outlined{t, found.Path}]; m != nil {
			d = m.last()
		}
		// Another finding has the cause, and its cure may cure this too.
		if d.dtype.faulty || d.file.hasFinding(d.at("dtype_numpy", "dtype")) {
			continue
		}
		d.file.report(ruleStockPyNWB, d.at("name", neuro+keyDef, keyDef, neuro+keyInc, keyInc, "target_type"), "%s", found.Message).cure("%s", found.Cure)
	}
}

func (f *file) hasFinding(at place) bool {
	return slices.ContainsFunc(f.found, func(d Diagnostic) bool { return d.Pos == f.pos(at) && d.Rule == rules[ruleStockPyNWB].ID })
}

// outliner gives types as much of their form in the runtime as package pynwb looks at.
type outliner struct {
	namespaces map[*Namespace]*schema.Namespace
	members    map[outlined]*Member
}

// outlined is the rule that a type has for a path.
type outlined struct {
	owner *Type
	path  string
}

func (o outliner) namespace(ns *Namespace) *schema.Namespace {
	if o.namespaces[ns] != nil {
		return o.namespaces[ns]
	}
	out := &schema.Namespace{Name: ns.Name}
	for _, imported := range ns.Imports {
		out.Imports = append(out.Imports, o.namespace(imported))
	}
	for _, t := range ns.Types {
		out.Types = append(out.Types, &schema.Type{Name: t.Name, Parent: t.Parent.qualified(), Rules: o.appendRules(nil, t, t.Root, ".")})
	}
	o.namespaces[ns] = schema.Define(out)
	return out
}

// appendRules adds a rule for m, and for each member in it that t declares or changes.
func (o outliner) appendRules(list []schema.Rule, t *Type, m *Member, path string) []schema.Rule {
	list, o.members[outlined{t, path}] = append(list, m.rule(path)), m
	outer := path
	if m == t.Root {
		outer = ""
	}
	for _, c := range slices.Concat(m.Attributes, m.Children) {
		step := "/" + schema.Escape(c.Name)
		switch {
		case c.ChangedBy != t:
			continue
		case c.Kind == Attribute:
			step = "@" + schema.Escape(c.Name)
		case c.Name == "" && c.Kind == Link:
			step = "/*>" + schema.Escape(c.Type.String())
		case c.Name == "":
			step = "/*" + schema.Escape(c.Type.String())
		}
		list = o.appendRules(list, t, c, strings.TrimPrefix(outer+step, "/"))
	}
	return list
}

func (m *Member) rule(path string) schema.Rule {
	shapes := make([]string, len(m.Shapes))
	for i, s := range m.Shapes {
		shapes[i] = s.String()
	}
	kinds := [...]schema.Kind{Group: schema.Group, Dataset: schema.Dataset, Attribute: schema.Attribute, Link: schema.Link}
	return schema.Rule{
		Path: path, Name: m.Name, Kind: kinds[m.Kind], Type: m.Type.qualified(), Quantity: m.Quantity.String(), Shape: strings.Join(shapes, "|"),
		DType: m.DType.Name, Numpy: m.DType.Numpy, Target: m.DType.Target.qualified(), Value: m.Value, Default: m.Default,
	}
}

// qualified is String for a type that may be nil.
func (t *Type) qualified() string {
	if t == nil {
		return ""
	}
	return t.String()
}
