package check

import (
	"errors"
	"io/fs"
	"slices"
	"strconv"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// member is one entry of a group.
type member struct {
	name, at string // at is the entry's own path
	object          // what it leads to; it has no node if that is not known
	target   string // the path of the object, in whatever file it is
	linked   bool   // the object is stored, and checked, elsewhere
}

// tally counts the members for one slot: those that take it up, and those that
// would fit. An object of a subtype fills one slot and fits its ancestors' too.
type tally struct{ filled, fitting int }

// group checks the members of o against m, which may be nil.
func (c *checker) group(o object, m *schema.Member, complete bool) {
	names, err := c.r.List(c.ctx, o.path)
	if err != nil {
		c.unreadable(o.path, err)
		return
	}
	var slots []*schema.Member
	if m != nil {
		slots = m.Children
	}
	tallies := append(make([]tally, 0, 32), make([]tally, len(slots))...)
	role := c.roleOf(o.typ)
	var kept []member
	taken := map[setEntry]string{}
	for _, name := range names {
		if c.ctx.Err() != nil {
			return
		}
		i := slices.IndexFunc(slots, func(s *schema.Member) bool { return s.Label == name })
		path := filetree.Join(o.path, name)
		var slot *schema.Member
		if i >= 0 {
			slot = slots[i]
			tallies[i] = tally{1, 1}
		} else if path == c.cachePath {
			continue
		}
		e := c.member(name, path, slot)
		if slot == nil {
			slot = assign(e, slots, tallies)
		}
		if slot == nil && complete && e.node != nil && (e.typ != nil || !e.typed()) {
			c.warn(place{path: path}, Unknown, "the schema has no place%s for this member, which is %s", inType(o), e.describe())
		}
		if e.node != nil && o.node.Attr(name) != nil {
			c.report(place{path: path}, NameClash, i >= 0 && m.Attr(name) != nil,
				"its group has an attribute of the same name, and hdmf cannot read both")
		}
		if c.Stock {
			c.stockMember(o, e, slot, taken)
		}
		c.fill(e, slot)
		if role == tableRole || role == alignedRole {
			kept = append(kept, e)
		}
	}
	if c.Stock {
		c.stockSeries(o, names)
	}
	for i, slot := range slots {
		c.quantity(o, slot, tallies[i])
	}
	if role == tableRole || role == alignedRole {
		c.table(o, kept, role == alignedRole)
	}
}

// member finds out what the entry at path is or leads to. slot may be nil.
func (c *checker) member(name, path string, slot *schema.Member) member {
	e := member{name: name, at: path, target: path}
	n, err := c.r.Node(c.ctx, path)
	switch {
	case err != nil:
		c.unreadable(path, err)
	case n.Kind == driver.SoftLink || n.Kind == driver.HardLink || n.Kind == driver.ExternalLink:
		e.linked, e.target, e.object = true, n.Target, c.follow(path, n, slot)
	default:
		e.object = c.identify(path, n, slot)
		if n.ID != "" {
			e.linked, c.seen[n.ID] = c.seen[n.ID], true
		}
	}
	return e
}

// follow returns the object that the link n at path leads to, if any.
func (c *checker) follow(path string, n *driver.Node, slot *schema.Member) object {
	at := place{path: path}
	var o object
	if n.Kind == driver.ExternalLink {
		o.err = &filetree.ExternalError{Link: path, File: n.TargetFile, Target: n.Target}
	} else {
		o = c.target(n.Target)
	}
	external, isExternal := errors.AsType[*filetree.ExternalError](o.err)
	switch {
	case o.err == nil:
	case isExternal && c.Follow != nil:
		far, err := c.Follow(c.ctx, external.File, external.Target)
		if err != nil {
			c.report(at, ExternalLink, slot == nil || slot.Min == 0, "cannot reach %q in %q: %v", external.Target, external.File, err)
		} else if far != nil {
			return c.identify("", far, slot)
		}
	case isExternal:
	case errors.Is(o.err, filetree.ErrCycle):
		c.fault(at, LinkCycle, "%v", o.err)
	case errors.Is(o.err, fs.ErrNotExist):
		c.fault(at, Link, "leads to %q, which does not exist", n.Target)
	default:
		c.unreadable(path, o.err)
	}
	return o
}

// assign counts e towards the unnamed slots that it fits, and returns the one
// that suits it best, or nil.
func assign(e member, slots []*schema.Member, tallies []tally) *schema.Member {
	best, bestCost := -1, 0
	for i, slot := range slots {
		if slot.Label != "" || !e.mayBe(slot.Type) {
			continue
		}
		tallies[i].fitting++
		if e.typ == nil {
			continue
		}
		// A slot with room beats one of the right kind, which beats the nearest type.
		lineage := schema.Lineage(e.typ)
		cost := slices.Index(lineage, slot.Type)
		if e.linked != (slot.Kind == schema.Link) {
			cost += len(lineage)
		}
		if slot.Max != schema.Any && tallies[i].filled >= slot.Max {
			cost += 2 * len(lineage)
		}
		if best < 0 || cost < bestCost {
			best, bestCost = i, cost
		}
	}
	if best < 0 {
		return nil
	}
	tallies[best].filled++
	return slots[best]
}

// fill checks e as the member in slot, which may be nil.
func (c *checker) fill(e member, slot *schema.Member) {
	if e.node == nil {
		return
	}
	if slot != nil && !c.suits(e, slot) {
		slot = nil
	}
	switch {
	case !c.enters(e.at):
	case !e.linked:
		c.object(e.object, slot)
	case slot != nil && slot.Kind != schema.Link:
		// The target's own rules are checked where it is stored.
		c.attributes(e.at, e.object, slot, false)
		if slot.Kind == schema.Dataset {
			c.contents(e.at, e.object, slot)
		}
	}
}

// suits reports whether e is of the kind and type that slot wants.
func (c *checker) suits(e member, slot *schema.Member) bool {
	at := place{path: e.at}
	wrongKind := slot.Kind != schema.Link && !isKind(e.node, slot.Kind)
	switch {
	case !wrongKind && e.mayBe(slot.Type):
		return true
	case !e.linked && schema.Is(e.typ, slot.Type): // the object's own check names the fault
		return true
	case e.linked && slot.Type != "":
		c.fault(at, Link, "must lead to a %s, but its target is %s", bare(slot.Type), e.describe())
	case slot.Type != "":
		c.fault(at, Type, "must be of type %s, but is %s", bare(slot.Type), e.describe())
	default:
		c.fault(at, Kind, "must be a %s, but is a %s", wanted(slot), kindName(e.node.Kind))
	}
	return false
}

func (c *checker) quantity(o object, slot *schema.Member, n tally) {
	switch {
	case slot.Label != "":
		if n.filled == 0 && slot.Min > 0 {
			c.fault(place{path: filetree.Join(o.path, slot.Label)}, Required, "required %s%s is missing", wanted(slot), ofType(o))
		}
	case n.fitting < slot.Min:
		c.fault(place{path: o.path}, Quantity, "needs %s %s, but has %d", bounds(slot), wanted(slot), n.fitting)
	case slot.Max != schema.Any && n.filled > slot.Max:
		c.fault(place{path: o.path}, Quantity, "takes %s %s, but has %d", bounds(slot), wanted(slot), n.filled)
	}
}

func bounds(slot *schema.Member) string {
	switch slot.Max {
	case schema.Any:
		return "at least " + strconv.Itoa(slot.Min)
	case slot.Min:
		return "exactly " + strconv.Itoa(slot.Min)
	}
	return "at most " + strconv.Itoa(slot.Max)
}
