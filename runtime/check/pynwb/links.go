package pynwb

// hdmf reads a link as the object that it leads to, under that object's name,
// and reads an object together with all that it leads to.

import (
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/check"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// anyName lists the included members of NWB's types whose objects PyNWB takes
// under any name.
var anyName = []string{"id", "rois", "source_channels", "bands"}

func targetName(e *check.Member) string {
	_, name := filetree.Split(e.Target)
	return name
}

func (s subject) links() {
	for i := range s.Node.Attrs {
		if a := &s.Node.Attrs[i]; s.isNWB && referent(a) != "" && s.leadsBack(s.Target(referent(a))) {
			s.breaks(check.Place{Path: s.Path, Attr: a.Name},
				"refers to an object that holds this one or leads back to it, so PyNWB never finishes reading the file; refer to another")
		}
	}
	if !slices.ContainsFunc(s.members, func(e check.Member) bool { return e.Linked }) {
		return
	}
	earlier := map[string]*check.Member{}
	for i := range s.members {
		e := &s.members[i]
		if e.Node == nil {
			continue
		}
		if other := earlier[targetName(e)]; other != nil {
			s.namesakes(other, e)
		}
		if e.Linked || e.Slot != nil && e.Slot.Label == "" {
			earlier[targetName(e)] = e
		}
		if e.Linked {
			s.link(e)
		}
	}
}

func (s subject) link(e *check.Member) {
	at := check.Place{Path: e.At}
	if e.Node.Kind == driver.Group && (s.encloses(e.Object) || s.isNWB && s.leadsBack(e.Object)) {
		s.breaks(at, "leads to a group that it is inside, or that leads back to it, so PyNWB never finishes reading the file; link to another")
		return
	}
	// hdmf looks for every target from the root.
	if s.options.HDF5 != nil && s.Path != "/" {
		if text, err := s.options.HDF5.LinkText(s.Context(), e.At); err == nil && !strings.HasPrefix(text, "/") {
			s.breaks(at, "has the relative target %q, which PyNWB cannot follow; convert makes it absolute", text)
		}
	}
	switch slot := e.Slot; {
	case !s.isNWB || slot == nil || slot.Type == "":
	case s.Path == "/scratch":
		s.hides(at, "PyNWB does not show a link in scratch; put it in analysis, or store a copy")
	case slot.Kind == schema.Link:
		if slot.Label == "" && !isExactly(e, slot) {
			s.hides(at, "leads to an object of type %s, but PyNWB shows an unnamed link only to the very type in the schema; give the link a name there", e.TypeName)
		}
	case targetName(e) == e.Name:
	case is(e.Type, "VectorData") && is(s.Type, "DynamicTable"), slot.Label != "" && !s.takesAnyName(e.Name):
		s.breaks(at, "leads to an object named %q, so PyNWB cannot open the file; store it here, and link to it from %q", targetName(e), e.Target)
	}
}

func (s subject) takesAnyName(member string) bool {
	return slices.Contains(anyName, member) || member == "electrodes" && is(s.Type, "FeatureExtraction")
}

func isExactly(e *check.Member, slot *schema.Member) bool {
	return strings.HasSuffix(slot.Type, ":"+e.TypeName)
}

// namesakes checks two members whose objects have one name. A set cannot hold
// both, and of two links hdmf forgets the first.
func (s subject) namesakes(first, second *check.Member) {
	rule := Unopened
	switch slot := first.Slot; {
	case slot == nil:
		return
	case slot.Label == "" && slot == second.Slot:
	case !s.isNWB || !first.Linked || !second.Linked:
		return
	case slot.Kind == schema.Link && first.Target == second.Target && isExactly(first, slot):
		// hdmf fills the gap with the link that is left, but its validator sees it.
		if slot.Min == 0 {
			return
		}
		rule = Invalid
	case slot.Min == 0:
		rule = Hidden
	}
	s.report(check.Place{Path: second.At}, rule, false,
		"and %q both lead to an object named %q, and PyNWB cannot tell them apart; rename one of the objects, or drop a link", first.Name, targetName(second))
}

// encloses reports whether group is the subject or above it.
func (s subject) encloses(group check.Object) bool {
	for path := s.Path; group.Path != ""; path, _ = filetree.Split(path) {
		if group.Path == path {
			return true
		}
		if id := group.Node.ID; id != "" && s.Target(path).Node != nil && s.Target(path).Node.ID == id {
			return true
		}
		if path == "/" {
			break
		}
	}
	return false
}

// reaches has, for each group that one check has asked about, the groups that
// the links and attributes in it and below it lead to.
type reaches struct {
	byPath map[string][]check.Object
}

// leadsBack reports whether reading from start comes to the subject again.
func (s subject) leadsBack(start check.Object) bool {
	if !mayLeadOn(start) {
		return start.Node != nil && start.Node.Kind == driver.Group && s.encloses(start)
	}
	known := check.Local[reaches](s.Checker)
	if known.byPath == nil {
		known.byPath = map[string][]check.Object{}
	}
	seen := map[string]bool{}
	for queue := []check.Object{start}; len(queue) > 0; queue = queue[1:] {
		o := queue[0]
		if s.encloses(o) {
			return true
		}
		if seen[o.Path] || !mayLeadOn(o) {
			continue
		}
		seen[o.Path] = true
		if _, ok := known.byPath[o.Path]; !ok {
			known.byPath[o.Path] = s.targetsIn(o, nil)
		}
		queue = append(queue, known.byPath[o.Path]...)
	}
	return false
}

// mayLeadOn is false for the groups, such as devices and images, whose schema
// lets nothing in them lead to anything that can lead back.
func mayLeadOn(o check.Object) bool {
	return o.Path != "" && o.Type != nil && o.Node.Kind == driver.Group && (is(o.Type, "TimeSeries") || is(o.Type, "DynamicTable") || !isStandard(o.Type))
}

// targetsIn appends the groups that are linked or referred to from o and below.
func (s subject) targetsIn(o check.Object, found []check.Object) []check.Object {
	add := func(target check.Object) {
		if target.Node != nil && target.Node.Kind == driver.Group {
			found = append(found, target)
		}
	}
	for i := range o.Node.Attrs {
		if path := referent(&o.Node.Attrs[i]); path != "" {
			add(s.Target(path))
		}
	}
	if o.Node.Kind != driver.Group {
		return found
	}
	names, _ := s.Reader().List(s.Context(), o.Path) // the group's own check reports an error
	for _, name := range names {
		path := filetree.Join(o.Path, name)
		// An object with an ID has several names, and so may be inside itself.
		if inner := s.Target(path); inner.Path != path || inner.Node.ID != "" {
			add(inner)
		} else {
			found = s.targetsIn(inner, found)
		}
	}
	return found
}
