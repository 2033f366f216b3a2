package flatten

import "github.com/hdmfgen/hdmfgen/spec"

// Table holds the types that tables are made of, in one version of hdmf-common.
type Table struct {
	DynamicTable, VectorData, VectorIndex, Region *spec.Type
}

// TableOf returns the family of t if t is or extends DynamicTable, and
// otherwise nil. t may be nil.
func TableOf(t *spec.Type) *Table {
	if table := tableIn(t); table != nil && t.Is(table.DynamicTable) {
		return table
	}
	return nil
}

// IsColumn reports whether a member of type t holds cells. Both may be nil.
func (table *Table) IsColumn(t *spec.Type) bool {
	return table != nil && t.Is(table.VectorData) && !t.Is(table.VectorIndex)
}

// IsIndex reports whether a member of type t makes a column ragged. Both may be nil.
func (table *Table) IsIndex(t *spec.Type) bool { return table != nil && t.Is(table.VectorIndex) }

// IsIndex reports whether t, which may be nil, is or extends VectorIndex.
func IsIndex(t *spec.Type) bool { return tableIn(t).IsIndex(t) }

// tableIn returns the table types from the namespace of t's first ancestor, or
// nil. Until NWB 2.2 they were part of core.
func tableIn(t *spec.Type) *Table {
	if t == nil {
		return nil
	}
	for t.Parent != nil {
		t = t.Parent
	}
	ns := t.Namespace
	if ns.Name != "hdmf-common" && ns.Name != "core" {
		return nil
	}
	table := Table{ns.Type("DynamicTable"), ns.Type("VectorData"), ns.Type("VectorIndex"), ns.Type("DynamicTableRegion")}
	if table.DynamicTable == nil || table.VectorData == nil || table.VectorIndex == nil || table.Region == nil {
		return nil
	}
	return &table
}
