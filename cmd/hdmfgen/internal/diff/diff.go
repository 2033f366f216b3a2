// Package diff compares two files by what they mean, whatever their formats.
// docs/files.md says what counts as a difference.
package diff

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
)

// The kinds of Difference. Programs match on them, so they never change.
const (
	OnlyInA    = "only-in-a"
	OnlyInB    = "only-in-b"
	Kind       = "kind"       // a group and a dataset, say
	Link       = "link"       // links that lead to different places
	DType      = "dtype"      // the types of the elements
	Shape      = "shape"      // their arrangement
	Value      = "value"      // one or more of them
	Unreadable = "unreadable" // it cannot be said to be the same
)

// Difference is one way in which an object or an attribute differs.
type Difference struct {
	Path      string `json:"path"`
	Attribute string `json:"attribute,omitempty"`
	Kind      string `json:"kind"`
	// Element is the position of an element that differs, in an array.
	Element []int `json:"element,omitempty"`
	// A and B say what each file has.
	A string `json:"a,omitempty"`
	B string `json:"b,omitempty"`
	// Error is why it is Unreadable.
	Error string `json:"error,omitempty"`
}

// Options adjusts Files.
type Options struct {
	// Ignore says whether to pass over an attribute or, where that is "", the
	// object at path with all that is in it.
	Ignore func(path, attribute string) bool
	// Report is told each difference, in the order of the paths.
	Report func(Difference)
}

// Files compares a with b, in memory that does not grow with their datasets. What
// cannot be read is a difference. The error is that of ctx.
func Files(ctx context.Context, a, b driver.Reader, o Options) error {
	c := comparer{Options: o, ctx: ctx, a: newFile(ctx, a, b), b: newFile(ctx, b, a)}
	c.object("/")
	return ctx.Err()
}

type comparer struct {
	Options
	ctx  context.Context
	a, b *file
}

// place is an object, or one of its attributes.
type place struct{ path, attr string }

func (c comparer) differ(at place, kind, a, b string) {
	c.Report(Difference{Path: at.path, Attribute: at.attr, Kind: kind, A: a, B: b})
}

// ok reports whether err is nil, and else that at is unreadable.
func (c comparer) ok(at place, err error) bool {
	if err != nil && c.ctx.Err() == nil {
		c.Report(Difference{Path: at.path, Attribute: at.attr, Kind: Unreadable, Error: err.Error()})
	}
	return err == nil
}

func (c comparer) object(path string) {
	at := place{path: path}
	a, err := c.a.node(c.ctx, path)
	if !c.ok(at, err) {
		return
	}
	b, err := c.b.node(c.ctx, path)
	switch {
	case !c.ok(at, err):
	case a.Kind != b.Kind:
		c.differ(at, Kind, describe(a), describe(b))
	case a.Kind == driver.SoftLink || a.Kind == driver.ExternalLink:
		if !c.sameLink(a, b) {
			c.differ(at, Link, describe(a), describe(b))
		}
	case a.Kind == driver.NamedType:
		c.sameType(at, a.Type, b.Type)
		c.attributes(path, a, b)
	case a.Kind == driver.Dataset:
		c.dataset(path, a, b)
		c.attributes(path, a, b)
	default:
		c.attributes(path, a, b)
		c.members(path)
	}
}

func (c comparer) sameLink(a, b *driver.Node) bool {
	if a.Kind == driver.ExternalLink {
		return a.TargetFile == b.TargetFile && a.Target == b.Target
	}
	return a.Target == b.Target || c.a.home(c.ctx, a.Target) == c.b.home(c.ctx, b.Target)
}

func describe(n *driver.Node) string {
	switch n.Kind {
	case driver.Group:
		return "a group"
	case driver.Dataset:
		return "a dataset"
	case driver.SoftLink:
		return "a link to " + strconv.Quote(n.Target)
	case driver.ExternalLink:
		return fmt.Sprintf("a link to %q in %q", n.Target, n.TargetFile)
	}
	return "a named datatype"
}

func (c comparer) members(path string) {
	inA, err := c.a.List(c.ctx, path)
	if !c.ok(place{path: path}, err) {
		return
	}
	inB, err := c.b.List(c.ctx, path)
	if !c.ok(place{path: path}, err) {
		return
	}
	c.pair(inA, inB, func(name string) place { return place{path: filetree.Join(path, name)} }, func(at place) { c.object(at.path) })
}

func (c comparer) attributes(path string, a, b *driver.Node) {
	c.pair(attrNames(a), attrNames(b), func(name string) place { return place{path, name} }, func(at place) {
		c.attribute(at, a.Attr(at.attr), b.Attr(at.attr))
	})
}

func attrNames(n *driver.Node) []string {
	names := make([]string, len(n.Attrs))
	for i, a := range n.Attrs {
		names[i] = a.Name
	}
	slices.Sort(names)
	return names
}

// pair reports the names that only one of two sorted lists has, and compares the rest.
func (c comparer) pair(a, b []string, placeOf func(name string) place, compare func(place)) {
	for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b)))) {
		_, inA := slices.BinarySearch(a, name)
		_, inB := slices.BinarySearch(b, name)
		switch at := placeOf(name); {
		case c.ctx.Err() != nil:
			return
		case c.Ignore(at.path, at.attr):
		case !inB:
			c.differ(at, OnlyInA, "", "")
		case !inA:
			c.differ(at, OnlyInB, "", "")
		default:
			compare(at)
		}
	}
}
