package breaking

import (
	"fmt"
	"maps"

	"github.com/hdmfgen/hdmfgen/internal/flatten"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
	"github.com/hdmfgen/hdmfgen/spec"
)

const ruleVersion = "version"

// Versions returns a change for each requested namespace of newer that differs
// from its old self and has no later version. Files name their schema by its
// version, so readers would take the two for one. A difference only in what
// describes the types, such as a doc, is a warning.
func Versions(older, newer *spec.Schema) (changes []Change) {
	for _, now := range newer.Requested() {
		old := older.Namespace(now.Name)
		if old == nil || bare(old) || bare(now) {
			continue // a bare file has no version of its own
		}
		c := Change{Rule: ruleVersion, Subject: now.Name, Old: old.Pos, New: now.Pos}
		switch order, changed := schema.CompareVersions(now.Version, old.Version), flatten.Difference(old, now); {
		case order > 0:
			continue
		case order < 0:
			c.Message = fmt.Sprintf("%s has version %s, which comes before %s", now.Name, now.Version, old.Version)
		case changed != "":
			c.Message = fmt.Sprintf("%s still has version %s, though %s has changed", now.Name, now.Version, changed)
		case !maps.Equal(descriptions(old), descriptions(now)):
			c.Message, c.Warning = fmt.Sprintf("%s still has version %s, though a doc, dims or default name has changed", now.Name, now.Version), true
		default:
			continue
		}
		changes = append(changes, c)
	}
	return sortChanges(changes)
}

// descriptions returns what the types of ns say that no file is checked against.
func descriptions(ns *spec.Namespace) map[string]string {
	texts := map[string]string{}
	var add func(path string, m *spec.Member)
	add = func(path string, m *spec.Member) {
		if m.ChangedBy.Namespace == ns {
			texts[path] = fmt.Sprintf("%q %q", m.Doc, m.DefaultName)
			for _, shape := range m.Shapes {
				texts[path] += fmt.Sprintf(" %q", shape.Dims)
			}
		}
		for _, inner := range flatten.Members(m) {
			add(flatten.Join(path, inner), inner)
		}
	}
	for _, t := range ns.Types {
		add(t.Name, t.Root)
	}
	return texts
}
