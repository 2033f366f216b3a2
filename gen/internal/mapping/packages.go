package mapping

import (
	"fmt"
	"go/doc"
	"go/token"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/hdmfgen/hdmfgen/spec"
	"github.com/hdmfgen/hdmfgen/spec/bindings"
)

// Options adjusts the mapping. gen.Options documents each field.
type Options struct {
	ImportPath                 string
	Imports, Packages, Renames map[string]string
	Wide, Exact                []string
}

// Precision says how wide the Go types of a namespace's unpinned numbers are.
type Precision uint8

// The kinds of Precision.
const (
	Exact        Precision = iota // as the schema says
	WideFloats                    // float32 is float64
	NarrowFloats                  // the same, but stored as float32 where no value would change
	Wide                          // the widest of the family
)

func (m *Model) addPackages(schema *spec.Schema, o Options) error {
	if err := o.check(schema); err != nil {
		return err
	}
	for _, ns := range schema.Namespaces {
		p := &Package{Namespace: ns, Precision: o.precision(ns), Name: o.Packages[ns.Name]}
		p.Path, p.Existing = o.Imports[ns.Name]
		p.Options = bindings.Options{Wide: p.Precision == Wide, Exact: p.Precision == Exact && buildsOnNWB(ns), Renames: map[string]string{}}
		for _, t := range ns.Types {
			s := &Struct{Type: t, Decl: Decl{Package: p}, Interface: Decl{Package: p}}
			p.Structs, m.structs[t] = append(p.Structs, s), s
		}
		m.Packages, m.packages[ns] = append(m.Packages, p), p
	}
	for t, s := range m.structs {
		s.Parent = m.structs[t.Parent]
	}
	return m.namePackages(o.ImportPath)
}

// foldersOfExisting returns the import path of the folder that holds the
// bindings of each namespace that existing bindings depend on. They were
// generated together, and a second copy would give types that do not match.
func (m *Model) foldersOfExisting() map[*Package]string {
	folders := map[*Package]string{}
	for _, p := range slices.Backward(m.Packages) {
		folder, implied := folders[p]
		if p.Existing {
			folder = path.Dir(p.Path)
		} else if !implied {
			continue
		}
		for _, ns := range p.Namespace.Imports {
			folders[m.packages[ns]] = folder
		}
	}
	return folders
}

func (o Options) precision(ns *spec.Namespace) Precision {
	switch {
	case slices.Contains(o.Wide, ns.Name):
		return Wide
	case slices.Contains(o.Exact, ns.Name):
	// PyNWB stores times and rates as float64, whatever a schema says.
	case isNWB(ns):
		return WideFloats
	case buildsOnNWB(ns):
		return NarrowFloats
	}
	return Exact
}

func isNWB(ns *spec.Namespace) bool { return ns.Name == "core" && ns.Type("NWBFile") != nil }

func buildsOnNWB(ns *spec.Namespace) bool {
	return isNWB(ns) || slices.ContainsFunc(ns.Imports, buildsOnNWB)
}

func (o Options) check(schema *spec.Schema) error {
	imported, named := slices.Sorted(maps.Keys(o.Imports)), slices.Sorted(maps.Keys(o.Packages))
	for _, name := range slices.Concat(imported, named, o.Wide, o.Exact) {
		if schema.Namespace(name) == nil {
			var known []string
			for _, ns := range schema.Namespaces {
				known = append(known, ns.Name)
			}
			return fmt.Errorf("the schema has no namespace %q, only %s", name, strings.Join(known, ", "))
		}
	}
	for _, name := range o.Wide {
		if slices.Contains(o.Exact, name) {
			return fmt.Errorf("namespace %s cannot be both wide and exact", name)
		}
	}
	for _, name := range imported {
		if err := module.CheckImportPath(o.Imports[name]); err != nil {
			return fmt.Errorf("bindings of namespace %s: %w", name, err)
		}
	}
	for _, name := range named {
		if pkg := o.Packages[name]; !usablePackageName(pkg) {
			return fmt.Errorf("%q cannot name the package of namespace %s; try %q", pkg, name, packageName(pkg))
		}
	}
	return nil
}

// namePackages gives each package a name of its own, and the path to go with it.
func (m *Model) namePackages(importPath string) error {
	wanted := map[string]int{}
	for _, p := range m.Packages {
		if p.Name == "" {
			wanted[packageName(p.Namespace.Name)]++
		} else {
			wanted[strings.ToLower(p.Name)]++
		}
	}
	owners, folders := map[string]*Package{}, m.foldersOfExisting()
	for _, p := range m.Packages {
		ns := p.Namespace
		if p.Name == "" {
			if p.Name = packageName(ns.Name); wanted[p.Name] > 1 {
				p.Name += "_" + fingerprint(ns.Name)
				m.warn(p, ns.Pos, ruleNameClash, fmt.Sprintf("choose a name with --package %s=NAME", ns.Name),
					"namespace %q shares its package name with another, so it is package %s", ns.Name, p.Name)
			}
		}
		if folder, implied := folders[p]; implied && !p.Existing {
			p.Path, p.Existing = path.Join(folder, p.Name), true
		} else if !p.Existing {
			p.Path = path.Join(importPath, p.Name)
		}
		// Folders that differ only in case are one folder on some machines.
		folder := strings.ToLower(p.Path)
		if other := owners[folder]; other != nil {
			return fmt.Errorf("namespaces %s and %s cannot both be package %s", other.Namespace.Name, p.Namespace.Name, p.Path)
		}
		owners[folder] = p
	}
	return nil
}

// packageName returns the lower-case ASCII letters and digits of a namespace's
// name, with "ns" added where Go would not take them as they are.
func packageName(namespace string) string {
	name := strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= '0' && r <= '9' {
			return r
		}
		return -1
	}, strings.ToLower(namespace))
	if len(name) > maxPackageName {
		name = name[:maxPackageName]
	}
	switch {
	case name == "" || name[0] <= '9':
		return "ns" + name
	case !usablePackageName(name):
		return name + "ns"
	}
	return name
}

// maxPackageName keeps folder names well within what file systems allow.
const maxPackageName = 100

// specialPackages mean something to the go command, or would be hidden by a
// name that generated code declares.
var specialPackages = []string{
	"main", "init", "internal", "vendor", "testdata", "documentation",
	"namespace", "x", "description", "rows",
}

func usablePackageName(name string) bool {
	return token.IsIdentifier(name) && !token.IsExported(name) && name[0] != '_' && !strings.HasSuffix(name, "_test") &&
		!doc.IsPredeclared(name) && !slices.Contains(specialPackages, name) && module.CheckImportPath(name) == nil
}
