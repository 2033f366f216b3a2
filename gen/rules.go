package gen

import (
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/dave/jennifer/jen"

	"github.com/hdmfgen/hdmfgen/gen/internal/mapping"
	"github.com/hdmfgen/hdmfgen/internal/flatten"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// pynwbPath is the package of the rules that only NWB's bindings link.
const pynwbPath = "github.com/hdmfgen/hdmfgen/runtime/check/pynwb"

// nwbPath is the package with NWB's defaults.
const nwbPath = "github.com/hdmfgen/hdmfgen/runtime/nwb"

// tablesPath is the package of the rules that only bindings with tables link.
const tablesPath = "github.com/hdmfgen/hdmfgen/runtime/check/tables"

// literal gathers the elements of a keyed struct literal, leaving out zeros.
type literal []jen.Code

func (l *literal) set(key string, value jen.Code) { *l = append(*l, jen.Id(key).Op(":").Add(value)) }

func (l *literal) text(key, value string) {
	if value != "" {
		l.set(key, jen.Lit(value))
	}
}

func (l *literal) value(key string, value any) {
	if value != nil {
		l.set(key, valueCode(value))
	}
}

func (e *emitter) impl(name string) *jen.Statement { return e.qual(mapping.HDMFImpl, name) }

func typeVar(s *mapping.Struct) *jen.Statement { return jen.Id("type" + s.Name) }

// namespace declares what a package has besides its types. Package bindings reads
// this back, for a module that imports it.
func (e *emitter) namespace() {
	ns := e.pkg.Namespace
	if options := e.pkg.Options.Comment(); options != "" {
		e.HeaderComment(options)
	}
	for _, line := range packageDoc(e.pkg).lines() {
		e.PackageComment(line)
	}
	e.declare(commentf("If this fails to compile, these bindings and the hdmfgen module are of different releases: run go generate, or upgrade the module.")).
		Const().Id("_").Op("=").Add(e.impl("Version2"))
	e.declare(commentf("Namespace returns the schema of this package. Pass it to hdmf.Open to read files with these types.")).
		Func().Id("Namespace").Params().Op("*").Add(e.qual(mapping.HDMF, "Namespace")).Values(jen.Return(jen.Id("namespace")))

	var l literal
	l.text("Name", ns.Name)
	l.text("Version", ns.Version)
	l.text("TypeKey", ns.TypeKey)
	if e.pkg.Precision == mapping.NarrowFloats {
		l.set("NarrowFloats", jen.True())
	}
	if len(ns.Imports) > 0 {
		l.set("Imports", jen.Index().Op("*").Add(e.impl("Namespace")).ValuesFunc(func(g *jen.Group) {
			for _, imported := range ns.Imports {
				g.Add(e.qual(e.model.Package(imported), "Namespace")).Call()
			}
		}))
	}
	var checks []jen.Code
	if t := ns.Type("DynamicTable"); flatten.TableOf(t) != nil && flatten.TableOf(t.Parent) == nil {
		e.ImportName(tablesPath, "tables")
		checks = append(checks, jen.Qual(tablesPath, "Rules").Values())
	}
	if ns.Name == "core" && ns.Type("NWBFile") != nil {
		e.ImportName(pynwbPath, "pynwb")
		checks = append(checks, jen.Qual(pynwbPath, "Rules").Values())
		e.ImportName(nwbPath, "nwb")
		l.set("FillIn", jen.Qual(nwbPath, "FillIn"))
	}
	if len(checks) > 0 {
		l.set("Checks", jen.Index().Any().Values(checks...))
	}
	l.set("Types", jen.Index().Op("*").Add(e.impl("Type")).CustomFunc(lines, func(g *jen.Group) {
		for _, s := range e.pkg.Structs {
			g.Add(typeVar(s))
		}
	}))
	l.set("Cache", jen.Index().Add(e.impl("Source")).CustomFunc(lines, func(g *jen.Group) {
		sources := ns.Cache().Sources
		for _, path := range slices.Sorted(maps.Keys(sources)) {
			var source literal
			source.text("Path", path)
			source.set("JSON", rawString(sources[path]))
			g.Values(source...)
		}
	}))
	e.declare(nil).Var().Id("namespace").Op("=").Add(e.impl("Define")).Call(jen.Op("&").Add(e.impl("Namespace")).Custom(lines, l...))
}

// rawString spares JSON the backslashes of a quoted string where it can.
func rawString(text string) jen.Code {
	if strconv.CanBackquote(text) && plainText(text) == text {
		return jen.Id("`" + text + "`")
	}
	return jen.Lit(text)
}

// description declares the table through which the runtime knows s.
func (e *emitter) description(s *mapping.Struct) {
	e.declare(commentf("HDMFType describes the type to the runtime.")).
		Func().Params(jen.Op("*").Id(s.Name)).Id("HDMFType").Params().Op("*").Add(e.impl("Type")).Values(jen.Return(typeVar(s)))

	var l literal
	l.text("Name", s.Type.Name)
	if s.Parent != nil {
		l.text("Parent", s.Parent.Type.String())
	}
	l.set("New", jen.Func().Params().Any().Values(jen.Return(jen.New(jen.Id(s.Name)))))
	l.set("Rules", e.rules(flatten.Rules(s.Type)))
	e.declare(nil).Var().Add(typeVar(s)).Op("=").Op("&").Add(e.impl("Type")).Custom(lines, l...)
}

var kindNames = [...]string{
	schema.Group: "Group", schema.Dataset: "Dataset", schema.Attribute: "Attribute", schema.Link: "Link",
}

func (e *emitter) rules(rules []schema.Rule) jen.Code {
	return jen.Index().Add(e.impl("Rule")).CustomFunc(lines, func(g *jen.Group) {
		for _, r := range rules {
			var l literal
			l.text("Path", r.Path)
			if r.Kind != 0 {
				l.set("Kind", e.impl(kindNames[r.Kind]))
			}
			l.text("Type", r.Type)
			l.text("Quantity", r.Quantity)
			l.text("DType", r.DType)
			l.text("Numpy", r.Numpy)
			l.text("Target", r.Target)
			l.text("Shape", r.Shape)
			l.value("Value", r.Value)
			l.value("Default", r.Default)
			l.text("Name", r.Name)
			l.text("DefaultName", r.DefaultName)
			l.text("Doc", r.Doc)
			if len(r.Fields) > 0 {
				l.set("Fields", e.rules(r.Fields))
			}
			g.Values(l...)
		}
	})
}

// valueCode spells a fixed or default value.
func valueCode(value any) jen.Code {
	switch v := value.(type) {
	case nil:
		return jen.Nil()
	case []any:
		return jen.Index().Any().ValuesFunc(func(g *jen.Group) {
			for _, item := range v {
				g.Add(valueCode(item))
			}
		})
	case float64:
		switch {
		case math.IsNaN(v):
			return jen.Qual("math", "NaN").Call()
		case math.IsInf(v, 0):
			return jen.Qual("math", "Inf").Call(jen.Lit(int(math.Copysign(1, v))))
		case v == 0 && math.Signbit(v):
			return jen.Qual("math", "Copysign").Call(jen.Lit(0), jen.Lit(-1))
		}
	}
	return jen.Lit(value)
}
