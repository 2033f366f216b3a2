package filetree

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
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
			case name:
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

// document is a source of types, or a list of namespaces.
type document struct {
	definition
	Namespaces []struct {
		Name   string
		Schema []struct{ Namespace, Source string }
	}
}

// parse gives what it can of a damaged source, whose other types stay unknown.
func parse(source string) (doc document) {
	_ = json.Unmarshal(withoutNonFinite(source), &doc)
	return doc
}

// Strays returns the other namespaces that the document of ns lists without
// their sources, as MatNWB has done. hdmf fails when it loads those.
func (ns Schema) Strays() (names []string) {
	for _, entry := range parse(ns.Sources["namespace"]).Namespaces {
		for _, part := range entry.Schema {
			if _, stored := ns.Sources[part.Source]; entry.Name != ns.Name && part.Source != "" && !stored {
				names = append(names, entry.Name)
				break
			}
		}
	}
	return names
}

func outlineOf(ns Schema) outline {
	o := outline{parents: map[string]string{}}
	for _, path := range slices.Sorted(maps.Keys(ns.Sources)) {
		if strings.Contains(path, "/") {
			continue // the original of a source that is also here in lowered form
		}
		doc := parse(ns.Sources[path])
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

// withoutNonFinite turns the bare NaN and Infinity that Python writes into 0.
func withoutNonFinite(text string) []byte {
	out, quoted := make([]byte, 0, len(text)), false
	for i := 0; i < len(text); i++ {
		c := text[i]
		switch {
		case c == '"':
			quoted = !quoted
		case quoted && c == '\\' && i+1 < len(text):
			out = append(out, c)
			i++
			c = text[i]
		case quoted:
		case strings.HasPrefix(text[i:], "NaN"):
			c, i = '0', i+len("NaN")-1
		case strings.HasPrefix(text[i:], "Infinity"):
			c, i = '0', i+len("Infinity")-1
		}
		out = append(out, c)
	}
	return out
}
