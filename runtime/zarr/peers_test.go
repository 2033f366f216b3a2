package zarr_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/pyjson"
	"github.com/hdmfgen/hdmfgen/internal/testenv"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/zarr"
	"github.com/hdmfgen/hdmfgen/runtime/zarr/internal/element"
)

// peer is an installed zarr-python, and the format that it is tried on.
type peer struct {
	env    string
	format int
}

func eachPeer(t *testing.T, test func(*testing.T, peer)) {
	if testing.Short() {
		t.Skip("it runs Python")
	}
	for _, p := range []peer{{"peers", 3}, {"peers", 2}, {"zarr2", 2}} {
		t.Run(fmt.Sprint(p.env, "-v", p.format), func(t *testing.T) { test(t, p) })
	}
}

// run returns the descriptions of stores that a script prints.
func (p peer) run(t *testing.T, args ...string) []any {
	python := exec.CommandContext(t.Context(), testenv.Tool(t, p.env, "python"), args...)
	python.Env = append(os.Environ(), "PYTHONDONTWRITEBYTECODE=1")
	printed, err := pyjson.Parse([]byte(testenv.Run(t, python)))
	must(t, err)
	return printed.([]any)
}

func toJSON(v any) string { return string(pyjson.Append(nil, v)) }

// content is what describe.py prints for these elements.
func content(t dtype.Type, d driver.Data) any {
	if t.Kind == dtype.Struct || !t.Plain() {
		return element.Nested(t, d, []int{d.Len(t)}, nil)
	}
	little := t
	little.BigEndian = false
	return fmt.Sprintf("%x", sha256.Sum256(element.Pack(t, little, d)))
}

// agree checks that zarr-python's description is of an array with these elements.
func (p peer) agree(t *testing.T, path string, described any, n *driver.Node, d driver.Data) {
	t.Helper()
	theirs, _ := described.(map[string]any)
	if got, want := toJSON(theirs["content"]), toJSON(content(n.Type, d)); got != want {
		t.Errorf("%s holds %.200s for zarr-python, and %.200s for us", path, got, want)
	}
	if got := toJSON(theirs["shape"]); got != toJSON(n.Shape) && (p.format == 3 || len(n.Shape) > 0 || got != "[1]") {
		t.Errorf("%s has the shape %s for zarr-python, and %v for us", path, got, n.Shape)
	}
	got, want := fmt.Sprint(theirs["type"]), n.Type.Typestr()
	if n.Type.Equal(dtype.Binary()) {
		want = "|u1"
	} else if p.format == 3 { // where byte order is no part of the type
		got, want = strings.Replace(got, ">", "<", 1), strings.Replace(want, ">", "<", 1)
	}
	if want != "" && got != want {
		t.Errorf("%s has the type %s for zarr-python, and %s for us", path, got, want)
	}
}

func TestWeReadZarrPython(t *testing.T) {
	eachPeer(t, func(t *testing.T, p peer) {
		dir := tempStore(t)
		arrays := p.run(t, "testdata/write_arrays.py", dir, fmt.Sprint(p.format))[0].(map[string]any)
		t.Logf("%d arrays", len(arrays))
		if len(arrays) < 100 {
			t.Fatal("too few arrays")
		}
		for _, place := range []driver.Location{scratchDir(dir), zarr.URL(serve(t, dir, nil).URL)} {
			f := start(t, place.Open)
			for path, described := range arrays {
				if d, err := tryRead(t.Context(), f, path); err != nil {
					t.Error(err)
				} else {
					p.agree(t, path, described, node(t, f, path), d)
				}
			}
		}

		// What we write into their arrays, they read: here, the elements backwards.
		f := start(t, scratchDir(dir).Update)
		written := map[string]driver.Data{}
		for at := range arrays {
			n, d := node(t, f, at), readAll(t, f, at)
			if path.Dir(at) == "/shards" {
				wantError(t, f.Write(t.Context(), at, driver.Whole(n.Shape), d), "sharded")
				continue
			}
			if at == "/codecs/bz2" { // it is only read
				written[at] = d
				continue
			}
			count := d.Len(n.Type)
			written[at] = driver.NewData(n.Type, count)
			for i := range count {
				written[at].Slice(n.Type, i, i+1).CopyFrom(d.Slice(n.Type, count-1-i, count-i))
			}
			must(t, f.Write(t.Context(), at, driver.Whole(n.Shape), written[at]))
		}
		must(t, f.Flush(t.Context()))
		arrays = p.run(t, "testdata/describe.py", dir, "consolidated")[0].(map[string]any)
		for at, d := range written {
			p.agree(t, at, arrays[at], node(t, f, at), d)
		}
	})
}

type sample struct {
	node driver.Node
	data driver.Data
}

func randomBytes(n int) driver.Data {
	b := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{byte(n)}).Read(b)
	return driver.Data{Bytes: b}
}

// typeSamples has an array for each kind of type that dtype_numpy can pin.
func typeSamples(t *testing.T) map[string]sample {
	all := map[string]sample{}
	add := func(typ dtype.Type, d driver.Data) {
		n := driver.Node{Type: typ, Shape: []int{d.Len(typ)}, Storage: driver.Storage{Chunks: []int{2}}}
		all[fmt.Sprint("/types/", len(all))] = sample{n, d}
		all[fmt.Sprint("/types/", len(all))] = sample{driver.Node{Type: typ}, d.Slice(typ, 0, 1)}
	}
	for code := range strings.FieldsSeq("i1 u1 i2 i4 i8 u2 u4 u8 f2 f4 f8 c8 c16 M8[ns] m8[10ms] V1 V3 V100") {
		for _, order := range []string{"<", ">"} {
			typ := parseType(t, order+code)
			add(typ, randomBytes(5*typ.Size))
		}
	}
	words := texts("μV ✓", "", "😀\n")
	add(parseType(t, "|b1"), driver.Data{Bytes: []byte{1, 0, 1}})
	add(dtype.Binary(), randomBytes(5))
	for _, typ := range []dtype.Type{parseType(t, "|S9"), parseType(t, "<U4"), parseType(t, ">U4"), textType, {Kind: dtype.Text}} {
		add(typ, words)
	}
	mixed := structOf(parseType(t, ">i4"), structOf(int16Type, parseType(t, "<c8")), parseType(t, "|V2"), parseType(t, "<M8[s]"))
	add(mixed, randomBytes(3*mixed.ItemSize()))
	add(structOf(int16Type, parseType(t, "|S9")), driver.Data{Fields: []driver.Data{ramp(-1, 2), words}})
	targets := texts("/types", "/", "/types")
	add(referenceType, targets)
	add(structOf(int16Type, parseType(t, "<u8"), textType, referenceType),
		driver.Data{Fields: []driver.Data{ramp(-1, 2), randomBytes(24), texts("é", strings.Repeat("long", 300), ""), targets}})
	return all
}

func storageSamples() map[string]sample {
	all := map[string]sample{}
	for _, compression := range []string{driver.DefaultCompression, driver.NoCompression, driver.Gzip, driver.Zstd} {
		for i := range 4 {
			s := driver.Storage{Compression: compression, Shuffle: i&1 != 0, Checksum: i&2 != 0, Chunks: []int{401, 400}}
			all[fmt.Sprint("/storage/", len(all))] = sample{driver.Node{Type: int16Type, Shape: []int{500, 333}, Storage: s}, ramp(0, 500*333)}
			s.Chunks = nil
			all[fmt.Sprint("/storage/", len(all))] = sample{driver.Node{Type: int16Type, Shape: []int{3000}, Storage: s}, randomBytes(6000)}
			all[fmt.Sprint("/storage/", len(all))] = sample{driver.Node{Type: textType, Shape: []int{2}, Storage: s}, texts("a", "é")}
		}
	}
	return all
}

func TestZarrPythonReadsUs(t *testing.T) {
	eachPeer(t, func(t *testing.T, p peer) {
		ctx, dir := t.Context(), tempStore(t)
		f := start(t, scratchDir(dir, zarr.Format(p.format)).Create)
		all := map[string]sample{}
		for _, name := range []string{"/types", "/storage", "/empty", "/empty/inside"} {
			must(t, f.Make(ctx, name, group))
		}
		for _, samples := range []map[string]sample{typeSamples(t), storageSamples()} {
			for path, s := range samples {
				if p.env == "peers" && p.format == 2 && s.node.Type.Contains(dtype.Reference) {
					continue // zarr-python 3 lacks the codecs for objects
				}
				put(t, f, path, s.node, s.data)
				all[path] = s
			}
		}
		float, _ := element.FromValues(parseType(t, "<f4"), []any{math.NaN(), 1.0}, nil)
		unwritten := driver.Node{
			Kind: driver.Dataset, Type: parseType(t, "<f4"), Shape: []int{3}, Storage: driver.Storage{Fill: float.Bytes[4:]},
			Attrs: []driver.Attr{
				{Name: "floats", Type: parseType(t, "<f4"), Shape: []int{1, 2}, Data: float},
				{Name: "largest", Type: parseType(t, ">u8"), Data: driver.Data{Bytes: bytes.Repeat([]byte{255}, 8)}},
				{Name: "text", Type: textType, Data: texts("😀\"\x00\xff")},
			},
		}
		must(t, f.Make(ctx, "/unwritten", &unwritten))
		all["/unwritten"] = sample{unwritten, driver.Data{Bytes: slices.Repeat(float.Bytes[4:], 3)}}
		finish(t, f)

		f = start(t, scratchDir(dir).Open)
		for path, s := range all {
			if n, d := node(t, f, path), readAll(t, f, path); !n.Type.Equal(s.node.Type) || fmt.Sprint(d) != fmt.Sprint(s.data) {
				t.Errorf("%s was written as %s, and differs when read as %s", path, s.node.Type, n.Type)
			}
		}
		for _, described := range p.run(t, "testdata/describe.py", dir, "files", "consolidated") {
			arrays := described.(map[string]any)
			for path, s := range all {
				p.agree(t, path, arrays[path], &s.node, s.data)
			}
			attrs := arrays["/unwritten"].(map[string]any)["attrs"].(map[string]any)
			const want = `[[[NaN,1.0]],18446744073709551615,"\ud83d\ude00\"\u0000\udcff"]`
			if got := toJSON([]any{attrs["floats"], attrs["largest"], attrs["text"]}); got != want {
				t.Errorf("the attributes are %s, want %s", got, want)
			}
		}
	})
}
