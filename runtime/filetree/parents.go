package filetree

import (
	"maps"
	"slices"
)

// Parents maps each cached type, as "namespace:Type", to the type it extends,
// or to "" if it extends none. A parent that is not cached has no namespace
// before its colon. Following the map always comes to an end.
func Parents(namespaces []Schema) map[string]string {
	outlines := map[string]Outline{}
	for _, ns := range namespaces {
		outlines[ns.Name] = ns.Outline()
	}
	parents := map[string]string{}
	for space, o := range outlines {
		for name, declared := range o.Types {
			parent := declared.Includes()
			switch parent {
			case "":
			case name: // it takes the name of an imported type that it extends
				parent = definedIn(outlines, o.Imports, parent) + ":" + parent
			default:
				parent = definedIn(outlines, []string{space}, parent) + ":" + parent
			}
			parents[space+":"+name] = parent
		}
	}
	cutCycles(parents)
	return parents
}

// definedIn returns the nearest of spaces and their imports that defines name.
func definedIn(outlines map[string]Outline, spaces []string, name string) string {
	queue := slices.Clone(spaces)
	for i := 0; i < len(queue); i++ {
		o := outlines[queue[i]]
		if _, ok := o.Types[name]; ok {
			return queue[i]
		}
		for _, imported := range o.Imports {
			if !slices.Contains(queue, imported) {
				queue = append(queue, imported)
			}
		}
	}
	return ""
}

// cutCycles takes the parent from one type of each cycle, which only a damaged
// schema has.
func cutCycles(parents map[string]string) {
	reachedFrom := map[string]string{}
	for _, start := range slices.Sorted(maps.Keys(parents)) {
		for at := start; at != "" && reachedFrom[at] == ""; at = parents[at] {
			reachedFrom[at] = start
			if reachedFrom[parents[at]] == start {
				parents[at] = ""
			}
		}
	}
}
