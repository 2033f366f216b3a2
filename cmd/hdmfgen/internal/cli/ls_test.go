package cli

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
)

func TestLsTree(t *testing.T) {
	inDataFolder(t)
	want := `/group/
├── @to  reference  "/text"
├── again  {n int8, s |S2} (2)  6 B
├── dangling -> /gone  (dangling)
├── far -> other.h5:/x
├── self = /group
└── soft -> /blob
`
	if got := expectRun(t, "ls -a odd.h5 group", exitOK); got.stdout != want {
		t.Errorf("got\n%s", got.stdout)
	}
	expectRun(t, "ls odd.h5", exitOK, "checksum, chunks (1000)", "nothing  float32 (null)", "|V1024  1.0 KiB", "│   └── jpeg_index")
	expectRun(t, "ls odd.h5 group/far", exitOK, "/group/far -> other.h5:/x")
	expectRun(t, "ls faulty.nwb", exitOK, "raw/  ElectricalSeries", "data  int16 (2000, 4)  15.6 KiB, ",
		" stored, gzip 4, shuffle, chunks (500, 4)", "specifications/  cached schema: core 2.9.0, ", `\x1b[2J  int64`)
	expectRun(t, "ls clean.nwb /specifications", exitOK, "nwb.base")
	expectRun(t, "ls cycle.nwb /analysis", exitOK, "a -> /analysis/b  (dangling)")
	expectRun(t, "ls cycle.nwb /analysis/a", exitFault, "link cycle")
	expectRun(t, "ls clean.nwb /acquisition/rav/data", exitFault, `/acquisition has no member "rav"; it has angle, raw, speed, video`)
	if got := expectRun(t, "ls --depth 1 clean.nwb", exitOK, "acquisition/"); strings.Contains(got.stdout, "raw") {
		t.Errorf("went too deep:\n%s", got.stdout)
	}
}

func TestLsJSONGivesBothSpellings(t *testing.T) {
	inDataFolder(t)
	for path, want := range map[string]string{
		"a@b":     `"dtype_numpy":">i2","dtype_zarr_v3":"int16","shape":[2,3,2],"bytes":24`,
		"complex": `"dtype_numpy":"<c8","dtype_zarr_v3":"complex64","shape":[],`,
		"pairs":   `"dtype_numpy":[["n","|i1"],["s","|S2"]],"dtype_zarr_v3":{`,
		"grow":    `"chunks":[1000],"max_shape":[-1],"checksum":true`,
		"group":   `"kind":"external_link","target":"/x","target_file":"other.h5"`,
	} {
		var got bytes.Buffer
		err := json.Compact(&got, []byte(expectRun(t, "ls --format json odd.h5 "+path, exitOK).stdout))
		if err != nil || !strings.Contains(got.String(), want) {
			t.Errorf("%s: got %s, %v; want %s in it", path, &got, err, want)
		}
	}
}
