// Package bindings reads what a generated Go package says of itself: its schema,
// and the options that chose its names and types. A module that extends the
// schema then needs neither the YAML nor the publisher's flags.
package bindings

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/hdmfgen/hdmfgen/spec"
)

// File is the file of a generated package that describes it.
const File = "namespace.gen.go"

// Package is the generated package of one namespace.
type Package struct {
	// Path is its import path, and Name what it calls itself.
	Path, Name string
	Schema     spec.CachedNamespace
	// Imports are the import paths of the bindings that it builds on.
	Imports []string
	Options
}

// Options are the flags of generate that made a difference to a package.
type Options struct {
	Wide  bool `json:"wide,omitempty"`
	Exact bool `json:"exact,omitempty"`
	// Renames has keys with no namespace in front.
	Renames map[string]string `json:"rename,omitempty"`
}

const directive = "//hdmfgen:options "

// Comment returns the line that records o in [File], or "" if none is needed.
func (o Options) Comment() string {
	if !o.Wide && !o.Exact && len(o.Renames) == 0 {
		return ""
	}
	text, _ := json.Marshal(o) // strings always encode
	// The compiler refuses a byte order mark, and vet looks for "+build".
	return directive + strings.NewReplacer("\ufeff", `\ufeff`, "+", `\u002b`).Replace(string(text))
}

// ErrNotFound is matched by the error for a package that the go command cannot find.
var ErrNotFound = errors.New("cannot find the package")

// Find reads the packages of those import paths and all the bindings that they
// build on. It asks the go command where they are, in the module of dir, which
// need not exist yet.
func Find(ctx context.Context, dir string, paths ...string) ([]*Package, error) {
	var packages []*Package
	for len(paths) > 0 {
		path := paths[0]
		paths = paths[1:]
		if slices.ContainsFunc(packages, func(p *Package) bool { return p.Path == path }) {
			continue
		}
		folder, err := locate(ctx, dir, path)
		if err != nil {
			return nil, err
		}
		p, err := read(folder, path)
		if err != nil {
			return nil, err
		}
		packages, paths = append(packages, p), slices.Concat(paths, p.Imports)
	}
	return packages, nil
}

// Sources returns the schemas of packages, as places to look for imports. Those
// that others build on come first.
func Sources(packages []*Package) []spec.Source {
	sources := make([]spec.Source, len(packages))
	for i, p := range packages {
		sources[len(packages)-1-i] = spec.Cached(p.Path, p.Schema)
	}
	return sources
}

// locate returns the folder of a package.
func locate(ctx context.Context, dir, path string) (string, error) {
	if err := module.CheckImportPath(path); err != nil {
		return "", err
	}
	if slices.Contains([]string{"all", "cmd", "std", "tool", "work"}, path) {
		return "", fmt.Errorf("%q is a pattern of the go command, and not the import path of a package", path)
	}
	for _, err := os.Stat(dir); err != nil && filepath.Dir(dir) != dir; _, err = os.Stat(dir) {
		dir = filepath.Dir(dir)
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "go", "list", "-find", "-f", "{{.Dir}}", "--", path)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	switch said := strings.Join(strings.Fields(stderr.String()), " "); {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case err != nil && said != "":
		return "", fmt.Errorf("%w %s: %s", ErrNotFound, path, said)
	case err != nil:
		return "", fmt.Errorf("%w %s: %w", ErrNotFound, path, err)
	}
	return strings.TrimSpace(string(out)), nil
}
