package filetx

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Generated is a set of files that a command keeps up to date in a folder.
type Generated struct {
	// Files has the content of each, by its path with slashes.
	Files map[string][]byte
	// Header starts every file that is the command's to replace or remove.
	Header string
	// Those that it no longer has are removed from Folders, if they have one of
	// Extensions. Files of other kinds may be large, and are not read.
	Folders, Extensions []string
}

// Changes lists, by path, what has to change in dir. It fails if something that
// does not start with the header is in the way.
func (g Generated) Changes(dir string) ([]Change, error) {
	if err := CheckFolder(dir); err != nil {
		return nil, err
	}
	var changes []Change
	for _, name := range slices.Sorted(maps.Keys(g.Files)) {
		if err := CheckParents(dir, name); err != nil {
			return nil, err
		}
		old, ours, err := g.read(filepath.Join(dir, name))
		switch {
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			return nil, err
		case err == nil && !ours:
			return nil, fmt.Errorf("%s is in the way: hdmfgen did not write it for this schema, and will not replace it", filepath.Join(dir, name))
		case !bytes.Equal(old, g.Files[name]):
			changes = append(changes, Change{Path: name, Content: g.Files[name], Exists: ours})
		}
	}
	for _, folder := range g.Folders {
		// What cannot be read is not known to be ours, and stays.
		entries, _ := os.ReadDir(filepath.Join(dir, folder))
		for _, e := range entries {
			name := path.Join(folder, e.Name())
			if g.Files[name] != nil || !slices.Contains(g.Extensions, path.Ext(name)) || CheckParents(dir, name) != nil {
				continue
			}
			if _, ours, _ := g.read(filepath.Join(dir, name)); ours {
				changes = append(changes, Change{Path: name, Exists: true})
			}
		}
	}
	slices.SortFunc(changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	return changes, nil
}

// read returns a file without the CRLF that git may check it out with.
func (g Generated) read(file string) (content []byte, ours bool, err error) {
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() {
		return nil, false, err
	}
	content, err = os.ReadFile(file)
	return bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n")), bytes.HasPrefix(content, []byte(g.Header)), err
}

// Paths returns the path of each change.
func Paths(changes []Change) []string {
	paths := make([]string, len(changes))
	for i, c := range changes {
		paths[i] = c.Path
	}
	return paths
}
