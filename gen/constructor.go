package gen

import (
	"fmt"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/hdmfgen/hdmfgen/gen/internal/mapping"
	"github.com/hdmfgen/hdmfgen/spec"
)

// constructor declares the function that makes s from its required members.
func (e *emitter) constructor(s *mapping.Struct) {
	c := s.Constructor
	declaration := e.declare(constructorDoc(s)).Func().Id(c.Name).ParamsFunc(func(g *jen.Group) {
		for _, p := range c.Params {
			if p.Key != "" {
				g.Id(p.Key).String()
			}
			g.Id(p.Name).Add(e.expr(p.Type))
		}
	}).Op("*").Id(s.Name)
	if len(c.Params) == 0 && s.Row == nil && s.Parent == nil {
		declaration.Values(jen.Return(jen.New(jen.Id(s.Name))))
		return
	}
	declaration.BlockFunc(func(g *jen.Group) {
		g.Id("x").Op(":=").New(jen.Id(s.Name))
		if s.Parent != nil {
			// So that &x.Parent, which has the same address, never places only a part of x.
			g.Id("x").Dot("HDMFSelf").Call(jen.Id("x"))
		}
		for _, p := range c.Params {
			g.Add(assignment(p))
		}
		if s.Row != nil {
			g.Add(e.qual(mapping.Table, "MakeColumns")).Types(jen.Id(s.Row.Name)).Call(jen.Id("x"))
		}
		g.Return(jen.Id("x"))
	})
}

// assignment gives an argument to its field.
func assignment(p *mapping.Param) jen.Code {
	field, argument := selector(p.Selector), jen.Id(p.Name)
	switch {
	case p.ByAddress:
		return field.Op("=").Op("&").Add(argument)
	case p.Field.Holds == nil:
		return field.Op("=").Add(argument)
	case p.Member.Kind == spec.Link:
		return field.Dot("Link").Call(jen.Id(p.Key), argument)
	case p.Key != "":
		return field.Dot("Put").Call(jen.Id(p.Key), argument)
	}
	return field.Dot("Add").Call(argument)
}

func constructorDoc(s *mapping.Struct) comment {
	c := s.Constructor
	sentences := []string{fmt.Sprintf("%s returns a new [%s] with the members that it requires.", c.Name, s.Name)}
	if len(c.Params) == 0 {
		sentences[0] = fmt.Sprintf("%s returns a new [%s].", c.Name, s.Name)
	}
	for _, p := range c.Params {
		if p.Field.Holds != nil {
			sentences = append(sentences, fmt.Sprintf("The argument %s is the first of its kind in %s.", p.Name, p.Field.Name))
		}
	}
	if s.Row != nil {
		sentences = append(sentences, "It has the required columns, and no rows.")
	}
	return commentf("%s", strings.Join(sentences, " "))
}
