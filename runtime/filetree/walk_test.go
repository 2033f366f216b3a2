package filetree_test

import (
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/memory"
)

var reference = dtype.Type{Kind: dtype.Reference}

func linkedFile(t *testing.T) driver.File {
	t.Helper()
	f, err := memory.New().Create(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	add := func(path string, n driver.Node) {
		if err := f.Make(t.Context(), path, &n); err != nil {
			t.Fatal(err)
		}
	}
	link := func(path, target string) { add(path, driver.Node{Kind: driver.SoftLink, Target: target}) }
	add("/g", driver.Node{Kind: driver.Group})
	add("/g/d", driver.Node{Kind: driver.Dataset, Type: dtype.Binary(), Shape: []int{0}})
	add("/far", driver.Node{Kind: driver.ExternalLink, TargetFile: "other.h5", Target: "/there"})
	link("/g/up", "/")
	link("/alias", "/g")
	link("/near", "/far/a")
	link("/gone", "/nothing")
	link("/a", "/b/x")
	link("/b", "/a")
	link("/twice0", "/")
	for i := range 40 {
		link(fmt.Sprintf("/twice%d", i+1), fmt.Sprintf("/twice%d/twice%[1]d", i))
	}
	return f
}

func TestResolve(t *testing.T) {
	r := filetree.Cached(linkedFile(t))
	for path, want := range map[string]string{
		"/": "/", "": "/", "g//d/": "/g/d", "/alias/./d": "/g/d", "/alias/up/alias/up": "/", "/twice3/g": "/g",
	} {
		if got, n, err := filetree.Resolve(t.Context(), r, path); got != want || n == nil || err != nil {
			t.Errorf("%q: got %q, %v; want %q", path, got, err, want)
		}
	}
	for path, want := range map[string]error{
		"/gone": fs.ErrNotExist, "/g/d/x": fs.ErrNotExist, "/g/../g": fs.ErrNotExist, "/a": filetree.ErrCycle, "/twice40": filetree.ErrCycle,
	} {
		if _, _, err := filetree.Resolve(t.Context(), r, path); !errors.Is(err, want) {
			t.Errorf("%q: got %v, want %v", path, err, want)
		}
	}
	_, _, err := filetree.Resolve(t.Context(), r, "/near/b")
	if got, ok := errors.AsType[*filetree.ExternalError](err); !ok || *got != (filetree.ExternalError{Link: "/far", File: "other.h5", Target: "/there/a/b"}) {
		t.Errorf("got %v", err)
	}
}

func TestCheckName(t *testing.T) {
	for name, ok := range map[string]bool{"a b": true, ".é": true, "": false, ".": false, "..": false, "a/b": false, "a\x00": false, "\xff": false} {
		if err := filetree.CheckName(name); (err == nil) != ok {
			t.Errorf("%q: got %v", name, err)
		}
	}
}

func TestBlocksCoverEachElementOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		shape := rapid.SliceOfN(rapid.IntRange(0, 9), 0, 3).Draw(t, "shape")
		maxItems, chunkLen := rapid.IntRange(1, 200).Draw(t, "items"), 1
		var chunks []int
		if rapid.Bool().Draw(t, "chunked") {
			chunks = rapid.SliceOfN(rapid.IntRange(1, 11), len(shape), len(shape)).Draw(t, "chunks")
			chunkLen = driver.Box{Count: chunks}.Len()
		}
		seen := map[int]bool{}
		for box := range filetree.Blocks(shape, chunks, 2, 2*maxItems) {
			if box.Len() > max(maxItems, chunkLen) {
				t.Fatalf("%v is too large", box)
			}
			for i := range box.Len() {
				position, stride := 0, 1
				for d := len(shape) - 1; d >= 0; d-- {
					if box.Start[d]+box.Count[d] > shape[d] || chunks != nil && box.Start[d]%chunks[d] != 0 {
						t.Fatalf("%v is outside the shape or off the chunks", box)
					}
					position, stride, i = position+(box.Start[d]+i%box.Count[d])*stride, stride*shape[d], i/box.Count[d]
				}
				if seen[position] || chunks == nil && position != len(seen) {
					t.Fatalf("element %d comes twice or out of order", position)
				}
				seen[position] = true
			}
		}
		if want := (driver.Box{Count: shape}).Len(); len(seen) != want {
			t.Fatalf("covered %d of %d elements", len(seen), want)
		}
	})
}

func TestLongStringsGetSmallerBlocks(t *testing.T) {
	ctx, f := t.Context(), linkedFile(t)
	n := &driver.Node{Kind: driver.Dataset, Type: dtype.Type{Kind: dtype.Text}, Shape: []int{100, 2}}
	texts := driver.Data{Strings: slices.Repeat([]string{strings.Repeat("x", 10_000)}, 200)}
	if err := errors.Join(f.Make(ctx, "/texts", n), f.Write(ctx, "/texts", driver.Whole(n.Shape), texts)); err != nil {
		t.Fatal(err)
	}
	read, largest := 0, 0
	err := filetree.ReadParts(ctx, f, "/texts", n, []driver.Box{driver.Whole(n.Shape)}, nil, 100_000, func(_ driver.Box, d driver.Data) error {
		read, largest = read+len(d.Strings), max(largest, len(d.Strings))
		return nil
	})
	if err != nil || read != 200 || largest > 10 {
		t.Errorf("read %d strings, up to %d at once: %v", read, largest, err)
	}
}

func TestMapReferences(t *testing.T) {
	typ := dtype.Type{Kind: dtype.Struct, Fields: []dtype.Field{
		{Name: "label", Type: dtype.Type{Kind: dtype.Text}},
		{Name: "all", Type: dtype.Type{Kind: dtype.Sequence, Elem: &reference}},
	}}
	with := func(refs ...string) driver.Data {
		return driver.Data{Fields: []driver.Data{{Strings: []string{"/a"}}, {Lists: []driver.Data{{Strings: refs}}}}}
	}
	before := with("/a", "", driver.Dangling, "/b\x00{}")
	got := filetree.MapReferences(typ, before, func(path string) string { return "/new" + path })
	if !reflect.DeepEqual(got, with("/new/a", "", driver.Dangling, "/new/b\x00{}")) || before.Fields[1].Lists[0].Strings[0] != "/a" {
		t.Errorf("got %+v from %+v", got, before)
	}
}
