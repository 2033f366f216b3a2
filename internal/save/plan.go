// Package save stores a graph of objects. It first works out the whole file as
// a tree of items, then checks that tree, and only then touches storage.
//
// An object that was read starts as its stored form, and only the fields that
// differ from it are applied. That is how unknown members, stored types and
// the spelling of dates survive.
package save

import (
	"context"
	"fmt"
	"slices"

	"github.com/hdmfgen/hdmfgen/internal/elem"
	"github.com/hdmfgen/hdmfgen/internal/graph"
	"github.com/hdmfgen/hdmfgen/runtime/check"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// The kinds of fault that only a graph of objects can have.
const (
	ruleValue    = "write-value"
	ruleName     = "write-name"
	ruleUnplaced = "write-unplaced"
	ruleShared   = "write-shared"
	ruleSchema   = "write-schema"
)

// plan is the file to be.
type plan struct {
	ctx context.Context
	Options
	// file is the one saved in place, or nil.
	file *graph.File
	// place names the file to be, or is "".
	place string
	// lazy leaves as stubs whatever has not been read.
	lazy bool

	root *item
	// items are those that have a path, each after its parent.
	items   []*item
	byPath  map[string]*item
	objects map[*graph.State]*item
	raws    map[*graph.Entry]*item
	byEntry map[*graph.Entry]*item
	// heirs are the stored links that are to hold what they lead to.
	heirs map[*graph.Entry]bool
	// unfinished are the groups that may have edges without items.
	unfinished []*item
	// merged are datasets that became links, with the attributes they asked for.
	merged []*item
	// refs has the targets of the references that fields hold.
	refs     elem.Refs
	literals map[literal]driver.Attr

	schema  schema.Catalog
	sources []*graph.File
	typeKey string
	// recached is set if the cached schema grows.
	recached bool

	held   map[*graph.State]bool
	faults []fault
	// err is the first failure of a source file. Later steps do no harm after
	// one, so it is looked at only between phases.
	err error
}

// fault is a finding whose path is not known yet.
type fault struct {
	item *item
	// member is a name in the item, or "".
	member string
	check.Finding
}

func newPlan(ctx context.Context, o Options, file *graph.File, place string, lazy bool) *plan {
	return &plan{
		ctx: ctx, Options: o, file: file, place: place, lazy: lazy,
		objects: map[*graph.State]*item{}, raws: map[*graph.Entry]*item{}, byEntry: map[*graph.Entry]*item{},
		held: map[*graph.State]bool{}, literals: map[literal]driver.Attr{},
	}
}

func (p *plan) fault(it *item, member, attr, rule, format string, args ...any) {
	p.faults = append(p.faults, fault{it, member, check.Finding{Attr: attr, Rule: rule, Message: fmt.Sprintf(format, args...)}})
}

// ok notes err, and reports whether it is nil.
func (p *plan) ok(err error) bool {
	if p.err == nil {
		p.err = err
	}
	return err == nil
}

// build works out which items there are, starting from root, and where each goes.
func (p *plan) build(root func(*plan) *item) error {
	defer p.release()
	for _, ns := range p.Schema.Namespaces {
		p.ok(p.schema.Add(ns))
	}
	p.root = root(p)
	p.root.parent, p.root.path = nil, "/"
	for i := 0; i < len(p.unfinished) && p.ok(p.ctx.Err()) && p.err == nil; i++ {
		p.finish(p.unfinished[i])
	}
	if p.err != nil {
		return p.err
	}
	if p.root.node.Kind != driver.Group {
		return fmt.Errorf("the root of a file must be a group, and %s is a dataset type", p.root.state.Type().Name)
	}
	p.settle()
	p.identify()
	p.cache()
	return p.err
}

// hold keeps rows from being added to a table until the plan is built, so that
// its columns, and tables that refer to it, are seen at one moment.
func (p *plan) hold(s *graph.State) {
	s.Rows.RLock()
	p.held[s] = true
}

func (p *plan) release() {
	for s := range p.held {
		s.Rows.RUnlock()
	}
	clear(p.held)
}

// start returns a new item that begins as what is stored at e.
func (p *plan) start(e *graph.Entry) *item {
	it := &item{node: *e.Node(), from: e}
	it.node.Attrs, it.node.ID = slices.Clone(it.node.Attrs), ""
	p.ok(e.Gone())
	if !slices.Contains(p.sources, e.File) {
		p.sources = append(p.sources, e.File)
	}
	if it.node.Kind == driver.Group {
		names, err := e.Names(p.ctx)
		p.ok(err)
		it.edges = make([]edge, len(names))
		for i, name := range names {
			it.edges[i].name = name
		}
		p.unfinished = append(p.unfinished, it)
	}
	if e.File != p.file && slices.ContainsFunc(it.node.Attrs, func(a driver.Attr) bool { return a.Widthless }) {
		_, m, err := e.Member(p.ctx)
		p.ok(err)
		for i, a := range it.node.Attrs {
			it.node.Attrs[i] = m.Attr(a.Name).RestoreWidth(a)
		}
	}
	return it
}

// stored returns the one item of what is at e, which is no hard link's alias.
func (p *plan) stored(e *graph.Entry) *item {
	state, store := e.Loaded()
	if state != nil {
		slot, _, err := e.Member(p.ctx)
		p.ok(err)
		return p.object(state, slot)
	}
	it := p.raws[e]
	if it == nil {
		it = p.start(e)
		it.entry, p.raws[e] = e, it
		if store != nil {
			_, m, err := e.Member(p.ctx)
			p.ok(err)
			p.setStore(it, store, m)
		}
	}
	return it
}

// finish gives items to the stored members of a group that no field spoke for.
func (p *plan) finish(group *item) {
	for i := 0; i < len(group.edges); i++ {
		name := group.edges[i].name
		if group.edges[i].item != nil || group.edges[i].removed {
			continue
		}
		if seen := group.from.Peek(name); p.lazy && group.entry == group.from && group.from.File == p.file && (seen == nil || !seen.Touched()) {
			group.put(edge{name: name, item: &item{stub: true}, rank: wasHome})
			continue
		}
		via, err := group.from.Child(p.ctx, name)
		if via == nil && err == nil {
			err = fmt.Errorf("%s is listed but cannot be read", filetree.Join(group.from.Path(), name))
		}
		if !p.ok(err) {
			return
		}
		if via.IsLink() && !p.heirs[via] {
			link := p.start(via)
			link.entry = via
			group.put(edge{name: name, item: link, via: via, rank: wasHome})
		} else if target, err := via.Target(p.ctx); p.ok(err) {
			p.claim(group, name, p.stored(target), via, target)
		}
	}
}

// claim puts it in group under a name that was via in the source, and led to
// target there. Both may be nil.
func (p *plan) claim(group *item, name string, it *item, via, target *graph.Entry) {
	e := edge{name: name, item: it, rank: isNew}
	switch {
	case target == nil || it.entry != target:
	case via.IsLink():
		e.via, e.rank = via, wasLink
	case group.entry != group.from: // a copy of a struct
	case via != target:
		e.via, e.rank = via, wasAlias
	default:
		e.via, e.rank = via, wasHome
	}
	group.put(e)
}
