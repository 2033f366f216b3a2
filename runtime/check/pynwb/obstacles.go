package pynwb

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// Obstacle is something in a schema for which PyNWB fails on a file, or leaves
// a member out. A write of such an NWB file is refused.
type Obstacle struct {
	// Type has the member at fault, whose rule has that Path.
	Type *schema.Type
	Path string
	// Message is a sentence, and Cure says what to change in the schema.
	Message, Cure string
}

// ClassObstacles returns what is wrong with the classes that PyNWB makes for
// an extension of NWB. What several of its types share comes once, where it starts.
func ClassObstacles(extension *schema.Namespace) (found []Obstacle) {
	var all madeClasses
	for _, t := range extension.Types {
		if isStandard(t) {
			continue
		}
		c := all.class(t)
		for _, f := range c.flaws {
			isHarmless := f.effect == dropped && f.Value != nil // the schema shows it
			if f.effect != overshadowed && !isHarmless && (f.origin == t || f.origin.Namespace != extension) {
				found = append(found, Obstacle{t, f.Path, f.message(t), f.cure})
			}
		}
		for _, used := range c.needs {
			if used.Namespace == extension || used.unmade() != nil {
				continue
			}
			if flawed := used.find(func(c *madeClass) bool { return len(c.flaws) > 0 }); flawed != nil {
				f := flawed.flaws[0]
				message := fmt.Sprintf("this needs %s of %s, which has %q: %s", flawed.Name, flawed.Namespace.Name, f.path, f.message(flawed.Type))
				found = append(found, Obstacle{t, used.at.Path, message, "use another type"})
			}
		}
	}
	return found
}

func (f flaw) message(t *schema.Type) string {
	switch f.effect {
	case unmade, failsAlways:
		return fmt.Sprintf("PyNWB cannot open a file with any %s, since %s", t.Name, f.why)
	case failsIfAbsent:
		return "PyNWB cannot open a file that lacks this, since " + f.why
	case failsIfArray:
		return "PyNWB cannot open a file in which this is an array, since " + f.why
	case failsIfScalar:
		return "PyNWB cannot open a file in which this is a scalar, since " + f.why
	case failsIfBoth:
		return "PyNWB cannot open a file that has this beside another of its type, since " + f.why
	case dropped, droppedApart, overshadowed:
		return "PyNWB does not show this, since " + f.why
	case mixedUp:
		return "PyNWB takes this for something else, since " + f.why
	}
	return "PyNWB cannot open a file that has this, since " + f.why
}

// storedType returns the type in which m is usually stored, as far as its kind goes.
func storedType(m *schema.Member) dtype.Type {
	t, err := dtype.Parse(m.Numpy)
	switch {
	case m.DType == "compound":
		t.Kind = dtype.Struct
	case m.DType == "reference":
		t.Kind = dtype.Reference
	case err != nil:
		t, _ = dtype.FromName(m.DType)
	}
	return t
}

// DataObstacle returns why hdmf cannot read or validate the data that the rules
// of a dataset or attribute allow, or nil. It has no Type.
func DataObstacle(m *schema.Member, isNWB bool) *Obstacle {
	t := storedType(m)
	hasRank := func(ok func(rank int) bool) bool {
		return m.Shapes == nil || slices.ContainsFunc(m.Shapes, func(shape []int) bool { return ok(len(shape)) })
	}
	var found *trouble
	switch isBytes := m.DType == "binary" && t.Size <= 1; {
	case isBytes:
	case isNWB && hasScalarAmongShapes(m):
		found = &trouble{Invalid, "PyNWB's validator fails on a scalar among several shapes", cureScalarAmongShapes}
	case t.Kind == dtype.Opaque && (t.Size > 1 || hasRank(func(rank int) bool { return rank > 1 })):
		found = &trouble{Unopened, fmt.Sprintf("PyNWB cannot open a file that holds `%s`", m.Numpy), "make it `binary` with a last dimension for the bytes"}
	case m.Kind == schema.Attribute:
		if hasRank(func(rank int) bool { return rank == 0 }) {
			found = attributeTrouble(&t, true, false)
		}
		if hasRank(func(rank int) bool { return rank > 0 }) {
			found = cmp.Or(found, attributeTrouble(&t, false, isNWB && m.DType == "ascii" && m.Numpy == ""))
		}
	case (m.Shapes == nil || m.Shape == "()") && (isNumPyOnly(t.Kind) || isHalf(&t)):
		found = scalarTrouble(&t)
	case isNWB:
		found = compoundTrouble(m)
	}
	if found == nil {
		return nil
	}
	return &Obstacle{Path: m.Path, Message: found.message, Cure: found.cure}
}
