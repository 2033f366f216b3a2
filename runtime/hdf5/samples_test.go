package hdf5

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
)

func sampleFile(name string) driver.Location { return File(filepath.Join("testdata", "samples", name)) }

func sampleViews(t *testing.T) (views map[string]map[string]string) {
	must(t, json.Unmarshal(sample(t, "view.json"), &views))
	return views
}

func TestSamplesReadAsInH5py(t *testing.T) {
	for name, want := range sampleViews(t) {
		wantView(t, sampleFile(name), want, nil)
		wantView(t, fromBytes(sample(t, name)), want, nil)
		wantCopy(t, filepath.Join("testdata", "samples", name), want)
		// h5jam puts a user block before a file and changes nothing in it.
		if name != "latest.h5" {
			wantView(t, fromBytes(append(make([]byte, 2048), sample(t, name)...)), want, nil)
		}
	}
}

func TestTypesBeyondH5py(t *testing.T) {
	ctx, f := t.Context(), start(t, sampleFile("beyond.h5").Open)
	for path, want := range map[string]struct{ typ, bytes string }{
		"/complex":  {"c8", "\x00\x00\x80\x3f\x00\x00\x00\xc0"},
		"/bfloat16": {"f4", "\x00\x00\xc0\xbf\x00\x00\x80\x7f\x00\x00\x01\x00"},
		"/bits":     {">u2", "\x12\x34"},
		"/time":     {"i4", "\xfe\xff\xff\xff"},
		"/24 bits":  {">i4", "\xff\xff\xff\xfe\x00\x01\x02\x03"},
		"/implicit": {"u1", "12345"},
	} {
		if n, got, err := readAll(ctx, f, path); err != nil || spell(n.Type) != want.typ || string(got.Bytes) != want.bytes {
			t.Errorf("%s is %+v with %x, %v", path, n, got.Bytes, err)
		}
	}
	for path, want := range map[string][]string{
		"/spaces":     {" a"},
		"/references": {"", "/grid", "/grid\x00" + `{"blocks":[[[1,2],[2,6]],[[4,2],[5,6]]]}`},
	} {
		if _, got, err := readAll(ctx, f, path); err != nil || !slices.Equal(got.Strings, want) {
			t.Errorf("%s holds %q, %v", path, got.Strings, err)
		}
	}
	// The first element of each is exact, and the second is not.
	for path, want := range map[string]string{"/128 bits": "\xfb\xff\xff\xff\xff\xff\xff\xff", "/thirds": "\x00\x00\x00\x00\x00\x00\xf0\x3f"} {
		got := driver.Data{Bytes: make([]byte, 8)}
		if err := f.Read(ctx, path, span(0, 1), got); err != nil || string(got.Bytes) != want {
			t.Errorf("%s starts with %x, %v", path, got.Bytes, err)
		}
		wantError(t, f.Read(ctx, path, span(1, 1), got), errors.ErrUnsupported, path, "exactly")
	}
	root, err := f.Node(ctx, "/")
	must(t, err)
	for _, name := range []string{"third", "to attribute"} {
		if a := root.Attr(name); a.Type.Kind != dtype.Other {
			t.Errorf("%s passes for %+v", name, a)
		}
	}
}

func TestHowContentsAreStored(t *testing.T) {
	for _, name := range sampleNames[:3] {
		ctx, f := t.Context(), start(t, sampleFile(name).Open)
		for path, want := range map[string]int64{"/grid": 84, "/chunks/growing": 64, "/virtual": 0} {
			if got, err := f.(driver.Sizer).StoredSize(ctx, path); got != want || err != nil {
				t.Errorf("%s %s takes %d bytes, %v", name, path, got, err)
			}
		}
		parts, err := f.(filetree.Sparse).StoredParts(ctx, "/chunks/free")
		if err != nil || len(parts) != 2 || !slices.Equal(parts[1].Start, []int{0, 4}) {
			t.Errorf("%s has the parts %v, %v", name, parts, err)
		}
		n, err := f.Node(ctx, "/chunks/growing")
		must(t, err)
		if s := n.Storage; string(s.Fill) != "\x09\x00" || !slices.Equal(s.MaxShape, []int{6, driver.Unlimited}) || s.Compression != driver.NoCompression {
			t.Errorf("%s is stored as %+v", name, s)
		}
	}
}

func TestGoroutinesShareAFile(t *testing.T) {
	for name, want := range sampleViews(t) {
		f := start(t, sampleFile(name).Open)
		var wg sync.WaitGroup
		for range 8 {
			wg.Go(func() {
				if got, err := viewOfFile(t.Context(), f); !maps.Equal(got, want) {
					t.Errorf("%s reads differently: %v", name, err)
				}
			})
		}
		wg.Wait()
	}
}

func TestCallsThatFail(t *testing.T) {
	ctx, f := t.Context(), start(t, sampleFile("latest.h5").Open)
	for _, path := range []string{"/absent", "/grid/inside", "/links/0/inside"} {
		_, err := f.Node(ctx, path)
		wantError(t, err, fs.ErrNotExist, path)
	}
	_, err := f.List(ctx, "/grid")
	wantError(t, err, nil, "/grid", "not a group")
	wantError(t, f.Read(ctx, "/links", driver.Box{}, driver.Data{}), nil, "/links", "not a dataset")
	wantError(t, f.Read(ctx, "/rows", span(1, 2), driver.Data{}), nil, "/rows", "outside")
	wantError(t, f.Remove(ctx, "/grid"), fs.ErrPermission, "/grid")
	cancelled, cancel := context.WithCancel(ctx)
	cancel()
	_, _, err = readAll(cancelled, f, "/grid")
	wantError(t, err, context.Canceled, "/grid")
	must(t, f.Close())
	_, _, err = readAll(ctx, f, "/grid")
	wantError(t, err, fs.ErrClosed, "/grid")

	path, whole := filepath.Join(scratchFolder(t), "part.h5"), sample(t, "earliest.h5")
	for size, want := range map[int]string{0: "it is empty", 7: "not an HDF5 file", 60: "is truncated", len(whole) - 1: "is truncated"} {
		must(t, os.WriteFile(path, whole[:size], 0o600))
		_, err := File(path).Open(ctx)
		wantError(t, err, nil, "part.h5", want)
	}
}
