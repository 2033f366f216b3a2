//go:build unix

package hdf5

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/testenv"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/filetree/filecopy"
	"github.com/hdmfgen/hdmfgen/runtime/memory"
	"github.com/hdmfgen/hdmfgen/runtime/zarr"
)

func peer(t *testing.T, args ...string) string {
	t.Helper()
	if testing.Short() {
		t.Skip("h5py is not run in a short test")
	}
	return testenv.Python(t, append([]string{"testdata/peer.py"}, args...)...)
}

// rewrite reads all of one file and writes it to another, value by value. What
// the reader reads must be what the writer does.
func rewrite(t *testing.T, from, to string) {
	b, err := os.ReadFile(from)
	must(t, errors.Join(err, os.WriteFile(to+".twin", b, 0o600)))
	ctx, src, twin, dst := t.Context(), start(t, File(from).Open), start(t, File(to+".twin").Update), start(t, File(to).Create)
	var paths []string
	firstName := map[string]string{}
	visit(t, src, "/", func(path string, n *driver.Node) bool {
		bare := *n
		bare.Attrs = nil
		if first, ok := firstName[n.ID]; ok && n.ID != "" {
			bare = driver.Node{Kind: driver.HardLink, Target: first}
		} else {
			firstName[n.ID], paths = path, append(paths, path)
		}
		if path != "/" {
			must(t, dst.Make(ctx, path, &bare))
		}
		return bare.Kind == driver.Group
	})
	var twinPaths []string
	visit(t, twin, "/", func(path string, n *driver.Node) bool {
		if n.ID != "" && firstName[n.ID] != path {
			return false
		}
		twinPaths = append(twinPaths, path)
		return true
	})
	if !reflect.DeepEqual(paths, twinPaths) {
		t.Errorf("%s: the reader finds %q, and the writer %q", from, paths, twinPaths)
	}
	for _, path := range paths {
		n, data, err := readAll(ctx, src, path)
		must(t, err)
		if twinNode, twinData, err := readAll(ctx, twin, path); !reflect.DeepEqual(n, twinNode) || !reflect.DeepEqual(data, twinData) {
			t.Errorf("%s %s: the reader gives %+v, and the writer %+v, %v", from, path, n, twinNode, err)
		}
		if len(n.Attrs) > 0 {
			must(t, dst.SetAttrs(ctx, path, n.Attrs))
		}
		if n.Kind == driver.Dataset {
			must(t, dst.Write(ctx, path, driver.Whole(n.Shape), data))
		}
	}
	finish(t, dst)
	must(t, errors.Join(src.Close(), twin.Close()))
}

func TestCorpus(t *testing.T) {
	if testing.Short() {
		t.Skip("the corpus is not read in a short test")
	}
	out := t.TempDir()
	args := []string{"-c", `import sys; sys.path.insert(0, sys.argv[1]); import same
for a, b in zip(sys.argv[2::2], sys.argv[3::2]): assert same.main([a, b]) == 0, a`, testenv.Shared(t, "oracle")}
	count := 0
	must(t, filepath.WalkDir(testenv.Shared(t, "corpus", "files")+"/", func(path string, e fs.DirEntry, err error) error {
		if err != nil || e.IsDir() {
			return err
		}
		if b, err := os.ReadFile(path); err != nil || !bytes.HasPrefix(b, []byte("\x89HDF")) {
			return err
		}
		count++
		copied := filepath.Join(out, strings.Repeat("n", count))
		rewrite(t, path, copied)
		args = append(args, path, copied)
		return nil
	}))
	if count < 73 {
		t.Errorf("found only %d files", count)
	}
	testenv.Python(t, append([]string{"-B"}, args...)...)
}

func TestH5py(t *testing.T) {
	dir := t.TempDir()
	peer(t, "write", dir)
	t.Run("Rewrite", func(t *testing.T) {
		args := []string{"same"}
		for _, format := range []string{"classic", "latest", "userblock", "paged"} {
			path := filepath.Join(dir, format+".h5")
			rewrite(t, path, path+".copy")
			changeBoth(t, path, path+".copy")
			args = append(args, path, path+".copy")
		}
		peer(t, args...)
	})
	t.Run("Odd", func(t *testing.T) { testOdd(t, filepath.Join(dir, "odd.h5")) })
}

// changeBoth makes the same changes to each file, with several flushes.
func changeBoth(t *testing.T, paths ...string) {
	for _, path := range paths {
		ctx, f := t.Context(), start(t, File(path).Update)
		for _, name := range []string{"/grid", "/stored/gzip", "/stored/lzf", "/stored/scaled", "/stored/sparse"} {
			must(t, f.Write(ctx, name, driver.Box{Start: []int{15, 24}, Count: []int{2, 2}}, driver.Data{Bytes: samples(8)}))
			must(t, f.Flush(ctx))
		}
		must(t, f.Move(ctx, "/crowd", "/links/crowd"))
		must(t, f.Remove(ctx, "/types/text"))
		must(t, putBytes(ctx, f, "/added", samples(5000), driver.Storage{Compression: driver.Gzip}))
		must(t, f.Flush(ctx))
		must(t, f.Remove(ctx, "/stored"))
		must(t, f.Close())
	}
}

func testOdd(t *testing.T, path string) {
	ctx, f := t.Context(), start(t, File(path).Open)
	for name, want := range map[string]string{
		"/external": "external raw files", "/unknown": "filter zfp (number 32013)",
		"/corrupt": "chunk at [0]", "/short": "chunk at [0]",
	} {
		_, _, err := readAll(ctx, f, name)
		wantError(t, err, nil, name, want)
	}
	if n, _, err := readAll(ctx, f, "/long"); n.Type.Kind != dtype.Float {
		wantError(t, err, errors.ErrUnsupported, "/long", "float in 16 bytes")
	}
	_, data, err := readAll(ctx, f, "/virtual")
	if want := "\xff\xff\x00\x00\x01\x00\x02\x00\x03\x00\x04\x00\x05\x00\xff\xff"; err != nil || string(data.Bytes) != want {
		t.Errorf("the virtual dataset holds %v, %v", data.Bytes, err)
	}
	if n, err := f.Node(ctx, "/group/relative"); err != nil || n.Target != "/group/value" {
		t.Errorf("the relative link is %+v, %v", n, err)
	}
	root, err := f.Node(ctx, "/")
	must(t, err)
	if got := root.Attr("dangling").Data.Strings[0]; got != driver.Dangling {
		t.Errorf("the dangling reference leads to %q", got)
	}

	// An append that needs such a filter is refused, and can be taken back.
	b, err := os.ReadFile(path)
	must(t, errors.Join(err, os.WriteFile(path+".twin", b, 0o600)))
	twin := start(t, File(path+".twin").Update)
	wantError(t, twin.Resize(ctx, "/unknown", []int{2}), errors.ErrUnsupported)
	must(t, twin.Resize(ctx, "/unknown", []int{4}))
	wantError(t, twin.Write(ctx, "/unknown", span(3, 1), driver.Data{Bytes: []byte{1}}), errors.ErrUnsupported)
	must(t, twin.Resize(ctx, "/unknown", []int{3}))
	finish(t, twin)

	// Chunks are copied without their filter, and a reference stays dangling.
	copied := File(path + ".copy")
	dst := start(t, copied.Create)
	unknown, err := f.Node(ctx, "/unknown")
	must(t, err)
	must(t, dst.Make(ctx, "/unknown", unknown))
	must(t, dst.(driver.Copier).CopyContents(ctx, "/unknown", f, "/unknown", nil))
	must(t, dst.SetAttrs(ctx, "/", root.Attrs))
	finish(t, dst)
	dst = start(t, copied.Open)
	if size, err := dst.(driver.Sizer).StoredSize(ctx, "/unknown"); size != int64(len("opaque")) {
		t.Errorf("the copy takes %d bytes, %v", size, err)
	}
	if n, err := dst.Node(ctx, "/"); err != nil || !reflect.DeepEqual(n.Attrs, root.Attrs) {
		t.Errorf("the copied root is %+v, %v", n, err)
	}
}

func TestH5dumpShowsExactTypes(t *testing.T) {
	h5dump, path := testenv.Tool(t, "peers", "h5dump"), filepath.Join(t.TempDir(), "types.h5")
	f := start(t, File(path).Create)
	types := map[string]dtype.Type{
		`H5T_OPAQUE { OPAQUE_TAG "NUMPY:|u1";`:     dtype.Binary(),
		`H5T_OPAQUE { OPAQUE_TAG "NUMPY:<M8[ns]";`: {Kind: dtype.Datetime, Size: 8, Unit: "ns"},
		`H5T_STD_I16LE`:  {Kind: dtype.Int, Size: 2},
		`H5T_STD_U64BE`:  {Kind: dtype.Uint, Size: 8, BigEndian: true},
		`H5T_IEEE_F32LE`: {Kind: dtype.Float, Size: 4},
		`H5T_ENUM { H5T_STD_I8LE; "FALSE" 0; "TRUE" 1; }`:                                 {Kind: dtype.Bool, Size: 1},
		`H5T_COMPOUND { H5T_IEEE_F64LE "r"; H5T_IEEE_F64LE "i"; }`:                        {Kind: dtype.Complex, Size: 16},
		`H5T_STRING { STRSIZE H5T_VARIABLE; STRPAD H5T_STR_NULLTERM; CSET H5T_CSET_UTF8;`: textType,
		`H5T_REFERENCE { H5T_STD_REF_OBJECT }`:                                            referenceType,
	}
	for name, typ := range types {
		must(t, f.Make(t.Context(), "/"+name, &driver.Node{Kind: driver.Dataset, Type: typ, Shape: []int{2}}))
	}
	finish(t, f)
	dump := strings.Join(strings.Fields(testenv.Run(t, exec.CommandContext(t.Context(), h5dump, path))), " ")
	for want := range types {
		if !strings.Contains(dump, "DATATYPE "+want) {
			t.Errorf("no %s in %s", want, dump)
		}
	}
}

func TestCopyKeepsDetails(t *testing.T) {
	ctx, path := t.Context(), filepath.Join(t.TempDir(), "details.h5")
	peer(t, "write_details", path)
	dst := start(t, File(path+".copy").Create)
	must(t, filecopy.Copy(ctx, dst, start(t, File(path).Open), filecopy.Options{}))
	if n, err := dst.Node(ctx, "/a"); err != nil || n.Attr("named").Data.Bytes[0] != 7 {
		t.Errorf("before it is saved the copy has %+v, %v", n, err)
	}
	finish(t, dst)
	peer(t, "check_details", path+".copy")
}

func TestH5pyGoesOnWithUnusualObjects(t *testing.T) {
	ctx, path := t.Context(), filepath.Join(t.TempDir(), "unusual.h5")
	peer(t, "write_unusual", path)
	src, dst := start(t, File(path).Open), start(t, File(path+".copy").Create)
	must(t, errors.Join(filecopy.Copy(ctx, dst, src, filecopy.Options{}), src.Close()))
	finish(t, dst)
	peer(t, "check_scale", path+".copy")

	f, text := start(t, File(path).Update), driver.Data{Strings: []string{"Go"}}
	must(t, errors.Join(f.Make(ctx, "/ordered3/new", group), f.Make(ctx, "/ordered12/new", group),
		f.Write(ctx, "/contiguous", span(0, 1), text), f.Write(ctx, "/chunked", span(0, 1), text), f.Resize(ctx, "/chunked", []int{2})))
	finish(t, f)
	peer(t, "edit_unusual", path)
}

// TestCopiesKeepFillsOfText copies a file directly, and through each other backend.
func TestCopiesKeepFillsOfText(t *testing.T) {
	ctx, dir := t.Context(), t.TempDir()
	at := func(name string) string { return filepath.Join(dir, name) }
	peer(t, "write_fills", at("source.h5"))
	copyTo := func(to driver.Location, src driver.File) driver.File {
		dst := start(t, to.Create)
		must(t, errors.Join(filecopy.Copy(ctx, dst, src, filecopy.Options{}), dst.Flush(ctx)))
		return dst
	}
	source, args := start(t, File(at("source.h5")).Open), []string{"check_fills"}
	for name, via := range map[string]driver.Location{
		"direct": nil, "memory": memory.New(), "v2": zarr.Dir(at("v2"), zarr.Format(2)), "v3": zarr.Dir(at("v3"), zarr.Format(3)),
	} {
		src := source
		if via != nil {
			src = copyTo(via, source)
		}
		args = append(args, at(name+".h5"))
		dst := copyTo(File(at(name+".h5")), src)
		for _, name := range []string{"text", "ascii", "fixed", "row"} {
			must(t, dst.Resize(ctx, "/"+name+" growing", []int{4}))
		}
		finish(t, dst)
	}
	peer(t, args...)
	peer(t, "check_zarr_fills", at("v2"), at("v3"))
}

// TestZstdAndLZF reads them with hdf5plugin.
func TestZstdAndLZF(t *testing.T) {
	if testing.Short() {
		t.Skip("h5py is not run in a short test")
	}
	ctx, path := t.Context(), filepath.Join(t.TempDir(), "filters.h5")
	f := start(t, File(path).Create)
	for _, name := range []string{driver.Zstd, "lzf"} {
		must(t, putBytes(ctx, f, "/"+name, ramp(0, 100_000), driver.Storage{Compression: name, Shuffle: true, Checksum: true}))
	}
	finish(t, f)
	testenv.Run(t, exec.CommandContext(ctx, testenv.Tool(t, "plugins", "python"), "-c", `import h5py, hdf5plugin, sys
for d in h5py.File(sys.argv[1]).values():
    assert d[:].tolist() == [i % 251 for i in range(100000)] and d.id.get_storage_size() < 10000`, path))
}

func TestCorpusIsTheSameAfterACopy(t *testing.T) {
	if testing.Short() {
		t.Skip("the corpus is not read in a short test")
	}
	ctx, dir, copies := t.Context(), t.TempDir(), map[string]map[string]string{}
	for i, path := range corpusFiles(t) {
		if !*thorough && i%8 > 0 {
			continue
		}
		want, err := viewOf(ctx, File(path))
		must(t, err)
		if strings.Contains(fmt.Sprint(want), "Go fails") {
			t.Log("Go does not read all of", path)
			continue
		}
		name := filepath.Join(dir, fmt.Sprint(i, filepath.Base(path)))
		src, dst := start(t, File(path).Open), start(t, File(name).Create)
		must(t, filecopy.Copy(ctx, dst, src, filecopy.Options{}))
		finish(t, dst)
		must(t, src.Close())
		copies[name] = want
	}
	for path, got := range peerViews(t, "copies", "plugins", func(folder string) []string {
		return append([]string{"testdata/view.py", filepath.Join(folder, "view.json")}, slices.Collect(maps.Keys(copies))...)
	}) {
		for key, want := range copies[path] {
			// A chunk is cut to the largest shape.
			if before, _, _ := strings.Cut(want, " in ["); got[key] != want && !strings.HasPrefix(got[key], before+" in [") {
				t.Errorf("%s %s:\n\t got %.300s\n\twant %.300s", path, key, got[key], want)
			}
		}
	}
	t.Logf("h5py has compared %d copies", len(copies))
}
