package spec

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/hdmfgen/hdmfgen/internal/osfile"
)

// Source is where schemas come from: [Path], [Text] or [Cached].
type Source struct {
	name   string
	text   []byte
	cached []CachedNamespace
	origin origin
}

type origin uint8

const (
	onDisk origin = iota
	inMemory
	inDataFile
)

// Path is a namespace file, a file of types, or a folder. A file of types stands
// for the namespace that lists it, if one lies beside it or just above.
func Path(path string) Source { return Source{name: path} }

// Text is a file held in memory. It is read as if it lay at path.
func Text(path string, content []byte) Source {
	return Source{name: path, text: content, origin: inMemory}
}

// Cached is the schema that a data file holds. Positions start with label.
func Cached(label string, namespaces ...CachedNamespace) Source {
	return Source{name: label, cached: namespaces, origin: inDataFile}
}

// shelve returns a Source as a place to look for namespaces. A folder is not
// read until it is searched.
func (l *loader) shelve(src Source) *shelf {
	s := new(shelf)
	switch src.origin {
	case inMemory:
		f := parseFile(src.name, src.text)
		s.units = l.explainIfEmpty(f, f.units())
	case inDataFile:
		for _, c := range src.cached {
			s.units = append(s.units, l.explainIfEmpty(cachedUnits(src.name, c))...)
		}
		if len(src.cached) == 0 {
			l.failure(src.name, "the file holds no cached schema").cure("give the schema's namespace file instead")
		}
	default:
		if info, err := os.Stat(src.name); err == nil && info.IsDir() {
			s.folder, s.depth = src.name, maxSearchDepth
		} else {
			s.units = l.unitsAt(src.name)
		}
	}
	return s
}

// unitsAt reads a file that the caller named.
func (l *loader) unitsAt(path string) []*unit {
	f, units, err := l.namespaceFile(path)
	if err != nil {
		l.failure(path, "cannot read the file: %v", osfile.Reason(err))
		return nil
	}
	if len(units) == 1 && units[0].bare {
		return l.ownersOf(units[0])
	}
	return l.explainIfEmpty(f, units)
}

// explainIfEmpty returns units, the namespaces of f. If there are none, it has
// the errors of f reported, since they say why.
func (l *loader) explainIfEmpty(f *file, units []*unit) []*unit {
	if len(units) == 0 {
		l.use(f, false)
		l.lost = true
	}
	return units
}

// failure reports a source that cannot be opened at all.
func (l *loader) failure(name, format string, args ...any) *Diagnostic {
	f := &file{name: name}
	l.explainIfEmpty(f, nil)
	return f.fatal(place{}, format, args...)
}

// requested returns the namespaces that the user asked for by giving s as the
// schema.
func (l *loader) requested(s *shelf) []*unit {
	if s.folder == "" {
		return s.units
	}
	paths := s.schemaFiles()
	if len(paths) == 0 {
		d := l.failure(s.folder, "the folder holds no namespace file")
		d.cure("name a namespace file or a file of types")
		if misnamed := misnamedNamespaceFiles(s.folder); len(misnamed) > 0 {
			d.cure(cureMisnamed, quote(misnamed[0]))
		}
		return nil
	}
	if i := slices.IndexFunc(paths, func(p string) bool { return filepath.Dir(p) != filepath.Dir(paths[0]) }); i >= 0 {
		l.failure(s.folder, "the folder holds several schemas, such as %s and %s", paths[0], paths[i]).cure("name one of them")
		return nil
	}
	var units []*unit
	for _, path := range paths {
		units = append(units, l.unitsAt(path)...)
	}
	return units
}
