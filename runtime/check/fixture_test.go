package check_test

import (
	"context"
	"encoding/binary"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/flatten"
	"github.com/hdmfgen/hdmfgen/runtime/check"
	"github.com/hdmfgen/hdmfgen/runtime/check/tables"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
	"github.com/hdmfgen/hdmfgen/spec"
)

func labOptions(t testing.TB) check.Options {
	t.Helper()
	loaded, diagnostics := spec.Load(spec.Path("testdata/namespace.yaml"), spec.Options{})
	if err := diagnostics.Err(); err != nil {
		t.Fatal(err)
	}
	return check.Options{Lookup: (&schema.Catalog{Namespaces: flatten.Namespaces(loaded)}).Lookup, TypeKey: "data_type",
		Extensions: []check.Extension{tables.Rules{Stored: true}}}
}

// value is the contents of a dataset or attribute.
type value = driver.Attr

func numbers[E any](typestr string, elements ...E) value {
	t, _ := dtype.Parse(typestr)
	var order binary.ByteOrder = binary.LittleEndian
	if t.BigEndian {
		order = binary.BigEndian
	}
	packed, _ := binary.Append(nil, order, elements)
	return value{Type: t, Shape: []int{len(elements)}, Data: driver.Data{Bytes: packed}}
}

func ints(elements ...int32) value    { return numbers("<i4", elements...) }
func offsets(elements ...uint8) value { return numbers("|u1", elements...) }

func texts(elements ...string) value {
	return value{Type: dtype.Type{Kind: dtype.Text, UTF8: true}, Shape: []int{len(elements)}, Data: driver.Data{Strings: elements}}
}

func text(s string) value { return shaped(texts(s)) }

func ref(path string) value {
	return value{Type: dtype.Type{Kind: dtype.Reference}, Data: driver.Data{Strings: []string{path}}}
}

func shaped(v value, shape ...int) value {
	v.Shape = shape
	return v
}

func widthless(v value) value {
	v.Widthless = true
	return v
}

func compound(names string, columns ...value) value {
	v := value{Type: dtype.Type{Kind: dtype.Struct}, Shape: []int{1}}
	var fields []driver.Data
	for i, name := range strings.Fields(names) {
		v.Type.Fields, fields = append(v.Type.Fields, dtype.Field{Name: name, Type: columns[i].Type}), append(fields, columns[i].Data)
	}
	v.Data = driver.JoinFields(v.Type, fields)
	return v
}

// file is a driver.Reader that, unlike any backend, takes every fault.
type file struct {
	nodes map[string]*driver.Node
	data  map[string]driver.Data
	lists map[string][]string
	// largestRead is the most elements asked for at once.
	largestRead int
}

func (f *file) put(path, typeName string, n *driver.Node) {
	f.nodes[path], f.lists = n, nil
	if namespace, name, ok := strings.Cut(typeName, ":"); ok {
		f.set(path, "namespace", text(namespace))
		f.set(path, "data_type", text(name))
	}
}

func (f *file) group(path, typeName string) { f.put(path, typeName, &driver.Node{Kind: driver.Group}) }

func (f *file) link(path, target string) {
	f.put(path, "", &driver.Node{Kind: driver.SoftLink, Target: target})
}

// dataset adds one, or gives it other contents.
func (f *file) dataset(path, typeName string, v value) {
	n := &driver.Node{Kind: driver.Dataset, Type: v.Type, Shape: v.Shape, Null: v.Null}
	if old := f.nodes[path]; old != nil {
		n.Attrs = old.Attrs
	}
	f.put(path, typeName, n)
	f.data[path] = v.Data
}

func (f *file) set(path, name string, v value) {
	f.unset(path, name)
	v.Name = name
	f.nodes[path].Attrs = append(f.nodes[path].Attrs, v)
}

func (f *file) unset(path, name string) {
	n := f.nodes[path]
	n.Attrs = slices.DeleteFunc(n.Attrs, func(a driver.Attr) bool { return a.Name == name })
}

func (f *file) series(path string) {
	f.group(path, "lab:Series")
	f.set(path, "description", text("noise"))
	f.dataset(path+"/data", "", numbers[float32]("<f4", 1, 2, 3))
	f.set(path+"/data", "unit", text("volts"))
	f.set(path+"/data", "gain", shaped(numbers("<f8", 0.1)))
}

func (f *file) table(path, typeName string, rows int, columns ...string) {
	f.group(path, "hdmf-common:"+typeName)
	f.set(path, "colnames", texts(columns...))
	ids := make([]int32, rows)
	for i := range ids {
		ids[i] = int32(i)
	}
	f.dataset(path+"/id", "", ints(ids...))
}

func (f *file) index(target string, ends ...uint8) {
	f.dataset(target+"_index", "hdmf-common:VectorIndex", offsets(ends...))
	f.set(target+"_index", "target", ref(target))
}

// soundFile has a series, a rig, and an aligned table with a ragged column.
func soundFile() *file {
	f := &file{nodes: map[string]*driver.Node{}, data: map[string]driver.Data{}}
	f.group("/", "lab:Session")
	f.set("/", "axes", ints(1, 2))
	f.dataset("/start", "", text("2024-05-17T09:30:00+02:00"))
	f.group("/rig", "lab:Rig")
	f.group("/rig/probe", "lab:Device")
	f.series("/s")
	f.link("/s/device", "/rig/probe")
	f.table("/t", "AlignedDynamicTable", 2, "spikes", "pick")
	f.set("/t", "categories", texts("more"))
	f.table("/t/more", "DynamicTable", 2)
	f.dataset("/t/spikes", "hdmf-common:VectorData", ints(5, 6, 7))
	f.index("/t/spikes", 1, 3)
	f.dataset("/t/pick", "hdmf-common:DynamicTableRegion", ints(1, 0))
	f.set("/t/pick", "table", ref("/t/more"))
	return f
}

func (f *file) Node(_ context.Context, path string) (*driver.Node, error) {
	if n := f.nodes[path]; n != nil {
		return n, nil
	}
	return nil, fs.ErrNotExist
}

func (f *file) List(_ context.Context, path string) ([]string, error) {
	if f.lists == nil {
		f.lists = map[string][]string{}
		for _, child := range slices.Sorted(maps.Keys(f.nodes))[1:] {
			parent, name := filetree.Split(child)
			f.lists[parent] = append(f.lists[parent], name)
		}
	}
	return f.lists[path], nil
}

// Read serves boxes of whole rows. A dataset with no data is a damaged one.
func (f *file) Read(_ context.Context, path string, box driver.Box, dst driver.Data) error {
	data, ok := f.data[path]
	if !ok {
		return errors.New("damaged chunk")
	}
	from := 0
	if len(box.Start) > 0 {
		from = box.Start[0] * box.Len() / box.Count[0]
	}
	f.largestRead = max(f.largestRead, box.Len())
	dst.CopyFrom(data.Slice(f.nodes[path].Type, from, from+box.Len()))
	return nil
}
