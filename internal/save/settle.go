package save

import (
	"slices"

	"github.com/hdmfgen/hdmfgen/internal/graph"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
)

// claim is an edge of a group.
type claim struct {
	group *item
	*edge
}

// contest is the claims to one object, or to one array through several items.
type contest struct{ claims []claim }

// settle gives each object and array one place, and makes links of the others.
func (p *plan) settle() {
	var contests []*contest
	first, again := map[any]claim{p.root: {edge: &edge{item: p.root, rank: isRoot}}}, map[any]*contest{}
	var visit func(group *item)
	visit = func(group *item) {
		group.edges, group.byName = slices.DeleteFunc(group.edges, func(e edge) bool { return e.removed }), nil
		for i := range group.edges {
			c := claim{group, &group.edges[i]}
			key := c.item.identity()
			if earlier, met := first[key]; !met {
				first[key], c.item.parent, c.item.name = c, group, c.name
				visit(c.item)
			} else if again[key] == nil {
				again[key] = &contest{[]claim{earlier, c}}
				contests = append(contests, again[key])
			} else {
				again[key].claims = append(again[key].claims, c)
			}
		}
	}
	visit(p.root)
	for _, c := range contests {
		p.decide(c.claims)
	}
	p.byPath = make(map[string]*item, len(first))
	p.locateAll(p.root)
}

// identity returns what makes two items the same stored thing.
func (it *item) identity() any {
	if it.store != nil && it.state == nil {
		return it.store
	}
	return it
}

// decide gives the item to the best claim that does not put it inside itself.
func (p *plan) decide(claims []claim) {
	best := claims[0]
	for _, c := range claims[1:] {
		if c.rank > best.rank && !c.group.within(c.item) {
			best = c
		}
	}
	owner := best.item
	owner.parent, owner.name = best.group, best.name
	for _, c := range claims {
		if c.edge == best.edge {
			continue
		}
		if c.item != owner {
			c.item.parent, c.item.name, c.item.target = c.group, c.name, owner
			p.merged = append(p.merged, c.item)
		}
		c.item = &item{node: driver.Node{Kind: driver.SoftLink}, target: owner, parent: c.group, name: c.name}
		switch c.rank {
		case wasAlias:
			c.item.node.Kind, c.item.entry, owner.aliased = driver.HardLink, c.via, true
		case wasLink:
			c.item.from, c.item.entry = c.via, c.via
		}
	}
}

func (it *item) within(outer *item) bool {
	for ; it != nil; it = it.parent {
		if it == outer {
			return true
		}
	}
	return false
}

// locateAll gives paths to it and all that is in it.
func (p *plan) locateAll(it *item) {
	if it.parent != nil {
		it.path = filetree.Join(it.parent.path, it.name)
	}
	p.items, p.byPath[it.path] = append(p.items, it), it
	if it.entry != nil && p.byEntry[it.entry] == nil {
		p.byEntry[it.entry] = it
	}
	for _, e := range it.edges {
		p.locateAll(e.item)
	}
}

// identify writes the attributes that say what each object is.
func (p *plan) identify() {
	for _, source := range p.sources {
		for _, ns := range source.Namespaces() {
			if p.schema.Namespace(ns.Name) == nil {
				p.ok(p.schema.Add(ns))
			}
		}
	}
	switch {
	case p.root.from != nil:
		p.typeKey = p.root.from.File.TypeKey()
	default:
		p.typeKey = graph.TypeKeyOf(p.used())
	}
	for _, it := range p.items {
		if it.from != nil && it.from.File.TypeKey() != p.typeKey && it.node.Attr(graph.NamespaceKey) != nil {
			if a := it.node.Attr(it.from.File.TypeKey()); a != nil {
				a.Name = p.typeKey
			}
		}
		if it.state == nil || it.entry != nil {
			continue
		}
		if it.from == nil {
			t := it.state.Type()
			it.setAttr(text(p.typeKey, t.Name))
			it.setAttr(text(graph.NamespaceKey, t.Namespace.Name))
		}
		it.setAttr(text(graph.IDKey, it.state.ID()))
	}
}

var textType = dtype.Type{Kind: dtype.Text, UTF8: true}

func text(name, value string) driver.Attr {
	return driver.Attr{Name: name, Type: textType, Data: driver.Data{Strings: []string{value}}}
}
