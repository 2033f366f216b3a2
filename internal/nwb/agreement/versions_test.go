package agreement

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/nwb/gen/core"
	"github.com/hdmfgen/hdmfgen/internal/nwb/gen/hdmfcommon"
	"github.com/hdmfgen/hdmfgen/internal/nwb/gen/more/ndxawkward"
	"github.com/hdmfgen/hdmfgen/internal/testenv"
	"github.com/hdmfgen/hdmfgen/runtime/hdf5"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
)

// An edit of a file that caches an older version of the extension is shown, or refused.
func TestNewerBindingsOnAnOlderExtension(t *testing.T) {
	s, older := newSample(), filepath.Join(t.TempDir(), "older.nwb")
	s.Acquisition.Put("scalars", loose[*ndxawkward.Scalars](s))
	s.Acquisition.Put("log", loose[*ndxawkward.Log](s))
	s.General.Put("rig", loose[*ndxawkward.Rig](s))
	s.GeneralDevices.Put("probe", loose[*core.Device](s))
	if err := hdmf.Write(ctx, hdf5.File(older), s.NWBFile); err != nil {
		t.Fatal(err)
	}
	testenv.Python(t, "testdata/older.py", older)

	var paths []string
	for _, c := range []struct {
		name, refusedAt string
		change          func(f *hdmf.File, file *core.NWBFile)
	}{
		{"an old attribute", "", func(f *hdmf.File, _ *core.NWBFile) { scalars(f).ABool = new(true) }},
		{"a new attribute", "/acquisition/scalars@a_text", func(f *hdmf.File, _ *core.NWBFile) { scalars(f).AText = new("lost") }},
		{"a new dataset", "/acquisition/scalars/d_text", func(f *hdmf.File, _ *core.NWBFile) { scalars(f).DText = new("lost") }},
		{"a new link", "/general/rig/right", func(f *hdmf.File, file *core.NWBFile) {
			must(hdmf.Get[*ndxawkward.Rig](ctx, f, "/general/rig")).Right = must(file.GeneralDevices.Get(ctx, "probe"))
		}},
		{"an old link", "", func(f *hdmf.File, file *core.NWBFile) {
			must(hdmf.Get[*ndxawkward.Rig](ctx, f, "/general/rig")).Left = must(file.GeneralDevices.Get(ctx, "probe"))
		}},
		{"a new column, which any table takes", "", func(f *hdmf.File, _ *core.NWBFile) {
			log := must(hdmf.Get[*ndxawkward.Log](ctx, f, "/acquisition/log"))
			log.Words = &hdmfcommon.VectorData{Description: "Words.", Data: hdmfcommon.Data{Values: hdmf.Of("a", "b")}}
			log.Colnames = append(log.Colnames, "words")
		}},
		{"a new object", "", func(_ *hdmf.File, file *core.NWBFile) {
			file.Analysis.Put("more", &ndxawkward.Scalars{ABool: new(true)})
		}},
		{"a new object with a new member", "/analysis/more@a_text", func(_ *hdmf.File, file *core.NWBFile) {
			file.Analysis.Put("more", &ndxawkward.Scalars{AText: new("lost")})
		}},
		{"a new object without a member that was required", "/analysis/more/d_text", func(_ *hdmf.File, file *core.NWBFile) {
			file.Analysis.Put("more", new(ndxawkward.Arrays))
		}},
	} {
		path := filepath.Join(t.TempDir(), "copy.nwb")
		if err := os.WriteFile(path, must(os.ReadFile(older)), 0o666); err != nil {
			t.Fatal(err)
		}
		f := must(hdmf.Update(ctx, hdf5.File(path), ndxawkward.Namespace()))
		c.change(f, must(hdmf.Get[*core.NWBFile](ctx, f, "/")))
		switch err := f.Close(); {
		case c.refusedAt == "" && err == nil:
			paths = append(paths, path)
		case c.refusedAt == "" || !isAbout(err, "write-schema") || !strings.HasPrefix(err.Error(), c.refusedAt+": "):
			t.Errorf("%s: got %v", c.name, err)
		}
	}
	for _, v := range verdicts(t, true, paths) {
		if complaints := slices.Concat(v.Unopened, v.Invalid, v.Hidden); len(complaints) > 0 {
			t.Errorf("PyNWB says %q", complaints)
		}
	}
}

func scalars(f *hdmf.File) *ndxawkward.Scalars {
	return must(hdmf.Get[*ndxawkward.Scalars](ctx, f, "/acquisition/scalars"))
}
