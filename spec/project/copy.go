package project

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/internal/osfile"
	"github.com/hdmfgen/hdmfgen/spec"
	"github.com/hdmfgen/hdmfgen/spec/internal/document"
)

// Copy is all that a project keeps of a dependency.
type Copy struct {
	// Source is the entry for hdmfgen.yaml, and Commit what a tag in it led to.
	Source, Commit string
	// Namespaces are those that it holds, with the main one first.
	Namespaces []spec.Listed

	// include is that of its Pin.
	include string
	files   map[string][]byte
}

// CopyPath reads the namespaces that a file or folder offers as an include,
// with their sources and licences. If root is not "", no file may lie outside
// that folder, even through a symbolic link.
func CopyPath(place, root string) (*Copy, error) {
	place, err := filepath.Abs(place)
	if err != nil {
		return nil, err
	}
	listed, found := spec.List(spec.Path(place))
	if listed == nil {
		return nil, firstError(found)
	}
	listed = slices.DeleteFunc(listed, func(ns spec.Listed) bool {
		return !ns.Requested && slices.ContainsFunc(ns.Sources, filepath.IsAbs)
	})
	var paths []string
	for _, ns := range listed {
		if i := slices.IndexFunc(ns.Sources, filepath.IsAbs); i >= 0 {
			return nil, fmt.Errorf("namespace %s has the source %s, and a copy needs relative paths", ns.Name, ns.Sources[i])
		}
		paths = append(paths, ns.Files()...)
	}
	top := commonFolder(place, paths)
	read := os.ReadFile
	if root != "" {
		confined, err := os.OpenRoot(root)
		if err != nil {
			return nil, err
		}
		defer confined.Close()
		top, read = root, func(file string) ([]byte, error) { return confined.ReadFile(relative(root, file)) }
	}
	c := &Copy{Namespaces: listed, include: relative(top, place), files: map[string][]byte{}}
	if len(listed) == 1 && listed[0].Sources == nil {
		c.include = relative(top, listed[0].File) // a search does not find a bare file
	}
	for _, ns := range listed {
		for _, file := range ns.Files() {
			// A faulty namespace that only lies nearby is no reason to refuse the rest.
			if err := c.add(relative(top, file), file, read); err != nil && ns.Requested {
				return nil, err
			}
		}
	}
	licences := licencesOf(top, slices.Collect(maps.Keys(c.files)))
	if len(licences) == 0 && root == "" {
		licences = licencesOf(filepath.Dir(top), []string{"."}) // as for the folder spec of a repository
	}
	for name, file := range licences {
		if err := c.add(name, file, read); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func firstError(found spec.Diagnostics) error {
	d := found[0]
	if d.Pos.Line == 0 {
		return errors.New(d.Message)
	}
	return fmt.Errorf("%s:%d: %s", filepath.Base(d.Pos.File), d.Pos.Line, d.Message)
}

func (c *Copy) add(name, file string, read func(string) ([]byte, error)) error {
	info, err := os.Stat(file)
	if err == nil && (!info.Mode().IsRegular() || info.Size() > document.MaxBytes) {
		err = fmt.Errorf("it is not a plain file of at most %d MiB", document.MaxBytes>>20)
	}
	var content []byte
	if err == nil {
		content, err = read(file)
	}
	if err != nil {
		return fmt.Errorf("cannot copy %s: %w", name, osfile.Reason(err))
	}
	c.files[name] = content
	return nil
}

// relative returns the path from dir to file, both absolute, with slashes.
func relative(dir, file string) string {
	rel, err := filepath.Rel(dir, file)
	if err != nil {
		return file
	}
	return filepath.ToSlash(rel)
}

// commonFolder returns the deepest folder that holds place and all the files.
func commonFolder(place string, files []string) string {
	top := place
	for _, file := range files {
		for !filepath.IsLocal(relative(top, filepath.Dir(file))) && filepath.Dir(top) != top {
			top = filepath.Dir(top)
		}
	}
	return top
}

// isLicence accepts such names as LICENSE.apache2, MIT-LICENSE.txt and COPYING.LESSER.
// It leaves out code, which the user's own tools would take for theirs.
func isLicence(name string) bool { return licenceName.MatchString(name) && !codeName.MatchString(name) }

var codeName = regexp.MustCompile(`(?i)\.(go|py[ci]?|[cm]?js|ts|sh|m|c|h|cpp|rs|java|ya?ml|json|toml)$`)

var licenceName = regexp.MustCompile(`^(?i:(\w+-)?(un)?licen[cs]e|copying|copyright|notice|legal)([-_][\w-]*)?(\.[\w-]+)*$`)

// licencesOf returns the licences in top and in every folder on the way from it
// to one of the named files: the path of each, by its name below top.
func licencesOf(top string, names []string) map[string]string {
	licences, seen := map[string]string{}, map[string]bool{}
	add := func(dir string, wanted func(name string) bool) {
		entries, _ := os.ReadDir(filepath.Join(top, dir)) // what cannot be read holds nothing to copy
		for _, e := range entries {
			file := filepath.Join(top, dir, e.Name())
			if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() && wanted(e.Name()) {
				licences[path.Join(dir, e.Name())] = file
			}
		}
	}
	for _, name := range names {
		for dir := path.Dir(name); !seen[dir]; dir = path.Dir(dir) {
			seen[dir] = true
			add(dir, isLicence)
			add(path.Join(dir, "LICENSES"), func(name string) bool { return path.Ext(name) == ".txt" })
		}
	}
	return licences
}

// CopyCached takes the schema of a data file. Its documents stay as the file has
// them, since a cached schema may have faults that one on disk may not.
func CopyCached(namespaces []spec.CachedNamespace) (*Copy, error) {
	listed, found := spec.List(spec.Cached("", namespaces...))
	if listed == nil {
		return nil, firstError(found)
	}
	c := &Copy{Namespaces: listed, files: map[string][]byte{}}
	for _, ns := range namespaces {
		for name, text := range ns.Sources {
			file := ns.Name + "/" + ns.Version + "/" + name + ".json"
			if _, err := filepath.Localize(file); err != nil {
				return nil, fmt.Errorf("the cached document %q cannot be the name of a file", file)
			}
			c.files[file] = []byte(text)
		}
	}
	// The main namespace is one that no other imports, apart from hdmf-experimental,
	// which hdmf adds to every file.
	rank := func(ns spec.Listed) int {
		imported := slices.ContainsFunc(listed, func(other spec.Listed) bool {
			return other.Name != "hdmf-experimental" && slices.Contains(other.Imports, ns.Name)
		})
		if imported || ns.Name == "hdmf-experimental" {
			return 1
		}
		return 0
	}
	c.Namespaces = slices.SortedStableFunc(slices.Values(listed), func(a, b spec.Listed) int { return rank(a) - rank(b) })
	return c, nil
}

// cachedIn is the reverse of CopyCached.
func cachedIn(files map[string][]byte) (namespaces []spec.CachedNamespace) {
	for _, file := range slices.Sorted(maps.Keys(files)) {
		name, rest, _ := strings.Cut(file, "/")
		version, document, _ := strings.Cut(rest, "/")
		if len(namespaces) == 0 || namespaces[len(namespaces)-1].Name != name {
			namespaces = append(namespaces, spec.CachedNamespace{Name: name, Version: version, Sources: map[string]string{}})
		}
		namespaces[len(namespaces)-1].Sources[strings.TrimSuffix(document, ".json")] = string(files[file])
	}
	return namespaces
}
