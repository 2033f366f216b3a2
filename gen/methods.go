package gen

import (
	"github.com/dave/jennifer/jen"

	"github.com/hdmfgen/hdmfgen/gen/internal/mapping"
)

// readAndWrite declares the methods that take the fields of s out of a file and
// into one. A type that adds no field has those of its parent.
func (e *emitter) readAndWrite(s *mapping.Struct) {
	if s.Parent != nil && len(s.Fields) == 0 {
		return
	}
	e.fieldMethod(commentf("HDMFRead fills x from a stored %s. Package hdmf calls it.", s.Name), s, "Read", "r", "Reader")
	e.fieldMethod(commentf("HDMFWrite hands the fields of x over to be stored. Package hdmf calls it."), s, "Write", "w", "Writer")
}

// fieldMethod declares a method that calls its parent's, and then for each field
// the function of package hdmfimpl that starts with verb.
func (e *emitter) fieldMethod(doc comment, s *mapping.Struct, verb, param, paramType string) {
	e.method(doc, s, "HDMF"+verb, jen.Id(param).Op("*").Add(e.impl(paramType))).BlockFunc(func(g *jen.Group) {
		if s.Parent != nil {
			g.Id("x").Dot(s.Parent.Name).Dot("HDMF" + verb).Call(jen.Id(param))
		}
		for _, f := range s.Fields {
			field := jen.Id("x").Dot(f.Name)
			if verb == "Read" || f.Access() == "Set" {
				field = jen.Op("&").Add(field)
			}
			g.Add(e.impl(verb+f.Access())).Call(jen.Id(param), jen.Lit(f.Tag), field)
		}
	})
}
