package gen

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/hdmfgen/hdmfgen/gen/internal/mapping"
)

// emitter prints one file. Package mapping has made every decision by now.
type emitter struct {
	*jen.File
	model *mapping.Model
	pkg   *mapping.Package
}

// lines lays out the elements of a composite literal one to a line.
var lines = jen.Options{Open: "{", Close: "}", Separator: ",", Multi: true}

func emit(model *mapping.Model, u *unit) *jen.File {
	e := &emitter{jen.NewFilePathName(u.pkg.Path, u.pkg.Name), model, u.pkg}
	e.HeaderComment(header(u.pkg.Namespace))
	for _, p := range []*mapping.Package{mapping.HDMF, mapping.HDMFImpl, mapping.Table, mapping.DType} {
		e.ImportName(p.Path, p.Name)
	}
	if u.main {
		e.namespace()
	}
	for _, s := range u.structs {
		e.structType(s)
		e.constructor(s)
		e.interfaceType(s)
		e.casts(s)
		e.getters(s)
		e.table(s)
		e.compounds(s)
		e.readAndWrite(s)
		e.description(s)
	}
	return e.File
}

// declare starts a top-level declaration.
func (e *emitter) declare(doc comment) *jen.Statement {
	e.Line()
	doc.addTo(e.Group)
	return e.Add()
}

func (e *emitter) qual(p *mapping.Package, name string) *jen.Statement {
	switch {
	case p == nil || p == e.pkg:
		return jen.Id(name)
	case p.Existing:
		e.ImportAlias(p.Path, p.Name) // whatever the package calls itself
	default:
		e.ImportName(p.Path, p.Name)
	}
	return jen.Qual(p.Path, name)
}

func (e *emitter) decl(d *mapping.Decl) *jen.Statement { return e.qual(d.Package, d.Name) }

func (e *emitter) expr(x *mapping.Expr) *jen.Statement {
	switch {
	case x.Decl == nil:
		return jen.Op(x.Prefix).Add(e.expr(x.Of))
	case x.Of != nil:
		return e.decl(x.Decl).Types(e.expr(x.Of))
	}
	return e.decl(x.Decl)
}

func (e *emitter) method(doc comment, s *mapping.Struct, name string, params ...jen.Code) *jen.Statement {
	return e.declare(doc).Func().Params(jen.Id("x").Op("*").Id(s.Name)).Id(name).Params(params...)
}

func (e *emitter) field(g *jen.Group, doc comment, name string, t *mapping.Expr, path string) {
	doc.addTo(g)
	g.Id(name).Add(e.expr(t)).Tag(map[string]string{"hdmf": path})
}

func selector(names []string) *jen.Statement {
	x := jen.Id("x")
	for _, name := range names {
		x.Dot(name)
	}
	return x
}

func (e *emitter) structType(s *mapping.Struct) {
	e.declare(structDoc(s)).Type().Id(s.Name).StructFunc(func(g *jen.Group) {
		if s.Parent == nil {
			g.Add(e.qual(mapping.HDMF, "Base"))
		} else {
			g.Add(e.decl(&s.Parent.Decl))
		}
		for _, f := range s.Fields {
			g.Line()
			e.field(g, fieldDoc(e.model, f), f.Name, f.Type, f.Tag)
		}
	})
}

func (e *emitter) interfaceType(s *mapping.Struct) {
	elements := []jen.Code{e.qual(mapping.HDMF, "Object"), jen.Id(s.As).Params().Op("*").Id(s.Name)}
	if s.Parent != nil {
		elements[0] = e.decl(&s.Parent.Interface)
	}
	if s.Row != nil && s.Row.Parent == nil {
		elements = append(elements, jen.Id("HDMFTable").Params())
	}
	e.declare(commentf("%s is [%s] or any type that extends it, as a pointer.", s.Interface.Name, s.Name)).
		Type().Id(s.Interface.Name).Interface(elements...)
}

// casts declares the As method of s, and repeats those of its ancestors so
// that the part which they return knows the whole that it belongs to.
func (e *emitter) casts(s *mapping.Struct) {
	e.method(commentf("%s returns x.", s.As), s, s.As).Op("*").Id(s.Name).Values(jen.Return(jen.Id("x")))
	for child := s; child.Parent != nil; child = child.Parent {
		a := child.Parent
		e.method(commentf("%s returns the %s in x.", a.As, a.Name), s, a.As).Op("*").Add(e.decl(&a.Decl)).Block(
			jen.If(jen.Id("x").Op("==").Nil()).Block(jen.Return(jen.Nil())),
			jen.Id("x").Dot("HDMFSelf").Call(jen.Id("x")),
			jen.Return(jen.Op("&").Add(selector(s.Selector(child, a.Name)))),
		)
	}
}

func (e *emitter) getters(s *mapping.Struct) {
	for _, g := range slices.Concat(s.Getters, s.InheritedGetters) {
		view := e.qual(mapping.HDMF, "BlobOf")
		if g.Elem != nil {
			view = e.qual(mapping.HDMF, "View").Types(e.expr(g.Elem))
		}
		e.method(getterDoc(s, g), s, g.Name).Add(e.expr(g.Result())).Block(
			jen.If(jen.Id("x").Op("==").Nil()).Block(jen.Return(jen.Nil())),
			jen.Return(view.Call(selector(g.Selector))),
		)
	}
}

func (e *emitter) compounds(s *mapping.Struct) {
	for _, c := range s.Compounds {
		e.declare(compoundDoc(s, c)).Type().Id(c.Name).StructFunc(func(g *jen.Group) {
			for _, f := range c.Fields {
				e.field(g, compoundFieldDoc(f), f.Name, f.Type, f.Field.Name)
			}
		})
	}
}

func (e *emitter) table(s *mapping.Struct) {
	row := s.Row
	if row == nil {
		return
	}
	if row.Parent == nil {
		e.tableMethods(s)
	}
	e.declare(rowDoc(s)).Type().Id(row.Name).StructFunc(func(g *jen.Group) {
		if row.Parent == nil {
			e.field(g, commentf("ID identifies the row. Left nil, it is assigned when the row is appended."), "ID", mapping.RowID, "id")
		} else {
			g.Add(e.decl(&row.Parent.Decl))
		}
		for _, c := range row.Columns {
			g.Line()
			e.field(g, cellDoc(c), c.Field.Name, c.Type, c.Field.Tag)
		}
		for _, c := range row.Categories {
			g.Line()
			e.field(g, categoryDoc(c), c.Field.Name, c.Type, c.Field.Tag)
		}
	})
	for _, c := range slices.Concat(row.Columns, s.InheritedColumns) {
		e.method(commentf("%s returns the cells of the column %q.", c.Method, c.Member.Name), s, c.Method).
			Op("*").Add(e.qual(mapping.Table, "Column")).Types(e.expr(c.Cell)).
			Block(jen.Return(e.qual(mapping.Table, "Col").Types(e.expr(c.Cell)).Call(jen.Id("x"), jen.Lit(c.Member.Name))))
	}
	if s.InheritedRegion != nil {
		e.regionMethod(s, s.InheritedRegion)
	}
}

// tableMethods declares what DynamicTable has beyond its schema.
func (e *emitter) tableMethods(s *mapping.Struct) {
	e.declare(commentf("HDMFTable marks the type as one that package table serves.")).
		Func().Params(jen.Op("*").Id(s.Name)).Id("HDMFTable").Params().Block()
	e.regionMethod(s, s.Row.Region)
}

func (e *emitter) regionMethod(s, result *mapping.Struct) {
	region := jen.Op("*").Add(e.decl(&result.Decl))
	e.method(commentf("Region returns a new region that selects rows of x, counted from 0."), s, "Region",
		jen.Id("description").String(), jen.Id("rows").Op("...").Int()).Add(region).
		Block(jen.Return(e.qual(mapping.Table, "Region").Call(jen.Id("x"), jen.Id("description"), jen.Id("rows").Op("...")).Assert(region)))
}
