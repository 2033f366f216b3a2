package zarr_test

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/zarr"
)

// filesIn returns the contents of every file below dir.
func filesIn(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	must(t, filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.Type().IsRegular() {
			var value []byte
			value, err = os.ReadFile(path)
			files[filepath.ToSlash(path[len(dir)+1:])] = string(value)
		}
		return err
	}))
	return files
}

func TestDamagedChunkNamesItsKey(t *testing.T) {
	bothFormats(t, func(t *testing.T, format int) {
		store := newMapStore()
		f := start(t, zarr.In(store, zarr.Format(format)).Create)
		rows := driver.Data{Fields: []driver.Data{ramp(0, 2), texts("/", "/default")}}
		samples := map[string]sample{
			"small":    {driver.Node{Type: int16Type, Shape: []int{20}}, randomBytes(40)},
			"default":  {driver.Node{Type: int16Type, Shape: []int{2100}}, ramp(0, 2100)},
			"gzip":     {driver.Node{Type: int16Type, Shape: []int{99}, Storage: driver.Storage{Compression: driver.Gzip}}, ramp(0, 99)},
			"checked":  {driver.Node{Type: int16Type, Shape: []int{99}, Storage: driver.Storage{Compression: driver.NoCompression, Checksum: true}}, ramp(0, 99)},
			"bare":     {driver.Node{Type: int16Type, Shape: []int{99}, Storage: driver.Storage{Compression: driver.NoCompression}}, ramp(0, 99)},
			"text":     {driver.Node{Type: textType, Shape: []int{2}}, texts("one", "two")},
			"baretext": {driver.Node{Type: textType, Shape: []int{2}, Storage: driver.Storage{Compression: driver.NoCompression}}, texts("one", "two")},
			"rows":     {driver.Node{Type: structOf(int16Type, referenceType), Shape: []int{2}}, rows},
		}
		for name, s := range samples {
			put(t, f, "/"+name, s.node, s.data)
		}
		finish(t, f)
		f = start(t, zarr.In(store).Open)
		for name, s := range samples {
			key := name + map[int]string{2: "/0", 3: "/c/0"}[format]
			sound := store.values[key]
			for i := range sound {
				store.values[key] = sound[:i]
				_, err := tryRead(t.Context(), f, "/"+name)
				wantError(t, err, strconv.Quote(key))
				if strings.HasPrefix(name, "bare") || key == "default/0" && i < 4 { // Blosc's header
					continue // without a checksum, no reader can tell a changed value
				}
				store.values[key] = slices.Concat(sound[:i], []byte{^sound[i]}, sound[i+1:])
				if got, err := tryRead(t.Context(), f, "/"+name); err != nil {
					wantError(t, err, strconv.Quote(key))
				} else if fmt.Sprint(got) != fmt.Sprint(s.data) {
					t.Errorf("%s: a change to byte %d gives other values", key, i)
				}
			}
		}
	})
}

func TestCreateReplacesOnlyAStore(t *testing.T) {
	dir := folderOf(t, map[string]string{"thesis/draft.txt": "mine"})
	store := newMapStore()
	store.values["thesis/draft.txt"] = []byte("mine")
	for _, place := range []driver.Location{scratchDir(dir), scratchDir(filepath.Join(dir, "thesis/draft.txt")), zarr.In(store)} {
		if _, err := place.Create(t.Context()); !errors.Is(err, fs.ErrExist) {
			t.Errorf("%s: %v", place, err)
		}
	}
	// Nor is a folder replaced that fills up meanwhile.
	late := filepath.Join(dir, "late")
	f := start(t, scratchDir(late).Create)
	must(t, os.CopyFS(late, os.DirFS(filepath.Join(dir, "thesis"))))
	wantError(t, f.Flush(t.Context()), "other than a Zarr store")
	must(t, f.Close())
	if got := filesIn(t, dir); !maps.Equal(got, map[string]string{"thesis/draft.txt": "mine", "late/draft.txt": "mine"}) {
		t.Errorf("the folder holds %v", got)
	}
	finish(t, start(t, scratchDir(t.TempDir()).Create)) // an empty folder is fine
}

func TestReplacedStoreIsNotReadAsZeros(t *testing.T) {
	dir := rampStore(t, 3)
	old := start(t, scratchDir(dir).Open)
	node(t, old, "/ramp")
	finish(t, start(t, scratchDir(dir, zarr.Format(2)).Create))
	_, err := tryRead(t.Context(), old, "/ramp")
	wantError(t, err, "removed or replaced")
	if got := slices.Sorted(maps.Keys(filesIn(t, filepath.Dir(dir)))); len(got) != 3 {
		t.Errorf("more than the new root is left: %q", got)
	}
}

func TestCloseUndoesChangesToTheTree(t *testing.T) {
	bothFormats(t, func(t *testing.T, format int) {
		ctx, dir := t.Context(), rampStore(t, format)
		before := filesIn(t, dir)
		f := start(t, scratchDir(dir).Update)
		must(t, f.Make(ctx, "/group", group))
		must(t, f.Move(ctx, "/ramp", "/group/moved"))
		put(t, f, "/ramp", driver.Node{Type: int16Type, Shape: []int{3}}, ramp(0, 3))
		put(t, f, "/group/new", driver.Node{Type: int16Type, Shape: []int{3}}, ramp(0, 3))
		must(t, f.Remove(ctx, "/group/moved"))
		must(t, f.Close())
		if after := filesIn(t, dir); !maps.Equal(before, after) {
			t.Errorf("the store has become %q", slices.Sorted(maps.Keys(after)))
		}
	})
}

func TestNothingLeadsOutOfTheStore(t *testing.T) {
	ctx, dir, outside := t.Context(), rampStore(t, 2), rampStore(t, 2)
	must(t, os.Symlink(filepath.Join(outside, "ramp"), filepath.Join(dir, "linked")))
	must(t, os.Remove(filepath.Join(dir, "ramp/3")))
	must(t, os.Symlink(filepath.Join(outside, "ramp/3"), filepath.Join(dir, "ramp/3")))
	before := filesIn(t, outside)
	f := start(t, scratchDir(dir).Update)
	for _, path := range []string{"/linked", "/ramp"} {
		_, err := tryRead(ctx, f, path)
		wantError(t, err, "escapes")
	}
	up, _ := filepath.Rel(dir, outside)
	if _, err := f.Node(ctx, "/"+filepath.ToSlash(up)+"/ramp"); !errors.Is(err, fs.ErrNotExist) {
		t.Error(err)
	}
	for _, name := range []string{"..", ".", `..\up`, ".zattrs", "zarr.json", ".hdmfgen-x", "a\x00b", "\xff", strings.Repeat("n", 256)} {
		wantError(t, f.Make(ctx, "/"+name, group), "cannot have an object named")
	}

	must(t, f.Close())
	f = start(t, scratchDir(dir, zarr.FollowSymlinks()).Update)
	for _, path := range []string{"/linked", "/ramp"} {
		if got := readAll(t, f, path); !bytes.Equal(got.Bytes, ramp(0, 100).Bytes) {
			t.Errorf("%s holds %v", path, got.Bytes)
		}
	}
	must(t, f.Write(ctx, "/linked", driver.Whole([]int{100}), ramp(1, 101)))
	wantError(t, f.Flush(ctx), "escapes")
	if !maps.Equal(before, filesIn(t, outside)) {
		t.Error("the folder outside has changed")
	}
	must(t, os.Remove(filepath.Join(outside, "ramp/3"))) // as git-annex leaves a file that was not fetched
	_, err := tryRead(ctx, start(t, scratchDir(dir, zarr.FollowSymlinks()).Open), "/ramp")
	wantError(t, err, "ramp/3", "leads nowhere")
}

func TestMakeLeavesOtherFilesAlone(t *testing.T) {
	dir := folderOf(t, map[string]string{".zgroup": `{"zarr_format": 2}`, "notes/today.txt": "mine", "orphan/0": "stale"})
	f := start(t, scratchDir(dir).Update)
	wantError(t, f.Make(t.Context(), "/notes", group), "notes/today.txt")
	must(t, f.Make(t.Context(), "/orphan", &driver.Node{Kind: driver.Dataset, Type: int16Type, Shape: []int{1}}))
	if got := readAll(t, f, "/orphan"); !bytes.Equal(got.Bytes, []byte{0, 0}) {
		t.Errorf("a new array holds %v", got.Bytes)
	}
}

func TestBlobMetadataStaysSmall(t *testing.T) {
	const size = 300_000
	bothFormats(t, func(t *testing.T, format int) {
		store := newMapStore()
		f := start(t, zarr.In(store, zarr.Format(format)).Create)
		put(t, f, "/binary", driver.Node{Type: dtype.Binary(), Shape: []int{size}}, randomBytes(size))
		put(t, f, "/void", driver.Node{Type: parseType(t, "|V1"), Shape: []int{size}}, randomBytes(size))
		put(t, f, "/scalar", driver.Node{Type: parseType(t, fmt.Sprint("|V", size))}, randomBytes(size))
		finish(t, f)
		for key, value := range store.values {
			if strings.Contains(key, "/") && !strings.HasSuffix(key, "/0") && !strings.HasSuffix(key, "/c") && len(value) > 500 {
				t.Errorf("%s has %d bytes", key, len(value))
			}
		}
	})
}
