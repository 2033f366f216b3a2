package schema

import (
	"fmt"
)

// Catalog is a set of namespaces, each with all that it imports.
type Catalog struct {
	// Namespaces lists every namespace after those it imports.
	Namespaces []*Namespace
}

// Add adds ns and its imports. Two bindings of one namespace are an error.
func (s *Catalog) Add(ns *Namespace) error {
	switch known := s.Namespace(ns.Name); {
	case known == ns:
		return nil
	case known != nil:
		return fmt.Errorf("namespace %s comes from two generated packages (versions %s and %s); "+
			"use one, and generate its dependents with --import", ns.Name, known.Version, ns.Version)
	}
	for _, imported := range ns.Imports {
		if err := s.Add(imported); err != nil {
			return err
		}
	}
	s.Namespaces = append(s.Namespaces, ns)
	return nil
}

// Namespace returns the namespace of that name, or nil.
func (s *Catalog) Namespace(name string) *Namespace {
	for _, ns := range s.Namespaces {
		if ns.Name == name {
			return ns
		}
	}
	return nil
}

// Lookup returns the type that a file calls name in namespace, or nil. Types
// have moved between namespaces, and some writers give the importing one or
// none, so the namespace's imports are searched too.
func (s *Catalog) Lookup(namespace, name string) *Type {
	if namespace == "" {
		return lookup(s.Namespaces, name)
	}
	if ns := s.Namespace(namespace); ns != nil {
		return lookup([]*Namespace{ns}, name)
	}
	return nil
}

func lookup(spaces []*Namespace, name string) *Type {
	for _, ns := range spaces {
		if t := ns.Type(name); t != nil {
			return t
		}
	}
	for _, ns := range spaces {
		if t := lookup(ns.Imports, name); t != nil {
			return t
		}
	}
	return nil
}
