package pynwb

// These find the flaws that come of the hand-written classes which a made one extends or takes.

import (
	"cmp"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// restated checks a member that the type redefines, against the hand-written classes above it.
func (c *madeClass) restated(p place) {
	var above []class
	for _, ancestor := range schema.Lineage(c.Type) {
		above = append(above, classes[standardName(ancestor)])
	}
	if is(c.Type, "TimeSeries") {
		above = append(above, continuity(className(c.Type)))
	}
	for _, known := range above {
		if slices.Contains(known.drops, p.path) && p.Value == nil {
			c.add(droppedApart, p, "leave it as it is inherited", "its class for %s does not take it", className(c.Type))
		}
		for _, w := range known.words {
			if text, ok := cmp.Or(p.Value, p.Default).(string); ok && w.path == p.path && !slices.Contains(w.allowed, text) {
				c.add(checkedApart, p, "choose one of those", "it takes only %q", w.allowed)
			}
		}
	}
}

// requiredInGroups checks what a standard type keeps in its plain groups. The class wants
// a required one under a name such as general__lab, and is passed it as lab.
func (c *madeClass) requiredInGroups(root place) {
	base := c.Type
	for base != nil && !isStandard(base) {
		base = schema.Parent(base)
	}
	if base == nil {
		return
	}
	standard := fields(place{Member: root.Member, old: schema.Of(base)})
	for i, p := range fields(root) {
		isRestated := standard[i].old != nil && p.Member != p.old
		if isRestated && p.Kind != schema.Attribute && !p.isTop() && p.Min > 0 && p.Value == nil && !p.mayLackOuter() {
			c.add(failsAlways, p, "leave it optional", "its class then misses an argument %q", p.pythonName())
		}
	}
}

// handWritten checks the use of a type whose class in PyNWB insists on one name, or never opens.
func (c *madeClass) handWritten(p place) {
	t := schema.Find(c.Namespace, p.Type)
	if p.outer == nil {
		t = schema.Parent(c.Type)
	}
	if t == nil || p.old != nil && p.outer != nil && p.old.Type == p.Type {
		return
	}
	switch name := classes[className(t)].name; {
	case className(t) == "EventWaveform" && isStandard(t):
		c.add(checkedApart, p, "use its series directly", "it no longer reads an EventWaveform")
	case name != "" && p.Label != "" && p.Label != name && p.Kind != schema.Link && !p.isInInclude():
		c.add(failsIfSet, p, "give it that name", "it names every %s %q", className(t), name)
	}
}

// shapes checks a dataset whose shape the type states anew, against the class that takes the data.
func (c *madeClass) shapes(p place) {
	t, before := c.Type, p.old
	if p.outer != nil {
		t = schema.Find(c.Namespace, p.Type)
	}
	if p.Kind != schema.Dataset || p.Shapes == nil || before != nil && before.Shape == p.Shape {
		return
	}
	isFlat := func(shape []int) bool { return len(shape) <= 1 }
	switch {
	case is(t, "ExternalImage") && p.Shape != "()":
		c.add(failsIfArray, p, "leave the shape out", "an ExternalImage is one path")
	case is(t, "VectorData") && schema.InSlot(t, p.Member).DType == "reference" && !slices.ContainsFunc(p.Shapes, isFlat):
		c.add(droppedApart, p, "leave the shape out, and give it an index", "it reads a column of references only from one dimension")
	case before != nil && before.Shapes != nil && !slices.ContainsFunc(before.Shapes, isFlat) && slices.ContainsFunc(p.Shapes, isFlat) && p.DType == "binary":
		c.add(failsIfSet, p, "keep the blob in a new member, or extend TimeSeries", "the class that it extends wants the shape %s", before.Shape)
	case p.outer != nil && t != nil && before == nil && p.Shape == "(1)" && isPlainData(t) && (schema.Of(t).Shapes == nil || schema.Of(t).Shape == "()"):
		c.add(failsIfSet, p, "give the type that shape", "it reads one element of any %s as a scalar", t.Name)
	}
}

// selfReading lists the tables whose constructors look up a column by its name.
var selfReading = []string{"SimultaneousRecordingsTable", "SequentialRecordingsTable", "RepetitionsTable", "ExperimentalConditionsTable"}

// columns checks a table, whose class takes each VectorData at any depth for a column of that name.
func (c *madeClass) columns(root place) {
	if !is(c.Type, "DynamicTable") {
		return
	}
	for _, p := range fields(root) {
		isStray := is(schema.Find(c.Namespace, p.Type), "VectorData") && (!p.isTop() || p.Label == "")
		switch {
		case p.old != nil:
		case isStray && p.Min > 0 && p.Max != schema.Any:
			c.add(failsAlways, p, "make it a named member of the table itself", "its class looks for a column %q", p.pythonName())
		case isStray && !p.isTop():
			c.add(dropped, p, "make it a member of the table itself", "its class takes it for a column")
		case !isStray && p.Max == schema.Any && slices.Contains(selfReading, className(c.Type)):
			c.add(failsAlways, p, "keep those objects in another type", "its class then looks for its columns among these objects")
		}
	}
}

// oneValue checks a dataset type, or an include of one, that is a scalar.
func (c *madeClass) oneValue(p place) {
	t := c.Type
	if p.outer != nil {
		t = schema.Find(c.Namespace, p.Type)
	}
	if t == nil || p.Kind != schema.Dataset || p.old != nil && p.DType == p.old.DType && p.Numpy == p.old.Numpy && p.Shape == p.old.Shape {
		return
	}
	m := schema.InSlot(t, p.Member)
	stored := storedType(m)
	if (p.DType != "" || p.Numpy != "" || p.Shapes != nil) && m.Shape == "()" && m.DType != "binary" && isPlainData(t) && isRefusedAlone(&stored) {
		c.add(checkedApart, p, "give it a shape, or another dtype", "its class takes no single %s", cmp.Or(m.Numpy, m.DType))
	}
}
