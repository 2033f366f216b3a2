package zarr_test

import (
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/zarr"
	"github.com/hdmfgen/hdmfgen/runtime/zarr/internal/element"
)

func groupV3(attrs string) string {
	return `{"zarr_format": 3, "node_type": "group", "attributes": {` + attrs + `}}`
}

// arrayV3 returns the document of four int16, in which fields override the usual.
func arrayV3(fields string) string {
	return `{"zarr_format": 3, "node_type": "array", "shape": [4], "data_type": "int16", "fill_value": 0,
		"chunk_grid": {"name": "regular", "configuration": {"chunk_shape": [4]}},
		"chunk_key_encoding": {"name": "default"}, "codecs": [{"name": "bytes"}], ` + fields + `}`
}

func TestAttributesOfOtherWriters(t *testing.T) {
	const (
		float32Hint = `, "_HDMFGEN": "{\"attrs\": {\"a\": \"<f4\"}}"`
		nonFinite   = `, "zarr_conventions": [{"uuid": "2adc9aac-d676-4e93-8feb-903b6ae9e08a"}]`
		base64      = `, "zarr_conventions": [{"uuid": "2de6770a-9c00-4432-9e84-dd9e1dfed441"}]`
	)
	for text, want := range map[string]string{
		`9007199254740993`:                    `<i8? 9007199254740993`,
		`[1, 18446744073709551615]`:           `<u8? [1,18446744073709551615]`,
		`[[1, 2.5], [NaN, -Infinity]]`:        `<f8? [[1.0,2.5],[NaN,-Infinity]]`,
		`[]`:                                  `<f8? []`,
		`[true]`:                              `|b1 [true]`,
		`["\u00e9", "é"]`:                     ` ["\u00e9","\u00e9"]`,
		`[9007199254740993, 0.5]`:             ` "[9007199254740993,0.5]"`,
		`99999999999999999999`:                ` "99999999999999999999"`,
		`[[1], [2, 3]]`:                       ` "[[1],[2,3]]"`,
		`["x", 0]`:                            ` "[\"x\",0]"`,
		`{"path": "/"}`:                       ` "{\"path\":\"/\"}"`,
		`{"_REFERENCE": {"path": "../../x"}}`: `reference "/x"`,
		`{"_REFERENCE": {"source": "../test.zarr", "path": "/x"}}`:         `reference "/x"`,
		`{"_REFERENCE": {"source": "../other.zarr", "path": "/x"}}`:        `reference "?"`,
		`{"zarr_dtype": "object", "value": {"source": ".", "path": "/x"}}`: `reference "/x"`,
		`0.5` + float32Hint:                  `<f4 0.5`,
		`0.1` + float32Hint:                  `<f8? 0.1`, // changed since, by a tool that knows no hints
		`"x"` + float32Hint:                  ` "x"`,
		`["NaN", 1]` + nonFinite:             `<f8? [NaN,1.0]`,
		`"_str_NaN"` + nonFinite:             ` "NaN"`,
		`["base64:/w==", "_str_x"]` + base64: ` ["\udcff","_str_x"]`,
	} {
		n := node(t, start(t, scratchDir(folderOf(t, map[string]string{"zarr.json": groupV3(`"a": ` + text)})).Open), "/")
		a := n.Attr("a")
		got := a.Type.Typestr()
		if a.Widthless {
			got += "?"
		} else if a.Type.Kind == dtype.Reference {
			got = "reference"
		}
		got += " " + toJSON(element.Nested(a.Type, a.Data, a.Shape, nil))
		if got != want || len(n.Attrs) != 1 {
			t.Errorf("%s is read as %s among %d attributes, want %s", text, got, len(n.Attrs), want)
		}
	}
}

func TestUpdateKeepsWhatItDoesNotUnderstand(t *testing.T) {
	kept := []string{`"big":99999999999999999999`, `"nested":{"a":[1,null]}`, `"object_id":"x"`, `"extra":{"must_understand":false}`}
	dir := folderOf(t, map[string]string{"zarr.json": `{"zarr_format": 3, "node_type": "group", ` + kept[3] + `, "attributes": {` +
		kept[0] + `, ` + kept[1] + `, "_LINKS": [{"name": "l", "source": "inner.zarr", "path": null, ` + kept[2] + `}]}}`})
	f := start(t, scratchDir(dir).Update)
	if n := node(t, f, "/l"); n.Kind != driver.ExternalLink || n.TargetFile != "test.zarr/inner.zarr" || n.Target != "/" {
		t.Errorf("the link is %+v", n)
	}
	must(t, f.SetAttrs(t.Context(), "/", []driver.Attr{{Name: "new", Type: textType, Data: texts("x")}}))
	finish(t, f)
	for _, part := range kept {
		if text := filesIn(t, dir)["zarr.json"]; !strings.Contains(text, part) {
			t.Errorf("%s is missing from %s", part, text)
		}
	}
}

func TestWhatHDMFZarrLooksFor(t *testing.T) {
	for format, want := range map[int]map[string][]string{
		2: {
			".zattrs": {
				`".specloc":"specifications"`, `"to":{"value":{"path":"/rows","source":"."},"zarr_dtype":"object"}`,
				`"zarr_link":[{"name":"far","path":"/x","source":"../other.zarr"},{"name":"near","path":"/rows","source":"."}]`,
			},
			"text/.zattrs": {`"zarr_dtype":"scalar"}`}, "text/.zarray": {`"shape":[1]`, `"dtype":"|O"`, `"vlen-utf8"`},
			"refs/.zattrs": {`"zarr_dtype":"object"}`}, "refs/.zarray": {`"json2"`},
			"rows/.zattrs": {`"zarr_dtype":[{"dtype":"int16","name":"z"},{"dtype":"object","name":"y"}]}`},
		},
		3: {
			"zarr.json": {
				`".specloc":"specifications"`, `"to":{"_REFERENCE":{"path":"/rows","source":"."}}`,
				`"_LINKS":[{"name":"far","path":"/x","source":"../other.zarr"},{"name":"near","path":"/rows","source":"."}]`,
			},
			"text/zarr.json": {`{"_DTYPE":"str",`, `"shape":[]`, `"data_type":"string"`},
			"refs/zarr.json": {`{"_DTYPE":"object_reference",`, `"data_type":"string"`},
			"rows/zarr.json": {`"_REFERENCE_FIELDS":["y"]}`, `{"length_bytes":2048},"name":"fixed_length_utf32"`},
		},
	} {
		ctx, dir := t.Context(), tempStore(t)
		f := start(t, scratchDir(dir, zarr.Format(format)).Create)
		must(t, f.Make(ctx, "/specifications", group))
		must(t, f.Make(ctx, "/near", &driver.Node{Kind: driver.SoftLink, Target: "/rows"}))
		must(t, f.Make(ctx, "/far", &driver.Node{Kind: driver.ExternalLink, Target: "/x", TargetFile: "other.zarr"}))
		put(t, f, "/text", driver.Node{Type: textType}, texts("x"))
		put(t, f, "/refs", driver.Node{Type: referenceType, Shape: []int{1}}, texts("/text"))
		put(t, f, "/rows", driver.Node{Type: structOf(int16Type, referenceType), Shape: []int{1}},
			driver.Data{Fields: []driver.Data{ramp(0, 1), texts("/text")}})
		must(t, f.SetAttrs(ctx, "/", []driver.Attr{
			{Name: ".specloc", Type: referenceType, Data: texts("/specifications")}, {Name: "to", Type: referenceType, Data: texts("/rows")},
		}))
		finish(t, f)
		files := filesIn(t, dir)
		for key, parts := range want {
			for _, part := range parts {
				if !strings.Contains(files[key], part) {
					t.Errorf("%s lacks %s: %s", key, part, files[key])
				}
			}
		}
	}
}

func TestBadMetadataNamesItsCause(t *testing.T) {
	for fields, says := range map[string]string{
		`"codecs": [{"name": "bytes"}, {"name": "wavpack"}]`: `codec "wavpack"`,
		`"codecs": [{"name": "zfp"}]`:                        `codec "zfp"`,
		`"codecs": [{"name": "vlen-utf8"}]`:                  "does not suit",
		`"codecs": []`:                                       "codecs has none",
		`"codecs": [{"name": "transpose", "configuration": {"order": [1]}}, "bytes"]`: "each axis once",
		`"data_type": "bfloat16"`:                     "bfloat16",
		`"shape": [-1]`:                               "shape must be",
		`"shape": [4, 4]`:                             "chunk shape",
		`"fill_value": 70000`:                         "70000 is not",
		`"storage_transformers": [{"name": "cache"}]`: `"cache"`,
		`"novelty": {}`:                               `"novelty"`,
		`"zarr_format": 4`:                            "zarr_format",
		`"attributes": ` + strings.Repeat("[", 1000):  "limit of 200",
		`"attributes": {,}`:                           "a/zarr.json",
		`"chunk_grid": {"name": "regular", "configuration": {"chunk_shape": [1099511627776]}}`: "limited to 1024 MiB",
	} {
		f := start(t, scratchDir(folderOf(t, map[string]string{"zarr.json": groupV3(""), "a/zarr.json": arrayV3(fields)})).Open)
		wantError(t, f.Read(t.Context(), "/a", driver.Whole([]int{4}), ramp(0, 4)), "/a", says)
		if names, err := f.List(t.Context(), "/"); err != nil || len(names) != 1 {
			t.Errorf("%s keeps the group from being listed: %v", fields, err)
		}
	}
	f := start(t, scratchDir(folderOf(t, map[string]string{"zarr.json": arrayV3(`"codecs": ["bytes", "wavpack"]`)})).Open)
	if _, err := tryRead(t.Context(), f, "/"); !errors.Is(err, errors.ErrUnsupported) || node(t, f, "/").Storage.Compression != "wavpack" {
		t.Errorf("an array at the root with an unknown codec gives %v", err)
	}
}

func TestDamagedShardNamesItsKey(t *testing.T) {
	const zeros, none = "\x00\x00\x00\x00\x00\x00\x00", "\xff\xff\xff\xff\xff\xff\xff\xff"
	index := "\x00" + zeros + "\x04" + zeros + none + none
	sum := crc32.Checksum([]byte(index), crc32.MakeTable(crc32.Castagnoli))
	shard := "\x01\x00\x02\x00" + index + string([]byte{byte(sum), byte(sum >> 8), byte(sum >> 16), byte(sum >> 24)})
	dir := folderOf(t, map[string]string{"c/0": shard, "zarr.json": arrayV3(`"codecs": [{"name": "sharding_indexed",
		"configuration": {"chunk_shape": [2], "codecs": ["bytes"], "index_codecs": ["bytes", "crc32c"]}}]`)})
	if got := readAll(t, start(t, scratchDir(dir).Open), "/"); string(got.Bytes) != "\x01\x00\x02\x00\x00\x00\x00\x00" {
		t.Errorf("the sound shard holds %v", got.Bytes)
	}
	for i := range shard {
		must(t, os.WriteFile(filepath.Join(dir, "c/0"), []byte(shard[:i]), 0o666))
		_, err := tryRead(t.Context(), start(t, scratchDir(dir).Open), "/")
		wantError(t, err, `"c/0"`)
	}
}

func TestCompoundGrowsRoomForLongText(t *testing.T) {
	ctx, place, typ := t.Context(), scratchDir(tempStore(t)), structOf(int16Type, textType)
	f := start(t, place.Create)
	storage := driver.Storage{MaxShape: []int{driver.Unlimited}}
	must(t, f.Make(ctx, "/rows", &driver.Node{Kind: driver.Dataset, Type: typ, Shape: []int{0}, Storage: storage}))
	notes := []string{"short", strings.Repeat("é", 513), "", strings.Repeat("x", 5000)}
	for i, note := range notes {
		must(t, f.Resize(ctx, "/rows", []int{i + 1}))
		must(t, f.Write(ctx, "/rows", driver.Box{Start: []int{i}, Count: []int{1}}, driver.Data{Fields: []driver.Data{ramp(i, i+1), texts(note)}}))
		finish(t, f)
		f = start(t, place.Update)
	}
	if got := readAll(t, f, "/rows"); !reflect.DeepEqual(got.Fields, []driver.Data{ramp(0, 4), texts(notes...)}) || !node(t, f, "/rows").Type.Equal(typ) {
		t.Errorf("the rows are %.200q", got)
	}
	must(t, f.Make(ctx, "/fixed", &driver.Node{Kind: driver.Dataset, Type: parseType(t, "|S2")}))
	wantError(t, f.Write(ctx, "/fixed", driver.Box{}, texts("abc")), "too long")
}

func drawType(t *rapid.T, depth int) dtype.Type {
	switch kind := rapid.IntRange(0, 5).Draw(t, "kind"); {
	case depth < 2 && kind == 3:
		fields := make([]dtype.Type, rapid.IntRange(1, 3).Draw(t, "fields"))
		for i := range fields {
			fields[i] = drawType(t, depth+1)
		}
		return structOf(fields...)
	case depth < 2 && kind == 4:
		return dtype.Type{Kind: dtype.Array, Elem: new(drawType(t, depth+1)), Dims: rapid.SliceOfN(rapid.IntRange(1, 2), 1, 2).Draw(t, "dims")}
	case depth < 2 && kind == 5:
		return dtype.Type{Kind: dtype.Sequence, Elem: new(drawType(t, depth+1))}
	case kind == 0:
		return rapid.SampledFrom([]dtype.Type{
			textType, {Kind: dtype.Text}, referenceType, {Kind: dtype.Reference, Region: true}, dtype.Binary(),
			{Kind: dtype.FixedBytes, Size: 12, UTF8: true}, {Kind: dtype.Opaque, Size: 2, Tag: "image/png"},
			{Kind: dtype.Uint, Size: 1, Labels: []dtype.Label{{Name: "on", Value: 1}}},
		}).Draw(t, "type")
	}
	typ, _ := dtype.Parse(rapid.SampledFrom(strings.Fields("|b1 |i1 >i2 <i8 >u8 <u4 <f2 >f4 <f8 >c8 <c16 |S12 >U6 |V1 |V3 <M8[ns] >m8[s]")).Draw(t, "typestr"))
	return typ
}

// drawData draws any bits, or only those that JSON can say: no special NaN.
func drawData(t *rapid.T, typ dtype.Type, n int, anyBits bool) driver.Data {
	d := driver.NewData(typ, n)
	switch {
	case typ.Kind == dtype.Struct:
		var fields []driver.Data
		for _, f := range typ.Fields {
			fields = append(fields, drawData(t, f.Type, n, anyBits))
		}
		return driver.JoinFields(typ, fields)
	case typ.Kind == dtype.Array:
		return drawData(t, *typ.Elem, n*driver.Whole(typ.Dims).Len(), anyBits)
	case typ.Kind == dtype.Bool:
		d.Bytes = rapid.SliceOfN(rapid.ByteMax(1), n, n).Draw(t, "bools")
	case typ.Plain():
		values := []byte{0, 1, 0x40, 0x80, 0xfb, 0xff}
		if !anyBits && typ.Contains(dtype.Float, dtype.Complex) {
			values = values[:5]
		}
		d.Bytes = rapid.SliceOfN(rapid.SampledFrom(values), len(d.Bytes), len(d.Bytes)).Draw(t, "bytes")
	}
	for i := range d.Lists {
		d.Lists[i] = drawData(t, *typ.Elem, rapid.IntRange(0, 2).Draw(t, "length"), false)
	}
	values := []string{"", "a", "NaN", "é😀", "\xff\xc3", "\"\\\n", "\ud7ff"}
	if typ.Kind == dtype.Reference {
		values = []string{"", "/", "/a/é"}
	}
	if typ.Region {
		values = append(values, "/a\x00"+`{"points":[[1]]}`)
	}
	for i := range d.Strings {
		d.Strings[i] = rapid.SampledFrom(values).Draw(t, "string")
	}
	return d
}

func TestEveryTypeComesBackExactly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ctx, typ := t.Context(), drawType(t, 0)
		shape := rapid.SliceOfN(rapid.IntRange(0, 2), 0, 3).Draw(t, "shape")
		data := drawData(t, typ, driver.Whole(shape).Len(), typ.Plain())
		want := &driver.Node{Kind: driver.Dataset, Type: typ, Shape: shape, Attrs: []driver.Attr{{Name: "a", Type: typ, Shape: shape, Data: data}}}
		if typ.Plain() && rapid.Bool().Draw(t, "fill") {
			want.Storage.Fill = drawData(t, typ, 1, true).Bytes
		}
		place := zarr.In(newMapStore(), zarr.Format(rapid.IntRange(2, 3).Draw(t, "format")))
		f, _ := place.Create(ctx)
		if err := errors.Join(f.Make(ctx, "/a", want), f.Write(ctx, "/a", driver.Whole(shape), data), f.Flush(ctx), f.Close()); err != nil {
			t.Fatal(err)
		}
		f, _ = place.Open(ctx)
		got, err := tryRead(ctx, f, "/a")
		if err != nil {
			t.Fatal(err)
		}
		n, _ := f.Node(ctx, "/a")
		a := n.Attr("a")
		if !n.Type.Equal(typ) || fmt.Sprint(n.Shape, got) != fmt.Sprint(shape, data) {
			t.Errorf("the dataset is %s %v %q, want %s %q", n.Type, n.Shape, got, typ, data)
		}
		if !a.Type.Equal(typ) || a.Widthless || fmt.Sprint(a.Shape, a.Data) != fmt.Sprint(shape, data) {
			t.Errorf("the attribute is %s %v %q, want %s %q", a.Type, a.Shape, a.Data, typ, data)
		}
		if strings.TrimRight(string(n.Storage.Fill), "\x00") != strings.TrimRight(string(want.Storage.Fill), "\x00") {
			t.Errorf("the fill is %v, want %v", n.Storage.Fill, want.Storage.Fill)
		}
	})
}
