package save

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/check"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/filetree/upgrade"
	"github.com/hdmfgen/hdmfgen/runtime/internal/array"
	"github.com/hdmfgen/hdmfgen/runtime/internal/elem"
	"github.com/hdmfgen/hdmfgen/runtime/internal/graph"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// The kinds of fault that only a graph of objects can have.
const (
	ruleValue    = "write-value"
	ruleName     = "write-name"
	ruleUnplaced = "write-unplaced"
	ruleShared   = "write-shared"
	ruleSchema   = "write-schema"
	ruleReplace  = "write-replace"
	ruleExternal = "write-external"
)

// job is one call that writes or saves. It may make its plan more than once,
// since some things show only in a plan that is complete.
type job struct {
	ctx context.Context
	Options
	// top is the root of a new file, and file one that is saved in place.
	top      graph.Object
	file     *graph.File
	location string
	// pending is nil unless the file stays open for more rows.
	pending pending
	// salvage is set when only appended rows are to be stored.
	salvage *salvage

	// full asks for a draft of everything in file, and not only of what changed.
	full bool
	// wanted are entries that need a draft although they have not changed.
	wanted []*graph.Entry
	// orphanedLinks are the stored links that take over their targets; see isOrphaned.
	orphanedLinks map[*graph.Entry]bool
	// subtypes has the objects that are placed both as a type and as its ancestor.
	subtypes map[*graph.State]*schema.Type
	// lenders are the arrays that have lent any of the plans their contents.
	lenders []*array.Store
	// failed is the draft that storage could not take, or nil.
	failed *draft
}

// end returns what the arrays have lent.
func (j *job) end() {
	for _, s := range j.lenders {
		s.Return()
	}
}

// plan is the file to be.
type plan struct {
	*job
	// changes is nil in a plan of everything. Otherwise it has each entry that
	// needs a draft, with those of its members that do.
	changes map[*graph.Entry][]*graph.Entry
	// again is set once the job has learned something that this plan lacks.
	again bool

	root *draft
	// drafts are those that have a path, each after its parent.
	drafts  []*draft
	byPath  map[string]*draft
	byEntry map[*graph.Entry]*draft
	// objects and plain have the one draft of each object, and of each other entry.
	objects map[*graph.State]*draft
	plain   map[*graph.Entry]*draft
	// unfinished are the drafts of stored groups, which may lack some members.
	unfinished []*draft
	// merged are datasets that became links, with the attributes they asked for.
	merged []*draft
	// sets are those whose changes the drafts hold.
	sets []setUse
	// refs has the targets of the references that fields hold.
	refs     elem.Refs
	literals map[literal]driver.Attr

	catalog schema.Catalog
	sources []*graph.File
	typeKey string
	// recached is set if the cached schema grows.
	recached bool
	// upgrade is nil unless the file moves to a newer version of its schema.
	upgrade *upgrade.Plan

	// held are the tables, and heldArrays the arrays, that take no rows until the drafts are made.
	held       map[*graph.State]bool
	heldArrays []*array.Store
	faults     []fault
	// err is the first failure of a source file. Later steps do no harm after
	// one, so it is looked at only between phases.
	err error
}

// fault is a finding whose path is not known yet.
type fault struct {
	draft *draft
	// member is a name in the draft, or "".
	member string
	check.Finding
}

func (p *plan) fault(d *draft, member, attr, rule, format string, args ...any) {
	p.faults = append(p.faults, fault{d, member, check.Finding{Attr: attr, Rule: rule, Message: fmt.Sprintf(format, args...)}})
}

// ok notes err, and reports whether it is nil.
func (p *plan) ok(err error) bool {
	if p.err == nil {
		p.err = err
	}
	return err == nil
}

// plan returns the job's plan, with every link and reference resolved.
func (j *job) plan() (*plan, error) {
	if j.file == nil && graph.IsNil(j.top) {
		return nil, errors.New("the root object is nil")
	}
	j.orphanedLinks, j.subtypes = map[*graph.Entry]bool{}, map[*graph.State]*schema.Type{}
	for {
		p := &plan{
			job: j, objects: map[*graph.State]*draft{}, plain: map[*graph.Entry]*draft{}, byEntry: map[*graph.Entry]*draft{},
			held: map[*graph.State]bool{}, literals: map[literal]driver.Attr{},
		}
		for _, phase := range []func(){p.draftAll, p.dropOldVersions, p.place, p.identify, p.cache, p.match, p.resolve, p.compare} {
			if p.ok(p.ctx.Err()) && p.err == nil && !p.again {
				phase()
				p.release()
			}
		}
		if p.err != nil || !p.again {
			return p, p.err
		}
	}
}

// partial reports whether the plan leaves out what has not changed.
func (p *plan) partial() bool { return p.changes != nil }

// needFull asks for a plan of everything, unless this is one.
func (p *plan) needFull() {
	if p.partial() {
		p.full, p.again = true, true
	}
}

// draftAll makes the drafts, starting from the root.
func (p *plan) draftAll() {
	for _, ns := range p.Schema.Namespaces {
		p.ok(p.catalog.Add(ns))
	}
	if p.file == nil {
		p.root = p.object(p.top, nil)
	} else {
		if !p.full {
			p.findChanges()
		}
		p.root = p.stored(p.file.Root())
	}
	p.root.parent, p.root.path = nil, "/"
	if p.root.node.Kind != driver.Group {
		p.ok(fmt.Errorf("the root of a file must be a group, and %s is a dataset type", p.top.HDMFType().Name))
	}
	if p.salvage != nil {
		p.setMembers(p.root, p.salvage.aside, nil)
	}
	for i := 0; i < len(p.unfinished) && p.ok(p.ctx.Err()) && p.err == nil; i++ {
		p.finish(p.unfinished[i])
	}
}

// start returns a new draft that begins as what is stored at e.
func (p *plan) start(e *graph.Entry) *draft {
	d := &draft{node: *e.Node(), from: e}
	d.node.Attrs, d.node.ID = slices.Clone(d.node.Attrs), ""
	p.ok(e.Gone())
	if !slices.Contains(p.sources, e.File) {
		p.sources = append(p.sources, e.File)
	}
	if d.node.Kind == driver.Group {
		p.unfinished = append(p.unfinished, d)
	}
	if e.File != p.file && slices.ContainsFunc(d.node.Attrs, func(a driver.Attr) bool { return a.Widthless }) {
		_, m, err := e.Member(p.ctx)
		p.ok(err)
		for i, a := range d.node.Attrs {
			d.node.Attrs[i] = m.Attr(a.Name).RestoreWidth(a)
		}
	}
	return d
}

// continuing returns a draft that begins as what is at e and also stands for it: links
// to e lead to this draft. One from start alone is only a copy.
func (p *plan) continuing(e *graph.Entry) *draft {
	d := p.start(e)
	d.entry, d.partial = e, p.partial() && e.File == p.file
	return d
}

// stored returns the one draft of what is at e, which is no hard link's alias.
func (p *plan) stored(e *graph.Entry) *draft {
	if d := p.plain[e]; d != nil {
		return d
	}
	loaded := e.Loaded()
	var slot, m *schema.Member
	if loaded.Object != nil || loaded.Store != nil {
		var err error
		slot, m, err = e.Member(p.ctx)
		p.ok(err)
	}
	if loaded.Object != nil {
		return p.object(loaded.Object, slot)
	}
	d := p.continuing(e)
	p.plain[e] = d
	if loaded.Store != nil {
		p.holdArray(loaded.Store)
		p.setStore(d, loaded.Store, nil, m)
	}
	return d
}

// finish drafts the stored members of a group that no field has spoken for.
func (p *plan) finish(group *draft) {
	var names []string
	if group.partial {
		for _, e := range p.changes[group.from] {
			_, name := e.Place()
			names = append(names, name)
		}
	} else {
		var err error
		names, err = group.from.Names(p.ctx)
		p.ok(err)
	}
	for _, name := range names {
		if group.find(name) >= 0 {
			continue
		}
		via, err := group.from.Child(p.ctx, name)
		if via == nil && err == nil {
			err = fmt.Errorf("%s is listed but cannot be read", filetree.Join(group.from.Path(), name))
		}
		if !p.ok(err) {
			return
		}
		if via.IsLink() && !p.orphanedLinks[via] {
			group.put(edge{name: name, draft: p.continuing(via), via: via, rank: wasHome})
		} else if target, err := via.Target(p.ctx); p.ok(err) {
			group.claim(name, p.stored(target), lookup{via, target})
		}
	}
}

// lookup is a stored name, and the object in the same file that it leads to.
// Either may be nil.
type lookup struct{ via, target *graph.Entry }

// look looks a name up in a stored group, which may be nil.
func (p *plan) look(group *graph.Entry, name string) lookup {
	via, err := group.Child(p.ctx, name)
	if !p.ok(err) || via == nil {
		return lookup{}
	}
	target, err := via.Target(p.ctx)
	if _, dead := errors.AsType[*graph.DeadEnd](err); dead || !p.ok(err) || target.File != group.File {
		return lookup{via: via}
	}
	return lookup{via, target}
}

func (at lookup) is(kind schema.Kind) bool {
	return at.target != nil && kind.Describes(at.target.Node())
}

// nearest returns the draft at path, or else that of the nearest group around it.
func (p *plan) nearest(path string) *draft {
	for p.byPath[path] == nil {
		path, _ = filetree.Split(path)
	}
	return p.byPath[path]
}
