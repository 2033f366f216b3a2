package docs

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

	"github.com/hdmfgen/hdmfgen/internal/filetx"
	"github.com/hdmfgen/hdmfgen/spec"
)

// Write brings the [Pages] of s in the folder dir up to date, and makes it if
// need be. It removes the pages of types that these namespaces no longer have,
// and never changes a file that it did not generate. If it fails, dir is as it was.
func Write(dir string, s *spec.Schema) error {
	if err := filetx.CheckFolder(dir); err != nil {
		return err
	}
	pages := Pages(s)
	var changes []filetx.Change
	folders := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(pages)) {
		if folder := path.Dir(name); folder != "." && !folders[folder] {
			folders[folder] = true
			stale, err := stalePages(dir, folder, pages)
			if err != nil {
				return err
			}
			changes = append(changes, stale...)
		}
		old, ours, err := readPage(filepath.Join(dir, name))
		switch {
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			return err
		case err == nil && !ours:
			return fmt.Errorf("%s is in the way: hdmfgen did not write it, and will not replace it", filepath.Join(dir, name))
		case !bytes.Equal(old, pages[name]):
			changes = append(changes, filetx.Change{Path: name, Content: pages[name], Exists: ours})
		}
	}
	return filetx.Apply(dir, changes)
}

// readPage returns a file, and whether it is a generated page.
func readPage(file string) (content []byte, ours bool, err error) {
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() {
		return nil, false, err
	}
	content, err = os.ReadFile(file)
	return content, bytes.HasPrefix(content, []byte(header)), err
}

// stalePages removes the generated pages in a namespace's folder that are not among pages.
func stalePages(dir, folder string, pages map[string][]byte) ([]filetx.Change, error) {
	full := filepath.Join(dir, folder)
	if info, err := os.Lstat(full); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is in the way: a namespace needs a plain folder there", full)
	}
	entries, err := os.ReadDir(full)
	var changes []filetx.Change
	for _, e := range entries {
		name := folder + "/" + e.Name()
		if pages[name] != nil || path.Ext(name) != ".md" {
			continue
		}
		// What cannot be read is not known to be ours, and stays.
		if _, ours, _ := readPage(filepath.Join(dir, name)); ours {
			changes = append(changes, filetx.Change{Path: name, Exists: true})
		}
	}
	return changes, err
}
