package agreement

import (
	"cmp"
	"fmt"
	"iter"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/hdmfgen/hdmfgen/internal/nwb/gen/core"
	"github.com/hdmfgen/hdmfgen/internal/nwb/gen/hdmfcommon"
	"github.com/hdmfgen/hdmfgen/internal/nwb/gen/more/ndxawkward"
	"github.com/hdmfgen/hdmfgen/internal/specimen"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// recipe says how to build one object. Its members go by their rules' paths.
type recipe struct {
	// with lists the optional members to add.
	with []string
	// given has members that are already built.
	given map[string]hdmf.Object
	// rows is the first length of every array.
	rows int
	// dice, if not nil, picks shapes, lengths and texts, and not always well.
	dice *rand.Rand
}

// usual gives an object what PyNWB wants, for the tests that are not about its absence.
func usual(t *schema.Type) recipe {
	r := recipe{rows: 2}
	for _, ancestor := range schema.Lineage(t) {
		r.with = append(r.with, specimen.Wanted[ancestor]...)
	}
	return r
}

func (r recipe) has(m *schema.Member, path string) bool {
	isGroup := m.Kind == schema.Group && m.Type == ""
	implies := func(other string) bool {
		return other == path || strings.HasPrefix(other, path+"@") || isGroup && strings.HasPrefix(other, path+"/") ||
			strings.ReplaceAll(other, "_index", "") == strings.ReplaceAll(path, "_index", "") && (r.dice == nil || len(other) > len(path))
	}
	for other := range r.given {
		if implies(other) {
			return true
		}
	}
	return m.Min > 0 || slices.ContainsFunc(r.with, implies)
}

// members yields the rules below m with their paths, but not those of included types.
func members(m *schema.Member, prefix string) iter.Seq2[string, *schema.Member] {
	return func(yield func(string, *schema.Member) bool) {
		for _, a := range m.Attrs {
			if !yield(prefix+"@"+a.Key, a) {
				return
			}
		}
		for _, c := range m.Children {
			path := strings.TrimPrefix(prefix+"/"+c.Key, "/")
			if !yield(path, c) {
				return
			}
			for inner, rule := range members(c, path) {
				if !yield(inner, rule) {
					return
				}
			}
		}
	}
}

func find(qualified string) *schema.Type { return schema.Find(ndxawkward.Namespace(), qualified) }

// home returns where objects of t belong: the slot that is nearest to their type.
func home(t *schema.Type) (host *schema.Type, path string, slot *schema.Member) {
	hosts := append([]*schema.Type{find("core:NWBFile")}, core.Namespace().Types...)
	hosts = append(hosts, find("ndx-awkward:Shelf"))
	for _, ancestor := range schema.Lineage(t) {
		for _, host := range hosts {
			// Only NWBFile is sure to open, so what can be there goes there.
			if host.Name == "EventWaveform" || host != hosts[0] && schema.Is(t, "core:TimeSeries") {
				continue
			}
			for path, m := range members(schema.Of(host), "") {
				if m.Type == ancestor && m.Kind != schema.Link && (m.Label == "" || t.Name != "Tags") {
					return host, path, m
				}
			}
		}
	}
	return nil, "", nil
}

// builder makes one file, with a different value in each member.
type builder struct {
	file *core.NWBFile
	// targets are what links and references lead to, by type.
	targets map[*schema.Type]hdmf.Object
	serial  int
}

func newBuilder() *builder {
	return &builder{file: new(core.NWBFile), targets: map[*schema.Type]hdmf.Object{}}
}

// build returns a file with an object of type t, and all that it needs.
func build(t *schema.Type, r recipe) *core.NWBFile {
	b := newBuilder()
	if t == b.file.HDMFType() {
		b.fill(b.file, nil, r)
		return b.file
	}
	b.fill(b.file, nil, recipe{rows: 1})
	b.placed(t, r)
	return b.file
}

func (b *builder) placed(t *schema.Type, r recipe) hdmf.Object {
	host, path, slot := home(t)
	o := t.New().(hdmf.Object)
	b.targets[t] = o
	b.fill(o, slot, r)
	if host == b.file.HDMFType() {
		b.attach(b.file, path, slot, o)
	} else {
		outer := usual(host)
		outer.rows, outer.given = r.rows, map[string]hdmf.Object{path: o}
		b.placed(host, outer)
	}
	return o
}

func (b *builder) target(qualified string) hdmf.Object {
	t := find(strings.Replace(qualified, "BaseImage", "GrayscaleImage", 1))
	if b.targets[t] == nil {
		b.placed(t, usual(t))
	}
	return b.targets[t]
}

// fields yields the fields of o with that tag.
func fields(o hdmf.Object, tag string) iter.Seq[reflect.Value] {
	return func(yield func(reflect.Value) bool) {
		v := reflect.ValueOf(o).Elem()
		for _, f := range slices.Backward(reflect.VisibleFields(v.Type())) {
			if f.Tag.Get("hdmf") == tag && !yield(v.FieldByIndex(f.Index)) {
				return
			}
		}
	}
}

// attach makes child the member of o at path.
func (b *builder) attach(o hdmf.Object, path string, slot *schema.Member, child hdmf.Object) {
	before, _, unnamed := strings.Cut(path, "*")
	if !unnamed {
		for f := range fields(o, path) {
			f.Set(reflect.ValueOf(child))
			break
		}
		return
	}
	b.serial++
	name := cmp.Or(schema.Of(child.HDMFType()).Name, fmt.Sprint("item", b.serial))
	for f := range fields(o, before+"*") {
		put := f.Addr().MethodByName("Put")
		if slot.Kind == schema.Link {
			put = f.Addr().MethodByName("Link")
		}
		if reflect.TypeOf(child).AssignableTo(put.Type().In(1)) {
			put.Call([]reflect.Value{reflect.ValueOf(name), reflect.ValueOf(child)})
			break
		}
	}
	list(o, name, child)
}

// list enters the member child in the colnames or categories of o, if a table.
func list(o hdmf.Object, name string, child hdmf.Object) {
	t, isTable := hdmf.As[*hdmfcommon.DynamicTable](o)
	aligned, isAligned := hdmf.As[*hdmfcommon.AlignedDynamicTable](o)
	switch typ := child.HDMFType(); {
	case isAligned && schema.Is(typ, "hdmf-common:DynamicTable"):
		aligned.Categories = append(aligned.Categories, name)
	case isTable && schema.Is(typ, "hdmf-common:VectorData") && !schema.Is(typ, "hdmf-common:VectorIndex"):
		t.Colnames = append(t.Colnames, name)
	}
}

func (b *builder) fill(o hdmf.Object, slot *schema.Member, r recipe) {
	m := schema.InSlot(o.HDMFType(), slot)
	for f := range fields(o, ".") {
		b.value(f, m, r)
	}
	children, absent := map[string]hdmf.Object{}, []string{}
	for path, rule := range members(m, "") {
		inside := func(outer string) bool {
			return strings.HasPrefix(path, outer+"/") || strings.HasPrefix(path, outer+"@")
		}
		switch {
		case slices.ContainsFunc(absent, inside) || !r.has(rule, path):
			absent = append(absent, path)
		case rule.Kind == schema.Link:
			b.attach(o, path, rule, b.target(rule.Type))
		case rule.Type != "":
			children[path] = cmp.Or(r.given[path], b.child(o, path, rule, r))
			b.attach(o, path, rule, children[path])
			if rule.Label != "" {
				list(o, path, children[path])
			}
		default:
			for f := range fields(o, path) {
				b.value(f, rule, r)
			}
		}
	}
	for path, child := range children {
		if index, ok := hdmf.As[*hdmfcommon.VectorIndex](child); ok {
			index.Target, _ = children[strings.TrimSuffix(path, "_index")].(hdmfcommon.AnyVectorData)
		}
	}
}

// child builds the member of o at path, unless it is given.
func (b *builder) child(o hdmf.Object, path string, slot *schema.Member, outer recipe) hdmf.Object {
	if outer.given[path] != nil {
		return nil
	}
	t := find(strings.Replace(slot.Type, "BaseImage", "GrayscaleImage", 1))
	r := usual(t)
	// A table's members have its rows, and all else keeps to what is sound.
	if schema.Is(o.HDMFType(), "hdmf-common:DynamicTable") {
		r.rows = outer.rows
	} else if t.Name == "DynamicTableRegion" {
		r.rows, r.dice = outer.rows, outer.dice
	}
	child := t.New().(hdmf.Object)
	if o == b.file && b.targets[t] != nil && slot.Label != "" {
		return b.targets[t]
	} else if o == b.file {
		b.targets[t] = child
	}
	b.fill(child, slot, r)
	return child
}

func (r recipe) shape(m *schema.Member) []int {
	shape := []int{schema.Any}
	if m.Shapes != nil {
		shape = slices.Clone(m.Shapes[0])
		if r.dice != nil {
			shape = slices.Clone(m.Shapes[r.dice.IntN(len(m.Shapes))])
		}
	}
	for i, n := range shape {
		switch {
		case n != schema.Any:
		case r.dice != nil && r.dice.IntN(6) == 0:
			shape[i] = r.dice.IntN(4)
		case i == 0:
			shape[i] = r.rows
		default:
			shape[i] = 2
		}
	}
	return shape
}

// value sets f, the field for the dataset or attribute m.
func (b *builder) value(f reflect.Value, m *schema.Member, r recipe) {
	_, isArray := reflect.New(f.Type()).Interface().(*hdmf.AnyArray)
	switch _, isTyped := f.Interface().(hdmf.AnyArray); {
	case m.Value != nil, m.Label == "target":
	case m.Label == "colnames", m.Label == "categories":
		f.Set(reflect.ValueOf([]string{}))
	case isArray || isTyped:
		f.Set(reflect.ValueOf(b.array(f.Interface(), m, r)))
	case f.Kind() == reflect.Slice:
		n := append(r.shape(m), 3)[0] // binary is a scalar
		f.Set(reflect.MakeSlice(f.Type(), n, n))
		for i := range n {
			b.element(f.Index(i), &m.Rule, m.Label, r)
		}
	default:
		b.element(f, &m.Rule, m.Label, r)
	}
}

func (b *builder) element(v reflect.Value, rule *schema.Rule, name string, r recipe) {
	b.serial++
	switch {
	case rule.DType == "reference":
		v.Set(reflect.ValueOf(b.target(rule.Target)))
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		b.element(v.Elem(), rule, name, r)
	case rule.DType == "isodatetime":
		v.Set(reflect.ValueOf(time.Date(2026, 3, 14, 9, b.serial, 0, 0, time.UTC)))
	case v.Kind() == reflect.Struct:
		for i := range rule.Fields {
			b.element(v.Field(i), &rule.Fields[i], "", r)
		}
	case v.Kind() == reflect.String && specimen.Words[name] != "" && (r.dice == nil || r.dice.IntN(4) > 0):
		v.SetString(specimen.Words[name])
	case v.Kind() == reflect.String:
		v.SetString(fmt.Sprint("text ", b.serial))
	case v.Kind() == reflect.Array:
		b.element(v.Index(0), rule, name, r)
	case v.CanComplex():
		v.SetComplex(complex(float64(b.serial), 1))
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	default:
		v.Set(reflect.ValueOf(2 + b.serial%120).Convert(v.Type()))
	}
}

// array returns the value for a field of the same type as like, which is nil
// for a field that takes any array.
func (b *builder) array(like any, m *schema.Member, r recipe) hdmf.AnyArray {
	if like == nil {
		like = arraysByDType[m.DType]
	}
	if m.DType == "compound" {
		like = compoundsByLastField[fmt.Sprint(m.Fields[len(m.Fields)-1].Path, len(m.Fields))]
	}
	switch like.(type) {
	case *hdmf.Blob:
		return hdmf.NewBlob(strings.NewReader("bytes"))
	case *hdmf.Array[uint8]:
		return arrayOf[uint8](b, m, r)
	case *hdmf.Array[uint16]:
		return arrayOf[uint16](b, m, r)
	case *hdmf.Array[uint32]:
		return arrayOf[uint32](b, m, r)
	case *hdmf.Array[int8]:
		return arrayOf[int8](b, m, r)
	case *hdmf.Array[int32]:
		return arrayOf[int32](b, m, r)
	case *hdmf.Array[string]:
		return arrayOf[string](b, m, r)
	case *hdmf.Array[bool]:
		return arrayOf[bool](b, m, r)
	case *hdmf.Array[time.Time]:
		return arrayOf[time.Time](b, m, r)
	case *hdmf.Array[hdmf.Object]:
		return arrayOf[hdmf.Object](b, m, r)
	case *hdmf.Array[core.AnyDevice]:
		return arrayOf[core.AnyDevice](b, m, r)
	case core.TimeSeriesReferenceVectorDataElem:
		return arrayOf[core.TimeSeriesReferenceVectorDataElem](b, m, r)
	case core.PlaneSegmentationPixelMaskElem:
		return arrayOf[core.PlaneSegmentationPixelMaskElem](b, m, r)
	case core.PlaneSegmentationVoxelMaskElem:
		return arrayOf[core.PlaneSegmentationVoxelMaskElem](b, m, r)
	case ndxawkward.RecordsRecordsElem:
		return arrayOf[ndxawkward.RecordsRecordsElem](b, m, r)
	}
	return arrayOf[float64](b, m, r)
}

var arraysByDType = map[string]any{
	"uint8": new(hdmf.Array[uint8]), "uint32": new(hdmf.Array[uint32]), "int8": new(hdmf.Array[int8]), "int32": new(hdmf.Array[int32]),
	"text": new(hdmf.Array[string]), "bool": new(hdmf.Array[bool]), "isodatetime": new(hdmf.Array[time.Time]),
	"reference": new(hdmf.Array[hdmf.Object]),
}

var compoundsByLastField = map[string]any{
	"timeseries3": core.TimeSeriesReferenceVectorDataElem{}, "weight3": core.PlaneSegmentationPixelMaskElem{},
	"weight4": core.PlaneSegmentationVoxelMaskElem{}, "label2": ndxawkward.RecordsRecordsElem{},
}

func arrayOf[T any](b *builder, m *schema.Member, r recipe) hdmf.AnyArray {
	shape, count := r.shape(m), 1
	for _, n := range shape {
		count *= n
	}
	values := make([]T, count)
	for i := range values {
		switch v := reflect.ValueOf(&values[i]).Elem(); {
		case m.Attr("target") != nil: // an index with one element in each row
			v.SetUint(uint64(i + 1))
		case m.Attr("table") != nil: // a region, of a table with two rows
			v.SetInt(int64(i % 2))
		default:
			b.element(v, &m.Rule, "", r)
		}
	}
	if len(shape) == 0 {
		return hdmf.Scalar(values[0])
	}
	return hdmf.NewArray(values, shape...)
}
