package save

import (
	"context"
	"fmt"
	"iter"
	"maps"
	pathpkg "path"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/check"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/internal/graph"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// findingKey is a finding without its wording.
type findingKey struct{ path, attr, rule string }

func keyOf(f check.Finding) findingKey { return findingKey{f.Path, f.Attr, f.Rule} }

// checkAt runs the validator on the objects of file that lie on the way to the
// keys' paths.
func checkAt(ctx context.Context, file *graph.File, keys iter.Seq[findingKey], o check.Options) ([]check.Finding, error) {
	enter := map[string]bool{"/": true}
	for key := range keys {
		for path := key.path; !enter[path]; path, _ = filetree.Split(path) {
			enter[path] = true
		}
	}
	o.TypeKey, o.Enter = file.TypeKey(), func(path string) bool { return enter[path] }
	return check.File(ctx, file, o)
}

// excuse makes plain warnings of the findings that came with a source file.
func (p *plan) excuse(found []check.Finding) {
	for _, source := range p.sources {
		// Each finding under the path that it would have in the source.
		suspects := map[findingKey][]*check.Finding{}
		for i := range found {
			f := &found[i]
			path, ok := p.sourcePath(source, f.Path)
			key := findingKey{path, f.Attr, f.Rule}
			// Elements written straight to the file are the writer's own, and so is what
			// an earlier save left pending.
			if d := p.byPath[f.Path]; d != nil && d.lent != nil && d.lent.Overwritten && (f.Rule == check.Index || f.Rule == check.Region) {
				continue
			}
			if ok && (f.Pending || !f.Warning) && (p.upgrade == nil || leavesValid(*f)) && (source != p.file || !p.pending[key]) {
				suspects[key] = append(suspects[key], f)
			}
		}
		if len(suspects) == 0 {
			continue
		}
		old, err := checkAt(p.ctx, source, maps.Keys(suspects), check.Options{Lookup: p.lookup})
		p.ok(err)
		for _, o := range old {
			for _, f := range suspects[keyOf(o)] {
				// A message may hold paths, so it counts only where nothing moved.
				if f.Message == o.Message || f.Path != o.Path || f.Rule == check.Reference && p.wasDangling(source, o) {
					f.Warning, f.Pending = true, false
				}
			}
		}
	}
}

// wasDangling reports whether a finding is about a stored reference that leads
// nowhere. Its message has the path in the source, which the plan has lost.
func (p *plan) wasDangling(source *graph.File, f check.Finding) bool {
	e, err := source.Find(p.ctx, f.Path)
	if err != nil || e.Node().Attr(f.Attr) == nil {
		return false
	}
	return slices.ContainsFunc(e.Node().Attr(f.Attr).Data.Strings, func(ref string) bool {
		_, err := source.Find(p.ctx, ref)
		return err != nil
	})
}

// sourcePath returns the path in source that a path of the plan continues.
func (p *plan) sourcePath(source *graph.File, path string) (string, bool) {
	d := p.nearest(path)
	from, outer := d.from, d.path
	if fileOf(from) != source {
		return "", false
	}
	return pathpkg.Join(from.Path(), path[len(outer):]), true
}

// pending holds the findings that saves have passed over because more rows can
// cure them, such as an empty table.
type pending map[findingKey]bool

// recording reports whether the file stays open for more rows.
func (j *job) recording() bool { return j.pending != nil }

// stillPending returns those pending findings that no rows have cured, as an error.
func (f *File) stillPending(ctx context.Context) error {
	if len(f.pending) == 0 {
		return nil
	}
	lookup := func(namespace, name string) *schema.Type {
		t, _ := f.Lookup(ctx, namespace, name) // The save has read the cached schema.
		return t
	}
	found, err := checkAt(ctx, f.File, maps.Keys(f.pending), check.Options{Lookup: lookup})
	var remaining check.Findings
	for _, finding := range found {
		if finding.Pending && f.pending[keyOf(finding)] {
			finding.Warning = false
			remaining = append(remaining, finding)
		}
	}
	if remaining == nil {
		return err
	}
	return fmt.Errorf("everything was stored, but the recording is unfinished:\n%w", remaining)
}
