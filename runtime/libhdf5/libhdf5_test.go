//go:build cgo && unix

package libhdf5

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/testenv"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/driver/drivertest"
	"github.com/hdmfgen/hdmfgen/runtime/filetree/filecopy"
	"github.com/hdmfgen/hdmfgen/runtime/hdf5"
)

// rewritten updates a file by reading it from one backend into a new one of another.
type rewritten struct {
	driver.Location
	from driver.Location
}

func (r rewritten) Open(ctx context.Context) (driver.File, error) { return r.from.Open(ctx) }

func (r rewritten) Update(ctx context.Context) (driver.File, error) {
	old, err := r.Open(ctx)
	if err != nil {
		return nil, err
	}
	defer old.Close()
	f, err := r.Create(ctx)
	if err != nil {
		return nil, err
	}
	return f, filecopy.Copy(ctx, f, old, filecopy.Options{})
}

// TestConformance also has libhdf5 read what Go writes.
func TestConformance(t *testing.T) {
	for name, writer := range map[string]func(string) driver.Location{"libhdf5": File, "Go": hdf5.File} {
		t.Run(name, func(t *testing.T) {
			drivertest.Run(t, drivertest.Backend{
				New: func(t *testing.T) driver.Location {
					path := filepath.Join(t.TempDir(), "test.h5")
					return rewritten{writer(path), File(path)}
				},
				Exact: true, RollsBack: true,
			})
		})
	}
}

func TestUpdateIsRefused(t *testing.T) {
	if _, err := File("session.nwb").Update(t.Context()); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("got %v", err)
	}
}

// TestLossyFilterIsNotLetChangeValues writes to a new dataset with another's filters.
func TestLossyFilterIsNotLetChangeValues(t *testing.T) {
	if testing.Short() {
		t.Skip("h5py is not run in a short test")
	}
	ctx, path := t.Context(), filepath.Join(t.TempDir(), "lossy.h5")
	testenv.Run(t, exec.CommandContext(ctx, testenv.Tool(t, "peers", "python"), "-c", `import h5py, sys
h5py.File(sys.argv[1], "w").create_dataset("a", data=[1, 2], dtype="<i2", scaleoffset=2)`, path))
	src, err := File(path).Open(ctx)
	if err != nil {
		t.Fatal(err)
	}
	defer src.Close()
	dst, err := File(path + ".copy").Create(ctx)
	if err != nil {
		t.Fatal(err)
	}
	defer dst.Close()
	if err := filecopy.Copy(ctx, dst, src, filecopy.Options{}); err != nil {
		t.Fatal(err)
	}
	if err := dst.Write(ctx, "/a", driver.Whole([]int{2}), driver.Data{Bytes: []byte{1, 0, 0, 9}}); err == nil {
		t.Error("a value that does not fit was written")
	}
}

// TestVirtualSourcesAreFoundButNotDecodedInGo leaves a filter that Go lacks to
// libhdf5, which here lacks it too.
func TestVirtualSourcesAreFoundButNotDecodedInGo(t *testing.T) {
	if testing.Short() {
		t.Skip("h5py is not run in a short test")
	}
	ctx, path := t.Context(), filepath.Join(t.TempDir(), "virtual.h5")
	testenv.Run(t, exec.CommandContext(ctx, testenv.Tool(t, "peers", "python"), "-c", `import h5py, sys
with h5py.File(sys.argv[1], "w") as f:
    f["plain"] = [7]
    f.create_dataset("filtered", (1,), "i8", compression=511, allow_unknown_filter=True).id.write_direct_chunk((0,), b"x")
    layout = h5py.VirtualLayout((3,), "u1")
    for i, name in enumerate(["plain", "filtered", "gone"]):
        layout[i] = h5py.VirtualSource(".", name, (1,))
    f.create_virtual_dataset("v", layout)`, path))
	f, err := File(path).Open(ctx)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	value := driver.Data{Bytes: []byte{0}}
	read := func(i int) error { return f.Read(ctx, "/v", driver.Box{Start: []int{i}, Count: []int{1}}, value) }
	if err := read(0); err != nil || value.Bytes[0] != 7 {
		t.Errorf("the plain source gives %v, %v", value.Bytes, err)
	}
	if err := read(1); err == nil || strings.Contains(err.Error(), "-tags libhdf5") {
		t.Errorf("the filtered source gives %v", err)
	}
	if err := read(2); err == nil || !strings.Contains(err.Error(), `/gone in the file ".": it is missing`) {
		t.Errorf("the missing source gives %v", err)
	}
}
