package spec

import (
	"cmp"
	"path/filepath"
	"slices"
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
// [Options.Include], the requested ones first. If there are none, the
// diagnostics say why.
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
	for i := 0; i < len(units); i++ {
		u := units[i]
		listed = append(listed, u.listed(i < len(requested)))
		for _, name := range listed[i].Imports {
			if u.file.cached || slices.ContainsFunc(units, func(u *unit) bool { return u.Name == name }) {
				continue
			}
			for _, near := range l.neighbours(cmp.Or(s.folder, filepath.Dir(u.file.name))) {
				found, _ := l.find(near, name)
				units = append(units, found...)
			}
		}
	}
	return listed, nil
}

func (u *unit) listed(requested bool) Listed {
	ns := Listed{Name: u.Name, Version: u.Version, Requested: requested}
	if !u.file.cached {
		ns.File = u.file.name
	}
	for _, e := range u.entries {
		if e.namespace.text != "" {
			ns.Imports = append(ns.Imports, e.namespace.text)
		} else if !u.bare && !u.file.cached {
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
