package agreement

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/internal/nwb/gen/core"
	"github.com/hdmfgen/hdmfgen/internal/nwb/gen/hdmfcommon"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

const language3 = "# hdmf-schema-language 3.0.0\n"

// author makes up one small extension of NWB. Most of its choices are usual
// ones, so that many extensions have no finding.
type author struct {
	*rand.Rand
	serial int
	isV3   bool
	types  []madeUp
}

// madeUp is a type of the extension.
type madeUp struct {
	name, parent string
	// standard is its nearest ancestor in NWB, or nil.
	standard *schema.Type
	isGroup  bool
}

// These lists repeat what is to come up more often. Bars divide their items.
const (
	groupParents = `NWBDataInterface|NWBDataInterface|NWBContainer|DynamicTable|DynamicTable|DynamicTable|TimeSeries|TimeSeries|TimeIntervals|
		LabMetaData|Device|Subject|ProcessingModule|SpatialSeries|ElectricalSeries|ImageSeries|Units|ElectrodeGroup|Position|Container|NWBFile|
		AnnotationSeries|OpticalChannel|ImagingPlane|Images|PlaneSegmentation|`
	datasetParents = `NWBData|NWBData|VectorData|VectorData|Data|GrayscaleImage|DynamicTableRegion|ScratchData|`
	groupTargets   = `Device|TimeSeries|DynamicTable|NWBDataInterface|ElectrodeGroup|Subject`
	datasetTargets = `NWBData|VectorData|GrayscaleImage|DynamicTableRegion`

	plainNames  = `alpha|beta|gamma|delta|frames|kind|level|origin`
	pythonNames = `name|description|data|id|parent|children|fields|shape|help|self|columns|colnames|unit|rate|comments|table|target|
		devices|device|time_series|containers|interval|modified|copy|keys|get|type|class|args|kwargs|skip_post_init|namespace|neurodata_type|
		data_type|object_id|source|alpha_index|alpha__beta|frame_index|elements|alpha_elements|timestamps|data_interfaces|notes|subject|lab|
		electrodes|tags|index|values|post_init_method|container_source|manufacturer|reference|Alpha|add_devices|set_modified|cls|specifications`

	plainDTypes = `text|text|float32|float64|int32|int64|bool`
	otherDTypes = `int8|int16|int|uint|uint8|uint16|uint32|uint64|float|double|long|short|numeric|ascii|utf8|utf-8|isodatetime|datetime|date|binary|binary`
	pins        = `<f2|>f4|<f8|<c8|<i2|>u2|<M8[ns]|<m8[s]|<U8|<U8|:S8|:V4|:b1|:u1`
	shapes      = `[null]|[null]|[null]|[null, 3]|[null, null]|[[null], [null, 2]]|[3]|[1]|[1, 1]|[2, 2]|[0]|[]|[[], [null]]`
)

func (a *author) pick(list string) string {
	items := strings.Split(list, "|")
	return strings.TrimSpace(items[a.IntN(len(items))])
}

func (a *author) oneIn(n int) bool { return a.IntN(n) == 0 }

func standardType(name string) *schema.Type {
	if t := find("core:" + name); t != nil {
		return t
	}
	return find("hdmf-common:" + name)
}

// anyStandard returns one of all NWB's types, but none that needs a place of its own, or SciPy.
func (a *author) anyStandard(isGroup bool) string {
	for types := slices.Concat(core.Namespace().Types, hdmfcommon.Namespace().Types); ; {
		t := types[a.IntN(len(types))]
		if (schema.Of(t).Kind == schema.Group) == isGroup && !slices.Contains([]string{"NWBFile", "VectorIndex", "CSRMatrix"}, t.Name) {
			return t.Name
		}
	}
}

// extension returns a file of types.
func (a *author) extension() string {
	a.isV3 = a.oneIn(6)
	for i := range 1 + a.IntN(3) {
		t := madeUp{name: fmt.Sprintf("R%d%c", a.serial, 'A'+i), isGroup: !a.oneIn(4), parent: a.pick(datasetParents)}
		if t.isGroup {
			t.parent = a.pick(groupParents)
		}
		if a.oneIn(3) {
			t.parent = a.anyStandard(t.isGroup)
		}
		t.standard = standardType(t.parent)
		if i > 0 && a.oneIn(4) {
			parent := a.types[a.IntN(i)]
			t.parent, t.standard, t.isGroup = parent.name, parent.standard, parent.isGroup
		}
		a.types = append(a.types, t)
	}
	lists := map[bool]string{}
	for _, t := range a.types {
		lists[t.isGroup] += "- " + a.definition(t) + "\n"
	}
	return a.header() + "datasets:\n" + lists[false] + "groups:\n" + lists[true]
}

func (a *author) header() string {
	if a.isV3 {
		return language3
	}
	return ""
}

// shelf returns a source with a type that takes an object of any other.
func (a *author) shelf() string {
	slots := map[bool][]string{true: {"neurodata_type_inc: Container"}, false: {"neurodata_type_inc: Data"}}
	for _, t := range a.types {
		if t.parent == "" {
			slots[t.isGroup] = append(slots[t.isGroup], "neurodata_type_inc: "+t.name)
		}
	}
	list := func(slots []string) string {
		return "[{doc: d, quantity: '*', " + strings.Join(slots, "}, {doc: d, quantity: '*', ") + "}]"
	}
	return fmt.Sprintf("%sgroups: [{neurodata_type_def: Shelf, neurodata_type_inc: NWBDataInterface, doc: d, groups: %s, datasets: %s}]\n",
		a.header(), list(slots[true]), list(slots[false]))
}

// keys are those of one mapping, each with its value.
type keys []string

func (k *keys) add(key, value string) {
	if value != "" {
		*k = append(*k, key+": "+value)
	}
}

func (k *keys) addList(key string, items []string) {
	if len(items) > 0 {
		k.add(key, "["+strings.Join(items, ", ")+"]")
	}
}

func (k keys) String() string { return "{" + strings.Join(append(k, "doc: d"), ", ") + "}" }

func (a *author) definition(t madeUp) string {
	var k keys
	k.add("neurodata_type_def", t.name)
	k.add("neurodata_type_inc", t.parent)
	if a.oneIn(8) {
		k.add(a.pick("name|default_name"), a.name())
	}
	var inherited *schema.Member
	if t.standard != nil {
		inherited = schema.Of(t.standard)
	}
	if t.isGroup {
		a.members(&k, inherited, schema.Is(t.standard, "hdmf-common:DynamicTable"), 0)
	} else {
		a.data(&k, a.oneIn(3), !a.oneIn(4))
		a.attributes(&k, inherited, 2)
	}
	return k.String()
}

func (a *author) name() string {
	if a.oneIn(5) {
		return a.pick(pythonNames)
	}
	return a.pick(plainNames)
}

// typeName returns a type of the extension or of NWB.
func (a *author) typeName(isGroup bool) string {
	if t := a.types[a.IntN(len(a.types))]; t.isGroup == isGroup && !schema.Is(t.standard, "core:NWBFile") && !a.oneIn(3) {
		return t.name
	}
	if a.oneIn(4) {
		return a.anyStandard(isGroup)
	}
	if isGroup {
		return a.pick(groupTargets)
	}
	return a.pick(datasetTargets)
}

func (a *author) reference() string {
	return "{target_type: " + a.typeName(!a.oneIn(4)) + ", reftype: object}"
}

// data adds the dtype, shape and value of a dataset or attribute.
func (a *author) data(k *keys, mayLackDType, isArray bool) {
	dtype := a.pick(plainDTypes)
	switch n := a.IntN(16); {
	case mayLackDType && a.oneIn(2):
		dtype = ""
	case n < 4:
		dtype = a.pick(otherDTypes)
	case n == 4:
		dtype = a.reference()
	case n == 5:
		second := a.pick(otherDTypes + "|text|text|bool|reference|reference")
		dtype = "[{name: x, dtype: int32, doc: d}, {name: y, dtype: " + strings.Replace(second, "reference", a.reference(), 1) + ", doc: d}]"
	case n == 6:
		dtype = ""
		k.add("dtype_numpy", "'"+strings.Replace(a.pick(pins), ":", "|", 1)+"'")
	}
	k.add("dtype", dtype)
	value := map[string]string{"text": "word", "ascii": "word", "bool": "true", "isodatetime": "'2026-01-02T03:04:05Z'"}[dtype]
	if value == "" {
		value = "1"
	}
	switch {
	case isArray && a.oneIn(8):
		k.add("dims", "[rows]")
		value = "[" + value + ", " + value + "]"
	case isArray:
		k.add("shape", a.pick(shapes))
		value = "[" + value + ", " + value + "]"
	case a.isV3 && !a.oneIn(4):
		k.add("shape", "scalar")
	}
	if a.oneIn(6) {
		k.add(a.pick("value|default_value|default_value"), value)
	}
}

// restated returns one of the members now and then, and else nil.
func (a *author) restated(members []*schema.Member, kind schema.Kind) *schema.Member {
	members = slices.DeleteFunc(slices.Clone(members), func(m *schema.Member) bool { return m.Kind != kind || m.Label == "" })
	if len(members) == 0 || !a.oneIn(3) {
		return nil
	}
	return members[a.IntN(len(members))]
}

// attributes adds fewer than limit. inherited may be nil.
func (a *author) attributes(k *keys, inherited *schema.Member, limit int) {
	var list []string
	for range a.IntN(limit) {
		var attr keys
		if old := a.restated(orNone(inherited).Attrs, schema.Attribute); old != nil && old.DType != "reference" {
			attr.add("name", old.Label)
			attr.add("dtype", old.DType)
			if old.DType == "text" && old.Shape == "()" {
				attr.add(a.pick("value|default_value"), a.pick("word|"))
			}
		} else {
			attr.add("name", a.name())
			a.data(&attr, false, a.oneIn(4))
		}
		attr.add("required", a.pick("false||"))
		list = append(list, attr.String())
	}
	k.addList("attributes", list)
}

func orNone(m *schema.Member) *schema.Member {
	if m == nil {
		return new(schema.Member)
	}
	return m
}

// members adds what is in a group.
func (a *author) members(k *keys, inherited *schema.Member, isTable bool, depth int) {
	a.attributes(k, inherited, 3-depth)
	lists := map[string][]string{}
	for range a.IntN(4 - depth) {
		switch n := a.IntN(8); {
		case isTable && n < 6:
			lists["datasets"] = append(lists["datasets"], a.column()...)
		case n < 4:
			lists["datasets"] = append(lists["datasets"], a.dataset(inherited))
		case n < 5:
			lists["links"] = append(lists["links"], a.slot("target_type", a.typeName(!a.oneIn(4))).String())
		default:
			lists["groups"] = append(lists["groups"], a.group(inherited, depth))
		}
	}
	for _, key := range []string{"datasets", "groups", "links"} {
		k.addList(key, lists[key])
	}
}

// slot starts a member that includes a type, or links to one.
func (a *author) slot(key, typeName string) keys {
	var k keys
	k.add(key, typeName)
	if a.oneIn(2) {
		k.add("name", a.name())
		k.add("quantity", a.pick("'?'|"))
	} else {
		k.add("quantity", a.pick("'?'|'*'|'*'|'+'||2"))
	}
	return k
}

func (a *author) dataset(inherited *schema.Member) string {
	var k keys
	switch old := a.restated(orNone(inherited).Children, schema.Dataset); {
	case old != nil:
		k.add("name", old.Label)
		if _, typeName, ok := strings.Cut(old.Type, ":"); ok {
			k.add("neurodata_type_inc", a.pick(typeName+"|"+typeName+"|"))
		} else if a.oneIn(2) {
			a.data(&k, true, a.oneIn(2))
		}
		k.add("quantity", a.pick("1||"))
		a.attributes(&k, old, 2)
		return k.String()
	case a.oneIn(4):
		k = a.slot("neurodata_type_inc", a.typeName(false))
		if a.oneIn(3) {
			a.data(&k, true, true)
		}
	default:
		k.add("name", a.name())
		k.add("quantity", a.pick("'?'|"))
		a.data(&k, a.oneIn(6), !a.oneIn(3))
	}
	if a.oneIn(3) {
		a.attributes(&k, nil, 3)
	}
	return k.String()
}

func (a *author) group(inherited *schema.Member, depth int) string {
	var k keys
	switch old := a.restated(orNone(inherited).Children, schema.Group); {
	case depth < 2 && old != nil && old.Type == "":
		k.add("name", old.Label)
		a.members(&k, old, false, depth+1)
	case depth < 2 && a.oneIn(3):
		k.add("name", a.name())
		k.add("quantity", a.pick("'?'|"))
		a.members(&k, nil, false, depth+1)
	default:
		typeName := a.typeName(true)
		k = a.slot("neurodata_type_inc", typeName)
		if depth < 2 && a.oneIn(5) {
			a.members(&k, nil, typeName == "DynamicTable", depth+1)
		}
	}
	return k.String()
}

// column returns a column and its indexes.
func (a *author) column() []string {
	var k keys
	name, quantity, typeName := a.name(), a.pick("'?'|"), "VectorData"
	if a.oneIn(4) {
		typeName = a.typeName(false)
	}
	k.add("name", name)
	k.add("neurodata_type_inc", typeName)
	k.add("quantity", quantity)
	if typeName == "VectorData" || a.oneIn(6) {
		a.data(&k, a.oneIn(4), a.oneIn(3))
	}
	if a.oneIn(8) {
		a.attributes(&k, schema.Of(standardType("VectorData")), 2)
	}
	list := []string{k.String()}
	for a.oneIn(3) {
		name += "_index"
		if a.oneIn(6) {
			quantity = a.pick("'?'|")
		}
		index := keys{"name: " + name, "neurodata_type_inc: VectorIndex"}
		index.add("quantity", quantity)
		if a.oneIn(8) {
			a.data(&index, true, a.oneIn(2))
		}
		list = append(list, index.String())
	}
	return list
}
