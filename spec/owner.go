package spec

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/spec/internal/document"
)

const cureMisnamed = "if %s is its namespace file, end that name in .yaml"

// ownersOf returns the namespaces that a file of types stands for. Were one that
// is listed nearby taken as bare, its bindings and files would get a made-up
// name and version.
func (l *loader) ownersOf(bare *unit) []*unit {
	path := bare.file.name
	dir, base := filepath.Dir(path), filepath.Base(path)
	for _, s := range []*shelf{{folder: dir}, {folder: filepath.Join(dir, "..")}} {
		var owners []*unit
		for _, other := range slices.Concat(s.namespaceFiles(base, true), s.namespaceFiles(base, false)) {
			f, units, err := l.namespaceFile(other)
			if err == nil && f.root == nil && s.folder == dir {
				return l.explainIfEmpty(f, nil)
			}
			owners = append(owners, listers(units, path)...)
		}
		if i := slices.IndexFunc(owners, func(u *unit) bool { return u.file != owners[0].file }); i >= 0 {
			l.failure(path, "both %s and %s list this file", owners[0].file.name, owners[i].file.name).cure("name one of them instead")
			return nil
		} else if len(owners) > 0 {
			return owners
		}
	}
	for _, other := range misnamedNamespaceFiles(dir) {
		if _, units, _ := l.namespaceFile(other); len(listers(units, path)) > 0 {
			l.failure(path, "this file is listed by one that is not named as YAML").cure(cureMisnamed, quote(other))
			return nil
		}
	}
	return []*unit{bare}
}

// listers returns the units that have the file at path as a source.
func listers(units []*unit, path string) []*unit {
	info, _ := os.Stat(path)
	return slices.DeleteFunc(slices.Clone(units), func(u *unit) bool {
		return u.bare || !slices.ContainsFunc(u.entries, func(e *entry) bool {
			source, err := os.Stat(sourcePath(u.file.name, e.source.text))
			return err == nil && os.SameFile(info, source)
		})
	})
}

// misnamedNamespaceFiles returns the namespace files in dir that a search passes
// over, such as the namespace.yaml.txt that some editors save.
func misnamedNamespaceFiles(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir) // what cannot be read holds nothing to find
	for _, e := range entries {
		name, path := e.Name(), filepath.Join(dir, e.Name())
		likely := namedAsNamespace(name) || hasSchemaExtension(strings.TrimSuffix(name, filepath.Ext(name)))
		if !likely || name[0] == '.' || hasSchemaExtension(name) || !e.Type().IsRegular() {
			continue
		}
		if data, err := readFile(path); err == nil && listsNamespaces(document.Decode(data)) {
			paths = append(paths, path)
		}
	}
	return paths
}
