package nwb

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/nwb/gen/core"
	"github.com/hdmfgen/hdmfgen/internal/testenv"
	"github.com/hdmfgen/hdmfgen/runtime/hdf5"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/table"
)

type cuedTrial struct {
	core.TimeIntervalsRow
	Angle int       `hdmf:"angle"`
	Cues  []string  `hdmf:"cues"`
	Licks []float64 `hdmf:"licks"`
	Side  *int      `hdmf:"side"`
}

// describeTrials returns the cells that PyNWB's file adds to each trial.
func describeTrials(trials table.Table) (text string, err error) {
	for row, err := range table.Rows[cuedTrial](ctx, trials) {
		if err != nil {
			return "", err
		}
		text += fmt.Sprintln(row.Angle, row.Cues, row.Licks)
	}
	return text, nil
}

func TestTablesOfPyNWB(t *testing.T) {
	dir := t.TempDir()
	testenv.Python(t, "testdata/tables.py", "make", dir)
	wantError := func(t *testing.T, err error, text string) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("got the error %v, want one with %q", err, text)
		}
	}

	t.Run("appended to", func(t *testing.T) {
		path := filepath.Join(dir, "own.nwb")
		f := must(hdmf.Update(ctx, hdf5.File(path), core.Namespace()))
		trials := must(hdmf.Get[*core.TimeIntervals](ctx, f, "/intervals/trials"))
		if got := must(describeTrials(trials)); got != "45 [go stop] [1 2]\n90 [stop] [3]\n" {
			t.Errorf("read %q", got)
		}
		row := cuedTrial{core.TimeIntervalsRow{StartTime: 2, StopTime: 2.5}, 45, []string{"wait", "go"}, []float64{4}, new(7)}
		wantError(t, table.Append(ctx, trials, row), `column "side"`)
		row.Side, row.ID = new(2), new(int64(1))
		wantError(t, table.Append(ctx, trials, row), "already has a row with the id 1")
		row.ID = nil
		check(t, errors.Join(table.Append(ctx, trials, row), f.Save(ctx)))
		row.Angle, row.Cues = 180, nil
		rois := must(hdmf.Get[*core.PlaneSegmentation](ctx, f, "/processing/ophys/rois"))
		roi := core.PlaneSegmentationRow{PixelMask: []core.PlaneSegmentationPixelMaskElem{{X: 5, Y: 6, Weight: 0.3}}}
		check(t, errors.Join(table.Append(ctx, trials, row), table.Append(ctx, rois, roi), f.Close()))

		want := `[0.0, 0.5, 45, ["go", "stop"], [1.0, 2.0], 1]
[1.0, 1.5, 90, ["stop"], [3.0], 2]
[2.0, 2.5, 45, ["wait", "go"], [4.0], 2]
[2.0, 2.5, 180, [], [4.0], 2]
[[[0, 1, 0.5]]]
[[[5, 6, 0.3]]]
`
		if got := testenv.Python(t, "testdata/tables.py", "show", path, "trials", "rois"); got != want {
			t.Errorf("PyNWB reads\n%swant\n%s", got, want)
		}
	})

	follow := hdmf.FollowExternal(func(name string) (hdmf.Location, error) { return hdf5.File(filepath.Join(dir, name)), nil })
	for name, options := range map[string][]hdmf.Option{"links not followed": nil, "links followed": {follow}} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(dir, "linked.nwb")
			before := must(os.ReadFile(path))
			f := must(hdmf.Update(ctx, hdf5.File(path), append(options, core.Namespace())...))
			trials := must(hdmf.Get[*core.TimeIntervals](ctx, f, "/intervals/trials"))
			wantError(t, table.Append(ctx, trials, core.TimeIntervalsRow{StartTime: 4, StopTime: 5}), `column "id"`)
			got, err := trials.TagsColumn().Read(ctx)
			if options == nil {
				wantError(t, err, "FollowExternal")
			} else if fmt.Sprint(got) != "[[a b] []]" {
				t.Errorf("read %q, %v", got, err)
			}
			check(t, f.Close())
			if !bytes.Equal(must(os.ReadFile(path)), before) {
				t.Error("the file has changed")
			}
		})
	}
}
