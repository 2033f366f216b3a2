package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

// inProject moves the test into a module that has two namespaces under schema.
func inProject(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"go.mod":                 "module example.com/demo\n",
		"base/namespace.yaml":    "namespaces: [{name: base, version: 1.0.0, doc: d, author: A, contact: a@example.com, schema: [{source: types.yaml}]}]",
		"base/types.yaml":        "groups: [{data_type_def: Device, doc: d, attributes: [{name: rate, dtype: float32, doc: d, default_value: .nan}]}]",
		"schema/namespace.yaml":  "namespaces: [{name: my-lab, version: 1.0.0, doc: d, author: A, contact: a@example.com, schema: [{namespace: base}, {source: types.yaml}]}]",
		"schema/types.yaml":      probeTypes,
		"changed/namespace.yaml": "namespaces: [{name: my-lab, version: 2.0.0, doc: d, schema: [{namespace: base}, {source: types.yaml}]}]",
		"changed/types.yaml":     strings.Replace(probeTypes, "[null, 2]", "[null, 3]", 1),
	} {
		saveProjectFile(t, name, text)
	}
}

const probeTypes = `groups:
- data_type_def: Probe
  data_type_inc: Device
  doc: "A probe.\e[2J\u009b"
  datasets:
  - {name: data, dtype: int16, dtype_numpy: '>i2', dims: [time, side], shape: [null, 2], doc: d}
  - {name: site, dtype: [{name: x, dtype: float32, doc: d}], quantity: '?', doc: d}
  links:
  - {target_type: Device, quantity: '*', doc: d}
`

func saveProjectFile(t *testing.T, name, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

func expectSource(t *testing.T, name, want string) {
	t.Helper()
	if text, err := os.ReadFile(name); !strings.Contains(string(text), want) {
		t.Errorf("%s lacks %q (%v)", name, want, err)
	}
}

func TestGenerateAndCheck(t *testing.T) {
	inProject(t)
	expectRun(t, "generate --check -I base schema", exitFault, "stale", "gen/mylab/types.gen.go")
	if _, err := os.Stat("gen"); err == nil {
		t.Error("--check made the folder")
	}
	if got := expectRun(t, "generate -I base schema", exitOK); got.stdout+got.stderr != "" {
		t.Errorf("a clean run printed %+v", got)
	}
	expectSource(t, "gen/mylab/types.gen.go", `"example.com/demo/gen/base"`)
	expectRun(t, "generate --check -I base schema", exitOK)
	expectRun(t, "generate --check -I base changed", exitFault, "gen/mylab/types.gen.go")

	saveProjectFile(t, "changed/types.yaml", "groups: [{data_type_def: Probe, data_type_inc: Devise, doc: d}]")
	expectRun(t, "generate -I base changed", exitFault, "changed/types.yaml:1:", "Device")
	expectRun(t, "generate --check -I base schema", exitOK)
}

func TestGenerateFlags(t *testing.T) {
	inProject(t)
	expectRun(t, "generate -I base -o a/b --package lab --wide base --rename Probe/data=Samples schema", exitOK)
	expectSource(t, "a/b/lab/types.gen.go", "Samples *hdmf.Array[int16]")
	expectSource(t, "a/b/base/types.gen.go", "Rate *float64")
	expectRun(t, "generate -I base -o c --import base=example.com/demo/a/b/base schema", exitOK)
	expectSource(t, "c/mylab/types.gen.go", `"example.com/demo/a/b/base"`)
	if _, err := os.Stat("c/base"); err == nil {
		t.Error("an imported namespace was generated")
	}
	for args, want := range map[string]string{
		"":                                   "name a SCHEMA",
		"--import base schema":               "--import takes NS=GOPATH",
		"--rename A=B --rename A=C schema":   "both B and C",
		"--wide nope -I base schema":         `no namespace "nope"`,
		"--package base=func -I base schema": "cannot name the package",
	} {
		expectRun(t, "generate "+args, exitUsage, want)
	}
	expectRun(t, "generate schema", exitFault, "base", "-I")
	expectRun(t, "generate -I base -o go.mod schema", exitFault, "go.mod")
}

func TestGenerateNeedsAModuleOnlyForImports(t *testing.T) {
	inProject(t)
	if err := os.Remove("go.mod"); err != nil {
		t.Fatal(err)
	}
	expectRun(t, "generate -I base schema", exitFault, "go mod init")
	expectRun(t, "generate base", exitOK)
}

func TestGenerateWarns(t *testing.T) {
	inProject(t)
	saveProjectFile(t, "ids.yaml", "datasets: [{data_type_def: Key, dtype: binary, dtype_numpy: '|V16', doc: d}, {data_type_def: key, doc: d}]")
	expectRun(t, "generate ids.yaml", exitOK, "ids.yaml:1:", "[stock-pynwb]", "[go-name-clash]")
	if got := expectRun(t, "generate -q ids.yaml", exitOK); got.stderr != "" {
		t.Errorf("-q printed %s", got.stderr)
	}
}

func TestShowTree(t *testing.T) {
	inProject(t)
	want := `my-lab:Probe, a group, is mylab.Probe in Go
extends base:Device
made by NewProbe(data *hdmf.Array[int16])
A probe.\x1b[2J\u009b

MEMBER    TYPE                 STORED            SHAPE           QUANTITY  FROM    GO FIELD                        VALUE
Probe/
├─ @rate  float32              float64           scalar          ?         Device  Rate *float64                   default NaN
├─ data   int16 stored as >i2  big-endian int16  (time, side=2)  1                 Data *hdmf.Array[int16]
├─ site   compound                               scalar          ?                 Site *ProbeSiteElem
│  └─ .x  float32              float32
└─ * ->   Device                                                 *                 Items hdmf.Set[base.AnyDevice]
`
	if got := expectRun(t, "show -I base --wide base schema Probe", exitOK); got.stdout != want {
		t.Errorf("got\n%swant\n%s", got.stdout, want)
	}
	expectRun(t, "show -I base schema", exitOK, "my-lab:Probe  group  base:Device  mylab.Probe")
	expectRun(t, "show -I base schema Prob", exitFault, `did you mean "Probe"`)
	expectRun(t, "show --format yaml base", exitUsage, "text, json")
}

func TestShowJSON(t *testing.T) {
	inProject(t)
	text := expectRun(t, "show --format json -I base schema Probe", exitOK, `A probe.\u001b[2J\u009b`).stdout
	var got struct {
		Type    string
		Extends []string
		Members []map[string]any
	}
	var want map[string]any
	for source, into := range map[string]any{text: &got, `{
		"path": "data", "name": "data", "kind": "dataset", "quantity": "1", "dtype": "int16", "dtype_numpy": ">i2", "doc": "d",
		"stored": {"name": "big-endian int16", "numpy": ">i2", "zarr_v3": "int16", "hdf5": "H5T_STD_I16BE"},
		"shapes": [{"shape": [null, 2], "dims": ["time", "side"]}],
		"declared_by": "my-lab:Probe", "changed_by": "my-lab:Probe", "position": "schema/types.yaml:6:6",
		"go_field": {"struct": "mylab.Probe", "name": "Data", "type": "*hdmf.Array[int16]"}}`: &want} {
		if err := json.Unmarshal([]byte(source), into); err != nil {
			t.Fatal(err)
		}
	}
	if got.Type != "Probe" || got.Extends[0] != "base:Device" || got.Members[0]["default_value"] != "NaN" ||
		got.Members[0]["declared_by"] != "base:Device" || !reflect.DeepEqual(got.Members[1], want) {
		t.Errorf("got %s", text)
	}
}

func TestBreakingStatusAndFormats(t *testing.T) {
	inProject(t)
	const call = "breaking -I base --against schema "
	expectRun(t, call+"schema", exitOK, "invalid: 0\n", "Go code: 0\n")
	expectRun(t, call+"changed", exitFault, "invalid: 1\nchanged/types.yaml:6:6: error: Probe/data", "schema/types.yaml:6:6", "Go code: 0\n")
	expectRun(t, call+"--only go changed", exitOK)
	expectRun(t, call+"--only files --format json changed", exitFault, `"breaks": "files"`, `"rule": "file-shape"`)
	expectRun(t, call+"--format github changed", exitFault, "::error file=changed/types.yaml,line=6")

	saveProjectFile(t, "base2/namespace.yaml", "namespaces: [{name: base, version: 2.0.0, doc: d, schema: [{source: types.yaml}]}]")
	saveProjectFile(t, "base2/types.yaml", "groups: [{data_type_def: Device, doc: d}]")
	const upgrade = "breaking --against schema --against-include base -I base2 "
	expectRun(t, upgrade+"--only files schema", exitOK, "warning: Device@rate is no longer in the schema")
	expectRun(t, upgrade+"schema", exitFault, "base.Device.Rate is gone")

	expectRun(t, "breaking schema", exitUsage, "--against")
	expectRun(t, call+"--only python schema", exitUsage, "files, go")
	expectRun(t, "breaking --against missing.yaml -I base schema", exitFault, "missing.yaml")
}

func TestOutputThatIsAFile(t *testing.T) {
	inProject(t)
	for _, command := range []string{"generate", "docs"} {
		if got := run(t, command, "-o", "go.mod", "base"); got.status != exitFault || !strings.Contains(got.stderr, "needs a folder") {
			t.Errorf("%s: got %+v", command, got)
		}
	}
}
