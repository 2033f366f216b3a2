package hdf5

import (
	"context"
	"errors"
	"io/fs"
	"net/http"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
)

func TestVirtualSources(t *testing.T) {
	var top string
	for top = range peerViews(t, "virtual", "peers", func(folder string) []string { return []string{"testdata/virtual.py", folder} }) {
	}
	loc := File(filepath.Join(top, "main.h5"))
	refused := map[string]string{
		"/no file": `/x in the file "gone.h5": it is missing`, "/no dataset": `/gone in the file "beside.h5": it is missing`,
		"/above": "only beside the file and below", "/absolute above": "it is missing",
		"/too large": "300", "/too short": "3 elements where 4 are needed", "/circle": "limit of 8 levels",
	}
	check := func(t *testing.T, open func(context.Context) (driver.File, error), readable ...string) {
		ctx, f := t.Context(), start(t, open)
		for _, path := range readable {
			if _, got, err := readAll(ctx, f, path); err != nil || string(got.Bytes) != "\x09\x01\x02\x03\x04" {
				t.Errorf("%s holds %v, %v", path, got.Bytes, err)
			}
		}
		for path, want := range refused {
			_, _, err := readAll(ctx, f, path)
			wantError(t, err, nil, path, want)
			if errors.Is(err, fs.ErrNotExist) {
				t.Errorf("%s seems not to exist: %v", path, err)
			}
		}
		must(t, f.Close())
	}
	t.Run("URL", func(t *testing.T) {
		check(t, URL(serve(t, http.StripPrefix("/top", http.FileServer(http.Dir(top))).ServeHTTP)+"/top/main.h5").Open, "/beside", "/below", "/moved", "/nested")
	})
	if runtime.GOOS == "linux" || runtime.GOOS == "darwin" { // the others have the files by other names
		refused["/escape"] = "escapes"
		check(t, loc.Open, "/absolute")
	}
	check(t, loc.Open, "/beside", "/below", "/moved", "/nested")
	if f, err := loc.Update(t.Context()); !errors.Is(err, errors.ErrUnsupported) {
		check(t, func(context.Context) (driver.File, error) { return f, err }, "/beside", "/nested")
	}
}
