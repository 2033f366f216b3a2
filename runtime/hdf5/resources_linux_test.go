package hdf5

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/testenv"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
)

// stream writes a blob of HDF5_TEST_MIB mebibytes, overwrites all of it
// after a flush, and reads it back. It prints its peak memory in KiB.
func stream(ctx context.Context, path string) error {
	const block = 1 << 20
	blocks, err := strconv.Atoi(os.Getenv("HDF5_TEST_MIB"))
	if err != nil {
		return err
	}
	f, err := File(path).Create(ctx)
	if err != nil {
		return err
	}
	defer f.Close()
	err = f.Make(ctx, "/blob", &driver.Node{
		Kind: driver.Dataset, Type: dtype.Binary(), Shape: []int{0}, Storage: driver.Storage{MaxShape: []int{driver.Unlimited}},
	})
	want, got := ramp(0, block+251), make([]byte, block)
	for i := 0; i < blocks && err == nil; i++ {
		err = errors.Join(f.Resize(ctx, "/blob", []int{(i + 1) * block}), f.Write(ctx, "/blob", span(i*block, block), driver.Data{Bytes: want[:block]}))
	}
	err = errors.Join(err, f.Flush(ctx))
	for i := 0; i < blocks && err == nil; i++ {
		err = f.Write(ctx, "/blob", span(i*block, block), driver.Data{Bytes: want[i%251:][:block]})
	}
	err = errors.Join(err, f.Flush(ctx))
	for i := 0; i < blocks && err == nil; i++ {
		if err = f.Read(ctx, "/blob", span(i*block, block), driver.Data{Bytes: got}); err == nil && !bytes.Equal(got, want[i%251:][:block]) {
			err = fmt.Errorf("block %d differs", i)
		}
	}
	status, statusErr := os.ReadFile("/proc/self/status")
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	fmt.Println(peak)
	return errors.Join(err, statusErr)
}

func TestStreamingMemory(t *testing.T) {
	if testing.Short() || runtime.GOOS != "linux" {
		t.Skip("memory is measured in a full test on Linux")
	}
	if os.Getenv("HDF5_TEST_MIB") == "" {
		t.Setenv("HDF5_TEST_MIB", "128")
	}
	peak, err := strconv.Atoi(strings.Fields(testenv.Run(t, child(t, "stream", filepath.Join(t.TempDir(), "blob.h5"))))[0])
	must(t, err)
	t.Logf("the peak was %d KiB", peak)
	if peak > 64<<10 {
		t.Error("that is above 64 MiB")
	}
}

func TestReferencesFollowTheirTargets(t *testing.T) {
	ctx, loc := t.Context(), File(filepath.Join(t.TempDir(), "series.h5"))
	writeSeries(t, loc, 400)
	f := start(t, loc.Update)
	for _, path := range []string{"/general", "/general/probe", "/general/probe/electrodes"} {
		must(t, f.Make(ctx, path, group))
	}
	must(t, f.SetAttrs(ctx, "/acquisition/series7/data", []driver.Attr{stringAttr("table", referenceType, "/general/probe/electrodes")}))
	must(t, f.SetAttrs(ctx, "/general", []driver.Attr{stringAttr("far", referenceType, "/acquisition/series399/data")}))
	finish(t, f)
	target := func(f driver.File, path, name string) string {
		n, err := f.Node(ctx, path)
		must(t, err)
		return n.Attr(name).Data.Strings[0]
	}
	for _, open := range []func(context.Context) (driver.File, error){loc.Open, loc.Update} {
		f := start(t, open)
		if got := target(f, "/acquisition/series7/data", "table"); got != "/general/probe/electrodes" {
			t.Errorf("found %q", got)
		}
		if got := target(f, "/general", "far"); got != "/acquisition/series399/data" {
			t.Errorf("found %q", got)
		}
		must(t, f.Close())
	}
	f = start(t, loc.Update)
	target(f, "/general", "far")
	must(t, f.Move(ctx, "/acquisition/series399", "/moved"))
	if got := target(f, "/general", "far"); got != "/moved/data" {
		t.Errorf("found %q after a move", got)
	}
	must(t, f.Make(ctx, "/alias", &driver.Node{Kind: driver.HardLink, Target: "/moved"}))
	must(t, f.Remove(ctx, "/moved"))
	if got := target(f, "/general", "far"); got != "/alias/data" {
		t.Errorf("found %q by its other name", got)
	}
	must(t, f.Remove(ctx, "/alias"))
	if got := target(f, "/general", "far"); got != driver.Dangling {
		t.Errorf("found %q after its removal", got)
	}
}

func TestReferenceThroughSoftLinks(t *testing.T) {
	ctx, f := t.Context(), start(t, File(filepath.Join(t.TempDir(), "links.h5")).Create)
	must(t, f.Make(ctx, "/real", group))
	for path, target := range map[string]string{"/near": "/real", "/far": "/near", "/loop": "/loop"} {
		must(t, f.Make(ctx, path, &driver.Node{Kind: driver.SoftLink, Target: target}))
	}
	wantError(t, f.SetAttrs(ctx, "/", []driver.Attr{stringAttr("to", referenceType, "/loop")}), nil, "/loop", "soft links")
	must(t, f.SetAttrs(ctx, "/", []driver.Attr{stringAttr("to", referenceType, "/far")}))
	if n, err := f.Node(ctx, "/"); err != nil || n.Attr("to").Data.Strings[0] != "/real" {
		t.Errorf("the root is %+v, %v", n, err)
	}
}
