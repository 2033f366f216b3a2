package save

import (
	"slices"

	"github.com/hdmfgen/hdmfgen/internal/array"
	"github.com/hdmfgen/hdmfgen/internal/graph"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// item is a group, dataset or link of the file to be.
type item struct {
	node driver.Node
	// edges are a group's members, and byName finds them once they are many.
	edges  []edge
	byName map[string]int

	// parent and name are where the item was first met until settle has chosen
	// its place. path is set for those that have one.
	parent     *item
	name, path string

	// from gave the item its attributes and the members that no field holds.
	from *graph.Entry
	// entry is the stored thing that the item stands for, which links and
	// references in its file mean.
	entry *graph.Entry
	// stub marks an item that is left as stored, and was not looked into.
	stub bool

	// state, slot and blank are set for an object.
	state *graph.State
	slot  *schema.Member
	blank map[*graph.Node]bool
	sets  []setUse

	// contents are what a dataset is to hold, and store, if any, their owner,
	// whose snapshot was was. A dataset without contents is a copy of entry.
	contents, was *array.Contents
	store         *array.Store

	// target is where a link leads, unless that is known only by its path.
	target *item
	// linked is the object that a link must lead to, and outside allows that
	// to be in another file.
	linked  *graph.State
	outside bool

	placement
}

// placement is what saving in place works out for an item.
type placement struct {
	// kept is the stored thing that need not be written again.
	kept *graph.Entry
	// stays is set if kept is in the right place already.
	stays bool
	// overwrite is set if kept is a dataset whose elements are all replaced.
	overwrite bool
	// dirty is set if the item or anything in it differs from the file.
	dirty bool
	// stale names the attributes, and "" the contents, that refer to an object
	// that is written anew.
	stale []string
	// displaced are the stored names in a group that must make way.
	displaced []string
	// staged is where the contents were written ahead of the rest.
	staged string
	// aliased is set if a hard link leads to the item.
	aliased bool
}

// setUse is a set whose changes are in the plan.
type setUse struct {
	set     *graph.Set
	node    *graph.Node
	field   *graph.Field
	changes map[string]graph.Change
}

// edge is a name in a group.
type edge struct {
	name string
	// item is nil while the name is known only from the source's listing.
	item *item
	// via is the stored name that led to the item, if this is that name.
	via     *graph.Entry
	rank    rank
	removed bool
}

// rank orders the claims of several edges to one item. The highest stores it,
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

// edge returns the member of that name, or nil.
func (it *item) edge(name string) *edge {
	if i := it.find(name); i >= 0 && !it.edges[i].removed {
		return &it.edges[i]
	}
	return nil
}

func (it *item) find(name string) int {
	if len(it.edges) < manyEdges {
		return slices.IndexFunc(it.edges, func(e edge) bool { return e.name == name })
	}
	if it.byName == nil {
		it.byName = make(map[string]int, len(it.edges))
		for i, e := range it.edges {
			it.byName[e.name] = i
		}
	}
	if i, ok := it.byName[name]; ok {
		return i
	}
	return -1
}

// put adds a member, or replaces the one of its name.
func (it *item) put(e edge) {
	if e.item != nil && e.item.parent == nil && e.item.path == "" {
		e.item.parent, e.item.name = it, e.name
	}
	if i := it.find(e.name); i >= 0 {
		it.edges[i] = e
		return
	}
	if it.byName != nil {
		it.byName[e.name] = len(it.edges)
	}
	it.edges = append(it.edges, e)
}

func (it *item) remove(name string) {
	if e := it.edge(name); e != nil {
		e.removed = true
	}
}

// child returns the item of that name, or nil. it may be nil.
func (it *item) child(name string) *item {
	if it == nil {
		return nil
	}
	if e := it.edge(name); e != nil {
		return e.item
	}
	return nil
}

// names returns the sorted names of a settled group's members.
func (it *item) names() []string {
	names := make([]string, len(it.edges))
	for i, e := range it.edges {
		names[i] = e.name
	}
	slices.Sort(names)
	return names
}

func (it *item) setAttr(a driver.Attr) {
	if old := it.node.Attr(a.Name); old != nil {
		*old = a
		return
	}
	it.node.Attrs = append(it.node.Attrs, a)
}

func (it *item) removeAttr(name string) {
	it.node.Attrs = slices.DeleteFunc(it.node.Attrs, func(a driver.Attr) bool { return a.Name == name })
}

// where returns the item's path or, if it has none, the one it was met at.
func (it *item) where() string {
	if it.path != "" || it.parent == nil {
		return it.path
	}
	return filetree.Join(it.parent.where(), it.name)
}

// source returns the stored dataset that holds the leading rows, or nil.
func (it *item) source() *graph.Entry {
	if it.was == nil {
		if it.contents == nil && it.node.Kind == driver.Dataset {
			return it.from
		}
		return nil
	}
	d, _ := it.was.Source.(graph.Dataset)
	return d.Entry
}

func (it *item) isLink() bool {
	return it.node.Kind == driver.SoftLink || it.node.Kind == driver.ExternalLink || it.node.Kind == driver.HardLink
}
