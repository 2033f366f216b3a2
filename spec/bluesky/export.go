package bluesky

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/dtype/dtypejson"
	"github.com/hdmfgen/hdmfgen/spec"
)

// ExportType returns a data key for each named dataset of t, at any depth, or
// for t itself if it is a dataset type. A key is named by its path, with "_"
// for each "/" and ".", and has the first shape that the schema allows.
//
// For a type made by [Import] it returns the keys that were imported.
func ExportType(t *spec.Type) (DataKeys, error) {
	e := exporter{origin: t.String(), datasets: map[string]dataset{}}
	if root := t.Root; root.Kind == spec.Dataset {
		return DataKeys{keyName(cmp.Or(root.Name, root.DefaultName, t.Name)): fromMember(root, false).key(e.origin)}, nil
	}
	if err := e.addMembers("", t.Root, []*spec.Type{t}); err != nil {
		return nil, err
	}
	return e.keys(), nil
}

// dataset is what a schema or a file tells of one dataset.
type dataset struct {
	// exact is Invalid where a schema leaves the type open.
	exact dtype.Type
	// guessed is set for an imported key that had no exact type, so that exact is
	// only the default for its dtype.
	guessed bool
	// lengths and dims do not include the dimension that counts events.
	lengths []int
	dims    []string
	// stored is set where type and lengths are those of real data.
	stored bool
	// text and number return the value of an attribute, or zero.
	text   func(name string) string
	number func(name string) float64
}

// exporter gathers datasets by their paths below the origin.
type exporter struct {
	origin   string
	datasets map[string]dataset
	visited  int
}

// maxVisits bounds the walk, which types that include each other can multiply.
const maxVisits = 1_000_000

func (e *exporter) visit() error {
	e.visited++
	if e.visited > maxVisits {
		return fmt.Errorf("%s has more than the limit of %d members", e.origin, maxVisits)
	}
	return nil
}

// addMembers adds the datasets in a group, which lies inside the given types.
func (e *exporter) addMembers(prefix string, group *spec.Member, inside []*spec.Type) error {
	isStream := group.Attribute(streamAttr) != nil
	for _, child := range group.Children {
		if err := e.visit(); err != nil {
			return err
		}
		switch {
		case child.Name == "", isStream && isEventField(child.Name):
		case child.Kind == spec.Dataset:
			e.datasets[prefix+child.Name] = fromMember(child.Expand(), isStream)
		case child.Kind == spec.Group && (child.Type == nil || !slices.Contains(inside, child.Type)):
			if err := e.addMembers(prefix+child.Name+"/", child.Expand(), append(inside, child.Type)); err != nil {
				return err
			}
		}
	}
	return nil
}

func isEventField(name string) bool { return name == timeName || name == seqNumName }

func fromMember(m *spec.Member, inStream bool) dataset {
	attribute := func(name string) any {
		if a := m.Attribute(name); a != nil && a.Value != nil {
			return a.Value
		} else if a != nil {
			return a.Default
		}
		return nil
	}
	d := dataset{
		exact:   exactType(m.DType),
		guessed: inStream && m.DType.Numpy == "" && m.DType.Fields == nil,
		text:    func(name string) string { text, _ := attribute(name).(string); return text },
		number:  func(name string) float64 { number, _ := attribute(name).(float64); return number },
	}
	switch isBlob := m.DType.Name == "binary" && m.DType.Numpy == ""; {
	case len(m.Shapes) == 0, isBlob && m.Scalar():
		d.lengths = []int{spec.Any}
	default:
		d.lengths, d.dims = m.Shapes[0].Lengths, m.Shapes[0].Dims
	}
	if inStream {
		d.lengths, d.dims = withoutFirst(d.lengths), withoutFirst(d.dims)
	}
	return d
}

func withoutFirst[T any](s []T) []T { return s[min(1, len(s)):] }

// exactType returns the type that stores a dtype of the schema.
func exactType(d spec.DType) dtype.Type {
	if t, err := dtype.Parse(d.Numpy); err == nil {
		return t
	}
	if d.Target != nil {
		return dtype.Type{Kind: dtype.Reference}
	}
	t, _ := dtype.FromName(d.Name)
	for _, f := range d.Fields {
		t.Kind, t.Fields = dtype.Struct, append(t.Fields, dtype.Field{Name: f.Name, Type: exactType(f.DType)})
	}
	return t
}

// keyName returns a name that event-model allows.
var keyName = strings.NewReplacer("/", "_", ".", "_").Replace

// original returns what Import noted beside the dataset.
func (d dataset) original() (o original) {
	if json.Unmarshal([]byte(d.text(originalAttr)), &o) != nil {
		return original{} // another schema's attribute of the same name
	}
	return o
}

// keys names the datasets. Those at the top come first, so that no deeper one
// takes an imported key's name.
func (e *exporter) keys() DataKeys {
	keys := DataKeys{}
	for _, path := range slices.SortedFunc(maps.Keys(e.datasets), func(a, b string) int {
		return cmp.Or(strings.Count(a, "/")-strings.Count(b, "/"), strings.Compare(a, b))
	}) {
		d, name := e.datasets[path], keyName(path)
		if o := d.original(); o.Name != nil {
			name = keyName(path[:strings.LastIndex(path, "/")+1]) + *o.Name
		}
		for base, n := name, 2; keys[name].DType != ""; n++ {
			name = fmt.Sprint(base, "_", n)
		}
		keys[name] = d.key(strings.TrimSuffix(e.origin, "/") + "/" + path)
	}
	return keys
}

func (d dataset) key(place string) DataKey {
	o := d.original()
	k := DataKey{
		Source: cmp.Or(d.text(sourceAttr), place),
		DType:  coarse(d.exact, len(d.lengths)),
		Shape:  nullable(d.lengths),
		Units:  cmp.Or(d.text(unitAttr), d.text("units")),
		Other:  o.Other,
	}
	if _, ok := kindsOf[o.DType]; ok {
		k.DType = o.DType
	}
	if len(o.Shape) == len(k.Shape) && len(o.Shape) > 0 && !d.stored {
		k.Shape = o.Shape
	}
	if len(d.dims) > 0 && d.dims[0] != unnamedDim(0) {
		k.Dims = d.dims
	}
	if factor := d.number("conversion"); factor != 1 && isFinite(factor) {
		k.Conversion = factor
	}
	if offset := d.number("offset"); isFinite(offset) {
		k.Offset = offset
	}
	k.DTypeNumpy, k.DTypeDescr = d.numpyTypes(o)
	return k
}

// numpyTypes returns the key's dtype_numpy and dtype_descr.
func (d dataset) numpyTypes(o original) (numpy, descr any) {
	if json.Unmarshal(o.DTypeNumpy, &numpy) != nil && !d.guessed {
		numpy = dtypejson.Descr(d.exact)
		if d.exact.Equal(dtype.Binary()) {
			numpy = "|u1" // as NumPy sees it
		}
	}
	if _, isTypestr := numpy.(string); isTypestr && d.exact.Kind == dtype.Struct {
		return numpy, dtypejson.Descr(d.exact)
	} else if !isFlat(d.exact) && dtypejson.Descr(d.exact) != nil {
		return nil, numpy
	}
	return numpy, nil
}

func isFinite(f float64) bool { return !math.IsNaN(f) && !math.IsInf(f, 0) }
