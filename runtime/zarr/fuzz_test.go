package zarr_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
	"github.com/hdmfgen/hdmfgen/runtime/zarr"
)

// addSeeds adds the documents and the first chunk of arrays that we write.
func addSeeds(f *testing.F, format int) {
	store := newMapStore()
	file := start(f, zarr.In(store, zarr.Format(format)).Create)
	bare := driver.Storage{Compression: driver.NoCompression, MaxShape: []int{driver.Unlimited}, Chunks: []int{2}}
	list := dtype.Type{Kind: dtype.Sequence, Elem: &int16Type}
	pair := structOf(parseType(f, ">c8"), dtype.Type{Kind: dtype.Array, Elem: &int16Type, Dims: []int{2}})
	samples := []sample{
		{driver.Node{Type: pair}, randomBytes(24)}, {driver.Node{Type: textType}, texts("a", "b")},
		{driver.Node{Type: referenceType}, texts("/", "")}, {driver.Node{Type: list}, driver.Data{Lists: []driver.Data{ramp(0, 2), {}}}},
		{driver.Node{Type: structOf(int16Type, referenceType)}, driver.Data{Fields: []driver.Data{ramp(0, 2), texts("/", "")}}},
	}
	for i, s := range samples {
		s.node.Shape, s.node.Storage = []int{2}, bare
		s.node.Attrs = []driver.Attr{{Name: "a", Type: s.node.Type, Shape: []int{2}, Data: s.data}}
		put(f, file, fmt.Sprint("/", i), s.node, s.data)
	}
	must(f, file.Make(f.Context(), "/link", &driver.Node{Kind: driver.SoftLink, Target: "/0"}))
	finish(f, file)
	value := func(keys ...string) string { return string(store.values[keys[format-2]]) }
	for i := range samples {
		at := fmt.Sprint(i, "/")
		f.Add(value(at+".zarray", at+"zarr.json"), value(at+".zattrs", ""), value(at+"0", at+"c/0"))
	}
	f.Add(value(".zmetadata", "zarr.json"), value(".zattrs", ""), "")
}

// FuzzMetadata reads any text as the documents and the chunk of a store.
func FuzzMetadata(f *testing.F) {
	addSeeds(f, 2)
	addSeeds(f, 3)
	f.Add(arrayV3(`"fill_value": "0x7fc00001", "data_type": "float32", "codecs": [{"name": "sharding_indexed", "configuration":
		{"chunk_shape": [2], "codecs": [{"name": "transpose", "configuration": {"order": [0]}}, "bytes"], "index_codecs": ["bytes"]}}]`),
		"", strings.Repeat("\x00\x00\x00\x00\x00\x00\x00\x00\x08\x00\x00\x00\x00\x00\x00\x00", 2))
	f.Add(`{"zarr_format": 2, "shape": [2, 2], "chunks": [2, 1], "dtype": "<U1", "order": "F", "fill_value": "x",
		"compressor": null, "filters": [{"id": "shuffle", "elementsize": 4}, {"id": "delta", "dtype": "<i2"}]}`,
		`{"zarr_conventions": [{"uuid": "2adc9aac-d676-4e93-8feb-903b6ae9e08a"}], "a": ["NaN"]}`, "abcdefgh")
	f.Fuzz(func(t *testing.T, main, attrs, stored string) {
		for _, key := range []string{"zarr.json", ".zarray", ".zgroup", ".zmetadata"} {
			store := newMapStore()
			store.values = map[string][]byte{key: []byte(main), ".zattrs": []byte(attrs)}
			for _, key := range []string{"0", "0.0", "c", "c/0", "c/0/0"} {
				store.values[key] = []byte(stored)
			}
			if file, err := zarr.In(store).Open(t.Context()); err == nil {
				explore(t, file, "/")
				must(t, file.Close())
			}
			if file, err := zarr.In(store).Update(t.Context()); err == nil {
				rewrite(t, file, zarr.In(store))
			}
		}
	})
}

// explore checks that each node is consistent, and reads its first element.
func explore(t *testing.T, f driver.File, path string) (first driver.Box, _ driver.Data, ok bool) {
	n, err := f.Node(t.Context(), path)
	if err != nil {
		return first, driver.Data{}, false
	}
	for _, a := range n.Attrs {
		if !a.Null && a.Data.Len(a.Type) != driver.Whole(a.Shape).Len() {
			t.Fatalf("attribute %+v does not fill its shape", a)
		}
	}
	names, _ := f.List(t.Context(), path)
	for _, name := range names {
		explore(t, f, strings.TrimSuffix(path, "/")+"/"+name)
	}
	size, err := chunk.Size(n.Storage.Chunks, chunk.Footprint(n.Type))
	if n.Kind != driver.Dataset || n.Null || err != nil || size*chunk.Footprint(n.Type) > 1<<16 {
		return first, driver.Data{}, false
	}
	first = driver.Whole(nil)
	for _, length := range n.Shape {
		first.Start, first.Count = append(first.Start, 0), append(first.Count, min(length, 1))
	}
	d := driver.NewData(n.Type, first.Len())
	return first, d, f.Read(t.Context(), path, first, d) == nil
}

// rewrite checks that what could be read can be written back, and read again.
func rewrite(t *testing.T, f driver.File, place driver.Location) {
	defer f.Close()
	must(t, f.SetAttrs(t.Context(), "/", []driver.Attr{{Name: "new", Type: int16Type, Data: ramp(7, 8)}}))
	if first, d, ok := explore(t, f, "/"); ok {
		_ = f.Write(t.Context(), "/", first, d) // a sharded array refuses
	}
	if f.Flush(t.Context()) == nil {
		if a := node(t, start(t, place.Open), "/").Attr("new"); a == nil || !a.Type.Equal(int16Type) {
			t.Fatalf("the new attribute is %+v", a)
		}
	}
}
