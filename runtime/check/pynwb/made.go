package pynwb

// PyNWB makes a class for each type of an extension, unless the extension's own
// Python package is imported. What is wrong with that class follows from the
// type alone, so writes and hdmfgen check both go by it.

import (
	"fmt"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// effect says which files a flaw spoils.
type effect uint8

const (
	unmade        effect = iota // there is no class, nor one for a type that names this one
	failsAlways                 // no object of the type opens
	failsIfSet                  // none opens that has the member
	failsIfAbsent               // none opens that lacks it
	failsIfArray                // none opens in which it is an array
	failsIfScalar               // none opens in which it is a scalar
	failsIfBoth                 // none opens that has it and another object of its type
	checkedApart                // as failsIfSet, but a write has a rule of its own for it
	dropped                     // the class does not show the member
	droppedApart                // as dropped, but a write has a rule of its own for it
	overshadowed                // as dropped, for an attribute with the name of another member, which is a mistake in any schema
	mixedUp                     // the class takes it for something else, which does no harm while their values agree
)

// flaw is one thing that is wrong with the class for a type.
type flaw struct {
	effect effect
	// place is that of the member at fault, or the root.
	place
	// why follows "PyNWB cannot open the file, since" or "PyNWB does not show this, since".
	why, cure string
	// origin is the type whose definition is at fault.
	origin *schema.Type
}

// madeClass is the class for one type, with the flaws that it does not inherit.
type madeClass struct {
	*schema.Type
	all    *madeClasses
	flaws  []flaw
	making bool
	// needs has the classes that are made before this one.
	needs []needed
}

// needed is the class of a type of an extension, and the place that names it.
type needed struct {
	*madeClass
	at place
}

// find returns the first of c and all the classes that it needs that ok accepts, or nil.
func (c *madeClass) find(ok func(*madeClass) bool) *madeClass {
	seen := map[*madeClass]bool{c: true}
	for queue := []*madeClass{c}; len(queue) > 0; queue = queue[1:] {
		if ok(queue[0]) {
			return queue[0]
		}
		for _, next := range queue[0].needs {
			if !seen[next.madeClass] {
				seen[next.madeClass], queue = true, append(queue, next.madeClass)
			}
		}
	}
	return nil
}

// madeClasses has the classes that have been asked for.
type madeClasses struct {
	byType map[*schema.Type]*madeClass
}

func (all *madeClasses) class(t *schema.Type) *madeClass {
	if c := all.byType[t]; c != nil {
		return c
	}
	if all.byType == nil {
		all.byType = map[*schema.Type]*madeClass{}
	}
	c := &madeClass{Type: t, all: all, making: true}
	all.byType[t] = c
	root := place{Member: schema.Of(t)}
	if parent := schema.Parent(t); parent != nil {
		root.old = schema.Of(parent)
	}
	c.need(root, t.Parent)
	c.need(root, root.Target)
	c.oneValue(root)
	c.handWritten(root)
	c.shapes(root)
	c.columns(root)
	c.members(root)
	c.requiredInGroups(root)
	c.nestedReferences(root)
	c.names(root)
	c.counts(root)
	c.making = false
	return c
}

func (c *madeClass) add(e effect, p place, cure, why string, args ...any) {
	c.flaws = append(c.flaws, flaw{e, p, fmt.Sprintf(why, args...), cure, c.Type})
}

// unmade returns the flaw that leaves no class, or nil.
func (c *madeClass) unmade() *flaw {
	if i := slices.IndexFunc(c.flaws, func(f flaw) bool { return f.effect == unmade }); i >= 0 {
		return &c.flaws[i]
	}
	return nil
}

// need makes the class of a type that is named at p, as PyNWB does before c.
func (c *madeClass) need(p place, qualified string) {
	other := schema.Find(c.Namespace, qualified)
	if other == nil || isStandard(other) {
		return
	}
	theirs := c.all.class(other)
	c.needs = append(c.needs, needed{theirs, p})
	if theirs.making {
		c.add(unmade, p, "name one of its ancestors", "the type %s leads back to itself", other.Name)
	} else if f := theirs.unmade(); f != nil {
		c.flaws = append(c.flaws, flaw{unmade, p, f.why, f.cure, f.origin})
	}
}
