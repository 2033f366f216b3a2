package pynwb

// hdmf does not hand a shape down. Where a subtype restates an array without its
// shape, hdmf takes one element for a scalar, which the parent's class refuses.

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/check"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// declaration is a type or a member as a cached schema spells it. Rules do not
// tell a stated shape from an inherited one.
type declaration struct {
	Name             string
	Defines          string `json:"neurodata_type_def"`
	Shape, Dims      any
	Groups, Datasets []declaration
}

// declarations has the types of the namespaces that one check has asked about.
type declarations struct {
	byNamespace map[*schema.Namespace]map[string]declaration
}

func (d declaration) isShapeless() bool { return d.Shape == nil && d.Dims == nil }

func (d declaration) addTo(types map[string]declaration) {
	types[d.Defines] = d
	for _, inner := range slices.Concat(d.Groups, d.Datasets) {
		inner.addTo(types)
	}
}

// declarationOf finds that of t. Only bindings carry their cached schema.
func (s subject) declarationOf(t *schema.Type) (declaration, bool) {
	known := check.Local[declarations](s.Checker)
	if known.byNamespace == nil {
		known.byNamespace = map[*schema.Namespace]map[string]declaration{}
	}
	if known.byNamespace[t.Namespace] == nil {
		types := map[string]declaration{}
		for _, source := range t.Namespace.Cache {
			var top declaration
			if !strings.Contains(source.Path, "/") && json.Unmarshal([]byte(source.JSON), &top) == nil {
				top.addTo(types)
			}
		}
		known.byNamespace[t.Namespace] = types
	}
	d, ok := known.byNamespace[t.Namespace][t.Name]
	return d, ok
}

func isSingle(n *driver.Node) bool {
	return n != nil && len(n.Shape) == 1 && n.Shape[0] == 1 && n.Type.Kind != dtype.Struct
}

// singleElements checks an object of an extension's type.
func (s subject) singleElements() {
	const message = "PyNWB cannot open the file while this has just one element; add another, or state its shape in the schema of %s"
	if isSingle(s.Node) && (is(s.Type, "VectorData") || is(s.Type, "ImageReferences")) {
		if d, ok := s.declarationOf(s.Type); ok && d.isShapeless() {
			s.report(s.at(""), Unopened, true, message, s.TypeName)
		}
	}
	for _, e := range s.members {
		if !isSingle(e.Node) || e.Typed() || e.Linked || e.Slot == nil || e.Slot.Shapes == nil || e.Slot.Shape == "()" {
			continue
		}
		for t := s.Type; t != nil && !isStandard(t); t = schema.Parent(t) {
			d, _ := s.declarationOf(t)
			if i := slices.IndexFunc(d.Datasets, func(m declaration) bool { return m.Name == e.Name }); i >= 0 {
				if d.Datasets[i].isShapeless() {
					s.report(s.at(e.Name), Unopened, true, message, t.Name)
				}
				break
			}
		}
	}
}
