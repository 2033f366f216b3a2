package pynwb

// hdmf does not hand a shape down. Where a subtype restates an array without its
// shape, hdmf takes one element for a scalar, which the parent's class refuses.

import (
	"cmp"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/check"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// outlines has those of the namespaces that one check has asked about. Rules do
// not tell a stated shape from an inherited one, and a cached schema does.
type outlines struct {
	byNamespace map[*schema.Namespace]filetree.Outline
}

func isShapeless(d *filetree.Declaration) bool { return d != nil && d.Shape == nil && d.Dims == nil }

// declarationOf returns that of t, or nil. Only bindings carry their cached schema.
func (s subject) declarationOf(t *schema.Type) *filetree.Declaration {
	known := check.Local[outlines](s.Checker)
	if known.byNamespace == nil {
		known.byNamespace = map[*schema.Namespace]filetree.Outline{}
	}
	if _, ok := known.byNamespace[t.Namespace]; !ok {
		sources := map[string]string{}
		for _, source := range t.Namespace.Cache {
			sources[source.Path] = source.JSON
		}
		known.byNamespace[t.Namespace] = filetree.Schema{Sources: sources}.Outline()
	}
	return known.byNamespace[t.Namespace].Types[t.Name]
}

func isSingle(n *driver.Node) bool {
	return n != nil && len(n.Shape) == 1 && n.Shape[0] == 1 && n.Type.Kind != dtype.Struct
}

// isPlainData reports whether the class of t takes what Data does.
func isPlainData(t *schema.Type) bool {
	return slices.Contains([]string{"", "Data", "NWBData", "ScratchData", "BaseImage"}, className(t))
}

// isRefusedAlone goes by Data, which takes a scalar only if that is text, a bool,
// a float or a signed integer.
func isRefusedAlone(t *dtype.Type) bool {
	return t.Kind == dtype.Uint || t.Kind == dtype.Reference || isNumPyOnly(t.Kind) || t.Tag == dtype.Binary().Tag
}

// singleValue checks a dataset whose type has no shape, such as ScratchData.
func (s subject) singleValue() {
	t := &s.Node.Type
	if !isRefusedAlone(t) || !isSingle(s.Node) || !isPlainData(s.Type) {
		return
	}
	if rules := schema.Of(s.Type); rules.DType != "binary" && (rules.Shapes == nil || rules.Shape == "()") {
		s.report(s.at(""), Unopened, rules.Shapes == nil,
			"PyNWB cannot open a file in which this %s is just one %s; add an element, store another type, or give it a shape in the schema",
			s.TypeName, t.String())
	}
}

// singleElements checks an object of an extension's type.
func (s subject) singleElements() {
	const message = "PyNWB cannot open the file while this has just one element; add another, or state its shape in the schema of %s"
	if isSingle(s.Node) && (is(s.Type, "VectorData") || is(s.Type, "ImageReferences")) {
		if isShapeless(s.declarationOf(s.Type)) {
			s.report(s.at(""), Unopened, true, message, s.TypeName)
		}
	}
	for _, e := range s.members {
		if !isSingle(e.Node) || e.Typed() || e.Linked || e.Slot == nil || e.Slot.Shapes == nil || e.Slot.Shape == "()" {
			continue
		}
		for t := s.Type; t != nil && !isStandard(t); t = schema.Parent(t) {
			d := cmp.Or(s.declarationOf(t), new(filetree.Declaration))
			if i := slices.IndexFunc(d.Datasets, func(m filetree.Declaration) bool { return m.Name == e.Name }); i >= 0 {
				if isShapeless(&d.Datasets[i]) {
					s.report(s.at(e.Name), Unopened, true, message, t.Name)
				}
				break
			}
		}
	}
}
