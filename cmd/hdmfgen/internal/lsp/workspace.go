package lsp

import (
	"os"
	"path/filepath"
	"regexp"

	"github.com/hdmfgen/hdmfgen/spec"
)

// Project is how check would be run for the files of some folder.
type Project struct {
	// Schema is the path of the project's schema, or "" if there is no project.
	Schema  string
	Options spec.Options
}

// FindProject returns the project that a folder belongs to.
type FindProject func(dir string) (Project, error)

// workspace is the open documents at one moment, by their paths.
type workspace struct {
	open map[string][]byte
	find FindProject
	// inspected has the schemas that were loaded, by their paths.
	inspected map[string]*spec.Inspection
}

// schemaKey tells a schema from the other YAML and JSON that an editor sends.
var schemaKey = regexp.MustCompile(`(?m)(data_type_def|^(\x{feff}|\s*\{?\s*")?namespaces)["']?\s*:`)

// inspect returns the schema that the file at path is part of, or nil: that of
// its project, or else what check would take the file for.
func (w *workspace) inspect(path string) (*spec.Inspection, error) {
	isSchema := schemaKey.Match(w.text(path))
	project, err := w.find(filepath.Dir(path))
	if err != nil && isSchema {
		return nil, err
	}
	project.Options.Unsaved = w.open
	for _, schema := range []string{project.Schema, path} {
		if schema == "" {
			continue
		}
		if w.inspected[schema] == nil {
			w.inspected[schema] = spec.Inspect(spec.Path(schema), project.Options)
		}
		in := w.inspected[schema]
		if schema == path && (isSchema || !in.IsBare) || schema == project.Schema && in.Reads(path) {
			return in, nil
		}
	}
	return nil, nil
}

// text returns a file as the editor shows it, or nil if it cannot be read.
func (w *workspace) text(path string) []byte {
	if text, ok := w.open[path]; ok {
		return text
	}
	text, _ := os.ReadFile(path)
	return text
}
