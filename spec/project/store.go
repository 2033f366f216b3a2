package project

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/internal/filetx"
	"github.com/hdmfgen/hdmfgen/spec/internal/document"
)

// Store makes sources the dependencies of the project, in hdmfgen.yaml,
// hdmfgen.lock and deps. A source takes its files from copies, or else keeps
// those that it has. Copies of other dependencies are removed. The files in
// more, by their paths below Dir, must be new and are written too. If Store
// fails, nothing has changed. p itself stays as it was.
func (p *Project) Store(sources []string, copies []*Copy, more map[string][]byte) error {
	old, err := p.Pins()
	if err != nil {
		return err
	}
	files := map[string][]byte{}
	maps.Copy(files, more)
	files[ConfigFile], err = p.withDeps(sources)
	if err != nil {
		return err
	}
	l := lock{Deps: []Pin{}}
	for _, source := range sources {
		if i := slices.IndexFunc(old, func(pin Pin) bool { return pin.Source == Public(source) }); i >= 0 {
			l.Deps = append(l.Deps, old[i])
		}
	}
	for _, c := range copies {
		pin := l.put(c)
		for name, content := range c.files {
			files[path.Join(DepsFolder, pin.Name, name)] = content
		}
	}
	if len(l.Deps)+len(old) > 0 {
		text, _ := json.MarshalIndent(l, "", "  ") // strings always encode
		files[LockFile] = append(text, '\n')
	}
	changes, err := p.changes(files, pinnedFiles(old), pinnedFiles(l.Deps))
	if err != nil {
		return err
	}
	return filetx.Apply(p.Dir, changes)
}

// plainName matches the name of a dependency's folder.
var plainName = regexp.MustCompile(`^\w[\w.-]*$`)

// put pins c, in a folder that is named after its main namespace.
func (l *lock) put(c *Copy) Pin {
	pin := Pin{Source: Public(c.Source), Commit: c.Commit, Include: c.include, Files: map[string]string{}}
	for name, content := range c.files {
		pin.Files[name] = digest(content)
	}
	for _, ns := range c.Namespaces {
		if !slices.Contains(pin.Namespaces, ns.Name) {
			pin.Namespaces = append(pin.Namespaces, ns.Name)
		}
	}
	if i := slices.IndexFunc(l.Deps, func(other Pin) bool { return other.Source == pin.Source }); i >= 0 {
		pin.Name = l.Deps[i].Name
		l.Deps[i] = pin
		return pin
	}
	stem := cmp.Or(strings.Trim(regexp.MustCompile(`[^\w.-]+`).ReplaceAllString(pin.Main(), "-"), ".-"), "schema")
	pin.Name = stem
	for n := 2; slices.ContainsFunc(l.Deps, func(other Pin) bool { return strings.EqualFold(other.Name, pin.Name) }); n++ {
		pin.Name = fmt.Sprint(stem, "-", n)
	}
	l.Deps = append(l.Deps, pin)
	return pin
}

// pinnedFiles returns the set of paths, below the project's folder, that pins cover.
func pinnedFiles(pins []Pin) map[string]bool {
	files := map[string]bool{}
	for _, pin := range pins {
		for name := range pin.Files {
			files[path.Join(DepsFolder, pin.Name, name)] = true
		}
	}
	return files
}

// changes lists what makes the project's folder hold files, and no more of the
// files that were pinned than are now.
func (p *Project) changes(files map[string][]byte, were, are map[string]bool) (changes []filetx.Change, err error) {
	for name := range were {
		if !are[name] {
			files[name] = nil
		}
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		file := filepath.Join(p.Dir, name)
		if err := filetx.CheckParents(p.Dir, name); err != nil {
			return nil, err
		}
		_, err := os.Lstat(file)
		exists := err == nil
		stored, err := os.ReadFile(file)
		switch content := files[name]; {
		case content == nil && !exists, content != nil && err == nil && digest(stored) == digest(content):
		case exists && !were[name] && name != LockFile && (name != ConfigFile || !bytes.Equal(stored, p.text)):
			return nil, fmt.Errorf("%s is in the way, and will not be replaced", file)
		default:
			changes = append(changes, filetx.Change{Path: name, Content: content, Exists: exists})
		}
	}
	return changes, nil
}

// withDeps returns the text of hdmfgen.yaml with sources as its dependencies. It
// changes as few lines as it can, so that comments and layout stay.
func (p *Project) withDeps(sources []string) ([]byte, error) {
	if slices.Equal(p.sources(), sources) {
		return p.text, nil
	}
	text := strings.Join(p.linesWithDeps(sources), "\n") + "\n"
	if bytes.Contains(p.text, []byte("\r\n")) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	edited, _ := Parse(p.Dir, []byte(text))
	if edited == nil || !slices.Equal(edited.sources(), sources) || edited.doc.Root.With("deps", nil).JSON() != p.doc.Root.With("deps", nil).JSON() {
		return nil, fmt.Errorf("%s is laid out in a way that cannot be edited safely; change `deps` there yourself, and run hdmfgen dep update",
			filepath.Join(p.Dir, ConfigFile))
	}
	return []byte(text), nil
}

func (p *Project) sources() []string {
	sources := make([]string, len(p.Deps))
	for i, dep := range p.Deps {
		sources[i] = dep.Value
	}
	return sources
}

func (p *Project) linesWithDeps(sources []string) []string {
	lines := strings.Split(strings.TrimSuffix(p.doc.Text, "\n"), "\n")
	comment := func(line int) string {
		i := slices.IndexFunc(p.doc.Comments, func(c document.Comment) bool { return c.Line == line })
		if i < 0 {
			return ""
		}
		return " # " + p.doc.Comments[i].Text
	}
	key, deps := p.doc.Root.KeyPlace("deps").Line, p.Deps
	switch {
	case !p.doc.Root.Has("deps"):
		lines = append(lines, "", "deps:")
		key = len(lines)
	case len(deps) == 0 || deps[0].Pos.Line == key:
		lines[key-1], deps = "deps:"+comment(key), nil
	}
	end, dash := key, "- "
	for i, dep := range deps {
		end = dep.Pos.Line
		indent, _, _ := strings.Cut(lines[end-1], "-")
		dash = indent + "- "
		if i < len(sources) && sources[i] != dep.Value {
			lines[end-1] = dash + document.Str(sources[i]).YAML() + comment(end)
		}
	}
	var added []string
	for _, source := range sources[min(len(deps), len(sources)):] {
		added = append(added, dash+document.Str(source).YAML())
	}
	return slices.Insert(lines, end, added...)
}
