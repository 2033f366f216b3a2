// Package mapping settles what a schema becomes in Go: every package, name and
// type. Package gen prints the result, and show and breaking read it.
//
// [Build] first finds the fields and their types (fields.go, sets.go,
// tables.go), and then names everything (naming.go). Neither step depends on
// the order of declarations. The rules are frozen; docs/mapping.md states them.
package mapping

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hdmfgen/hdmfgen/internal/flatten"
	"github.com/hdmfgen/hdmfgen/spec"
	"github.com/hdmfgen/hdmfgen/spec/bindings"
)

// Model is the Go side of a schema.
type Model struct {
	// Packages lists every package after those it imports.
	Packages []*Package
	// Warnings are about the requested namespaces, in source order.
	Warnings spec.Diagnostics

	packages map[*spec.Namespace]*Package
	structs  map[*spec.Type]*Struct
	renames  *renames
}

// Package is the Go side of a namespace.
type Package struct {
	Namespace  *spec.Namespace
	Name, Path string
	// Existing is set for bindings that were generated elsewhere.
	Existing  bool
	Precision Precision
	// Options are those that made a difference to the package.
	Options bindings.Options
	// Structs are in the order of Namespace.Types.
	Structs []*Struct

	names *scope
}

// Struct is the Go side of a type.
type Struct struct {
	Decl
	Type   *spec.Type
	Parent *Struct
	// Interface is AnyT, and As is the name of its method.
	Interface Decl
	As        string
	// Fields, Getters, Compounds and Refinements leave out what is inherited.
	Fields      []*Field
	Getters     []*Getter
	Compounds   []*Compound
	Refinements []Refinement
	// Row is set for tables.
	Row         *Row
	Constructor *Constructor
	// InheritedGetters and InheritedColumns are the methods of ancestors that it declares again.
	InheritedGetters []*Getter
	InheritedColumns []*Column
	// InheritedRegion is the result of the method Region, if it declares that again too.
	InheritedRegion *Struct

	byTag   map[string][]*Field
	getters map[string]*Getter
	// included lists the includes whose contents are still to be mapped.
	included []place
	// refinedData lists the includes that state a dtype or shape.
	refinedData []place
	mapped      bool
	names       *scope
}

// Field is one field of a Struct.
type Field struct {
	Name, Tag string
	Type      *Expr
	Owner     *Struct
	// Member is what the field holds, or for a set the group that it lists.
	Member *spec.Member
	// Holds lists the unnamed members that a set was made for, and is nil for
	// any other field.
	Holds []*spec.Member
	// Required is set if the member and everything on its path are required.
	Required bool
	// Replaces is the inherited field that could not hold the member, or nil.
	Replaces *Field

	holder
	// words are the names along the path, from which the field takes its own.
	words []string
}

// Getter is a method that gives a dynamic field its refined element type.
type Getter struct {
	Name   string
	Field  *Field
	Member *spec.Member
	// Elem is the element type of the array, or nil for a blob.
	Elem *Expr
	// Selector leads from the receiver to Field.
	Selector []string

	element element
}

// Compound is the struct for the elements of a compound dtype.
type Compound struct {
	Decl
	Fields []*CompoundField
	// Tag is the path of the member that it was made for, and Pos its place.
	Tag string
	Pos spec.Position

	words []string
}

// CompoundField is one field of a Compound.
type CompoundField struct {
	Name  string
	Type  *Expr
	Field spec.Field

	element element
}

// Refinement is a member that a type constrains without adding a field.
type Refinement struct {
	Path   string
	Member *spec.Member
	// Old is what Member redefines, or nil if it is a further unnamed member.
	Old *spec.Member
}

// Build maps a schema to Go. It fails only for options that do not fit the
// schema; see also [CheckRenames].
func Build(schema *spec.Schema, o Options) (*Model, error) {
	m := &Model{packages: map[*spec.Namespace]*Package{}, structs: map[*spec.Type]*Struct{}}
	if err := m.addPackages(schema, o); err != nil {
		return nil, err
	}
	// Types may include each other, so the order of work has to be fixed.
	for _, p := range m.Packages {
		for _, s := range sortedStructs(p) {
			m.mapIncluded(s)
		}
		for _, s := range sortedStructs(p) {
			m.mapRow(s)
		}
	}
	if err := m.nameAll(o.Renames); err != nil {
		return nil, err
	}
	slices.SortStableFunc(m.Warnings, func(a, b spec.Diagnostic) int {
		return cmp.Or(cmp.Compare(a.Pos.File, b.Pos.File), a.Pos.Line-b.Pos.Line, a.Pos.Column-b.Pos.Column)
	})
	return m, nil
}

func sortedStructs(p *Package) []*Struct {
	return slices.SortedFunc(slices.Values(p.Structs), func(a, b *Struct) int { return cmp.Compare(a.Type.Name, b.Type.Name) })
}

// Struct returns the Go side of t.
func (m *Model) Struct(t *spec.Type) *Struct { return m.structs[t] }

// Package returns the Go side of ns.
func (m *Model) Package(ns *spec.Namespace) *Package { return m.packages[ns] }

// Field returns the field in use for a named member, inherited or not, or nil.
func (s *Struct) Field(path string) *Field {
	for ; s != nil; s = s.Parent {
		if fields := s.byTag[path]; len(fields) > 0 {
			return fields[0]
		}
	}
	return nil
}

// Set returns the set that takes objects of type t in the group at path, or nil.
func (s *Struct) Set(path string, t *spec.Type) *Field {
	for _, set := range s.sets(path) {
		if set.accepts(t) {
			return set
		}
	}
	return nil
}

// sets returns the sets of the group at path, the most derived first.
func (s *Struct) sets(path string) (sets []*Field) {
	tag := flatten.Below(path, "*")
	for ; s != nil; s = s.Parent {
		sets = append(sets, s.byTag[tag]...)
	}
	return sets
}

// Selector returns the shortest chain of names that leads from a value of s to
// name, which is a field or the embedded parent in its ancestor owner. It has
// more than one link only where a type in between has the same name.
func (s *Struct) Selector(owner *Struct, name string) []string {
	for a := s; a != owner; a = a.Parent {
		if a.Parent.Name == name {
			return append(s.Selector(a, name), a.Parent.Selector(owner, name)...)
		}
	}
	return []string{name}
}

// The rules of the warnings that mapping gives.
const (
	ruleNameClash = "go-name-clash"
	ruleOwnField  = "go-own-field"
	ruleNoField   = "go-no-field"
)

func (m *Model) warn(p *Package, pos spec.Position, rule, hint, format string, args ...any) {
	if p.Namespace.Requested {
		m.Warnings = append(m.Warnings, spec.Diagnostic{
			Pos: pos, Warning: true, Rule: rule, Message: fmt.Sprintf(format, args...), Hint: hint,
		})
	}
}
