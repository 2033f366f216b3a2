package filetree

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/internal/pyjson/token"
)

// Declaration is a type or a member as a cached schema spells it, without what
// it inherits.
type Declaration struct {
	Name string
	// Def and Inc, or in NWB the next two, name the type that it defines and the
	// one that it includes.
	Def    string `json:"data_type_def"`
	Inc    string `json:"data_type_inc"`
	NWBDef string `json:"neurodata_type_def"`
	NWBInc string `json:"neurodata_type_inc"`
	Target string `json:"target_type"`

	DType, Shape, Dims, Quantity, Required, Value any
	Default                                       any `json:"default_value"`

	Attributes, Datasets, Groups, Links []Declaration
}

// Defines returns the plain name of the type that d defines, or "".
func (d *Declaration) Defines() string { return cmp.Or(d.Def, d.NWBDef) }

// Includes returns the plain name of the type that d extends or includes, or "".
func (d *Declaration) Includes() string { return cmp.Or(d.Inc, d.NWBInc) }

// IsRequired reports whether the member must be there.
func (d *Declaration) IsRequired() bool {
	optional := []any{"?", "*", "zero_or_one", "zero_or_many"}
	return d.Required != false && d.Default == nil && !slices.Contains(optional, d.Quantity)
}

// IsASCII reports whether the dtype is ascii, under either of its names.
func (d *Declaration) IsASCII() bool { return d.DType == "ascii" || d.DType == "bytes" }

// Outline is what a namespace declares.
type Outline struct {
	Imports []string
	// Types has the namespace's own types, by their plain names.
	Types map[string]*Declaration
}

// Outline reads the sources of ns. The types of a damaged one stay unknown.
func (ns Schema) Outline() Outline {
	o := Outline{Types: map[string]*Declaration{}}
	for _, path := range slices.Sorted(maps.Keys(ns.Sources)) {
		if strings.Contains(path, "/") {
			continue // the original of a source that is also here in lowered form
		}
		// A source holds either types or the list of namespaces.
		var doc struct {
			Declaration
			Namespaces []struct{ Schema []struct{ Namespace string } }
		}
		_ = json.Unmarshal(token.Finite(ns.Sources[path]), &doc)
		o.add(doc.Declaration)
		for _, entry := range doc.Namespaces {
			for _, part := range entry.Schema {
				if part.Namespace != "" {
					o.Imports = append(o.Imports, part.Namespace)
				}
			}
		}
	}
	return o
}

func (o Outline) add(d Declaration) {
	if d.Defines() != "" {
		o.Types[d.Defines()] = &d
	}
	for _, member := range slices.Concat(d.Groups, d.Datasets) {
		o.add(member)
	}
}
