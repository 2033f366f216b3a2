package save

import (
	"context"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/internal/array"
	"github.com/hdmfgen/hdmfgen/runtime/internal/graph"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// draft is what a group, dataset or link is to become.
type draft struct {
	node driver.Node
	// edges are a group's members, and byName finds them once they are many.
	edges  []edge
	byName map[string]int
	// partial marks a group that keeps, unseen, the stored members without an edge.
	partial bool

	// parent and name are where the draft was first met, until place has chosen
	// its home. path is set for those that have one.
	parent     *draft
	name, path string

	// from gave the draft its attributes and the members that no field holds.
	from *graph.Entry
	// entry is the stored thing that the draft stands for, which links and
	// references in its file mean. It is nil for something new, and for a copy.
	entry *graph.Entry

	// object is set for the draft of an object.
	object *objectDraft
	// contents are what a dataset is to hold. One without is a copy of from.
	contents *array.Contents
	// member is what the schema says of a dataset, if that has been looked up.
	member *schema.Member
	// store is the array that they come from, if any, and lent what it held then.
	// widest is the type that it may change to once it is stored.
	store  *array.Store
	lent   *array.Contents
	widest *dtype.Type

	// target is where a link leads, unless that is known only by its path.
	target *draft
	// linked is the object that a link must lead to, and outside allows that
	// to be in another file.
	linked  graph.Object
	outside bool
	// aliased is set if a hard link leads to the draft.
	aliased bool
	// retyped is set if it is stored as an ancestor of its object's type.
	retyped bool

	difference
}

// objectDraft is what was taken from a struct, to be noted once it is saved.
type objectDraft struct {
	graph.Object
	slot *schema.Member
	// values are those of its fields, and changed marks the ones that differ from
	// the stored object. It is nil if none does.
	values  graph.Record
	changed []bool
	members map[string]graph.Value
}

// writes reports whether the member of a field is written anew or removed.
func (o *objectDraft) writes(f *graph.Field) bool {
	_, byPath := o.members[f.Path]
	return byPath || o.changed != nil && o.changed[f.Index]
}

// edge is a name in a group.
type edge struct {
	name string
	// draft is nil for a stored name that is removed.
	draft *draft
	// via is the stored name that led to the draft, if this is that name.
	via  *graph.Entry
	rank rank
	// mayNotDrop is set unless the user has agreed to lose what is stored under the name.
	mayNotDrop bool
}

// rank orders the claims of several edges to one draft. The highest stores it,
// and the others become links.
type rank int8

const (
	wasLink rank = iota
	isNew
	wasAlias
	wasHome
	isRoot
)

const manyEdges = 12

// find returns the index of the edge of that name, or -1.
func (d *draft) find(name string) int {
	if len(d.edges) < manyEdges {
		return slices.IndexFunc(d.edges, func(e edge) bool { return e.name == name })
	}
	if d.byName == nil {
		d.byName = make(map[string]int, len(d.edges))
		for i, e := range d.edges {
			d.byName[e.name] = i
		}
	}
	if i, ok := d.byName[name]; ok {
		return i
	}
	return -1
}

// child returns the draft of that name, or nil.
func (d *draft) child(name string) *draft {
	if i := d.find(name); i >= 0 {
		return d.edges[i].draft
	}
	return nil
}

// below returns the draft at a path that starts from d, or nil.
func (d *draft) below(path string) *draft {
	for name := range strings.SplitSeq(strings.Trim(path, "/"), "/") {
		if d != nil {
			d = d.child(name)
		}
	}
	return d
}

// put adds an edge, or replaces the one of its name.
func (d *draft) put(e edge) {
	if e.draft != nil && e.draft.parent == nil && e.draft.path == "" {
		e.draft.parent, e.draft.name = d, e.name
	}
	if i := d.find(e.name); i >= 0 {
		d.edges[i] = e
		return
	}
	if d.byName != nil {
		d.byName[e.name] = len(d.edges)
	}
	d.edges = append(d.edges, e)
}

// add puts a member in the group that was not stored there, and returns it.
func (d *draft) add(name string, member *draft) *draft {
	d.put(edge{name: name, draft: member, rank: isNew})
	return member
}

func (d *draft) remove(name string) { d.put(edge{name: name}) }

// claim puts a member in the group, under a name that is at in the stored one.
func (d *draft) claim(name string, member *draft, at lookup) {
	e := edge{name: name, draft: member, rank: isNew}
	switch {
	case at.target == nil || member.entry != at.target:
	case at.via.IsLink():
		e.via, e.rank = at.via, wasLink
	case d.entry != d.from: // a copy of a struct
	case at.via != at.target:
		e.via, e.rank = at.via, wasAlias
	default:
		e.via, e.rank = at.via, wasHome
	}
	d.put(e)
}

// names returns the sorted names of a group's members.
func (d *draft) names(ctx context.Context) ([]string, error) {
	names := make([]string, 0, len(d.edges))
	if d.partial {
		stored, err := d.from.Names(ctx)
		if err != nil {
			return nil, err
		}
		names = slices.DeleteFunc(slices.Clone(stored), func(name string) bool { return d.find(name) >= 0 })
	}
	for _, e := range d.edges {
		if e.draft != nil {
			names = append(names, e.name)
		}
	}
	slices.Sort(names)
	return names, nil
}

func (d *draft) setAttr(a driver.Attr) {
	if old := d.node.Attr(a.Name); old != nil {
		*old = a
		return
	}
	d.node.Attrs = append(d.node.Attrs, a)
}

func (d *draft) removeAttr(name string) {
	d.node.Attrs = slices.DeleteFunc(d.node.Attrs, func(a driver.Attr) bool { return a.Name == name })
}

// where returns the draft's path or, if it has none, the one it was met at.
func (d *draft) where() string {
	if d.path != "" || d.parent == nil {
		return d.path
	}
	return filetree.Join(d.parent.where(), d.name)
}

// source returns the stored dataset that holds the leading rows, or nil.
func (d *draft) source() *graph.Entry {
	if d.lent != nil {
		dataset, _ := d.lent.Source.(graph.Dataset)
		return dataset.Entry
	}
	if d.contents == nil && d.node.Kind == driver.Dataset {
		return d.from
	}
	return nil
}

func (d *draft) isLink() bool {
	return d.node.Kind == driver.SoftLink || d.node.Kind == driver.ExternalLink || d.node.Kind == driver.HardLink
}

func newDraft(kind driver.Kind) *draft { return &draft{node: driver.Node{Kind: kind}} }

func newLink(target graph.Object) *draft {
	return &draft{node: driver.Node{Kind: driver.SoftLink}, linked: target}
}

// draftOf returns an empty draft of the group or dataset m, with room for its
// attributes and that many more.
func draftOf(m *schema.Member, more int) *draft {
	d := newDraft(driver.Group)
	if m.Kind == schema.Dataset {
		d.node.Kind = driver.Dataset
	}
	d.node.Attrs = make([]driver.Attr, 0, len(m.Attrs)+more)
	return d
}
