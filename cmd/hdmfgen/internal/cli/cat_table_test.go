package cli

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/testschema/gen/hdmfcommon"
	"github.com/hdmfgen/hdmfgen/internal/testschema/gen/hdmfexperimental"
	"github.com/hdmfgen/hdmfgen/internal/testschema/gen/kit"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/table"
	"github.com/hdmfgen/hdmfgen/runtime/table/tabletext"
	"github.com/hdmfgen/hdmfgen/runtime/zarr"
)

func vectorData(values hdmf.AnyArray) hdmfcommon.VectorData {
	return hdmfcommon.VectorData{Data: hdmfcommon.Data{Values: values}, Description: "."}
}

// writeCues writes a table of two rows. Its one column is ragged and enumerated,
// and neither its index nor its labels have the usual name.
func writeCues(t *testing.T, path string, colnames []string, ids []int32, positions ...uint8) {
	labels := new(vectorData(hdmf.Of("go", "=stop")))
	cues := &hdmfexperimental.EnumData{VectorData: vectorData(hdmf.Of(positions...)), Elements: labels}
	root := &hdmfcommon.DynamicTable{Description: ".", Colnames: colnames, ID: &hdmfcommon.ElementIdentifiers{Data: hdmfcommon.Data{Values: hdmf.Of(ids...)}}}
	root.Items.Put("cues", cues)
	root.Items.Put("names", labels)
	root.Items.Put("ends", &hdmfcommon.VectorIndex{VectorData: vectorData(hdmf.Of[uint8](2, 3)), Target: cues})
	if err := hdmf.Write(t.Context(), zarr.Dir(path), root, hdmf.Allow("region")); err != nil {
		t.Fatal(err)
	}
}

func TestCatAndValidateAgreeOnColumns(t *testing.T) {
	t.Chdir(t.TempDir())
	writeCues(t, "good.zarr", []string{"cues"}, []int32{0, 1}, 1, 0, 1)
	writeCues(t, "unlisted.zarr", []string{}, []int32{0, 1}, 1, 0, 1)
	writeCues(t, "twice.zarr", []string{"cues"}, []int32{4, 4}, 1, 0, 1)
	writeCues(t, "outside.zarr", []string{"cues"}, []int32{0, 1}, 1, 0, 2)
	for line, want := range map[string]string{
		"good.zarr /": "id,cues\n" + `0,"[""=stop"",""go""]"` + "\n" + `1,"[""=stop""]"` + "\n",
		"unlisted.zarr / --format json --range 1:": "[\n" + `{"id":1,"cues":["=stop"]}]` + "\n",
		"good.zarr cues --row 0":                   "=stop\ngo\n",
		"good.zarr cues --format csv":              "'=stop\ngo\n'=stop\n",
		"good.zarr cues --format raw":              "\x01\x00\x01",
		"outside.zarr / --range :1 --format json":  "[\n" + `{"id":0,"cues":["=stop","go"]}]` + "\n",
	} {
		if got := expectRun(t, "cat "+line, exitOK); got.stdout != want {
			t.Errorf("cat %s: got %q, want %q", line, got.stdout, want)
		}
	}
	expectRun(t, "validate --strict good.zarr", exitOK)
	expectRun(t, "validate twice.zarr", exitOK)
	expectRun(t, "validate --strict twice.zarr", exitFault, "the rows 0 and 1 both have the id 4")
	expectRun(t, "validate outside.zarr", exitFault, "position 2 is outside")
	expectRun(t, "cat outside.zarr /", exitFault, "the position 2, but has 2 labels")
}

func TestCatMovesItsWindowOverAnIndex(t *testing.T) {
	t.Chdir(t.TempDir())
	const indexWindow = 1 << 16 // as in package render
	type row struct {
		Values [][]int `hdmf:"values"`
	}
	root, rows := &hdmfcommon.DynamicTable{Description: "."}, make([]row, indexWindow+2)
	var want strings.Builder
	want.WriteString("id,values\n")
	for i := 1; i < len(rows); i++ {
		rows[i].Values = [][]int{{i}, nil}
		fmt.Fprintf(&want, "%d,\"[[%d],[]]\"\n", i, i)
	}
	if err := table.Append(t.Context(), root, rows...); err != nil {
		t.Fatal(err)
	}
	if err := hdmf.Write(t.Context(), zarr.Dir("long.zarr"), root); err != nil {
		t.Fatal(err)
	}
	if got := expectRun(t, "cat long.zarr / --range 1:", exitOK).stdout; got != want.String() {
		t.Errorf("got %d bytes that end in %q", len(got), got[max(len(got)-60, 0):])
	}
}

func TestTabletextWritesWhatCatDoes(t *testing.T) {
	inDataFolder(t)
	ctx, cells := t.Context(), &kit.Cells{DynamicTable: hdmfcommon.DynamicTable{Description: "."}}
	row := kit.CellsRow{Depth: 1, Label: new("@a"), Frame: []byte("jpeg"), Mask: hdmf.NewArray([]uint8{1, 2}, 1, 2)}
	mustSucceed(t, table.Append(ctx, cells, row), hdmf.Write(ctx, zarr.Dir("cells.zarr"), cells))
	writeCues(t, "cues.zarr", []string{"cues"}, []int32{0, 1}, 1, 0, 1)
	for _, c := range [][2]string{
		{"cells.zarr", "/"}, {"cues.zarr", "/"}, {"clean.nwb", "/units"}, {"clean.nwb", "/intervals/trials"}, {"clean.nwb", "/intervals/epochs"},
		{"clean.nwb", "/processing/tables/aligned"}, {"clean.nwb", "/general/extracellular_ephys/electrodes"},
	} {
		f, err := hdmf.Open(ctx, location(c[0]), kit.Namespace(), hdmf.Lenient())
		mustSucceed(t, err)
		defer f.Close()
		stored, err := hdmf.Get[table.Table](ctx, f, c[1])
		var csv, lines strings.Builder
		mustSucceed(t, err, tabletext.WriteCSV(ctx, &csv, stored), tabletext.WriteJSONLines(ctx, &lines, stored))
		for format, got := range map[string]string{"csv": csv.String(), "jsonl": lines.String()} {
			if want := run(t, "cat", "--format", format, c[0], c[1]).stdout; got != want || got == "" {
				t.Errorf("%s: got\n%swant\n%s", c, got, want)
			}
		}
	}
}
