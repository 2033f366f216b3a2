package nwb

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/nwb/gen/core"
	"github.com/hdmfgen/hdmfgen/internal/nwb/gen/hdmfcommon"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/memory"
	"github.com/hdmfgen/hdmfgen/runtime/table"
	"github.com/hdmfgen/hdmfgen/runtime/table/tabletext"
)

type record = map[string]any

func asJSONLines(t *testing.T, rows table.Table) string {
	var text strings.Builder
	check(t, tabletext.WriteJSONLines(ctx, &text, rows))
	return text.String()
}

// copyRows appends rows of one table to another, a map at a time.
func copyRows(t *testing.T, from, to table.Table, rows []int) {
	var all []record
	for row, err := range table.Rows[record](ctx, from) {
		check(t, err)
		all = append(all, row)
	}
	for _, i := range rows {
		check(t, table.Append(ctx, to, all[i]))
	}
}

func TestRowsAsMapsFillANewTable(t *testing.T) {
	series := stamped(1, 2, 3)
	trials, units := core.NewTimeIntervals("Trials."), core.NewUnits("Units.")
	check(t, errors.Join(
		table.Append(ctx, trials, record{"start_time": 0, "stop_time": 1, "timeseries": []any{}}),
		table.Append(ctx, trials, record{"start_time": 1, "stop_time": 2, "timeseries": []record{{"timeseries": series, "idx_start": 1, "count": 2}}}),
		table.Append(ctx, units, record{"obs_intervals": []any{}, "waveforms": []any{}, "waveform_mean": []any{1.0, 2.0}}),
		table.Append(ctx, units, record{"obs_intervals": []any{[2]float64{0, 1}}, "waveforms": [][][]float64{{{1, 2}, {3, 4}}}, "waveform_mean": []any{3, 4.5}})))
	at, file := memory.New(), fileWith(series)
	file.IntervalsTrials, file.Units = trials, units
	check(t, hdmf.Write(ctx, at, file))

	for _, order := range [][]int{{0, 1}, {1, 0}} {
		f := must(hdmf.Update(ctx, at, core.Namespace()))
		file = must(hdmf.Get[*core.NWBFile](ctx, f, "/"))
		trials, units = core.NewTimeIntervals("A copy."), core.NewUnits("A copy.")
		for from, to := range map[table.Table]table.Table{file.IntervalsTrials: trials, file.Units: units} {
			copyRows(t, from, to, order)
			equal(t, fmt.Sprint(must(table.Columns(ctx, to))), fmt.Sprint(must(table.Columns(ctx, from))))
			lines := strings.SplitAfter(asJSONLines(t, from), "\n")
			equal(t, asJSONLines(t, to), lines[order[0]]+lines[order[1]])
		}
		file.Analysis.Put(fmt.Sprint("trials ", order), trials)
		file.Analysis.Put(fmt.Sprint("units ", order), units)
		check(t, f.Close())
	}
}

func TestAMapInACellIsACompound(t *testing.T) {
	cells := core.NewPlaneSegmentation("Cells.", nil)
	refuses(t, table.Append(ctx, cells, record{"pixel_mask": []any{record{"x": 1, "y": 2}}}), `field "weight" has no value`)
	check(t, table.Append(ctx, cells, record{"pixel_mask": []any{record{"x": 1, "y": 2, "weight": 1}, record{"x": 1, "y": 3, "weight": 0.1}}}))
	equal(t, asJSONLines(t, cells), `{"id":0,"pixel_mask":[{"x":1,"y":2,"weight":1},{"x":1,"y":3,"weight":0.1}]}`+"\n")

	plain := hdmfcommon.NewDynamicTable("Plain.")
	refuses(t, table.Append(ctx, plain, record{"at": record{}}), "an empty map")
	refuses(t, table.Append(ctx, plain, record{"at": record{"inner": record{"x": 1}}}), `field "inner"`)
	check(t, table.AddColumn(ctx, plain, "at", "", []record{}))
	check(t, table.Append(ctx, plain, record{"at": record{"y": 0.5, "name": "a"}}))
	refuses(t, table.Append(ctx, plain, record{"at": record{"y": 0.5, "name": "a", "z": 1}}), `column "at"`)
	equal(t, asJSONLines(t, plain), `{"id":0,"at":{"name":"a","y":0.5}}`+"\n")
}

// PyNWB's validator fails on a column of numbers where it expects a compound.
func TestAColumnOfEmptyCellsHasTheSchemasCompound(t *testing.T) {
	epochs := core.NewTimeIntervals("Epochs.")
	check(t, table.Append(ctx, epochs, record{"start_time": 0, "stop_time": 1, "timeseries": []any{}}))
	equal(t, fmt.Sprint(must(table.Columns(ctx, epochs, "timeseries"))), "[timeseries []{idx_start int32, count int32, timeseries reference}]")
}
