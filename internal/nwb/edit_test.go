package nwb

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/nwb/gen/core"
	"github.com/hdmfgen/hdmfgen/runtime/hdf5"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
)

// TestEditTheCorpusInPlace adds a row to each acquired series of each file, and
// moves the series.
func TestEditTheCorpusInPlace(t *testing.T) {
	edited := 0
	for _, path := range corpusFiles(t) {
		copied := filepath.Join(t.TempDir(), filepath.Base(path))
		check(t, os.WriteFile(copied, must(os.ReadFile(path)), 0o666))
		f, want := must(hdmf.Update(ctx, hdf5.File(copied), core.Namespace())), map[string]string{}
		if file, err := hdmf.Get[*core.NWBFile](ctx, f, "/"); err == nil {
			for e, err := range file.Acquisition.All(ctx) {
				series, ok := hdmf.As[*core.TimeSeries](must(e.Value, err))
				if !ok || series.Data == nil || len(series.Data.Shape()) == 0 || series.Data.Shape()[0] == 0 {
					continue
				}
				data := hdmf.View[any](series.Data)
				check(t, data.Append(ctx, must(data.Slice(hdmf.Span(0, 1)).Read(ctx))...))
				file.Acquisition.Delete(e.Name)
				file.Acquisition.Put("moved "+e.Name, e.Value)
				want["/acquisition/moved "+e.Name] = fmt.Sprint(data.Read(ctx))
			}
		}
		// The timestamps have not grown, which Close reports once it has stored the rows.
		if err := f.Close(); err != nil && !strings.HasPrefix(err.Error(), "everything was stored") {
			t.Errorf("%s: %v", path, err)
			continue
		}
		f = must(hdmf.Open(ctx, hdf5.File(copied), core.Namespace()))
		for at, values := range want {
			edited++
			if fmt.Sprint(hdmf.View[any](must(hdmf.Get[*core.TimeSeries](ctx, f, at)).Data).Read(ctx)) != values {
				t.Errorf("%s: %s differs", path, at)
			}
		}
		check(t, f.Close())
	}
	if edited < 30 {
		t.Errorf("only %d series were edited", edited)
	}
}
