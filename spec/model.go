package spec

import (
	"fmt"
	"slices"
	"strings"
)

// Schema is a set of resolved namespaces. Nothing changes it once loaded.
type Schema struct {
	// Namespaces lists every namespace after those it imports.
	Namespaces []*Namespace
}

// Namespace returns the namespace of that name, or nil.
func (s *Schema) Namespace(name string) *Namespace {
	for _, ns := range s.Namespaces {
		if ns.Name == name {
			return ns
		}
	}
	return nil
}

// Requested returns the namespaces that were asked for, without those that
// were loaded only as dependencies.
func (s *Schema) Requested() []*Namespace {
	return slices.DeleteFunc(slices.Clone(s.Namespaces), func(ns *Namespace) bool { return !ns.Requested })
}

// Type finds a type by its name or as "namespace:Name". Of several types with
// one name, that of the latest namespace wins.
func (s *Schema) Type(name string) (*Type, error) {
	var known []string
	for _, ns := range slices.Backward(s.Namespaces) {
		if t := ns.Type(strings.TrimPrefix(name, ns.Name+":")); t != nil {
			return t, nil
		}
		for _, t := range ns.Types {
			known = append(known, t.Name)
		}
	}
	if near := nearest(name, known); near != "" {
		return nil, fmt.Errorf("the schema has no type %q; did you mean %q?", name, near)
	}
	return nil, fmt.Errorf("the schema has no type %q", name)
}

// Namespace is a named, versioned set of types.
type Namespace struct {
	Pos                          Position
	Name, Version, FullName, Doc string
	Authors, Contacts            []string
	// Language is the version of the schema language, such as "2.0.2".
	Language string
	// TypeKey is the attribute that names an object's type in a file:
	// "neurodata_type" if this namespace or one it imports spells it so, and
	// otherwise "data_type".
	TypeKey string
	// Requested is false for a namespace loaded only as a dependency.
	Requested bool
	// Imports are the namespaces that this one names directly.
	Imports []*Namespace
	// Types are those it defines, nested definitions included, in source order.
	Types []*Type

	byName map[string]*Type
	unit   *unit
}

// Type returns the type that ns itself defines under name, or nil.
func (ns *Namespace) Type(name string) *Type { return ns.byName[name] }

// Type is a group or dataset type.
type Type struct {
	// Pos is the place of the name in the definition.
	Pos       Position
	Name      string
	Namespace *Namespace
	// Parent is the type it extends, or nil.
	Parent *Type
	// Root describes an object of the type, with all that it inherits. Members
	// that the type leaves alone are the very same values as in Parent.Root.
	Root *Member

	decl *decl
}

// String returns the qualified name, "namespace:Name".
func (t *Type) String() string { return t.Namespace.Name + ":" + t.Name }

// Is reports whether t is ancestor or extends it. t may be nil.
func (t *Type) Is(ancestor *Type) bool {
	for ; t != nil; t = t.Parent {
		if t == ancestor {
			return true
		}
	}
	return false
}
