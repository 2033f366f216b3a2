package table

// This file finds the fields of rows that are maps, whose type tells nothing.

import (
	"cmp"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/internal/array"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
	"github.com/hdmfgen/hdmfgen/runtime/table/layout"
)

var mapType, anyType = reflect.TypeFor[map[string]any](), reflect.TypeFor[any]()

type endless []endless

var endlessType = reflect.TypeFor[endless]()

// unknown stands for the items of an empty []any.
type unknown any

var unknownType = reflect.TypeFor[unknown]()

// mapField returns the field for a member of the table whose keys start with
// prefix. A name that ends in a slash is a category's.
func mapField(prefix, name string) field {
	if category, ok := strings.CutSuffix(name, "/"); ok {
		return field{name: category, key: prefix + name, typ: mapType}
	}
	return field{name: name, key: prefix + name, typ: anyType}
}

// mapNames returns the ids, the columns and then the categories of a table, as
// mapField takes them.
func (s *survey) mapNames() []string {
	all := slices.Concat([]string{layout.ID}, s.Names())
	categories, _ := names(s.table.Object(), "categories")
	for _, name := range categories {
		all = append(all, name+"/")
	}
	return all
}

// nameIn returns the member that a key is about, in the table whose keys start
// with prefix, and whether it is about one.
func nameIn(prefix, key string) (string, bool) {
	name, ok := strings.CutPrefix(key, prefix)
	if slash := strings.IndexByte(name, '/'); slash >= 0 {
		name = name[:slash+1]
	}
	return name, ok
}

// takesKeys reports whether a has a field for each key of rows, if they are maps.
func (a *appender) takesKeys(rows reflect.Value) bool {
	if a.row != mapType {
		return true
	}
	for _, row := range rows.Interface().([]map[string]any) {
		for key := range row {
			if name, ok := nameIn(a.outer.key, key); ok && !a.keys[name] {
				return false
			}
		}
	}
	return true
}

// fieldsOfMaps returns a field for all that the table has or needs, and for each
// other key of rows. New columns come in the schema's order, and then by name.
func (a *appender) fieldsOfMaps(rows []map[string]any) (fields []field, err error) {
	given := map[string]reflect.Type{}
	for _, row := range rows {
		for key, cell := range row {
			if name, ok := nameIn(a.outer.key, key); ok {
				given[name] = betterSample(given[name], reflect.ValueOf(&cell).Elem())
			}
		}
	}
	known := slices.Concat(a.survey.mapNames(), a.survey.Unlisted())
	for _, slot := range schema.Of(a.table.Type()).Children {
		if _, isGiven := given[slot.Label]; isGiven && slot.Label != "" || a.isRequiredColumn(slot) {
			known = append(known, slot.Label)
		}
	}
	a.keys = map[string]bool{}
	kept := cacheOf(a.table)
	for _, name := range slices.Concat(known, slices.Sorted(maps.Keys(given))) {
		if a.keys[name] {
			continue
		}
		f := mapField(a.outer.key, name)
		f.sample, f.isRequired = given[name], a.isRequiredColumn(a.slot(name))
		// A misspelled key would otherwise start a column, and leave NaN in the right one.
		if isNew := !slices.Contains(known, name) && !slices.Contains(kept.announced, name); isNew {
			if a.rows > 0 && f.sample != nil {
				err = errors.New("the table has rows and no such column; AddColumn adds one")
			} else if err = filetree.CheckName(f.name); err == nil && f.sample == nil {
				kept.announced = append(kept.announced, name)
			}
		}
		if err != nil {
			return nil, columnError(a.table, f.name, err)
		}
		a.keys[name], fields = true, append(fields, f)
	}
	return fields, nil
}

// isRequiredColumn reports whether every row must fill slot, which may be nil.
func (a *appender) isRequiredColumn(slot *schema.Member) bool {
	if slot == nil || slot.Label == "" || slot.Min == 0 || slot.Type == "" {
		return false
	}
	if owner, ok := strings.CutSuffix(slot.Label, "_"+layout.LabelsAttr); ok && a.slot(owner) != nil {
		return false
	}
	t := schema.Find(a.table.Type().Namespace, slot.Type)
	return extends(t, "VectorData") && !extends(t, "VectorIndex")
}

// betterSample returns the type that tells more of a new column: sample, which may
// be nil, or that of one more cell.
func betterSample(sample reflect.Type, cell reflect.Value) reflect.Type {
	return deeper(sample, typeOfCell(cell, maxNesting))
}

func deeper(a, b reflect.Type) reflect.Type {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	depthA, leafA := cellForm(a)
	if depthB, _ := cellForm(b); depthB > depthA || depthB == depthA && leafA == unknownType {
		return b
	}
	return a
}

// typeOfCell returns the type of a value, or nil for nil. It looks that many levels
// into a []any, which does not say how deeply it is nested. One that is nested
// deeper, as by holding itself, gets a type that checkNesting refuses.
func typeOfCell(cell reflect.Value, levels int) reflect.Type {
	cell = indirect(cell)
	switch {
	case !cell.IsValid():
		return nil
	case cell.Kind() != reflect.Slice || !isAny(cell.Type().Elem()):
		return cell.Type()
	case levels == 0:
		return endlessType
	}
	item := unknownType
	for i := range cell.Len() {
		inner := typeOfCell(cell.Index(i), levels-1)
		if inner == endlessType {
			return inner
		}
		// Of the items only those count that have dimensions, since the rest may be of mixed types.
		if inner != nil && !isList(inner) && !array.IsHolder(inner) {
			inner = anyType
		}
		item = deeper(item, inner)
	}
	return reflect.SliceOf(item)
}
