package specimen

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// Wanted lists, by type, optional members without which PyNWB opens next to nothing.
var Wanted = map[string][]string{
	"core:TimeSeries":            {"timestamps"},
	"core:IndexSeries":           {"indexed_images"},
	"core:DecompositionSeries":   {"bands"},
	"core:AbstractFeatureSeries": {"feature_units"},
	"core:PlaneSegmentation":     {"image_mask"},
}

// Words are the values of members that PyNWB does not take as free text.
var Words = map[string]string{"continuity": "step", "reference": "gestational", "image_format": "PNG", "format": "external"}

// InNWB returns an NWBFile with an object of t, a type of an extension. Of the
// optional members it has those that the extension states, or none if sparse is
// set. Each object lies in one of the type shelf, which must take them all.
func InNWB(t, shelf *schema.Type, sparse bool) (hdmf.Object, error) {
	const fileType = "core:NWBFile"
	b := builder{schema: t.Namespace, sparse: sparse, targets: map[string]hdmf.Object{}, settled: map[*schema.Member]bool{}}
	b.settleStandard(t.Namespace)
	file := b.object(schema.Lineage(t)[0], nil)
	var objects []hdmf.Object
	if !schema.Is(t, fileType) {
		objects, file = append(objects, file), b.object(fileType, nil)
	}
	if b.endless {
		return nil, errors.New("it needs members without end")
	}
	for _, qualified := range slices.Sorted(maps.Keys(b.targets)) {
		objects = append(objects, b.targets[qualified])
	}
	for i, o := range objects {
		holder := shelf.New().(hdmf.Object)
		_, _ = setFor(Fields(holder), "", o).call("Put", cmp.Or(schema.Of(o.HDMFType()).Name, fmt.Sprint("object", i)), o)
		_, _ = setFor(Fields(file), "analysis/", holder).call("Put", fmt.Sprint("shelf", i), holder)
	}
	return file, nil
}

// settleStandard has the builder leave out the optional members of all that ns
// imports, apart from those that PyNWB wants.
func (b *builder) settleStandard(ns *schema.Namespace) {
	var all schema.Catalog
	_ = all.Add(ns) // The imports of one package cannot clash.
	var settle func(m *schema.Member)
	settle = func(m *schema.Member) {
		for _, inner := range slices.Concat(m.Attrs, m.Children) {
			b.settled[inner] = false
			settle(inner)
		}
	}
	for _, imported := range all.Namespaces {
		for _, t := range imported.Types {
			if !strings.HasPrefix(imported.Name, "ndx-") {
				settle(schema.Of(t))
			}
		}
	}
	for _, space := range all.Namespaces {
		for _, t := range space.Types {
			if schema.Is(t, "hdmf-common:AlignedDynamicTable") {
				b.settled[schema.Of(t).SlotFor(schema.Find(ns, "hdmf-common:DynamicTable"))] = true // it needs a category
			}
			for _, ancestor := range schema.Lineage(t) {
				for _, name := range Wanted[ancestor] {
					b.settled[schema.Of(t).Child(name)] = true
				}
			}
		}
	}
}
