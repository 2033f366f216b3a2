package filetree

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/internal/pyjson/token"
)

// definition is as much of a group or dataset as Parents needs.
type definition struct {
	Def      string       `json:"data_type_def"`
	Inc      string       `json:"data_type_inc"`
	NWBDef   string       `json:"neurodata_type_def"`
	NWBInc   string       `json:"neurodata_type_inc"`
	Groups   []definition `json:"groups"`
	Datasets []definition `json:"datasets"`
}

// outline is a namespace's imports, and the plain name of each type's parent.
type outline struct {
	imports []string
	parents map[string]string
}

// Parents maps each cached type, as "namespace:Type", to the type it extends,
// or to "" if it extends none. A parent that is not cached has no namespace
// before its colon. Following the map always comes to an end.
func Parents(namespaces []Schema) map[string]string {
	outlines := map[string]outline{}
	for _, ns := range namespaces {
		outlines[ns.Name] = outlineOf(ns)
	}
	parents := map[string]string{}
	for space, o := range outlines {
		for name, parent := range o.parents {
			switch parent {
			case "":
			case name: // it takes the name of an imported type that it extends
				parent = definedIn(outlines, o.imports, parent) + ":" + parent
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
func definedIn(outlines map[string]outline, spaces []string, name string) string {
	queue := slices.Clone(spaces)
	for i := 0; i < len(queue); i++ {
		o := outlines[queue[i]]
		if _, ok := o.parents[name]; ok {
			return queue[i]
		}
		for _, imported := range o.imports {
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

func outlineOf(ns Schema) outline {
	o := outline{parents: map[string]string{}}
	for _, path := range slices.Sorted(maps.Keys(ns.Sources)) {
		if strings.Contains(path, "/") {
			continue // the original of a source that is also here in lowered form
		}
		// A source holds either types or the list of namespaces.
		var doc struct {
			definition
			Namespaces []struct{ Schema []struct{ Namespace string } }
		}
		_ = json.Unmarshal(token.Finite(ns.Sources[path]), &doc) // the types of a damaged source stay unknown
		o.add(doc.definition)
		for _, entry := range doc.Namespaces {
			for _, part := range entry.Schema {
				if part.Namespace != "" {
					o.imports = append(o.imports, part.Namespace)
				}
			}
		}
	}
	return o
}

func (o outline) add(d definition) {
	if name := cmp.Or(d.Def, d.NWBDef); name != "" {
		o.parents[name] = cmp.Or(d.Inc, d.NWBInc)
	}
	for _, member := range slices.Concat(d.Groups, d.Datasets) {
		o.add(member)
	}
}
