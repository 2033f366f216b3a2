package spec

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/schema"

	"github.com/hdmfgen/hdmfgen/internal/osfile"
	"github.com/hdmfgen/hdmfgen/spec/internal/document"
)

// A search of a folder goes no further than this.
const (
	maxSearchDepth   = 8
	maxSearchFolders = 20_000
)

// shelf is a place where namespaces may be found. A folder's files are listed,
// read and parsed only once they are needed.
type shelf struct {
	units []*unit
	// folder is "" unless there is one to search, down to depth levels.
	folder string
	depth  int

	paths  []string
	listed bool
}

// files returns the YAML and JSON files in the folder, shallowest first.
func (s *shelf) files() []string {
	if s.listed || s.folder == "" {
		return s.paths
	}
	s.listed = true
	level, seen := []string{s.folder}, 0
	for depth := 0; depth <= s.depth && seen < maxSearchFolders; depth++ {
		var next []string
		for _, dir := range level[:min(len(level), maxSearchFolders-seen)] {
			seen++
			entries, _ := os.ReadDir(dir) // what cannot be read holds nothing to find
			for _, e := range entries {
				name := e.Name()
				path, mode := filepath.Join(dir, name), e.Type()
				if mode&os.ModeSymlink != 0 {
					if info, err := os.Stat(path); err == nil {
						mode = info.Mode()
					}
				}
				switch {
				case name[0] == '.' || name == "__pycache__" || name == "node_modules":
				case mode.IsDir():
					next = append(next, path)
				case mode.IsRegular() && hasSchemaExtension(name):
					s.paths = append(s.paths, path)
				}
			}
		}
		level = next
	}
	return s.paths
}

func hasSchemaExtension(name string) bool {
	ext := strings.ToLower(filepath.Ext(name))
	return ext == ".yaml" || ext == ".yml" || ext == ".json"
}

func namedAsNamespace(path string) bool {
	return strings.Contains(strings.ToLower(filepath.Base(path)), "namespace")
}

// listsNamespaces tells a namespace file from others without parsing it.
func listsNamespaces(text string) bool {
	if strings.Contains(text, `"$schema"`) {
		return false
	}
	for rest := text; ; {
		before, after, ok := strings.Cut(rest, "namespaces")
		if !ok {
			return false
		}
		before = strings.TrimRight(before, " \t\"'")
		if strings.HasPrefix(strings.TrimLeft(after, " \"'"), ":") && (before == "" || strings.ContainsRune("\n{", rune(before[len(before)-1]))) {
			return true
		}
		rest = after
	}
}

// namespaceFiles returns the namespace files on s that hold the given text.
// Files that are named as namespace files usually are, so the rest are read
// only if those give nothing.
func (s *shelf) namespaceFiles(holding string, named bool) []string {
	var found []string
	for _, path := range s.files() {
		if namedAsNamespace(path) != named {
			continue
		}
		if data, err := readFile(path); err == nil {
			if text := document.Decode(data); strings.Contains(text, holding) && listsNamespaces(text) {
				found = append(found, path)
			}
		}
	}
	return found
}

// find returns the namespaces on s that have that name, or all for "". It also
// returns a file that may hold one but does not parse.
func (l *loader) find(s *shelf, name string) (found []*unit, broken *file) {
	keep := func(units []*unit) {
		for _, u := range units {
			if name == "" || u.Name == name {
				found = append(found, u)
			}
		}
	}
	keep(s.units)
	for _, named := range []bool{true, false} {
		if len(found) > 0 {
			break
		}
		for _, path := range s.namespaceFiles(name, named) {
			if f, units, err := l.namespaceFile(path); err == nil && f.root == nil {
				broken = f
			} else {
				keep(units)
			}
		}
	}
	return found, broken
}

// namespaceFile parses a file once, however often it is found.
func (l *loader) namespaceFile(path string) (*file, []*unit, error) {
	key := osfile.Absolute(path)
	if known, ok := l.parsed[key]; ok {
		return known.file, known.units, nil
	}
	data, ok := l.unsaved[key]
	if !ok {
		var err error
		if data, err = readFile(path); err != nil {
			return nil, nil, err
		}
	}
	f := parseFile(path, data)
	units := f.units()
	l.parsed[key] = listing{f, units}
	return f, units, nil
}

// neighbours returns where the imports of a namespace file in dir are looked for
// without being included: hdmf-common in a checkout of NWB's schema, and dir
// itself.
func (l *loader) neighbours(dir string) []*shelf {
	if _, ok := l.beside[dir]; !ok {
		l.beside[dir] = []*shelf{{folder: filepath.Join(dir, "..", "hdmf-common-schema", "common")}, {folder: dir}}
	}
	return l.beside[dir]
}

// choose picks among namespaces of one name: the nearest to the importer, then
// the latest. rival is another version that is just as near, if there is one.
func choose(found []*unit, importer *unit) (best, rival *unit) {
	found = withoutExports(found, func(u *unit) bool { return u.file.exported })
	from := osfile.Absolute(importer.file.name)
	nearness := func(u *unit) int {
		path := osfile.Absolute(u.file.name)
		n := 0
		for n < min(len(path), len(from)) && path[n] == from[n] {
			n++
		}
		return strings.Count(path[:n], string(filepath.Separator))
	}
	slices.SortStableFunc(found, func(a, b *unit) int {
		return cmp.Or(cmp.Compare(nearness(b), nearness(a)), schema.CompareVersions(b.Version, a.Version))
	})
	for _, u := range found[1:] {
		if u.Version != found[0].Version && nearness(u) == nearness(found[0]) {
			return found[0], u
		}
	}
	return found[0], nil
}

// schemaFiles returns what a folder given as the schema stands for: its
// shallowest namespace files, or else the one file that it holds.
func (s *shelf) schemaFiles() []string {
	found := s.namespaceFiles("", true)
	if len(found) == 0 {
		found = s.namespaceFiles("", false)
	}
	found = withoutExports(found, isExport)
	if len(found) == 0 {
		direct := slices.DeleteFunc(slices.Clone(s.files()), func(path string) bool { return filepath.Dir(path) != filepath.Clean(s.folder) })
		if len(direct) > 1 {
			direct = slices.DeleteFunc(direct, func(path string) bool { return !namedAsNamespace(path) })
		}
		return direct
	}
	depth := func(path string) int { return strings.Count(path, string(filepath.Separator)) }
	least := depth(found[0])
	return slices.DeleteFunc(found, func(path string) bool { return depth(path) > least })
}
