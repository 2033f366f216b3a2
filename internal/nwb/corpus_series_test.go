package nwb

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/nwb/gen/core"
	"github.com/hdmfgen/hdmfgen/internal/testenv"
	"github.com/hdmfgen/hdmfgen/runtime/hdf5"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/nwb"
)

// peerArray is a result of PyNWB's. It is nil where PyNWB raised an error.
type peerArray struct {
	File string
	// Single is set where NumPy computed in float32.
	Single bool
}

// differs says how a result of ours differs from a, or returns nil.
func (a *peerArray) differs(got []float64, err error) error {
	switch {
	case a == nil && err == nil:
		return fmt.Errorf("got %d numbers, where PyNWB fails", len(got))
	case a == nil:
		return nil
	case err != nil:
		return err
	}
	raw := must(os.ReadFile(a.File))
	want := make([]float64, len(raw)/8)
	must(binary.Decode(raw, binary.LittleEndian, want))
	if len(got) != len(want) {
		return fmt.Errorf("got %d numbers, want %d", len(got), len(want))
	}
	for i := range got {
		near := a.Single && math.Abs(got[i]-want[i]) <= 1e-6*math.Abs(want[i])
		if got[i] != want[i] && !near && (!math.IsNaN(got[i]) || !math.IsNaN(want[i])) {
			return fmt.Errorf("number %d is %v, want %v", i, got[i], want[i])
		}
	}
	return nil
}

func TestSeriesOfTheCorpusAgreeWithPyNWB(t *testing.T) {
	var files map[string]map[string]struct{ Times, Values *peerArray }
	check(t, json.Unmarshal([]byte(testenv.Python(t, append([]string{"testdata/series.py", t.TempDir()}, corpusFiles(t)...)...)), &files))
	count := 0
	for path, all := range files {
		f := must(hdmf.Open(ctx, hdf5.File(path), core.Namespace()))
		for series, err := range hdmf.Find[*core.TimeSeries](ctx, f) {
			want, known := all[hdmf.Path(series)]
			if err != nil || !known {
				t.Errorf("%s: Find gave %q, which PyNWB has: %v; error: %v", path, hdmf.Path(series), known, err)
			}
			if err := want.Times.differs(nwb.Times(ctx, series)); err != nil {
				t.Errorf("%s: times of %s: %v", path, hdmf.Path(series), err)
			}
			if err := want.Values.differs(nwb.Values(ctx, series)); err != nil {
				t.Errorf("%s: values of %s: %v", path, hdmf.Path(series), err)
			}
			delete(all, hdmf.Path(series))
			count++
		}
		for missed := range all {
			t.Errorf("%s: Find missed %s", path, missed)
		}
		check(t, f.Close())
	}
	t.Logf("%d series in %d files", count, len(files))
	if count < 70 {
		t.Error("that is too few to show anything")
	}
}
