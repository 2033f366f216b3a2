package flatten_test

import (
	"reflect"
	"slices"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/flatten"
	"github.com/hdmfgen/hdmfgen/internal/layout"
	"github.com/hdmfgen/hdmfgen/internal/testenv"
	"github.com/hdmfgen/hdmfgen/runtime/hdmfimpl"
	"github.com/hdmfgen/hdmfgen/spec"
)

func load(t *testing.T, source spec.Source) *spec.Schema {
	t.Helper()
	schema, found := spec.Load(source, spec.Options{})
	if err := found.Err(); err != nil {
		t.Fatal(err)
	}
	return schema
}

func TestRulesHoldOnlyWhatATypeChanges(t *testing.T) {
	schema := load(t, spec.Text("lab.yaml", []byte(`groups:
- data_type_def: A
  doc: d
  datasets:
  - {name: kept, doc: d}
  - {name: data, dtype: float, doc: d, attributes: [{name: unit, dtype: text, doc: d}, {name: gap, dtype: float, default_value: .nan, doc: d}]}
- data_type_def: B
  data_type_inc: A
  name: b
  doc: d
  attributes: [{name: 'a@b', dtype: int64, shape: [[2], [null, 2]], default_value: [1, 5000000000], doc: d}]
  datasets:
  - {name: any, doc: d}
  - {name: data, doc: Only reworded., attributes: [{name: unit, dtype: text, value: V, doc: d}, {name: gap, dtype: float, doc: Too.}]}
  groups: [{name: g, doc: d, links: [{target_type: A, quantity: 3, doc: d}], groups: [{data_type_inc: A, quantity: '*', doc: d}]}]
`)))
	b := flatten.Namespaces(schema)[0].Type("B")
	got := map[string]hdmfimpl.Rule{}
	for _, r := range b.Rules {
		path := r.Path
		r.Path = ""
		got[path] = r
	}
	want := map[string]hdmfimpl.Rule{
		".":         {Kind: hdmfimpl.Group, Name: "b"},
		"@a%40b":    {Kind: hdmfimpl.Attribute, Quantity: "?", DType: "int64", Shape: "(2)|(*,2)", Default: []any{1, int64(5000000000)}},
		"any":       {Kind: hdmfimpl.Dataset},
		"data@unit": {Kind: hdmfimpl.Attribute, DType: "text", Shape: "()", Value: "V"},
		"g":         {Kind: hdmfimpl.Group},
		"g/*lab:A":  {Kind: hdmfimpl.Group, Type: "lab:A", Quantity: "*"},
		"g/*>lab:A": {Kind: hdmfimpl.Link, Type: "lab:A", Quantity: "3"},
	}
	if b.Parent != "lab:A" || !reflect.DeepEqual(got, want) {
		t.Errorf("got parent %s and\n%+v\nwant\n%+v", b.Parent, got, want)
	}
}

// TestLayoutRebuildsNWB checks that the runtime gets each resolved type back
// from the rules of its lineage.
func TestLayoutRebuildsNWB(t *testing.T) {
	var compare func(typ *spec.Type, path string, want *spec.Member, got *layout.Member)
	compare = func(typ *spec.Type, path string, want *spec.Member, got *layout.Member) {
		built := map[string]*layout.Member{}
		for _, m := range slices.Concat(got.Attrs, got.Children) {
			built[m.Path] = m
		}
		if members := flatten.Members(want); len(members) != len(built) {
			t.Errorf("%s %s has %d members, want %d", typ, path, len(built), len(members))
			return
		}
		for _, m := range flatten.Members(want) {
			rule, inner := flatten.Rule(flatten.Join(path, m), m), built[flatten.Join(path, m)]
			if rule.Doc = inner.Doc; !flatten.Same(rule, inner.Rule) {
				t.Errorf("%s has %+v, want %+v", typ, inner.Rule, rule)
			}
			compare(typ, rule.Path, m, inner)
		}
	}
	for _, release := range []string{"2.0.2", "2.2.0", "2.9.0"} {
		schema := load(t, spec.Path(testenv.Shared(t, "corpus", "schemas", "nwb", release, "core")))
		for i, flat := range flatten.Namespaces(schema) {
			for _, typ := range schema.Namespaces[i].Types {
				compare(typ, flatten.Self, typ.Root, layout.Of(flat.Type(typ.Name)))
			}
			if region := flat.Type("DynamicTableRegion"); region != nil && layout.Of(region).Shape == "()" {
				t.Errorf("in NWB %s a region has to be a scalar", release)
			}
		}
	}
}
