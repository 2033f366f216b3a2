package mapping

import "strconv"

const runtimePath = "github.com/hdmfgen/hdmfgen/runtime/"

// The packages that generated code is written against.
var (
	HDMF     = &Package{Name: "hdmf", Path: runtimePath + "hdmf"}
	HDMFImpl = &Package{Name: "hdmfimpl", Path: runtimePath + "hdmfimpl"}
	Table    = &Package{Name: "table", Path: runtimePath + "table"}
	DType    = &Package{Name: "dtype", Path: runtimePath + "dtype"}
	Time     = &Package{Name: "time", Path: "time"}
)

// Decl is a named Go type. Package is nil for a predeclared one.
type Decl struct {
	Package *Package
	Name    string
}

// In returns the name as code in package p spells it.
func (d *Decl) In(p *Package) string {
	if d.Package == nil || d.Package == p {
		return d.Name
	}
	return d.Package.Name + "." + d.Name
}

// Expr is a Go type: Prefix followed by Of, or else Decl with Of, if set, as
// its type argument.
type Expr struct {
	// Prefix is "*", "[]", "[n]" or "".
	Prefix string
	Decl   *Decl
	Of     *Expr
}

// In returns the type as code in package p spells it.
func (e *Expr) In(p *Package) string {
	switch {
	case e.Decl == nil:
		return e.Prefix + e.Of.In(p)
	case e.Of != nil:
		return e.Decl.In(p) + "[" + e.Of.In(p) + "]"
	}
	return e.Decl.In(p)
}

func named(p *Package, name string) *Expr { return &Expr{Decl: &Decl{p, name}} }
func builtin(name string) *Expr           { return named(nil, name) }
func pointerTo(e *Expr) *Expr             { return &Expr{Prefix: "*", Of: e} }
func sliceOf(e *Expr) *Expr               { return &Expr{Prefix: "[]", Of: e} }
func bytesOf(n int) *Expr                 { return &Expr{Prefix: "[" + strconv.Itoa(n) + "]", Of: byteType} }
func arrayOf(e *Expr) *Expr               { return pointerTo(&Expr{Decl: &Decl{HDMF, "Array"}, Of: e}) }
func setOf(e *Expr) *Expr                 { return &Expr{Decl: &Decl{HDMF, "Set"}, Of: e} }

var (
	byteType = builtin("byte")
	anyArray = named(HDMF, "AnyArray")
	blob     = pointerTo(named(HDMF, "Blob"))
)

// Result returns the type that the getter returns.
func (g *Getter) Result() *Expr {
	if g.Elem == nil {
		return blob
	}
	return arrayOf(g.Elem)
}
