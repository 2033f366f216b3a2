package agreement

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/nwb/gen/core"
	"github.com/hdmfgen/hdmfgen/runtime/hdf5"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/spec/validate"
)

// A file of any version is refused, or becomes one that is valid in the newest.
func TestUpgradeOfTheCorpus(t *testing.T) {
	all, asked := corpusFiles(t)
	dir, newest, upgraded := t.TempDir(), core.Namespace().Version, 0
	var paths []string
	for i, path := range all {
		f := must(hdmf.Open(ctx, hdf5.File(path), core.Namespace(), hdmf.Lenient()))
		root, to := must(hdmf.Get[*core.NWBFile](ctx, f, "/")), filepath.Join(dir, fmt.Sprint(i, ".nwb"))
		err := hdmf.Write(ctx, hdf5.File(to), root, hdmf.Upgrade(), hdmf.NoSync())
		_ = f.Close()
		if err != nil {
			t.Logf("%s: %.200s", filepath.Base(path), err)
			continue
		}
		// Without an extension's bindings, the faults that a file has by its rules stay.
		if before, _ := validate.File(ctx, hdf5.File(path), validate.Options{}); root.NWBVersion == newest || before != nil && !before.Valid() {
			continue
		}
		upgraded++
		if report := must(validate.File(ctx, hdf5.File(to), validate.Options{})); !report.Valid() || report.Namespaces["core"] != newest {
			t.Errorf("%s: %+v", path, report)
		}
		if asked[path] {
			paths = append(paths, to)
		}
	}
	for i, v := range verdicts(t, false, paths) {
		if complaints := slices.Concat(v.Unopened, v.Invalid); len(complaints) > 0 {
			t.Errorf("%s: PyNWB says %q", paths[i], complaints)
		}
	}
	t.Logf("%d of %d upgraded", upgraded, len(all))
	if upgraded < 25 {
		t.Errorf("only %d files were upgraded", upgraded)
	}
}
