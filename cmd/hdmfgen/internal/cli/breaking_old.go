package cli

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/cmd/hdmfgen/internal/git"
	"github.com/hdmfgen/hdmfgen/internal/osfile"
	"github.com/hdmfgen/hdmfgen/spec"
	"github.com/hdmfgen/hdmfgen/spec/project"
)

// oldVersion is the schema that --against names.
type oldVersion struct {
	*target
	// revision is nil for a schema or a data file.
	revision *git.Revision
	// temp holds the files of a git revision, and name is how the user wrote that.
	temp, name string
}

// mayBeDraftOf reports whether a changed schema may still have that version. A file
// does not tell whether it was released, and a commit does.
func (old *oldVersion) mayBeDraftOf(version string) bool {
	return old.revision == nil || !old.revision.Tagged && strings.Contains(version, "-")
}

// oldVersion finds what --against names: a schema, or else the schema of now at
// a git revision. The caller removes temp.
func (f *breakingFlags) oldVersion(ctx context.Context, now *target) (*oldVersion, error) {
	old := &oldVersion{name: f.against}
	var err error
	if isURL(f.against) || namesFile(ctx, f.against, now) {
		old.target, err = new(schemaFlags).target([]string{f.against})
	} else {
		err = old.checkOut(ctx, now)
	}
	if err != nil {
		return old, err
	}
	if old.Schema == "" && f.oldInclude == nil {
		// It has no hdmfgen.yaml of its own, so it gets the imports that there are now.
		old.Project, old.imports = now.Project, now.imports
	} else if old.Schema == "" {
		old.Generate = now.Generate
	}
	if f.oldInclude != nil {
		old.include = f.oldInclude
	} else {
		old.include = append(old.include, f.include...)
	}
	old.moduleDir, old.trusted = now.moduleDir, old.imports // the module may have dropped what it once imported
	return old, nil
}

// namesFile reports whether --against means a file or folder. A branch may have the
// name of one, such as docs or spec, and wins unless that holds another schema.
func namesFile(ctx context.Context, against string, now *target) bool {
	if _, err := os.Stat(against); err != nil {
		return false
	}
	if _, err := git.Resolve(ctx, now.folder(), against); err != nil || isDataFile(against) {
		return true
	}
	listed, _ := spec.List(spec.Path(against))
	return listed != nil && !(&project.Project{Schema: now.schema}).Owns(against)
}

// folder returns the one that is the schema or holds it.
func (t *target) folder() string {
	if info, err := os.Stat(t.schema); err == nil && info.IsDir() {
		return t.schema
	}
	return filepath.Dir(t.schema)
}

// checkOut puts what the revision has of the schema in a temporary folder.
func (old *oldVersion) checkOut(ctx context.Context, now *target) error {
	revision, err := git.Resolve(ctx, now.folder(), old.name)
	if err != nil {
		return fmt.Errorf("--against %s is neither a file nor a git revision: %w", old.name, err)
	}
	if old.temp, err = os.MkdirTemp("", "hdmfgen-"); err != nil {
		return err
	}
	then := func(file string) string {
		resolved, _ := filepath.EvalSymlinks(osfile.Absolute(file)) // git gives Top in this form
		rel, err := filepath.Rel(revision.Top, resolved)
		if err != nil {
			return file
		}
		return filepath.Join(old.top(), rel)
	}
	schema := then(now.schema)
	err = revision.Extract(ctx, old.top(), func(name string) bool {
		return project.IsSchemaFile(name) || path.Base(name) == project.LockFile || filepath.Join(old.top(), name) == schema ||
			slices.Contains(strings.Split(name, "/"), project.DepsFolder)
	})
	if err != nil {
		return err
	}
	old.revision = revision
	old.target = &target{Project: new(project.Project), schema: schema}
	if now.Schema != "" {
		if p, found := project.Read(then(now.Dir)); found != nil {
			return findings(found)
		} else if p != nil {
			old.target = &target{Project: p, schema: p.Schema, imports: p.Generate.Import}
			old.keepOutside(now)
		}
	}
	for _, place := range now.include {
		if old.has(then(place)) {
			old.include = append(old.include, then(place))
		}
	}
	if !old.has(old.schema) {
		return fmt.Errorf("the revision %s has no %s", old.name, strings.TrimPrefix(old.schema, old.top()+string(filepath.Separator)))
	}
	return nil
}

// top stands for the top of the repository. It is a level down, so that a search
// of the folders beside it finds nothing.
func (old *oldVersion) top() string { return filepath.Join(old.temp, "revision") }

// has reports whether a path in the temporary folder is part of the revision.
func (old *oldVersion) has(path string) bool {
	_, err := os.Stat(path)
	return err == nil && isWithin(path, old.top())
}

// keepOutside takes today's includes if the revision lacks one of its own, as it
// does any that lies outside the repository.
func (old *oldVersion) keepOutside(now *target) {
	present := slices.DeleteFunc(slices.Clone(old.Include), func(path string) bool { return !old.has(path) })
	if len(present) < len(old.Include) {
		old.Include = append(present, now.Include...)
	}
}

// label names a place in the temporary folder as git would: REVISION:PATH.
func (old *oldVersion) label(pos *spec.Position) {
	if rest, ok := strings.CutPrefix(pos.File, old.top()+string(filepath.Separator)); ok && old.temp != "" {
		pos.File = old.name + ":" + filepath.ToSlash(rest)
	}
}
