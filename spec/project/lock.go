package project

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/internal/osfile"
	"github.com/hdmfgen/hdmfgen/spec"
	"github.com/hdmfgen/hdmfgen/spec/internal/document"
)

// Pin is what hdmfgen.lock records of one dependency.
type Pin struct {
	// Name is that of its folder in deps.
	Name string `json:"name"`
	// Source is its entry in hdmfgen.yaml, and Commit what a tag there led to.
	Source string `json:"source"`
	Commit string `json:"commit,omitempty"`
	// Namespaces names those that the copy holds, with the main one first.
	Namespaces []string `json:"namespaces"`
	// Include is the file or folder of the copy that stands for the source. It is
	// "" for the schema of a data file, which lies in NAMESPACE/VERSION/NAME.json.
	Include string `json:"include,omitempty"`
	// Files has the digest of each file of the copy.
	Files map[string]string `json:"files"`
}

// Main returns the name of the main namespace, or "".
func (pin Pin) Main() string {
	if len(pin.Namespaces) == 0 {
		return ""
	}
	return pin.Namespaces[0]
}

type lock struct {
	Deps []Pin `json:"deps"`
}

// Pins returns what hdmfgen.lock records.
func (p *Project) Pins() ([]Pin, error) {
	text, err := os.ReadFile(filepath.Join(p.Dir, LockFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var l lock
	if err == nil {
		err = json.Unmarshal([]byte(document.Decode(text)), &l)
	}
	for _, pin := range l.Deps {
		paths := append(slices.Collect(maps.Keys(pin.Files)), path.Clean(pin.Include))
		if !plainName.MatchString(pin.Name) || slices.ContainsFunc(paths, func(path string) bool { return !filepath.IsLocal(path) }) {
			err = fmt.Errorf("the entry %q has a path that leads out of its folder", pin.Name)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s is damaged: %w; restore it, or delete it and %s and run hdmfgen dep update", LockFile, osfile.Reason(err), DepsFolder)
	}
	return l.Deps, nil
}

// Pinned returns the copy of each dependency, as a place to look for imports. A
// copy that is not as hdmfgen.lock records it is an error.
func (p *Project) Pinned() (sources []spec.Source, found spec.Diagnostics) {
	if len(p.Deps) == 0 {
		return nil, nil
	}
	pins, err := p.Pins()
	if err != nil {
		return nil, spec.Diagnostics{{Pos: spec.Position{File: filepath.Join(p.Dir, LockFile)}, Rule: ruleDependency, Message: err.Error()}}
	}
	var used []Pin
	for _, dep := range p.Deps {
		i := slices.IndexFunc(pins, func(pin Pin) bool { return pin.Source == Public(dep.Value) })
		if i < 0 {
			found = append(found, p.diagnostic(ruleDependency, dep.Pos, "the project has no copy of this dependency", "run `hdmfgen dep update`"))
		} else {
			used = append(used, pins[i])
		}
	}
	// An extension may bring a copy of NWB along, which must not win over the
	// one that the project has pinned.
	holders := func(pin Pin) int {
		return len(slices.DeleteFunc(slices.Clone(used), func(other Pin) bool { return !slices.Contains(other.Namespaces, pin.Main()) }))
	}
	for _, pin := range slices.SortedStableFunc(slices.Values(used), func(a, b Pin) int { return holders(b) - holders(a) }) {
		source, faults := pin.open(filepath.Join(p.Dir, DepsFolder, pin.Name))
		sources, found = append(sources, source), append(found, faults...)
	}
	return sources, found
}

// open checks the copy in dir against the pin.
func (pin Pin) open(dir string) (source spec.Source, found spec.Diagnostics) {
	report := func(name, hint, format string, args ...any) {
		found = append(found, spec.Diagnostic{
			Pos: spec.Position{File: filepath.Join(dir, name)}, Rule: ruleDependency, Message: fmt.Sprintf(format, args...), Hint: hint,
		})
	}
	restore := "restore it with `hdmfgen dep update " + pin.Name + "`"
	if _, err := os.Stat(dir); err != nil {
		report("", restore, "cannot read the copy of a dependency: %v", osfile.Reason(err))
		return source, found
	}
	files := map[string][]byte{}
	for _, name := range slices.Sorted(maps.Keys(pin.Files)) {
		content, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			report(name, restore, "cannot read this file of a dependency: %v", osfile.Reason(err))
		} else if digest(content) != pin.Files[name] {
			report(name, restore, "this file of a dependency has changed since %s recorded it", LockFile)
		}
		files[name] = content
	}
	// A search of the folder would find a namespace that was put there later.
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && pin.Files[name] == "" && (IsSchemaFile(name) || entry.Type() == fs.ModeSymlink) && entry.Name()[0] != '.' {
			report(name, "move it out of "+dir, "this file is no part of the dependency that %s records", LockFile)
		}
		return nil
	})
	if pin.Include == "" {
		return spec.Cached(dir, cachedIn(files)...), found
	}
	return spec.Path(filepath.Join(dir, pin.Include)), found
}

// IsSchemaFile reports whether a file is named as YAML or JSON.
func IsSchemaFile(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(name)))
}

// digest is the same for either line ending, since git may check files out with CRLF.
func digest(content []byte) string {
	return fmt.Sprintf("sha256:%x", sha256.Sum256(bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))))
}
