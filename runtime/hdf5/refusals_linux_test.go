package hdf5

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/testenv"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/filetree/filecopy"
)

func TestKeepExisting(t *testing.T) {
	path, before := smallFile(t)
	ctx, loc := t.Context(), File(path).(driver.Configurable).With(driver.WriteOptions{KeepExisting: true})
	_, err := loc.Create(ctx)
	wantError(t, err, fs.ErrExist, path)
	wantBytes(t, path, before)
	wantOnly(t, path)

	must(t, os.Remove(path))
	writers, results := make([]driver.File, 8), make([]error, 8)
	for i := range writers {
		writers[i] = start(t, loc.Create)
		must(t, writers[i].Make(ctx, fmt.Sprint("/", i), group))
	}
	var wg sync.WaitGroup
	for i, f := range writers {
		wg.Go(func() { results[i] = f.Flush(ctx) })
	}
	wg.Wait()
	winner := slices.Index(results, nil)
	for i, f := range writers {
		if i != winner {
			wantError(t, results[i], fs.ErrExist, path)
		}
		must(t, f.Close())
	}
	if names, err := start(t, loc.Open).List(ctx, "/"); !slices.Equal(names, []string{fmt.Sprint(winner)}) {
		t.Errorf("writer %d won, and the file holds %q, %v", winner, names, err)
	}
	wantOnly(t, path)
}

func TestRecordingIsNotReplaced(t *testing.T) {
	t.Setenv("HDF5_USE_FILE_LOCKING", "TRUE")
	path, _ := smallFile(t)
	writers, results := []driver.File{start(t, File(path).Create), start(t, File(path).Create)}, make([]error, 2)
	var wg sync.WaitGroup
	for i, f := range writers {
		wg.Go(func() { results[i] = f.Flush(t.Context()) })
	}
	wg.Wait()
	if !slices.Contains(results, nil) || !errors.Is(errors.Join(results...), ErrLocked) {
		t.Errorf("two writers that stay open got %v", results)
	}
}

// snapshot returns all that r holds.
func snapshot(t *testing.T, r driver.Reader) map[string][2]any {
	all := map[string][2]any{}
	visit(t, r, "/", func(path string, _ *driver.Node) bool {
		n, data, err := readAll(t.Context(), r, path)
		must(t, err)
		all[path] = [2]any{n, data}
		return true
	})
	return all
}

func TestRefusalsChangeNothing(t *testing.T) {
	ctx, loc := t.Context(), File(filepath.Join(t.TempDir(), "refusals.h5"))
	f, kept := start(t, loc.Create), []driver.Attr{stringAttr("a", textType, "kept"), stringAttr("b", textType, "too")}
	const rows = 5000
	must(t, f.Make(ctx, "/g", &driver.Node{Kind: driver.Group, Attrs: kept}))
	must(t, f.Make(ctx, "/text", &driver.Node{Kind: driver.Dataset, Type: textType, Shape: []int{rows}}))
	must(t, putBytes(ctx, f, "/bytes", []byte{1, 2}, driver.Storage{MaxShape: []int{3}}))
	before := snapshot(t, f)

	wide := dtype.Type{Kind: dtype.Int, Size: 2}
	for i := range 5000 {
		wide.Labels = append(wide.Labels, dtype.Label{Name: fmt.Sprint("a long label ", i), Value: int64(i)})
	}
	for _, a := range []driver.Attr{
		stringAttr("b", textType, "x\x00"),
		{Name: "b", Type: byteType, Shape: []int{70_000}, Data: driver.NewData(byteType, 70_000)},
		{Name: "b", Type: byteType, Shape: slices.Repeat([]int{1}, 33), Data: driver.NewData(byteType, 1)},
		{Name: "b", Type: wide, Data: driver.NewData(wide, 1)},
	} {
		attrs := []driver.Attr{stringAttr("a", textType, "changed"), a}
		wantError(t, f.SetAttrs(ctx, "/g", attrs), nil, "/g", `"b"`)
		wantError(t, f.Make(ctx, "/new", &driver.Node{Kind: driver.Group, Attrs: attrs}), nil, "/new", `"b"`)
	}
	texts := slices.Repeat([]string{"x"}, rows)
	texts[rows-1] = "\x00"
	wantError(t, f.Write(ctx, "/text", span(0, rows), driver.Data{Strings: texts}), nil, "NUL")
	wantError(t, putBytes(ctx, f, "/new", []byte{1}, driver.Storage{Compression: "zfp"}), errors.ErrUnsupported)
	wantError(t, putBytes(ctx, f, "/new", []byte{1}, driver.Storage{Compression: driver.Gzip, Level: 12}), nil, "12")
	wantError(t, f.Make(ctx, "/new", &driver.Node{Kind: driver.Dataset, Type: wide}), nil, "/new")
	wantError(t, f.Make(ctx, "/new", &driver.Node{Kind: driver.ExternalLink, Target: "/", TargetFile: strings.Repeat("x", 70_000)}), nil, "64 KiB")
	wantError(t, f.Resize(ctx, "/bytes", []int{4}), nil, "maximum")
	wantError(t, f.Move(ctx, "/g", "/a\x00"), nil, "NUL")
	wantError(t, f.Move(ctx, "/g", "/text"), fs.ErrExist)
	finish(t, f)
	if !reflect.DeepEqual(snapshot(t, start(t, loc.Update)), before) {
		t.Error("the refused calls changed the file")
	}
}

// TestLossyFilters writes values that a dataset's filter would change.
func TestLossyFilters(t *testing.T) {
	if testing.Short() {
		t.Skip("h5py is not run in a short test")
	}
	ctx, path := t.Context(), filepath.Join(t.TempDir(), "lossy.h5")
	testenv.Python(t, "-c", `import h5py, sys
with h5py.File(sys.argv[1], "w") as f:
    f.create_dataset("ints", data=[1, 2, 1], dtype="<i8", chunks=(2,), maxshape=(None,), scaleoffset=2)
    f.create_dataset("floats", data=[1.5, 2.5, 1], dtype="<f8", chunks=(2,), scaleoffset=1)`, path)
	f := start(t, File(path).Update)
	values := func(v any) driver.Data {
		b, err := binary.Append(nil, binary.LittleEndian, v)
		must(t, err)
		return driver.Data{Bytes: b}
	}
	must(t, f.Write(ctx, "/ints", span(0, 1), values(int64(1000))))
	must(t, f.Write(ctx, "/floats", span(1, 1), values(3.55)))
	finish(t, f)
	testenv.Python(t, "-c", `import h5py, sys
with h5py.File(sys.argv[1]) as f:
    assert f["ints"][:].tolist() == [1000, 2, 1] and f["floats"][:].tolist() == [1.5, 3.55, 1]`, path)
}

// One flipped bit in the length of a growable dataset gives such a file.
func TestCopyLeavesOutUnwrittenText(t *testing.T) {
	ctx, dir := t.Context(), t.TempDir()
	from, to := File(filepath.Join(dir, "from.h5")), File(filepath.Join(dir, "to.h5"))
	f := start(t, from.Create)
	must(t, f.Make(ctx, "/log", &driver.Node{Kind: driver.Dataset, Type: textType, Shape: []int{1 << 40}, Storage: driver.Storage{Chunks: []int{4}}}))
	must(t, f.Write(ctx, "/log", span(7, 1), driver.Data{Strings: []string{"seven"}}))
	finish(t, f)
	f = start(t, to.Create)
	must(t, filecopy.Copy(ctx, f, start(t, from.Open), filecopy.Options{}))
	finish(t, f)
	got := driver.NewData(textType, 3)
	if err := start(t, to.Open).Read(ctx, "/log", span(6, 3), got); !slices.Equal(got.Strings, []string{"", "seven", ""}) {
		t.Errorf("the copy holds %q, %v", got.Strings, err)
	}
}
