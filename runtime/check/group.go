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

// Member is one entry of a group.
type Member struct {
	// Name is the entry's own name, and At its own path.
	Name, At string
	// Object is what the entry is or leads to.
	Object
	// Target is the path of the object, in whatever file it is.
	Target string
	// Linked is set if the object is stored, and checked, elsewhere.
	Linked bool
	// Slot is its place in the group's rules, or nil.
	Slot *schema.Member
}

// tally counts the members for one slot: those that take it up, and those that
// would fit. An object of a subtype fills one slot and fits its ancestors' too.
type tally struct{ filled, fitting int }

// group checks the members of o against m, which may be nil, and adds them to
// c.listed. It reports whether it could list them all.
func (c *Checker) group(o Object, m *schema.Member, complete bool) bool {
	names, err := c.r.List(c.ctx, o.Path)
	if err != nil {
		c.unreadable(o.Path, err)
		return false
	}
	var slots []*schema.Member
	if m != nil {
		slots = m.Children
	}
	tallies := append(make([]tally, 0, 32), make([]tally, len(slots))...)
	c.listed = slices.Grow(c.listed, len(names))
	for _, name := range names {
		if c.ctx.Err() != nil {
			return false
		}
		i := slices.IndexFunc(slots, func(s *schema.Member) bool { return s.Label == name })
		path := filetree.Join(o.Path, name)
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
		if slot == nil && complete && e.Node != nil && (e.Type != nil || !e.Typed()) {
			c.Warn(Place{Path: path}, Unknown, "the schema has no place%s for this member, which is %s", inType(o), e.Describe())
		}
		if e.Node != nil && o.Node.Attr(name) != nil {
			c.report(Place{Path: path}, NameClash, i >= 0 && m.Attr(name) != nil,
				"its group has an attribute of the same name, and hdmf cannot read both")
		}
		c.fill(e, slot)
		e.Slot = slot
		c.listed = append(c.listed, e)
	}
	for i, slot := range slots {
		c.quantity(o, slot, tallies[i])
	}
	return true
}

// member finds out what the entry at path is or leads to. slot may be nil.
func (c *Checker) member(name, path string, slot *schema.Member) Member {
	e := Member{Name: name, At: path, Target: path}
	n, err := c.r.Node(c.ctx, path)
	switch {
	case err != nil:
		c.unreadable(path, err)
	case n.Kind == driver.SoftLink || n.Kind == driver.HardLink || n.Kind == driver.ExternalLink:
		e.Linked, e.Target, e.Object = true, n.Target, c.follow(path, n, slot)
	default:
		e.Object = c.identify(path, n, slot)
		if n.ID != "" {
			e.Linked, c.seen[n.ID] = c.seen[n.ID], true
		}
	}
	return e
}

// follow returns the object that the link n at path leads to, if any.
func (c *Checker) follow(path string, n *driver.Node, slot *schema.Member) Object {
	at := Place{Path: path}
	var o Object
	if n.Kind == driver.ExternalLink {
		o.err = &filetree.ExternalError{Link: path, File: n.TargetFile, Target: n.Target}
	} else {
		o = c.Target(n.Target)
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
		c.Fault(at, LinkCycle, "%v", o.err)
	case errors.Is(o.err, fs.ErrNotExist):
		c.Fault(at, Link, "leads to %q, which does not exist", n.Target)
	default:
		c.unreadable(path, o.err)
	}
	return o
}

// assign counts e towards the unnamed slots that it fits, and returns the one
// that suits it best, or nil.
func assign(e Member, slots []*schema.Member, tallies []tally) *schema.Member {
	best, bestCost := -1, 0
	for i, slot := range slots {
		if slot.Label != "" || !e.mayBe(slot.Type) {
			continue
		}
		tallies[i].fitting++
		if e.Type == nil {
			continue
		}
		// A slot with room beats one of the right kind, which beats the nearest type.
		lineage := schema.Lineage(e.Type)
		cost := slices.Index(lineage, slot.Type)
		if e.Linked != (slot.Kind == schema.Link) {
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
func (c *Checker) fill(e Member, slot *schema.Member) {
	if e.Node == nil {
		return
	}
	if slot != nil && !c.suits(e, slot) {
		slot = nil
	}
	switch {
	case !c.enters(e.At):
	case !e.Linked:
		c.object(e.Object, slot)
	case slot != nil && slot.Kind != schema.Link:
		// The target's own rules are checked where it is stored.
		c.attributes(e.At, e.Object, slot, false)
		if slot.Kind == schema.Dataset {
			c.contents(e.At, e.Object, slot)
		}
	}
}

// suits reports whether e is of the kind and type that slot wants.
func (c *Checker) suits(e Member, slot *schema.Member) bool {
	at := Place{Path: e.At}
	wrongKind := slot.Kind != schema.Link && !slot.Kind.Describes(e.Node)
	switch {
	case !wrongKind && e.mayBe(slot.Type):
		return true
	case !e.Linked && schema.Is(e.Type, slot.Type): // the object's own check names the fault
		return true
	case e.Linked && slot.Type != "":
		c.Fault(at, Link, "must lead to an object of type %s, but its target is %s", bare(slot.Type), e.Describe())
	case slot.Type != "":
		c.Fault(at, Type, "must be of type %s, but is %s", bare(slot.Type), e.Describe())
	default:
		c.Fault(at, Kind, "must be a %s, but is a %s", wanted(slot), kindName(e.Node.Kind))
	}
	return false
}

func (c *Checker) quantity(o Object, slot *schema.Member, n tally) {
	switch {
	case slot.Label != "":
		if n.filled == 0 && slot.Min > 0 {
			c.Fault(Place{Path: filetree.Join(o.Path, slot.Label)}, Required, "required %s%s is missing", wanted(slot), ofType(o))
		}
	case n.fitting < slot.Min:
		c.Fault(Place{Path: o.Path}, Quantity, "needs %s %s, but has %d", bounds(slot), wanted(slot), n.fitting)
	case slot.Max != schema.Any && n.filled > slot.Max:
		c.Fault(Place{Path: o.Path}, Quantity, "takes %s %s, but has %d", bounds(slot), wanted(slot), n.filled)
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
