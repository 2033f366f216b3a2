// Package breaking compares two versions of a schema. [Files] finds the changes
// that make old files invalid, and [Go] those that break code written against
// the old bindings.
//
// Both cover the namespaces that the old schema imports as well, and report a
// change once, at the most general type that has it.
package breaking

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hdmfgen/hdmfgen/spec"
)

// Change is one difference between two schemas.
type Change struct {
	// Rule identifies the kind of change. It is stable, unlike the wording.
	Rule string
	// Warning is set for a change that leaves old files valid, but alters what
	// a reader gets from them.
	Warning bool
	// Subject is what changed: a namespace, a type, or a member such as
	// "TimeSeries/data@unit" or "core.TimeSeries.DataUnit".
	Subject string
	// Message is a sentence that starts with Subject.
	Message string
	// Old and New are its places in the two schemas. Where it exists in only
	// one of them, the other place is that of what holds it, if anything does.
	Old, New spec.Position
}

// String returns "file:line:column: message [rule]".
func (c Change) String() string { return fmt.Sprintf("%s: %s [%s]", c.Pos(), c.Message, c.Rule) }

// Pos returns New, or Old if the change has no place in the new schema.
func (c Change) Pos() spec.Position { return cmp.Or(c.New, c.Old) }

func sortChanges(changes []Change) []Change {
	slices.SortStableFunc(changes, func(a, b Change) int {
		p, q := a.Pos(), b.Pos()
		return cmp.Or(cmp.Compare(p.File, q.File), p.Line-q.Line, p.Column-q.Column)
	})
	return changes
}

// successor returns what a namespace of the old schema is in the new, or nil.
// Bare files of types are named after their files, so two of them always match.
func successor(ns *spec.Namespace, newer *spec.Schema) *spec.Namespace {
	if requested := newer.Requested(); ns.Requested && bare(ns) && len(requested) == 1 && bare(requested[0]) {
		return requested[0]
	}
	return newer.Namespace(ns.Name)
}

// cameAlong reports whether ns is only there because hdmf caches it in every file,
// whatever the schema imports.
func cameAlong(ns *spec.Namespace, older, newer *spec.Schema) bool {
	common := newer.Namespace("hdmf-common")
	return ns.Name == "hdmf-experimental" && newer.Namespace(ns.Name) == nil && common != nil && !common.Requested &&
		!slices.ContainsFunc(older.Namespaces, func(other *spec.Namespace) bool { return slices.Contains(other.Imports, ns) })
}

// bare reports whether ns has no namespace file, only the file of its types.
func bare(ns *spec.Namespace) bool { return len(ns.Types) > 0 && ns.Types[0].Pos.File == ns.Pos.File }
