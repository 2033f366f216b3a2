package hdf5

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/testenv"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
)

// wantOnly checks that path is alone in its folder.
func wantOnly(t *testing.T, path string) {
	t.Helper()
	if entries, err := os.ReadDir(filepath.Dir(path)); len(entries) != 1 || entries[0].Name() != filepath.Base(path) {
		t.Errorf("the folder holds %v, %v", entries, err)
	}
}

// smallFile returns the path and bytes of a new file.
func smallFile(t *testing.T) (string, []byte) {
	path := filepath.Join(t.TempDir(), "small.h5")
	writeSeries(t, File(path), 3)
	b, err := os.ReadFile(path)
	must(t, err)
	return path, b
}

func wantBytes(t *testing.T, path string, want []byte) {
	t.Helper()
	if got, err := os.ReadFile(path); !bytes.Equal(got, want) {
		t.Errorf("%s has changed (%v)", path, err)
	}
}

func TestFilesThatCannotBeOpened(t *testing.T) {
	path, whole := smallFile(t)
	for _, c := range []struct {
		content []byte
		want    string
	}{
		{nil, "not an HDF5 file"}, {bytes.Repeat([]byte("text\n"), 999), "not an HDF5 file"},
		{whole[:len(whole)-1], "is truncated"}, {whole[:900], "is truncated"}, {whole[:60], "is truncated"},
	} {
		must(t, os.WriteFile(path, c.content, 0o600))
		for _, open := range []func(context.Context) (driver.File, error){File(path).Open, File(path).Update} {
			_, err := open(t.Context())
			wantError(t, err, nil, path, c.want)
			wantBytes(t, path, c.content)
		}
	}
	wantOnly(t, path)
	_, err := File(path + ".absent").Open(t.Context())
	wantError(t, err, fs.ErrNotExist, path)
	_, err = File(path + ".absent/new.h5").Create(t.Context())
	wantError(t, err, fs.ErrNotExist, "new.h5")
	_, err = File(t.TempDir()).Create(t.Context())
	wantError(t, err, syscall.EISDIR)
	must(t, syscall.Mkfifo(path+".pipe", 0o600))
	_, err = File(path + ".pipe").Open(t.Context())
	wantError(t, err, nil, "not a regular file")
}

func TestLocks(t *testing.T) {
	t.Setenv("HDF5_USE_FILE_LOCKING", "TRUE")
	path, before := smallFile(t)
	ctx, loc := t.Context(), File(path)
	reader := start(t, loc.Open)
	_, err := loc.Update(ctx)
	wantError(t, err, ErrLocked, path)
	must(t, reader.Close())

	successor, writer := start(t, loc.Create), start(t, loc.Update)
	_, err = loc.Create(ctx)
	wantError(t, err, ErrLocked, path)
	wantError(t, successor.Flush(ctx), ErrLocked, path)
	must(t, errors.Join(writer.Close(), successor.Close()))
	wantBytes(t, path, before)
	wantOnly(t, path)
}

func tryReadOnly(ctx context.Context, path string) error {
	// Root may write to anything. The file is reached before it gives that up.
	const nobody = 65534
	if err := os.Chdir(filepath.Dir(path)); err != nil {
		return err
	}
	if os.Getuid() == 0 {
		if err := syscall.Setuid(nobody); err != nil {
			return err
		}
	}
	loc := File(filepath.Base(path))
	for _, open := range []func(context.Context) (driver.File, error){loc.Update, loc.Create} {
		if _, err := open(ctx); !errors.Is(err, fs.ErrPermission) {
			return fmt.Errorf("opening for writing gave: %w", err)
		}
	}
	_, err := loc.Open(ctx)
	return err
}

func TestReadOnlyFile(t *testing.T) {
	path, before := smallFile(t)
	must(t, errors.Join(os.Chmod(path, 0o444), os.Chmod(filepath.Dir(path), 0o777), os.Chmod(filepath.Dir(filepath.Dir(path)), 0o755)))
	testenv.Run(t, child(t, "read-only", path))
	wantBytes(t, path, before)
	wantOnly(t, path)
}

func TestCreateKeepsModeAndLink(t *testing.T) {
	path, _ := smallFile(t)
	link := filepath.Join(t.TempDir(), "link.h5")
	must(t, errors.Join(os.Chmod(path, 0o640), os.Symlink(path, link)))
	finish(t, start(t, File(link).Create))
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o640 {
		t.Errorf("the file is now %v, %v", info, err)
	}
	if names, err := start(t, File(path).Open).List(t.Context(), "/"); len(names) > 0 || err != nil {
		t.Errorf("the link's target holds %q, %v", names, err)
	}
	wantOnly(t, path)
}

func TestAttributeLimit(t *testing.T) {
	ctx, loc := t.Context(), File(filepath.Join(t.TempDir(), "attrs.h5"))
	f, sizes := start(t, loc.Create), map[string]int{}
	for path, c := range map[string]struct {
		most int
		attr func(n int) (dtype.Type, []int)
	}{
		"/scalar": {65496, func(n int) (dtype.Type, []int) { return dtype.Type{Kind: dtype.Opaque, Size: n}, nil }},
		"/plain":  {65480, func(n int) (dtype.Type, []int) { return dtype.Type{Kind: dtype.Opaque, Size: 1}, []int{n} }},
		"/binary": {65464, func(n int) (dtype.Type, []int) { return dtype.Binary(), []int{n} }},
		"/text":   {4091, func(n int) (dtype.Type, []int) { return textType, []int{n} }},
	} {
		sized := func(n int) []driver.Attr {
			typ, shape := c.attr(n)
			return []driver.Attr{{Name: "blob", Type: typ, Shape: shape, Data: driver.NewData(typ, driver.Whole(shape).Len())}}
		}
		large := &driver.Node{Kind: driver.Group, Attrs: sized(c.most + 1)}
		if path != "/text" {
			wantError(t, f.Make(ctx, path, large), nil, path, `"blob"`, "64 KiB")
			large.Attrs[0].Large = true
		}
		must(t, f.Make(ctx, path+"-large", large))
		for _, n := range []int{1, 2 * c.most, 3 * c.most} {
			large.Attrs = sized(n)
			large.Attrs[0].Large = true
			must(t, f.SetAttrs(ctx, path+"-large", large.Attrs))
		}
		sizes[path+"-large"] = 3 * c.most
		must(t, f.Make(ctx, path, &driver.Node{Kind: driver.Group, Attrs: sized(c.most)}))
		sizes[path] = c.most
		if err := f.SetAttrs(ctx, path, sized(c.most+1)); path == "/text" {
			must(t, err)
			sizes[path]++
		} else {
			wantError(t, err, nil, path, "64 KiB")
		}
	}
	finish(t, f)
	f = start(t, loc.Update)
	for path, want := range sizes {
		n, err := f.Node(ctx, path)
		must(t, err)
		if d := n.Attr("blob").Data; len(d.Bytes)+len(d.Strings) != want {
			t.Errorf("%s kept %d of %d", path, len(d.Bytes)+len(d.Strings), want)
		}
	}
}

func TestValuesThatHDF5WouldChange(t *testing.T) {
	ctx, f := t.Context(), start(t, File(filepath.Join(t.TempDir(), "values.h5")).Create)
	fixed := dtype.Type{Kind: dtype.FixedBytes, Size: 3}
	for want, a := range map[string]driver.Attr{
		"text cannot hold the NUL": stringAttr("a", textType, "x\x00y"),
		"holds a NUL":              stringAttr("a\x00b", textType, ""),
		`"long" would not`:         stringAttr("a", fixed, "long"),
		"reference to /absent":     stringAttr("a", referenceType, "/absent"),
	} {
		wantError(t, f.SetAttrs(ctx, "/", []driver.Attr{stringAttr("first", textType, ""), a}), nil, want)
	}
	wantError(t, f.Make(ctx, "/a\x00b", group), nil, "NUL")
	wantError(t, putBytes(ctx, f, "/zfp", []byte{1}, driver.Storage{Compression: "zfp"}), errors.ErrUnsupported, "/zfp")
	if n, err := f.Node(ctx, "/"); err != nil || len(n.Attrs) > 0 {
		t.Errorf("refused changes left %+v, %v", n, err)
	}
}

func TestReusedSpaceReadsAsZeros(t *testing.T) {
	for _, size := range []int{100, 100_000} {
		ctx, f := t.Context(), start(t, File(filepath.Join(t.TempDir(), "reuse.h5")).Create)
		must(t, putBytes(ctx, f, "/old", bytes.Repeat([]byte{255}, size), driver.Storage{}))
		must(t, putBytes(ctx, f, "/after", ramp(0, size), driver.Storage{}))
		must(t, errors.Join(f.Flush(ctx), f.Remove(ctx, "/old")))
		must(t, f.Make(ctx, "/new", &driver.Node{Kind: driver.Dataset, Type: byteType, Shape: []int{size}}))
		must(t, f.Write(ctx, "/new", span(0, 1), driver.Data{Bytes: []byte{1}}))
		if _, got, err := readAll(ctx, f, "/new"); err != nil || got.Bytes[0] != 1 || !bytes.Equal(got.Bytes[1:], make([]byte, size-1)) {
			t.Errorf("%d bytes start with %v, %v", size, got.Bytes[:9], err)
		}
	}
}
