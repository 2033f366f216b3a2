// Package spec loads, resolves and checks schemas in the HDMF specification
// language.
//
// [Load] works in four phases, and goes on after a mistake in any of them:
//
//  1. Find the namespaces, and parse their sources in parallel (loader.open).
//  2. Bind the names of types to their definitions (unit.bind).
//  3. Merge each type with what it inherits and includes (merge).
//  4. Check what only the merged types show (unit.check).
//
// Some words have a set meaning here:
//
//   - A member is a group, dataset, attribute or link within a type. An include
//     is a member that is itself of a type, which data_type_inc names.
//   - A declaration is one YAML mapping that describes a member. A definition is
//     a declaration that has data_type_def.
//   - A bare file holds types, and is given without a namespace file.
//   - To pin a member is to fix its exact type with dtype_numpy.
//   - To lower a schema is to rewrite it in the older language that hdmf reads.
//   - A cure is the hint in a diagnostic that says what to write instead.
package spec

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/hdmfgen/hdmfgen/internal/osfile"
)

// Options adjusts Load.
type Options struct {
	// Include is where to look for namespaces that the schema imports.
	Include []Source
	// Disable lists rules whose warnings are not wanted.
	Disable []string
	// Unsaved has, by absolute path, text to read in place of what is on disk.
	Unsaved map[string][]byte
}

// Load reads, resolves and checks a schema and all that it imports. It returns
// every mistake that it finds, and a nil Schema if any of them is an error.
// Warnings cover only the namespaces that were asked for.
func Load(schema Source, o Options) (*Schema, Diagnostics) {
	l, s := load(schema, o)
	found := l.diagnostics(o.Disable)
	if found.HasErrors() {
		return nil, found
	}
	return s, found
}

// load returns as much of the schema as its mistakes leave.
func load(schema Source, o Options) (*loader, *Schema) {
	l := newLoader()
	l.unsaved = o.Unsaved
	own := l.shelve(schema)
	for _, src := range o.Include {
		l.shelves = append(l.shelves, l.shelve(src))
	}
	if own.folder != "" {
		l.spare = append(l.spare, own)
	}
	for i, src := range o.Include {
		if src.origin == onDisk {
			l.spare = append(l.spare, l.neighbours(cmp.Or(l.shelves[i].folder, filepath.Dir(src.name)))...)
		}
	}
	for _, u := range l.claim(l.requested(own)) {
		l.open(u, nil)
	}
	return l, l.resolve()
}

// loader is the state of one call of Load.
type loader struct {
	// An import is looked for first in shelves, which are Options.Include, then
	// beside the file that imports it, and last in spare: the folder of the schema
	// and those beside the includes.
	shelves, spare []*shelf
	// parsed holds namespace files by path, and beside the result of neighbours by
	// folder, so that neither is worked out twice.
	parsed map[string]listing
	beside map[string][]*shelf
	// chosen holds the one namespace in use for each name, and order lists them
	// after their imports.
	chosen map[string]*unit
	order  []*unit
	// unsaved is Options.Unsaved.
	unsaved map[string][]byte
	// count is how many namespaces were opened.
	count int
	// files are those whose errors are reported, and warn is true for those whose
	// warnings are too.
	files []*file
	warn  map[*file]bool
	// lost is set if a source that the caller named could not be read.
	lost bool

	parsing sync.WaitGroup
	// slots limits how many sources are parsed at once.
	slots chan struct{}
}

func newLoader() *loader {
	return &loader{
		parsed: map[string]listing{}, beside: map[string][]*shelf{}, chosen: map[string]*unit{},
		warn: map[*file]bool{}, slots: make(chan struct{}, runtime.GOMAXPROCS(0)),
	}
}

// listing is a parsed namespace file, and the namespaces that it lists.
type listing struct {
	file  *file
	units []*unit
}

// use has the errors of f reported, and its warnings too if warn is set. A file
// that a search only came across is never used, so its mistakes stay unreported.
func (l *loader) use(f *file, warn bool) {
	if _, ok := l.warn[f]; !ok {
		l.files = append(l.files, f)
	}
	l.warn[f] = l.warn[f] || warn
}

// claim marks the namespaces as asked for, and drops those that repeat a name.
func (l *loader) claim(units []*unit) []*unit {
	return slices.DeleteFunc(slices.Clone(units), func(u *unit) bool {
		l.use(u.file, true)
		first := l.chosen[u.Name]
		if first == nil {
			l.chosen[u.Name], u.Requested = u, true
		} else if u.Name != "" {
			u.file.report(ruleNamespaceDuplicate, u.node.KeyPlace("name"), "the namespace %s is already defined at %s", quote(u.Name), first.Pos).
				cure("rename or remove one")
		}
		return first != nil
	})
}

// open starts parsing the sources of u, and opens what it imports. importers
// are the namespaces on the way to u.
func (l *loader) open(u *unit, importers []*unit) {
	if u.opened {
		return
	}
	u.opened = true
	l.use(u.file, u.Requested)
	l.count++
	if l.count > maxNamespaces {
		if l.count == maxNamespaces+1 {
			u.file.report(ruleLimit, u.node.Place, "the schema has more namespaces than the limit of %d", maxNamespaces)
		}
		u.incomplete = true
		return
	}
	l.parseSources(u)
	if u.bare && u.Requested {
		l.inferImports(u)
	}
	importers = append(importers, u)
	for _, e := range u.entries {
		if e.namespace.text == "" {
			continue
		}
		imported := l.locate(e.namespace, u)
		if i := slices.Index(importers, imported); i >= 0 {
			u.file.report(ruleNamespaceCycle, e.namespace.at, "the namespace imports itself: %s", cycleLabel(importers[i:], func(u *unit) string { return u.Name })).
				cure("move what they share to a namespace of its own")
			imported = nil
		}
		if imported == nil {
			u.incomplete = true
			continue
		}
		l.open(imported, importers)
		e.imported = imported
		if !slices.Contains(u.Imports, imported.Namespace) {
			u.Imports = append(u.Imports, imported.Namespace)
		}
	}
	l.order = append(l.order, u)
}

func cycleLabel[T any](cycle []T, name func(T) string) string {
	const most = 6
	var names []string
	for _, item := range cycle[:min(len(cycle), most)] {
		names = append(names, quote(name(item)))
	}
	if len(cycle) > most {
		names = append(names, "...")
	}
	return strings.Join(append(names, names[0]), " -> ")
}

// locate finds the namespace that u imports, or reports why it cannot.
func (l *loader) locate(name word, u *unit) *unit {
	if known := l.chosen[name.text]; known != nil {
		return known
	}
	shelves := l.shelves
	if !u.file.cached {
		shelves = slices.Concat(shelves, l.neighbours(filepath.Dir(u.file.name)))
	}
	shelves = slices.Concat(shelves, l.spare)
	var broken *file
	for _, s := range shelves {
		found, unparsed := l.find(s, name.text)
		broken = cmp.Or(broken, unparsed)
		if len(found) == 0 {
			continue
		}
		best, rival := choose(found, u)
		if rival != nil {
			u.file.report(ruleNamespaceAmbiguous, name.at, "found %s in versions %s and %s, and took the first, from %s",
				quote(name.text), quote(best.Version), quote(rival.Version), best.file.name).cure("give -I the namespace file that you want")
		}
		l.chosen[name.text] = best
		return best
	}
	if broken != nil {
		l.use(broken, false)
	} else if !l.lost {
		l.reportMissing(name, u, shelves)
	}
	return nil
}

// cureNWB says where NWB's schema is to be had.
const cureNWB = `pass -I an NWB file, a checkout of nwb-schema or an installed PyNWB: -I "$(python -c 'import pynwb; print(pynwb.__path__[0])')"`

func (l *loader) reportMissing(name word, u *unit, shelves []*shelf) {
	var known []string
	for _, s := range shelves {
		found, _ := l.find(s, "")
		for _, other := range found {
			if other != u {
				known = append(known, other.Name)
			}
		}
	}
	d := u.file.report(ruleNamespaceMissing, name.at, "the namespace %s was not found", quote(name.text))
	switch {
	case name.text == "core" || name.text == "hdmf-common" || name.text == "hdmf-experimental":
		d.cure(cureNWB)
	case hasSchemaExtension(name.text):
		d.cure("`namespace` takes the name of a namespace; a file of types is listed with `source`")
	case !d.suggest(name.text, append(known, "core", "hdmf-common")):
		d.cure("pass -I its namespace file, a folder that holds it, or a data file that uses it")
	}
}

// inferImports gives a bare file the included namespaces that define the types
// it uses but lacks.
func (l *loader) inferImports(u *unit) {
	l.parsing.Wait()
	lacking := map[string]bool{}
	defined := u.definitions()
	for _, def := range defined {
		def.eachUse(func(name word) { lacking[name.text] = true })
	}
	for _, def := range defined {
		delete(lacking, def.def.text)
	}
	var imports []*entry
	for _, s := range slices.Concat(l.shelves, l.spare) {
		if len(lacking) == 0 {
			break
		}
		found, _ := l.find(s, "")
		for _, other := range found {
			if len(lacking) == 0 || l.chosen[other.Name] != nil {
				continue
			}
			l.parseSources(other)
			l.parsing.Wait()
			before := len(lacking)
			for _, def := range other.definitions() {
				delete(lacking, def.def.text)
			}
			if len(lacking) < before {
				imports = append(imports, importEntry(other.Name, u.file.root.Place))
			}
		}
	}
	u.entries = append(imports, u.entries...)
	u.incomplete = u.incomplete || l.lost
}

// parseSources parses the sources of u in the background. Each goroutine writes
// only to its own entry and file.
func (l *loader) parseSources(u *unit) {
	if u.started {
		return
	}
	u.started = true
	seen := map[string]*entry{}
	for _, e := range u.entries {
		if e.source.text == "" {
			continue
		}
		if first := seen[filepath.Clean(e.source.text)]; first != nil {
			u.file.report(ruleNamespaceEntry, e.source.at, "the source %s is already listed on line %d", quote(e.source.text), first.source.at.Line).
				cure("remove one")
			continue
		}
		seen[filepath.Clean(e.source.text)] = e
		parse := l.reader(u, e)
		if parse == nil {
			u.incomplete = true
			continue
		}
		l.parsing.Go(func() {
			l.slots <- struct{}{}
			defer func() { <-l.slots }()
			e.file = parse()
			e.file.inheritLanguage(u.file)
			e.decls, e.whole = e.file.typeDecls()
		})
	}
}

// reader reads the source that e names, and returns the function that parses it.
func (l *loader) reader(u *unit, e *entry) func() *file {
	if u.bare {
		return func() *file { return u.file }
	}
	if u.file.cached {
		return u.cachedReader(e)
	}
	path := sourcePath(u.file.name, e.source.text)
	if data, ok := l.unsaved[osfile.Absolute(path)]; ok {
		return func() *file { return parseFile(path, data) }
	}
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		err = errors.New("it is not a regular file")
	}
	var data []byte
	if err == nil {
		data, err = readFile(path)
	}
	if err == nil {
		return func() *file { return parseFile(path, data) }
	}
	d := u.file.fatal(e.source.at, "cannot read the source %s: %v", quote(e.source.text), osfile.Reason(err))
	if errors.Is(err, fs.ErrNotExist) {
		var names []string
		for _, other := range (&shelf{folder: filepath.Dir(path)}).files() {
			names = append(names, filepath.Base(other))
		}
		switch base := filepath.Base(path); {
		case d.suggest(base, names), d.suggest(base+".YAML", names):
		case !hasSchemaExtension(base):
			d.cure("`source` takes the name of a file; a namespace is imported with `namespace`")
		default:
			d.cure("sources are looked for beside the namespace file")
		}
	}
	return nil
}

// diagnostics returns the findings of the files in use, in source order, without
// repeats and without warnings that are turned off.
func (l *loader) diagnostics(disabled []string) Diagnostics {
	var all Diagnostics
	seen := map[Diagnostic]bool{}
	for _, f := range l.files {
		slices.SortStableFunc(f.found, func(a, b Diagnostic) int {
			return cmp.Or(a.Pos.Line-b.Pos.Line, a.Pos.Column-b.Pos.Column)
		})
		for _, d := range f.found {
			key := d
			key.Excerpt = ""
			isImported, isOff := !l.warn[f], d.Warning && (f.ignored(d) || slices.Contains(disabled, d.Rule))
			if seen[key] || isOff || isImported && (d.Warning || isForAuthors(d.Rule)) {
				continue
			}
			seen[key] = true
			all = append(all, d)
		}
	}
	return all
}
