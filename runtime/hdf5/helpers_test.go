package hdf5

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
)

var (
	textType      = dtype.Type{Kind: dtype.Text, UTF8: true}
	byteType      = dtype.Type{Kind: dtype.Uint, Size: 1}
	referenceType = dtype.Type{Kind: dtype.Reference}
	group         = &driver.Node{Kind: driver.Group}
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// tempDir is t.TempDir for files alone, without the call that Wine 8 lacks.
func tempDir(t testing.TB) string {
	dir, err := os.MkdirTemp("", "hdf5")
	must(t, err)
	t.Cleanup(func() {
		files, _ := filepath.Glob(filepath.Join(dir, "*"))
		for _, path := range append(files, dir) {
			must(t, os.Remove(path))
		}
	})
	return dir
}

// hasPython reports whether a test can start h5py.
func hasPython() bool { return !testing.Short() && runtime.GOOS != "windows" && runtime.GOOS != "js" }

// start opens a file until the end of the test.
func start(t testing.TB, open func(context.Context) (driver.File, error)) driver.File {
	t.Helper()
	f, err := open(t.Context())
	must(t, err)
	t.Cleanup(func() { must(t, f.Close()) })
	return f
}

func finish(t testing.TB, f driver.File) {
	t.Helper()
	must(t, f.Flush(t.Context()))
	must(t, f.Close())
}

func stringAttr(name string, t dtype.Type, value string) driver.Attr {
	return driver.Attr{Name: name, Type: t, Data: driver.Data{Strings: []string{value}}}
}

func span(start, count int) driver.Box { return driver.Box{Start: []int{start}, Count: []int{count}} }

func putBytes(ctx context.Context, f driver.File, path string, b []byte, s driver.Storage) error {
	if err := f.Make(ctx, path, &driver.Node{Kind: driver.Dataset, Type: byteType, Shape: []int{len(b)}, Storage: s}); err != nil {
		return err
	}
	return f.Write(ctx, path, span(0, len(b)), driver.Data{Bytes: b})
}

func readAll(ctx context.Context, r driver.Reader, path string) (*driver.Node, driver.Data, error) {
	n, err := r.Node(ctx, path)
	if err != nil || n.Kind != driver.Dataset || n.Null {
		return n, driver.Data{}, err
	}
	box := driver.Whole(n.Shape)
	data := driver.NewData(n.Type, box.Len())
	return n, data, r.Read(ctx, path, box, data)
}

// visit calls f for the object at dir and all below it, parents first.
func visit(t testing.TB, r driver.Reader, dir string, f func(path string, n *driver.Node) (enter bool)) {
	n, err := r.Node(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	if !f(dir, n) || n.Kind != driver.Group {
		return
	}
	names, err := r.List(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range names {
		visit(t, r, path.Join(dir, name), f)
	}
}

// wantError checks that err matches is, if that is not nil, and has the words.
func wantError(t testing.TB, err, is error, words ...string) {
	t.Helper()
	if err == nil || is != nil && !errors.Is(err, is) {
		t.Errorf("got the error %v, want %v with %q", err, is, words)
		return
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Errorf("%q lacks %q", err, word)
		}
	}
}

// scratchFolder is t.TempDir for the tests that also run under Wine 8, which lacks
// the call with which Go removes a tree.
func scratchFolder(t testing.TB) string {
	if runtime.GOOS != "windows" {
		return t.TempDir()
	}
	dir, err := os.MkdirTemp("", "hdf5")
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}
