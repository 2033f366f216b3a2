package zarr_test

import (
	"context"
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/dtype/dtypejson"
	"github.com/hdmfgen/hdmfgen/runtime/zarr"
)

var (
	int16Type     = dtype.Type{Kind: dtype.Int, Size: 2}
	textType      = dtype.Type{Kind: dtype.Text, UTF8: true}
	referenceType = dtype.Type{Kind: dtype.Reference}
	group         = &driver.Node{Kind: driver.Group}
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wantError checks that err says each of the given things.
func wantError(t testing.TB, err error, says ...string) {
	t.Helper()
	for _, part := range says {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v, want one with %q", err, part)
		}
	}
}

func tempStore(t testing.TB) string { return filepath.Join(t.TempDir(), "test.zarr") }

// folderOf writes a store file by file.
func folderOf(t testing.TB, files map[string]string) string {
	dir := tempStore(t)
	for key, value := range files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, key)), 0o777))
		must(t, os.WriteFile(filepath.Join(dir, key), []byte(value), 0o666))
	}
	return dir
}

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

func node(t testing.TB, f driver.Reader, path string) *driver.Node {
	t.Helper()
	n, err := f.Node(t.Context(), path)
	must(t, err)
	return n
}

// put makes and fills a dataset.
func put(t testing.TB, f driver.File, path string, n driver.Node, d driver.Data) {
	t.Helper()
	n.Kind = driver.Dataset
	must(t, f.Make(t.Context(), path, &n))
	must(t, f.Write(t.Context(), path, driver.Whole(n.Shape), d))
}

func tryRead(ctx context.Context, f driver.Reader, path string) (driver.Data, error) {
	n, err := f.Node(ctx, path)
	if err != nil {
		return driver.Data{}, err
	}
	d := driver.NewData(n.Type, driver.Whole(n.Shape).Len())
	return d, f.Read(ctx, path, driver.Whole(n.Shape), d)
}

func readAll(t testing.TB, f driver.Reader, path string) driver.Data {
	t.Helper()
	d, err := tryRead(t.Context(), f, path)
	must(t, err)
	return d
}

// ramp returns the int16 numbers from first up to end.
func ramp(first, end int) (d driver.Data) {
	for i := first; i < end; i++ {
		d.Bytes = binary.LittleEndian.AppendUint16(d.Bytes, uint16(i))
	}
	return d
}

func texts(values ...string) driver.Data { return driver.Data{Strings: values} }

func parseType(t testing.TB, descr any) dtype.Type {
	t.Helper()
	typ, err := dtypejson.FromDescr(descr)
	must(t, err)
	return typ
}

func structOf(types ...dtype.Type) dtype.Type {
	t := dtype.Type{Kind: dtype.Struct}
	for i, field := range types {
		t.Fields = append(t.Fields, dtype.Field{Name: string(rune('z' - i)), Type: field})
	}
	return t
}

// scratchDir is zarr.Dir without syncing, for tests that flush very often.
func scratchDir(path string, opts ...zarr.Option) driver.Location {
	return zarr.Dir(path, opts...).(driver.Configurable).With(driver.WriteOptions{NoSync: true})
}
