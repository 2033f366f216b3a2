package breaking

import (
	"strings"

	"github.com/hdmfgen/hdmfgen/gen/internal/mapping"
	"github.com/hdmfgen/hdmfgen/spec"
)

// symbol is something that the bindings of one type export.
type symbol struct {
	// owner is a Go type, and name one of its fields or methods. A symbol with no
	// name is the type itself.
	owner, name string
	// typ is the type of a field, or the result of a method.
	typ string
	// role and origin identify the part of the schema that it was generated from, so
	// that it can be matched after a rename.
	role, origin string
	pos          spec.Position
	method       bool
	// helper marks what belongs to a row or a compound, and promoted what a
	// subtype inherits.
	helper, promoted bool
}

func (s symbol) subject() string { return strings.TrimSuffix(s.owner+"."+s.name, ".") }

// symbolsOf lists what is generated for s, besides the struct and its interface.
func symbolsOf(s *mapping.Struct) []symbol {
	owner := s.In(nil)
	symbols := []symbol{{owner: owner, name: s.As, role: "cast", pos: s.Type.Pos, method: true}}
	for _, f := range s.Fields {
		field := symbol{owner: owner, name: f.Name, typ: f.Type.In(nil), role: "field", origin: f.Tag, pos: f.Member.Pos, promoted: true}
		if f.Holds != nil {
			field.origin, field.pos = f.Tag+field.typ, f.Holds[0].Pos // a group may have several sets
		}
		symbols = append(symbols, field)
	}
	for _, g := range s.Getters {
		role := "array"
		if g.Elem == nil {
			role = "blob" // one member may have both getters
		}
		symbols = append(symbols, symbol{
			owner: owner, name: g.Name, typ: g.Result().In(nil), role: role, origin: g.Field.Tag, pos: g.Member.Pos,
			method: true, promoted: true,
		})
	}
	for _, c := range s.Compounds {
		symbols = append(symbols, symbol{owner: c.In(nil), role: "compound", origin: c.Tag, pos: c.Pos, helper: true})
		for _, f := range c.Fields {
			symbols = append(symbols, symbol{
				owner: c.In(nil), name: f.Name, typ: f.Type.In(nil), role: c.Name, origin: f.Field.Name, pos: f.Field.Pos, helper: true,
			})
		}
	}
	if s.Row == nil {
		return symbols
	}
	symbols = append(symbols, symbol{owner: s.Row.In(nil), role: "row", pos: s.Type.Pos, helper: true})
	for _, c := range s.Row.Columns {
		symbols = append(symbols, symbol{
			owner: s.Row.In(nil), name: c.Field.Name, typ: c.Type.In(nil), role: "cell", origin: c.Field.Tag, pos: c.Member.Pos,
			helper: true, promoted: true,
		}, symbol{
			owner: owner, name: c.Method, typ: "*table.Column[" + c.Cell.In(nil) + "]", role: "column", origin: c.Field.Tag,
			pos: c.Member.Pos, method: true, promoted: true,
		})
	}
	for _, c := range s.Row.Categories {
		symbols = append(symbols, symbol{
			owner: s.Row.In(nil), name: c.Field.Name, typ: c.Type.In(nil), role: "cell", origin: c.Field.Tag, pos: c.Member.Pos,
			helper: true, promoted: true,
		})
	}
	return symbols
}

// inheritedSymbols lists those of the ancestors of s, the nearest first.
func inheritedSymbols(s *mapping.Struct) (symbols []symbol) {
	for a := s.Parent; a != nil; a = a.Parent {
		symbols = append(symbols, symbolsOf(a)...)
	}
	return symbols
}

// index holds the symbols of the new bindings, for looking up those of the old.
type index struct {
	byOrigin, byName map[[2]string]symbol
	owners           map[string]bool
}

func indexOf(symbols []symbol) *index {
	x := &index{map[[2]string]symbol{}, map[[2]string]symbol{}, map[string]bool{}}
	for i := len(symbols) - 1; i >= 0; i-- {
		s := symbols[i]
		x.byOrigin[[2]string{s.role, s.origin}], x.owners[s.owner] = s, true
		x.byName[s.nameKey()] = s
	}
	return x
}

func (s symbol) nameKey() [2]string {
	if s.name == "" {
		return [2]string{s.role, s.owner}
	}
	return [2]string{s.role, s.name}
}

// find returns the symbol made from the same member as old, or else the one of
// the same name, as when an attribute becomes a dataset.
func (x *index) find(old symbol) (symbol, bool) {
	if s, ok := x.byOrigin[[2]string{old.role, old.origin}]; ok {
		return s, true
	}
	s, ok := x.byName[old.nameKey()]
	return s, ok
}

func (x *index) declares(owner string) bool { return x.owners[owner] }
