package cli

import (
	"os"
	"strings"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/render"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
)

func TestCatPrints(t *testing.T) {
	inDataFolder(t)
	expectRun(t, "convert clean.nwb clean.zarr", exitOK)
	for line, want := range map[string]string{
		"odd.h5 group/soft --range 254:258":     "\xfe\xff\x00\x01",
		"odd.h5 blob --range 1022:9999":         "\xfe\xff",
		"odd.h5 blob --range 1024:":             "",
		"odd.h5 blob --range :3 --format json":  "\"AAEC\"\n",
		"odd.h5 frames/jpeg --row 1":            "abc",
		"odd.h5 frames/jpeg --row 1 --range 1:": "bc",
		"odd.h5 frames":                         "id,jpeg\n0,/9g=\n1,YWJj\n",
		"odd.h5 a@b --range 1:":                 "6\t7\n8\t9\n10\t11\n",
		"odd.h5 a@b --format json":              "[[[0,1],[2,3],[4,5]],[[6,7],[8,9],[10,11]]]\n",
		"odd.h5 a@b --format raw --range 3:6":   "\x01\x00\x02",
		"odd.h5 a@b@c@d --format json":          "[1.5,\"Infinity\"]\n",
		"odd.h5 pairs --format csv":             "n,s\n-1,'@x\n2,y\n",
		"odd.h5 pairs --range :1":               `{"n":-1,"s":"@x"}` + "\n",
		"odd.h5 text":                           "line\n" + `\x1b]0;title\a\u009b` + "\n",
		"odd.h5 text --format json":             `"line\n\u001b]0;title\u0007\u009b"` + "\n",
		"odd.h5 text --format raw --range :6":   "line\n\x1b",
		"odd.h5 complex":                        "[1,2]\n",
		"odd.h5 dates":                          "1970-01-02T00:00:00Z\nNaT\n",
		"odd.h5 nothing":                        "",
		"odd.h5 group@to":                       "/text\n",

		"NWB @nwb_version":                                    "2.9.0\n",
		"NWB acquisition/speed/data":                          "0.5\nNaN\n2\n",
		"NWB acquisition/raw/data --range 1999: --format csv": "7996,7997,7998,7999\n",
		"NWB intervals/trials":                                "id,start_time,stop_time,'=note,tags\n0,-1,0.5,'=1+1,[]\n1,0,1.5,\"a,\"\"b\"\"\n\\x1b[2J\",\"[\"\"go\"\"]\"\n",
		"NWB units --range 1: --format json":                  "[\n" + `{"id":1,"spike_times":[1.5],"electrodes":[3],"waveforms":[[[7,8]]]}]` + "\n",
		"NWB units --range 1: --format jsonl":                 `{"id":1,"spike_times":[1.5],"electrodes":[3],"waveforms":[[[7,8]]]}` + "\n",
		"NWB acquisition/raw/data --range :2 --format jsonl":  "[0,1,2,3]\n[4,5,6,7]\n",
		"NWB units/spike_times --row 0":                       "0.25\n0.5\n",
		"NWB units/waveforms --row 0":                         "[[[1,2]],[[3,4],[5,6]]]\n",
		"NWB processing/tables/aligned":                       "id,side/id,side/x\n0,0,5\n",
	} {
		for _, file := range []string{"clean.nwb", "clean.zarr"} {
			if got := expectRun(t, "cat "+strings.Replace(line, "NWB", file, 1), exitOK); got.stdout != want {
				t.Errorf("cat %s (%s): got %q, want %q", line, file, got.stdout, want)
			}
		}
	}
	if got := run(t, "cat", "odd.h5", "scalar blob", "--range", "255:257"); got.stdout != "\xff\x00" {
		t.Errorf("scalar blob: got %+v", got)
	}
}

func TestCatRefuses(t *testing.T) {
	inDataFolder(t)
	before := snapshot(t, ".")
	expectRun(t, "cat odd.h5 blob --range 1025:", exitFault, "only 1024 bytes")
	expectRun(t, "cat odd.h5 blob --range 5:2", exitUsage, "START:END")
	expectRun(t, "cat odd.h5 blob --row 0", exitUsage, "no ragged column")
	expectRun(t, "cat odd.h5 frames/jpeg --row 2", exitFault, "no row 2")
	expectRun(t, "cat odd.h5 a@b --format csv", exitUsage, "too many dimensions")
	expectRun(t, "cat odd.h5 pairs --format raw", exitUsage, "no raw form")
	expectRun(t, "cat odd.h5 group", exitFault, "neither a dataset nor a table")
	expectRun(t, "cat odd.h5 group@too", exitFault, `no attribute "too"; it has to`)
	expectRun(t, "cat odd.h5 group/far", exitFault, "external link to /x in other.h5")
	expectRun(t, "cat odd.h5 group/dangling", exitFault, "leads nowhere")
	expectRun(t, "cat cycle.nwb analysis/a", exitFault, "link cycle")
	expectRun(t, "cat faulty.nwb units", exitFault, "spike_times_index: row 1 runs from 3 to 2")
	expectRun(t, "cat filter.nwb acquisition/speed/data -o out", exitFault, "filter number 300")
	expectRun(t, "cat damaged.nwb acquisition/raw/data -f -o odd.h5", exitFault, "chunk at [500 0]")
	expectRun(t, "cat odd.h5 blob -o clean.nwb", exitFault, "pass --force")
	expectRun(t, "cat odd.h5 blob -f -o odd.h5", exitUsage, "itself")
	expectRun(t, "cat odd.h5 blob -o no/folder", exitFault, "cannot write no/folder")
	expectUnchanged(t, before)

	expectRun(t, "cat odd.h5 blob -f -o clean.nwb", exitOK)
	if got, err := os.ReadFile("clean.nwb"); len(got) != 1024 || got[1023] != 255 {
		t.Errorf("wrote %d bytes, %v", len(got), err)
	}
}

func TestCatKeepsBytesFromATerminal(t *testing.T) {
	v, _ := render.AttrValues("/", &driver.Attr{Type: dtype.Binary(), Shape: []int{1}, Data: driver.Data{Bytes: []byte{0x1b}}})
	var out strings.Builder
	if err := (catFlags{terminal: true}).printBytes(t.Context(), &out, v, render.Span{To: 1}); err == nil || out.Len() > 0 {
		t.Errorf("got %q, %v", &out, err)
	}
}
