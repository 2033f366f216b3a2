package docs

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/spec"
)

// maxEdges keeps a diagram readable, and well within what Mermaid draws.
const maxEdges = 100

// diagram is a Mermaid flowchart of types, drawn from left to right.
type diagram struct {
	ids   map[*spec.Type]string
	lines []string
	// subject is the type to set off, or nil.
	subject *spec.Type
}

// node returns the id of t, with its label the first time.
func (d *diagram) node(t *spec.Type) string {
	if id, ok := d.ids[t]; ok {
		return id
	}
	if d.ids == nil {
		d.ids = map[*spec.Type]string{}
	}
	id := fmt.Sprint("t", len(d.ids))
	d.ids[t] = id
	if t.Root.Kind == spec.Dataset {
		return id + "([" + label(t.Name) + "])"
	}
	return id + "[" + label(t.Name) + "]"
}

func (d *diagram) edge(from *spec.Type, arrow string, to *spec.Type) {
	d.lines = append(d.lines, d.node(from)+" "+arrow+" "+d.node(to))
}

func (d *diagram) String() string {
	lines := append([]string{"```mermaid\n%%{init: {'flowchart': {'nodeSpacing': 12, 'padding': 6}}}%%\nflowchart LR"}, d.lines...)
	if id, ok := d.ids[d.subject]; ok {
		lines = append(lines, "style "+id+" stroke-width:3px")
	}
	return strings.Join(lines, "\n  ") + "\n```"
}

// familyTrees draws the types below their parents. A large family gets a diagram
// of its own, since one tree of them all would be shrunk too far to read.
func familyTrees(types []*spec.Type) []*diagram {
	const large = 10
	children := map[*spec.Type]int{}
	for _, t := range types {
		children[t.Parent]++
	}
	var heads []*spec.Type
	families := map[*spec.Type][]*spec.Type{}
	for _, t := range types {
		if t.Parent == nil {
			continue
		}
		head := t.Parent
		for head != nil && children[head] < large {
			head = head.Parent
		}
		if families[head] == nil {
			heads = append(heads, head)
		}
		families[head] = append(families[head], t)
	}
	slices.SortStableFunc(heads, func(a, b *spec.Type) int { return generation(a) - generation(b) })
	var diagrams []*diagram
	for _, head := range heads {
		for part := range slices.Chunk(families[head], maxEdges) {
			d := &diagram{subject: head}
			for _, t := range part {
				d.edge(t.Parent, "---", t)
			}
			diagrams = append(diagrams, d)
		}
	}
	return diagrams
}

func generation(t *spec.Type) (n int) {
	for ; t != nil; t = t.Parent {
		n++
	}
	return n
}

// lineage draws the ancestors and the direct subtypes of t.
func lineage(t *spec.Type, subtypes []*spec.Type) *diagram {
	const mostAncestors = 8
	d := &diagram{subject: t}
	for a := t; a.Parent != nil && len(d.lines) < mostAncestors; a = a.Parent {
		d.edge(a.Parent, "---", a)
	}
	for _, sub := range subtypes[:min(len(subtypes), maxEdges)] {
		d.edge(t, "---", sub)
	}
	if more := len(subtypes) - maxEdges; more > 0 {
		d.lines = append(d.lines, d.node(t)+" --- more["+label(fmt.Sprint(more, " more"))+"]")
	}
	return d
}

// containment draws the types that t holds or points at. All members that lead
// to one type in the same way share an arrow.
func containment(t *spec.Type) []*diagram {
	type arrow struct {
		target *spec.Type
		points bool
	}
	var arrows []arrow
	captions := map[arrow][]string{}
	for _, u := range uses(t) {
		a := arrow{u.target, u.points}
		if captions[a] == nil {
			arrows = append(arrows, a)
		}
		caption := strings.Replace(u.path, "<"+u.target.Name+">", "", 1)
		if u.quantity != (spec.Quantity{Min: 1, Max: 1}) || caption == "" {
			caption = strings.TrimSpace(caption + " (" + quantity(u.quantity) + ")")
		}
		captions[a] = append(captions[a], caption)
	}
	var diagrams []*diagram
	for part := range slices.Chunk(arrows, maxEdges/2) {
		d := &diagram{subject: t}
		for _, a := range part {
			const mostLines = 6
			lines, line := captions[a], "-->"
			if len(lines) > mostLines {
				lines = append(lines[:mostLines-1], fmt.Sprint("and ", len(lines)-mostLines+1, " more"))
			}
			if a.points {
				line = "-.->"
			}
			d.edge(t, line+"|"+label(lines...)+"|", a.target)
		}
		diagrams = append(diagrams, d)
	}
	return diagrams
}
