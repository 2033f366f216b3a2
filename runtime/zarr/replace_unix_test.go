//go:build unix

package zarr_test

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/zarr"
)

const asNobody = "ZARR_TEST_AS_NOBODY"

// withoutPrivilege reports whether the test can go on in this process. Root may
// write anywhere, so for root it runs the test in a child that gives that up.
func withoutPrivilege(t *testing.T) bool {
	if os.Getenv(asNobody) != "" {
		must(t, syscall.Setuid(65534))
	}
	if os.Getuid() != 0 {
		return true
	}
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), asNobody+"=1", "TMPDIR=/tmp", "GOTMPDIR=")
	if out, err := child.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
	return false
}

func TestReadOnlyFolderIsLeftAsItIs(t *testing.T) {
	if !withoutPrivilege(t) {
		return
	}
	ctx := t.Context()
	for _, folder := range []string{".", "ramp", "ramp/c"} {
		dir := rampStore(t, 3)
		before := filesIn(t, filepath.Dir(dir))
		begunEarlier := start(t, zarr.Dir(dir).Create)
		must(t, os.Chmod(filepath.Join(dir, folder), 0o555))
		_, createErr := zarr.Dir(dir).Create(ctx)
		errs := []error{createErr, begunEarlier.Flush(ctx)}
		must(t, begunEarlier.Close())
		for _, change := range []func(driver.File) error{
			func(f driver.File) error { return f.Remove(ctx, "/ramp") },
			func(f driver.File) error { return f.Write(ctx, "/ramp", span(0, 10), ramp(1, 11)) },
		} {
			f, err := zarr.Dir(dir).Update(ctx)
			if err == nil {
				err = errors.Join(change(f), f.Flush(ctx))
				must(t, f.Close())
			}
			errs = append(errs, err)
		}
		for i, err := range errs {
			if !errors.Is(err, fs.ErrPermission) {
				t.Errorf("with %s read-only, attempt %d gave %v", folder, i, err)
			}
		}
		if !maps.Equal(before, filesIn(t, filepath.Dir(dir))) {
			t.Errorf("with %s read-only, the files have changed", folder)
		}
		must(t, os.Chmod(filepath.Join(dir, folder), 0o755))
	}
}

func TestReplacementKeepsTheMode(t *testing.T) {
	for _, mode := range []fs.FileMode{0o700, 0o770 | fs.ModeSetgid} {
		dir := rampStore(t, 3)
		must(t, os.Chmod(dir, mode))
		finish(t, start(t, zarr.Dir(dir).Create))
		if info, err := os.Stat(dir); err != nil || info.Mode() != mode|fs.ModeDir {
			t.Errorf("the mode %v has become %v (%v)", mode, info.Mode(), err)
		}
	}
}
