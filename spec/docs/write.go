package docs

import (
	"maps"
	"slices"

	"github.com/hdmfgen/hdmfgen/internal/filetx"
	"github.com/hdmfgen/hdmfgen/spec"
)

// Write brings the [Pages] of s in the folder dir up to date, and makes it if
// need be. It removes the pages that these namespaces no longer have, and never
// changes a file that it did not generate. If it fails, dir is as it was.
func Write(dir string, s *spec.Schema) error { return Options{}.Write(dir, s) }

// Write is the function [Write], with options.
func (o Options) Write(dir string, s *spec.Schema) error {
	changes, err := o.changes(dir, s)
	if err != nil {
		return err
	}
	return filetx.Apply(dir, changes)
}

// Stale returns the paths, relative to dir and sorted, of the pages that
// [Options.Write] would add, replace or remove. It changes nothing.
func (o Options) Stale(dir string, s *spec.Schema) ([]string, error) {
	changes, err := o.changes(dir, s)
	return filetx.Paths(changes), err
}

func (o Options) changes(dir string, s *spec.Schema) ([]filetx.Change, error) {
	site := newSite(s, o)
	return filetx.Generated{
		Files: site.pages(s), Header: header, Folders: slices.Collect(maps.Values(site.folders)), Extensions: []string{".md"},
	}.Changes(dir)
}
