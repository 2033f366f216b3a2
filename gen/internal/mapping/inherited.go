package mapping

import "slices"

// inheritMethods lists the getters and column methods of the ancestors of s that s
// declares again, because Go's promotion of a method panics on a nil receiver.
func (s *Struct) inheritMethods() {
	seen := map[string]bool{}
	for a := s; a != nil; a = a.Parent {
		// An embedded type of the same name hides a method.
		inherits := func(name string) bool {
			first := !seen[name]
			seen[name] = true
			return first && a != s && len(s.Selector(a, name)) == 1
		}
		for _, g := range a.Getters {
			if inherits(g.Name) {
				again := *g
				again.Selector = s.Selector(g.Field.Owner, g.Field.Name)
				s.InheritedGetters = append(s.InheritedGetters, &again)
			}
		}
		if a.Row == nil {
			continue
		}
		if a.Row.Region != nil && inherits("Region") {
			s.InheritedRegion = a.Row.Region
		}
		for _, c := range a.Row.Columns {
			if inherits(c.Method) {
				s.InheritedColumns = append(s.InheritedColumns, c)
			}
		}
	}
}

// Declared holds what a user's own files declare in each package: "Name" for anything at
// the top level, and "Type.Name" for a method. It is keyed by the package's name.
type Declared map[string]map[string]bool

// GiveWay renames the constructors and drops the inherited methods that would clash
// with a user's own code, and reports whether there were any.
func (m *Model) GiveWay(declared Declared) (changed bool) {
	for _, p := range m.Packages {
		for _, s := range sortedStructs(p) {
			if c := s.Constructor; declared[p.Name][c.Name] {
				c.Name += constructorSuffix
				for declared[p.Name][c.Name] || p.names.has(c.Name) {
					c.Name += "_"
				}
				p.names.take(c.Name)
				changed = true
			}
			before := len(s.InheritedGetters) + len(s.InheritedColumns)
			s.InheritedGetters = slices.DeleteFunc(s.InheritedGetters, func(g *Getter) bool { return declared.hasMethod(s, g.Name) })
			s.InheritedColumns = slices.DeleteFunc(s.InheritedColumns, func(c *Column) bool { return declared.hasMethod(s, c.Method) })
			changed = changed || len(s.InheritedGetters)+len(s.InheritedColumns) < before
			if s.InheritedRegion != nil && declared.hasMethod(s, "Region") {
				s.InheritedRegion, changed = nil, true
			}
		}
	}
	return changed
}

// hasMethod reports whether the user gave s, which may be nil, or an ancestor a method of that name.
func (d Declared) hasMethod(s *Struct, name string) bool {
	return s != nil && (d[s.Package.Name][s.Name+"."+name] || d.hasMethod(s.Parent, name))
}
