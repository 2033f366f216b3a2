package spec

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// Listed is a namespace as its file lists it, with nothing of it loaded.
type Listed struct {
	Name, Version string
	// File lists the namespace, and Sources are its files of types as it names
	// them. A cached namespace has neither, and a bare file no Sources.
	File    string
	Sources []string
	// Imports names the namespaces that it imports.
	Imports []string
	// Requested is set if [Load] takes it for a part of the schema, and not only
	// for something to import.
	Requested bool
}

// Files returns the paths of File and of each source.
func (ns Listed) Files() []string {
	files := []string{ns.File}
	for _, source := range ns.Sources {
		files = append(files, sourcePath(ns.File, source))
	}
	return files
}

// List returns the namespaces that src offers when it is one of
// [Options.Include], one of each name and the main one first. If there are none,
// the diagnostics say why.
func List(src Source) ([]Listed, Diagnostics) {
	l := newLoader()
	s := l.shelve(src)
	requested := s.units
	for _, path := range s.schemaFiles() {
		requested = append(requested, l.unitsAt(path)...)
	}
	units := slices.Clone(requested)
	for _, path := range slices.Concat(s.namespaceFiles("", true), s.namespaceFiles("", false)) {
		if _, more, _ := l.namespaceFile(path); len(more) > 0 && !slices.Contains(units, more[0]) {
			units = append(units, more...)
		}
	}
	if len(units) == 1 && units[0].bare {
		if decls, _ := units[0].file.typeDecls(); len(decls) == 0 && units[0].file.found.HasErrors() {
			return nil, units[0].file.found
		}
	}
	if len(units) == 0 {
		l.requested(s)
		return nil, l.diagnostics(nil)
	}
	var listed []Listed
	for _, u := range l.oneOfEach(s, mainFirst(requested), units) {
		listed = append(listed, u.listed(slices.Contains(requested, u)))
	}
	return listed, nil
}

// mainFirst puts the latest version of a namespace ahead of the others, and behind
// them all any that another file imports, as a repository does its submodule.
func mainFirst(requested []*unit) []*unit {
	rank := func(u *unit) (rank int) {
		for _, other := range requested {
			switch {
			case other.file == u.file:
			case other.Name == u.Name && schema.CompareVersions(other.Version, u.Version) > 0:
				return 2
			case slices.Contains(other.importNames(), u.Name):
				rank = 1
			}
		}
		return rank
	}
	return slices.SortedStableFunc(slices.Values(requested), func(a, b *unit) int { return rank(a) - rank(b) })
}

// oneOfEach returns the requested namespaces of s, what they import, and then the
// rest of all. It leaves out a file that repeats a name, such as an export, an
// older version or the data of a test, which a search might otherwise prefer.
func (l *loader) oneOfEach(s *shelf, requested, all []*unit) (kept []*unit) {
	isKept := func(name string) bool { return slices.ContainsFunc(kept, func(u *unit) bool { return u.Name == name }) }
	var keep func(u *unit)
	keep = func(u *unit) {
		kept = append(kept, u)
		for _, name := range u.importNames() {
			if isKept(name) {
				continue
			}
			found := slices.DeleteFunc(slices.Clone(all), func(other *unit) bool { return other.Name != name })
			for _, near := range l.neighbours(cmp.Or(s.folder, filepath.Dir(u.file.name))) {
				if len(found) == 0 && !u.file.cached {
					found, _ = l.find(near, name)
				}
			}
			if len(found) > 0 {
				best, _ := choose(found, u)
				keep(best)
			}
		}
	}
	for _, u := range slices.Concat(requested, all) {
		repeats := slices.ContainsFunc(all, func(sibling *unit) bool {
			return sibling.file == u.file && !slices.Contains(kept, sibling) && isKept(sibling.Name)
		})
		if !isKept(u.Name) && !repeats {
			keep(u)
		}
	}
	return kept
}

func (u *unit) importNames() (names []string) {
	for _, e := range u.entries {
		if e.namespace.text != "" {
			names = append(names, e.namespace.text)
		}
	}
	return names
}

func (u *unit) listed(requested bool) Listed {
	ns := Listed{Name: u.Name, Version: u.Version, Imports: u.importNames(), Requested: requested}
	if !u.file.cached {
		ns.File = u.file.name
	}
	for _, e := range u.entries {
		if e.namespace.text == "" && !u.bare && !u.file.cached {
			ns.Sources = append(ns.Sources, e.source.text)
		}
	}
	return ns
}

// sourcePath returns where a source that a namespace file names lies on disk.
func sourcePath(namespaceFile, source string) string {
	if filepath.IsAbs(source) {
		return source
	}
	return filepath.Join(filepath.Dir(namespaceFile), filepath.FromSlash(source))
}
