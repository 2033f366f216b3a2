package flatten_test

import (
	"reflect"
	"slices"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/flatten"
	"github.com/hdmfgen/hdmfgen/internal/testenv"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
	"github.com/hdmfgen/hdmfgen/spec"
)

func load(t *testing.T, source spec.Source) *spec.Schema {
	t.Helper()
	loaded, found := spec.Load(source, spec.Options{})
	if err := found.Err(); err != nil {
		t.Fatal(err)
	}
	return loaded
}

func TestRulesHoldOnlyWhatATypeChanges(t *testing.T) {
	loaded := load(t, spec.Text("lab.yaml", []byte(`groups:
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
	b := flatten.Namespaces(loaded)[0].Type("B")
	got := map[string]schema.Rule{}
	for _, r := range b.Rules {
		path := r.Path
		r.Path = ""
		got[path] = r
	}
	want := map[string]schema.Rule{
		".":         {Kind: schema.Group, Name: "b"},
		"@a%40b":    {Kind: schema.Attribute, Quantity: "?", DType: "int64", Shape: "(2)|(*,2)", Default: []any{1, int64(5000000000)}},
		"any":       {Kind: schema.Dataset},
		"data@unit": {Kind: schema.Attribute, DType: "text", Shape: "()", Value: "V"},
		"g":         {Kind: schema.Group},
		"g/*lab:A":  {Kind: schema.Group, Type: "lab:A", Quantity: "*"},
		"g/*>lab:A": {Kind: schema.Link, Type: "lab:A", Quantity: "3"},
	}
	if b.Parent != "lab:A" || !reflect.DeepEqual(got, want) {
		t.Errorf("got parent %s and\n%+v\nwant\n%+v", b.Parent, got, want)
	}
}

// TestLayoutRebuildsNWB checks that the runtime gets each resolved type back
// from the rules of its lineage.
func TestLayoutRebuildsNWB(t *testing.T) {
	var compare func(typ *spec.Type, path string, want *spec.Member, got *schema.Member)
	compare = func(typ *spec.Type, path string, want *spec.Member, got *schema.Member) {
		built := map[string]*schema.Member{}
		for _, m := range slices.Concat(got.Attrs, got.Children) {
			built[m.Path] = m
		}
		if members := flatten.Members(want); len(members) != len(built) {
			t.Errorf("%s %s has %d members, want %d", typ, path, len(built), len(members))
			return
		}
		for _, m := range flatten.Members(want) {
			rule, inner := flatten.Rule(flatten.Join(path, m), m), built[flatten.Join(path, m)]
			rule.Doc = inner.Doc
			if !flatten.Same(rule, inner.Rule) {
				t.Errorf("%s has %+v, want %+v", typ, inner.Rule, rule)
			}
			compare(typ, rule.Path, m, inner)
		}
	}
	for _, release := range []string{"2.0.2", "2.2.0", "2.9.0"} {
		loaded := load(t, spec.Path(testenv.Shared(t, "corpus", "schemas", "nwb", release, "core")))
		for i, flat := range flatten.Namespaces(loaded) {
			for _, typ := range loaded.Namespaces[i].Types {
				compare(typ, flatten.Self, typ.Root, schema.Of(flat.Type(typ.Name)))
			}
			if region := flat.Type("DynamicTableRegion"); region != nil && schema.Of(region).Shape == "()" {
				t.Errorf("in NWB %s a region has to be a scalar", release)
			}
		}
	}
}
